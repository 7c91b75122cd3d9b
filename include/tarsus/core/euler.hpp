#pragma once

#include <array>
#include <cstdint>

#include "tarsus/core/quat.hpp"

namespace tarsus {

/// Intrinsic Euler angles: three rotations, each about an axis as those before have left it. kZXY
/// is the product Rz * Rx * Ry, as BVH's `Zrotation Xrotation Yrotation` is. For fixed axes, read
/// it backwards.
enum class EulerOrder : std::uint8_t {
  // clang-format off
  kXYZ, kXZY, kYXZ, kYZX, kZXY, kZYX,
  kXYX, kXZX, kYXY, kYZY, kZXZ, kZYZ,
  // clang-format on
};

/// `radians` are in the order of the letters: for kZXY the first is about z.
template <class T>
[[nodiscard]] QuatT<T> from_euler(EulerOrder order, std::array<T, 3> radians) noexcept;

/// The first and last angles are in [-pi, pi]. The middle one is in [-pi/2, pi/2] or, where the
/// first axis is also the last, in [0, pi]. In gimbal lock the last is 0.
/// Requires a unit quaternion.
template <class T>
[[nodiscard]] std::array<T, 3> to_euler(EulerOrder order, QuatT<T> q) noexcept;

}  // namespace tarsus
