// Graphs, and the characters that play them.

#include <vector>

#include "bridge.hpp"
#include "host.hpp"
#include "pose_room.hpp"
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
  std::vector<std::string> tracks;
  std::vector<std::string> warnings;
  std::size_t figure_bytes = 0;
  std::size_t character_bytes = 0;
};

Fields fields_of(GraphInfo& graph) {
  using namespace types;
  return {"GraphInfo",
          "The names in a graph",
          {
              field("parameters", names(), graph.parameters, "In the order of their ids"),
              field("layers", records<LayerInfo>(), graph.layers, "In order"),
              field("tracks", names(), graph.tracks, "The float tracks of its archives' clips"),
              field("warnings", list(message()), graph.warnings, "On what is never reached"),
              field("figure_bytes", size(), graph.figure_bytes, "Of a state without stages"),
              field("character_bytes", size(), graph.character_bytes, "Of one with them"),
          }};
}

/// A character, and room for its float tracks.
struct CharacterRoom {
  Character character;
  std::vector<float> tracks;
};

constexpr auto kTellHost = [](const Event& event) {
  event_fired(0, event.name.data(), event.name.size());
};

EventSink listener_if(bool is_there) { return is_there ? EventSink(kTellHost) : EventSink(); }

}  // namespace

/// The first is a graph's body, and the others lend it their clips.
using Archives = std::vector<Archive>;

TARSUS_EXPORT(Held<Archives>*, archives_create, ()) { return new Held<Archives>({}); }

TARSUS_EXPORT(void, archives_add, (Held<Archives> * archives, const Held<Archive>* archive)) {
  archives->value.push_back(archive->value);
}

TARSUS_EXPORT(Held<Graph>*, graph_create,
              (const Held<Archives>* archives, Sent<Value>* description)) {
  const std::span<const Archive> all = archives->value;
  return hold(read_graph(Document(receive(description), "graph"), all[0], all.subspan(1)));
}

TARSUS_EXPORT(Reply<GraphInfo>*, graph_info, (const Held<Graph>* held)) {
  const Graph& graph = held->value;
  GraphInfo info{.tracks = {graph.track_names().begin(), graph.track_names().end()},
                 .warnings = {graph.warnings().begin(), graph.warnings().end()},
                 .figure_bytes = saved_size(Stages::none(graph).start()),
                 .character_bytes = saved_size(Stages(graph).start())};
  for (const GraphParameter& parameter : graph.parameters())
    info.parameters.push_back(parameter.name);
  for (std::size_t layer = 0; layer < graph.layer_count(); ++layer) {
    const std::span<const std::string> states = graph.state_names(layer);
    info.layers.push_back({{states.begin(), states.end()}});
  }
  return reply(std::move(info));
}

TARSUS_EXPORT(void, ground_set, (Ground * hit, std::size_t vector, double x, double y, double z)) {
  *std::array{&hit->normal, &hit->velocity, &hit->angular_velocity}[vector] = {x, y, z};
}

TARSUS_EXPORT(Held<CharacterRoom>*, character_create, (const Held<Graph>* graph)) {
  return new Held<CharacterRoom>({Character(graph->value)});
}

TARSUS_EXPORT(const Stages*, character_stages, (const Held<CharacterRoom>* held)) {
  return &held->value.character.stages();
}

TARSUS_EXPORT(CharacterState*, character_state, (Held<CharacterRoom> * held)) {
  return &held->value.character.state();
}

TARSUS_EXPORT(const Mat4*, character_matrices, (const Held<CharacterRoom>* held)) {
  return held->value.character.matrices().data();
}

TARSUS_EXPORT(void, character_pose, (const Held<CharacterRoom>* held, Held<PoseRoom>* pose)) {
  std::ranges::copy(held->value.character.pose().bytes(), pose->value.pose.bytes().begin());
}

TARSUS_EXPORT(const float*, character_tracks, (Held<CharacterRoom> * held)) {
  auto& [character, tracks] = held->value;
  tracks.resize(character.graph().track_names().size());
  character.evaluate_tracks(tracks);
  return tracks.data();
}

TARSUS_EXPORT(void, character_update,
              (Held<CharacterRoom> * held, double seconds, bool has_ground, bool has_listener)) {
  held->value.character.update(seconds, has_ground ? GroundQuery(kHostsGround) : GroundQuery(),
                               listener_if(has_listener));
}

TARSUS_EXPORT(void, character_close_windows, (Held<CharacterRoom> * held)) {
  held->value.character.close_windows(kTellHost);
}

TARSUS_EXPORT(bool, character_reload, (Held<CharacterRoom> * held, const Held<Graph>* graph)) {
  return succeeded(held->value.character.reload(graph->value, kTellHost));
}

namespace {

struct StagePlan {
  std::string name;
  std::size_t state_bytes = 0;
  std::string before = "springs";
};

Fields fields_of(StagePlan& stage) {
  using namespace types;
  return {
      "StagePlan",
      "The place of a stage of the user's",
      {
          field("name", text(), stage.name, "One that no other stage has").required(),
          field("state_bytes", size(), stage.state_bytes, "Of its part of the character's state"),
          field("before", text(), stage.before,
                "The stage that it runs before; empty for after all"),
      }};
}

}  // namespace

/// `lent` must live as long as the character.
TARSUS_EXPORT(bool, character_add_stage,
              (Held<CharacterRoom> * held, Sent<StagePlan>* plan, std::size_t number,
               Held<PoseRoom>* lent)) {
  const auto run = [number, lent](const StageFrame& frame, Pose& pose) {
    std::ranges::copy(pose.bytes(), lent->value.pose.bytes().begin());
    stage_run(number, frame.seconds, frame.footing.is_teleported, frame.state.data());
    std::ranges::copy(lent->value.pose.bytes(), pose.bytes().begin());
  };
  return succeeded(receive(plan).and_then([&](const StagePlan& stage) {
    return held->value.character.add_stage({stage.name, run, stage.state_bytes, stage.before});
  }));
}

}  // namespace tarsus::web
