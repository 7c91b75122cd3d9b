#pragma once

#include <cstddef>
#include <cstdint>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/allocator.hpp"

namespace tarsus {

/// A set of joints. All functions require joint < skeleton.joint_count(), and do not allocate.
class JointMask {
 public:
  /// No joints.
  explicit JointMask(Skeleton skeleton, Allocator* allocator = nullptr);

  /// Whether the joint is in the set.
  [[nodiscard]] bool contains(std::size_t joint) const noexcept;
  /// Puts the joint in, or takes it out.
  void set(std::size_t joint, bool included = true) noexcept;
  /// Sets the joint and all its descendants.
  void set_subtree(std::size_t joint, bool included = true) noexcept;

 private:
  friend struct detail::Access;
  void set_slot(std::size_t slot, bool included) noexcept;

  detail::Buffer<std::uint8_t> blocks_;
  Skeleton skeleton_;
};

}  // namespace tarsus
