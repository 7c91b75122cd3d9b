#include "tarsus/scene/scene.hpp"

#include <algorithm>
#include <cstddef>

#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/marks.hpp"

namespace tarsus {
namespace {

void scale_translation(Mat4d& matrix, double factor) {
  matrix = Mat4d::from_columns(matrix.column(0), matrix.column(1), matrix.column(2),
                               matrix.column(3) * factor);
}

void scale_points(std::vector<Vec3>& points, double factor) {
  // In floats, where a length that is too large becomes infinite for validate() to refuse.
  for (Vec3& point : points) point *= static_cast<float>(std::min(factor, 1e38));
}

void scale_avatar(Avatar& avatar, double factor) {
  for (Collider& collider : avatar.colliders) {
    collider.offset *= factor;
    collider.radius *= factor;
    if (collider.tail) *collider.tail *= factor;
  }
  for (Spring& spring : avatar.springs) {
    spring.tail_length *= factor;
    for (SpringJoint& link : spring.joints) {
      link.hit_radius *= factor;
      // They are speeds.
      link.stiffness *= factor;
      link.gravity_power *= factor;
    }
  }
}

/// One joint of a skin, ready to measure vertices.
struct Bone {
  /// From the mesh's space to an offset from the joint in model space, in the rest pose.
  Mat4d offset_from_mesh;
  SourceJoint* joint = nullptr;
};

std::vector<Bone> bones_of(const SourceSkin& skin, std::span<const Mat4d> rest,
                           std::span<SourceJoint> joints) {
  std::vector<Bone> bones;
  bones.reserve(skin.joints.size());
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    const Mat4d& model = rest[skin.joints[i]];
    const Mat4d axes = Mat4d::from_columns(model.column(0), model.column(1), model.column(2), {});
    bones.push_back({axes * skin.inverse_binds[i], &joints[skin.joints[i]]});
  }
  return bones;
}

}  // namespace

std::vector<std::size_t> parents_first(const Scene& scene) {
  std::vector<std::size_t> order;
  order.reserve(scene.joints.size());
  std::vector<bool> listed(scene.joints.size());
  for (int first = 0; first < std::ssize(scene.joints); ++first) {
    const auto start = std::ssize(order);
    for (int joint = first; joint >= 0 && !listed[joint]; joint = scene.joints[joint].parent) {
      listed[joint] = true;
      order.push_back(joint);
    }
    std::reverse(order.begin() + start, order.end());
  }
  return order;
}

Result<Skeleton> make_skeleton(const Scene& scene) {
  std::vector<Joint> joints;
  for (const SourceJoint& source : scene.joints) {
    Transformd rest = source.rest;
    rest.rotation = rest.rotation / length(rest.rotation);
    joints.push_back({source.name, source.parent, cast<float>(rest)});
  }
  return Skeleton::create(joints);
}

std::vector<Skin> make_skins(const Scene& scene) {
  std::vector<Skin> skins;
  for (const SourceSkin& source : scene.skins) {
    Skin& skin = skins.emplace_back(Skin{.joints = source.joints});
    for (const Mat4d& bind : source.inverse_binds) skin.inverse_binds.push_back(cast<float>(bind));
  }
  return skins;
}

void measure_reach(Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  for (const SourceMesh& mesh : scene.meshes) {
    if (mesh.skin < 0) continue;
    const std::vector<Bone> bones = bones_of(scene.skins[mesh.skin], rest, scene.joints);
    for (std::size_t i = 0; i < mesh.joints.size(); ++i) {
      if (mesh.weights[i] == 0) continue;
      const Bone& bone = bones[mesh.joints[i]];
      const Vec3d vertex = cast<double>(mesh.positions[i / mesh.influences]);
      bone.joint->reach =
          std::max(bone.joint->reach, length(transform_point(bone.offset_from_mesh, vertex)));
    }
  }
}

void scale_lengths(Scene& scene, double factor) {
  scene.original.scale *= factor;
  if (scene.avatar) scale_avatar(*scene.avatar, factor);
  for (SourceJoint& joint : scene.joints) {
    joint.rest.translation *= factor;
    joint.reach *= factor;
    if (joint.tip) *joint.tip *= factor;
  }
  for (Socket& socket : scene.sockets) scale_translation(socket.joint_from_socket, factor);
  for (SourceSkin& skin : scene.skins) {
    for (Mat4d& bind : skin.inverse_binds) scale_translation(bind, factor);
  }
  for (SourceMesh& mesh : scene.meshes) {
    scale_translation(mesh.joint_from_mesh, factor);
    scale_points(mesh.positions, factor);
    for (SourceMorphTarget& target : mesh.targets) scale_points(target.positions, factor);
  }
  for (SourceClip& clip : scene.clips) {
    detail::scale_marks(clip, factor);
    for (Transformd& base : clip.additive_base) base.translation *= factor;
    for (JointCurves& joint : clip.joints) {
      if (!joint.translation) continue;
      for (double& value : joint.translation->values) value *= factor;
    }
  }
}

}  // namespace tarsus
