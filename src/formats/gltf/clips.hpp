#pragma once

#include <string>
#include <vector>

#include "document.hpp"
#include "rig.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::gltf {

/// One clip for each animation. Morph weights become tracks named "node.target".
[[nodiscard]] Result<std::vector<SourceClip>> read_clips(const Document& document, const Rig& rig,
                                                         std::vector<std::string>& notes);

}  // namespace tarsus::gltf
