#include "tarsus/anim/skeleton.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "anim/pose_layout.hpp"

namespace tarsus {
namespace {

using detail::kLanes;
using detail::kPageJoints;
using detail::SkeletonData;

constexpr std::uint16_t kNoSlot = 0xFFFF;

Error bad_joint(std::span<const Joint> joints, std::size_t index, const std::string& fault) {
  return {ErrorCode::kBadInput,
          "joint " + std::to_string(index) + " (" + joints[index].name + ") " + fault};
}

bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

Result<void> check_joints(std::span<const Joint> joints) {
  if (joints.size() > kMaxJoints) {
    return failure(ErrorCode::kLimit, "the skeleton has " + std::to_string(joints.size()) +
                                          " joints, and the limit is " +
                                          std::to_string(kMaxJoints));
  }
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const Joint& joint = joints[i];
    if (joint.parent < -1 || joint.parent >= std::ssize(joints)) {
      return failure(bad_joint(
          joints, i, "has parent " + std::to_string(joint.parent) + ", which does not exist"));
    }
    if (!is_finite(joint.rest.translation) || !is_finite(joint.rest.scale)) {
      return failure(bad_joint(joints, i, "has a rest pose that is not finite"));
    }
    if (!(std::abs(length(joint.rest.rotation) - 1) < 1e-3F)) {
      return failure(bad_joint(joints, i, "has a rest rotation that is not a unit quaternion"));
    }
  }
  return {};
}

/// Depth first, with roots and siblings in source order. Joints on a cycle are never reached.
void assign_slots(SkeletonData& data) {
  const std::size_t count = data.joints.size();
  // Entry 0 is the first root.
  std::vector<int> first_child(count + 1, -1);
  std::vector<int> next_sibling(count, -1);
  for (int joint = static_cast<int>(count); joint-- > 0;) {
    next_sibling[joint] = std::exchange(first_child[data.joints[joint].parent + 1], joint);
  }
  data.joint_of_slot.assign(count, 0);
  data.slot_of_joint.assign(count, kNoSlot);
  std::uint16_t slot = 0;
  for (int joint = first_child[0]; joint >= 0; ++slot) {
    data.slot_of_joint[joint] = slot;
    data.joint_of_slot[slot] = static_cast<std::uint16_t>(joint);
    int next = first_child[joint + 1];
    for (; next < 0 && joint >= 0; joint = data.joints[joint].parent) next = next_sibling[joint];
    joint = next;
  }
}

void find_subtrees(SkeletonData& data) {
  data.subtree_end.assign(data.joints.size(), 0);
  for (std::size_t slot = data.joints.size(); slot-- > 0;) {
    std::uint16_t& end = data.subtree_end[slot];
    end = std::max(end, static_cast<std::uint16_t>(slot + 1));
    const int parent = data.joints[data.joint_of_slot[slot]].parent;
    if (parent < 0) continue;
    std::uint16_t& parent_end = data.subtree_end[data.slot_of_joint[parent]];
    parent_end = std::max(parent_end, end);
  }
}

/// Exporters leave dust such as 1e-22 in rest poses. Its products are subnormal, which slows every
/// vector that they are in.
void flush_tiny_values(detail::PoseBlock& block) {
  for (float& value : std::span(block.values).first(detail::kScale * kLanes)) {
    if (value != 0 && std::abs(value) < 1e-12F) value = 0;
  }
}

void lay_out_rest_pose(SkeletonData& data) {
  data.rest = detail::Buffer<detail::PoseBlock>(detail::groups_of(kLanes, data.joints.size()),
                                                data.rest.get_allocator());
  for (std::size_t slot = 0; slot < data.rest.size() * kLanes; ++slot) {
    const bool used = slot < data.joints.size();
    detail::write_lane(data.rest[slot / kLanes], slot % kLanes,
                       used ? data.joints[data.joint_of_slot[slot]].rest : Transform{});
  }
  std::ranges::for_each(data.rest, flush_tiny_values);
}

}  // namespace

Result<Skeleton> Skeleton::create(std::span<const Joint> joints, Allocator* allocator) {
  if (auto checked = check_joints(joints); !checked) return failure(checked.error());

  auto data =
      std::allocate_shared<SkeletonData>(detail::AllocatorFor<SkeletonData>(allocator), allocator);
  data->joints = detail::Buffer<Joint>(joints.begin(), joints.end(), allocator);
  assign_slots(*data);
  if (const auto lost = std::ranges::find(data->slot_of_joint, kNoSlot);
      lost != data->slot_of_joint.end()) {
    return failure(bad_joint(joints, lost - data->slot_of_joint.begin(),
                             "has no root above it: its parents form a cycle"));
  }
  find_subtrees(*data);
  lay_out_rest_pose(*data);
  detail::order_model_steps(*data);
  return Skeleton(std::move(data));
}

Result<Skeleton> Skeleton::create(std::span<const int> parents, std::span<const Transform> rest,
                                  std::span<const std::string_view> names, Allocator* allocator) {
  if (rest.size() != parents.size() || (!names.empty() && names.size() != parents.size())) {
    return failure(ErrorCode::kInvalidArgument,
                   "the skeleton's arrays differ in length: " + std::to_string(parents.size()) +
                       " parents, " + std::to_string(rest.size()) + " transforms and " +
                       std::to_string(names.size()) + " names");
  }
  std::vector<Joint> joints(parents.size());
  for (std::size_t i = 0; i < joints.size(); ++i) {
    joints[i] = {names.empty() ? "node_" + std::to_string(i) : std::string(names[i]), parents[i],
                 rest[i]};
  }
  return create(joints, allocator);
}

Skeleton::Skeleton(std::shared_ptr<const SkeletonData> data) noexcept : data_(std::move(data)) {}

std::size_t Skeleton::joint_count() const noexcept { return data_->joints.size(); }

std::span<const Joint> Skeleton::joints() const noexcept { return data_->joints; }

std::optional<std::size_t> Skeleton::find_joint(std::string_view name) const noexcept {
  const auto found = std::ranges::find(data_->joints, name, &Joint::name);
  if (found == data_->joints.end()) return std::nullopt;
  return found - data_->joints.begin();
}

detail::SlotOrder detail::slot_order(const Skeleton& skeleton) noexcept {
  const SkeletonData& data = Access::data(skeleton);
  return {data.slot_of_joint, data.joint_of_slot, data.subtree_end};
}

}  // namespace tarsus
