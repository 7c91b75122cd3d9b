#include "tarsus/config/graph.hpp"

#include <utility>

#include "config/graph/fields.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

using detail::nearest_float;
void read_into(const Table& table, std::string_view key, float& field) {
  if (const std::optional<double> number = table.number(key)) field = nearest_float(*number);
}

std::vector<GraphParameter> read_graph_parameters(const Table& file) {
  std::vector<GraphParameter> parameters;
  const std::optional<Table> table = file.table("parameters");
  if (!table) return parameters;
  for (const std::string& name : table->keys()) {
    GraphParameter& parameter =
        parameters.emplace_back(GraphParameter{.name = name, .place = table->place(name)});
    if (table->is_text(name)) {
      parameter.is_trigger = table->text(name) == "trigger";
      if (!parameter.is_trigger)
        table->fail(
            name,
            "a parameter is a number, true, false, \"trigger\", or {value = 0, smoothing = 0.2}");
    } else if (table->is_table(name)) {
      const Table fields = *table->table(name);
      parameter.value = detail::parameter_value(fields, "value");
      read_into(fields, "smoothing", parameter.smoothing);
    } else {
      parameter.value = detail::parameter_value(*table, name);
    }
  }
  return parameters;
}

/// From a state of one clip, or from an entry of a blend.
GraphClip read_graph_clip(const Table& table) {
  table.require("clip");
  GraphClip clip{.name = table.text("clip").value_or(""),
                 .from = table.number("from"),
                 .to = table.number("to"),
                 .speed = table.number("speed").value_or(1),
                 .mirror = table.boolean("mirror").value_or(false),
                 .close = table.boolean("close"),
                 .place = table.place("clip")};
  if (const std::optional<Table> events = table.table("events")) {
    for (const std::string& name : events->keys()) {
      for (const double time : events->numbers(name)) clip.events.push_back({time, name});
    }
  }
  return clip;
}

std::vector<GraphClip> read_blend_clips(const Table& list) {
  std::vector<GraphClip> clips;
  for (const std::string& index : list.keys()) {
    if (list.is_text(index)) {
      clips.push_back({.name = *list.text(index), .place = list.place(index)});
    } else if (const std::optional<Table> entry = list.table(index)) {
      GraphClip& clip = clips.emplace_back(read_graph_clip(*entry));
      for (const double number : entry->numbers("at")) clip.at.push_back(nearest_float(number));
    }
  }
  return clips;
}

Wrap read_wrap(const Table& table) {
  const std::string wrap = table.text("wrap").value_or("loop");
  if (wrap == "clamp") return Wrap::kClamp;
  if (wrap == "ping-pong") return Wrap::kPingPong;
  if (wrap != "loop")
    table.fail("wrap", "'wrap' is \"loop\", \"clamp\" or \"ping-pong\", not \"" + wrap + "\"");
  return Wrap::kLoop;
}

GraphNode read_graph_state(const Table& table) {
  GraphNode state{.blend = table.texts("blend"),
                  .wrap = read_wrap(table),
                  .speed_by = table.text("speed_by").value_or(""),
                  .root_motion = table.boolean("root_motion").value_or(true),
                  .place = table.place()};
  if (const std::optional<Table> list = table.array("clips")) {
    state.clips = read_blend_clips(*list);
  } else if (table.has("clip")) {
    state.clips.push_back(read_graph_clip(table));
    state.name = state.clips[0].name;
  }
  if (!table.has("clip")) table.require("name");
  state.name = table.text("name").value_or(state.name);
  return state;
}

GraphTransition read_graph_transition(const Table& table) {
  table.require("to");
  GraphTransition transition{.from = table.texts("from"),
                             .to = table.text("to").value_or(""),
                             .when = table.text("when").value_or(""),
                             .place = table.place()};
  transition.seconds = table.number("seconds").value_or(transition.seconds);
  transition.inertial = table.boolean("inertial").value_or(false);
  transition.sync = table.boolean("sync").value_or(false);
  transition.interruptible = table.boolean("interruptible").value_or(true);
  return transition;
}

GraphLayer read_machine(const Table& table) {
  GraphLayer layer{.place = table.place()};
  for (const Table& state : table.tables("state")) layer.states.push_back(read_graph_state(state));
  for (const Table& transition : table.tables("transition"))
    layer.transitions.push_back(read_graph_transition(transition));
  return layer;
}

GraphLayer read_graph_layer(const Table& table) {
  GraphLayer layer = read_machine(table);
  layer.name = table.text("name").value_or("");
  layer.joints = table.texts("joints");
  layer.except = table.texts("except");
  read_into(table, "weight", layer.weight);
  layer.weight_by = table.text("weight_by").value_or("");
  layer.additive = table.boolean("additive").value_or(false);
  return layer;
}

GraphLook read_graph_look(const Table& table) {
  GraphLook look{.joints = table.texts("joints"), .place = table.place()};
  if (const std::optional<Vec3d> forward = detail::point_in(table, "forward"))
    look.forward = cast<float>(normalized(*forward));
  if (const std::optional<double> degrees = table.number("limit_degrees"))
    look.limit = nearest_float(*degrees * kPi / 180);
  read_into(table, "smoothing", look.smoothing);
  return look;
}

PlantingOptions read_planting(const Table& table) {
  PlantingOptions options;
  read_into(table, "align", options.align);
  read_into(table, "stretch", options.stretch);
  if (table.has("lean")) read_into(table, "lean", options.lean.emplace());
  for (const Table& leg : table.tables("legs")) {
    leg.require("ankle");
    options.legs.push_back({leg.text("ankle").value_or(""), leg.text("toe").value_or(""),
                            leg.text("knee").value_or(""), leg.text("hip").value_or("")});
  }
  return options;
}

GraphDescription read_description(const Table& file) {
  GraphDescription graph{.parameters = read_graph_parameters(file),
                         .turn = file.text("turn").value_or(""),
                         .place = file.place("turn")};
  if (file.has("state") || file.has("transition") || !file.has("layer"))
    graph.layers.push_back(read_machine(file));
  for (const Table& layer : file.tables("layer")) graph.layers.push_back(read_graph_layer(layer));
  if (const std::optional<Table> look = file.table("look")) graph.look = read_graph_look(*look);
  if (const std::optional<Table> feet = file.table("feet")) {
    graph.feet = read_planting(*feet);
    graph.feet_place = feet->place();
  }
  return graph;
}

}  // namespace

Result<Graph> read_graph(const Document& file, Archive archive) {
  const GraphDescription description = read_description(file.root());
  // What a misread description lacks would only bring faults that are not there.
  if (const Result<void> read = file.finish(); !read) return failure(read.error());
  return Graph::create(description, std::move(archive));
}

Result<Graph> read_graph(Bytes toml, const std::string& name, Archive archive) {
  return read_toml(toml, name).and_then([&](const Document& file) {
    return read_graph(file, std::move(archive));
  });
}

Result<Graph> open_graph(const std::string& utf8_path, Archive archive) {
  return read_file(utf8_path).and_then([&](const std::vector<std::byte>& toml) {
    return read_graph(toml, utf8_path, std::move(archive));
  });
}

}  // namespace tarsus
