#include "bake/retarget/planting.hpp"

#include <algorithm>
#include <cmath>

#include "bake/retarget/reach.hpp"

namespace tarsus::retargeting {
namespace {

/// The height of a figure's legs, which contacts are judged by, for each length of its leg bones.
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
bool is_loop(std::span<const Gesture> gestures) {
  const auto is_same = [](Quatd a, Quatd b) { return std::abs(dot(a, b)) > 0.9999; };
  return std::ranges::equal(gestures.front().frames, gestures.back().frames, is_same);
}

/// A long foot that tilted as a short one does would have to be lifted so high that a walk became a
/// march. So, while the leg is under the body, it tilts by as much less as it is longer.
void temper_tilt(const Body& source, const Body& rig, std::size_t side, Vec3d hip, Footing& at) {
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
  if (times.size() < 3 || !is_loop(gestures)) return plant_once(times, traces_, {}, gestures);

  const Vec3d travel = gestures.back().pelvis - gestures.front().pelvis;
  // A walk on the spot is planted on a floor that moves under it.
  const Vec3d velocity =
      length(project_on_plane(travel, kUp)) < rig_.leg / 10
          ? detail::find_implied_velocity(times, traces_, kSizeOverLeg * source_.leg)
          : Vec3d{};

  // With laps before and after it, a loop has no ends at which to come apart.
  const auto laps = static_cast<std::size_t>(std::min(kLapSeconds / times.back(), 8.0)) + 1;
  const std::size_t period = times.size() - 1;
  std::vector<double> long_times;
  std::vector<Gesture> long_gestures;
  Traces long_traces = traces_;
  for (detail::FootTrace& trace : long_traces) trace.positions.clear();
  for (std::size_t i = 0; i <= (2 * laps + 1) * period; ++i) {
    const std::size_t frame = i % period;
    const double lap = std::floor(static_cast<double>(i) / static_cast<double>(period));
    long_times.push_back(lap * times.back() + times[frame]);
    long_gestures.push_back(gestures[frame]);
    long_gestures.back().pelvis += travel * lap;
    for (std::size_t k = 0; k < traces_.size(); ++k)
      long_traces[k].positions.push_back(traces_[k].positions[frame] +
                                         travel * (lap / puppet_.scale()));
  }
  plant_once(long_times, long_traces, velocity, long_gestures);
  for (std::size_t i = 0; i < gestures.size(); ++i) {
    gestures[i] = long_gestures[laps * period + i];
    gestures[i].pelvis -= travel * static_cast<double>(laps);
  }
}

void Planter::plant_once(std::span<const double> times, const Traces& traces, Vec3d velocity,
                         std::span<Gesture> gestures) const {
  std::array<LegTrack, 2> legs;
  PuppetPose pose;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const Vec3d carried = velocity * (puppet_.scale() * times[i]);
    puppet_.pose(gestures[i], pose);
    for (const std::size_t side : kSides) {
      const Vec3d hip =
          legs[side].hips.emplace_back(rig_.point(pose.model, side, kThigh) + carried);
      Footing foot{rig_.point(pose.model, side, kFoot) + carried,
                   gestures[i].frames[role_of(side, kFoot)],
                   gestures[i].frames[role_of(side, kToe)]};
      temper_tilt(source_, rig_, side, hip, foot);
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
    hold_foot(times, rig_.soles[side], rig_.leg, legs[side].feet);
  }
  reach_feet(times, rig_, legs, gestures);
}

}  // namespace tarsus::retargeting
