#pragma once

#include "tarsus/fields/fields.hpp"
#include "tarsus/play/explanation.hpp"

// A character's explanation as plain data, for JSON, Python and TypeScript.

namespace tarsus {

[[nodiscard]] Fields fields_of(NamedValue& value);
[[nodiscard]] Fields fields_of(PlayingClip& clip);
[[nodiscard]] Fields fields_of(PlayingState& state);
[[nodiscard]] Fields fields_of(PlayingLayer& layer);
[[nodiscard]] Fields fields_of(PlayingSlot& slot);
[[nodiscard]] Fields fields_of(TracedTransition& transition);
[[nodiscard]] Fields fields_of(MatchCandidate& frame);
[[nodiscard]] Fields fields_of(Explanation& explanation);

}  // namespace tarsus
