#include "play/graph/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/clip_range.hpp"

// Sync markers: the clips of a blend share a phase, and each is time-warped linearly between its
// markers so that their feet land together. Engines usually have markers authored. Here they are
// found from the foot contacts, at mid-stance.

namespace tarsus::detail {
namespace {

double lap_seconds(const Leaf& leaf) { return leaf.range.length / leaf.speed; }

/// Which pair of markers a whole number of half phases starts, and after how many laps.
struct HalfPhase {
  double laps;
  std::size_t marker;
};

HalfPhase half_phase(const Leaf& leaf, double halves) {
  const auto in_a_lap = static_cast<double>(leaf.sync_markers.size() - 1);
  const double laps = std::floor(halves / in_a_lap);
  return {laps, static_cast<std::size_t>(std::clamp(halves - laps * in_a_lap, 0.0, in_a_lap - 1))};
}

double distance_at_phase(const Leaf& leaf, double phase) {
  const double halves = std::floor(2 * phase);
  const auto [laps, marker] = half_phase(leaf, halves);
  const double from = leaf.sync_markers[marker];
  return laps * leaf.range.length +
         (from + (2 * phase - halves) * (leaf.sync_markers[marker + 1] - from));
}

double phase_at_distance(const Leaf& leaf, double distance) {
  if (leaf.range.length <= 0) return 0;
  distance -= leaf.range.length * std::floor((distance - leaf.sync_markers[0]) / leaf.range.length);
  const auto after =
      std::upper_bound(leaf.sync_markers.begin() + 1, leaf.sync_markers.end() - 1, distance);
  return (static_cast<double>(after - leaf.sync_markers.begin() - 1) +
          (distance - after[-1]) / (*after - after[-1])) /
         2;
}

/// The seconds that this half of a stride takes: the mean of what it takes in each synced clip. 0
/// if none does.
double half_stride_seconds(const Node& node, const BlendWeights& weights, double halves) {
  double seconds = 0;
  double total = 0;
  for (const auto& [point, weight] : weights) {
    const Leaf& leaf = node.leaves[point];
    if (!leaf.is_synced) continue;
    const std::size_t marker = half_phase(leaf, halves).marker;
    seconds += weight * (leaf.sync_markers[marker + 1] - leaf.sync_markers[marker]) / leaf.speed;
    total += weight;
  }
  return total > 0 ? seconds / total : 0;
}

const BlendWeights::Entry* heaviest(const Node& node, const BlendWeights& weights, bool is_synced) {
  const BlendWeights::Entry* found = nullptr;
  for (const BlendWeights::Entry& entry : weights) {
    if (node.leaves[entry.point].is_synced != is_synced) continue;
    if (found == nullptr || entry.weight > found->weight) found = &entry;
  }
  return found;
}

/// A smoothed speed nears 0 for seconds after the character looks still, and the phase runs on.
bool synced_clips_fire_events(const Node& node, const BlendWeights& weights) {
  constexpr double kLeastWeight = 0.2;
  double total = 0;
  for (const auto& [point, weight] : weights) total += node.leaves[point].is_synced ? weight : 0;
  return total >= kLeastWeight;
}

void fire_leaf(const Leaf& leaf, StateClock from, StateClock to, bool is_first,
               EventSink on_event) {
  if (leaf.events.empty() || !on_event) return;
  leaf.range.fire(leaf.events, leaf.position(distance_at(leaf, from)),
                  leaf.position(distance_at(leaf, to)), is_first, on_event);
}

/// Clips take their steps at different phases, so the one whose events fire changes only at a
/// marker, which no footfall is near: none is then heard twice or missed.
void advance_phase(const Node& node, const BlendWeights& weights, double seconds, double& phase,
                   std::uint8_t& leader, EventSink on_event) {
  const BlendWeights::Entry* const next_leader = heaviest(node, weights, true);
  if (next_leader == nullptr) return;
  const auto lead = [&] { leader = static_cast<std::uint8_t>(next_leader->point + 1); };
  bool is_first = leader == 0;
  if (is_first || !node.leaves[leader - 1].is_synced) lead();

  const double direction = seconds < 0 ? -1 : 1;
  for (double left = std::abs(seconds); left > 0 || is_first; is_first = false) {
    const double marker = direction > 0 ? std::floor(2 * phase) + 1 : std::ceil(2 * phase) - 1;
    if (node.wrap == Wrap::kClamp && (marker < 0 || marker > 2)) return;
    const double takes = half_stride_seconds(node, weights, direction > 0 ? marker - 1 : marker);
    const double to_marker = std::abs(marker - 2 * phase) * takes;
    const bool arrives = to_marker <= left;
    const double from =
        std::exchange(phase, arrives ? marker / 2 : phase + direction * left / takes / 2);
    fire_leaf(node.leaves[leader - 1], {from}, {phase}, is_first, on_event);
    left = arrives ? left - to_marker : 0;
    if (arrives) lead();
  }
}

Placement step_of(const GraphData& graph, const Leaf& leaf, StateClock from, StateClock to) {
  const Placement step = leaf.range.travel(leaf.position(distance_at(leaf, from)),
                                           leaf.position(distance_at(leaf, to)));
  return leaf.mirrored ? reflected_step(graph, step) : step;
}

/// A leg that is up for less than this has rolled from heel to toe, not stepped.
constexpr double kShortestSwing = 0.13;

/// When any joint of the leg is down, in seconds into the range. The last may run past its end.
std::vector<Contact> stances_of(const ClipRange& range, std::span<const int> joints) {
  std::vector<Contact> all;
  for (const int joint : joints) {
    for (const Contact& contact : contacts_in(range, joint)) {
      all.push_back({0, std::max(contact.begin - range.begin, 0.0),
                     std::min(contact.end - range.begin, range.length)});
    }
  }
  std::ranges::stable_sort(all, {}, &Contact::begin);

  std::vector<Contact> stances;
  for (const Contact& contact : all) {
    if (stances.empty() || contact.begin - stances.back().end >= kShortestSwing)
      stances.push_back(contact);
    stances.back().end = std::max(stances.back().end, contact.end);
  }
  if (stances.empty() || stances[0].begin + range.length - stances.back().end >= kShortestSwing)
    return stances;
  stances.back().end = stances[0].end + range.length;
  stances.erase(stances.begin());
  return stances;
}

/// The distances at which the leg is half-way through a stance, in order.
std::vector<double> mid_stances(const Leaf& leaf, std::vector<int> joints, const Mirror* mirror) {
  for (int& joint : joints) {
    if (leaf.mirrored) joint = static_cast<int>(mirror->partner(joint));
  }
  const std::vector<Contact> stances = stances_of(leaf.range, joints);
  double longest = 0;
  for (const Contact& stance : stances) longest = std::max(longest, stance.end - stance.begin);

  std::vector<double> middles;
  for (const Contact& stance : stances) {
    if (stance.end - stance.begin < longest / 4) continue;  // A scuff.
    const double middle = leaf.position((stance.begin + stance.end) / 2);
    middles.push_back(middle - leaf.range.length * std::floor(middle / leaf.range.length));
  }
  std::ranges::sort(middles);
  return middles;
}

}  // namespace

double distance_at(const Leaf& leaf, StateClock clock) noexcept {
  if (leaf.is_synced) return distance_at_phase(leaf, clock.phase);
  // Through the fraction of a lap, so that the end of a clamped clip is reached exactly.
  return leaf.range.length > 0 ? clock.seconds / lap_seconds(leaf) * leaf.range.length : 0;
}

double progress_of(const Node& node, StateClock clock) noexcept {
  if (std::ranges::any_of(node.leaves, &Leaf::is_synced)) return clock.phase;
  if (node.leaves.empty() || node.leaves[0].range.length <= 0) return 1;
  return clock.seconds / lap_seconds(node.leaves[0]);
}

double remaining_of(const Node& node, const BlendWeights& weights, StateClock clock) noexcept {
  const double progress = progress_of(node, clock);
  const double laps = node.wrap == Wrap::kClamp ? 0 : std::floor(progress);
  const double done = std::min(progress - laps, 1.0);
  if (node.leaves.size() < 2)
    return node.leaves.empty() ? 0 : (1 - done) * lap_seconds(node.leaves[0]);
  return std::max(1 - 2 * done, 0.0) * half_stride_seconds(node, weights, 2 * laps) +
         std::min(2 - 2 * done, 1.0) * half_stride_seconds(node, weights, 2 * laps + 1);
}

bool fires_events(const Node& node, const BlendWeights& weights, std::uint8_t leader,
                  std::size_t leaf) noexcept {
  if (node.leaves[leaf].is_synced)
    return leaf + 1 == leader && synced_clips_fire_events(node, weights);
  const BlendWeights::Entry* const free = heaviest(node, weights, false);
  return free != nullptr && free->point == leaf && free->weight > 0.5;
}

StateClock synced_clock(const Node& from, StateClock clock, const Node& to) noexcept {
  if (from.leaves.empty() || to.leaves.empty()) return {};
  double phase = from.leaves.size() > 1
                     ? clock.phase
                     : phase_at_distance(from.leaves[0], distance_at(from.leaves[0], clock));
  if (from.wrap != Wrap::kClamp) phase -= std::floor(phase);
  return {phase,
          to.leaves.size() > 1 ? 0 : distance_at_phase(to.leaves[0], phase) / to.leaves[0].speed};
}

Placement advance_clock(const GraphData& graph, const GraphState& /*state*/, const Node& node,
                        const BlendWeights& weights, double seconds, StateClock& clock,
                        std::uint8_t& leader, EventSink on_event) {
  const StateClock from = clock;
  const bool is_first = leader == 0;
  clock.seconds += seconds;
  if (node.wrap == Wrap::kClamp && node.leaves.size() == 1) {
    clock.seconds = std::clamp(clock.seconds, 0.0, lap_seconds(node.leaves[0]));
  }
  advance_phase(node, weights, seconds, clock.phase, leader,
                synced_clips_fire_events(node, weights) ? on_event : EventSink());
  if (const BlendWeights::Entry* free = heaviest(node, weights, false);
      free != nullptr && free->weight > 0.5) {
    fire_leaf(node.leaves[free->point], from, clock, is_first, on_event);
  }
  leader = std::max<std::uint8_t>(leader, 1);

  Placement step;
  if (!node.root_motion) return step;
  for (const auto& [point, weight] : weights) {
    const Placement part = step_of(graph, node.leaves[point], from, clock);
    step = {step.position + part.position * weight, step.heading + part.heading * weight};
  }
  return step;
}

std::vector<double> find_sync_markers(const Leaf& leaf, std::span<const std::vector<int>> legs,
                                      const Mirror* mirror) {
  const double lap = leaf.range.length;
  if (legs.empty() || leaf.range.wrap != Wrap::kLoop || lap <= 0) return {};
  std::vector<double> first = mid_stances(leaf, legs[0], mirror);
  if (first.empty()) return {};
  first.push_back(first[0] + lap);
  const std::vector<double> second =
      legs.size() > 1 ? mid_stances(leaf, legs[1], mirror) : std::vector<double>();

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

}  // namespace tarsus::detail
