#pragma once

#include <span>
#include <vector>

#include "bake/compress/rig.hpp"
#include "bake/compress/timeline.hpp"
#include "tarsus/bake/scene.hpp"

namespace tarsus::detail {

/// An exact pose of the source, by slot.
struct SourcePose {
  std::vector<Transformd> locals;
  std::vector<Affine> model;
  std::vector<double> tracks;
};

/// Takes poses from a source clip, one at a time, so that memory does not grow with its length.
/// Each rotation gets the sign that is nearer the one read before.
class MotionReader {
 public:
  MotionReader(const Scene& scene, const SourceClip& clip, const Rig& rig);

  /// Valid until the next call.
  const SourcePose& read(Moment moment);
  const SourcePose& read(double time) { return read({time, time}); }

 private:
  const Scene* scene_;
  const SourceClip* clip_;
  const Rig* rig_;
  SourcePose pose_;
};

}  // namespace tarsus::detail
