#include "play/stages/root.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/stages/run.hpp"

// A game says that it owns the root with move_to(). One that only assigns to root() is understood
// too: a height that it keeps changing is its own, and one that it leaves alone is the ground's.

namespace tarsus {
namespace detail {
namespace {

constexpr Vec3d kLevel{1, 0, 1};

// Lengths are fractions of the graph's size, which is about a leg.
/// A root that moves further than the first, and the second for each second, was put there.
constexpr double kTeleport = 0.5;
constexpr double kFastest = 50;
/// A root this near the ground is on it.
constexpr double kTouching = 0.01;
/// A capsule's skin keeps a root less far above the ground, and it rises less in a second.
constexpr double kHovering = 0.12;
constexpr double kLeaping = 1.5;
/// How far from its middle a capsule can rest on the edge of a step.
constexpr double kCapsuleRadius = 0.4;
/// Ground that drops further under a root that the game steers is a ledge.
constexpr double kLedge = 0.6;
/// A root whose upward speed drops by more in a second is falling.
constexpr double kFalling = 4;
/// Seconds: longer than a step of a game's physics.
constexpr double kAloft = 0.1;

std::optional<Ground> ground_under(GroundQuery ground, Vec3d point) {
  const std::optional<Ground> hit = ground ? ground(point) : std::nullopt;
  return hit && std::isfinite(hit->height) ? hit : std::nullopt;
}

/// On turning ground a point moves along the chord of its circle.
Placement carry_of(const Ground& under, double seconds) {
  const double yaw = under.angular_velocity.y * seconds;
  const Vec3d shift = under.velocity * seconds;
  if (!are_sane({yaw, length(shift)})) return {};
  return {yaw == 0 ? shift : turned(shift, yaw / 2) * (2 * sin(yaw / 2) / yaw), yaw};
}

/// Above the highest ground that a capsule there could rest on.
double clearance_of(const GraphData& graph, GroundQuery ground, const Ground& under,
                    const RootState& state, const Placement& root) {
  double highest = under.height;
  if (state.is_airborne != 0 || root.position.y - highest <= kTouching * graph.size)
    return root.position.y - highest;
  const Vec3d moving = state.velocity * kLevel;
  const Vec3d along = moving == Vec3d{} ? turned({0, 0, 1}, root.heading) : normalized(moving);
  for (const double side : {-kCapsuleRadius, kCapsuleRadius}) {
    const std::optional<Ground> near =
        ground_under(ground, root.position + along * (side * graph.size));
    // A wall beside it holds nothing up.
    if (near && near->height < root.position.y + kCapsuleRadius * graph.size)
      highest = std::max(highest, near->height);
  }
  return root.position.y - highest;
}

bool is_off_the_ground(const GraphData& graph, double clearance, const RootState& state) {
  if (clearance <= kTouching * graph.size) return false;
  if (clearance > kHovering * graph.size) return true;
  const double rising = state.velocity.y / graph.size;
  return state.is_airborne != 0 ? std::abs(rising) > kHovering : rising > kLeaping;
}

/// Returns whether the height is not the ground's to say.
bool settle_height(const GraphData& graph, const RootMove& move, const Ground& under,
                   RootState& state, Placement& root) {
  if (state.is_driven != 0 || move.is_warped) return true;
  const bool leaves_a_ledge = move.is_steered && state.is_airborne == 0 &&
                              state.last.position.y - under.height > kLedge * graph.size;
  const bool is_held =
      !move.is_teleported && (move.is_lifted || leaves_a_ledge || state.motion.position.y != 0);
  state.aloft = is_held ? kAloft : (state.is_airborne != 0 ? state.aloft - move.seconds : 0);
  if (move.is_teleported) state.aloft = 0;
  root.position.y = state.aloft > 0 ? std::max(root.position.y, under.height) : under.height;
  return state.aloft > 0;
}

/// With no ground to ask, a root is in the air while it falls freely. A lift does not speed up so.
bool falls_freely(const GraphData& graph, double rising_before, double seconds, RootState& state) {
  const bool falls =
      state.velocity.y != 0 && state.velocity.y - rising_before < -kFalling * graph.size * seconds;
  const bool has_landed = state.velocity.y == 0 && rising_before < 0 && seconds > kAloft / 8;
  state.aloft =
      falls ? kAloft / 2 : (has_landed ? 0 : std::clamp(state.aloft - seconds, 0.0, kAloft));
  return state.aloft > 0;
}

}  // namespace

RootMove begin_move(const GraphData& graph, double seconds, GroundQuery ground, RootState& state,
                    GraphState& source) {
  if (!is_sane(state.driven) || !is_sane(state.carried) || !are_sane({length(state.velocity)}))
    state = {};
  const Vec3d given = state.is_driven != 0 ? state.driven.position : source.root.position;
  const Vec3d moved = given - state.last.position;
  // A game that does not read the root back goes on from the height that it gave.
  const double risen = std::min(std::abs(moved.y), std::abs(given.y - state.given_height));
  const bool has_jumped =
      !(length(moved * kLevel) + risen < graph.size * (kTeleport + kFastest * seconds));
  RootMove move{.seconds = seconds,
                .is_teleported = std::exchange(state.has_begun, 1) == 0 || has_jumped,
                .is_steered = moved * kLevel != Vec3d{},
                .is_lifted = risen != 0,
                .is_warped = source.inner.warp.is_on()};
  state.given_height = given.y;

  if (move.is_teleported) {
    state.is_teleported = 1;
    state.velocity = {};
  } else if (const auto under = state.is_airborne != 0
                                    ? std::nullopt
                                    : ground_under(ground, state.last.position)) {
    const Placement carry = carry_of(*under, seconds);
    move.carried = carry.position;
    state.carried = {state.carried.position + carry.position,
                     state.carried.heading + carry.heading};
    source.root = {source.root.position + carry.position * kLevel,
                   source.root.heading + carry.heading};
  }

  if (seconds == 0) return move;
  Pace& pace = source.inner.pace;
  // One that is steered is moved by its clips too, so its velocity is known only afterwards.
  const Vec3d velocity = state.is_driven != 0 ? (moved - move.carried) / seconds : state.velocity;
  const double heading = state.is_driven != 0 ? state.driven.heading : source.root.heading;
  if (move.is_teleported) {
    pace.is_driven = 0;
  } else {
    pace.is_driven = state.is_driven != 0 || move.is_steered ? 1 : 0;
    pace.velocity = cast<float>(turned(velocity * kLevel, -heading));
  }
  return move;
}

void end_move(const GraphData& graph, const RootMove& move, GroundQuery ground, RootState& state,
              GraphState& source) {
  Placement& root = source.root;
  if (state.is_driven != 0) root = state.driven;
  const std::optional<Ground> under = ground_under(ground, root.position);
  const bool is_free =
      under ? settle_height(graph, move, *under, state, root)
            : ground && (state.is_driven != 0 || move.is_lifted || state.is_airborne != 0);
  const double rising_before = state.velocity.y;
  if (!move.is_teleported && move.seconds > 0)
    state.velocity = (root.position - state.last.position - move.carried) / move.seconds;
  const bool is_airborne =
      !ground ? falls_freely(graph, rising_before, move.seconds, state)
              : is_free &&
                    (!under || is_off_the_ground(
                                   graph, clearance_of(graph, ground, *under, state, root), state));
  state.is_airborne = is_airborne ? 1 : 0;
  state.is_driven = 0;
  state.last = root;
}

Footing take_footing(RootState& state) noexcept {
  return {state.velocity, std::exchange(state.carried, {}), state.is_airborne != 0,
          std::exchange(state.is_teleported, 0) != 0};
}

}  // namespace detail

Result<void> Stages::move_to(CharacterState& state, const Placement& root) const {
  if (!detail::is_sane(root))
    return failure(ErrorCode::kInvalidArgument, "the root must be finite");
  detail::RootState& own = detail::common_of(state).root;
  own.driven = root;
  own.is_driven = 1;
  return {};
}

Result<void> Stages::teleport(CharacterState& state, const Placement& root) const {
  if (!detail::is_sane(root))
    return failure(ErrorCode::kInvalidArgument, "the root must be finite");
  state.graph.root = root;
  detail::common_of(state).root = {};
  return {};
}

Placement Stages::root_motion(const CharacterState& state) const noexcept {
  return detail::common_of(state).root.motion;
}

bool Stages::is_airborne(const CharacterState& state) const noexcept {
  return detail::common_of(state).root.is_airborne != 0;
}

}  // namespace tarsus
