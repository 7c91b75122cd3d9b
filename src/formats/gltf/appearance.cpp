#include "formats/gltf/read_steps.hpp"

#include <utility>

#include "accessor.hpp"
#include "formats/base64.hpp"

namespace tarsus::gltf {
namespace {

/// `room` is the bytes that may still be copied, since any number of images can name one view.
Result<void> find_image(const Document& document, const ImageReference& reference,
                        const detail::Surroundings& surroundings, std::uint64_t& room,
                        SourceImage& image) {
  if (reference.view >= 0) {
    const Result<Bytes> bytes = view_bytes(document.model, reference.view);
    if (!bytes) return failure(bytes.error());
    if (bytes->size() > room) return failure(ErrorCode::kLimit, "too many images share their data");
    room -= bytes->size();
    image.bytes.assign(bytes->begin(), bytes->end());
    return {};
  }
  if (reference.uri.starts_with("data:")) {
    std::optional<std::vector<std::byte>> bytes = detail::from_data_uri(reference.uri);
    if (!bytes) return failure(ErrorCode::kBadInput, "its data URI is not base64");
    image.bytes = std::move(*bytes);
    return {};
  }
  if (reference.uri.empty())
    return failure(ErrorCode::kBadInput, "it has no URI and no buffer view");
  return detail::linked_file(detail::percent_decoded(reference.uri), surroundings)
      .map([&](std::string path) { image.path = std::move(path); });
}

void read_sockets(const Document& document, const Rig& rig, Scene& scene) {
  for (int index = 0; index < std::ssize(document.model.nodes); ++index) {
    const tinygltf::Node& node = at(document.model.nodes, index);
    const auto [camera, light] = at(document.pass_through.nodes, index);
    const bool is_plain = camera < 0 && light < 0;
    if (is_plain && (at(rig.joint_of_node, index) >= 0 || node.mesh >= 0 || !node.children.empty()))
      continue;

    const auto& [joint, matrix] = at(rig.hangings, index);
    const Vec3d place = matrix.column(3);
    const bool is_tip = is_plain && joint >= 0 && !scene.joints[joint].tip &&
                        node.name == scene.joints[joint].name + "_end" &&
                        matrix == to_matrix(Transformd{.translation = place});
    if (is_tip) {
      scene.joints[joint].tip = place;
    } else {
      scene.sockets.push_back({node_name(document.model, index), joint, matrix, camera, light});
    }
  }
}

}  // namespace

void read_appearance(const Document& document, const Rig& rig,
                     const detail::Surroundings& surroundings, Scene& scene) {
  Appearance appearance = document.pass_through.appearance;
  std::uint64_t room = document.allowance;
  for (const ImageReference& reference : document.pass_through.images) {
    SourceImage image{.name = reference.name};
    if (const auto found = find_image(document, reference, surroundings, room, image); !found) {
      image.fault = found.error().at(place("images", appearance.images.size())).message();
    }
    appearance.images.push_back(std::move(image));
  }
  scene.appearance = std::make_shared<const Appearance>(std::move(appearance));
  read_sockets(document, rig, scene);
}

}  // namespace tarsus::gltf
