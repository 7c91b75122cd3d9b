#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

// Root motion extraction: a joint's position and yaw, projected on the floor, smoothed by a moving
// average and reduced to a few keys. The poses are not changed.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height.
constexpr double kPathTolerance = 0.05;
constexpr double kHeadingTolerance = 10 * kPi / 180;
/// Hips that end nearer than these to where they began have only shifted.
constexpr double kStep = 0.5;
constexpr double kLeastYaw = kPi / 3;
/// Half of a stride, so that the average over twice this cancels the sway.
constexpr double kSmoothingSeconds = 0.5;

double floor_distance(Vec3d a, Vec3d b) { return length(Vec3d{a.x - b.x, 0, a.z - b.z}); }

const Placement* first_far_from_start(std::span<const Placement> trace, double distance) {
  const auto found = std::ranges::find_if(trace, [&](const Placement& at) {
    return floor_distance(at.position, trace.front().position) > distance;
  });
  return found == trace.end() ? nullptr : &*found;
}

/// Whether the character sets off the way that it faces, and that is not along an axis.
bool sets_off_askew(std::span<const Placement> trace, double size) {
  const Placement* const away = first_far_from_start(trace, size);
  if (away == nullptr) return false;
  const auto off_axis = [](double angle) {
    return std::abs(angle - kPi / 2 * std::floor(angle / (kPi / 2) + 0.5));
  };
  const Vec3d way = away->position - trace.front().position;
  const double bearing = atan2(way.x, way.z);
  double facing = 0;
  for (const Placement* at = trace.data(); at <= away; ++at) facing += at->heading;
  facing /= static_cast<double>(away - trace.data() + 1);
  return off_axis(bearing - facing) < std::min(off_axis(bearing) - 0.02, kPi / 12);
}

/// A moving average whose window narrows to nothing at both ends, which therefore stay.
std::vector<Placement> smoothed(std::span<const double> times, std::span<const Placement> trace) {
  std::vector<Placement> sums(trace.size() + 1);
  for (std::size_t i = 0; i < trace.size(); ++i) {
    sums[i + 1] = {sums[i].position + trace[i].position, sums[i].heading + trace[i].heading};
  }
  const double frames_a_second = static_cast<double>(times.size() - 1) / times.back();
  const auto widest = static_cast<std::size_t>(kSmoothingSeconds * frames_a_second);
  std::vector<Placement> result(trace.begin(), trace.end());
  for (std::size_t i = 1; i + 1 < trace.size(); ++i) {
    const std::size_t half = std::min({widest, i, trace.size() - 1 - i});
    const auto count = static_cast<double>(2 * half + 1);
    const Placement& low = sums[i - half];
    const Placement& high = sums[i + half + 1];
    result[i] = {(high.position - low.position) / count, (high.heading - low.heading) / count};
  }
  return result;
}

/// From each key, the line goes as far as it stays near the trace, tried at growing lengths.
std::vector<RootKey> simplified(std::span<const double> times, std::span<const Placement> trace,
                                double size) {
  const auto fits = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first + 1; i < last; ++i) {
      const Placement line =
          lerp(trace[first], trace[last], (times[i] - times[first]) / (times[last] - times[first]));
      if (length(line.position - trace[i].position) > kPathTolerance * size ||
          std::abs(line.heading - trace[i].heading) > kHeadingTolerance) {
        return false;
      }
    }
    return true;
  };
  std::vector<RootKey> keys{{times[0], trace[0]}};
  for (std::size_t first = 0, end = trace.size() - 1; first < end;) {
    std::size_t last = first + 1;
    while (last < end) {
      const std::size_t further = std::min(end, last + 1 + (last - first) / 8);
      if (!fits(first, further)) break;
      last = further;
    }
    keys.push_back({times[last], trace[last]});
    first = last;
  }
  return keys;
}

}  // namespace

std::vector<Placement> trace_joint(std::span<const Mat4d> frames, const Mat4d& rest) {
  const Quatd from_rest = conjugate(decompose(rest).rotation);
  std::vector<Placement> trace;
  trace.reserve(frames.size());
  double heading = 0;
  for (const Mat4d& frame : frames) {
    const Quatd rotation = decompose(frame).rotation * from_rest;
    // Upside down, a character faces no way in particular.
    if (rotation.w * rotation.w + rotation.y * rotation.y > 0.25) {
      heading += wrap_near(2 * atan2(rotation.y, rotation.w) - heading, 0);
    }
    trace.push_back({frame.column(3), heading});
  }
  return trace;
}

bool travels(std::span<const Placement> trace, double size, bool is_hips) {
  const Placement& start = trace.front();
  const Placement& end = trace.back();
  return floor_distance(end.position, start.position) > size * (is_hips ? kStep : 1e-3) ||
         std::abs(end.heading - start.heading) > (is_hips ? kLeastYaw : 1e-3) ||
         first_far_from_start(trace, is_hips ? size : size / 100) != nullptr;
}

bool starts_away(std::span<const Placement> trace, Vec3d home, double size) {
  return floor_distance(trace.front().position, home) > size;
}

std::vector<RootKey> fit_path(std::span<const double> times, std::vector<Placement> trace,
                              Vec3d home, double size, bool climbs, bool is_capture) {
  // A clip that was made at the origin means its stance, such as hips turned for a side step. A
  // capture starts wherever the actor stood.
  const Placement start = trace.front();
  const bool at_origin = !starts_away(trace, home, size / 3) &&
                         std::abs(start.heading) < kLeastYaw && !sets_off_askew(trace, size);
  const Vec3d stance = at_origin && !is_capture ? start.position : home;
  for (Placement& at : trace) {
    if (at_origin) at.heading -= start.heading;
    const double climb = climbs ? at.position.y - start.position.y : 0;
    at.position -= turned(stance, at.heading);
    at.position.y = climb;
  }
  if (trace.size() == 1) return {{0, trace[0]}};
  return simplified(times, smoothed(times, trace), size);
}

}  // namespace tarsus::detail
