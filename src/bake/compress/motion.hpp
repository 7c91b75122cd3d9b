#pragma once

#include <array>
#include <span>
#include <vector>

#include "bake/compress/bezier.hpp"
#include "bake/compress/rig.hpp"
#include "bake/compress/rotation_frame.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// An exact pose of the source, by slot.
struct SourcePose {
  std::vector<Transformd> locals;
  std::vector<Affine> model;
  std::vector<double> tracks;
};

/// One clip on its rig.
struct Motion {
  const Scene* scene;
  const SourceClip* clip;
  const Rig* rig;

  [[nodiscard]] const JointCurves& curves_of(std::size_t slot) const {
    return clip->joints[rig->joints[slot].index];
  }

  [[nodiscard]] bool is_additive() const { return !clip->additive_base.empty(); }

  /// What the clip's stored transforms are added to: its base in floats, or else the identity.
  [[nodiscard]] Transformd base_of(std::size_t slot) const;

  /// Where a joint is if the clip stores nothing for it.
  [[nodiscard]] Transformd default_of(std::size_t slot) const {
    return is_additive() ? base_of(slot) : rig->joints[slot].rest;
  }
};

/// Takes poses from a source clip, one at a time, so that memory does not grow with its length.
/// Each rotation gets the sign that is nearer the one read before.
class MotionReader {
 public:
  explicit MotionReader(const Motion& motion);

  /// Valid until the next call.
  const SourcePose& read(double time);
  /// The same without model space.
  const SourcePose& read_locals(double time);

 private:
  Motion motion_;
  SourcePose pose_;
};

/// The fraction of its rest size at which a joint is judged while it is smaller. Without a floor, a
/// hidden joint could hold anything, which would show as soon as it is blended with another clip.
inline constexpr double kSmallestJudgedSize = 0.1;

/// The most that each thing comes to in any frame.
struct JointSurvey {
  RotationStatistics rotations;
  /// Metres that a point of the subtree moves for one unit of each component: a radian, or the
  /// joint's own units.
  std::array<double, kComponents> levers{};
  /// Metres in one of the joint's own units.
  double size = 0;
  /// Metres from its parent, and along each axis from the origin of model space.
  double bone = 0;
  Vec3d position;
};

/// Statistics of a clip: how far everything in it moves and how much that matters, whatever error
/// is asked for.
struct Survey {
  std::size_t frame_count = 0;
  std::vector<JointSurvey> joints;
  /// Each holds all of a track's values.
  std::vector<Interval> tracks;
};

[[nodiscard]] Survey survey_motion(const Motion& motion, std::span<const double> frames);

}  // namespace tarsus::detail
