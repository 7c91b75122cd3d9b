#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/formats/video.hpp"
#include "tarsus/jobs/learn.hpp"

namespace tarsus {

/// Image targets to look for in image files and videos.
struct TrackJob {
  std::vector<std::string> targets;
  PrintSizes sizes;
  /// Images, or videos. Each video is a sequence of its own.
  std::vector<std::string> frames;
  /// Frames a second. Without it, images come at 30, and a video's frames at their own times.
  std::optional<double> rate;
  /// The frames are unrelated photographs, not a video.
  bool stills = false;
  TrackerOptions options{.max_followed = kMaxPictures, .max_sought = kMaxPictures};
  /// Of the lens in `options`, as Lens::distortion; missing ones are 0.
  std::vector<double> distortion;
  /// A folder for copies of the frames, as PNG, with what was found drawn on them.
  std::optional<std::string> drawings;
};

[[nodiscard]] Fields fields_of(TrackJob& job);

struct TrackedFrame {
  Lens lens;
  /// One for each print that was found, by target, without its patches.
  std::vector<Sighting> sightings;
  /// For each print that may be of several targets, those.
  std::vector<std::vector<std::size_t>> unsure;
  std::string file;
  /// Which frame of a video it is, from 1; or 0 for an image file.
  std::size_t number = 0;
  /// From the first frame of its sequence.
  double seconds = 0;
};

struct TrackReport {
  std::vector<TrackedFrame> frames;
  std::vector<Picture> targets;
  /// For each target that will track poorly, its path and why; and each damaged video.
  std::vector<std::string> warnings;
};

/// `read_video`, in a product that has a disk and can run a program.
using VideoReader = std::function<Result<std::string>(const std::string&, const FrameSink&)>;

/// Learns the targets and tracks them through the frames. Finding nothing is not a failure.
/// An error names its file; one in the job itself is kInvalidArgument.
[[nodiscard]] Result<TrackReport> run(const TrackJob& job, const JobContext& context,
                                      const VideoReader& videos = {});

}  // namespace tarsus
