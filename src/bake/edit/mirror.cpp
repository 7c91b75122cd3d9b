#include "tarsus/anim/mirror.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

// Mirrors a clip's curves with the runtime's mirror table. The table is affine in each property, so
// every key and tangent is kept.

namespace tarsus::detail {
namespace {

// As fractions of the rig's size. The sides keep their own lengths, which in a performer differ
// by up to 0.054 in the CMU captures.
constexpr double kMostError = 0.08;
constexpr double kSamePlace = 0.01;

/// The poses of each clip at which a mirror table is judged.
constexpr int kJudgedPoses = 17;

Vec3d reflected(Vec3d v, const Mirror& mirror) {
  const Vec3d normal = cast<double>(mirror.normal());
  return v - normal * (2 * dot(v, normal));
}

Vec3d image_of(Vec3d point, const Mirror& mirror) {
  return reflected(point, mirror) + cast<double>(mirror.normal()) * (2.0 * mirror.offset());
}

/// The greatest distance from the first paired joint to another. Roots and props may lie far off.
double size_of(std::span<const Mat4d> rest, const Mirror& mirror) {
  std::size_t paired = 0;
  while (paired + 1 < rest.size() && mirror.partner(paired) == paired) ++paired;
  double size = 0;
  for (std::size_t joint = 0; joint < rest.size(); ++joint) {
    if (mirror.partner(joint) == joint) continue;
    size = std::max(size, length(rest[joint].column(3) - rest[paired].column(3)));
  }
  return size;
}

/// Joints whose names say no side, but which face each other under parents that do.
std::vector<std::pair<std::string, std::string>> pairs_by_place(const Scene& scene,
                                                                std::span<const Mat4d> rest,
                                                                const Mirror& mirror,
                                                                double tolerance) {
  std::vector<int> partners(rest.size());
  std::vector<std::vector<int>> children(rest.size() + 1);
  for (int joint = 0; joint < std::ssize(rest); ++joint) {
    partners[joint] = static_cast<int>(mirror.partner(joint));
    children[scene.joints[joint].parent + 1].push_back(joint);
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::size_t index : parents_first(scene)) {
    const int joint = static_cast<int>(index);
    const int parent = scene.joints[joint].parent;
    const Vec3d image = image_of(rest[joint].column(3), mirror);
    if (partners[joint] != joint || length(image - rest[joint].column(3)) < 2 * tolerance) continue;
    for (const int other : children[parent < 0 ? 0 : partners[parent] + 1]) {
      if (partners[other] != other || length(image - rest[other].column(3)) > tolerance) continue;
      std::swap(partners[joint], partners[other]);
      pairs.emplace_back(scene.joints[joint].name, scene.joints[other].name);
      break;
    }
  }
  return pairs;
}

Transformd reflected(const Transformd& local, const Mirror::Reflection& by) {
  return {by.carry * local.translation + by.shift, by.before * local.rotation * by.after,
          by.reorder * local.scale};
}

JointCurves reflected(JointCurves curves, const Mirror::Reflection& by) {
  const auto each_vector = [](std::optional<Curve>& curve, const Mat3d& matrix, Vec3d shift) {
    for (std::size_t i = 0; curve && i < curve->values.size() / 3; ++i) {
      double* const v = &curve->values[3 * i];
      const bool is_tangent = values_per_key(*curve) == 3 && i % 3 != 1;
      const Vec3d image = matrix * Vec3d{v[0], v[1], v[2]} + (is_tangent ? Vec3d{} : shift);
      std::ranges::copy(std::array{image.x, image.y, image.z}, v);
    }
  };
  each_vector(curves.translation, by.carry, by.shift);
  each_vector(curves.scale, by.reorder, {});
  for (std::size_t i = 0; curves.rotation && i < curves.rotation->values.size(); i += 4) {
    double* const v = &curves.rotation->values[i];
    const Quatd q = by.before * Quatd{v[0], v[1], v[2], v[3]} * by.after;
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, v);
  }
  return curves;
}

/// The pose in which a skin was bound, with its meshes' space where `model_from_mesh` puts it.
Pose bind_pose(const Scene& scene, const Skeleton& skeleton, const SourceSkin& skin,
               const Mat4d& model_from_mesh) {
  std::vector<std::optional<Mat4d>> bound(scene.joints.size());
  for (std::size_t i = 0; i < skin.joints.size(); ++i)
    bound[skin.joints[i]] = affine_inverse(skin.inverse_binds[i]);
  Pose pose(skeleton);
  std::vector<Mat4d> model(bound.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    const Mat4d above = parent < 0 ? Mat4d{} : model[parent];
    const std::optional<Mat4d> back = affine_inverse(above);
    if (const std::optional<Mat4d>& own = bound[joint]; own && back)
      pose.set(joint, cast<float>(decompose(*back * model_from_mesh * *own)));
    model[joint] = above * to_matrix(cast<double>(pose.get(joint)));
  }
  return pose;
}

/// Exporters often save a rig in mid-stride, but it was bound with both sides alike.
std::vector<Pose> poses_to_try(const Scene& scene, const Skeleton& skeleton) {
  std::vector<Pose> poses{Pose(skeleton)};
  const auto skin = std::ranges::max_element(
      scene.skins, {}, [](const SourceSkin& each) { return each.joints.size(); });
  if (skin == scene.skins.end() || skin->joints.empty()) return poses;
  poses.push_back(bind_pose(scene, skeleton, *skin, {}));
  poses.push_back(bind_pose(scene, skeleton, *skin,
                            rest_matrices(scene)[skin->joints[0]] * skin->inverse_binds[0]));
  return poses;
}

Result<Mirror> upright_mirror(const Scene& scene, const Skeleton& skeleton, const Pose& pose) {
  const Result<Mirror> by_name = Mirror::create(skeleton, {.symmetric_pose = &pose});
  if (!by_name) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since no joints named as left and right lie apart. Rename a "
                   "pair so, as LeftHand and RightHand");
  }
  const Vec3 normal = by_name->normal();
  if (std::abs(normal.y) > 0.5F) {
    return failure(ErrorCode::kBadInput,
                   "cannot mirror, since the rig's left side is above or below its right. Say "
                   "which axis is `up`");
  }
  std::vector<Transformd> locals(scene.joints.size());
  for (std::size_t joint = 0; joint < locals.size(); ++joint)
    locals[joint] = cast<double>(pose.get(joint));
  std::vector<Mat4d> model(locals.size());
  to_model_space(scene, locals, model);
  // An upright plane keeps the mirrored feet on the floor.
  return Mirror::create(skeleton, {.pairs = pairs_by_place(scene, model, *by_name,
                                                           kSamePlace * size_of(model, *by_name)),
                                   .normal = Vec3{normal.x, 0, normal.z},
                                   .symmetric_pose = &pose});
}

/// The farthest that a mirrored joint lies from the true reflection of its partner.
struct MirrorError {
  double metres = 0;
  std::size_t joint = 0;
};

MirrorError error_of(const Scene& scene, std::span<const std::size_t> clips, const Mirror& mirror) {
  const std::size_t count = scene.joints.size();
  std::vector<Transformd> locals(count);
  std::vector<Transformd> mirrored(count);
  std::vector<Mat4d> before(count);
  std::vector<Mat4d> after(count);
  MirrorError worst;
  for (const std::size_t index : clips) {
    const SourceClip& clip = scene.clips[index];
    for (int i = 0; i < kJudgedPoses; ++i) {
      evaluate(scene, clip, clip.duration * i / (kJudgedPoses - 1), locals);
      for (std::size_t joint = 0; joint < count; ++joint)
        mirrored[mirror.partner(joint)] = reflected(locals[joint], mirror.reflection(joint));
      to_model_space(scene, locals, before);
      to_model_space(scene, mirrored, after);
      for (std::size_t joint = 0; joint < count; ++joint) {
        const std::size_t partner = mirror.partner(joint);
        const double off =
            length(after[joint].column(3) - image_of(before[partner].column(3), mirror));
        if (partner != joint && off > worst.metres) worst = {off, joint};
      }
    }
  }
  return worst;
}

}  // namespace

Result<Mirror> mirror_for(const Scene& scene, std::span<const std::size_t> clips) {
  const Result<Skeleton> skeleton = make_skeleton(scene);
  if (!skeleton) return failure(skeleton.error());
  const std::vector<Pose> poses = poses_to_try(scene, *skeleton);
  Result<Mirror> best = upright_mirror(scene, *skeleton, poses[0]);
  MirrorError least = best ? error_of(scene, clips, *best) : MirrorError{};
  for (const Pose& pose : std::span(poses).subspan(1)) {
    Result<Mirror> mirror = upright_mirror(scene, *skeleton, pose);
    if (!mirror) continue;
    const MirrorError error = error_of(scene, clips, *mirror);
    // Among tables that are as good, the rest pose's keeps the plane where the rig stands.
    if (best && error.metres + 1e-4 >= least.metres) continue;
    best = std::move(mirror);
    least = error;
  }
  if (!best || least.metres <= kMostError * size_of(rest_matrices(scene), *best)) return best;
  return failure(
      ErrorCode::kBadInput,
      "cannot mirror, since the two sides of the rest pose differ: '" +
          scene.joints[least.joint].name + "' would be " + to_text(least.metres) +
          " m from its place. Bind the clips to a `rig` that rests with both sides alike");
}

void mirror_clip(const Mirror& mirror, SourceClip& clip) {
  std::vector<JointCurves> joints(clip.joints.size());
  std::vector<Transformd> base(clip.additive_base.size());
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    const Mirror::Reflection& by = mirror.reflection(joint);
    joints[mirror.partner(joint)] = reflected(std::move(clip.joints[joint]), by);
    if (!base.empty()) base[mirror.partner(joint)] = reflected(clip.additive_base[joint], by);
  }
  clip.joints = std::move(joints);
  clip.additive_base = std::move(base);
  for (Contact& contact : clip.contacts)
    contact.joint = static_cast<int>(mirror.partner(contact.joint));
  for (RootKey& key : clip.root_motion.path)
    key.placement = {image_of(key.placement.position, mirror), -key.placement.heading};
  clip.root_motion.implied_velocity = reflected(clip.root_motion.implied_velocity, mirror);
}

}  // namespace tarsus::detail
