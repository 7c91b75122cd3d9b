#pragma once

// As much of Arduino's reference as the example uses, with the macros that have broken libraries.

#include <stddef.h>
#include <stdint.h>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define abs(x) ((x) > 0 ? (x) : -(x))
#define round(x) ((long)((x) + 0.5))
#define radians(degrees) ((degrees) * 0.017453292519943295)
#define degrees(radians) ((radians) * 57.29577951308232)
#define LOW 0
#define HIGH 1
#define OUTPUT 1

unsigned long micros();
unsigned long millis();
void delay(unsigned long milliseconds);
void yield();
inline void pinMode(int, int) {}
inline void digitalWrite(int, int) {}

class HardwareSerial {
 public:
  void begin(unsigned long) {}
  void end() {}
  void flush() {}
  int available();
  int read();
  size_t write(const uint8_t* bytes, size_t count);
  void println(const char* text);
};

extern HardwareSerial Serial;
extern HardwareSerial Serial1;
