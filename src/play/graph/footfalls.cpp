#include "play/graph/footfalls.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "play/graph/clock.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Gait analysis, in the manner of Johansen ("Automated Semi-Procedural Animation for Character
// Locomotion", 2009): when each foot of a cycle lands and lifts, and where it is in between. Unlike
// there, a cycle may have any number of strides. Stored contacts are generous, so that they cover a
// noisy capture; a foot that is to be held still needs the tighter stances that are found here.

namespace tarsus::detail {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

// Seconds.
/// A leg that is up for less has rolled from heel to toe, not stepped.
constexpr double kShortestSwing = 0.13;
/// A longer loop is a take, not a cycle.
constexpr double kLongestCycle = 60;
constexpr double kSampleSpacing = 1.0 / 60;
/// The floor of a capture is level only over this, to either side.
constexpr double kLevelTime = 0.6;

// Fractions of the graph's size.
/// A foot is down if it is this low and falls behind the body, or that low and nearly still.
constexpr double kLow = 0.014;
constexpr double kLowIfStill = 0.05;
/// Each second.
constexpr double kSlowestGait = 0.05;

// Fractions of the gait's speed.
constexpr double kFallsBehind = 0.45;
constexpr double kNearlyStill = 0.2;

int played_joint(const GraphData& graph, const Leaf& leaf, int joint) {
  return leaf.mirrored ? static_cast<int>(graph.mirror->partner(joint)) : joint;
}

Placement played_step(const GraphData& graph, const Leaf& leaf, double from, double to) {
  const Placement step = leaf.range.travel(leaf.position(from), leaf.position(to));
  return leaf.mirrored ? reflected_step(graph, step) : step;
}

/// Joins those that `is_one` says belong together, over the seam of a loop too. A foot that never
/// lifts is left with one endless stance.
template <class IsOne>
std::vector<Stance> joined(std::span<const Stance> parts, double lap, IsOne is_one) {
  std::vector<Stance> stances;
  for (const Stance& part : parts) {
    if (stances.empty() || !is_one(stances.back().lift_off, part.landing)) stances.push_back(part);
    stances.back().lift_off = std::max(stances.back().lift_off, part.lift_off);
  }
  if (stances.empty() || !is_one(stances.back().lift_off, stances[0].landing + lap)) return stances;
  if (stances.size() == 1) return {{-kEndless, kEndless}};
  stances.back().lift_off = stances[0].lift_off + lap;
  stances.erase(stances.begin());
  return stances;
}

void drop_scuffs(std::vector<Stance>& stances) {
  double longest = 0;
  for (const Stance& stance : stances)
    longest = std::max(longest, stance.lift_off - stance.landing);
  std::erase_if(stances, [&](const Stance& stance) {
    return stance.lift_off - stance.landing < longest / 4;
  });
}

std::vector<Stance> stored_stances(const GraphData& graph, const Leaf& leaf,
                                   std::span<const int> joints) {
  const ClipRange& range = leaf.range;
  std::vector<Stance> parts;
  for (const int joint : joints) {
    for (const Contact& contact : contacts_in(range, played_joint(graph, leaf, joint))) {
      const double begin = leaf.position(std::max(contact.begin - range.begin, 0.0));
      const double end = leaf.position(std::min(contact.end - range.begin, range.length));
      parts.push_back({std::min(begin, end), std::max(begin, end)});
    }
  }
  std::ranges::stable_sort(parts, {}, &Stance::landing);
  const bool loops = range.wrap == Wrap::kLoop;
  std::vector<Stance> stances =
      joined(parts, loops ? range.length : kEndless,
             [](double lift_off, double landing) { return landing - lift_off < kShortestSwing; });
  if (loops) drop_scuffs(stances);
  if (loops || stances.empty()) return stances;
  if (stances[0].landing < kSampleSpacing) stances[0].landing = -kEndless;
  if (stances.back().lift_off > range.length - kSampleSpacing) stances.back().lift_off = kEndless;
  return stances;
}

/// The ankle and the ball of one foot in model space, at even distances through a lap.
using FootSamples = std::vector<std::array<Vec3d, 2>>;

std::vector<FootSamples> sample_feet(const GraphData& graph, const Leaf& leaf,
                                     std::span<const std::vector<int>> legs, int count) {
  std::vector<FootSamples> feet(legs.size());
  Pose pose(graph.archive.skeleton());
  const auto place_of = [&](int joint) {
    const Vec3d place = matrix_in(pose, played_joint(graph, leaf, joint)).column(3);
    return leaf.mirrored ? reflected_step(graph, {place}).position : place;
  };
  for (int i = 0; i < count; ++i) {
    const double position = leaf.position(leaf.range.length * i / count);
    leaf.range.clip.sample(leaf.range.begin + position, pose);
    remove_root_path(leaf.range.clip, leaf.range.begin + position, graph.roots, pose);
    if (leaf.loop_correction)
      add({&*leaf.loop_correction, static_cast<float>(position / leaf.range.length - 0.5)}, pose);
    for (std::size_t leg = 0; leg < legs.size(); ++leg)
      feet[leg].push_back(
          {place_of(legs[leg][0]), place_of(legs[leg][legs[leg].size() > 1 ? 1 : 0])});
  }
  return feet;
}

/// One foot through a lap of a gait. Times are the clip's own seconds.
struct FootCycle {
  std::span<const std::array<Vec3d, 2>> samples;
  double lap;
  Vec3d velocity;
  double size;

  [[nodiscard]] int count() const { return static_cast<int>(samples.size()); }
  [[nodiscard]] double spacing() const { return lap / count(); }
  [[nodiscard]] int index_at(double distance) const {
    return static_cast<int>(std::floor(distance / spacing() + 0.5));
  }
  [[nodiscard]] Vec3d at(int i, int joint) const {
    return samples[(i % count() + count()) % count()][joint];
  }

  /// Over the ground, of whichever joint is slower.
  [[nodiscard]] Vec3d slip(int i) const {
    const auto of = [&](int joint) {
      return (at(i + 1, joint) - at(i - 1, joint)) * Vec3d{1, 0, 1} / (2 * spacing()) + velocity;
    };
    return length(of(0)) < length(of(1)) ? of(0) : of(1);
  }

  [[nodiscard]] bool falls_behind(int i) const {
    return dot(slip(i), velocity) < kFallsBehind * dot(velocity, velocity);
  }

  [[nodiscard]] std::vector<Stance> stances() const {
    std::vector<bool> is_slow(samples.size());
    for (int i = 0; i < count(); ++i) is_slow[i] = falls_behind(i);
    const int reach = std::min(index_at(kLevelTime), count());
    std::vector<Stance> parts;
    for (int i = 0; i < count(); ++i) {
      if (!is_slow[i]) continue;
      std::array<double, 2> lifts{};
      for (int near = i - reach; near <= i + reach; ++near) {
        if (!is_slow[(near + count()) % count()]) continue;
        for (const int joint : {0, 1})
          lifts[joint] = std::max(lifts[joint], at(i, joint).y - at(near, joint).y);
      }
      const bool is_still = length(slip(i)) < kNearlyStill * length(velocity);
      if (std::min(lifts[0], lifts[1]) < (is_still ? kLowIfStill : kLow) * size)
        parts.push_back({(i - 0.5) * spacing(), (i + 0.5) * spacing()});
    }
    // In a swing the foot overtakes the body.
    std::vector<Stance> found = joined(parts, lap, [&](double lift_off, double landing) {
      const Vec3d gain = at(index_at(landing), 1) - at(index_at(lift_off), 1);
      return landing - lift_off < spacing() / 2 ||
             (landing - lift_off < lap / 2 && dot(gain, normalized(velocity)) < kLow * size);
    });
    drop_scuffs(found);
    return found;
  }

  void describe(Footfalls& leg) const {
    for (const auto& sample : samples) leg.track.push_back(cast<float>(sample[1]));
    const int reach = std::max(count() / static_cast<int>(leg.stances.size()) / 6, 1);
    for (int i = 0; i < count(); ++i) {
      Vec3d sum;
      for (int j = 1 - reach; j < reach; ++j)
        sum += at(i + j, 1) * static_cast<double>(reach - std::abs(j));
      leg.outline.push_back(cast<float>(sum / static_cast<double>(reach * reach)));
    }
    const double share = 1.0 / static_cast<double>(leg.stances.size());
    for (const Stance& stance : leg.stances) {
      const bool is_endless = std::isinf(stance.landing);
      const int first = is_endless ? 0 : index_at(stance.landing);
      const int last = is_endless ? count() : index_at(stance.lift_off);
      std::array<double, 2> lowest{kEndless, kEndless};
      for (int i = first; i <= last; ++i) {
        for (const int joint : {0, 1}) lowest[joint] = std::min(lowest[joint], at(i, joint).y);
      }
      leg.ankle_floor += lowest[0] * share;
      leg.ball_floor += lowest[1] * share;
      leg.centre += at((first + last) / 2, 1) * share;
    }
  }
};

bool steps(const Footfalls& leg) {
  return !leg.stances.empty() && !std::isinf(leg.stances[0].landing);
}

/// A roll or a lunge travels too, but by fits and starts.
bool travels_steadily(const GraphData& graph, const Leaf& leaf) {
  constexpr int kPieces = 8;
  const double piece = leaf.range.length / kPieces;
  const double speed = length(leaf.velocity) / leaf.speed;
  for (int i = 0; i < kPieces; ++i) {
    if (length(played_step(graph, leaf, i * piece, (i + 1) * piece).position) < speed * piece / 4)
      return false;
  }
  return speed > kSlowestGait * graph.size;
}

void analyse_loop(const GraphData& graph, std::span<const std::vector<int>> legs, Leaf& leaf) {
  const double lap = leaf.range.length;
  const bool stands = std::ranges::all_of(
      leaf.legs, [](const Footfalls& leg) { return !leg.stances.empty() && !steps(leg); });
  if (!stands && (lap > kLongestCycle || std::ranges::none_of(leaf.legs, steps) ||
                  !travels_steadily(graph, leaf)))
    return;

  const int count =
      stands ? 4 : 2 * std::max(static_cast<int>(std::lround(lap / kSampleSpacing / 2)), 24);
  const std::vector<FootSamples> feet = sample_feet(graph, leaf, legs, count);
  std::vector<Footfalls> found = leaf.legs;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const FootCycle cycle{feet[i], lap, leaf.velocity / leaf.speed, graph.size};
    if (!stands) found[i].stances = cycle.stances();
    if (!stands && !steps(found[i])) return;
    cycle.describe(found[i]);
  }
  leaf.legs = std::move(found);
  leaf.footwork = stands ? Footwork::kStand : Footwork::kGait;
}

std::vector<double> mid_stances(const Footfalls& leg, double lap) {
  std::vector<double> middles;
  if (!steps(leg)) return middles;
  for (const Stance& stance : leg.stances)
    middles.push_back(stance.middle() - lap * std::floor(stance.middle() / lap + 1e-9));
  std::ranges::sort(middles);
  return middles;
}

std::vector<double> sync_markers_of(std::span<const Footfalls> legs, double lap) {
  std::vector<double> first = mid_stances(legs[0], lap);
  if (first.empty()) return {};
  first.push_back(first[0] + lap);
  const std::vector<double> second =
      legs.size() > 1 ? mid_stances(legs[1], lap) : std::vector<double>();

  std::vector<double> sync_markers;
  for (std::size_t i = 0; i + 1 < first.size(); ++i) {
    const double stride = first[i + 1] - first[i];
    double half = first[i] + stride / 2;
    for (const double other : second) {
      const double after = other < first[i] ? other + lap : other;
      if (after > first[i] + stride / 5 && after < first[i + 1] - stride / 5) half = after;
    }
    sync_markers.insert(sync_markers.end(), {first[i], half});
  }
  sync_markers.push_back(first.back());
  return sync_markers;
}

}  // namespace

void find_footfalls(const GraphData& graph, std::span<const std::vector<int>> legs, Leaf& leaf) {
  const double lap = leaf.range.length;
  for (const std::vector<int>& joints : legs)
    leaf.legs.push_back({joints[0], stored_stances(graph, leaf, joints)});
  if (lap <= 0) return;
  const Placement step = played_step(graph, leaf, 0, lap);
  leaf.velocity = turned(step.position, -step.heading / 2) * Vec3d{1, 0, 1} * (leaf.speed / lap);
  leaf.yaw_rate = step.heading * leaf.speed / lap;
  if (legs.empty() || leaf.range.wrap != Wrap::kLoop) return;
  analyse_loop(graph, legs, leaf);
  leaf.sync_markers = sync_markers_of(leaf.legs, lap);
}

void find_leg_phases(std::span<Leaf> leaves) {
  const Leaf* earlier = nullptr;
  for (Leaf& leaf : leaves) {
    if (leaf.footwork != Footwork::kGait) continue;
    for (std::size_t i = 0; i < leaf.legs.size(); ++i) {
      Footfalls& leg = leaf.legs[i];
      double near = earlier != nullptr ? earlier->legs[i].phase
                                       : phase_at_distance(leaf, leg.stances[0].middle());
      for (const Stance& stance : leg.stances) {
        const double phase =
            (phase_at_distance(leaf, stance.landing) + phase_at_distance(leaf, stance.lift_off)) /
            2;
        near = phase - std::floor(phase - near + 0.5);
        leg.phase += near / static_cast<double>(leg.stances.size());
      }
    }
    earlier = &leaf;
  }
}

}  // namespace tarsus::detail
