#pragma once

#include <optional>
#include <span>

#include "play/graph/graph_data.hpp"
#include "tarsus/anim/decoded_clip.hpp"

namespace tarsus::detail {

/// What a crowd has ready, to make the same pose with less work.
struct Shortcuts {
  /// By their places in GraphData::clips. Empty for none.
  std::span<const std::optional<DecodedClip>> decoded;
  /// Requires that the state has not changed since the update that kept them.
  const KeptWeights* kept = nullptr;
};

/// As Graph::evaluate().
void evaluate_graph(const GraphData& graph, const GraphState& state, GraphScratch& scratch,
                    const JointMask* detail, const Shortcuts& shortcuts, Pose& out) noexcept;

/// The pose of one clip or blend tree, by itself.
void evaluate_node(const GraphData& graph, const GraphState& state, const Node& node,
                   StateClock clock, GraphScratch& scratch, Pose& out) noexcept;

}  // namespace tarsus::detail
