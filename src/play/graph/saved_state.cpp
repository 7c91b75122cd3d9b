#include "play/graph/saved_state.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "play/graph/slots.hpp"
#include "play/graph/weight_smoothing.hpp"
#include "play/graph/windows.hpp"
#include "play/matching/matcher.hpp"

// States that come from elsewhere: bytes of this version or the first, and instances of a graph
// that has since been changed.

namespace tarsus {
namespace detail {
namespace {

/// A GraphState of version 1.
struct FirstState {
  struct Active {
    double phase;
    double seconds;
    float lag_phase;
    float lag_seconds;
    float age;
    std::uint8_t layer;
    std::uint8_t state;
    /// 1 more than the index of the transition that is fading it in, or 0.
    std::uint8_t transition;
    std::uint8_t leader;
  };

  Placement root;
  std::uint32_t graph = 0;
  std::uint32_t active_count = 0;
  std::array<Active, 12> actives{};
  std::array<std::array<float, 2>, 32> parameters{};
};

static_assert(sizeof(FirstState) == 680);

std::optional<GraphState> migrated(const GraphData& graph, const FirstState& old) {
  if (old.active_count > old.actives.size()) return std::nullopt;
  GraphState state{old.root};
  state.inner.graph = old.graph;
  state.inner.version = kStateVersion;
  state.inner.parameters = old.parameters;
  for (const FirstState::Active& was : std::span(old.actives).first(old.active_count)) {
    if (was.layer >= graph.layers.size() ||
        was.transition > graph.layers[was.layer].transitions.size())
      return std::nullopt;
    ActiveState& active =
        state.inner.actives[state.inner.active_count++] = {.clock = {was.phase, was.seconds},
                                                           .lag_phase = was.lag_phase,
                                                           .lag_seconds = was.lag_seconds,
                                                           .age = was.age,
                                                           .layer = was.layer,
                                                           .state = was.state,
                                                           .leader = was.leader};
    if (was.transition == 0) continue;
    const Transition& transition = graph.layers[was.layer].transitions[was.transition - 1];
    active.fade_seconds = static_cast<float>(transition.entrance.seconds);
    active.fade = transition.entrance.inertial ? FadeKind::kInertial : FadeKind::kSmooth;
    active.is_uninterruptible = static_cast<std::uint8_t>(!transition.interruptible);
  }
  return state;
}

bool is_playable(const Layer& layer, const ActiveState& active, bool is_oldest) {
  return active.state < layer.states.size() && active.queued <= layer.transitions.size() &&
         active.take <= layer.states[active.state].takes.size() &&
         active.leader <= std::max<std::size_t>(layer.states[active.state].node.leaves.size(), 1) &&
         active.age >= 0 && active.fade <= FadeKind::kInertial && active.fade_seconds >= 0 &&
         (!is_oldest || (active.fade_seconds == 0 && active.is_uninterruptible == 0)) &&
         are_sane({active.clock.phase, active.clock.seconds, active.lag_phase, active.lag_seconds,
                   active.age, active.fade_seconds});
}

bool is_playable(const GraphData& graph, const ActiveShot& shot) {
  const bool has_slot =
      shot.slot >= 0
          ? std::cmp_less_equal(shot.slot, graph.archive.skeleton().joint_count())
          : std::cmp_less(-1 - shot.slot, graph.layers.size()) && graph.layers[-1 - shot.slot].mask;
  return shot.clip < graph.shots.size() && has_slot && shot.leader <= 1 && shot.speed >= 0.0009F &&
         shot.speed <= 1000 &&
         are_sane({shot.clock.phase, shot.clock.seconds, shot.age, shot.left, shot.fade_in,
                   shot.fade_out});
}

bool has_playable_layers(const GraphData& graph, const GraphState& state) {
  if (state.inner.active_count > kMaxActiveStates) return false;
  std::size_t layers = 0;
  for (const ActiveState& active : std::span(state.inner.actives).first(state.inner.active_count)) {
    const bool is_oldest = active.layer == layers;
    if (is_oldest) ++layers;
    if (active.layer + 1U != layers || layers > graph.layers.size() ||
        !is_playable(graph.layers[active.layer], active, is_oldest))
      return false;
  }
  return layers == graph.layers.size();
}

bool is_playable(const GraphData& graph, const GraphState& state) {
  const auto are_finite = [](const auto& numbers) {
    return std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); });
  };
  const RootWarp& warp = state.inner.warp;
  return has_playable_layers(graph, state) && state.inner.is_busy == 0 &&
         state.inner.shot_count <= kMaxOneShots &&
         std::ranges::all_of(active_shots(state),
                             [&](const ActiveShot& shot) { return is_playable(graph, shot); }) &&
         std::ranges::all_of(
             state.inner.blends,
             [&](const SmoothedBlend& blend) { return fits_graph(graph, blend); }) &&
         std::ranges::all_of(state.inner.parameters, are_finite) &&
         std::ranges::all_of(state.inner.machine_ages, are_finite) && is_sane(state.root) &&
         is_sane(warp.mark) && are_sane({warp.arrival}) &&
         warp.phase <= RootWarp::Phase::kTooLate && is_sane(state.inner.pace) &&
         is_sane(state.inner.matching);
}

/// The layer of `from` that goes on as this one of `to`: by its name, or else by its place.
const Layer* earlier_layer(const GraphData& from, const GraphData& to, std::size_t index) {
  const std::string& name = to.layers[index].name;
  const auto named = std::ranges::find(from.layers, name, &Layer::name);
  if (!name.empty() && named != from.layers.end()) return &*named;
  return index < from.layers.size() ? &from.layers[index] : nullptr;
}

/// The current state goes on by itself, and a fade that is under way is cut.
ActiveState adopted(const Layer& from, const ActiveState& was, const Layer& to) {
  const auto found = std::ranges::find(to.state_names, from.state_names[was.state]);
  if (found == to.state_names.end()) return {};
  const auto index = static_cast<std::uint8_t>(found - to.state_names.begin());
  const std::size_t leaves = to.states[index].node.leaves.size();
  return {.clock = was.clock,
          .age = was.age,
          .state = index,
          .leader = was.leader > leaves ? std::uint8_t{1} : was.leader};
}

void adopt_shots(const GraphData& from, const GraphState& old, const GraphData& to,
                 GraphState& state) {
  for (ActiveShot shot : active_shots(old)) {
    const Result<int> clip = clip_by_name(to, from.clips[shot.clip].name());
    const Result<std::int32_t> slot = slot_by_name(to, name_of_slot(from, shot.slot));
    if (!clip || !slot) continue;
    shot.clip = static_cast<std::uint32_t>(*clip);
    shot.slot = *slot;
    state.inner.shots[state.inner.shot_count++] = shot;
  }
}

void adopt_windows(const GraphData& from, GraphState old, const GraphData& to, EventSink on_event,
                   GraphState& state) {
  for (std::size_t i = 0; i < from.windows.size(); ++i) {
    const auto same = std::ranges::find_if(to.windows, [&](const EventWindow& window) {
      return window.closes.name == from.windows[i].closes.name;
    });
    if (same == to.windows.end()) {
      close_windows(from, 1ULL << i, on_event, old);
    } else {
      state.inner.windows |= (old.inner.windows >> i & 1) << (same - to.windows.begin());
    }
  }
}

}  // namespace

std::size_t saved_graph_size(Bytes bytes) noexcept {
  constexpr std::size_t kVersionAt = offsetof(FirstState, active_count);
  if (bytes.size() < sizeof(FirstState)) return 0;
  if (bytes[kVersionAt] != std::byte{kStateVersion}) return sizeof(FirstState);
  return bytes.size() < sizeof(GraphState) ? 0 : sizeof(GraphState);
}

}  // namespace detail

Result<GraphState> Graph::restore(Bytes bytes) const {
  if (bytes.empty() || bytes.size() != detail::saved_graph_size(bytes)) {
    return failure(ErrorCode::kBadInput, "the saved state has " + std::to_string(bytes.size()) +
                                             " bytes, but should have " +
                                             std::to_string(sizeof(GraphState)));
  }
  if (detail::plain_from<std::uint32_t>(bytes.subspan(sizeof(Placement))) != data_->fingerprint) {
    return failure(ErrorCode::kBadInput,
                   "the state was saved from a graph with other parameters, states or transitions");
  }
  const std::optional<GraphState> state =
      bytes.size() == sizeof(GraphState)
          ? detail::plain_from<GraphState>(bytes)
          : detail::migrated(*data_, detail::plain_from<detail::FirstState>(bytes));
  if (!state || !detail::is_playable(*data_, *state)) return detail::damaged_state();
  return *state;
}

void Graph::roll_back(GraphState& state, const GraphState& saved) noexcept {
  const std::uint64_t heard = state.inner.windows;
  state = saved;
  state.inner.windows = heard;
}

GraphState Graph::adopt(const Graph& from, const GraphState& state, EventSink on_event) const {
  const detail::GraphData& before = *from.data_;
  GraphState next = start();
  next.root = state.root;
  next.inner.pace = state.inner.pace;
  next.inner.matching = state.inner.matching;
  next.inner.is_cut = 1;
  if (state.inner.warp.is_on()) {
    next.inner.warp = state.inner.warp;
    next.inner.warp.phase = detail::RootWarp::Phase::kWaiting;
  }
  for (std::size_t i = 0; i < before.parameters.size(); ++i) {
    const std::optional<ParameterId> same = find_parameter(before.parameters[i].name);
    if (!same || data_->parameters[static_cast<std::size_t>(*same)].is_trigger !=
                     before.parameters[i].is_trigger)
      continue;
    next.inner.parameters[static_cast<std::size_t>(*same)] = state.inner.parameters[i];
  }
  for (std::size_t i = 0; i < data_->layers.size(); ++i) {
    const detail::Layer* const earlier = detail::earlier_layer(before, *data_, i);
    if (earlier == nullptr) continue;
    const auto place = static_cast<std::size_t>(earlier - before.layers.data());
    next.inner.actives[i] =
        detail::adopted(*earlier, detail::active_states(state, place).back(), data_->layers[i]);
    next.inner.actives[i].layer = static_cast<std::uint8_t>(i);
    if (next.inner.actives[i].age > 0) next.inner.machine_ages[i] = state.inner.machine_ages[place];
  }
  detail::adopt_shots(before, state, *data_, next);
  detail::adopt_windows(before, state, *data_, on_event, next);
  return next;
}

}  // namespace tarsus
