#include "tarsus/play/graph.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/graph/graph_data.hpp"
#include "play/names.hpp"

namespace tarsus {
namespace {

std::size_t track_room(const detail::GraphData& graph) {
  std::size_t most = 0;
  for (const Clip& clip : graph.archive.clips()) most = std::max(most, clip.track_count());
  return graph.track_names.size() + most;
}

bool is_playable(const detail::Layer& layer, const detail::ActiveState& active, bool is_oldest) {
  return active.state < layer.nodes.size() &&
         active.transition <= (is_oldest ? 0 : layer.transitions.size()) &&
         active.leader <= std::max<std::size_t>(layer.nodes[active.state].leaves.size(), 1) &&
         active.age >= 0 &&
         detail::are_sane({active.clock.phase, active.clock.seconds, active.lag_phase,
                           active.lag_seconds, active.age});
}

bool is_playable(const detail::GraphData& graph, const GraphState& state) {
  if (state.inner.active_count > detail::kMaxActiveStates) return false;
  std::size_t layers = 0;
  for (const detail::ActiveState& active :
       std::span(state.inner.actives).first(state.inner.active_count)) {
    const bool is_oldest = active.layer == layers;
    if (is_oldest) ++layers;
    if (active.layer + 1U != layers || layers > graph.layers.size() ||
        !is_playable(graph.layers[active.layer], active, is_oldest))
      return false;
  }
  const auto is_finite = [](std::array<float, 2> pair) {
    return std::isfinite(pair[0]) && std::isfinite(pair[1]);
  };
  const auto& [position, heading] = state.root;
  return layers == graph.layers.size() && std::ranges::all_of(state.inner.parameters, is_finite) &&
         detail::are_sane({position.x, position.y, position.z, heading});
}

}  // namespace

GraphScratch::GraphScratch(const Graph& graph, Allocator* allocator)
    : poses_{Pose(graph.skeleton(), allocator), Pose(graph.skeleton(), allocator),
             Pose(graph.skeleton(), allocator)},
      tracks_(track_room(detail::GraphAccess::data(graph)), allocator) {}

Graph::Graph(std::shared_ptr<const detail::GraphData> data) noexcept : data_(std::move(data)) {}

const Archive& Graph::archive() const noexcept { return data_->archive; }

std::span<const std::string> Graph::track_names() const noexcept { return data_->track_names; }

GraphState Graph::start() const noexcept {
  GraphState state;
  state.inner.graph = data_->fingerprint;
  for (std::size_t layer = 0; layer < data_->layers.size(); ++layer) {
    state.inner.actives[state.inner.active_count++].layer = static_cast<std::uint8_t>(layer);
  }
  for (std::size_t i = 0; i < data_->parameters.size(); ++i) {
    state.inner.parameters[i].fill(data_->parameters[i].value);
  }
  return state;
}

Result<GraphState> Graph::restore(Bytes bytes) const {
  Result<GraphState> state = detail::from_plain_bytes<GraphState>(bytes);
  if (!state) return state;
  if (state->inner.graph != data_->fingerprint) {
    return failure(ErrorCode::kBadInput,
                   "the state was saved from a graph with other parameters, states or transitions");
  }
  if (!is_playable(*data_, *state)) return detail::damaged_state();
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
  goal = value;
  if (data_->parameters[index].smoothing == 0) now = value;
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

}  // namespace tarsus
