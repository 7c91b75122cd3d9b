#pragma once

#include <optional>
#include <vector>

#include "vision/find/consensus.hpp"
#include "vision/follow/aligner.hpp"
#include "vision/reference.hpp"

namespace tarsus::detail::vision {

/// Finds pictures in a frame, with no idea of where they are.
class Finder {
 public:
  /// Describes the frame's smaller levels, which are enough for a picture that is large in it.
  void look_coarsely(const Pyramid& frame);
  /// Adds the first level, which costs more than all the others. Requires look_coarsely().
  void look_closely(const Pyramid& frame);

  /// Matches what was described, and has `aligner` check and refine the likeliest places.
  [[nodiscard]] std::optional<Alignment> find(const Reference& picture, const Pyramid& frame,
                                              Aligner& aligner);

 private:
  void describe_level(const Pyramid& frame, std::size_t level);

  FeatureDetector detector_;
  Features features_;
  std::vector<Match> matches_;
  Consensus consensus_;
};

}  // namespace tarsus::detail::vision
