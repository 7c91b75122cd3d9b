#pragma once

#include <optional>
#include <vector>

#include "bake/compress/job.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {

/// A pose that a clip stores.
struct RowTime {
  double time = 0;
  /// Whether the decoder goes from it to the next row. The row just before a step does not.
  bool leads_on = false;
  /// If so, the most of its room that a joint, and a track, loses on the way: see chords.hpp.
  float joint_fraction = 0;
  float track_fraction = 0;
};

/// Which poses a clip stores and when it shows them.
struct Timeline {
  std::vector<RowTime> rows;
  std::vector<Run> runs;
  /// What the clip tells its users, unless that is what the runs give.
  std::vector<FrameRun> frames;
  /// Set where nothing glides. Such a clip needs no second row for each step.
  bool holds = false;
};

/// Starts from the clip's frames, on the grid of `rate` if that is given, and divides each gap
/// between them until the source stays near its chord.
[[nodiscard]] Result<Timeline> make_timeline(const Job& job, std::optional<double> rate);

}  // namespace tarsus::detail
