#include "formats/assimp/steps.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "formats/base64.hpp"
#include "formats/gltf/write/object.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::assimp {
namespace {

namespace json = gltf::out;

/// Also turns NaN into 0.
double fraction(double value) { return value > 0 ? std::min(value, 1.0) : 0; }

/// Files mostly name a texture by its path on the author's computer, and ship it beside them.
std::string uri_of_file(std::string name, const detail::Surroundings& surroundings) {
  if (name.starts_with("file://")) name = detail::percent_decoded(name.substr(7));
  const std::string bare = name.substr(name.find_last_of("/\\") + 1);
  const std::array candidates = {name, detail::percent_decoded(name), bare, "textures/" + bare};
  const auto is_there = [&](const std::string& candidate, bool anywhere) {
    const Result<std::string> path =
        detail::linked_file(candidate, {surroundings.files, surroundings.folder, anywhere});
    return path && surroundings.files->kind_of(*path) != Files::Kind::kAbsent;
  };
  const auto found = std::ranges::find_if(candidates, [&](const std::string& candidate) {
    return is_there(candidate, surroundings.allows_outside);
  });
  // One that is not found is reported as out of bounds only if it is there.
  const std::string& fallback = is_there(name, /*anywhere=*/true) ? name : bare;
  std::string uri;
  for (const char letter : found == candidates.end() ? fallback : *found)
    uri += letter == '%' ? "%25" : std::string(1, letter);
  return uri;
}

class MaterialReader {
 public:
  MaterialReader(const aiScene& scene, const detail::Surroundings& surroundings)
      : scene_(&scene), surroundings_(&surroundings) {}

  /// `has_coordinates` says whether all the meshes that use it could show a texture.
  json::Object read(const aiMaterial& material, bool has_coordinates) {
    const auto texture = [&](aiTextureType type) {
      return has_coordinates ? texture_of(material, type) : Value();
    };
    Value colour_map = texture(aiTextureType_BASE_COLOR);
    if (colour_map.is_null()) colour_map = texture(aiTextureType_DIFFUSE);
    const Value glow_map = texture(aiTextureType_EMISSIVE);

    // In these formats a texture takes the place of its colour, and in glTF it multiplies it.
    aiColor3D colour(1, 1, 1);
    aiColor3D glow(glow_map.is_null() ? 0 : 1);
    if (colour_map.is_null() && material.Get(AI_MATKEY_BASE_COLOR, colour) != aiReturn_SUCCESS) {
      material.Get(AI_MATKEY_COLOR_DIFFUSE, colour);
    }
    if (glow_map.is_null()) material.Get(AI_MATKEY_COLOR_EMISSIVE, glow);
    float opacity = 1;
    float metallic = 0;
    float roughness = 1;
    material.Get(AI_MATKEY_OPACITY, opacity);
    material.Get(AI_MATKEY_METALLIC_FACTOR, metallic);
    material.Get(AI_MATKEY_ROUGHNESS_FACTOR, roughness);
    // Exporters disagree on which way transparency runs, and nobody means an invisible mesh.
    if (!(opacity > 0)) opacity = 1;

    json::Object surface;
    surface.json("baseColorFactor",
                 Value::array(std::array{fraction(colour.r), fraction(colour.g), fraction(colour.b),
                                         fraction(opacity)}));
    surface.json("baseColorTexture", colour_map).json("metallicFactor", fraction(metallic));
    surface.json("roughnessFactor", fraction(roughness));
    json::Object object;
    object.text("name", text_of(material.GetName())).json("pbrMetallicRoughness", surface.close());
    object.json("normalTexture", texture(aiTextureType_NORMALS)).json("emissiveTexture", glow_map);
    object.json("emissiveFactor",
                Value::array(std::array{fraction(glow.r), fraction(glow.g), fraction(glow.b)}));
    return object.text("alphaMode", opacity < 1 ? "BLEND" : "");
  }

  [[nodiscard]] std::vector<std::string> members() const {
    if (images_.empty()) return {};
    return {R"("images":)" + json_text(Value::array(images_)),
            R"("textures":)" + json_text(Value::array(textures_))};
  }

 private:
  Value texture_of(const aiMaterial& material, aiTextureType type) {
    aiString path;
    if (material.GetTexture(type, 0, &path) != aiReturn_SUCCESS || path.length == 0) return {};
    const auto [entry, is_new] = by_path_.emplace(text_of(path), 0);
    if (is_new) {
      const int image = json::add(images_, image_of(entry->first));
      entry->second = json::add(textures_, json::Object().index("source", image));
    }
    return json::Object().index("index", entry->second).close();
  }

  [[nodiscard]] json::Object image_of(const std::string& path) const {
    json::Object image;
    image.text("name", path.substr(path.find_last_of("/\\") + 1));
    const aiTexture* embedded = scene_->GetEmbeddedTexture(path.c_str());
    // A height of 0 marks a whole image file, of as many bytes as the width says.
    if (embedded == nullptr || embedded->mHeight != 0)
      return image.text("uri", uri_of_file(path, *surroundings_));
    const std::string_view file(reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth);
    return image.text("uri", "data:;base64," + detail::to_base64(file));
  }

  const aiScene* scene_;
  const detail::Surroundings* surroundings_;
  std::map<std::string, int> by_path_;
  std::vector<Value> images_;
  std::vector<Value> textures_;
};

}  // namespace

Appearance read_materials(const aiScene& scene, const detail::Surroundings& surroundings) {
  if (scene.mNumMeshes == 0) return {};
  std::vector<bool> has_coordinates(scene.mNumMaterials, true);
  for (const aiMesh* mesh : all(scene.mMeshes, scene.mNumMeshes)) {
    if (!mesh->HasTextureCoords(0) && mesh->mMaterialIndex < scene.mNumMaterials)
      has_coordinates[mesh->mMaterialIndex] = false;
  }
  Appearance appearance;
  MaterialReader reader(scene, surroundings);
  for (unsigned i = 0; i < scene.mNumMaterials; ++i) {
    appearance.materials.push_back(
        json_text(reader.read(*scene.mMaterials[i], has_coordinates[i]).close()));
  }
  appearance.members = reader.members();
  return appearance;
}

}  // namespace tarsus::assimp
