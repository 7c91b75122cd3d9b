#include <algorithm>
#include <array>

#include "formats/base64.hpp"
#include "formats/gltf/glb.hpp"
#include "formats/gltf/write/steps.hpp"
#include "materials.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus {
namespace gltf::out {
namespace {

/// JSON holds only UTF-8. Returns whether there was any other byte.
bool escape_stray_bytes(Value& value) {
  bool any = !value.text.empty() && detail::escape_stray_bytes(value.text);
  for (Value& child : value.children) any = escape_stray_bytes(child) || any;
  return any;
}

void note_dual_quaternions(const Scene& scene, std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const SourceMesh& mesh : scene.meshes) {
    if (mesh.skinning() != Skinning::kLinear) names.push_back(mesh.name);
  }
  if (names.empty()) return;
  notes.push_back("glTF has no dual quaternion skinning, so other programs skin these linearly: " +
                  detail::listing(names));
}

Document new_document(const Scene& scene, const Files& files, std::vector<std::string>& notes) {
  Object asset;
  asset.text("version", "2.0").text("generator", "Tarsus");
  if (scene.appearance) asset.text("copyright", scene.appearance->copyright);
  Document document{Value::table({{"asset", asset.close()}})};
  Buffer buffer(document);
  Object file;
  Materials materials(scene);
  const DrivenNodes driven = write_nodes(scene, materials, buffer, file);
  materials.describe(file, buffer, files, notes);
  for (const Value& member : file.close().children) set(document.json, member.key, member);
  write_animations(scene, driven, document, notes);
  note_dual_quaternions(scene, notes);
  return document;
}

Result<void> check_avatar(const Scene& scene, const Document& document, GltfContainer container) {
  const Value& extensions = document["extensions"];
  const bool is_avatar = !extensions["VRM"].is_null() || !extensions["VRMC_vrm"].is_null();
  const bool is_clip = !extensions[kVrmAnimation].is_null();
  const auto refusal = [](const char* cause) {
    return failure(ErrorCode::kInvalidArgument, cause);
  };
  if (container == GltfContainer::kVrm && !is_avatar)
    return refusal(
        "a .vrm file needs a VRM avatar as its rig, with its meshes. End the name in .glb.");
  if (container == GltfContainer::kVrma && !is_clip)
    return refusal("a .vrma file needs a VRMA clip as its rig. End the name in .glb.");
  if ((is_avatar || is_clip) && scene.original.axes != Mat3d{})
    return refusal(
        "VRM fixes an avatar's axes. Leave `up`, `out_up` and `flip` out, or compress it.");
  return {};
}

Result<std::string> bytes_of(Document& document, GltfContainer container,
                             std::vector<std::string>& notes) {
  const Result<std::string> data = join_buffers(document);
  if (!data) return failure(data.error());
  for (const char* array : {"accessors", "bufferViews"}) {
    if (document[array].children.empty()) erase(document.json, array);
  }
  const std::vector<Value>& buffers = document["buffers"].children;
  Object buffer(buffers.empty() ? Value() : buffers.front());
  buffer.json("byteLength", data->size()).json("uri", {});
  erase(document.json, "buffers");
  if (escape_stray_bytes(document.json)) {
    notes.emplace_back(
        "some names are not UTF-8, so their other bytes are written as \\xNN. Save the source as "
        "UTF-8.");
  }
  const bool is_text = container == GltfContainer::kJson;
  if (is_text)
    buffer.text("uri", "data:application/octet-stream;base64," + detail::to_base64(*data));
  if (!data->empty()) document.append("buffers", buffer);

  const std::string json = json_text(document.json);
  std::string bytes = is_text ? json + "\n" : join_glb(json, *data);
  if (bytes.size() < 0x7FFFFFFF) return bytes;
  return failure(ErrorCode::kLimit, "the file would pass the limit of 2 GiB; write fewer clips");
}

}  // namespace
}  // namespace gltf::out

Result<Written> write_gltf(const Scene& scene, GltfContainer container, const Files& files) {
  Written written;
  Result<std::optional<gltf::Document>> rewritten;
  if (scene.original.file) rewritten = gltf::out::rewrite_original(scene, files, written.notes);
  if (!rewritten) return failure(rewritten.error().at("in its glTF source"));
  const bool is_rewritten = rewritten->has_value();
  gltf::Document document =
      *rewritten ? std::move(**rewritten) : gltf::out::new_document(scene, files, written.notes);
  Result<std::string> bytes = gltf::out::check_avatar(scene, document, container).and_then([&] {
    return gltf::out::bytes_of(document, container, written.notes);
  });
  if (!bytes && is_rewritten && bytes.error().code() == ErrorCode::kBadInput)
    return failure(bytes.error().at("in its glTF source"));
  if (!bytes) return failure(bytes.error());
  written.bytes = std::move(*bytes);
  return written;
}

}  // namespace tarsus
