#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tarsus/play/explanation.hpp"
#include "tarsus/play/stages.hpp"

namespace tarsus {

/// An animated character, from parameters to matrices: its animation graph, then its stages. What
/// code tells it shows in the next update, and a call that fails changes nothing. In a frame, only
/// a failure allocates.
class Character {
 public:
  /// At the origin, with each layer in its first state.
  explicit Character(Graph graph, Allocator* allocator = nullptr);
  explicit Character(Stages stages, Allocator* allocator = nullptr);

  /// Those that it was made from, or reloaded with.
  [[nodiscard]] const Graph& graph() const noexcept { return stages_.graph(); }
  [[nodiscard]] const Stages& stages() const noexcept { return stages_; }
  /// As Stages::add. Allocates.
  Result<void> add_stage(Stage stage);
  /// Hot reloading: goes on in a changed graph, as Graph::adopt does, without a jump and with the
  /// caller's stages. Fails if the skeleton has other joints. Allocates.
  Result<void> reload(Graph graph, EventSink on_event = {});

  /// Assign a saved state to roll back. The next update goes on from it; the first that has a
  /// listener closes and opens the windows in which it differs from what was last heard.
  [[nodiscard]] CharacterState& state() noexcept { return state_; }
  [[nodiscard]] const CharacterState& state() const noexcept { return state_; }
  /// The same as bytes, for a file or a network.
  [[nodiscard]] std::vector<std::byte> save() const;
  [[nodiscard]] Result<void> restore(Bytes bytes) { return stages_.restore(bytes, state_); }

  /// Where the character is in the world. Set it to place or to steer the character, whose clips
  /// then move it on.
  [[nodiscard]] Placement& root() noexcept { return state_.graph.root; }
  [[nodiscard]] const Placement& root() const noexcept { return state_.graph.root; }
  /// The game owns the root in the next update: it is just there, in height too, and the strides
  /// fit its movement.
  Result<void> move_to(const Placement& root) { return stages_.move_to(state_, root); }
  /// Places it, however near, without that counting as a movement.
  Result<void> teleport(const Placement& root) { return stages_.teleport(state_, root); }
  /// The step that its clips asked for in the last update, in its own frame, for the game's
  /// physics.
  [[nodiscard]] Placement root_motion() const noexcept { return stages_.root_motion(state_); }
  /// Whether the root was off the ground in the last update.
  [[nodiscard]] bool is_airborne() const noexcept { return stages_.is_airborne(state_); }

  /// These six are Graph's.
  bool set(std::string_view parameter, float value) noexcept {
    return graph().set(state_.graph, parameter, value);
  }
  Result<void> enter(std::string_view name, const Entrance& how = {}) {
    return stages_.enter(state_, name, how);
  }
  Result<void> play(std::string_view clip, const OneShot& how = {}) {
    return graph().play(state_.graph, clip, how);
  }
  Result<void> stop(std::string_view slot = {}, double seconds = 0.2) {
    return graph().stop(state_.graph, slot, seconds);
  }
  [[nodiscard]] std::string_view playing(std::string_view slot = {}) const noexcept {
    return graph().playing(state_.graph, slot);
  }
  Result<void> warp_to(const std::optional<Mark>& mark) {
    return Graph::warp_to(state_.graph, mark);
  }

  /// Inertialization: any jump of the pose in the next update dies away over `seconds`, with its
  /// velocity. It may be called in every frame, and does nothing where there is no jump.
  void inertialize(double seconds = 0.2) noexcept { stages_.inertialize(state_, seconds); }
  /// The same from a given pose, such as a ragdoll's, which is relative to the root as the next
  /// update has it. Requires a pose of its skeleton.
  void fade_from(const Pose& pose, double seconds = 0.4) noexcept {
    stages_.fade_from(state_, pose, seconds);
  }
  /// A point of the world to follow with the head, or nothing to look ahead again.
  void look_at(std::optional<Vec3d> target) noexcept { stages_.look_at(state_, target); }
  /// Hand IK: holds the end of an arm or a leg at a point, or as near as it reaches. Call it again
  /// as the point moves. Fails on a fifth joint, and on one with no elbow and shoulder above it.
  Result<void> pin(std::string_view joint, const Pin& pin) {
    return stages_.pin(state_, joint, pin);
  }
  Result<void> unpin(std::string_view joint, double seconds = 0.2) {
    return stages_.unpin(state_, joint, seconds);
  }
  /// Metres a second in the world, for the spring bones.
  void set_wind(Vec3d velocity) noexcept { stages_.set_wind(state_, velocity); }

  /// Advances the graph and computes the pose. With `ground`, the root keeps to its height and is
  /// carried by its movement, unless the game moves it. `on_event` is told once the pose is done,
  /// and may give commands.
  void update(double seconds, GroundQuery ground = {}, EventSink on_event = {});
  /// Fires the closing event of each open window, as before the character is destroyed.
  void close_windows(EventSink on_event);
  /// After a restore, for a listener that was saved too and so knows of the state's open windows.
  void take_windows_as_heard() noexcept { heard_windows_ = state_.graph.inner.windows; }

  /// After the last update and all its stages.
  [[nodiscard]] const Pose& pose() const noexcept { return pose_; }
  /// Each joint's matrix in model space.
  [[nodiscard]] std::span<const Mat4> matrices() const noexcept { return matrices_; }
  /// As Graph::evaluate_tracks.
  void evaluate_tracks(std::span<float> out) noexcept;
  /// What it plays, and why. Allocates.
  [[nodiscard]] Explanation explain() const { return tarsus::explain(stages_, state_); }

 private:
  Stages stages_;
  CharacterState state_;
  StageScratch scratch_;
  Pose pose_;
  detail::Buffer<Mat4> matrices_;
  /// The windows that are open for the listener, which no rollback changes.
  std::uint64_t heard_windows_ = 0;
};

}  // namespace tarsus
