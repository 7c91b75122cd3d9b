#pragma once

#include <string>

#include "document.hpp"
#include "screen.hpp"

// The extensions that compress a file's data. Each function leaves the model as if its extension
// had not been used. Where Tarsus is built without the library, it fails if the data are needed.

namespace tarsus::gltf {

inline constexpr const char* kMeshopt = "EXT_meshopt_compression";

[[nodiscard]] Result<void> unpack_meshopt(tinygltf::Model& model);
[[nodiscard]] Result<void> unpack_draco(tinygltf::Model& model);

/// A count or an index of an extension that has passed the schema; 0 if it is absent.
[[nodiscard]] inline std::size_t count_in(const tinygltf::Value& object, const std::string& key) {
  return object.Has(key) ? static_cast<std::size_t>(object.Get(key).GetNumberAsInt()) : 0;
}

}  // namespace tarsus::gltf
