#include "knees.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/legs/settle.hpp"

namespace tarsus::detail {
namespace {

/// For each leg, in the body's frame.
std::vector<Vec3d> knee_directions(const Robot& robot, KneeDirection wanted) {
  const std::vector<std::vector<Vec3d>> points = leg_points(robot, robot.rest_angles());
  Vec3d middle;
  for (const auto& leg : points) middle += leg.front() / static_cast<double>(points.size());
  std::vector<Vec3d> directions;
  for (const auto& leg : points) {
    const Vec3d ahead = robot.forward();
    const Vec3d out = dot(leg.front() - middle, ahead) < 0 ? -ahead : ahead;
    const std::array<Vec3d, 6> all{-ahead, ahead, -out, out, Vec3d{0, 0, 1}, Vec3d{0, 0, -1}};
    directions.push_back(all[static_cast<std::size_t>(wanted)]);
  }
  return directions;
}

/// The way that the leg's knee points in the stance.
Vec3d knee_bulge(const Leg& leg, std::span<const Vec3d> points) {
  const Vec3d thigh = points[leg.knee] - points[1];
  const Vec3d line = normalized(points.back() - points[1]);
  return normalized(thigh - line * dot(thigh, line));
}

}  // namespace

Result<Robot> with_knees(const Robot& first, KneeDirection wanted, RobotDescription description) {
  const std::vector<Vec3d> directions = knee_directions(first, wanted);
  for (std::size_t i = 0; i < directions.size(); ++i) description.feet[i].knee = directions[i];
  for (Link& link : description.links) link.joint.home.reset();
  Result<Robot> robot = Robot::create(std::move(description));
  if (!robot || !robot->stance()) return robot;
  const std::vector<std::vector<Vec3d>> points = leg_points(*robot, robot->rest_angles());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Leg& leg = robot->legs()[i];
    if (dot(knee_bulge(leg, points[i]), directions[i]) > 0.2) continue;
    return failure(ErrorCode::kNoSolution,
                   "the joints and limits of " + leg.name + " do not let it stand with its knee " +
                       std::string(kKneeWords[static_cast<std::size_t>(wanted)]));
  }
  return robot;
}

bool are_knees_a_guess(const Robot& robot, const RobotDescription& description) {
  const auto has_home = [](const RobotJoint& joint) { return joint.home.has_value(); };
  if (!robot.stance() || description.feet.front().knee ||
      std::ranges::any_of(robot.joints(), has_home))
    return false;
  const std::vector<Vec3d> inward = knee_directions(robot, KneeDirection::kInward);
  const std::vector<std::vector<Vec3d>> points = leg_points(robot, robot.rest_angles());
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points.size() < 4 || dot(knee_bulge(robot.legs()[i], points[i]), inward[i]) < 0.9)
      return false;
  }
  return with_knees(robot, KneeDirection::kBackward, description).has_value();
}

}  // namespace tarsus::detail
