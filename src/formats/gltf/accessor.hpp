#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "document.hpp"

namespace tarsus::gltf {

/// The values of an accessor's `componentType`.
inline constexpr int kByte = 5120;
inline constexpr int kUnsignedByte = 5121;
inline constexpr int kShort = 5122;
inline constexpr int kUnsignedShort = 5123;
inline constexpr int kUnsignedInt = 5125;
inline constexpr int kFloat = 5126;

/// A primitive's usual `mode`. Those below it are points and lines.
inline constexpr int kTriangles = 4;

/// Fails if the view reaches outside its buffer.
[[nodiscard]] Result<Bytes> view_bytes(const Document& document, int index);

/// The count of numbers in each element; 0 for a type that Tarsus has no use for.
[[nodiscard]] std::size_t width_of(const Value& accessor);

/// How many numbers an accessor declares; none if its index is absent.
[[nodiscard]] std::uint64_t numbers_in(const Document& document, const Value& index);

/// Every number of an accessor, with sparse values applied and normalised integers scaled.
/// `width` is the count of numbers in each element: 1 to 4, or 16. Fails if the accessor has
/// another, reaches outside its data, or holds a number that is not finite.
[[nodiscard]] Result<std::vector<double>> read_accessor(const Document& document, int index,
                                                        std::size_t width);

}  // namespace tarsus::gltf
