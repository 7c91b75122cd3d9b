#include "tarsus/legs/retarget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "legs/retarget/steps.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace onto {
namespace {

constexpr double kMostFrames = 1 << 22;
/// Radians or metres.
constexpr double kLimitMargin = 1e-5;
/// Slowing aims at this fraction of a top speed, and eases in and out over so many seconds.
constexpr double kSlowedHaste = 0.9;
constexpr double kSlowingSeconds = 0.3;
constexpr int kMostSlowings = 4;
/// Each projection after the first is guided by the one before, and twice as firmly, until one
/// keeps the guarantees without a jerk.
constexpr int kMostGuidedRuns = 4;

JointRange within(JointRange range, double margin) {
  const double kept = std::min(margin, (range.upper - range.lower) / 2);
  return {range.lower + kept, std::max(range.upper - kept, range.lower + kept)};
}

void mark_phases(std::span<const StancePhase> phases, std::span<const double> times,
                 std::size_t limb, std::span<std::array<bool, 4>> frames) {
  // The rates of files are rounded.
  constexpr double kSlack = 2e-3;
  for (const StancePhase& phase : phases) {
    auto at = std::ranges::lower_bound(times, phase.begin - kSlack);
    for (; at != times.end() && *at <= phase.end + kSlack; ++at)
      frames[at - times.begin()][limb] = true;
  }
}

void sample(const Performance& performance, std::span<const double> times, Stage& stage) {
  const double scale = stage.anatomy.leg / performance.leg;
  stage.times.assign(times.begin(), times.end());
  stage.poses.clear();
  stage.poses.reserve(times.size());
  for (const double time : times) {
    PerformancePose& pose = stage.poses.emplace_back(performance.pose_at(time));
    pose.root = pose.root * scale;
    for (LimbPose& limb : pose.limbs) limb.displacement = limb.displacement * scale;
  }
  stage.down.assign(times.size(), {});
  stage.supported.assign(times.size(), {});
  for (std::size_t leg = 0; leg < stage.anatomy.legs; ++leg)
    mark_phases(performance.footfalls[leg], times, leg, stage.down);
  for (std::size_t limb = 0; limb < stage.limbs; ++limb) {
    if (!stage.solids.support(limb).empty())
      mark_phases(performance.supports[limb], times, limb, stage.supported);
  }
}

/// New times for the frames, with each step stretched by at least its haste.
std::vector<double> slowed(std::span<const double> times, std::span<const double> haste,
                           double interval) {
  const auto reach = static_cast<std::ptrdiff_t>(std::ceil(kSlowingSeconds / interval));
  std::vector<double> stretch(times.size(), 1);
  for (std::ptrdiff_t i = 1; i < std::ssize(times); ++i) {
    if (haste[i] <= kSlowedHaste) continue;
    const std::ptrdiff_t last = std::min(i + reach, std::ssize(times) - 1);
    for (std::ptrdiff_t k = std::max<std::ptrdiff_t>(i - reach, 1); k <= last; ++k) {
      const double away = static_cast<double>(std::abs(k - i)) / static_cast<double>(reach + 1);
      stretch[k] =
          std::max(stretch[k], std::lerp(haste[i] / kSlowedHaste, 1.0, detail::smoothstep(away)));
    }
  }
  std::vector<double> result{times.front()};
  double elapsed = 0;
  for (std::size_t i = 1; i < times.size(); elapsed += stretch[i++]) {
    while (static_cast<double>(result.size()) <= std::min(elapsed + stretch[i], kMostFrames)) {
      const double fraction = (static_cast<double>(result.size()) - elapsed) / stretch[i];
      result.push_back(std::lerp(times[i - 1], times[i], fraction));
    }
  }
  if (result.back() < times.back()) result.push_back(times.back());
  return result;
}

/// A robot without arms has no shoulders, and a source without them has its pelvis for a chest.
double trunk_departure(const Stage& stage, std::span<const Transformd> links, Quatd chest) {
  const Anatomy& body = stage.anatomy;
  const Vec3d along = body.is_biped() ? kUpward : kForward;
  Vec3d own = rotate(links[body.chest.link].rotation * body.chest.frame, along);
  if (body.limbs.size() > body.legs) {
    own = (point_at(links, body.limbs[2].hip) + point_at(links, body.limbs[3].hip)) / 2 -
          point_at(links, body.root);
  }
  return angle_between(own, rotate(chest, along));
}

void compare_with_source(const Stage& stage, std::span<const BodyPose> poses, RobotMotion& motion) {
  const Anatomy& body = stage.anatomy;
  std::vector<double> steps(stage.robot.joints().size());
  double bones = 0;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const double time = static_cast<double>(i) * stage.interval;
    const std::span<const Transformd> links = stage.solver.place(poses[i]);
    const auto compare = [&](std::size_t link, Vec3d own, Vec3d source) {
      const double angle = angle_between(own, source);
      motion.mean_departure += (angle - motion.mean_departure) / ++bones;
      keep_worst(motion.departure, angle, time, [&] { return stage.robot.links()[link].name; });
    };
    for (std::size_t k = 0; k < stage.limbs; ++k) {
      const Limb& limb = body.limbs[k];
      const LimbPose& source = stage.poses[i].limbs[k];
      if (body.is_biped()) {
        compare(limb.upper.link, axis_at(links, limb.upper), source.upper);
        compare(limb.lower.link, axis_at(links, limb.lower), source.lower);
      } else {
        compare(limb.end.link, point_at(links, limb.ankle) - point_at(links, limb.hip),
                source.upper);
      }
    }
    keep_worst(motion.trunk_departure, trunk_departure(stage, links, stage.poses[i].chest), time,
               [&] { return stage.robot.links()[body.chest.link].name; });
    if (i == 0) continue;
    flip_limits(stage, i, steps);
    for (std::size_t j = 0; j < steps.size(); ++j) {
      keep_worst(motion.flip, std::abs(poses[i].values[j] - poses[i - 1].values[j]) / steps[j],
                 time, [&] { return stage.robot.joints()[j].name; });
    }
  }
}

std::vector<RobotFrame> frames_from(const Stage& stage, std::vector<BodyPose> poses) {
  std::vector<RobotFrame> frames;
  frames.reserve(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    RobotFrame& frame = frames.emplace_back(RobotFrame{static_cast<double>(i) * stage.interval,
                                                       std::move(poses[i].values), poses[i].base,
                                                       std::vector<bool>(stage.anatomy.legs)});
    for (std::size_t leg = 0; leg < stage.anatomy.legs; ++leg)
      frame.planted[stage.anatomy.limbs[leg].leg] = stage.down[i][leg];
  }
  return frames;
}

Result<void> check_guarantees(const RobotMotion& motion, bool slows) {
  struct Guarantee {
    const Worst* worst;
    double most;
    const char* fault;
  };
  const MotionMeasures& found = motion.measures;
  for (const auto& [worst, most, fault] :
       {Guarantee{&found.past_limit, 0, " would pass its limit"},
        Guarantee{&found.speed, 1, " would pass its top speed"},
        Guarantee{&motion.flip, 1, " would flip"}, Guarantee{&motion.root_flip, 1, " would jump"},
        Guarantee{&found.sinking, kContactTolerance, " would be under the floor"},
        Guarantee{&found.floating, kContactTolerance, " would be above the floor while planted"},
        Guarantee{&found.sliding, kContactTolerance, " would slide while planted"},
        Guarantee{&found.overlap, kContactTolerance, " would overlap"}}) {
    if (worst->value <= most) continue;
    std::string message = "the robot cannot follow: at " + detail::decimals(worst->time, 2) +
                          " s, " + worst->part + fault;
    if (most == kContactTolerance) message += ", by " + format_length(worst->value);
    if (!slows && motion.speed_asked.value > 1) {
      message += ". `slow` gives it more time";
    } else if (worst == &found.overlap) {
      message += ". If their shapes are too coarse, name them in `may_touch`";
    } else {
      message += ". Cut that part out of the clip";
    }
    return failure(ErrorCode::kNoSolution, message);
  }
  return {};
}

}  // namespace

std::vector<JointRange> safe_ranges(const Robot& robot) {
  std::vector<JointRange> ranges;
  for (const RobotJoint& joint : robot.joints())
    ranges.push_back(within(joint.range, kLimitMargin));
  return ranges;
}

std::vector<DifferenceConstraint> linkage_limits(const Robot& robot) {
  std::vector<DifferenceConstraint> limits;
  for (const Leg& leg : robot.legs()) {
    if (!leg.linkage_range) continue;
    limits.push_back({leg.joints[leg.linked_knee], leg.joints[leg.linked_knee - 1],
                      within(*leg.linkage_range, 10 * kLimitMargin)});
  }
  return limits;
}

}  // namespace onto

WholeBodySolver whole_body_solver(const Robot& robot) {
  const std::span<const Link> links = robot.links();
  std::vector<TreeLink> tree;
  for (const Link& link : links) {
    ChainJoint joint{link.origin, link.joint.kind, link.joint.axis};
    const RobotJoint* driver = &link.joint;
    while (joint.kind != JointKind::kFixed && driver->mimic) {
      const Mimic& mimic = *driver->mimic;
      joint.offset += joint.multiplier * mimic.offset;
      joint.multiplier *= mimic.multiplier;
      driver = &std::ranges::find_if(links, [&](const Link& other) {
                  return other.joint.kind != JointKind::kFixed && other.joint.name == mimic.joint;
                })->joint;
    }
    joint.value = robot.find_joint(driver->name).value_or(0);
    tree.push_back({link.parent, joint});
  }
  std::vector<JointRange> ranges;
  for (const RobotJoint& joint : robot.joints()) ranges.push_back(joint.range);
  // A robot has passed the same checks.
  return *WholeBodySolver::create(tree, ranges);
}

struct RobotRetargeter::Data {
  Robot robot;
  onto::Anatomy anatomy;
  /// As at rest. Each use takes a copy.
  onto::Solids solids;
};

Result<RobotRetargeter> RobotRetargeter::create(const Robot& robot,
                                                std::span<const std::vector<ConvexShape>> drawn) {
  return onto::anatomy_of(robot).map([&](const onto::Anatomy& anatomy) {
    return RobotRetargeter(std::make_shared<Data>(Data{robot, anatomy, {robot, anatomy, drawn}}));
  });
}

std::vector<std::pair<std::string, std::string>> RobotRetargeter::roles() const {
  const Robot& robot = data_->robot;
  const onto::Anatomy& body = data_->anatomy;
  std::vector<std::pair<std::string, std::string>> roles;
  const auto add = [&](const std::string& role, std::size_t link) {
    roles.emplace_back(role, robot.links()[link].name);
  };
  if (body.is_biped()) add("hips", body.pelvis.link);
  if (body.limbs.size() > body.legs) add("chest", body.chest.link);
  if (body.head) add("head", body.head->link);
  for (std::size_t i = 0; i < body.limbs.size(); ++i) {
    const onto::Limb& limb = body.limbs[i];
    const std::string side = i % 2 == 0 ? "left_" : "right_";
    if (!body.is_biped()) {
      add(side + (i < 2 ? "hind_foot" : "front_foot"), robot.legs()[limb.leg].tip);
      continue;
    }
    add(side + (i < 2 ? "thigh" : "upper_arm"), limb.upper.link);
    add(side + (i < 2 ? "shin" : "forearm"), limb.lower.link);
    if (limb.end.link != limb.lower.link) add(side + (i < 2 ? "foot" : "hand"), limb.end.link);
  }
  return roles;
}

MotionMeasures RobotRetargeter::measure(std::span<const RobotFrame> frames) const {
  return onto::measure_frames(data_->robot, data_->anatomy, data_->solids, frames);
}

Result<RobotMotion> RobotRetargeter::retarget(const Performance& performance,
                                              const RobotRetargetOptions& options) const {
  const Robot& robot = data_->robot;
  const onto::Anatomy& anatomy = data_->anatomy;
  if (performance.footfalls.size() != anatomy.legs || !(performance.leg > 0))
    return failure(ErrorCode::kInvalidArgument, "the performance has not the robot's legs");
  // A file's rate is rounded, so its last frame may be a little early.
  const double last = std::floor(performance.duration * options.rate * (1 + 1e-5) + 1e-3);
  if (!(options.rate > 0 && last >= 0 && last < onto::kMostFrames))
    return failure(ErrorCode::kLimit, "that is too many frames: lower the `rate`, or cut the clip");

  WholeBodySolver solver = whole_body_solver(robot);
  onto::Solids solids = data_->solids;
  onto::Stage stage{robot,
                    anatomy,
                    solver,
                    solids,
                    1 / options.rate,
                    performance.has_arms ? anatomy.limbs.size() : anatomy.legs,
                    performance.has_head};
  RobotMotion motion;
  for (std::size_t frame = 0; frame <= static_cast<std::size_t>(last); ++frame)
    motion.source_times.push_back(static_cast<double>(frame) * stage.interval);
  onto::sample(performance, motion.source_times, stage);
  onto::Reference reference = onto::follow(stage);
  motion.speed_asked = reference.speed_asked;
  for (int i = 0; options.slows && i < onto::kMostSlowings && reference.speed_asked.value > 1;
       ++i) {
    motion.source_times = onto::slowed(motion.source_times, reference.haste, stage.interval);
    onto::sample(performance, motion.source_times, stage);
    reference = onto::follow(stage);
  }
  motion.turning_steps = onto::add_turning_steps(stage, reference.poses);
  const onto::Footwork footwork = onto::plan_footwork(stage, reference.poses);
  onto::RootPath path = onto::root_path(stage, onto::project(stage, footwork, reference.poses, {}));
  Result<RobotMotion> best;
  double gain = 1;
  double least_jerk = std::numeric_limits<double>::infinity();
  for (int run = 0; run < onto::kMostGuidedRuns && least_jerk > 1; ++run) {
    gain *= 2;
    std::vector<BodyPose> poses = onto::project(stage, footwork, reference.poses,
                                                {onto::steadied(stage, std::move(path)), gain});
    path = onto::root_path(stage, poses);
    const double jerk = onto::root_jerk(stage, path);
    if (jerk >= least_jerk) continue;
    RobotMotion made = motion;
    made.root_flip = onto::root_flip(stage, path.roots);
    onto::compare_with_source(stage, poses, made);
    onto::measure_supports(stage, poses, made);
    made.frames = onto::frames_from(stage, std::move(poses));
    made.measures = measure(made.frames);
    const Result<void> kept = onto::check_guarantees(made, options.slows);
    if (kept) {
      best = std::move(made);
      least_jerk = jerk;
    } else if (std::isinf(least_jerk)) {
      best = failure(kept.error());
    }
  }
  return best;
}

}  // namespace tarsus
