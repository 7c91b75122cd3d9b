#include "tarsus/scene/frames.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tarsus/core/messages.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/marks.hpp"

namespace tarsus {
namespace {

using detail::to_text;

constexpr std::array kUsualRates = {24.0, 25.0, 30.0, 50.0, 60.0, 120.0};
constexpr double kFallbackRate = 30;
constexpr double kMaxRate = 1 / (2 * kKeyTolerance);

// Files hold times as 32-bit floats, whose steps pass 10 µs after two minutes.
bool lies_on_grid(double time, double rate) {
  const double tolerance =
      std::max(kKeyTolerance, time * double{std::numeric_limits<float>::epsilon()});
  return std::abs(time - (std::round(time * rate) / rate)) <= tolerance;
}

/// The sorted times of the keys of every curve for which `wanted` holds.
template <class Predicate>
std::vector<double> key_times(const SourceClip& clip, Predicate wanted) {
  std::unordered_set<const std::vector<double>*> seen;
  std::vector<double> times;
  detail::for_each_curve(clip, [&](const Curve& curve) {
    if (wanted(curve) && seen.insert(curve.times.get()).second) {
      times.insert(times.end(), curve.times->begin(), curve.times->end());
    }
  });
  if (seen.size() > 1) std::ranges::sort(times);
  return times;
}

tl::unexpected<Error> too_many_frames(const SourceClip& clip) {
  return failure(ErrorCode::kLimit,
                 "clip '" + clip.name + "' lasts " + to_text(clip.duration) +
                     " s, which makes more than the limit of " + std::to_string(kMaxSourceFrames) +
                     " frames. Check its key times, lower the rate or split it.");
}

Frames even_frames(std::size_t intervals, double interval) {
  Frames frames{.times = std::vector<double>(intervals + 1), .interval = interval};
  for (std::size_t i = 0; i <= intervals; ++i) frames.times[i] = static_cast<double>(i) * interval;
  return frames;
}

Result<Frames> grid(const SourceClip& clip, double interval) {
  const double intervals = clip.duration / interval;
  if (intervals > static_cast<double>(kMaxSourceFrames - 1)) return too_many_frames(clip);

  const double whole = std::round(intervals);
  if (!lies_on_grid(clip.duration, 1 / interval)) {
    Frames frames = even_frames(static_cast<std::size_t>(intervals), interval);
    frames.times.push_back(clip.duration);
    frames.interval.reset();
    return frames;
  }
  // Spreading the duration's rounding over all frames puts the last one on the last key.
  const bool exact = whole == 0 || whole * interval == clip.duration;
  return even_frames(static_cast<std::size_t>(whole), exact ? interval : clip.duration / whole);
}

/// A step that rounding has put just after its frame would otherwise show one frame late.
void move_frames_onto_steps(const SourceClip& clip, Frames& frames) {
  if (!frames.interval) return;
  const double interval = *frames.interval;
  const auto steps = [](const Curve& curve) { return curve.interpolation == Interpolation::kStep; };
  for (const double time : key_times(clip, steps)) {
    const auto frame = static_cast<std::size_t>(std::round(time / interval));
    if (frame + 1 < frames.times.size() && time > frames.times[frame] + kKeyTolerance) {
      frames.times[frame] = time;
      frames.interval.reset();
    }
  }
}

Result<Frames> keys_and_grid(const SourceClip& clip, std::span<const double> keys) {
  if (clip.duration * kFallbackRate > kMaxSourceFrames) return too_many_frames(clip);

  Frames frames{.times = {0.0}, .interval = std::nullopt};
  double next_tick = 1;
  const auto advance_to = [&](double time) {
    for (; next_tick / kFallbackRate < time - kKeyTolerance; ++next_tick) {
      const double tick = next_tick / kFallbackRate;
      if (tick > frames.times.back() + kKeyTolerance) frames.times.push_back(tick);
    }
    if (time > frames.times.back() + kKeyTolerance) frames.times.push_back(time);
  };
  for (const double time : keys) advance_to(time);
  advance_to(clip.duration);
  if (frames.times.size() > 1) frames.times.back() = clip.duration;
  if (frames.times.size() > kMaxSourceFrames) return too_many_frames(clip);
  return frames;
}

}  // namespace

Result<Frames> frames_of(const SourceClip& clip, std::optional<double> rate) {
  if (rate) {
    if (*rate > 0 && *rate < kMaxRate && std::isfinite(1 / *rate)) return grid(clip, 1 / *rate);
    return failure(ErrorCode::kInvalidArgument, "the rate must be above 0 and below " +
                                                    to_text(kMaxRate) + " frames a second, not " +
                                                    to_text(*rate));
  }
  if (clip.frame_interval) return grid(clip, *clip.frame_interval);

  const std::vector<double> keys = key_times(clip, [](const Curve&) { return true; });
  for (const double usual : kUsualRates) {
    if (std::ranges::all_of(keys, [&](double time) { return lies_on_grid(time, usual); })) {
      Result<Frames> frames = grid(clip, 1 / usual);
      if (frames) move_frames_onto_steps(clip, *frames);
      return frames;
    }
  }
  return keys_and_grid(clip, keys);
}

double lead_in(const SourceClip& clip) {
  std::optional<double> first_key;
  std::optional<double> first_motion;
  detail::for_each_curve(clip, [&](const Curve& curve) {
    std::optional<double>& first = curve.times->size() > 1 ? first_motion : first_key;
    first = std::min(first.value_or(clip.duration), curve.times->front());
  });
  const double seconds = first_motion.value_or(first_key.value_or(0));
  return seconds > kKeyTolerance ? seconds : 0;
}

void trim_lead_in(SourceClip& clip) {
  const double seconds = lead_in(clip);
  if (seconds == 0) return;

  using Times = std::shared_ptr<const std::vector<double>>;
  std::unordered_map<Times, Times> trimmed;
  detail::for_each_curve(clip, [&](Curve& curve) {
    Times& shared = trimmed[curve.times];
    if (!shared) {
      std::vector<double> times = *curve.times;
      for (double& time : times) time = std::max(time - seconds, 0.0);
      shared = std::make_shared<const std::vector<double>>(std::move(times));
    }
    curve.times = shared;
  });
  detail::advance_marks(clip, seconds);
  clip.duration -= seconds;
}

}  // namespace tarsus
