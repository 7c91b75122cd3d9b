#pragma once

#include <tiny_gltf.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::gltf {

/// A parsed file with its buffers. Every index into a top-level array is in range, or -1 if absent.
struct Document {
  tinygltf::Model model;
  /// For each mesh, the names of its morph targets; there may be too few, and some may be empty.
  std::vector<std::vector<std::string>> target_names;
};

/// Parses glTF or GLB. Reads external buffers from `folder` or below, and no other file.
[[nodiscard]] Result<Document> load_document(Bytes file, const std::filesystem::path& folder);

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
