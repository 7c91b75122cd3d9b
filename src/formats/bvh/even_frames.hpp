#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::bvh {

struct EvenFrames {
  std::size_t count = 1;
  double interval = 1.0 / 30;
  /// The clip's end, which the last frame shows even if that comes a little later.
  double end = 0;

  [[nodiscard]] double time(std::size_t frame) const {
    return frame + 1 == count ? end : static_cast<double>(frame) * interval;
  }
};

/// The clip's frames if they are evenly spaced, or all but the last; or else the widest spacing
/// that its keys all lie on; or else about 60 a second, with a note.
[[nodiscard]] Result<EvenFrames> even_frames_of(const SourceClip& clip,
                                                std::vector<std::string>& notes);

}  // namespace tarsus::bvh
