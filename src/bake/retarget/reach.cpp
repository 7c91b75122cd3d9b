#include "bake/retarget/reach.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/ik/triangle.hpp"

namespace tarsus::retargeting {
namespace {

/// A leg that straightens fully snaps at the knee.
constexpr double kMostExtension = 0.997;
constexpr double kDipSeconds = 0.2;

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
double dip_for(Vec3d to_hip, double reach) {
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

}  // namespace

void reach_feet(std::span<const double> times, const Body& rig, const std::array<LegTrack, 2>& legs,
                std::span<Gesture> gestures) {
  std::vector<double> dips(times.size());
  for (const std::size_t side : kSides) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      const Footing& foot = legs[side].feet[i];
      const double dip =
          dip_for(legs[side].hips[i] - foot.ankle, reach_at(bones_of(rig, side), legs[side], i));
      if (foot.is_down()) dips[i] = std::max(dips[i], dip);
    }
  }
  dips = smooth_cover(times, dips, kDipSeconds);

  for (std::size_t i = 0; i < times.size(); ++i) {
    const Vec3d shift = pull_within_reach(rig, legs, i, kUp * -dips[i]);
    auto& frames = gestures[i].frames;
    gestures[i].pelvis += shift;
    for (const std::size_t side : kSides) {
      const Footing& foot = legs[side].feet[i];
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

}  // namespace tarsus::retargeting
