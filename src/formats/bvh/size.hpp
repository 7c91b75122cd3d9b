#pragma once

#include <string_view>

#include "tarsus/scene/scene.hpp"

namespace tarsus::bvh {

struct Unit {
  std::string_view name;
  double metres = 1;
};

/// The usual unit that brings the rig nearest to a person's size. It depends on the lengths of the
/// bones and not on the pose, so that every take of one rig gets the same.
[[nodiscard]] Unit guess_unit(const Scene& scene);

/// The rig's extent along Y in its first frame, in the scene's unit.
[[nodiscard]] double height_of(const Scene& scene);

}  // namespace tarsus::bvh
