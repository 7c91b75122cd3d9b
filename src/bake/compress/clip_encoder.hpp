#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "bake/compress/motion.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::detail {

struct EncodedClip {
  std::vector<std::byte> payload;
  ClipReport report;
  /// As the archive will have it: the time of the last frame.
  double duration = 0;
  /// Set if floats cannot meet an error that was asked for. The clip is then encoded to errors this
  /// many times as large, which they can.
  std::optional<double> needed_factor;
};

/// Encodes one clip and verifies it, to the errors that were asked for times `factor`. Where single
/// precision cannot hold them, it takes the finest round ones that it can. `on_progress` is told
/// the fraction that is done, and may hear of the same again.
[[nodiscard]] Result<EncodedClip> encode_clip(const Motion& motion, const CompressOptions& options,
                                              const std::function<void(double)>& on_progress);

}  // namespace tarsus::detail
