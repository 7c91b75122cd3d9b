#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// An attachment (socket) on a joint: a sword, a camera, a muzzle flash.
struct Attachment {
  std::size_t joint = 0;
  Mat4 joint_from_item;

  /// At `offset` along the named joint's own axes. The joint's scale in the rest pose is taken out,
  /// so the offset and the item are in metres even on a rig that is scaled by 100.
  [[nodiscard]] static Result<Attachment> create(const Skeleton& skeleton, std::string_view joint,
                                                 const Transform& offset = {});

  /// Picks an item up where it is, with no jump. Fails if the joint's scale is zero.
  /// Requires joint < model.size().
  [[nodiscard]] static Result<Attachment> grab(std::span<const Mat4> model, std::size_t joint,
                                               const Mat4& model_from_item);
};

/// The item's matrix in model space. Requires the matrices of the attachment's skeleton.
[[nodiscard]] Mat4 to_model_space(const Attachment& item, std::span<const Mat4> model) noexcept;

/// The same, where nothing else needs the joints' matrices.
[[nodiscard]] Mat4 to_model_space(const Attachment& item, const Pose& pose) noexcept;

}  // namespace tarsus
