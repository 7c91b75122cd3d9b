#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/anim/skinning.hpp"

namespace tarsus {

/// A morph target (blend shape), as offsets for the vertices that it moves.
struct MorphTarget {
  /// Also the name of the float track that drives it.
  std::string_view name;
  /// Its weight where no track gives one.
  float rest_weight = 0;
  /// Ascending.
  std::span<const std::uint32_t> vertices;
  /// An offset for each of `vertices`. Normals and tangents may have none.
  std::span<const Vec3> positions;
  std::span<const Vec3> normals;
  std::span<const Vec3> tangents;
};

/// How a mesh was authored to follow its joints.
enum class Skinning : std::uint8_t {
  kLinear,
  kDualQuaternion,
  kBlended,  ///< Each vertex lies between where the two would put it.
};

/// Triangles of one material, with their vertices in source order. It owns nothing: one from an
/// Archive is valid while any copy of that lives.
struct Mesh {
  std::string_view name;
  /// The material's name in the source; may be empty.
  std::string_view material;
  /// What to make the mesh's palette from; never null. Meshes that share a skin share this
  /// pointer. A rigid mesh has a skin of its own with one entry, which is then its matrix in model
  /// space.
  const Skin* skin = nullptr;
  /// A rigid mesh has none.
  Influences influences;

  std::span<const Vec3> positions;
  /// Each of these four is empty, or has an element for each position.
  std::span<const Vec3> normals;
  std::span<const Vec3> tangents;
  /// 1 or -1: the bitangent is cross(normal, tangent) times this.
  std::span<const float> tangent_signs;
  std::span<const std::array<float, 2>> uvs;
  /// Three for each triangle, anticlockwise from the front.
  std::span<const std::uint32_t> indices;
  std::span<const MorphTarget> targets;

  Skinning skinning = Skinning::kLinear;
  /// Only for kBlended: for each vertex from 0, which is linear, to 1.
  std::span<const float> dual_weights;

  /// As skin() reads them.
  [[nodiscard]] Vertices vertices() const noexcept { return {positions, normals, tangents}; }
};

/// Picks each target's weight from a clip's tracks, as sample_tracks() wrote them, by name. A
/// target that the clip does not drive gets its rest weight. Does not allocate. Requires
/// tracks.size() == clip.track_count() and weights.size() == mesh.targets.size().
void find_morph_weights(const Mesh& mesh, const Clip& clip, std::span<const float> tracks,
                        std::span<float> weights) noexcept;

/// Writes the mesh's vertices plus its weighted targets, ready for skin(). Costs only a copy for
/// the vertices that no weighted target moves. Does not allocate. Requires a weight for each
/// target, and room in `out` for each vertex.
void morph(const Mesh& mesh, std::span<const float> weights, const VertexBuffers& out) noexcept;

/// Skins the mesh's vertices, or what morph() made of them, as its `skinning` says. Does not
/// allocate. Unless that is kLinear, requires an entry of `scratch` for each of the palette.
void skin(const Mesh& mesh, const Vertices& in, std::span<const Mat4> palette,
          std::span<DualQuat> scratch, const VertexBuffers& out,
          Normals normals = Normals::kFast) noexcept;

}  // namespace tarsus
