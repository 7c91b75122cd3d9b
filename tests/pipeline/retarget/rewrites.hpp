#pragma once

#include <functional>

#include "core/random.hpp"
#include "measures.hpp"
#include "tarsus/bake/arrays.hpp"

// The same motion, or nearly, as other tools would have written it.

namespace tarsus::test {

/// The scene's joints, with each frame of each clip as `change` leaves its local transforms.
inline Scene with_poses(const Scene& scene,
                        const std::function<void(std::span<Transformd>)>& change) {
  Scene changed{.joints = scene.joints};
  std::vector<Transformd> pose(scene.joints.size());
  for (const SourceClip& clip : scene.clips) {
    std::vector<Transform> locals;
    const std::vector<double> times = frames_of(clip)->times;
    for (const double time : times) {
      evaluate(scene, clip, time, pose);
      change(pose);
      for (const Transformd& local : pose) locals.push_back(cast<float>(local));
    }
    const double rate = times.size() > 1 ? 1 / times[1] : 30;
    changed.clips.push_back(clip_of_frames(changed, clip.name, rate, locals).value());
  }
  return changed;
}

/// The same character in the same poses, with each joint's axes turned by its entry of `turns`.
/// Its rest pose is the same too, unless `zero_rest` makes it what a BVH's would be.
inline Scene with_axes(const Scene& scene, std::span<const Quatd> turns, bool zero_rest) {
  const auto convert = [&](std::size_t joint, const Transformd& local) {
    const int parent = scene.joints[joint].parent;
    return Transformd{.rotation = parent < 0 ? Quatd{} : conjugate(turns[parent])} * local *
           Transformd{.rotation = turns[joint]};
  };
  Scene turned = with_poses(scene, [&](std::span<Transformd> pose) {
    for (std::size_t i = 0; i < pose.size(); ++i) pose[i] = convert(i, pose[i]);
  });
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    SourceJoint& joint = turned.joints[i];
    joint.rest = convert(i, joint.rest);
    if (zero_rest) joint.rest.rotation = {};
    if (joint.tip) joint.tip = rotate(conjugate(turns[i]), *joint.tip);
  }
  return turned;
}

inline std::vector<Quatd> random_turns(const Scene& scene) {
  Random random;
  std::vector<Quatd> turns(scene.joints.size());
  for (Quatd& turn : turns) turn = random.rotation();
  return turns;
}

/// Those that lay each joint's x along its first bone, as in LAFAN1 and Bandai Namco's captures.
inline std::vector<Quatd> turns_along_bones(const Scene& scene) {
  std::vector<Quatd> turns;
  for (int joint = 0; joint < std::ssize(scene.joints); ++joint) {
    Vec3d bone = scene.joints[joint].tip.value_or(Vec3d{});
    for (const SourceJoint& child : scene.joints) {
      if (child.parent == joint && length(bone) == 0) bone = child.rest.translation;
    }
    // By quarter turns first, so that a bone along -x gets a twist of a rigger's choosing.
    const Quatd half = bone.x < -0.7 * length(bone) ? Quatd{0, 1, 0, 0} : Quatd{};
    turns.push_back(length(bone) > 0 ? shortest_arc(rotate(half, Vec3d{1, 0, 0}), bone) * half
                                     : half);
  }
  return turns;
}

/// Those that make a pose the zero pose, with every joint's axes along the world's.
inline std::vector<Quatd> turns_to_zero(std::span<const Mat4d> pose) {
  std::vector<Quatd> turns;
  for (const Mat4d& joint : pose) turns.push_back(conjugate(decompose(joint).rotation));
  return turns;
}

}  // namespace tarsus::test
