#pragma once

#include <span>
#include <vector>

#include "tarsus/legs/robot.hpp"

namespace tarsus::web {

/// A robot's pose in the world, as the one array of doubles that src/robots/pose.ts reads.
class ShownPose {
 public:
  explicit ShownPose(const Robot& robot);

  /// With no foot down.
  void place(const Transformd& body, std::span<const double> angles);
  /// Marks a leg as down, on whichever of its points are within `slack` of its lowest.
  void put_down(std::size_t leg, double slack = 0);
  /// Finds the support polygon and the margin, once the legs are down.
  void finish();

  [[nodiscard]] const double* values() const { return values_.data(); }

 private:
  Robot robot_;
  std::vector<Transformd> links_;
  std::vector<Vec3d> contacts_;
  Vec3d centre_of_mass_;
  std::size_t first_leg_;
  std::vector<double> values_;
};

}  // namespace tarsus::web
