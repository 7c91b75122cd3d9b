#include "tarsus/scene/axes.hpp"

#include <algorithm>
#include <array>

#include "tarsus/scene/geometry.hpp"

namespace tarsus::detail {
namespace {

void change_curves(const AxisChange& change, JointCurves& curves) {
  const auto each = [](std::optional<Curve>& curve, std::size_t width, auto changed) {
    for (std::size_t i = 0; curve && i < curve->values.size(); i += width) {
      double* const v = &curve->values[i];
      const Vec3d result = changed(Vec3d{v[0], v[1], v[2]});
      std::ranges::copy(std::array{result.x, result.y, result.z}, v);
    }
  };
  each(curves.translation, 3, [&](Vec3d v) { return change.vector(v); });
  each(curves.rotation, 4, [&](Vec3d v) { return change.vector(v) * change.sign(); });
  each(curves.scale, 3, [&](Vec3d v) { return change.scale(v); });
}

void change_avatar(const AxisChange& change, Avatar& avatar) {
  for (Collider& collider : avatar.colliders) {
    collider.offset = change.vector(collider.offset);
    if (collider.tail) collider.tail = change.vector(*collider.tail);
    if (collider.normal) collider.normal = change.vector(*collider.normal);
  }
  for (Spring& spring : avatar.springs) {
    spring.tail_direction = change.vector(spring.tail_direction);
    for (SpringJoint& link : spring.joints) {
      link.gravity_direction = change.vector(link.gravity_direction);
      if (!link.limit) continue;
      link.limit->axis = change.vector(link.limit->axis);
      link.limit->hinge = change.vector(link.limit->hinge);
    }
  }
}

void change_root_motion(const AxisChange& change, RootMotion& motion) {
  if (change.vector({0, 1, 0}) != Vec3d{0, 1, 0}) motion = {};
  for (RootKey& key : motion.path) {
    key.placement = {change.vector(key.placement.position), key.placement.heading * change.sign()};
  }
  motion.implied_velocity = change.vector(motion.implied_velocity);
}

}  // namespace

Mat3d y_up_from(Axis up) {
  if (up == Axis::kX) return Mat3d::from_columns({0, 1, 0}, {-1, 0, 0}, {0, 0, 1});
  if (up == Axis::kZ) return Mat3d::from_columns({1, 0, 0}, {0, 0, -1}, {0, 1, 0});
  return {};
}

void restore_axes(Scene& scene) {
  change_axes(scene, transposed(y_up_from(scene.told_up)));
  scene.told_up = Axis::kY;
}

Mat3d y_up_from_file(const Scene& scene, Axis up) {
  return y_up_from(up) * transposed(y_up_from(scene.told_up));
}

void change_axes(Scene& scene, const Mat3d& new_from_old) {
  if (new_from_old == Mat3d{}) return;
  const AxisChange change(new_from_old);
  scene.original.axes = new_from_old * scene.original.axes;
  if (scene.avatar) change_avatar(change, *scene.avatar);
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
    for (JointCurves& curves : clip.joints) change_curves(change, curves);
    for (Transformd& base : clip.additive_base) change.apply(base);
    change_root_motion(change, clip.root_motion);
  }
}

}  // namespace tarsus::detail
