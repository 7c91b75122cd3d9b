#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

// Root motion extraction: a joint's position and yaw, reduced to keys. An authored root is kept as
// it is. Hips are projected on the floor and smoothed by a moving average. No pose is changed.

namespace tarsus::detail {
namespace {

// Lengths are fractions of the legs' height.
struct Tolerance {
  double position;
  double heading;
};
constexpr Tolerance kInferredTolerance{0.05, 10 * kPi / 180};
constexpr Tolerance kAuthoredTolerance{2e-4, 0.02 * kPi / 180};
/// Hips that end nearer than these to where they began have only shifted.
constexpr double kStep = 0.5;
constexpr double kLeastYaw = kPi / 3;
/// Hips that fall or lie down get no farther than this.
constexpr double kBodyLength = 2;
/// The cosine of the lean that takes a body from standing to lying.
constexpr double kToppled = 0.7;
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

/// A clip that goes straight along an axis or a diagonal does not turn, though its hips may end at
/// another point of their sway. An arc's chord would be off that line by half of its turn.
void remove_false_turn(std::span<const double> times, double size, std::span<Placement> trace) {
  const Vec3d way = trace.back().position - trace.front().position;
  const double turn = trace.back().heading - trace.front().heading;
  const double off_line = wrap_near(8 * atan2(way.x, way.z), 0) / 8;
  if (floor_distance(way, {}) < size || std::abs(turn) > kPi / 12 ||
      std::abs(off_line) >= std::abs(turn) / 4)
    return;
  for (std::size_t i = 0; i < trace.size(); ++i) trace[i].heading -= turn * times[i] / times.back();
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
                                Tolerance tolerance, double size) {
  const auto fits = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first + 1; i < last; ++i) {
      const Placement line =
          lerp(trace[first], trace[last], (times[i] - times[first]) / (times[last] - times[first]));
      if (length(line.position - trace[i].position) > tolerance.position * size ||
          std::abs(line.heading - trace[i].heading) > tolerance.heading) {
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

Vec3d middle_of_feet(std::span<const LegTrace> legs, std::size_t frame) {
  Vec3d sum;
  for (const LegTrace& leg : legs) sum += leg.front().positions[frame];
  return sum / static_cast<double>(legs.size());
}

/// Whether all the feet end a little way from where they began, and as far as the hips do.
bool takes_a_step(std::span<const LegTrace> legs, Vec3d step, double size) {
  const auto follows = [&](const FootTrace& foot) {
    return length(foot.positions.back() - foot.positions.front() - step) < length(step) / 3;
  };
  return length(step) > size / 50 && !legs.empty() &&
         std::ranges::all_of(
             legs, [&](const LegTrace& leg) { return std::ranges::all_of(leg, follows); });
}

/// A capture's hips are followed wherever they go, since the next take begins somewhere else.
bool capture_needs_path(const JointTrace& hips, double size) {
  const Placement& start = hips.placements.front();
  const Placement& end = hips.placements.back();
  return floor_distance(start.position, hips.home) > size / 20 ||
         floor_distance(end.position, start.position) > kStep * size ||
         std::abs(end.heading - start.heading) > kLeastYaw ||
         first_far_from_start(hips.placements, size) != nullptr;
}

bool is_ever_home(const JointTrace& hips, std::span<const LegTrace> legs, double size) {
  const auto is_home = [&](std::size_t frame) {
    return floor_distance(hips.placements[frame].position, hips.home) <= size ||
           (!legs.empty() && floor_distance(middle_of_feet(legs, frame), hips.home) <= size);
  };
  return is_home(0) || is_home(hips.placements.size() - 1);
}

/// The end of an authored root's way that stands for the origin: the start, unless it comes home.
const Placement& origin_of(const JointTrace& root, double size) {
  const auto distance = [&](const Placement& at) {
    return length(at.position - root.home) / size + std::abs(wrap_near(at.heading, 0));
  };
  const Placement& start = root.placements.front();
  const Placement& end = root.placements.back();
  return distance(end) < 1e-3 && distance(start) > 2e-3 ? end : start;
}

}  // namespace

JointTrace trace_joint(std::span<const Mat4d> frames, const Mat4d& rest, Vec3d home) {
  const Quatd from_rest = conjugate(decompose(rest).rotation);
  JointTrace trace{.home = home};
  double heading = 0;
  for (const Mat4d& frame : frames) {
    const Quatd rotation = decompose(frame).rotation * from_rest;
    // Upside down, a character faces no way in particular.
    if (rotation.w * rotation.w + rotation.y * rotation.y > 0.25) {
      heading += wrap_near(2 * atan2(rotation.y, rotation.w) - heading, 0);
    }
    trace.placements.push_back({frame.column(3), heading});
    trace.ups.push_back(rotate(conjugate(rotation), Vec3d{0, 1, 0}));
  }
  return trace;
}

bool leans(const JointTrace& trace) {
  return std::ranges::any_of(trace.ups,
                             [&](Vec3d up) { return length(up - trace.ups.front()) > 0.005; });
}

bool root_needs_path(const JointTrace& root, const JointTrace& hips, double size) {
  const Placement& start = root.placements.front();
  const Placement& end = root.placements.back();
  return floor_distance(end.position, start.position) > size / 1000 ||
         std::abs(end.heading - start.heading) > 1e-3 ||
         first_far_from_start(root.placements, size / 100) != nullptr ||
         (floor_distance(start.position, root.home) > kStep * size &&
          first_far_from_start(hips.placements, size) == nullptr);
}

bool is_strafe(const JointTrace& hips, const JointTrace& head, double size) {
  constexpr double kLeastTwist = kPi / 12;
  const auto mean_heading = [](const JointTrace& trace) {
    double sum = 0;
    for (const Placement& at : trace.placements) sum += at.heading;
    return sum / static_cast<double>(trace.placements.size());
  };
  const double stance = mean_heading(hips);
  const double gaze = std::abs(wrap_near(mean_heading(head), 0));
  const auto keeps_stance = [&](const Placement& at) {
    return std::abs(at.heading - stance) < kPi / 4;
  };
  return floor_distance(hips.placements.front().position, hips.home) <= size / 3 &&
         std::abs(hips.placements.back().heading - hips.placements.front().heading) < kPi / 6 &&
         std::ranges::all_of(hips.placements, keeps_stance) && gaze < kLeastYaw &&
         std::abs(stance) > std::max(gaze + kLeastTwist, 1.5 * gaze) &&
         std::abs(stance) < 2 * kPi / 3;
}

bool hips_need_path(const JointTrace& hips, std::span<const LegTrace> legs, double size,
                    bool is_capture) {
  const Placement& start = hips.placements.front();
  const Placement& end = hips.placements.back();
  const Vec3d step = (end.position - start.position) * Vec3d{1, 0, 1};
  if (takes_a_step(legs, step, size)) return true;
  if (is_capture) return capture_needs_path(hips, size);

  // A character that stays but is far away needs a path too, which brings it to the origin.
  if (!is_ever_home(hips, legs, size)) return true;
  if (first_far_from_start(hips.placements, kBodyLength * size) != nullptr) return true;
  if (dot(hips.ups.front(), hips.ups.back()) < kToppled) return false;
  if (std::abs(wrap_near(end.heading - start.heading, 0)) > kLeastYaw) return true;
  if (length(step) <= kStep * size) return first_far_from_start(hips.placements, size) != nullptr;
  // Hips that leave the feet behind have sat down.
  if (legs.empty()) return true;
  const Vec3d feet = middle_of_feet(legs, hips.placements.size() - 1) - middle_of_feet(legs, 0);
  return dot(feet, step) > dot(step, step) / 2;
}

bool stays(std::span<const RootKey> path, double size) {
  return std::ranges::all_of(path, [&](const RootKey& key) {
    const Placement step = step_between(path.front().placement, key.placement);
    return length(step.position) <= kStep * size && std::abs(step.heading) <= kLeastYaw;
  });
}

std::vector<RootKey> fit_path(std::span<const double> times, const JointTrace& trace,
                              const PathFit& fit) {
  // A clip that was made at the origin means its stance, such as hips turned for a side step. A
  // capture starts wherever the actor stood.
  std::vector<Placement> way = trace.placements;
  const Placement origin = fit.is_authored ? origin_of(trace, fit.size) : way.front();
  const bool at_origin =
      fit.is_strafe || (floor_distance(origin.position, trace.home) <= fit.size / 3 &&
                        std::abs(origin.heading) < kLeastYaw && !sets_off_askew(way, fit.size));
  const Vec3d stance = at_origin && !fit.is_capture ? origin.position : trace.home;
  // A capture that begins only near the origin goes along an axis by chance.
  const bool is_aligned =
      !fit.is_capture || floor_distance(origin.position, trace.home) <= fit.size / 20;
  if (at_origin && is_aligned && !fit.is_authored) remove_false_turn(times, fit.size, way);
  for (Placement& at : way) {
    if (at_origin) at.heading -= origin.heading;
    const double climb = fit.climbs ? at.position.y - origin.position.y : 0;
    at.position -= turned(stance, at.heading);
    at.position.y = climb;
  }
  if (way.size() == 1) return {{0, way[0]}};
  if (fit.is_authored) return simplified(times, way, kAuthoredTolerance, fit.size);
  return simplified(times, smoothed(times, way), kInferredTolerance, fit.size);
}

}  // namespace tarsus::detail
