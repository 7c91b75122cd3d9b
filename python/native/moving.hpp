#pragma once

#include <cstddef>
#include <span>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::python {

/// Moves some joints of a clip rigidly, each in its parent's frame. `moves` has a transform for
/// each of `joints`, and then every key is kept; or it has those for each of the clip's frames in
/// turn, which become these joints' keys. The clip's root motion is cleared. Requires a clip of the
/// rig, and moves without scale.
[[nodiscard]] Result<void> move_joints(const Scene& rig, SourceClip& clip,
                                       std::span<const std::size_t> joints,
                                       std::span<const Transformd> moves);

}  // namespace tarsus::python
