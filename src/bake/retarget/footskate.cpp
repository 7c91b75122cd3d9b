#include "bake/retarget/footskate.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "bake/retarget/pose_transfer.hpp"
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
  std::vector<double> spans;
  std::vector<FootSample> feet;
};

/// A leg that straightens fully snaps at the knee.
constexpr double kMostExtension = 0.997;
constexpr double kPelvisDropSeconds = 0.2;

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
  return std::min(most, (most + leg.spans[frame]) / 2);
}

/// How far the hip must come down to reach, as far as coming down helps.
double pelvis_drop_for(Vec3d to_hip, double reach) {
  const double across = std::min(length(project_on_plane(to_hip, kUp)), 0.8 * reach);
  return std::max(0.0, to_hip.y - std::sqrt(reach * reach - across * across));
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

/// Bends the legs of the poses so that their feet are as in the tracks. Moves the pelvis,
/// smoothly, wherever a foot that is down would be out of reach.
void reach_feet(std::span<const double> times, const Body& rig, const std::array<LegTrack, 2>& legs,
                std::span<NeutralPose> neutrals) {
  std::vector<double> drops(times.size());
  for (const std::size_t side : kSides) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      const FootSample& foot = legs[side].feet[i];
      const double drop = pelvis_drop_for(legs[side].hips[i] - foot.ankle,
                                          reach_at(bones_of(rig, side), legs[side], i));
      if (foot.is_down()) drops[i] = std::max(drops[i], drop);
    }
  }
  drops = smooth_envelope(times, drops, kPelvisDropSeconds);

  for (std::size_t i = 0; i < times.size(); ++i) {
    const Vec3d shift = pull_within_reach(rig, legs, i, kUp * -drops[i]);
    auto& frames = neutrals[i].frames;
    neutrals[i].pelvis += shift;
    for (const std::size_t side : kSides) {
      const FootSample& foot = legs[side].feet[i];
      const LegBones bones = bones_of(rig, side);
      Vec3d to_ankle = foot.ankle - legs[side].hips[i] - shift;
      if (!foot.is_down())
        to_ankle *= std::min(1.0, reach_at(bones, legs[side], i) / length(to_ankle));
      bend_leg(bones, to_ankle, frames[role_of(side, kThigh)], frames[role_of(side, kShin)]);
      frames[role_of(side, kFoot)] = foot.foot;
      frames[role_of(side, kToe)] = foot.toe;
    }
  }
}

/// The height of a character's legs, which contacts are judged by, for each length of its leg
/// bones.
constexpr double kSizeOverLeg = 1.1;
/// Farther than anything that planting does reaches in time.
constexpr double kLapSeconds = 1.5;
/// Feet that differ by less than this, for the length of their legs, count as alike.
constexpr double kUsualSpread = 1.25;

std::vector<bool> frames_down(std::span<const double> times, const detail::FootTrace& trace,
                              Vec3d velocity, double size) {
  std::vector<bool> down(times.size());
  for (const Contact& contact : detail::find_contacts(times, trace, velocity, size)) {
    auto at = std::ranges::lower_bound(times, contact.begin);
    for (; at != times.end() && *at <= contact.end; ++at) down[at - times.begin()] = true;
  }
  return down;
}

/// Whether the clip ends in the pose that it began with, wherever it has got to.
bool is_loop(std::span<const NeutralPose> neutrals) {
  const auto is_same = [](Quatd a, Quatd b) { return std::abs(dot(a, b)) > 0.9999; };
  return std::ranges::equal(neutrals.front().frames, neutrals.back().frames, is_same);
}

/// A long foot that tilted as a short one does would have to be lifted so high that a walk became a
/// march. So, while the leg is under the body, it tilts by as much less as it is longer.
void reduce_tilt(const Body& source, const Body& rig, std::size_t side, Vec3d hip, FootSample& at) {
  const auto foot_over_leg = [&](const Body& body) {
    const Sole& sole = body.soles[side];
    return (length(sole.ball) + sole.tip.z / 2) / body.leg;
  };
  const double kept = std::min(1.0, kUsualSpread * foot_over_leg(source) / foot_over_leg(rig));
  const double is_under = detail::smoothstep(((hip.y - at.ankle.y) / rig.leg - 0.3) / 0.3);
  for (Quatd* frame : {&at.foot, &at.toe}) {
    // Near upside down, no way back to level is the nearest.
    const double is_upright = detail::smoothstep(2 * (rotate(*frame, kUp).y + 0.9));
    *frame = slerp(*frame, aimed(*frame, kUp, kUp), (1 - kept) * is_under * is_upright);
  }
}

}  // namespace

FootskateCleanup::FootskateCleanup(const Body& source, const Body& rig,
                                   const PoseTransfer& transfer)
    : source_(source), rig_(rig), transfer_(transfer) {
  for (const std::size_t side : kSides) {
    const Sole& sole = source.soles[side];
    traces_[2 * side].standing_height = sole.ankle_height;
    traces_[2 * side + 1].standing_height = sole.ankle_height + sole.ball.y;
  }
}

void FootskateCleanup::record(std::span<const Mat4d> source_pose, const NeutralPose& neutral) {
  for (const std::size_t side : kSides) {
    const Vec3d ankle = source_.point(source_pose, side, kFoot);
    traces_[2 * side].positions.push_back(ankle);
    traces_[2 * side + 1].positions.push_back(
        source_.role_map.at(side, kToe) >= 0
            ? source_.point(source_pose, side, kToe)
            : ankle + rotate(neutral.frames[role_of(side, kFoot)], source_.soles[side].ball));
  }
}

void FootskateCleanup::plant(std::span<const double> times, std::span<NeutralPose> neutrals) const {
  if (times.size() < 3 || !is_loop(neutrals)) return plant_once(times, traces_, {}, neutrals);

  const Vec3d travel = neutrals.back().pelvis - neutrals.front().pelvis;
  const std::array<detail::LegTrace, 2> legs{{{traces_[0], traces_[1]}, {traces_[2], traces_[3]}}};
  // A walk on the spot is planted on a floor that moves under it.
  const Vec3d velocity =
      length(project_on_plane(travel, kUp)) < rig_.leg / 10
          ? detail::find_implied_velocity(times, legs, kSizeOverLeg * source_.leg)
          : Vec3d{};

  // With laps before and after it, a loop has no ends at which to come apart.
  const auto laps = static_cast<std::size_t>(std::min(kLapSeconds / times.back(), 8.0)) + 1;
  const std::size_t period = times.size() - 1;
  std::vector<double> long_times;
  std::vector<NeutralPose> long_neutrals;
  Traces long_traces = traces_;
  for (detail::FootTrace& trace : long_traces) trace.positions.clear();
  for (std::size_t i = 0; i <= (2 * laps + 1) * period; ++i) {
    const std::size_t frame = i % period;
    const double lap = std::floor(static_cast<double>(i) / static_cast<double>(period));
    long_times.push_back(lap * times.back() + times[frame]);
    long_neutrals.push_back(neutrals[frame]);
    long_neutrals.back().pelvis += travel * lap;
    for (std::size_t k = 0; k < traces_.size(); ++k)
      long_traces[k].positions.push_back(traces_[k].positions[frame] +
                                         travel * (lap / transfer_.scale()));
  }
  plant_once(long_times, long_traces, velocity, long_neutrals);
  for (std::size_t i = 0; i < neutrals.size(); ++i) {
    neutrals[i] = long_neutrals[laps * period + i];
    neutrals[i].pelvis -= travel * static_cast<double>(laps);
  }
}

void FootskateCleanup::plant_once(std::span<const double> times, const Traces& traces,
                                  Vec3d velocity, std::span<NeutralPose> neutrals) const {
  std::array<LegTrack, 2> legs;
  RigPose pose;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Vec3d carried = velocity * (transfer_.scale() * times[i]);
    transfer_.pose(neutrals[i], pose);
    for (const std::size_t side : kSides) {
      const Vec3d hip =
          legs[side].hips.emplace_back(rig_.point(pose.model, side, kThigh) + carried);
      FootSample foot{rig_.point(pose.model, side, kFoot) + carried,
                      neutrals[i].frames[role_of(side, kFoot)],
                      neutrals[i].frames[role_of(side, kToe)]};
      reduce_tilt(source_, rig_, side, hip, foot);
      legs[side].spans.push_back(length(foot.ankle - hip));
      legs[side].feet.push_back(foot);
    }
  }
  const double size = kSizeOverLeg * source_.leg;
  for (const std::size_t side : kSides) {
    const std::vector<bool> ankle = frames_down(times, traces[2 * side], velocity, size);
    const std::vector<bool> ball = frames_down(times, traces[2 * side + 1], velocity, size);
    for (std::size_t i = 0; i < times.size(); ++i) {
      legs[side].feet[i].ankle_down = ankle[i];
      legs[side].feet[i].ball_down = ball[i];
    }
    lock_foot(times, rig_.soles[side], rig_.leg, legs[side].feet);
  }
  reach_feet(times, rig_, legs, neutrals);
}

}  // namespace tarsus::retargeting
