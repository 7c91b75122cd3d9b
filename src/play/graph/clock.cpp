#include "play/graph/clock.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/clip_range.hpp"
#include "play/graph/pace.hpp"

// Sync markers: the clips of a blend share a phase, and each is time-warped linearly between its
// markers so that their feet land together. Engines usually have markers authored. Here they are
// found from the foot contacts, at mid-stance.

namespace tarsus::detail {
namespace {

/// Steps that weigh less than this in a blend do not show.
constexpr double kRestingWeight = 0.03;

double lap_seconds(const Leaf& leaf) { return leaf.range.length / leaf.speed; }

/// Which pair of markers a whole number of half phases starts, and after how many laps.
struct HalfPhase {
  double laps;
  std::size_t marker;
};

HalfPhase half_phase(const Leaf& leaf, double halves) {
  if (leaf.sync_markers.size() == 3) {
    const double laps = std::floor(halves / 2);
    return {laps, halves > 2 * laps ? 1U : 0U};
  }
  const auto in_a_lap = static_cast<double>(leaf.sync_markers.size() - 1);
  const double laps = std::floor(halves / in_a_lap);
  return {laps, static_cast<std::size_t>(std::clamp(halves - laps * in_a_lap, 0.0, in_a_lap - 1))};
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
  constexpr double kLeastWeight = 0.15;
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
    if (on_event) fire_leaf(node.leaves[leader - 1], {from}, {phase}, is_first, on_event);
    left = arrives ? left - to_marker : 0;
    if (arrives) lead();
  }
}

Placement step_of(const GraphData& graph, const Leaf& leaf, StateClock from, StateClock to) {
  Placement step = leaf.range.travel(leaf.position(distance_at(leaf, from)),
                                     leaf.position(distance_at(leaf, to)));
  if (leaf.mirrored) step = reflected_step(graph, step);
  if (leaf.turn != 0) step.position = turned(step.position, leaf.turn);
  return step;
}

/// The leg's stances that begin and end inside a clip that plays once.
std::span<const Stance> whole_stances(const Leaf& leaf, std::size_t leg) {
  if (leg >= leaf.legs.size()) return {};
  std::span<const Stance> all = leaf.legs[leg].stances;
  if (!all.empty() && std::isinf(all.front().landing)) all = all.subspan(1);
  return !all.empty() && std::isinf(all.back().lift_off) ? all.first(all.size() - 1) : all;
}

/// The stride of a clip that plays once which is nearest to a distance. Its length is 0 if the clip
/// takes no whole step.
struct Stride {
  double start = 0;
  double length = 0;
};

Stride stride_near(const Leaf& leaf, double distance) {
  const std::span<const Stance> first = whole_stances(leaf, 0);
  const std::span<const Stance> second = whole_stances(leaf, 1);
  if (first.size() == 1 && !second.empty())
    return {first[0].middle(), 2 * std::abs(second[0].middle() - first[0].middle())};
  if (first.size() < 2) return {};
  std::size_t i = 0;
  while (i + 2 < first.size() && first[i + 1].middle() < distance) ++i;
  return {first[i].middle(), first[i + 1].middle() - first[i].middle()};
}

/// The earliest distance of a clip that plays once at which it is at this phase of a stride.
double first_match(const Leaf& leaf, double phase) {
  // Where nothing matches so early, the clip matters more than the step.
  constexpr double kMostSkipped = 0.35;
  const Stride stride = stride_near(leaf, 0);
  if (!(stride.length > 0)) return 0;
  // While it still stands on all its feet, nothing matches a step.
  double first_step = leaf.range.length;
  for (const Footfalls& leg : leaf.legs) {
    const bool stands = !leg.stances.empty() && std::isinf(leg.stances[0].landing);
    first_step = std::min(first_step, stands ? leg.stances[0].lift_off : 0);
  }
  const double strides = (stride.start - first_step) / stride.length + phase;
  const double distance = first_step + (strides - std::floor(strides)) * stride.length;
  return distance < kMostSkipped * leaf.range.length ? distance : 0;
}

/// Moves the clock and fires the events. `rate` multiplies the time of the leaves that step.
void play(const Node& node, const BlendWeights& weights, double seconds, double rate,
          StateClock& clock, std::uint8_t& leader, EventSink on_event) {
  const StateClock from = clock;
  const bool is_first = leader == 0;
  if (!node.has_events) on_event = {};
  if (node.leaves.size() > 1) {
    clock.seconds += seconds;
    advance_phase(node, weights, seconds * rate, clock.phase, leader,
                  on_event && synced_clips_fire_events(node, weights) ? on_event : EventSink());
  } else {
    clock.seconds += seconds * rate;
    if (node.wrap == Wrap::kClamp && !node.leaves.empty())
      clock.seconds = std::clamp(clock.seconds, 0.0, lap_seconds(node.leaves[0]));
  }
  leader = std::max<std::uint8_t>(leader, 1);
  if (!on_event) return;
  if (const BlendWeights::Entry* free = heaviest(node, weights, false);
      free != nullptr && free->weight > 0.5) {
    fire_leaf(node.leaves[free->point], from, clock, is_first, on_event);
  }
}

Placement blended_step(const GraphData& graph, const Node& node, const BlendWeights& weights,
                       StateClock from, StateClock to) {
  Placement step;
  for (const auto& [point, weight] : weights) {
    const Placement part = step_of(graph, node.leaves[point], from, to);
    step = {step.position + part.position * weight, step.heading + part.heading * weight};
  }
  return step;
}

/// At the mean velocity and yaw rate.
Placement steady_step(const Node& node, const BlendWeights& weights, double seconds) {
  double yaw = 0;
  if (!node.is_steady) {
    for (const auto& [point, weight] : weights) yaw += weight * node.leaves[point].yaw_rate;
  }
  return {turned(weights.wanted * seconds, yaw * seconds / 2), yaw * seconds};
}

Placement advance_gait(const GraphData& graph, const GraphState& state, const Node& node,
                       const BlendWeights& weights, double seconds, StateClock& clock,
                       std::uint8_t& leader, EventSink on_event) {
  const StateClock from = clock;
  const Pace& pace = state.inner.pace;
  const StrideWarp warp = warp_of(graph, weights, pace);
  play(node, weights, seconds, weights.rate * warp.rate, clock, leader, on_event);

  // The next start is from the passing position, which is the nearest to standing.
  const bool rests = weights.stepping < kRestingWeight;
  if (rests) {
    const double marker = std::ceil(2 * from.phase) / 2;
    clock.phase = weights.stepping > 0 ? std::min(clock.phase, marker) : marker;
  }

  if (!node.root_motion) return {};
  if (pace.drive > 0 || pace.stairs > 0)
    return steady_step(node, asked_weights(node, state), seconds);
  if (node.is_steady || weights.is_starting || (rests && weights.stepping > 0))
    return steady_step(node, weights, seconds);
  const Placement step = blended_step(graph, node, weights, from, clock);
  if (weights.smoothed == nullptr)
    return {turned(step.position, warp.angle) * warp.stride, step.heading};
  // The pose lags, so it gives only the sway about the velocity.
  const Vec3d sway = step.position - weights.natural * (warp.rate * seconds);
  return {weights.wanted * seconds + turned(sway, warp.angle) * warp.stride, step.heading};
}

}  // namespace

double distance_at_phase(const Leaf& leaf, double phase) noexcept {
  const double halves = std::floor(2 * phase);
  const auto [laps, marker] = half_phase(leaf, halves);
  const double from = leaf.sync_markers[marker];
  return laps * leaf.range.length +
         (from + (2 * phase - halves) * (leaf.sync_markers[marker + 1] - from));
}

double phase_at_distance(const Leaf& leaf, double distance) noexcept {
  if (leaf.range.length <= 0) return 0;
  const std::vector<double>& markers = leaf.sync_markers;
  const double laps = std::floor((distance - markers[0]) / leaf.range.length);
  distance -= laps * leaf.range.length;
  const auto after = std::upper_bound(markers.begin() + 1, markers.end() - 1, distance);
  return (laps * static_cast<double>(markers.size() - 1) +
          static_cast<double>(after - markers.begin() - 1) +
          (distance - after[-1]) / (*after - after[-1])) /
         2;
}

double distance_at(const Leaf& leaf, StateClock clock) noexcept {
  if (leaf.is_synced) return distance_at_phase(leaf, clock.phase);
  // Through the fraction of a lap, so that the end of a clamped clip is reached exactly.
  return leaf.range.length > 0 ? clock.seconds / lap_seconds(leaf) * leaf.range.length : 0;
}

double phase_of(const Node& node, StateClock clock) noexcept {
  if (node.leaves.size() > 1) return clock.phase;
  const Leaf& leaf = node.leaves[0];
  const double distance = distance_at(leaf, clock);
  const Stride stride = node.wrap == Wrap::kClamp ? stride_near(leaf, distance) : Stride{};
  return stride.length > 0 ? (distance - stride.start) / stride.length
                           : phase_at_distance(leaf, distance);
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
  return (std::max(1 - 2 * done, 0.0) * half_stride_seconds(node, weights, 2 * laps) +
          std::min(2 - 2 * done, 1.0) * half_stride_seconds(node, weights, 2 * laps + 1)) /
         weights.rate;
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
  double phase = phase_of(from, clock);
  const Leaf& leaf = to.leaves[0];
  const bool takes_steps = std::ranges::any_of(from.leaves, [](const Leaf& other) {
    return other.footwork == Footwork::kGait || stride_near(other, 0).length > 0;
  });
  if (to.wrap == Wrap::kClamp && to.leaves.size() == 1 && takes_steps)
    return {0, first_match(leaf, phase) / leaf.speed};
  if (from.wrap != Wrap::kClamp || takes_steps || phase > 1) phase -= std::floor(phase);
  return {phase, to.leaves.size() > 1 ? 0 : distance_at_phase(leaf, phase) / leaf.speed};
}

Placement advance_clock(const GraphData& graph, const GraphState& state, const Node& node,
                        const BlendWeights& weights, double seconds, StateClock& clock,
                        std::uint8_t& leader, EventSink on_event) {
  if (node.has_gait)
    return advance_gait(graph, state, node, weights, seconds, clock, leader, on_event);
  const StateClock from = clock;
  play(node, weights, seconds, 1, clock, leader, on_event);
  return node.root_motion ? blended_step(graph, node, weights, from, clock) : Placement{};
}

}  // namespace tarsus::detail
