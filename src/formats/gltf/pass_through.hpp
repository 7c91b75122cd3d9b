#pragma once

#include <optional>
#include <string>
#include <vector>

#include "json.hpp"
#include "tarsus/anim/marks.hpp"
#include "tarsus/scene/appearance.hpp"

// What is kept of a file's JSON without being checked against the schema. A fault in any of it
// costs that piece, and never the animation.

namespace tarsus::gltf {

struct ImageReference {
  std::string name;
  std::string uri;
  int view = -1;
};

struct NodeFittings {
  int camera = -1;
  int light = -1;
};

/// From `extras.tarsus`.
struct AnimationExtras {
  std::optional<double> frame_interval;
  std::vector<Event> events;
};

struct PassThrough {
  /// Without its images.
  Appearance appearance;
  std::vector<ImageReference> images;
  /// For each mesh, the names of its morph targets; there may be too few, and some may be empty.
  std::vector<std::vector<std::string>> target_names;
  /// These have an entry for each node, and each animation.
  std::vector<NodeFittings> nodes;
  std::vector<AnimationExtras> animations;
};

/// Takes any JSON at all.
[[nodiscard]] PassThrough read_pass_through(const Json& file);

}  // namespace tarsus::gltf
