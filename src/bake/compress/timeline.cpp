#include "bake/compress/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "tarsus/bake/frames.hpp"

namespace tarsus::detail {
namespace {

/// Exporters write constant curves whose keys differ in the last digit. Those are no motion.
bool differ(std::span<const double> a, std::span<const double> b) {
  double size = 0;
  double apart = 0;
  double apart_if_negated = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    size = std::max({size, std::abs(a[i]), std::abs(b[i])});
    apart = std::max(apart, std::abs(a[i] - b[i]));
    apart_if_negated = std::max(apart_if_negated, std::abs(a[i] + b[i]));
  }
  const bool is_rotation = a.size() == 4;
  return (is_rotation ? std::min(apart, apart_if_negated) : apart) > 1e-6 * size + 1e-9;
}

struct Changes {
  std::vector<double> step_times;
  bool glides = false;

  void add(const Curve& curve, std::size_t width) {
    const auto key = [&](std::size_t i) {
      return std::span(curve.values).subspan(i * width, width);
    };
    const std::vector<double>& times = *curve.times;
    if (curve.interpolation == Interpolation::kCubic) glides = glides || times.size() > 1;
    if (curve.interpolation == Interpolation::kLinear) {
      for (std::size_t i = 1; i < times.size() && !glides; ++i) glides = differ(key(0), key(i));
    }
    if (curve.interpolation == Interpolation::kStep) {
      for (std::size_t i = 1; i < times.size(); ++i) {
        if (differ(key(i - 1), key(i))) step_times.push_back(times[i]);
      }
    }
  }
};

Changes find_changes(const SourceClip& clip) {
  Changes changes;
  for (const JointCurves& joint : clip.joints) {
    if (joint.translation) changes.add(*joint.translation, 3);
    if (joint.rotation) changes.add(*joint.rotation, 4);
    if (joint.scale) changes.add(*joint.scale, 3);
  }
  for (const SourceTrack& track : clip.tracks) changes.add(track.curve, 1);
  std::ranges::sort(changes.step_times);
  return changes;
}

struct Frame {
  double time;
  bool steps;
};

/// Marks the frames that steps fall on, and gives a frame to each step that has none.
std::vector<Frame> merge(std::span<const double> times, std::span<const double> step_times) {
  std::vector<Frame> frames{{times[0], false}};
  std::size_t next = 1;
  for (const double step : step_times) {
    if (step - frames.back().time > kFrameTolerance) {
      while (next < times.size() && step - frames.back().time > kFrameTolerance &&
             times[next] - step <= kFrameTolerance) {
        frames.push_back({times[next++], false});
      }
      if (step - frames.back().time > kFrameTolerance) frames.push_back({step, false});
    }
    frames.back().steps = frames.size() > 1;
  }
  for (; next < times.size(); ++next) frames.push_back({times[next], false});
  return frames;
}

/// Whether `time` is the next of the run's evenly spaced frames.
bool continues(const Run& run, double start, double time) {
  return std::abs(run.end_time + (run.end_time - start) / run.intervals - time) < 1e-9;
}

}  // namespace

Result<Timeline> make_timeline(const SourceClip& clip, std::optional<double> rate) {
  const Result<Frames> own = frames_of(clip, rate);
  if (!own) return failure(own.error());
  const Changes changes = find_changes(clip);
  const std::vector<Frame> frames = merge(own->times, changes.step_times);
  if (frames.size() > kMaxSourceFrames) {
    return failure(ErrorCode::kLimit, "with its steps it has " + std::to_string(frames.size()) +
                                          " frames, and the limit is " +
                                          std::to_string(kMaxSourceFrames));
  }

  Timeline timeline{{0}, {{0, 0}}, {{0, 0, 0}}, !changes.glides && !changes.step_times.empty()};
  double run_start = 0;
  bool stepped = false;
  for (const auto [time, steps] : std::span(frames).subspan(1)) {
    const Run last = timeline.runs.back();
    if (last.intervals > 0 && (stepped || !continues(last, run_start, time))) {
      run_start = last.end_time;
      timeline.runs.emplace_back();
    }
    stepped = steps && !timeline.holds;
    if (stepped) timeline.rows.push_back({time, timeline.frames.back()});
    timeline.runs.back() = {time, timeline.runs.back().intervals + 1,
                            static_cast<std::uint32_t>(timeline.rows.size())};
    timeline.rows.push_back({time, time});
    timeline.frames.push_back(time);
  }
  return timeline;
}

}  // namespace tarsus::detail
