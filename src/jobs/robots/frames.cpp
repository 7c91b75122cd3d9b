#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/csv.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/jobs/save.hpp"

namespace tarsus {
namespace {

// Radians: what an error of 0.1 mm at 3 cm allows, and a little more.
constexpr double kCompressionSlack = 0.005;

Result<std::vector<RobotFrame>> frames_in_archive(const Robot& robot, Bytes bytes,
                                                  const std::optional<std::string>& clip_name) {
  const Result<Archive> archive = Archive::view(bytes);
  if (!archive) return failure(archive.error());
  const std::span<const Clip> clips = archive->clips();
  const Clip* clip = clip_name ? archive->find_clip(*clip_name) : nullptr;
  if (!clip_name && clips.size() == 1) clip = clips.data();
  if (clip != nullptr) return frames_of(robot, *archive, *clip);
  std::vector<std::string> names;
  for (const Clip& known : clips) names.emplace_back(known.name());
  return failure(ErrorCode::kBadInput, (clip_name ? "there is no clip '" + *clip_name + "'"
                                                  : "name one clip with `clip`") +
                                           detail::suggest(clip_name.value_or(""), names));
}

Result<void> hold_to_limits(const Robot& robot, std::span<RobotFrame> frames) {
  for (RobotFrame& frame : frames) {
    for (std::size_t i = 0; i < frame.angles.size(); ++i) {
      const RobotJoint& joint = robot.joints()[i];
      const double within = std::clamp(frame.angles[i], joint.range.lower, joint.range.upper);
      const bool turns = joint.kind == JointKind::kRevolute;
      if (std::abs(frame.angles[i] - within) <= kCompressionSlack * (turns ? 1 : 0.03)) {
        frame.angles[i] = within;
        continue;
      }
      return failure(ErrorCode::kBadInput,
                     "at " + detail::decimals(frame.time, 3) + " s, " + joint.name + " is at " +
                         joint_text(joint, frame.angles[i]) + ", past its limit of " +
                         joint_text(joint, within) +
                         (std::abs(frame.angles[i]) > 2 * kPi
                              ? ". If a column is in degrees, end its heading in (deg)."
                              : ""));
    }
  }
  return {};
}

}  // namespace

Result<void> check_frames_ending(const std::string& path, FormatTable formats) {
  if (has_ending(path, ".csv") || has_ending(path, ".tarsus")) return {};
  return output_format(path, formats, ".tarsus, .csv").map([](const Format*) {});
}

Result<SavedFrames> save_frames(const Robot& robot, std::span<const RobotFrame> frames,
                                const std::string& clip_name, const std::string& path,
                                std::optional<double> error, const JobContext& context,
                                bool is_path_known) {
  if (frames.empty()) return failure(ErrorCode::kInvalidArgument, "there are no frames to save");
  if (has_ending(path, ".csv")) {
    const std::string text = write_angles_csv(robot, frames, is_path_known);
    return context.files->write(path, std::as_bytes(std::span(text))).map([&] {
      return SavedFrames{text.size()};
    });
  }
  if (!has_ending(path, ".tarsus")) {
    return check_frames_ending(path, context.formats)
        .and_then([&] {
          return save_scene(shaped_scene_of(robot, frames, clip_name), path, {}, context);
        })
        .map([](const std::vector<SavedFile>& files) { return SavedFrames{files.front().bytes}; });
  }
  const Compression settings{
      .finds_locomotion = false, .compress = {.error = error, .default_error = 2e-5}, .threads = 1};
  const Result<CompressedScene> compressed =
      compress_scene(scene_of(robot, frames, clip_name), settings, context);
  if (!compressed) return failure(compressed.error());
  return context.files->write(path, compressed->archive).map([&] {
    return SavedFrames{compressed->archive.size(), compressed->report.clips.front()};
  });
}

Result<std::vector<RobotFrame>> open_frames(const Robot& robot, const std::string& path,
                                            const std::optional<std::string>& clip_name,
                                            const Files& files) {
  const Result<std::vector<std::byte>> bytes = files.read(path);
  if (!bytes) return failure(bytes.error());
  const auto in_file = [&](const Error& error) { return error.at(path); };
  Result<std::vector<RobotFrame>> frames =
      Archive::is_archive(*bytes) || has_ending(path, ".tarsus")
          ? frames_in_archive(robot, *bytes, clip_name).map_error(in_file)
          : read_angles_csv(*bytes, path, robot);
  if (!frames) return frames;
  if (const Result<void> held = hold_to_limits(robot, *frames); !held)
    return failure(in_file(held.error()));
  return frames;
}

}  // namespace tarsus
