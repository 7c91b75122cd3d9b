#include "pipeline/track/track.hpp"

#include <filesystem>
#include <set>

#include "formats/paths.hpp"
#include "pipeline/track/drawing.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus {
namespace {

double width_of_target(const TrackJob& job, std::size_t target) {
  return job.widths.empty() ? 1 : job.widths[std::min(target, job.widths.size() - 1)];
}

/// What `vision` objects to in an image is a fault of the file, not of the caller.
Error fault_of_image(const Error& error, const std::string& path) {
  return Error(ErrorCode::kBadInput, error.message()).at(path);
}

Result<void> check_track_job(const TrackJob& job) {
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

/// Makes the folder, and names a file in it for each frame, none of them an input or used twice.
Result<std::vector<std::string>> prepare_drawings(const TrackJob& job) {
  std::vector<std::string> paths;
  if (!job.drawings) return paths;
  std::error_code error;
  std::filesystem::create_directories(detail::to_path(*job.drawings), error);
  if (error) return failure(ErrorCode::kIo, *job.drawings + ": " + error.message());

  std::set<std::filesystem::path> taken;
  const auto take = [&](const std::string& path) {
    return taken.insert(std::filesystem::weakly_canonical(detail::to_path(path), error)).second;
  };
  for (const std::string& path : job.targets) take(path);
  for (const std::string& path : job.frames) take(path);
  for (const std::string& frame : job.frames) {
    const std::string stem = *job.drawings + "/" + detail::stem_of(frame);
    std::string path = stem + ".png";
    for (int copy = 2; !take(path); ++copy) {
      if (error) return failure(ErrorCode::kIo, path + ": " + error.message());
      path = stem + "-" + std::to_string(copy) + ".png";
    }
    paths.push_back(path);
  }
  return paths;
}

Result<void> learn_targets(const TrackJob& job, PictureTracker& tracker, TrackReport& report) {
  for (std::size_t i = 0; i < job.targets.size(); ++i) {
    const std::string& path = job.targets[i];
    const auto image = read_image(path);
    if (!image) return failure(image.error());
    const auto picture = Picture::learn(view_of(*image), width_of_target(job, i));
    if (!picture) return failure(fault_of_image(picture.error(), path));
    if (!picture->warning().empty()) report.warnings.push_back(path + ": " + picture->warning());
    if (auto added = tracker.add(*picture); !added) return failure(added.error());
  }
  return {};
}

}  // namespace

Result<TrackReport> track_files(const TrackJob& job) {
  TrackReport report;
  PictureTracker tracker(job.options);
  const auto drawings = check_track_job(job)
                            .and_then([&] { return learn_targets(job, tracker, report); })
                            .and_then([&] { return prepare_drawings(job); });
  if (!drawings) return failure(drawings.error());

  for (std::size_t index = 0; index < job.frames.size(); ++index) {
    auto image = read_image(job.frames[index]);
    if (!image) return failure(image.error());
    if (job.stills) tracker.reset();
    if (auto done = tracker.track(view_of(*image), static_cast<double>(index) / job.rate); !done) {
      return failure(fault_of_image(done.error(), job.frames[index]));
    }
    TrackedFrame& frame = report.frames.emplace_back(TrackedFrame{tracker.lens(), {}});
    for (const Sighting& sighting : tracker.sightings()) {
      if (job.drawings && sighting.found) {
        const double axis_length = width_of_target(job, frame.sightings.size()) / 4;
        detail::draw_sighting(sighting, frame.lens, axis_length, *image);
      }
      frame.sightings.emplace_back(sighting).patches = {};
    }
    if (!job.drawings) continue;
    if (auto written = write_file((*drawings)[index], encode_png(*image)); !written) {
      return failure(written.error());
    }
  }
  return report;
}

}  // namespace tarsus
