#include "batch.hpp"
#include "cli/values.hpp"
#include "json_lines.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

/// A number in SI units, or a text with its unit.
template <class Target>
Result<void> read_cue_value(const json_lines::Value& line, const char* key,
                            Result<double> (*parse)(std::string_view), Target& target) {
  if (!line.contains(key)) return {};
  const json_lines::Value& value = line[key];
  const Result<double> number =
      value.is_number()
          ? value.get<double>()
          : parse(value.is_string() ? value.get<std::string>() : json_lines::text_of(value));
  if (!number) return failure(ErrorCode::kBadInput, number.error().at(key).message());
  target = *number;
  return {};
}

Result<WalkCue> cue_after(const WalkCue& before, const json_lines::Value& line,
                          const OpenedRobot& opened) {
  WalkCue cue{before.time, before.command};
  WalkCommand& command = cue.command;
  for (const Result<void>& read :
       {json_lines::check_keys(
            line, "the command",
            {"time", "speed", "sideways", "turn", "height", "roll", "pitch", "sit", "gait"}),
        read_cue_value(line, "time", values::seconds, cue.time),
        read_cue_value(line, "speed", parse_speed, command.forward),
        read_cue_value(line, "sideways", parse_speed, command.sideways),
        read_cue_value(line, "turn", parse_turn_rate, command.turn),
        read_cue_value(line, "height", parse_offset, command.height),
        read_cue_value(line, "roll", parse_angle, command.roll),
        read_cue_value(line, "pitch", parse_angle, command.pitch)}) {
    if (!read) return failure(read.error());
  }
  if (!line.contains("time") || cue.time < before.time) {
    return failure(ErrorCode::kBadInput, "a command needs a time, no earlier than the one before");
  }
  if (line.contains("sit")) {
    if (!line["sit"].is_boolean())
      return failure(ErrorCode::kBadInput, "sit must be true or false");
    command.sit = line["sit"].get<bool>();
  }
  if (line.contains("gait")) {
    if (!line["gait"].is_string()) return failure(ErrorCode::kBadInput, "gait must be a name");
    const Result<Gait> gait = open_gait(opened, line["gait"].get<std::string>());
    if (!gait) return failure(ErrorCode::kBadInput, gait.error().message());
    cue.gait = *gait;
  }
  return cue;
}

}  // namespace

Result<std::vector<WalkCue>> read_cues(const std::string& path, const OpenedRobot& opened,
                                       WalkCue first) {
  Result<std::vector<WalkCue>> cues = std::vector{std::move(first)};
  const Result<void> read = json_lines::for_each(
      path, [&](const std::string& place, const Result<json_lines::Value>& line) {
        if (!cues) return;
        const Result<WalkCue> cue =
            line ? cue_after(cues->back(), *line, opened) : failure(line.error());
        if (cue) {
          cues->push_back(*cue);
        } else {
          cues = failure(cue.error().at(place));
        }
      });
  if (!read) return failure(read.error());
  return cues;
}

}  // namespace tarsus::cli
