#pragma once

#include <vector>

#include "bake/compress/rig.hpp"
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

}  // namespace tarsus::detail
