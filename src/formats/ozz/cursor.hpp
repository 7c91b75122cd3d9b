#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus::ozz {

/// Reads an archive's values in its byte order, and remembers the first fault. After one, every
/// number is 0 and every text empty.
class Cursor {
 public:
  /// Starts after the first byte, which gives the order. Requires that there is one.
  explicit Cursor(Bytes file) : file_(file), is_big_endian_(file[0] == std::byte{0}) {}

  template <class Number>
  Number next() {
    std::array<std::byte, sizeof(Number)> bytes{};
    std::ranges::copy(take(sizeof(Number)), bytes.begin());
    if (is_big_endian_) std::ranges::reverse(bytes);
    return std::bit_cast<Number>(bytes);
  }

  Vec3d vector() { return {next<float>(), next<float>(), next<float>()}; }
  Quatd quaternion() { return {next<float>(), next<float>(), next<float>(), next<float>()}; }

  /// A count of things that are still to come, each of at least `bytes_each`. So no count makes a
  /// reader allocate more than the file could fill.
  std::size_t count(std::size_t bytes_each, const char* what) {
    const auto declared = next<std::uint32_t>();
    if (declared <= rest().size() / bytes_each) return declared;
    fail("it declares " + std::to_string(declared) + " " + what + ", but only " +
         std::to_string(rest().size()) + " bytes follow");
    return 0;
  }

  /// The count of one of ozz's vectors. The version of its elements follows, if there are any.
  std::size_t vector_size(std::size_t bytes_each, const char* what) {
    const std::size_t size = count(bytes_each, what);
    if (size > 0 && next<std::uint32_t>() != 1)
      fail(std::string("its ") + what + " are not of version 1");
    return fault_ ? 0 : size;
  }

  std::string_view text(std::size_t size) {
    const Bytes bytes = take(size);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  Bytes take(std::size_t size) {
    if (size > rest().size()) fail("the file is cut short");
    if (fault_) return {};
    offset_ += size;
    return file_.subspan(offset_ - size, size);
  }

  [[nodiscard]] Bytes rest() const { return file_.subspan(offset_); }

  void fail(const std::string& cause, ErrorCode code = ErrorCode::kBadInput) {
    if (!fault_) fault_ = Error(code, cause).at("byte " + std::to_string(offset_));
  }
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  Bytes file_;
  bool is_big_endian_;
  std::size_t offset_ = 1;
  std::optional<Error> fault_;
};

}  // namespace tarsus::ozz
