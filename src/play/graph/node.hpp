#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "play/clip_range.hpp"
#include "play/graph/blend_space.hpp"
#include "tarsus/play/graph_state.hpp"

// What one state plays: a clip, or a blend tree of clips.

namespace tarsus::detail {

inline constexpr int kNoParameter = -1;

/// A clip as one state plays it. Its *distance* is how many of the clip's seconds it has played.
struct Leaf {
  ClipRange range;
  double speed = 1;
  bool reversed = false;
  bool mirrored = false;
  /// Whether it follows the state's phase instead of its seconds.
  bool is_synced = false;
  /// Sync markers: the distance at each half of a phase, through one lap and back to the first.
  std::vector<double> sync_markers;
  /// Those inside the range, in order.
  std::vector<Event> events;
  /// What turns the last pose of a loop into the first.
  std::optional<Pose> loop_correction;
  /// For each of the clip's float tracks, its place among the graph's.
  std::vector<std::size_t> track_places;

  [[nodiscard]] double position(double distance) const noexcept {
    return reversed ? range.length - distance : distance;
  }
};

/// One blend space of a tree.
struct Branch {
  BlendSpace space;
  std::array<int, 2> axes{kNoParameter, kNoParameter};
  /// What lies at each point: a leaf, or -1 less a branch.
  std::vector<int> children;
};

struct Node {
  std::vector<Leaf> leaves;
  /// The root of the tree is last. Empty without a blend.
  std::vector<Branch> branches;
  int speed = kNoParameter;
  Wrap wrap = Wrap::kLoop;
  bool root_motion = true;
};

[[nodiscard]] inline float value_of(const GraphState& state, int parameter,
                                    float otherwise) noexcept {
  return parameter == kNoParameter ? otherwise : state.inner.parameters[parameter][0];
}

/// The leaves that play, each with its weight.
[[nodiscard]] BlendWeights blend_weights(const Node& node, const GraphState& state) noexcept;

}  // namespace tarsus::detail
