#include "play/matching/fit_take.hpp"

#include <algorithm>
#include <cmath>

#include "play/matching/wanted_path.hpp"

namespace tarsus::detail {
namespace {

/// In sizes. A take whose path ends so far from the wanted one is stalling.
constexpr double kWideMiss = 0.2;
/// Seconds in which steering would make up an error, and in which the corrections follow.
constexpr double kSteeringSeconds = 0.35;
constexpr double kFollowingSeconds = 0.08;
/// Radians a second, and radians.
constexpr double kFastestTurn = 5;
constexpr double kMostVeer = 0.3;
/// Seconds for which a take may go too fast before it is slowed further, down to a standstill.
constexpr double kLongestOverrun = 0.7;
/// How far a character at rest may sway, in sizes.
constexpr double kWidestSway = 0.06;

}  // namespace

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
  // On the spot, a turn that is only to come later may be put off for ever.
  const std::size_t ahead = going < kCreeping && is_facing ? 0 : 1;
  const double askew = std::remainder(wanted[ahead].heading - own[ahead].heading, 2 * kPi);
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
  const std::uint32_t row = frame_of(graph, library, current).row;
  const double oddness = query.oddness(library, row) / library.features.unit_cost;
  const bool stalls = (miss > kWideMiss * graph.size && miss > 0.9 * matching.miss) ||
                      oddness > (matching.rest > 0 ? 1 : 4);
  matching.stall = stalls ? static_cast<float>(matching.stall + seconds) : 0;
  matching.miss = static_cast<float>(miss);

  // Takes that are looped to stand would otherwise carry it off, a little with each lap.
  const bool may_rest = is_at_rest(graph, wanted) && state.inner.pace.is_driven == 0;
  const bool has_stopped = speed * (1 + matching.haste[0]) < kCreeping || matching.rest > 0;
  matching.rest =
      may_rest && has_stopped ? std::min(matching.rest + static_cast<float>(seconds), 1.0F) : 0;
  if (matching.rest < 1) matching.strayed = {};
  if (matching.rest > 0.5F && library.is_idle[row]) matching.haste[1] = 0;
  if (matching.rest > 0.5F && !library.stands && oddness < 1) matching.haste[1] = -1;
}

void follow_corrections(double seconds, Matching& matching) {
  const auto fraction = static_cast<float>(seconds / (seconds + kFollowingSeconds));
  for (std::array<float, 2>* correction : {&matching.haste, &matching.steering, &matching.veer}) {
    auto& [value, goal] = *correction;
    value = std::abs(goal - value) < 1e-5F ? goal : value + (goal - value) * fraction;
  }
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

}  // namespace tarsus::detail
