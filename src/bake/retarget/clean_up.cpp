#include "bake/retarget/clean_up.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/core/math.hpp"

namespace tarsus::retargeting {
namespace {

/// Farther than anything that a pass does reaches in time.
constexpr double kLapSeconds = 1.5;

/// Whether the clip ends in the pose that it began with, wherever it has got to.
bool is_loop(const Body& rig, std::span<const NeutralPose> poses) {
  const NeutralPose& first = poses.front();
  const NeutralPose& last = poses.back();
  const auto is_same = [&](const LimbEnd& a, const LimbEnd& b) {
    // A limb that the source lacks ends at the origin.
    return length(b.joint - a.joint - (last.pelvis - first.pelvis)) < 0.02 * rig.leg ||
           b.joint == Vec3d{};
  };
  return std::abs(dot(first.frames[kHips], last.frames[kHips])) > 0.9998 &&
         std::ranges::equal(first.ends, last.ends, is_same);
}

/// Whether a loop on the spot is one of a fall, a jump or a swim, for which the floor is elsewhere.
bool is_airborne(std::string_view name, std::span<const double> times,
                 std::span<const detail::LegTrace> legs, double size) {
  std::vector<Contact> contacts;
  for (const detail::LegTrace& leg : legs) {
    for (const detail::FootTrace& trace : leg)
      std::ranges::copy(detail::find_contacts(times, trace, {}, size),
                        std::back_inserter(contacts));
  }
  if (contacts.empty()) return false;
  detail::remove_dangling(times, legs, size, contacts);
  return contacts.empty() || detail::is_named_airborne(name, times, legs, size);
}

void run_passes(const Take& take, const CleanUpOptions& options) {
  if (options.plant_feet) clear_floor(take);
  if (take.transfer.rig().legs == 4) return place_paws(take, options.plant_feet);
  if (options.plant_feet) plant_feet(take);
  if (options.fit_arms) fit_arms(take);
}

}  // namespace

void clean_up(const PoseTransfer& transfer, const CleanUpOptions& options, std::string_view name,
              std::span<const double> times, std::span<NeutralPose> poses) {
  const Body& rig = transfer.rig();
  const double size = kSizeOverLeg * rig.leg;
  std::vector<detail::LegTrace> legs(rig.legs);
  for (std::size_t i = 0; i < legs.size(); ++i) legs[i] = trace_foot(transfer, i, poses);
  if (times.size() < 3 || !is_loop(rig, poses))
    return run_passes({transfer, times, poses}, options);

  const Vec3d travel = poses.back().pelvis - poses.front().pelvis;
  const bool stays = length(project_on_plane(travel, kUp)) < rig.leg / 10;
  // A walk on the spot is planted on a floor that moves under it.
  const Vec3d velocity = stays ? detail::find_implied_velocity(times, legs, size) : Vec3d{};
  CleanUpOptions passes = options;
  if (stays && length(velocity) == 0 && is_airborne(name, times, legs, size))
    passes.plant_feet = false;

  // With laps before and after it, a loop has no ends at which to come apart.
  const auto laps = static_cast<std::size_t>(std::min(kLapSeconds / times.back(), 8.0)) + 1;
  const std::size_t period = times.size() - 1;
  std::vector<double> long_times;
  std::vector<NeutralPose> long_poses;
  for (std::size_t i = 0; i <= (2 * laps + 1) * period; ++i) {
    const double lap = std::floor(static_cast<double>(i) / static_cast<double>(period));
    long_times.push_back(lap * times.back() + times[i % period]);
    long_poses.emplace_back(poses[i % period]).translate(travel * lap);
  }
  // Its last pose may differ a little from its first.
  (long_poses[(laps + 1) * period] = poses.back()).translate(travel * static_cast<double>(laps));
  run_passes({transfer, long_times, long_poses, velocity}, passes);
  for (std::size_t i = 0; i < poses.size(); ++i) {
    poses[i] = long_poses[laps * period + i];
    poses[i].translate(travel * -static_cast<double>(laps));
  }
}

void clear_floor(const Take& take) {
  const Body& rig = take.transfer.rig();
  const std::vector<Volume> volumes = fit_volumes(rig);
  const auto is_low = [&](const Volume& volume) {
    return !descends(*rig.scene, volume.joint,
                     rig.role_map[rig.role_map[kChest] >= 0 ? kChest : kHead]);
  };
  RigPose pose;
  // All below the chest is raised by moving the whole body. While the feet are down, the rest is
  // raised by bending the back.
  for (const bool is_hips : {true, false}) {
    std::vector<double> lifts(take.times.size());
    for (std::size_t i = 0; i < lifts.size() && !volumes.empty(); ++i) {
      take.transfer.pose(take.poses[i], pose);
      // One who swims, or goes down stairs, is meant to be under the floor.
      const double on_floor = detail::smoothstep(1 + 5 * take.poses[i].pelvis.y / rig.leg);
      for (const Volume& volume : volumes) {
        if (is_low(volume) != is_hips) continue;
        lifts[i] = std::max(lifts[i], on_floor * (rig.floor - volume.in(rig, pose.model).lowest()));
      }
    }
    lifts = smooth_envelope(take.times, lifts);
    for (std::size_t i = 0; i < lifts.size(); ++i) {
      if (lifts[i] <= 0) continue;
      const std::array<LimbEnd, 4>& ends = take.poses[i].ends;
      const double in_air =
          detail::smoothstep(5 * std::min(ends[0].clearance, ends[1].clearance) / rig.leg - 0.5);
      const double whole = lifts[i] * (is_hips ? 1 : in_air);
      take.poses[i].pelvis.y += whole;
      if (is_hips) continue;
      take.transfer.pose(take.poses[i], pose);
      const Volume& last = *std::find_if_not(volumes.rbegin(), volumes.rend(), is_low);
      const Vec3d top = last.in(rig, pose.model).placement.translation;
      take.transfer.bend_back(take.poses[i], pose, top, lifts[i] - whole);
    }
  }
}

double drop_to_reach(Vec3d to_hip, double reach) {
  const double across = std::min(length(project_on_plane(to_hip, kUp)), 0.8 * reach);
  return std::max(0.0, to_hip.y - std::sqrt(reach * reach - across * across));
}

std::vector<double> smooth_envelope(std::span<const double> times, std::span<const double> values) {
  std::vector<double> cover(values.size());
  for (std::size_t i = 0, first = 0; i < values.size(); ++i) {
    while (times[first] < times[i] - kFadeSeconds) ++first;
    for (std::size_t j = first; j < values.size() && times[j] <= times[i] + kFadeSeconds; ++j) {
      const double nearness = 1 - detail::smoothstep(std::abs(times[j] - times[i]) / kFadeSeconds);
      cover[i] = std::max(cover[i], values[j] * nearness);
    }
  }
  return cover;
}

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

}  // namespace tarsus::retargeting
