#include "bake/retarget/pose_transfer.hpp"

#include <algorithm>

// Retargeting by rotation: each joint takes its source's change from a reference pose, in model
// space, through a canonical frame for its humanoid role. Limbs are then aimed along the source's
// bones, and spines of different lengths are resampled.

namespace tarsus::retargeting {
namespace {

Mat4d inverse_or_identity(const Mat4d& matrix) { return affine_inverse(matrix).value_or(Mat4d{}); }

Mat4d parent_in(const Scene& scene, std::span<const Mat4d> model, int joint) {
  const int parent = scene.joints[joint].parent;
  return parent < 0 ? Mat4d{} : model[parent];
}

/// The rotation of a local transform of this scale whose matrix is nearest to `linear`.
Quatd rotation_within(const Mat3d& linear, Vec3d scale) {
  const auto axis = [&](std::size_t i) { return linear.column(i) * (scale[i] < 0 ? -1.0 : 1.0); };
  return decompose(Mat4d::from_columns(axis(0), axis(1), axis(2), {})).rotation;
}

double bone_length(const Body& body, int joint) {
  return length(body.model[joint].column(3) - parent_in(*body.scene, body.model, joint).column(3));
}

}  // namespace

Result<PoseTransfer> PoseTransfer::create(const Body& source, const Body& rig,
                                          std::span<const std::pair<int, int>> pairs) {
  PoseTransfer transfer(source, rig);
  transfer.bindings_.resize(rig.model.size());
  transfer.bind_roles();
  transfer.bind_spine();
  transfer.bind_pairs(pairs);
  if (transfer.sort_joints()) return transfer;
  return failure(ErrorCode::kBadInput,
                 "the map is upside down: a joint of the rig hangs from one that should follow it");
}

bool PoseTransfer::both_have(Role role) const {
  return source_->role_map[role] >= 0 && rig_->role_map[role] >= 0;
}

void PoseTransfer::bind_roles() {
  for (Role role = 0; role < kRoleCount; ++role) {
    const bool is_toe = role == role_of(0, kToe) || role == role_of(1, kToe);
    // Toes bend with the floor even if the source has none.
    const int joint = rig_->role_map[role];
    if (!both_have(role) && !(is_toe && joint >= 0)) continue;
    bindings_[joint] = {Drive::kRole, role};
    if (role == kHips) continue;
    Role above = parent_role(role);
    while (rig_->role_map[above] < 0) above = parent_role(above);
    if (!descends(*rig_->scene, joint, rig_->role_map[above]))
      bindings_[joint].carrier = rig_->role_map[above];
  }
}

void PoseTransfer::bind_spine() {
  Role below = kHips;
  for (const Role role : {kChest, kNeck, kHead}) {
    if (!both_have(role)) continue;
    const auto chain_of = [&](const Body& body) {
      return chain_between(*body.scene, body.role_map[below], body.role_map[role]);
    };
    const std::vector<int> from = chain_of(*source_);
    const std::vector<int> to = chain_of(*rig_);
    for (std::size_t i = 1; i + 1 < to.size(); ++i) {
      if (bindings_[to[i]].drive != Drive::kNone) continue;
      const double along =
          static_cast<double>(i * (from.size() - 1)) / static_cast<double>(to.size() - 1);
      const auto before = static_cast<std::size_t>(along);
      bindings_[to[i]] = {Drive::kSpine, source_points_.size()};
      source_points_.push_back(
          {Drive::kSpine, from[before], from[before + 1], along - static_cast<double>(before)});
    }
    below = role;
  }
}

void PoseTransfer::bind_pairs(std::span<const std::pair<int, int>> pairs) {
  std::vector<double> ratios;
  for (const auto& [from, to] : pairs) {
    if (bone_length(*source_, from) > 0 && bone_length(*rig_, to) > 0)
      ratios.push_back(bone_length(*rig_, to) / bone_length(*source_, from));
    if (bindings_[to].drive != Drive::kNone) continue;
    bindings_[to] = {Drive::kPair, source_points_.size()};
    source_points_.push_back({Drive::kPair, from, from, 0});
  }
  std::ranges::sort(ratios);
  if (!ratios.empty()) scale_ = ratios[ratios.size() / 2];
  if (source_->leg > 0) scale_ = rig_->leg / source_->leg;
}

bool PoseTransfer::sort_joints() {
  std::vector<bool> placed(bindings_.size());
  const auto is_ready = [&](int joint) { return joint < 0 || placed[joint]; };
  const std::vector<std::size_t> downward = parents_first(*rig_->scene);
  for (std::size_t before = bindings_.size(); order_.size() != before;) {
    before = order_.size();
    for (const std::size_t joint : downward) {
      if (placed[joint] || !is_ready(rig_->scene->joints[joint].parent) ||
          !is_ready(bindings_[joint].carrier)) {
        continue;
      }
      placed[joint] = true;
      order_.push_back(static_cast<int>(joint));
    }
  }
  return order_.size() == bindings_.size();
}

Transformd PoseTransfer::read_point(const SourcePoint& point, const RigPose& source) const {
  const Body& body = *source_;
  const Quatd delta = body.rotation_since_reference(source.model, point.from);
  if (point.drive == Drive::kSpine)
    return {.rotation = slerp(delta, body.rotation_since_reference(source.model, point.to),
                              point.fraction) *
                        body.facing};

  const int parent = body.scene->joints[point.from].parent;
  const Quatd own =
      parent < 0 ? delta : conjugate(body.rotation_since_reference(source.model, parent)) * delta;
  const Vec3d shift = parent_in(*body.scene, body.model, point.from).linear() *
                      (source.locals[point.from].translation - body.locals[point.from].translation);
  const Quatd to_rig = rig_->facing * conjugate(body.facing);
  return {rotate(to_rig, shift) * scale_, to_rig * own * conjugate(to_rig)};
}

NeutralPose PoseTransfer::read(const RigPose& source) const {
  const Body& body = *source_;
  NeutralPose neutral;
  for (const SourcePoint& point : source_points_)
    neutral.others.push_back(read_point(point, source));
  if (body.role_map[kHips] < 0) return neutral;

  for (Role role = 0; role < kRoleCount; ++role) {
    neutral.frames[role] =
        body.role_map[role] < 0
            ? neutral.frames[parent_role(role)]
            : body.rotation_since_reference(source.model, body.role_map[role]) * body.frames[role];
  }
  double lift = 0;
  for (const std::size_t side : kSides) {
    for (const Part part : {kUpperArm, kForearm, kThigh, kShin}) {
      if (part < kThigh && !body.has_arm(side)) continue;
      // Bones may stretch, or end at a control: what counts is where the next joint is.
      Quatd& frame = neutral.frames[role_of(side, part)];
      frame = aimed(frame, bone_axis(side, part), body.bone(source.model, side, part));
    }
    lift += (rig_->soles[side].ankle_height - scale_ * body.soles[side].ankle_height) / 2;
  }
  neutral.pelvis = body.pelvis(source.model) * scale_ + kUp * lift;
  return neutral;
}

void PoseTransfer::pose_joint(int joint, const NeutralPose& neutral, Vec3d hips_shift,
                              RigPose& out) const {
  const Body& rig = *rig_;
  const JointBinding& binding = bindings_[joint];
  const Mat4d parent = parent_in(*rig.scene, out.model, joint);
  Transformd local = rig.locals[joint];
  if (binding.drive != Drive::kNone) {
    const bool is_pair = binding.drive == Drive::kPair;
    const Mat4d to_parent =
        inverse_or_identity(is_pair ? parent_in(*rig.scene, rig.model, joint) : parent);
    Quatd delta;
    if (binding.drive == Drive::kRole) {
      delta = neutral.frames[binding.index] * conjugate(rig.frames[binding.index]);
    } else {
      delta = neutral.others[binding.index].rotation * (is_pair ? Quatd{} : conjugate(rig.facing));
      local.translation += to_parent.linear() * neutral.others[binding.index].translation;
    }
    local.rotation = rotation_within(
        to_parent.linear() * to_matrix(delta) * rig.model[joint].linear(), local.scale);
    if (joint == rig.role_map[kHips]) local.translation += to_parent.linear() * hips_shift;
    if (const int carrier = binding.carrier; carrier >= 0) {
      const Mat4d moved = out.model[carrier] * inverse_or_identity(rig.model[carrier]);
      local.translation = transform_point(to_parent * moved, rig.model[joint].column(3));
    }
  }
  out.locals[joint] = local;
  out.model[joint] = parent * to_matrix(local);
}

void PoseTransfer::pose(const NeutralPose& neutral, RigPose& out) const {
  out.locals.resize(bindings_.size());
  out.model.resize(bindings_.size());
  for (const int joint : order_) pose_joint(joint, neutral, {}, out);
  if (rig_->role_map[kHips] < 0) return;
  const Vec3d shift = neutral.pelvis - rig_->pelvis(out.model);
  for (const int joint : order_) pose_joint(joint, neutral, shift, out);
}

}  // namespace tarsus::retargeting
