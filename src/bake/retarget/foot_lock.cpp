#include "bake/retarget/footskate.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "tarsus/core/units.hpp"

// The foot constraints of footskate.cpp: holds the ankle or the ball through each contact, and
// blends each correction out into the frames around it.

namespace tarsus::retargeting {
namespace {

constexpr double kFadeSeconds = 0.2;
constexpr double kShortestStep = 0.1;
/// A foot that is down and tilted by less than the first is flat; by more than the second, as is.
constexpr double kFlatTilt = 20 * kDegree;
constexpr double kFreeTilt = 45 * kDegree;
/// A foot that rests higher than this fraction of the leg is on a step, not on the floor.
constexpr double kStepHeight = 0.1;

using FrameRange = std::pair<std::size_t, std::size_t>;

/// The first and the last frame of each longest run that passes the test.
template <class Test>
std::vector<FrameRange> runs_of(std::span<const FootSample> track, Test test) {
  std::vector<FrameRange> runs;
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (!test(track[i])) continue;
    if (runs.empty() || runs.back().second + 1 != i) runs.emplace_back(i, i);
    runs.back().second = i;
  }
  return runs;
}

/// Gives each frame without a change one that fades from those of its neighbours in time.
std::vector<Transformd> faded(std::span<const double> times,
                              std::span<const std::optional<Transformd>> changes) {
  std::vector<Transformd> all(changes.size());
  for (std::size_t begin = 0, end = 0; begin < all.size(); begin = end + 1) {
    for (end = begin; end < all.size() && !changes[end];) ++end;
    const Transformd before = begin > 0 ? all[begin - 1] : Transformd{};
    const Transformd after =
        end < all.size() ? (all[end] = changes[end].value_or(before)) : Transformd{};
    const double from = begin > 0 ? times[begin - 1] : times.front() - 1e9;
    const double to = end < all.size() ? times[end] : times.back() + 1e9;
    const double fade = std::min(kFadeSeconds, to - from);
    for (std::size_t i = begin; i < end; ++i) {
      const double out = 1 - detail::smoothstep((times[i] - from) / fade);
      const double in = 1 - detail::smoothstep((to - times[i]) / fade);
      all[i] = {before.translation * out + after.translation * in,
                slerp(Quatd{}, before.rotation, out) * slerp(Quatd{}, after.rotation, in)};
    }
  }
  return all;
}

Quatd flattened(Quatd frame) {
  const Quatd flat = aimed(frame, kUp, kUp);
  const double tilt = to_axis_angle(frame * conjugate(flat)).radians;
  return slerp(flat, frame, detail::smoothstep((tilt - kFlatTilt) / (kFreeTilt - kFlatTilt)));
}

/// Rotates each foot to the frame that is given for it, and those between by less.
void rotate_feet(std::span<const double> times, std::span<const std::optional<Quatd>> frames,
                 std::span<FootSample> track) {
  std::vector<std::optional<Transformd>> changes(track.size());
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (const auto& frame = frames[i]) changes[i] = {{}, *frame * conjugate(track[i].foot)};
  }
  const std::vector<Transformd> all = faded(times, changes);
  for (std::size_t i = 0; i < track.size(); ++i) {
    track[i].foot = all[i].rotation * track[i].foot;
    track[i].toe = all[i].rotation * track[i].toe;
  }
}

/// Stills the foot while both of its ends are down, and lays it flat while its ankle is.
void lock_rotation(std::span<const double> times, std::span<FootSample> track) {
  std::vector<std::optional<Quatd>> frames(track.size());
  for (const auto& [first, last] :
       runs_of(track, [](const FootSample& at) { return at.ankle_down && at.ball_down; })) {
    Quatd sum{0, 0, 0, 0};
    for (std::size_t i = first; i <= last; ++i)
      sum = dot(sum, track[i].foot) < 0 ? sum - track[i].foot : sum + track[i].foot;
    std::fill_n(&frames[first], last - first + 1, normalized(sum));
  }
  rotate_feet(times, frames, track);
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (track[i].ankle_down) frames[i] = flattened(track[i].foot);
  }
  rotate_feet(times, frames, track);
}

/// Lays the toes flat on the floor while the foot is down, unless they point up.
void lock_toes(std::span<const double> times, std::span<FootSample> track) {
  std::vector<std::optional<Transformd>> changes(track.size());
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (!track[i].is_down()) continue;
    const Vec3d front = rotate(track[i].toe, kFront);
    // Toes that point straight down or back have no flat position near.
    const double fraction = detail::smoothstep(4 * (rotate(track[i].toe, kUp).y - 0.1));
    const Quatd flat = front.y > 0 ? Quatd{} : shortest_arc(front, project_on_plane(front, kUp));
    changes[i] = Transformd{.rotation = slerp(Quatd{}, flat, fraction)};
  }
  const std::vector<Transformd> all = faded(times, changes);
  for (std::size_t i = 0; i < track.size(); ++i) track[i].toe = all[i].rotation * track[i].toe;
}

/// How far the ankle and the ball are above where they stand, whichever is lower.
double clearance(const Sole& sole, Vec3d ankle, Quatd foot) {
  return ankle.y - sole.ankle_height + std::min(0.0, rotate(foot, sole.ball).y - sole.ball.y);
}

/// The ankle through one stance, each frame resting on what the one before did.
std::vector<Vec3d> roll_through(const Sole& sole, double leg, std::span<const FootSample> stance) {
  std::vector<Vec3d> ankles{stance.front().ankle};
  for (std::size_t i = 1; i < stance.size(); ++i) {
    const bool on_ankle = stance[i - 1].ankle_down && stance[i].ankle_down;
    const Vec3d pivot = on_ankle ? Vec3d{} : sole.ball;
    ankles.push_back(ankles.back() + rotate(stance[i - 1].foot, pivot) -
                     rotate(stance[i].foot, pivot));
  }
  Vec3d shift;
  for (std::size_t i = 0; i < stance.size(); ++i)
    shift += (stance[i].ankle - ankles[i]) / static_cast<double>(stance.size());
  double lowest = std::numeric_limits<double>::max();
  for (std::size_t i = 0; i < stance.size(); ++i)
    lowest = std::min(lowest, clearance(sole, ankles[i] + shift, stance[i].foot));
  if (lowest < kStepHeight * leg) shift.y -= lowest;
  for (Vec3d& ankle : ankles) ankle += shift;
  return ankles;
}

void lock_ankle(std::span<const double> times, const Sole& sole, double leg,
                std::span<FootSample> track) {
  std::vector<std::optional<Transformd>> changes(track.size());
  const std::vector<FrameRange> stances =
      runs_of(track, [](const FootSample& at) { return at.is_down(); });
  for (const auto& [first, last] : stances) {
    const std::vector<Vec3d> ankles =
        roll_through(sole, leg, track.subspan(first, last - first + 1));
    for (std::size_t i = first; i <= last; ++i)
      changes[i] = Transformd{ankles[i - first] - track[i].ankle};
  }
  const std::vector<Transformd> all = faded(times, changes);
  for (std::size_t i = 0; i < track.size(); ++i) track[i].ankle += all[i].translation;
}

/// How far the heel or the tip is under the floor.
double depth_of_sole(const Sole& sole, const FootSample& at) {
  const double heel = rotate(at.foot, sole.heel).y - sole.heel.y;
  const double tip =
      rotate(at.foot, sole.ball).y + rotate(at.toe, sole.tip).y - sole.ball.y - sole.tip.y;
  return std::max(0.0, sole.ankle_height - at.ankle.y - std::min(heel, tip));
}

/// Raises a foot in the air clear of the floor. One that is down must stay, so what its sole is
/// under by then is forgiven for a moment before and after.
void lift_clear(std::span<const double> times, const Sole& sole, std::span<FootSample> track) {
  std::vector<std::optional<Transformd>> depths(track.size());
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (track[i].is_down()) depths[i] = Transformd{kUp * depth_of_sole(sole, track[i])};
  }
  const std::vector<Transformd> forgiven = faded(times, depths);
  std::vector<double> lifts(track.size());
  for (std::size_t i = 0; i < track.size(); ++i) {
    const FootSample& at = track[i];
    lifts[i] = std::max({0.0, depth_of_sole(sole, at) - forgiven[i].translation.y,
                         -clearance(sole, at.ankle, at.foot)});
  }
  // A toe that sweeps past the floor needs the lift for a frame or two, which alone would be a
  // jerk.
  const std::vector<double> smooth = smooth_envelope(times, lifts, kFadeSeconds);
  for (std::size_t i = 0; i < track.size(); ++i) {
    if (track[i].is_down()) depths[i] = Transformd{kUp * smooth[i]};
  }
  const std::vector<Transformd> held_down = faded(times, depths);
  for (std::size_t i = 0; i < track.size(); ++i)
    track[i].ankle.y += std::max(lifts[i], smooth[i] - held_down[i].translation.y);
}

/// A moment between the heel's leaving and the ball's landing is no step.
void join_stances(std::span<const double> times, std::span<FootSample> track) {
  const std::vector<FrameRange> gaps =
      runs_of(track, [](const FootSample& at) { return !at.is_down(); });
  for (const auto& [first, last] : gaps) {
    if (first == 0 || last + 1 == track.size() || times[last + 1] - times[first] > kShortestStep)
      continue;
    for (std::size_t i = first; i <= last; ++i) track[i].ball_down = true;
  }
}

}  // namespace

void lock_foot(std::span<const double> times, const Sole& sole, double leg,
               std::span<FootSample> track) {
  join_stances(times, track);
  lock_rotation(times, track);
  lock_toes(times, track);
  lock_ankle(times, sole, leg, track);
  lift_clear(times, sole, track);
}

}  // namespace tarsus::retargeting
