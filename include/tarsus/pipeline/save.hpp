#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

struct SaveOptions {
  BvhOptions bvh;
  /// Whether glTF gets the scene's meshes, materials and textures.
  bool meshes = true;
};

struct SavedFile {
  std::string path;
  std::size_t bytes = 0;
  std::vector<std::string> clips;
};

struct Saved {
  std::vector<SavedFile> files;
  /// What the format could not hold. Each starts with the file's name.
  std::vector<std::string> notes;
};

/// Whether the path ends in .glb, .gltf or .bvh, in any letter case.
[[nodiscard]] bool can_save_scene(const std::string& path);

/// Writes the scene in the format that the path's ending names, whole or not at all. `{clip}` in
/// the path gives each clip a file under its name; without that, a BVH file holds the first clip.
/// Validates the scene first.
[[nodiscard]] Result<Saved> save_scene(const Scene& scene, const std::string& path,
                                       const SaveOptions& options = {});

}  // namespace tarsus
