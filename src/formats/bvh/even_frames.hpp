#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tarsus/bake/scene.hpp"

namespace tarsus::bvh {

/// Frame i is at i * interval. The last is at the clip's end.
struct EvenFrames {
  std::size_t count = 1;
  double interval = 1.0 / 30;
};

/// The clip's frames if they are evenly spaced; or else the widest spacing that its keys all lie
/// on; or else about 60 a second, with a note.
[[nodiscard]] Result<EvenFrames> even_frames_of(const SourceClip& clip,
                                                std::vector<std::string>& notes);

}  // namespace tarsus::bvh
