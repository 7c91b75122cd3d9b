#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "bake/locomotion/steps.hpp"
#include "bake/performance/performer.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

// What only a clip tells of a performance: when the feet are down, and how fast it would travel.

namespace tarsus {
namespace detail {
namespace {

/// Footfalls are found at this rate, so that they are the same for every rate of output.
constexpr double kFootfallRate = 30;
// Fractions of the leg's length.
constexpr double kHipHeight = 1.1;
/// A foot that rests higher than this stands on something other than the floor.
constexpr double kHighestFloor = 0.12;
/// A foot that creeps farther than this while it is down is given a step.
constexpr double kLongestCreep = 0.12;
constexpr std::size_t kStepFrames = 5;
/// How far a joint of a foot that still touches may rise, and how far it may go in a second.
constexpr double kRollHeight = 0.03;
constexpr double kRollSpeed = 0.9;
constexpr int kMostRollFrames = 3;
/// In a second: faster than a capture begins, unless it is leaving a calibration pose.
constexpr double kSnapSpeed = 9;
/// Seconds.
constexpr double kLongestSnap = 0.15;

class PoseSampler {
 public:
  PoseSampler(const Scene& scene, const SourceClip& clip)
      : scene_(&scene), clip_(&clip), locals_(scene.joints.size()), model_(locals_.size()) {}

  std::span<const Mat4d> at(double time) {
    evaluate(*scene_, *clip_, std::max(time, start), locals_);
    to_model_space(*scene_, locals_, model_);
    return model_;
  }

  /// Earlier times have the pose of this one.
  double start = 0;

 private:
  const Scene* scene_;
  const SourceClip* clip_;
  std::vector<Transformd> locals_;
  std::vector<Mat4d> model_;
};

/// Many captures begin with a T-pose for calibration, and snap out of it in a frame or a few.
/// Returns the time by which that is over, or 0.
double calibration_time(PoseSampler& sampler, const SourceClip& clip, double leg) {
  const double interval = clip.frame_interval.value_or(clip.duration);
  const auto move_after = [&](double time) {
    const std::span<const Mat4d> now = sampler.at(time);
    const std::vector<Mat4d> before(now.begin(), now.end());
    double most = 0;
    const std::span<const Mat4d> after = sampler.at(time + interval);
    for (std::size_t i = 0; i < before.size(); ++i)
      most = std::max(most, length(after[i].column(3) - before[i].column(3)));
    return most;
  };
  double start = 0;
  double first = move_after(0);
  for (int frame = 1; first > kSnapSpeed * leg * interval &&
                      frame * interval < std::min(kLongestSnap, clip.duration - interval);
       ++frame) {
    const double move = move_after(frame * interval);
    if (move >= first / 4) continue;
    start = frame * interval;
    first = move;
  }
  return start;
}

/// For each foot, knee and hand.
struct PartTraces {
  std::vector<LegTrace> points;
  /// The frames at which it bears no weight.
  std::vector<std::vector<std::size_t>> idle;
  /// For each frame, as in PerformancePose.
  std::vector<bool> is_grounded;
};

PartTraces trace_points(PoseSampler& sampler, std::span<const double> times,
                        const Performer& performer, std::size_t legs) {
  std::vector<RestingPoint> points = performer.points;
  for (const RestingPoint& point : performer.supports) points.emplace_back(point).leg += legs;
  const std::size_t parts = legs + Performance().supports.size();
  PartTraces traced{std::vector<LegTrace>(parts), std::vector<std::vector<std::size_t>>(parts)};
  std::vector<FootTrace> traces(points.size());
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    const std::span<const Mat4d> model = sampler.at(times[frame]);
    traced.is_grounded.push_back(performer.pose(model).is_grounded);
    for (std::size_t i = 0; i < traces.size(); ++i) {
      traces[i].positions.push_back(points[i].find(model));
      if (points[i].bears_weight && !points[i].bears_weight(model))
        traced.idle[points[i].leg].push_back(frame);
    }
  }
  for (std::size_t i = 0; i < traces.size(); ++i) {
    traces[i].standing_height = points[i].standing_height;
    traced.points[points[i].leg].push_back(std::move(traces[i]));
  }
  return traced;
}

void lower(std::span<LegTrace> parts, std::span<const double> drift) {
  for (LegTrace& part : parts) {
    for (FootTrace& point : part) {
      for (std::size_t i = 0; i < drift.size(); ++i) point.positions[i].y -= drift[i];
    }
  }
}

double drift_at(std::span<const double> drift, double time) {
  if (drift.empty()) return 0;
  const double frame = std::clamp(time * kFootfallRate, 0.0, static_cast<double>(drift.size() - 1));
  const auto before = static_cast<std::size_t>(frame);
  return std::lerp(drift[before], drift[std::min(before + 1, drift.size() - 1)],
                   frame - static_cast<double>(before));
}

/// For each frame in which the foot is down, how its stillest point has moved since the one before.
using Creep = std::vector<std::optional<Vec3d>>;

/// find_contacts has the frames in which a joint is still. A foot also touches just before and
/// after those, as it rolls over its heel and its toes.
std::vector<bool> frames_touching(std::span<const double> times, const FootTrace& trace,
                                  Vec3d velocity, double size) {
  const auto count = std::ssize(times);
  const std::vector<Vec3d>& at = trace.positions;
  std::vector<bool> touching(times.size());
  const auto widen = [&](std::ptrdiff_t edge, std::ptrdiff_t step) {
    for (std::ptrdiff_t i = edge + step, n = 0; i >= 0 && i < count && n < kMostRollFrames;
         i += step, ++n) {
      const Vec3d speed = (at[i] - at[i - step]) / (times[i] - times[i - step]) + velocity;
      if (length(speed) > kRollSpeed * size || at[i].y > at[edge].y + kRollHeight * size) break;
      touching[i] = true;
    }
  };
  for (const Contact& contact : find_contacts(times, trace, velocity, kHipHeight * size)) {
    const auto first = std::ranges::lower_bound(times, contact.begin) - times.begin();
    const auto end = std::ranges::upper_bound(times, contact.end) - times.begin();
    if (first == end) continue;
    std::fill(touching.begin() + first, touching.begin() + end, true);
    widen(first, -1);
    widen(end - 1, 1);
  }
  return touching;
}

Creep creep_of(std::span<const double> times, const LegTrace& leg, Vec3d velocity, double size) {
  Creep creep(times.size());
  for (const FootTrace& trace : leg) {
    const std::vector<bool> touching = frames_touching(times, trace, velocity, size);
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (!touching[i] || trace.positions[i].y > trace.standing_height + kHighestFloor * size)
        continue;
      const std::size_t before = i > 0 ? i - 1 : 0;
      const Vec3d move = (trace.positions[i] - trace.positions[before]) * Vec3d{1, 0, 1} +
                         velocity * (times[i] - times[before]);
      const Vec3d other = creep[i].value_or(move);
      creep[i] = length(move) < length(other) ? move : other;
    }
  }
  return creep;
}

/// Lifts a foot that has crept too far, where it crept fastest.
void break_into_steps(Creep& creep, double size) {
  Vec3d crept;
  std::size_t first = 0;
  for (std::size_t i = 0; i < creep.size(); ++i) {
    if (!creep[i]) first = i + 1;
    crept = i > first ? crept + creep[i].value_or(Vec3d{}) : Vec3d{};
    if (length(crept) < kLongestCreep * size || i < first + 2 * kStepFrames) continue;
    const auto speed = [&](std::size_t frame) { return length(creep[frame].value_or(Vec3d{})); };
    std::size_t fastest = i;
    for (std::size_t j = first + 1; j < i; ++j) fastest = speed(j) > speed(fastest) ? j : fastest;
    const std::size_t lift = std::max(fastest, first + kStepFrames / 2) - kStepFrames / 2;
    first = std::min(lift + kStepFrames, creep.size());
    for (std::size_t j = lift; j < first; ++j) creep[j].reset();
    i = first - 1;
  }
}

std::vector<StancePhase> footfalls_of(std::span<const double> times, const Creep& creep) {
  std::vector<StancePhase> footfalls;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!creep[i]) continue;
    if (i == 0 || !creep[i - 1]) footfalls.push_back({times[i]});
    footfalls.back().end = times[i];
  }
  return footfalls;
}

Result<retargeting::RoleMap> source_roles(const Scene& scene, std::span<const JointPair> map) {
  const std::vector<std::string> known = humanoid_roles();
  std::vector<std::string> names;
  names.reserve(scene.joints.size());
  for (const SourceJoint& joint : scene.joints) names.push_back(joint.name);
  retargeting::RoleMap found;
  for (const JointPair& pair : map) {
    if (pair.role.empty() || pair.source.empty()) continue;
    const auto role = std::ranges::find(known, pair.role);
    const auto joint = std::ranges::find(names, pair.source);
    if (role == known.end()) {
      return failure(ErrorCode::kBadInput,
                     "'" + pair.role + "' is no role" + suggest(pair.role, known));
    }
    if (joint == names.end()) {
      return failure(ErrorCode::kBadInput,
                     "the source has no joint '" + pair.source + "'" + suggest(pair.source, names));
    }
    found[role - known.begin()] = static_cast<int>(joint - names.begin());
  }
  return found;
}

Result<Performer> find_performer(const Scene& scene, std::size_t legs,
                                 std::span<const JointPair> map) {
  const Result<retargeting::RoleMap> found =
      map.empty() ? source_roles(scene, match_joints(scene, scene)) : source_roles(scene, map);
  if (!found) return failure(found.error());
  const std::optional<retargeting::Body> body =
      found->has_legs() ? retargeting::find_body(scene, *found) : std::nullopt;
  if (body && body->legs == legs && body->leg > 0)
    return legs == 2 ? biped_performer(scene, *body) : quadruped_performer(scene, *body);
  if (legs == 4) {
    return failure(ErrorCode::kNoSolution,
                   "the robot has four legs, but the source " +
                       std::string(body ? "stands on 2"
                                        : "is no animal that stands on four. If it is one, "
                                          "name its joints in a `map`"));
  }
  return failure(ErrorCode::kNoSolution,
                 "the robot has two legs, but the source is no humanoid that stands along +y. If "
                 "it is one, name its hips, thighs, shins and feet in a `map`");
}

}  // namespace
}  // namespace detail

Result<ReadPerformance> read_performance(const Scene& scene, const SourceClip& clip,
                                         std::size_t legs, std::span<const JointPair> map) {
  if (legs != 2 && legs != 4) {
    return failure(
        ErrorCode::kNoSolution,
        "clips go onto robots with two or four legs, and this one has " + std::to_string(legs));
  }
  if (clip.duration * detail::kFootfallRate > static_cast<double>(kMaxSourceFrames))
    return failure(ErrorCode::kLimit, "the clip is too long");
  Result<detail::Performer> performer = detail::find_performer(scene, legs, map);
  if (!performer) return failure(performer.error());
  ReadPerformance read = std::move(performer->read);
  Performance& performance = read.performance;
  performance.duration = clip.duration;

  detail::PoseSampler sampler(scene, clip);
  sampler.start = detail::calibration_time(sampler, clip, performance.leg);
  if (sampler.start > 0) {
    read.notes.push_back("the clip snaps out of its first pose, so the one at " +
                         detail::decimals(sampler.start, 3) + " s takes its place");
  }

  const auto steps = static_cast<std::size_t>(std::lround(clip.duration * detail::kFootfallRate));
  std::vector<double> times(steps + 1, clip.duration);
  for (std::size_t i = 0; i < steps; ++i) times[i] = static_cast<double>(i) / detail::kFootfallRate;
  auto [traces, idle, is_grounded] = detail::trace_points(sampler, times, *performer, legs);
  const std::span<const detail::LegTrace> by_leg(traces.data(), legs);
  std::vector<double> drift;
  if (legs == 2)
    drift = detail::floor_drift(by_leg, is_grounded, detail::kFootfallRate, performance.leg);
  if (!drift.empty()) {
    detail::lower(traces, drift);
    read.notes.push_back("the ground under the feet rises by up to " +
                         format_length(std::ranges::max(drift)) +
                         ", so the robot is lowered onto its floor");
  }

  const Vec3d travel =
      performer->pose(sampler.at(clip.duration)).root - performer->pose(sampler.at(0)).root;
  const double size = detail::kHipHeight * performance.leg;
  const bool may_walk_on_spot = times.size() > 2 && length(travel) < size / 4 &&
                                !detail::is_named_airborne(clip.name, times, by_leg, size);
  const Vec3d velocity =
      may_walk_on_spot ? detail::find_implied_velocity(times, by_leg, size) : Vec3d{};
  if (length(velocity) > 0)
    read.notes.emplace_back("the clip walks on the spot, so the robot travels as its feet imply");
  performance.footfalls.resize(legs);
  for (std::size_t i = 0; i < traces.size(); ++i) {
    detail::Creep creep = detail::creep_of(times, traces[i], velocity, performance.leg);
    for (const std::size_t frame : idle[i]) creep[frame].reset();
    detail::break_into_steps(creep, performance.leg);
    (i < legs ? performance.footfalls[i] : performance.supports[i - legs]) =
        detail::footfalls_of(times, creep);
  }
  performance.pose_at = [sampler, pose = std::move(performer->pose), velocity,
                         drift = std::move(drift)](double time) mutable {
    PerformancePose posed = pose(sampler.at(time));
    posed.root += detail::to_z_up(velocity) * time;
    posed.root.z -= detail::drift_at(drift, time);
    return posed;
  };
  return read;
}

}  // namespace tarsus
