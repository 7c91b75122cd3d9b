#include <algorithm>
#include <cmath>
#include <limits>

#include "legs/retarget/steps.hpp"

// Measures a motion from its frames alone. A sole's slide from one frame to the next is that of the
// stillest corner that touches in both, so rolling is none. Slides add up over a footfall.

namespace tarsus::onto {
namespace {

/// Metres. The corner that was followed stays so unless another is stiller by this much; otherwise
/// the rounding of each frame would add up.
constexpr double kStillerBy = 2e-6;

/// Failing any corner that touches in both frames, that of the one that is now lowest.
Vec3d slide_between(const Sole& sole, const Transformd& before, const Transformd& now,
                    std::size_t& followed) {
  const auto slide_of = [&](const Corner& corner) {
    return (transform_point(now, corner.centre.offset) -
            transform_point(before, corner.centre.offset)) *
           Vec3d{1, 1, 0};
  };
  const auto touches = [](const Transformd& frame) {
    return [up = rotate(conjugate(frame.rotation), kUpward), &frame](const Corner& corner) {
      return frame.translation.z + dot(corner.centre.offset, up) - corner.radius <
             kContactTolerance;
    };
  };
  const auto touched_before = touches(before);
  const auto touches_now = touches(now);
  std::size_t stillest = sole.lowest(now.rotation);
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < sole.corners.size(); ++i) {
    if (!touched_before(sole.corners[i]) || !touches_now(sole.corners[i])) continue;
    const double own = length(slide_of(sole.corners[i])) - (i == followed ? kStillerBy : 0);
    if (own >= least) continue;
    least = own;
    stillest = i;
  }
  followed = stillest;
  return slide_of(sole.corners[stillest]);
}

void measure_joints(const Robot& robot, const RobotFrame* before, const RobotFrame& frame,
                    MotionMeasures& measures) {
  for (std::size_t i = 0; i < frame.angles.size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    const auto name = [&] { return joint.name; };
    const double angle = frame.angles[i];
    keep_worst(measures.past_limit, std::max(joint.range.lower - angle, angle - joint.range.upper),
               frame.time, name);
    if (before == nullptr) continue;
    const double speed = std::abs(angle - before->angles[i]) / (frame.time - before->time);
    keep_worst(measures.speed, speed / joint.max_speed, frame.time, name);
  }
  for (const Leg& leg : robot.legs()) {
    if (!leg.linkage_range) continue;
    const std::size_t knee = leg.joints[leg.linked_knee];
    const double bend = frame.angles[knee] - frame.angles[leg.joints[leg.linked_knee - 1]];
    keep_worst(measures.past_limit,
               std::max(leg.linkage_range->lower - bend, bend - leg.linkage_range->upper),
               frame.time, [&] { return robot.joints()[knee].name; });
  }
}

}  // namespace

MotionMeasures measure_frames(const Robot& robot, const Anatomy& anatomy, Solids solids,
                              std::span<const RobotFrame> frames) {
  const auto name_of = [&](const Corner& corner) { return robot.links()[corner.centre.link].name; };
  MotionMeasures measures;
  std::vector<Transformd> links(robot.links().size());
  std::array<Transformd, 4> feet;
  std::array<Vec3d, 4> slid;
  std::array<std::size_t, 4> followed{};
  const RobotFrame* before = nullptr;
  for (const RobotFrame& frame : frames) {
    measure_joints(robot, before, frame, measures);
    robot.place_links(frame.angles, links);
    for (Transformd& link : links) link = frame.body * link;
    for (const Corner& corner : solids.near_floor(links, 0))
      keep_worst(measures.sinking, -corner.height(links), frame.time,
                 [&] { return name_of(corner); });
    for (const Proximity& found : solids.near_pairs(links, 0)) {
      if (-found.gap <= measures.overlap.value) continue;
      keep_worst(measures.overlap, solids.depth_of(found), frame.time,
                 [&] { return name_of(found.corners[0]) + " and " + name_of(found.corners[1]); });
    }
    for (std::size_t i = 0; i < anatomy.legs && !frame.planted.empty(); ++i) {
      const Limb& leg = anatomy.limbs[i];
      if (!frame.planted[leg.leg]) continue;
      const Sole& sole = solids.soles()[i];
      const Transformd& foot = links[leg.end.link];
      const Corner& lowest = sole.corners[sole.lowest(foot.rotation)];
      const auto name = [&] { return name_of(lowest); };
      keep_worst(measures.floating, lowest.height(links), frame.time, name);
      const bool holds = before != nullptr && !before->planted.empty() && before->planted[leg.leg];
      slid[i] = holds ? slid[i] + slide_between(sole, feet[i], foot, followed[i]) : Vec3d{};
      keep_worst(measures.sliding, length(slid[i]), frame.time, name);
      feet[i] = foot;
    }
    before = &frame;
  }
  return measures;
}

}  // namespace tarsus::onto
