#pragma once

#include <cstddef>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus::detail {

/// The payload of a mesh's section. Requires a valid mesh; fails if it or a name is too long.
[[nodiscard]] Result<std::vector<std::byte>> write_mesh(const SourceMesh& mesh);

}  // namespace tarsus::detail
