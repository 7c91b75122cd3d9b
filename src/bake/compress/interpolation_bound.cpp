#include "bake/compress/interpolation_bound.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

constexpr double kShortestPiece = 0x1p-8;
/// The remainder is u (1 - u) |(u - 1/3) (u - 2/3)| / 4! times a fourth derivative. That is at most
/// this much of it on each of the two inner control points.
constexpr double kRemainderFactor = 1.0 / 324;

/// sin(fraction * angle) / sin(angle), as a series in 1 - cos(angle) (Eberly, 2011).
double slerp_weight(double fraction, double versine) {
  static constexpr auto kFactors = [] {
    std::array<double, 48> factors{};
    for (std::size_t k = 1; k < factors.size(); ++k) factors[k] = 1.0 / double(k * (2 * k + 1));
    return factors;
  }();
  double term = fraction;
  double sum = fraction;
  for (std::size_t k = 1; k < kFactors.size() && term > 1e-14; ++k) {
    term *= (double(k * k) - fraction * fraction) * kFactors[k] * versine;
    sum += term;
  }
  return sum;
}

/// The Frobenius norm, which no stretch of the matrix passes.
double norm_of_axes(const Affine& a) {
  const auto [x, y, z, t] = column_dots(a, a);
  return std::sqrt(x + y + z);
}

/// Bounds the axes of the cubic through `y` and their first three derivatives, from its
/// coefficients about the middle.
template <class Derivatives>
void bound_cubic(const std::array<Affine, 4>& y, Derivatives& out) {
  const Affine outer_sum = y[0] + y[3];
  const Affine inner_sum = y[1] + y[2];
  const Affine outer_step = y[3] - y[0];
  const Affine inner_step = y[2] - y[1];
  const double a0 = norm_of_axes(inner_sum * 9 - outer_sum) / 16;
  const double a1 = norm_of_axes(inner_step * 27 - outer_step) / 8;
  const double a2 = norm_of_axes(outer_sum - inner_sum) * 2.25;
  const double a3 = norm_of_axes(outer_step - inner_step * 3) * 4.5;
  out[0] = a0 + a1 / 2 + a2 / 4 + a3 / 8;
  out[1] = a1 + a2 + 0.75 * a3;
  out[2] = 2 * a2 + 3 * a3;
  out[3] = 6 * a3;
}

struct Peak {
  double value;
  double at;
};

/// The highest point of a Bézier cubic of numbers.
Peak peak_of(const std::array<double, 4>& c) {
  Peak peak = c[0] >= c[3] ? Peak{c[0], 0} : Peak{c[3], 1};
  if (c[1] <= peak.value && c[2] <= peak.value) return peak;
  // The root of the derivative where it falls, in the form that is stable as `a` nears 0.
  const double a = c[3] - c[0] + 3 * (c[1] - c[2]);
  const double b = c[0] - 2 * c[1] + c[2];
  const double slope = c[1] - c[0];
  const double root = std::sqrt(std::max(b * b - a * slope, 0.0));
  const double u = std::clamp(b <= 0 ? slope / (root - b + 1e-300) : -(b + root) / a, 0.0, 1.0);
  const double value = c[0] + u * (3 * slope + u * (3 * b + u * a));
  // In this order a NaN wins.
  return value <= peak.value ? peak : Peak{value, u};
}

template <class Size>
std::array<double, 2> most_and_change(Vec3d from, Vec3d to, Size size) {
  return {std::max(size(from), size(to)), size(to - from)};
}

}  // namespace

Affine InterpolationBound::Path::at(double fraction) const {
  if (fraction == 0) return Affine::from(from);
  if (fraction == 1) return Affine::from(to);
  return Affine::from(Transformd{from.translation + (to.translation - from.translation) * fraction,
                                 from.rotation * slerp_weight(1 - fraction, versine) +
                                     to.rotation * slerp_weight(fraction, versine),
                                 from.scale + (to.scale - from.scale) * fraction});
}

InterpolationBound::InterpolationBound(const Job& job)
    : job_(&job), locals_(job.rig->size()), enclosures_(job.rig->size() + 1) {
  Enclosure& space = enclosures_.back();
  space.source.fill(kIdentityAffine);
  space.decoded.fill(kIdentityAffine);
  space.source_axes[0] = 1;
}

InterpolationBound::Local InterpolationBound::make_local(const RowGap& gap, std::size_t slot) {
  const auto make_path = [](Transformd from, Transformd to) {
    const double cosine = dot(from.rotation, to.rotation);
    if (cosine < 0) to.rotation = -to.rotation;
    return Path{from, to, std::max(1 - std::abs(cosine), 0.0)};
  };
  Local local{make_path(gap.source_from[slot], gap.source_to[slot]),
              make_path(gap.decoded_from[slot], gap.decoded_to[slot])};
  const auto& [s0, s1, source_versine] = local.source;
  const auto& [d0, d1, decoded_versine] = local.decoded;

  // An angular velocity is 2 f(w) (x, y, z) of the quaternion from start to end, where
  // f = acos(w) / sqrt(1 - w²) is at most 1 + 0.571 (1 - w), and changes no faster than w.
  const Quatd exact = conjugate(s0.rotation) * s1.rotation;
  const Quatd miss = conjugate(d0.rotation) * d1.rotation - exact;
  const double versine = std::max(source_versine, decoded_versine);
  const double sine = std::sqrt(versine * (2 - versine));
  const double stretch = 1 + 0.571 * versine;
  local.speed = 2 * stretch * sine;
  const double drift = 2 * (stretch * length(miss.xyz()) + sine * std::abs(miss.w));
  const Quatd start = dot(s0.rotation, d0.rotation) < 0 ? -d0.rotation : d0.rotation;
  local.rotation_error = {2 * length(start - s0.rotation) + drift, drift};

  const auto norm = [](Vec3d v) { return length(v); };
  local.scale_error = most_and_change(d0.scale - s0.scale, d1.scale - s1.scale, largest_component);
  local.scale = most_and_change(s0.scale, s1.scale, largest_component);
  for (std::size_t i = 0; i < 2; ++i) local.scale[i] += local.scale_error[i];
  local.translation = most_and_change(d0.translation, d1.translation, norm);
  local.translation_error =
      most_and_change(d0.translation - s0.translation, d1.translation - s1.translation, norm);
  return local;
}

/// With S and E the parent's source and error, and s and d the joint's source and decoded local
/// matrices, the joint has S s and E d + S (d - s). What the parent's cubics leave out is carried
/// along; what the cubics times the local matrices add is bounded by its fourth derivative.
void InterpolationBound::bound_rest(const Local& local, double length, const Enclosure& parent,
                                    Enclosure& own) {
  const double speed = local.speed * length;
  const Derivatives spin{1, speed, speed * speed, speed * speed * speed,
                         speed * speed * speed * speed};
  // The derivatives of a function times a straight line.
  const auto times = [&](const Derivatives& f, const std::array<double, 2>& line) {
    Derivatives product{f[0] * line[0]};
    for (std::size_t k = 1; k <= kNodes; ++k) {
      product[k] = f[k] * line[0] + double(k) * f[k - 1] * line[1] * length;
    }
    return product;
  };
  const auto fourth = [](const Derivatives& a, const Derivatives& b) {
    return a[0] * b[4] + 4 * (a[1] * b[3] + a[3] * b[1]) + 6 * a[2] * b[2] + a[4] * b[0];
  };
  const auto fourth_with_line = [&](const Derivatives& a, const std::array<double, 2>& line) {
    return a[4] * line[0] + 4 * a[3] * line[1] * length;
  };
  const Derivatives matrix = times(spin, local.scale);
  own.source_axes[4] = fourth(parent.source_axes, matrix);
  own.error_axes[4] =
      fourth(parent.error_axes, matrix) +
      fourth(parent.source_axes, times(times(spin, local.rotation_error), local.scale)) +
      fourth(parent.source_axes, times(spin, local.scale_error));
  own.error_origin = parent.error_origin + fourth_with_line(parent.error_axes, local.translation) +
                     fourth_with_line(parent.source_axes, local.translation_error);
}

InterpolationBound::Outcome InterpolationBound::enclose(std::size_t slot, double from,
                                                        double length, GapError& worst) {
  const std::vector<RigJoint>& joints = job_->rig->joints;
  const RigJoint& joint = joints[slot];
  const Enclosure& parent = joint.parent < 0 ? enclosures_.back() : enclosures_[joint.parent];
  const Local& local = locals_[slot];
  Enclosure& own = enclosures_[slot];

  std::array<Affine, kNodes> errors;
  for (std::size_t i = 0; i < kNodes; ++i) {
    const double fraction = from + length * (double(i) / (kNodes - 1));
    own.source[i] = parent.source[i] * local.source.at(fraction);
    own.decoded[i] = parent.decoded[i] * local.decoded.at(fraction);
    errors[i] = own.decoded[i] - own.source[i];
  }
  bound_rest(local, length, parent, own);
  if (slot + 1 < joints.size() && joints[slot + 1].parent == static_cast<int>(slot)) {
    bound_cubic(own.source, own.source_axes);
    bound_cubic(errors, own.error_axes);
  }

  const auto ball = [&](const Affine& error) { return std::sqrt(joint.squared_error(error)); };
  const auto control = [&](std::size_t a, std::size_t b, std::size_t c, std::size_t d) {
    return errors[a] * (-5.0 / 6) + errors[b] * 3 + errors[c] * -1.5 + errors[d] * (1.0 / 3);
  };
  const double rest =
      kRemainderFactor * (own.error_origin + own.error_axes[4] * largest_component(joint.radii));
  const Peak peak = peak_of({ball(errors[0]), ball(control(0, 1, 2, 3)) + rest,
                             ball(control(3, 2, 1, 0)) + rest, ball(errors[3])});

  const Allowance& allowance = job_->budget.joints[slot];
  const double limit = allowance.room * room_fraction_ * (1 - reserve_);
  if (!(peak.value <= limit)) {
    const auto is_within = [&](const Affine& error) { return ball(error) <= limit; };
    return std::ranges::all_of(errors, is_within) ? Outcome::kUnsettled : Outcome::kFails;
  }
  const double metres = peak.value + allowance.bound - allowance.room * room_fraction_;
  if (metres > worst.metres) worst = {metres, slot, from + length * peak.at};
  return Outcome::kHolds;
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the piece.
bool InterpolationBound::holds_on(double from, double length) {
  GapError worst = error_;
  unsettled_.clear();
  for (std::size_t slot = 0; slot < locals_.size(); ++slot) {
    const Outcome outcome = enclose(slot, from, length, worst);
    if (outcome == Outcome::kFails) failures_.push_back(slot);
    if (outcome == Outcome::kUnsettled) unsettled_.push_back(slot);
  }
  if (failures_.empty() && length <= kShortestPiece) failures_ = unsettled_;
  if (!failures_.empty()) return false;
  if (!unsettled_.empty())
    return holds_on(from, length / 2) && holds_on(from + length / 2, length / 2);
  error_ = worst;
  return true;
}

bool InterpolationBound::holds(const RowGap& gap) {
  room_fraction_ = gap.room_fraction;
  reserve_ = gap.reserve;
  error_ = {};
  failures_.clear();
  for (std::size_t slot = 0; slot < locals_.size(); ++slot) locals_[slot] = make_local(gap, slot);
  return holds_on(0, 1);
}

}  // namespace tarsus::detail
