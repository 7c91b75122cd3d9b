#include "play/graph/weight_smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/pace.hpp"
#include "tarsus/core/math.hpp"

// Smoothing a blend's parameters does not smooth its pose. The slow gaits and the idle lie close
// together, so a velocity that reverses crosses them all in a few frames. So the weights themselves
// follow their targets on a critically damped spring, as the sample smoothing of engines' blend
// spaces has them, and the pose goes straight from one gait to the other. The root does not wait
// for it, and foot IK takes up the difference.

namespace tarsus::detail {
namespace {

/// Seconds by which the pose is behind a steady change.
constexpr double kLag = 0.1;
constexpr double kFrequency = 2 / kLag;

/// Exact for any time.
class SpringStep {
 public:
  explicit SpringStep(double seconds) : seconds_(seconds), decay_(exp(-kFrequency * seconds)) {}

  void pull(Sprung& sprung, double target) const {
    // It would otherwise near the target for ever, and a clip never stop playing.
    constexpr double kSettled = 5e-4;
    const double away = sprung.value - target;
    const double drift = sprung.rate + kFrequency * away;
    const double left = (away + drift * seconds_) * decay_;
    const double rate = (sprung.rate - kFrequency * drift * seconds_) * decay_;
    const bool arrives = std::abs(left) + std::abs(rate) / kFrequency < kSettled;
    sprung = arrives ? Sprung{static_cast<float>(target)}
                     : Sprung{static_cast<float>(target + left), static_cast<float>(rate)};
  }

 private:
  double seconds_;
  double decay_;
};

/// Makes a place for each leaf that is to play. If there is none, the lightest other gives way.
void admit(const BlendWeights& target, SmoothedBlend& blend) {
  for (const auto& [point, weight] : target) {
    const auto playing = std::span(blend.leaves).first(blend.count);
    if (weight == 0 || std::ranges::find(playing, point) != playing.end()) continue;
    std::size_t place = blend.count;
    if (place < kMaxBlended) ++blend.count;
    for (std::size_t i = 0; i < playing.size() && playing.size() == kMaxBlended; ++i) {
      if (target.weight_of(playing[i]) == 0 &&
          (place == kMaxBlended || blend.weights[i].value < blend.weights[place].value))
        place = i;
    }
    if (place == kMaxBlended) continue;
    blend.leaves[place] = static_cast<std::uint8_t>(point);
    blend.weights[place] = {};
  }
}

void follow(const GraphData& graph, const Node& node, const BlendWeights& target, const Pace& pace,
            double seconds, SmoothedBlend& blend) {
  const SpringStep spring(seconds);
  const StrideWarp warp = warp_of(graph, target, pace);
  admit(target, blend);
  SmoothedBlend next{.node = node.smoothed_id,
                     .rate = blend.rate,
                     .stride = blend.stride,
                     .wanted = cast<float>(target.wanted)};
  spring.pull(next.rate, warp.rate);
  spring.pull(next.stride, warp.stride);
  for (std::size_t i = 0; i < blend.count; ++i) {
    Sprung weight = blend.weights[i];
    spring.pull(weight, target.weight_of(blend.leaves[i]));
    if (!(weight.value > 0)) continue;
    next.leaves[next.count] = blend.leaves[i];
    next.weights[next.count++] = weight;
  }
  // Foot IK eases the turn of the legs, so that is to be the target's whole turn.
  next.angle = static_cast<float>(warp.angle + mean_turn(node, target) -
                                  mean_turn(node, weights_of(node, next)));
  blend = next.count > 0 ? next : SmoothedBlend{};
}

bool has_arrived(const SmoothedBlend& blend) {
  const auto rests = [](Sprung sprung) { return sprung.rate == 0; };
  return rests(blend.rate) && rests(blend.stride) && std::ranges::all_of(blend.weights, rests);
}

const Node& node_of(const GraphData& graph, const ActiveState& active) {
  return graph.layers[active.layer].playing(active).node;
}

}  // namespace

void smooth_blends(const GraphData& graph, double seconds, GraphState& state) noexcept {
  constexpr double kLongAgo = 10;
  const auto actives = std::span(state.inner.actives).first(state.inner.active_count);
  const Pace& pace = state.inner.pace;
  const auto id_of = [&](const ActiveState& active) { return node_of(graph, active).smoothed_id; };
  const auto needs_it = [&](const Node& node) {
    return node.smoothed_id != 0 && (node.goes_many_ways || pace.drive > 0);
  };
  auto& blends = state.inner.blends;
  for (SmoothedBlend& blend : blends) {
    if (blend.node == 0) continue;
    const auto active = std::ranges::find(actives, blend.node, id_of);
    if (active == actives.end()) {
      blend = {};
    } else if (seconds > 0) {
      const Node& node = node_of(graph, *active);
      follow(graph, node, target_weights(node, state), pace, seconds, blend);
      if (!needs_it(node) && has_arrived(blend)) blend = {};
    }
  }
  for (const ActiveState& active : actives) {
    const Node& node = node_of(graph, active);
    if (seconds == 0 || !needs_it(node) ||
        std::ranges::find(blends, node.smoothed_id, &SmoothedBlend::node) != blends.end())
      continue;
    // It begins at rest, with the weights that it would have anyway.
    const auto free = std::ranges::find(blends, 0, &SmoothedBlend::node);
    if (free != blends.end())
      follow(graph, node, blend_weights(node, state), pace, kLongAgo, *free);
  }
  state.inner.is_smoothing = std::ranges::any_of(blends, &SmoothedBlend::node) ? 1 : 0;
}

BlendWeights weights_of(const Node& node, const SmoothedBlend& blend) noexcept {
  BlendWeights out;
  double total = 0;
  for (std::size_t i = 0; i < blend.count; ++i) total += blend.weights[i].value;
  for (std::size_t i = 0; i < blend.count; ++i)
    out.items[out.count++] = {blend.leaves[i], blend.weights[i].value / total};
  measure_strides(node, out);
  out.wanted = cast<double>(blend.wanted);
  out.smoothed = &blend;
  return out;
}

bool fits_graph(const GraphData& graph, const SmoothedBlend& blend) noexcept {
  if (blend.node == 0) return blend.count == 0;
  const auto is_small = [](Sprung sprung) {
    return std::abs(sprung.value) < 100 && std::abs(sprung.rate) < 1e4;
  };
  std::size_t leaves = 0;
  for (const Layer& layer : graph.layers) {
    for (const State& state : layer.states) {
      if (state.node.smoothed_id == blend.node) leaves = state.node.leaves.size();
    }
  }
  if (blend.count == 0 || blend.count > kMaxBlended) return false;
  for (std::size_t i = 0; i < blend.count; ++i) {
    if (blend.leaves[i] >= leaves || !(blend.weights[i].value > 0) || !is_small(blend.weights[i]))
      return false;
  }
  return is_small(blend.rate) && is_small(blend.stride) && is_small({blend.angle}) &&
         are_sane({length(blend.wanted)});
}

}  // namespace tarsus::detail
