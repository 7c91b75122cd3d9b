#include "materials.hpp"

#include <algorithm>
#include <array>

#include "formats/gltf/json.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::dcc {
namespace {

/// Also turns NaN into 0.
double fraction(double value) { return value > 0 ? std::min(value, 1.0) : 0; }

Value map_of(int texture) { return gltf::Object().index("index", texture).close(); }

}  // namespace

int Materials::add_texture(const std::string& name, Bytes embedded) {
  const auto [entry, is_new] = textures_.emplace(name, static_cast<int>(textures_.size()));
  if (is_new) {
    appearance_.images.push_back({name.substr(name.find_last_of("/\\") + 1),
                                  {embedded.begin(), embedded.end()},
                                  embedded.empty() ? name : ""});
  }
  return entry->second;
}

void Materials::add(const Material& material) {
  // In these formats a texture takes the place of its colour, and in glTF it multiplies it.
  const Vec3d colour = material.colour_map < 0 ? material.colour : Vec3d{1, 1, 1};
  const Vec3d glow = material.glow_map < 0 ? material.glow : Vec3d{1, 1, 1};
  // Exporters disagree on which way transparency runs, and nobody means an invisible mesh.
  const double opacity = material.opacity > 0 ? fraction(material.opacity) : 1;
  std::string name = material.name;
  detail::escape_stray_bytes(name);

  gltf::Object surface;
  surface.json("baseColorFactor", Value::array(std::array{fraction(colour.x), fraction(colour.y),
                                                          fraction(colour.z), opacity}));
  surface.json("baseColorTexture", map_of(material.colour_map));
  surface.json("metallicFactor", fraction(material.metallic))
      .json("roughnessFactor", fraction(material.roughness));
  gltf::Object object;
  object.text("name", name).json("pbrMetallicRoughness", surface.close());
  object.json("normalTexture", map_of(material.normal_map))
      .json("emissiveTexture", map_of(material.glow_map));
  object.json("emissiveFactor", Vec3d{fraction(glow.x), fraction(glow.y), fraction(glow.z)});
  appearance_.materials.push_back(
      json_text(object.text("alphaMode", opacity < 1 ? "BLEND" : "").close()));
}

std::shared_ptr<const Appearance> Materials::finish() && {
  Value textures = Value::array();
  for (std::size_t i = 0; i < textures_.size(); ++i)
    textures.children.push_back(Value::table({{"source", i}}));
  if (!textures_.empty()) appearance_.members.push_back(R"("textures":)" + json_text(textures));
  return std::make_shared<const Appearance>(std::move(appearance_));
}

}  // namespace tarsus::dcc
