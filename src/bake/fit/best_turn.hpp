#pragma once

#include <span>

#include "tarsus/core/quat.hpp"

namespace tarsus::detail {

struct Aim {
  Vec3d from;
  Vec3d to;
};

/// The rotation that takes each `from` nearest to its `to`, by least squares; of equally good ones,
/// the smallest.
[[nodiscard]] Quatd best_turn(std::span<const Aim> aims);

}  // namespace tarsus::detail
