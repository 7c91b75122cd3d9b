#pragma once

#include <optional>
#include <vector>

#include "vision/find/features.hpp"
#include "vision/fit.hpp"

namespace tarsus::detail::vision {

/// A feature of the frame, and the picture's that looks most like it.
struct Match {
  Placing picture;
  Placing frame;
  /// The higher, the likelier to be right.
  int merit = 0;
};

/// Finds a homography that many matches agree on, even if nearly all are wrong. A single match
/// implies an affine map, so one is a whole sample where plain RANSAC needs four.
class Consensus {
 public:
  /// Takes the best-supported group out of `matches` and returns its map, so that calling again
  /// gives the next best. Empty if there is no such group.
  [[nodiscard]] std::optional<Homography> take_best(std::vector<Match>& matches);

 private:
  std::vector<Observation> members_;
};

}  // namespace tarsus::detail::vision
