#include "tarsus/anim/mirror.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "bake/edit/steps.hpp"
#include "tarsus/anim/fit_mirror.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

// Mirrors a clip's curves with the runtime's mirror table. The table is affine in each property, so
// every key and tangent is kept.

namespace tarsus::detail {
namespace {

/// The poses at which a mirror table is judged, spread over all the clips.
constexpr int kJudgedPoses = 64;

Vec3d reflected(Vec3d v, const Mirror& mirror) {
  const Vec3d normal = cast<double>(mirror.normal());
  return v - normal * (2 * dot(v, normal));
}

Vec3d image_of(Vec3d point, const Mirror& mirror) {
  return reflected(point, mirror) + cast<double>(mirror.normal()) * (2.0 * mirror.offset());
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

/// A property without a curve is at rest, and the reflection of a rest pose in mid-stride is not.
void hold_unkeyed(const Transformd& wanted, const Transformd& rest, JointCurves& curves) {
  const auto hold = [](std::optional<Curve>& curve, double difference, std::vector<double> value) {
    if (curve || difference < 1e-5) return;
    curve = {.times = std::make_shared<const std::vector<double>>(1, 0.0),
             .values = std::move(value)};
  };
  const auto& [t, q, s] = wanted;
  const Quatd turn = normalized(conjugate(rest.rotation) * q);
  hold(curves.translation, length(t - rest.translation) / std::max(length(t), 1e-2),
       {t.x, t.y, t.z});
  hold(curves.rotation, length(turn.xyz()), {q.x, q.y, q.z, q.w});
  hold(curves.scale, length(s - rest.scale) / std::max(length(s), 1e-9), {s.x, s.y, s.z});
}

}  // namespace

Result<Mirror> mirror_for(const Scene& scene, std::span<const std::size_t> clips) {
  const Result<Skeleton> skeleton = make_skeleton(scene);
  if (!skeleton) return failure(skeleton.error());
  std::vector<Pose> poses(kJudgedPoses, Pose(*skeleton));
  std::vector<Transformd> locals(scene.joints.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const SourceClip& clip = scene.clips[clips[i % clips.size()]];
    evaluate(scene, clip, clip.duration * static_cast<double>(i) / (kJudgedPoses - 1), locals);
    for (std::size_t joint = 0; joint < locals.size(); ++joint)
      poses[i].set(joint, cast<float>(locals[joint]));
  }
  return fit_mirror(*skeleton, make_skins(scene), poses);
}

void mirror_clip(const Scene& rig, const Mirror& mirror, SourceClip& clip) {
  std::vector<JointCurves> joints(clip.joints.size());
  std::vector<Transformd> base(clip.additive_base.size());
  for (std::size_t joint = 0; joint < joints.size(); ++joint) {
    const Mirror::Reflection& by = mirror.reflection(joint);
    joints[mirror.partner(joint)] = reflected(std::move(clip.joints[joint]), by);
    hold_unkeyed(reflected(rig.joints[joint].rest, by), rig.joints[mirror.partner(joint)].rest,
                 joints[mirror.partner(joint)]);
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

void mirror_names(Scene& scene, std::span<const std::size_t> clips) {
  std::set<std::string> known;
  for (const SourceMesh& mesh : scene.meshes) {
    for (const SourceMorphTarget& target : mesh.targets) known.insert(target.name);
  }
  for (const SourceClip& clip : scene.clips) {
    for (const SourceTrack& track : clip.tracks) known.insert(track.name);
    for (const Event& event : clip.events) known.insert(event.name);
  }
  const auto swap_side = [&](std::string& name) {
    if (std::string other = name_on_other_side(name); known.contains(other))
      name = std::move(other);
  };
  for (const std::size_t clip : clips) {
    for (SourceTrack& track : scene.clips[clip].tracks) swap_side(track.name);
    for (Event& event : scene.clips[clip].events) swap_side(event.name);
  }
}

}  // namespace tarsus::detail
