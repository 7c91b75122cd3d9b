#include "formats/bvh/steps.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::bvh {
namespace {

constexpr double kFallbackRate = 60;
constexpr double kHighestRate = 1000;

EvenFrames spread_over(double duration, double about) {
  const double gaps = std::max(std::round(duration / about), 1.0);
  return {static_cast<std::size_t>(gaps) + 1, duration / gaps, duration};
}

std::optional<EvenFrames> grid_of_keys(const SourceClip& clip) {
  double shortest = clip.duration;
  detail::for_each_curve(clip, [&](const Curve& curve) {
    const std::vector<double>& times = *curve.times;
    for (std::size_t i = 1; i < times.size(); ++i) {
      // Rounding spoils one gap, but not their mean.
      const double mean = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
      const double gap = times[i] - times[i - 1];
      shortest = std::min(shortest, std::abs(gap - mean) < mean / 100 ? mean : gap);
    }
  });
  if (shortest < 1 / kHighestRate || shortest > 1 / 10.0) return std::nullopt;
  const EvenFrames frames = spread_over(clip.duration, shortest);
  bool fits = true;
  detail::for_each_curve(clip, [&](const Curve& curve) {
    for (const double time : *curve.times) {
      fits = fits && std::abs(std::remainder(time, frames.interval)) <= kKeyTolerance + time * 2e-7;
    }
  });
  return fits ? std::optional(frames) : std::nullopt;
}

}  // namespace

Result<EvenFrames> even_frames_of(const SourceClip& clip, std::vector<std::string>& notes) {
  const Result<Frames> frames = frames_of(clip);
  if (!frames) return failure(frames.error());
  if (frames->interval) return EvenFrames{frames->times.size(), *frames->interval, clip.duration};
  if (frames->times.size() == 1) return EvenFrames{};
  if (clip.frame_interval) {
    const double gaps = std::max(std::ceil(clip.duration / *clip.frame_interval - 0.01), 1.0);
    return EvenFrames{static_cast<std::size_t>(gaps) + 1, *clip.frame_interval, clip.duration};
  }

  std::optional<EvenFrames> even = grid_of_keys(clip);
  if (!even) {
    even = spread_over(clip.duration, 1 / kFallbackRate);
    notes.push_back("BVH needs evenly spaced frames, which clip '" + clip.name +
                    "' lacks; it was sampled at " + std::to_string(even->count) +
                    " times, and `resample` chooses others");
  }
  if (even->count <= kMaxSourceFrames) return *even;
  return failure(ErrorCode::kLimit, "clip '" + clip.name + "' would pass the limit of " +
                                        std::to_string(kMaxSourceFrames) + " frames");
}

}  // namespace tarsus::bvh
