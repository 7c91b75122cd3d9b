#include "tarsus/legs/design.hpp"

#include <cmath>
#include <utility>

#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

constexpr std::array<const char*, 3> kPartNames{"coxa", "femur", "tibia"};

/// One of a leg's three joints, and the part that it moves, from the joint to the next.
struct LegPart {
  const char* joint;
  Vec3d axis;
  Vec3d extent;
};

std::array<LegPart, 3> parts_of(const LegDesign& leg) {
  const auto [coxa, femur, tibia] = leg.lengths;
  if (leg.kind == LegKind::kSprawling) {
    return {{{"alpha", {0, 0, 1}, {coxa, 0, 0}},
             {"beta", {0, -1, 0}, {femur, 0, 0}},
             {"gamma", {0, -1, 0}, {0, 0, -tibia}}}};
  }
  return {{{"abduction", {1, 0, 0}, {0, leg.mount.y < 0 ? -coxa : coxa, 0}},
           {"hip", {0, 1, 0}, {0, 0, -femur}},
           {"knee", {0, 1, 0}, {0, 0, -tibia}}}};
}

Result<Vec3d> knee_direction(const LegDesign& leg) {
  const bool sprawls = leg.kind == LegKind::kSprawling;
  const Knee knee = leg.knee.value_or(sprawls ? Knee::kUp : Knee::kBackward);
  if (sprawls != (knee == Knee::kUp || knee == Knee::kDown)) {
    return failure(ErrorCode::kBadInput, sprawls ? "a sprawling leg's knee is up or down"
                                                 : "an upright leg's knee is backward or forward");
  }
  if (sprawls) return Vec3d{0, 0, knee == Knee::kUp ? 1.0 : -1.0};
  return Vec3d{knee == Knee::kForward ? 1.0 : -1.0, 0, 0};
}

Result<void> add_designed_leg(const LegDesign& leg, RobotDescription& robot) {
  const Result<Vec3d> knee = knee_direction(leg);
  if (!knee) return failure(knee.error());
  const std::array<LegPart, 3> parts = parts_of(leg);
  Transformd origin{leg.mount, Quatd::from_axis_angle({0, 0, 1}, leg.heading)};
  int parent = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!(i == 0 ? leg.lengths[i] >= 0 : leg.lengths[i] > 0)) {
      return failure(ErrorCode::kBadInput, std::string("the ") + kPartNames[i] + " cannot be " +
                                               format_millimetres(leg.lengths[i]) + " long");
    }
    robot.links.push_back({.name = leg.name + "_" + kPartNames[i],
                           .parent = parent,
                           .origin = origin,
                           .joint = {.name = leg.name + "_" + parts[i].joint,
                                     .kind = JointKind::kRevolute,
                                     .axis = parts[i].axis,
                                     .range = leg.ranges[i],
                                     .max_speed = leg.max_speed,
                                     .max_effort = leg.max_torque,
                                     .channel = leg.channels[i]},
                           .mass = leg.masses[i],
                           .centre_of_mass = parts[i].extent / 2});
    parent = static_cast<int>(robot.links.size()) - 1;
    origin = {parts[i].extent};
  }
  robot.links.push_back({leg.name + "_foot", parent, origin, {.name = leg.name + "_ankle"}});
  robot.feet.push_back({leg.name + "_foot", {}, leg.foot_radius, leg.name, *knee});
  return {};
}

}  // namespace

Result<RobotDescription> describe(const RobotDesign& design) {
  RobotDescription robot{.name = design.name,
                         .stance_height = design.stance_height,
                         .stance_spread = design.stance_spread};
  robot.links.push_back(
      {.name = "body", .mass = design.body_mass, .centre_of_mass = design.body_centre_of_mass});
  for (const LegDesign& leg : design.legs) {
    if (const auto added = add_designed_leg(leg, robot); !added) {
      return failure(added.error().at(leg.name));
    }
  }
  return robot;
}

Result<Robot> build_robot(const RobotDesign& design) {
  return describe(design).and_then(Robot::create);
}

}  // namespace tarsus
