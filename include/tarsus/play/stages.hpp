#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tarsus/play/graph.hpp"

// A character is a source of poses, its graph, and then stages that change the pose in turn:
//   graph and slots, "inertialization", "feet", "look", "hands", the caller's, "springs".
// Each stage declares its bytes in one flat block, so saving and rolling back are a copy.

namespace tarsus {

namespace detail {
struct alignas(8) StateWord {
  std::array<std::byte, 8> bytes;
};
struct Posing;
struct StagesAccess;
}  // namespace detail

/// All that changes in a character. Copy it to save it: assigning one to another of the same stages
/// does not allocate. Its bytes for a file or a network come from save().
struct CharacterState {
  GraphState graph;
  /// Not part of the interface.
  detail::Buffer<detail::StateWord> stages;
};

/// How a character stands in one update.
struct Footing {
  /// The root's, over the ground, along the world's axes.
  Vec3d velocity;
  /// How far moving ground has carried the root along the world's axes, and turned it.
  Placement carried;
  /// Whether the root is off the ground.
  bool is_airborne = false;
  /// Whether it was put where it is, or the stage did not run in the last update.
  bool is_teleported = false;
};

/// What a stage is given.
struct StageFrame {
  /// Since the character was last posed.
  double seconds = 0;
  const Graph* graph = nullptr;
  /// The graph's instance, with the root.
  GraphState* source = nullptr;
  GroundQuery ground;
  Footing footing;
  /// The stage's own part of the character's state, aligned for a double. It starts as zeros.
  std::span<std::byte> state;
  /// Not part of the interface.
  const detail::Posing* posing = nullptr;

  /// Requires that the stage declared at least sizeof(Plain) bytes.
  template <class Plain>
  [[nodiscard]] Plain& state_as() const noexcept {
    static_assert(std::is_trivially_copyable_v<Plain> && alignof(Plain) <= 8);
    return *std::launder(reinterpret_cast<Plain*>(state.data()));
  }
};

/// A stage of the caller's. To roll back, it keeps all that changes in StageFrame::state, which may
/// hold any bytes once they have been restored from elsewhere. A crowd runs it on any thread.
struct Stage {
  std::string name;
  std::function<void(const StageFrame&, Pose&)> run;
  std::size_t state_bytes = 0;
  /// The stage that it runs before, whether or not the graph has that. Empty is after all.
  std::string before = "springs";
};

/// The goal of hand IK, in the world.
struct Pin {
  Vec3d position;
  /// The joint's own. Without one it turns with the forearm.
  std::optional<Quatd> rotation;
  /// In which it takes hold.
  double seconds = 0.2;
};

/// Working memory for posing. One serves any number of characters, on one thread at a time.
class StageScratch {
 public:
  explicit StageScratch(const Graph& graph, Allocator* allocator = nullptr);

 private:
  friend struct detail::StagesAccess;
  GraphScratch graph_;
  std::array<Pose, 3> poses_;
  GraphState entered_;
};

/// A graph and the stages after it, for a Character or a Crowd. The functions on a state are those
/// of Character, for the members of a crowd; each requires a state from these stages' start().
class Stages {
 public:
  /// Those that the graph asks for.
  explicit Stages(Graph graph);
  /// None that change the pose, so the state is small. The root still follows the ground or the
  /// game.
  [[nodiscard]] static Stages none(Graph graph);

  /// Fails on a name that is taken, and on a `before` that no stage has. A state that was started
  /// earlier grows when it is next used.
  Result<void> add(Stage stage);

  [[nodiscard]] const Graph& graph() const noexcept { return graph_; }
  /// In the order in which they run.
  [[nodiscard]] std::span<const Stage> list() const noexcept { return stages_; }

  /// At the origin, with each layer in its first state.
  [[nodiscard]] CharacterState start(Allocator* allocator = nullptr) const;
  /// The state of other stages, going on in these, as Graph::adopt does. The pose does not jump.
  [[nodiscard]] CharacterState adopt(const Stages& from, const CharacterState& state,
                                     EventSink on_event = {}) const;
  /// Takes what save() wrote, or a GraphState's bytes, of this release or an earlier one. A stage
  /// that was not saved starts anew. Changes nothing if it fails.
  [[nodiscard]] Result<void> restore(Bytes bytes, CharacterState& state) const;

  /// Lets time pass with its root motion and no events, as to put a crowd out of step.
  void skip(CharacterState& state, double seconds) const;

  Result<void> move_to(CharacterState& state, const Placement& root) const;
  Result<void> teleport(CharacterState& state, const Placement& root) const;
  [[nodiscard]] Placement root_motion(const CharacterState& state) const noexcept;
  [[nodiscard]] bool is_airborne(const CharacterState& state) const noexcept;
  Result<void> enter(CharacterState& state, std::string_view name, const Entrance& how = {}) const;
  void inertialize(CharacterState& state, double seconds = 0.2) const noexcept;
  void fade_from(CharacterState& state, const Pose& pose, double seconds = 0.4) const noexcept;
  void look_at(CharacterState& state, std::optional<Vec3d> target) const noexcept;
  Result<void> pin(CharacterState& state, std::string_view joint, const Pin& pin) const;
  Result<void> unpin(CharacterState& state, std::string_view joint, double seconds = 0.2) const;
  void set_wind(CharacterState& state, Vec3d velocity) const noexcept;

 private:
  friend struct detail::StagesAccess;

  Graph graph_;
  std::vector<Stage> stages_;
  /// Where each one's bytes begin.
  std::vector<std::size_t> offsets_;
};

/// The size of what save() writes.
[[nodiscard]] std::size_t saved_size(const CharacterState& state) noexcept;
/// The same bytes on every target. Requires out.size() == saved_size(state).
void save(const CharacterState& state, std::span<std::byte> out) noexcept;

}  // namespace tarsus
