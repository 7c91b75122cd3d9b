#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

// Foot contact detection by thresholds on height and speed. The floor is a moving minimum, and for
// a clip that walks in place the speed is relative to the modal velocity of its low feet.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height: for a person, 5 cm and 0.3 m/s.
constexpr double kContactHeight = 0.055;
constexpr double kContactSpeed = 0.33;
constexpr double kSlowestWalk = 0.12;
constexpr double kStanceHeight = 0.035;
/// A joint that never comes this near its standing height is in the air.
constexpr double kHoverHeight = 0.2;
/// Hand-keyed feet keep no steady pace with the floor, so they may slip by this fraction of it.
constexpr double kImpliedSlip = 0.6;
/// A shorter gap between two contacts is noise in the capture.
constexpr double kShortestLift = 0.12;
constexpr double kFloorSeconds = 1;

bool is_same_pace(Vec3d other, Vec3d velocity, double size) {
  return length(other - velocity) <= 0.12 * length(velocity) + 0.05 * size;
}

/// The mean of the largest group of similar velocities: a foot keeps one pace while it stands, and
/// passes through all others.
Vec3d modal_velocity(std::span<const Vec3d> velocities, double size) {
  constexpr std::size_t kMostTried = 256;
  Vec3d best;
  double most = 0;
  for (std::size_t i = 0; i < velocities.size(); i += 1 + velocities.size() / kMostTried) {
    Vec3d sum;
    double count = 0;
    for (const Vec3d other : velocities) {
      if (!is_same_pace(other, velocities[i], size)) continue;
      sum += other;
      ++count;
    }
    if (count <= most) continue;
    most = count;
    best = sum / count;
  }
  return best;
}

/// The height at which the joint rests, given the lowest that it was seen to.
double resting_height(const FootTrace& foot, double lowest, double size) {
  return std::clamp(lowest, foot.standing_height, foot.standing_height + kHoverHeight * size);
}

/// For each time, the least of the values nearby. The floor of a capture is seldom level.
std::vector<double> least_nearby(std::span<const double> times, std::span<const double> values) {
  std::vector<double> least(times.size());
  std::deque<std::size_t> rising;
  for (std::size_t i = 0, next = 0; i < times.size(); ++i) {
    for (; next < times.size() && times[next] <= times[i] + kFloorSeconds; ++next) {
      while (!rising.empty() && values[rising.back()] >= values[next]) rising.pop_back();
      rising.push_back(next);
    }
    while (times[rising.front()] < times[i] - kFloorSeconds) rising.pop_front();
    least[i] = values[rising.front()];
  }
  return least;
}

Vec3d velocity_between(std::span<const double> times, const FootTrace& foot, std::size_t first,
                       std::size_t last) {
  return (foot.positions[last] - foot.positions[first]) / (times[last] - times[first]);
}

}  // namespace

Vec3d find_implied_velocity(std::span<const double> times, std::span<const FootTrace> feet,
                            double size) {
  std::vector<Vec3d> velocities;
  for (const FootTrace& foot : feet) {
    const double lowest = std::ranges::min(foot.positions, {}, &Vec3d::y).y;
    const double stance = resting_height(foot, lowest, size) + kStanceHeight * size;
    const auto is_down = [&](Vec3d position) { return position.y < stance; };
    if (std::ranges::all_of(foot.positions, is_down)) return {};
    for (std::size_t i = 1; i < times.size(); ++i) {
      if (!is_down(foot.positions[i - 1]) || !is_down(foot.positions[i])) continue;
      velocities.push_back(velocity_between(times, foot, i - 1, i) * Vec3d{-1, 0, -1});
    }
  }
  Vec3d velocity = modal_velocity(velocities, size);
  const double speed = length(velocity);
  const auto in_pace = std::ranges::count_if(
      velocities, [&](Vec3d other) { return is_same_pace(other, velocity, size); });
  const auto still =
      std::ranges::count_if(velocities, [&](Vec3d other) { return length(other) < speed / 3; });
  // Feet that slide but also stand, as in a lunge, are not walking.
  if (still >= in_pace) return {};
  // A pace so slow that it could be a foot's shuffle must be kept for most of the time.
  const bool is_steady = 2 * in_pace > std::ssize(velocities) && 4 * still < in_pace;
  if (speed < (is_steady ? kSlowestWalk : kContactSpeed) * size) return {};
  // An animator who is within a few degrees of an axis means the axis.
  if (std::abs(velocity.x) < speed / 10) velocity.x = 0;
  if (std::abs(velocity.z) < speed / 10) velocity.z = 0;
  return velocity;
}

std::vector<Contact> find_contacts(std::span<const double> times, const FootTrace& foot,
                                   Vec3d implied_velocity, double size) {
  const std::size_t last = times.size() - 1;
  const double fastest = std::max(kContactSpeed * size, kImpliedSlip * length(implied_velocity));
  std::vector<double> height_if_slow(times.size(), std::numeric_limits<double>::max());
  for (std::size_t i = 0; i <= last; ++i) {
    const Vec3d velocity =
        last == 0 ? Vec3d{}
                  : velocity_between(times, foot, i > 0 ? i - 1 : 0, std::min(i + 1, last));
    if (length(velocity + implied_velocity) < fastest) height_if_slow[i] = foot.positions[i].y;
  }
  const std::vector<double> lowest = least_nearby(times, height_if_slow);

  std::vector<Contact> contacts;
  bool was_down = false;
  for (std::size_t i = 0; i <= last; ++i) {
    const bool is_down =
        height_if_slow[i] < resting_height(foot, lowest[i], size) + kContactHeight * size;
    // A frame stands for the time half-way to its neighbours.
    const double begin = i > 0 ? (times[i - 1] + times[i]) / 2 : 0;
    const double end = i < last ? (times[i] + times[i + 1]) / 2 : times[i];
    if (is_down && !was_down && (contacts.empty() || begin - contacts.back().end > kShortestLift)) {
      contacts.push_back({foot.joint, begin, end});
    }
    if (is_down) contacts.back().end = end;
    was_down = is_down;
  }
  return contacts;
}

}  // namespace tarsus::detail
