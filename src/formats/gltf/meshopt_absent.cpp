#include "packed.hpp"

namespace tarsus::gltf {

Result<void> unpack_meshopt(tinygltf::Model& model) {
  for (const tinygltf::BufferView& view : model.bufferViews) {
    if (!view.extensions.contains(kMeshopt) || !at(model.buffers, view.buffer).data.empty())
      continue;
    return failure(ErrorCode::kUnsupported,
                   std::string("the file needs ") + kMeshopt +
                       ", and this Tarsus was built without TARSUS_WITH_MESHOPT");
  }
  return {};
}

}  // namespace tarsus::gltf
