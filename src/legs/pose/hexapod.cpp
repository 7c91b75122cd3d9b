#include "tarsus/legs/hexapod.hpp"

#include <cmath>
#include <utility>

#include "tarsus/core/euler.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/design.hpp"

namespace tarsus {
namespace {

Result<Robot> hexapod_with_hips(const HexapodDimensions& size, const std::array<Vec3d, 6>& hips) {
  constexpr std::array<std::pair<const char*, double>, 6> kHeadings{{{"right_middle", 0},
                                                                     {"right_front", 45},
                                                                     {"left_front", 135},
                                                                     {"left_middle", 180},
                                                                     {"left_back", 225},
                                                                     {"right_back", 315}}};
  RobotDesign design{.name = "hexapod"};
  for (std::size_t i = 0; i < hips.size(); ++i) {
    design.legs.push_back({.name = kHeadings[i].first,
                           .mount = hips[i],
                           .heading = kHeadings[i].second * kDegree,
                           .lengths = {size.coxa, size.femur, size.tibia}});
  }
  Result<RobotDescription> description = describe(design);
  if (!description) return failure(description.error());
  description->is_solid = false;
  description->forward = {0, 1, 0};
  description->stance_angles = std::vector<double>(3 * hips.size());
  return Robot::create(std::move(*description));
}

}  // namespace

Result<Robot> reference_hexapod(const HexapodDimensions& dimensions) {
  const auto [front, side, middle, coxa, femur, tibia] = dimensions;
  if (!(front >= 0 && side >= 0 && middle >= 0)) {
    return failure(ErrorCode::kBadInput, "front, side and middle cannot be negative");
  }
  return hexapod_with_hips(dimensions, {{{middle, 0},
                                         {front, side},
                                         {-front, side},
                                         {-middle, 0},
                                         {-front, -side},
                                         {front, -side}}});
}

Result<HexapodPose> hexapod_pose(const HexapodDimensions& dimensions,
                                 const HexapodSliders& sliders) {
  const Result<Robot> robot = reference_hexapod(dimensions);
  if (!robot) return failure(robot.error());
  Result<PoseGoal> goal = pose_goal(*robot, {sliders.hip_stance, sliders.leg_stance});
  if (!goal) return failure(goal.error());
  const Transformd move{
      sliders.shift * Vec3d{dimensions.middle, dimensions.side, dimensions.tibia},
      from_euler(EulerOrder::kXYZ, std::array{sliders.turn.x, sliders.turn.y, sliders.turn.z})};
  goal->body = move * goal->body;
  return HexapodPose{*robot, std::move(*goal)};
}

Result<HexapodPose> hexapod_pose(const HexapodDimensions& dimensions, const HexapodPoints& points) {
  const Vec3d z = normalized(points.z_axis);
  const Vec3d across = cross(z, normalized(points.x_axis));
  if (!(length(across) > 0.999)) {
    return failure(ErrorCode::kBadInput, "the body's x and z axes must be at right angles");
  }
  const Vec3d y = normalized(across);
  Transformd body{.rotation = Quatd::from_matrix(Mat3d::from_columns(cross(y, z), y, z))};
  for (const Vec3d hip : points.hips) body.translation += hip / 6.0;
  std::array<Vec3d, 6> hips;
  for (std::size_t i = 0; i < hips.size(); ++i) {
    hips[i] = rotate(conjugate(body.rotation), points.hips[i] - body.translation);
  }
  const Result<Robot> robot = hexapod_with_hips(dimensions, hips);
  if (!robot) return failure(robot.error());
  return HexapodPose{*robot, {body, {points.feet.begin(), points.feet.end()}}};
}

}  // namespace tarsus
