#include "bake/compress/rows.hpp"

namespace tarsus::detail {

void Row::assign(const Layout& layout, const SourcePose& pose, double error) {
  source = pose;
  limit = error;
  track_share = 1;
  values.resize(layout.channels.size());
  locals.resize(layout.joints.size());
  for (std::size_t slot = 0; slot < layout.joints.size(); ++slot) {
    const JointLayout& joint = layout.joints[slot];
    const JointValues all = joint.encode(pose.locals[slot]);
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      values[i] = all[layout.channels[i].component];
    }
    locals[slot] = Affine::from(joint.decode(values_of(layout, joint)));
  }
  for (std::size_t i = layout.joint_channel_count; i < values.size(); ++i) {
    const std::size_t track = layout.channels[i].owner;
    values[i] = pose.tracks[track] - layout.track_bases[track];
  }
}

}  // namespace tarsus::detail
