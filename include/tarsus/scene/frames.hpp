#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// The most frames in one clip: more than nine hours at 120 Hz.
inline constexpr std::size_t kMaxSourceFrames = std::size_t{1} << 22;

/// The times at which a clip is listed, resampled and, at the least, stored.
struct Frames {
  /// Seconds, strictly increasing. The first is 0; the last is the duration, give or take a
  /// rounding, unless the clip is so short that 0 is its only frame.
  std::vector<double> times;
  /// Set when times[i] == i * interval for every i.
  std::optional<double> interval;
};

/// The frames of a clip, by the first of these rules that applies:
///  1. a grid of `rate` frames a second, if that is given;
///  2. the clip's own frames, if its format has frames;
///  3. the lowest of 24, 25, 30, 50, 60 and 120 Hz that all keys lie on;
///  4. all key times together with a 30 Hz grid.
/// A key lies on a grid if it is within 10 µs of it, or within the rounding of a 32-bit float.
/// Fails past kMaxSourceFrames, and on a rate that is not positive or puts frames 20 µs apart.
[[nodiscard]] Result<Frames> frames_of(const SourceClip& clip, std::optional<double> rate = {});

/// Seconds for which a clip stands still because its keys have not begun; 0 if it has none. A curve
/// of one key is the same at all times, so it counts only in a clip that has no longer curve.
[[nodiscard]] double lead_in(const SourceClip& clip);

/// Moves the clip's keys, and its end, earlier by lead_in(clip).
void trim_lead_in(SourceClip& clip);

}  // namespace tarsus
