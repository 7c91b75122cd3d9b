#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "legs/retarget/steps.hpp"

// Footskate cleanup in the manner of Kovar, Schreiner and Gleicher (2002). While a foot is down,
// the reference's is shifted so that it would roll on the floor without slipping, by as little as
// can be on average. The root takes the smooth part of those shifts, and each leg the rest, which
// fades in before a footfall and out after it.

namespace tarsus::onto {
namespace {

/// Of the performance, so that a fade is slowed with it.
constexpr double kFadeSeconds = 0.25;
constexpr double kRootSmoothingSeconds = 0.08;
/// Of the leg's length: how high a swinging foot is at least, away from its footfalls.
constexpr double kSwingClearance = 0.012;
/// Legs a second. A foot that is held up must come down early enough to need no more than this.
constexpr double kCatchUpSpeed = 0.5;
/// Radians. A sole that is tilted or rolled less than these lies flat, and from the last on as it
/// was.
constexpr double kFlatTilt = 0.1;
constexpr double kFlatRoll = 0.3;
constexpr double kTrueTilt = 0.9;
/// Radians by which the source's foot turns before a sole without a pivot takes a step.
constexpr double kLongestTurn = 0.45;
constexpr double kStepSeconds = 0.13;

using Shifts = std::vector<std::optional<Vec3d>>;

/// A capture's feet wobble, and a rigid sole would stand on an edge. `reached` is the reference's.
Quatd flattened(Quatd foot, Quatd reached) {
  const auto kept = [](double tilt, double flat) {
    return tilt > flat ? std::min((tilt - flat) / (tilt * (1 - flat / kTrueTilt)), 1.0) : 0.0;
  };
  foot = nlerp(foot, reached,
               detail::smoothstep(2 * to_axis_angle(foot * conjugate(reached)).radians - 0.5));
  const Vec3d left = rotate(foot, kLeftward);
  const Quatd unrolled = shortest_arc(left, normalized(left * Vec3d{1, 1, 0})) * foot;
  foot = nlerp(unrolled, foot, kept(std::abs(left.z), kFlatRoll));
  const Vec3d up = rotate(foot, kUpward);
  return nlerp(shortest_arc(up, kUpward) * foot, foot, kept(angle_between(up, kUpward), kFlatTilt));
}

/// The frames before and after one at which a foot is down, and how much each of them counts.
struct Neighbours {
  std::array<std::size_t, 2> frames{};
  std::array<double, 2> weights{};
};

std::vector<Neighbours> neighbours_of(const Stage& stage, std::size_t leg) {
  const std::size_t count = stage.down.size();
  std::vector<Neighbours> all(count, {{count, count}});
  for (std::size_t i = 0, last = count; i < count; ++i)
    all[i].frames[0] = last = stage.down[i][leg] ? i : last;
  for (std::size_t i = count, next = count; i-- > 0;)
    all[i].frames[1] = next = stage.down[i][leg] ? i : next;
  for (std::size_t i = 0; i < count; ++i) {
    auto& [frames, weights] = all[i];
    double fade = kFadeSeconds;
    if (frames[0] < frames[1] && frames[1] < count)
      fade = std::min(fade, stage.times[frames[1]] - stage.times[frames[0]]);
    for (std::size_t k = 0; k < 2; ++k) {
      if (frames[k] < count)
        weights[k] =
            1 - detail::smoothstep(std::abs(stage.times[frames[k]] - stage.times[i]) / fade);
    }
    if (stage.down[i][leg]) weights = {1, 0};
  }
  return all;
}

/// Where a corner is, on a foot that is as planned.
Vec3d place_corner(const Corner& corner, const Limb& leg, const FootPlan& foot) {
  return foot.ankle + rotate(foot.rotation, corner.centre.offset - leg.ankle.offset) -
         kUpward * corner.radius;
}

Shifts stance_shifts(const Stage& stage, const Footwork& footwork, std::size_t index) {
  const Sole& sole = stage.solids.soles()[index];
  const Limb& leg = stage.anatomy.limbs[index];
  Shifts shifts(footwork.size());
  std::vector<Vec3d> stance;
  Vec3d slipped;
  for (std::size_t i = 0; i < footwork.size(); ++i) {
    if (!stage.down[i][index]) continue;
    const Corner& corner = sole.corners[sole.lowest(footwork[i][index].rotation)];
    const Vec3d contact = place_corner(corner, leg, footwork[i][index]);
    if (!stance.empty()) slipped += contact - place_corner(corner, leg, footwork[i - 1][index]);
    stance.push_back({-slipped.x, -slipped.y, -contact.z});
    if (i + 1 < footwork.size() && stage.down[i + 1][index]) continue;
    Vec3d mean;
    for (const Vec3d shift : stance) mean += shift / static_cast<double>(stance.size());
    for (std::size_t k = 0; k < stance.size(); ++k)
      shifts[i + 1 - stance.size() + k] = stance[k] - mean * Vec3d{1, 1, 0};
    stance.clear();
  }
  return shifts;
}

/// Straight between those that are known, so that a flight stays a parabola.
std::vector<Vec3d> filled_in(const Shifts& known) {
  std::vector<Vec3d> all(known.size());
  std::size_t gap = 0;
  for (std::size_t i = 0; i < known.size(); ++i) {
    if (!known[i]) continue;
    const Vec3d to = known[i].value_or(Vec3d{});
    const Vec3d from = gap > 0 ? all[gap - 1] : to;
    for (std::size_t k = gap; k <= i; ++k)
      all[k] = lerp(from, to, static_cast<double>(k + 1 - gap) / static_cast<double>(i + 1 - gap));
    gap = i + 1;
  }
  for (std::size_t k = gap; k < all.size() && gap > 0; ++k) all[k] = all[gap - 1];
  return all;
}

/// `lowest` is the height of the reference's lowest point at each frame.
std::vector<Vec3d> root_shifts(const Stage& stage, std::span<const Shifts> feet,
                               std::span<const double> lowest) {
  Shifts known(lowest.size());
  for (std::size_t i = 0; i < known.size(); ++i) {
    Vec3d sum;
    double count = 0;
    for (const Shifts& foot : feet) {
      sum += foot[i].value_or(Vec3d{});
      count += foot[i] ? 1 : 0;
    }
    if (count > 0) known[i] = sum / count;
    if (count == 0 && stage.poses[i].is_grounded) known[i] = kUpward * -lowest[i];
  }
  std::vector<Vec3d> shifts = filled_in(known);
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    if (stage.poses[i].is_grounded) shifts[i].z = std::max(shifts[i].z, -lowest[i]);
  }
  smooth(shifts, kRootSmoothingSeconds / stage.interval);
  return shifts;
}

}  // namespace

void smooth(std::span<Vec3d> values, double frames) {
  const double gain = 1 / (1 + frames / 2);
  for (int pass = 0; pass < 4; ++pass) {
    for (std::size_t i = 1; i < values.size(); ++i)
      values[i] = lerp(values[i - 1], values[i], gain);
    std::ranges::reverse(values);
  }
}

std::size_t add_turning_steps(Stage& stage, std::span<const BodyPose> reference) {
  const std::size_t count = stage.down.size();
  const auto half = static_cast<std::size_t>(std::ceil(kStepSeconds / 2 / stage.interval - 1e-3));
  std::size_t steps = 0;
  for (std::size_t leg = 0; leg < stage.anatomy.legs; ++leg) {
    if (stage.solids.soles()[leg].has_pivot) continue;
    std::size_t first = 0;
    // The reference's foot also turns where its hip has no range left.
    std::array<Quatd, 2> before;
    std::array<double, 2> turned{};
    for (std::size_t i = 0; i + half < count; ++i) {
      if (!stage.down[i][leg]) first = i + 1;
      if (i < first) continue;
      const LimbPose& limb = stage.poses[i].limbs[leg];
      const std::array now{
          stage.anatomy.is_biped() ? believed_end(limb, true) : limb.end,
          stage.solver.place(reference[i])[stage.anatomy.limbs[leg].end.link].rotation};
      for (std::size_t k = 0; k < now.size(); ++k)
        turned[k] = i > first ? turned[k] + twist_about_up(now[k] * conjugate(before[k])) : 0;
      before = now;
      if (std::max(std::abs(turned[0]), std::abs(turned[1])) < kLongestTurn ||
          !stage.down[i + half][leg])
        continue;
      const std::size_t lift = std::max(i, first + 2 * half) - half;
      first = std::min(lift + 2 * half, count);
      for (std::size_t k = lift; k < first; ++k) stage.down[k][leg] = false;
      i = first - 1;
      ++steps;
    }
  }
  return steps;
}

Footwork plan_footwork(const Stage& stage, std::span<BodyPose> reference) {
  const Anatomy& body = stage.anatomy;
  std::vector<std::vector<Neighbours>> neighbours(body.legs);
  for (std::size_t leg = 0; leg < body.legs; ++leg) neighbours[leg] = neighbours_of(stage, leg);

  Footwork footwork(reference.size());
  std::vector<double> lowest(reference.size(), body.leg);
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const std::span<const Transformd> links = stage.solver.place(reference[i]);
    for (std::size_t leg = 0; leg < body.legs; ++leg) {
      const Limb& limb = body.limbs[leg];
      const std::array<double, 2> weights = neighbours[leg][i].weights;
      FootPlan& foot = footwork[i][leg];
      foot = {links[limb.end.link].rotation, point_at(links, limb.ankle), weights[0] + weights[1]};
      if (!body.has_ankle(leg) || foot.nearness == 0) continue;
      const Quatd flat = limb.end.link_rotation(
          flattened(believed_end(stage.poses[i].limbs[leg], true), foot.rotation * limb.end.frame));
      foot.rotation = nlerp(foot.rotation, flat, foot.nearness);
    }
    if (!stage.poses[i].is_grounded) continue;
    for (const Corner& corner : stage.solids.near_floor(links, body.leg))
      lowest[i] = std::min(lowest[i], corner.height(links));
  }

  std::vector<Shifts> shifts(body.legs);
  for (std::size_t leg = 0; leg < body.legs; ++leg)
    shifts[leg] = stance_shifts(stage, footwork, leg);
  const std::vector<Vec3d> root = root_shifts(stage, shifts, lowest);
  for (std::size_t i = 0; i < reference.size(); ++i) {
    reference[i].base.translation += root[i];
    for (std::size_t leg = 0; leg < body.legs; ++leg) {
      FootPlan& foot = footwork[i][leg];
      foot.ankle += root[i];
      const auto& [frames, weights] = neighbours[leg][i];
      for (std::size_t k = 0; k < 2; ++k) {
        if (weights[k] > 0)
          foot.ankle += (shifts[leg][frames[k]].value_or(Vec3d{}) - root[frames[k]]) * weights[k];
      }
      if (stage.down[i][leg]) continue;
      const Sole& sole = stage.solids.soles()[leg];
      const Corner& corner = sole.corners[sole.lowest(foot.rotation)];
      const double clearance =
          kSwingClearance * body.leg * std::sqrt(1 - std::max(weights[0], weights[1]));
      const double height = place_corner(corner, body.limbs[leg], foot).z;
      foot.ankle.z += std::max(0.0, clearance - height);
      if (weights[1] == 0) continue;
      foot.lands_in = frames[1] - i;
      foot.ceiling = std::max(height, clearance) +
                     kCatchUpSpeed * body.leg * (stage.times[frames[1]] - stage.times[i]);
    }
  }
  return footwork;
}

}  // namespace tarsus::onto
