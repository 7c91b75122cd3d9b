#include <fmt/core.h>

#include <algorithm>

#include "batch.hpp"
#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "reports.hpp"
#include "robot_commands.hpp"
#include "robot_options.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotWalkExamples = R"(Examples:
  tarsus robot walk hexapod --speed 10cm/s --seconds 10 -o walk.tarsus
  tarsus robot walk mine.toml --gait ripple --speed 0 --turn 20deg/s --seconds 18 -o spin.csv
  tarsus robot walk go2.urdf --commands tour.jsonl --seconds 60 -o tour.tarsus)";

struct RobotWalkRequest {
  RobotSource source;
  std::string gait;
  WalkCommand command;
  std::optional<double> speed;
  std::optional<std::string> commands;
  WalkerOptions walker;
  double seconds = 0;
  double rate = 50;
  std::optional<std::string> output;
  std::optional<double> error;
  bool json = false;
};

void describe_robot_walk(Command& command, RobotWalkRequest& request) {
  add_robot_options(command, request.source);
  command.option("--seconds", "TIME", request.seconds, values::seconds, "How long to walk for")
      .required = true;
  command.option("-o,--output", "FILE", request.output, values::file_name,
                 "A .tarsus clip, a .csv of angles, or .glb, .gltf or .bvh (default: only report)");
  command.option(
      "--gait", "NAME", request.gait, values::verbatim,
      "tripod, ripple, wave, tetrapod, trot, creep, one of the robot's own, or a TOML file");
  command.option("--speed", "SPEED", request.speed, parse_speed,
                 "Forward, such as 0.1 or 10cm/s (default: 5cm/s, unless another motion is given)");
  command.option("--sideways", "SPEED", request.command.sideways, parse_speed, "To the left");
  command.option("--turn", "RATE", request.command.turn, parse_turn_rate,
                 "To the left, such as 0.3 or 20deg/s");
  command.option("--height", "LENGTH", request.command.height, parse_offset,
                 "Of the body (default: the stance's)");
  command.option("--roll", "ANGLE", request.command.roll, values::lean, "Right side down");
  command.option("--pitch", "ANGLE", request.command.pitch, values::lean, "Nose down");
  command.option("--step-height", "LENGTH", request.walker.step_height, values::length,
                 "How high a foot lifts (default: up to an eighth of a leg)");
  command.flag("--seated", request.walker.start_seated, "Begin by standing up");
  command.option("--commands", "FILE", request.commands, values::file_name,
                 "JSON lines that change the command: time, speed, sideways, turn, height, roll, "
                 "pitch, gait, sit");
  command.option("--rate", "HZ", request.rate, values::hertz, "Frames a second (default: 50)");
  command.option("--error", "LENGTH", request.error, values::length,
                 "Of the compressed clip (default: 0.02mm, or the finest that floats hold)");
}

Result<std::vector<WalkCue>> cues_of(const RobotWalkRequest& request, const OpenedRobot& opened) {
  WalkCue first{0, request.command};
  const bool moves = first.command.sideways != 0 || first.command.turn != 0 || request.commands;
  first.command.forward = request.speed.value_or(moves ? 0 : 0.05);
  if (request.commands) return read_cues(*request.commands, opened, first);
  return std::vector{first};
}

std::vector<std::string> walk_notes(const Robot& robot, const WalkReport& report) {
  const WalkRecording& walk = report.recording;
  std::vector<std::string> notes;
  if (walk.speed_share < 1) {
    notes.push_back(fmt::format(
        "the speed was reduced to {:.3g}% of what was asked, by {}", 100 * walk.speed_share,
        walk.slowest_joint ? "the top speed of " + robot.joints()[*walk.slowest_joint].name
                           : "the longest stride and the quickest steps of the gait"));
  }
  if (walk.posture_share < 1) {
    notes.push_back(fmt::format(
        "the change of height and tilt was reduced to {:.3g}%, to leave room for a step",
        100 * walk.posture_share));
  }
  if (report.measures.min_margin <= 0) {
    notes.emplace_back(
        "the centre of mass leaves the support polygon: the robot must balance by its momentum");
  }
  if (report.measures.max_foot_slip > 1e-4) {
    notes.emplace_back(
        "feet slip in these frames, since whole steps fall between them: raise --rate");
  }
  return notes;
}

void print_walk(const RobotWalkRequest& request, const WalkReport& report) {
  fmt::print(
      "Walked {:.3f} m in {:.4g} s ({}). Foot slip: {:.3f} mm. Least stability margin: {:.1f} "
      "mm.\n",
      report.recording.distance, report.recording.frames.back().time, printable(report.gait),
      report.measures.max_foot_slip * 1000, report.measures.min_margin * 1000);
  if (!report.saved) return;
  fmt::print("Wrote {}: {}, {} bytes", printable(*request.output),
             counted(report.recording.frames.size(), "frame"), grouped(report.saved->bytes));
  if (const std::optional<std::size_t> raw = report.saved->raw_bytes) {
    fmt::print(" from {}, verified within {}{}", grouped(*raw),
               format_length(report.saved->error_bound),
               report.saved->is_loosened ? ", the finest that single precision holds" : "");
  }
  fmt::print(".\n");
}

Result<void> run_robot_walk(const RobotWalkRequest& request) {
  const Result<OpenedRobot> opened = open_standing(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  const Result<Gait> gait = open_gait(*opened, request.gait);
  if (!gait) return failure(gait.error());
  const Result<std::vector<WalkCue>> cues = cues_of(request, *opened);
  if (!cues) return failure(cues.error());
  Result<Walker> walker = Walker::create(robot, *gait, request.walker);
  if (!walker) return failure(walker.error().at(request.source.name));

  WalkReport report{gait->name, walker->is_static()};
  Result<WalkRecording> recording = record_walk(*walker, *cues, request.seconds, request.rate);
  if (!recording) return failure(recording.error());
  report.recording = std::move(*recording);
  report.measures = measure_walk(robot, report.recording.frames);
  report.notes = walk_notes(robot, report);
  if (request.output) {
    const Result<SavedFrames> saved =
        save_frames(robot, report.recording.frames, gait->name, *request.output, request.error);
    if (!saved) return failure(saved.error());
    report.saved = *saved;
  }
  std::ranges::for_each(report.notes, print_note);
  if (request.json) {
    fmt::print("{}\n", walk_json(report));
  } else {
    print_walk(request, report);
  }
  return {};
}

}  // namespace

void add_walk_command(Command& robot) {
  robot.add("walk", "Walk a robot, and save the walk as a clip or as angles", kRobotWalkExamples,
            describe_robot_walk, run_robot_walk);
}

}  // namespace tarsus::cli
