#include "packed.hpp"

namespace tarsus::gltf {

Result<void> unpack_draco(tinygltf::Model& model) {
  for (const tinygltf::Mesh& mesh : model.meshes) {
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      if (!primitive.extensions.contains(kHiddenDraco)) continue;
      for (const auto& [name, accessor] : primitive.attributes) {
        if (at(model.accessors, accessor).bufferView >= 0) continue;
        return failure(ErrorCode::kUnsupported,
                       "the file needs KHR_draco_mesh_compression, and this Tarsus was built "
                       "without TARSUS_WITH_DRACO");
      }
    }
  }
  return {};
}

}  // namespace tarsus::gltf
