#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tarsus/scene/hierarchy.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::retargeting {

using detail::ancestors_of;
using detail::chain_between;
using detail::common_ancestor;
using detail::descends;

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

/// The two legs, then the two arms or front legs.
struct Limb {
  std::size_t side;
  Part upper;
  Part lower;
  Part end;
  /// The role that carries it.
  Role girdle;
};
inline constexpr std::array<Limb, 4> kLimbs{{{0, kThigh, kShin, kFoot, kHips},
                                             {1, kThigh, kShin, kFoot, kHips},
                                             {0, kUpperArm, kForearm, kHand, kChest},
                                             {1, kUpperArm, kForearm, kHand, kChest}}};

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

/// The joint that a VRM's humanoid table has under this name, or -1.
[[nodiscard]] int joint_in_table(const Scene& scene, std::string_view name);

/// From its root to its tip; empty for none.
[[nodiscard]] std::vector<int> find_tail(const Scene& scene);

/// 2 or 4; 0 for a rig that is not recognised.
[[nodiscard]] std::size_t count_legs(const Scene& scene);

// Ways to find the roles. `rest` holds each joint's matrix in model space.

[[nodiscard]] RoleMap map_by_table(const Scene& scene, std::span<const Mat4d> rest);

[[nodiscard]] RoleMap map_by_name(const Scene& scene, std::span<const Mat4d> rest);

/// Needs a rest pose that stands along +y. Finds no fingers.
[[nodiscard]] RoleMap map_by_shape(const Scene& scene, std::span<const Mat4d> rest);

/// Needs a pose that stands on four legs. The front ones are the arms, and a shin or a forearm is
/// the last bone above its paw.
[[nodiscard]] RoleMap map_four_legs(const Scene& scene, std::span<const Mat4d> rest);

}  // namespace tarsus::retargeting
