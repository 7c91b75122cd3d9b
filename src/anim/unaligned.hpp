#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tarsus::detail {

static_assert(std::endian::native == std::endian::little, "archives are read where they lie");

/// The value whose bytes start at `bytes`, at any alignment.
template <class T>
T load(const std::uint8_t* bytes) noexcept {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

/// An array inside an archive, at any alignment.
template <class T>
struct Unaligned {
  const std::uint8_t* bytes = nullptr;

  T operator[](std::size_t index) const noexcept { return load<T>(bytes + index * sizeof(T)); }
};

}  // namespace tarsus::detail
