#include "play/graph/node.hpp"

namespace tarsus::detail {
namespace {

void add_leaves(const Node& node, const Branch& branch, const GraphState& state, double weight,
                BlendWeights& out) {
  for (const auto& [point, part] : branch.space.weights_at(
           {value_of(state, branch.axes[0], 0), value_of(state, branch.axes[1], 0)})) {
    const int child = branch.children[point];
    if (child < 0) {
      add_leaves(node, node.branches[-1 - child], state, weight * part, out);
    } else {
      out.items[out.count++] = {static_cast<std::size_t>(child), weight * part};
    }
  }
}

}  // namespace

BlendWeights blend_weights(const Node& node, const GraphState& state) noexcept {
  BlendWeights weights;
  if (!node.branches.empty()) {
    add_leaves(node, node.branches.back(), state, 1, weights);
  } else if (!node.leaves.empty()) {
    weights.items[weights.count++] = {0, 1};
  }
  return weights;
}

}  // namespace tarsus::detail
