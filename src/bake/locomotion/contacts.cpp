#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

// Foot contact detection by thresholds on height and speed. The floor is a moving minimum, and for
// a clip that walks in place the speed is relative to its implied velocity.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height: for a person, 5 cm and 0.3 m/s.
constexpr double kContactHeight = 0.055;
constexpr double kContactSpeed = 0.33;
/// Hand-keyed feet keep no steady pace with the floor, so they may slip by this fraction of it.
constexpr double kImpliedSlip = 0.6;
/// A shorter gap between two contacts is noise in the capture.
constexpr double kShortestLift = 0.12;
constexpr double kFloorSeconds = 1;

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

std::vector<Contact> find_contacts(std::span<const double> times, const FootTrace& foot,
                                   Vec3d implied_velocity, double size,
                                   std::span<const RootKey> floor) {
  const std::size_t last = times.size() - 1;
  const double fastest = std::max(kContactSpeed * size, kImpliedSlip * length(implied_velocity));
  std::vector<double> height_if_slow(times.size(), std::numeric_limits<double>::max());
  for (std::size_t i = 0; i <= last; ++i) {
    const Vec3d velocity =
        last == 0 ? Vec3d{}
                  : velocity_between(times, foot, i > 0 ? i - 1 : 0, std::min(i + 1, last));
    if (length(velocity + implied_velocity) >= fastest) continue;
    height_if_slow[i] =
        foot.positions[i].y - std::max(0.0, placement_at(floor, times[i]).position.y);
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
