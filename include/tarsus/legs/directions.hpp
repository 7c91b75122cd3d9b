#pragma once

#include <array>

#include "tarsus/core/transform.hpp"

// Up and level, in a robot's space.

namespace tarsus::detail {

inline constexpr Vec3d kZUp{0, 0, 1};

[[nodiscard]] constexpr Vec3d without_z(Vec3d v) noexcept { return {v.x, v.y, 0}; }

/// Eight level directions, evenly spaced.
inline constexpr double kDiagonal = 0.70710678118654752;
inline constexpr std::array<Vec3d, 8> kCompass{{{1, 0, 0},
                                                {-1, 0, 0},
                                                {0, 1, 0},
                                                {0, -1, 0},
                                                {kDiagonal, kDiagonal, 0},
                                                {-kDiagonal, kDiagonal, 0},
                                                {kDiagonal, -kDiagonal, 0},
                                                {-kDiagonal, -kDiagonal, 0}}};

}  // namespace tarsus::detail
