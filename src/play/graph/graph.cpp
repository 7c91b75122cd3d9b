#include "tarsus/play/graph.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/event_queue.hpp"
#include "play/graph/machine.hpp"
#include "play/graph/windows.hpp"
#include "play/names.hpp"

namespace tarsus {
namespace {

std::size_t track_room(const detail::GraphData& graph) {
  std::size_t most = 0;
  for (const detail::NamedClip& named : graph.clips)
    most = std::max(most, named.clip.source().track_count());
  return graph.track_names.size() + most;
}

}  // namespace

GraphScratch::GraphScratch(const Graph& graph, Allocator* allocator)
    : poses_{Pose(graph.skeleton(), allocator), Pose(graph.skeleton(), allocator),
             Pose(graph.skeleton(), allocator)},
      foreign_(allocator),
      mask_(graph.skeleton(), 0, allocator),
      tracks_(track_room(detail::GraphAccess::data(graph)), allocator) {
  for (const Skeleton& skeleton : detail::GraphAccess::data(graph).foreign)
    foreign_.emplace_back(skeleton, allocator);
}

Result<int> detail::clip_by_name(const GraphData& graph, std::string_view name) {
  for (const bool by_full_name : {false, true}) {
    for (int i = 0; i < std::ssize(graph.clips); ++i) {
      const NamedClip& named = graph.clips[i];
      if (name != (by_full_name ? named.full_name : named.clip.source().name())) continue;
      if (by_full_name || !named.is_ambiguous) return i;
      return failure(ErrorCode::kBadInput,
                     "several archives have a clip named '" + std::string(name) +
                         "'; put the archive's number before it, as in '" + named.full_name + "'");
    }
  }
  Result<int> index = index_by_name(graph.clips, &NamedClip::name, name, "clip");
  // What three.js calls a clip that its file leaves without a name.
  constexpr std::string_view kUnnamed = "animation_";
  const std::string_view number = name.substr(std::min(kUnnamed.size(), name.size()));
  if (!name.starts_with(kUnnamed) || number.empty() ||
      number.find_first_not_of("0123456789") != std::string_view::npos)
    return index;
  const Result<int> own = clip_by_name(graph, "clip_" + std::string(number));
  return own ? own : index;
}

Graph::Graph(std::shared_ptr<const detail::GraphData> data) noexcept : data_(std::move(data)) {}

const Archive& Graph::archive() const noexcept { return data_->archive; }

std::span<const std::string> Graph::track_names() const noexcept { return data_->track_names; }

std::span<const std::string> Graph::warnings() const noexcept { return data_->warnings; }

GraphState Graph::start() const noexcept {
  GraphState state;
  state.inner.graph = data_->fingerprint;
  state.inner.version = detail::kStateVersion;
  for (std::size_t layer = 0; layer < data_->layers.size(); ++layer) {
    state.inner.actives[state.inner.active_count++].layer = static_cast<std::uint8_t>(layer);
  }
  for (std::size_t i = 0; i < data_->parameters.size(); ++i) {
    state.inner.parameters[i].fill(data_->parameters[i].value);
  }
  return state;
}

std::span<const GraphParameter> Graph::parameters() const noexcept { return data_->parameters; }

Result<ParameterId> Graph::parameter(std::string_view name) const {
  return detail::index_by_name(data_->parameters, &GraphParameter::name, name,
                               "parameter of the graph")
      .map([](int index) { return static_cast<ParameterId>(index); });
}

std::optional<ParameterId> Graph::find_parameter(std::string_view name) const noexcept {
  const auto found = std::ranges::find(data_->parameters, name, &GraphParameter::name);
  if (found == data_->parameters.end()) return std::nullopt;
  return static_cast<ParameterId>(found - data_->parameters.begin());
}

void Graph::set(GraphState& state, ParameterId parameter, float value) const noexcept {
  if (!std::isfinite(value)) return;
  const auto index = static_cast<std::size_t>(parameter);
  auto& [now, goal] = state.inner.parameters[index];
  const GraphParameter& kind = data_->parameters[index];
  if (kind.wait > 0 && value == 0) return;
  goal = kind.is_trigger ? kind.wait : value;
  if (kind.smoothing == 0) now = value;
}

bool Graph::set(GraphState& state, std::string_view parameter, float value) const noexcept {
  const std::optional<ParameterId> found = find_parameter(parameter);
  if (found) set(state, *found, value);
  return found.has_value();
}

float Graph::get(const GraphState& state, ParameterId parameter) const noexcept {
  return detail::value_of(state, static_cast<int>(parameter), 0);
}

std::size_t Graph::layer_count() const noexcept { return data_->layers.size(); }

std::span<const std::string> Graph::state_names(std::size_t layer) const noexcept {
  return data_->layers[layer].state_names;
}

std::size_t Graph::state_index(const GraphState& state, std::size_t layer) const noexcept {
  return detail::active_states(state, layer).back().state;
}

std::string_view Graph::state_name(const GraphState& state, std::size_t layer) const noexcept {
  return state_names(layer)[state_index(state, layer)];
}

Result<void> Graph::enter(GraphState& state, std::string_view name, const Entrance& how) const {
  if (Result<void> free = detail::check_not_busy(state); !free) return free;
  return detail::enter_by_name(*data_, name, how, state).map([](const detail::TakenTransition&) {});
}

void Graph::close_windows(GraphState& state, EventSink on_event) const {
  detail::close_windows(*data_, state.inner.windows, on_event, state);
}

}  // namespace tarsus
