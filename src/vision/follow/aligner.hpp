#pragma once

#include <optional>
#include <span>
#include <vector>

#include "vision/fit.hpp"
#include "vision/follow/patch.hpp"

namespace tarsus::detail::vision {

struct Alignment {
  Fit fit;
  /// The patches that were compared, and those that matched where the fit puts them.
  int compared = 0;
  int inlier_count = 0;
  /// Whether the last pass hardly moved it.
  bool settled = false;

  [[nodiscard]] double agreement() const { return 1.0 * inlier_count / compared; }
};

/// Aligns the target itself with a frame, from coarse to fine. No earlier frame takes part, so
/// errors cannot add up.
class Aligner {
 public:
  /// From a guess at where a target that was just in view has gone. Empty if it is not there.
  [[nodiscard]] std::optional<Alignment> follow(const ImageTarget& target, const Pyramid& frame,
                                                const View& guess);

  /// The same, but tries shifts all round the guess: for after a jolt.
  [[nodiscard]] std::optional<Alignment> recover(const ImageTarget& target, const Pyramid& frame,
                                                 const View& guess);

  /// From a guess that may be false, or good in one part only. Asks for more evidence.
  [[nodiscard]] std::optional<Alignment> confirm(const ImageTarget& target, const Pyramid& frame,
                                                 const View& guess);

  /// The agreeing patches of the alignment that was last returned.
  [[nodiscard]] std::span<const Observation> inliers() const { return inliers_; }

 private:
  /// How far from the truth a guess may be.
  struct Effort {
    /// As in FitLimits, in pixels of each level.
    double slack;
    /// The most times that a level is aligned.
    int passes;
    /// The evidence asked of a target that is too small or blurred for its finest level.
    int least_patches;
  };
  static constexpr Effort kFromNear{.slack = 1.5, .passes = 3, .least_patches = 4};
  static constexpr Effort kFromAfar{.slack = 8, .passes = 5, .least_patches = 10};

  std::optional<Alignment> descend(const ImageTarget& target, const Pyramid& frame,
                                   const View& guess, Effort effort);
  std::optional<Alignment> settle(const ImageTarget& target, const Pyramid& frame,
                                  std::size_t level, bool last, const View& guess, Effort effort);
  std::optional<Alignment> align_once(const ImageTarget& target, const Pyramid& frame,
                                      std::size_t level, const View& guess, int budget,
                                      double slack);

  Tiling tiling_;
  std::vector<Observation> observations_;
  std::vector<Observation> inliers_;
};

}  // namespace tarsus::detail::vision
