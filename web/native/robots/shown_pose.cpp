#include "shown_pose.hpp"

#include <algorithm>
#include <array>

#include "tarsus/fields/types.hpp"
#include "tarsus/legs/support.hpp"

namespace tarsus::web {
namespace {

double* put(double* at, Vec3d point) {
  return std::ranges::copy(std::array{point.x, point.y, point.z}, at).out;
}

std::size_t count_points(const Robot& robot) {
  std::size_t count = 0;
  for (const Leg& leg : robot.legs()) count += leg.points.size() + leg.sole_corners.size();
  return count;
}

}  // namespace

ShownPose::ShownPose(const Robot& robot)
    : frames_(robot.links().size()),
      angles_(robot.joints().size()),
      links_(7 * frames_.size()),
      planted_(robot.legs().size()),
      polygon_(3 * count_points(robot)) {
  contacts_.reserve(count_points(robot));
}

void ShownPose::place(const Robot& robot, const Transformd& body, std::span<const double> angles) {
  robot.place_links(angles, frames_);
  put(centre_of_mass_.data(), transform_point(body, robot.centre_of_mass(frames_)));
  std::ranges::copy(angles, angles_.begin());
  double* at = links_.data();
  for (Transformd& frame : frames_) {
    frame = body * frame;
    at = put(put(at, frame.translation), frame.rotation.xyz());
    *at++ = frame.rotation.w;
  }
  std::ranges::fill(planted_, 0);
  contacts_.clear();
}

void ShownPose::put_down(const Robot& robot, std::size_t leg, double slack) {
  planted_[leg] = 1;
  put_sole_down(robot.legs()[leg]);
  const std::vector<std::size_t>& points = robot.legs()[leg].points;
  double lowest = frames_[points.back()].translation.z;
  if (slack == 0) return contacts_.push_back(frames_[points.back()].translation);
  for (const std::size_t link : points) lowest = std::min(lowest, frames_[link].translation.z);
  for (const std::size_t link : points) {
    if (frames_[link].translation.z <= lowest + slack)
      contacts_.push_back(frames_[link].translation);
  }
}

void ShownPose::put_sole_down(const Leg& leg) {
  const auto place = [&](Vec3d corner) { return transform_point(frames_[leg.tip], corner); };
  double lowest = frames_[leg.points.back()].translation.z;
  for (const Vec3d corner : leg.sole_corners) lowest = std::min(lowest, place(corner).z);
  for (const Vec3d corner : leg.sole_corners) {
    if (place(corner).z < lowest + kSoleFlatness * leg.span) contacts_.push_back(place(corner));
  }
}

void ShownPose::finish() {
  const std::span<const Vec3d> polygon = support_polygon(contacts_);
  margin_ = stability_margin(polygon, {centre_of_mass_[0], centre_of_mass_[1], centre_of_mass_[2]});
  corners_ = static_cast<double>(polygon.size());
  double* at = polygon_.data();
  for (const Vec3d corner : polygon) at = put(at, corner);
}

Fields fields_of(ShownPose& pose) {
  using enum Shape::Kind;
  return {
      "RobotPose",
      "How a robot stands in the world. Its owner refills the arrays, which stay valid for good",
      {
          live_field("angles", kData, {}, pose.angles_,
                     "One for each of the robot's joints: what to send to them"),
          live_field("body", kData, {}, std::span(pose.links_).first(7),
                     "The first seven of `links`"),
          live_field("planted", kData, {}, pose.planted_,
                     "For each leg, 1 if it bears weight and otherwise 0"),
          live_field(
              "margin", kNumber, "metres", {&pose.margin_, 1},
              "By how much the centre of mass is inside the support polygon; negative outside it"),
          live_field(
              "links", kData, {}, pose.links_,
              "Seven numbers for each link, in the world: position and quaternion (x, y, z, w)"),
          live_field("centre_of_mass", kData, "metres", pose.centre_of_mass_, "In the world"),
          live_field("polygon", kData, "metres", pose.polygon_,
                     "Starts with x, y and z of the support polygon's `corners`, anticlockwise"),
          live_field("corners", kNumber, {}, {&pose.corners_, 1},
                     "How many the support polygon has"),
      }};
}

}  // namespace tarsus::web
