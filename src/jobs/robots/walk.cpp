#include "tarsus/jobs/walk.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "tarsus/config/move.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus {
namespace {

constexpr double kUsualSpeed = 0.05;
constexpr double kMillimetres = 1000;
/// Advice plans each cue's posture many times over.
constexpr std::size_t kMostCuesAdvised = 50;

/// All but the forward speed, whose default differs between a job and a line of its commands.
Fields command_fields(WalkCommand& command) {
  using namespace types;
  return {.list = {
              field("sideways", speed(), command.sideways, "To the left"),
              field("turn", yaw_rate(), command.turn,
                    "The yaw rate, to the left, such as 0.3 or 20deg/s"),
              field("height", offset(), command.height, "Of the body").by_default("the stance's"),
              field("roll", angle(kPi), command.roll, "Right side down"),
              field("pitch", angle(kPi), command.pitch, "Nose down"),
              field("yaw", angle(kPi), command.yaw,
                    "Of the body, to the left of the way that it walks"),
              field("shift", triple(offset()), command.shift,
                    "Of the body over the feet: forward, left and up"),
              field("sit", boolean(), command.sit, "Stop, and lower the body"),
          }};
}

/// A line changes only what it names.
Result<WalkCue> cue_after(const WalkCue& before, const Value& line, const OpenedRobot& opened,
                          const Files& files) {
  WalkCue cue{before.time, before.command};
  std::string gait;
  const Fields fields =
      command_fields(cue.command)
          .with(
              {.list = {
                   field("time", types::seconds(), cue.time, "When the command changes").required(),
                   field("speed", types::speed(), cue.command.forward, "Forward"),
                   gait_field(gait),
               }});
  if (const auto read = read_fields(line, fields, Spelling::kSnake); !read)
    return failure(read.error());
  if (cue.time < before.time)
    return failure(ErrorCode::kBadInput, "a command needs a time, no earlier than the one before");
  if (gait.empty()) return cue;
  return open_gait(opened, gait, files).map([&](Gait found) {
    return WalkCue{cue.time, cue.command, std::move(found)};
  });
}

Result<std::vector<WalkCue>> cues_of(const WalkJob& job, const OpenedRobot& opened,
                                     const Files& files) {
  std::vector<WalkCue> cues{{0, job.command}};
  const bool moves = job.command.sideways != 0 || job.command.turn != 0 || job.commands || job.move;
  cues.front().command.forward = job.speed.value_or(moves ? 0 : kUsualSpeed);
  if (!job.commands) return cues;
  const auto lines = files.read(*job.commands).and_then([&](Bytes bytes) {
    return parse_json_lines(bytes, *job.commands);
  });
  if (!lines) return failure(lines.error());
  for (const auto& [place, line] : *lines) {
    const Result<WalkCue> cue = line.and_then(
        [&](const Value& table) { return cue_after(cues.back(), table, opened, files); });
    if (!cue) return failure(ErrorCode::kBadInput, cue.error().at(place).message());
    cues.push_back(*cue);
  }
  return cues;
}

Result<WalkRecording> record(const WalkJob& job, const Robot& robot, Walker& walker,
                             std::span<const WalkCue> cues, const Files& files) {
  if (!job.move && job.seconds == 0)
    return failure(ErrorCode::kInvalidArgument, "`seconds` is required, and more than 0");
  if (!job.move) return record_walk(walker, cues, job.seconds, job.rate);
  const Result<Move> move = files.read(*job.move).and_then(
      [&](Bytes bytes) { return read_move_config(bytes, *job.move, robot); });
  if (!move) return failure(move.error());
  const double own = move->keys.empty() ? 0 : move->keys.back().time;
  if (own == 0) return failure(ErrorCode::kBadInput, *job.move + ": a move needs a key after 0 s");
  Result<WalkRecording> walk =
      record_walk(walker, cues, job.seconds == 0 ? own : job.seconds, job.rate);
  if (!walk) return walk;
  if (measure_walk(robot, walk->frames).min_margin <= 0) {
    return failure(
        ErrorCode::kNoSolution,
        "a move cannot be checked over a gait that balances by momentum: choose another `gait`");
  }
  Result<std::vector<RobotFrame>> frames = add_move(robot, *move, walk->frames);
  if (!frames) return failure(frames.error().at(*job.move));
  walk->frames = std::move(*frames);
  return walk;
}

/// To three digits.
std::string percentage(double fraction) {
  std::array<char, 16> text{};
  const auto written =
      std::to_chars(text.data(), &text.back(), 100 * fraction, std::chars_format::general, 3);
  return std::string(text.data(), written.ptr) + "%";
}

/// Whether the robot takes all of each cue's posture from `height`, or from the cue's own.
bool takes_postures(Walker& walker, std::span<const WalkCue> cues, double height) {
  return std::ranges::all_of(cues, [&](const WalkCue& cue) {
    WalkCommand standing = cue.command;
    standing.forward = standing.sideways = standing.turn = 0;
    standing.height = standing.height.value_or(height);
    // The last posture is planned to its end first.
    walker.tick(standing, 1);
    return walker.tick(standing, 1).posture_share == 1;
  });
}

/// The height nearest to the stance's, in whole millimetres, at which all the postures are taken.
std::optional<double> height_for(const Robot& robot, const Gait& gait, const WalkJob& job,
                                 std::span<const WalkCue> cues) {
  constexpr int kHeights = 20;
  Result<Walker> walker = Walker::create(robot, gait, job.walker);
  if (!walker || cues.size() > kMostCuesAdvised) return std::nullopt;
  const double step = robot.legs().front().span / (2 * kHeights);
  for (int i = 1; i <= kHeights; ++i) {
    for (const double change : {i * step, -i * step}) {
      const double height =
          std::round((robot.stance()->height + change) * kMillimetres) / kMillimetres;
      if (takes_postures(*walker, cues, height)) return height;
    }
  }
  return std::nullopt;
}

void note_posture(const Robot& robot, const Gait& gait, const WalkJob& job,
                  std::span<const WalkCue> cues, const WalkRecording& walk, const NoteSink& note) {
  if (walk.step_share < 1) {
    note("steps were lowered to " + percentage(walk.step_share) +
         " of their height, to make room for the change of height and tilt");
  }
  if (walk.posture_share == 1) return;
  const std::optional<double> height = height_for(robot, gait, job, cues);
  note("the change of height and tilt was reduced to " + percentage(walk.posture_share) +
       ", to leave room for a step. " +
       (height ? "With a `height` of " + std::to_string(std::lround(*height * kMillimetres)) +
                     "mm it takes all"
               : "A lower `step_height` or another `stance_height` may allow more"));
}

void note_limits(const Robot& robot, const WalkReport& report, bool has_move,
                 const NoteSink& note) {
  const WalkRecording& walk = report.recording;
  if (walk.speed_share < 1) {
    note("the speed was reduced to " + percentage(walk.speed_share) + " of what was asked, by " +
         (walk.slowest_joint ? "the top speed of " + robot.joints()[*walk.slowest_joint].name +
                                   ". If the file has that wrong, give `joint_speed`"
                             : "the longest stride and the quickest steps of the gait"));
  }
  if (walk.kept_apart)
    note("the motion was cut short to keep " + link_names(robot, *walk.kept_apart) +
         " from colliding");
  if (report.measures.min_margin <= 0)
    note("the centre of mass leaves the support polygon: the robot must balance by its momentum");
  if (!walk.heading_known) {
    note(
        "planar legs of two joints turn by an angle that cannot be predicted, so where the robot "
        "ends is not reported, and a clip shows only the plan. To turn by an angle, drive it until "
        "a gyroscope says so");
    return;
  }
  if (report.measures.max_foot_slip <= 1e-4) return;
  if (std::ranges::any_of(robot.legs(), [](const Leg& leg) { return leg.travel.has_value(); }))
    note(
        "legs of two joints skid, so the path depends on the floor's grip and the servos' "
        "stiffness");
  else if (has_move && std::ranges::any_of(robot.legs(), &Leg::rolls))
    note("a move holds ball feet by their centres, so they slip where they would roll");
  else
    note("feet slip in these frames, since whole steps fall between them: raise `rate`");
}

}  // namespace

Fields fields_of(WalkJob& job) {
  using namespace types;
  return Fields{"WalkJob",
                "A walk to record",
                {
                    robot_field(job.robot).required(),
                    field("seconds", seconds(), job.seconds, "How long to walk for")
                        .by_default("as long as the move, if there is one"),
                    field("output", file(), job.output,
                          "A .tarsus clip, a .csv of angles, or .glb, .gltf or .bvh")
                        .by_default("only report"),
                    gait_field(job.gait),
                    field("speed", speed(), job.speed, "Forward, such as 0.1 or 10cm/s")
                        .by_default("5cm/s, unless another motion is given"),
                }}
      .with(command_fields(job.command))
      .with(fields_of(job.walker))
      .with({.list =
                 {
                     field("commands", file(), job.commands,
                           "JSON lines that change the command: time, speed, sideways, turn, "
                           "height, roll, pitch, yaw, shift, gait, sit"),
                     field("move", file(), job.move,
                           "A TOML file of keyframes of the body and the feet, to add"),
                     field("rate", hertz(), job.rate, "Frames a second"),
                     field("error", error_bound(), job.error, "The bound of the compressed clip")
                         .by_default("0.02 mm, or the finest that floats hold"),
                 }})
      .with(fields_of(job.robot));
}

Fields fields_of(WalkReport& report) {
  using namespace types;
  WalkRecording& walk = report.recording;
  const WalkMeasures& measures = report.measures;
  const RobotFrame last = walk.frames.empty() ? RobotFrame{} : walk.frames.back();
  const std::optional<ClipReport> clip = report.saved ? report.saved->clip : std::nullopt;
  const auto if_compressed = [&](auto value) { return clip ? std::optional(value) : std::nullopt; };
  const ClipReport stored = clip.value_or(ClipReport{});
  return {
      "WalkReport",
      "A recorded walk, as measured by forward kinematics",
      {
          field("gait", text(), report.gait, "The one that it began with"),
          field("static", boolean(), report.is_static,
                "Whether that gait balances without momentum"),
          output("seconds", real("seconds"), last.time, "The time of the last frame"),
          output("frames", size(), walk.frames.size(), "How many there are"),
          field("distance_m", real("metres"), walk.distance, "The length of its path"),
          output("max_foot_slip_mm", real("millimetres"), measures.max_foot_slip * kMillimetres,
                 "The farthest that a planted foot moved"),
          output("min_stability_margin_mm", real("millimetres"), measures.min_margin * kMillimetres,
                 "The least by which the centre of mass was inside the support polygon"),
          output("max_joint_speed_share", real(), measures.max_joint_speed_share,
                 "The highest speed of any joint, as a fraction of its limit"),
          output("speed_reduced", boolean(), walk.speed_share < 1,
                 "Whether it was slower than asked"),
          field("speed_share", real(), walk.speed_share,
                "The least fraction of the commanded speeds that it kept up"),
          field("posture_share", real(), walk.posture_share,
                "The same for the change of height and tilt"),
          output("body", record<Transformd>(),
                 walk.heading_known ? std::optional(last.body) : std::nullopt,
                 "Where it ended, with z up, if that is known"),
          field("heading_known", boolean(), walk.heading_known,
                "False if it turned on planar legs of two joints"),
          output("bytes", size(), report.saved ? std::optional(report.saved->bytes) : std::nullopt,
                 "The output's size, if there is one"),
          output("raw_bytes", size(), if_compressed(stored.raw_bytes),
                 "For an archive: the size before compression"),
          output("error_mm", real("millimetres"), if_compressed(stored.error_bound * kMillimetres),
                 "For an archive: its bound"),
          output("max_error_mm", real("millimetres"),
                 if_compressed(stored.max_error * kMillimetres), "For an archive: its worst error"),
          notes_field(report.notes),
      }};
}

Result<WalkReport> run(const WalkJob& job, const JobContext& context) {
  WalkReport report;
  JobFiles own_files(*context.files);
  const JobContext noting = context.on(own_files).keeping(report.notes);
  if (job.output) {
    const std::array inputs{job.robot.name, job.gait, job.commands.value_or(""),
                            job.move.value_or("")};
    if (const auto free = check_output(*noting.files, *job.output, inputs); !free)
      return failure(free.error());
    if (const auto known = check_frames_ending(*job.output, noting.formats); !known)
      return failure(known.error());
  }
  const Result<OpenedRobot> opened = open_standing(job.robot, noting);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  const Result<Gait> gait = open_gait(*opened, job.gait, *noting.files);
  if (!gait) return failure(gait.error());
  const Result<std::vector<WalkCue>> cues = cues_of(job, *opened, *noting.files);
  if (!cues) return failure(cues.error());
  Result<Walker> walker = Walker::create(robot, *gait, job.walker);
  if (!walker) return failure(walker.error().at(job.robot.name));

  report.gait = gait->name;
  report.is_static = walker->is_static();
  Result<WalkRecording> recording = record(job, robot, *walker, *cues, *noting.files);
  if (!recording) return failure(recording.error());
  report.recording = std::move(*recording);
  report.measures = measure_walk(robot, report.recording.frames);
  if (job.output) {
    const Result<SavedFrames> saved =
        save_frames(robot, report.recording.frames, gait->name, *job.output, job.error, noting,
                    report.recording.heading_known);
    if (!saved) return failure(saved.error());
    report.saved = *saved;
  }
  note_posture(robot, *gait, job, *cues, report.recording, noting.note);
  note_limits(robot, report, job.move.has_value(), noting.note);
  return report;
}

}  // namespace tarsus
