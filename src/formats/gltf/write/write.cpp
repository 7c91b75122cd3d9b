#include "animations.hpp"
#include "formats/base64.hpp"
#include "formats/gltf/glb.hpp"
#include "materials.hpp"
#include "nodes.hpp"
#include "tarsus/formats/gltf.hpp"

namespace tarsus {

Result<Written> write_gltf(const Scene& scene, GltfContainer container) {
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
  materials.describe(file, buffer, written.notes);
  buffer.describe(file);

  const bool is_binary = container == GltfContainer::kGlb;
  if (!buffer.bytes().empty()) {
    Object entry;
    entry.count("byteLength", buffer.bytes().size());
    if (!is_binary) {
      entry.json("uri", "\"data:application/octet-stream;base64," +
                            detail::to_base64(buffer.bytes()) + '"');
    }
    file.json("buffers", "[" + entry.close() + "]");
  }
  written.bytes = is_binary ? gltf::join_glb(file.close(), buffer.bytes()) : file.close() + "\n";
  if (written.bytes.size() < 0x7FFFFFFF) return written;
  return failure(ErrorCode::kLimit, "the file would pass the limit of 2 GiB; write fewer clips");
}

}  // namespace tarsus
