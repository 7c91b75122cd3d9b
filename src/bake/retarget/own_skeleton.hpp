#pragma once

#include "bake/retarget/body.hpp"

// Motion often comes without its mesh, on the skeleton of the character that it is for, or on one
// that was rigged the same way.

namespace tarsus::retargeting {

/// The joint of `other` that has this one's name, or -1.
[[nodiscard]] int namesake(const Body& body, int joint, const Body& other);

/// Whether each joint with a role has the same name in both, and lies the same way from its parent.
[[nodiscard]] bool has_axes_of(const Body& body, const Body& twin);

/// Whether a bare skeleton has a character's names and proportions, and stands on its floor.
[[nodiscard]] bool is_own_skeleton(const Body& source, const Body& rig);

/// Corrects the source's frames so that every bone of the rig will point as its namesake does.
void align_own_skeleton(Body& source, const Body& rig);

}  // namespace tarsus::retargeting
