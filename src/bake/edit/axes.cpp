#include <algorithm>
#include <array>

#include "bake/edit/steps.hpp"
#include "tarsus/scene/geometry.hpp"

namespace tarsus::detail {
namespace {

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

  void apply(JointCurves& curves) const {
    const auto each = [](std::optional<Curve>& curve, std::size_t width, auto change) {
      for (std::size_t i = 0; curve && i < curve->values.size(); i += width) {
        double* const v = &curve->values[i];
        const Vec3d changed = change(Vec3d{v[0], v[1], v[2]});
        std::ranges::copy(std::array{changed.x, changed.y, changed.z}, v);
      }
    };
    each(curves.translation, 3, [&](Vec3d v) { return vector(v); });
    each(curves.rotation, 4, [&](Vec3d v) { return vector(v) * sign_; });
    each(curves.scale, 3, [&](Vec3d v) { return scale(v); });
  }

 private:
  Mat3d matrix_;
  double sign_;
  Mat4d whole_;
};

void change_root_motion(const AxisChange& change, RootMotion& motion) {
  if (change.vector({0, 1, 0}) != Vec3d{0, 1, 0}) motion = {};
  for (RootKey& key : motion.path) {
    key.placement = {change.vector(key.placement.position), key.placement.heading * change.sign()};
  }
  motion.implied_velocity = change.vector(motion.implied_velocity);
}

}  // namespace

void change_axes(Scene& scene, const Mat3d& new_from_old) {
  if (new_from_old == Mat3d{}) return;
  const AxisChange change(new_from_old);
  for (SourceJoint& joint : scene.joints) {
    change.apply(joint.rest);
    if (joint.tip) joint.tip = change.vector(*joint.tip);
  }
  for (SourceSkin& skin : scene.skins) {
    for (Mat4d& bind : skin.inverse_binds) change.apply(bind);
  }
  for (SourceMesh& mesh : scene.meshes) {
    change.apply(mesh.joint_from_mesh);
    move_vertices(mesh, change.whole());
  }
  for (Socket& socket : scene.sockets) {
    if (socket.camera < 0 && socket.light < 0) {
      change.apply(socket.joint_from_socket);
    } else {
      // These look along their own -z whatever the world's axes are, and cannot be mirrored.
      socket.joint_from_socket = change.whole() * socket.joint_from_socket *
                                 to_matrix(Transformd{.scale = {change.sign(), 1, 1}});
    }
  }
  for (SourceClip& clip : scene.clips) {
    for (JointCurves& curves : clip.joints) change.apply(curves);
    for (Transformd& base : clip.additive_base) change.apply(base);
    change_root_motion(change, clip.root_motion);
  }
}

}  // namespace tarsus::detail
