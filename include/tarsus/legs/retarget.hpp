#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tarsus/anim/performance.hpp"
#include "tarsus/ik/whole_body.hpp"
#include "tarsus/legs/recording.hpp"

// A performance as a robot's motion. docs/retargeting-robots.md has the guarantees and the method.

namespace tarsus {

/// A solver whose links and values are the robot's links and angles.
[[nodiscard]] WholeBodySolver whole_body_solver(const Robot& robot);

/// Metres by which a verified motion may sink, float, slide or overlap.
inline constexpr double kContactTolerance = 1e-3;
/// Radians a second, for a joint whose file gives no top speed: about that of a sprinter's knee.
inline constexpr double kAssumedTopSpeed = 20;

/// The worst of one measure over a motion.
struct Worst {
  double value = 0;
  /// Seconds.
  double time = 0;
  /// The joint, the link or the pair of links.
  std::string part;
};

/// Found by forward kinematics of the frames, with no regard to what the solver intended.
struct MotionMeasures {
  /// Radians or metres past a limit.
  Worst past_limit;
  /// As a fraction of the joint's top speed, or of kAssumedTopSpeed.
  Worst speed;
  /// Metres under the floor, of any link.
  Worst sinking;
  /// Metres between a planted sole and the floor.
  Worst floating;
  /// Metres that any point of a planted sole has slid while it touched the floor.
  Worst sliding;
  /// Metres by which two links overlap, other than neighbours and those that do so at rest.
  Worst overlap;
};

struct RobotRetargetOptions {
  /// Frames a second.
  double rate = 30;
  /// Whether to take more time where the performance is too fast for a joint. Otherwise the timing
  /// is kept, and that joint's movement is spread out.
  bool slows = false;
};

struct RobotMotion {
  /// Evenly spaced from 0. A foot is planted while the source's is down, but for `turning_steps`.
  std::vector<RobotFrame> frames;
  /// For each frame, the time of the performance that it shows.
  std::vector<double> source_times;
  MotionMeasures measures;
  /// A joint's step between two frames, as a fraction of the most that is no flip.
  Worst flip;
  /// The same of the root's move or rotation.
  Worst root_flip;
  /// How often a sole with no corner to turn on was lifted, where the source's turns on the spot.
  std::size_t turning_steps = 0;
  /// Metres by which a hand or a knee is above the floor, and slides, while the source's rests on
  /// it. These give way to the guarantees.
  Worst support_floating;
  Worst support_sliding;
  /// The speed that the performance asks of a joint, as a fraction of its top speed.
  Worst speed_asked;
  /// Radians between a bone of a limb and the source's: the mean, and the worst.
  double mean_departure = 0;
  Worst departure;
  /// The same of the line from the hips to the shoulders.
  Worst trunk_departure;
};

/// A robot whose parts and shapes are ready for any number of performances. Immutable; copies are
/// cheap and share one set of data.
class RobotRetargeter {
 public:
  /// Fails with kNoSolution unless the robot stands on two legs with knees, or on four legs. Its
  /// guarantees are about the robot's shapes, so read it with UrdfOptions::exact_hulls.
  /// `drawn` is empty, or RobotFileDetails::drawn_ends: further shapes of each link, which only
  /// meet the floor.
  [[nodiscard]] static Result<RobotRetargeter> create(
      const Robot& robot, std::span<const std::vector<ConvexShape>> drawn = {});

  /// Roles, as in a joint map, each with the name of the link that was found to have it.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> roles() const;

  /// Solves for the root and every joint at each frame, and verifies the result. Fails with
  /// kNoSolution, saying when and where, rather than return one that breaks a guarantee. Time and
  /// memory are linear in the frames.
  [[nodiscard]] Result<RobotMotion> retarget(const Performance& performance,
                                             const RobotRetargetOptions& options = {}) const;

  /// Requires frames of this robot, at rising times.
  [[nodiscard]] MotionMeasures measure(std::span<const RobotFrame> frames) const;

 private:
  struct Data;
  explicit RobotRetargeter(std::shared_ptr<const Data> data) noexcept : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace tarsus
