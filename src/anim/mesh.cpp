#include "tarsus/anim/mesh.hpp"

#include <algorithm>
#include <array>
#include <cassert>

namespace tarsus {
namespace {

void morph_attribute(const Mesh& mesh, std::span<const Vec3> base,
                     std::span<const Vec3> MorphTarget::* attribute, std::span<const float> weights,
                     Strided<Vec3> out) {
  if (base.empty() || out.empty()) return;
  assert(out.size() >= base.size());
  for (std::size_t vertex = 0; vertex < base.size(); ++vertex) out[vertex] = base[vertex];
  for (std::size_t index = 0; index < weights.size(); ++index) {
    const float weight = weights[index];
    if (weight == 0) continue;
    const MorphTarget& target = mesh.targets[index];
    const std::span<const Vec3> offsets = target.*attribute;
    for (std::size_t i = 0; i < offsets.size(); ++i) out[target.vertices[i]] += offsets[i] * weight;
  }
}

template <class T>
Strided<T> part_of(Strided<T> all, std::size_t first, std::size_t count) {
  return all.empty() ? all : Strided<T>(&all[first], count, all.stride_bytes());
}

void skin_blended(const Mesh& mesh, const Vertices& in, std::span<const Mat4> palette,
                  std::span<const DualQuat> duals, const VertexBuffers& out, Normals normals) {
  constexpr std::size_t kBatch = 64;
  std::array<std::array<Vec3, kBatch>, 3> dual;
  const std::size_t each = mesh.influences.per_vertex;
  for (std::size_t first = 0; first < in.positions.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, in.positions.size() - first);
    const auto part = [&](auto all) { return part_of(all, first, count); };
    const Vertices from{part(in.positions), part(in.normals), part(in.tangents)};
    const std::array to{part(out.positions),
                        in.normals.empty() ? Strided<Vec3>() : part(out.normals),
                        in.tangents.empty() ? Strided<Vec3>() : part(out.tangents)};
    const Influences influences{each, mesh.influences.joints.subspan(first * each, count * each),
                                each > 1
                                    ? mesh.influences.weights.subspan(first * each, count * each)
                                    : std::span<const float>()};
    // In this order, since `out` may be `in`.
    skin(from, influences, duals, {dual[0], dual[1], dual[2]}, normals);
    skin(from, influences, palette, {to[0], to[1], to[2]}, normals);
    for (std::size_t attribute = 0; attribute < to.size(); ++attribute) {
      for (std::size_t i = 0; i < to[attribute].size(); ++i) {
        Vec3& v = to[attribute][i];
        v += (dual[attribute][i] - v) * mesh.dual_weights[first + i];
        if (attribute > 0 && normals == Normals::kExact) v = normalized(v);
      }
    }
  }
}

}  // namespace

void find_morph_weights(const Mesh& mesh, const Clip& clip, std::span<const float> tracks,
                        std::span<float> weights) noexcept {
  assert(tracks.size() == clip.track_count() && weights.size() == mesh.targets.size());
  // A mesh's tracks lie together and in order, so each search starts where the last one ended.
  std::size_t track = 0;
  for (std::size_t index = 0; index < weights.size(); ++index) {
    weights[index] = mesh.targets[index].rest_weight;
    for (std::size_t tried = 0; tried < tracks.size(); ++tried) {
      const std::size_t candidate = track;
      track = track + 1 < tracks.size() ? track + 1 : 0;
      if (clip.track_name(candidate) != mesh.targets[index].name) continue;
      weights[index] = tracks[candidate];
      break;
    }
  }
}

void morph(const Mesh& mesh, std::span<const float> weights, const VertexBuffers& out) noexcept {
  assert(weights.size() == mesh.targets.size());
  morph_attribute(mesh, mesh.positions, &MorphTarget::positions, weights, out.positions);
  morph_attribute(mesh, mesh.normals, &MorphTarget::normals, weights, out.normals);
  morph_attribute(mesh, mesh.tangents, &MorphTarget::tangents, weights, out.tangents);
}

void skin(const Mesh& mesh, const Vertices& in, std::span<const Mat4> palette,
          std::span<DualQuat> scratch, const VertexBuffers& out, Normals normals) noexcept {
  if (mesh.skinning == Skinning::kLinear) return skin(in, mesh.influences, palette, out, normals);
  const std::span<DualQuat> duals = scratch.first(palette.size());
  to_dual_quaternions(palette, duals);
  if (mesh.skinning == Skinning::kBlended)
    return skin_blended(mesh, in, palette, duals, out, normals);
  skin(in, mesh.influences, duals, out, normals);
}

}  // namespace tarsus
