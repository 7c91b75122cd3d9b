#pragma once

#include <cstddef>

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/transform.hpp"

// How a Pose holds its joints: a structure of arrays, in the blocks and pages of the format.

namespace tarsus::detail {

static_assert(sizeof(PoseBlock) == kBlockValues * sizeof(float));

/// A half-open range of indices.
struct Range {
  std::size_t first;
  std::size_t end;

  [[nodiscard]] constexpr std::size_t size() const noexcept { return end - first; }
};

/// Where the four floats of a row of a slot's local matrix lie among those of its page. It is where
/// transposing each group of four lanes leaves them.
constexpr std::size_t row_in_page(std::size_t slot) noexcept {
  return slot % kPageJoints / kLanes * 4 * kLanes + slot % 4 * kLanes + slot % kLanes / 4 * 4;
}

inline Transform read_lane(const PoseBlock& block, std::size_t lane) noexcept {
  const auto at = [&](std::size_t component) { return block.values[component * kLanes + lane]; };
  return {{at(kTranslation), at(kTranslation + 1), at(kTranslation + 2)},
          {at(kRotation), at(kRotation + 1), at(kRotation + 2), at(kRotation + 3)},
          {at(kScale), at(kScale + 1), at(kScale + 2)}};
}

constexpr void write_lane(PoseBlock& block, std::size_t lane, const Transform& local) noexcept {
  const auto& [t, q, s] = local;
  for (const float value : {q.x, q.y, q.z, q.w, t.x, t.y, t.z, s.x, s.y, s.z}) {
    block.values[lane] = value;
    lane += kLanes;
  }
}

}  // namespace tarsus::detail
