#include "bake/retarget/pose_transfer.hpp"

#include <algorithm>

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

Result<Puppet> Puppet::create(const Body& source, const Body& rig,
                              std::span<const std::pair<int, int>> pairs) {
  Puppet puppet(source, rig);
  puppet.strings_.resize(rig.model.size());
  puppet.tie_roles();
  puppet.tie_spine();
  puppet.tie_pairs(pairs);
  if (puppet.sort_joints()) return puppet;
  return failure(ErrorCode::kBadInput,
                 "the map is upside down: a joint of the rig hangs from one that should follow it");
}

bool Puppet::both_have(Role role) const {
  return source_->cast[role] >= 0 && rig_->cast[role] >= 0;
}

void Puppet::tie_roles() {
  for (Role role = 0; role < kRoleCount; ++role) {
    const bool is_toe = role == role_of(0, kToe) || role == role_of(1, kToe);
    // Toes bend with the floor even if the source has none.
    const int joint = rig_->cast[role];
    if (!both_have(role) && !(is_toe && joint >= 0)) continue;
    strings_[joint] = {Drive::kRole, role};
    if (role == kHips) continue;
    Role above = carrier_of(role);
    while (rig_->cast[above] < 0) above = carrier_of(above);
    if (!descends(*rig_->scene, joint, rig_->cast[above]))
      strings_[joint].carrier = rig_->cast[above];
  }
}

void Puppet::tie_spine() {
  Role below = kHips;
  for (const Role role : {kChest, kNeck, kHead}) {
    if (!both_have(role)) continue;
    const auto chain_of = [&](const Body& body) {
      return chain_between(*body.scene, body.cast[below], body.cast[role]);
    };
    const std::vector<int> from = chain_of(*source_);
    const std::vector<int> to = chain_of(*rig_);
    for (std::size_t i = 1; i + 1 < to.size(); ++i) {
      if (strings_[to[i]].drive != Drive::kNone) continue;
      const double along =
          static_cast<double>(i * (from.size() - 1)) / static_cast<double>(to.size() - 1);
      const auto before = static_cast<std::size_t>(along);
      strings_[to[i]] = {Drive::kSpine, taps_.size()};
      taps_.push_back(
          {Drive::kSpine, from[before], from[before + 1], along - static_cast<double>(before)});
    }
    below = role;
  }
}

void Puppet::tie_pairs(std::span<const std::pair<int, int>> pairs) {
  std::vector<double> ratios;
  for (const auto& [from, to] : pairs) {
    if (bone_length(*source_, from) > 0 && bone_length(*rig_, to) > 0)
      ratios.push_back(bone_length(*rig_, to) / bone_length(*source_, from));
    if (strings_[to].drive != Drive::kNone) continue;
    strings_[to] = {Drive::kPair, taps_.size()};
    taps_.push_back({Drive::kPair, from, from, 0});
  }
  std::ranges::sort(ratios);
  if (!ratios.empty()) scale_ = ratios[ratios.size() / 2];
  if (source_->leg > 0) scale_ = rig_->leg / source_->leg;
}

bool Puppet::sort_joints() {
  std::vector<bool> placed(strings_.size());
  const auto is_ready = [&](int joint) { return joint < 0 || placed[joint]; };
  const std::vector<std::size_t> downward = parents_first(*rig_->scene);
  for (std::size_t before = strings_.size(); order_.size() != before;) {
    before = order_.size();
    for (const std::size_t joint : downward) {
      if (placed[joint] || !is_ready(rig_->scene->joints[joint].parent) ||
          !is_ready(strings_[joint].carrier)) {
        continue;
      }
      placed[joint] = true;
      order_.push_back(static_cast<int>(joint));
    }
  }
  return order_.size() == strings_.size();
}

Transformd Puppet::read_tap(const Tap& tap, const PuppetPose& source) const {
  const Body& body = *source_;
  const Quatd turn = body.turn(source.model, tap.from);
  if (tap.drive == Drive::kSpine)
    return {.rotation = slerp(turn, body.turn(source.model, tap.to), tap.share) * body.facing};

  const int parent = body.scene->joints[tap.from].parent;
  const Quatd own = parent < 0 ? turn : conjugate(body.turn(source.model, parent)) * turn;
  const Vec3d shift = parent_in(*body.scene, body.model, tap.from).linear() *
                      (source.locals[tap.from].translation - body.locals[tap.from].translation);
  const Quatd to_rig = rig_->facing * conjugate(body.facing);
  return {rotate(to_rig, shift) * scale_, to_rig * own * conjugate(to_rig)};
}

Gesture Puppet::read(const PuppetPose& source) const {
  const Body& body = *source_;
  Gesture gesture;
  for (const Tap& tap : taps_) gesture.others.push_back(read_tap(tap, source));
  if (body.cast[kHips] < 0) return gesture;

  for (Role role = 0; role < kRoleCount; ++role) {
    gesture.frames[role] = body.cast[role] < 0
                               ? gesture.frames[carrier_of(role)]
                               : body.turn(source.model, body.cast[role]) * body.frames[role];
  }
  double lift = 0;
  for (const std::size_t side : kSides) {
    for (const Part part : {kUpperArm, kForearm, kThigh, kShin}) {
      if (part < kThigh && !body.has_arm(side)) continue;
      // Bones may stretch, or end at a control: what counts is where the next joint is.
      Quatd& frame = gesture.frames[role_of(side, part)];
      frame = aimed(frame, bone_axis(side, part), body.bone(source.model, side, part));
    }
    lift += (rig_->soles[side].ankle_height - scale_ * body.soles[side].ankle_height) / 2;
  }
  gesture.pelvis = body.pelvis(source.model) * scale_ + kUp * lift;
  return gesture;
}

void Puppet::pose_joint(int joint, const Gesture& gesture, Vec3d hips_shift,
                        PuppetPose& out) const {
  const Body& rig = *rig_;
  const String& string = strings_[joint];
  const Mat4d parent = parent_in(*rig.scene, out.model, joint);
  Transformd local = rig.locals[joint];
  if (string.drive != Drive::kNone) {
    const bool is_pair = string.drive == Drive::kPair;
    const Mat4d to_parent =
        inverse_or_identity(is_pair ? parent_in(*rig.scene, rig.model, joint) : parent);
    Quatd turn;
    if (string.drive == Drive::kRole) {
      turn = gesture.frames[string.index] * conjugate(rig.frames[string.index]);
    } else {
      turn = gesture.others[string.index].rotation * (is_pair ? Quatd{} : conjugate(rig.facing));
      local.translation += to_parent.linear() * gesture.others[string.index].translation;
    }
    local.rotation = rotation_within(
        to_parent.linear() * to_matrix(turn) * rig.model[joint].linear(), local.scale);
    if (joint == rig.cast[kHips]) local.translation += to_parent.linear() * hips_shift;
    if (const int carrier = string.carrier; carrier >= 0) {
      const Mat4d moved = out.model[carrier] * inverse_or_identity(rig.model[carrier]);
      local.translation = transform_point(to_parent * moved, rig.model[joint].column(3));
    }
  }
  out.locals[joint] = local;
  out.model[joint] = parent * to_matrix(local);
}

void Puppet::pose(const Gesture& gesture, PuppetPose& out) const {
  out.locals.resize(strings_.size());
  out.model.resize(strings_.size());
  for (const int joint : order_) pose_joint(joint, gesture, {}, out);
  if (rig_->cast[kHips] < 0) return;
  const Vec3d shift = gesture.pelvis - rig_->pelvis(out.model);
  for (const int joint : order_) pose_joint(joint, gesture, shift, out);
}

}  // namespace tarsus::retargeting
