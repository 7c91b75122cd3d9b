#include <algorithm>
#include <array>
#include <cmath>

#include "legs/geometry.hpp"
#include "legs/pose/workspace.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/support.hpp"

// Whole-body IK for a given body pose: solves each leg by itself, then checks ground clearance and
// static stability.

namespace tarsus {
namespace {

// A target this many metres above the ground, or less, is on it.
constexpr double kOnTheGround = 1e-5;

bool is_well_formed(const PoseGoal& goal, std::size_t legs) {
  Vec3d sum = goal.body.translation;
  for (const Vec3d foot : goal.feet) sum += foot;
  return goal.feet.size() == legs && std::isfinite(dot(sum, sum)) &&
         std::abs(dot(goal.body.rotation, goal.body.rotation) - 1) < 0.1;
}

/// 1 if turning anticlockwise takes the foot away from the robot's end, -1 if clockwise does, and
/// 0 for a leg that is at neither end.
double away_from_end(const Robot& robot, const Leg& leg, Vec3d from_middle) {
  const double ahead = dot(from_middle, robot.forward());
  if (leg.side == Side::kMiddle || std::abs(ahead) < 0.05 * leg.span) return 0;
  return (ahead > 0) == (leg.side == Side::kLeft) ? 1 : -1;
}

}  // namespace

PoseSolver::Workspace::Workspace(const Robot& posed)
    : robot(posed),
      legs(robot.legs()),
      plain(robot.mass() > 0 && robot.links().size() == 1 + 4 * legs.size()),
      fits(legs.size()),
      placed(robot.links().size()),
      checker(robot),
      contacts(legs.size()) {
  robot.place_links(robot.rest_angles(), placed);
  coxa_legs.reserve(legs.size());
  for (const Leg& leg : legs) {
    coxa_legs.push_back(detail::recognise_coxa_leg(robot, leg));
    plain = plain && coxa_legs.back();
    unlimited_chains.push_back(leg.chain.without_limits());
    contacts.resize(contacts.size() + leg.sole_corners.size());
    hips.push_back(placed[leg.points[0]].translation);
    body_radius += length(hips.back()) / static_cast<double>(legs.size());
    mean_span += leg.span / static_cast<double>(legs.size());
  }
  body_radius = std::max(body_radius, mean_span / 10);
  slack = detail::kLengthSlack * mean_span;
  solution.angles.assign(robot.rest_angles().begin(), robot.rest_angles().end());
  solution.legs.resize(legs.size());
}

void PoseSolver::Workspace::fit_legs(const PoseGoal& goal) noexcept {
  const Mat3d world_from_body = to_matrix(goal.body.rotation);
  const Mat3d body_from_world = transposed(world_from_body);
  up = body_from_world.column(2);
  height = goal.body.translation.z;

  Vec3d centre;
  has_points = plain;
  std::size_t down = 0;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const Vec3d target = body_from_world * (goal.feet[i] - goal.body.translation);
    detail::LegFit& fit = fits[i];
    const std::optional<detail::CoxaLeg>& leg = coxa_legs[i];
    if (leg) fit_coxa_leg(*leg, target, solution.angles, fit);
    if (leg && !fit.limit_hit) {
      centre += leg->hip * leg->masses[0] + fit.coxa_end * leg->masses[1] +
                fit.knee * leg->masses[2] + fit.foot * leg->masses[3];
    } else {
      fit_chain_leg(robot, legs[i], unlimited_chains[i], target, up, solution.angles, fit);
      has_points = false;
    }
    solution.legs[i] = {fit.shortfall,
                        fit.shortfall == 0 && goal.feet[i].z <= legs[i].foot_radius + kOnTheGround};
    if (solution.legs[i].planted) contacts[down++] = goal.feet[i];
  }

  if (has_points) {
    const Link& body = robot.links().front();
    centre = (centre + body.centre_of_mass * body.mass) / robot.mass();
  } else {
    robot.place_links(solution.angles, placed);
    centre = robot.centre_of_mass(placed);
    for (std::size_t i = 0; i < legs.size(); ++i) {
      const std::span<const std::size_t> points = legs[i].points;
      fits[i].coxa_end = placed[points[1]].translation;
      fits[i].knee = placed[points[legs[i].knee]].translation;
      fits[i].foot = placed[points.back()].translation;
      for (const Vec3d corner : legs[i].sole_corners) {
        const Vec3d point = transform_point(placed[legs[i].tip], corner);
        if (solution.legs[i].planted && height_of(point) < kSoleFlatness * legs[i].span)
          contacts[down++] = world_from_body * point + goal.body.translation;
      }
    }
  }
  solution.centre_of_mass = world_from_body * centre + goal.body.translation;
  solution.margin =
      stability_margin(support_polygon({contacts.data(), down}), solution.centre_of_mass);
}

std::optional<PoseFailure> PoseSolver::Workspace::check_knee(std::size_t leg) const noexcept {
  // A foot that is asked to go into a hollow may take its knee as deep.
  const double z = height_of(fits[leg].knee);
  if (z >= std::min(height_of(fits[leg].foot), 0.0) - slack) return std::nullopt;
  return PoseFailure{PoseFault::kKneeBlocked, leg, -z};
}

std::optional<PoseFailure> PoseSolver::Workspace::check_leg(std::size_t leg) const noexcept {
  const detail::LegFit& fit = fits[leg];
  const std::optional<PoseFailure>& own =
      fit.limit_hit && height_of(fit.foot) < legs[leg].foot_radius - kOnTheGround ? fit.limit_hit
                                                                                  : fit.failure;
  if (own) return PoseFailure{own->fault, leg, own->amount, own->joint};
  return fit.shortfall == 0 && fit.knee.z < fit.foot.z ? check_knee(leg) : std::nullopt;
}

std::optional<PoseFailure> PoseSolver::Workspace::check_tilt() const noexcept {
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (const double z = height_of(fits[i].coxa_end); z < -slack) {
      return PoseFailure{PoseFault::kCoxaBelowGround, i, -z};
    }
  }
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (const std::optional<PoseFailure> failure = check_knee(i)) return failure;
  }
  return std::nullopt;
}

bool PoseSolver::Workspace::is_side_up(Side side, std::size_t last_leg) const noexcept {
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (legs[i].side == side && (i > last_leg || solution.legs[i].planted)) return false;
  }
  return side != Side::kMiddle;
}

std::optional<PoseFailure> PoseSolver::Workspace::find_failure() const noexcept {
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (const double z = height_of(hips[i]); z < -slack) {
      return PoseFailure{PoseFault::kBodyBelowGround, i, -z};
    }
  }
  const bool balanced = solution.margin >= -slack;
  std::size_t left_down = 0;
  for (const Leg& leg : legs) left_down += detail::points_of_support(leg);
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (const std::optional<PoseFailure> failure = check_leg(i)) return failure;
    if (solution.legs[i].planted) continue;
    left_down -= detail::points_of_support(legs[i]);
    if (left_down < 3) return PoseFailure{PoseFault::kTooFewFeet, i, solution.margin};
    if (!balanced && is_side_up(legs[i].side, i)) {
      return PoseFailure{PoseFault::kSideInAir, i, solution.margin};
    }
  }
  if (const std::optional<PoseFailure> failure = check_tilt()) return failure;
  if (left_down < 3) return PoseFailure{PoseFault::kTooFewFeet, {}, solution.margin};
  if (!balanced) return PoseFailure{PoseFault::kOffBalance, {}, solution.margin};
  return std::nullopt;
}

std::optional<PoseFailure> PoseSolver::Workspace::check_collision() noexcept {
  const std::span<LinkFrame> frames = checker.frames();
  for (std::size_t i = 0; has_points && i < legs.size(); ++i) {
    // The links' axes follow from the points, with no sine or cosine.
    const detail::LegFit& fit = fits[i];
    const detail::CoxaLeg& leg = *coxa_legs[i];
    const Vec3d across = cross(detail::kZUp, fit.outward);
    const Vec3d femur = (fit.knee - fit.coxa_end) * (1 / leg.femur);
    const Vec3d tibia = (fit.knee - fit.foot) * (1 / leg.tibia);
    const std::span<LinkFrame> own = frames.subspan(legs[i].points[0], 4);
    own[0] = {Mat3d::from_columns(fit.outward, across, detail::kZUp), leg.hip};
    own[1] = {Mat3d::from_columns(femur, across, cross(femur, across)), fit.coxa_end};
    own[2] = {Mat3d::from_columns(cross(across, tibia), across, tibia), fit.knee};
    own[3] = {own[2].axes, fit.foot};
  }
  for (std::size_t i = 0; !has_points && i < placed.size(); ++i) {
    frames[i] = {to_matrix(placed[i].rotation), placed[i].translation};
  }
  const std::optional<Collision> collision = checker.find(frames);
  if (!collision) return std::nullopt;
  return PoseFailure{
      .fault = PoseFault::kCollision, .amount = collision->depth, .links = collision->links};
}

PoseSolver::PoseSolver(const Robot& robot) : workspace_(std::make_unique<Workspace>(robot)) {}
PoseSolver::PoseSolver(PoseSolver&& other) noexcept = default;
PoseSolver& PoseSolver::operator=(PoseSolver&& other) noexcept = default;
PoseSolver::~PoseSolver() = default;

const PoseSolution& PoseSolver::solve(const PoseGoal& goal) noexcept {
  Workspace& work = *workspace_;
  if (is_well_formed(goal, work.legs.size())) {
    work.fit_legs(goal);
    work.solution.failure = work.find_failure();
    if (!work.solution.failure) work.solution.failure = work.check_collision();
  } else {
    work.solution.failure = PoseFailure{};
  }
  return work.solution;
}

std::string_view outcome_name(const Robot& robot, const PoseSolution& solution) noexcept {
  if (!solution.failure) {
    const auto is_short = [](const PosedLeg& leg) { return leg.shortfall > 0; };
    return std::ranges::any_of(solution.legs, is_short) ? "ok-air" : "ok";
  }
  constexpr std::array<std::string_view, 4> kRanges{"alpha-range", "beta-range", "gamma-range",
                                                    "joint-range"};
  const PoseFailure& failure = *solution.failure;
  switch (failure.fault) {
    case PoseFault::kBodyBelowGround:
      return "body-below-ground";
    case PoseFault::kCoxaBelowGround:
      return "coxa-below-ground";
    case PoseFault::kJointRange:
      return kRanges[std::min<std::size_t>(failure.joint, 3)];
    case PoseFault::kFemurTooLong:
      return "femur-too-long";
    case PoseFault::kTibiaTooLong:
      return "tibia-too-long";
    case PoseFault::kKneeBlocked:
      return "blocked";
    case PoseFault::kTooFewFeet:
      return "too-few-feet";
    case PoseFault::kSideInAir:
      return robot.legs()[*failure.leg].side == Side::kLeft ? "no-support-left"
                                                            : "no-support-right";
    case PoseFault::kOffBalance:
      return "no-support";
    case PoseFault::kCollision:
      return "collision";
    case PoseFault::kBadRequest:
      break;
  }
  return "bad-request";
}

Result<PoseGoal> pose_goal(const Robot& robot, const Posture& posture) {
  if (!robot.stance()) return failure(robot.stance().error());
  const Stance& stance = *robot.stance();
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(stance.angles, placed);
  Vec3d middle;
  for (const Vec3d foot : stance.feet) middle += foot / static_cast<double>(stance.feet.size());

  PoseGoal goal;
  double height = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < stance.feet.size(); ++i) {
    const Leg& leg = robot.legs()[i];
    const Vec3d hip = placed[leg.points[0]].translation;
    Vec3d foot = stance.feet[i];
    if (leg.points.size() > 2) {
      const Transformd& coxa_end = placed[leg.points[1]];
      const Vec3d femur = placed[leg.points[2]].translation - coxa_end.translation;
      const Vec3d axis = rotate(coxa_end.rotation, robot.links()[leg.points[1]].joint.axis);
      const Vec3d raising = cross(axis, femur).z < 0 ? -axis : axis;
      foot += rotate(Quatd::from_axis_angle(raising, posture.leg_stance), femur) - femur;
    }
    const double swing = away_from_end(robot, leg, stance.feet[i] - middle) * posture.hip_stance;
    foot = hip + rotate(Quatd::from_axis_angle(detail::kZUp, swing), foot - hip);
    // Femurs raised so far that the body lies on the ground still leave the targets on it.
    height = std::max({height, leg.foot_radius - foot.z, -hip.z});
    goal.feet.push_back({foot.x, foot.y, leg.foot_radius});
  }
  goal.body = {detail::kZUp * height + posture.shift, posture.rotation};
  return goal;
}

}  // namespace tarsus
