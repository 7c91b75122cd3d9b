#pragma once

#include <span>

#include "tarsus/bake/scene.hpp"

namespace tarsus {

/// Writes every joint's origin in model space at the first time, then at the second, and so on.
/// The numbers of evaluate() and to_model_space(), but for rounding, and far quicker where the
/// times are the keys' own. Requires a valid scene, and room for them all.
void evaluate_positions(const Scene& scene, const SourceClip& clip, std::span<const double> times,
                        std::span<Vec3d> positions);

}  // namespace tarsus
