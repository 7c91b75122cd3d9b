#include "tarsus/legs/robot.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "legs/geometry.hpp"
#include "legs/model/robot_data.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/ik/chain.hpp"
#include "tarsus/legs/support.hpp"

namespace tarsus {
namespace {

using detail::RobotData;

template <class Named>
std::optional<std::size_t> index_by_name(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Named::name);
  if (found == items.end()) return std::nullopt;
  return static_cast<std::size_t>(found - items.begin());
}

/// The index of each foot's link, after adding one for each foot that has an offset.
Result<std::vector<std::size_t>> add_tip_links(RobotDescription& robot) {
  std::vector<std::size_t> tips;
  for (const Foot& foot : robot.feet) {
    const std::optional<std::size_t> link = index_by_name(robot.links, foot.link);
    if (!link) return failure(ErrorCode::kBadInput, "there is no link '" + foot.link + "'");
    if (!(foot.radius >= 0 && foot.radius < 1e3)) {
      return failure(ErrorCode::kBadInput, "foot '" + foot.link + "' cannot have that radius");
    }
    tips.push_back(foot.offset == Vec3d{} ? *link : robot.links.size());
    if (foot.offset == Vec3d{}) continue;
    const std::string name = foot.link + "_tip";
    robot.links.push_back(
        {name, static_cast<int>(*link), {foot.offset}, {.name = name + "_joint"}});
  }
  return tips;
}

/// Joints that are `held` stay at rest.
Result<Chain> chain_along(const Robot& robot, const RobotData& data, std::size_t tip,
                          const std::vector<bool>& held, std::vector<std::size_t>& joints) {
  std::vector<ChainJoint> steps;
  std::vector<JointRange> ranges;
  joints.clear();
  for (const std::size_t index : path_to_link(data, tip)) {
    const Link& link = data.links[index];
    const std::optional<detail::Drive>& drive = data.drives[index];
    if (!drive || held[drive->joint]) {
      steps.push_back({robot.local(index, data.rest_angles), JointKind::kFixed});
      continue;
    }
    const auto value =
        static_cast<std::size_t>(std::ranges::find(joints, drive->joint) - joints.begin());
    if (value == joints.size()) {
      joints.push_back(drive->joint);
      ranges.push_back(data.joints[drive->joint].range);
    }
    steps.push_back(
        {link.origin, link.joint.kind, link.joint.axis, value, drive->multiplier, drive->offset});
  }
  return Chain::create(steps, ranges);
}

/// For each joint, whether it moves more than one foot.
std::vector<bool> shared_joints(const RobotData& data, std::span<const std::size_t> tips) {
  std::vector<bool> shared(data.joints.size());
  std::vector<std::optional<std::size_t>> owners(data.joints.size());
  for (std::size_t leg = 0; leg < tips.size(); ++leg) {
    for (const std::size_t link : path_to_link(data, tips[leg])) {
      if (!data.drives[link]) continue;
      const std::size_t joint = data.drives[link]->joint;
      if (owners[joint].value_or(leg) != leg) shared[joint] = true;
      owners[joint] = leg;
    }
  }
  return shared;
}

void measure_leg(const RobotData& data, std::span<const Transformd> placed, Leg& leg) {
  for (const std::size_t link : path_to_link(data, leg.tip)) {
    if (data.drives[link] && std::ranges::count(leg.joints, data.drives[link]->joint) > 0) {
      leg.points.push_back(link);
    }
    if (data.links[link].linkage_range && data.drives[link]) {
      leg.linked_knee =
          std::ranges::find(leg.joints, data.drives[link]->joint) - leg.joints.begin();
      if (leg.linked_knee > 0 && leg.linked_knee < leg.joints.size())
        leg.linkage_range = data.links[link].linkage_range;
    }
  }
  const auto axis = [&](std::size_t link) {
    return rotate(placed[link].rotation, data.links[link].joint.axis);
  };
  if (leg.joints.size() == 2 && std::abs(dot(axis(leg.points[0]), axis(leg.points.back()))) > 0.99)
    leg.points.insert(leg.points.begin(), leg.points.front());
  leg.points.push_back(leg.tip);
  const auto point = [&](std::size_t i) { return placed[leg.points[i]].translation; };
  for (std::size_t i = leg.points.size() > 2 ? 2 : 1; i < leg.points.size(); ++i) {
    leg.span += length(point(i) - point(i - 1));
  }
  leg.travel = detail::travel_of(leg, detail::LegValues(leg, data.rest_angles).span());
  leg.knee = std::min<std::size_t>(2, leg.points.size() - 1);
  // A hip of three axes comes before a humanoid's knee. In a leg of four joints that is rare, and
  // a short femur is not.
  const auto shorter_half = [&](std::size_t i) {
    return std::min(length(point(i) - point(1)), length(point(leg.points.size() - 1) - point(i)));
  };
  for (std::size_t i = 3; leg.joints.size() > 3 && i + 1 < leg.points.size(); ++i) {
    if (shorter_half(i) > (leg.joints.size() > 4 ? 1.1 : 6) * shorter_half(leg.knee)) leg.knee = i;
  }
}

void assign_sides(std::span<const Transformd> placed, RobotData& data) {
  const auto leftward = [&](const Leg& leg) {
    // Hips may lie on the middle line with the legs reaching out from it.
    const Vec3d root = placed[leg.points[0]].translation + placed[leg.points[1]].translation;
    return cross(data.forward, root / 2).z;
  };
  double middle = 0;
  for (const Leg& leg : data.legs) middle += leftward(leg) / static_cast<double>(data.legs.size());
  for (Leg& leg : data.legs) {
    const double offset = leftward(leg) - middle;
    if (std::abs(offset) > 0.01 * leg.span) leg.side = offset > 0 ? Side::kLeft : Side::kRight;
  }
}

Result<void> add_legs(const Robot& robot, std::span<const Foot> feet,
                      std::span<const std::size_t> tips, RobotData& data) {
  const std::vector<bool> shared = shared_joints(data, tips);
  std::vector<Transformd> placed(data.links.size());
  robot.place_links(data.rest_angles, placed);
  data.legs.reserve(feet.size());
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const Foot& foot = feet[i];
    std::vector<std::size_t> joints;
    const Result<Chain> chain = chain_along(robot, data, tips[i], shared, joints);
    if (!chain) return failure(chain.error().at("foot '" + foot.link + "'"));
    if (joints.empty()) {
      return failure(ErrorCode::kBadInput,
                     "foot '" + foot.link + "' has no joint of its own between it and the body");
    }
    data.legs.push_back({foot.leg.empty() ? foot.link : foot.leg, foot.link, tips[i], foot.radius,
                         std::move(joints), *chain});
    measure_leg(data, placed, data.legs.back());
  }
  assign_sides(placed, data);
  return {};
}

/// The outline of what the leg's last piece has on the ground in the stance, if that is an area.
std::vector<Vec3d> find_sole_corners(const Robot& robot, std::span<const Transformd> placed,
                                     const Leg& leg) {
  const std::size_t ankle = leg.points[leg.points.size() - 2];
  std::vector<bool> on_foot(placed.size());
  std::vector<Vec3d> corners;
  for (std::size_t i = ankle; i < placed.size(); ++i) {
    const Link& link = robot.links()[i];
    on_foot[i] = i == ankle || (on_foot[link.parent] && link.joint.kind == JointKind::kFixed);
    if (!on_foot[i]) continue;
    for (const ConvexShape& shape : link.shapes) {
      for (const Vec3d point : shape.points) {
        const Vec3d low = transform_point(placed[i], point) - detail::kZUp * shape.radius;
        if (low.z + robot.stance()->height < kSoleFlatness * leg.span)
          corners.push_back({low.x, low.y, -robot.stance()->height});
      }
    }
  }
  corners.resize(support_polygon(corners).size());
  const Transformd& tip = placed[leg.tip];
  // A sole that is as narrow as a skate's still bears weight along its length.
  const bool is_long = std::ranges::any_of(corners, [&](Vec3d corner) {
    return length(detail::without_z(corner - tip.translation)) > 0.08 * leg.span;
  });
  const double least_margin = (is_long ? 0.002 : 0.02) * leg.span;
  if (corners.size() < 3 || stability_margin(corners, tip.translation) < least_margin) return {};
  for (Vec3d& corner : corners) corner = rotate(conjugate(tip.rotation), corner - tip.translation);
  return corners;
}

}  // namespace

std::string joint_text(const RobotJoint& joint, double angle) {
  return joint.kind == JointKind::kPrismatic ? format_millimetres(angle) : format_degrees(angle);
}

Result<std::size_t> find_link_among(std::span<const Link> links, const std::string& name) {
  std::vector<std::string> names;
  for (const Link& link : links) {
    if (link.name == name) return names.size();
    names.push_back(link.name);
  }
  return failure(ErrorCode::kBadInput,
                 "there is no link '" + name + "'" + detail::suggest(name, names));
}

Robot::Robot(std::shared_ptr<const RobotData> data) noexcept : data_(std::move(data)) {}

Result<Robot> Robot::create(RobotDescription description) {
  if (description.feet.size() > kMaxLegs || description.links.size() > detail::kMaxLinks) {
    return failure(ErrorCode::kLimit, "a robot may have at most " + std::to_string(kMaxLegs) +
                                          " legs and " + std::to_string(detail::kMaxLinks) +
                                          " links");
  }
  // make_shared would bring the stack unwinder into firmware.
  const std::shared_ptr<RobotData> data = std::make_unique<RobotData>();
  Robot robot(data);
  data->name = description.name;
  data->forward = normalized(Vec3d{description.forward.x, description.forward.y, 0});
  if (!(length(data->forward) > 0.5)) {
    return failure(ErrorCode::kBadInput, "forward must be a level direction");
  }
  const auto tips = add_tip_links(description);
  if (!tips) return failure(tips.error());
  const Result<void> assembled = assemble_links(std::move(description.links), *data).and_then([&] {
    return add_legs(robot, description.feet, *tips, *data);
  });
  if (!assembled) return failure(assembled.error());

  data->stance = detail::find_stance(robot, description);
  if (data->stance) data->rest_angles = data->stance->angles;
  std::vector<Transformd> placed(data->links.size());
  robot.place_links(data->rest_angles, placed);
  for (Leg& leg : data->legs) {
    if (leg.travel) {
      leg.travel = detail::travel_of(leg, detail::LegValues(leg, data->rest_angles).span())
                       .value_or(*leg.travel);
    }
    if (!data->stance) continue;
    const Vec3d hip = placed[leg.points[0]].translation;
    leg.rolls =
        !leg.travel && leg.foot_radius > 0 && 12 * leg.foot_radius >= hip.z + data->stance->height;
    if (!detail::has_joints_to_spare(robot, leg)) continue;
    leg.sole = leg.chain.tip(detail::LegValues(leg, data->rest_angles).span()).rotation;
    leg.sole_corners = find_sole_corners(robot, placed, leg);
  }
  data->collision.link_offsets.resize(data->links.size());
  if (description.is_solid) {
    Result<detail::CollisionModel> collision = detail::make_collision_model(robot);
    if (!collision) return failure(collision.error());
    data->collision = std::move(*collision);
  }
#ifndef TARSUS_FIRMWARE
  if (auto added = add_skeleton(robot, *data); !added) return failure(added.error());
#endif
  return robot;
}

const std::string& Robot::name() const noexcept { return data_->name; }
Vec3d Robot::forward() const noexcept { return data_->forward; }
double Robot::mass() const noexcept { return data_->mass; }
std::span<const Link> Robot::links() const noexcept { return data_->links; }
std::span<const RobotJoint> Robot::joints() const noexcept { return data_->joints; }
std::span<const Leg> Robot::legs() const noexcept { return data_->legs; }
const Result<Stance>& Robot::stance() const noexcept { return data_->stance; }
std::span<const double> Robot::rest_angles() const noexcept { return data_->rest_angles; }
std::size_t Robot::link_of(std::size_t joint) const noexcept { return data_->link_of_joint[joint]; }

std::optional<std::size_t> Robot::find_link(std::string_view name) const noexcept {
  return index_by_name(data_->links, name);
}

std::optional<std::size_t> Robot::find_joint(std::string_view name) const noexcept {
  return index_by_name(data_->joints, name);
}

Transformd Robot::local(std::size_t link, std::span<const double> angles) const noexcept {
  assert(angles.size() == data_->joints.size());
  const Link& part = data_->links[link];
  const std::optional<detail::Drive>& drive = data_->drives[link];
  if (!drive) return part.origin;
  const double amount = drive->multiplier * angles[drive->joint] + drive->offset;
  if (part.joint.kind == JointKind::kPrismatic) {
    return {transform_point(part.origin, part.joint.axis * amount), part.origin.rotation};
  }
  return {part.origin.translation,
          part.origin.rotation * Quatd::from_axis_angle(part.joint.axis, amount)};
}

void Robot::place_links(std::span<const double> angles,
                        std::span<Transformd> links) const noexcept {
  assert(links.size() == data_->links.size());
  links[0] = {};
  for (std::size_t i = 1; i < links.size(); ++i) {
    links[i] = links[static_cast<std::size_t>(data_->links[i].parent)] * local(i, angles);
  }
}

Vec3d Robot::centre_of_mass(std::span<const Transformd> links) const noexcept {
  Vec3d centre;
  if (data_->mass == 0) {
    for (const Leg& leg : data_->legs) {
      centre += links[leg.points[0]].translation / static_cast<double>(data_->legs.size());
    }
    return centre;
  }
  for (std::size_t i = 0; i < links.size(); ++i) {
    centre += transform_point(links[i], data_->links[i].centre_of_mass) * data_->links[i].mass;
  }
  return centre / data_->mass;
}

Result<Chain> Robot::chain_to(std::size_t link, std::vector<std::size_t>& joints) const {
  return chain_along(*this, *data_, link, std::vector<bool>(data_->joints.size()), joints);
}

double Robot::angle_from(std::size_t joint, const Transformd& local, double near) const noexcept {
  const Link& link = data_->links[link_of(joint)];
  const Quatd back = conjugate(link.origin.rotation);
  if (link.joint.kind == JointKind::kPrismatic) {
    return dot(rotate(back, local.translation - link.origin.translation), link.joint.axis);
  }
  const Quatd delta = back * local.rotation;
  const double angle = 2 * atan2(dot(delta.xyz(), link.joint.axis), delta.w);
  // An angle beyond the limits is returned as it is, for the caller to refuse.
  return detail::wrap_near(angle, detail::wrap_into(angle, near, link.joint.range));
}

}  // namespace tarsus
