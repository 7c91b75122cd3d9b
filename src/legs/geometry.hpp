#pragma once

#include <array>
#include <limits>
#include <span>

#include "legs/model/two_joints.hpp"
#include "tarsus/legs/directions.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus::detail {

inline constexpr double kAnyStep = std::numeric_limits<double>::infinity();
/// Metres, or radians of a sole.
inline constexpr double kFootTolerance = by_precision(1e-7, 2e-6);
/// For what is planned, which should come out the same in either precision.
inline constexpr double kPlanTolerance = 2e-6;

/// Of the three points that a robot needs to stand on, how many a planted foot gives.
[[nodiscard]] inline std::size_t points_of_support(const Leg& leg) noexcept {
  return leg.sole_corners.empty() ? 1 : 3;
}

/// How far a ball's centre goes as it turns a little on ground that is square to `up`.
[[nodiscard]] inline Vec3d rolled(double radius, Quatd from, Quatd to, Vec3d up) noexcept {
  const Quatd turn = to * conjugate(from);
  // Two terms of the arcsine.
  const Vec3d half_angle = turn.xyz() * (1 + dot(turn.xyz(), turn.xyz()) / 6);
  return cross(half_angle, up) * std::copysign(2 * radius, turn.w);
}

/// The level shift and the yaw that best take each of `from` to its match in `to`.
[[nodiscard]] inline Transformd level_fit(std::span<const Vec3d> from,
                                          std::span<const Vec3d> to) noexcept {
  Vec3d from_middle;
  Vec3d to_middle;
  for (std::size_t i = 0; i < from.size(); ++i) {
    from_middle += from[i] / static_cast<double>(from.size());
    to_middle += to[i] / static_cast<double>(from.size());
  }
  double sine = 0;
  double cosine = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    sine += cross(from[i] - from_middle, to[i] - to_middle).z;
    cosine += dot(without_z(from[i] - from_middle), to[i] - to_middle);
  }
  const Quatd yaw = Quatd::from_axis_angle(kZUp, atan2(sine, cosine));
  return {without_z(to_middle - rotate(yaw, from_middle)), yaw};
}

/// One leg's part of a robot's angles, as its chain takes them.
class LegValues {
 public:
  LegValues(const Leg& leg, std::span<const double> angles) noexcept : leg_(leg) {
    for (std::size_t i = 0; i < leg.joints.size(); ++i) values_[i] = angles[leg.joints[i]];
  }

  [[nodiscard]] std::span<double> span() noexcept { return {values_.data(), leg_.joints.size()}; }

  /// Moves the foot to `target`, in the body's frame, without changing branch. A sole stays square
  /// to `up`, as far as the joints allow. A leg of two joints only comes abreast of the target.
  bool reach(Vec3d target, Vec3d up = kZUp, double tolerance = kFootTolerance) noexcept {
    if (leg_.travel) return reach_abreast(leg_, target, up, span()) && suits_linkage();
    if (leg_.sole) turn_sole(target, shortest_arc_from_z(up) * *leg_.sole, up);
    return leg_.chain.follow({target}, span(), kAnyStep, tolerance).reached && suits_linkage();
  }

  [[nodiscard]] bool suits_linkage() const noexcept {
    if (!leg_.linkage_range) return true;
    const double bend = values_[leg_.linked_knee] - values_[leg_.linked_knee - 1];
    return bend >= leg_.linkage_range->lower && bend <= leg_.linkage_range->upper;
  }

  /// Brings the tip near to both the target and the rotation. Four joints cannot choose its heading
  /// about `up` as well, and neither can a leg that swings about an upright hip.
  void turn_sole(Vec3d target, Quatd rotation, Vec3d up) noexcept {
    const bool holds_heading = leg_.joints.size() > 4 && leg_.knee > 2;
    for (int pass = 0; pass < (holds_heading ? 1 : 3); ++pass) {
      Quatd wanted = rotation;
      if (!holds_heading) {
        leg_.chain.follow({target}, span(), kAnyStep, kFootTolerance);
        const Quatd change = leg_.chain.tip(span()).rotation * conjugate(rotation);
        wanted = normalized(Quatd::from_parts(up * dot(change.xyz(), up), change.w)) * rotation;
      }
      if (leg_.chain.follow({target, wanted}, span(), kAnyStep, kFootTolerance).reached) return;
    }
  }

  void store(std::span<double> angles) const noexcept {
    for (std::size_t i = 0; i < leg_.joints.size(); ++i) angles[leg_.joints[i]] = values_[i];
  }

 private:
  const Leg& leg_;
  std::array<double, kMaxChainJoints> values_;
};

/// The largest value up to `most` that `fits`, to within most / 2^steps. Takes 0 to fit.
template <class Fits>
[[nodiscard]] double largest_fitting(double most, int steps, const Fits& fits) noexcept {
  if (fits(most)) return most;
  double found = 0;
  for (int i = 0; i < steps; ++i) {
    most /= 2;
    if (fits(found + most)) found += most;
  }
  return found;
}

/// The world's z in the body's frame.
[[nodiscard]] inline Vec3d up_in(const Transformd& world_from_body) noexcept {
  return rotate(conjugate(world_from_body.rotation), kZUp);
}

inline constexpr std::size_t kRoomProbes = 2 * kCompass.size();

/// The offsets by which room is judged: round a level circle, and `lift` above a smaller one.
[[nodiscard]] inline Vec3d room_probe(std::size_t probe, double radius, double lift) noexcept {
  const Vec3d direction = kCompass[probe / 2];
  return probe % 2 == 0 ? direction * radius : direction * (0.6 * radius) + kZUp * lift;
}

/// Whether the foot reaches each of those from `centre`, in the world, on the branch of `angles`.
[[nodiscard]] inline bool has_room(const Leg& leg, std::span<const double> angles,
                                   const Transformd& world_from_body, Vec3d centre, double radius,
                                   double lift) noexcept {
  const Quatd back = conjugate(world_from_body.rotation);
  for (std::size_t probe = 0; probe < kRoomProbes; ++probe) {
    const Vec3d point = centre + room_probe(probe, radius, lift);
    const Vec3d target = rotate(back, point - world_from_body.translation);
    if (!LegValues(leg, angles).reach(target, kZUp, kPlanTolerance)) return false;
  }
  return true;
}

}  // namespace tarsus::detail
