#include "tarsus/scene/scene.hpp"

#include <algorithm>
#include <cstddef>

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

void scale_lengths(Scene& scene, double factor) {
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
