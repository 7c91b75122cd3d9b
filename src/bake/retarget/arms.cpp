// Keeps what a humanoid's hands touch, and keeps its arms out of its own body.
//
// Each arm has four freedoms: a rotation at the shoulder and the bend of the elbow. Constraints are
// met one at a time by the least change of those (Kaczmarz's method), so an arm that is clear of
// everything stays as the source has it. Small steps alternate with smoothing over time. An arm
// that is caught between constraints then settles between them, and does not jump.

#include <algorithm>
#include <cmath>

#include "bake/retarget/hands_on_floor.hpp"

namespace tarsus::retargeting {
namespace {

/// As kFloorRange, between the two palms.
constexpr std::array kHandsRange{0.14, 0.34};
constexpr double kTightestElbow = 2.6;
constexpr double kSmoothingSeconds = 0.07;
constexpr int kRounds = 50;
/// How much of a change outlasts a round, so that one that is no longer needed dies away.
constexpr double kKept = 0.97;
constexpr int kLastRounds = 20;

struct ArmChange {
  Quatd swing;
  double bend = 0;
};

/// One arm at one frame.
class Arm {
 public:
  /// Places along it: 0 is the shoulder, 1 the elbow, 2 the wrist and 3 the palm.
  static constexpr std::array kProbes{1.0, 1.5, 2.0, 3.0};
  static constexpr double kWrist = 2;
  static constexpr double kPalm = 3;

  Arm(const Body& rig, const Hand& hand, std::size_t side, std::span<const Mat4d> pose, Quatd frame)
      : shoulder_(rig.point(pose, side, kUpperArm)),
        upper_(rig.bone(pose, side, kUpperArm)),
        lower_(rig.bone(pose, side, kForearm)),
        palm_(hand.palm(pose) - hand.wrist(pose)) {
    const Vec3d bend = cross(normalized(upper_), normalized(lower_));
    hinge_ = normalized(bend + rotate(frame, hinge_axis(kLimbs[2 + side])) * 0.3);
    bent_ = atan2(dot(bend, hinge_), dot(normalized(upper_), normalized(lower_)));
  }

  ArmChange change;
  /// How much the hand keeps its rotation in the world, and not on the forearm.
  double hold = 0;

  [[nodiscard]] Quatd forearm() const {
    return change.swing * Quatd::from_axis_angle(hinge_, change.bend);
  }
  [[nodiscard]] Quatd hand() const { return nlerp(forearm(), Quatd{}, hold); }

  [[nodiscard]] Vec3d at(double place) const {
    Vec3d point = shoulder_ + rotate(change.swing, upper_) * std::min(place, 1.0);
    if (place > 1) point += rotate(forearm(), lower_) * std::min(place - 1, 1.0);
    return place > kWrist ? point + rotate(hand(), palm_) : point;
  }

  /// Moves a place by about `step`, and leaves it free at right angles to that.
  void push(double place, Vec3d step) {
    constexpr double kDamping = 0.01;
    constexpr double kMostRadians = 0.05;
    if (length(step) < 1e-7 * length(upper_)) return;
    const Vec3d point = at(place);
    const Vec3d way = normalized(step);
    const Vec3d torque = cross(point - shoulder_, way);
    double flex = place > 1 ? dot(cross(point - at(1), way), rotate(change.swing, hinge_)) : 0;
    // A straight arm that is pushed toward its shoulder gives way at the elbow.
    const double inward = place > 1 ? dot(way, normalized(shoulder_ - point)) : 0;
    if (inward > 0.8) flex = std::max(flex, (inward - 0.8) * length(lower_));
    const double lever = dot(torque, torque) + flex * flex + kDamping * dot(upper_, upper_);
    const double gain = std::min(length(step) / lever, kMostRadians / std::sqrt(lever));
    change.swing = normalized(Quatd::from_parts(torque * (gain / 2), 1) * change.swing);
    change.bend = std::clamp(change.bend + gain * flex, std::min(0.0, 0.1 - bent_),
                             std::max(0.0, kTightestElbow - bent_));
  }

 private:
  Vec3d shoulder_;
  Vec3d upper_;
  Vec3d lower_;
  Vec3d palm_;
  Vec3d hinge_;
  double bent_ = 0;
};

struct Frame {
  std::array<Arm, 2> arms;
  std::array<FloorGoal, 2> floor;
  std::vector<Volume> volumes;
  /// How much the hands touch, and where the left palm should then be from the right.
  double together = 0;
  Vec3d gap;
};

class ArmFitter {
 public:
  explicit ArmFitter(const Take& take)
      : take_(take), rig_(take.transfer.rig()), hands_{Hand(rig_, 0), Hand(rig_, 1)} {
    const std::vector<Volume> volumes = fit_volumes(rig_);
    // Where an arm is in a volume as it was modelled, it may stay as deep.
    for (const std::size_t side : kSides) {
      const Arm arm(rig_, hands_[side], side, rig_.model, rig_.frames[role_of(side, kUpperArm)]);
      for (const double place : Arm::kProbes) {
        for (const Volume& volume : volumes)
          wanted_[side].push_back(
              std::min(1.0, volume.distance(arm.at(place), margin(side, place))));
      }
    }
    const auto floor = plan_hands_on_floor(take, hands_);
    RigPose pose;
    for (std::size_t i = 0; i < take.poses.size(); ++i) {
      take.transfer.pose(take.poses[i], pose);
      Frame& frame =
          frames_.emplace_back(frame_of(take.poses[i], pose, {floor[0][i], floor[1][i]}));
      for (const Volume& volume : volumes) frame.volumes.push_back(volume.in(rig_, pose.model));
    }
  }

  void run() {
    for (int round = 0; round < kRounds; ++round) {
      smooth(kSmoothingSeconds, kKept);
      for (Frame& frame : frames_) {
        for (const std::size_t side : kSides) {
          leave_volumes(frame, side);
          touch(frame, side);
        }
      }
    }
    // Where not all can be had, the floor comes first.
    for (int round = 0; round < kLastRounds; ++round) {
      smooth(kSmoothingSeconds * 0.7, 1);
      for (Frame& frame : frames_) {
        for (const std::size_t side : kSides) {
          touch(frame, side);
          leave_floor(frame, side);
          leave_floor(frame, side);
        }
      }
    }
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      for (const std::size_t side : kSides) apply(frames_[i].arms[side], side, take_.poses[i]);
    }
  }

 private:
  /// An upper arm presses into the side, so the room that is kept grows toward the hand.
  [[nodiscard]] double margin(std::size_t side, double place) const {
    return hands_[side].radius() * std::min(place - 0.8, 0.8);
  }

  [[nodiscard]] Frame frame_of(const NeutralPose& neutral, const RigPose& pose,
                               const std::array<FloorGoal, 2>& floor) const {
    const Vec3d between = neutral.ends[2].ahead - neutral.ends[3].ahead;
    const double together = nearness(length(between) / rig_.leg, kHandsRange);
    const auto arm_of = [&](std::size_t side) {
      Arm arm(rig_, hands_[side], side, pose.model, neutral.frames[role_of(side, kUpperArm)]);
      const double height = (arm.at(Arm::kWrist).y - floor[side].lowest) / rig_.leg;
      arm.hold = std::max({together, floor[side].weight, nearness(height, kFloorRange)});
      return arm;
    };
    // Hands that touch are as far apart as they are large.
    const double size =
        hands_[0].size() / (take_.transfer.scale() * take_.transfer.source_hand(0).size());
    return {{arm_of(0), arm_of(1)}, floor, {}, together, between * size};
  }

  void leave_volumes(Frame& frame, std::size_t side) const {
    Arm& arm = frame.arms[side];
    // An arm that bears on the floor has nowhere to go.
    const double freedom = 1 - frame.floor[side].weight;
    auto wanted = wanted_[side].begin();
    for (const double place : Arm::kProbes) {
      const Vec3d point = arm.at(place);
      Vec3d step;
      for (const Volume& volume : frame.volumes)
        step += volume.way_out(point, margin(side, place), freedom * *wanted++);
      arm.push(place, step / 2);
    }
  }

  /// Falls to 0 as a hand goes into the body, so that hands do not meet through a belly.
  [[nodiscard]] double room_for_hand(const Frame& frame, std::size_t side) const {
    double deepest = 0;
    auto wanted = wanted_[side].begin();
    for (const double place : Arm::kProbes) {
      const Vec3d point = frame.arms[side].at(place);
      for (const Volume& volume : frame.volumes)
        deepest = std::max(deepest, *wanted++ - volume.distance(point, margin(side, place)));
    }
    return nearness(deepest, {0.02, 0.12});
  }

  /// A goal that matters less than wholly is approached by ever smaller steps, as a weak spring.
  static double gain_of(double weight) { return weight / (weight + kRounds * (1 - weight)); }

  void touch(Frame& frame, std::size_t side) const {
    Arm& arm = frame.arms[side];
    if (frame.together > 0) {
      const Vec3d closer =
          frame.gap - (frame.arms[0].at(Arm::kPalm) - frame.arms[1].at(Arm::kPalm));
      arm.push(Arm::kPalm, closer * ((side == 0 ? 0.5 : -0.5) * gain_of(frame.together) *
                                     room_for_hand(frame, side)));
    }
    const FloorGoal& goal = frame.floor[side];
    if (goal.pin > 0)
      arm.push(Arm::kWrist,
               (goal.wrist - arm.at(Arm::kWrist)) * Vec3d{1, 0, 1} * gain_of(goal.pin));
    arm.push(Arm::kWrist, kUp * ((goal.wrist.y - arm.at(Arm::kWrist).y) * gain_of(goal.weight)));
    leave_floor(frame, side);
  }

  void leave_floor(Frame& frame, std::size_t side) const {
    Arm& arm = frame.arms[side];
    const FloorGoal& goal = frame.floor[side];
    arm.push(1, kUp * std::max(0.0, goal.floor + hands_[side].radius() / 2 - arm.at(1).y));
    arm.push(Arm::kWrist, kUp * std::max(0.0, goal.lowest - arm.at(Arm::kWrist).y));
  }

  void smooth(double seconds, double kept) {
    const std::span<const double> times = take_.times;
    for (const std::size_t side : kSides) {
      std::vector<ArmChange> changes(frames_.size());
      for (std::size_t i = 0, first = 0; i < times.size(); ++i) {
        while (times[first] < times[i] - seconds) ++first;
        MeanRotation swing;
        double total = 0;
        for (std::size_t k = first; k < times.size() && times[k] <= times[i] + seconds; ++k) {
          const double weight = nearness(std::abs(times[k] - times[i]), {0, seconds});
          swing.add(frames_[k].arms[side].change.swing, weight);
          changes[i].bend += weight * frames_[k].arms[side].change.bend;
          total += weight;
        }
        changes[i] = {nlerp(Quatd{}, swing.value(), kept), kept * changes[i].bend / total};
      }
      for (std::size_t i = 0; i < times.size(); ++i) frames_[i].arms[side].change = changes[i];
    }
  }

  static void apply(const Arm& arm, std::size_t side, NeutralPose& neutral) {
    Quatd& upper = neutral.frames[role_of(side, kUpperArm)];
    Quatd& lower = neutral.frames[role_of(side, kForearm)];
    upper = arm.change.swing * upper;
    lower = arm.forearm() * lower;
    rotate_hand(neutral, side, arm.hand());
  }

  const Take& take_;
  const Body& rig_;
  std::array<Hand, 2> hands_;
  /// For each probe and each volume, the distance to keep.
  std::array<std::vector<double>, 2> wanted_;
  std::vector<Frame> frames_;
};

}  // namespace

void fit_arms(const Take& take) {
  const auto has_arms = [](const Body& body) {
    return std::ranges::all_of(kSides, [&](std::size_t side) {
      return body.has_arm(side) && length(body.bone(body.model, side, kUpperArm)) > 0 &&
             length(body.bone(body.model, side, kForearm)) > 0;
    });
  };
  if (has_arms(take.transfer.source()) && has_arms(take.transfer.rig())) ArmFitter(take).run();
}

}  // namespace tarsus::retargeting
