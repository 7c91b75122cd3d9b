#pragma once

#include <array>
#include <cstddef>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/allocator.hpp"

namespace tarsus {

namespace detail {
struct alignas(32) WeightBlock {
  std::array<float, 8> lanes;
};
}  // namespace detail

/// A blend mask: how much of a layer each joint takes. A weight that is negative or NaN is stored
/// as 0. All functions require joint < skeleton.joint_count(), and only making or copying
/// allocates.
class JointWeights {
 public:
  /// The same weight for all joints.
  explicit JointWeights(Skeleton skeleton, float all = 0, Allocator* allocator = nullptr);

  /// One joint's weight.
  [[nodiscard]] float get(std::size_t joint) const noexcept;
  void set(std::size_t joint, float weight) noexcept;
  /// Sets the joint and all its descendants.
  void set_subtree(std::size_t joint, float weight) noexcept;

 private:
  friend struct detail::Access;
  void set_slots(std::size_t first, std::size_t end, float weight) noexcept;

  detail::Buffer<detail::WeightBlock> blocks_;
  Skeleton skeleton_;
};

}  // namespace tarsus
