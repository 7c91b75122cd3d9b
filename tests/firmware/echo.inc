#include <cstdio>
#include <deque>

#include "TarsusArduino.h"

// Prints how many bytes there are to read behind each of three frames: the end of the echo, and
// all of a reply of 34.

unsigned long micros() { return 0; }
void yield() {}

/// Bytes leave only when they are waited for, and come back into a buffer of 63.
struct EchoingLine {
  void begin(uint32_t) {}
  void end() {}
  size_t write(const uint8_t* bytes, size_t count) {
    leaving.insert(leaving.end(), bytes, bytes + count);
    return count;
  }
  void flush() {
    for (; !leaving.empty(); leaving.pop_front()) {
      if (come.size() < 63) come.push_back(leaving.front());
    }
  }
  int available() { return static_cast<int>(come.size()); }
  int read() {
    const int byte = come.front();
    come.pop_front();
    return byte;
  }

  std::deque<uint8_t> leaving;
  std::deque<uint8_t> come;
};

int main() {
  EchoingLine line;
  tarsus::firmware::SerialPort<EchoingLine> port(line);
  uint8_t bytes[192] = {};
  for (int frame = 0; frame < 3; ++frame) {
    port.write(0, bytes, sizeof bytes);
    line.write(bytes, 34);
    line.flush();
    std::printf("%zu\n", port.read(0, bytes, sizeof bytes));
  }
}
