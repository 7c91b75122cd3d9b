#pragma once

#include <optional>

#include "c/handles.hpp"
#include "tarsus/play/character.hpp"

struct tarsus_graph {
  tarsus::Graph graph;
};

/// A character of its own, or a member that a crowd lends. Commands need only the two pointers.
struct tarsus_character {
  struct Own {
    tarsus::Character character;
    tarsus_pose shown;
    bool is_updating = false;
  };

  const tarsus::Stages* stages = nullptr;
  tarsus::CharacterState* state = nullptr;
  std::optional<Own> own;
  tarsus_ground_motion ground_motion = nullptr;
};

namespace tarsus::c {

/// The caller's ground as a GroundQuery.
struct CallersGround {
  decltype(tarsus_world::ground) ground = nullptr;
  tarsus_ground_motion motion = nullptr;
  void* user = nullptr;

  [[nodiscard]] std::optional<Ground> operator()(Vec3d point) const;
  [[nodiscard]] GroundQuery query() const {
    return ground != nullptr ? GroundQuery(*this) : GroundQuery();
  }
};

/// Returns the size, and writes the state if there is room.
inline std::size_t save_state(const CharacterState& state, void* bytes, std::size_t capacity) {
  const std::size_t size = saved_size(state);
  if (capacity >= size) save(state, {static_cast<std::byte*>(bytes), size});
  return size;
}

/// Fails on a stage that lacks a name or a function.
[[nodiscard]] Result<Stage> stage_of(const tarsus_stage& stage);

}  // namespace tarsus::c
