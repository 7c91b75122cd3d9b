#include "bake/retarget/hands_on_floor.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::retargeting {
namespace {

using Goals = std::array<std::vector<FloorGoal>, 2>;

/// 1 for a hand so far under the floor that it does not lean on it.
double is_under(const Body& rig, const LimbEnd& end) {
  return nearness(end.clearance / rig.leg, {-0.5, -0.3});
}

/// Bends the wrist back where a longer hand would stand on its fingers, as a flat one does not.
void lay_hand(const Take& take, const Hand& hand, std::size_t side, NeutralPose& neutral) {
  const Body& rig = take.transfer.rig();
  const LimbEnd& end = neutral.ends[2 + side];
  const Quatd frame = neutral.frames[role_of(side, kHand)];
  const Vec3d along = rotate(frame, bone_axis(side, kForearm));
  const double room =
      end.joint.y - take.transfer.scale() * take.transfer.source().floor - hand.radius();
  const double steepest = std::clamp(room / (2 * hand.size()), 0.0, 1.0);
  if (-along.y <= steepest) return;
  // Fingers that point straight down go the way of the back of the hand.
  const Vec3d level = normalized((along + rotate(frame, kUp) / 2) * Vec3d{1, 0, 1});
  const Quatd laid =
      shortest_arc(along, level * std::sqrt(1 - steepest * steepest) - kUp * steepest);
  const double share = detail::smoothstep((-along.y - steepest) / 0.2) * (1 - is_under(rig, end));
  rotate_hand(neutral, side, slerp(Quatd{}, laid, share));
}

FloorGoal goal_of(const Body& rig, const Hand& hand, const LimbEnd& end, const RigPose& pose) {
  const double under = is_under(rig, end);
  FloorGoal goal{.wrist = hand.wrist(pose.model),
                 .weight = nearness(end.clearance / rig.leg, kFloorRange) * (1 - under),
                 .floor = rig.floor - under * 10 * rig.leg};
  const double depth = goal.wrist.y - hand.lowest(pose.model);
  goal.lowest = goal.floor + depth;
  goal.wrist.y = rig.floor + depth + std::max(0.0, end.clearance - kFloorRange[0] * rig.leg);
  return goal;
}

Goals goals_of(const Take& take, const std::array<Hand, 2>& hands) {
  Goals goals;
  RigPose pose;
  for (const NeutralPose& neutral : take.poses) {
    take.transfer.pose(neutral, pose);
    for (const std::size_t side : kSides)
      goals[side].push_back(
          goal_of(take.transfer.rig(), hands[side], neutral.ends[2 + side], pose));
  }
  return goals;
}

/// While it is down, the hand slides only as the source's does.
void pin_hand(const Take& take, std::size_t side, std::span<FloorGoal> goals) {
  std::vector<std::optional<Transformd>> shifts(goals.size());
  std::vector<double> pins(goals.size());
  const auto apart = [&](std::size_t i) {
    return (goals[i].wrist - take.poses[i].ends[2 + side].joint) * Vec3d{1, 0, 1};
  };
  for (const auto& [first, last] :
       runs_of(goals, [](const FloorGoal& goal) { return goal.weight > 0.98; })) {
    Vec3d mean;
    for (std::size_t i = first; i <= last; ++i)
      mean += apart(i) / static_cast<double>(last - first + 1);
    for (std::size_t i = first; i <= last; ++i) {
      shifts[i] = Transformd{mean - apart(i)};
      pins[i] = 1;
    }
  }
  const std::vector<Transformd> all = faded(take.times, shifts);
  pins = smooth_envelope(take.times, pins);
  for (std::size_t i = 0; i < goals.size(); ++i) {
    goals[i].wrist += all[i].translation;
    goals[i].pin = pins[i];
  }
}

/// Short arms need the body lower: all of it while the feet are in the air, and else its front.
void lower_shoulders(const Take& take, const std::array<Hand, 2>& hands) {
  const Body& rig = take.transfer.rig();
  std::vector<double> drops(take.times.size());
  RigPose pose;
  for (std::size_t i = 0; i < drops.size(); ++i) {
    for (const std::size_t side : kSides) {
      const LimbEnd& end = take.poses[i].ends[2 + side];
      if (end.clearance > kFloorRange[1] * rig.leg) continue;
      take.transfer.pose(take.poses[i], pose);
      const FloorGoal goal = goal_of(rig, hands[side], end, pose);
      const double reach = 0.98 * (length(rig.bone(rig.model, side, kUpperArm)) +
                                   length(rig.bone(rig.model, side, kForearm)));
      const Vec3d up = rig.point(pose.model, side, kUpperArm) - goal.wrist;
      drops[i] = std::max(drops[i], goal.weight * drop_to_reach(up, reach));
    }
  }
  drops = smooth_envelope(take.times, drops);
  for (std::size_t i = 0; i < drops.size(); ++i) {
    if (drops[i] <= 0) continue;
    NeutralPose& neutral = take.poses[i];
    const double room = std::min(neutral.ends[0].clearance, neutral.ends[1].clearance);
    const double whole = std::clamp(room - 0.1 * rig.leg, 0.0, drops[i]);
    neutral.pelvis.y -= whole;
    take.transfer.pose(neutral, pose);
    take.transfer.bend_back(neutral, pose, rig.shoulders(pose.model), whole - drops[i]);
  }
}

/// A head that is larger than the arms are long is tipped back, out of the floor.
void tip_head(const Take& take) {
  constexpr double kMostRadians = 1.5;
  constexpr double kStepRadians = 0.05;
  const Body& rig = take.transfer.rig();
  const std::vector<Volume> volumes = fit_volumes(rig);
  const auto head = std::ranges::find(volumes, rig.role_map[kHead], &Volume::joint);
  if (head == volumes.end()) return;
  std::vector<double> angles(take.times.size());
  std::vector<Vec3d> axes(angles.size());
  RigPose pose;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const NeutralPose& neutral = take.poses[i];
    // Backwards, and more so the way that is up.
    const Vec3d crown = rotate(neutral.frames[kHead], kUp);
    axes[i] = normalized(cross(crown, kUp - rotate(neutral.frames[kHead], kFront) / 3));
    const double leans =
        nearness(std::min(neutral.ends[2].clearance, neutral.ends[3].clearance) / rig.leg,
                 {kFloorRange[1], 2 * kFloorRange[1]});
    if (leans == 0 || neutral.pelvis.y < rig.floor) continue;
    take.transfer.pose(neutral, pose);
    const Transformd neck{pose.model[head->joint].column(3)};
    const Transformd step = neck *
                            Transformd{.rotation = Quatd::from_axis_angle(axes[i], kStepRadians)} *
                            Transformd{-neck.translation};
    for (Volume posed = head->in(rig, pose.model);
         posed.lowest() < rig.floor && angles[i] < leans * kMostRadians;
         angles[i] += kStepRadians) {
      posed.placement = step * posed.placement;
    }
  }
  angles = smooth_envelope(take.times, angles);
  for (std::size_t i = 0; i < angles.size(); ++i) {
    Quatd& frame = take.poses[i].frames[kHead];
    if (angles[i] > 0) frame = Quatd::from_axis_angle(axes[i], angles[i]) * frame;
  }
}

}  // namespace

void rotate_hand(NeutralPose& neutral, std::size_t side, Quatd rotation) {
  for (std::size_t part = kHand; part < kRolesASide; ++part) {
    if (part == kHand || part >= kFingers)
      neutral.frames[role_of(side, part)] = rotation * neutral.frames[role_of(side, part)];
  }
}

Goals plan_hands_on_floor(const Take& take, const std::array<Hand, 2>& hands) {
  for (NeutralPose& neutral : take.poses) {
    for (const std::size_t side : kSides) lay_hand(take, hands[side], side, neutral);
  }
  lower_shoulders(take, hands);
  tip_head(take);
  Goals goals = goals_of(take, hands);
  for (const std::size_t side : kSides) pin_hand(take, side, goals[side]);
  return goals;
}

}  // namespace tarsus::retargeting
