#include "bake/retarget/pose_transfer.hpp"

#include <algorithm>

#include "tarsus/core/math.hpp"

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
  transfer.bind_between(std::array{kHips, kChest, kNeck, kHead});
  if (rig.legs > 0) transfer.bind_spine_root();
  for (const Limb& limb : std::span(kLimbs).first(rig.legs == 4 ? 4 : 0))
    transfer.bind_between(
        std::array{role_of(limb.side, limb.upper), role_of(limb.side, limb.lower)});
  transfer.bind_followers();
  transfer.bind_pairs(pairs);
  if (rig.legs == 4) {
    // Without a tail to follow, it goes with the hips.
    const std::vector<int> tail = find_tail(*source.scene);
    transfer.bind_chain(tail.empty() ? std::vector{source.role_map[kHips]} : tail,
                        find_tail(*rig.scene));
  }
  if (rig.legs > 0) transfer.place_body();
  if (transfer.sort_joints()) return transfer;
  return failure(ErrorCode::kBadInput,
                 "the map is upside down: a joint of the rig hangs from one that should follow it");
}

bool PoseTransfer::both_have(Role role) const {
  return source_->role_map[role] >= 0 && rig_->role_map[role] >= 0;
}

void PoseTransfer::bind_roles() {
  for (Role role = 0; role < kRoleCount; ++role) {
    // Toes and hands bend with the floor even if the source has none.
    const std::size_t part =
        role < role_of(0, 0) ? kRolesASide : (role - role_of(0, 0)) % kRolesASide;
    const int joint = rig_->role_map[role];
    if (joint < 0 || !(both_have(role) || part == kToe || (part == kHand && both_have(role - 1))))
      continue;
    bindings_[joint] = {Drive::kRole, role};
    if (role == kHips) continue;
    Role above = parent_role(role);
    while (rig_->role_map[above] < 0) above = parent_role(above);
    if (!descends(*rig_->scene, joint, rig_->role_map[above]))
      bindings_[joint].carrier = rig_->role_map[above];
  }
  for (const std::size_t side : kSides) {
    if (rig_->role_map.at(side, kHand) >= 0 || !both_have(role_of(side, kForearm))) continue;
    for (const int joint : rig_->hand_joints(side))
      bindings_[joint] = {Drive::kRole, role_of(side, kHand)};
  }
}

void PoseTransfer::bind_chain(std::span<const int> from, std::span<const int> to) {
  for (std::size_t i = 0; i < to.size() && !from.empty(); ++i) {
    if (bindings_[to[i]].drive != Drive::kNone) continue;
    const double along = static_cast<double>(i * (from.size() - 1)) /
                         static_cast<double>(std::max<std::size_t>(to.size() - 1, 1));
    const auto before = static_cast<std::size_t>(along);
    bindings_[to[i]] = {Drive::kChain, source_points_.size()};
    source_points_.push_back({Drive::kChain, from[before],
                              from[std::min(before + 1, from.size() - 1)],
                              along - static_cast<double>(before)});
  }
}

void PoseTransfer::bind_between(std::span<const Role> roles) {
  Role above = roles.front();
  for (const Role role : roles.subspan(1)) {
    if (!both_have(above) || !both_have(role)) continue;
    const auto chain_of = [&](const Body& body) {
      std::vector<int> spine = above == kHips ? body.spine() : std::vector<int>{};
      if (const auto top = std::ranges::find(spine, body.role_map[role]); top != spine.end())
        return std::vector(spine.begin(), top + 1);
      return chain_between(*body.scene, body.role_map[above], body.role_map[role]);
    };
    bind_chain(chain_of(*source_), chain_of(*rig_));
    above = role;
  }
}

void PoseTransfer::bind_spine_root() {
  const int hips = rig_->role_map[kHips];
  const std::vector<int> spine = rig_->spine();
  anchor_ = descends(*rig_->scene, hips, spine.front()) ? spine.front() : hips;
  if (spine.front() == hips) return;
  for (const int joint : spine) bindings_[joint].carrier = -1;
  bind_chain(std::array{source_->role_map[kHips]}, std::array{spine.front()});
  if (anchor_ == hips) bindings_[spine.front()].carrier = hips;
}

void PoseTransfer::bind_followers() {
  const std::vector<int> leaders = find_followers(*rig_);
  for (std::size_t joint = 0; joint < leaders.size(); ++joint) {
    if (leaders[joint] >= 0)
      bindings_[joint] = {.drive = Drive::kFollow, .carrier = leaders[joint]};
  }
}

void PoseTransfer::place_body() {
  const Body& source = *source_;
  const Body& rig = *rig_;
  turn_ = rig.heading * conjugate(source.heading);
  const auto standing = [](const Body& body) {
    const double ankles = (body.soles[0].ankle_height + body.soles[1].ankle_height) / 2;
    if (body.legs == 2) return kUp * ankles;
    // An animal's origin is not under its hips, and its legs are bent as it stands.
    const Vec3d paws = (body.point(body.model, 0, kFoot) + body.point(body.model, 1, kFoot)) / 2;
    const Vec3d pelvis = body.pelvis(body.model) + kUp * (ankles - paws.y);
    return body.is_at_rest ? pelvis : kUp * pelvis.y;
  };
  pelvis_offset_ = standing(rig) - rotate(turn_, standing(source)) * scale_;
  for (const std::size_t side : kSides) {
    if (source.legs == 2 && source.has_arm(side)) hands_[side] = Hand(source, side);
  }
  const int shoulder = rig.role_map.at(0, kUpperArm);
  for (const int joint : chain_between(*rig.scene, rig.role_map[kHips], shoulder)) {
    const bool is_waist = joint >= 0 && joint != shoulder && upper_body_.empty() &&
                          !descends(*rig.scene, rig.role_map.at(0, kThigh), joint) &&
                          descends(*rig.scene, rig.role_map.at(1, kUpperArm), joint);
    if (is_waist) upper_body_.push_back(joint);
  }
  for (int joint = 0; joint < std::ssize(bindings_) && !upper_body_.empty(); ++joint) {
    const JointBinding& binding = bindings_[joint];
    // An animal keeps its neck and its paws as they are.
    if (rig.legs == 4 && !descends(*rig.scene, rig.role_map[kChest], joint)) continue;
    const int hung = binding.carrier >= 0 ? binding.carrier : joint;
    if (joint != upper_body_.front() && descends(*rig.scene, hung, upper_body_.front()))
      upper_body_.push_back(joint);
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
  if (point.drive == Drive::kChain) {
    const Quatd next =
        body.rotation_since_reference(source.model, point.to) * body.chain_frames[point.to];
    return {.rotation = turn_ * slerp(delta * body.chain_frames[point.from], next, point.fraction)};
  }

  const int parent = body.scene->joints[point.from].parent;
  const Quatd own =
      parent < 0 ? delta : conjugate(body.rotation_since_reference(source.model, parent)) * delta;
  const Vec3d shift = parent_in(*body.scene, body.model, point.from).linear() *
                      (source.locals[point.from].translation - body.locals[point.from].translation);
  const Quatd to_rig = rig_->facing * conjugate(body.facing);
  return {rotate(to_rig, shift) * scale_, to_rig * own * conjugate(to_rig)};
}

LimbEnd PoseTransfer::read_end(std::size_t index, std::span<const Mat4d> source,
                               const NeutralPose& neutral) const {
  const Body& body = *source_;
  const Limb& limb = kLimbs[index];
  LimbEnd end;
  if (index < body.legs) {
    const Sole& sole = body.soles[index];
    end.joint = body.point(source, limb.side, limb.end);
    end.ahead = body.legs == 2 && body.role_map.at(limb.side, kToe) >= 0
                    ? body.point(source, limb.side, kToe)
                    : end.joint + rotate(neutral.frames[role_of(limb.side, limb.end)], sole.ball);
    end.clearance = std::min(end.joint.y, end.ahead.y - sole.ball.y) - sole.ankle_height;
    const int girdle = body.role_map[body.role_map[limb.girdle] >= 0 ? limb.girdle : kHips];
    end.stride =
        end.joint - body.carried(source, girdle, body.point(body.model, limb.side, limb.end));
  } else if (body.has_arm(limb.side)) {
    const Hand& hand = hands_[limb.side];
    end = {hand.wrist(source), hand.palm(source), hand.lowest(source) - body.floor};
  }
  const auto placed = [&](Vec3d v) { return rotate(turn_, v) * scale_; };
  return {placed(end.joint), placed(end.ahead), end.clearance * scale_, placed(end.stride)};
}

NeutralPose PoseTransfer::read(const RigPose& source) const {
  const Body& body = *source_;
  NeutralPose neutral;
  for (const SourcePoint& point : source_points_)
    neutral.others.push_back(read_point(point, source));
  if (body.legs == 0) return neutral;

  for (Role role = 0; role < kRoleCount; ++role) {
    neutral.frames[role] =
        body.role_map[role] < 0
            ? neutral.frames[parent_role(role)]
            : body.rotation_since_reference(source.model, body.role_map[role]) * body.frames[role];
  }
  for (std::size_t i = 0; i < kLimbs.size(); ++i) {
    const Limb& limb = kLimbs[i];
    neutral.ends[i] = read_end(i, source.model, neutral);
    if (body.legs == 4 || (limb.upper == kUpperArm && !body.has_arm(limb.side))) continue;
    for (const Part part : {limb.upper, limb.lower}) {
      // Bones may stretch, or end at a control: what counts is where the next joint is.
      Quatd& frame = neutral.frames[role_of(limb.side, part)];
      frame = aimed(frame, bone_axis(limb.side, part), body.bone(source.model, limb.side, part));
    }
  }
  for (Quatd& frame : neutral.frames) frame = turn_ * frame;
  neutral.pelvis = rotate(turn_, body.pelvis(source.model)) * scale_ + pelvis_offset_;
  return neutral;
}

void PoseTransfer::set_rotation(NeutralPose& neutral, int joint, Quatd rotation) const {
  const JointBinding& binding = bindings_[joint];
  if (binding.drive == Drive::kRole)
    neutral.frames[binding.index] = rotation * rig_->frames[binding.index];
  if (binding.drive == Drive::kChain)
    neutral.others[binding.index].rotation = rotation * rig_->chain_frames[joint];
}

void PoseTransfer::bend_back(NeutralPose& neutral, const RigPose& pose, Vec3d point,
                             double height) const {
  constexpr double kMostRadians = 0.7;
  if (upper_body_.empty() || height == 0) return;
  const Vec3d arm = point - pose.model[upper_body_.front()].column(3);
  const Vec3d axis = cross(normalized(arm), kUp);
  if (length(axis) < 1e-9) return;
  const auto elevation = [&](double y) { return asin(std::clamp(y / length(arm), -1.0, 1.0)); };
  // Near the vertical a bend gains no height, and has no direction.
  const double radians =
      std::clamp(elevation(arm.y + height) - elevation(arm.y), -kMostRadians, kMostRadians) *
      detail::smoothstep(length(axis) / 0.4);
  const Quatd bend = Quatd::from_axis_angle(normalized(axis), radians);
  const std::array before = neutral.frames;
  for (const int joint : upper_body_) {
    const JointBinding& binding = bindings_[joint];
    if (binding.drive == Drive::kRole) neutral.frames[binding.index] = bend * before[binding.index];
    if (binding.drive == Drive::kChain)
      neutral.others[binding.index].rotation = bend * neutral.others[binding.index].rotation;
  }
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
    } else if (binding.drive == Drive::kFollow) {
      delta = rig.rotation_since_reference(out.model, binding.carrier);
    } else {
      delta = neutral.others[binding.index].rotation *
              (is_pair ? Quatd{} : conjugate(rig.chain_frames[joint]));
      local.translation += to_parent.linear() * neutral.others[binding.index].translation;
    }
    local.rotation = rotation_within(
        to_parent.linear() * to_matrix(delta) * rig.model[joint].linear(), local.scale);
    if (joint == anchor_) local.translation += to_parent.linear() * hips_shift;
    if (binding.carrier >= 0) {
      local.translation = transform_point(
          to_parent, rig.carried(out.model, binding.carrier, rig.model[joint].column(3)));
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
