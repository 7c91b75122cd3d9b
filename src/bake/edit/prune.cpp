#include "prune.hpp"

#include <utility>

namespace tarsus::detail {

void prune_joints(Scene& scene, const std::vector<bool>& kept) {
  // Where each old joint is among the new ones.
  std::vector<Socket> places;
  std::vector<bool> is_bare(kept.size(), true);
  std::vector<SourceJoint> joints;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    SourceJoint& joint = scene.joints[i];
    const Socket above = joint.parent < 0 ? Socket{} : places[joint.parent];
    if (joint.parent >= 0) is_bare[joint.parent] = false;
    if (kept[i]) {
      places.push_back({.joint = static_cast<int>(joints.size())});
      joint.parent = above.joint;
      joints.push_back(std::move(joint));
    } else {
      places.push_back({joint.name, above.joint, above.joint_from_socket * to_matrix(joint.rest)});
    }
  }
  scene.joints = std::move(joints);

  for (SourceSkin& skin : scene.skins) {
    for (int& joint : skin.joints) joint = places[joint].joint;
  }
  for (SourceMesh& mesh : scene.meshes) {
    if (mesh.joint < 0) continue;
    is_bare[mesh.joint] = false;
    mesh.joint_from_mesh = places[mesh.joint].joint_from_socket * mesh.joint_from_mesh;
    mesh.joint = mesh.skin < 0 ? places[mesh.joint].joint : -1;
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (!kept[i] && is_bare[i]) scene.sockets.push_back(places[i]);
  }
  for (SourceClip& clip : scene.clips) {
    std::vector<JointCurves> curves;
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (kept[i]) curves.push_back(std::move(clip.joints[i]));
    }
    clip.joints = std::move(curves);
  }
}

}  // namespace tarsus::detail
