#include <algorithm>
#include <limits>
#include <optional>

#include "bake/retarget/clean_up.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/core/units.hpp"

// The foot constraints of footskate cleanup: holds the ankle or the ball through each contact, and
// blends each correction out into the frames around it.

namespace tarsus::retargeting {
namespace {

constexpr double kShortestStep = 0.1;
/// A foot that is down and tilted by less than the first is flat; by more than the second, as is.
constexpr double kFlatTilt = 20 * kDegree;
constexpr double kFreeTilt = 45 * kDegree;
/// A foot that rests higher than this fraction of the leg is on a step, not on the floor.
constexpr double kStepHeight = 0.1;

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
    MeanRotation mean;
    for (std::size_t i = first; i <= last; ++i) mean.add(track[i].foot);
    std::fill_n(&frames[first], last - first + 1, mean.value());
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
  if (lowest < kStepHeight * leg && stance.front().depth == 0) shift.y -= lowest;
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
                         -clearance(sole, at.ankle, at.foot) - at.depth});
  }
  // A toe that sweeps past the floor needs the lift for a frame or two, which alone would be a
  // jerk.
  const std::vector<double> smooth = smooth_envelope(times, lifts);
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

std::vector<bool> frames_down(std::span<const double> times, const detail::FootTrace& trace,
                              Vec3d velocity, double size) {
  std::vector<bool> down(times.size());
  for (const Contact& contact : detail::find_contacts(times, trace, velocity, size)) {
    auto at = std::ranges::lower_bound(times, contact.begin);
    for (; at != times.end() && *at <= contact.end; ++at) down[at - times.begin()] = true;
  }
  return down;
}

}  // namespace

double depth_of_sole(const Sole& sole, const FootSample& at) {
  const double heel = rotate(at.foot, sole.heel).y - sole.heel.y;
  const double tip =
      rotate(at.foot, sole.ball).y + rotate(at.toe, sole.tip).y - sole.ball.y - sole.tip.y;
  return std::max(0.0, sole.ankle_height - at.ankle.y - at.depth - std::min(heel, tip));
}

detail::LegTrace trace_foot(const PoseTransfer& transfer, std::size_t limb,
                            std::span<const NeutralPose> poses) {
  const Sole& sole = transfer.source().soles[limb];
  detail::LegTrace trace{{.standing_height = transfer.scale() * sole.ankle_height},
                         {.standing_height = transfer.scale() * (sole.ankle_height + sole.ball.y)}};
  // Only to tell the traces apart.
  trace[0].joint = 2 * static_cast<int>(limb);
  trace[1].joint = trace[0].joint + 1;
  for (const NeutralPose& pose : poses) {
    trace[0].positions.push_back(pose.ends[limb].joint);
    trace[1].positions.push_back(pose.ends[limb].ahead);
  }
  return trace;
}

void lock_foot(const Take& take, std::size_t limb, std::span<FootSample> track) {
  const Body& rig = take.transfer.rig();
  const detail::LegTrace trace = trace_foot(take.transfer, limb, take.poses);
  const double size = kSizeOverLeg * rig.leg;
  const std::vector<bool> ankle = frames_down(take.times, trace[0], take.velocity, size);
  const std::vector<bool> ball = frames_down(take.times, trace[1], take.velocity, size);
  for (std::size_t i = 0; i < track.size(); ++i) {
    track[i].ankle_down = ankle[i];
    track[i].ball_down = ball[i];
    // The first fifth of a leg is taken for a fault of the capture.
    const double under = -take.poses[i].ends[limb].clearance;
    track[i].depth = under * detail::smoothstep(under / (kStepHeight * rig.leg) - 2);
    // A floor that moves is still to one who is carried along.
    track[i].ankle += take.velocity * take.times[i];
  }
  join_stances(take.times, track);
  lock_rotation(take.times, track);
  lock_toes(take.times, track);
  lock_ankle(take.times, rig.soles[limb], rig.leg, track);
  lift_clear(take.times, rig.soles[limb], track);
  for (std::size_t i = 0; i < track.size(); ++i) track[i].ankle -= take.velocity * take.times[i];
}

}  // namespace tarsus::retargeting
