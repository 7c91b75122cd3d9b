#include "bake/compress/chords.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::detail {
namespace {

/// tan²(angle / 4) of the most that a rotation may go from row to row: 150 degrees. Nearer a half
/// turn, rounding could send it round the other way.
constexpr double kWidestChord = 0.59;

/// A value of any curve. Numbers that it does not have are 0.
using Value = Quatd;

Value value_at(const Curve& curve, std::size_t width, double time) {
  if (width == 4) return evaluate_rotation(curve, time);
  if (width == 3) return Value::from_parts(evaluate_vector(curve, time), 0);
  return {evaluate_scalar(curve, time), 0, 0, 0};
}

/// tan²(angle / 4) of the rotation between two unit quaternions.
double squared_tangent(Quatd a, Quatd b) {
  const double cosine = std::abs(dot(a, b));
  return std::max(1 - cosine, 0.0) / (1 + cosine);
}

/// Radians by which the decoder's rational slerp may miss: the first term that its series
/// gets wrong, which the later ones only lessen.
double slerp_error(double tangent2) {
  if (tangent2 > kWidestChord) return HUGE_VAL;
  return 0.016 * tangent2 * tangent2 * tangent2 * std::sqrt(tangent2);
}

/// How far a cubic is from the straight line between its ends: u (1 - u) times a line.
double sag_of_vector(const std::array<Value, 4>& c) {
  const double first = length(c[1] * 3 - c[0] * 2 - c[3]);
  const double second = length(c[2] * 3 - c[3] * 2 - c[0]);
  return (first + second) / 8 + std::abs(first - second) * 0.0482;
}

/// Radians that a normalised cubic is from the slerp between its ends. Projected from the centre of
/// the sphere onto the plane that touches it half-way, distances only grow, nlerp is a straight
/// line, and the cubic is off that by u (1 - u) times a quadratic, over its own height.
double sag_of_rotation(const std::array<Value, 4>& c) {
  const Quatd start = c[0] / length(c[0]);
  const Quatd end = c[3] / length(c[3]);
  if (!(dot(start, end) > 0)) return HUGE_VAL;
  const Quatd middle = (start + end) / length(start + end);
  std::array<double, 4> heights{};
  std::ranges::transform(c, heights.begin(), [&](Quatd q) { return dot(q, middle); });
  const double lowest = std::ranges::min(heights);
  if (!(lowest > 0)) return HUGE_VAL;
  const auto off = [&](std::size_t i, std::size_t side) {
    return c[i] - c[side] * (heights[i] / heights[side]);
  };
  const double first = length(off(1, 0) * 3 + off(0, 3));
  const double second = length(off(2, 0) + off(1, 3)) * 1.5;
  const double third = length(off(3, 0) + off(2, 3) * 3);
  const double arc = length(end - start);
  const double nlerp_error = 0.022 * arc * arc * arc;
  return 2 * (std::max({first, second, third}) / (4 * lowest) + nlerp_error);
}

/// One curve against its chord.
class CurveChord {
 public:
  CurveChord(const Curve& curve, std::size_t width, double from, double to, bool holds)
      : curve_(&curve), times_(*curve.times), width_(width), from_(from), to_(to), holds_(holds) {
    split_.time = (from + to) / 2;
    const std::size_t after = std::ranges::upper_bound(times_, from) - times_.begin();
    for (std::size_t key = std::max<std::size_t>(after, 1) - 1;
         key < times_.size() && times_[key] < to; ++key) {
      if (times_[key] > from + kSameInstant && times_[key] < to - kSameInstant &&
          curve.interpolation != Interpolation::kStep) {
        consider(distance_at(times_[key]), {times_[key], true, false});
      }
      if (key + 1 < times_.size()) add_span(key);
    }
    if (holds) corners_ = std::max(corners_, distance_at(to));
  }

  /// In the curve's unit, or radians.
  [[nodiscard]] double error() const {
    if (!has_ends_) return 0;
    // Two slerps are farther apart on the way than at their ends, by at most 1 / cos(45 degrees).
    const double linear = width_ == 4 ? corners_ * 1.42 : corners_;
    return linear + sag_ + rotation_error();
  }

  [[nodiscard]] Split split() const {
    const bool key_is_worst = corners_ > sag_ + std::min(rotation_error(), 1e-3);
    return key_is_worst || split_.steps
               ? split_
               : Split{.time = (from_ + to_) / 2, .is_wide = rotation_error() > sag_};
  }

 private:
  void find_ends() {
    if (has_ends_) return;
    has_ends_ = true;
    start_ = value_at(*curve_, width_, from_);
    end_ = holds_ ? start_ : value_at(*curve_, width_, to_);
  }

  [[nodiscard]] double rotation_error() const {
    return width_ == 4 ? slerp_error(squared_tangent(start_, end_)) : 0;
  }

  double distance_at(double time) {
    find_ends();
    const double u = (time - from_) / (to_ - from_);
    const Value exact = value_at(*curve_, width_, time);
    if (width_ != 4) return length(exact - start_ - (end_ - start_) * u);
    const Quatd chord = slerp(start_, end_, u);
    const double apart = length(dot(exact, chord) < 0 ? exact + chord : exact - chord);
    return 2 * apart * (1 + 0.056 * apart * apart);
  }

  /// Of keys that are about as far off, the middle one halves the work.
  void consider(double distance, const Split& split) {
    corners_ = std::max(corners_, distance);
    const double u = (split.time - from_) / (to_ - from_);
    const double score = distance * (1 + 16 * u * (1 - u)) * (split.steps ? 2 : 1);
    if (!(score > score_)) return;
    score_ = score;
    split_ = split;
  }

  void add_span(std::size_t key) {
    if (steps_after(*curve_, key)) return add_step(key);
    if (curve_->interpolation == Interpolation::kCubic) return add_cubic(key);
    if (width_ != 4) return;
    // Within 20 degrees the decoder's slerp is as good as exact.
    const Quatd a = value_of(key);
    const Quatd b = value_of(key + 1);
    if (dot(a, b) * dot(a, b) < 0.97 * dot(a, a) * dot(b, b)) find_ends();
  }

  void add_step(std::size_t key) {
    const double time = step_time(times_, key);
    if (time <= from_ || time > to_ || value_of(key) == value_of(key + 1)) return;
    consider(std::max(distance_at(std::nextafter(time, 0.0)), distance_at(time)),
             {time, true, true});
  }

  void add_cubic(std::size_t key) {
    const double seconds = times_[key + 1] - times_[key];
    const double from = std::max((from_ - times_[key]) / seconds, 0.0);
    const double to = std::min((to_ - times_[key]) / seconds, 1.0);
    std::array<std::array<double, 4>, 4> parts{};
    for (std::size_t i = 0; i < width_; ++i) {
      parts[i] = part_of(controls_of(*curve_, key, width_, i), from, to);
    }
    std::array<Value, 4> controls;
    for (std::size_t i = 0; i < 4; ++i) {
      controls[i] = {parts[0][i], parts[1][i], parts[2][i], parts[3][i]};
    }
    find_ends();
    sag_ = std::max(sag_, width_ == 4 ? sag_of_rotation(controls) : sag_of_vector(controls));
  }

  [[nodiscard]] Value value_of(std::size_t key) const {
    std::array<double, 4> numbers{};
    std::ranges::copy(key_value(*curve_, key, width_), numbers.begin());
    return {numbers[0], numbers[1], numbers[2], numbers[3]};
  }

  const Curve* curve_;
  std::span<const double> times_;
  std::size_t width_;
  double from_;
  double to_;
  bool holds_;
  bool has_ends_ = false;
  Value start_;
  Value end_;
  /// The most that a key inside the chord is off it, and that a cubic sags between two of those.
  double corners_ = 0;
  double sag_ = 0;
  double score_ = 0;
  Split split_;
};

bool is_constant(const Curve& curve, std::size_t width) {
  for (std::size_t i = 0; i < width; ++i) {
    if (const Interval range = range_of(curve, width, i); range.high > range.low) return false;
  }
  return true;
}

Vec3d largest_of(const std::optional<Curve>& curve, Vec3d rest) {
  if (!curve) return rest;
  const auto largest = [&](std::size_t i) { return range_of(*curve, 3, i).farthest_from(0); };
  return {largest(0), largest(1), largest(2)};
}

}  // namespace

ChordBound::ChordBound(const Job& job, bool holds)
    : job_(&job), holds_(holds), deviations_(job.rig->size()) {
  const auto add = [&](const Curve& curve, std::size_t owner, std::size_t component,
                       std::size_t width) {
    if (!is_constant(curve, width)) subjects_.push_back({&curve, owner, component, width});
  };
  for (std::size_t slot = 0; slot < job.rig->size(); ++slot) {
    const auto& [translation, rotation, scale] = job.curves_of(slot);
    if (translation) add(*translation, slot, kTranslation, 3);
    if (rotation) add(*rotation, slot, kRotation, 4);
    if (scale) add(*scale, slot, kScale, 3);
    const Transformd& rest = job.rig->joints[slot].rest;
    sizes_.push_back({length(largest_of(translation, rest.translation)),
                      largest_component(largest_of(scale, rest.scale))});
  }
  for (std::size_t i = 0; i < job.clip->tracks.size(); ++i) add(job.clip->tracks[i].curve, i, 0, 1);
}

double ChordBound::joint_fraction() {
  double fraction = 0;
  for (std::size_t slot = 0; slot < deviations_.size(); ++slot) {
    const RigJoint& joint = job_->rig->joints[slot];
    const Deviation parent = joint.parent < 0 ? Deviation{} : deviations_[joint.parent];
    const auto [translation, scale] = sizes_[slot];
    Deviation& own = deviations_[slot];
    own.size = parent.size * scale;
    own.axes =
        parent.axes * scale + parent.size * (own.local[kRotation] * scale + own.local[kScale]);
    own.origin = parent.origin + parent.axes * translation + parent.size * own.local[kTranslation];
    own.local = {};
    const double metres = own.origin + own.axes * largest_component(joint.radii);
    fraction = std::max(fraction, metres / job_->budget.joints[slot].room);
  }
  return fraction;
}

ChordError ChordBound::measure(double from, double to) {
  ChordError total;
  double worst = 0;
  bool joints_deviate = false;
  for (const auto& [curve, owner, component, width] : subjects_) {
    const CurveChord chord(*curve, width, from, to, holds_);
    // Times a zero scale, infinity would be no number.
    const double error = std::min(chord.error(), 1e30);
    if (error == 0) continue;
    const bool is_track = width == 1;
    const double fraction =
        is_track ? error / job_->budget.tracks[owner].room : error * job_->lever(owner, component);
    if (is_track) {
      total.track_fraction = std::max(total.track_fraction, fraction);
    } else {
      deviations_[owner].local[component] = error;
      joints_deviate = true;
    }
    if (fraction > worst) {
      worst = fraction;
      total.split = chord.split();
    }
  }
  if (joints_deviate) total.joint_fraction = joint_fraction();
  return total;
}

}  // namespace tarsus::detail
