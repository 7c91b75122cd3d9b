#include "tarsus/anim/spring_rig.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <utility>

namespace tarsus {
namespace {

bool are_floats(std::initializer_list<double> numbers, std::initializer_list<Vec3d> vectors = {}) {
  const auto fits = [](double x) { return std::abs(x) <= std::numeric_limits<float>::max(); };
  return std::ranges::all_of(numbers, fits) &&
         std::ranges::all_of(vectors, [&](Vec3d v) { return fits(v.x) && fits(v.y) && fits(v.z); });
}

bool is_index(int index, std::size_t count) { return index >= 0 && std::cmp_less(index, count); }

bool are_indices(const std::vector<int>& indices, std::size_t count) {
  return std::ranges::all_of(indices, [&](int index) { return is_index(index, count); });
}

constexpr const char* kNoSuchJoint = "names a joint that the skeleton lacks";
constexpr const char* kNotFinite = "has a number that is not finite";

const char* fault_of(const Collider& collider, std::size_t joint_count) {
  if (collider.joint != -1 && !is_index(collider.joint, joint_count)) return kNoSuchJoint;
  if (collider.tail && collider.normal) return "has both a tail and a normal";
  const Vec3d second = collider.tail.value_or(collider.normal.value_or(Vec3d{}));
  return are_floats({collider.radius}, {collider.offset, second}) ? nullptr : kNotFinite;
}

const char* fault_of(const Spring& spring, const SpringRig& rig, std::size_t joint_count) {
  if (spring.center != -1 && !is_index(spring.center, joint_count)) return kNoSuchJoint;
  if (!are_indices(spring.collider_groups, rig.collider_groups.size())) {
    return "names a collider group that is not there";
  }
  for (const SpringJoint& link : spring.joints) {
    if (!is_index(link.joint, joint_count)) return kNoSuchJoint;
    const SpringLimit limit = link.limit.value_or(SpringLimit{});
    if (!are_floats({link.hit_radius, link.stiffness, link.gravity_power, link.drag, limit.angle,
                     limit.yaw.value_or(0)},
                    {link.gravity_direction, limit.axis, limit.hinge})) {
      return kNotFinite;
    }
  }
  return are_floats({spring.tail_length}, {spring.tail_direction}) ? nullptr : kNotFinite;
}

}  // namespace

Result<void> validate(const SpringRig& rig, std::size_t joint_count) {
  const auto refuse = [](const char* kind, std::size_t index, const char* fault) {
    return failure(ErrorCode::kBadInput, kind + (" " + std::to_string(index) + " ") + fault);
  };
  if (rig.colliders.size() > kMaxColliders) {
    return failure(ErrorCode::kLimit,
                   "there are more than " + std::to_string(kMaxColliders) + " colliders");
  }
  for (std::size_t i = 0; i < rig.colliders.size(); ++i) {
    if (const char* fault = fault_of(rig.colliders[i], joint_count)) {
      return refuse("collider", i, fault);
    }
  }
  for (std::size_t i = 0; i < rig.collider_groups.size(); ++i) {
    if (!are_indices(rig.collider_groups[i], rig.colliders.size())) {
      return refuse("collider group", i, "names a collider that is not there");
    }
  }
  for (std::size_t i = 0; i < rig.springs.size(); ++i) {
    if (const char* fault = fault_of(rig.springs[i], rig, joint_count)) {
      return refuse("spring", i, fault);
    }
  }
  return {};
}

}  // namespace tarsus
