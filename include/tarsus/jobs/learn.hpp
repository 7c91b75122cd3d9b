#pragma once

#include <string>
#include <vector>

#include "tarsus/formats/image.hpp"
#include "tarsus/jobs/context.hpp"
#include "tarsus/vision/tracker.hpp"

namespace tarsus {

/// The view that `vision` takes of a decoded image.
[[nodiscard]] inline ImageView view_of(const Image& image) noexcept {
  return {image.rgba, image.width, image.height, PixelFormat::kRgba};
}

/// The sizes of prints. Each list has one for each target, one for all, or none.
struct PrintSizes {
  /// Without them, each is 1.
  std::vector<double> widths;
  /// Of the bodies that labels are on, at their tops and bottoms; 0 for a flat one.
  std::vector<double> diameters;
  std::vector<double> bottom_diameters;
};

[[nodiscard]] Fields fields_of(PrintSizes& sizes);

/// Learns each image or loads each learnt picture, and adds it to `tracker`. Appends, for each that
/// will track poorly, its path and why. An error names its file.
[[nodiscard]] Result<std::vector<Picture>> add_targets(std::span<const std::string> paths,
                                                       const PrintSizes& sizes, const Files& files,
                                                       PictureTracker& tracker,
                                                       std::vector<std::string>& warnings);

/// Image targets to learn once, so that a page or a program starts quickly.
struct LearnJob {
  std::vector<std::string> pictures;
  PrintSizes sizes;
  /// A folder, in which each gets its name with the ending ".target".
  std::string output;
};

[[nodiscard]] Fields fields_of(LearnJob& job);

struct LearnReport {
  std::vector<std::string> written;
  std::vector<std::string> warnings;
};

[[nodiscard]] Result<LearnReport> run(const LearnJob& job, const JobContext& context);

}  // namespace tarsus
