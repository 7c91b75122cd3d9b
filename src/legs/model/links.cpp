#include <algorithm>
#include <cmath>
#include <utility>

#include "legs/model/robot_data.hpp"
#include "legs/sorted_set.hpp"

namespace tarsus::detail {
namespace {

// Metres, kilograms or radians past which a number is surely a mistake, and squares stay finite.
constexpr double kLargestMeasure = 1e6;

bool is_measure(double value) { return std::abs(value) < kLargestMeasure; }

bool is_driven(const Link& link) {
  return link.joint.kind != JointKind::kFixed && !link.joint.mimic;
}

const char* link_fault(const Link& link, std::size_t index) {
  if (link.name.empty()) return "has no name";
  if (index == 0 ? link.parent != -1
                 : link.parent < 0 || std::cmp_greater_equal(link.parent, index)) {
    return "must come after its parent, and only the first link has none";
  }
  if (!is_measure(length(link.origin.translation)) || !is_measure(length(link.centre_of_mass))) {
    return "has a position that is too large, or not a number";
  }
  if (!(std::abs(length(link.origin.rotation) - 1) < 1e-3)) {
    return "has a rotation that is not one";
  }
  if (!is_measure(link.mass) || link.mass < 0) return "has a mass that is negative or too large";
  for (const ConvexShape& shape : link.shapes) {
    const auto is_near = [](Vec3d point) { return is_measure(length(point)); };
    if (shape.points.empty() || !std::ranges::all_of(shape.points, is_near) ||
        !is_measure(shape.radius) || shape.radius < 0) {
      return "has a shape without points, or with a size that is negative or too large";
    }
  }
  if (const std::optional<JointRange>& range = link.linkage_range) {
    if (link.parent < 1) return "has a linkage's limits, but no crank for a parent";
    if (!(range->lower < range->upper && range->upper - range->lower < 2 * kPi))
      return "has a linkage's limits that are not in order, or not within a turn";
  }
  if (index == 0 && link.joint.kind != JointKind::kFixed) return "is the body, and has no joint";
  return nullptr;
}

const char* moving_joint_fault(const RobotJoint& joint) {
  if (joint.name.empty()) return "has no name";
  if (!is_measure(length(joint.axis)) || length(joint.axis) < 1e-9) {
    return "has an axis without a direction";
  }
  if (!(joint.range.lower <= joint.range.upper)) return "has a lower limit above its upper one";
  if (!is_measure(std::clamp(0.0, joint.range.lower, joint.range.upper))) {
    return "has limits that are too far from zero";
  }
  if (!(joint.max_speed > 0 && joint.max_effort > 0)) {
    return "has a top speed or an effort that is not more than 0";
  }
  if (joint.channel.value_or(0) < 0) return "has a negative channel";
  if (joint.mimic && !(is_measure(joint.mimic->multiplier) && is_measure(joint.mimic->offset))) {
    return "mimics another by a number that is too large";
  }
  return nullptr;
}

tl::unexpected<Error> bad_part(const char* kind, const std::string& name,
                               const std::string& fault) {
  return failure(ErrorCode::kBadInput, std::string(kind) + " '" + name + "' " + fault);
}

Result<void> check_links(std::span<const Link> links) {
  if (links.empty()) return failure(ErrorCode::kBadInput, "the robot has no links");
  SortedSet<std::string_view> link_names;
  SortedSet<std::string_view> joint_names;
  SortedSet<int> channels;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    const RobotJoint& joint = link.joint;
    if (const char* fault = link_fault(link, i)) return bad_part("link", link.name, fault);
    if (!link_names.insert(link.name)) return bad_part("link", link.name, "is there twice");
    if (joint.kind == JointKind::kFixed) continue;
    if (const char* fault = moving_joint_fault(joint)) return bad_part("joint", joint.name, fault);
    if (!joint_names.insert(joint.name)) {
      return bad_part("joint", joint.name, "is there twice");
    }
    if (joint.channel && !channels.insert(*joint.channel)) {
      const auto is_first = [&](const Link& other) {
        return other.joint.kind != JointKind::kFixed && other.joint.channel == joint.channel;
      };
      return bad_part("joint", joint.name,
                      "is on channel " + std::to_string(*joint.channel) + ", and so is '" +
                          std::ranges::find_if(links, is_first)->joint.name + "'");
    }
  }
  return {};
}

/// Follows mimicking joints back to the one that is driven.
Result<Drive> drive_of(const RobotData& robot, const RobotJoint& start) {
  Drive drive;
  const RobotJoint* joint = &start;
  for (std::size_t hops = 0; joint->mimic; ++hops) {
    const Mimic& mimic = *joint->mimic;
    const auto source = std::ranges::find_if(robot.links, [&](const Link& link) {
      return link.joint.name == mimic.joint && link.joint.kind != JointKind::kFixed;
    });
    if (source == robot.links.end()) {
      return bad_part("joint", joint->name,
                      "mimics '" + mimic.joint + "', which is no moving joint");
    }
    if (hops > robot.links.size()) return bad_part("joint", start.name, "mimics itself in the end");
    drive.offset += drive.multiplier * mimic.offset;
    drive.multiplier *= mimic.multiplier;
    joint = &source->joint;
  }
  drive.joint = static_cast<std::size_t>(
      std::ranges::find(robot.joints, joint->name, &RobotJoint::name) - robot.joints.begin());
  return drive;
}

}  // namespace

Result<void> assemble_links(std::vector<Link> links, RobotData& robot) {
  if (auto checked = check_links(links); !checked) return checked;
  robot.links = std::move(links);
  robot.links.front().origin = {};
  // A microcontroller has no room for what growing would leave over.
  robot.joints.reserve(std::ranges::count_if(robot.links, is_driven));
  robot.drives.reserve(robot.links.size());
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    Link& link = robot.links[i];
    link.origin = {link.origin.translation, normalized(link.origin.rotation)};
    link.joint.axis = normalized(link.joint.axis);
    robot.mass += link.mass;
    if (!is_driven(link)) continue;
    robot.joints.push_back(link.joint);
    robot.link_of_joint.push_back(i);
    robot.rest_angles.push_back(std::clamp(0.0, link.joint.range.lower, link.joint.range.upper));
  }
  for (const Link& link : robot.links) {
    robot.drives.emplace_back();
    if (link.joint.kind == JointKind::kFixed) continue;
    const Result<Drive> drive = drive_of(robot, link.joint);
    if (!drive) return failure(drive.error());
    robot.drives.back() = *drive;
  }
  return {};
}

std::vector<std::size_t> path_to_link(const RobotData& robot, std::size_t link) {
  std::vector<std::size_t> path;
  for (; link != 0; link = static_cast<std::size_t>(robot.links[link].parent)) path.push_back(link);
  std::ranges::reverse(path);
  return path;
}

}  // namespace tarsus::detail
