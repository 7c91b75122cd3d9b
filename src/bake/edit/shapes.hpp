#pragma once

#include "tarsus/bake/source_mesh.hpp"

// Simple closed shapes, with normals, appended to a mesh.

namespace tarsus::detail {

/// All within `radius` of a line between two points: a rod, or a ball if they are the same.
void add_capsule(Vec3d from, Vec3d to, double radius, SourceMesh& mesh);

void add_box(Vec3d low, Vec3d high, SourceMesh& mesh);

}  // namespace tarsus::detail
