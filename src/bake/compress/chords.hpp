#pragma once

#include <vector>

#include "bake/compress/job.hpp"

// How far the source strays from a chord: what the decoder would play between two rows if they
// were exact, which is a slerp for each rotation and a straight line for all else. It is 0 where
// keys are linear and on the rows. Elsewhere it is bounded curve by curve, from the keys inside the
// chord and the control points of cubics, and summed down each chain with nothing taken to cancel.

namespace tarsus::detail {

/// Where to divide a chord so that it strays less.
struct Split {
  double time = 0;
  /// Whether a curve has a corner or a step there. If not, it is the middle.
  bool is_key = false;
  bool steps = false;
  /// Whether it is for a rotation that goes too far for the decoder's slerp.
  bool is_wide = false;
};

struct ChordError {
  /// The most of its room that any joint, and any track, loses.
  double joint_fraction = 0;
  double track_fraction = 0;
  Split split;
};

class ChordBound {
 public:
  /// Where the clip `holds`, a chord stays at its start.
  ChordBound(const Job& job, bool holds);

  /// From one row's time to the next's.
  [[nodiscard]] ChordError measure(double from, double to);

 private:
  /// A curve that is not constant: a joint's, by its first component, or a track's.
  struct Subject {
    const Curve* curve;
    std::size_t owner;
    std::size_t component;
    std::size_t width;
  };

  /// The most that each is at any time, in the joint's own units.
  struct JointSizes {
    double translation = 0;
    double scale = 0;
  };

  /// How far a joint's local transform strays, in radians and its own units; then, in model space,
  /// the most that its matrix stretches, and how far its axes and its origin stray.
  struct Deviation {
    std::array<double, kComponents> local{};
    double size = 1;
    double axes = 0;
    double origin = 0;
  };

  [[nodiscard]] double joint_fraction();

  const Job* job_;
  bool holds_;
  std::vector<Subject> subjects_;
  std::vector<JointSizes> sizes_;
  std::vector<Deviation> deviations_;
};

}  // namespace tarsus::detail
