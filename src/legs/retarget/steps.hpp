#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "legs/retarget/solids.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/legs/retarget.hpp"

// A performance goes onto a robot in three steps. The *reference* is the robot's nearest pose at
// each frame within its limits and speeds, with no thought of contact. The *footwork* plans where
// its feet and its root go so that they meet the floor. The *projection* follows both, frame by
// frame, under hard constraints. It cannot see ahead, so it is run again with the root held to a
// smoothed copy of its own path.

namespace tarsus::onto {

/// What every step works on.
struct Stage {
  const Robot& robot;
  const Anatomy& anatomy;
  WholeBodySolver& solver;
  Solids& solids;
  /// Seconds between frames.
  double interval = 0;
  /// How many of the anatomy's limbs the performance moves.
  std::size_t limbs = 0;
  bool moves_head = false;
  /// The performance's time at each frame, and its pose at the robot's size.
  std::vector<double> times;
  std::vector<PerformancePose> poses;
  /// For each frame and each of the anatomy's legs.
  std::vector<std::array<bool, 4>> down;
  /// For each frame and each limb: whether its knee or its hand is on the floor.
  std::vector<std::array<bool, 4>> supported;
};

/// A capture whose markers were swapped has a hand or a foot back to front. The nearer one is to a
/// half turn from straight, or a foot to sideways, the more it is straightened.
[[nodiscard]] Quatd believed_end(const LimbPose& limb, bool is_leg);

[[nodiscard]] inline double top_speed(const RobotJoint& joint) {
  return std::isinf(joint.max_speed) ? kAssumedTopSpeed : joint.max_speed;
}

/// The most that each joint may move from the frame before, for it to be no flip.
void flip_limits(const Stage& stage, std::size_t frame, std::span<double> steps);
/// The same, within its top speed too.
void step_limits(const Stage& stage, std::size_t frame, std::span<double> steps);

/// Keeps the root's step from `before` to no flip. Both it and the paths below have the position of
/// Anatomy::root, and the rotation of the pelvis's link.
void limit_root(const Stage& stage, std::size_t frame, const Transformd& before, BodyGoal& goal);
[[nodiscard]] Transformd root_of(const Anatomy& anatomy, std::span<const Transformd> links);

/// A root at each frame, and the rotation of the robot's first link if that is its chest.
struct RootPath {
  std::vector<Transformd> roots;
  std::vector<Quatd> chests;
};
[[nodiscard]] RootPath root_path(const Stage& stage, std::span<const BodyPose> poses);
/// The source's path, with the smooth part of this one's departure from it.
[[nodiscard]] RootPath steadied(const Stage& stage, RootPath path);
/// The most that it accelerates beyond the source's, as a fraction of what shows as a jerk.
[[nodiscard]] double root_jerk(const Stage& stage, const RootPath& path);
/// The largest step, as a fraction of the most that is no flip.
[[nodiscard]] Worst root_flip(const Stage& stage, std::span<const Transformd> path);

/// Each joint's range, a little within its limits so that no rounding takes it out.
[[nodiscard]] std::vector<JointRange> safe_ranges(const Robot& robot);
[[nodiscard]] std::vector<DifferenceConstraint> linkage_limits(const Robot& robot);

struct Reference {
  std::vector<BodyPose> poses;
  /// For each frame, the highest fraction of a top speed that the step to it asks for.
  std::vector<double> haste;
  Worst speed_asked;
};

[[nodiscard]] Reference follow(const Stage& stage);

/// One foot at one frame.
struct FootPlan {
  /// Of its link.
  Quatd rotation;
  Vec3d ankle;
  /// 1 while it is down, and falling to 0 away from that.
  double nearness = 0;
  /// If it is about to come down: in how many frames, and how high its sole may be now.
  std::size_t lands_in = 0;
  double ceiling = 0;
};
using Footwork = std::vector<std::array<FootPlan, 4>>;

/// Lifts each sole that has no pivot where the source's or the reference's turns on the spot, and
/// returns how often.
std::size_t add_turning_steps(Stage& stage, std::span<const BodyPose> reference);

/// Also moves the reference's roots to suit.
[[nodiscard]] Footwork plan_footwork(const Stage& stage, std::span<BodyPose> reference);

/// A path for the root to keep to, and how many times as much the root then weighs.
struct RootGuide {
  RootPath path;
  double gain = 1;
};

/// For each pose of the reference, the nearest that keeps the guarantees. The guide may be empty.
[[nodiscard]] std::vector<BodyPose> project(const Stage& stage, const Footwork& footwork,
                                            std::span<const BodyPose> reference,
                                            const RootGuide& guide);

/// How far a part has slid since it came down: the most that any corner has moved while it touched,
/// or the sum of the moves of the stillest one, so that rolling is none.
class SlideMeter {
 public:
  /// For each frame in which the part is down, with the same corners.
  double add(std::span<const Corner> corners, std::span<const Transformd> links);
  void lift() { places_.clear(); }

 private:
  /// Of each corner's lowest point: where it was last, and where it came to touch.
  std::vector<Vec3d> places_;
  std::vector<Vec3d> anchors_;
  Vec3d slid_;
  std::size_t followed_ = 0;
};

/// Sets RobotMotion::support_floating and support_sliding.
void measure_supports(const Stage& stage, std::span<const BodyPose> poses, RobotMotion& motion);

[[nodiscard]] MotionMeasures measure_frames(const Robot& robot, const Anatomy& anatomy,
                                            Solids solids, std::span<const RobotFrame> frames);

/// `name` is called only if the value is the worst so far.
template <class Name>
void keep_worst(Worst& worst, double value, double time, const Name& name) {
  if (!(value <= worst.value)) worst = {value, time, name()};
}

/// A first-order filter, forwards and backwards, twice.
void smooth(std::span<Vec3d> values, double frames);

/// Near enough to the angle, for the small ones between frames.
[[nodiscard]] inline double turn_between(Quatd a, Quatd b) {
  return 2 * length((a * conjugate(b)).xyz());
}

[[nodiscard]] inline double twist_about_up(Quatd turn) {
  return 2 * atan2(turn.w < 0 ? -turn.z : turn.z, std::abs(turn.w));
}

[[nodiscard]] inline double angle_between(Vec3d a, Vec3d b) {
  return atan2(length(cross(a, b)), dot(a, b));
}

}  // namespace tarsus::onto
