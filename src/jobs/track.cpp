#include "tarsus/jobs/track.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

using Ink = std::array<double, 4>;

/// A smooth line with round ends.
void draw_stroke(ImagePoint from, ImagePoint to, double radius, const Ink& ink, Image& image) {
  const ImagePoint along = to - from;
  const double squared = along.x * along.x + along.y * along.y;
  if (!std::isfinite(squared)) return;
  const auto within = [](double value, int size) {
    return static_cast<int>(std::clamp(value, 0.0, size - 1.0));
  };
  const double reach = radius + 1;
  const int left = within(std::min(from.x, to.x) - reach, image.width);
  const int right = within(std::max(from.x, to.x) + reach, image.width);
  const int bottom = within(std::max(from.y, to.y) + reach, image.height);
  for (int y = within(std::min(from.y, to.y) - reach, image.height); y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      const ImagePoint offset = ImagePoint{x + 0.5, y + 0.5} - from;
      const double fraction = (offset.x * along.x + offset.y * along.y) / std::max(squared, 1e-9);
      const ImagePoint apart = offset - along * std::clamp(fraction, 0.0, 1.0);
      const double cover =
          std::min(radius + 0.5 - std::sqrt(apart.x * apart.x + apart.y * apart.y), 1.0);
      if (cover <= 0) continue;
      std::uint8_t* const pixel = &image.rgba[4 * (static_cast<std::size_t>(y) * image.width + x)];
      for (std::size_t c = 0; c < ink.size(); ++c) {
        pixel[c] = static_cast<std::uint8_t>(std::lerp(pixel[c], ink[c], cover));
      }
    }
  }
}

/// Draws a found target's outline, the patches that matched, and its axes in red, green and blue.
void draw_sighting(const Sighting& sighting, const Lens& lens, double axis_length, Image& frame) {
  constexpr Ink kYellow{255, 214, 0, 255};
  constexpr std::array<Ink, 3> kAxisInks{
      {{255, 50, 50, 255}, {40, 220, 70, 255}, {60, 120, 255, 255}}};
  const double radius = std::max(std::max(frame.width, frame.height) / 640.0, 0.75);
  for (const ImagePoint patch : sighting.patches)
    draw_stroke(patch, patch, 1.5 * radius, kYellow, frame);
  for (std::size_t i = 0; i < 4; ++i) {
    draw_stroke(sighting.corners[i], sighting.corners[(i + 1) % 4], radius, kYellow, frame);
  }
  const Vec3d origin = sighting.camera_from_picture.translation;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Vec3d direction;
    direction[axis] = axis_length;
    const Vec3d tip = transform_point(sighting.camera_from_picture, direction);
    if (origin.z >= 0 || tip.z >= 0) continue;
    draw_stroke(lens.project(origin), lens.project(tip), 1.5 * radius, kAxisInks[axis], frame);
  }
}

Result<Image> open_image(const std::string& name, const Files& files) {
  return files.read(name).and_then([&](Bytes bytes) { return decode_image(bytes, name); });
}

Type<double> field_of_view_type() {
  const auto check = [](double radians) -> Result<double> {
    if (radians >= kDegree && radians <= 170 * kDegree) return radians;
    return failure(ErrorCode::kInvalidArgument,
                   "must be from 1deg to 170deg; a bare number is radians");
  };
  return types::converted<double>(types::quantity("radians", "ANGLE", parse_angle), check,
                                  std::identity());
}

Type<Lens> lens_type() {
  return types::converted<Lens>(
      types::several(types::number(), 4, "FX,FY,CX,CY"),
      [](const std::vector<double>& v) -> Result<Lens> {
        if (v[0] >= 1 && v[1] >= 1) return Lens{v[0], v[1], {v[2], v[3]}};
        return failure(ErrorCode::kInvalidArgument,
                       "must be FX,FY,CX,CY in pixels, as in 520,520,320,240");
      },
      [](const Lens& lens) {
        return std::vector{lens.focal_x, lens.focal_y, lens.centre.x, lens.centre.y};
      });
}

double width_of_target(const TrackJob& job, std::size_t target) {
  return job.widths.empty() ? 1 : job.widths[std::min(target, job.widths.size() - 1)];
}

/// What `vision` objects to in an image is a fault of the file, not of the caller.
Error fault_of_image(const Error& error, const std::string& path) {
  return Error(ErrorCode::kBadInput, error.message()).at(path);
}

Result<void> check_track_job(const TrackJob& job) {
  if (job.options.lens && job.options.field_of_view)
    return failure(ErrorCode::kInvalidArgument, "give either `fov` or `intrinsics`, not both");
  if (job.widths.size() > 1 && job.widths.size() != job.targets.size()) {
    return failure(ErrorCode::kInvalidArgument, "there are " + std::to_string(job.widths.size()) +
                                                    " widths for " +
                                                    std::to_string(job.targets.size()) +
                                                    " targets; give one for each, or one for all");
  }
  if (job.targets.size() > kMaxPictures) {
    return failure(ErrorCode::kLimit, "there are " + std::to_string(job.targets.size()) +
                                          " targets, and the most is " +
                                          std::to_string(kMaxPictures));
  }
  return {};
}

/// Names a file in the folder for each frame, none of them an input or used twice.
class DrawingNames {
 public:
  DrawingNames(const TrackJob& job, const Files& files)
      : folder_(job.drawings.value_or("")), files_(&files) {
    if (!job.drawings) return;
    for (const std::string& path : job.targets) take(path);
    for (const std::string& path : job.frames) take(path);
  }

  std::string next(const TrackedFrame& frame) {
    std::string stem = folder_ + "/" + stem_of(frame.file);
    // Six digits, so that the names sort.
    if (frame.number > 0) stem += "-" + std::to_string(1'000'000 + frame.number).substr(1);
    std::string path = stem + ".png";
    for (int copy = 2; !take(path); ++copy) path = stem + "-" + std::to_string(copy) + ".png";
    return path;
  }

 private:
  bool take(const std::string& path) { return taken_.insert(files_->real_name(path)).second; }

  std::string folder_;
  const Files* files_;
  std::set<std::string> taken_;
};

/// Given each frame, and a report of it that so far says only where it is from.
using FrameVisitor = std::function<Result<void>(Image&, TrackedFrame, bool starts_sequence)>;

Result<void> visit_frames(const TrackJob& job, const Files& files, const VideoReader& videos,
                          std::vector<std::string>& warnings, const FrameVisitor& visit) {
  double images = 0;
  for (const std::string& file : job.frames) {
    TrackedFrame frame;
    frame.file = file;
    if (!videos || !is_video_name(file)) {
      auto image = open_image(file, files);
      if (!image) return failure(image.error());
      frame.seconds = images / job.rate.value_or(30);
      if (auto done = visit(*image, frame, images++ == 0); !done) return done;
      continue;
    }
    images = 0;
    const auto warning = videos(file, [&](Image& image, double seconds) {
      frame.seconds = job.rate ? static_cast<double>(frame.number) / *job.rate : seconds;
      ++frame.number;
      return visit(image, frame, frame.number == 1);
    });
    if (!warning) return failure(warning.error());
    if (!warning->empty()) warnings.push_back(*warning);
  }
  return {};
}

Result<void> learn_targets(const TrackJob& job, const Files& files, PictureTracker& tracker,
                           TrackReport& report) {
  for (std::size_t i = 0; i < job.targets.size(); ++i) {
    const std::string& path = job.targets[i];
    const auto image = open_image(path, files);
    if (!image) return failure(image.error());
    const auto picture = Picture::learn(view_of(*image), width_of_target(job, i));
    if (!picture) return failure(fault_of_image(picture.error(), path));
    if (!picture->warning().empty()) report.warnings.push_back(path + ": " + picture->warning());
    if (auto added = tracker.add(*picture); !added) return failure(added.error());
  }
  return {};
}

}  // namespace

Fields fields_of(TrackJob& job) {
  using namespace types;
  const auto smooth = [&job](bool smoothing) {
    if (!smoothing) job.options.smoothing = 0;
  };
  return {
      "TrackJob",
      "Image targets to look for in image files and videos",
      {
          field("frames", list(file()), job.frames,
                "PNG, JPEG, PGM or PPM files in order, or a video")
              .as_argument("FRAME")
              .required(),
          field("target", list(file("PICTURE")), job.targets, "An image target to look for")
              .required(),
          field("width", list(types::length()), job.widths, "The width of each print, or of all")
              .by_default("1"),
          field("fov", field_of_view_type(), job.options.field_of_view,
                "Across a frame's longer side")
              .by_default("65deg, refined from the frames"),
          field("intrinsics", lens_type(), job.options.lens, "The camera's calibration, in pixels"),
          field("rate", hertz(), job.rate, "Frames a second")
              .by_default("30, or a video's own times"),
          field("stills", boolean(), job.stills, "The frames are unrelated photographs"),
          input("smoothing", boolean(), smooth, "Filter the poses over time").by_default("true"),
          field("draw", file("FOLDER"), job.drawings,
                "Write the frames there, with what was found drawn on them"),
      }};
}

Result<TrackReport> run(const TrackJob& job, const JobContext& context, const VideoReader& videos) {
  JobFiles files(*context.files);
  TrackReport report;
  PictureTracker tracker(job.options);
  DrawingNames drawings(job, files);
  const auto track = [&](Image& image, TrackedFrame frame, bool starts_sequence) -> Result<void> {
    if (job.stills || starts_sequence) tracker.reset();
    if (auto done = tracker.track(view_of(image), frame.seconds); !done)
      return failure(fault_of_image(done.error(), frame.file));
    frame.lens = tracker.lens();
    for (const Sighting& sighting : tracker.sightings()) {
      if (job.drawings && sighting.found) {
        const double axis_length = width_of_target(job, frame.sightings.size()) / 4;
        draw_sighting(sighting, frame.lens, axis_length, image);
      }
      frame.sightings.emplace_back(sighting).patches = {};
    }
    report.frames.push_back(std::move(frame));
    if (!job.drawings) return {};
    return files.write(drawings.next(report.frames.back()), encode_png(image));
  };
  return check_track_job(job)
      .and_then([&] { return learn_targets(job, files, tracker, report); })
      .and_then([&] { return job.drawings ? files.make_folder(*job.drawings) : Result<void>(); })
      .and_then([&] { return visit_frames(job, files, videos, report.warnings, track); })
      .map([&] { return std::move(report); });
}

}  // namespace tarsus
