#include "tarsus/legs/move.hpp"

#include <string>

#include "legs/walk/motion.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/support.hpp"

// Each number follows a quintic Hermite spline with no acceleration at the keys, and the monotone
// slopes of Fritsch and Butland (1984). Every frame is solved as a pose, and the frames together
// are checked by the joints' speeds and by the zero moment point of a point mass.

namespace tarsus {
namespace {

namespace walk = detail::walk;
using detail::kZUp;
using detail::without_z;

// Spans: how high a foot is when it has quite left the gait, and how far one that is down may
// creep.
constexpr double kClearOfGait = 0.15;
constexpr double kMostSlide = 0.002;

double slope_between(double before, double after) {
  return before * after > 0 ? 2 * before * after / (before + after) : 0;
}

/// `part` gives a vector of a key. Requires two keys or more, and a time among them.
template <class Part>
Vec3d spline_at(std::span<const MoveKey> keys, bool loops, double time, const Part& part) {
  const std::size_t spans = keys.size() - 1;
  const auto later = std::ranges::upper_bound(keys.first(spans), time, {}, &MoveKey::time);
  const auto i = static_cast<std::size_t>(later - keys.begin()) - 1;
  const auto chord = [&](std::size_t at) {
    return (part(keys[at + 1]) - part(keys[at])) / (keys[at + 1].time - keys[at].time);
  };
  const Vec3d own = chord(i);
  const Vec3d before = i > 0 || loops ? chord((i + spans - 1) % spans) : Vec3d{};
  const Vec3d after = i + 1 < spans || loops ? chord((i + 1) % spans) : Vec3d{};
  const double seconds = keys[i + 1].time - keys[i].time;
  const double t = (time - keys[i].time) / seconds;
  const double u = 1 - t;
  Vec3d value = part(keys[i]);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    value[axis] += seconds * (own[axis] * walk::minimum_jerk(t) +
                              slope_between(before[axis], own[axis]) * t * u * u * u * (1 + 3 * t) -
                              slope_between(own[axis], after[axis]) * u * t * t * t * (1 + 3 * u));
  }
  return value;
}

Result<std::vector<MoveKey>> keys_from_zero(const Robot& robot, const Move& move) {
  const std::size_t legs = robot.legs().size();
  std::vector<MoveKey> keys = move.keys;
  if (keys.empty() || keys.front().time != 0)
    keys.insert(keys.begin(), {.feet = std::vector<Vec3d>(legs)});
  const auto is_no_later = [](const MoveKey& a, const MoveKey& b) { return !(b.time > a.time); };
  if (keys.size() < 2 || std::ranges::adjacent_find(keys, is_no_later) != keys.end())
    return failure(ErrorCode::kBadInput, "a move needs keys after 0 s, in order of time");
  if (std::ranges::any_of(keys, [&](const MoveKey& key) { return key.feet.size() != legs; }))
    return failure(ErrorCode::kBadInput, "a key needs a place for each leg's foot");
  const MoveKey& first = keys.front();
  const MoveKey& last = keys.back();
  if (move.loops &&
      (first.shift != last.shift || first.tilt != last.tilt || first.feet != last.feet))
    return failure(ErrorCode::kBadInput, "a move that loops must end as it begins");
  return keys;
}

class Performer {
 public:
  Performer(const Robot& robot, std::span<const MoveKey> keys, bool loops)
      : robot_(robot),
        keys_(keys),
        loops_(loops),
        solver_(robot),
        checker_(robot),
        placed_(robot.links().size()),
        landed_(robot.legs().size()) {}

  /// Adds the move to the next frame. Returns what is wrong with that pose, if anything is.
  std::string perform(const RobotFrame& plain) {
    const PoseGoal goal = goal_for(plain);
    const PoseSolution& solution = solver_.solve(goal);
    const auto falls_short = [](const PosedLeg& leg) { return leg.shortfall > 0; };
    if (solution.failure || std::ranges::any_of(solution.legs, falls_short))
      return solver_.explain(goal);
    RobotFrame& frame = frames.emplace_back(RobotFrame{plain.time, solution.angles, goal.body});
    for (const PosedLeg& leg : solution.legs) frame.planted.push_back(leg.planted);
    centres_.push_back(solution.centre_of_mass);
    const std::string fault = check_feet(goal.feet);
    if (haste.empty() && frames.size() > 1) {
      haste = check_joints();
      if (haste.empty() && frames.size() > 2) haste = check_momentum();
      haste_time = plain.time;
    }
    feet_ = goal.feet;
    return fault;
  }

  std::vector<RobotFrame> frames;
  /// The first fault between frames. It is told last, since a leg that stretches toward what it
  /// cannot reach is also too quick.
  std::string haste;
  double haste_time = 0;

 private:
  PoseGoal goal_for(const RobotFrame& plain) {
    const double end = keys_.back().time;
    const double time = loops_ ? plain.time - end * std::floor(plain.time / end) : plain.time;
    const auto now = [&](const auto& part) {
      return spline_at(keys_, loops_, std::clamp(time, 0.0, end), part);
    };
    const Vec3d shift = now([](const MoveKey& key) { return key.shift; });
    const Vec3d tilt = now([](const MoveKey& key) { return key.tilt; });
    const walk::Posture change{{shift.z, tilt.x, tilt.y}, {shift.x, shift.y, tilt.z}};
    PoseGoal goal{plain.body * walk::postured(robot_, change)};

    const Vec3d ahead = normalized(without_z(rotate(plain.body.rotation, robot_.forward())));
    const auto in_world = [&](Vec3d v) {
      return ahead * v.x + cross(kZUp, ahead) * v.y + kZUp * v.z;
    };
    robot_.place_links(plain.angles, placed_);
    for (std::size_t i = 0; i < robot_.legs().size(); ++i) {
      const Leg& leg = robot_.legs()[i];
      Vec3d stepping = transform_point(plain.body, placed_[leg.tip].translation);
      if (plain.planted[i]) stepping.z = leg.foot_radius;
      const Vec3d stance = robot_.stance()->feet[i];
      const Vec3d home = without_z(plain.body.translation) +
                         in_world({dot(stance, robot_.forward()),
                                   dot(stance, cross(kZUp, robot_.forward())), leg.foot_radius});
      const Vec3d offset = now([&](const MoveKey& key) { return key.feet[i]; });
      const double away = std::clamp(offset.z / (kClearOfGait * leg.span), 0.0, 1.0);
      goal.feet.push_back(lerp(stepping, home, walk::minimum_jerk(away)) + in_world(offset));
    }
    return goal;
  }

  std::string check_feet(std::span<const Vec3d> feet) {
    for (std::size_t i = 0; i < feet.size(); ++i) {
      const Leg& leg = robot_.legs()[i];
      if (feet[i].z < leg.foot_radius - 1e-6) return leg.name + " would be below the ground.";
      if (frames.size() == 1 || !frames[frames.size() - 2].planted[i]) landed_[i] = feet[i];
      if (frames.back().planted[i] && length(feet[i] - landed_[i]) > kMostSlide * leg.span)
        return leg.name + " would slide on the ground. Lift it on its way.";
    }
    return {};
  }

  std::string check_joints() {
    const RobotFrame& before = frames[frames.size() - 2];
    const RobotFrame& frame = frames.back();
    for (std::size_t i = 0; i < frame.angles.size(); ++i) {
      const RobotJoint& joint = robot_.joints()[i];
      const double speed =
          std::abs(frame.angles[i] - before.angles[i]) / (frame.time - before.time);
      if (speed <= joint.max_speed * (1 + 1e-6)) continue;
      return joint.name + " would pass its top speed of " + joint_text(joint, joint.max_speed) +
             " a second. Take more time there.";
    }
    const std::optional<Collision> found = checker_.find_between(before.angles, frame.angles);
    return found ? link_names(robot_, *found) + " would collide." : "";
  }

  /// In the frame before the last.
  std::string check_momentum() {
    const std::size_t at = frames.size() - 2;
    const auto velocity = [&](std::size_t from) {
      return (centres_[from + 1] - centres_[from]) / (frames[from + 1].time - frames[from].time);
    };
    const double seconds = (frames[at + 1].time - frames[at - 1].time) / 2;
    const Vec3d push = (velocity(at) - velocity(at - 1)) / seconds + kZUp * walk::kGravity;
    std::vector<Vec3d> down;
    for (std::size_t i = 0; i < feet_.size(); ++i) {
      if (frames[at].planted[i]) down.push_back(feet_[i]);
    }
    const bool stays_up =
        push.z > 0 && stability_margin(support_polygon(down),
                                       centres_[at] - push * (centres_[at].z / push.z)) >= 0;
    return stays_up ? "" : "the robot's momentum would tip it. Take more time there.";
  }

  const Robot& robot_;
  std::span<const MoveKey> keys_;
  bool loops_;
  PoseSolver solver_;
  CollisionChecker checker_;
  std::vector<Transformd> placed_;
  /// Where each foot last came down, and where it was in the last frame.
  std::vector<Vec3d> landed_;
  std::vector<Vec3d> feet_;
  /// Of mass, in each frame.
  std::vector<Vec3d> centres_;
};

}  // namespace

Result<std::vector<RobotFrame>> add_move(const Robot& robot, const Move& move,
                                         std::span<const RobotFrame> frames) {
  if (!robot.stance()) return failure(robot.stance().error());
  const Result<std::vector<MoveKey>> keys = keys_from_zero(robot, move);
  if (!keys) return failure(keys.error());
  const auto refuse = [](double time, const std::string& fault) {
    return failure(ErrorCode::kNoSolution, "at " + detail::decimals(time, 2) + " s: " + fault);
  };
  Performer performer(robot, *keys, move.loops);
  for (const RobotFrame& frame : frames) {
    if (frame.planted.size() != robot.legs().size())
      return failure(ErrorCode::kInvalidArgument, "the frames must say which feet are planted");
    const std::string fault = performer.perform(frame);
    if (!fault.empty()) return refuse(frame.time, fault);
  }
  if (!performer.haste.empty()) return refuse(performer.haste_time, performer.haste);
  return std::move(performer.frames);
}

}  // namespace tarsus
