#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "tarsus/play/character.hpp"

// A character's run under recorded inputs, with a hash to compare between machines.

namespace tarsus {

/// Ground for trials: from the origin along +z it climbs, stays level as far again, comes down,
/// stays level, and repeats.
struct Hills {
  /// Metres of one step. No rise is a level floor.
  double rise = 0;
  double run = 0.3;
  int steps = 10;
  /// A ramp of the same slope in place of the steps.
  bool smooth = false;

  [[nodiscard]] std::optional<Ground> operator()(Vec3d point) const noexcept;
};

/// What changes at one time.
struct ScriptInput {
  double time = 0;
  std::vector<std::pair<ParameterId, float>> values;
  /// Whether `velocity` replaces the one at which gameplay moves the root over the ground. With
  /// none, the clips move it.
  bool sets_velocity = false;
  std::optional<Vec3d> velocity;
  /// Metres a second upwards, from which it falls until it lands, keeping its way over the ground.
  /// A parameter named "grounded" is false meanwhile.
  std::optional<double> jump;
  /// Whatever else it tells the character, in order.
  std::vector<std::function<Result<void>(Character&)>> commands;
};

/// Recorded inputs, for a deterministic replay.
struct Script {
  /// Updates a second; positive.
  double rate = 60;
  /// Seconds after which the inputs start again, or 0.
  double repeat = 0;
  Hills ground;
  /// The ground's own movement: metres a second, and radians a second about its origin.
  Vec3d ground_velocity;
  double ground_turn = 0;
  /// Each is given at the first update that starts at or after its time.
  std::vector<ScriptInput> inputs;
};

/// How far a run has come. With the character's state, all that is needed to go on.
struct ScriptProgress {
  std::uint64_t updates = 0;
  /// Of every bit of the matrices and the root, after each update so far.
  std::uint64_t hash = 0;
  /// Gameplay's: over the ground while it drives, and in the world while it jumps.
  Vec3d velocity;
  Vec3d flight;
  std::uint32_t is_driving = 0;
  std::uint32_t is_jumping = 0;
};

/// Gives the character the inputs that are due and updates it once. Fails as a command does.
/// Requires parameters of the character's graph.
Result<void> step_script(const Script& script, Character& character, ScriptProgress& progress,
                         EventSink on_event = {});

}  // namespace tarsus
