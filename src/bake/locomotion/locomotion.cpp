#include "tarsus/bake/locomotion.hpp"

#include <algorithm>
#include <utility>

#include "bake/locomotion/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

/// The joints of a rig that locomotion is found from.
struct LocomotionRig {
  std::vector<Mat4d> rest;
  std::vector<int> feet;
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
  /// Whether the hips hang from nothing, so that no place on the floor is meant as the origin.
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
  rig.is_capture = rig.trunk.size() == 1 && scene.joints[rig.trunk[0]].parent < 0;
  if (rig.is_capture) rig.rest_offset = rig.rest[rig.trunk[0]].column(3) * Vec3d{1, 0, 1};
}

Result<LocomotionRig> find_locomotion_rig(const Scene& scene, const LocomotionOptions& options) {
  LocomotionRig rig{.rest = rest_matrices(scene)};
  for (const std::string& name : options.feet) {
    const Result<int> foot = joint_named(scene, name);
    if (!foot) return failure(foot.error());
    if (std::ranges::count(rig.feet, *foot) == 0) rig.feet.push_back(*foot);
  }
  if (options.feet.empty()) rig.feet = detail::find_feet(scene, rig.rest);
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
  std::vector<detail::FootTrace> feet;
  std::vector<std::vector<Mat4d>> trunk;
};

Traces follow(const Scene& scene, const LocomotionRig& rig, const SourceClip& clip,
              std::span<const double> times) {
  Traces traces{.trunk = std::vector<std::vector<Mat4d>>(rig.trunk.size())};
  for (const int foot : rig.feet) {
    traces.feet.push_back({foot, rig.rest[foot].column(3).y + rig.lift});
  }
  std::vector<Mat4d> model(scene.joints.size());
  for (const double time : times) {
    for (const std::size_t joint : rig.needed) {
      const SourceJoint& source = scene.joints[joint];
      const Mat4d local = to_matrix(evaluate(clip.joints[joint], source.rest, time));
      model[joint] = source.parent < 0 ? local : model[source.parent] * local;
    }
    for (detail::FootTrace& foot : traces.feet) {
      foot.positions.push_back(model[foot.joint].column(3));
    }
    for (std::size_t i = 0; i < rig.trunk.size(); ++i) {
      traces.trunk[i].push_back(model[rig.trunk[i]]);
    }
  }
  return traces;
}

/// Whether all the feet end a little way from where they began, and as far as the hips do.
bool takes_a_step(const Traces& traces, std::span<const Placement> hips, double size) {
  const Vec3d step = (hips.back().position - hips.front().position) * Vec3d{1, 0, 1};
  const auto follows = [&](const detail::FootTrace& foot) {
    return length(foot.positions.back() - foot.positions.front() - step) < length(step) / 3;
  };
  return length(step) > size / 50 && !traces.feet.empty() &&
         std::ranges::all_of(traces.feet, follows);
}

std::vector<RootKey> find_path(const LocomotionRig& rig, const Traces& traces,
                               std::span<const double> times, bool climbs) {
  for (std::size_t i = 0; i < rig.trunk.size(); ++i) {
    const Mat4d& rest = rig.rest[rig.trunk[i]];
    std::vector<Placement> trace = detail::trace_joint(traces.trunk[i], rest);
    const bool is_hips = i + 1 == rig.trunk.size() && !rig.root_is_named;
    const Vec3d home = rest.column(3) - rig.rest_offset;
    const bool rises = climbs && trace.back().position.y != trace.front().position.y;
    // A character that stands still but far away needs a path too, which brings it to the origin.
    if (detail::travels(trace, rig.size, is_hips) || rises ||
        (is_hips && (detail::starts_away(trace, home, rig.size / (rig.is_capture ? 20 : 1)) ||
                     takes_a_step(traces, trace, rig.size)))) {
      return detail::fit_path(times, std::move(trace), home, rig.size, climbs, rig.is_capture);
    }
  }
  return {};
}

void mark_clip(const Scene& scene, const LocomotionRig& rig, bool climbs, SourceClip& clip) {
  RootMotion& motion = clip.root_motion;
  if (!clip.contacts.empty() || !motion.path.empty() || motion.implied_velocity != Vec3d{}) return;
  // A clip whose frames cannot be found is refused when it is compressed, with the reason.
  Result<Frames> frames = frames_of(clip);
  if (!frames) return;
  std::vector<double>& times = frames->times;
  times.back() = std::min(times.back(), clip.duration);

  const Traces traces = follow(scene, rig, clip, times);
  motion.path = find_path(rig, traces, times, climbs);
  if (motion.path.empty()) {
    motion.implied_velocity = detail::find_implied_velocity(times, traces.feet, rig.size);
  }
  for (const detail::FootTrace& foot : traces.feet) {
    const std::vector<Contact> found =
        detail::find_contacts(times, foot, motion.implied_velocity, rig.size);
    clip.contacts.insert(clip.contacts.end(), found.begin(), found.end());
  }
}

}  // namespace

Result<void> find_locomotion(Scene& scene, const LocomotionOptions& options) {
  const Result<LocomotionRig> rig = find_locomotion_rig(scene, options);
  if (!rig) return failure(rig.error());
  if (!(rig->size > 0)) return {};
  run_parallel(options.parallel_for, scene.clips.size(), [&](std::size_t clip) {
    mark_clip(scene, *rig, options.climbs, scene.clips[clip]);
  });
  return {};
}

}  // namespace tarsus
