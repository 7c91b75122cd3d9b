#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <cstring>

#include "formats/isolated.hpp"
#include "model.hpp"

namespace tarsus::detail {
namespace {

/// An OBJ file names its materials' file, which Assimp would go on to open.
class NoFiles final : public Assimp::IOSystem {
 public:
  bool Exists(const char* /*name*/) const override { return false; }
  Assimp::IOStream* Open(const char* /*name*/, const char* /*mode*/) override { return nullptr; }
  void Close(Assimp::IOStream* /*file*/) override {}
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
};

Result<std::string> packed_vertices(Bytes bytes, const std::string& format) {
  Assimp::Importer importer;
  importer.SetIOHandler(std::make_unique<NoFiles>().release());
  // As in RViz: a mesh's axes are its link's, whichever it says is up.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* const scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_PreTransformVertices | aiProcess_Triangulate,
      format.c_str());
  if (scene == nullptr) {
    return failure(ErrorCode::kBadInput, "Assimp cannot read it: " +
                                             std::string(importer.GetErrorString()).substr(0, 200));
  }
  std::string packed;
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      // A line or a point repeats its corners, to make a triangle without an area.
      for (unsigned i = 0; i < 3 && face.mNumIndices > 0; ++i) {
        const aiVector3D& vertex = mesh->mVertices[face.mIndices[i % face.mNumIndices]];
        const Vec3d point{vertex.x, vertex.y, vertex.z};
        if (!(length(point) < 1e9))
          return failure(ErrorCode::kBadInput, "a vertex is not a number");
        packed.append(reinterpret_cast<const char*>(&point), sizeof point);
      }
    }
  }
  if (packed.empty()) return failure(ErrorCode::kBadInput, "it has no vertices");
  return packed;
}

}  // namespace

Result<std::vector<Vec3d>> read_mesh_vertices(Bytes bytes, std::string_view format) {
  return run_isolated("Assimp", bytes.size(),
                      [&] { return packed_vertices(bytes, std::string(format)); })
      .map([](const std::string& packed) {
        std::vector<Vec3d> vertices(packed.size() / sizeof(Vec3d));
        std::memcpy(vertices.data(), packed.data(), packed.size());
        return vertices;
      });
}

}  // namespace tarsus::detail
