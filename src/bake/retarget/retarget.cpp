#include "tarsus/bake/retarget.hpp"

#include <algorithm>
#include <memory>

#include "bake/retarget/clean_up.hpp"
#include "bake/retarget/own_skeleton.hpp"
#include "bake/retarget/tracks.hpp"
#include "tarsus/bake/bind.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/robot_mark.hpp"

namespace tarsus {
namespace retargeting {
namespace {

/// One rig's half of a map, by index.
struct MapSide {
  const Scene& scene;
  const char* title;
  RoleMap role_map;
  std::vector<int> paired;

  /// -1 for no name, and after a fault.
  int find(const std::string& name, const std::string& place, detail::Faults& faults) const {
    if (name.empty()) return -1;
    std::vector<std::string> names;
    for (const SourceJoint& joint : scene.joints) {
      if (joint.name == name) return static_cast<int>(names.size());
      names.push_back(joint.name);
    }
    faults.add(place, title + (" has no joint '" + name + "'") + detail::suggest(name, names));
    return -1;
  }

  void give(Role role, int joint, const std::string& place, detail::Faults& faults) {
    if (joint >= 0 && std::ranges::count(role_map.joints, joint) > 0)
      faults.add(place, "'" + scene.joints[joint].name + "' of " + title + " has two roles");
    role_map[role] = joint;
  }
};

Result<void> resolve(std::span<const JointPair> map, MapSide& source, MapSide& rig) {
  const std::vector<std::string> roles = humanoid_roles();
  detail::Faults faults;
  bool has_roles = false;
  for (const JointPair& pair : map) {
    const std::string place = pair.role.empty() ? "the map's pairs" : "the map's " + pair.role;
    const int from = source.find(pair.source, place, faults);
    const int to = rig.find(pair.target, place, faults);
    const auto role = static_cast<Role>(std::ranges::find(roles, pair.role) - roles.begin());
    if (role < kRoleCount) {
      has_roles |= from >= 0 || to >= 0;
      source.give(role, from, place, faults);
      rig.give(role, to, place, faults);
    } else if (!pair.role.empty()) {
      faults.add("the map", "'" + pair.role + "' is no role" + detail::suggest(pair.role, roles));
    } else if (from >= 0 && to >= 0) {
      source.paired.push_back(from);
      rig.paired.push_back(to);
    }
  }
  if (has_roles && !faults.any() && !(source.role_map.has_legs() && rig.role_map.has_legs()))
    faults.add("the map", "roles need at least the hips, thighs, shins and feet of both rigs");
  return faults.result();
}

Result<Body> body_of(const MapSide& side, const BodyOptions& options,
                     std::vector<std::string>& notes) {
  if (!side.role_map.has_legs()) return plain_body(side.scene);
  std::optional<Body> body = find_body(side.scene, side.role_map, options);
  if (!body || !(body->leg > 0)) {
    return failure(ErrorCode::kNoSolution,
                   std::string(side.title) +
                       " stands on its legs neither at rest nor in any clip. Check the map, and "
                       "that +y is up.");
  }
  if (!body->is_at_rest) {
    notes.push_back(std::string(side.title) +
                    "'s rest pose does not stand straight, so its posture is told from its motion");
  }
  return std::move(*body);
}

/// Names the roles that only one of the two has. A whole finger, or all of a hand's, is named once.
void note_lone_roles(const MapSide& owner, const MapSide& other, const char* outcome,
                     std::vector<std::string>& notes) {
  const std::vector<std::string> names = humanoid_roles();
  std::vector<std::string> lone;
  for (Role role = 0; role < kRoleCount; ++role) {
    if (owner.role_map[role] < 0 || other.role_map[role] >= 0) continue;
    const std::size_t side = role >= role_of(1, 0) ? 1 : 0;
    const auto fingers =
        std::span(other.role_map.joints).subspan(role_of(side, kFingers), kFingerCount * kKnuckles);
    const bool is_handless = role >= role_of(side, kFingers) && std::ranges::max(fingers) < 0;
    std::string name = !is_handless ? names[role] : side == 0 ? "left fingers" : "right fingers";
    const std::size_t knuckle =
        (role - role_of(side, 0) + kKnuckles - kFingers % kKnuckles) % kKnuckles;
    if (!is_handless && role >= role_of(side, kFingers) && other.role_map[role - knuckle] < 0)
      name.resize(name.size() - 2);
    if (lone.empty() || lone.back() != name) lone.push_back(std::move(name));
  }
  if (!lone.empty())
    notes.push_back(other.title + (" has no " + detail::listing(lone)) + ", so " + outcome);
}

/// Whether the source has motion, and none of it is on a joint of the map or above one with a role.
bool moves_nothing(const MapSide& source) {
  std::vector<bool> is_read(source.scene.joints.size());
  for (const int joint : source.paired) is_read[joint] = true;
  for (const int joint : source.role_map.joints) {
    for (const int above : ancestors_of(source.scene, joint)) is_read[above] = true;
  }
  bool has_motion = false;
  for (const SourceClip& clip : source.scene.clips) {
    if (!clip.tracks.empty()) return false;
    for (std::size_t joint = 0; joint < clip.joints.size(); ++joint) {
      if (detail::is_still(clip.joints[joint])) continue;
      if (is_read[joint]) return false;
      has_motion = true;
    }
  }
  return has_motion;
}

bool is_same_rig(const Scene& a, const Scene& b) {
  return std::ranges::equal(a.joints, b.joints, [](const SourceJoint& p, const SourceJoint& q) {
    // Loose enough for a rig that has been through an archive's floats.
    constexpr double kSlack = 1e-6;
    const auto is_near = [](Vec3d u, Vec3d v) { return length(u - v) <= kSlack * (1 + length(u)); };
    return detail::without_namespace(p.name) == detail::without_namespace(q.name) &&
           p.parent == q.parent && is_near(p.rest.translation, q.rest.translation) &&
           is_near(p.rest.scale, q.rest.scale) &&
           length((conjugate(p.rest.rotation) * q.rest.rotation).xyz()) <= kSlack;
  });
}

/// Drops a curve that stays at rest, and all but one key of any other that stays still.
void thin_out(std::optional<Curve>& curve, std::span<const double> rest) {
  const auto stays_at = [&](std::span<const double> value) {
    for (std::size_t i = 0; curve && i < curve->values.size(); ++i) {
      if (std::abs(curve->values[i] - value[i % value.size()]) > 1e-12) return false;
    }
    return true;
  };
  if (stays_at(rest)) curve.reset();
  if (!curve || !stays_at(std::span(curve->values).first(rest.size()))) return;
  curve->values.resize(rest.size());
  curve->times = std::make_shared<const std::vector<double>>(1, 0.0);
}

std::vector<JointCurves> curves_of(const Scene& rig, const PoseTransfer& transfer,
                                   std::span<const NeutralPose> neutrals,
                                   std::vector<double> times) {
  const Curve empty{.times = std::make_shared<const std::vector<double>>(std::move(times))};
  std::vector<std::array<Curve, 2>> keys(rig.joints.size(), {empty, empty});
  RigPose pose;
  for (const NeutralPose& neutral : neutrals) {
    transfer.pose(neutral, pose);
    for (std::size_t joint = 0; joint < keys.size(); ++joint) {
      const Vec3d p = pose.locals[joint].translation;
      std::vector<double>& rotations = keys[joint][1].values;
      Quatd q = pose.locals[joint].rotation;
      Quatd before = rig.joints[joint].rest.rotation;
      if (const auto end = rotations.end(); !rotations.empty())
        before = {end[-4], end[-3], end[-2], end[-1]};
      if (dot(q, before) < 0) q = -q;
      keys[joint][0].values.insert(keys[joint][0].values.end(), {p.x, p.y, p.z});
      rotations.insert(rotations.end(), {q.x, q.y, q.z, q.w});
    }
  }
  std::vector<JointCurves> curves;
  for (std::size_t joint = 0; joint < keys.size(); ++joint) {
    const auto [p, q, scale] = rig.joints[joint].rest;
    curves.push_back({std::move(keys[joint][0]), std::move(keys[joint][1])});
    thin_out(curves.back().translation, std::array{p.x, p.y, p.z});
    thin_out(curves.back().rotation, std::array{q.x, q.y, q.z, q.w});
  }
  return curves;
}

SourceClip move_clip(const PoseTransfer& transfer, const SourceClip& clip, Frames frames,
                     const RetargetOptions& options, std::set<std::string>& left_out) {
  const Scene& source = *transfer.source().scene;
  const Scene& rig = *transfer.rig().scene;
  frames.times.back() = std::min(frames.times.back(), clip.duration);
  std::vector<NeutralPose> neutrals;
  RigPose pose{transfer.source().locals, transfer.source().model};
  for (const double time : frames.times) {
    evaluate(source, clip, time, pose.locals);
    to_model_space(source, pose.locals, pose.model);
    neutrals.push_back(transfer.read(pose));
  }
  if (transfer.rig().legs > 0) {
    clean_up(transfer, {options.plant_feet, options.fit_arms.value_or(options.plant_feet)},
             clip.name, frames.times, neutrals);
  }
  return {.name = clip.name,
          .duration = clip.duration,
          .frame_interval = frames.interval,
          .joints = curves_of(rig, transfer, neutrals, frames.times),
          .tracks = carry_tracks(source, clip, rig, frames.times, left_out),
          .events = clip.events};
}

Result<void> move_clips(const MapSide& from, const MapSide& to, const RetargetOptions& options,
                        Retargeted& result) {
  const Result<Body> rig = body_of(to, {}, result.notes);
  if (!rig) return failure(rig.error());
  // A mesh is modelled on its rest pose, where a file of motion may have any frame for one.
  const bool trusts_rig = from.scene.meshes.empty() && rig->is_at_rest;
  Result<Body> source =
      body_of(from, {.twin = trusts_rig ? &*rig : nullptr, .doubts_rest = true}, result.notes);
  if (!source) return failure(source.error());
  if (source->legs != rig->legs) {
    return failure(ErrorCode::kNoSolution, "the source stands on " + std::to_string(source->legs) +
                                               " legs, and the rig on " +
                                               std::to_string(rig->legs));
  }
  RetargetOptions passes = options;
  if (is_own_skeleton(*source, *rig)) {
    // With the same size and axes too, every joint can move exactly as it does.
    if (!options.map && std::abs(source->leg / rig->leg - 1) < 0.005 &&
        source->heading == rig->heading) {
      if (Result<Binding> bound = bind_clips(to.scene, from.scene, options.rate)) {
        result.clips = std::move(bound->clips);
        result.notes.assign(bound->notes.begin(), bound->notes.end());
        return {};
      }
    }
    passes.fit_arms = passes.plant_feet = false;
    align_own_skeleton(*source, *rig);
  }
  std::vector<std::pair<int, int>> pairs(from.paired.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {from.paired[i], to.paired[i]};
  const Result<PoseTransfer> transfer = PoseTransfer::create(*source, *rig, pairs);
  if (!transfer) return failure(transfer.error());

  const std::vector<SourceClip>& clips = from.scene.clips;
  std::vector<Frames> frames;
  for (const SourceClip& clip : clips) {
    Result<Frames> found = frames_of(clip, options.rate);
    if (!found) return failure(found.error());
    frames.push_back(std::move(*found));
  }
  result.clips.resize(clips.size());
  std::vector<std::set<std::string>> left_out(clips.size() + 1);
  run_parallel(options.parallel_for, clips.size(), [&](std::size_t i) {
    result.clips[i] = move_clip(*transfer, clips[i], std::move(frames[i]), passes, left_out[i + 1]);
  });
  for (std::set<std::string>& names : std::span(left_out).subspan(1)) left_out[0].merge(names);
  if (const std::vector names(left_out[0].begin(), left_out[0].end()); !names.empty())
    result.notes.push_back("the rig has no morph target or expression for " +
                           detail::listing(names));
  return {};
}

std::string legs_of(const Scene& scene) {
  const std::size_t legs = count_legs(scene);
  return legs == 0 ? "has no two or four legs that Tarsus recognises"
                   : "has " + std::to_string(legs) + " legs";
}

/// Reads the map into both sides, and returns whether they are one rig.
Result<bool> match(MapSide& from, MapSide& to, const RetargetOptions& options, Retargeted& result) {
  result.map = options.map ? *options.map : match_joints(from.scene, to.scene);
  if (const auto resolved = resolve(result.map, from, to); !resolved)
    return failure(resolved.error());
  if (from.role_map.joints == to.role_map.joints && from.paired == to.paired &&
      is_same_rig(from.scene, to.scene)) {
    return true;
  }
  // Two rigs may share a "root" or a "head" and nothing else.
  const std::size_t fewest =
      options.map ? 1 : std::min(from.scene.joints.size(), to.scene.joints.size()) / 2;
  if (!from.role_map.has_legs() && from.paired.size() < std::max<std::size_t>(fewest, 1)) {
    return failure(ErrorCode::kNoSolution,
                   "the source " + legs_of(from.scene) + ", the rig " + legs_of(to.scene) +
                       ", and only " + std::to_string(from.paired.size()) +
                       " of their joints pair by name. Give a map of the joints.");
  }
  if (moves_nothing(from)) {
    return failure(ErrorCode::kNoSolution,
                   "none of the source's joints that move has a partner, so the rig would stand "
                   "still. Give a map of the joints that move.");
  }
  note_lone_roles(from, to, "their motion is left out", result.notes);
  note_lone_roles(to, from, "the rig's stay as they rest", result.notes);
  if (!from.role_map.has_legs())
    result.notes.emplace_back(
        "no legs are matched, so rotations are copied and no foot is planted");
  return false;
}

}  // namespace
}  // namespace retargeting

Result<Retargeted> retarget(const Scene& source, const Scene& rig, const RetargetOptions& options) {
  if (const auto character = refuse_robot(rig); !character) return failure(character.error());
  Retargeted result;
  // A file that declares no axes, or the wrong ones, shows them in how it stands.
  std::optional<Scene> upright;
  if (options.source_up) {
    if (const Mat3d turn = detail::y_up_from_file(source, *options.source_up); turn != Mat3d{})
      detail::change_axes(upright.emplace(source), turn);
  } else if (const Axis up = detail::tell_up_axis(source);
             up != Axis::kY && !retargeting::is_same_rig(source, rig)) {
    detail::change_axes(upright.emplace(source), detail::y_up_from(up));
    result.notes.push_back(std::string("the source stands along ") + (up == Axis::kZ ? "z" : "x") +
                           ", so it is turned to stand along y unless `source_up` is given");
  }
  retargeting::MapSide from{upright ? *upright : source, "the source"};
  retargeting::MapSide to{rig, "the rig"};
  const Result<bool> is_same = retargeting::match(from, to, options, result);
  if (!is_same) return failure(is_same.error());
  if (options.only_match) return result;
  if (!*is_same)
    return retargeting::move_clips(from, to, options, result).map([&] {
      return std::move(result);
    });
  result.clips = source.clips;
  for (SourceClip& clip : result.clips) clip.pass_through = {.extras = clip.pass_through.extras};
  return result;
}

}  // namespace tarsus
