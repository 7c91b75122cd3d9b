#include "tarsus/bake/locomotion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bake/locomotion/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

/// The joints of a rig that locomotion is found from.
struct LocomotionRig {
  /// The stance's.
  std::vector<Mat4d> rest;
  std::vector<int> feet;
  int head = -1;
  /// The joints that may carry the travel, in order of preference.
  std::vector<int> trunk;
  /// Those two and their ancestors, parents first.
  std::vector<std::size_t> needed;
  /// What to add to a height in the rest pose for the feet to be on the floor.
  double lift = 0;
  /// The height of the legs.
  double size = 0;
  /// Where the rest pose stands, if that is not at the origin.
  Vec3d rest_offset;
  bool root_is_named = false;
  /// Whether no place on the floor is meant as the origin, as when the hips hang from nothing.
  bool is_capture = false;
};

Result<int> joint_named(const Scene& scene, const std::string& name) {
  const auto found = std::ranges::find(scene.joints, name, &SourceJoint::name);
  if (found != scene.joints.end()) return static_cast<int>(found - scene.joints.begin());
  std::vector<std::string> names(scene.joints.size());
  std::ranges::transform(scene.joints, names.begin(), &SourceJoint::name);
  return failure(ErrorCode::kInvalidArgument,
                 "the rig has no joint named '" + name + "'" + detail::suggest(name, names));
}

void measure(const Scene& scene, LocomotionRig& rig) {
  std::vector<bool> is_needed(scene.joints.size());
  for (const std::vector<int>* joints : {&rig.feet, &rig.trunk}) {
    for (int joint : *joints) {
      for (; joint >= 0; joint = scene.joints[joint].parent) is_needed[joint] = true;
    }
  }
  rig.needed = parents_first(scene);
  std::erase_if(rig.needed, [&](std::size_t joint) { return !is_needed[joint]; });

  for (const int foot : rig.feet) {
    const Vec3d sole = rig.rest[foot].column(3);
    rig.lift = std::max(rig.lift, -sole.y);
    // The hip is within three joints of a foot, whether or not the rest pose stands.
    int hip = foot;
    for (int i = 0; i < 3 && scene.joints[hip].parent >= 0; ++i) {
      hip = scene.joints[hip].parent;
      rig.size = std::max(rig.size, length(rig.rest[hip].column(3) - sole));
    }
  }
  // Without legs of its own, half the rig's extent will do.
  for (const Mat4d& joint : rig.rest) {
    const double extent = length(joint.column(3) - rig.rest.front().column(3));
    rig.size = std::max(rig.size, extent / (rig.feet.empty() ? 2 : 5));
  }

  Vec3d middle;
  for (const int foot : rig.feet) {
    middle += rig.rest[foot].column(3) * Vec3d{1, 0, 1} / static_cast<double>(rig.feet.size());
  }
  if (length(middle) > rig.size / 2) rig.rest_offset = middle;
  rig.is_capture |= rig.trunk.size() == 1 && scene.joints[rig.trunk[0]].parent < 0;
  if (rig.is_capture) rig.rest_offset = rig.rest[rig.trunk.back()].column(3) * Vec3d{1, 0, 1};
}

Result<LocomotionRig> find_locomotion_rig(const Scene& scene, const LocomotionOptions& options) {
  LocomotionRig rig;
  for (const std::string& name : options.feet) {
    const Result<int> foot = joint_named(scene, name);
    if (!foot) return failure(foot.error());
    if (std::ranges::count(rig.feet, *foot) == 0) rig.feet.push_back(*foot);
  }
  detail::Stance stance = detail::find_stance(scene, rig.feet);
  rig.rest = std::move(stance.pose);
  rig.feet = std::move(stance.feet);
  rig.head = stance.head;
  rig.is_capture = stance.is_capture && !options.root;
  rig.trunk = detail::find_trunk(scene, rig.feet);
  if (options.root) {
    const Result<int> root = joint_named(scene, *options.root);
    if (!root) return failure(root.error());
    rig.trunk = {*root};
    rig.root_is_named = true;
  }
  measure(scene, rig);
  // A prop whose joints all coincide has no size, but its named root still travels.
  if (rig.root_is_named && rig.size == 0) rig.size = 1;
  return rig;
}

struct Traces {
  std::vector<detail::LegTrace> legs;
  std::vector<detail::JointTrace> trunk;
  detail::ClipEnds ends;
};

/// The feet, each with the joint above it if that is a foot too.
std::vector<detail::LegTrace> legs_of(const Scene& scene, const LocomotionRig& rig) {
  std::vector<detail::LegTrace> legs;
  for (const int foot : rig.feet) {
    const int parent = scene.joints[foot].parent;
    const bool is_same_leg =
        !legs.empty() && (legs.back().back().joint == parent ||
                          scene.joints[legs.back().back().joint].parent == foot);
    if (!is_same_leg) legs.emplace_back();
    legs.back().push_back({foot, rig.rest[foot].column(3).y + rig.lift});
  }
  return legs;
}

Traces follow(const Scene& scene, const LocomotionRig& rig, const SourceClip& clip,
              std::span<const double> times) {
  Traces traces{.legs = legs_of(scene, rig)};
  std::vector<std::vector<Mat4d>> trunk(rig.trunk.size());
  std::vector<Mat4d> model(scene.joints.size());
  const auto keep_pose = [&](std::vector<Mat4d>& pose) {
    for (const std::size_t joint : rig.needed) pose.push_back(model[joint]);
  };
  for (const double time : times) {
    for (const std::size_t joint : rig.needed) {
      const SourceJoint& source = scene.joints[joint];
      const Mat4d local = to_matrix(evaluate(clip.joints[joint], source.rest, time));
      model[joint] = source.parent < 0 ? local : model[source.parent] * local;
    }
    for (detail::LegTrace& leg : traces.legs) {
      for (detail::FootTrace& foot : leg) foot.positions.push_back(model[foot.joint].column(3));
    }
    for (std::size_t i = 0; i < trunk.size(); ++i) trunk[i].push_back(model[rig.trunk[i]]);
    if (time == times.front()) keep_pose(traces.ends.first);
  }
  keep_pose(traces.ends.last);
  for (std::size_t i = 0; i < trunk.size(); ++i) {
    const Mat4d& rest = rig.rest[rig.trunk[i]];
    // An armature may rest at the origin, though the body below it does not.
    const Vec3d home = std::ranges::min({rest.column(3) - rig.rest_offset, rest.column(3)}, {},
                                        [](Vec3d at) { return length(at); });
    traces.trunk.push_back(detail::trace_joint(trunk[i], rest, home));
  }
  return traces;
}

/// At a few times, which is enough for its mean heading.
detail::JointTrace follow_head(const Scene& scene, const LocomotionRig& rig,
                               const SourceClip& clip) {
  std::vector<Mat4d> frames(32);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const double time = clip.duration * static_cast<double>(i) / static_cast<double>(frames.size());
    for (int joint = rig.head; joint >= 0; joint = scene.joints[joint].parent)
      frames[i] =
          to_matrix(evaluate(clip.joints[joint], scene.joints[joint].rest, time)) * frames[i];
  }
  return detail::trace_joint(frames, rig.rest[rig.head], {});
}

/// Whether a joint of the trunk is part of the body, and not a root that an animator moves on
/// purpose. 3ds Max's biped has three such joints; a rig whose feet hang from its root has none.
bool is_hips(const LocomotionRig& rig, const Traces& traces, std::size_t index) {
  const bool is_last = index + 1 == rig.trunk.size();
  if (rig.feet.empty()) return is_last;
  const bool is_raised = rig.rest[rig.trunk[index]].column(3).y + rig.lift > rig.size / 3;
  const bool leans = detail::leans(traces.trunk[index]);
  return is_last ? is_raised || leans : is_raised && leans;
}

/// The frames, or more times if the joint or one above it does not move straight between them.
std::vector<double> times_to_follow(const Scene& scene, const SourceClip& clip, int joint,
                                    std::span<const double> frames) {
  const auto bends = [](const std::optional<Curve>& curve) {
    return curve && curve->interpolation != Interpolation::kLinear;
  };
  bool is_straight = true;
  for (; joint >= 0; joint = scene.joints[joint].parent) {
    if (bends(clip.joints[joint].translation) || bends(clip.joints[joint].rotation)) {
      is_straight = false;
    }
  }
  const int parts = is_straight ? 1 : 8;
  std::vector<double> times{frames[0]};
  for (std::size_t i = 1; i < frames.size(); ++i) {
    for (int left = parts - 1; left >= 0; --left) {
      times.push_back(frames[i] - (frames[i] - frames[i - 1]) * left / parts);
    }
  }
  return times;
}

struct FoundPath {
  std::vector<RootKey> keys;
  bool is_authored = false;
};

FoundPath find_path(const Scene& scene, const LocomotionRig& rig, const SourceClip& clip,
                    const Traces& traces, std::span<const double> times, bool climbs) {
  for (std::size_t i = 0; i < rig.trunk.size(); ++i) {
    const detail::JointTrace& trace = traces.trunk[i];
    const bool is_body = is_hips(rig, traces, i);
    const double rise =
        std::abs(trace.placements.back().position.y - trace.placements.front().position.y);
    // A root that comes down again has jumped, which the poses show on any ground.
    detail::PathFit fit{.size = rig.size,
                        .is_authored = !is_body || rig.root_is_named,
                        .climbs = climbs || (!is_body && rise > rig.size / 100),
                        .is_capture = rig.is_capture};
    const bool needs_path =
        (fit.climbs && rise > 0) ||
        (fit.is_authored ? detail::root_needs_path(trace, traces.trunk.back(), rig.size)
                         : detail::hips_need_path(trace, traces.legs, rig.size, rig.is_capture));
    if (!needs_path) continue;
    fit.is_strafe = is_body && rig.head >= 0 &&
                    detail::is_strafe(trace, follow_head(scene, rig, clip), rig.size);
    if (!fit.is_authored) return {detail::fit_path(times, trace, fit)};
    const std::vector<double> finer = times_to_follow(scene, clip, rig.trunk[i], times);
    return {detail::fit_path(finer, follow(scene, rig, clip, finer).trunk[i], fit), true};
  }
  return {};
}

void mark_feet(const LocomotionRig& rig, const Traces& traces, std::span<const double> times,
               SourceClip& clip) {
  RootMotion& motion = clip.root_motion;
  const bool stays = detail::stays(motion.path, rig.size);
  if (stays && detail::is_named_airborne(clip.name, times, traces.legs, rig.size)) return;
  const Vec3d velocity =
      stays ? detail::find_implied_velocity(times, traces.legs, rig.size) : Vec3d{};
  motion.implied_velocity = turned(velocity, -placement_at(motion.path, 0).heading);
  const auto floor = std::span(motion.path).first(traces.ends.is_authored ? motion.path.size() : 0);
  for (const detail::LegTrace& leg : traces.legs) {
    for (const detail::FootTrace& foot : leg) {
      const std::vector<Contact> found =
          detail::find_contacts(times, foot, velocity, rig.size, floor);
      clip.contacts.insert(clip.contacts.end(), found.begin(), found.end());
    }
  }
  if (stays && velocity == Vec3d{} && !traces.ends.is_authored) {
    detail::remove_dangling(times, traces.legs, rig.size, clip.contacts);
  }
}

detail::ClipEnds mark_clip(const Scene& scene, const LocomotionRig& rig, bool climbs,
                           SourceClip& clip) {
  RootMotion& motion = clip.root_motion;
  if (!clip.contacts.empty() || !motion.path.empty() || motion.implied_velocity != Vec3d{}) {
    return {};
  }
  // A clip whose frames cannot be found is refused when it is compressed, with the reason.
  Result<Frames> frames = frames_of(clip);
  if (!frames) return {};
  std::vector<double>& times = frames->times;
  times.back() = std::min(times.back(), clip.duration);

  Traces traces = follow(scene, rig, clip, times);
  FoundPath path = find_path(scene, rig, clip, traces, times, climbs);
  motion.path = std::move(path.keys);
  traces.ends.is_authored = path.is_authored;
  mark_feet(rig, traces, times, clip);
  return std::move(traces.ends);
}

}  // namespace

Result<void> find_locomotion(Scene& scene, const LocomotionOptions& options) {
  const Result<LocomotionRig> rig = find_locomotion_rig(scene, options);
  if (!rig) return failure(rig.error());
  if (!(rig->size > 0)) return {};
  std::vector<detail::ClipEnds> ends(scene.clips.size());
  run_parallel(options.parallel_for, scene.clips.size(), [&](std::size_t clip) {
    ends[clip] = mark_clip(scene, *rig, options.climbs, scene.clips[clip]);
  });
  detail::join_paths(ends, rig->size, scene.clips);
  return {};
}

}  // namespace tarsus
