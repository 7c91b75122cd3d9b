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

using Command = std::function<Result<void>(Character&)>;

/// The key's table; or none, where it is a name that stands for one.
std::optional<Table> details_of(const Table& input, const char* key) {
  return input.is_table(key) ? input.table(key) : std::nullopt;
}

std::string name_in(const Table& input, const char* key, const char* inner) {
  const std::optional<Table> details = details_of(input, key);
  if (details) details->require(inner);
  return (details ? details->text(inner) : input.text(key)).value_or("");
}

/// Three numbers, or false for none.
std::optional<Vec3d> point_or_false(const Table& input, const char* key, const char* fault) {
  if (!input.is_boolean(key)) return detail::point_in(input, key);
  if (*input.boolean(key)) input.fail(key, fault);
  return std::nullopt;
}

Command read_look(const Table& input) {
  const auto target = point_or_false(input, "look", "'look' is a point, or false to look ahead");
  return [target](Character& character) {
    character.look_at(target);
    return Result<void>();
  };
}

Command read_wind(const Table& input) {
  return [wind = detail::point_in(input, "wind").value_or(Vec3d{})](Character& character) {
    character.set_wind(wind);
    return Result<void>();
  };
}

Command read_inertialize(const Table& input) {
  return [seconds = number_within(input, "inertialize", 0, 3600, 0)](Character& character) {
    character.inertialize(seconds);
    return Result<void>();
  };
}

Command read_enter(const Table& input) {
  Entrance how;
  if (const std::optional<Table> details = details_of(input, "enter")) {
    how = {details->number("seconds").value_or(how.seconds),
           details->boolean("inertial").value_or(false), details->boolean("sync").value_or(false),
           details->number("offset").value_or(0), detail::curve_in(*details)};
    if (details->has("layer"))
      how.layer = static_cast<std::size_t>(number_within(*details, "layer", 0, 7, 0));
  }
  return [name = name_in(input, "enter", "state"), how](Character& character) {
    return character.enter(name, how);
  };
}

Command read_play(const Table& input) {
  OneShot how;
  std::string slot;
  if (const std::optional<Table> details = details_of(input, "play")) {
    slot = details->text("slot").value_or("");
    how = {{},
           details->number("fade_in").value_or(how.fade_in),
           details->number("fade_out").value_or(how.fade_out),
           details->number("speed").value_or(1),
           details->number("from").value_or(0)};
  }
  return [clip = name_in(input, "play", "clip"), slot, how](Character& character) {
    return character.play(clip, {slot, how.fade_in, how.fade_out, how.speed, how.from});
  };
}

Command read_stop(const Table& input) {
  return [slot = input.text("stop").value_or("")](Character& character) {
    return character.stop(slot);
  };
}

Placement placement_in(const Table& table) {
  table.require("position");
  return {detail::point_in(table, "position").value_or(Vec3d{}),
          table.number("heading_degrees").value_or(0) * kPi / 180};
}

Command read_warp(const Table& input) {
  Mark mark;
  if (const std::optional<Table> details = input.table("warp"))
    mark = {placement_in(*details), details->number("at")};
  return [mark](Character& character) { return character.warp_to(mark); };
}

Command read_teleport(const Table& input) {
  const std::optional<Table> details = input.table("teleport");
  return [root = details ? placement_in(*details) : Placement{}](Character& character) {
    return character.teleport(root);
  };
}

Command read_pin(const Table& input) {
  Pin pin;
  if (const std::optional<Table> details = input.table("pin")) {
    details->require("position");
    pin.position = detail::point_in(*details, "position").value_or(Vec3d{});
    pin.seconds = details->number("seconds").value_or(pin.seconds);
  }
  return [joint = name_in(input, "pin", "joint"), pin](Character& character) {
    return character.pin(joint, pin);
  };
}

Command read_unpin(const Table& input) {
  return [joint = input.text("unpin").value_or("")](Character& character) {
    return character.unpin(joint);
  };
}

/// Each is tried on a character, so that a wrong name is found before the run.
std::vector<Command> read_commands(const Table& input, Character& trial) {
  constexpr std::array<std::pair<const char*, Command (*)(const Table&)>, 10> kReaders{
      {{"teleport", read_teleport},
       {"look", read_look},
       {"wind", read_wind},
       {"stop", read_stop},
       {"enter", read_enter},
       {"play", read_play},
       {"warp", read_warp},
       {"unpin", read_unpin},
       {"pin", read_pin},
       {"inertialize", read_inertialize}}};
  std::vector<Command> commands;
  for (const auto& [key, read] : kReaders) {
    if (!input.has(key)) continue;
    const Command command = read(input);
    trial.state() = trial.stages().start();
    if (const Result<void> tried = command(trial); !tried) input.fail(key, tried.error().message());
    commands.emplace_back([command, place = input.place(key)](Character& character) {
      return command(character).map_error([&](const Error& error) { return error.at(place); });
    });
  }
  return commands;
}

Vec3d checked_velocity(const Table& table, Vec3d velocity) {
  if (!(length(velocity) <= 1000)) table.fail("velocity", "'velocity' must be at most 1000 m/s");
  return velocity;
}

ScriptInput read_script_input(const Table& table, Character& trial) {
  const Graph& graph = trial.graph();
  table.require("time");
  ScriptInput input{.time = number_within(table, "time", 0, 1000000000, 0),
                    .sets_velocity = table.has("velocity"),
                    .velocity = point_or_false(
                        table, "velocity",
                        "'velocity' is three numbers, or false to leave the root to the clips"),
                    .commands = read_commands(table, trial)};
  if (input.velocity) checked_velocity(table, *input.velocity);
  if (table.has("jump")) input.jump = number_within(table, "jump", 0, 1000, 0);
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
  if (const std::optional<Table> ground = root.table("ground")) {
    script.ground = read_hills(*ground);
    script.ground_velocity =
        checked_velocity(*ground, detail::point_in(*ground, "velocity").value_or(Vec3d{}));
    script.ground_turn = number_within(*ground, "turn", -100, 100, 0);
  }
  Character trial(graph);
  for (const Table& table : root.tables("input")) {
    const ScriptInput& input = script.inputs.emplace_back(read_script_input(table, trial));
    if (script.repeat > 0 && input.time >= script.repeat)
      table.fail("time", "this input is never given, since the script repeats before it");
  }
  return file->finish().map([&] { return script; });
}

}  // namespace tarsus
