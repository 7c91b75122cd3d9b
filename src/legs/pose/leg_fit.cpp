#include <algorithm>
#include <cmath>

#include "legs/geometry.hpp"
#include "legs/pose/workspace.hpp"
#include "tarsus/ik/chain.hpp"
#include "tarsus/ik/triangle.hpp"

// IK of one leg, with the reason when it fails: in closed form for a coxa-femur-tibia leg, and
// through its Chain for any other.

namespace tarsus::detail {
namespace {

constexpr double kAngleSlack = by_precision(1e-7, 1e-5);

/// Brings `angle` within `range` if whole turns or rounding are all that keep it out.
bool fit_range(double& angle, JointRange range) {
  if (angle >= range.lower && angle <= range.upper) return true;
  const double within = wrap_into(angle, angle, range);
  if (std::abs(wrap_near(angle, within) - within) > kAngleSlack) return false;
  angle = within;
  return true;
}

PoseFailure too_near(double femur, double tibia, double excess) {
  return {femur > tibia ? PoseFault::kFemurTooLong : PoseFault::kTibiaTooLong, {}, excess};
}

/// The fraction of the way along `part` at which `point` lies, if it lies on that line.
std::optional<double> fraction_along(Vec3d part, Vec3d point) {
  if (point == Vec3d{}) return 0;
  if (part == Vec3d{} || cross(part, point) != Vec3d{}) return std::nullopt;
  return dot(part, point) / dot(part, part);
}

}  // namespace

std::optional<CoxaLeg> recognise_coxa_leg(const Robot& robot, const Leg& leg) {
  if (leg.joints.size() != 3 || leg.points.size() != 4 || leg.tip != leg.points[0] + 3) return {};
  const std::span<const Link> links = robot.links().subspan(leg.points[0], 4);
  const Quatd mount = links[0].origin.rotation;
  CoxaLeg plain{.hip = links[0].origin.translation,
                .heading = rotate(mount, Vec3d{1, 0, 0}),
                .coxa = links[1].origin.translation.x,
                .femur = links[2].origin.translation.x,
                .tibia = -links[3].origin.translation.z,
                .knee_up = cos(robot.rest_angles()[leg.joints[2]]) >= 0,
                .first_joint = leg.joints[0],
                .masses = {0, 0, 0, links[3].mass}};
  if (links[0].parent != 0 || mount.x != 0 || mount.y != 0 || plain.coxa < 0 || plain.femur <= 0 ||
      plain.tibia <= 0 || links[3].centre_of_mass != Vec3d{}) {
    return {};
  }
  const std::array<Vec3d, 3> axes{kZUp, Vec3d{0, -1, 0}, Vec3d{0, -1, 0}};
  const std::array<Vec3d, 3> parts{Vec3d{plain.coxa}, Vec3d{plain.femur}, kZUp * -plain.tibia};
  for (std::size_t i = 0; i < 3; ++i) {
    const std::optional<double> fraction = fraction_along(parts[i], links[i].centre_of_mass);
    if (links[i].joint.kind != JointKind::kRevolute || links[i].joint.axis != axes[i] ||
        links[i + 1].origin != Transformd{parts[i]} || leg.joints[i] != plain.first_joint + i ||
        !fraction) {
      return {};
    }
    plain.ranges[i] = links[i].joint.range;
    plain.masses[i] += links[i].mass * (1 - *fraction);
    plain.masses[i + 1] += links[i].mass * *fraction;
  }
  return plain;
}

void fit_coxa_leg(const CoxaLeg& leg, Vec3d target, std::span<double> angles,
                  LegFit& fit) noexcept {
  const double slack = kLengthSlack * (leg.femur + leg.tibia);
  const Vec3d to_target = target - leg.hip;
  const double radius = length(without_z(to_target));
  // Straight under the hip any heading would do, so the leg keeps its own.
  const Vec3d outward = radius > slack ? without_z(to_target) * (1 / radius) : leg.heading;

  // In the leg's plane, from the coxa's end.
  const double out = radius - leg.coxa;
  const double up = to_target.z;
  const double distance = std::sqrt(out * out + up * up);
  const double shortest = std::abs(leg.femur - leg.tibia);
  const double longest = leg.femur + leg.tibia;
  const double span = std::max(std::clamp(distance, shortest, longest), slack);
  const double aim_out = distance > slack ? out / distance : 0;
  const double aim_up = distance > slack ? up / distance : -1;

  const auto [along, across] = two_bone_knee(leg.femur, leg.tibia, span);
  const double area = leg.knee_up ? across : -across;
  const double knee_out = aim_out * along - aim_up * area;
  const double knee_up = aim_up * along + aim_out * area;
  std::array<double, 3> solved{
      atan2(cross(leg.heading, outward).z, dot(leg.heading, outward)), atan2(knee_up, knee_out),
      atan2(span * span - leg.femur * leg.femur - leg.tibia * leg.tibia, area)};

  fit.outward = outward;
  fit.coxa_end = leg.hip + outward * leg.coxa;
  fit.knee = fit.coxa_end + (outward * knee_out + kZUp * knee_up) * (0.5 / span);
  fit.foot = fit.coxa_end + (outward * aim_out + kZUp * aim_up) * span;
  fit.shortfall = distance > longest + slack ? distance - longest : 0;
  fit.failure.reset();
  fit.limit_hit.reset();
  for (std::size_t i = 0; i < 3; ++i) {
    if (i == 1 && !fit.failure && distance < shortest - slack) {
      fit.failure = too_near(leg.femur, leg.tibia, shortest - distance);
    }
    if (!fit_range(solved[i], leg.ranges[i])) {
      if (!fit.failure) {
        (i == 0 || fit.shortfall == 0 ? fit.failure : fit.limit_hit) =
            PoseFailure{PoseFault::kJointRange, {}, solved[i], i};
      }
      solved[i] = wrap_into(solved[i], solved[i], leg.ranges[i]);
    }
    angles[leg.first_joint + i] = solved[i];
  }
}

void fit_chain_leg(const Robot& robot, const Leg& leg, const Chain& unlimited, Vec3d target,
                   Vec3d up, std::span<double> angles, LegFit& fit) noexcept {
  fit = {};
  const double slack = 10 * kLengthSlack * leg.span;
  LegValues limited(leg, robot.rest_angles());
  if (leg.sole) limited.reach(target, up);
  ChainFit best = leg.chain.follow({target}, limited.span(), kAnyStep, slack / 10);
  if (!best.reached && !leg.chain.has_closed_form()) {
    best = leg.chain.solve({target}, limited.span(), {.tolerance = slack, .restarts = 10});
  }
  limited.store(angles);
  if (best.distance <= slack) return;

  LegValues free(leg, robot.rest_angles());
  const ChainFit unhindered = unlimited.follow({target}, free.span(), kAnyStep, slack);
  std::optional<PoseFailure> limit;
  for (std::size_t i = leg.joints.size(); i-- > 0;) {
    if (fit_range(free.span()[i], leg.chain.ranges()[i])) continue;
    limit = {PoseFault::kJointRange, {}, free.span()[i], i};
  }
  if (unhindered.reached || (limit && limit->joint == 0)) {
    fit.failure = limit;
    if (!limit) free.store(angles);
    return;
  }

  // Even without limits the target is either beyond the leg or inside its fold.
  const auto origin = [&](std::size_t point) {
    Vec3d position;
    for (int link = static_cast<int>(leg.points[point]); link > 0;
         link = robot.links()[link].parent) {
      position = transform_point(robot.local(link, angles), position);
    }
    return position;
  };
  const Vec3d coxa_end = origin(1);
  if (leg.points.size() < 4 ||
      length(target - coxa_end) >= length(unlimited.tip(free.span()).translation - coxa_end)) {
    fit.shortfall = best.distance;
    fit.limit_hit = limit;
    return;
  }
  const double femur = length(origin(leg.knee) - coxa_end);
  fit.failure = too_near(femur, leg.span - femur, unhindered.distance);
}

}  // namespace tarsus::detail
