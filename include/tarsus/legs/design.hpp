#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/legs/robot.hpp"

// A robot as it is measured with a ruler: a body, and legs of two to four joints.
// x is forward, y left.

namespace tarsus {

/// The arrangement of a leg's three joints.
enum class LegKind : std::uint8_t {
  /// As an insect's. At zero the coxa and the femur are level, along the heading, and the tibia
  /// hangs straight down. Alpha swings the leg anticlockwise seen from above, beta raises the
  /// femur, and gamma swings the tibia outward: at a quarter turn the leg is straight.
  kSprawling,
  /// As a dog's. At zero the coxa points sideways, away from the body, and the femur and the tibia
  /// hang straight down. The abduction rotates about x; the hip and the knee about y.
  kUpright,
};

/// Up and down are for sprawling legs, backward and forward for upright ones.
enum class Knee : std::uint8_t { kUp, kDown, kBackward, kForward };

/// A fourth part, beyond the tibia. Its joint turns as the knee does, and at zero the two are in
/// line.
struct TarsusDesign {
  double length = 0;
  JointRange range{-kPi, kPi};
  double mass = 0;
  std::optional<int> channel;
  double radius = 0;
};

/// Each array runs from the body outwards: coxa, femur, tibia.
struct LegDesign {
  std::string name;
  LegKind kind = LegKind::kSprawling;
  /// The first joint, in the body's frame.
  Vec3d mount;
  /// Anticlockwise from x. An upright leg is rotated by it too, so it is usually 0 there.
  double heading = 0;
  /// The coxa's may be 0.
  std::array<double, 3> lengths{};
  std::array<JointRange, 3> ranges{{{-kPi / 2, kPi / 2}, {-kPi, kPi}, {-kPi, kPi}}};
  /// By default up, or backward.
  std::optional<Knee> knee;
  /// Each is taken to be at the middle of its part.
  std::array<double, 3> masses{};
  std::array<std::optional<int>, 3> channels;
  double max_speed = std::numeric_limits<double>::infinity();
  double max_torque = std::numeric_limits<double>::infinity();
  double foot_radius = 0;
  /// Of a capsule along each part, for collision. 0 leaves it a thin rod.
  std::array<double, 3> radii{};
  std::optional<TarsusDesign> tarsus;
  /// Whether the knee is driven from the hip, through a parallelogram or a belt: the tibia keeps
  /// its direction when only the femur turns, and the knee's angle and limits count from the coxa.
  bool has_linkage = false;
  /// An upright leg then has no abduction, and a sprawling one no gamma: that joint is fixed at
  /// zero, and its range and its channel are not used.
  bool has_two_joints = false;
  /// With a linkage: limits of the tibia's angle to the femur, as the knee's would count without
  /// one. They are less than a whole turn apart.
  std::optional<JointRange> linkage_range;

  /// Whether the coxa, the femur or the tibia has a joint of its own.
  [[nodiscard]] bool drives(std::size_t part) const noexcept {
    return !has_two_joints || part != (kind == LegKind::kUpright ? 0 : 2);
  }
};

/// A box that is swept from one point to another and then grown by a radius, in its link's frame.
/// So it may be a ball, a capsule or a box.
struct ShapeDesign {
  std::string link;
  Vec3d from;
  Vec3d to;
  Vec3d size;
  double radius = 0;
};

/// A legged robot by its dimensions.
struct RobotDesign {
  std::string name;
  double body_mass = 1;
  Vec3d body_centre_of_mass;
  std::vector<LegDesign> legs;
  /// As in RobotDescription.
  std::optional<double> stance_height;
  std::optional<double> stance_spread;
  std::vector<ShapeDesign> shapes;
  /// Pairs of links that are not checked for collision.
  std::vector<std::array<std::string, 2>> may_touch;
};

/// For Robot::create. A leg named `x` has the links `x_coxa`, `x_femur`, `x_tibia` and `x_foot`,
/// and the joints `x_alpha`, `x_beta` and `x_gamma` or, if upright, `x_abduction`, `x_hip` and
/// `x_knee`. A tarsus adds `x_tarsus`, on `x_delta` or `x_hock`; a linkage adds `x_crank`, on
/// `x_linkage`. Fails with kBadInput on a length or a knee that the leg cannot have, and on an
/// unknown link.
[[nodiscard]] Result<RobotDescription> describe(const RobotDesign& design);

/// Adds to Link::may_touch. Fails with kBadInput on an unknown link.
[[nodiscard]] Result<void> let_touch(const std::array<std::string, 2>& links,
                                     RobotDescription& robot);

/// Describes it and creates it.
[[nodiscard]] Result<Robot> build_robot(const RobotDesign& design);

/// "hexapod", "quadruped" and "octopod": machines of hobby servos, about 30 cm long.
[[nodiscard]] std::span<const std::string_view> robot_preset_names() noexcept;
[[nodiscard]] std::optional<RobotDesign> robot_preset(std::string_view name);

}  // namespace tarsus
