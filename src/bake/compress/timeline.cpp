#include "bake/compress/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "bake/compress/chords.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/frames.hpp"

// Adaptive sampling: subdivides the time between frames until interpolation stays near the source.

namespace tarsus::detail {
namespace {

/// The most of its room that a joint or a track may lose to a chord. More rows would cost about as
/// many bytes as finer ones do.
constexpr double kChordFraction = 0.5;
/// The same for the decoder's slerp, which one more row brings a hundred times nearer.
constexpr double kSlerpFraction = 0.1;
/// Seconds. Only a cubic rotation that passes through zero still strays in a shorter time, and
/// there it has no value to stay near.
constexpr double kShortestChord = 1e-8;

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

/// Whether something steps and nothing glides.
bool only_steps(const SourceClip& clip) {
  bool steps = false;
  bool glides = false;
  for_each_curve(clip, [&](const Curve& curve) {
    const std::size_t keys = curve.times->size();
    const std::size_t width = curve.values.size() / keys / values_per_key(curve);
    glides = glides || (curve.interpolation == Interpolation::kCubic && keys > 1);
    for (std::size_t key = 0; key + 1 < keys && !glides; ++key) {
      if (!differ(key_value(curve, key, width), key_value(curve, key + 1, width))) continue;
      (steps_after(curve, key) ? steps : glides) = true;
    }
  });
  return steps && !glides;
}

struct Frame {
  double time = 0;
  bool steps = false;
  /// Whether it may still move onto a key that lies just beside it.
  bool is_loose = false;
  /// Of the chord that ends here.
  float joint_fraction = 0;
  float track_fraction = 0;

  [[nodiscard]] double time_before() const { return steps ? std::nextafter(time, 0.0) : time; }
};

/// Empty past kMaxSourceFrames.
std::vector<Frame> subdivide(std::span<const double> times, double duration, ChordBound& chords) {
  std::vector<Frame> done{Frame{}};
  std::vector<Frame> pending;
  if (duration > kShortestChord) pending.push_back({duration});
  for (std::size_t i = times.size() - 1; i-- > 1;) pending.push_back({times[i], false, true});

  while (!pending.empty()) {
    if (done.size() + pending.size() > kMaxSourceFrames) return {};
    const Frame from = done.back();
    Frame& to = pending.back();
    ChordError error = chords.measure(from.time, to.time_before());
    const Split split = error.split;
    const double seconds = to.time - from.time;
    if (seconds < kShortestChord && !split.steps) error = {};
    if (error.joint_fraction <= (split.is_wide ? kSlerpFraction : kChordFraction) &&
        error.track_fraction <= kChordFraction) {
      to.joint_fraction = static_cast<float>(error.joint_fraction);
      to.track_fraction = static_cast<float>(error.track_fraction);
      done.push_back(to);
      pending.pop_back();
      continue;
    }
    const double near = split.is_key ? seconds / 8 : 0;
    if (split.time == to.time || (to.is_loose && to.time - split.time < near)) {
      pending.pop_back();
    } else if (from.is_loose && split.time - from.time < near) {
      done.pop_back();
    }
    pending.push_back({split.time, split.steps});
  }
  return done;
}

/// Groups times into runs that are evenly spaced.
class RunFinder {
 public:
  /// Takes the next time after 0, and returns whether it starts a run.
  bool add(double time, bool must_start) {
    const double expected = start_ + interval_ * (intervals_ + 1);
    const bool starts = intervals_ == 0 || must_start || std::abs(expected - time) > kSameInstant;
    if (starts) *this = {last_, time - last_};
    ++intervals_;
    last_ = time;
    return starts;
  }

  RunFinder() = default;

 private:
  RunFinder(double start, double interval) : start_(start), interval_(interval) {}

  double start_ = 0;
  double interval_ = 0;
  double last_ = 0;
  int intervals_ = 0;
};

Timeline lay_out(std::span<const Frame> frames, bool holds) {
  Timeline timeline{.rows = {RowTime{}}, .holds = holds};
  RunFinder finder;
  bool stepped = false;
  for (const Frame& frame : frames.subspan(1)) {
    if (finder.add(frame.time, stepped)) timeline.runs.emplace_back();
    timeline.rows.back() = {timeline.rows.back().time, true, frame.joint_fraction,
                            frame.track_fraction};
    stepped = frame.steps && !holds;
    if (stepped) timeline.rows.push_back({frame.time_before()});
    timeline.runs.back() = {frame.time, timeline.runs.back().intervals + 1,
                            static_cast<std::uint32_t>(timeline.rows.size())};
    timeline.rows.push_back({frame.time});
  }
  if (timeline.runs.empty()) timeline.runs.emplace_back();
  return timeline;
}

/// The source's frames, and one at the key of each step that has none. Empty if those are the rows.
std::vector<FrameRun> public_frames(std::span<const double> source, std::span<const Frame> stored) {
  const double end = stored.back().time;
  std::vector<double> times(source.begin(), source.end() - (source.size() > 1 ? 1 : 0));
  if (end > 0) times.push_back(end);
  const std::size_t own = times.size();
  for (const Frame& frame : stored) {
    if (!frame.steps) continue;
    const auto next =
        std::lower_bound(times.begin(), times.begin() + own, frame.time - kKeyTolerance);
    const bool has_frame =
        next != times.begin() + own && *next <= frame.time + 1.0005 * kKeyTolerance;
    if (!has_frame) times.push_back(frame.time + kKeyTolerance);
  }
  std::ranges::sort(times);
  const auto is_same = [](double time, const Frame& frame) { return time == frame.time; };
  if (std::ranges::equal(times, stored, is_same)) return {};

  std::vector<FrameRun> runs;
  RunFinder finder;
  for (std::uint32_t frame = 1; frame < times.size(); ++frame) {
    if (finder.add(times[frame], false)) runs.emplace_back();
    runs.back() = {times[frame], frame};
  }
  return runs;
}

/// The clip's ends, and each time between them at which a curve has a key.
std::vector<double> times_of_keys(const SourceClip& clip) {
  std::set<KeyTimes> lists;
  for_each_curve(clip, [&](const Curve& curve) { lists.insert(curve.times); });
  std::vector<double> all{clip.duration};
  for (const KeyTimes& list : lists) all.insert(all.end(), list->begin(), list->end());
  std::ranges::sort(all);
  std::vector<double> times{0};
  for (const double time : all) {
    if (time > times.back() + kKeyTolerance) times.push_back(time);
  }
  return times;
}

/// In rows. A run takes the bytes of a third of a person's.
std::size_t cost_of(const Timeline& timeline) {
  return timeline.rows.size() + timeline.runs.size() / 3;
}

/// Keeps the cheapest of the timelines that it is asked to try.
class TimelineSearch {
 public:
  TimelineSearch(const Job& job, std::span<const double> source)
      : source_(source),
        duration_(job.clip->duration),
        holds_(only_steps(*job.clip)),
        chords_(job, holds_) {}

  [[nodiscard]] bool holds() const { return holds_; }
  [[nodiscard]] std::optional<Timeline>& best() { return best_; }

  /// Returns whether the times needed so few more that no others are worth trying.
  bool attempt(std::span<const double> times) {
    const std::vector<Frame> frames = subdivide(times, duration_, chords_);
    if (frames.empty()) return false;
    Timeline timeline = lay_out(frames, holds_);
    if (!best_ || cost_of(timeline) < cost_of(*best_)) {
      timeline.frames = public_frames(source_, frames);
      best_ = std::move(timeline);
    }
    return frames.size() <= times.size() + times.size() / 16;
  }

 private:
  std::span<const double> source_;
  double duration_;
  bool holds_;
  ChordBound chords_;
  std::optional<Timeline> best_;
};

}  // namespace

Result<Timeline> make_timeline(const Job& job, std::optional<double> rate) {
  const Result<Frames> frames = frames_of(*job.clip, rate);
  if (!frames) return failure(frames.error());
  TimelineSearch search(job, frames->times);
  bool is_settled = !search.holds() && search.attempt(frames->times);
  if (!is_settled && !search.holds() && rate) {
    const Result<Frames> own = frames_of(*job.clip);
    is_settled = own && search.attempt(own->times);
  }
  // Rows between sparse keys cost few bytes, but in a download those count.
  if (is_settled && job.is_for_download) {
    const std::vector<double> keys = times_of_keys(*job.clip);
    if (keys.size() > 1 && 3 * keys.size() <= 2 * frames->times.size()) search.attempt(keys);
  }
  // From the ends alone, only the keys that matter get a row.
  if (!is_settled) search.attempt(std::array{0.0, job.clip->duration});
  if (search.best()) return std::move(*search.best());
  return failure(ErrorCode::kLimit, "following its curves within the error takes more than " +
                                        std::to_string(kMaxSourceFrames) +
                                        " frames; allow a larger error or split the clip");
}

}  // namespace tarsus::detail
