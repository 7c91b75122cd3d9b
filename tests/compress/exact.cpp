#include "compress/exact.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::test {
namespace {

using Value = std::array<double, 4>;

Value mix(const Value& a, double of_a, const Value& b, double of_b) {
  Value sum{};
  for (std::size_t i = 0; i < 4; ++i) sum[i] = a[i] * of_a + b[i] * of_b;
  return sum;
}

double inner(const Value& a, const Value& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

Value unit(const Value& q) { return mix(q, 1 / std::sqrt(inner(q, q)), q, 0); }

/// Between two unit quaternions. Unlike acos, as good at small angles as at any.
double arc(const Value& a, const Value& b) {
  const Value difference = mix(a, 1, b, -1);
  const Value sum = mix(a, 1, b, 1);
  return 2 * std::atan2(std::sqrt(inner(difference, difference)), std::sqrt(inner(sum, sum)));
}

Value nearer(const Value& q, const Value& to) { return mix(q, inner(q, to) < 0 ? -1 : 1, q, 0); }

Value spherical(const Value& from, const Value& to, double t) {
  const Value a = unit(from);
  const Value b = nearer(unit(to), a);
  const double angle = arc(a, b);
  if (angle < 1e-9) return mix(a, 1 - t, b, t);
  return mix(a, std::sin((1 - t) * angle) / std::sin(angle), b,
             std::sin(t * angle) / std::sin(angle));
}

Value value_at(const Curve& curve, std::size_t width, double time) {
  const std::vector<double>& times = *curve.times;
  const bool is_cubic = curve.interpolation == Interpolation::kCubic;
  const auto stored = [&](std::size_t index) {
    Value value{};
    std::copy_n(&curve.values[index * width], width, value.begin());
    return value;
  };
  const auto key = [&](std::size_t k) { return stored(is_cubic ? 3 * k + 1 : k); };

  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  if (next == 0) return key(0);
  const std::size_t k = next - 1;
  if (next == times.size()) return key(k);
  const double span = times[next] - times[k];
  // As docs/sources.md says: keys within 10 µs are a step, and a step shows 10 µs before its key.
  if (curve.interpolation == Interpolation::kStep || span <= 1e-5) {
    return key(time >= times[next] - 1e-5 && time >= (times[k] + times[next]) / 2 ? next : k);
  }

  const double t = (time - times[k]) / span;
  if (!is_cubic) {
    return width == 4 ? spherical(key(k), key(next), t) : mix(key(k), 1 - t, key(next), t);
  }
  const double t2 = t * t;
  const double t3 = t2 * t;
  return mix(mix(key(k), 2 * t3 - 3 * t2 + 1, key(next), 3 * t2 - 2 * t3), 1,
             mix(stored(3 * k + 2), t3 - 2 * t2 + t, stored(3 * next), t3 - t2), span);
}

Vec3d vector_at(const Curve& curve, double time) {
  const Value v = value_at(curve, 3, time);
  return {v[0], v[1], v[2]};
}

}  // namespace

Matrix exact_matrix(const Transformd& local) {
  const Quatd& q = local.rotation;
  const auto [x, y, z, w] = unit({q.x, q.y, q.z, q.w});
  Matrix m{{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), 0},
            {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), 0},
            {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), 0}}};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t col = 0; col < 3; ++col) m[row][col] *= local.scale[col];
    m[row][3] = local.translation[row];
  }
  return m;
}

Matrix exact_product(const Matrix& a, const Matrix& b) {
  Matrix m{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t col = 0; col < 4; ++col) {
      m[row][col] = a[row][0] * b[0][col] + a[row][1] * b[1][col] + a[row][2] * b[2][col];
    }
    m[row][3] += a[row][3];
  }
  return m;
}

Matrix rows_of(const Mat4& matrix) {
  Matrix m{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t col = 0; col < 4; ++col) m[row][col] = matrix.m[4 * col + row];
  }
  return m;
}

std::vector<Matrix> exact_model(std::span<const int> parents, std::span<const Transformd> locals) {
  std::vector<Matrix> model(parents.size());
  std::vector<bool> done(parents.size());
  std::vector<int> path;
  for (int joint = 0; joint < std::ssize(parents); ++joint) {
    for (int up = joint; up >= 0 && !done[up]; up = parents[up]) path.push_back(up);
    for (; !path.empty(); path.pop_back()) {
      const int i = path.back();
      model[i] = exact_matrix(locals[i]);
      if (parents[i] >= 0) model[i] = exact_product(model[parents[i]], model[i]);
      done[i] = true;
    }
  }
  return model;
}

double exact_number(const Curve& curve, double time) { return value_at(curve, 1, time)[0]; }

std::vector<Transformd> exact_pose(const Scene& scene, const SourceClip& clip, double time) {
  std::vector<Transformd> pose(scene.joints.size());
  for (std::size_t i = 0; i < pose.size(); ++i) {
    const JointCurves& curves = clip.joints[i];
    pose[i] = scene.joints[i].rest;
    if (curves.translation) pose[i].translation = vector_at(*curves.translation, time);
    if (curves.scale) pose[i].scale = vector_at(*curves.scale, time);
    if (curves.rotation) {
      const Value q = unit(value_at(*curves.rotation, 4, time));
      pose[i].rotation = {q[0], q[1], q[2], q[3]};
    }
  }
  return pose;
}

double ball_distance(const Matrix& a, const Matrix& b, Vec3d radii) {
  std::array<Vec3d, 3> rows;
  Vec3d centre;
  for (std::size_t i = 0; i < 3; ++i) {
    rows[i] = Vec3d{a[i][0] - b[i][0], a[i][1] - b[i][1], a[i][2] - b[i][2]} * radii;
    centre[i] = a[i][3] - b[i][3];
  }
  const Vec3d start = std::ranges::max(rows, {}, [](Vec3d row) { return dot(row, row); });
  // Times 0, so that a NaN anywhere is the answer.
  double farthest = length(centre) + length(rows[0] + rows[1] + rows[2]) * 0;
  for (Vec3d point : {start, -start}) {
    for (int step = 0; step < 6 && length(point) > 0; ++step) {
      point /= length(point);
      const Vec3d moved =
          centre + Vec3d{dot(rows[0], point), dot(rows[1], point), dot(rows[2], point)};
      farthest = std::max(farthest, length(moved));
      point = rows[0] * moved.x + rows[1] * moved.y + rows[2] * moved.z;
    }
  }
  return farthest;
}

std::vector<Vec3d> exact_vertices(const Scene& scene, const SourceMesh& mesh,
                                  const SourceClip& clip, std::span<const Matrix> model,
                                  double time) {
  std::vector<Vec3d> vertices(mesh.positions.size());
  std::ranges::transform(mesh.positions, vertices.begin(), [](Vec3 v) { return cast<double>(v); });
  for (const SourceMorphTarget& target : mesh.targets) {
    const auto track = std::ranges::find(clip.tracks, target.name, &SourceTrack::name);
    const double weight =
        track == clip.tracks.end() ? target.rest_weight : exact_number(track->curve, time);
    for (std::size_t i = 0; i < target.vertices.size(); ++i) {
      vertices[target.vertices[i]] += cast<double>(target.positions[i]) * weight;
    }
  }
  const auto placed = [&](int joint, const Mat4d& joint_from_mesh, Vec3d vertex) {
    const Vec3d v = transform_point(joint_from_mesh, vertex);
    if (joint < 0) return v;
    const auto row = [&](const auto& r) { return r[0] * v.x + r[1] * v.y + r[2] * v.z + r[3]; };
    return Vec3d{row(model[joint][0]), row(model[joint][1]), row(model[joint][2])};
  };
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    Vec3d sum = mesh.skin < 0 ? placed(mesh.joint, mesh.joint_from_mesh, vertices[i]) : Vec3d{};
    for (std::size_t k = i * mesh.influences; k < (i + 1) * mesh.influences; ++k) {
      const SourceSkin& skin = scene.skins[mesh.skin];
      sum += placed(skin.joints[mesh.joints[k]], skin.inverse_binds[mesh.joints[k]], vertices[i]) *
             double{mesh.weights[k]};
    }
    vertices[i] = sum;
  }
  return vertices;
}

double angle_between(Quatd a, Quatd b) {
  const Value from = unit({a.x, a.y, a.z, a.w});
  return 2 * arc(from, nearer(unit({b.x, b.y, b.z, b.w}), from));
}

}  // namespace tarsus::test
