#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// Which clips to store as additive, and from what base pose.
struct AdditiveOptions {
  std::vector<std::string> clips;
  /// The clip that gives the base pose. By default each clip gives its own.
  std::optional<std::string> base_clip;
  /// Seconds into that clip.
  double base_time = 0;
  /// Whether the base is the rest pose instead.
  bool base_is_rest = false;
};

/// Sets each named clip's additive_base, and drops its contacts and root motion, which belong to
/// whatever it is added to. Fails, changing nothing, on a name that no clip has.
/// Requires a valid scene.
[[nodiscard]] Result<void> make_additive(Scene& scene, const AdditiveOptions& options);

}  // namespace tarsus
