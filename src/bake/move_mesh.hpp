#pragma once

#include "tarsus/bake/scene.hpp"

namespace tarsus::detail {

/// Applies an affine matrix to the vertices and the morph targets. Triangles keep facing outwards,
/// also under a mirror.
void move_vertices(SourceMesh& mesh, const Mat4d& matrix);

}  // namespace tarsus::detail
