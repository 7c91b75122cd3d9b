#include <fmt/format.h>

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
  tarsus track --target a.png --target b.png --stills photos/*.jpg
  tarsus track --target label.png --width 20cm --diameter 66mm can.mp4)";

constexpr const char* kLearnExamples = R"(Examples:
  tarsus learn cards/*.png --width 63mm -o targets
  tarsus learn cup.png --width 24cm --diameter 9cm --bottom-diameter 6cm -o targets)";

Value sighting_value(const Sighting& sighting) {
  const auto point = [](ImagePoint corner) { return Value::array(std::array{corner.x, corner.y}); };
  const Transformd& pose = sighting.camera_from_picture;
  return Value::table({{"target", sighting.picture},
                       {"print", sighting.print},
                       {"corners", Value::array(sighting.corners, point)},
                       {"position", pose.translation},
                       {"rotation", pose.rotation},
                       {"agreement", sighting.agreement}});
}

/// The first sighting's members are the frame's own too.
Value frame_value(const TrackedFrame& frame) {
  const Value all = Value::array(frame.sightings, sighting_value);
  const bool found = !all.children.empty();
  Value value = Value::table({{"file", frame.file},
                              {"frame", frame.number > 0 ? Value(frame.number) : Value()},
                              {"time", frame.seconds},
                              {"found", found}});
  for (const char* key : {"target", "corners", "position", "rotation", "agreement"})
    value.add(key, found ? all.children.front()[key] : Value());
  const Lens& lens = frame.lens;
  return value.add("sightings", all)
      .add("unsure",
           Value::array(frame.unsure, [](const auto& targets) { return Value::array(targets); }))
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
    for (const std::vector<std::size_t>& targets : tracked.unsure) {
      fmt::print(
          "{}: unsure whether it shows {} or {}, since no part in which they differ was seen\n",
          frame, printable(job.targets[targets[0]]),
          targets.size() == 2 ? printable(job.targets[targets[1]])
                              : fmt::format("one of {} others", targets.size() - 1));
    }
    if (sightings.empty() && tracked.unsure.empty()) fmt::print("{}: nothing found\n", frame);
    with_any += sightings.empty() ? 0 : 1;
    for (const Sighting& seen : sightings) {
      const Picture& picture = report.targets[seen.picture];
      const Vec3d position = seen.camera_from_picture.translation;
      const Vec3d normal = rotate(seen.camera_from_picture.rotation,
                                  picture.wrapping() ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0});
      fmt::print("{}: {} is {:.3f} {} away, slanted {:.0f} deg, {:.0f}% matching, at", frame,
                 printable(job.targets[seen.picture]), length(position),
                 job.sizes.widths.empty() && std::abs(picture.width() - 1) < 1e-9 ? "widths" : "m",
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

Result<void> run_learn(const LearnJob& job, const Console& console) {
  return run(job, console.context).map([&](const LearnReport& report) {
    std::ranges::for_each(report.warnings, print_note);
    if (console.json)
      return print_json(Value::table(
          {{"written", Value::array(report.written)}, {"warnings", notes_value(report.warnings)}}));
    for (const std::string& path : report.written) fmt::print("Wrote {}\n", printable(path));
  });
}

}  // namespace

Command learn_command() {
  return command("learn", "Learn image targets once, so that they load quickly", kLearnExamples,
                 run_learn);
}

Command track_command() {
  return command("track", "Find and follow printed image targets in images or a video",
                 kTrackExamples, run_track);
}

}  // namespace tarsus::cli
