#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tarsus/vision/tracker.hpp"
#include "vision/scene.hpp"

namespace tarsus::test {

inline constexpr double kFrameRate = 30;
inline constexpr int kSequenceFrames = 90;

struct Moment {
  Stance stance;
  double light = 1;
  double cover = 0;
};

struct Sequence {
  std::string name;
  /// For a phase from 0 to 1.
  std::function<Moment(double)> at;
};

/// One for each hardship, and one with all of them at once.
[[nodiscard]] std::vector<Sequence> moving_sequences();
/// From the smallest picture to the largest.
[[nodiscard]] std::vector<Sequence> resting_sequences();

/// Held as still as a hand can: within about a pixel.
[[nodiscard]] Sequence trembling_sequence();

struct Footage {
  std::vector<Grey> frames;
  std::vector<Print> truth;
};

/// The first `count` frames. The shutter is open for half of each, or for a streak of 8 pixels.
[[nodiscard]] Footage film(const Sequence& sequence, const Grey& picture, const Grey& background,
                           int count = kSequenceFrames);

/// How a tracker did. Each list has a value for each frame in which the picture was found.
struct Score {
  std::size_t frames = 0;
  /// Of the corners reported, and of the corners as the pose and the lens draw them.
  std::vector<double> corner_errors;
  std::vector<double> drawn_errors;
  /// The RMS distance of each kind of corner from its mean place, after the first second.
  double corner_jitter = 0;
  double drawn_jitter = 0;
  /// The delay, in frames, that best explains the drawn corners' errors by their speed.
  double lag = 0;
};

[[nodiscard]] Score score(const Footage& footage, const Picture& picture,
                          const TrackerOptions& options = {});

/// The value that `share` of them are under. Requires some.
[[nodiscard]] double quantile(std::vector<double> values, double share);

}  // namespace tarsus::test
