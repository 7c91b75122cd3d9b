#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/mesh.hpp"
#include "tarsus/core/allocator.hpp"

namespace tarsus::detail {

/// A checked mesh, and what it points to outside the archive's bytes.
struct MeshData {
  /// Complete but for its skin, which may yet move in memory.
  Mesh mesh;
  /// An index among the archive's skins, or -1 for `own_skin`.
  std::int32_t skin = -1;
  Skin own_skin;
  Buffer<MorphTarget> targets;
  /// The section, if its floats are not aligned where they lie.
  Buffer<std::uint32_t> aligned_copy;
};

[[nodiscard]] Result<MeshData> read_mesh(Section section, std::size_t joint_count,
                                         std::span<const Skin> skins, Allocator* allocator);

}  // namespace tarsus::detail
