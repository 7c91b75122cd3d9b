#pragma once

#include <cstddef>
#include <ranges>
#include <type_traits>

namespace tarsus {

/// Elements that someone else owns, a fixed number of bytes apart, as in a vertex buffer.
template <class T>
class Strided {
 public:
  constexpr Strided() noexcept = default;

  /// Requires a stride that is at least sizeof(T) and keeps every element aligned.
  constexpr Strided(T* first, std::size_t count, std::size_t stride_bytes) noexcept
      : first_(first), size_(count), stride_(stride_bytes) {}

  /// An array, a vector or a span.
  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range> &&
             std::is_convertible_v<std::remove_reference_t<std::ranges::range_reference_t<Range>>*,
                                   T*>
  // NOLINTNEXTLINE(google-explicit-constructor, bugprone-forwarding-reference-overload)
  constexpr Strided(Range&& range) noexcept
      : Strided(std::ranges::data(range), std::ranges::size(range), sizeof(T)) {}

  // NOLINTNEXTLINE(google-explicit-constructor): adding const loses nothing.
  constexpr operator Strided<const T>() const noexcept
    requires(!std::is_const_v<T>)
  {
    return {first_, size_, stride_};
  }

  /// As a span's; the stride is from the start of one element to that of the next.
  [[nodiscard]] constexpr T* data() const noexcept { return first_; }
  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] constexpr std::size_t stride_bytes() const noexcept { return stride_; }

  /// Requires index < size().
  [[nodiscard]] T& operator[](std::size_t index) const noexcept {
    using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first_) + index * stride_);
  }

 private:
  T* first_ = nullptr;
  std::size_t size_ = 0;
  std::size_t stride_ = sizeof(T);
};

}  // namespace tarsus
