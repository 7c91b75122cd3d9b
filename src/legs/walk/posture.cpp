#include "legs/walk/posture.hpp"

#include "tarsus/legs/support.hpp"

// Limits a commanded posture to what leaves room for a step. That takes hundreds of solutions of a
// leg, which is more than a microcontroller has time for in one tick. So the probes are tried in
// turn over several, and only one that fails is bisected.

namespace tarsus::detail::walk {
namespace {

// In solutions of a leg: a step's whole effort, what a trial of its motion takes of that, and a
// search for collisions. A robot that is held back in every step must still get its posture.
constexpr int kEffortInAStep = 126;
constexpr int kTrialEffort = 30;
constexpr int kLeastEffort = 8;
constexpr int kCollisionEffort = 10;

// Of the usual stride and lift, in a posture where those would collide. The lift also shrinks
// as far as this where the legs would not reach.
constexpr double kCrampedStep = 0.4;

// The fineness of a share, of a lift and of a room.
constexpr int kShareGrains = 256;
constexpr int kLiftGrains = 8;
constexpr int kRoomGrains = 64;

/// The most grains, up to `grains`, that `fit`. Takes 0 to fit.
int grains_fitting(int grains, FunctionRef<bool(int)> fit) {
  if (grains == 0 || fit(grains)) return grains;
  int found = 0;
  while (grains - found > 1) {
    const int middle = (found + grains) / 2;
    (fit(middle) ? found : grains) = middle;
  }
  return found;
}

/// Whether the robot would stand by a good part of its usual margin. Without three feet it has
/// none.
bool stands_firm(const WalkModel& model, const Posture& posture) {
  if (posture.offset == Vec3d{} || model.leg_count() < 3) return true;
  std::array<Vec3d, kMaxLegs> feet;
  std::ranges::copy(model.stance().feet, feet.begin());
  const auto polygon = support_polygon(std::span(feet).first(model.leg_count()));
  const Vec3d centre = transform_point(postured(model.robot, posture), model.centre_of_mass);
  return stability_margin(polygon, centre) >= stability_margin(polygon, model.centre_of_mass) / 3;
}

}  // namespace

void PosturePlanner::begin(const WalkModel& model, const WalkCommand& command,
                           bool feels) noexcept {
  const double usual = model.stance().height;
  change_ = {
      {command.height.value_or(usual) + command.shift.z - usual, command.roll, command.pitch},
      {command.shift.x, command.shift.y, command.yaw}};
  stepping_ = feels ? model.feeling : model.blind;
  // Rough ground needs the whole of a step.
  least_lift_ =
      stepping_.height * (feels || model.ground || model.is_lift_given ? 1 : kCrampedStep);
  limit_.reset();
  probe_ = 0;
  is_bisecting_ = false;
  step_share_ = 1;
  grains_ = kShareGrains;
  lift_grains_ = kLiftGrains;
  room_grains_ = kRoomGrains;
  // Bisection is only as fine as what it starts from, so first cut down an absurd command.
  const auto& [attitude, offset] = change_;
  most_ =
      1 / std::max({std::abs(attitude.x) / model.span, std::abs(attitude.y), std::abs(attitude.z),
                    length(without_z(offset)) / model.span, std::abs(offset.z), 1.0});
  stage_ = change_ == Posture{} ? Stage::kUsual : Stage::kBody;
}

double PosturePlanner::share_of(int grains) const noexcept { return most_ * grains / kShareGrains; }

Posture PosturePlanner::part_way(const WalkModel& model, int grains) const noexcept {
  const double share = share_of(grains);
  return {Vec3d{model.stance().height} + change_.attitude * share, change_.offset * share};
}

double PosturePlanner::lift_of(int grains) const noexcept {
  const double lost = (stepping_.height - least_lift_) * (kLiftGrains - grains) / kLiftGrains;
  return std::min(stepping_.height - lost, stepping_.height * step_share_);
}

bool PosturePlanner::reaches(const WalkModel& model, int grains, double radius,
                             double lift) noexcept {
  --effort_;
  if (grains != body_grains_) body_ = postured(model.robot, part_way(model, grains));
  body_grains_ = grains;
  const std::size_t leg = probe_ % model.leg_count();
  const Vec3d offset = room_probe(probe_ / model.leg_count(), radius, lift);
  return LegValues(model.robot.legs()[leg], model.stance().angles)
      .reach(in_body_frame(body_, model.standing_foot(leg) + offset), up_in(body_), kPlanTolerance);
}

bool PosturePlanner::is_clear(const WalkModel& model, Clearance& clearance, int grains) noexcept {
  effort_ -= static_cast<int>(model.leg_count()) + kCollisionEffort;
  const double radius = std::min(stepping_.room / 2, model.widest_half_stride);
  const Vec3d offset = room_probe(probe_, radius * step_share_, lift_of(lift_grains_));
  const auto found =
      clearance.find(model, part_way(model, grains), [&](std::size_t) { return offset; });
  if (found) limit_ = found;
  return !found;
}

bool PosturePlanner::try_probe(const WalkModel& model, Clearance& clearance) noexcept {
  const std::size_t leg_probes = kRoomProbes * model.leg_count();
  if (stage_ == Stage::kBody) {
    body_grains_ = -1;
    grains_ = grains_fitting(grains_, [&](int grains) {
      effort_ -= 2;
      const Posture posture = part_way(model, grains);
      return hips_clear_ground(model, posture) && stands_firm(model, posture) &&
             !drags_feet(model, posture);
    });
    return true;
  }
  if (stage_ == Stage::kReach) {
    grains_ = grains_fitting(grains_, [&](int grains) {
      return reaches(model, grains, stepping_.room / 2, least_lift_);
    });
    return ++probe_ == leg_probes;
  }
  if (stage_ == Stage::kLift) {
    if (least_lift_ == stepping_.height) return true;
    // The other probes are on the ground.
    if (room_probe(probe_ / model.leg_count(), 0, 1).z > 0) {
      lift_grains_ = grains_fitting(lift_grains_, [&](int grains) {
        return reaches(model, grains_, stepping_.room / 2, lift_of(grains));
      });
    }
    return ++probe_ == leg_probes;
  }
  if (stage_ == Stage::kRoom) {
    room_grains_ = grains_fitting(room_grains_, [&](int grains) {
      return reaches(model, grains_, kMostRoom * model.span * grains / kRoomGrains,
                     lift_of(lift_grains_));
    });
    return ++probe_ == leg_probes;
  }
  // These are dear, so even a bisection is taken one trial at a time.
  const int trial = is_bisecting_ ? (clear_grains_ + grains_) / 2 : grains_;
  const bool fits = trial == 0 || is_clear(model, clearance, trial);
  // The usual step may take all the clearance that there is, so it gives way before the posture.
  if (!fits && step_share_ == 1) {
    step_share_ = kCrampedStep;
    limit_.reset();
    return false;
  }
  if (!is_bisecting_) clear_grains_ = 0;
  (fits ? clear_grains_ : grains_) = trial;
  is_bisecting_ = grains_ - clear_grains_ > 1;
  if (is_bisecting_) return false;
  grains_ = clear_grains_;
  return ++probe_ == kRoomProbes;
}

bool PosturePlanner::advance(const WalkModel& model, Clearance& clearance, int trials,
                             Pace& pace) noexcept {
  if (stage_ == Stage::kIdle) return false;
  effort_ = std::max(kEffortInAStep - kTrialEffort * trials, kLeastEffort);
  while (stage_ < Stage::kDone && effort_ > 0) {
    if (!try_probe(model, clearance)) continue;
    stage_ = static_cast<Stage>(static_cast<int>(stage_) + 1);
    probe_ = 0;
  }
  if (stage_ < Stage::kDone) return false;
  pace.posture = part_way(model, grains_);
  pace.posture_share = share_of(grains_);
  pace.posture_limit = limit_;
  pace.stepping = {lift_of(lift_grains_), stepping_.room, step_share_};
  if (stage_ == Stage::kDone) {
    pace.stepping.room =
        std::max(kMostRoom * model.span * room_grains_ / kRoomGrains, stepping_.room / 2);
  }
  stage_ = Stage::kIdle;
  return true;
}

}  // namespace tarsus::detail::walk
