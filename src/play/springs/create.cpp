#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "play/springs/springs_data.hpp"
#include "tarsus/anim/model_space.hpp"

// Turns a rig into the flat lists that the solver walks.

namespace tarsus {
namespace detail {
namespace {

/// Keeps the squares of the solver's numbers finite.
float bounded(double value) { return static_cast<float>(std::clamp(value, -1e8, 1e8)); }

Vec3 bounded(Vec3d v) { return {bounded(v.x), bounded(v.y), bounded(v.z)}; }

SwingRange range_of(const SpringLimit& limit, Vec3d bone) {
  const Vec3d axis = normalized(limit.axis == Vec3d{} ? bone : limit.axis);
  const Vec3d hinge = project_on_plane(limit.hinge, axis);
  const auto [sine, cosine] = sin_cos(std::clamp(limit.angle, 0.0, kPi));
  return {cast<float>(axis),
          cast<float>(length(hinge) > 1e-6 ? normalized(hinge) : any_perpendicular(axis)),
          static_cast<float>(cosine), static_cast<float>(sine),
          limit.yaw ? static_cast<float>(sin(std::clamp(*limit.yaw, 0.0, kPi / 2))) : -1};
}

class SpringsBuilder {
 public:
  SpringsBuilder(const Skeleton& skeleton, const SpringRig& rig)
      : joints_(skeleton.joints()), rig_(&rig), rest_(joints_.size()), bones_(joints_.size()) {
    to_model_space(skeleton, Pose(skeleton), rest_);
  }

  SpringsData build() && {
    for (const Spring& spring : rig_->springs) find_bones(spring);
    add_nodes();
    for (const Collider& collider : rig_->colliders) add_collider(collider);
    for (const Mat4& joint : rest_) {
      data_.size = std::max(data_.size, length(cast<double>(joint.column(3) - rest_[0].column(3))));
    }
    return std::move(data_);
  }

 private:
  struct Bone {
    const Spring* spring = nullptr;
    const SpringJoint* link = nullptr;
    Vec3d tail;
    double length = 0;
  };

  [[nodiscard]] Vec3d tail_of(const Spring& spring, std::size_t index) const {
    const int joint = spring.joints[index].joint;
    const Mat4d rest = cast<double>(rest_[joint]);
    if (index + 1 < spring.joints.size()) {
      const int next = spring.joints[index + 1].joint;
      if (joints_[next].parent == joint) return cast<double>(joints_[next].rest.translation);
      const std::optional<Mat4d> inverse = affine_inverse(rest);
      return inverse ? transform_point(*inverse, cast<double>(rest_[next].column(3))) : Vec3d{};
    }
    const Vec3d way = spring.tail_direction == Vec3d{}
                          ? cast<double>(joints_[joint].rest.translation)
                          : spring.tail_direction;
    const double size = length(rest.linear() * way);
    return size > 0 ? way * (std::max(spring.tail_length, 0.0) / size) : Vec3d{};
  }

  void find_bones(const Spring& spring) {
    for (std::size_t i = 0; i < spring.joints.size(); ++i) {
      const SpringJoint& link = spring.joints[i];
      const Vec3d tail = tail_of(spring, i);
      const double size = length(cast<double>(rest_[link.joint]).linear() * tail);
      if (size > 1e-6 && bones_[link.joint].link == nullptr) {
        bones_[link.joint] = {&spring, &link, tail, size};
      }
    }
  }

  /// How many joints above this one a spring moves, and the nearest that none does.
  [[nodiscard]] std::pair<int, int> depth_and_base(int joint) const {
    std::pair found{-1, joint};
    for (int depth = 0; joint >= 0; joint = joints_[joint].parent, ++depth) {
      if (bones_[joint].link != nullptr) found = {depth, joints_[joint].parent};
    }
    return found;
  }

  std::uint16_t anchor_at(int joint) {
    const auto [entry, is_new] = anchors_.try_emplace(joint, data_.anchors.size());
    if (is_new) data_.anchors.push_back(joint);
    return static_cast<std::uint16_t>(entry->second);
  }

  /// Each node goes into the first batch with room that comes after its parent's.
  void add_nodes() {
    std::vector<std::tuple<int, int, int>> moved;
    for (int joint = 0; joint < std::ssize(joints_); ++joint) {
      const auto [depth, base] = depth_and_base(joint);
      if (depth >= 0) moved.emplace_back(depth, joint, base);
    }
    std::ranges::sort(moved);
    std::vector<std::size_t> batch_of(joints_.size());
    std::vector<SpringBatch>& batches = data_.batches;
    for (const auto& [depth, joint, base] : moved) {
      const int parent = std::max(joints_[joint].parent, 0);
      std::size_t index = depth == 0 ? 0 : batch_of[parent] + 1;
      while (index < batches.size() && batches[index].count == kSpringLanes) ++index;
      batch_of[joint] = index;
      SpringBatch& batch = index < batches.size() ? batches[index] : batches.emplace_back();
      const SpringNode node{.joint = static_cast<std::uint16_t>(joint),
                            .parent = static_cast<std::uint16_t>(parent),
                            .anchor = anchor_at(base),
                            .is_top = depth == 0};
      if (batch.count == 0) batch.nodes.fill(node);
      batch.nodes[batch.count] = node;
      if (bones_[joint].link != nullptr) make_swing(bones_[joint], batch.count, batch);
      ++batch.count;
    }
  }

  void make_swing(const Bone& bone, std::size_t lane, SpringBatch& batch) {
    const SpringJoint& link = *bone.link;
    if (batch.tips < 0) batch.tips = static_cast<int>(data_.swinging_batches++);
    batch.has_gravity = batch.has_gravity || link.gravity_power != 0;
    batch.tail.set(lane, bounded(bone.tail));
    batch.gravity.set(
        lane, bounded(link.gravity_direction * (link.gravity_power / kSpringRate / bone.length)));
    batch.stiffness[lane] = bounded(link.stiffness / kSpringRate / bone.length);
    batch.hit_radius[lane] = bounded(std::max(link.hit_radius, 0.0) / bone.length);
    batch.drag[lane] = static_cast<float>(std::clamp(link.drag, 0.0, 1.0));

    SpringNode& node = batch.nodes[lane];
    node.swings = true;
    ++data_.swinging_joints;
    // A center that swings would chase itself, so the nearest joint above it stands in.
    const int center = bone.spring->center;
    if (center >= 0) node.center = anchor_at(depth_and_base(center).second);
    std::tie(node.first_collider, node.end_collider) = collider_list(bone.spring->collider_groups);
    if (!link.limit) return;
    node.range = static_cast<std::int16_t>(data_.ranges.size());
    data_.ranges.push_back(range_of(*link.limit, bone.tail));
  }

  /// Each collider of the groups once, in their order. Springs with the same groups share a list.
  std::pair<std::uint32_t, std::uint32_t> collider_list(const std::vector<int>& groups) {
    const auto [entry, is_new] = lists_.try_emplace(groups);
    if (!is_new) return entry->second;
    entry->second.first = static_cast<std::uint32_t>(data_.collider_lists.size());
    std::vector<bool> has_group(rig_->collider_groups.size());
    std::vector<bool> has_collider(rig_->colliders.size());
    for (const int group : groups) {
      if (has_group[group]) continue;
      has_group[group] = true;
      for (const int collider : rig_->collider_groups[group]) {
        if (!has_collider[collider]) {
          data_.collider_lists.push_back(static_cast<std::uint16_t>(collider));
        }
        has_collider[collider] = true;
      }
    }
    entry->second.second = static_cast<std::uint32_t>(data_.collider_lists.size());
    return entry->second;
  }

  void add_collider(const Collider& collider) {
    using Kind = SpringCollider::Kind;
    const Vec3d half = (collider.tail.value_or(collider.offset) - collider.offset) / 2;
    const double scale = mean_scale(collider.joint < 0 ? Mat4{} : rest_[collider.joint]);
    const Kind round = collider.is_inside ? Kind::kInside : Kind::kOutside;
    data_.colliders.push_back(
        {.joint = collider.joint,
         .kind = collider.normal ? Kind::kPlane : round,
         .is_swung = depth_and_base(collider.joint).first >= 0,
         .center = bounded(collider.offset + half),
         .axis = bounded(collider.normal ? normalized(*collider.normal) : half),
         .radius = scale > 0 ? bounded(std::max(collider.radius, 0.0) / scale) : 0});
  }

  std::span<const Joint> joints_;
  const SpringRig* rig_;
  std::vector<Mat4> rest_;
  std::vector<Bone> bones_;
  std::map<int, std::size_t> anchors_;
  std::map<std::vector<int>, std::pair<std::uint32_t, std::uint32_t>> lists_;
  SpringsData data_;
};

}  // namespace
}  // namespace detail

SpringBones::SpringBones(std::shared_ptr<const detail::SpringsData> data) noexcept
    : data_(std::move(data)) {}

Result<SpringBones> SpringBones::create(const Skeleton& skeleton, const SpringRig& rig) {
  return validate(rig, skeleton.joint_count()).map([&] {
    return SpringBones(
        std::make_shared<const detail::SpringsData>(detail::SpringsBuilder(skeleton, rig).build()));
  });
}

std::size_t SpringBones::joint_count() const noexcept { return data_->swinging_joints; }

}  // namespace tarsus
