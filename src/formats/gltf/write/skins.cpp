#include "formats/gltf/write/steps.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "tarsus/scene/evaluate.hpp"

namespace tarsus::gltf::out {
namespace {

Object write_skin(const SourceSkin& skin, Buffer& buffer) {
  std::vector<float> values;
  for (const Mat4d& bind : skin.inverse_binds) {
    // Built anew so that the last row is exactly 0, 0, 0, 1.
    const Mat4 affine = cast<float>(
        Mat4d::from_columns(bind.column(0), bind.column(1), bind.column(2), bind.column(3)));
    values.insert(values.end(), affine.m.begin(), affine.m.end());
  }
  Object json;
  json.text("name", skin.name);
  // A skin may not be empty, and leaving it out would renumber the others.
  if (skin.joints.empty()) return json.json("joints", Value::array(std::array{0}));
  json.json("joints", Value::array(skin.joints));
  return json.index("inverseBindMatrices", buffer.add_floats(values, 16));
}

std::vector<int> root_of_each_joint(const Scene& scene) {
  std::vector<int> roots(scene.joints.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    roots[joint] = parent < 0 ? static_cast<int>(joint) : roots[parent];
  }
  return roots;
}

/// Which joints a reader would find by the scene's own skins and curves.
std::vector<bool> evident_joints(const Scene& scene) {
  std::vector<bool> evident(scene.joints.size());
  if (scene.skins.empty() && scene.meshes.empty()) return evident;
  const auto mark = [&](int joint) {
    for (; joint >= 0 && !evident[joint]; joint = scene.joints[joint].parent) evident[joint] = true;
  };
  for (const SourceSkin& skin : scene.skins) std::ranges::for_each(skin.joints, mark);
  for (const SourceClip& clip : scene.clips) {
    for (int joint = 0; joint < std::ssize(clip.joints); ++joint) {
      const auto& [translation, rotation, scale] = clip.joints[joint];
      if (translation || rotation || scale) mark(joint);
    }
  }
  return evident;
}

}  // namespace

Skins write_skins(const Scene& scene, Buffer& buffer) {
  const std::vector<int> roots = root_of_each_joint(scene);
  Skins skins{.has_joint = std::vector<bool>(roots.size())};
  const auto add_skin = [&](const SourceSkin& skin) {
    add(skins.json, write_skin(skin, buffer));
    for (const int joint : skin.joints) skins.has_joint[joint] = true;
  };
  for (const SourceSkin& skin : scene.skins) {
    add_skin(skin);
    const auto stands_apart = [&](int joint) { return roots[joint] != roots[skin.joints.front()]; };
    if (std::ranges::any_of(skin.joints, stands_apart)) skins.need_one_root = true;
  }

  const std::vector<bool> evident = evident_joints(scene);
  const std::vector<Mat4d> rest = rest_matrices(scene);
  std::map<int, SourceSkin> skeletons;
  for (std::size_t joint = 0; joint < roots.size(); ++joint) {
    if (!evident[joint]) skeletons[roots[joint]].name = "skeleton";
  }
  for (int joint = 0; joint < std::ssize(roots); ++joint) {
    const auto skeleton = skeletons.find(roots[joint]);
    if (skeleton == skeletons.end()) continue;
    skeleton->second.joints.push_back(joint);
    skeleton->second.inverse_binds.push_back(affine_inverse(rest[joint]).value_or(Mat4d{}));
  }
  for (const auto& [root, skeleton] : skeletons) add_skin(skeleton);
  return skins;
}

}  // namespace tarsus::gltf::out
