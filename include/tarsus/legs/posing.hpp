#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/legs/collision.hpp"
#include "tarsus/legs/robot.hpp"

// From where the body and the feet should be to joint angles, or to the reason why there are none.

namespace tarsus {

/// The goal of whole-body IK: the body's pose and the feet's positions.
struct PoseGoal {
  /// World from body.
  Transformd body;
  /// In the world, one for each leg. A foot whose target is above the ground bears no weight.
  std::vector<Vec3d> feet;
};

/// A pose as a change from the robot's stance.
struct Posture {
  /// The feet are placed first. The front and back ones swing about their hips, away from the
  /// robot's ends, by `hip_stance`; each femur rises by `leg_stance`, its tibia staying parallel.
  double hip_stance = 0;
  double leg_stance = 0;
  /// Then the body rotates about its origin and shifts, along the world's axes.
  Quatd rotation;
  Vec3d shift;
};

/// Fails if the robot has no stance.
[[nodiscard]] Result<PoseGoal> pose_goal(const Robot& robot, const Posture& posture);

/// Each says what PoseFailure::amount then measures, in metres or radians.
enum class PoseFault : std::uint8_t {
  kBadRequest,       ///< A number is not finite, or there is not one target for each leg.
  kBodyBelowGround,  ///< The depth of the leg's hip.
  kCoxaBelowGround,  ///< The depth of the coxa's end.
  kJointRange,       ///< The angle that the joint would need.
  kFemurTooLong,     ///< The target is too near the coxa's end: by how much.
  kTibiaTooLong,     ///< Likewise.
  kKneeBlocked,      ///< The depth of the knee.
  kTooFewFeet,       ///< The margin. Fewer than three feet are down, and no flat sole.
  kSideInAir,        ///< The margin. No foot is down on the leg's side.
  kOffBalance,       ///< The margin. The feet that are down do not surround the centre of mass.
  kCollision,        ///< The least depth by which two links overlap.
};

/// Why a pose is infeasible.
struct PoseFailure {
  PoseFault fault = PoseFault::kBadRequest;
  /// Legs are judged in order. This is the one at which the pose was lost, if any one was.
  std::optional<std::size_t> leg;
  double amount = 0;
  /// For kJointRange: which of the leg's joints. Alpha, beta and gamma are 0, 1 and 2.
  std::size_t joint = 0;
  /// For kCollision: indices into Robot::links().
  std::array<std::size_t, 2> links{};
};

/// One leg's part of a PoseSolution.
struct PosedLeg {
  /// More than 0 if the leg is in the air, stretched toward a target that is this much too far.
  double shortfall = 0;
  /// Whether it bears weight.
  bool planted = false;
};

/// The joint angles for a PoseGoal, and their static stability.
struct PoseSolution {
  /// If there is one, `angles` must not be sent to a robot.
  std::optional<PoseFailure> failure;
  std::vector<double> angles;
  std::vector<PosedLeg> legs;
  /// In the world.
  Vec3d centre_of_mass;
  /// Of the feet that are down: see stability_margin.
  double margin = 0;
};

/// Whole-body IK: solves poses of one robot, each leg on the branch that it stands on. One for each
/// thread.
class PoseSolver {
 public:
  /// Allocates all that solve() needs.
  explicit PoseSolver(const Robot& robot);
  PoseSolver(PoseSolver&& other) noexcept;
  PoseSolver& operator=(PoseSolver&& other) noexcept;
  ~PoseSolver();

  /// Does not allocate. The result is valid until this solver is next used.
  const PoseSolution& solve(const PoseGoal& goal) noexcept;

  /// A sentence with the leg, the amount and a move of the body that would help, if the pose fails
  /// or a leg falls short. Otherwise empty.
  [[nodiscard]] std::string explain(const PoseGoal& goal);

  /// The goal itself if it has a solution. Otherwise the same with the body moved as little as
  /// a search finds possible for every foot to reach its target. A rotation counts as the distance
  /// that it moves a point as far out as the hips are. Empty if no place for the body is found.
  [[nodiscard]] std::optional<PoseGoal> nearest(const PoseGoal& goal);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

/// For programs and logs: "ok", "ok-air", "body-below-ground", "coxa-below-ground", "alpha-range",
/// "beta-range", "gamma-range", "joint-range", "femur-too-long", "tibia-too-long", "blocked",
/// "too-few-feet", "no-support-left", "no-support-right", "no-support", "collision" or
/// "bad-request".
[[nodiscard]] std::string_view outcome_name(const Robot& robot,
                                            const PoseSolution& solution) noexcept;

}  // namespace tarsus
