#include "formats/assimp/steps.hpp"

#include <algorithm>
#include <utility>

namespace tarsus::assimp {
namespace {

std::vector<Vec3> vectors_of(const aiVector3D* first, unsigned count) {
  std::vector<Vec3> vectors;
  for (const aiVector3D& vector : all(first, count)) vectors.push_back(vector_of(vector));
  return vectors;
}

/// glTF's v runs down the image, and Assimp's up.
void read_coordinates_and_colours(const aiMesh& source, SourceMesh& mesh) {
  for (unsigned set = 0; source.HasTextureCoords(set); ++set) {
    VertexAttribute more{"TEXCOORD_" + std::to_string(set), 2};
    for (const aiVector3D& uv : all(source.mTextureCoords[set], source.mNumVertices)) {
      if (set == 0) mesh.uvs.push_back({uv.x, 1 - uv.y});
      if (set > 0) more.values.insert(more.values.end(), {uv.x, 1 - uv.y});
    }
    if (set > 0) mesh.appearance.attributes.push_back(std::move(more));
  }
  for (unsigned set = 0; source.HasVertexColors(set); ++set) {
    VertexAttribute colours{"COLOR_" + std::to_string(set), 4};
    for (const aiColor4D& colour : all(source.mColors[set], source.mNumVertices)) {
      for (const float part : {colour.r, colour.g, colour.b, colour.a})
        colours.values.push_back(std::clamp(part, 0.0F, 1.0F));
    }
    mesh.appearance.attributes.push_back(std::move(colours));
  }
}

void read_faces(const aiMesh& source, SourceMesh& mesh) {
  for (const aiFace& face : all(source.mFaces, source.mNumFaces)) {
    const std::span<const unsigned> corners = all(face.mIndices, face.mNumIndices);
    if (corners.size() == 3)
      mesh.indices.insert(mesh.indices.end(), corners.begin(), corners.end());
    if (corners.size() != 2) continue;
    mesh.appearance.mode = 1;
    mesh.appearance.corners.insert(mesh.appearance.corners.end(), corners.begin(), corners.end());
  }
}

void read_targets(const aiMesh& source, const Node& node, SourceMesh& mesh) {
  for (unsigned index = 0; index < source.mNumAnimMeshes; ++index) {
    const aiAnimMesh& shape = *source.mAnimMeshes[index];
    SourceMorphTarget target{.name = morph_name(node, source, index)};
    const std::vector<Vec3> positions =
        vectors_of(shape.mVertices, std::min(shape.mNumVertices, source.mNumVertices));
    for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
      if (positions[vertex] == mesh.positions[vertex]) continue;
      target.vertices.push_back(vertex);
      target.positions.push_back(positions[vertex] - mesh.positions[vertex]);
      if (shape.mNormals == nullptr || mesh.normals.empty()) continue;
      target.normals.push_back(vector_of(shape.mNormals[vertex]) - mesh.normals[vertex]);
    }
    mesh.targets.push_back(std::move(target));
  }
}

/// The bone's entry in the skin, which it joins if it is new. -1 if the tree lacks it.
int entry_for(const aiBone& bone, const Tree& tree, SourceSkin& skin) {
  const int joint = tree.find(text_of(bone.mName));
  if (joint < 0) return -1;
  const auto entry = std::ranges::find(skin.joints, joint) - skin.joints.begin();
  if (entry == std::ssize(skin.joints)) {
    skin.joints.push_back(joint);
    skin.inverse_binds.push_back(matrix_of(bone.mOffsetMatrix));
  }
  return static_cast<int>(entry);
}

WeightRepairs read_weights(const aiMesh& source, const Tree& tree, SourceSkin& skin,
                           SourceMesh& mesh) {
  // Joining vertices can list a bone twice for one of them, so a later weight replaces an earlier.
  std::vector<std::map<int, float>> weights(mesh.positions.size());
  for (const aiBone* bone : all(source.mBones, source.mNumBones)) {
    const int entry = entry_for(*bone, tree, skin);
    for (const aiVertexWeight& weight : all(bone->mWeights, bone->mNumWeights)) {
      if (entry >= 0 && weight.mVertexId < weights.size() && weight.mWeight != 0)
        weights[weight.mVertexId][entry] = weight.mWeight;
    }
  }
  mesh.influences = 1;
  for (const auto& vertex : weights) mesh.influences = std::max(mesh.influences, vertex.size());
  for (const auto& vertex : weights) {
    const std::size_t end = mesh.joints.size() + mesh.influences;
    for (const auto& [entry, weight] : vertex) {
      mesh.joints.push_back(static_cast<std::uint16_t>(entry));
      mesh.weights.push_back(weight);
    }
    mesh.joints.resize(end);
    mesh.weights.resize(end);
  }
  return normalize_weights(mesh);
}

SourceMesh read_surface(const aiMesh& source, const Node& node) {
  SourceMesh mesh{
      .name = node.name,
      .positions = vectors_of(source.mVertices, source.mNumVertices),
      .normals = vectors_of(source.mNormals, source.mNumVertices),
      .appearance = {.object = node.name, .material = static_cast<int>(source.mMaterialIndex)}};
  read_coordinates_and_colours(source, mesh);
  read_faces(source, mesh);
  read_targets(source, node, mesh);
  return mesh;
}

}  // namespace

void read_meshes(const aiScene& source, const Tree& tree, Scene& scene,
                 std::vector<std::string>& notes) {
  for (int index = 0; index < std::ssize(tree.nodes()); ++index) {
    const Node& node = tree.nodes()[index];
    const std::span<const unsigned> parts = all(node.source->mMeshes, node.source->mNumMeshes);
    SourceSkin skin{.name = node.name};
    std::size_t trimmed = 0;
    for (const unsigned& part : parts) {
      const aiMesh& from = *source.mMeshes[part];
      SourceMesh mesh = read_surface(from, node);
      mesh.appearance.continues_object = &part != parts.data();
      const auto is_known = [&](const aiBone* bone) {
        return tree.find(text_of(bone->mName)) >= 0;
      };
      if (std::ranges::any_of(all(from.mBones, from.mNumBones), is_known)) {
        mesh.skin = static_cast<int>(scene.skins.size());
        trimmed += read_weights(from, tree, skin, mesh).trimmed;
      } else {
        mesh.joint = index;
        mesh.joint_from_mesh = node.geometric;
      }
      scene.meshes.push_back(std::move(mesh));
    }
    for (Mat4d& bind : skin.inverse_binds) bind = bind * node.geometric;
    if (!skin.joints.empty()) scene.skins.push_back(std::move(skin));
    if (trimmed == 0) continue;
    notes.push_back("mesh '" + node.name + "': " + std::to_string(trimmed) +
                    " vertices had more than 8 weights; the heaviest 8 were kept");
  }
}

}  // namespace tarsus::assimp
