#pragma once

#include <array>
#include <span>
#include <vector>

#include "legs/retarget/solids.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/legs/retarget.hpp"

// A performance goes onto a robot in three steps. The *reference* is the robot's nearest pose at
// each frame within its limits and speeds, with no thought of contact. The *footwork* plans where
// its feet and its root go so that they meet the floor. The *projection* follows both, frame by
// frame, under hard constraints.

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
};

/// A capture whose markers were swapped has a hand or a foot back to front. The nearer one is to a
/// half turn from straight, or a foot to sideways, the more it is straightened.
[[nodiscard]] Quatd believed_end(const LimbPose& limb, bool is_leg);

/// The most that each joint may move from the frame before, for it to be no flip.
void flip_limits(const Stage& stage, std::size_t frame, std::span<double> steps);
/// The same, within its top speed too.
void step_limits(const Stage& stage, std::size_t frame, std::span<double> steps);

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

/// Also moves the reference's roots to suit.
[[nodiscard]] Footwork plan_footwork(const Stage& stage, std::span<BodyPose> reference);

/// Replaces each pose of the reference with the nearest that keeps the guarantees.
void project(const Stage& stage, const Footwork& footwork, std::span<BodyPose> reference);

[[nodiscard]] MotionMeasures measure_frames(const Robot& robot, const Anatomy& anatomy,
                                            Solids solids, std::span<const RobotFrame> frames);

/// `name` is called only if the value is the worst so far.
template <class Name>
void keep_worst(Worst& worst, double value, double time, const Name& name) {
  if (!(value <= worst.value)) worst = {value, time, name()};
}

[[nodiscard]] inline double angle_between(Vec3d a, Vec3d b) {
  return atan2(length(cross(a, b)), dot(a, b));
}

}  // namespace tarsus::onto
