#pragma once

#include <string>
#include <vector>

#include "buffer.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf::out {

struct Skins {
  std::vector<Value> json;
  /// Whether some skin spans several trees of joints, which glTF wants under one node.
  bool need_one_root = false;
};

/// The scene's skins in order. After them comes one without a mesh for each tree of joints that
/// other programs would not otherwise see as a skeleton, or not all of it.
[[nodiscard]] Skins write_skins(const Scene& scene, Buffer& buffer);

}  // namespace tarsus::gltf::out
