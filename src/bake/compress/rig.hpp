#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "bake/compress/affine.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/box.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::detail {

struct RigJoint {
  /// In the scene and the skeleton.
  std::size_t index;
  /// A slot, or -1.
  int parent;
  /// As the skeleton holds it, rounded to floats.
  Transformd rest;
  /// The radius of the ball around the joint that the bound holds in: metres, in the rest pose.
  double shell;
  /// The same along each axis, in the joint's own units.
  Vec3d radii;
  /// Metres in one unit of the joint's translation, in the rest pose.
  double parent_size;
  /// How far from their mesh's origin its vertices are, in its own units; 0 if it has none.
  double mesh_extent = 0;
  /// How many times its ball's error one of its vertices may be off.
  double gain = 1;

  /// At least the square of the most that any point of the ball is off, when the joint's matrix in
  /// model space is off by `error`, and exactly that for a rigid error. With A the error at the
  /// ball's radii and t that at its centre, |A u + t|² <= |A|² + 2 |Aᵀ t| + |t|² for |u| <= 1.
  [[nodiscard]] double squared_error(const Affine& error) const {
    const Vec3d x = error.column(0) * radii.x;
    const Vec3d y = error.column(1) * radii.y;
    const Vec3d z = error.column(2) * radii.z;
    const Vec3d t = error.column(3);
    const Vec3d along{dot(x, t), dot(y, t), dot(z, t)};
    // The largest eigenvalue of AᵀA, from its three invariants.
    const double trace = dot(x, x) + dot(y, y) + dot(z, z);
    const Vec3d xy = cross(x, y);
    const double xz = dot(x, z);
    const double yz = dot(y, z);
    const double minors = dot(xy, xy) + (dot(x, x) + dot(y, y)) * dot(z, z) - xz * xz - yz * yz;
    const double volume = dot(xy, z);
    const double gap = trace * trace - 4 * minors + 8 * volume * volume / (trace + 1e-100);
    return (trace + std::sqrt(std::max(gap, 0.0))) / 2 + 2 * length(along) + dot(t, t);
  }
};

/// A mesh whose vertices move with float tracks.
struct MorphedMesh {
  struct Pull {
    /// A slot, or -1 for model space.
    int joint;
    /// The most that a vertex moves, in the joint's own units, if every weight is off by 1.
    double distance;
  };

  std::vector<std::string_view> targets;
  std::vector<Pull> pulls;
};

/// The skeleton as the compressor sees it: in slot order, so parents come first and a subtree is a
/// range, and with the balls that the error is bounded in.
struct Rig {
  Skeleton skeleton;
  std::vector<RigJoint> joints;
  std::vector<MorphedMesh> morphed;
  /// What a clip's bounds are measured around: for each joint in source order, a box in its own
  /// space around the vertices that it moves, or without meshes its ball; and what never moves.
  std::vector<Box> hulls;
  Box still_hull;

  [[nodiscard]] std::size_t size() const { return joints.size(); }

  /// The parent's entry in an array of matrices by slot.
  [[nodiscard]] const Affine& parent_of(std::size_t slot, const Affine* model) const {
    return joints[slot].parent < 0 ? kIdentityAffine : model[joints[slot].parent];
  }
};

/// Without a `shell`, each joint's ball holds every vertex that the joint moves, however it is
/// morphed. Linear skinning puts a vertex at a weighted mean of the places that its joints would
/// each give it, so it is then off by no more than their balls are. That of a camera or a light is
/// in proportion to `error`. Valid while the scene is.
[[nodiscard]] Result<Rig> make_rig(const Scene& scene, std::optional<double> shell, double error);

}  // namespace tarsus::detail
