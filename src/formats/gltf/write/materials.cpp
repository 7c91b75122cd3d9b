#include "materials.hpp"

#include "formats/textures.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::gltf::out {
namespace {

/// A PNG of one white pixel, which leaves a material its factors.
constexpr std::string_view kWhitePixel{
    "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\0\0\0\0\x3A\x7E\x9B\x55"
    "\0\0\0\nIDAT\x78\x9C\x63\xF8\x0F\0\1\1\1\0\xB1\x38\xF6\x14\0\0\0\0IEND\xAE\x42\x60\x82",
    67};

}  // namespace

Object write_image(const SourceImage& image, const Value& start, Buffer& buffer, const Files& files,
                   std::vector<std::string>& notes) {
  const Result<std::vector<std::byte>> loaded = detail::load_texture(image, files);
  if (!loaded) {
    notes.push_back("a white pixel stands in for a texture: " + loaded.error().message());
  }
  const Bytes bytes = loaded ? Bytes(*loaded) : std::as_bytes(std::span(kWhitePixel));
  Object object(start);
  object.json("uri", {}).text("name", image.name).text("mimeType", detail::media_type_of(bytes));
  return object.index("bufferView", buffer.add_view(bytes));
}

Materials::Materials(const Scene& scene) : appearance_(scene.appearance.get()) {
  if (appearance_ == nullptr) return;
  for (const std::string& json : appearance_->materials)
    materials_.push_back(parse_json(json).value_or(Value::table()));
}

int Materials::index_for(const SourceMesh& mesh) {
  const int own = mesh.appearance.material;
  if (appearance_ != nullptr && own >= 0 && own < std::ssize(appearance_->materials)) return own;
  if (mesh.material.empty()) return -1;
  const auto [entry, is_new] = by_name_.emplace(mesh.material, 0);
  if (is_new) {
    Object plain;
    plain.text("name", mesh.material)
        .json("pbrMetallicRoughness", Value::table({{"metallicFactor", 0}}));
    entry->second = add(materials_, plain);
  }
  return entry->second;
}

void Materials::describe(Object& file, Buffer& buffer, const Files& files,
                         std::vector<std::string>& notes) const {
  file.json("materials", Value::array(materials_));
  if (appearance_ == nullptr) return;
  file.json("extensionsUsed", Value::array(appearance_->extensions_used));
  file.json("extensionsRequired", Value::array(appearance_->extensions_required));
  for (const std::string& json : appearance_->members) {
    const Value kept = parse_json("{" + json + "}").value_or(Value());
    for (const Value& member : kept.children) file.json(member.key, member);
  }
  std::vector<Value> images;
  for (const SourceImage& image : appearance_->images)
    add(images, write_image(image, {}, buffer, files, notes));
  file.json("images", Value::array(images));
}

}  // namespace tarsus::gltf::out
