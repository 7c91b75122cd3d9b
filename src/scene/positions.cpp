#include "tarsus/scene/evaluate.hpp"

#include <algorithm>
#include <array>

#include "tarsus/core/cpu_dispatch.hpp"

// Each joint is placed at several times at once, in plain loops that compilers turn into vectors.

namespace tarsus {
namespace {

constexpr std::size_t kTimesAtOnce = 16;

template <std::size_t Count>
using Columns = std::array<std::array<double, kTimesAtOnce>, Count>;

struct PlacedJoint {
  /// Column-major.
  Columns<9> axes;
  Columns<3> origin;
};

/// Reads curves at a few times, straight from their keys if the times are those of keys in a row.
class CurveReader {
 public:
  explicit CurveReader(std::span<const double> times) : times_(times) {}

  void read(const std::optional<Curve>& curve, Vec3d rest, Columns<3>& out) {
    if (!curve) return fill(std::array{rest.x, rest.y, rest.z}, out);
    if (copy_keys(*curve, out)) return;
    for (std::size_t t = 0; t < times_.size(); ++t) {
      const Vec3d value = evaluate_vector(*curve, times_[t]);
      for (std::size_t i = 0; i < 3; ++i) out[i][t] = value[i];
    }
  }

  /// Not of unit length.
  void read(const std::optional<Curve>& curve, Quatd rest, Columns<4>& out) {
    if (!curve) return fill(std::array{rest.x, rest.y, rest.z, rest.w}, out);
    if (copy_keys(*curve, out)) return;
    for (std::size_t t = 0; t < times_.size(); ++t) {
      const Quatd value = evaluate_rotation(*curve, times_[t]);
      for (std::size_t i = 0; i < 3; ++i) out[i][t] = value.xyz()[i];
      out[3][t] = value.w;
    }
  }

 private:
  template <std::size_t Count>
  static void fill(const std::array<double, Count>& value, Columns<Count>& out) {
    for (std::size_t i = 0; i < Count; ++i) out[i].fill(value[i]);
  }

  template <std::size_t Count>
  bool copy_keys(const Curve& curve, Columns<Count>& out) {
    if (curve.times.get() != keys_) {
      keys_ = curve.times.get();
      const auto first = std::ranges::lower_bound(*keys_, times_[0]);
      first_key_ = first - keys_->begin();
      is_on_keys_ = keys_->size() - first_key_ >= kTimesAtOnce &&
                    std::equal(times_.begin(), times_.end(), first);
    }
    if (!is_on_keys_ || curve.interpolation == Interpolation::kCubic) return false;
    const double* const values = &curve.values[Count * first_key_];
    for (std::size_t t = 0; t < kTimesAtOnce; ++t) {
      for (std::size_t i = 0; i < Count; ++i) out[i][t] = values[Count * t + i];
    }
    return true;
  }

  std::span<const double> times_;
  const std::vector<double>* keys_ = nullptr;
  std::size_t first_key_ = 0;
  bool is_on_keys_ = false;
};

/// `parent` times the vector (x, y, z), along one axis.
inline double transform_row(const Columns<9>& parent, std::size_t axis, std::size_t t, double x,
                            double y, double z) {
  return parent[axis][t] * x + parent[3 + axis][t] * y + parent[6 + axis][t] * z;
}

void move_below(const PlacedJoint& parent, const Columns<3>& move, Columns<3>& __restrict origin) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t t = 0; t < kTimesAtOnce; ++t) {
      origin[axis][t] = transform_row(parent.axes, axis, t, move[0][t], move[1][t], move[2][t]) +
                        parent.origin[axis][t];
    }
  }
}

void rotate_below(const Columns<9>& parent, const Columns<4>& rotation,
                  Columns<9>& __restrict axes) {
  for (std::size_t t = 0; t < kTimesAtOnce; ++t) {
    // As to_matrix(Quat), without its branch for a quaternion of zero.
    const Quatd q{rotation[0][t], rotation[1][t], rotation[2][t], rotation[3][t]};
    const auto [x, y, z] = q.xyz() * (2 / dot(q, q));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      axes[axis][t] = transform_row(parent, axis, t, 1 - (q.y * y + q.z * z), q.x * y + q.w * z,
                                    q.x * z - q.w * y);
      axes[3 + axis][t] = transform_row(parent, axis, t, q.x * y - q.w * z, 1 - (q.x * x + q.z * z),
                                        q.y * z + q.w * x);
      axes[6 + axis][t] = transform_row(parent, axis, t, q.x * z + q.w * y, q.y * z - q.w * x,
                                        1 - (q.x * x + q.y * y));
    }
  }
}

void scale_axes(const Columns<3>& scale, Columns<9>& axes) {
  for (std::size_t i = 0; i < axes.size(); ++i) {
    for (std::size_t t = 0; t < kTimesAtOnce; ++t) axes[i][t] *= scale[i / 3][t];
  }
}

void place_in_blocks(const Scene& scene, const SourceClip& clip, std::span<const double> times,
                     std::span<Vec3d> positions) {
  const std::size_t count = scene.joints.size();
  const std::vector<std::size_t> order = parents_first(scene);
  // Model space comes first, so a joint's parent is always at its index plus 1.
  std::vector<PlacedJoint> placed(count + 1);
  for (const std::size_t diagonal : {0, 4, 8}) placed[0].axes[diagonal].fill(1);
  std::vector<bool> has_child(count + 1);
  for (const SourceJoint& joint : scene.joints) has_child[joint.parent + 1] = true;

  Columns<3> vector{};
  Columns<4> rotation{};
  rotation[3].fill(1);
  for (std::size_t first = 0; first < times.size(); first += kTimesAtOnce) {
    const std::size_t used = std::min(kTimesAtOnce, times.size() - first);
    CurveReader reader(times.subspan(first, used));
    for (const std::size_t joint : order) {
      const Transformd& rest = scene.joints[joint].rest;
      const JointCurves& curves = clip.joints[joint];
      const PlacedJoint& parent = placed[scene.joints[joint].parent + 1];
      auto& [axes, origin] = placed[joint + 1];

      reader.read(curves.translation, rest.translation, vector);
      move_below(parent, vector, origin);
      for (std::size_t t = 0; t < used; ++t)
        positions[(first + t) * count + joint] = {origin[0][t], origin[1][t], origin[2][t]};
      if (!has_child[joint + 1]) continue;

      reader.read(curves.rotation, rest.rotation, rotation);
      rotate_below(parent.axes, rotation, axes);
      if (!curves.scale && rest.scale == Vec3d{1, 1, 1}) continue;
      reader.read(curves.scale, rest.scale, vector);
      scale_axes(vector, axes);
    }
  }
}

}  // namespace

void evaluate_positions(const Scene& scene, const SourceClip& clip, std::span<const double> times,
                        std::span<Vec3d> positions) {
  detail::run_for_this_cpu([&] { place_in_blocks(scene, clip, times, positions); });
}

}  // namespace tarsus
