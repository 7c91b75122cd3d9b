// Takes the mesh reader's place in a build without Assimp.

#include "model.hpp"

namespace tarsus::detail {

Result<std::vector<Vec3d>> read_mesh_vertices(Bytes /*bytes*/, std::string_view /*format*/) {
  return failure(ErrorCode::kUnsupported, "this build of Tarsus has no Assimp");
}

}  // namespace tarsus::detail
