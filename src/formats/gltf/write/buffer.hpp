#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "object.hpp"
#include "tarsus/core/bytes.hpp"

namespace tarsus::gltf::out {

/// What numbers are for. That decides their view's target, and whether they need bounds.
enum class Use : std::uint8_t { kOther, kTimes, kAttribute, kPositions };

/// A file's one buffer, with its views and accessors. Each function returns an index.
class Buffer {
 public:
  int add_view(Bytes bytes, int target = -1);

  /// `width` numbers to an element: 1 to 4, or 16.
  int add_floats(std::span<const float> values, std::size_t width, Use use = Use::kOther);
  /// Four to a vertex.
  int add_joints(std::span<const std::uint16_t> joints);
  int add_indices(std::span<const std::uint32_t> indices);
  /// `count` vectors that are zero but at `vertices`, for each of which `offsets` has 3 numbers.
  int add_offsets(std::size_t count, std::span<const std::uint32_t> vertices,
                  std::span<const float> offsets);

  /// A multiple of 4 in size.
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  void describe(Object& file) const;

 private:
  std::string bytes_;
  std::vector<Value> views_;
  std::vector<Value> accessors_;
};

}  // namespace tarsus::gltf::out
