#pragma once

#include "document.hpp"
#include "rig.hpp"

namespace tarsus::gltf {

/// Fails if reading the clips, skins and meshes would take more than the document's allowance.
/// Looks only at what the file declares.
[[nodiscard]] Result<void> check_sizes(const Document& document, const Rig& rig);

}  // namespace tarsus::gltf
