#include "shown_pose.hpp"

#include <algorithm>

#include "tarsus/legs/support.hpp"

namespace tarsus::web {
namespace {

// The margin, the polygon's corners, and the centre of mass; then the angles, the links, the legs
// and the polygon.
constexpr std::size_t kHeaderDoubles = 5;

double* put(double* at, Vec3d point) {
  return std::ranges::copy(std::array{point.x, point.y, point.z}, at).out;
}

std::size_t count_points(const Robot& robot) {
  std::size_t count = 0;
  for (const Leg& leg : robot.legs()) count += leg.points.size();
  return count;
}

}  // namespace

ShownPose::ShownPose(const Robot& robot)
    : robot_(robot),
      links_(robot.links().size()),
      first_leg_(kHeaderDoubles + robot.joints().size() + 7 * links_.size()),
      values_(first_leg_ + robot.legs().size() + 3 * count_points(robot)) {
  contacts_.reserve(count_points(robot));
}

void ShownPose::place(const Transformd& body, std::span<const double> angles) {
  robot_.place_links(angles, links_);
  centre_of_mass_ = transform_point(body, robot_.centre_of_mass(links_));
  double* at = std::ranges::copy(angles, put(&values_[2], centre_of_mass_)).out;
  for (Transformd& link : links_) {
    link = body * link;
    at = put(put(at, link.translation), link.rotation.xyz());
    *at++ = link.rotation.w;
  }
  std::fill_n(at, robot_.legs().size(), 0);
  contacts_.clear();
}

void ShownPose::put_down(std::size_t leg, double slack) {
  values_[first_leg_ + leg] = 1;
  const std::vector<std::size_t>& points = robot_.legs()[leg].points;
  double lowest = links_[points.back()].translation.z;
  if (slack == 0) return contacts_.push_back(links_[points.back()].translation);
  for (const std::size_t link : points) lowest = std::min(lowest, links_[link].translation.z);
  for (const std::size_t link : points) {
    if (links_[link].translation.z <= lowest + slack) contacts_.push_back(links_[link].translation);
  }
}

void ShownPose::finish() {
  const std::span<const Vec3d> polygon = support_polygon(contacts_);
  values_[0] = stability_margin(polygon, centre_of_mass_);
  values_[1] = static_cast<double>(polygon.size());
  double* at = values_.data() + first_leg_ + robot_.legs().size();
  for (const Vec3d corner : polygon) at = put(at, corner);
}

}  // namespace tarsus::web
