#include "tarsus/jobs/track.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "jobs/draw_sighting.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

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

/// What `vision` objects to in an image is a fault of the file, not of the caller.
Error fault_of_image(const Error& error, const std::string& path) {
  return Error(ErrorCode::kBadInput, error.message()).at(path);
}

Result<void> check_track_job(const TrackJob& job) {
  if (job.options.lens && job.options.field_of_view)
    return failure(ErrorCode::kInvalidArgument, "give either `fov` or `intrinsics`, not both");
  if (!job.distortion.empty() && !job.options.lens)
    return failure(ErrorCode::kInvalidArgument,
                   "`distortion` needs the `intrinsics` of the same calibration");
  if (job.distortion.size() > Lens().distortion.size())
    return failure(ErrorCode::kInvalidArgument,
                   "`distortion` is at most K1,K2,P1,P2,K3; calibrate with OpenCV's usual model");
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

TrackerOptions options_of(const TrackJob& job) {
  TrackerOptions options = job.options;
  if (options.lens) std::ranges::copy(job.distortion, options.lens->distortion.begin());
  return options;
}

void record_prints(const PictureTracker& tracker, TrackedFrame& frame) {
  frame.lens = tracker.lens();
  for (const Sighting& print : tracker.prints()) {
    if (print.found) frame.sightings.emplace_back(print).patches = {};
    if (print.unsure) frame.unsure.emplace_back(print.candidates.begin(), print.candidates.end());
  }
  std::ranges::stable_sort(frame.sightings, {}, &Sighting::picture);
}

}  // namespace

Fields fields_of(TrackJob& job) {
  using namespace types;
  const auto smooth = [&job](bool smoothing) {
    if (!smoothing) job.options.smoothing = 0;
  };
  Fields fields{
      "TrackJob",
      "Image targets to look for in image files and videos",
      {
          field("frames", list(file()), job.frames,
                "PNG, JPEG, PGM or PPM files in order, or a video")
              .as_argument("FRAME")
              .required(),
          field("target", list(file("PICTURE")), job.targets,
                "An image target to look for, or one that was learnt")
              .required(),
          field("fov", field_of_view_type(), job.options.field_of_view,
                "Across a frame's longer side")
              .by_default("65deg, refined from the frames"),
          field("intrinsics", lens_type(), job.options.lens, "The camera's calibration, in pixels"),
          field("distortion", list(number()), job.distortion,
                "The calibration's K1,K2,P1,P2,K3, as OpenCV's"),
          field("mirrored", boolean(), job.options.mirrored,
                "The frames are flipped left to right"),
          field("rate", hertz(), job.rate, "Frames a second")
              .by_default("30, or a video's own times"),
          field("stills", boolean(), job.stills, "The frames are unrelated photographs"),
          input("smoothing", boolean(), smooth, "Filter the poses over time").by_default("true"),
          field("draw", file("FOLDER"), job.drawings,
                "Write the frames there, with what was found drawn on them"),
      }};
  return std::move(fields).with(fields_of(job.sizes));
}

Result<TrackReport> run(const TrackJob& job, const JobContext& context, const VideoReader& videos) {
  if (auto checked = check_track_job(job); !checked) return failure(checked.error());
  JobFiles files(*context.files);
  TrackReport report;
  PictureTracker tracker(options_of(job));
  bool has_hinted = false;
  DrawingNames drawings(job, files);
  const auto track = [&](Image& image, TrackedFrame frame, bool starts_sequence) -> Result<void> {
    if (job.stills || starts_sequence) tracker.reset();
    if (auto done = tracker.track(view_of(image), frame.seconds); !done)
      return failure(fault_of_image(done.error(), frame.file));
    record_prints(tracker, frame);
    constexpr std::size_t kHintEvery = 10;
    if (!has_hinted && tracker.prints().empty() &&
        (frame.number <= 1 || frame.number % kHintEvery == 0) && tracker.sees_mirror_image()) {
      has_hinted = true;
      report.warnings.push_back(frame.file + ": it shows a target's mirror image. " +
                                (job.options.mirrored
                                     ? "Leave out `mirrored`"
                                     : "If the camera flips its frames, give `mirrored`"));
    }
    for (const Sighting& print : tracker.prints()) {
      if (job.drawings) draw_sighting(print, report.targets[print.picture], frame.lens, image);
    }
    report.frames.push_back(std::move(frame));
    if (!job.drawings) return {};
    return files.write(drawings.next(report.frames.back()), encode_png(image));
  };
  return add_targets(job.targets, job.sizes, files, tracker, report.warnings)
      .map([&](std::vector<Picture> pictures) { report.targets = std::move(pictures); })
      .and_then([&] { return job.drawings ? files.make_folder(*job.drawings) : Result<void>(); })
      .and_then([&] { return visit_frames(job, files, videos, report.warnings, track); })
      .map([&] { return std::move(report); });
}

}  // namespace tarsus
