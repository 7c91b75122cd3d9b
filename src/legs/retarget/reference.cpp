#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "legs/retarget/steps.hpp"
#include "legs/retarget/supports.hpp"

// The reference motion: each frame is solved from the one before. A limb that this leaves far from
// its goal is solved again from other starts, since it may have wound itself against a limit. The
// jump to the better solution is moved back to where it shows least, mostly a gimbal lock, and is
// spread over the frames around it, as is all that is too fast.

namespace tarsus::onto {
namespace {

// Weights of squared radians. A bone's direction has 1.
constexpr double kChestWeight = 1;
constexpr double kPelvisWeight = 0.3;
constexpr double kHingeWeight = 0.02;
constexpr double kEndWeight = 0.01;
constexpr double kRestWeight = 5e-4;
/// That of a joint's step between frames, times the seconds that the step takes.
constexpr double kSteadiness = 1e-4;

/// A limb's cost from which other starts are tried, and the seconds until they are tried again.
constexpr double kStuckCost = 0.08;
constexpr double kRetrySeconds = 0.25;
/// Three hinges reach each rotation in two ways, and the one nearer to rest is the better.
constexpr double kWoundHipWeight = 0.01;
constexpr double kWoundShoulderWeight = 0.004;
/// How far back a change of solution may be moved.
constexpr double kHindsightSeconds = 1.5;

/// Radians a second that any joint may move, and how many times the source's turn on top of that.
constexpr double kFreeSpeed = 7;
constexpr double kFlipGain = 2;

class Follower {
 public:
  explicit Follower(const Stage& stage)
      : stage_(stage),
        body_(stage.anatomy),
        neutral_(stage.robot.rest_angles().begin(), stage.robot.rest_angles().end()) {
    goal_.ranges = safe_ranges(stage.robot);
    goal_.differences = linkage_limits(stage.robot);
    poses.reserve(stage.poses.size());
  }

  void add_frame() {
    const std::size_t frame = poses.size();
    const PerformancePose& wanted = stage_.poses[frame];
    BodyPose pose{{wanted.root, body_.pelvis.link_rotation(wanted.pelvis)}, neutral_};
    if (frame == 0) {
      aim(wanted, pose, 0);
      stage_.solver.solve(goal_, pose, 30);
    } else {
      pose = poses.back();
      pose.base.translation += wanted.root - stage_.poses[frame - 1].root;
      continue_to(wanted, pose);
    }
    poses.push_back(std::move(pose));
    jumps.emplace_back();
    const double time = static_cast<double>(frame) * stage_.interval;
    for (std::size_t limb = 0; limb < stage_.limbs && body_.is_biped(); ++limb) {
      if (time < next_retry_[limb] || cost_of(limb, wanted, poses.back()) < kStuckCost) continue;
      next_retry_[limb] = time + kRetrySeconds;
      if (std::optional<BodyPose> better = retry(limb, wanted)) change_to(limb, std::move(*better));
    }
  }

  std::vector<BodyPose> poses;
  /// For each frame, the limbs that have another solution than in the one before.
  std::vector<std::bitset<4>> jumps;

 private:
  void aim(const PerformancePose& wanted, const BodyPose& from, double steadiness) {
    const double per_leg = 1 / (body_.leg * body_.leg);
    const auto turn = [&](const BodyPart& part, Quatd rotation, double weight) {
      goal_.rotations.push_back({part.link, part.link_rotation(rotation), weight});
    };
    goal_.positions.assign({{body_.root, wanted.root, per_leg}});
    goal_.rotations.clear();
    goal_.directions.clear();
    turn(body_.pelvis, wanted.pelvis, kPelvisWeight);
    turn(body_.chest, wanted.chest, kChestWeight);
    if (body_.head && stage_.moves_head) turn(*body_.head, wanted.head, kEndWeight);
    for (std::size_t i = 0; i < stage_.limbs; ++i) {
      const Limb& limb = body_.limbs[i];
      const LimbPose& own = wanted.limbs[i];
      if (!body_.is_biped()) {
        const Vec3d foot = wanted.root + rotate(wanted.pelvis, limb.home + own.displacement);
        goal_.positions.push_back({limb.ankle, foot, per_leg});
        continue;
      }
      goal_.directions.insert(goal_.directions.end(),
                              {{limb.upper.link, limb.upper.axis, own.upper},
                               {limb.lower.link, limb.lower.axis, own.lower},
                               {limb.hinge.link, limb.hinge.axis, own.hinge, kHingeWeight}});
      if (limb.end.link != limb.lower.link)
        turn(limb.end, believed_end(own, i < body_.legs), kEndWeight);
    }
    goal_.values.clear();
    const double weight = kRestWeight + steadiness;
    for (std::size_t i = 0; i < neutral_.size(); ++i) {
      goal_.values.push_back(
          {i, (kRestWeight * neutral_[i] + steadiness * from.values[i]) / weight, weight});
    }
  }

  void descend(BodyPose& pose, int most_steps, double settled) {
    // A leg that cannot reach its target would swing to and fro through full stretch.
    const double damping = body_.is_biped() ? 2e-3 : 2e-2;
    for (int step = 0; step < most_steps; ++step) {
      if (stage_.solver.step(goal_, pose, damping) < settled) break;
    }
  }

  void continue_to(const PerformancePose& wanted, BodyPose& pose) {
    aim(wanted, pose, kSteadiness / stage_.interval);
    descend(pose, 4, 0.1);
  }

  double cost_of(std::size_t index, const PerformancePose& wanted, const BodyPose& pose) {
    const std::span<const Transformd> links = stage_.solver.place(pose);
    const auto miss = [&](const LinkAxis& axis, Vec3d direction) {
      return 2 - 2 * dot(axis_at(links, axis), direction);
    };
    const Limb& limb = body_.limbs[index];
    const LimbPose& own = wanted.limbs[index];
    double cost = miss(limb.upper, own.upper) + miss(limb.lower, own.lower) +
                  2 * kHingeWeight * miss(limb.hinge, own.hinge);
    for (const std::size_t joint : std::span(limb.joints).first(limb.ball_joints)) {
      const double wound = pose.values[joint] - neutral_[joint];
      cost += (index < body_.legs ? kWoundHipWeight : kWoundShoulderWeight) * wound * wound;
    }
    return cost;
  }

  /// The last frame again, from rest and from well to either side of the limb's first joint.
  std::optional<BodyPose> retry(std::size_t index, const PerformancePose& wanted) {
    const Limb& limb = body_.limbs[index];
    const double cost = cost_of(index, wanted, poses.back());
    double least = std::min(cost - kStuckCost / 2, 0.6 * cost);
    std::optional<BodyPose> best;
    aim(wanted, poses.back(), 0);
    for (const double swing : {0.0, -2.0, 2.0}) {
      BodyPose trial = poses.back();
      for (const std::size_t joint : limb.joints) trial.values[joint] = neutral_[joint];
      trial.values[limb.joints.front()] += swing;
      descend(trial, 8, 0.1);
      const double own = cost_of(index, wanted, trial);
      if (own >= least) continue;
      least = own;
      best = poses.back();
      take_limb(limb, trial, *best);
      if (least < kStuckCost / 2) break;
    }
    return best;
  }

  static void take_limb(const Limb& limb, const BodyPose& from, BodyPose& to) {
    for (const std::size_t joint : limb.joints) to.values[joint] = from.values[joint];
  }

  /// Follows the new solution back in time, and changes over where the old one is nearest to it.
  void change_to(std::size_t index, BodyPose newest) {
    const Limb& limb = body_.limbs[index];
    const std::size_t last = poses.size() - 1;
    const auto most = std::min(last, static_cast<std::size_t>(kHindsightSeconds / stage_.interval));
    std::vector<BodyPose> path{std::move(newest)};
    std::size_t best = 0;
    double least = std::numeric_limits<double>::infinity();
    double loss = 0;
    for (std::size_t back = 0;; ++back) {
      const std::size_t frame = last - back;
      double distance = 0;
      for (const std::size_t joint : std::span(limb.joints).first(limb.ball_joints + 1))
        distance =
            std::max(distance, std::abs(path[back].values[joint] - poses[frame].values[joint]));
      const double worse = cost_of(index, stage_.poses[frame], path[back]) -
                           cost_of(index, stage_.poses[frame], poses[frame]);
      loss += worse * stage_.interval;
      const double cost = loss + (frame == 0 ? 0 : jump_cost(index, frame, path[back], distance));
      if (cost < least) {
        least = cost;
        best = back;
      }
      if (back == most || distance < 0.1 || worse > 10 * kStuckCost) break;
      BodyPose earlier = poses[frame - 1];
      take_limb(limb, path[back], earlier);
      continue_to(stage_.poses[frame - 1], earlier);
      path.push_back(std::move(earlier));
    }
    for (std::size_t back = 0; back <= best; ++back) {
      take_limb(limb, path[back], poses[last - back]);
      jumps[last - back][index] = back == best;
    }
  }

  /// The cost half-way through a change of solution at that frame, times the seconds that it takes.
  double jump_cost(std::size_t index, std::size_t frame, BodyPose other, double distance) {
    for (const std::size_t joint : body_.limbs[index].joints)
      other.values[joint] = (other.values[joint] + poses[frame].values[joint]) / 2;
    return (kStuckCost + cost_of(index, stage_.poses[frame], other)) * distance / kFreeSpeed;
  }

  const Stage& stage_;
  const Anatomy& body_;
  std::vector<double> neutral_;
  BodyGoal goal_;
  std::array<double, 4> next_retry_{};
};

/// The mean of a motion that lags where it is too fast and one that leads there.
void limit_steps(const Stage& stage, std::vector<BodyPose>& poses) {
  /// The rest is left for the projection.
  constexpr double kUsed = 0.95;
  const std::size_t joints = stage.robot.joints().size();
  std::vector<double> steps(poses.size() * joints);
  std::vector<double> lagging(poses.size() * joints);
  std::ranges::copy(poses[0].values, lagging.begin());
  const auto toward = [&](double wanted, double from, std::size_t step) {
    return std::clamp(wanted, from - kUsed * steps[step], from + kUsed * steps[step]);
  };
  for (std::size_t frame = 1; frame < poses.size(); ++frame) {
    step_limits(stage, frame, std::span(steps).subspan(frame * joints, joints));
    for (std::size_t j = 0, at = frame * joints; j < joints; ++j, ++at)
      lagging[at] = toward(poses[frame].values[j], lagging[at - joints], at);
  }
  std::vector<double> leading = poses.back().values;
  for (std::size_t frame = poses.size(); frame-- > 0;) {
    for (std::size_t j = 0, at = frame * joints; j < joints; ++j, ++at) {
      double& value = poses[frame].values[j];
      if (frame + 1 < poses.size()) leading[j] = toward(value, leading[j], at + joints);
      value = (leading[j] + lagging[at]) / 2;
    }
  }
}

}  // namespace

Quatd believed_end(const LimbPose& limb, bool is_leg) {
  const Vec3d front = is_leg ? normalized(cross(limb.lower, limb.hinge)) : limb.lower;
  const Quatd swung = shortest_arc(kForward, front);
  const Vec3d hinge = rotate(conjugate(swung), limb.hinge);
  const Quatd straight = swung * Quatd::from_axis_angle(kForward, atan2(hinge.z, hinge.y));
  const double aside = is_leg ? length(rotate(limb.end, kLeftward) - limb.hinge) : 0;
  const Quatd end = nlerp(limb.end, straight, detail::smoothstep((aside - 0.8) / 0.7));
  return nlerp(straight, end, detail::smoothstep(std::abs(dot(end, straight)) / 0.6));
}

void flip_limits(const Stage& stage, std::size_t frame, std::span<double> steps) {
  const PerformancePose& now = stage.poses[frame];
  const PerformancePose& before = stage.poses[frame - 1];
  const double trunk =
      std::max(turn_between(now.pelvis, before.pelvis), turn_between(now.chest, before.chest));
  const auto most = [&](double turn) {
    return kFreeSpeed * stage.interval + kFlipGain * std::max(trunk, turn);
  };
  std::ranges::fill(steps, most(turn_between(now.head, before.head)));
  for (std::size_t i = 0; i < stage.limbs; ++i) {
    const LimbPose& a = now.limbs[i];
    const LimbPose& b = before.limbs[i];
    const Limb& limb = stage.anatomy.limbs[i];
    const double swing =
        std::max({length(a.upper - b.upper), length(a.lower - b.lower),
                  2 * length(a.displacement - b.displacement) / stage.anatomy.leg});
    for (std::size_t k = 0; k < limb.joints.size(); ++k) {
      const double twist = k > limb.ball_joints ? turn_between(a.end, b.end) : 0;
      steps[limb.joints[k]] = most(std::max(swing, twist));
    }
  }
}

void step_limits(const Stage& stage, std::size_t frame, std::span<double> steps) {
  flip_limits(stage, frame, steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const double speed = top_speed(stage.robot.joints()[i]);
    // Less a little, for the rounding of a file.
    steps[i] = 0.998 * std::min(steps[i], speed * stage.interval);
  }
}

Reference follow(const Stage& stage) {
  const std::span<const RobotJoint> joints = stage.robot.joints();
  // What counts as a flip is still told from the source's own poses.
  Stage wanted = stage;
  lay_hands_flat(wanted);
  Follower follower(wanted);
  while (follower.poses.size() < stage.poses.size()) follower.add_frame();
  Reference reference{std::move(follower.poses), std::vector<double>(stage.poses.size())};
  std::vector<std::bitset<4>> limb_of(joints.size());
  for (std::size_t limb = 0; limb < stage.limbs; ++limb) {
    for (const std::size_t joint : stage.anatomy.limbs[limb].joints) limb_of[joint][limb] = true;
  }
  for (std::size_t frame = 1; frame < stage.poses.size(); ++frame) {
    for (std::size_t j = 0; j < joints.size(); ++j) {
      if ((limb_of[j] & follower.jumps[frame]).any()) continue;
      const double step = reference.poses[frame].values[j] - reference.poses[frame - 1].values[j];
      const double haste = std::abs(step) / (top_speed(joints[j]) * stage.interval);
      reference.haste[frame] = std::max(reference.haste[frame], haste);
      keep_worst(reference.speed_asked, haste, static_cast<double>(frame) * stage.interval,
                 [&] { return joints[j].name; });
    }
  }
  limit_steps(stage, reference.poses);
  return reference;
}

}  // namespace tarsus::onto
