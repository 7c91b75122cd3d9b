#include "cli/studio/jobs.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/config/walker.hpp"
#include "tarsus/formats/robot_scene.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/robot_retarget.hpp"
#include "tarsus/jobs/save.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kModelName = "model.glb";

/// Files that were picked one by one have lost their folders, so a name that is not among them
/// stands for the only one that ends in the same file name.
class DroppedFiles final : public ForwardedFiles {
 public:
  DroppedFiles(MemoryFiles& memory, Parcel& parcel) : ForwardedFiles(memory) {
    for (auto& [name, bytes] : parcel.files) {
      by_file_name_.emplace(file_name(name), name);
      memory.put(name, std::move(bytes));
    }
  }

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override {
    Result<std::vector<std::byte>> bytes = ForwardedFiles::read(resolved(name));
    if (!bytes || !is_xacro(*bytes)) return bytes;
    return failure(ErrorCode::kUnsupported,
                   name + ": a xacro file runs code, so a page may not open it. If you trust it, " +
                       "name it to the program: tarsus studio FILE");
  }

  [[nodiscard]] Kind kind_of(const std::string& name) const override {
    return ForwardedFiles::kind_of(resolved(name));
  }

 private:
  static std::string file_name(const std::string& name) {
    return name.substr(name.find_last_of("/\\") + 1);
  }

  [[nodiscard]] std::string resolved(const std::string& name) const {
    if (ForwardedFiles::kind_of(name) != Kind::kAbsent) return name;
    const auto [first, end] = by_file_name_.equal_range(file_name(name));
    return std::distance(first, end) == 1 ? first->second : name;
  }

  std::multimap<std::string, std::string> by_file_name_;
};

Result<Parcel> with_output(Value head, const std::string& name, const Files& files) {
  return files.read(name).map([&](std::vector<std::byte> bytes) {
    return Parcel{std::move(head), {{name, std::move(bytes)}}};
  });
}

Result<Parcel> with_model(Value head, Scene scene, const JobContext& context) {
  return save_scene(std::move(scene), kModelName, {}, context).and_then([&](const auto& /*saved*/) {
    return with_output(std::move(head), kModelName, *context.files);
  });
}

Result<Parcel> clips_for_page(const Value& request, const JobContext& context) {
  return from_value<ReadOptions>(request["options"], Spelling::kSnake)
      .and_then(
          [&](const ReadOptions& read) { return open_asset(request["input"].text, read, context); })
      .and_then(source_of)
      .and_then([&](Source source) {
        std::ranges::for_each(source.notes, context.note);
        return with_model(Value::table({{"unit", source.unit}}), std::move(source.scene), context);
      });
}

/// A RobotDescription of tarsus-motion/robots. A limit that is infinite becomes null.
Value description_of(const Robot& robot) {
  RobotDescription described{.name = std::string(robot.name()),
                             .links = {robot.links().begin(), robot.links().end()},
                             .forward = robot.forward()};
  for (const Leg& leg : robot.legs())
    described.feet.push_back(
        {.link = robot.links()[leg.tip].name, .radius = leg.foot_radius, .leg = leg.name});
  if (robot.stance()) described.stance_angles = robot.stance()->angles;
  return to_value(described, Spelling::kCamel);
}

Result<Parcel> robot_for_page(const Value& request, const JobContext& context) {
  Result<RobotSource> source = from_value<RobotSource>(request["options"], Spelling::kSnake);
  if (!source) return failure(source.error());
  RobotFileDetails details{.wants_meshes = true};
  source->name = request["input"].text;
  source->urdf.details = &details;
  const Result<OpenedRobot> opened = open_robot(*source, *context.files);
  if (!opened) return failure(opened.error());
  std::ranges::for_each(opened->notes, context.note);

  const Robot& robot = opened->robot;
  const RobotFrame standing{.angles = {robot.rest_angles().begin(), robot.rest_angles().end()}};
  Scene scene = shaped_scene_of(robot, {&standing, 1}, "");
  use_link_meshes(robot, details, scene);
  scene.clips.clear();
  const auto as_value = [](const Gait& gait) { return to_value(gait, Spelling::kCamel); };
  return with_model(Value::table({{"description", description_of(robot)},
                                  {"gaits", Value::array(opened->gaits, as_value)},
                                  {"hasMeshes", !details.meshes.empty()}}),
                    std::move(scene), context);
}

Result<Parcel> retarget_for_page(const Value& request, const JobContext& context) {
  Value options = request["options"];
  options.add("input", request["input"]);
  return from_value<RobotRetargetJob>(options, Spelling::kSnake)
      .and_then([&](const RobotRetargetJob& job) { return run(job, context); })
      .and_then([&](const RobotRetargetReport& report) {
        return with_output(Value::table({{"report", to_value(report, Spelling::kCamel)}}),
                           options["output"].text, *context.files);
      });
}

}  // namespace

Result<Parcel> run_page_job(Parcel request, const JobContext& context) {
  MemoryFiles memory;
  DroppedFiles files(memory, request);
  std::vector<std::string> notes;
  JobContext own = context.on(files);
  own.note = [&](const std::string& note) { notes.push_back(note); };
  own.on_progress = {};

  const std::string& job = request.head["job"].text;
  Result<Parcel> answer = failure(ErrorCode::kInvalidArgument, "there is no job '" + job + "'");
  if (job == "clips") answer = clips_for_page(request.head, own);
  if (job == "robot") answer = robot_for_page(request.head, own);
  if (job == "retarget") answer = retarget_for_page(request.head, own);
  if (answer) answer->head.add("notes", Value::array(notes));
  return answer;
}

}  // namespace tarsus::cli
