#include "servo/protocols/wire.hpp"

#include <algorithm>
#include <array>

namespace tarsus::detail {
namespace {

constexpr int kAttempts = 3;
/// A line that babbles must not be listened to for ever.
constexpr std::size_t kMostHeard = 8192;

}  // namespace

std::string hex_byte(int byte) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  return {kDigits[(byte >> 4) & 15], kDigits[byte & 15]};
}

std::uint8_t inverted_sum(Octets bytes) noexcept {
  unsigned sum = 0;
  for (const std::uint8_t byte : bytes) sum += byte;
  return static_cast<std::uint8_t>(~sum);
}

int little_endian(Octets bytes) noexcept {
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) number |= std::uint32_t{bytes[i]} << (8 * i);
  return static_cast<int>(number);
}

void Wire::put_checksum(std::size_t first) { put({inverted_sum(Octets(bytes).subspan(first))}); }

Result<void> Wire::send(int address) {
  if (bytes.empty()) return {};
  Result<void> sent = bus_->write(address, std::as_bytes(std::span(bytes)));
  bytes.clear();
  return sent;
}

Result<std::optional<int>> Wire::ask_number(std::size_t size, int address, int patience) {
  if (const auto sent = send(address); !sent) return failure(sent.error());
  const std::span<std::uint8_t> reply = std::span(heard_).first(size);
  for (std::size_t have = 0; have < size;) {
    const auto count = bus_->read(address, std::as_writable_bytes(reply.subspan(have)));
    if (!count) return failure(count.error());
    if (*count == 0 && --patience == 0) return std::nullopt;
    have += *count;
  }
  return little_endian(reply);
}

Result<bool> Wire::stays_silent(int patience) {
  std::size_t total = 0;
  while (patience > 0 && total < heard_.size()) {
    const auto count = bus_->read(kNoAddress, std::as_writable_bytes(std::span(heard_)));
    if (!count) return failure(count.error());
    if (*count == 0) --patience;
    total += *count;
  }
  return total == 0;
}

Result<bool> Wire::find(Parse parse, bool waits) {
  for (std::size_t total = 0; total < kMostHeard;) {
    if (heard_size_ == heard_.size()) {
      std::ranges::copy(Octets(heard_).last(kLongestReply), heard_.begin());
      heard_size_ = kLongestReply;
    }
    const auto room = std::as_writable_bytes(std::span(heard_).subspan(heard_size_));
    const auto count = waits ? bus_->read(kNoAddress, room) : bus_->read_arrived(room);
    if (!count) return failure(count.error());
    if (*count == 0) break;
    total += *count;
    heard_size_ += *count;
    for (Octets rest = Octets(heard_).first(heard_size_); !rest.empty(); rest = rest.subspan(1)) {
      if (parse(rest)) return true;
    }
  }
  return false;
}

Result<void> Wire::ask_servo(int id, Parse parse) {
  std::array<std::uint8_t, kLongestReply> storage{};
  const Octets question(storage.begin(), std::ranges::copy(bytes, storage.begin()).out);
  bool garbled = false;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    bytes.assign(question.begin(), question.end());
    forget();
    if (auto sent = send(); !sent) return sent;
    const Result<bool> found = find(parse, true);
    if (!found) return failure(found.error());
    if (*found) return {};
    const Octets heard = Octets(heard_).first(heard_size_);
    garbled = garbled || !(heard.empty() || std::ranges::equal(heard, question));
  }
  return failure(ErrorCode::kBadInput,
                 "id " + std::to_string(id) +
                     (garbled ? " answers with noise. Check the baud rate, and that no two servos "
                                "share the id"
                              : " does not answer. Check its power, its id and the baud rate"));
}

}  // namespace tarsus::detail
