#pragma once

#include <bitset>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "play/clip_range.hpp"
#include "play/graph/blend_space.hpp"
#include "play/graph/condition.hpp"
#include "play/look.hpp"
#include "tarsus/anim/joint_weights.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/core/vec3.hpp"
#include "tarsus/play/graph.hpp"

// A graph after its checks, with indices in place of names.

namespace tarsus::detail {

inline constexpr int kNoParameter = -1;
/// States and transitions in one layer: their indices are bytes.
inline constexpr std::size_t kMaxInLayer = 250;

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

struct Node {
  std::string name;
  std::vector<Leaf> leaves;
  BlendSpace space;
  std::array<int, 2> axes{kNoParameter, kNoParameter};
  int speed = kNoParameter;
  Wrap wrap = Wrap::kLoop;
  bool root_motion = true;
};

struct Transition {
  std::bitset<kMaxInLayer> from;
  std::uint8_t to = 0;
  Condition condition;
  float seconds = 0;
  bool inertial = false;
  bool sync = false;
  bool interruptible = true;
};

struct Layer {
  std::vector<Node> nodes;
  std::vector<std::string> state_names;
  std::vector<Transition> transitions;
  std::optional<JointWeights> mask;
  float weight = 1;
  int weight_by = kNoParameter;
  bool additive = false;
};

struct GraphData {
  Archive archive;
  /// The additive pose that changes nothing.
  Pose no_change;
  std::vector<int> roots;
  std::vector<GraphParameter> parameters;
  std::vector<Layer> layers;
  int yaw_rate = kNoParameter;
  std::optional<Mirror> mirror;
  std::vector<std::string> track_names;
  std::optional<FootPlanter> planter;
  std::optional<LookAt> look;
  /// Tells this graph's states from another's.
  std::uint32_t fingerprint = 0;
};

struct GraphAccess {
  static const GraphData& data(const Graph& graph) noexcept { return *graph.data_; }
  static std::array<Pose, 3>& poses(GraphScratch& scratch) noexcept { return scratch.poses_; }
  static std::span<float> tracks(GraphScratch& scratch) noexcept { return scratch.tracks_; }
};

[[nodiscard]] inline float value_of(const GraphState& state, int parameter,
                                    float otherwise) noexcept {
  return parameter == kNoParameter ? otherwise : state.inner.parameters[parameter][0];
}

[[nodiscard]] inline BlendWeights blend_weights(const Node& node,
                                                const GraphState& state) noexcept {
  return node.space.weights_at(
      {value_of(state, node.axes[0], 0), value_of(state, node.axes[1], 0)});
}

/// The step that a mirrored clip takes. Requires a graph with a mirror.
[[nodiscard]] inline Placement reflected_step(const GraphData& graph,
                                              const Placement& step) noexcept {
  const Vec3d normal = normalized(cast<double>(graph.mirror->normal()) * Vec3d{1, 0, 1});
  return {step.position - normal * (2 * dot(step.position, normal)), -step.heading};
}

/// A layer's active states, from the oldest to the current. `State` is GraphState, const or not.
template <class State>
[[nodiscard]] auto active_states(State& state, std::size_t layer) noexcept {
  const auto all = std::span(state.inner.actives).first(state.inner.active_count);
  std::size_t first = 0;
  while (all[first].layer != layer) ++first;
  std::size_t end = first + 1;
  while (end < all.size() && all[end].layer == layer) ++end;
  return all.subspan(first, end - first);
}

// For states that come back as bytes.

template <class State>
[[nodiscard]] Result<State> from_plain_bytes(Bytes bytes) {
  if (bytes.size() != sizeof(State)) {
    return failure(ErrorCode::kBadInput, "the saved state has " + std::to_string(bytes.size()) +
                                             " bytes, but should have " +
                                             std::to_string(sizeof(State)));
  }
  State state;
  std::memcpy(static_cast<void*>(&state), bytes.data(), sizeof(State));
  return state;
}

/// Whether each is small enough that a clock can still tell half a stride more, and so not NaN.
[[nodiscard]] inline bool are_sane(std::initializer_list<double> numbers) noexcept {
  for (const double number : numbers) {
    if (!(std::abs(number) < 1e14)) return false;
  }
  return true;
}

[[nodiscard]] inline tl::unexpected<Error> damaged_state() {
  return failure(ErrorCode::kBadInput, "the saved state is damaged");
}

}  // namespace tarsus::detail
