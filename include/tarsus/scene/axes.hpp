#pragma once

#include "tarsus/scene/scene.hpp"

// Changes of coordinate axes. Each requires a matrix that only swaps and reverses axes.

namespace tarsus::detail {

/// Each of these is linear, so it serves a curve's tangents as it does its values.
class AxisChange {
 public:
  explicit AxisChange(const Mat3d& matrix)
      : matrix_(matrix),
        sign_(determinant(matrix)),
        whole_(Mat4d::from_columns(matrix.column(0), matrix.column(1), matrix.column(2), {})) {}

  [[nodiscard]] const Mat4d& whole() const { return whole_; }
  [[nodiscard]] double sign() const { return sign_; }

  [[nodiscard]] Vec3d vector(Vec3d v) const { return matrix_ * v; }
  [[nodiscard]] Quatd rotation(Quatd q) const {
    return Quatd::from_parts(matrix_ * q.xyz() * sign_, q.w);
  }
  [[nodiscard]] Vec3d scale(Vec3d s) const { return (matrix_ * s) * (matrix_ * Vec3d{1, 1, 1}); }

  void apply(Transformd& t) const {
    t = {vector(t.translation), rotation(t.rotation), scale(t.scale)};
  }

  void apply(Mat4d& m) const {
    const Mat3d back = transposed(matrix_);
    m = whole_ * m * Mat4d::from_columns(back.column(0), back.column(1), back.column(2), {});
  }

 private:
  Mat3d matrix_;
  double sign_;
  Mat4d whole_;
};

/// The axis that a two-legged rig and its first clip show to be up; y where they show none.
[[nodiscard]] Axis tell_up_axis(const Scene& scene);

/// The quarter turn that lays an axis along +y.
[[nodiscard]] Mat3d y_up_from(Axis up);

/// Expresses all of a valid scene in other axes, each joint's own too. Root motion, which knows
/// only y as up, is dropped unless y stays.
void change_axes(Scene& scene, const Mat3d& new_from_old);

/// Undoes the turn of Scene::told_up, for a user who says which axis is up.
void restore_axes(Scene& scene);

/// The turn that lays an axis of the scene's file along +y, whatever its reader told to be up.
[[nodiscard]] Mat3d y_up_from_file(const Scene& scene, Axis up);

}  // namespace tarsus::detail
