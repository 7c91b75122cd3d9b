#include "formats/gltf/pass_through.hpp"

#include <set>

namespace tarsus::gltf {
namespace {

constexpr int kDeepestKept = 32;
constexpr const char* kLights = "KHR_lights_punctual";

/// Collects the extensions that a value uses. False if it nests too deeply to be turned into text,
/// which takes a call for each level.
bool survey(const Json& value, std::set<std::string>& extensions, int depth = 0) {
  if (!value.is_structured()) return true;
  if (depth == kDeepestKept) return false;
  if (const Json& own = member(value, "extensions"); own.is_object()) {
    for (const auto& entry : own.items()) extensions.insert(entry.key());
  }
  for (const Json& child : value) {
    if (!survey(child, extensions, depth + 1)) return false;
  }
  return true;
}

Appearance read_appearance_json(const Json& file) {
  Appearance appearance{.copyright = text_of(member(member(file, "asset"), "copyright"))};
  std::set<std::string> used;
  for (const Json& material : member(file, "materials")) {
    appearance.materials.push_back(survey(material, used) ? material.dump() : "{}");
  }
  for (const std::string name : {"textures", "samplers", "cameras", "extras"}) {
    const Json& value = member(file, name);
    if (value.empty() || !survey(value, used)) continue;
    appearance.members.push_back('"' + name + "\":" + value.dump());
  }
  if (const Json& lights = member(member(file, "extensions"), kLights);
      !lights.empty() && survey(lights, used)) {
    appearance.members.push_back(R"("extensions":{")" + std::string(kLights) +
                                 "\":" + lights.dump() + "}");
    used.insert(kLights);
  }

  appearance.extensions_used.assign(used.begin(), used.end());
  for (const Json& name : member(file, "extensionsRequired")) {
    if (used.contains(text_of(name))) appearance.extensions_required.push_back(text_of(name));
  }
  // These only pack what is kept.
  used.insert({"KHR_mesh_quantization", "EXT_meshopt_compression", "KHR_draco_mesh_compression"});
  for (const Json& name : member(file, "extensionsUsed")) {
    if (!used.contains(text_of(name))) appearance.extensions_left_out.push_back(text_of(name));
  }
  return appearance;
}

AnimationExtras read_animation_extras(const Json& own) {
  AnimationExtras extras;
  if (const Json& interval = member(own, "frameInterval"); interval.is_number()) {
    extras.frame_interval = interval.get<double>();
  }
  for (const Json& event : member(own, "events")) {
    const Json& time = member(event, "time");
    if (time.is_number())
      extras.events.push_back({time.get<double>(), text_of(member(event, "name"))});
  }
  return extras;
}

}  // namespace

PassThrough read_pass_through(const Json& file) {
  PassThrough pass_through{.appearance = read_appearance_json(file)};
  for (const Json& image : member(file, "images")) {
    pass_through.images.push_back(
        {text_of(member(image, "name")), text_of(member(image, "uri")),
         index_in(member(image, "bufferView"), member(file, "bufferViews"))});
  }
  for (const Json& mesh : member(file, "meshes")) {
    std::vector<std::string>& names = pass_through.target_names.emplace_back();
    for (const Json& name : member(member(mesh, "extras"), "targetNames"))
      names.push_back(text_of(name));
  }
  const Json& lights = member(member(member(file, "extensions"), kLights), "lights");
  for (const Json& node : member(file, "nodes")) {
    pass_through.nodes.push_back(
        {index_in(member(node, "camera"), member(file, "cameras")),
         index_in(member(member(member(node, "extensions"), kLights), "light"), lights)});
  }
  for (const Json& animation : member(file, "animations")) {
    pass_through.animations.push_back(
        read_animation_extras(member(member(animation, "extras"), "tarsus")));
  }
  return pass_through;
}

}  // namespace tarsus::gltf
