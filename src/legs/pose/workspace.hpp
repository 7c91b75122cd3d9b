#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/legs/posing.hpp"

namespace tarsus {
namespace detail {

/// How one leg meets its target. Points are in the body's frame.
struct LegFit {
  Vec3d coxa_end;
  Vec3d knee;
  Vec3d foot;
  /// Of a coxa leg: level, and along its coxa.
  Vec3d outward;
  double shortfall = 0;
  /// Without the leg's index.
  std::optional<PoseFailure> failure;
  /// A limit that keeps a leg in the air from pointing straight at its target. That is a failure
  /// only if it leaves the foot underground.
  std::optional<PoseFailure> limit_hit;
};

/// A sprawling leg just as LegDesign describes it. Knowing that much saves all sines and cosines.
struct CoxaLeg {
  Vec3d hip;
  /// Level and of unit length.
  Vec3d heading;
  double coxa = 0;
  double femur = 0;
  double tibia = 0;
  bool knee_up = true;
  std::array<JointRange, 3> ranges;
  std::size_t first_joint = 0;
  /// The leg's mass, shared among hip, coxa's end, knee and foot so as to keep its centre.
  std::array<double, 4> masses{};
};

[[nodiscard]] std::optional<CoxaLeg> recognise_coxa_leg(const Robot& robot, const Leg& leg);

/// Writes the leg's angles and all of `fit`, unless there is a `limit_hit`: then only that.
void fit_coxa_leg(const CoxaLeg& leg, Vec3d target, std::span<double> angles, LegFit& fit) noexcept;

/// For any leg; a sole stays square to `up`. Writes its angles and all of `fit` but the points.
void fit_chain_leg(const Robot& robot, const Leg& leg, const Chain& unlimited, Vec3d target,
                   Vec3d up, std::span<double> angles, LegFit& fit) noexcept;

/// Lengths closer than this fraction of a leg's are the same. Inputs are often rounded.
inline constexpr double kLengthSlack = by_precision(1e-7, 3e-6);

}  // namespace detail

struct PoseSolver::Workspace {
  explicit Workspace(const Robot& posed);

  void fit_legs(const PoseGoal& goal) noexcept;

  /// A pose may have several faults. The hips are judged first; then each leg by itself, and the
  /// support that is left without it; then what only the body's lean puts underground.
  [[nodiscard]] std::optional<PoseFailure> find_failure() const noexcept;
  [[nodiscard]] std::optional<PoseFailure> check_leg(std::size_t leg) const noexcept;
  [[nodiscard]] std::optional<PoseFailure> check_knee(std::size_t leg) const noexcept;
  [[nodiscard]] std::optional<PoseFailure> check_tilt() const noexcept;
  [[nodiscard]] std::optional<PoseFailure> check_collision() noexcept;
  [[nodiscard]] bool is_side_up(Side side, std::size_t last_leg) const noexcept;

  /// Of a point in the body's frame, above the ground.
  [[nodiscard]] double height_of(Vec3d point) const noexcept { return dot(up, point) + height; }

  Robot robot;
  std::span<const Leg> legs;
  std::vector<std::optional<detail::CoxaLeg>> coxa_legs;
  std::vector<Chain> unlimited_chains;
  std::vector<Vec3d> hips;
  /// Whether the robot is only a body and coxa legs, whose fits then give the centre of mass.
  bool plain = false;
  double slack = 0;
  /// How far out the hips are, and the mean span of the legs.
  double body_radius = 0;
  double mean_span = 0;

  /// The world's z in the body's frame, and the body's height, in the last goal.
  Vec3d up;
  double height = 0;
  std::vector<detail::LegFit> fits;
  /// Whether the fits place every link. If not, `placed` does.
  bool has_points = false;
  std::vector<Transformd> placed;
  CollisionChecker checker;
  std::vector<Vec3d> contacts;
  PoseSolution solution;
};

}  // namespace tarsus
