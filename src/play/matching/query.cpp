#include "play/matching/query.hpp"

#include <algorithm>
#include <cmath>

#include "play/matching/wanted_path.hpp"

namespace tarsus::detail {
namespace {

/// Seconds. Frames so near to one that plays are no other place.
constexpr double kSamePlace = 0.5;
/// In an urgent search the pose counts this many times less.
constexpr std::uint32_t kUrgency = 64;

/// By how much to scale a path of this length, so that it is at a speed that the library keeps up.
/// Between a walk and a run, the nearest frames would be half a step of a change of gait, again and
/// again.
double scale_to_gait(const GraphData& graph, const MotionLibrary& library, const GraphState& state,
                     const MatchQuery& query) {
  const Vec3d velocity = wanted_velocity(graph, library, state);
  const double speed = length(velocity);
  if (speed < kCreeping * graph.size) return 1;
  const Vec3d front = turned(library.features.front,
                             state.root.heading + wanted_turn(graph, library, velocity, state));
  const auto bearing = static_cast<std::size_t>(
      std::lround(angle_between(front, velocity) / (2 * kPi) * kBearings + kBearings));
  double best = 1;
  double least = HUGE_VAL;
  for (const auto& [own, row] : library.gaits[bearing % kBearings]) {
    const std::uint32_t penalty = query.penalty(library, row);
    if (penalty == kNoCost) continue;
    const double unfavoured = (penalty - query.oddness(library, row)) / library.features.unit_cost;
    // Some haste is kept in hand, for the slower frames of a gait.
    const double strain = std::max((own / speed - 1) / (1 / kSlowestTake - 1),
                                   1.5 * (speed / own - 1) / (kFastestTake - 1)) +
                          unfavoured / 10;
    if (strain >= least) continue;
    least = strain;
    best = own / speed;
  }
  // While it slows down, the path is longer already.
  const double way = length(query.wanted.back().position);
  return best <= 1
             ? std::max(best, 0.85)
             : std::clamp(best * speed * kPathStep * kPathPoints / std::max(way, 1e-9), 1.0, best);
}

/// Sets the path's features from `sought`.
void put_path(const MotionLibrary& library, MatchQuery& query) {
  Features features{};
  library.features.put_trajectory(query.sought, features);
  library.features.quantize(features, kHipsAt, query.features);
}

void seek_wanted_path(const GraphData& graph, const MotionLibrary& library, const GraphState& state,
                      MatchQuery& query) {
  const double scale = scale_to_gait(graph, library, state, query);
  query.sought = query.wanted;
  for (Placement& point : query.sought) point.position *= scale;
  put_path(library, query);
}

std::uint32_t distance_between(const QuantizedFeatures& a, const QuantizedFeatures& b,
                               std::size_t first, std::size_t end) {
  int sum = 0;
  for (std::size_t i = first; i < end; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return static_cast<std::uint32_t>(sum);
}

void read_tags(const MotionLibrary& library, const GraphState& state, MatchQuery& query) {
  std::size_t bit = library.only.size();
  query.restricted = static_cast<std::uint8_t>((1U << bit) - 1);
  query.asked = query.required = required_tags(library, state);
  for (const int parameter : library.favour) {
    if (value_of(state, parameter, 0) > 0) query.asked |= static_cast<std::uint8_t>(1U << bit);
    query.penalties[bit++] = static_cast<std::uint32_t>(
        std::clamp(value_of(state, parameter, 0) * library.features.unit_cost, 0.0, 1e8));
  }
}

}  // namespace

const MotionLibrary* library_of(const GraphData& graph, const GraphState& state) {
  return graph.layers[0].states[active_states(state, 0).back().state].library.get();
}

MatchedFrame frame_of(const GraphData& graph, const MotionLibrary& library,
                      const ActiveState& active) {
  const Leaf& leaf = graph.layers[0].playing(active).node.leaves[0];
  const std::size_t clip = (active.take - 1U) / library.sides();
  const std::size_t end = clip + 1 < library.entries.size() ? library.entries[clip + 1].first_row
                                                            : library.clips.size();
  const double frame = (time_of(leaf, active.clock) - leaf.range.begin) * library.rate + 0.5;
  const std::size_t row =
      library.entries[clip].first_row + static_cast<std::size_t>(std::max(frame, 0.0));
  return {static_cast<std::uint32_t>(std::min(row, end - 1)), leaf.mirrored};
}

std::uint32_t MatchQuery::oddness(const MotionLibrary& library, std::uint32_t row) const noexcept {
  if (!library.tags.empty() && (library.tags[row] & asked) != 0) return 0;
  std::uint32_t steps = library.oddness[row];
  if (!is_resting) {
    // How much of a stand is left matters only at rest, and would make a search visit all of them.
    if (steps == 0 || (steps < kOddnessSteps && library.is_idle[row])) return 0;
  } else if (library.stands && !library.is_idle[row]) {
    // The first step of a start is hardly a worse path than a stand, but would have to be held.
    steps = std::max(steps, 2 * kOddnessSteps);
  }
  return static_cast<std::uint32_t>(steps * library.features.unit_cost * oddness_weight) /
         kOddnessSteps;
}

std::uint32_t MatchQuery::penalty(const MotionLibrary& library, std::uint32_t row) const noexcept {
  if (library.tags.empty()) return oddness(library, row);
  if (((library.tags[row] ^ required) & restricted) != 0) return kNoCost;
  std::uint32_t sum = oddness(library, row);
  for (std::size_t bit = 0; bit < kMaxTags; ++bit)
    sum += (library.tags[row] >> bit & 1) == 0 ? penalties[bit] : 0;
  return sum;
}

MatchQuery query_of(const GraphData& graph, const GraphState& state) noexcept {
  const MotionLibrary& library = *library_of(graph, state);
  const FeatureSet& set = library.features;
  MatchQuery query{predict(graph, library, state)};
  read_tags(library, state, query);
  query.is_resting = state.inner.matching.rest > 0 && is_at_rest(graph, query.wanted);
  if (const ActiveState& current = active_states(state, 0).back(); current.take != 0) {
    query.current = frame_of(graph, library, current);
    query.features = library.features_of(*query.current);
  } else {
    // With no frame to go on from, the pose is the mean one, moving as the root does.
    Features features = set.means;
    const auto& [x, z] = state.inner.matching.velocity;
    const Vec3d velocity = turned({x.value, 0, z.value}, -state.root.heading);
    for (std::size_t at = kHipsAt; at < set.width(); at += 6)
      set.put_vector(at, velocity, features);
    set.quantize(features, set.width(), query.features);
  }
  seek_wanted_path(graph, library, state, query);
  return query;
}

MatchQuery after_turning(const MotionLibrary& library, MatchQuery query, double turn) {
  for (Placement& point : query.sought) point = {turned(point.position, -turn)};
  put_path(library, query);
  return query;
}

MatchQuery under_way(const GraphData& graph, const MotionLibrary& library, MatchQuery query,
                     Vec3d wanted, const GraphState& state) {
  const Vec3d step = turned(wanted, -state.root.heading) * kPathStep;
  for (std::size_t i = 0; i < kPathPoints; ++i)
    query.wanted[i].position = step * static_cast<double>(i + 1);
  seek_wanted_path(graph, library, state, query);
  query.is_urgent = true;
  return query;
}

/// Its pose is the query's own.
std::uint32_t cost_of_current(const MotionLibrary& library, const MatchQuery& query,
                              MatchedFrame frame) {
  const std::uint32_t tags = query.penalty(library, frame.row);
  return tags == kNoCost
             ? tags
             : tags + distance_between(library.features_of(frame), query.features, 0, kHipsAt);
}

Match best_match(const MotionLibrary& library, const MatchQuery& query,
                 std::span<const MatchedFrame> others, std::uint32_t bound) noexcept {
  const auto near = static_cast<std::uint32_t>(kSamePlace * library.rate);
  Match best;
  for (std::size_t side = 0; side < library.sides(); ++side) {
    const bool is_mirrored = side == 1;
    // The image of the query among the clips is the query among their images.
    const QuantizedFeatures features =
        is_mirrored ? library.features.mirrored(query.features) : query.features;
    const auto penalty = [&](std::uint32_t row) {
      const std::uint16_t clip = library.clips[row];
      const auto is_near = [&](MatchedFrame other) {
        return other.is_mirrored == is_mirrored && library.clips[other.row] == clip &&
               std::max(other.row, row) - std::min(other.row, row) <= near;
      };
      const auto& [first_row, open_rows] = library.entries[clip];
      if (row - first_row >= open_rows || std::ranges::any_of(others, is_near)) return kNoCost;
      const std::uint32_t tags = query.penalty(library, row);
      if (!query.is_urgent || tags == kNoCost) return tags;
      return tags +
             distance_between(library.features_of({row}), features, kHipsAt, library.index.width) /
                 kUrgency;
    };
    const Nearest found = library.index.nearest(
        std::span(features).first(query.is_urgent ? kHipsAt : library.index.width),
        std::min(bound, best.cost), penalty);
    if (found.row != kNoCost) best = {{found.row, is_mirrored}, found.cost};
  }
  return best;
}

}  // namespace tarsus::detail
