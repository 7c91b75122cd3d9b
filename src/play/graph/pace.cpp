#include "play/graph/pace.hpp"

#include <algorithm>
#include <cmath>

#include "play/easing.hpp"
#include "play/graph/slots.hpp"

// Stride warping and orientation warping, as engines call them: a difference in speed is shared
// between the cadence and the length of the stride, each by its square root, and a difference in
// direction turns the legs. Here the velocity is measured, and needs no parameter.

namespace tarsus::detail {
namespace {

// Seconds.
/// Of each of two passes, which hide the steps of a game's physics.
constexpr double kVelocityHalfLife = 0.03;
constexpr double kTakeOverTime = 0.1;
constexpr double kHandBackTime = 0.3;
constexpr double kStairsTime = 0.25;
constexpr double kStepHalfLife = 0.06;
constexpr double kStartTime = 0.2;
constexpr double kSeamTime = 0.3;

/// A longer stride is a lunge.
constexpr double kLongestStride = 1.2;
constexpr double kShortestOnStairs = 0.2;
constexpr double kLongestOnStairs = 2.2;
constexpr double kFastestRate = 8;

Vec3 asked_velocity(const GraphData& graph, const GraphState& state) {
  Vec3d sum;
  for_each_on_legs(graph, state, [&](const Playing& playing) {
    sum += asked_weights(*playing.node, state).wanted * (playing.weight * playing.speed);
  });
  return length(sum) < 1e6 ? cast<float>(sum) : Vec3{};
}

float ramped(float weight, double change) {
  return static_cast<float>(std::clamp(weight + change, 0.0, 1.0));
}

/// Keeps the limit on the steps' weight one update ahead of that weight, so that it holds back only
/// a sudden rise.
void ease_start(const GraphData& graph, double seconds, GraphState& state) {
  double stepping = -1;
  for (const ActiveState& active : active_states(state, 0)) {
    const Node& node = graph.layers[0].playing(active).node;
    if (node.has_starts) stepping = std::max(stepping, full_stepping(node, state));
  }
  Pace& pace = state.inner.pace;
  const bool has_idle = stepping >= 0 && stepping < 1;
  if (!has_idle && pace.start_left == 0) return;
  double left = pace.start_left / kWholeStart;
  // The inverse of most_stepping().
  if (has_idle)
    left = std::max(left,
                    stepping < 0.5 ? 1 - std::sqrt(stepping / 2) : std::sqrt((1 - stepping) / 2));
  left -= seconds / kStartTime;
  pace.start_left =
      static_cast<std::uint16_t>(std::clamp(left * kWholeStart, 0.0, kWholeStart - 1));
}

void follow_velocity_and_stairs(const GraphData& graph, double seconds, GraphState& state) {
  Pace& pace = state.inner.pace;
  if (pace.is_driven != 0 && pace.drive == 0) {
    pace.half_smooth_velocity = pace.smooth_velocity = asked_velocity(graph, state);
    pace.drive = 1;
  }
  pace.drive = ramped(pace.drive, seconds / (pace.is_driven != 0 ? kTakeOverTime : -kHandBackTime));
  const auto fraction = static_cast<float>(damped_fraction(seconds, kVelocityHalfLife));
  pace.half_smooth_velocity = lerp(pace.half_smooth_velocity, pace.velocity, fraction);
  pace.smooth_velocity = lerp(pace.smooth_velocity, pace.half_smooth_velocity, fraction);
  // It would otherwise near 0 for ever, and keep its direction.
  if (pace.velocity == Vec3{} && length(pace.smooth_velocity) < 1e-5 * graph.size)
    pace.half_smooth_velocity = pace.smooth_velocity = {};

  if (pace.step_length > 0) {
    const double part = pace.stairs > 0 ? damped_fraction(seconds, kStepHalfLife) : 1;
    pace.smooth_step += static_cast<float>((pace.step_length - pace.smooth_step) * part);
  }
  pace.stairs = ramped(pace.stairs, seconds / (pace.step_length > 0 ? kStairsTime : -kStairsTime));
}

/// Whether the blend is to go so far against its own direction that it plays backwards.
bool is_reversed(const BlendWeights& weights, const Pace& pace) {
  // The squared cosines of 100 and 110 degrees. The gap keeps it from flipping to and fro.
  const double limit = pace.is_reversed != 0 ? 0.03 : 0.117;
  const double along = dot(weights.natural, weights.wanted);
  return along < 0 && along * along > limit * dot(weights.natural, weights.natural) *
                                          dot(weights.wanted, weights.wanted);
}

}  // namespace

void smooth_pace(const GraphData& graph, double seconds, GraphState& state) noexcept {
  if (seconds > 0) ease_start(graph, seconds, state);
  const Pace& pace = state.inner.pace;
  if (pace.is_driven != 0 || pace.drive > 0 || pace.step_length > 0 || pace.stairs > 0)
    follow_velocity_and_stairs(graph, seconds, state);
}

void choose_way(const Node& node, const BlendWeights& weights, double seconds,
                Pace& pace) noexcept {
  pace.is_reversed = is_reversed(weights, pace) ? 1 : 0;
  if (node.facing == Vec3d{}) return;
  // The cosines of 110 and 100 degrees. The gap keeps it from flipping to and fro.
  const double limit = pace.backness < kWholeBackness / 2 ? -0.34 : -0.17;
  const bool goes_back = dot(weights.wanted, node.facing) < limit * length(weights.wanted);
  // With no steps to show, there is nothing to ease.
  const double change =
      weights.stepping > 0 ? std::ceil(kWholeBackness * seconds / kSeamTime) : kWholeBackness;
  const double next =
      std::clamp(pace.backness + (goes_back ? change : -change), 0.0, kWholeBackness);
  pace.backness = static_cast<std::uint8_t>(next) & 127U;
}

StrideWarp warp_of(const GraphData& graph, const BlendWeights& weights, const Pace& pace) noexcept {
  if (const SmoothedBlend* const blend = weights.smoothed; blend != nullptr)
    return {blend->rate.value, blend->stride.value, blend->angle};
  const Vec3d gap = weights.wanted - weights.natural;
  const double squared = dot(weights.natural, weights.natural);
  if ((dot(gap, gap) <= 1e-12 * squared && pace.stairs == 0) || weights.stepping == 0 ||
      squared == 0)
    return {};

  const double ratio = std::sqrt(dot(weights.wanted, weights.wanted) / squared);
  double stride = 1;
  // Without foot IK nothing would change the length of a stride.
  if (graph.planter) {
    stride = std::min(std::sqrt(ratio), kLongestStride);
    const double fitted = 2 * pace.smooth_step * weights.cadence / std::sqrt(squared);
    const double longest = std::min(kLongestStride / weights.stepping, kLongestOnStairs);
    stride += smoothstep(pace.stairs) * (std::clamp(fitted, kShortestOnStairs, longest) - stride);
  }
  if (ratio == 0) return {0, stride};
  const double rate = std::min(ratio / stride, kFastestRate);
  const double sign = is_reversed(weights, pace) ? -1 : 1;
  const Vec3d from = weights.natural * sign;
  return {rate * sign, stride, atan2(cross(from, weights.wanted).y, dot(from, weights.wanted))};
}

}  // namespace tarsus::detail
