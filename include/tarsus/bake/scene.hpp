#pragma once

#include "tarsus/anim/archive.hpp"
#include "tarsus/scene/scene.hpp"

// The way back, from an archive to a scene.

namespace tarsus {

/// The archive's rig, skins and meshes, and its clips as curves that play the same. An
/// additive clip gets the rest pose as its base.
[[nodiscard]] Scene decompress(const Archive& archive);

}  // namespace tarsus
