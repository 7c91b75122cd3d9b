#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "legs/retarget/steps.hpp"
#include "legs/retarget/supports.hpp"

// Follows the reference under hard constraints, by a few steps of the whole-body solver for each
// frame. Contacts are cutting planes: each that a step runs into is kept until the frame is done.
//
// A planted foot rolls without slipping. One corner that touches, the *pivot*, is pinned, no other
// may sink, and the foot may not twist. Where the source's turns on the spot, the foot first tilts
// onto one corner, and then turns about that. A sole that has no such corner was given steps.

namespace tarsus::onto {
namespace {

// Weights of squared radians, or of squared lengths of the leg. A bone's direction has 1.
constexpr double kTrunkWeight = 0.5;
/// Of the trunk's direction, so that the limbs give way first where they meet it or each other.
constexpr double kSpineWeight = 2;
constexpr double kPostureWeight = 0.02;
/// Of the joints between the limbs, so that an arm which is held up does not shake the chest.
constexpr double kWaistWeight = 0.1;
constexpr double kRootWeight = 6;
constexpr double kSoleWeight = 1;
constexpr double kAnkleWeight = 150;
/// Of the leg's length: the miss at which that weight is halved.
constexpr double kAnkleSlack = 0.02;
/// Seconds in which the root and the joints come back to the reference, once they are free to.
constexpr double kReturnSeconds = 0.08;

// Metres.
constexpr double kSolved = 4e-5;
constexpr double kPairSolved = 3e-4;
/// How near a pair of links, and a link and the floor, are when they get a constraint.
constexpr double kPairReach = 4e-3;
constexpr double kFloorReach = 15e-3;
/// A new contact of a pair replaces one that is this near, and one whose normal's cosine is less.
constexpr double kSamePlace = 1e-3;
constexpr double kSameNormal = 0.9;
/// A corner that is lower may become the pivot. On a rounded sole the pivot may rise by the second,
/// so that the next corner can come down.
constexpr double kPivotHeight = 0.7e-3;
constexpr double kRollingHeight = 0.4e-3;
constexpr std::size_t kMostFlatCorners = 32;
/// How far the corners around its pivot may rub, of a foot that has no ankle to keep them still.
constexpr double kMostRub = 0.5e-3;

/// Radians from the source's heading at which a planted foot starts to turn, and stops.
constexpr double kTurnBegins = 0.35;
constexpr double kTurnEnds = 0.08;
constexpr double kTurnSeconds = 0.06;

constexpr int kSettlingFrames = 3;
constexpr int kFreeSteps = 4;
constexpr int kMostSteps = 30;
constexpr double kMostDamping = 1e4;

bool is_rounded(const Sole& sole) { return sole.corners.size() > kMostFlatCorners; }

struct FootState {
  /// Its link at the frame before, less what the solver left of slip, so that none adds up.
  Transformd frame;
  bool may_twist = true;
  bool was_down = false;
  std::optional<std::size_t> pivot;
  Vec3d anchor;
  /// How far it is from the plan, which it makes up as it swings.
  double heading_offset = 0;
  Vec3d offset;
  /// How far it was from its target besides.
  double miss = 0;
  bool is_turning = false;
  /// From 0 to 1: how far it has tilted to turn.
  double tilt = 0;
  SlideMeter slide;
  double rubbed = 0;
};

class Projector {
 public:
  Projector(const Stage& stage, const Footwork& footwork, std::span<const BodyPose> reference,
            const RootGuide& guide)
      : stage_(stage),
        body_(stage.anatomy),
        footwork_(footwork),
        guide_(guide),
        supports_(stage, reference),
        ranges_(safe_ranges(stage.robot)),
        steps_(ranges_.size()),
        posture_weights_(ranges_.size(), kWaistWeight),
        kept_(kReturnSeconds / (kReturnSeconds + stage.interval)) {
    goal_.differences = linkage_limits(stage.robot);
    for (const Limb& limb : body_.limbs) {
      for (const std::size_t joint : limb.joints) posture_weights_[joint] = kPostureWeight;
    }
  }

  /// Comes to the first pose from rest, so that no link starts inside another.
  void begin(const BodyPose& first) {
    constexpr int kApproachSteps = 24;
    goal_.ranges = ranges_;
    pose_ = {first.base, body_.rest};
    followed_ = pose_;
    meets_floor_ = false;
    for (int step = 1; step <= kApproachSteps; ++step) {
      BodyPose wanted = first;
      for (std::size_t i = 0; i < ranges_.size(); ++i)
        wanted.values[i] = std::lerp(body_.rest[i], first.values[i], double(step) / kApproachSteps);
      aim(wanted, 0);
      before_ = pose_;
      if (!settle_or_creep()) pose_ = before_;
      followed_ = wanted;
    }
    meets_floor_ = true;
  }

  const BodyPose& next(std::size_t frame, const BodyPose& wanted) {
    before_ = pose_;
    if (frame > 0) limit_speeds(frame);
    aim(wanted, frame > 0 ? kept_ : 0);
    if (!guide_.path.roots.empty()) hold_root(frame, frame > 0 ? kept_ : 0);
    if (frame > 0) limit_root(stage_, frame, last_root_, goal_);
    pins_ = goal_.points;
    supports_.aim(frame, wanted, kept_, goal_);
    for (std::size_t leg = 0; leg < body_.legs; ++leg) aim_foot(frame, leg);
    predict(wanted);
    settle_or_creep();
    const std::span<const Transformd> links = stage_.solver.place(pose_);
    for (std::size_t leg = 0; leg < body_.legs; ++leg) note_foot(frame, leg, links);
    supports_.note(frame, links);
    last_root_ = root_of(body_, links);
    root_offset_ = last_root_.translation - root_.translation;
    root_turn_ = last_root_.rotation * conjugate(root_.rotation);
    followed_ = wanted;
    return pose_;
  }

 private:
  void limit_speeds(std::size_t frame) {
    step_limits(stage_, frame, steps_);
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      goal_.ranges[i] = {std::max(ranges_[i].lower, pose_.values[i] - steps_[i]),
                         std::min(ranges_[i].upper, pose_.values[i] + steps_[i])};
    }
  }

  void predict(const BodyPose& wanted) {
    pose_.base.translation += wanted.base.translation - followed_.base.translation;
    pose_.base.rotation =
        normalized(wanted.base.rotation * conjugate(followed_.base.rotation) * pose_.base.rotation);
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      pose_.values[i] = std::clamp(pose_.values[i] + wanted.values[i] - followed_.values[i],
                                   goal_.ranges[i].lower, goal_.ranges[i].upper);
    }
  }

  /// `kept` is how much of the last frame's departure from the reference stays.
  void aim(const BodyPose& wanted, double kept) {
    const double inertia = 1 / (1 - kept);
    const std::span<const Transformd> links = stage_.solver.place(wanted);
    goal_.positions.assign({{body_.root, point_at(links, body_.root) + root_offset_ * kept,
                             kRootWeight * inertia / (body_.leg * body_.leg)}});
    root_ = root_of(body_, links);
    goal_.rotations.clear();
    for (const BodyPart* part : {&body_.pelvis, &body_.chest})
      goal_.rotations.push_back({part->link, links[part->link].rotation, kTrunkWeight});
    goal_.directions.clear();
    if (body_.is_biped()) {
      const LinkAxis spine{body_.chest.link, rotate(body_.chest.frame, kUpward)};
      goal_.directions.push_back({spine.link, spine.axis, axis_at(links, spine), kSpineWeight});
    }
    for (std::size_t i = 0; i < stage_.limbs && body_.is_biped(); ++i) {
      for (const LinkAxis& bone : {body_.limbs[i].upper, body_.limbs[i].lower})
        goal_.directions.push_back({bone.link, bone.axis, axis_at(links, bone)});
    }
    goal_.values.clear();
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      const double offset = (pose_.values[i] - followed_.values[i]) * kept;
      goal_.values.push_back({i, wanted.values[i] + offset, posture_weights_[i] * inertia});
    }
    goal_.twists.clear();
    goal_.points.clear();
    pins_.clear();
    landing_.clear();
  }

  /// Replaces the targets of the root, the pelvis and the chest, which come first.
  void hold_root(std::size_t frame, double kept) {
    const Transformd& guide = guide_.path.roots[frame];
    root_ = guide;
    goal_.positions[0].position = guide.translation + root_offset_ * kept;
    goal_.positions[0].weight *= guide_.gain;
    goal_.rotations[0].rotation = nlerp(Quatd{}, root_turn_, kept) * guide.rotation;
    goal_.rotations[0].weight *= guide_.gain / (1 - kept);
    if (guide_.path.chests.empty()) return;
    goal_.rotations[1].rotation = guide_.path.chests[frame];
    goal_.rotations[1].weight = goal_.rotations[0].weight;
  }

  void aim_foot(std::size_t frame, std::size_t leg) {
    const Limb& limb = body_.limbs[leg];
    const FootPlan& plan = footwork_[frame][leg];
    FootState& foot = feet_[leg];
    const bool is_down = stage_.down[frame][leg];
    const bool holds = is_down && foot.was_down;
    const bool has_sole = body_.has_ankle(leg);
    foot.may_twist = !has_sole || steer(frame, leg, holds);
    if (!foot.may_twist) goal_.twists.push_back({limb.end.link, foot.frame.rotation});
    if (!has_sole && holds && !stage_.solids.soles()[leg].ball) limit_rub(leg);

    const Quatd rotation = Quatd::from_axis_angle(kUpward, foot.heading_offset) * plan.rotation *
                           pivot_tilt(body_, leg, foot.tilt);
    const double firmness = plan.nearness * plan.nearness;
    if (has_sole) goal_.rotations.push_back({limb.end.link, rotation, kSoleWeight * firmness});
    if (holds) return pin(leg, has_sole ? rotation : plan.rotation);
    foot.offset = foot.offset * kept_;
    // A foot that is held far from its target must not drag the body after it.
    const double pull = kAnkleWeight * firmness / (1 + foot.miss / (kAnkleSlack * body_.leg));
    goal_.positions.push_back({limb.ankle, plan.ankle + foot.offset,
                               ((body_.is_biped() ? 0.5 : 5) + pull) / (body_.leg * body_.leg)});
    if (is_down) landing_.emplace_back(leg, 0);
    if (plan.lands_in == 0 || frame == 0) return;
    const Sole& sole = stage_.solids.soles()[leg];
    const auto& [centre, radius] = sole.corners[sole.lowest(foot.frame.rotation)];
    const double height = transform_point(foot.frame, centre.offset).z - radius;
    const double evenly = height - height / static_cast<double>(plan.lands_in + 1);
    landing_.emplace_back(leg, std::max(plan.ceiling, evenly));
  }

  /// Sets the foot's heading and tilt, and returns whether it may twist in this frame.
  bool steer(std::size_t frame, std::size_t leg, bool holds) {
    FootState& foot = feet_[leg];
    const auto lag_at = [&](std::size_t at) {
      return twist_about_up(foot.frame.rotation * conjugate(footwork_[at][leg].rotation));
    };
    const auto ahead = std::min(
        frame + static_cast<std::size_t>(2 * kTurnSeconds / stage_.interval), footwork_.size() - 1);
    const double lag = std::max(std::abs(lag_at(frame)), std::abs(lag_at(ahead)));
    const Sole& sole = stage_.solids.soles()[leg];
    foot.is_turning =
        holds && sole.has_pivot &&
        (foot.is_turning ? lag > kTurnEnds : lag > kTurnBegins && stage_.down[ahead][leg]);
    const double change = stage_.interval / kTurnSeconds;
    foot.tilt = std::clamp(foot.tilt + (foot.is_turning ? change : -change), 0.0, 1.0);
    const bool may_turn =
        !holds || (foot.is_turning && sole.patch_radius(foot.frame.rotation) < kCornerWidth);
    foot.heading_offset = may_turn ? foot.heading_offset * kept_ : lag_at(frame);
    return may_turn;
  }

  void limit_rub(std::size_t leg) {
    const FootState& foot = feet_[leg];
    const double radius = stage_.solids.soles()[leg].patch_radius(foot.frame.rotation);
    if (radius < kCornerWidth) return;
    const double twist = std::max(kMostRub - foot.rubbed, 0.0) / radius;
    goal_.twists.push_back(
        {body_.limbs[leg].end.link, foot.frame.rotation, kUpward, {-twist, twist}});
  }

  /// Of the corners that touch, pins the one that will be lowest.
  void pin(std::size_t leg, Quatd rotation) {
    const Sole& sole = stage_.solids.soles()[leg];
    FootState& foot = feet_[leg];
    const Vec3d was_up = rotate(conjugate(foot.frame.rotation), kUpward);
    const Vec3d up = rotate(conjugate(rotation), kUpward);
    std::size_t pivot = sole.lowest(foot.frame.rotation);
    const auto was_at = [&](std::size_t i) {
      const auto& [centre, radius] = sole.corners[i];
      return foot.frame.translation.z + dot(centre.offset, was_up) - radius;
    };
    // A pivot that has risen as far as it may is holding the leg back, whatever the plan says.
    const bool is_pulled = foot.pivot && was_at(*foot.pivot) > 0.9 * kRollingHeight;
    const double touching = is_pulled ? kRollingHeight / 4 : kPivotHeight;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < sole.corners.size(); ++i) {
      const auto& [centre, radius] = sole.corners[i];
      if (sole.ball || was_at(i) > touching) continue;
      const double height = dot(centre.offset, up) - radius - (foot.pivot == i ? kSolved : 0);
      if (height >= least) continue;
      least = height;
      pivot = i;
    }
    const auto& [centre, radius] = sole.corners[pivot];
    if (foot.pivot != pivot) foot.anchor = transform_point(foot.frame, centre.offset);
    foot.pivot = pivot;
    const double rise = radius == 0 && is_rounded(sole) ? kRollingHeight : 0;
    pins_.insert(pins_.end(), {{centre, kForward, foot.anchor.x, foot.anchor.x},
                               {centre, kLeftward, foot.anchor.y, foot.anchor.y},
                               {centre, kUpward, radius, radius + rise}});
  }

  void note_foot(std::size_t frame, std::size_t leg, std::span<const Transformd> links) {
    FootState& foot = feet_[leg];
    const FootPlan& plan = footwork_[frame][leg];
    const Quatd before = foot.frame.rotation;
    foot.frame = links[body_.limbs[leg].end.link];
    if (!foot.may_twist) {
      const Quatd turn = foot.frame.rotation * conjugate(before);
      foot.frame.rotation = normalized(Quatd{turn.x, turn.y, 0, turn.w} * before);
    }
    if (foot.pivot && stage_.down[frame][leg]) {
      const Vec3d pivot = stage_.solids.soles()[leg].corners[*foot.pivot].centre.offset;
      foot.frame.translation += (foot.anchor - transform_point(foot.frame, pivot)) * Vec3d{1, 1, 0};
    }
    if (!foot.was_down) foot.slide.lift();
    foot.was_down = stage_.down[frame][leg];
    if (foot.was_down && !body_.has_ankle(leg))
      foot.rubbed = foot.slide.add(stage_.solids.soles()[leg].corners, links);
    const Vec3d offset = point_at(links, body_.limbs[leg].ankle) - plan.ankle;
    foot.miss = foot.was_down ? 0 : length(offset - foot.offset);
    if (!foot.was_down) return foot.pivot.reset();
    foot.offset = offset;
    foot.heading_offset = twist_about_up(foot.frame.rotation * conjugate(plan.rotation));
  }

  [[nodiscard]] bool is_beside_ball(const Corner& corner, std::span<const Transformd> links) const {
    return std::ranges::any_of(stage_.solids.soles(), [&](const Sole& sole) {
      if (!sole.ball) return false;
      const LinkPoint& ball = sole.corners[*sole.ball].centre;
      return body_.pieces[corner.centre.link] == ball.link &&
             length(point_at(links, corner.centre) - point_at(links, ball)) > kCornerWidth;
    });
  }

  /// Adds the contacts of the pose to the goal, and returns whether it keeps all constraints.
  bool gather_contacts() {
    const std::span<const Transformd> links = stage_.solver.place(pose_);
    bool holds = true;
    for (Corner corner :
         meets_floor_ ? stage_.solids.near_floor(links, kFloorReach) : std::span<const Corner>()) {
      if (is_beside_ball(corner, links)) corner.radius += kLiftedHeight;
      holds = holds && corner.height(links) > -kPairSolved / 2;
      const auto is_same = [&](const Corner& known) {
        return known.centre.link == corner.centre.link &&
               known.centre.offset == corner.centre.offset;
      };
      if (std::ranges::none_of(floor_, is_same)) floor_.push_back(corner);
    }
    for (const Proximity& found : stage_.solids.near_pairs(links, kPairReach)) {
      holds = holds && found.gap > found.clearance - kPairSolved;
      const auto is_near = [&](std::size_t i, const Proximity& known) {
        return length(known.corners[i].centre.offset - found.corners[i].centre.offset) < kSamePlace;
      };
      std::erase_if(pairs_, [&](const Proximity& known) {
        return known.pair == found.pair && (dot(known.normal, found.normal) < kSameNormal ||
                                            (is_near(0, known) && is_near(1, known)));
      });
      for (Proximity& known : pairs_) {
        if (known.pair == found.pair) known.normal = found.normal;
      }
      pairs_.push_back(found);
    }

    goal_.points = pins_;
    for (const auto& [leg, ceiling] : landing_) {
      const Sole& sole = stage_.solids.soles()[leg];
      const Corner& corner = sole.corners[sole.lowest(links[body_.limbs[leg].end.link].rotation)];
      goal_.points.push_back(
          {corner.centre, kUpward, corner.radius, corner.radius + ceiling + kSolved});
    }
    for (const PointConstraint& pin : goal_.points) {
      const double now = dot(point_at(links, pin.point), pin.normal);
      const double slack = pin.normal.z > 0 ? kPairSolved / 2 : kSolved;
      holds = holds && now > pin.lower - slack && now < pin.upper + slack;
    }
    for (const TwistConstraint& twist : goal_.twists) {
      const Quatd turn = links[twist.link].rotation * conjugate(twist.rotation);
      const double now = std::copysign(2.0, turn.w) * dot(turn.xyz(), twist.axis);
      const double past = std::max(twist.range.lower - now, now - twist.range.upper);
      holds = holds && past * body_.leg < 4 * kSolved;
    }
    for (const Corner& corner : floor_)
      goal_.points.push_back({corner.centre, kUpward, corner.radius});
    for (const auto& [pair, corners, normal, gap, clearance] : pairs_) {
      goal_.points.push_back({.point = corners[0].centre,
                              .normal = normal,
                              .lower = corners[0].radius + corners[1].radius + clearance,
                              .from = corners[1].centre});
    }
    return holds;
  }

  /// After a few steps the damping grows, so that the last ones only restore the constraints.
  bool settle(double damping, double max_step) {
    constexpr double kSettledStep = 0.05;
    floor_.clear();
    pairs_.clear();
    gather_contacts();
    for (int step = 0; step < kMostSteps; ++step) {
      const double change = stage_.solver.step(goal_, pose_, damping, max_step);
      if (gather_contacts() && (change < kSettledStep || step >= kFreeSteps)) return true;
      if (step > 0) damping = std::min(damping * 4, kMostDamping);
    }
    return false;
  }

  /// The pose before keeps every constraint but that of a new footfall, so ever more timid steps
  /// from there come to one that keeps them all.
  bool settle_or_creep() {
    if (settle(1e-2, 0.3)) return true;
    for (const auto& [damping, max_step] :
         {std::pair{0.3, 0.1}, {10.0, 0.03}, {300.0, 0.01}, {kMostDamping, 0.01}}) {
      pose_ = before_;
      // A ceiling is only a precaution.
      if (damping > 1) std::erase_if(landing_, [](const auto& foot) { return foot.second > 0; });
      if (settle(damping, max_step)) return true;
    }
    return false;
  }

  const Stage& stage_;
  const Anatomy& body_;
  const Footwork& footwork_;
  const RootGuide& guide_;
  Supports supports_;
  std::vector<JointRange> ranges_;
  std::vector<double> steps_;
  std::vector<double> posture_weights_;
  /// How much of a departure from the reference outlasts a frame.
  double kept_;

  BodyPose pose_;
  BodyPose before_;
  /// The reference of the frame before.
  BodyPose followed_;
  /// The root that is wanted, the last pose's, and how far that was from its own.
  Transformd root_;
  Transformd last_root_;
  Vec3d root_offset_;
  Quatd root_turn_;
  std::array<FootState, 4> feet_;

  BodyGoal goal_;
  bool meets_floor_ = true;
  std::vector<PointConstraint> pins_;
  /// The legs that are coming down, each with how high its sole may be.
  std::vector<std::pair<std::size_t, double>> landing_;
  std::vector<Corner> floor_;
  std::vector<Proximity> pairs_;
};

}  // namespace

std::vector<BodyPose> project(const Stage& stage, const Footwork& footwork,
                              std::span<const BodyPose> reference, const RootGuide& guide) {
  Projector projector(stage, footwork, reference, guide);
  projector.begin(reference.front());
  // The feet settle before the clip begins, and not in its first frames.
  for (int i = 0; i < kSettlingFrames; ++i) projector.next(0, reference.front());
  std::vector<BodyPose> poses;
  poses.reserve(reference.size());
  for (const BodyPose& wanted : reference) poses.push_back(projector.next(poses.size(), wanted));
  return poses;
}

}  // namespace tarsus::onto
