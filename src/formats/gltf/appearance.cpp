#include <set>
#include <utility>

#include "accessor.hpp"
#include "formats/base64.hpp"
#include "formats/gltf/read_steps.hpp"
#include "tarsus/text/json.hpp"

// Little of this has passed the schema. A fault in it costs that piece, and never the animation.

namespace tarsus::gltf {
namespace {

/// `room` is the bytes that may still be copied, since any number of images can name one view.
Result<void> find_image(const Document& document, const Value& given,
                        const detail::Surroundings& surroundings, std::uint64_t& room,
                        SourceImage& image) {
  if (const int view = index_below(given["bufferView"], document["bufferViews"].children.size());
      view >= 0) {
    const Result<Bytes> bytes = view_bytes(document, view);
    if (!bytes) return failure(bytes.error());
    if (bytes->size() > room) return failure(ErrorCode::kLimit, "too many images share their data");
    room -= bytes->size();
    image.bytes.assign(bytes->begin(), bytes->end());
    return {};
  }
  const std::string& uri = given["uri"].text;
  if (uri.starts_with("data:")) {
    std::optional<std::vector<std::byte>> bytes = detail::from_data_uri(uri);
    if (!bytes) return failure(ErrorCode::kBadInput, "its data URI is not base64");
    image.bytes = std::move(*bytes);
    return {};
  }
  if (uri.empty()) return failure(ErrorCode::kBadInput, "it has no URI and no buffer view");
  return detail::linked_file(detail::percent_decoded(uri), surroundings).map([&](std::string path) {
    image.path = std::move(path);
  });
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): the parser has bounded the depth.
void collect_extensions(const Value& value, std::set<std::string>& names) {
  for (const Value& extension : value["extensions"].children) names.insert(extension.key);
  for (const Value& child : value.children) {
    if (child.key != "extras") collect_extensions(child, names);
  }
}

std::vector<std::string> materials_of(const Document& document) {
  std::vector<std::string> materials;
  for (const Value& material : document["materials"].children)
    materials.push_back(json_text(material));
  return materials;
}

Appearance read_appearance(const Document& document, const detail::Surroundings& surroundings) {
  Appearance appearance{.materials = materials_of(document),
                        .copyright = document["asset"]["copyright"].text};
  Object kept;
  for (const char* name : {"textures", "samplers", "cameras", "extras"})
    kept.json(name, document[name]);
  kept.json("extensions", Object().json(kLights, document["extensions"][kLights]).close());
  for (const Value& member : kept.close().children)
    appearance.members.push_back('"' + member.key + "\":" + json_text(member));

  std::set<std::string> used;
  collect_extensions(document["materials"], used);
  collect_extensions(kept.close(), used);
  appearance.extensions_used.assign(used.begin(), used.end());
  for (const Value& name : document["extensionsRequired"].children) {
    if (used.contains(name.text)) appearance.extensions_required.push_back(name.text);
  }

  std::uint64_t room = document.allowance;
  for (const Value& given : document["images"].children) {
    SourceImage image{.name = given["name"].text};
    if (const auto found = find_image(document, given, surroundings, room, image); !found)
      image.fault = found.error().at(place("images", appearance.images.size())).message();
    appearance.images.push_back(std::move(image));
  }
  return appearance;
}

}  // namespace tarsus::gltf
