#pragma once

#include <span>
#include <vector>

#include "bake/compress/layout.hpp"
#include "bake/compress/motion.hpp"

namespace tarsus::detail {

/// One pose to be encoded.
struct Row {
  SourcePose source;
  /// What each channel would hold if it were not rounded.
  std::vector<double> values;
  /// Each joint's local matrix from those values. It is the source's but for what has no channel.
  std::vector<Affine> locals;
  /// Metres that a point may be off in double precision, which leaves room for the decoder's
  /// floats.
  double limit = 0;
  /// The share of the track error that a track may be off.
  double track_share = 1;

  /// One joint's values.
  [[nodiscard]] JointValues values_of(const Layout& layout, const JointLayout& joint) const {
    JointValues own{};
    for (std::size_t i = joint.first_channel; i < joint.first_channel + joint.channel_count; ++i) {
      own[layout.channels[i].component] = values[i];
    }
    return own;
  }

  /// Takes a pose, reusing the row's memory.
  void assign(const Layout& layout, const SourcePose& pose, double error);
};

}  // namespace tarsus::detail
