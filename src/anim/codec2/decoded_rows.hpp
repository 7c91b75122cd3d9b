#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "anim/kernels.hpp"

namespace tarsus::detail {

/// A clip of codec 2, as far as it can be decoded without a time.
struct DecodedRows {
  /// As wide as any vector.
  struct alignas(64) Line {
    std::array<float, 16> values;
  };

  /// Places in `lines`, in floats.
  struct PageLayout {
    /// The moving joints, rounded up to whole lines: the length of each list of theirs.
    std::size_t list = 0;
    /// Four lists of their origins, then four of their axes.
    std::size_t frames = 0;
    /// In each row, three lists of their channels, then the channels that are not rotations'.
    std::size_t first_row = 0;
    std::size_t row_size = 0;
  };

  const ClipData* clip = nullptr;
  /// All that does not move.
  std::vector<PoseBlock> base;
  std::vector<PageLayout> pages;
  std::vector<Line> lines;
};

namespace codec2 {

/// Fills what has been given its sizes.
extern const Kernel<DecodedRows&> kDecodeRows;
extern const Kernel<const DecodedRows&, double, PoseBlock*> kSampleDecoded;

}  // namespace codec2
}  // namespace tarsus::detail
