#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/core/function_ref.hpp"
#include "tarsus/servo/bus.hpp"

namespace tarsus::detail {

using Octets = std::span<const std::uint8_t>;

inline constexpr int kNoAddress = 0;

/// The bytes of the next write to a bus, and those that have come back, in buffers that are used
/// again and again.
class Wire {
 public:
  /// No reply is longer.
  static constexpr std::size_t kLongestReply = 48;

  explicit Wire(ServoBus& bus) : bus_(&bus) {}

  /// The low byte of each.
  void put(std::initializer_list<int> values) {
    for (const int value : values) bytes.push_back(static_cast<std::uint8_t>(value));
  }
  /// Low byte first.
  void put_number(int value, int size) {
    for (int i = 0; i < size; ++i) put({value >> (8 * i)});
  }
  /// The inverted sum of the bytes from `first` on.
  void put_checksum(std::size_t first);

  /// Writes nothing if nothing was put.
  [[nodiscard]] Result<void> send(int address = kNoAddress);

  /// Sends, and reads a reply of `size` bytes as one number. Empty if the bus gives nothing
  /// `patience` times.
  [[nodiscard]] Result<std::optional<int>> ask_number(std::size_t size, int address = kNoAddress,
                                                      int patience = 1);
  /// Reads until the bus has given nothing `patience` times. Returns whether it gave nothing else.
  [[nodiscard]] Result<bool> stays_silent(int patience);

  /// Given what has come from some byte on, takes the reply that starts there, if one does.
  using Parse = FunctionRef<bool(Octets)>;
  /// Sends to the bus servo `id`, and finds its reply among noise and the echo that a half-duplex
  /// adapter gives. Asks again if there is none.
  [[nodiscard]] Result<void> ask_servo(int id, Parse parse);
  /// Finds a reply in what has come since forget(), without waiting for more.
  [[nodiscard]] Result<bool> find_arrived(Parse parse) { return find(parse, false); }
  void forget() noexcept { heard_size_ = 0; }

  [[nodiscard]] bool can_read() const noexcept { return bus_->can_read(); }

  std::vector<std::uint8_t> bytes;

 private:
  [[nodiscard]] Result<bool> find(Parse parse, bool waits);

  ServoBus* bus_;
  std::array<std::uint8_t, 4 * kLongestReply> heard_{};
  std::size_t heard_size_ = 0;
};

[[nodiscard]] std::uint8_t inverted_sum(Octets bytes) noexcept;
[[nodiscard]] int little_endian(Octets bytes) noexcept;

/// Two digits, in upper case.
[[nodiscard]] std::string hex_byte(int byte);

/// The data of a bus servo's reply.
struct Registers {
  /// The address of the first.
  int first = 0;
  std::array<std::uint8_t, Wire::kLongestReply> data{};
  int error = 0;

  [[nodiscard]] int at(int address, std::size_t size) const noexcept {
    return little_endian(Octets(data).subspan(address - first, size));
  }
};

}  // namespace tarsus::detail
