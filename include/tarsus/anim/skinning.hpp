#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tarsus/core/matrix.hpp"
#include "tarsus/core/quat.hpp"
#include "tarsus/core/strided.hpp"

// Skinning on the CPU, of a Mesh or of an engine's own arrays. Nothing here allocates, and no byte
// between the elements of a strided buffer is written.

namespace tarsus {

inline constexpr std::size_t kMaxInfluences = 8;

/// Skin weights: which entries of a palette move each vertex, and by how much.
struct Influences {
  /// Up to kMaxInfluences. With 0, every vertex follows the palette's first entry.
  std::size_t per_vertex = 0;
  /// `per_vertex` for each vertex. Even those of weight 0 must be in the palette.
  std::span<const std::uint16_t> joints;
  /// As many, adding up to 1 for each vertex, and the first not 0. Not read if `per_vertex` is 1.
  std::span<const float> weights;
};

/// Where to read vertices. Normals and tangents may be empty.
struct Vertices {
  Strided<const Vec3> positions;
  Strided<const Vec3> normals;
  Strided<const Vec3> tangents;
};

/// Where to write them. Normals and tangents are left out if either side has none.
struct VertexBuffers {
  Strided<Vec3> positions;
  Strided<Vec3> normals;
  Strided<Vec3> tangents;

  // NOLINTNEXTLINE(google-explicit-constructor): what one step writes, the next reads.
  operator Vertices() const noexcept { return {positions, normals, tangents}; }
};

/// How skinning transforms normals and tangents.
enum class Normals : std::uint8_t {
  /// Normals and tangents go through the same matrix as positions, as in most shaders, and are left
  /// for the shader to normalise.
  kFast,
  /// They are made unit length, and normals stay at right angles to the surface under any scale.
  /// One that a scale of zero has flattened away is zero.
  kExact,
};

/// Linear blend skinning. Requires as many of each thing as there are positions in `in`. `out` may
/// be `in`. Takes 16 KB of stack.
void skin(const Vertices& in, const Influences& influences, std::span<const Mat4> palette,
          const VertexBuffers& out, Normals normals = Normals::kFast) noexcept;

/// A palette's matrix as a stretch and then a dual quaternion, which blend separately.
struct alignas(16) DualQuat {
  Quat real;
  /// Half the translation, times `real`.
  Quat dual{0, 0, 0, 0};
  /// Scale, shear and reflection: three columns, each padded to four numbers.
  std::array<float, 12> stretch{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
};

/// Requires spans of one size.
void to_dual_quaternions(std::span<const Mat4> palette, std::span<DualQuat> out) noexcept;

/// Dual quaternion skinning, which keeps the volume of a limb that twists or bends. A vertex with
/// one joint lands where linear skinning puts it. The requirements are the same.
void skin(const Vertices& in, const Influences& influences, std::span<const DualQuat> palette,
          const VertexBuffers& out, Normals normals = Normals::kFast) noexcept;

}  // namespace tarsus
