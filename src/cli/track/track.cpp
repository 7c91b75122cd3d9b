#include "pipeline/track/track.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kTrackExamples = R"(Examples:
  tarsus track --target poster.jpg photo.jpg --draw found
  tarsus track --target card.png --width 9cm --fov 62deg frames/*.png --json
  tarsus track --target a.png --target b.png --stills photos/*.jpg)";

struct TrackRequest {
  TrackJob job;
  bool unsmoothed = false;
  bool json = false;
};

Result<double> parse_field_of_view(std::string_view text) {
  return parse_angle(text).and_then([&](double radians) -> Result<double> {
    if (radians >= kDegree && radians <= 170 * kDegree) return radians;
    return failure(ErrorCode::kInvalidArgument,
                   fmt::format("'{}' is not from 1deg to 170deg; a bare number is radians", text));
  });
}

Result<Lens> parse_intrinsics(std::string_view text) {
  const auto refuse = [text] {
    return failure(ErrorCode::kInvalidArgument,
                   fmt::format("'{}' is not FX,FY,CX,CY in pixels, as in 520,520,320,240", text));
  };
  if (std::ranges::count(text, ',') != 3) return refuse();
  std::array<double, 4> numbers{};
  std::string_view rest = text;
  for (double& number : numbers) {
    const std::size_t end = std::min(rest.find(','), rest.size());
    const auto parsed = values::number(rest.substr(0, end));
    if (!parsed) return refuse();
    number = *parsed;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  if (numbers[0] < 1 || numbers[1] < 1) return refuse();
  return Lens{numbers[0], numbers[1], {numbers[2], numbers[3]}};
}

void describe_track(Command& command, TrackRequest& request) {
  TrackJob& job = request.job;
  command.list("FRAME", "", job.frames, values::file_name, "PNG, JPEG, PGM or PPM files, in order")
      .required = true;
  command.list("--target", "PICTURE", job.targets, values::file_name, "A picture to look for")
      .required = true;
  command.list("--width", "LENGTH", job.widths, values::length,
               "The width of each print, or of all (default: 1)");
  command.option("--fov", "ANGLE", job.options.field_of_view, parse_field_of_view,
                 "Across a frame's longer side (default: 65deg, refined from the frames)");
  command.option("--intrinsics", "FX,FY,CX,CY", job.options.lens, parse_intrinsics,
                 "The camera's calibration, in pixels");
  command.option("--rate", "HZ", job.rate, values::hertz, "Frames a second (default: 30)");
  command.flag("--stills", job.stills, "The frames are unrelated photographs");
  command.flag("--no-smoothing", request.unsmoothed, "Report each frame as measured");
  command.option("--draw", "FOLDER", job.drawings, values::file_name,
                 "Write the frames there, with what was found drawn on them");
}

std::string sighting_fields(const Sighting& sighting, std::size_t target) {
  std::string corners;
  for (const auto [x, y] : sighting.corners) {
    corners += fmt::format("{}[{:.4f},{:.4f}]", corners.empty() ? "" : ",", x, y);
  }
  const auto& [p, q, scale] = sighting.camera_from_picture;
  return fmt::format(
      R"("target":{},"corners":[{}],"position":[{},{},{}],"rotation":[{},{},{},{}],"agreement":{:.3f})",
      target, corners, p.x, p.y, p.z, q.x, q.y, q.z, q.w, sighting.agreement);
}

void print_track_json(const TrackJob& job, const TrackReport& report) {
  fmt::print(R"({{"targets":{},"warnings":{},"frames":[)", to_json(job.targets),
             to_json(report.warnings));
  for (std::size_t index = 0; index < report.frames.size(); ++index) {
    const auto& [lens, sightings] = report.frames[index];
    std::string first =
        R"("target":null,"corners":null,"position":null,"rotation":null,"agreement":null)";
    std::string all;
    for (std::size_t target = 0; target < sightings.size(); ++target) {
      if (!sightings[target].found) continue;
      const std::string fields = sighting_fields(sightings[target], target);
      if (all.empty()) first = fields;
      all += (all.empty() ? "{" : ",{") + fields + "}";
    }
    fmt::print(R"({}{{"file":{},"found":{},{},"sightings":[{}],"intrinsics":[{},{},{},{}]}})",
               index == 0 ? "" : ",", to_json(job.frames[index]), !all.empty(), first, all,
               lens.focal_x, lens.focal_y, lens.centre.x, lens.centre.y);
  }
  fmt::print("]}}\n");
}

void print_track_text(const TrackJob& job, const TrackReport& report) {
  std::size_t with_any = 0;
  for (std::size_t index = 0; index < report.frames.size(); ++index) {
    const std::vector<Sighting>& sightings = report.frames[index].sightings;
    const std::string frame = printable(job.frames[index]);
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

Result<void> run_track(const TrackRequest& request) {
  TrackJob job = request.job;
  if (job.options.lens && job.options.field_of_view) {
    return failure(ErrorCode::kInvalidArgument, "give either --fov or --intrinsics, not both");
  }
  if (request.unsmoothed) job.options.smoothing = 0;
  return track_files(job).map([&](const TrackReport& report) {
    for (const std::string& warning : report.warnings) print_note(warning);
    (request.json ? print_track_json : print_track_text)(job, report);
  });
}

}  // namespace

void add_track_command(Command& program) {
  program.add("track", "Find and follow printed pictures in image files", kTrackExamples,
              describe_track, run_track);
}

}  // namespace tarsus::cli
