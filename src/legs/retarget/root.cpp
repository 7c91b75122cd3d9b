#include <algorithm>
#include <cmath>

#include "legs/retarget/steps.hpp"

// The root's path: how far it may go from frame to frame, and how its jerks are taken out.

namespace tarsus::onto {
namespace {

/// What the root may do in a second, in legs and in radians, and how many times the source's step
/// on top of that.
constexpr double kFreeRootSpeed = 2;
constexpr double kFreeRootTurn = 3;
constexpr double kRootGain = 1.5;
constexpr double kSteadyingSeconds = 0.08;
/// A jerk is an acceleration of so many legs or radians a second squared, over so many seconds.
constexpr double kJerkMove = 25;
constexpr double kJerkTurn = 80;
constexpr double kJerkSeconds = 1.0 / 30;

/// A robot without a waist follows the source's chest more than its pelvis.
Transformd source_root(const Stage& stage, std::size_t frame) {
  const Anatomy& body = stage.anatomy;
  const PerformancePose& pose = stage.poses[frame];
  const bool is_rigid = body.pelvis.link == body.chest.link;
  return {pose.root, body.pelvis.link_rotation(is_rigid ? pose.chest : pose.pelvis)};
}

Quatd source_chest(const Stage& stage, std::size_t frame) {
  return stage.anatomy.chest.link_rotation(stage.poses[frame].chest);
}

/// As modified Rodrigues parameters, which are smooth up to a half turn.
Vec3d departure_of(Quatd own, Quatd source) {
  const Quatd turn = conjugate(source) * own;
  return turn.xyz() / (turn.w + std::copysign(1.0, turn.w));
}

Quatd departed(Quatd source, Vec3d departure) {
  return normalized(source * Quatd::from_parts(departure * 2.0, 1 - dot(departure, departure)));
}

struct RootStep {
  double move = 0;
  double turn = 0;
};

RootStep most_root_step(const Stage& stage, std::size_t frame) {
  const PerformancePose& now = stage.poses[frame];
  const PerformancePose& before = stage.poses[frame - 1];
  return {
      kFreeRootSpeed * stage.anatomy.leg * stage.interval +
          kRootGain * length(now.root - before.root),
      kFreeRootTurn * stage.interval + kRootGain * std::max(turn_between(now.pelvis, before.pelvis),
                                                            turn_between(now.chest, before.chest))};
}

/// One side of a box that holds both no step and the source's, and lies within a ball of `most`.
JointRange step_range(Vec3d step, Vec3d axis, double most) {
  const double slack = 0.55 * (most - length(step));
  return {std::min(dot(step, axis), 0.0) - slack, std::max(dot(step, axis), 0.0) + slack};
}

}  // namespace

Transformd root_of(const Anatomy& anatomy, std::span<const Transformd> links) {
  return {point_at(links, anatomy.root), links[anatomy.pelvis.link].rotation};
}

void limit_root(const Stage& stage, std::size_t frame, const Transformd& before, BodyGoal& goal) {
  const RootStep most = most_root_step(stage, frame);
  const Transformd from = source_root(stage, frame - 1);
  const Transformd to = source_root(stage, frame);
  const Quatd turn = to.rotation * conjugate(from.rotation);
  for (const Vec3d axis : {kForward, kLeftward, kUpward}) {
    const JointRange move = step_range(to.translation - from.translation, axis, most.move);
    const double was = dot(before.translation, axis);
    goal.points.push_back({stage.anatomy.root, axis, was + move.lower, was + move.upper});
    goal.twists.push_back({stage.anatomy.pelvis.link, before.rotation, axis,
                           step_range(turn.xyz() * std::copysign(2.0, turn.w), axis, most.turn)});
  }
}

RootPath root_path(const Stage& stage, std::span<const BodyPose> poses) {
  const Anatomy& body = stage.anatomy;
  RootPath path;
  path.roots.reserve(poses.size());
  for (const BodyPose& pose : poses) {
    path.roots.push_back(root_of(body, stage.solver.place(pose)));
    if (body.chest.link == 0 && body.pelvis.link != 0) path.chests.push_back(pose.base.rotation);
  }
  return path;
}

RootPath steadied(const Stage& stage, RootPath path) {
  const double frames = kSteadyingSeconds / stage.interval;
  std::vector<Vec3d> moves(path.roots.size());
  std::vector<Vec3d> turns(path.roots.size());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Transformd source = source_root(stage, i);
    moves[i] = path.roots[i].translation - source.translation;
    turns[i] = departure_of(path.roots[i].rotation, source.rotation);
  }
  smooth(moves, frames);
  smooth(turns, frames);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Transformd source = source_root(stage, i);
    path.roots[i] = {source.translation + moves[i], departed(source.rotation, turns[i])};
  }
  turns.resize(path.chests.size());
  for (std::size_t i = 0; i < turns.size(); ++i)
    turns[i] = departure_of(path.chests[i], source_chest(stage, i));
  smooth(turns, frames);
  for (std::size_t i = 0; i < turns.size(); ++i)
    path.chests[i] = departed(source_chest(stage, i), turns[i]);
  return path;
}

double root_jerk(const Stage& stage, const RootPath& path) {
  const auto reach = std::max<std::size_t>(std::lround(kJerkSeconds / stage.interval), 1);
  const double seconds = static_cast<double>(reach) * stage.interval;
  const auto bend = [&](std::size_t frame, const auto& at) {
    const Transformd before = at(frame - reach);
    const Transformd now = at(frame);
    const Transformd after = at(frame + reach);
    return RootStep{length(before.translation + after.translation - now.translation * 2.0),
                    turn_between(after.rotation * conjugate(now.rotation),
                                 now.rotation * conjugate(before.rotation))};
  };
  double most = 0;
  const auto add = [&](RootStep own, RootStep source) {
    most = std::max({most, (own.move - source.move) / (kJerkMove * stage.anatomy.leg),
                     (own.turn - source.turn) / kJerkTurn});
  };
  for (std::size_t i = reach; i + reach < path.roots.size(); ++i) {
    add(bend(i, [&](std::size_t k) { return path.roots[k]; }),
        bend(i, [&](std::size_t k) { return source_root(stage, k); }));
    if (path.chests.empty()) continue;
    add(bend(i, [&](std::size_t k) { return Transformd{{}, path.chests[k]}; }),
        bend(i, [&](std::size_t k) { return Transformd{{}, source_chest(stage, k)}; }));
  }
  return most / (seconds * seconds);
}

Worst root_flip(const Stage& stage, std::span<const Transformd> path) {
  Worst worst;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const RootStep most = most_root_step(stage, i);
    keep_worst(worst,
               std::max(length(path[i].translation - path[i - 1].translation) / most.move,
                        turn_between(path[i].rotation, path[i - 1].rotation) / most.turn),
               static_cast<double>(i) * stage.interval,
               [&] { return stage.robot.links()[stage.anatomy.pelvis.link].name; });
  }
  return worst;
}

}  // namespace tarsus::onto
