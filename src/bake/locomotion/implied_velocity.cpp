#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

// The velocity of a walk made on the spot: the one at which its feet skate by the least fraction of
// the way, as a robust (redescending) estimate over the stance feet's velocities. Hand-keyed feet
// keep no steady pace, so their most common velocity can be far from it.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height, and speeds are those a second.
constexpr double kStanceHeight = 0.025;
constexpr double kLeastLift = 0.025;
/// Feet that all go deeper under the floor than this tread water.
constexpr double kDeepest = 0.075;
constexpr double kShortestStance = 0.15;
constexpr double kSlowestWalk = 0.12;
constexpr double kFastestShuffle = 0.33;

/// One foot near the floor, from a frame to the next.
struct StanceSample {
  /// The velocity that would hold each of its joints still.
  std::vector<Vec3d> velocities;
  /// Seconds, counting for less as the foot is higher.
  double weight = 0;
  std::size_t leg = 0;

  /// A foot that rolls about one joint does not skate, so only the best of them counts.
  [[nodiscard]] Vec3d nearest(Vec3d velocity) const {
    return std::ranges::min(velocities, {}, [&](Vec3d own) { return length(own - velocity); });
  }
};

double lowest_of(const FootTrace& foot) {
  return std::ranges::min(foot.positions, {}, &Vec3d::y).y;
}

double lift_of(const LegTrace& leg) {
  double lift = 0;
  for (const FootTrace& foot : leg) {
    lift = std::max(lift, std::ranges::max(foot.positions, {}, &Vec3d::y).y - lowest_of(foot));
  }
  return lift;
}

/// How much of a straight move between two heights is spent on the floor, from 0 to 1. A run
/// touches it for less than a frame.
double nearness(double from, double to, double stance_height) {
  constexpr int kParts = 8;
  double sum = 0;
  for (int part = 0; part < kParts; ++part) {
    const double height = from + (to - from) * (part + 0.5) / kParts;
    sum += std::clamp(1 - height / stance_height, 0.0, 1.0);
  }
  return sum / kParts;
}

std::vector<StanceSample> stance_samples(std::span<const double> times,
                                         std::span<const LegTrace> legs, double size) {
  std::vector<StanceSample> samples;
  for (std::size_t leg = 0; leg < legs.size(); ++leg) {
    std::vector<StanceSample> own(times.size() - 1, {.leg = leg});
    const double stance_height = std::min(kStanceHeight * size, lift_of(legs[leg]) / 8);
    for (const FootTrace& foot : legs[leg]) {
      const double lowest = lowest_of(foot);
      if (lowest > foot.standing_height + kHoverHeight * size) continue;
      for (std::size_t i = 0; i < own.size(); ++i) {
        const Vec3d from = foot.positions[i];
        const Vec3d to = foot.positions[i + 1];
        const double seconds = times[i + 1] - times[i];
        const double near = nearness(from.y - lowest, to.y - lowest, stance_height);
        if (near == 0) continue;
        own[i].velocities.push_back((from - to) * Vec3d{1, 0, 1} / seconds);
        own[i].weight = std::max(own[i].weight, near * seconds);
      }
    }
    std::ranges::copy_if(own, std::back_inserter(samples),
                         [](const StanceSample& sample) { return sample.weight > 0; });
  }
  return samples;
}

/// 1 for a foot that `velocity` holds still, down to 0 for one that it helps no more than standing
/// would. So a swing that drags over the floor has no say.
double grip(const StanceSample& sample, Vec3d velocity) {
  return std::max(0.0, 1 - length(sample.nearest(velocity) - velocity) / length(velocity));
}

/// Squared, so that a pace which the feet do keep for a while is preferred to a mean near it.
double total_grip(std::span<const StanceSample> samples, Vec3d velocity) {
  double sum = 0;
  for (const StanceSample& sample : samples) {
    const double own = grip(sample, velocity);
    sum += sample.weight * own * own;
  }
  return sum;
}

Vec3d best_of(std::span<const StanceSample> samples, std::span<const Vec3d> candidates) {
  Vec3d best;
  double most = 0;
  for (const Vec3d velocity : candidates) {
    const double sum = velocity == Vec3d{} ? 0 : total_grip(samples, velocity);
    if (sum <= most) continue;
    most = sum;
    best = velocity;
  }
  return best;
}

/// Feet stray to either side of the way, so the direction is their mean and only then is the speed
/// chosen.
Vec3d least_skating(std::span<const StanceSample> samples) {
  constexpr std::size_t kMostTried = 256;
  std::vector<Vec3d> candidates;
  for (std::size_t i = 0; i < samples.size(); i += 1 + samples.size() / kMostTried) {
    candidates.insert(candidates.end(), samples[i].velocities.begin(), samples[i].velocities.end());
  }
  const Vec3d rough = best_of(samples, candidates);
  if (rough == Vec3d{}) return {};
  Vec3d way;
  for (const StanceSample& sample : samples) {
    way += sample.nearest(rough) * (sample.weight * grip(sample, rough));
  }
  // An animator who is within a few degrees of an axis means the axis.
  const double tenth = length(way) / 10;
  way = normalized(
      Vec3d{std::abs(way.x) < tenth ? 0 : way.x, 0, std::abs(way.z) < tenth ? 0 : way.z});
  for (Vec3d& candidate : candidates) candidate = way * std::max(0.0, dot(candidate, way));
  return best_of(samples, candidates);
}

/// Whether the feet come forward again about as far as they go back, as those of a fall do not.
bool feet_recover(std::span<const LegTrace> legs, Vec3d velocity) {
  double forward = 0;
  double back = 0;
  for (const LegTrace& leg : legs) {
    const std::vector<Vec3d>& positions = leg.back().positions;
    for (std::size_t i = 1; i < positions.size(); ++i) {
      const double along = dot(positions[i] - positions[i - 1], velocity);
      (along > 0 ? forward : back) += std::abs(along);
    }
  }
  return forward > back / 2;
}

}  // namespace

Vec3d find_implied_velocity(std::span<const double> times, std::span<const LegTrace> legs,
                            double size) {
  if (!std::ranges::all_of(legs,
                           [&](const LegTrace& leg) { return lift_of(leg) > kLeastLift * size; }))
    return {};
  const auto sinks = [&](const LegTrace& leg) {
    return std::ranges::any_of(
        leg, [&](const FootTrace& foot) { return lowest_of(foot) < -kDeepest * size; });
  };
  if (std::ranges::all_of(legs, sinks)) return {};
  const std::vector<StanceSample> samples = stance_samples(times, legs, size);
  const Vec3d velocity = least_skating(samples);
  const double speed = length(velocity);
  if (speed < kSlowestWalk * size || !feet_recover(legs, velocity)) return {};

  double all = 0;
  double still = 0;
  std::vector<double> held(legs.size());
  for (const StanceSample& sample : samples) {
    all += sample.weight;
    if (length(sample.nearest(velocity)) < speed / 5) still += sample.weight;
    held[sample.leg] += sample.weight * grip(sample, velocity);
  }
  const double in_pace = std::reduce(held.begin(), held.end());
  // Feet that slide but also stand, as in a lunge, are not walking; nor is one foot alone.
  if (still > in_pace / 2 || in_pace < all / 3 || in_pace * speed < kShortestStance * size)
    return {};
  if (legs.size() > 1 && std::ranges::max(held) > 0.92 * in_pace) return {};
  // A pace so slow that it could be a foot's shuffle must be kept for most of the time.
  if (speed < kFastestShuffle * size && (in_pace < all / 2 || still > in_pace / 4)) return {};
  return velocity;
}

}  // namespace tarsus::detail
