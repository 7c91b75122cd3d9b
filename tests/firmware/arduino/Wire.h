#pragma once

#include "Arduino.h"

/// PCA9685s at any address. Like the smallest of Arduino's own, it holds 32 bytes.
class TwoWire {
 public:
  void begin() {}
  void setClock(uint32_t) {}
  void beginTransmission(uint8_t address) { buffer_[0] = address, size_ = 1; }
  size_t write(uint8_t byte) { return size_ <= 32 ? (buffer_[size_++] = byte, 1) : 0; }
  size_t write(const uint8_t* bytes, size_t count) {
    size_t done = 0;
    while (done < count && write(bytes[done]) == 1) ++done;
    return done;
  }
  uint8_t endTransmission();
  uint8_t requestFrom(int, int count) { return static_cast<uint8_t>(count); }
  int read() { return 0; }

 private:
  uint8_t buffer_[33];
  uint8_t size_ = 0;
};

extern TwoWire Wire;
