// Graphs, and the characters that play them.

#include <cmath>

#include "bridge.hpp"
#include "host.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"

namespace tarsus::web {
namespace {

struct LayerInfo {
  std::vector<std::string> states;
};

Fields fields_of(LayerInfo& layer) {
  return {"LayerInfo",
          "A layer of a graph",
          {field("states", types::names(), layer.states, "Their names")}};
}

struct GraphInfo {
  std::vector<std::string> parameters;
  std::vector<LayerInfo> layers;
};

Fields fields_of(GraphInfo& graph) {
  using namespace types;
  return {"GraphInfo",
          "The names in a graph",
          {
              field("parameters", names(), graph.parameters, "In the order of their ids"),
              field("layers", records<LayerInfo>(), graph.layers, "In order"),
              output("figure_bytes", size(), sizeof(GraphState), "Of one state in a crowd"),
              output("character_bytes", size(), sizeof(CharacterState), "Of a character's state"),
          }};
}

}  // namespace

TARSUS_EXPORT(Held<Graph>*, graph_create,
              (const Held<Archive>* archive, Sent<Value>* description)) {
  return hold(read_graph(Document(receive(description), "graph"), archive->value));
}

TARSUS_EXPORT(Reply<GraphInfo>*, graph_info, (const Held<Graph>* graph)) {
  GraphInfo info;
  for (const GraphParameter& parameter : graph->value.parameters())
    info.parameters.push_back(parameter.name);
  for (std::size_t layer = 0; layer < graph->value.layer_count(); ++layer) {
    const std::span<const std::string> states = graph->value.state_names(layer);
    info.layers.push_back({{states.begin(), states.end()}});
  }
  return reply(std::move(info));
}

// These serve a character and a member of a crowd alike.

TARSUS_EXPORT(void, state_set,
              (const Held<Graph>* graph, GraphState* state, int parameter, float value)) {
  graph->value.set(*state, static_cast<ParameterId>(parameter), value);
}

TARSUS_EXPORT(std::size_t, state_current,
              (const Held<Graph>* graph, const GraphState* state, std::size_t layer)) {
  return graph->value.state_index(*state, layer);
}

TARSUS_EXPORT(void, state_update, (const Held<Graph>* graph, GraphState* state, double seconds)) {
  graph->value.update(*state, seconds);
}

TARSUS_EXPORT(void, state_place,
              (GraphState * state, double x, double y, double z, double heading)) {
  state->root = {{x, y, z}, heading};
}

TARSUS_EXPORT(double, state_x, (const GraphState* state)) { return state->root.position.x; }
TARSUS_EXPORT(double, state_y, (const GraphState* state)) { return state->root.position.y; }
TARSUS_EXPORT(double, state_z, (const GraphState* state)) { return state->root.position.z; }
TARSUS_EXPORT(double, state_heading, (const GraphState* state)) { return state->root.heading; }

TARSUS_EXPORT(void, vector_set, (Vec3d * vector, double x, double y, double z)) {
  *vector = {x, y, z};
}

TARSUS_EXPORT(Held<Character>*, character_create, (const Held<Graph>* graph)) {
  return new Held<Character>(Character(graph->value));
}

TARSUS_EXPORT(CharacterState*, character_state, (Held<Character> * character)) {
  return &character->value.state();
}

TARSUS_EXPORT(GraphState*, character_graph_state, (Held<Character> * character)) {
  return &character->value.state().graph;
}

TARSUS_EXPORT(const Mat4*, character_matrices, (const Held<Character>* character)) {
  return character->value.matrices().data();
}

TARSUS_EXPORT(void, character_look, (Held<Character> * character, double x, double y, double z)) {
  character->value.look_at(Vec3d{x, y, z});
}

TARSUS_EXPORT(void, character_update,
              (Held<Character> * character, double seconds, bool has_ground, bool has_listener)) {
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

TARSUS_EXPORT(bool, character_restore,
              (Held<Character> * character, Sent<std::vector<std::byte>>* saved)) {
  return succeeded(character->value.restore(receive(saved)));
}

}  // namespace tarsus::web
