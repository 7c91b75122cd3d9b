#pragma once

#include <tiny_gltf.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/linked_file.hpp"
#include "pass_through.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::gltf {

/// A parsed file with its buffers. Every index into a top-level array is in range, or -1 if absent.
struct Document {
  tinygltf::Model model;
  PassThrough pass_through;
  /// How many numbers the file may make a reader hold. Channels, nodes and skins can share their
  /// data, so without this a small file could ask for any amount.
  std::uint64_t allowance = 0;
};

/// Parses glTF or GLB, reads its buffers and unpacks them. Opens no other file.
[[nodiscard]] Result<Document> load_document(Bytes file, const detail::Surroundings& surroundings);

/// The element that one of the file's indices means. Requires an index that is in range.
template <class T>
[[nodiscard]] const T& at(const std::vector<T>& array, int index) {
  return array[static_cast<std::size_t>(index)];
}

/// "array[index]", for messages.
template <class Index>
[[nodiscard]] std::string place(std::string_view array, Index index) {
  return std::string(array) + "[" + std::to_string(index) + "]";
}

}  // namespace tarsus::gltf
