#pragma once

#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

// Exact values of source curves, in double precision, as glTF 2.0 defines them. But a step shows
// kKeyTolerance before its key, and two keys that near each other are a step half-way. Finding a
// key takes constant time where keys are evenly spaced and logarithmic time elsewhere. All of these
// require data that passes validate().

namespace tarsus {

/// The value of a float track's curve.
[[nodiscard]] double evaluate_scalar(const Curve& curve, double time) noexcept;

/// The value of a translation or scale curve.
[[nodiscard]] Vec3d evaluate_vector(const Curve& curve, double time) noexcept;

/// The value of a rotation curve, of unit length. Linear curves slerp by the shorter way.
[[nodiscard]] Quatd evaluate_rotation(const Curve& curve, double time) noexcept;

/// The value of a float track.
[[nodiscard]] double evaluate(const SourceTrack& track, double time) noexcept;

/// One joint's transform relative to its parent.
[[nodiscard]] Transformd evaluate(const JointCurves& curves, const Transformd& rest,
                                  double time) noexcept;

/// Writes each joint's transform relative to its parent. Requires one entry for each joint.
void evaluate(const Scene& scene, const SourceClip& clip, double time,
              std::span<Transformd> locals) noexcept;

/// Multiplies each joint's matrix by its ancestors'. Requires one entry of each span for each
/// joint. Allocates only if some joint comes before its parent.
void to_model_space(const Scene& scene, std::span<const Transformd> locals, std::span<Mat4d> model);

/// Each joint's matrix in model space, in the rest pose.
[[nodiscard]] std::vector<Mat4d> rest_matrices(const Scene& scene);

/// Writes every joint's origin in model space at the first time, then at the second, and so on.
/// The numbers of evaluate() and to_model_space(), but for rounding, and far quicker where the
/// times are the keys' own. Requires a valid scene, and room for them all.
void evaluate_positions(const Scene& scene, const SourceClip& clip, std::span<const double> times,
                        std::span<Vec3d> positions);

}  // namespace tarsus
