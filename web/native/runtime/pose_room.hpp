#pragma once

#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/pose.hpp"

namespace tarsus::web {

/// A pose, and room for whichever of its forms is asked for or given.
struct PoseRoom {
  Archive archive;
  Pose pose;
  std::vector<Mat4> room;
};

}  // namespace tarsus::web
