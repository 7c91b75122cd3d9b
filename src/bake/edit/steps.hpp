#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/anim/mirror.hpp"
#include "tarsus/scene/scene.hpp"

// The single edits. Each requires a valid scene or clip, and leaves one.

namespace tarsus::detail {

using KeyTimes = std::shared_ptr<const std::vector<double>>;

/// Expresses all of the scene in other axes, each joint's own too. Requires a matrix that only
/// swaps and reverses axes. Root motion, which knows only y as up, is dropped unless y stays.
void change_axes(Scene& scene, const Mat3d& new_from_old);

/// Requires 0 <= from <= to <= clip.duration.
void cut(SourceClip& clip, double from, double to);

/// The same curve with a key at each of the times, and straight between them unless it steps.
[[nodiscard]] Curve sampled(const Curve& curve, const KeyTimes& times);

/// As sampled(), but a cubic stays the cubic that it is. Requires that its keys are among the
/// times.
[[nodiscard]] Curve keyed_at(const Curve& curve, const KeyTimes& times);

[[nodiscard]] Result<void> resample_clip(SourceClip& clip, double rate);

/// What fit_mirror() gives for the clips of these indices. Requires at least one.
[[nodiscard]] Result<Mirror> mirror_for(const Scene& scene, std::span<const std::size_t> clips);

void mirror_clip(const Scene& rig, const Mirror& mirror, SourceClip& clip);

/// Either or both, as ClipChanges describes them, along the clip's root motion.
[[nodiscard]] Result<void> change_travel(const Scene& scene, SourceClip& clip, bool loop,
                                         bool in_place);

}  // namespace tarsus::detail
