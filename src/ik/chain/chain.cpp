#include "tarsus/ik/chain.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <string>
#include <utility>

#include "ik/chain/chain_data.hpp"
#include "tarsus/core/random.hpp"

// Forward kinematics of a serial chain, and the choice of IK solver: the closed form where there is
// one, or else damped least squares with random restarts from a fixed seed.

namespace tarsus {
namespace detail {

ChainFrame chain_forward(const ChainData& chain, std::span<const double> values,
                         JointLine* lines) noexcept {
  ChainFrame frame;
  for (const ChainSegment& segment : chain.segments) {
    frame = frame * segment.origin;
    const double amount = segment.multiplier * values[segment.value] + segment.offset;
    const Vec3d x = frame.rotation.column(0);
    const Vec3d y = frame.rotation.column(1);
    const Vec3d z = frame.rotation.column(2);
    if (lines != nullptr) {
      *lines++ = {{frame.position.x, frame.position.y, frame.position.z}, {z.x, z.y, z.z}};
    }
    if (segment.slides) {
      frame.position += z * amount;
    } else {
      const auto [s, c] = sin_cos(amount);
      frame.rotation = Mat3d::from_columns(x * c + y * s, y * c - x * s, z);
    }
  }
  return frame * chain.tip;
}

double wrap_into(double angle, double near, JointRange range) noexcept {
  const double nearest = wrap_near(angle, std::clamp(near, range.lower, range.upper));
  const double other = nearest + (nearest < range.lower ? 2 * kPi : -2 * kPi);
  const double nearest_within = std::clamp(nearest, range.lower, range.upper);
  const double other_within = std::clamp(other, range.lower, range.upper);
  return std::abs(nearest - nearest_within) <= std::abs(other - other_within) ? nearest_within
                                                                              : other_within;
}

}  // namespace detail

namespace {

using detail::ChainData;
using detail::ChainFrame;
using detail::OnStall;

/// Room for a range of each value. A union, so that only those in use are written.
union ChainBounds {
  ChainBounds() noexcept {}  // NOLINT(modernize-use-equals-default)
  std::array<JointRange, kMaxChainJoints> ranges;
};

/// A rotation that takes z to the unit vector `axis`, exactly if that is along a coordinate axis.
Mat3d frame_around(Vec3d axis) {
  const Vec3d x = normalized(cross(std::abs(axis.y) < 0.9 ? Vec3d{0, 1, 0} : Vec3d{1, 0, 0}, axis));
  return Mat3d::from_columns(x, cross(axis, x), axis);
}

const char* chain_joint_fault(const ChainJoint& joint, std::size_t values) {
  if (!std::isfinite(length(joint.origin.translation) + length(joint.origin.rotation) +
                     length(joint.axis) + joint.multiplier + joint.offset)) {
    return "has a number that is not finite";
  }
  if (joint.kind == JointKind::kFixed) return nullptr;
  if (length(joint.axis) < 1e-9) return "has an axis of zero length";
  return joint.value < values ? nullptr : "names a value that has no range";
}

void clamp_values(std::span<const JointRange> ranges, std::span<double> values) {
  assert(values.size() == ranges.size());
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    values[i] =
        std::clamp(std::isfinite(values[i]) ? values[i] : 0, ranges[i].lower, ranges[i].upper);
  }
}

bool is_finite_target(const ChainTarget& target) {
  return std::isfinite(length(target.position) + length(target.rotation.value_or(Quatd{})));
}

constexpr ChainFit kNoFit{false, std::numeric_limits<double>::infinity(), 0};

ChainFit position_fit(const ChainData& chain, Vec3d target, std::span<const double> values,
                      double tolerance) {
  const double distance = length(target - chain_forward(chain, values).position);
  return {distance <= tolerance, distance, 0};
}

ChainFit solve_in_closed_form(const ChainData& chain, std::span<const JointRange> ranges,
                              const ChainTarget& target, double tolerance,
                              std::span<double> values) {
  auto branches = three_hinge_branches(*chain.three_hinges, target.position, ranges, values);
  ChainFit best = kNoFit;
  // First as they are; then polished, which mends skewed axes and slides along limits.
  for (const bool polish : {false, true}) {
    for (std::array<double, 3>& branch : branches) {
      ChainFit fit = position_fit(chain, target.position, branch, tolerance);
      if (polish || (!chain.three_hinges->exact && fit.distance < 0.01 * chain.size)) {
        fit = descend(chain, target, ranges, tolerance, OnStall::kFindClosest, branch).fit;
      }
      if (fit.reached || fit.distance < best.distance - tolerance) {
        best = fit;
        std::ranges::copy(branch, values.begin());
      }
      if (fit.reached) return fit;
    }
  }
  return best;
}

void randomize(std::span<const JointRange> ranges, detail::Random& random,
               std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [lower, upper] = ranges[i];
    const double middle = std::clamp(0.0, lower, upper);
    values[i] = std::isfinite(upper - lower)
                    ? random.between(lower, upper)
                    : std::clamp(middle + random.between(-kPi, kPi), lower, upper);
  }
}

ChainFit solve_with_restarts(const ChainData& chain, std::span<const JointRange> ranges,
                             const ChainTarget& target, const ChainOptions& options,
                             std::span<double> values) {
  // A hinge with a whole turn of range goes round instead of stopping at a limit.
  ChainBounds room;
  const std::span<JointRange> bounds(room.ranges.data(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const JointRange range = ranges[i];
    bounds[i] = chain.periodic[i] && range.upper - range.lower >= 2 * kPi ? JointRange{} : range;
  }

  detail::ChainValues trial_storage;
  detail::ChainValues best_storage;
  const std::span<double> trial(trial_storage.data(), values.size());
  const std::span<double> best(best_storage.data(), values.size());
  std::ranges::copy(values, best.begin());
  detail::Descent found = descend(chain, target, bounds, options.tolerance, OnStall::kGiveUp, best);
  detail::Random random;
  for (int restart = 0; restart < options.restarts && !found.fit.reached; ++restart) {
    randomize(ranges, random, trial);
    const detail::Descent other =
        descend(chain, target, bounds, options.tolerance, OnStall::kGiveUp, trial);
    if (other.fit.reached || other.cost < 0.999 * found.cost) {
      found = other;
      std::ranges::copy(trial, best.begin());
    }
  }
  if (!found.fit.reached) {
    found = descend(chain, target, bounds, options.tolerance, OnStall::kFindClosest, best);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = chain.periodic[i] ? detail::wrap_into(best[i], values[i], ranges[i]) : best[i];
  }
  return found.fit;
}

}  // namespace

Chain::Chain(std::shared_ptr<const ChainData> data) noexcept : data_(std::move(data)) {}

Result<Chain> Chain::create(std::span<const ChainJoint> joints,
                            std::span<const JointRange> ranges) {
  // make_shared would bring the stack unwinder into firmware.
  auto chain = std::make_unique<ChainData>();
  chain->ranges.assign(ranges.begin(), ranges.end());
  chain->periodic.assign(ranges.size(), true);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i].lower <= ranges[i].upper && !std::isnan(ranges[i].upper - ranges[i].lower)) {
      continue;
    }
    return failure(ErrorCode::kInvalidArgument, "range " + std::to_string(i) + " is empty");
  }

  chain->segments.reserve(ranges.size());
  double size = 0;
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const ChainJoint& joint = joints[i];
    if (const char* fault = chain_joint_fault(joint, ranges.size())) {
      return failure(ErrorCode::kInvalidArgument, "joint " + std::to_string(i) + " " + fault);
    }
    if (!chain->segments.empty()) size += length(joint.origin.translation);
    chain->tip =
        chain->tip * ChainFrame{to_matrix(joint.origin.rotation), joint.origin.translation};
    if (joint.kind == JointKind::kFixed) continue;

    const bool slides = joint.kind == JointKind::kPrismatic;
    const Mat3d around = frame_around(normalized(joint.axis));
    chain->segments.push_back(
        {chain->tip * ChainFrame{around}, slides, joint.value, joint.multiplier, joint.offset});
    chain->tip = {transposed(around)};
    if (slides || joint.multiplier != std::floor(joint.multiplier)) {
      chain->periodic[joint.value] = false;
    }
  }
  if (std::max(chain->segments.size(), ranges.size()) > kMaxChainJoints) {
    return failure(ErrorCode::kLimit, "a chain may have at most " +
                                          std::to_string(kMaxChainJoints) + " moving joints");
  }
  chain->size = size > 1e-9 ? size : 1;
  chain->three_hinges = recognise_three_hinges(*chain);
  return Chain(std::move(chain));
}

std::span<const JointRange> Chain::ranges() const noexcept {
  static constexpr std::array<JointRange, kMaxChainJoints> kNoLimits{};
  return has_limits_ ? std::span(data_->ranges) : std::span(kNoLimits).first(data_->ranges.size());
}

Chain Chain::without_limits() const {
  Chain chain = *this;
  chain.has_limits_ = false;
  return chain;
}

bool Chain::has_closed_form() const noexcept { return data_->three_hinges.has_value(); }

Transformd Chain::tip(std::span<const double> values) const noexcept {
  assert(values.size() == data_->ranges.size());
  const ChainFrame frame = chain_forward(*data_, values);
  return {frame.position, Quatd::from_matrix(frame.rotation)};
}

ChainFit Chain::solve(const ChainTarget& target, std::span<double> values,
                      const ChainOptions& options) const noexcept {
  clamp_values(ranges(), values);
  if (!is_finite_target(target)) return kNoFit;
  return options.closed_form && has_closed_form() && !target.rotation
             ? solve_in_closed_form(*data_, ranges(), target, options.tolerance, values)
             : solve_with_restarts(*data_, ranges(), target, options, values);
}

ChainFit Chain::follow(const ChainTarget& target, std::span<double> values, double max_step,
                       double tolerance) const noexcept {
  const ChainData& chain = *data_;
  const std::span<const JointRange> limits = ranges();
  clamp_values(limits, values);
  if (!is_finite_target(target) || !(max_step >= 0)) return kNoFit;
  ChainBounds room;
  const std::span<JointRange> bounds(room.ranges.data(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    bounds[i] = {std::max(limits[i].lower, values[i] - max_step),
                 std::min(limits[i].upper, values[i] + max_step)};
  }
  if (has_closed_form() && !target.rotation) {
    if (follow_three_hinges(*chain.three_hinges, target.position, bounds, values)) return {true};
    const ChainFit fit = position_fit(chain, target.position, values, tolerance);
    if (fit.reached || chain.three_hinges->exact || fit.distance > 0.01 * chain.size) return fit;

    // Axes that are a little skew leave a little error. Mending it must not straighten the knee
    // past the other branch.
    const detail::ThreeHinges& leg = *chain.three_hinges;
    const double bend = detail::wrap_near(leg.bend_at_zero + leg.bend_sign * values[2], 0);
    const double slack = 0.9 * std::min(std::abs(bend), kPi - std::abs(bend));
    bounds[2] = {std::max(bounds[2].lower, values[2] - slack),
                 std::min(bounds[2].upper, values[2] + slack)};
  }
  return descend(chain, target, bounds, tolerance, OnStall::kFindClosest, values).fit;
}

}  // namespace tarsus
