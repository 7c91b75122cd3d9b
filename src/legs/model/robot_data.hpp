#pragma once

#include <optional>
#include <string>
#include <vector>

#include "legs/collision/model.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus::detail {

inline constexpr std::size_t kMaxLinks = 8192;

/// A link's joint stands at `multiplier * angles[joint] + offset`.
struct Drive {
  std::size_t joint = 0;
  double multiplier = 1;
  double offset = 0;
};

struct RobotData {
  std::string name;
  Vec3d forward;
  double mass = 0;
  std::vector<Link> links;
  /// One for each link; none if its joint is fixed.
  std::vector<std::optional<Drive>> drives;
  std::vector<RobotJoint> joints;
  std::vector<std::size_t> link_of_joint;
  std::vector<Leg> legs;
  std::vector<double> rest_angles;
  Result<Stance> stance;
  CollisionModel collision;
#ifndef TARSUS_FIRMWARE
  std::optional<Skeleton> skeleton;
#endif
};

/// Checks the links, and fills in `links`, `drives`, `joints` and what follows from them.
[[nodiscard]] Result<void> assemble_links(std::vector<Link> links, RobotData& robot);

/// The links from the body's child down to `link`.
[[nodiscard]] std::vector<std::size_t> path_to_link(const RobotData& robot, std::size_t link);

/// Whether the leg can choose its foot's tilt as well as its position. That takes a joint beyond
/// the knee, and a wheel has no tilt.
[[nodiscard]] bool has_joints_to_spare(const Robot& robot, const Leg& leg);

/// Requires all the rest of the robot.
[[nodiscard]] Result<void> add_skeleton(const Robot& robot, RobotData& data);

/// Chooses how to stand. Requires all of the robot but its stance and its skeleton.
[[nodiscard]] Result<Stance> find_stance(const Robot& robot, const RobotDescription& description);

}  // namespace tarsus::detail
