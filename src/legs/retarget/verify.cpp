#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "legs/retarget/steps.hpp"

// Measures a motion from its frames alone.

namespace tarsus::onto {
namespace {

/// Metres. The corner that was followed stays so unless another is stiller by this much; otherwise
/// the rounding of each frame would add up.
constexpr double kStillerBy = 2e-6;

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
    keep_worst(measures.speed, speed / top_speed(joint), frame.time, name);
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

double SlideMeter::add(std::span<const Corner> corners, std::span<const Transformd> links) {
  const bool lands = places_.empty();
  places_.resize(corners.size());
  anchors_.resize(corners.size());
  double rubbed = 0;
  // Of the corners that touch in both frames the stillest, or failing those the lowest.
  std::pair<bool, double> least{true, std::numeric_limits<double>::infinity()};
  std::size_t stillest = 0;
  Vec3d slide;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3d place = point_at(links, corners[i].centre) - kUpward * corners[i].radius;
    const Vec3d before = std::exchange(places_[i], place);
    const Vec3d move = (place - before) * Vec3d{1, 1, 0};
    const bool is_held = !lands && std::max(place.z, before.z) < kContactTolerance;
    if (is_held) {
      rubbed = std::max(rubbed, length((place - anchors_[i]) * Vec3d{1, 1, 0}));
    } else {
      anchors_[i] = place;
    }
    const std::pair own{!is_held,
                        is_held ? length(move) - (i == followed_ ? kStillerBy : 0) : place.z};
    if (own >= least) continue;
    least = own;
    stillest = i;
    slide = move;
  }
  followed_ = stillest;
  slid_ = lands ? Vec3d{} : slid_ + slide;
  return std::max(rubbed, length(slid_));
}

void measure_supports(const Stage& stage, std::span<const BodyPose> poses, RobotMotion& motion) {
  for (std::size_t limb = 0; limb < stage.limbs; ++limb) {
    const std::span<const Corner> corners = stage.solids.support(limb);
    SlideMeter slide;
    for (std::size_t i = 0; i < poses.size(); ++i) {
      if (!stage.supported[i][limb]) {
        slide.lift();
        continue;
      }
      const std::span<const Transformd> links = stage.solver.place(poses[i]);
      const Corner& lowest = lowest_of(corners, links);
      const auto name = [&] { return stage.robot.links()[lowest.centre.link].name; };
      const double time = static_cast<double>(i) * stage.interval;
      keep_worst(motion.support_floating, lowest.height(links), time, name);
      keep_worst(motion.support_sliding, slide.add(corners, links), time, name);
    }
  }
}

MotionMeasures measure_frames(const Robot& robot, const Anatomy& anatomy, Solids solids,
                              std::span<const RobotFrame> frames) {
  const auto name_of = [&](const Corner& corner) { return robot.links()[corner.centre.link].name; };
  MotionMeasures measures;
  std::vector<Transformd> links(robot.links().size());
  std::array<SlideMeter, 4> slides;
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
      if (before == nullptr || before->planted.empty() || !before->planted[leg.leg])
        slides[i].lift();
      keep_worst(measures.sliding, slides[i].add(sole.corners, links), frame.time, name);
    }
    before = &frame;
  }
  return measures;
}

}  // namespace tarsus::onto
