#pragma once

#include <cstddef>
#include <vector>

#include "document.hpp"

namespace tarsus::gltf {

/// Fails if the view reaches outside its buffer.
[[nodiscard]] Result<Bytes> view_bytes(const tinygltf::Model& model, int index);

/// The count of numbers in each element.
[[nodiscard]] std::size_t width_of(const tinygltf::Accessor& accessor);

/// How many numbers an accessor declares; none for -1.
[[nodiscard]] std::uint64_t numbers_in(const tinygltf::Model& model, int accessor);

/// Every number of an accessor, with sparse values applied and normalised integers scaled.
/// `width` is the count of numbers in each element: 1 to 4, or 16. Fails if the accessor has
/// another, reaches outside its data, or holds a number that is not finite.
[[nodiscard]] Result<std::vector<double>> read_accessor(const tinygltf::Model& model, int index,
                                                        std::size_t width);

}  // namespace tarsus::gltf
