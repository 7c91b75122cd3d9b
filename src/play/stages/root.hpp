#pragma once

#include <cstdint>

#include "play/graph/graph_data.hpp"
#include "tarsus/play/stages.hpp"

// Who moves a character's root in an update: the ground under it, its clips, or the game.

namespace tarsus::detail {

struct RootState {
  /// Where the last update left it, and how high it was as that began.
  Placement last;
  double given_height = 0;
  /// Where move_to() wants it.
  Placement driven;
  /// The step that the clips asked for.
  Placement motion;
  /// As in Footing. The carry adds up until the next pose.
  Vec3d velocity;
  Placement carried;
  /// Seconds for which it stays in the air without being told its height again.
  double aloft = 0;
  std::uint8_t has_begun = 0;
  std::uint8_t is_driven = 0;
  std::uint8_t is_teleported = 0;
  std::uint8_t is_airborne = 0;
  std::uint32_t unused = 0;
};

/// What begin_move() found, for end_move().
struct RootMove {
  double seconds = 0;
  Vec3d carried;
  bool is_teleported = false;
  /// What the caller has changed through root().
  bool is_steered = false;
  bool is_lifted = false;
  bool is_warped = false;
};

/// Before the graph's update: lets the ground carry the root, and tells the graph its pace.
[[nodiscard]] RootMove begin_move(const GraphData& graph, double seconds, GroundQuery ground,
                                  RootState& state, GraphState& source);

/// After it: puts the root where the game or the ground has it.
void end_move(const GraphData& graph, const RootMove& move, GroundQuery ground, RootState& state,
              GraphState& source);

/// What has happened since the last pose.
[[nodiscard]] Footing take_footing(RootState& state) noexcept;

}  // namespace tarsus::detail
