#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bake/compress/affine.hpp"
#include "bake/compress/job.hpp"
#include "bake/compress/timeline.hpp"

namespace tarsus::detail {

/// A number that a clip stores for every row.
struct Channel {
  /// A slot, or for a track's channel the track.
  std::size_t owner;
  std::size_t component;
  int unit;
  /// The change that could take all of some point's room.
  double resolution;
};

/// A joint's ten numbers as its channels hold them: 0 where it has none.
using JointValues = std::array<double, kComponents>;

struct JointLayout {
  /// If not, the rotation is the rest pose's and `frame` has only that, as its centre.
  bool has_origin = false;
  RotationFrame frame;
  /// What translation and scale channels are added to; indexed by component.
  JointValues base{};
  /// What scale channels are multiplied by first: the scale of an additive clip's base.
  Vec3d scale_gain{1, 1, 1};
  /// What the clip stores for the bases that are not the default pose's.
  std::array<std::optional<float>, kComponents> constants{};
  std::size_t first_channel = 0;
  std::size_t channel_count = 0;

  /// The rotation is not normalised.
  [[nodiscard]] Transformd decode(const JointValues& values) const {
    const auto three = [](const JointValues& all, std::size_t first) {
      return Vec3d{all[first], all[first + 1], all[first + 2]};
    };
    return {three(base, kTranslation) + three(values, kTranslation),
            frame.rotation_of(three(values, kRotation)),
            three(base, kScale) + three(values, kScale) * scale_gain};
  }

  /// What every component's channel would hold, whether the joint has it or not.
  [[nodiscard]] JointValues encode(const Transformd& local, MrpProjector& projector) const;
};

/// What a clip stores once: which numbers move, and what the others are.
struct Layout {
  /// By slot.
  std::vector<JointLayout> joints;
  std::vector<float> track_bases;
  /// Joint by joint, each joint's in the order in which they are rounded; then the tracks'.
  std::vector<Channel> channels;
  std::size_t joint_channel_count = 0;
};

/// Leaves out the channels that matter least, as long as what they cost any one point stays under
/// `still_fraction` of the room that the chords leave it.
[[nodiscard]] Layout choose_layout(const Job& job, const Timeline& timeline, double still_fraction);

}  // namespace tarsus::detail
