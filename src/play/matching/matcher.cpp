#include "play/matching/matcher.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/machine.hpp"
#include "play/matching/wanted_path.hpp"

// Motion matching as it runs (Büttner and Clavet, 2015). Here the clips keep the root.
// What is left between the wanted path and a take's own is made up by playing the take faster or
// slower, which moves no planted foot, and by steering it.

namespace tarsus::detail {
namespace {

/// Seconds. Frames so near to one that plays are no other place.
constexpr double kSamePlace = 0.5;
/// A frame must be better than the current one by this fraction and by this cost to be jumped to.
constexpr double kLoyalty = 0.1;
constexpr double kLeastGain = 0.2;
/// In a library without starts and stops, a change of pose would always cost more than a wrong
/// path. So after a take has missed the path by this many sizes for this many seconds, the pose
/// counts this many times less, and a frame that costs this fraction is taken.
constexpr double kWideMiss = 0.2;
constexpr double kPatience = 0.25;
constexpr std::uint32_t kUrgency = 64;
constexpr double kUrgentGain = 0.6;
/// Seconds in which steering would make up an error, and in which the corrections follow.
constexpr double kSteeringSeconds = 0.35;
constexpr double kFollowingSeconds = 0.08;
/// Radians a second, and radians.
constexpr double kFastestTurn = 5;
constexpr double kMostVeer = 0.3;
/// Seconds for which a take may go too fast before it is slowed further, down to a standstill.
constexpr double kLongestOverrun = 0.7;
/// How far a character at rest may sway, in sizes and in radians.
constexpr double kWidestSway = 0.06;
constexpr double kWidestSwivel = 0.12;
// In the graph's sizes a second.
constexpr double kCreeping = 0.1;
constexpr double kSuddenChange = 0.4;

const MotionLibrary* library_of(const GraphData& graph, const GraphState& state) {
  return graph.layers[0].states[active_states(state, 0).back().state].library.get();
}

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

std::uint32_t distance_between(const QuantizedFeatures& a, const QuantizedFeatures& b,
                               std::size_t first, std::size_t end) {
  int sum = 0;
  for (std::size_t i = first; i < end; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return static_cast<std::uint32_t>(sum);
}

/// Its pose is the query's own.
std::uint32_t cost_of_current(const MotionLibrary& library, const MatchQuery& query,
                              MatchedFrame frame) {
  const std::uint32_t tags = query.penalty(library, frame.row);
  return tags == kNoCost
             ? tags
             : tags + distance_between(library.features_of(frame), query.features, 0, kHipsAt);
}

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

/// The same query, for a character that already faces the wanted way.
MatchQuery after_turning(const MotionLibrary& library, MatchQuery query, double turn) {
  for (Placement& point : query.sought) point = {turned(point.position, -turn)};
  Features features{};
  library.features.put_trajectory(query.sought, features);
  library.features.quantize(features, kHipsAt, query.features);
  return query;
}

void search(const GraphData& graph, const MotionLibrary& library, MatchQuery& query,
            bool must_leave, GraphState& state) {
  const std::span<ActiveState> actives = active_states(state, 0);
  // Going back to a place that is still fading out would flicker.
  std::array<MatchedFrame, kMaxActiveStates> others;
  std::size_t count = 0;
  for (const ActiveState& active : actives) {
    if (active.take != 0 && active.state == actives.back().state)
      others[count++] = frame_of(graph, library, active);
  }
  std::uint32_t bound =
      query.current && !must_leave ? cost_of_current(library, query, *query.current) : kNoCost;
  const bool must = bound == kNoCost;
  if (!must) {
    const double needed = query.is_urgent
                              ? bound * kUrgentGain
                              : bound * (1 - kLoyalty) - kLeastGain * library.features.unit_cost;
    if (needed < 1) return;
    bound = static_cast<std::uint32_t>(needed);
  }
  Match best = best_match(library, query, std::span(others).first(count), bound);
  if (best.cost == kNoCost && query.is_urgent) {
    const double turn = wanted_turn(graph, library, wanted_velocity(graph, library, state), state);
    // Steering makes up a turn that no take has.
    best = best_match(library, after_turning(library, query, turn), std::span(others).first(count),
                      bound);
  }
  // A small library may have no other place, and tags may leave none at all.
  if (must && best.cost == kNoCost) best = best_match(library, query, {}, bound);
  if (best.cost == kNoCost && (must_leave || !query.current)) {
    query.restricted = 0;
    best = best_match(library, query, {}, bound);
  }
  if (best.cost == kNoCost) return;
  const auto take = static_cast<std::uint16_t>(library.take_of(best.frame) + 1);
  const StateClock clock{0, library.seconds_of(best.frame)};
  if (query.current) {
    jump_to_take(graph, take, clock, library.seconds, must, state);
  } else {
    actives.back().take = take;
    actives.back().clock = clock;
  }
}

/// Sets what the corrections head for, `seconds` after it last did.
void fit_take(const GraphData& graph, const MotionLibrary& library, const MatchQuery& query,
              double seconds, GraphState& state) {
  const Trajectory& wanted = query.wanted;
  const ActiveState& current = active_states(state, 0).back();
  const Leaf& leaf = graph.layers[0].playing(current).node.leaves[0];
  Trajectory own = trajectory_of(leaf, distance_at(leaf, current.clock));
  for (Placement& point : own) point = leaf.mirrored ? reflected_step(graph, point) : point;

  // A take that stands, or one that should, is left as it is.
  const double speed = length(own[0].position) / kPathStep / graph.size;
  const double asked = length(wanted[0].position) / kPathStep / graph.size;
  const double going =
      std::min(length(own[1].position), length(wanted[1].position)) / (2 * kPathStep * graph.size);
  Matching& matching = state.inner.matching;
  const auto last_speed = [&](const Trajectory& way) {
    return length(way[2].position - way[1].position) / kPathStep / graph.size;
  };
  const bool overruns = std::min(speed, last_speed(own)) * kSlowestTake >
                        std::max(asked, last_speed(wanted)) + 4 * kStillTake;
  const bool creeps =
      length(query.sought[2].position) * (kSlowestTake + 0.1) > length(wanted[2].position);
  matching.overrun = static_cast<float>(
      std::clamp(matching.overrun + (overruns ? seconds : -3 * seconds), 0.0, 2 * kLongestOverrun));
  const double braking = creeps ? smoothstep(speed / kCreeping - 1)
                                : smoothstep(2 * (matching.overrun / kLongestOverrun - 1));
  const double grip = std::max(smoothstep(going / 0.15 - 0.3), creeps ? braking : 0);
  const double still = kStillTake * (1 - braking) + 1e-4;
  const double ratio =
      std::clamp((asked + still) / (speed + still), kSlowestTake * (1 - braking), kFastestTake);
  matching.haste[1] = static_cast<float>(std::max(grip, braking) * (ratio - 1));

  const double astray =
      angle_between(own[0].position + own[1].position, wanted[0].position + wanted[1].position);
  const bool is_facing = !library.facing.empty() && level_of(state, library.facing) != Vec3d{};
  const double askew = std::remainder(wanted[1].heading - own[1].heading, 2 * kPi);
  // A take that goes another way altogether is about to turn, or to be left.
  const double along = grip * smoothstep(2 - std::abs(astray));
  // A take that does not turn far enough is turned.
  const double forced =
      is_facing ? 1 : smoothstep(asked / 0.1 - 1) * smoothstep(2 * std::abs(askew) - 1.5);
  // Where no take goes the wanted way with the wanted facing, it is the facing that gives.
  const double given =
      is_facing ? along * (std::clamp(askew, astray - kMostVeer, astray + kMostVeer) - askew) : 0;
  const double error = along * astray * (1 - forced) + askew * forced + given;
  matching.steering[1] =
      static_cast<float>(std::clamp(error / kSteeringSeconds, -kFastestTurn, kFastestTurn));
  matching.veer[1] =
      static_cast<float>(is_facing ? along * std::clamp(astray, -kMostVeer, kMostVeer) : 0);

  const Vec3d end = turned(own[2].position, along * astray);
  double miss = length(end - query.sought[2].position);
  if (!creeps)
    miss = std::min(
        miss, length(end * std::max(1.0 + matching.haste[1], kSlowestTake) - wanted[2].position));
  const double oddness =
      query.oddness(library, frame_of(graph, library, current).row) / library.features.unit_cost;
  const bool stalls = (miss > kWideMiss * graph.size && miss > 0.9 * matching.miss) ||
                      oddness > (matching.rest > 0 ? 1 : 4);
  matching.stall = stalls ? static_cast<float>(matching.stall + seconds) : 0;
  matching.miss = static_cast<float>(miss);

  // Takes that are looped to stand would otherwise carry it off, a little with each lap.
  const bool may_rest = length(wanted[2].position) < kStillTake * graph.size &&
                        state.inner.pace.is_driven == 0 &&
                        std::abs(wanted[2].heading) < 2 * kWidestSwivel;
  const bool has_stopped = speed * (1 + matching.haste[0]) < kCreeping || matching.rest > 0;
  matching.rest =
      may_rest && has_stopped ? std::min(matching.rest + static_cast<float>(seconds), 1.0F) : 0;
  if (matching.rest < 1) matching.strayed = {};
  if (!library.stands && matching.rest > 0.5F && oddness < 1) matching.haste[1] = -1;
}

void follow_corrections(double seconds, Matching& matching) {
  const auto fraction = static_cast<float>(seconds / (seconds + kFollowingSeconds));
  for (std::array<float, 2>* correction : {&matching.haste, &matching.steering, &matching.veer}) {
    auto& [value, goal] = *correction;
    value = std::abs(goal - value) < 1e-5F ? goal : value + (goal - value) * fraction;
  }
}

void read_tags(const MotionLibrary& library, const GraphState& state, MatchQuery& query) {
  std::size_t bit = 0;
  for (const int parameter : library.only) {
    query.restricted |= static_cast<std::uint8_t>(1U << bit);
    query.required |=
        static_cast<std::uint8_t>((value_of(state, parameter, 0) >= 0.5F ? 1U : 0U) << bit++);
  }
  query.asked = query.required;
  for (const int parameter : library.favour) {
    if (value_of(state, parameter, 0) > 0) query.asked |= static_cast<std::uint8_t>(1U << bit);
    query.penalties[bit++] = static_cast<std::uint32_t>(
        std::clamp(value_of(state, parameter, 0) * library.features.unit_cost, 0.0, 1e8));
  }
}

}  // namespace

std::uint32_t MatchQuery::oddness(const MotionLibrary& library, std::uint32_t row) const noexcept {
  if (!library.tags.empty() && (library.tags[row] & asked) != 0) return 0;
  return static_cast<std::uint32_t>(library.oddness[row] * library.features.unit_cost) /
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
  Features features = set.means;
  query.sought = query.wanted;
  const double scale = scale_to_gait(graph, library, state, query);
  for (Placement& point : query.sought) point.position *= scale;
  set.put_trajectory(query.sought, features);
  if (const ActiveState& current = active_states(state, 0).back(); current.take != 0) {
    query.current = frame_of(graph, library, current);
    query.features = library.features_of(*query.current);
    set.quantize(features, kHipsAt, query.features);
  } else {
    // With no frame to go on from, the pose is the mean one, moving as the root does.
    const auto& [x, z] = state.inner.matching.velocity;
    const Vec3d velocity = turned({x.value, 0, z.value}, -state.root.heading);
    for (std::size_t at = kHipsAt; at < set.width(); at += 6)
      set.put_vector(at, velocity, features);
    set.quantize(features, set.width(), query.features);
  }
  return query;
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
  search(graph, *library, query, must_leave, state);
  fit_take(graph, *library, query, since, state);
}

Placement steered(const Placement& step, double seconds, double size, GraphState& state) noexcept {
  Matching& matching = state.inner.matching;
  const double yaw = matching.steering[0] * seconds;
  const Placement own{turned(step.position, matching.veer[0] + yaw / 2), step.heading + yaw};
  if (matching.rest < 1) return own;
  auto& [x, z, turn] = matching.strayed;
  const Vec3d before{x, 0, z};
  Vec3d after = before + turned(own.position * Vec3d{1, 0, 1}, turn);
  after *= std::min(kWidestSway * size / std::max(length(after), 1e-9), 1.0);
  const double heading = std::clamp(turn + own.heading, -kWidestSwivel, kWidestSwivel);
  const Placement kept{turned(after - before, -turn) + Vec3d{0, own.position.y, 0}, heading - turn};
  matching.strayed = {static_cast<float>(after.x), static_cast<float>(after.z),
                      static_cast<float>(heading)};
  return kept;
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
