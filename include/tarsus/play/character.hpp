#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tarsus/play/foot_planting.hpp"
#include "tarsus/play/graph.hpp"

namespace tarsus {

/// All that changes in a Character. A plain value: copy it, or its bytes, to save it.
struct CharacterState {
  GraphState graph;
  PlantingState feet;

  /// Not part of the interface.
  struct {
    Vec3d target;
    double is_wanted = 0;
    /// Yaw and pitch from straight ahead, and the weight.
    detail::Eased<Vec3d> gaze;
  } look;
};

static_assert(std::is_trivially_copyable_v<CharacterState>);

/// An animated character, from parameters to matrices: its animation graph, then foot IK and a
/// look-at if the graph has them. Only constructing or copying one allocates.
class Character {
 public:
  /// At the origin, with each layer in its first state.
  explicit Character(Graph graph, Allocator* allocator = nullptr);

  /// The one that it was made from.
  [[nodiscard]] const Graph& graph() const noexcept { return graph_; }

  /// Assign a saved state to roll back; the next update goes on from it.
  [[nodiscard]] CharacterState& state() noexcept { return state_; }
  [[nodiscard]] const CharacterState& state() const noexcept { return state_; }
  /// The same from bytes that came from a file or a network. Changes nothing if it fails.
  [[nodiscard]] Result<void> restore(Bytes bytes);

  /// Where the character is in the world. Set it to place or to steer the character.
  [[nodiscard]] Placement& root() noexcept { return state_.graph.root; }

  /// As Graph::set.
  bool set(std::string_view parameter, float value) noexcept {
    return graph_.set(state_.graph, parameter, value);
  }
  /// A point of the world to follow with the head, or nothing to look ahead again.
  void look_at(std::optional<Vec3d> target) noexcept;

  /// Advances the graph and computes the pose. With `ground`, the root keeps to its height.
  void update(double seconds, GroundQuery ground = {}, EventSink on_event = {});

  /// After the last update, with its feet and its look.
  [[nodiscard]] const Pose& pose() const noexcept { return pose_; }
  /// Each joint's matrix in model space.
  [[nodiscard]] std::span<const Mat4> matrices() const noexcept { return matrices_; }

 private:
  Graph graph_;
  CharacterState state_;
  GraphScratch scratch_;
  Pose pose_;
  detail::Buffer<Mat4> matrices_;
};

}  // namespace tarsus
