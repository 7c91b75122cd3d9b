#pragma once

#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

/// The part of validate() for one mesh. Requires that the scene's joints and skins have passed.
[[nodiscard]] Result<void> check_mesh(const SourceMesh& mesh, const Scene& scene);

}  // namespace tarsus::detail
