#include "knots.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::dcc {
namespace {

/// Seconds between baked keys.
constexpr double kBakedGap = 1 / 19.5;
/// An exporter may thin a baked curve out where it rests. So many short gaps in a row are baked.
constexpr std::size_t kBakedRun = 8;
/// Seconds within which two knots are one.
constexpr double kSameKnot = 1e-8;

bool holds(const ufbx_keyframe& key) {
  return key.interpolation == UFBX_INTERPOLATION_CONSTANT_PREV ||
         key.interpolation == UFBX_INTERPOLATION_CONSTANT_NEXT;
}

bool is_flat(const ufbx_keyframe& from, const ufbx_keyframe& to) {
  return holds(from) ||
         (from.value == to.value && (from.interpolation == UFBX_INTERPOLATION_LINEAR ||
                                     (from.right.dy == 0 && to.left.dy == 0)));
}

/// For each key, whether the way to the next must be followed as authored.
std::vector<bool> find_sparse(const ufbx_anim_curve& curve) {
  const ufbx_keyframe_list& keys = curve.keyframes;
  std::vector<bool> is_sparse(keys.count);
  const bool is_mostly_baked = is_baked(curve);
  const auto is_short = [&](std::size_t key) {
    return keys[key + 1].time - keys[key].time <= kBakedGap;
  };
  for (std::size_t first = 0, end = 0; first + 1 < keys.count; first = end) {
    while (end + 1 < keys.count && is_short(end) == is_short(first)) ++end;
    if (is_short(first) && (is_mostly_baked || end - first >= kBakedRun)) continue;
    for (std::size_t key = first; key < end; ++key)
      is_sparse[key] = !is_flat(keys[key], keys[key + 1]);
  }
  return is_sparse;
}

/// Whether the curves were baked on frames, and then lost the keys that a straight line comes near,
/// as Blender's do.
bool are_thinned(std::span<const ufbx_anim_curve* const> curves, double frame) {
  std::size_t gaps = 0;
  std::size_t single = 0;
  for (const ufbx_anim_curve* curve : curves) {
    const ufbx_keyframe_list& keys = curve->keyframes;
    for (std::size_t key = 0; key + 1 < keys.count; ++key) {
      const double seconds = keys[key + 1].time - keys[key].time;
      if (keys[key].interpolation != UFBX_INTERPOLATION_LINEAR ||
          std::abs(std::remainder(seconds, frame)) > kKeyTolerance)
        return false;
      ++gaps;
      single += seconds < 1.5 * frame ? 1 : 0;
    }
  }
  return single >= kBakedRun && 3 * single >= gaps;
}

/// How many times a curve repeats to one side.
double repeats_of(const ufbx_extrapolation& side) {
  if (side.mode == UFBX_EXTRAPOLATION_CONSTANT || side.mode == UFBX_EXTRAPOLATION_SLOPE) return 0;
  return side.repeat_count < 0 ? HUGE_VAL : side.repeat_count;
}

class KnotFinder {
 public:
  /// With a `frame` of more than 0, what was thinned out gets its frames back.
  KnotFinder(Span span, double frame, Follower& follower)
      : span_(span), frame_(frame), follower_(&follower) {}

  void add(const ufbx_anim_curve& curve) {
    if (curve.keyframes.count < 2 ||
        !follower_->spend(static_cast<double>(curve.keyframes.count) / 8))
      return;
    const double period = curve.max_time - curve.min_time;
    const auto cycle_at = [&](double time) {
      if (!(period > kSameKnot)) return 0.0;
      return std::clamp(std::floor((time - curve.min_time) / period),
                        -repeats_of(curve.pre_extrapolation), repeats_of(curve.post_extrapolation));
    };
    const double first = cycle_at(span_.begin);
    const double more = cycle_at(span_.end) - first;
    if (!follower_->spend(more * static_cast<double>(curve.keyframes.count))) return;
    const std::vector<bool> is_sparse = find_sparse(curve);
    for (std::size_t i = 0; i <= static_cast<std::size_t>(more); ++i)
      add_cycle(curve, is_sparse, first + static_cast<double>(i));
    if (curve.pre_extrapolation.mode == UFBX_EXTRAPOLATION_SLOPE)
      add_sparse(span_.begin, curve.min_time);
    if (curve.post_extrapolation.mode == UFBX_EXTRAPOLATION_SLOPE)
      add_sparse(curve.max_time, span_.end);
  }

  std::vector<Knot> finish() && {
    if (knots_.empty()) add_knot(span_.begin, false);
    std::ranges::sort(knots_, {}, &Knot::time);
    std::vector<Knot> knots;
    for (const Knot& knot : knots_) {
      if (knots.empty() || knot.time - knots.back().time > kSameKnot) knots.push_back({knot.time});
      knots.back().may_jump |= knot.may_jump;
    }
    // How many sparse stretches begin at each knot, less those that end there.
    std::vector<int> changes(knots.size() + 1);
    const auto index_at = [&](double time) {
      return std::ranges::lower_bound(knots, time - 2 * kSameKnot, {}, &Knot::time) - knots.begin();
    };
    for (const auto [begin, end] : sparse_) {
      ++changes[index_at(begin)];
      --changes[index_at(end)];
    }
    int open = 0;
    for (std::size_t i = 0; i < knots.size(); ++i) {
      open += changes[i];
      knots[i].is_straight = open == 0;
    }
    return knots;
  }

 private:
  void add_cycle(const ufbx_anim_curve& curve, const std::vector<bool>& is_sparse, double cycle) {
    const ufbx_keyframe_list& keys = curve.keyframes;
    const ufbx_extrapolation& side = cycle < 0 ? curve.pre_extrapolation : curve.post_extrapolation;
    const bool is_mirrored = side.mode == UFBX_EXTRAPOLATION_MIRROR && std::fmod(cycle, 2) != 0;
    const auto time_of = [&](std::size_t key) {
      const double own =
          is_mirrored ? curve.min_time + curve.max_time - keys[key].time : keys[key].time;
      if (cycle == 0) return own;
      // On the file's own ticks, so that a step falls where a frame does.
      const auto ticks = static_cast<double>(curve.element.scene->metadata.ktime_second);
      return std::round((own + cycle * (curve.max_time - curve.min_time)) * ticks) / ticks;
    };
    const bool repeats =
        repeats_of(curve.pre_extrapolation) + repeats_of(curve.post_extrapolation) > 0;
    for (std::size_t key = 0; key < keys.count; ++key) {
      const bool is_last = key + 1 == keys.count;
      const bool steps =
          holds(keys[key]) ||
          (key > 0 && (holds(keys[key - 1]) || keys[key].time - keys[key - 1].time <= kSameKnot));
      add_knot(time_of(key), steps || (repeats && (key == 0 || is_last)));
      if (!is_sparse[key]) continue;
      const double begin = std::min(time_of(key), time_of(key + 1));
      const double end = std::max(time_of(key), time_of(key + 1));
      if (frame_ > 0)
        add_frames(begin, end);
      else
        add_sparse(begin, end);
    }
  }

  void add_frames(double begin, double end) {
    const double frames = std::round((end - begin) / frame_);
    if (!follower_->spend(frames)) return;
    for (int i = 1; i < frames; ++i) add_knot(std::lerp(begin, end, i / frames), false);
  }

  void add_knot(double time, bool may_jump) {
    // A key that rounding has put just inside the span is at its end.
    if (!(time > span_.begin + kSameKnot)) time = span_.begin;
    if (time > span_.end - kSameKnot) time = span_.end;
    knots_.push_back({time, may_jump});
  }

  void add_sparse(double begin, double end) {
    if (!(begin < end && begin < span_.end && end > span_.begin)) return;
    sparse_.push_back({begin, std::min(end, span_.end)});
    if (begin == span_.begin) add_knot(begin, false);
    if (end == span_.end) add_knot(end, false);
  }

  Span span_;
  double frame_;
  Follower* follower_;
  std::vector<Knot> knots_;
  std::vector<Span> sparse_;
};

}  // namespace

bool is_baked(const ufbx_anim_curve& curve) {
  return curve.keyframes.count > 1 &&
         curve.max_time - curve.min_time <=
             kBakedGap * static_cast<double>(curve.keyframes.count - 1);
}

std::vector<Knot> knots_of(std::span<const ufbx_anim_curve* const> curves, Span span,
                           Follower& follower, double frame) {
  const bool is_thinned = frame > 0 && frame <= kBakedGap && are_thinned(curves, frame);
  KnotFinder finder(span, is_thinned ? frame : 0, follower);
  for (const ufbx_anim_curve* curve : curves) finder.add(*curve);
  return std::move(finder).finish();
}

}  // namespace tarsus::dcc
