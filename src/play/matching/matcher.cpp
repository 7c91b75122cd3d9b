#include "play/matching/matcher.hpp"

#include <algorithm>
#include <cmath>

#include "play/matching/fit_take.hpp"
#include "play/matching/wanted_path.hpp"

// Motion matching as it runs (Büttner and Clavet, 2015): when to search, and whether to jump.

namespace tarsus::detail {
namespace {

/// A frame must be better than the current one by this fraction and by this cost to be jumped to.
constexpr double kLoyalty = 0.1;
constexpr double kLeastGain = 0.2;
/// In a library without starts and stops, a change of pose would always cost more than a wrong
/// path. So after a take has stalled for this many seconds the search is urgent, and a frame that
/// costs this fraction is taken.
constexpr double kPatience = 0.25;
constexpr double kUrgentGain = 0.6;
/// Past this cost, oddness counts for more in proportion.
constexpr double kFairFit = 10;
/// In the graph's sizes a second.
constexpr double kSuddenChange = 0.4;

/// The prediction starts from the velocity of the state that was left.
void begin_matching(const GraphData& graph, GraphState& state) {
  const std::span<const ActiveState> actives = active_states(state, 0);
  Matching& matching = state.inner.matching;
  matching.age = 0;
  matching.wait = 0;
  if (actives.size() < 2 || actives[actives.size() - 2].take != 0) return;
  const Node& node = graph.layers[0].playing(actives[actives.size() - 2]).node;
  Vec3d velocity;
  for (const auto& [point, weight] : blend_weights(node, state))
    velocity += node.leaves[point].velocity * weight;
  velocity = turned(velocity, state.root.heading);
  matching = {
      .velocity = {Sprung{static_cast<float>(velocity.x)}, Sprung{static_cast<float>(velocity.z)}}};
}

/// Whether it is to start or to stop in a pack of loops, where waiting would bring no take for
/// that.
bool is_stuck(const GraphData& graph, const MotionLibrary& library, Vec3d wanted,
              const GraphState& state) {
  const ActiveState& current = active_states(state, 0).back();
  const Leaf& leaf = graph.layers[0].playing(current).node.leaves[0];
  const double creeping = kCreeping * graph.size;
  const bool stands =
      length(trajectory_of(leaf, distance_at(leaf, current.clock)).back().position) < creeping;
  return !library.stops &&
         (stands ? length(wanted) > creeping : length(wanted) < kStillTake * graph.size);
}

/// The frame to jump to, if one is enough better than the current one, or that `must` be left.
Match better_match(const GraphData& graph, const MotionLibrary& library, const MatchQuery& query,
                   bool must, const GraphState& state) {
  const std::span<const ActiveState> actives = active_states(state, 0);
  // Going back to a place that is still fading out would flicker.
  std::array<MatchedFrame, kMaxActiveStates> others;
  std::size_t count = 0;
  for (const ActiveState& active : actives) {
    if (active.take != 0 && active.state == actives.back().state)
      others[count++] = frame_of(graph, library, active);
  }
  std::uint32_t bound = kNoCost;
  if (!must) {
    const double cost = cost_of_current(library, query, *query.current);
    const double needed = query.is_urgent
                              ? cost * kUrgentGain
                              : cost * (1 - kLoyalty) - kLeastGain * library.features.unit_cost;
    if (needed < 1) return {};
    bound = static_cast<std::uint32_t>(needed);
  }
  const Match best = best_match(library, query, std::span(others).first(count), bound);
  if (best.cost != kNoCost || !query.is_urgent) return best;
  const double turn = wanted_turn(graph, library, wanted_velocity(graph, library, state), state);
  // Steering makes up a turn that no take has.
  return best_match(library, after_turning(library, query, turn), std::span(others).first(count),
                    bound);
}

/// Returns whether it jumped.
bool search(const GraphData& graph, const MotionLibrary& library, MatchQuery query, bool must_leave,
            GraphState& state) {
  const bool must =
      must_leave || !query.current || query.penalty(library, query.current->row) == kNoCost;
  Match best = better_match(graph, library, query, must, state);
  // Where nothing fits, as in a turn that no take has, a crouch must not win by fitting less badly.
  const double unit = library.features.unit_cost;
  if (const double odd = best.cost == kNoCost ? 0 : query.oddness(library, best.frame.row);
      odd > unit && best.cost - odd > kFairFit * unit) {
    query.oddness_weight = std::min((best.cost - odd) / (kFairFit * unit), 100.0);
    best = better_match(graph, library, query, must, state);
  }
  // A small library may have no other place, and tags may leave none at all.
  if (must && best.cost == kNoCost) best = best_match(library, query, {}, kNoCost);
  if (best.cost == kNoCost && (must_leave || !query.current)) {
    query.restricted = 0;
    best = best_match(library, query, {}, kNoCost);
  }
  if (best.cost == kNoCost) return false;
  const auto take = static_cast<std::uint16_t>(library.take_of(best.frame) + 1);
  const StateClock clock{0, library.seconds_of(best.frame)};
  if (query.current) return jump_to_take(graph, take, clock, library.seconds, must, state);
  active_states(state, 0).back().take = take;
  active_states(state, 0).back().clock = clock;
  return true;
}

}  // namespace

void match_motion(const GraphData& graph, double seconds, GraphState& state) noexcept {
  Matching& matching = state.inner.matching;
  follow_corrections(seconds, matching);
  const MotionLibrary* const library = library_of(graph, state);
  if (library == nullptr) {
    matching.steering[1] = matching.veer[1] = matching.rest = 0;
    return;
  }
  const ActiveState& current = active_states(state, 0).back();
  if (current.take == 0) begin_matching(graph, state);
  const Vec3d wanted = wanted_velocity(graph, *library, state);
  follow_velocity(*library, wanted, seconds, matching);
  if (state.inner.pace.is_driven != 0) {
    const Vec3d real = turned(cast<double>(state.inner.pace.velocity), state.root.heading);
    matching.velocity = {Sprung{static_cast<float>(real.x)}, Sprung{static_cast<float>(real.z)}};
  }
  matching.age = static_cast<float>(matching.age + seconds);
  matching.wait = static_cast<float>(matching.wait - seconds);

  const Leaf& leaf = graph.layers[0].playing(current).node.leaves[0];
  const bool must_leave =
      current.take != 0 && leaf.range.wrap != Wrap::kLoop &&
      current.clock.seconds >
          std::max(leaf.range.length - end_margin(library->seconds), leaf.range.length / 2);
  const Vec3d change = wanted - Vec3d{matching.asked[0], 0, matching.asked[1]};
  if (matching.wait > 1e-4F && !must_leave && length(change) < kSuddenChange * graph.size) return;
  const double since = library->interval - matching.wait;
  matching.wait = static_cast<float>(library->interval);
  matching.asked = {static_cast<float>(wanted.x), static_cast<float>(wanted.z)};
  MatchQuery query = query_of(graph, state);
  query.is_urgent = matching.stall > kPatience;
  if (query.is_urgent) matching.stall = 0;
  // At rest its root is kept in place, so no sway of the idle is a reason to leave that.
  const bool is_content = matching.rest >= 1 && !must_leave && query.current && query.is_resting &&
                          query.penalty(*library, query.current->row) < library->features.unit_cost;
  const bool has_jumped = !is_content && search(graph, *library, query, must_leave, state);
  if (!has_jumped && !query.is_urgent && is_stuck(graph, *library, wanted, state)) {
    search(graph, *library, under_way(graph, *library, query, wanted, state), false, state);
  }
  fit_take(graph, *library, query, since, state);
}

bool is_sane(const Matching& matching) noexcept {
  const auto& [x, z] = matching.velocity;
  const auto is_within = [](const std::array<float, 2>& pair, float most) {
    return std::abs(pair[0]) <= most && std::abs(pair[1]) <= most;
  };
  return are_sane({x.value, x.rate, z.value, z.rate, matching.asked[0], matching.asked[1],
                   matching.age, matching.wait, matching.miss, matching.stall, matching.overrun,
                   matching.rest, matching.strayed[0], matching.strayed[1], matching.strayed[2]}) &&
         is_within(matching.haste, 1) && is_within(matching.steering, 100) &&
         is_within(matching.veer, 1);
}

}  // namespace tarsus::detail
