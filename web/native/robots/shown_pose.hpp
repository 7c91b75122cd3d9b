#pragma once

#include <span>
#include <vector>

#include "tarsus/fields/fields.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus::web {

/// A robot's pose in the world, as doubles that stay in place.
class ShownPose {
 public:
  ShownPose() = default;
  explicit ShownPose(const Robot& robot);

  /// With no foot down. All of these require the robot that it was made for.
  void place(const Robot& robot, const Transformd& body, std::span<const double> angles);
  /// Marks a leg as down, on whichever of its points are within `slack` of its lowest.
  void put_down(const Robot& robot, std::size_t leg, double slack = 0);
  /// Finds the support polygon and the margin, once the legs are down.
  void finish();

  friend Fields fields_of(ShownPose& pose);

 private:
  void put_sole_down(const Leg& leg);

  std::vector<Transformd> frames_;
  std::vector<Vec3d> contacts_;
  std::vector<double> centre_of_mass_ = std::vector<double>(3);
  std::vector<double> angles_;
  std::vector<double> links_ = std::vector<double>(7);
  std::vector<double> planted_;
  std::vector<double> polygon_;
  double margin_ = 0;
  double corners_ = 0;
};

}  // namespace tarsus::web
