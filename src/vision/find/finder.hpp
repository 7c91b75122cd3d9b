#pragma once

#include <optional>
#include <vector>

#include "vision/find/index.hpp"
#include "vision/look_alikes.hpp"

namespace tarsus::detail::vision {

/// Finds the places in a frame where targets may be, with no prior. It finds a view that many
/// matches agree on even if nearly all are wrong: a single match implies an affine map, so one is
/// a whole sample where plain RANSAC needs four.
class TargetDetector {
 public:
  struct Place {
    /// The first of some kin, in whose space it is, and the one of them that has most of its
    /// matches.
    std::size_t head = 0;
    std::size_t picture = 0;
    /// How many matches agree with its seed.
    std::size_t support = 0;
  };

  /// Forgets the last frame.
  void begin(const Pyramid& frame);

  /// Matches the frame's small levels, which are enough for a target that is large in it, and
  /// on each later call one more, which costs more than all before it. False if none is left.
  [[nodiscard]] bool match_next_level(const Pyramid& frame, const FeatureIndex& index,
                                      const LookAlikes& look_alikes);

  /// Leaves those matches out until the next level is matched.
  void set_aside(FunctionRef<bool(const Match&)> is_taken);

  /// The best-supported place of any picture, if there is one.
  [[nodiscard]] std::optional<Place> best_place();

  /// Refines the place that best_place() gave, for a target on `cone` or a flat one, and sets its
  /// matches aside.
  [[nodiscard]] View take(const Place& place, const Cone* cone, const Lens& lens);

 private:
  /// The matches that are left of a picture and its kin, and the one that most others agree with.
  struct Group {
    std::vector<Match> matches;
    std::size_t seed = 0;
    /// Empty until it is counted.
    std::optional<std::size_t> support;
    bool is_plain = false;
  };

  /// The levels from this one on are described.
  std::size_t level_ = 0;
  FeatureDetector detector_;
  Features features_;
  std::vector<Match> matches_;
  std::vector<Group> groups_;
  std::vector<Observation> members_;
};

}  // namespace tarsus::detail::vision
