// Graphs, and the characters that play them.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bridge.hpp"
#include "config/graph/read_graph.hpp"
#include "host.hpp"
#include "play/graph/graph_data.hpp"
#include "tarsus/play/character.hpp"
#include "tree.hpp"

namespace tarsus::web {

TARSUS_EXPORT(graph_create)(const Held<Archive>* archive)->Held<Graph>* {
  Request request;
  Held<Graph>* const graph = hold(
      detail::read_graph(detail::TomlFile(read_tree(request, "the graph"), "@"), archive->value));
  if (graph == nullptr) return nullptr;
  const detail::GraphData& data = detail::GraphAccess::data(graph->value);
  const Reply reply;
  reply.count(data.parameters.size());
  for (const GraphParameter& parameter : data.parameters) reply.text(parameter.name);
  reply.count(data.layers.size());
  for (const detail::Layer& layer : data.layers) {
    reply.count(layer.nodes.size());
    for (const detail::Node& node : layer.nodes) reply.text(node.name);
  }
  reply.count(sizeof(GraphState));
  reply.count(sizeof(CharacterState));
  return graph;
}

// These serve a character, whose state begins with a GraphState, and a figure of a crowd alike.

TARSUS_EXPORT(state_set)(const Held<Graph>* graph, GraphState* state, int parameter, float value)
    ->void {
  graph->value.set(*state, static_cast<ParameterId>(parameter), value);
}

TARSUS_EXPORT(state_current)(const GraphState* state, std::size_t layer)->int {
  return detail::active_states(*state, layer).back().state;
}

TARSUS_EXPORT(state_update)(const Held<Graph>* graph, GraphState* state, double seconds)->void {
  graph->value.update(*state, seconds);
}

TARSUS_EXPORT(character_create)(const Held<Graph>* graph)->Held<Character>* {
  return new Held<Character>(Character(graph->value));
}

TARSUS_EXPORT(character_state)(Held<Character>* character)->CharacterState* {
  return &character->value.state();
}

TARSUS_EXPORT(character_matrices)(const Held<Character>* character)->const Mat4* {
  return character->value.matrices().data();
}

TARSUS_EXPORT(character_look)(Held<Character>* character, double x, double y, double z)->void {
  character->value.look_at(Vec3d{x, y, z});
}

TARSUS_EXPORT(character_update)(Held<Character>* character, double seconds, bool has_ground,
                                bool has_listener)
    ->void {
  const auto ground = [](Vec3d point) -> std::optional<Ground> {
    Ground hit;
    hit.height = ground_at(point.x, point.y, point.z, &hit.normal);
    return std::isnan(hit.height) ? std::nullopt : std::optional(hit);
  };
  const auto tell = [](const Event& event) {
    event_fired(0, event.name.data(), event.name.size());
  };
  character->value.update(seconds, has_ground ? GroundQuery(ground) : GroundQuery(),
                          has_listener ? EventSink(tell) : EventSink());
}

TARSUS_EXPORT(character_restore)(Held<Character>* character)->bool {
  const Result<void> restored = character->value.restore(take_request());
  if (!restored) reply_with(restored.error());
  return restored.has_value();
}

}  // namespace tarsus::web
