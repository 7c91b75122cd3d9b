#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "commands.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/jobs/track.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kTrackExamples = R"(Examples:
  tarsus track --target poster.jpg photo.jpg --draw found
  tarsus track --target card.png --width 9cm --fov 62deg frames/*.png --json
  tarsus track --target poster.jpg phone.mov --draw found
  tarsus track --target a.png --target b.png --stills photos/*.jpg)";

Value sighting_value(const Sighting& sighting, std::size_t target) {
  const auto point = [](ImagePoint corner) { return Value::array(std::array{corner.x, corner.y}); };
  const Transformd& pose = sighting.camera_from_picture;
  return Value::table({{"target", target},
                       {"corners", Value::array(sighting.corners, point)},
                       {"position", pose.translation},
                       {"rotation", pose.rotation},
                       {"agreement", sighting.agreement}});
}

/// The first sighting's members are the frame's own too.
Value frame_value(const TrackedFrame& frame) {
  Value all = Value::array();
  for (std::size_t target = 0; target < frame.sightings.size(); ++target) {
    if (frame.sightings[target].found)
      all.children.push_back(sighting_value(frame.sightings[target], target));
  }
  const bool found = !all.children.empty();
  Value value = Value::table({{"file", frame.file},
                              {"frame", frame.number > 0 ? Value(frame.number) : Value()},
                              {"time", frame.seconds},
                              {"found", found}});
  for (const char* key : {"target", "corners", "position", "rotation", "agreement"})
    value.add(key, found ? all.children.front()[key] : Value());
  const Lens& lens = frame.lens;
  return value.add("sightings", all)
      .add("intrinsics",
           Value::array(std::array{lens.focal_x, lens.focal_y, lens.centre.x, lens.centre.y}));
}

void print_track_json(const TrackJob& job, const TrackReport& report) {
  print_json(Value::table({{"targets", Value::array(job.targets)},
                           {"warnings", notes_value(report.warnings)},
                           {"frames", Value::array(report.frames, frame_value)}}));
}

void print_track_text(const TrackJob& job, const TrackReport& report) {
  std::size_t with_any = 0;
  for (const TrackedFrame& tracked : report.frames) {
    const std::vector<Sighting>& sightings = tracked.sightings;
    std::string frame = printable(tracked.file);
    if (tracked.number > 0)
      frame += fmt::format(", frame {} at {:.3f} s", tracked.number, tracked.seconds);
    if (std::ranges::none_of(sightings, &Sighting::found)) {
      fmt::print("{}: nothing found\n", frame);
      continue;
    }
    ++with_any;
    for (std::size_t target = 0; target < sightings.size(); ++target) {
      const Sighting& seen = sightings[target];
      if (!seen.found) continue;
      const Vec3d position = seen.camera_from_picture.translation;
      const Vec3d normal = rotate(seen.camera_from_picture.rotation, {0, 1, 0});
      fmt::print("{}: {} is {:.3f} {} away, slanted {:.0f} deg, {:.0f}% matching, at", frame,
                 printable(job.targets[target]), length(position),
                 job.widths.empty() ? "widths" : "m",
                 acos(-dot(normal, normalized(position))) / kDegree, 100 * seen.agreement);
      for (const auto [x, y] : seen.corners) fmt::print(" {:.1f},{:.1f}", x, y);
      fmt::print("\n");
    }
  }
  fmt::print("Found in {} of {}\n", with_any, counted(report.frames.size(), "frame"));
}

Result<void> run_track(const TrackJob& job, const Console& console) {
  return run(job, console.context, read_video).map([&](const TrackReport& report) {
    std::ranges::for_each(report.warnings, print_note);
    (console.json ? print_track_json : print_track_text)(job, report);
  });
}

}  // namespace

Command track_command() {
  return command("track", "Find and follow printed image targets in images or a video",
                 kTrackExamples, run_track);
}

}  // namespace tarsus::cli
