#include "play/graph/root_warp.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/slots.hpp"

// Motion warping of the root. In each update, the error is how far from the mark the rest of the
// clip would leave the character. It makes up the fraction of it that this step is of the way that
// was left, so feet that stand do not slide, and a mark that moves is followed.

namespace tarsus {
namespace detail {
namespace {

using Phase = RootWarp::Phase;

/// A clip that has less of a way to go than this, in metres, has arrived.
constexpr double kArrived = 1e-3;
/// The most that is added to a step, in its own lengths. The rest is spread over the time left.
constexpr double kMostAddedToAStep = 3;

WarpedClip clip_on_the_root(const GraphData& graph, const GraphState& state) {
  for (std::size_t i = state.inner.shot_count; i-- > 0;) {
    const ActiveShot& shot = state.inner.shots[i];
    if (!takes_over(graph, shot) || shot.is_cancelled != 0) continue;
    return {graph.shots[shot.clip].node.leaves.data(), shot.clock,
            -1 - static_cast<std::int32_t>(shot.clip), shot.speed};
  }
  const ActiveState& current = active_states(state, 0).back();
  const Node& node = graph.layers[0].states[current.state].node;
  if (node.wrap != Wrap::kClamp || node.leaves.size() != 1) return {};
  return {node.leaves.data(), current.clock, current.state, value_of(state, node.speed, 1)};
}

/// As a distance of the leaf.
double arrival_of(const Leaf& leaf, const RootWarp& warp) {
  if (warp.arrival < 0) return leaf.range.length;
  return std::clamp(leaf.position(warp.arrival - leaf.range.begin), 0.0, leaf.range.length);
}

Placement travel_between(const GraphData& graph, const Leaf& leaf, double from, double to) {
  const Placement step = leaf.range.travel(leaf.position(from), leaf.position(to));
  return leaf.mirrored ? reflected_step(graph, step) : step;
}

/// Along the path, with a turn counted as the way that it takes a foot.
double way_between(const GraphData& graph, const Leaf& leaf, double from, double to) {
  constexpr int kPieces = 16;
  double way = 0;
  for (int i = 0; i < kPieces; ++i) {
    const Placement step = travel_between(graph, leaf, from + (to - from) * i / kPieces,
                                          from + (to - from) * (i + 1) / kPieces);
    way += length(step.position) + std::abs(step.heading) * graph.size / 4;
  }
  return way;
}

}  // namespace

WarpedClip find_warped_clip(const GraphData& graph, GraphState& state) noexcept {
  RootWarp& warp = state.inner.warp;
  if (!warp.is_on()) return {};
  const WarpedClip clip = clip_on_the_root(graph, state);
  // A mark that is kept for later would bend some other clip by surprise.
  if (clip.leaf == nullptr || (warp.phase != Phase::kWaiting && clip.owner != warp.owner) ||
      distance_at(*clip.leaf, clip.clock) >= arrival_of(*clip.leaf, warp)) {
    if (warp.phase == Phase::kWaiting) {
      warp.phase = clip.leaf == nullptr ? Phase::kNoClip : Phase::kTooLate;
    } else {
      warp = {};
    }
    return {};
  }
  if (warp.phase != Phase::kWaiting) return clip;
  const double now = distance_at(*clip.leaf, clip.clock);
  const double arrival = arrival_of(*clip.leaf, warp);
  warp.owner = clip.owner;
  const bool travels = way_between(graph, *clip.leaf, 0, arrival) > graph.size / 10 &&
                       way_between(graph, *clip.leaf, now, arrival) > kArrived;
  warp.phase = travels ? Phase::kByDistance : Phase::kByTime;
  return clip;
}

double drag_left(const GraphData& graph, const GraphState& state) noexcept {
  // As a fraction of the way that is left. A smaller error does not show in the feet.
  constexpr double kUnseenStretch = 0.05;
  const RootWarp& warp = state.inner.warp;
  if (warp.phase != Phase::kByTime && warp.phase != Phase::kByDistance) return 0;
  const WarpedClip clip = clip_on_the_root(graph, state);
  if (clip.leaf == nullptr || !(clip.speed > 0)) return 0;
  const double arrival = arrival_of(*clip.leaf, warp);
  const double now = std::min(distance_at(*clip.leaf, clip.clock), arrival);
  const Placement miss =
      step_between(state.root * travel_between(graph, *clip.leaf, now, arrival), warp.mark);
  const double error = length(miss.position * Vec3d{1, 0, 1}) +
                       std::abs(wrap_near(miss.heading, 0)) * graph.size / 4;
  if (error < kArrived + kUnseenStretch * way_between(graph, *clip.leaf, now, arrival)) return 0;
  return (arrival - now) / (clip.leaf->speed * clip.speed);
}

void warp_root(const GraphData& graph, const WarpedClip& before, GraphState& state) noexcept {
  RootWarp& warp = state.inner.warp;
  const Leaf& leaf = *before.leaf;
  const double arrival = arrival_of(leaf, warp);
  const double from = distance_at(leaf, before.clock);
  const double now = distance_at(leaf, clip_on_the_root(graph, state).clock);
  const double to = std::clamp(now, std::min(from, arrival), arrival);

  // Where the root would have to be for the rest of the clip to end on the mark.
  const Placement rest = travel_between(graph, leaf, now, arrival);
  Placement& root = state.root;
  const double turn = wrap_near(warp.mark.heading - rest.heading - root.heading, 0);
  const auto goal = [&] { return warp.mark.position - turned(rest.position, root.heading); };

  const bool arrives = arrival - to < 1e-9;
  double fraction = arrives ? 1 : (to - from) / (arrival - from);
  if (warp.phase == Phase::kByDistance && !arrives) {
    const double done = way_between(graph, leaf, from, to);
    const double left = way_between(graph, leaf, to, arrival);
    const double error = length(goal() - root.position) + std::abs(turn) * graph.size / 4;
    // A clip that has little way left would otherwise make up a large error in one jump.
    const double most = error > 0 ? std::max(fraction, kMostAddedToAStep * done / error) : 1;
    fraction = std::min(left < kArrived ? 1 : done / (done + left), most);
    if (left < kArrived) warp.phase = Phase::kByTime;
  }
  root.heading += turn * fraction;
  root.position = lerp(root.position, goal(), fraction);
  if (arrives) warp = {};
}

}  // namespace detail

Result<void> Graph::warp_to(GraphState& state, const std::optional<Mark>& mark) {
  if (mark && (!detail::is_sane(mark->root) || !(mark->time.value_or(0) >= 0)))
    return failure(ErrorCode::kInvalidArgument, "a mark must be finite, and its time not negative");
  state.inner.warp = {};
  if (mark)
    state.inner.warp = {mark->root, std::min(mark->time.value_or(-1), 1e9),
                        detail::Phase::kWaiting};
  return {};
}

}  // namespace tarsus
