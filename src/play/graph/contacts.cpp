#include <algorithm>
#include <cmath>

#include "play/graph/slots.hpp"

// The foot contacts of a blend, by a weighted vote of its clips.

namespace tarsus {

void Graph::contacts(const GraphState& state, std::span<const int> joints,
                     std::span<float> out) const noexcept {
  // A foot that stands throughout one clip says little about when it steps in a blend with another.
  constexpr double kStandingWeight = 0.02;
  constexpr std::size_t kAtOnce = 2 * kMaxPlantedLegs;
  for (std::size_t first = 0; first < joints.size(); first += kAtOnce) {
    const std::span<const int> some =
        joints.subspan(first, std::min(kAtOnce, joints.size() - first));
    std::array<double, kAtOnce> sums{};
    std::array<double, kAtOnce> votes{};
    const auto vote = [&](const detail::Leaf& leaf, double time, double weight) {
      for (std::size_t i = 0; i < some.size(); ++i) {
        const int joint =
            leaf.mirrored ? static_cast<int>(data_->mirror->partner(some[i])) : some[i];
        const double depth = detail::contact_depth(leaf.range, joint, time) / leaf.speed;
        const double vote_weight =
            depth > 0 && std::isinf(depth) ? weight * kStandingWeight : weight;
        sums[i] +=
            vote_weight * std::clamp(depth, -detail::kContactHorizon, detail::kContactHorizon);
        votes[i] += vote_weight;
      }
    };
    detail::for_each_on_legs(*data_, state, [&](const detail::Playing& playing) {
      for (const auto& [point, weight] : detail::blend_weights(*playing.node, state)) {
        const detail::Leaf& leaf = playing.node->leaves[point];
        vote(leaf, detail::time_of(leaf, playing.clock), weight * playing.weight);
      }
    });
    for (std::size_t i = 0; i < some.size(); ++i) {
      out[first + i] =
          static_cast<float>(votes[i] > 0 ? sums[i] / votes[i] : -detail::kContactHorizon);
    }
  }
}

}  // namespace tarsus
