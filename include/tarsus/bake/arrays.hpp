#pragma once

#include <span>
#include <string>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/scene/scene.hpp"

// From an engine's own arrays to a Scene, with no file: fill one in, compress() it, and play the
// bytes with Archive::from_bytes().

namespace tarsus {

/// A scene with the skeleton's joints and nothing else.
[[nodiscard]] Scene scene_of(const Skeleton& skeleton);

/// A clip of whole poses at `rate` frames a second. `locals` holds every joint of the first frame,
/// then of the second, and so on. Fails unless that is one frame or more, and a whole number.
[[nodiscard]] Result<SourceClip> clip_of_frames(const Scene& scene, std::string name, double rate,
                                                std::span<const Transform> locals);

/// Keys at any times, in seconds. A cubic key is three values: in-tangent, value, out-tangent.
/// validate() and compress() check that the counts agree.
[[nodiscard]] Curve curve_of(std::span<const double> times, std::span<const float> values,
                             Interpolation interpolation = Interpolation::kLinear);
[[nodiscard]] Curve curve_of(std::span<const double> times, std::span<const Vec3> values,
                             Interpolation interpolation = Interpolation::kLinear);
[[nodiscard]] Curve curve_of(std::span<const double> times, std::span<const Quat> values,
                             Interpolation interpolation = Interpolation::kLinear);

/// Adds a float, vector or rotation track, as the curve has 1, 3 or 4 numbers in a value, for
/// find_track() to find. Linear rotations run by nlerp, the short way. The track error bounds each
/// number. Fails on any other count, and on a rotation of zero.
[[nodiscard]] Result<void> add_track(SourceClip& clip, const std::string& name, Curve curve);

}  // namespace tarsus
