#include "tarsus/anim/pose.hpp"

#include <algorithm>
#include <utility>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/joint_weights.hpp"

namespace tarsus {

using detail::Access;
using detail::kLanes;

Pose::Pose(Skeleton skeleton, Allocator* allocator)
    : blocks_(Access::data(skeleton).rest, allocator), skeleton_(std::move(skeleton)) {}

void Pose::reset() noexcept { std::ranges::copy(Access::data(skeleton_).rest, blocks_.begin()); }

Transform Pose::get(std::size_t joint) const noexcept {
  const std::size_t slot = Access::data(skeleton_).slot_of_joint[joint];
  return detail::read_lane(blocks_[slot / kLanes], slot % kLanes);
}

void Pose::set(std::size_t joint, const Transform& local) noexcept {
  const std::size_t slot = Access::data(skeleton_).slot_of_joint[joint];
  detail::write_lane(blocks_[slot / kLanes], slot % kLanes, local);
}

JointMask::JointMask(Skeleton skeleton, Allocator* allocator)
    : blocks_(Access::data(skeleton).rest.size(), allocator), skeleton_(std::move(skeleton)) {}

bool JointMask::contains(std::size_t joint) const noexcept {
  const std::size_t slot = Access::data(skeleton_).slot_of_joint[joint];
  return (blocks_[slot / kLanes] >> slot % kLanes & 1) != 0;
}

void JointMask::set(std::size_t joint, bool included) noexcept {
  set_slot(Access::data(skeleton_).slot_of_joint[joint], included);
}

void JointMask::set_subtree(std::size_t joint, bool included) noexcept {
  const detail::SkeletonData& data = Access::data(skeleton_);
  const std::size_t first = data.slot_of_joint[joint];
  for (std::size_t slot = first; slot < data.subtree_end[first]; ++slot) set_slot(slot, included);
}

void JointMask::set_slot(std::size_t slot, bool included) noexcept {
  const unsigned bit = 1U << slot % kLanes;
  std::uint8_t& block = blocks_[slot / kLanes];
  block = static_cast<std::uint8_t>(included ? block | bit : block & ~bit);
}

JointWeights::JointWeights(Skeleton skeleton, float all, Allocator* allocator)
    : blocks_(Access::data(skeleton).rest.size(), allocator), skeleton_(std::move(skeleton)) {
  set_slots(0, blocks_.size() * kLanes, all);
}

float JointWeights::get(std::size_t joint) const noexcept {
  const std::size_t slot = Access::data(skeleton_).slot_of_joint[joint];
  return blocks_[slot / kLanes].lanes[slot % kLanes];
}

void JointWeights::set(std::size_t joint, float weight) noexcept {
  const std::size_t slot = Access::data(skeleton_).slot_of_joint[joint];
  set_slots(slot, slot + 1, weight);
}

void JointWeights::set_subtree(std::size_t joint, float weight) noexcept {
  const detail::SkeletonData& data = Access::data(skeleton_);
  const std::size_t slot = data.slot_of_joint[joint];
  set_slots(slot, data.subtree_end[slot], weight);
}

void JointWeights::set_slots(std::size_t first, std::size_t end, float weight) noexcept {
  for (std::size_t slot = first; slot < end; ++slot) {
    blocks_[slot / kLanes].lanes[slot % kLanes] = weight > 0 ? weight : 0;
  }
}

}  // namespace tarsus
