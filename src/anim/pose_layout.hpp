#pragma once

#include <cstddef>

#include "tarsus/anim/pose.hpp"
#include "tarsus/core/transform.hpp"

// A joint's *slot* is its place in depth-first order. Eight slots make a *block*, whose ten
// components each fill a vector, and eight blocks make a *page*, which kernels take in one go so
// that their scratch memory fits on the stack.

namespace tarsus::detail {

inline constexpr std::size_t kLanes = 8;
inline constexpr std::size_t kPageBlocks = 8;
inline constexpr std::size_t kPageJoints = kLanes * kPageBlocks;

// The first of each property's components in a block.
inline constexpr std::size_t kRotation = 0;
inline constexpr std::size_t kTranslation = 4;
inline constexpr std::size_t kScale = 7;
inline constexpr std::size_t kComponents = 10;

inline constexpr std::size_t kBlockValues = kComponents * kLanes;
inline constexpr std::size_t kPageValues = kBlockValues * kPageBlocks;
static_assert(sizeof(PoseBlock) == kBlockValues * sizeof(float));

/// A half-open range of indices.
struct Range {
  std::size_t first;
  std::size_t end;

  [[nodiscard]] constexpr std::size_t size() const noexcept { return end - first; }
};

/// How many groups of `size` it takes to hold `count` things.
constexpr std::size_t groups_of(std::size_t size, std::size_t count) noexcept {
  return (count + size - 1) / size;
}

/// Where a slot's component lies among the floats of its page.
constexpr std::size_t place_in_page(std::size_t slot, std::size_t component) noexcept {
  return slot % kPageJoints / kLanes * kBlockValues + component * kLanes + slot % kLanes;
}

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
