#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/c/tarsus.h"

// The handles that more than one file opens.

struct tarsus_archive {
  struct ClipNames {
    std::string name;
    std::vector<std::string> tracks;
  };
  struct SkinView {
    const tarsus::Skin* source;
    tarsus_skin view;
  };
  struct MeshView {
    tarsus_mesh view;
    std::vector<tarsus_morph_target> targets;
  };

  tarsus::Archive archive;
  /// Names are copied, since an archive's own do not end in a zero.
  std::vector<ClipNames> clips;
  std::vector<SkinView> skins;
  std::vector<MeshView> meshes;
  /// What `meshes` point into. A deque, so that none moves.
  std::deque<std::string> mesh_names;
};

struct tarsus_pose {
  tarsus::Archive archive;
  tarsus::Pose pose;
};

namespace tarsus::c {

/// Fills in the skins and meshes of a new handle.
void list_meshes(tarsus_archive& handle);

}  // namespace tarsus::c
