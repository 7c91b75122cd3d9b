#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bake/compress/curve_fit.hpp"
#include "bake/compress/layout.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"
#include "tarsus/scene/source_mesh.hpp"

namespace tarsus::detail {

/// Builds a section's payload. The caller picks each field's type and knows that its value fits.
class Writer {
 public:
  template <class T>
  void array(std::span<const T> values) {
    const std::span<const std::byte> raw = std::as_bytes(values);
    bytes_.insert(bytes_.end(), raw.begin(), raw.end());
  }

  template <class T, class From>
  void value(const From& from) {
    const T stored = static_cast<T>(from);
    array(std::span(&stored, 1));
  }

  void text(std::string_view name) {
    value<std::uint16_t>(name.size());
    array(std::span(name));
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::vector<std::byte> take() { return std::move(bytes_); }

 private:
  std::vector<std::byte> bytes_;
};

// The payloads of the sections that all clips share.

[[nodiscard]] std::vector<std::byte> write_skeleton(const Skeleton& skeleton);

[[nodiscard]] std::vector<std::byte> write_skin(const SourceSkin& skin);

/// The payload of a mesh's section. Requires a valid mesh; fails if it or a name is too long.
[[nodiscard]] Result<std::vector<std::byte>> write_mesh(const SourceMesh& mesh);

/// Requires a rig that passes validate().
[[nodiscard]] std::vector<std::byte> write_springs(const SpringRig& rig);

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

/// A clip's payload with the list of the properties that have curves, unless all do.
[[nodiscard]] std::vector<std::byte> with_keyed(std::vector<std::byte> payload, const Scene& scene,
                                                const SourceClip& clip);

}  // namespace tarsus::detail
