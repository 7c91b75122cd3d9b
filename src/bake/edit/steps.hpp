#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/anim/mirror.hpp"
#include "tarsus/scene/curves.hpp"

// The single edits. Each requires a valid scene or clip, and leaves one.

namespace tarsus::detail {

/// Requires 0 <= from <= to <= clip.duration.
void cut(SourceClip& clip, double from, double to);

[[nodiscard]] Result<void> resample_clip(SourceClip& clip, double rate);

/// What fit_mirror() gives for the clips of these indices. Requires at least one.
[[nodiscard]] Result<Mirror> mirror_for(const Scene& scene, std::span<const std::size_t> clips);

void mirror_clip(const Scene& rig, const Mirror& mirror, SourceClip& clip);

/// Gives each float track and event of these clips the name of its twin on the other side, where
/// the scene has one.
void mirror_names(Scene& scene, std::span<const std::size_t> clips);

/// Either or both, as ClipChanges describes them, along the clip's root motion.
[[nodiscard]] Result<void> change_travel(const Scene& scene, SourceClip& clip, bool loop,
                                         bool in_place);

}  // namespace tarsus::detail
