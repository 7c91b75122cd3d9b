#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/play/graph_description.hpp"

namespace tarsus {

inline constexpr std::size_t kMaxGraphParameters = 32;
inline constexpr std::size_t kMaxGraphLayers = 8;

namespace detail {

struct GraphData;
struct GraphAccess;

/// How far a state has played: in strides or laps where clips are synced, and in seconds.
struct StateClock {
  double phase = 0;
  double seconds = 0;
};

/// A state that is current, or fading out.
struct ActiveState {
  StateClock clock;
  /// How far the slowed clock of an inertialized transition is behind.
  float lag_phase = 0;
  float lag_seconds = 0;
  /// Seconds since it was entered.
  float age = 0;
  std::uint8_t layer = 0;
  std::uint8_t state = 0;
  /// 1 more than the index of the transition that is fading it in, or 0.
  std::uint8_t transition = 0;
  /// 1 more than the index of the clip whose events it fires, or 0 before it first moves.
  std::uint8_t leader = 0;
};

inline constexpr std::size_t kMaxActiveStates = 12;

}  // namespace detail

/// All that changes in one instance of a graph: under 700 bytes, with no pointer and no padding.
/// Copy it, or its bytes, to save it; updates from a copy are deterministic on every target.
struct GraphState {
  /// Where root motion has carried the character. Set it to place or to steer the character.
  Placement root;

  /// Not part of the interface.
  struct {
    std::uint32_t graph = 0;
    std::uint32_t active_count = 0;
    /// By layer, and in each from the oldest to the current.
    std::array<detail::ActiveState, detail::kMaxActiveStates> actives;
    /// Each parameter's value, and the value that it is heading for.
    std::array<std::array<float, 2>, kMaxGraphParameters> parameters{};
  } inner;
};

static_assert(std::is_trivially_copyable_v<GraphState> && sizeof(GraphState) == 680);

/// A parameter of one graph, found once so that setting it needs no search.
enum class ParameterId : std::uint8_t {};

class Graph;

/// Working memory for Graph::evaluate. One serves any number of instances, on one thread at a time.
class GraphScratch {
 public:
  /// For that graph and its copies.
  explicit GraphScratch(const Graph& graph, Allocator* allocator = nullptr);

 private:
  friend struct detail::GraphAccess;
  std::array<Pose, 3> poses_;
  detail::Buffer<float> tracks_;
};

/// An animation graph: layers of state machines over clips and blend spaces. Immutable, and shared
/// by all its instances; copies are cheap and keep the archive alive. Only create() allocates.
/// Every function requires a state that came from this graph's start() or restore().
class Graph {
 public:
  /// Fails with a line for each fault in the description.
  [[nodiscard]] static Result<Graph> create(const GraphDescription& description, Archive archive);

  /// Those that it was made on.
  [[nodiscard]] const Archive& archive() const noexcept;
  [[nodiscard]] const Skeleton& skeleton() const noexcept { return archive().skeleton(); }

  /// A new instance, at the origin, with each layer in its first state.
  [[nodiscard]] GraphState start() const noexcept;
  /// A state from bytes that came from a file or a network. Fails unless this graph can play it.
  [[nodiscard]] Result<GraphState> restore(Bytes bytes) const;

  /// Their names and defaults, in the order of their ids.
  [[nodiscard]] std::span<const GraphParameter> parameters() const noexcept;
  /// Fails with a sentence that suggests another name. Allocates only then.
  [[nodiscard]] Result<ParameterId> parameter(std::string_view name) const;
  /// Empty if none has exactly this name.
  [[nodiscard]] std::optional<ParameterId> find_parameter(std::string_view name) const noexcept;
  /// True is 1 and false is 0. A value that is not finite is ignored.
  void set(GraphState& state, ParameterId parameter, float value) const noexcept;
  /// The same by name. Returns whether there is such a parameter.
  bool set(GraphState& state, std::string_view parameter, float value) const noexcept;
  /// The value after smoothing.
  [[nodiscard]] float get(const GraphState& state, ParameterId parameter) const noexcept;

  /// At least 1. A `layer` below must be less than this.
  [[nodiscard]] std::size_t layer_count() const noexcept;
  /// A layer's states, in the order of the description.
  [[nodiscard]] std::span<const std::string> state_names(std::size_t layer = 0) const noexcept;
  /// Which of those the layer is in, or is fading to.
  [[nodiscard]] std::size_t state_index(const GraphState& state,
                                        std::size_t layer = 0) const noexcept;
  /// That state's name.
  [[nodiscard]] std::string_view state_name(const GraphState& state,
                                            std::size_t layer = 0) const noexcept;

  /// Takes the transitions that hold, then lets time pass: moves the clocks and the root, and fires
  /// the events of each layer's current state. Computes no pose, so a server or a rollback can run
  /// it alone. Returns the root's step. `seconds` that is negative or not finite counts as 0.
  Placement update(GraphState& state, double seconds, EventSink on_event = {}) const;

  /// Writes the pose, which depends on nothing but the state. With `detail`, other joints are at
  /// rest. Requires this graph's scratch, a pose of its skeleton, and a mask that has the parent of
  /// each joint in it.
  void evaluate(const GraphState& state, GraphScratch& scratch, Pose& out,
                const JointMask* detail = nullptr) const noexcept;

  /// Writes the contact of each of `joints`, as FootPlanter takes them.
  /// Requires out.size() == joints.size().
  void contacts(const GraphState& state, std::span<const int> joints,
                std::span<float> out) const noexcept;

  /// The float tracks of all the graph's clips, such as morph weights, each name once.
  [[nodiscard]] std::span<const std::string> track_names() const noexcept;
  /// Writes them, blended as the poses are. Requires out.size() == track_names().size().
  void evaluate_tracks(const GraphState& state, GraphScratch& scratch,
                       std::span<float> out) const noexcept;

 private:
  friend struct detail::GraphAccess;
  explicit Graph(std::shared_ptr<const detail::GraphData> data) noexcept;

  std::shared_ptr<const detail::GraphData> data_;
};

}  // namespace tarsus
