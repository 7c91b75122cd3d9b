#include "bake/compress/write_rig.hpp"

#include "bake/compress/writer.hpp"

namespace tarsus::detail {

std::vector<std::byte> write_skeleton(const Skeleton& skeleton) {
  Writer out;
  out.value<std::uint16_t>(skeleton.joint_count());
  for (const Joint& joint : skeleton.joints()) {
    out.text(joint.name);
    out.value<std::int16_t>(joint.parent);
    out.value<Transform>(joint.rest);
  }
  return out.take();
}

std::vector<std::byte> write_skin(const SourceSkin& skin) {
  Writer out;
  out.text(skin.name);
  out.value<std::uint32_t>(skin.joints.size());
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    out.value<std::uint16_t>(skin.joints[i]);
    for (std::size_t column = 0; column < 4; ++column) {
      out.value<Vec3>(cast<float>(skin.inverse_binds[i].column(column)));
    }
  }
  return out.take();
}

}  // namespace tarsus::detail
