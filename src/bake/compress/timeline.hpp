#pragma once

#include <optional>
#include <vector>

#include "anim/codec.hpp"
#include "tarsus/bake/scene.hpp"

namespace tarsus::detail {

/// When a pose is taken from the source. The two times differ in the row just before a step, where
/// stepped curves still have the previous frame's value.
struct Moment {
  double time;
  double step_time;
};

/// Which poses a clip stores and when it shows them.
struct Timeline {
  /// The times at which the error is bounded: the clip's frames, and any steps between them.
  std::vector<double> frames;
  std::vector<Moment> rows;
  std::vector<Run> runs;
  /// Set where nothing glides. Such a clip needs no second row for each step.
  bool holds = false;
};

[[nodiscard]] Result<Timeline> make_timeline(const SourceClip& clip, std::optional<double> rate);

}  // namespace tarsus::detail
