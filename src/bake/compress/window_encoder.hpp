#pragma once

#include <optional>
#include <span>
#include <vector>

#include "bake/compress/meter.hpp"
#include "bake/compress/segment_encoder.hpp"
#include "bake/compress/write_clip.hpp"

namespace tarsus::detail {

/// Encodes a clip's windows, each until the real decoder agrees that it is inside
/// the bound. The search works in doubles, so it leaves room for the rounding of floats.
class WindowEncoder {
 public:
  WindowEncoder(const Job& job, const Layout& layout);

  /// Lowers the rows' limits as it needs. Empty if they cannot be met.
  [[nodiscard]] std::optional<std::vector<Segment>> encode(std::span<Row> rows);

 private:
  [[nodiscard]] bool append_segments(std::span<const Row> rows, std::vector<Segment>& out);
  [[nodiscard]] std::vector<double> measure(std::span<const Row> rows,
                                            std::span<const Segment> segments);

  const Job* job_;
  const Layout* layout_;
  SegmentEncoder encoder_;
  Meter meter_;
  ClipWriter empty_clip_;
};

}  // namespace tarsus::detail
