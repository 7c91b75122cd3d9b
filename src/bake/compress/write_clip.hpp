#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bake/compress/layout.hpp"
#include "bake/compress/segment.hpp"
#include "bake/compress/writer.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {

/// Collects a clip's segments as bytes, and makes the payload of its section.
class ClipWriter {
 public:
  ClipWriter(const SourceClip& clip, const Layout& layout);

  /// In time order. Requires that the segment does not cross a window's end.
  void add(const Segment& segment);

  /// A clip that `loops` ends on its first row.
  [[nodiscard]] std::vector<std::byte> finish(const Timeline& timeline, bool loops) const;

 private:
  void add_joint_page(std::size_t first_slot);
  void add_track_page(std::size_t first_track);

  const SourceClip* clip_;
  const Layout* layout_;
  Writer pages_;
  /// For each page, its channels in the order in which they are stored.
  std::vector<std::vector<std::size_t>> page_channels_;
  std::size_t row_count_ = 0;
  std::uint32_t segment_count_ = 0;
  std::vector<Window> windows_;
  std::vector<std::uint32_t> chunk_offsets_{0};
  std::vector<std::uint8_t> chunks_;
};

/// Completes what ClipWriter::finish() gave: bounds can be measured only by playing that.
void append_bounds(const Box& bounds, const SourceClip& clip, std::vector<std::byte>& payload);

/// The payload of the marks' section, for a clip that was stored with this duration. Empty if it
/// has no marks.
[[nodiscard]] std::vector<std::byte> write_marks(const SourceClip& clip, double duration);

}  // namespace tarsus::detail
