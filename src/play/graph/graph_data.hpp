#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "play/graph/condition.hpp"
#include "play/graph/node.hpp"
#include "play/stages/look.hpp"
#include "tarsus/anim/joint_weights.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/play/graph.hpp"

// A graph after its checks, with indices in place of names.

namespace tarsus::detail {

/// States and transitions in one layer: their indices are bytes.
inline constexpr std::size_t kMaxInLayer = 250;
inline constexpr std::size_t kMaxWindows = 64;
/// The layout of a GraphState. The first had a count of at most 12 where this lies.
inline constexpr std::uint8_t kStateVersion = 0x82;

/// An event with a duration, by the two that open and close it.
struct EventWindow {
  Event opens;
  Event closes;
};

/// The times of one leaf's clip in which a window is open. Either may be infinite.
struct WindowSpan {
  std::size_t leaf = 0;
  std::uint64_t bit = 0;
  double begin = 0;
  double end = 0;
};

struct MotionLibrary;

struct State {
  Node node;
  std::vector<WindowSpan> windows;
  /// The sub-state machines that it is in, outermost first.
  std::vector<std::size_t> machines;
  /// Those that leave it, in the order in which they are tried.
  struct Exit {
    std::uint8_t transition = 0;
    /// Whose `time` its condition reads: a place in `machines`, or -1 for the state's.
    int depth = -1;
  };
  std::vector<Exit> exits;
  std::string place;
  /// For motion matching. A *take* is a clip of the library, followed by its mirror image if those
  /// are matched; `node` plays only until the first search.
  std::shared_ptr<const MotionLibrary> library;
  std::vector<State> takes;
};

/// A sub-state machine, by its states among its layer's.
struct Machine {
  std::string name;
  std::size_t first = 0;
  std::size_t end = 0;
};

struct Transition {
  std::uint8_t to = 0;
  Condition condition;
  Entrance entrance;
  bool interruptible = true;
  /// A bit for each trigger that the condition reads.
  std::uint32_t triggers = 0;
  std::string when;
  std::string place;
};

/// Some of the joints.
struct LayerMask {
  JointWeights weights;
  /// For blending in model space: those whose parents are outside it. Parents first.
  std::vector<int> tops;
};

struct Layer {
  std::string name;
  std::vector<State> states;
  std::vector<std::string> state_names;
  std::vector<Machine> machines;
  std::vector<Transition> transitions;
  std::optional<LayerMask> mask;
  float weight = 1;
  int weight_by = kNoParameter;
  bool additive = false;

  /// The state, or the take of it that plays.
  [[nodiscard]] const State& playing(const ActiveState& active) const noexcept {
    const State& state = states[active.state];
    return active.take == 0 ? state : state.takes[active.take - 1];
  }
};

/// A clip of any of the archives.
struct NamedClip {
  BodyClip clip;
  /// As in "2:Idle".
  std::string full_name;
  /// Whether another archive has its short name too.
  bool is_ambiguous = false;

  [[nodiscard]] std::string_view name() const noexcept {
    return is_ambiguous ? full_name : clip.source().name();
  }
};

struct GraphData {
  Archive archive;
  /// The additive pose that changes nothing.
  Pose no_change;
  std::vector<int> roots;
  std::vector<Archive> more_archives;
  /// The skeletons of those that are another body's.
  std::vector<Skeleton> foreign;
  std::vector<NamedClip> clips;
  /// Each clip as a slot plays it.
  std::vector<State> shots;
  std::vector<GraphParameter> parameters;
  std::vector<Layer> layers;
  std::vector<EventWindow> windows;
  /// How many states can have smoothed weights, and whether any always has.
  std::uint16_t smoothed_count = 0;
  bool goes_many_ways = false;
  bool has_matching = false;
  int yaw_rate = kNoParameter;
  std::optional<Mirror> mirror;
  std::vector<std::string> track_names;
  std::optional<FootPlanter> planter;
  std::optional<LookAt> look;
  std::optional<SpringBones> springs;
  /// For each joint, the hinge of the bend above its bone in the clips; zero if there is no bend.
  std::vector<Vec3> hinges;
  /// Half of the body's extent, which is about a person's leg.
  double size = 0;
  Vec3d front{0, 0, 1};
  std::vector<std::string> warnings;
  /// Tells this graph's states from another's.
  std::uint32_t fingerprint = 0;
};

struct GraphAccess {
  static const GraphData& data(const Graph& graph) noexcept { return *graph.data_; }
  static std::array<Pose, 3>& poses(GraphScratch& scratch) noexcept { return scratch.poses_; }
  static std::span<Pose> foreign(GraphScratch& scratch) noexcept { return scratch.foreign_; }
  static JointWeights& mask(GraphScratch& scratch) noexcept { return scratch.mask_; }
  static std::span<float> tracks(GraphScratch& scratch) noexcept { return scratch.tracks_; }
};

/// Its index in `clips`. Allocates only to fail.
[[nodiscard]] Result<int> clip_by_name(const GraphData& graph, std::string_view name);

/// The step that a mirrored clip takes. Requires a graph with a mirror.
[[nodiscard]] inline Placement reflected_step(const GraphData& graph,
                                              const Placement& step) noexcept {
  const Vec3d normal = normalized(cast<double>(graph.mirror->normal()) * Vec3d{1, 0, 1});
  return {step.position - normal * (2 * dot(step.position, normal)), -step.heading};
}

/// What multiplies the speed of an active state.
[[nodiscard]] inline double speed_of(const Node& node, const ActiveState& active,
                                     const GraphState& state) noexcept {
  return active.take != 0 ? 1.0 + state.inner.matching.haste[0] : value_of(state, node.speed, 1);
}

/// A layer's active states, from the oldest to the current. `Instance` is GraphState, const or not.
template <class Instance>
[[nodiscard]] auto active_states(Instance& state, std::size_t layer) noexcept {
  const auto all = std::span(state.inner.actives).first(state.inner.active_count);
  std::size_t first = 0;
  while (all[first].layer != layer) ++first;
  std::size_t end = first + 1;
  while (end < all.size() && all[end].layer == layer) ++end;
  return all.subspan(first, end - first);
}

/// The one-shots, from the oldest.
template <class Instance>
[[nodiscard]] auto active_shots(Instance& state) noexcept {
  return std::span(state.inner.shots).first(state.inner.shot_count);
}

/// Whether each is small enough that a clock can still tell half a stride more, and so not NaN.
[[nodiscard]] inline bool are_sane(std::initializer_list<double> numbers) noexcept {
  for (const double number : numbers) {
    if (!(std::abs(number) < 1e14)) return false;
  }
  return true;
}

[[nodiscard]] inline bool is_sane(const Placement& root) noexcept {
  return are_sane({root.position.x, root.position.y, root.position.z, root.heading});
}

}  // namespace tarsus::detail
