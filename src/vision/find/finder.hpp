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
  /// Forgets the last frame.
  void begin(const Pyramid& frame);

  /// Describes the frame's small levels, which are enough for a picture that is large in it, and
  /// on each later call one more, which costs more than all before it. False if none is left.
  [[nodiscard]] bool look_closer(const Pyramid& frame);

  /// Matches what was described, and has `aligner` check and refine the likeliest places.
  [[nodiscard]] std::optional<Alignment> find(const Reference& picture, const Pyramid& frame,
                                              Aligner& aligner);

 private:
  /// The levels from this one on are described.
  std::size_t level_ = 0;
  FeatureDetector detector_;
  Features features_;
  std::vector<Match> matches_;
  Consensus consensus_;
};

}  // namespace tarsus::detail::vision
