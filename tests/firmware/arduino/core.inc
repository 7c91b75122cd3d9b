#include <cstring>

#include "../board.h"
#include "Wire.h"

// Runs a sketch for eight seconds, in which its user sends "w" again and again. Its servos' bytes
// go to "wire", each I2C transmission behind its size, and what it prints goes to "messages".

void setup();
void loop();
extern "C" void _exit(int status);

HardwareSerial Serial;
HardwareSerial Serial1;
TwoWire Wire;

namespace {

unsigned long now = 0;
int wire = 0;
int messages = 0;
bool has_reply = false;

}  // namespace

unsigned long micros() { return now; }
unsigned long millis() { return now / 1000; }
void yield() { delay(1); }

void delay(unsigned long milliseconds) {
  now += 1000 * milliseconds;
  if (now > 8000000) _exit(0);
}

int HardwareSerial::available() { return has_reply ? 1 : 0; }

int HardwareSerial::read() {
  if (this == &Serial) return 'w';
  has_reply = false;
  return 0;
}

size_t HardwareSerial::write(const uint8_t* bytes, size_t count) {
  board::write(wire, bytes, count);
  has_reply = std::memchr(bytes, 'Q', count) != nullptr;
  return count;
}

void HardwareSerial::println(const char* text) {
  board::write(messages, text, std::strlen(text));
  board::write(messages, "\n", 1);
}

uint8_t TwoWire::endTransmission() {
  board::write(wire, &size_, 1);
  board::write(wire, buffer_, size_);
  return 0;
}

int board::run() {
  wire = open("wire", true);
  messages = open("messages", true);
  setup();
  for (;;) loop();
}
