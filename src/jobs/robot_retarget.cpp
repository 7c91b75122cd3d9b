#include "tarsus/jobs/robot_retarget.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "tarsus/bake/performance.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/formats/csv.hpp"
#include "tarsus/formats/trainers.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus {
namespace {

// What trainers assume, since their files have no times.
constexpr double kTrainerCsvRate = 30;
constexpr double kTrainerNpzRate = 50;
/// Metres: small beside the guarantees, as for a walk.
constexpr double kRobotArchiveError = 2e-5;

/// From here on a limb, and the trunk, is plainly in another pose.
constexpr double kPlainDeparture = 45 * kDegree;
constexpr double kPlainLean = 20 * kDegree;
/// Metres from which a hand or a knee plainly does not rest on the floor.
constexpr double kPlainMiss = 0.01;

Fields robot_only_fields(RobotRetargetJob& job) {
  using namespace types;
  return Fields{.list = {field("slow", boolean(), job.slows,
                               "Robots: take more time where the motion is too fast for a joint"),
                         field("csv", choice<CsvColumns>({"angles", "trainer"}), job.csv,
                               "Robots: a CSV with headings and times, or the one that trainers "
                               "read")}}
      .with(fields_of(job.robot).without("feet").without("stance_spread"));
}

/// The name of the first of those fields that is not at its default, or empty.
std::string first_given(RobotRetargetJob job, Fields (*fields)(RobotRetargetJob&)) {
  RobotRetargetJob usual;
  const Value defaults = write_fields(fields(usual), Spelling::kSnake);
  for (const Value& value : write_fields(fields(job), Spelling::kSnake).children) {
    if (value != defaults[value.key]) return value.key;
  }
  return {};
}

Result<void> check_robot_options(const RobotRetargetJob& job) {
  const auto refuse = [](const std::string& text) {
    return failure(ErrorCode::kInvalidArgument, text);
  };
  if (job.rig_unit) return refuse("a robot's unit is its `length_unit`, not `rig_unit`");
  if (!job.retargeting.options.plant_feet) return refuse("a robot's feet are always planted");
  if (!job.output) return {};
  const auto ends_in = [&](const char* ending) { return has_ending(*job.output, ending); };
  if (std::ranges::none_of(std::array{".csv", ".npz", ".glb", ".gltf", ".tarsus"}, ends_in))
    return refuse(*job.output +
                  ": for a robot, end the name in .csv, .npz, .glb, .gltf or .tarsus");
  if (job.csv != CsvColumns::kAngles && !ends_in(".csv"))
    return refuse(*job.output + ": `csv` is only for an output that ends in .csv");
  return ends_in(".tarsus") ? Result<void>()
                            : detail::refuse_archive_options(job.compression, *job.output);
}

/// The source's joints with the robot's links. A given map may only repeat those.
Result<std::vector<JointPair>> pair_with_links(std::span<const JointPair> source,
                                               std::span<const JointPair> given,
                                               const RobotRetargeter& retargeter) {
  std::vector<JointPair> map(source.begin(), source.end());
  for (const auto& [role, link] : retargeter.roles()) {
    const auto pair = std::ranges::find(map, role, &JointPair::role);
    (pair == map.end() ? map.emplace_back(JointPair{role}) : *pair).target = link;
  }
  for (const JointPair& pair : given) {
    const auto found = std::ranges::find(map, pair.role, &JointPair::role);
    if (pair.target.empty() || (found != map.end() && found->target == pair.target)) continue;
    return failure(ErrorCode::kBadInput,
                   "a robot's parts are found from its shape, so the map cannot give '" +
                       pair.target + "' a role. Leave that target empty");
  }
  return map;
}

bool names_table(const std::string& output) {
  return has_ending(output, ".csv") || has_ending(output, ".npz");
}

Result<Scene> open_performer(const RobotRetargetJob& job, const JobContext& context) {
  return detail::open_input(job, context).and_then([&](Asset asset) {
    std::ranges::for_each(asset.notes, context.note);
    return source_of(std::move(asset)).map([](Source source) { return std::move(source.scene); });
  });
}

/// For a robot, `feet` names links and not the joints of a scene.
RobotRetargetJob with_robot_feet(RobotRetargetJob job) {
  for (std::string& link : std::exchange(job.compression.locomotion.feet, {}))
    job.robot.urdf.feet.push_back({std::move(link)});
  return job;
}

class OntoRobot {
 public:
  OntoRobot(const RobotRig& rig, const RobotRetargetJob& job, const JobContext& context,
            RetargetedFrames& made)
      : rig_(rig),
        job_(job),
        context_(context),
        report_(made.report),
        output_(job.output.value_or("")),
        frames_(made.frames) {}

  Result<void> run(Scene scene, bool only_matches) {
    if (const auto kept = detail::keep_named_clips(scene, job_.retargeting.clips); !kept)
      return failure(kept.error().at(job_.input));
    if (const std::optional<Axis> given = job_.retargeting.options.source_up) {
      detail::change_axes(scene, detail::y_up_from_file(scene, *given));
    } else if (const Axis up = detail::tell_up_axis(scene); up != Axis::kY) {
      detail::change_axes(scene, detail::y_up_from(up));
      context_.note(job_.input + ": the source stands along " + (up == Axis::kZ ? "z" : "x") +
                    ", so that is taken as up unless `source_up` is given");
    }
    const auto map = detail::given_map(job_.retargeting, *context_.files);
    if (!map) return failure(map.error());
    const std::vector<JointPair> given = map->value_or(std::vector<JointPair>{});
    const Robot& robot = rig_.robot;

    const std::string place = job_.input + " onto " + job_.rig;
    std::vector<ReadPerformance> reads;
    for (const SourceClip& clip : scene.clips) {
      Result<ReadPerformance> read = read_performance(scene, clip, robot.legs().size(), given);
      if (!read) return failure(read.error().at(place));
      reads.push_back(std::move(*read));
    }
    Result<std::vector<JointPair>> pairs =
        pair_with_links(reads.front().map, given, rig_.retargeter);
    if (!pairs) return failure(pairs.error().at(place));
    report_.map = std::move(*pairs);
    if (only_matches) return {};
    if (const auto named = name_outputs(scene); !named) return named;
    note_robot(robot, reads.front().performance);
    return solve(scene, reads, rig_.retargeter, place).and_then([&]() -> Result<void> {
      if (!job_.output) return {};
      return names_table(output_) ? write_tables(robot) : write_scene(robot);
    });
  }

 private:
  Result<void> name_outputs(const Scene& scene) {
    if (!job_.output) return {};
    const std::vector<std::string> inputs{job_.input, job_.rig, job_.read.skeleton.value_or(""),
                                          job_.retargeting.map_file.value_or("")};
    if (!names_table(output_)) return check_output(*context_.files, output_, inputs);
    if (scene.clips.size() > 1 && output_.find("{clip}") == std::string::npos) {
      return failure(ErrorCode::kInvalidArgument,
                     output_ + " holds one clip, and the source has " +
                         std::to_string(scene.clips.size()) +
                         ". Choose with `clips`, or put {clip} in the name to get a file for each");
    }
    names_ = detail::names_for_clips(output_, scene.clips);
    for (const std::string& name : names_) {
      if (const auto free = check_output(*context_.files, name, inputs); !free) return free;
    }
    return {};
  }

  void note_robot(const Robot& robot, const Performance& performance) const {
    if (job_.names_up && !job_.retargeting.options.source_up)
      context_.note(job_.rig + ": `up` is the robot's axis; `source_up` gives the source's");
    const auto is_untimed = [](const RobotJoint& joint) { return std::isinf(joint.max_speed); };
    if (std::ranges::any_of(robot.joints(), is_untimed)) {
      context_.note(job_.rig + ": joints without a top speed are kept under " +
                    detail::to_text(kAssumedTopSpeed) + " rad/s; `joint_speed` gives them one");
    }
    for (const Leg& leg : robot.legs()) {
      const Link& last = robot.links()[robot.link_of(leg.joints.back())];
      if (robot.legs().size() != 2 ||
          std::ranges::count(report_.map, last.name, &JointPair::target) > 0)
        continue;
      context_.note(job_.rig + ": the sole's collision shapes are on a link above '" + last.name +
                    "', so " + last.joint.name + " stays at rest");
    }
    const auto arm = std::ranges::find(report_.map, "left_upper_arm", &JointPair::role);
    const bool has_arms = arm != report_.map.end() && !arm->target.empty();
    if (robot.legs().size() == 2 && has_arms != performance.has_arms) {
      context_.note((has_arms ? job_.input : job_.rig) +
                    ": no pair of arms with elbows was found, so only the legs are followed");
    }
  }

  [[nodiscard]] double rate_for(const SourceClip& clip) const {
    if (const auto& given = job_.retargeting.options.rate) return *given;
    if (has_ending(output_, ".npz")) return kTrainerNpzRate;
    if (job_.csv == CsvColumns::kTrainer) return kTrainerCsvRate;
    const Result<Frames> frames = frames_of(clip);
    const double own = frames && frames->interval ? 1 / *frames->interval : kTrainerCsvRate;
    // A BVH file rounds its frame time.
    return std::abs(own - std::round(own)) < 1e-4 * own ? std::round(own) : own;
  }

  Result<void> solve(const Scene& scene, std::span<const ReadPerformance> reads,
                     const RobotRetargeter& retargeter, const std::string& place) {
    std::vector<Result<RobotMotion>> motions(reads.size());
    const auto solve_one = [&](std::size_t i) {
      motions[i] =
          retargeter.retarget(reads[i].performance, {rate_for(scene.clips[i]), job_.slows});
    };
    run_parallel(context_.parallel_for(job_.retargeting.threads), reads.size(), solve_one);
    for (std::size_t i = 0; i < reads.size(); ++i) {
      const SourceClip& clip = scene.clips[i];
      const std::string here = reads.size() > 1 ? place + ": clip '" + clip.name + "'" : place;
      if (!motions[i]) return failure(motions[i].error().at(here));
      RobotMotion& motion = *motions[i];
      const RobotClip& made = report_.robot_clips.emplace_back(
          RobotClip{clip.name, motion.frames.size(), rate_for(clip),
                    motion.frames.back().time - motion.source_times.back(), motion.measures,
                    motion.flip, motion.speed_asked, motion.mean_departure, motion.departure,
                    motion.root_flip, motion.turning_steps, motion.support_floating,
                    motion.support_sliding, motion.trunk_departure});
      for (const std::string& note : reads[i].notes)
        context_.note(std::string(here).append(": ").append(note));
      note_haste(made, here);
      note_departure(made, here);
      note_contacts(made, here);
      note_stillness(motion.frames, here);
      frames_.push_back(std::move(motion.frames));
    }
    return {};
  }

  void note_haste(const RobotClip& clip, const std::string& place) const {
    const auto& [haste, time, joint] = clip.speed_asked;
    if (haste <= 1) return;
    context_.note(place + ": at " + detail::decimals(time, 2) + " s, " + joint + " would need " +
                  detail::decimals(haste, 2) + " times its top speed, so " +
                  (job_.slows ? "the clip takes " + detail::decimals(clip.added_time, 2) + " s more"
                              : "it takes longer than the source's; `slow` slows the whole body"));
  }

  void note_departure(const RobotClip& clip, const std::string& place) const {
    const auto note = [&](const Worst& worst, const std::string& part) {
      context_.note(place + ": at " + detail::decimals(worst.time, 2) +
                    " s, the robot's limits or shapes keep " + part + " " +
                    detail::decimals(worst.value / kDegree, 0) +
                    " degrees from the source's direction");
    };
    if (clip.departure.value >= kPlainDeparture) note(clip.departure, clip.departure.part);
    if (clip.trunk_departure.value >= kPlainLean) note(clip.trunk_departure, "its trunk");
  }

  void note_contacts(const RobotClip& clip, const std::string& place) const {
    if (clip.turning_steps > 0) {
      context_.note(place + ": the soles have no corner to turn on, so the robot takes " +
                    std::to_string(clip.turning_steps) +
                    (clip.turning_steps == 1 ? " small step" : " small steps") +
                    " where the source turns on the spot");
    }
    for (const auto& [worst, fault] : {std::pair{&clip.support_floating, " is above the floor by "},
                                       {&clip.support_sliding, " slides by "}}) {
      if (worst->value < kPlainMiss) continue;
      context_.note(place + ": at " + detail::decimals(worst->time, 2) + " s, " + worst->part +
                    fault + format_length(worst->value) + " while the source rests on it");
    }
  }

  void note_stillness(std::span<const RobotFrame> frames, const std::string& place) const {
    const auto is_as_first = [&](const RobotFrame& frame) {
      const RobotFrame& first = frames.front();
      return length(frame.body.translation - first.body.translation) < kPlainMiss &&
             length((frame.body.rotation * conjugate(first.body.rotation)).xyz()) < kDegree / 2 &&
             std::ranges::equal(
                 frame.angles, first.angles,
                 [](double a, double b) { return std::abs(a - b) < kDegree; });
    };
    if (frames.size() < 2 || !std::ranges::all_of(frames, is_as_first)) return;
    context_.note(place + ": the robot stands still, since the clip moves nothing that it has");
  }

  Result<void> write_tables(const Robot& robot) {
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      const RobotClip& clip = report_.robot_clips[i];
      Result<std::string> bytes;
      if (has_ending(output_, ".npz")) {
        bytes = write_trainer_npz(robot, rig_.details, frames_[i], clip.rate);
      } else {
        bytes = job_.csv == CsvColumns::kTrainer
                    ? write_trainer_csv(robot, rig_.details, frames_[i])
                    : write_angles_csv(robot, frames_[i]);
      }
      if (!bytes) return failure(bytes.error().at(names_[i]));
      if (auto done = context_.files->write(names_[i], std::as_bytes(std::span(*bytes))); !done)
        return done;
      report_.outputs.push_back({names_[i], bytes->size(), {clip.name}});
    }
    return {};
  }

  Result<void> write_scene(const Robot& robot) {
    Scene scene = shaped_scene_of(robot, frames_[0], report_.robot_clips[0].name);
    use_link_meshes(robot, rig_.details, scene);
    for (std::size_t i = 1; i < frames_.size(); ++i) {
      scene.clips.push_back(
          std::move(scene_of(robot, frames_[i], report_.robot_clips[i].name).clips.front()));
    }
    if (!has_ending(output_, ".tarsus")) {
      return save_scene(std::move(scene), output_, job_.save, context_)
          .map([&](std::vector<SavedFile> files) { report_.outputs = std::move(files); });
    }
    if (job_.compression.compress.error.value_or(0) > kContactTolerance / 4)
      context_.note(
          output_ +
          ": the guarantees were verified before compression, so they hold only to within `error`");
    RobotRetargetJob archiving = job_;
    archiving.compression.finds_locomotion = false;
    archiving.compression.compress.default_error = kRobotArchiveError;
    return detail::save_archive(std::move(scene), archiving, context_, report_);
  }

  const RobotRig& rig_;
  const RobotRetargetJob& job_;
  const JobContext& context_;
  RobotRetargetReport& report_;
  std::string output_;
  /// For each clip. Only tables have names.
  std::vector<std::string> names_;
  std::vector<std::vector<RobotFrame>>& frames_;
};

}  // namespace

Fields fields_of(Worst& worst) {
  using namespace types;
  return {"Worst",
          "The worst of one measure over a clip",
          {
              field("value", real(), worst.value, "How much"),
              field("time", real("seconds"), worst.time, "When"),
              field("part", text(), worst.part, "The joint, the link or the pair of links"),
          }};
}

Fields fields_of(RobotClip& clip) {
  using namespace types;
  const Type<Worst> worst = record<Worst>();
  MotionMeasures& found = clip.measures;
  return {
      "RobotClip",
      "A clip on a robot, as it was verified",
      {
          field("name", text(), clip.name, "The clip's"),
          field("frames", size(), clip.frames, "How many were written"),
          field("rate", real("hertz"), clip.rate, "Their rate"),
          field("added_time", real("seconds"), clip.added_time, "By how much it was slowed"),
          field("past_limit", worst, found.past_limit, "Radians past a joint's limit"),
          field("speed", worst, found.speed, "A joint's speed, as a fraction of its top speed"),
          field("speed_asked", worst, clip.speed_asked, "The fraction that the source asks for"),
          field("sinking", worst, found.sinking, "Metres under the floor"),
          field("floating", worst, found.floating, "Metres from a planted sole to the floor"),
          field("sliding", worst, found.sliding,
                "Metres that any touching point of a planted sole slides"),
          field("turning_steps", size(), clip.turning_steps,
                "Steps of soles that have no corner to turn on"),
          field("support_floating", worst, clip.support_floating,
                "Metres from a resting hand or knee to the floor"),
          field("support_sliding", worst, clip.support_sliding,
                "Metres that a resting hand or knee slides"),
          field("overlap", worst, found.overlap, "Metres by which two links overlap"),
          field("flip", worst, clip.flip, "A joint's step, as a fraction of a flip"),
          field("root_flip", worst, clip.root_flip, "The root's step, as a fraction of a flip"),
          field("departure", worst, clip.departure, "Radians between a bone and the source's"),
          field("mean_departure", real("radians"), clip.mean_departure, "The mean of that"),
          field("trunk_departure", worst, clip.trunk_departure,
                "Radians between the line from the hips to the shoulders and the source's"),
      }};
}

Fields fields_of(RobotRetargetJob& job) {
  Fields fields = fields_of(static_cast<RetargetJob&>(job)).with(robot_only_fields(job));
  for (Field& own : fields.list) {
    if (own.name == "output")
      own.help =
          "The .tarsus, .glb, .gltf, .vrm or .bvh file to write; for a robot, .csv or .npz too";
    if (own.name == "feet")
      own.help = "The joints that touch the ground, or the links that a robot's legs end in";
    if (own.name == "up") {
      own.help = "URDF, MJCF: the axis that points up in the robot; the source's is `source_up`";
      own.set = [set = own.set, &job](const Value& value, Reading& reading) {
        job.names_up = true;
        return set(value, reading);
      };
    }
    if (own.name != "to") continue;
    own.help = "The file with the character, or a robot";
    // A preset's name does not count from a recipe's folder.
    own.set = [set = own.set, &job](const Value& value, Reading& reading) {
      job.rig = value.text;
      return robot_preset(value.text) ? Result<void>() : set(value, reading);
    };
  }
  return fields;
}

Fields fields_of(RobotRetargetReport& report) {
  return fields_of(static_cast<RetargetReport&>(report))
      .with({.list = {field("robot_clips", types::records<RobotClip>(), report.robot_clips,
                            "What was verified, if the rig is a robot")}});
}

bool names_robot(const std::string& name) {
  return robot_preset(name) ||
         std::ranges::any_of(std::array{".urdf", ".xacro", ".xml", ".mjcf", ".toml"},
                             [&](const char* ending) { return has_ending(name, ending); });
}

Result<RobotRig> open_robot_rig(const RobotRetargetJob& job, const JobContext& context) {
  RobotFileDetails details{
      .wants_meshes = job.output && !names_table(*job.output) && job.save.meshes,
      .wants_ends = true};
  RobotSource source = with_robot_feet(job).robot;
  source.name = job.rig;
  source.urdf.exact_hulls = true;
  source.urdf.details = &details;
  Result<OpenedRobot> opened = open_standing(source, context);
  if (!opened) return failure(opened.error());
  Result<RobotRetargeter> retargeter = RobotRetargeter::create(opened->robot, details.drawn_ends);
  if (!retargeter) return failure(retargeter.error().at(job.rig));
  return RobotRig{std::move(opened->robot), std::move(details), std::move(*retargeter)};
}

Result<RetargetedFrames> retarget_scene(Scene source, const RobotRig& rig,
                                        const RobotRetargetJob& job, const JobContext& context) {
  RetargetedFrames made;
  const JobContext noting = context.keeping(made.report.notes);
  const RobotRetargetJob own = with_robot_feet(job);
  return check_robot_options(own)
      .and_then([&] { return OntoRobot(rig, own, noting, made).run(std::move(source), false); })
      .map([&] { return std::move(made); });
}

Result<RobotRetargetReport> run(const RobotRetargetJob& job, const JobContext& context) {
  if (!names_robot(job.rig)) {
    if (job.names_up) {
      return failure(ErrorCode::kInvalidArgument,
                     job.rig + ": `up` is only for a robot; `source_up` gives the source's axis");
    }
    if (const std::string given = first_given(job, robot_only_fields); !given.empty())
      return failure(ErrorCode::kInvalidArgument,
                     job.rig + ": `" + given + "` is only for a robot");
    return run(static_cast<const RetargetJob&>(job), context).map([](RetargetReport report) {
      return RobotRetargetReport{std::move(report)};
    });
  }
  RetargetedFrames made;
  JobFiles own_files(*context.files);
  const JobContext noting = context.on(own_files).keeping(made.report.notes);
  const RobotRetargetJob own = with_robot_feet(job);
  if (const auto checked = check_robot_options(own); !checked) return failure(checked.error());
  Result<Scene> source = open_performer(own, noting);
  if (!source) return failure(source.error());
  const Result<RobotRig> rig = open_robot_rig(own, noting);
  if (!rig) return failure(rig.error());
  return OntoRobot(*rig, own, noting, made).run(std::move(*source), !job.output).map([&] {
    return std::move(made.report);
  });
}

}  // namespace tarsus
