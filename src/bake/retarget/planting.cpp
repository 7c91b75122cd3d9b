#include "bake/retarget/planting.hpp"

#include <algorithm>

#include "bake/retarget/reach.hpp"

namespace tarsus::retargeting {
namespace {

/// The height of a figure's legs, which contacts are judged by, for each length of its leg bones.
constexpr double kSizeOverLeg = 1.1;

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
bool is_loop(std::span<const Gesture> gestures) {
  const auto is_same = [](Quatd a, Quatd b) { return std::abs(dot(a, b)) > 0.9999; };
  return std::ranges::equal(gestures.front().frames, gestures.back().frames, is_same);
}

}  // namespace

Planter::Planter(const Body& source, const Body& rig, const Puppet& puppet)
    : source_(source), rig_(rig), puppet_(puppet) {
  for (const std::size_t side : kSides) {
    const Sole& sole = source.soles[side];
    traces_[2 * side].standing_height = sole.ankle_height;
    traces_[2 * side + 1].standing_height = sole.ankle_height + sole.ball.y;
  }
}

void Planter::watch(std::span<const Mat4d> source_pose, const Gesture& gesture) {
  for (const std::size_t side : kSides) {
    const Vec3d ankle = source_.point(source_pose, side, kFoot);
    traces_[2 * side].positions.push_back(ankle);
    traces_[2 * side + 1].positions.push_back(
        source_.cast.at(side, kToe) >= 0
            ? source_.point(source_pose, side, kToe)
            : ankle + rotate(gesture.frames[role_of(side, kFoot)], source_.soles[side].ball));
  }
}

void Planter::plant(std::span<const double> times, std::span<Gesture> gestures) const {
  const double size = kSizeOverLeg * source_.leg;
  const Vec3d travel = square_to(gestures.back().pelvis - gestures.front().pelvis, kUp);
  // A walk on the spot is planted on a floor that moves under it.
  const Vec3d velocity = length(travel) < rig_.leg / 10 && is_loop(gestures)
                             ? detail::find_implied_velocity(times, traces_, size)
                             : Vec3d{};
  const auto carried = [&](std::size_t frame) {
    return velocity * (puppet_.scale() * times[frame]);
  };

  std::array<LegTrack, 2> legs;
  PuppetPose pose;
  for (std::size_t i = 0; i < times.size(); ++i) {
    puppet_.pose(gestures[i], pose);
    for (const std::size_t side : kSides) {
      legs[side].hips.push_back(rig_.point(pose.model, side, kThigh) + carried(i));
      legs[side].feet.push_back({rig_.point(pose.model, side, kFoot) + carried(i),
                                 gestures[i].frames[role_of(side, kFoot)],
                                 gestures[i].frames[role_of(side, kToe)]});
      legs[side].spans.push_back(length(legs[side].feet[i].ankle - legs[side].hips[i]));
    }
  }
  for (const std::size_t side : kSides) {
    const std::vector<bool> ankle = frames_down(times, traces_[2 * side], velocity, size);
    const std::vector<bool> ball = frames_down(times, traces_[2 * side + 1], velocity, size);
    for (std::size_t i = 0; i < times.size(); ++i) {
      legs[side].feet[i].ankle_down = ankle[i];
      legs[side].feet[i].ball_down = ball[i];
    }
    hold_foot(times, rig_.soles[side], rig_.leg, is_loop(gestures), legs[side].feet);
  }
  reach_feet(times, rig_, legs, is_loop(gestures), gestures);
}

}  // namespace tarsus::retargeting
