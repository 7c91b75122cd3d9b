#pragma once

#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/c/tarsus.h"

// The handles that more than one file opens.

struct tarsus_archive {
  tarsus::Archive archive;
  /// A Clip's own does not end in a zero.
  std::vector<std::string> clip_names;
};

struct tarsus_pose {
  tarsus::Archive archive;
  tarsus::Pose pose;
};
