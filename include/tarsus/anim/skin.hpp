#pragma once

#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/matrix.hpp"

namespace tarsus {

/// A skin binding: the joints that deform one mesh, in the order that its vertices refer to them.
struct Skin {
  std::string name;
  /// An entry of -1 is model space itself, which never moves.
  std::vector<int> joints;
  /// For each entry of `joints`, an affine matrix from the mesh's space to that joint's.
  std::vector<Mat4> inverse_binds;

  /// The skin of a mesh that was modelled around the rest pose and uses every joint.
  /// A joint whose rest scale is zero gets the identity.
  [[nodiscard]] static Skin from_rest_pose(const Skeleton& skeleton);
};

/// Writes the matrices that take the mesh's vertices to model space. Does not allocate.
/// Requires that `model` has every joint of the skin and palette.size() == skin.joints.size().
void to_skinning_matrices(const Skin& skin, std::span<const Mat4> model,
                          std::span<Mat4> palette) noexcept;

/// The same numbers in three quarters of the space, for a GPU.
void to_skinning_matrices(const Skin& skin, std::span<const Mat4> model,
                          std::span<Mat3x4> palette) noexcept;

}  // namespace tarsus
