#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/allocator.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus {

namespace detail {
/// Eight joints as ten rows of eight: rotation x, y, z, w; translation x, y, z; scale x, y, z.
struct alignas(64) PoseBlock {
  std::array<float, 80> values;
};
}  // namespace detail

/// A local pose: each joint's transform relative to its parent, as a structure of arrays for SIMD.
///
/// A pose "fits" the clips, poses and masks of any skeleton whose joints have the same parents as
/// its own. Make one for each character and keep it: only constructing a pose allocates, and
/// assigning one to another that fits does not.
class Pose {
 public:
  /// The skeleton's rest pose.
  explicit Pose(Skeleton skeleton, Allocator* allocator = nullptr);

  /// The one that it was made from, and its size.
  [[nodiscard]] const Skeleton& skeleton() const noexcept { return skeleton_; }
  [[nodiscard]] std::size_t joint_count() const noexcept { return skeleton_.joint_count(); }

  /// Requires joint < joint_count().
  [[nodiscard]] Transform get(std::size_t joint) const noexcept;
  /// Requires joint < joint_count() and a unit rotation.
  void set(std::size_t joint, const Transform& local) noexcept;
  /// Back to the rest pose.
  void reset() noexcept;

  /// All its numbers, to copy out and back into a pose that fits. The same on every target.
  [[nodiscard]] std::span<std::byte> bytes() noexcept {
    return std::as_writable_bytes(std::span(blocks_));
  }
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept {
    return std::as_bytes(std::span(blocks_));
  }

 private:
  friend struct detail::Access;

  detail::Buffer<detail::PoseBlock> blocks_;
  Skeleton skeleton_;
};

}  // namespace tarsus
