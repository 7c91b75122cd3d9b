#pragma once

#include <optional>
#include <vector>

#include "vision/find/features.hpp"
#include "vision/fit.hpp"
#include "vision/follow/aligner.hpp"
#include "vision/reference.hpp"

namespace tarsus::detail::vision {

/// A feature of the frame, and the target's that looks most like it.
struct Match {
  Keypoint target;
  Keypoint frame;
  /// The higher, the likelier to be right.
  int score = 0;
};

/// Finds a homography that many matches agree on, even if nearly all are wrong. A single match
/// implies an affine map, so one is a whole sample where plain RANSAC needs four.
class Ransac {
 public:
  /// Takes the best-supported group out of `matches` and returns its map, so that calling again
  /// gives the next best. Empty if there is no such group.
  [[nodiscard]] std::optional<Homography> take_best(std::vector<Match>& matches);

 private:
  std::vector<Observation> members_;
};

/// Detects targets in a frame, with no prior.
class TargetDetector {
 public:
  /// Forgets the last frame.
  void begin(const Pyramid& frame);

  /// Describes the frame's small levels, which are enough for a target that is large in it, and
  /// on each later call one more, which costs more than all before it. False if none is left.
  [[nodiscard]] bool describe_next_level(const Pyramid& frame);

  /// Matches what was described, and has `aligner` check and refine the likeliest places.
  [[nodiscard]] std::optional<Alignment> find(const ImageTarget& target, const Pyramid& frame,
                                              Aligner& aligner);

 private:
  /// The levels from this one on are described.
  std::size_t level_ = 0;
  FeatureDetector detector_;
  Features features_;
  std::vector<Match> matches_;
  Ransac ransac_;
};

}  // namespace tarsus::detail::vision
