#include "tarsus/legs/design.hpp"

#include <cmath>
#include <initializer_list>
#include <utility>

#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

constexpr std::array<const char*, 4> kPartNames{"coxa", "femur", "tibia", "tarsus"};

/// One of a leg's joints, and the part that it moves, from the joint to the next.
struct LegPart {
  const char* joint;
  Vec3d axis;
  Vec3d extent;
  TarsusDesign build;
};

std::vector<LegPart> parts_of(const LegDesign& leg) {
  const auto [coxa, femur, tibia] = leg.lengths;
  const bool sprawls = leg.kind == LegKind::kSprawling;
  std::vector<LegPart> parts{{"abduction", {1, 0, 0}, {0, leg.mount.y < 0 ? -coxa : coxa, 0}},
                             {"hip", {0, 1, 0}, {0, 0, -femur}},
                             {"knee", {0, 1, 0}, {0, 0, -tibia}}};
  if (sprawls) {
    parts = {{"alpha", {0, 0, 1}, {coxa, 0, 0}},
             {"beta", {0, -1, 0}, {femur, 0, 0}},
             {"gamma", {0, -1, 0}, {0, 0, -tibia}}};
  }
  for (std::size_t i = 0; i < parts.size(); ++i)
    parts[i].build = {leg.lengths[i], leg.ranges[i], leg.masses[i], leg.channels[i], leg.radii[i]};
  if (leg.tarsus) {
    parts.push_back(
        {sprawls ? "delta" : "hock", parts[2].axis, {0, 0, -leg.tarsus->length}, *leg.tarsus});
  }
  return parts;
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
  if (leg.has_two_joints && leg.tarsus)
    return failure(ErrorCode::kBadInput, "a leg of two joints has no tarsus");
  if (leg.linkage_range && !(leg.has_linkage && leg.drives(2))) {
    return failure(
        ErrorCode::kBadInput,
        leg.drives(2)
            ? "`linkage_limits` need `linkage = true`; without a linkage, give `tibia_limits`"
            : "this leg's knee is not driven, so give `femur_limits` instead of `linkage_limits`");
  }
  const std::vector<LegPart> parts = parts_of(leg);
  Transformd origin{leg.mount, Quatd::from_axis_angle({0, 0, 1}, leg.heading)};
  int parent = 0;
  const auto add_link = [&](const char* name, const char* joint, Vec3d axis) -> Link& {
    robot.links.push_back(
        {.name = leg.name + "_" + name,
         .parent = std::exchange(parent, static_cast<int>(robot.links.size())),
         .origin = std::exchange(origin, {}),
         .joint = {.name = leg.name + "_" + joint, .kind = JointKind::kRevolute, .axis = axis}});
    return robot.links.back();
  };
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto& [joint, axis, extent, build] = parts[i];
    if (!(i == 0 ? build.length >= 0 : build.length > 0)) {
      return failure(ErrorCode::kBadInput, std::string("the ") + kPartNames[i] + " cannot be " +
                                               format_millimetres(build.length) + " long");
    }
    if (i == 2 && leg.has_linkage) {
      add_link("crank", "linkage", axis).joint.mimic = {leg.name + "_" + parts[1].joint, -1};
    }
    Link& link = add_link(kPartNames[i], joint, axis);
    link.joint.range = build.range;
    link.joint.max_speed = leg.max_speed;
    link.joint.max_effort = leg.max_torque;
    link.joint.channel = build.channel;
    if (!leg.drives(i)) link.joint = {.name = link.joint.name};
    if (i == 2) link.linkage_range = leg.linkage_range;
    link.mass = build.mass;
    link.centre_of_mass = extent / 2;
    if (build.radius != 0) link.shapes = {{{Vec3d{}, extent}, build.radius}};
    origin = {extent};
  }
  robot.links.push_back({leg.name + "_foot", parent, origin, {.name = leg.name + "_ankle"}});
  if (const double radius = parts.back().build.radius; radius != 0 && leg.foot_radius > radius) {
    robot.links.back().shapes = {{{Vec3d{}}, leg.foot_radius}};
  }
  robot.feet.push_back({leg.name + "_foot", {}, leg.foot_radius, leg.name, *knee});
  return {};
}

ConvexShape shape_of(const ShapeDesign& design) {
  const ConvexShape box = design.size == Vec3d{} ? ConvexShape{{Vec3d{}}} : box_shape(design.size);
  ConvexShape swept{.radius = design.radius};
  for (const Vec3d corner : box.points) {
    swept.points.push_back(design.from + corner);
    if (design.to != design.from) swept.points.push_back(design.to + corner);
  }
  return swept;
}

constexpr std::array<std::string_view, 3> kPresetNames{"hexapod", "quadruped", "octopod"};

/// A left leg, which has a mirror image.
struct PresetPair {
  const char* name;
  double x;
  double y;
  double heading_degrees;
};

constexpr JointRange degree_range(double lower, double upper) {
  return {lower * kDegree, upper * kDegree};
}

/// Left legs from front to back, then right ones. Channels count up in that order.
RobotDesign symmetric_design(std::string_view name, double body_mass, LegDesign leg,
                             std::initializer_list<PresetPair> pairs) {
  // A standard-size hobby servo: 15 kg cm, and 0.14 s for 60 degrees.
  leg.max_speed = 420 * kDegree;
  leg.max_torque = 1.5;
  RobotDesign design{.name = std::string(name), .body_mass = body_mass};
  int channel = 0;
  for (const double side : {1.0, -1.0}) {
    for (const PresetPair& pair : pairs) {
      leg.name = std::string(side > 0 ? "left_" : "right_") + pair.name;
      leg.mount = {pair.x, side * pair.y, 0};
      leg.heading = side * pair.heading_degrees * kDegree;
      leg.channels = {channel, channel + 1, channel + 2};
      channel += 3;
      design.legs.push_back(leg);
    }
  }
  return design;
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
  for (const ShapeDesign& shape : design.shapes) {
    const Result<std::size_t> link = find_link_among(robot.links, shape.link);
    if (!link) return failure(link.error());
    robot.links[*link].shapes.push_back(shape_of(shape));
  }
  for (const auto& pair : design.may_touch) {
    if (const auto allowed = let_touch(pair, robot); !allowed) return failure(allowed.error());
  }
  return robot;
}

Result<void> let_touch(const std::array<std::string, 2>& links, RobotDescription& robot) {
  const Result<std::size_t> first = find_link_among(robot.links, links[0]);
  if (!first) return failure(first.error());
  return find_link_among(robot.links, links[1]).map([&](std::size_t /*second*/) {
    robot.links[*first].may_touch.push_back(links[1]);
  });
}

Result<Robot> build_robot(const RobotDesign& design) {
  return describe(design).and_then(Robot::create);
}

std::span<const std::string_view> robot_preset_names() noexcept { return kPresetNames; }

std::optional<RobotDesign> robot_preset(std::string_view name) {
  const LegDesign sprawling{
      .lengths = {0.045, 0.08, 0.13},
      .ranges = {degree_range(-60, 60), degree_range(-90, 90), degree_range(-75, 90)},
      .masses = {0.07, 0.03, 0.07}};
  if (name == "hexapod") {
    return symmetric_design(
        name, 0.9, sprawling,
        {{"front", 0.11, 0.06, 45}, {"middle", 0, 0.09, 90}, {"back", -0.11, 0.06, 135}});
  }
  if (name == "octopod") {
    return symmetric_design(name, 1.2, sprawling,
                            {{"front", 0.15, 0.06, 40},
                             {"second", 0.055, 0.09, 75},
                             {"third", -0.055, 0.09, 105},
                             {"back", -0.15, 0.06, 140}});
  }
  if (name == "quadruped") {
    const LegDesign upright{
        .kind = LegKind::kUpright,
        .lengths = {0.05, 0.11, 0.11},
        .ranges = {degree_range(-45, 45), degree_range(-60, 120), degree_range(-160, 0)},
        .masses = {0.07, 0.08, 0.03}};
    return symmetric_design(name, 1.1, upright,
                            {{"front", 0.12, 0.045, 0}, {"back", -0.12, 0.045, 0}});
  }
  return std::nullopt;
}

}  // namespace tarsus
