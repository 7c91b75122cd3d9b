#pragma once

#include "tarsus/scene/scene.hpp"
#include "tarsus/scene/source_mesh.hpp"

// Making and moving the geometry of a SourceMesh.

namespace tarsus {

/// Gives each joint a rigid mesh of rods to its children, so that a bare rig can be seen.
/// Requires a valid scene.
void add_bone_shapes(Scene& scene);

namespace detail {

/// Metres. A skinned character larger than this was most likely exported in centimetres.
inline constexpr double kLargestLikelyCharacter = 50;

/// The longest side of the box around the skins' joints in the rest pose.
[[nodiscard]] double character_size(const Scene& scene);

// These two append a closed shape, with normals.

/// All within `radius` of a line between two points: a rod, or a ball if they are the same.
void add_capsule(Vec3d from, Vec3d to, double radius, SourceMesh& mesh);

/// Along the axes.
void add_box(Vec3d low, Vec3d high, SourceMesh& mesh);

/// Applies an affine matrix to the vertices and the morph targets. Triangles keep facing outwards,
/// also under a mirror.
void move_vertices(SourceMesh& mesh, const Mat4d& matrix);

}  // namespace detail
}  // namespace tarsus
