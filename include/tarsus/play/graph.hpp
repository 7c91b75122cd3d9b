#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/joint_mask.hpp"
#include "tarsus/anim/joint_weights.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/play/graph_description.hpp"
#include "tarsus/play/graph_state.hpp"

namespace tarsus {

namespace detail {
struct GraphData;
struct GraphAccess;
}  // namespace detail

/// A parameter of one graph, found once so that setting it needs no search.
enum class ParameterId : std::uint8_t {};

/// How code enters a state. The first five are a GraphTransition's.
struct Entrance {
  double seconds = 0.2;
  bool inertial = false;
  bool sync = false;
  double offset = 0;
  FadeCurve curve = FadeCurve::kSmooth;
  /// By default, the lowest that has a state of the name.
  std::optional<std::size_t> layer;
};

/// How a clip plays once, over whatever runs.
struct OneShot {
  /// Empty for the whole body, with the clip's root motion. Or the name of a layer, for its joints
  /// and its space; or of a joint, for that and all below it.
  std::string_view slot;
  /// Seconds. The fade out ends as the clip does.
  double fade_in = 0.1;
  double fade_out = 0.2;
  /// Positive.
  double speed = 1;
  /// The clip's time to start at.
  double from = 0;
};

/// The goal of motion warping.
struct Mark {
  Placement root;
  /// The clip's time at which to be there. By default its end.
  std::optional<double> time;
};

class Graph;

/// Working memory for Graph::evaluate. One serves any number of instances, on one thread at a time.
class GraphScratch {
 public:
  /// For that graph and its copies.
  explicit GraphScratch(const Graph& graph, Allocator* allocator = nullptr);

 private:
  friend struct detail::GraphAccess;
  std::array<Pose, 3> poses_;
  /// One for each archive of another body.
  detail::Buffer<Pose> foreign_;
  JointWeights mask_;
  detail::Buffer<float> tracks_;
};

/// An animation graph: layers of state machines over clips and blend trees. Immutable, and shared
/// by all its instances; copies are cheap and keep the archives alive. Only create() and failures
/// allocate. Every function requires a state from this graph's start(), restore() or adopt().
class Graph {
 public:
  /// The first archive is the body. The others lend it their clips, by the joints' names, and may
  /// have other proportions. Fails with a line for each fault in the description.
  [[nodiscard]] static Result<Graph> create(const GraphDescription& description, Archive archive,
                                            std::span<const Archive> more = {});

  /// The body's.
  [[nodiscard]] const Archive& archive() const noexcept;
  [[nodiscard]] const Skeleton& skeleton() const noexcept { return archive().skeleton(); }
  /// A line for each state that no transition reaches, and each transition that is never taken.
  [[nodiscard]] std::span<const std::string> warnings() const noexcept;

  /// A new instance, at the origin, with each layer in its first state.
  [[nodiscard]] GraphState start() const noexcept;
  /// A state from bytes that came from a file or a network, of this release or an earlier one.
  /// Fails unless this graph can play it.
  [[nodiscard]] Result<GraphState> restore(Bytes bytes) const;
  /// Becomes `saved`, and has the next update close and open the windows in which they differ.
  static void roll_back(GraphState& state, const GraphState& saved) noexcept;
  /// Hot reloading: the instance of another graph, going on in this one. Parameters, states and
  /// clips are matched by name, and a layer whose state is gone starts again. Windows that this
  /// graph lacks are closed at once.
  [[nodiscard]] GraphState adopt(const Graph& from, const GraphState& state,
                                 EventSink on_event = {}) const;

  /// Their names and defaults, in the order of their ids.
  [[nodiscard]] std::span<const GraphParameter> parameters() const noexcept;
  /// Fails with a sentence that suggests another name.
  [[nodiscard]] Result<ParameterId> parameter(std::string_view name) const;
  /// Empty if none has exactly this name.
  [[nodiscard]] std::optional<ParameterId> find_parameter(std::string_view name) const noexcept;
  /// True is 1 and false is 0. A value that is not finite is ignored, and so is false for a trigger
  /// that waits, which can therefore be given a button in every frame.
  void set(GraphState& state, ParameterId parameter, float value) const noexcept;
  /// The same by name. Returns whether there is such a parameter.
  bool set(GraphState& state, std::string_view parameter, float value) const noexcept;
  /// The value after smoothing.
  [[nodiscard]] float get(const GraphState& state, ParameterId parameter) const noexcept;

  /// At least 1. A `layer` below must be less than this.
  [[nodiscard]] std::size_t layer_count() const noexcept;
  /// A layer's states, in the order of the description. "air/fall" is in the machine "air".
  [[nodiscard]] std::span<const std::string> state_names(std::size_t layer = 0) const noexcept;
  /// Which of those the layer is in, or is fading to.
  [[nodiscard]] std::size_t state_index(const GraphState& state,
                                        std::size_t layer = 0) const noexcept;
  /// That state's name.
  [[nodiscard]] std::string_view state_name(const GraphState& state,
                                            std::size_t layer = 0) const noexcept;

  /// Enters a state or a sub-state machine now, whatever the transitions say. The current state
  /// starts again. Changes nothing if it fails.
  Result<void> enter(GraphState& state, std::string_view name, const Entrance& how = {}) const;
  /// Plays any clip of the archives once. It replaces the one in its slot, and shows over those in
  /// other slots; the oldest gives way to a fifth. Changes nothing if it fails.
  Result<void> play(GraphState& state, std::string_view clip, const OneShot& how = {}) const;
  /// Fades out what plays in a slot.
  Result<void> stop(GraphState& state, std::string_view slot = {}, double seconds = 0.2) const;
  /// The clip that plays in a slot; empty once it has ended or been stopped.
  [[nodiscard]] std::string_view playing(const GraphState& state,
                                         std::string_view slot = {}) const noexcept;
  /// Motion warping: bends root motion to arrive at the mark. It holds for the clip that plays once
  /// on the whole body in the next update, in a slot or a clamped state, and ends with that clip.
  /// Call it again as the mark moves, or with no mark to cancel it. If there is no such clip, or
  /// the mark's time has passed, explain() says so.
  static Result<void> warp_to(GraphState& state, const std::optional<Mark>& mark);

  /// Takes the transitions that hold, then lets time pass: moves the clocks and the root, and fires
  /// the events of each layer's current state and of the slots. Computes no pose, so a server or a
  /// rollback can run it alone. Returns the root's step. `seconds` that is negative or not finite
  /// counts as 0. `on_event` is told once all that is done, and may give commands.
  Placement update(GraphState& state, double seconds, EventSink on_event = {}) const;
  /// Fires the closing event of each open window, as before an instance is destroyed.
  void close_windows(GraphState& state, EventSink on_event) const;

  /// Writes the pose, which depends on nothing but the state. With `detail`, other joints are at
  /// rest. Requires this graph's scratch, a pose of its skeleton, and a mask that has the parent of
  /// each joint in it.
  void evaluate(const GraphState& state, GraphScratch& scratch, Pose& out,
                const JointMask* detail = nullptr) const noexcept;

  /// Writes the contact of each of `joints`, as FootPlanter takes them.
  /// Requires out.size() == joints.size().
  void contacts(const GraphState& state, std::span<const int> joints,
                std::span<float> out) const noexcept;

  /// The float tracks of its states' clips and then of all others, such as morph weights, each
  /// name once.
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
