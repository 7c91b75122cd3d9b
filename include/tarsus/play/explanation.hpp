#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/play/stages.hpp"

// What a character plays and why, for a debug overlay or a log.

namespace tarsus {

struct NamedValue {
  std::string name;
  double value = 0;
};

struct PlayingClip {
  std::string name;
  /// The clip's own.
  double time = 0;
  /// In its state or its slot.
  double weight = 0;
};

struct PlayingState {
  std::string name;
  /// In its layer.
  double weight = 0;
  /// As a condition reads them.
  double time = 0;
  double progress = 0;
  std::vector<PlayingClip> clips;
};

struct PlayingLayer {
  std::string name;
  double weight = 0;
  /// The current one, then those that are fading out.
  std::vector<PlayingState> states;
};

struct PlayingSlot {
  /// Empty for the whole body.
  std::string name;
  PlayingClip clip;
};

/// A transition that was taken.
struct TracedTransition {
  /// Seconds of the character's updates before it.
  double time = 0;
  std::size_t layer = 0;
  std::string from;
  std::string to;
  /// Its condition and where it is written. Both are empty where code entered the state.
  std::string when;
  std::string place;
  bool by_code = false;
  /// What the condition read.
  std::vector<NamedValue> values;
};

/// A frame that motion matching plays, or could jump to.
struct MatchCandidate {
  std::string clip;
  double time = 0;
  bool mirrored = false;
  /// The sum of the rest: squared differences from the query, in standard deviations times weights.
  double cost = 0;
  double path = 0;
  double facing = 0;
  double hips = 0;
  double position = 0;
  double velocity = 0;
  /// For the favoured tags that it lacks.
  double tags = 0;
  /// For being unlike plain travelling or standing, as a T-pose or a gesture is.
  double oddness = 0;
};

struct Explanation {
  std::vector<NamedValue> parameters;
  std::vector<PlayingLayer> layers;
  std::vector<PlayingSlot> slots;
  /// Those that are open, by the events that opened them.
  std::vector<std::string> windows;
  /// The last eight, oldest first.
  std::vector<TracedTransition> transitions;
  /// As dropped_mark() gives it.
  std::string dropped_mark;
  /// In a state of motion matching: the frame that plays, then the best of other places.
  std::vector<MatchCandidate> candidates;
  /// The commands that its library has no motion for, as in "turning on the spot".
  std::vector<std::string> no_motion_for;
};

/// A bare GraphState keeps no transitions.
[[nodiscard]] Explanation explain(const Graph& graph, const GraphState& state);
[[nodiscard]] Explanation explain(const Stages& stages, const CharacterState& state);

/// Why the last mark that was given to warp_to() bent no clip. Empty if it did, or still may.
[[nodiscard]] std::string_view dropped_mark(const GraphState& state) noexcept;

/// How many transitions it has taken since it began or was reloaded, to tell when there are more.
[[nodiscard]] std::uint64_t transition_count(const CharacterState& state) noexcept;

/// As in: 1.25 s, layer 0: 'move' -> 'air', when "not grounded" with grounded = 0
[[nodiscard]] std::string to_string(const TracedTransition& transition);
/// A line for each layer, state, slot and transition.
[[nodiscard]] std::string to_string(const Explanation& explanation);

}  // namespace tarsus
