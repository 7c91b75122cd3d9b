#include "config/graph/fields.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

/// The number, if it is there and within bounds; else `otherwise`.
double number_within(const Table& table, const char* key, int least, int most, double otherwise) {
  const double number = table.number(key).value_or(otherwise);
  if (number >= least && number <= most) return number;
  table.fail(key, "'" + std::string(key) + "' must be from " + std::to_string(least) + " to " +
                      std::to_string(most));
  return otherwise;
}

Hills read_hills(const Table& table) {
  Hills hills{.rise = number_within(table, "rise", -100, 100, 0),
              .smooth = table.boolean("smooth").value_or(false)};
  hills.run = number_within(table, "run", 0, 1000, hills.run);
  if (hills.run < 1e-3) table.fail("run", "'run' must be at least 0.001");
  hills.steps = static_cast<int>(number_within(table, "steps", 1, 100000, hills.steps));
  return hills;
}

ScriptInput read_script_input(const Table& table, const Graph& graph) {
  table.require("time");
  ScriptInput input{.time = number_within(table, "time", 0, 1000000000, 0),
                    .sets_look = table.has("look")};
  if (!table.is_boolean("look")) {
    input.look = detail::point_in(table, "look");
  } else if (*table.boolean("look")) {
    table.fail("look", "'look' is a point, or false to look ahead");
  }
  const std::optional<Table> values = table.table("set");
  if (!values) return input;
  for (const std::string& name : values->keys()) {
    const Result<ParameterId> parameter = graph.parameter(name);
    if (parameter) {
      input.values.emplace_back(*parameter, detail::parameter_value(*values, name));
    } else {
      values->fail(name, parameter.error().message());
    }
  }
  return input;
}

}  // namespace

Result<Script> read_script(Bytes toml, const std::string& name, const Graph& graph) {
  const Result<Document> file = read_toml(toml, name);
  if (!file) return failure(file.error());
  const Table root = file->root();
  Script script;
  script.rate = number_within(root, "rate", 1, 10000, script.rate);
  script.repeat = number_within(root, "repeat", 0, 1000000000, 0);
  if (const std::optional<Table> ground = root.table("ground")) script.ground = read_hills(*ground);
  for (const Table& table : root.tables("input")) {
    const ScriptInput& input = script.inputs.emplace_back(read_script_input(table, graph));
    if (script.repeat > 0 && input.time >= script.repeat)
      table.fail("time", "this input is never given, since the script repeats before it");
  }
  return file->finish().map([&] { return script; });
}

}  // namespace tarsus
