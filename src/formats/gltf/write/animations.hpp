#pragma once

#include <span>
#include <string>
#include <vector>

#include "buffer.hpp"
#include "nodes.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf::out {

/// Adds an animation for each clip. What glTF has no word for, a clip's own frames and its events,
/// goes into `extras.tarsus`.
void write_animations(const Scene& scene, std::span<const MorphedNode> morphed, Buffer& buffer,
                      Object& file, std::vector<std::string>& notes);

}  // namespace tarsus::gltf::out
