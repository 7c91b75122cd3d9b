#pragma once

#include <string>
#include <vector>

#include "tarsus/jobs/save.hpp"

namespace tarsus {

struct Saved {
  std::vector<SavedFile> files;
  /// What the format could not hold. Each starts with the file's name.
  std::vector<std::string> notes;
};

/// Writes .glb, .gltf or .bvh to the disk, as the function of this name that takes a context does.
[[nodiscard]] Result<Saved> save_scene(const Scene& scene, const std::string& path,
                                       const SaveOptions& options = {});

}  // namespace tarsus
