#include <algorithm>
#include <cmath>
#include <span>

#include "bake/retarget/clean_up.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/ik/triangle.hpp"

// Footskate cleanup after retargeting (Kovar, Schreiner and Gleicher, 2002): locks the feet where
// the source's are in contact, lowers the pelvis until they reach, and solves the legs by two-bone
// IK. Unlike that method it never lengthens a leg; it limits the knee's extension instead.

namespace tarsus::retargeting {
namespace {

/// One leg through a clip.
struct LegTrack {
  /// Where the hip joint is before the pelvis is moved.
  std::vector<Vec3d> hips;
  /// From the hip to the ankle, before the foot is moved.
  std::vector<Vec3d> spans;
  std::vector<FootSample> feet;
};

struct LegBones {
  double thigh;
  double shin;
};

LegBones bones_of(const Body& rig, std::size_t side) {
  return {length(rig.bone(rig.model, side, kThigh)), length(rig.bone(rig.model, side, kShin))};
}

/// Near full stretch a knee moves fast for a small move of the foot, so a leg may straighten only
/// half-way from what the source's does.
double reach_at(LegBones bones, const LegTrack& leg, std::size_t frame) {
  const double most = kMostExtension * (bones.thigh + bones.shin);
  return std::min(most, (most + length(leg.spans[frame])) / 2);
}

/// For feet so far apart that no dip is enough.
Vec3d pull_within_reach(const Body& rig, const std::array<LegTrack, 2>& legs, std::size_t frame,
                        Vec3d shift) {
  for (int pass = 0; pass < 16; ++pass) {
    for (const std::size_t side : kSides) {
      if (!legs[side].feet[frame].is_down()) continue;
      const Vec3d to_foot = legs[side].feet[frame].ankle - legs[side].hips[frame] - shift;
      const double reach = reach_at(bones_of(rig, side), legs[side], frame);
      shift += normalized(to_foot) * std::max(0.0, length(to_foot) - reach);
    }
  }
  return shift;
}

void bend_leg(LegBones bones, Vec3d to_ankle, Quatd& thigh, Quatd& shin) {
  const auto [a, b] = bones;
  const Vec3d upper = rotate(thigh, -kUp) * a;
  const Vec3d was = normalized(upper + rotate(shin, -kUp) * b);
  // A straight leg's knee points nowhere, so the front of its thigh has a say.
  const Vec3d knee = project_on_plane(upper + rotate(thigh, kFront) * (0.1 * a), was);
  const Vec3d along = normalized(to_ankle);
  const Vec3d outward = normalized(rotate(shortest_arc(was, along), knee));

  const double span = std::min(std::max(length(to_ankle), std::abs(a - b) + 1e-6 * a), a + b);
  const detail::KneeOffset offset = detail::two_bone_knee(a, b, span);
  const Vec3d to_knee = (along * offset.along + outward * offset.across) / (2 * span);
  thigh = aimed(thigh, -kUp, to_knee);
  shin = aimed(shin, -kUp, along * span - to_knee);
}

/// Returns how much higher the pelvis should be for the knees' sake.
double bend_legs(const Body& rig, const std::array<LegTrack, 2>& legs, std::size_t frame,
                 Vec3d shift, NeutralPose& neutral) {
  shift = pull_within_reach(rig, legs, frame, shift);
  neutral.pelvis += shift;
  double depth = 0;
  for (const std::size_t side : kSides) {
    const FootSample& foot = legs[side].feet[frame];
    const LegBones bones = bones_of(rig, side);
    const Vec3d hip = legs[side].hips[frame] + shift;
    Vec3d to_ankle = foot.ankle - hip;
    if (!foot.is_down())
      to_ankle *= std::min(1.0, reach_at(bones, legs[side], frame) / length(to_ankle));
    // An ankle that is brought up to its hip would spin the leg round. The pelvis rises for that,
    // and where it cannot, the foot gives way.
    const Vec3d unplanted = legs[side].spans[frame];
    const double span = length(to_ankle) / rig.leg;
    depth = std::max(depth, detail::smoothstep((0.55 - span) / 0.25) * (to_ankle.y - unplanted.y));
    const double nearer = detail::smoothstep((length(unplanted) / rig.leg - span) / 0.15);
    const double swung =
        detail::smoothstep((0.7 - dot(normalized(to_ankle), normalized(unplanted))) / 1.2);
    to_ankle =
        lerp(to_ankle, unplanted, std::max(detail::smoothstep((0.3 - span) / 0.2) * nearer, swung));
    Quatd& thigh = neutral.frames[role_of(side, kThigh)];
    bend_leg(bones, to_ankle, thigh, neutral.frames[role_of(side, kShin)]);
    neutral.frames[role_of(side, kFoot)] = foot.foot;
    neutral.frames[role_of(side, kToe)] = foot.toe;
    const double knee = hip.y + rotate(thigh, -kUp).y * bones.thigh;
    depth = std::max(depth, rig.floor + kKneeRadius * rig.leg - foot.depth - knee);
  }
  return depth;
}

/// Bends the legs of the poses so that their feet are as in the tracks. Moves the pelvis,
/// smoothly, wherever a foot that is down would be out of reach.
void reach_feet(std::span<const double> times, const Body& rig, const std::array<LegTrack, 2>& legs,
                std::span<NeutralPose> neutrals) {
  // The least drops are from this high, so that they also limit a rise.
  const double most_rise = rig.leg / 2;
  std::vector<double> drops(times.size());
  std::vector<double> least_drops(times.size());
  for (const std::size_t side : kSides) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      const FootSample& foot = legs[side].feet[i];
      if (!foot.is_down()) continue;
      const Vec3d to_hip = legs[side].hips[i] - foot.ankle;
      const double reach = reach_at(bones_of(rig, side), legs[side], i);
      drops[i] = std::max(drops[i], drop_to_reach(to_hip, reach));
      least_drops[i] = std::max(least_drops[i], drop_to_reach(to_hip + kUp * most_rise, reach));
    }
  }
  drops = smooth_envelope(times, drops);
  least_drops = smooth_envelope(times, least_drops);

  // One who kneels or crawls has the pelvis raised again until the knees have room.
  for (int pass = 0; pass < 3; ++pass) {
    std::vector<double> depths(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) {
      NeutralPose trial = neutrals[i];
      depths[i] = bend_legs(rig, legs, i, kUp * -drops[i], trial);
    }
    depths = smooth_envelope(times, depths);
    for (std::size_t i = 0; i < times.size(); ++i)
      drops[i] = std::max(drops[i] - depths[i], least_drops[i] - most_rise);
  }
  // A pull that ended with its foot's contact would be a jerk.
  std::vector<std::optional<Transformd>> pulls(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Vec3d pull = pull_within_reach(rig, legs, i, kUp * -drops[i]) + kUp * drops[i];
    if (length(pull) > 1e-6 * rig.leg) pulls[i] = Transformd{pull};
  }
  const std::vector<Transformd> eased = faded(times, pulls);
  for (std::size_t i = 0; i < times.size(); ++i)
    bend_legs(rig, legs, i, eased[i].translation - kUp * drops[i], neutrals[i]);
}

/// Feet that differ by less than this, for the length of their legs, count as alike.
constexpr double kUsualSpread = 1.25;
/// Of the leg: how much a long foot may be lifted so that it can tilt.
constexpr double kTiltRoom = 0.05;

/// The foot, with only a share of its tilt.
FootSample tilted(FootSample at, double share) {
  for (Quatd* frame : {&at.foot, &at.toe}) {
    // Near upside down, no way back to level is the nearest.
    const double is_upright = detail::smoothstep(2 * (rotate(*frame, kUp).y + 0.9));
    *frame = slerp(*frame, aimed(*frame, kUp, kUp), (1 - share) * is_upright);
  }
  return at;
}

/// A long foot that tilted as a short one does would have to be lifted so high that a walk became a
/// march. So, while the leg is under the body, it tilts by as much less as it is longer, and by no
/// more than there is room for.
void reduce_tilt(const Take& take, std::size_t side, LegTrack& leg) {
  const Body& rig = take.transfer.rig();
  const auto foot_over_leg = [&](const Body& body) {
    const Sole& sole = body.soles[side];
    return (length(sole.ball) + sole.tip.z / 2) / body.leg;
  };
  const double most = kUsualSpread * foot_over_leg(take.transfer.source()) / foot_over_leg(rig);
  if (most >= 1) return;
  std::vector<double> cuts;
  for (std::size_t i = 0; i < leg.feet.size(); ++i) {
    const FootSample& at = leg.feet[i];
    const double room = depth_of_sole(rig.soles[side], tilted(at, 0)) + kTiltRoom * rig.leg;
    double low = 0;
    double high = most;
    for (int step = 0; step < 12; ++step) {
      const double share = (low + high) / 2;
      (depth_of_sole(rig.soles[side], tilted(at, share)) > room ? high : low) = share;
    }
    const double is_under =
        detail::smoothstep(((leg.hips[i].y - at.ankle.y) / rig.leg - 0.3) / 0.3);
    cuts.push_back((1 - low) * is_under);
  }
  cuts = smooth_envelope(take.times, cuts);
  for (std::size_t i = 0; i < cuts.size(); ++i) leg.feet[i] = tilted(leg.feet[i], 1 - cuts[i]);
}

}  // namespace

void plant_feet(const Take& take) {
  const Body& rig = take.transfer.rig();
  std::array<LegTrack, 2> legs;
  RigPose pose;
  for (const NeutralPose& neutral : take.poses) {
    take.transfer.pose(neutral, pose);
    for (const std::size_t side : kSides) {
      const Vec3d hip = legs[side].hips.emplace_back(rig.point(pose.model, side, kThigh));
      const FootSample foot{rig.point(pose.model, side, kFoot),
                            neutral.frames[role_of(side, kFoot)],
                            neutral.frames[role_of(side, kToe)]};
      legs[side].spans.push_back(foot.ankle - hip);
      legs[side].feet.push_back(foot);
    }
  }
  for (const std::size_t side : kSides) {
    reduce_tilt(take, side, legs[side]);
    lock_foot(take, side, legs[side].feet);
  }
  reach_feet(take.times, rig, legs, take.poses);
}

}  // namespace tarsus::retargeting
