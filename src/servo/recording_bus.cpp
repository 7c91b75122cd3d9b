#include "servo/protocols/driver.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/servo/bus.hpp"

namespace tarsus {

Result<void> RecordingBus::write(int address, Bytes bytes) {
  writes_.push_back({clock_->now() - start_, address, {bytes.begin(), bytes.end()}});
  return {};
}

std::vector<std::byte> RecordingBus::bytes() const {
  std::vector<std::byte> all;
  for (const Write& one : writes_) all.insert(all.end(), one.bytes.begin(), one.bytes.end());
  return all;
}

std::string RecordingBus::log() const {
  std::string text;
  for (const Write& one : writes_) {
    text += detail::decimals(one.time, 4);
    if (one.address != detail::kNoAddress) text += " @" + detail::hex_byte(one.address);
    for (const std::byte byte : one.bytes) {
      text += " " + detail::hex_byte(std::to_integer<int>(byte));
    }
    text += '\n';
  }
  return text;
}

}  // namespace tarsus
