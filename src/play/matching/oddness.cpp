#include "play/matching/oddness.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/ik/joint_frames.hpp"

// The features see only feet, to which a T-pose, a bark and lying down are all just standing. So a
// frame costs more the further its body is from the posture in which the library travels, and a
// standing one the more it moves.

namespace tarsus::detail {
namespace {

/// The costs of the oddest posture, of the most restless stand, of a hop and of a crouch.
constexpr double kPostureCost = 12;
constexpr double kRestlessCost = 3;
constexpr double kHopCost = 6;
constexpr double kCrouchCost = 6;
/// Of standing outside an idle, where there is one.
constexpr double kNoIdleCost = 1.5;
/// Of the last frame of a stand that serves as one.
constexpr double kEndingCost = 0.9;
/// Of a frame in which a leg spins, as it does where a capture's solver slipped.
constexpr double kSpinCost = 8;
/// Sizes in the next second.
constexpr double kStandingWay = 0.2;
/// Seconds. A frame is as odd as what it is about to do.
constexpr double kForesight = 0.5;
constexpr double kShortLoop = 4;
constexpr double kShortestIdle = 1.5;
constexpr double kLongIdle = 6;

double quantile_of(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

double rms_between(std::span<const Vec3> a, std::span<const Vec3> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += dot(a[i] - b[i], a[i] - b[i]);
  return std::sqrt(sum / static_cast<double>(a.size()));
}

bool is_short_loop(const MotionLibrary& library, std::size_t clip) {
  const auto& [first, open_rows] = library.entries[clip];
  const std::size_t end = first + open_rows;
  return (end == library.clips.size() || library.clips[end] != clip) &&
         open_rows < kShortLoop * library.rate;
}

/// Where no clip is named as an idle, one is a calm stand that lasts a while or loops. Its frames
/// cost less the more of it is left, so that it is played through and not just its last moments.
void keep_long_stands(const MotionLibrary& library, std::vector<bool>& is_calm,
                      std::span<double> costs) {
  for (std::size_t first = 0, end = 0; first < is_calm.size(); first = end) {
    const std::uint16_t clip = library.clips[first];
    while (end < is_calm.size() && library.clips[end] == clip && is_calm[end] == is_calm[first])
      ++end;
    const double needed =
        std::min<double>(kShortestIdle * library.rate, library.entries[clip].open_rows);
    for (std::size_t row = first; row < end; ++row) {
      is_calm[row] = is_calm[row] && static_cast<double>(end - first) >= needed;
      const double left = static_cast<double>(end - row) / (kLongIdle * library.rate);
      if (is_calm[row] && !is_short_loop(library, clip))
        costs[row] = std::max(costs[row], kEndingCost * (1 - left));
    }
  }
}

/// Sets `is_idle` and `stands`, and makes other stands cost more. `ways` are in sizes, and `named`
/// is empty if no clip that stands is named as an idle.
void find_idles(std::span<const double> ways, const std::vector<bool>& named,
                std::span<double> costs, MotionLibrary& library) {
  std::vector<bool>& is_idle = library.is_idle;
  is_idle.resize(ways.size());
  for (std::size_t row = 0; row < ways.size(); ++row)
    is_idle[row] =
        named.empty() ? ways[row] < kStandingWay / 2 && costs[row] < 1 : named[library.clips[row]];
  if (named.empty()) keep_long_stands(library, is_idle, costs);
  library.stands = std::ranges::count(is_idle, true) > 0;
  for (std::size_t row = 0; library.stands && row < ways.size(); ++row)
    costs[row] += ways[row] <= kStandingWay && !is_idle[row] ? kNoIdleCost : 0;
}

/// A run leans and a strafe twists. In a pack of loops neither is odd unless some plainer loop goes
/// that way as fast. `velocities` are 0 but for the loops that travel upright.
void pardon_fastest_loops(const MotionLibrary& library, std::span<const Vec3d> velocities,
                          std::vector<std::uint8_t>& oddness) {
  std::vector<std::uint8_t> pardons(velocities.size());
  for (std::size_t clip = 0; clip < velocities.size(); ++clip) {
    const Vec3d own = velocities[clip];
    pardons[clip] = own == Vec3d{} ? 0 : UINT8_MAX;
    for (std::size_t other = 0; other < velocities.size() && pardons[clip] > 0; ++other) {
      Vec3d rival = velocities[other];
      if (library.sides() == 2 && rival.x * own.x < 0) rival.x = -rival.x;
      if (dot(rival, own) > 0.9 * length(own) * std::max(length(own), length(rival)))
        pardons[clip] = std::min(pardons[clip], oddness[library.entries[other].first_row]);
    }
  }
  for (std::size_t row = 0; row < oddness.size(); ++row)
    oddness[row] -= std::min(oddness[row], pardons[library.clips[row]]);
}

/// For each row, the highest cost that it soon comes to, in kOddnessSteps.
std::vector<std::uint8_t> foreseen(const MotionLibrary& library, std::span<const double> costs) {
  std::vector<std::uint8_t> oddness(costs.size());
  const auto ahead = static_cast<std::size_t>(kForesight * library.rate);
  for (std::size_t row = 0; row < costs.size(); ++row) {
    const std::uint32_t first = library.entries[library.clips[row]].first_row;
    const auto is_own = [&](std::size_t other) {
      return other < costs.size() && library.clips[other] == library.clips[row];
    };
    // A loop comes round to all of itself.
    const bool is_whole = is_short_loop(library, library.clips[row]);
    double most = 0;
    for (std::size_t later = is_whole ? first : row;
         (is_whole || later <= row + ahead) && is_own(later); ++later)
      most = std::max(most, costs[later]);
    oddness[row] = static_cast<std::uint8_t>(std::min(most * kOddnessSteps, 255.0));
  }
  return oddness;
}

}  // namespace

std::vector<int> posture_joints(const Skeleton& skeleton, const FeatureSet& set) {
  constexpr std::size_t kMost = 12;
  const auto is_under = [&](int joint, int top) {
    while (joint >= 0 && joint != top) joint = parent_of(skeleton, joint);
    return joint >= 0;
  };
  std::vector<int> all{set.hips};
  for (int joint = 0; joint < static_cast<int>(skeleton.joint_count()); ++joint) {
    const auto is_of_leg = [&](int foot) { return is_under(joint, foot) || is_under(foot, joint); };
    if (is_under(joint, set.hips) && std::ranges::none_of(set.joints, is_of_leg))
      all.push_back(joint);
  }
  std::vector<int> some(std::min(all.size(), kMost));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[i * all.size() / some.size()];
  return some;
}

void find_oddness(const MeasuredFrames& frames, const std::vector<bool>& named_idle, double size,
                  MotionLibrary& library) {
  const std::span<const float> rows = frames.rows;
  const std::span<const Vec3> postures = frames.postures;
  const std::size_t count = library.clips.size();
  const std::size_t joints = postures.size() / count;
  const std::size_t width = library.features.width();
  const auto posture = [&](std::size_t row) { return postures.subspan(row * joints, joints); };
  const auto path_end = [&](std::size_t row) {
    const float* const end = &rows[row * width + kPathAt + 2 * (kPathPoints - 1)];
    return Vec3d{end[0], 0, end[1]};
  };
  const auto way = [&](std::size_t row) { return length(path_end(row)) / size; };
  const auto of_travelling = [&](auto measure) {
    std::vector<double> values;
    for (std::size_t row = 0; row < count; row += count / 2000 + 1) {
      if (way(row) > 0.4) values.push_back(measure(row));
    }
    return quantile_of(std::move(values), 0.5);
  };
  std::vector<Vec3> usual(joints);
  for (std::size_t i = 0; i < 3 * joints; ++i)
    usual[i / 3][i % 3] = static_cast<float>(
        of_travelling([&](std::size_t row) { return double{posture(row)[i / 3][i % 3]}; }));
  const double allowed = 0.08 * size + 1.5 * of_travelling([&](std::size_t row) {
                                         return rms_between(posture(row), usual);
                                       });

  // In sizes a second, of the body and the feet; 0 unless it stands.
  std::vector<double> unrest(count);
  std::vector<double> of_standing;
  std::vector<double> of_idles;
  for (std::size_t row = 0; row + 1 < count; ++row) {
    if (way(row) > kStandingWay || library.clips[row + 1] != library.clips[row]) continue;
    double speed = rms_between(posture(row), posture(row + 1)) * library.rate;
    for (std::size_t at = kJointsAt + 3; at < width; at += 6) {
      const float* const velocity = &rows[row * width + at];
      speed += length(Vec3d{velocity[0], velocity[1], velocity[2]}) /
               static_cast<double>(library.features.joints.size());
    }
    unrest[row] = speed / size;
    if (named_idle[library.clips[row]]) of_idles.push_back(unrest[row]);
    if (rms_between(posture(row), usual) < allowed) of_standing.push_back(unrest[row]);
  }
  const bool has_idle = !of_idles.empty();
  const double calm = 0.04 + 2 * (has_idle ? quantile_of(std::move(of_idles), 0.5)
                                           : quantile_of(std::move(of_standing), 0.1));

  std::vector<double> costs(count);
  std::vector<double> ways(count);
  for (std::size_t row = 0; row < count; ++row) {
    ways[row] = way(row);
    // Sizes a second by which the hips rise or fall faster than in a gait of that speed.
    const double bounce = std::abs(rows[row * width + kHipsAt + 1]) / size - 0.5 - 0.2 * way(row);
    // A run lowers two-legged hips by a tenth, and a gallop four-legged ones by a quarter.
    const double crouch =
        library.features.joints.size() == 2 ? 0.86 - posture(row)[0].y / usual[0].y : 0;
    costs[row] =
        kCrouchCost * smoothstep(crouch / 0.08) + (frames.spins[row] ? kSpinCost : 0) +
        kHopCost * smoothstep(bounce / 0.6) +
        kPostureCost * smoothstep((rms_between(posture(row), usual) - allowed) / (0.25 * size)) +
        kRestlessCost * smoothstep((unrest[row] - calm) / 0.3);
  }

  find_idles(ways, has_idle ? named_idle : std::vector<bool>(), costs, library);
  library.oddness = foreseen(library, costs);

  std::vector<Vec3d> velocities(library.entries.size());
  for (std::size_t clip = 0; clip < velocities.size(); ++clip) {
    const std::size_t row = library.entries[clip].first_row;
    if (is_short_loop(library, clip) && way(row) > 0.4 && posture(row)[0].y > 0.8 * usual[0].y)
      velocities[clip] = path_end(row);
  }
  pardon_fastest_loops(library, velocities, library.oddness);
}

}  // namespace tarsus::detail
