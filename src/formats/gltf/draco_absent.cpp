#include "document.hpp"

namespace tarsus::gltf {

Result<void> unpack_draco(Document& document) {
  for (const Value& mesh : document["meshes"].children) {
    for (const Value& primitive : mesh["primitives"].children) {
      if (primitive["extensions"][kDraco].is_null()) continue;
      for (const Value& accessor : primitive["attributes"].children) {
        if (!at(document["accessors"], index_of(accessor))["bufferView"].is_null()) continue;
        return failure(ErrorCode::kUnsupported,
                       "the file needs KHR_draco_mesh_compression, which the npm package and other "
                       "builds without TARSUS_WITH_DRACO cannot decode. Use the tarsus program "
                       "with Draco, or first save the file without Draco compression");
      }
    }
  }
  return {};
}

}  // namespace tarsus::gltf
