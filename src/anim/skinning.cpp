#include "tarsus/anim/skinning.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <numeric>

#include "anim/kernels.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/core/transform.hpp"

namespace tarsus {
namespace {

using detail::kVertexGroup;
using detail::SkinBatch;

/// A copy of one attribute of the last vertices, with room to read past them.
class LastVectors {
 public:
  LastVectors(Strided<const Vec3> in, Strided<Vec3> out, std::size_t first)
      : out_(out), first_(first), count_(out.empty() ? 0 : in.size() - first) {
    for (std::size_t i = 0; i < count_; ++i) vectors_[i] = in[first + i];
  }

  Strided<Vec3> copy() { return {vectors_.data(), count_, sizeof(Vec3)}; }

  void write_back() const {
    for (std::size_t i = 0; i < count_; ++i) out_[first_ + i] = vectors_[i];
  }

 private:
  std::array<Vec3, kVertexGroup + 1> vectors_;
  Strided<Vec3> out_;
  std::size_t first_;
  std::size_t count_;
};

/// Skins the one or two vertices from `batch.count` on. Nothing may lie after the last of them.
template <class Entry>
void skin_last(const detail::Kernel<const SkinBatch&, const Entry*>& kernel, const SkinBatch& batch,
               const Entry* palette) {
  const std::size_t first = batch.count;
  const std::size_t per_vertex = batch.per_vertex;
  std::array<std::uint16_t, kVertexGroup * kMaxInfluences> joints{};
  std::array<float, kVertexGroup * kMaxInfluences> weights{};
  for (std::size_t i = 0; i < kVertexGroup * per_vertex; ++i) {
    const std::size_t vertex = std::min(first + i / per_vertex, batch.in.positions.size() - 1);
    joints[i] = batch.joints[vertex * per_vertex + i % per_vertex];
    if (per_vertex > 1) weights[i] = batch.weights[vertex * per_vertex + i % per_vertex];
  }
  std::array last{LastVectors(batch.in.positions, batch.out.positions, first),
                  LastVectors(batch.in.normals, batch.out.normals, first),
                  LastVectors(batch.in.tangents, batch.out.tangents, first)};
  const VertexBuffers copies{last[0].copy(), last[1].copy(), last[2].copy()};
  kernel({kVertexGroup, per_vertex, joints.data(), weights.data(), copies, copies, batch.normals},
         palette);
  for (const LastVectors& attribute : last) attribute.write_back();
}

template <class Entry>
void skin_with(const detail::Kernel<const SkinBatch&, const Entry*>& kernel, const Vertices& in,
               const Influences& influences, std::span<const Entry> palette, VertexBuffers out,
               Normals normals) {
  const std::size_t count = in.positions.size();
  if (count == 0) return;
  if (in.normals.empty()) out.normals = {};
  if (in.tangents.empty()) out.tangents = {};
  assert(influences.per_vertex <= kMaxInfluences && !palette.empty());
  assert(influences.joints.size() == count * influences.per_vertex);
  assert(influences.per_vertex <= 1 || influences.weights.size() == influences.joints.size());
  assert(std::ranges::all_of(influences.joints, [&](auto i) { return i < palette.size(); }));
  assert(out.positions.size() >= count);
  assert(out.normals.empty() || (in.normals.size() == count && out.normals.size() >= count));
  assert(out.tangents.empty() || (in.tangents.size() == count && out.tangents.size() >= count));

  const SkinBatch batch{(count - 1) / kVertexGroup * kVertexGroup,
                        influences.per_vertex,
                        influences.joints.data(),
                        influences.weights.data(),
                        in,
                        out,
                        normals};
  kernel(batch, palette.data());
  skin_last(kernel, batch, palette.data());
}

}  // namespace

Skin Skin::from_rest_pose(const Skeleton& skeleton) {
  Skin skin{"", std::vector<int>(skeleton.joint_count()),
            std::vector<Mat4>(skeleton.joint_count())};
  std::iota(skin.joints.begin(), skin.joints.end(), 0);
  to_model_space(skeleton, Pose(skeleton), skin.inverse_binds);
  for (Mat4& matrix : skin.inverse_binds) {
    matrix = cast<float>(affine_inverse(cast<double>(matrix)).value_or(Mat4d{}));
  }
  return skin;
}

void skin(const Vertices& in, const Influences& influences, std::span<const Mat4> palette,
          const VertexBuffers& out, Normals normals) noexcept {
  // A load that straddles two cache lines costs double, and a large mesh repays an aligned copy.
  constexpr std::size_t kMostToCopy = 256;
  alignas(64) std::array<std::byte, kMostToCopy * sizeof(Mat4)> copy;
  if (reinterpret_cast<std::uintptr_t>(palette.data()) % 32 != 0 && palette.size() <= kMostToCopy &&
      influences.joints.size() >= 16 * palette.size()) {
    std::memcpy(copy.data(), palette.data(), palette.size_bytes());
    palette = {reinterpret_cast<const Mat4*>(copy.data()), palette.size()};
  }
  skin_with(detail::kSkinLinear, in, influences, palette, out, normals);
}

void skin(const Vertices& in, const Influences& influences, std::span<const DualQuat> palette,
          const VertexBuffers& out, Normals normals) noexcept {
  skin_with(detail::kSkinDual, in, influences, palette, out, normals);
}

void to_dual_quaternions(std::span<const Mat4> palette, std::span<DualQuat> out) noexcept {
  assert(palette.size() == out.size());
  for (std::size_t i = 0; i < palette.size(); ++i) {
    const Transform parts = decompose(palette[i]);
    const Mat3 stretch = transposed(to_matrix(parts.rotation)) * palette[i].linear();
    out[i] = {parts.rotation, Quat::from_parts(parts.translation / 2, 0) * parts.rotation, {}};
    for (std::size_t column = 0; column < 3; ++column) {
      std::copy_n(&stretch.m[3 * column], 3, &out[i].stretch[4 * column]);
    }
  }
}

}  // namespace tarsus
