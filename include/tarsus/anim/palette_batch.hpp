#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skin.hpp"

namespace tarsus {

namespace detail {

struct PalettePlan;

/// The top three rows of an affine matrix for each of eight characters, column by column.
struct alignas(32) MatrixLanes {
  std::array<float, 96> entries;
};

}  // namespace detail

/// From the poses of many characters to their palettes, eight at a time with a character in each
/// SIMD lane. Gives the bits of to_model_space() and then to_skinning_matrices(), in about a third
/// of their time. Only making or copying one allocates; each thread needs its own.
class PaletteBatch {
 public:
  /// Requires a skin of the skeleton.
  PaletteBatch(const Skeleton& skeleton, const Skin& skin);

  /// Where to write the next character's pose.
  [[nodiscard]] Pose& pose() noexcept { return poses_[count_]; }
  /// Takes that pose. Its palette is written by the next flush() at the latest.
  /// Requires palette.size() == skin.joints.size().
  void push(std::span<Mat3x4> palette) noexcept;
  /// Writes the palettes that are still due.
  void flush() noexcept;

 private:
  std::shared_ptr<const detail::PalettePlan> plan_;
  std::vector<Pose> poses_;
  std::array<Mat3x4*, 8> palettes_{};
  std::size_t count_ = 0;
  std::vector<detail::MatrixLanes> stack_;
};

}  // namespace tarsus
