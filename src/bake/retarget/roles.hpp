#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/scene/scene.hpp"

namespace tarsus::retargeting {

/// An index into humanoid_roles().
using Role = std::size_t;

inline constexpr Role kHips = 0;
inline constexpr Role kChest = 1;
inline constexpr Role kNeck = 2;
inline constexpr Role kHead = 3;

/// What each side has. Five fingers of three joints come last, the thumb first.
enum Part : std::uint8_t {
  kShoulder,
  kUpperArm,
  kForearm,
  kHand,
  kThigh,
  kShin,
  kFoot,
  kToe,
  kFingers,
};

inline constexpr std::size_t kFingerCount = 5;
inline constexpr std::size_t kKnuckles = 3;
inline constexpr std::size_t kRolesASide = kFingers + kFingerCount * kKnuckles;
inline constexpr std::size_t kRoleCount = 4 + 2 * kRolesASide;

/// Left, then right.
inline constexpr std::array<std::size_t, 2> kSides{0, 1};

[[nodiscard]] constexpr Role role_of(std::size_t side, std::size_t part) {
  return 4 + side * kRolesASide + part;
}

/// The role that it hangs from in a body, whatever a rig's hierarchy says. Not for the hips.
[[nodiscard]] Role parent_role(Role role);

/// For each role its joint, or -1.
struct RoleMap {
  std::array<int, kRoleCount> joints{};

  RoleMap() { joints.fill(-1); }

  [[nodiscard]] int& operator[](Role role) { return joints[role]; }
  [[nodiscard]] int operator[](Role role) const { return joints[role]; }
  [[nodiscard]] int at(std::size_t side, Part part) const { return joints[role_of(side, part)]; }
  /// Whether it has the hips and both legs down to the feet, which are all that a body needs.
  [[nodiscard]] bool has_legs() const;
};

/// The joint and its ancestors, upwards. Empty for -1.
[[nodiscard]] std::vector<int> ancestors_of(const Scene& scene, int joint);

/// Whether `joint` is `ancestor` or below it.
[[nodiscard]] bool descends(const Scene& scene, int joint, int ancestor);

/// The lowest joint that both descend from, or -1.
[[nodiscard]] int common_ancestor(const Scene& scene, int a, int b);

/// The joints from `top` down to `bottom`; only those two if one is not below the other.
[[nodiscard]] std::vector<int> chain_between(const Scene& scene, int top, int bottom);

// Two ways to find a humanoid's joints. `rest` holds each joint's matrix in model space.

[[nodiscard]] RoleMap map_by_name(const Scene& scene, std::span<const Mat4d> rest);

/// Needs a rest pose that stands along +y. Finds no fingers.
[[nodiscard]] RoleMap map_by_shape(const Scene& scene, std::span<const Mat4d> rest);

}  // namespace tarsus::retargeting
