#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "formats/gltf/document.hpp"
#include "tarsus/core/bytes.hpp"

namespace tarsus::gltf::out {

// The values of a view's `target`.
inline constexpr int kArrayBuffer = 34962;
inline constexpr int kElementArrayBuffer = 34963;

/// What numbers are for. That decides their view's target, and whether they need bounds.
enum class Use : std::uint8_t { kOther, kTimes, kAttribute, kPositions };

/// Adds data to a document, as views and accessors. Each function returns an index.
class Buffer {
 public:
  explicit Buffer(Document& document);

  int add_view(Bytes bytes, int target = -1);

  /// `width` numbers to an element: 1 to 4, or 16.
  int add_floats(std::span<const float> values, std::size_t width, Use use = Use::kOther);
  /// Four to a vertex.
  int add_joints(std::span<const std::uint16_t> joints);
  int add_indices(std::span<const std::uint32_t> indices);
  /// `count` vectors that are zero but at `vertices`, for each of which `offsets` has 3 numbers.
  int add_offsets(std::size_t count, std::span<const std::uint32_t> vertices,
                  std::span<const float> offsets);

  /// For a switch, such as whether a node is visible.
  int add_switches(std::span<const float> values);

 private:
  Document* document_;
};

}  // namespace tarsus::gltf::out
