#pragma once

#include <cstddef>
#include <span>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/transform.hpp"

// Times are in seconds and are clamped to [0, clip.duration()]; NaN is 0.
// Sampling keeps no state and does not allocate: any order of times costs the
// same, and the results are deterministic: bit-identical from every function here and on every CPU.

namespace tarsus {

/// Writes the clip's local pose at `time`. Requires that `out` fits the clip.
void sample(const Clip& clip, double time, Pose& out) noexcept;

/// Writes a whole pose from any clip: an additive one goes on top of the rest pose, by way of
/// `scratch`. Requires that both poses fit the clip.
void sample_on_rest(const Clip& clip, double time, Pose& scratch, Pose& out) noexcept;

/// One character of a crowd.
struct SampleRequest {
  Clip clip;
  double time;
  Pose* out;
};

/// Does each request in turn. Quicker than a call for each, since it fetches the memory of the next
/// characters while it decodes one. Requires that each pose fits its clip.
void sample(std::span<const SampleRequest> requests) noexcept;

/// Writes the joints of `mask` and leaves the others as they are. Joints are decoded eight at a
/// time in depth-first order, so a mask of whole limbs costs least.
/// Requires that `mask` and `out` fit the clip.
void sample(const Clip& clip, double time, const JointMask& mask, Pose& out) noexcept;

/// One joint's transform relative to its parent. Requires a joint of the clip's skeleton.
[[nodiscard]] Transform sample_joint(const Clip& clip, double time, std::size_t joint) noexcept;

/// Writes the clip's float tracks. Requires out.size() == clip.track_count().
void sample_tracks(const Clip& clip, double time, std::span<float> out) noexcept;

}  // namespace tarsus
