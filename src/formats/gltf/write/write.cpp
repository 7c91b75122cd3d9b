#include <algorithm>
#include <array>

#include "formats/base64.hpp"
#include "formats/gltf/glb.hpp"
#include "formats/gltf/write/steps.hpp"
#include "materials.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus {
namespace {

/// JSON holds only UTF-8. Escapes keep apart the names that U+FFFD would make alike. Returns
/// whether there was any such byte.
bool escape_stray_bytes(Value& value) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  bool any = false;
  for (Value& child : value.children) any = escape_stray_bytes(child) || any;
  for (std::size_t at = 0; at < value.text.size();) {
    const std::size_t length =
        detail::first_character(std::string_view(value.text).substr(at)).bytes;
    if (length == 0) {
      const auto byte = static_cast<unsigned char>(value.text[at]);
      value.text.replace(at, 1, {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]});
      any = true;
    }
    at += length;
  }
  return any;
}

}  // namespace

Result<Written> write_gltf(const Scene& scene, GltfContainer container, const Files& files) {
  using gltf::out::Object;
  Object asset;
  asset.text("version", "2.0").text("generator", "Tarsus");
  if (scene.appearance) asset.text("copyright", scene.appearance->copyright);
  Object file;
  file.json("asset", asset.close());

  Written written;
  gltf::out::Buffer buffer;
  gltf::out::Materials materials(scene);
  const auto morphed = gltf::out::write_nodes(scene, materials, buffer, file);
  gltf::out::write_animations(scene, morphed, buffer, file, written.notes);
  materials.describe(file, buffer, files, written.notes);
  buffer.describe(file);

  const bool is_binary = container == GltfContainer::kGlb;
  if (!buffer.bytes().empty()) {
    Object entry;
    entry.json("byteLength", buffer.bytes().size());
    if (!is_binary) {
      entry.text("uri",
                 "data:application/octet-stream;base64," + detail::to_base64(buffer.bytes()));
    }
    file.json("buffers", Value::array(std::array{entry.close()}));
  }
  Value document = file.close();
  if (escape_stray_bytes(document)) {
    written.notes.push_back(
        std::string(gltf::out::kNotUtf8) +
        ", so their other bytes are written as \\xNN. Save the source as UTF-8.");
  }
  const std::string json = json_text(document);
  written.bytes = is_binary ? gltf::join_glb(json, buffer.bytes()) : json + "\n";
  if (written.bytes.size() < 0x7FFFFFFF) return written;
  return failure(ErrorCode::kLimit, "the file would pass the limit of 2 GiB; write fewer clips");
}

}  // namespace tarsus
