#include <ufbx.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "formats/collada/steps.hpp"
#include "formats/dcc/materials.hpp"

namespace tarsus::collada {
namespace {

Vec3 vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }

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

/// With ufbx, since Assimp 5.3 and 5.4 lose parts of concave polygons.
void add_polygon(std::span<const unsigned> corners, SourceMesh& mesh) {
  std::vector<ufbx_vec3> points;
  std::vector<std::uint32_t> order;
  for (const unsigned corner : corners) {
    const auto [x, y, z] = mesh.positions[corner];
    order.push_back(static_cast<std::uint32_t>(points.size()));
    points.push_back({{{x, y, z}}});
  }
  ufbx_mesh polygon{};
  polygon.num_indices = corners.size();
  polygon.vertex_position.values = {points.data(), points.size()};
  polygon.vertex_position.indices = {order.data(), order.size()};
  std::vector<std::uint32_t> triangles(3 * corners.size());
  const ufbx_face whole{0, static_cast<std::uint32_t>(corners.size())};
  triangles.resize(std::size_t{3} *
                   ufbx_triangulate_face(triangles.data(), triangles.size(), &polygon, whole));
  for (const std::uint32_t corner : triangles) mesh.indices.push_back(corners[corner]);
}

void read_faces(const aiMesh& source, SourceMesh& mesh) {
  for (const aiFace& face : all(source.mFaces, source.mNumFaces)) {
    const std::span<const unsigned> corners = all(face.mIndices, face.mNumIndices);
    if (corners.size() >= 3) add_polygon(corners, mesh);
    if (corners.size() != 2) continue;
    mesh.appearance.mode = 1;
    mesh.appearance.corners.insert(mesh.appearance.corners.end(), corners.begin(), corners.end());
  }
}

/// A position that the file lacks is NaN, which validating then names.
std::vector<Vec3> positions_for(const aiMesh& labels, const Xml& xml, pugi::xml_node source) {
  const std::vector<Vec3> given = positions_in(xml, source);
  std::vector<Vec3> positions;
  for (const aiVector3D& label : all(labels.mVertices, labels.mNumVertices)) {
    const bool is_there = label.x >= 0 && label.x < static_cast<float>(given.size());
    positions.push_back(is_there ? given[static_cast<std::size_t>(label.x)] : Vec3{NAN, NAN, NAN});
  }
  return positions;
}

void read_targets(const aiMesh& labels, const Xml& xml, pugi::xml_node morph,
                  const std::string& node, SourceMesh& mesh) {
  const bool is_relative = std::string_view(morph.attribute("method").value()) == "RELATIVE";
  std::istringstream ids(morph_input(xml, morph, "MORPH_TARGET").child_value("IDREF_array"));
  for (std::string id; ids >> id;) {
    const pugi::xml_node geometry = xml.by_id.contains(id) ? xml.by_id.at(id) : pugi::xml_node();
    SourceMorphTarget& target = mesh.targets.emplace_back();
    target.name = node + "." + geometry.attribute("name").as_string(id.c_str());
    const std::vector<Vec3> positions =
        positions_for(labels, xml, position_source_of(xml, geometry));
    for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
      const Vec3 offset =
          is_relative ? positions[vertex] : positions[vertex] - mesh.positions[vertex];
      if (offset == Vec3{}) continue;
      target.vertices.push_back(vertex);
      target.positions.push_back(offset);
    }
  }
}

/// The bone's entry in the skin, which it joins if it is new.
int entry_for(const aiBone& bone, int joint, SourceSkin& skin) {
  const Mat4d bind = matrix_of(bone.mOffsetMatrix);
  for (int entry = 0; entry < std::ssize(skin.joints); ++entry) {
    if (skin.joints[entry] == joint && skin.inverse_binds[entry] == bind) return entry;
  }
  skin.joints.push_back(joint);
  skin.inverse_binds.push_back(bind);
  return static_cast<int>(skin.joints.size() - 1);
}

/// Leaves the mesh rigid if none of its bones is in the tree.
void read_weights(const aiMesh& source, const Import& import, SourceSkin& skin, SourceMesh& mesh) {
  // Joining vertices can list a bone twice for one of them, so a later weight replaces an earlier.
  std::vector<std::map<int, float>> weights(mesh.positions.size());
  for (const aiBone* bone : all(source.mBones, source.mNumBones)) {
    const auto joint = import.indices.find(bone->mName.C_Str());
    if (joint == import.indices.end()) continue;
    const int entry = entry_for(*bone, joint->second, skin);
    mesh.influences = 1;
    for (const aiVertexWeight& weight : all(bone->mWeights, bone->mNumWeights)) {
      if (weight.mVertexId < weights.size() && weight.mWeight != 0)
        weights[weight.mVertexId][entry] = weight.mWeight;
    }
  }
  if (mesh.influences == 0) return;
  mesh.skin = static_cast<int>(import.tree.scene.skins.size());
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
}

dcc::Material material_of(const aiScene& scene, const aiMaterial& source, bool has_uvs,
                          dcc::Materials& materials) {
  const auto map = [&](aiTextureType type) {
    aiString path;
    if (!has_uvs || source.GetTexture(type, 0, &path) != aiReturn_SUCCESS || path.length == 0)
      return -1;
    const aiTexture* const embedded = scene.GetEmbeddedTexture(path.C_Str());
    // A height of 0 marks a whole image file, of as many bytes as the width says.
    if (embedded == nullptr || embedded->mHeight != 0)
      return materials.add_texture(path.C_Str(), {});
    return materials.add_texture(
        path.C_Str(), {reinterpret_cast<const std::byte*>(embedded->pcData), embedded->mWidth});
  };
  aiColor3D colour(1, 1, 1);
  aiColor3D glow(0, 0, 0);
  float opacity = 1;
  source.Get(AI_MATKEY_COLOR_DIFFUSE, colour);
  source.Get(AI_MATKEY_COLOR_EMISSIVE, glow);
  source.Get(AI_MATKEY_OPACITY, opacity);
  return {.name = source.GetName().C_Str(),
          .colour = {colour.r, colour.g, colour.b},
          .glow = {glow.r, glow.g, glow.b},
          .opacity = opacity,
          .colour_map = map(aiTextureType_DIFFUSE),
          .normal_map = map(aiTextureType_NORMALS),
          .glow_map = map(aiTextureType_EMISSIVE)};
}

std::shared_ptr<const Appearance> read_materials(const aiScene& scene) {
  // glTF allows no texture on a mesh without coordinates.
  std::vector<bool> has_uvs(scene.mNumMeshes == 0 ? 0 : scene.mNumMaterials, true);
  for (const aiMesh* mesh : all(scene.mMeshes, scene.mNumMeshes)) {
    if (!mesh->HasTextureCoords(0) && mesh->mMaterialIndex < has_uvs.size())
      has_uvs[mesh->mMaterialIndex] = false;
  }
  dcc::Materials materials;
  for (std::size_t i = 0; i < has_uvs.size(); ++i)
    materials.add(material_of(scene, *scene.mMaterials[i], has_uvs[i], materials));
  return std::move(materials).finish();
}

}  // namespace

void read_meshes(const Prepared& prepared, Import& import) {
  const Xml& xml = *import.xml;
  const aiScene& source = *import.source;
  Scene& scene = import.tree.scene;
  for (int index = 0; index < std::ssize(import.nodes); ++index) {
    const aiNode& node = *import.nodes[index];
    const std::string& name = scene.joints[index].name;
    const pugi::xml_node morph = morph_of(xml, import.elements[index]);
    SourceSkin skin{.name = name};
    std::vector<SourceMesh> parts;
    for (const unsigned part : all(node.mMeshes, node.mNumMeshes)) {
      const aiMesh& from = *source.mMeshes[part];
      if (from.mNumVertices == 0) continue;
      const float number = from.mVertices[0].y;
      const pugi::xml_node positions =
          number >= 0 && number < static_cast<float>(prepared.sources.size())
              ? prepared.sources[static_cast<std::size_t>(number)]
              : pugi::xml_node();
      SourceMesh mesh{.material = source.mMaterials[from.mMaterialIndex]->GetName().C_Str(),
                      .joint = index,
                      .positions = positions_for(from, xml, positions),
                      .normals = vectors_of(from.mNormals, from.mNumVertices),
                      .appearance = {.material = static_cast<int>(from.mMaterialIndex)}};
      read_coordinates_and_colours(from, mesh);
      read_faces(from, mesh);
      if (position_source_of(xml, xml.find(morph.attribute("source"))) == positions)
        read_targets(from, xml, morph, name, mesh);
      read_weights(from, import, skin, mesh);
      parts.push_back(std::move(mesh));
    }
    if (!skin.joints.empty()) scene.skins.push_back(std::move(skin));
    dcc::add_object(name, std::move(parts), scene, import.notes);
  }
  scene.appearance = read_materials(source);
}

}  // namespace tarsus::collada
