#include "tarsus/config/graph.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "config/graph/fields.hpp"
#include "config/graph/read_springs.hpp"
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
            "a parameter is a number, true, false, \"trigger\", {trigger = true, wait = 0.2}, or "
            "{value = 0, smoothing = 0.2}");
    } else if (table->is_table(name)) {
      const Table fields = *table->table(name);
      parameter.value = detail::parameter_value(fields, "value");
      read_into(fields, "smoothing", parameter.smoothing);
      parameter.is_trigger = fields.boolean("trigger").value_or(fields.has("wait"));
      read_into(fields, "wait", parameter.wait);
    } else {
      parameter.value = detail::parameter_value(*table, name);
    }
  }
  return parameters;
}

void read_windows(const Table& windows, std::vector<Event>& events) {
  for (const std::string& name : windows.keys()) {
    const std::vector<double> times = windows.numbers(name);
    if (times.empty() || times.size() % 2 != 0 ||
        std::ranges::adjacent_find(times, std::greater()) != times.end()) {
      windows.fail(
          name, "a window is the times at which it opens and closes, in order, as in [0.35, 0.6]");
      continue;
    }
    for (std::size_t i = 0; i < times.size(); ++i)
      events.push_back({times[i], name + (i % 2 == 0 ? "_on" : "_off")});
  }
}

/// Names for the whole clip, or a table of each name's ranges of time.
std::vector<ClipTag> read_tags(const Table& clip) {
  std::vector<ClipTag> tags;
  if (!clip.is_table("tags")) {
    for (const std::string& name : clip.texts("tags")) tags.push_back({name});
    return tags;
  }
  const Table ranges = *clip.table("tags");
  for (const std::string& name : ranges.keys()) {
    const std::vector<double> times = ranges.numbers(name);
    if (times.empty() || times.size() % 2 != 0)
      ranges.fail(name, "a tag is the times at which it begins and ends, as in [0.5, 2]");
    for (std::size_t i = 1; i < times.size(); i += 2)
      tags.push_back({name, times[i - 1], times[i]});
  }
  return tags;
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
                 .place = table.place("clip"),
                 .tags = read_tags(table)};
  if (const std::optional<Table> events = table.table("events")) {
    for (const std::string& name : events->keys()) {
      for (const double time : events->numbers(name)) clip.events.push_back({time, name});
    }
  }
  if (const std::optional<Table> windows = table.table("windows"))
    read_windows(*windows, clip.events);
  return clip;
}

std::vector<GraphClip> read_blend_clips(const Table& list) {
  std::vector<GraphClip> clips;
  for (const std::string& index : list.keys()) {
    if (list.is_text(index)) {
      clips.push_back({.name = *list.text(index), .place = list.place(index)});
    } else if (const std::optional<Table> entry = list.table(index)) {
      const std::optional<Table> nested = entry->array("clips");
      GraphClip& clip = clips.emplace_back(nested ? GraphClip{.clips = read_blend_clips(*nested),
                                                              .blend = entry->texts("blend"),
                                                              .place = entry->place()}
                                                  : read_graph_clip(*entry));
      for (const double number : entry->numbers("at")) clip.at.push_back(nearest_float(number));
    }
  }
  return clips;
}

GraphMatch read_match(const Table& table) {
  GraphMatch match{.velocity = table.texts("velocity"),
                   .facing = table.texts("facing"),
                   .path = table.texts("path"),
                   .only = table.texts("only"),
                   .favour = table.texts("favour"),
                   .joints = table.texts("joints"),
                   .hips = table.text("hips").value_or(""),
                   .mirror = table.boolean("mirror")};
  if (table.is_text("match")) {
    match.clips.push_back({.name = *table.text("match"), .place = table.place("match")});
  } else if (const std::optional<Table> list = table.array("match")) {
    match.clips = read_blend_clips(*list);
  }
  for (const std::string& key : table.keys()) match.places.emplace_back(key, table.place(key));
  const auto read = [](const Table& from, std::string_view key, double& field) {
    field = from.number(key).value_or(field);
  };
  read(table, "response", match.response);
  read(table, "interval", match.interval);
  read(table, "seconds", match.seconds);
  read(table, "rate", match.rate);
  if (const std::optional<Table> weights = table.table("weights")) {
    read(*weights, "position", match.weights.position);
    read(*weights, "velocity", match.weights.velocity);
    read(*weights, "hips", match.weights.hips);
    read(*weights, "path", match.weights.path);
    read(*weights, "facing", match.weights.facing);
  }
  return match;
}

/// Unlike Table::has, it does not make the key one that a message would suggest.
bool is_written(const Table& table, const char* key) {
  return std::ranges::count(table.keys(), key) > 0;
}

Wrap read_wrap(const Table& table) {
  if (is_written(table, "loop"))
    table.fail("loop", "there is no key 'loop'; a state loops unless it has wrap = \"clamp\"");
  const std::string wrap = table.text("wrap").value_or("loop");
  if (wrap == "clamp") return Wrap::kClamp;
  if (wrap == "ping-pong") return Wrap::kPingPong;
  if (wrap != "loop")
    table.fail("wrap", "'wrap' is \"loop\", \"clamp\" or \"ping-pong\", not \"" + wrap + "\"");
  return Wrap::kLoop;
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
  transition.offset = table.number("offset").value_or(0);
  transition.curve = detail::curve_in(table);
  return transition;
}

GraphNode read_graph_state(const Table& table);

/// Into a layer, or a state that is a sub-state machine.
template <class Machine>
void read_machine(const Table& table, Machine& machine) {
  for (const Table& state : table.tables("state"))
    machine.states.push_back(read_graph_state(state));
  for (const Table& transition : table.tables("transition"))
    machine.transitions.push_back(read_graph_transition(transition));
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
  if (table.has("match")) state.match = read_match(table);
  if (!table.has("match") && table.has("velocity") && !table.texts("velocity").empty())
    table.fail("velocity",
               R"('velocity' is for motion matching, which needs a line such as match = "*")");
  if (is_written(table, "feet"))
    table.fail("feet", "foot IK is for the whole graph: give it a table of its own, [feet]");
  read_machine(table, state);
  if (!table.has("clip")) table.require("name");
  state.name = table.text("name").value_or(state.name);
  return state;
}

GraphLayer read_graph_layer(const Table& table) {
  GraphLayer layer{.place = table.place()};
  read_machine(table, layer);
  layer.name = table.text("name").value_or("");
  layer.joints = table.texts("joints");
  layer.except = table.texts("except");
  read_into(table, "weight", layer.weight);
  layer.weight_by = table.text("weight_by").value_or("");
  layer.additive = table.boolean("additive").value_or(false);
  const std::string space = table.text("space").value_or("local");
  layer.model_space = space == "model";
  if (space != "local" && space != "model")
    table.fail("space", "'space' is \"local\" or \"model\", not \"" + space + "\"");
  return layer;
}

GraphLook read_graph_look(const Table& table) {
  GraphLook look{.joints = table.texts("joints"), .place = table.place()};
  if (const std::optional<Vec3d> forward = detail::point_in(table, "forward")) {
    look.forward = cast<float>(normalized(*forward));
    if (look.forward == Vec3{}) table.fail("forward", "'forward' must not be zero or upright");
  }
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
    read_machine(file, graph.layers.emplace_back(GraphLayer{.place = file.place()}));
  for (const Table& layer : file.tables("layer")) graph.layers.push_back(read_graph_layer(layer));
  if (const std::optional<Table> look = file.table("look")) graph.look = read_graph_look(*look);
  if (const std::optional<Table> feet = file.table("feet")) {
    graph.feet = read_planting(*feet);
    graph.feet_place = feet->place();
  }
  if (const std::optional<Table> springs = file.table("springs"))
    graph.springs = detail::read_springs(*springs);
  return graph;
}

}  // namespace

Result<FadeCurve> curve_by_name(std::string_view name) {
  constexpr std::array<std::string_view, 4> kNames{"smooth", "linear", "ease-in", "ease-out"};
  const auto found = std::ranges::find(kNames, name);
  if (found != kNames.end()) return static_cast<FadeCurve>(found - kNames.begin());
  return failure(ErrorCode::kInvalidArgument,
                 "a curve is \"smooth\", \"linear\", \"ease-in\" or \"ease-out\", not \"" +
                     std::string(name) + "\"");
}

Result<Graph> read_graph(const Document& file, Archive archive, std::span<const Archive> more) {
  const GraphDescription description = read_description(file.root());
  // What a misread description lacks would only bring faults that are not there.
  if (const Result<void> read = file.finish(); !read) return failure(read.error());
  return Graph::create(description, std::move(archive), more);
}

Result<Graph> read_graph(Bytes toml, const std::string& name, Archive archive,
                         std::span<const Archive> more) {
  return read_toml(toml, name).and_then([&](const Document& file) {
    return read_graph(file, std::move(archive), more);
  });
}

Result<Graph> open_graph(const std::string& utf8_path, Archive archive,
                         std::span<const Archive> more) {
  return read_file(utf8_path).and_then([&](const std::vector<std::byte>& toml) {
    return read_graph(toml, utf8_path, std::move(archive), more);
  });
}

}  // namespace tarsus
