#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "tarsus/ik/whole_body.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus::onto {

inline constexpr Vec3d kForward{1, 0, 0};
inline constexpr Vec3d kLeftward{0, 1, 0};
inline constexpr Vec3d kUpward{0, 0, 1};

/// A link, and how the part of the body that it stands for is turned in its frame.
struct BodyPart {
  std::size_t link = 0;
  Quatd frame;

  /// The link's rotation when the part has this one.
  [[nodiscard]] Quatd link_rotation(Quatd part) const { return part * conjugate(frame); }
};

/// A unit vector in a link's frame.
struct LinkAxis {
  std::size_t link = 0;
  Vec3d axis;
};

/// As LimbPose has it. Of a quadruped's leg, only `joints`, `end`, `leg` and the last three are
/// set.
struct Limb {
  /// Indices into the angles, from the trunk outwards.
  std::vector<std::size_t> joints;
  /// How many of them are the hip's or the shoulder's.
  std::size_t ball_joints = 0;
  LinkAxis upper;
  LinkAxis lower;
  LinkAxis hinge;
  BodyPart end;
  /// Its index among the robot's legs, if it is one.
  std::size_t leg = 0;
  LinkPoint hip;
  /// The ankle, or a quadruped's foot; and where that stands from the root, in the pelvis's frame.
  LinkPoint ankle;
  Vec3d home;
};

/// Which of a robot's links are which parts of a body.
struct Anatomy {
  /// The first `legs` are legs; the order is that of PerformancePose::limbs.
  std::vector<Limb> limbs;
  std::size_t legs = 0;
  BodyPart pelvis;
  BodyPart chest;
  std::optional<BodyPart> head;
  /// The middle of the hips.
  LinkPoint root;
  /// As Performance::leg.
  double leg = 0;
  /// Links that overlap at these angles do so by design.
  std::vector<double> rest;
  /// For each link, the first of those that it is fixed to.
  std::vector<std::size_t> pieces;

  [[nodiscard]] bool is_biped() const { return legs == 2; }
  /// Whether the leg has an ankle to turn its foot with.
  [[nodiscard]] bool has_ankle(std::size_t index) const {
    return is_biped() && limbs[index].end.link != limbs[index].lower.link;
  }
};

[[nodiscard]] Result<Anatomy> anatomy_of(const Robot& robot);

[[nodiscard]] inline Vec3d point_at(std::span<const Transformd> links, const LinkPoint& point) {
  return transform_point(links[point.link], point.offset);
}

[[nodiscard]] inline Vec3d axis_at(std::span<const Transformd> links, const LinkAxis& axis) {
  return rotate(links[axis.link].rotation, axis.axis);
}

}  // namespace tarsus::onto
