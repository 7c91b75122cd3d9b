#include "play/foot_ik/foot_lock.hpp"

#include <algorithm>
#include <cmath>

#include "play/clip_range.hpp"
#include "play/easing.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Foot locking: keeps a foot from sliding through a contact, and leads it to its next foothold. It
// is the run-time form of footskate cleanup (Kovar, Schreiner and Gleicher, 2002), with a
// constraint on the heel and one on the ball.
//
// That method sees the whole clip and switches its constraints on and off. Here the future is only
// the time to the next contact, so the foothold is extrapolated, and the lock is a weight from 0 to
// 1 that acts like friction. A *shuffle* is a step that is not in the animation, which brings a
// locked foot back under the body. The constants are tuned, not derived; docs/characters.md has the
// slide that they give.

namespace tarsus::detail {
namespace {

// Seconds.
/// In which a foot that has lifted returns to its animation, and the longest horizon of a swing.
constexpr double kReleaseHorizon = 0.16;
/// Of the sole's rotation towards the slope, and of the foot's stretch.
constexpr double kTiltHalfLife = 0.06;
/// Nearer to landing than this, a foot no longer changes to another step of a stair.
constexpr double kCommitTime = 0.16;
/// A moving foot may fall short by the distance that it covers in this, and spare the pelvis.
constexpr double kSlackTime = 0.1;
/// The shortest horizon of a swing, so that a late change of foothold does not snap.
constexpr double kLeastHorizon = 0.07;
/// How long a shuffle takes.
constexpr double kShuffleTime = 0.35;
/// A foot can lock from twice this before its contact, and fully from this.
constexpr double kLockLead = 0.07;

// Metres, and metres a second: floors under the two thresholds below, for small characters.
constexpr double kLeastLockHeight = 0.04;
constexpr double kLeastLockSpeed = 0.35;

// Fractions of the leg's length.
/// A point that moves less in a second is fully locked.
constexpr double kLockSpeed = 0.4;
/// What that gains for each second into a contact, so that the middle of one never slides.
constexpr double kLockGrowth = 12;
/// A point that is lifted less is fully locked.
constexpr double kLockHeight = 0.045;
/// Ground farther above or below the root is a hole or a wall, and is ignored.
constexpr double kHighestStep = 0.9;
/// Two footholds whose planes differ by less are on the same step of a stair.
constexpr double kSameSurface = 0.02;
/// A foot within this of its foothold's height has landed.
constexpr double kLandedWithin = 0.05;
/// A locked foot this far from its animation shuffles: while standing, and at any time.
constexpr double kStandingStrain = 0.25;
constexpr double kMostStrain = 0.8;
/// How high a shuffle lifts the foot.
constexpr double kShuffleLift = 0.07;

constexpr Vec3d kUpwards{0, 1, 0};
constexpr Vec3d kLevel{1, 0, 1};

/// The height of the plane through `ground`, a level `step` further on.
double height_after(const Ground& ground, Vec3d step) {
  return ground.height - dot(ground.normal * kLevel, step) / ground.normal.y;
}

Ground probe(const Terrain& terrain, Vec3d point, double size) {
  point.y = terrain.floor;
  const std::optional<Ground> hit = terrain.query ? terrain.query(point) : std::nullopt;
  if (!hit || !(std::abs(hit->height - terrain.floor) <= kHighestStep * size))
    return {terrain.floor};
  // No sole lies on a wall.
  const Vec3d normal = normalized(hit->normal);
  return {hit->height, normal.y > 0.5 ? normal : kUpwards};
}

/// The higher of the planes under the heel and under the tip of the foot, at the ankle.
Ground foothold(const AnimatedLeg& leg, const Terrain& terrain, Vec3d ankle) {
  const Ground heel = probe(terrain, ankle, leg.size);
  if (leg.to_toe == Vec3d{}) return heel;
  const Vec3d to_tip = leg.to_toe * kLevel * 1.4;
  const Ground tip = probe(terrain, ankle + to_tip, leg.size);
  const double height = height_after(tip, -to_tip);
  return height > heel.height ? Ground{height, tip.normal} : heel;
}

Quatd tilt_for(Vec3d normal, const Terrain& terrain) {
  return nlerp(Quatd{}, shortest_arc(kUpwards, normal), terrain.align);
}

void choose_landing(const AnimatedLeg& leg, const Terrain& terrain, Vec3d ankle, bool is_committed,
                    PlantedFoot& foot) {
  const Ground ground = foothold(leg, terrain, ankle);
  const Vec3d step = (ankle - foot.landing) * kLevel;
  const double jump = ground.height - height_after({foot.landing.y, foot.normal}, step);
  const bool is_same_surface = std::abs(jump) < kSameSurface * leg.size;
  if (is_committed && !is_same_surface && length(step) < kStandingStrain * leg.size) return;
  foot.landing = {ankle.x, ground.height, ankle.z};
  foot.normal = ground.normal;
}

/// An ankle that is as far from a slope as it was from the floor is higher above it.
double landing_height(const AnimatedLeg& leg, const PlantedFoot& foot) {
  return foot.landing.y + std::clamp(leg.ankle.y, 0.0, leg.size / 5) * (1 / foot.normal.y - 1);
}

/// Eases the offset towards the foothold on which the foot is expected to land.
void steer(const AnimatedLeg& leg, const Terrain& terrain, double contact, double seconds,
           PlantedFoot& foot) {
  const Vec3d velocity = (leg.ankle - foot.animated) * kLevel / seconds;
  const bool is_leaving = contact < foot.contact;
  const double pace = std::clamp((contact - foot.contact) / seconds, 0.7, 4.0);
  const double away = std::max(-contact, 0.0);
  const double to_land = is_leaving ? std::min(away, kReleaseHorizon) : away / pace;
  // A foot slows evenly to its landing, so it has half the way to go that its speed would take it.
  const Vec3d expected = leg.ankle + velocity * (is_leaving ? to_land : to_land / 2);
  const Vec3d now = leg.ankle + foot.offset.value;
  const bool is_committed = is_leaving ? contact >= 0 : to_land < kCommitTime;
  choose_landing(leg, terrain, expected, is_committed, foot);

  Vec3d target = foot.landing - expected;
  if (is_leaving) target = {};
  target.y = landing_height(leg, foot);
  // Stay above the step that the foot is leaving, for as long as there is time to come down.
  const double room = is_leaving ? leg.size : 3 * leg.size * std::max(to_land - kCommitTime, 0.0);
  target.y = std::max(target.y, std::min(foothold(leg, terrain, now).height, target.y + room));
  const double horizon =
      is_leaving ? kReleaseHorizon : std::clamp(to_land, kLeastHorizon, kReleaseHorizon);
  ease(foot.offset, target, horizon, seconds);
}

double lock_speed(double size) {
  return std::max(kLockSpeed * size, std::min(kLeastLockSpeed, 1.2 * size));
}

/// The fraction of a point's movement that the ground takes away. Like friction, it takes all of a
/// slow one and ever less of a faster one, so that it adds no jolt as it sets in or lets go.
double lock_weight(Vec3d velocity, double lift, double contact, double lock_limit, double size) {
  const double depth = std::max(contact, 0.0) * size;
  const double along = length(velocity * kLevel) / (lock_limit + kLockGrowth * depth);
  const double upwards = std::abs(velocity.y) / (lock_limit + kLockGrowth * depth / 3);
  const double excess = std::max({along, upwards, 1.0});
  return smoothstep(2 - lift / lock_height(size)) / (excess * excess);
}

/// Heights give way sooner, or a foot would hover over the ground that it is slowing down to.
Vec3d held_back(Vec3d free, Vec3d before, double lock) {
  return before + (free - before) * Vec3d{1 - lock, 1 - lock * lock, 1 - lock};
}

/// The point that is locked more places the foot, and the other rotates it.
void hold(const AnimatedLeg& leg, double heel_lock, double toe_lock, const PlantedFoot& before,
          PlantedFoot& foot) {
  const Vec3d heel_before = before.animated + before.offset.value;
  const Vec3d toe_before = heel_before + rotate(before.tilt, before.to_toe) * before.stretch;
  const Vec3d to_toe = rotate(foot.tilt, leg.to_toe) * foot.stretch;
  Vec3d heel = leg.ankle + foot.offset.value;
  Vec3d toe = heel + to_toe;
  if (toe_lock > heel_lock) {
    toe = held_back(toe, toe_before, toe_lock);
    heel = held_back(toe - to_toe, heel_before, heel_lock);
  } else {
    heel = held_back(heel, heel_before, heel_lock);
    toe = held_back(heel + to_toe, toe_before, toe_lock);
  }
  foot.tilt = normalized(shortest_arc(to_toe, toe - heel) * foot.tilt);
  if (heel_lock == 1 && toe_lock == 1) foot.stretch *= length(toe - heel) / length(to_toe);
  if (toe_lock > heel_lock) heel = toe - rotate(foot.tilt, leg.to_toe) * foot.stretch;
  foot.offset = {heel - leg.ankle, held_back(foot.offset.rate, {}, foot.lock)};
}

bool must_shuffle(const AnimatedLeg& leg, const PlantedFoot& foot, bool may_shuffle) {
  constexpr double kMostTwist = 0.3;  // The sine of half of 35 degrees.
  if (foot.lock < 1) return false;
  const double strain = length(foot.offset.value * kLevel) / leg.size;
  const bool stands = may_shuffle && foot.contact > 0.9 * kContactHorizon;
  return strain > kMostStrain ||
         (stands && (strain > kStandingStrain || std::abs(foot.tilt.y) > kMostTwist));
}

}  // namespace

double lock_height(double size) noexcept {
  return std::max(kLockHeight * size, std::min(kLeastLockHeight, size / 8));
}

void begin_foot(const AnimatedLeg& leg, const Terrain& terrain, PlantedFoot& foot) {
  foot = {.animated = leg.ankle,
          .to_toe = leg.to_toe,
          .normal = kUpwards,
          .contact = std::max(leg.heel_contact, leg.toe_contact)};
  choose_landing(leg, terrain, leg.ankle, false, foot);
  foot.offset.value.y = landing_height(leg, foot);
  foot.tilt = tilt_for(foot.normal, terrain);
}

void move_foot(const AnimatedLeg& leg, const Terrain& terrain, double seconds, bool may_shuffle,
               PlantedFoot& foot) {
  const PlantedFoot before = foot;
  foot.shuffle =
      must_shuffle(leg, foot, may_shuffle) ? kShuffleTime : std::max(foot.shuffle - seconds, 0.0);
  const double contact = foot.shuffle > 0 ? -std::min(foot.shuffle, kShuffleTime - foot.shuffle)
                                          : std::max(leg.heel_contact, leg.toe_contact);

  const Vec3d velocity = (leg.ankle - before.animated) / seconds;
  const Vec3d toe_velocity = velocity + (leg.to_toe - before.to_toe) / seconds;
  // A foot that is still far from its foothold, as after a sudden stop, goes on to it.
  const double hover = std::abs(before.offset.value.y - landing_height(leg, before)) / leg.size;
  const double nearness = foot.shuffle > 0 ? 0 : smoothstep(2 + contact / kLockLead);
  foot.landed = nearness > 0 ? std::max(before.landed, smoothstep(2 - hover / kLandedWithin)) : 0;
  // Outside a contact, a foot that keeps up with the body is swinging, however slow both are.
  const double lock_limit =
      std::min(lock_speed(leg.size), contact < 0 ? 0.6 * terrain.speed + 1e-9 : 1e9);
  const auto lock = [&](Vec3d point_velocity, double lift, double own_contact) {
    return foot.landed * nearness *
           lock_weight(point_velocity, lift, own_contact, lock_limit, leg.size);
  };
  const double heel_lock = lock(velocity, leg.heel_lift, leg.heel_contact);
  const double toe_lock =
      leg.to_toe == Vec3d{} ? 0 : lock(toe_velocity, leg.toe_lift, leg.toe_contact);
  foot.lock = std::max(heel_lock, toe_lock);
  const double speed = std::min(length(velocity), length(toe_velocity));
  foot.slack = kSlackTime * std::max(speed - lock_speed(leg.size), 0.0);

  if (foot.lock < 1) steer(leg, terrain, contact, seconds, foot);
  const double relaxed = damped_fraction(seconds, kTiltHalfLife);
  foot.tilt = nlerp(foot.tilt, tilt_for(foot.normal, terrain), relaxed);
  foot.stretch += (1 - foot.stretch) * relaxed;
  hold(leg, heel_lock, toe_lock, before, foot);
  foot.animated = leg.ankle;
  foot.to_toe = leg.to_toe;
  foot.contact = contact;
}

Vec3d ankle_of(const AnimatedLeg& leg, const PlantedFoot& foot) noexcept {
  const double left = std::min(foot.shuffle / kShuffleTime, 1.0);
  const double arch = 4 * left * (1 - left);
  return leg.ankle + foot.offset.value + kUpwards * (kShuffleLift * leg.size * arch * arch);
}

}  // namespace tarsus::detail
