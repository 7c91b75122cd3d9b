#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus {

namespace detail {
/// Eight joints as ten rows of eight: rotation x, y, z, w; translation x, y, z; scale x, y, z.
struct alignas(64) PoseBlock {
  std::array<float, 80> values;
};
}  // namespace detail

/// Each joint's transform relative to its parent, laid out for vector instructions.
///
/// Make one for each figure and keep it: only making or copying a pose allocates. A pose "fits" the
/// clips, poses and masks of any skeleton whose joints have the same parents as its own.
class Pose {
 public:
  /// The skeleton's rest pose.
  explicit Pose(Skeleton skeleton);

  [[nodiscard]] std::size_t joint_count() const noexcept { return skeleton_.joint_count(); }

  /// Requires joint < joint_count().
  [[nodiscard]] Transform get(std::size_t joint) const noexcept;
  /// Requires joint < joint_count() and a unit rotation.
  void set(std::size_t joint, const Transform& local) noexcept;

 private:
  friend struct detail::Access;

  std::vector<detail::PoseBlock> blocks_;
  Skeleton skeleton_;
};

}  // namespace tarsus
