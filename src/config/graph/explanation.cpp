#include "tarsus/config/explanation.hpp"

#include "tarsus/fields/types.hpp"

namespace tarsus {

Fields fields_of(NamedValue& value) {
  return {"NamedValue",
          "A parameter, or something else that a condition reads",
          {
              field("name", types::text(), value.name, "What it is called"),
              field("value", types::real(), value.value, "True is 1"),
          }};
}

Fields fields_of(PlayingClip& clip) {
  return {"PlayingClip",
          "A clip as it plays",
          {
              field("name", types::text(), clip.name, "What it is called"),
              field("time", types::real("seconds"), clip.time, "The clip's own"),
              field("weight", types::real(), clip.weight, "In its state or its slot"),
          }};
}

Fields fields_of(PlayingState& state) {
  return {"PlayingState",
          "A state that is current or fading out",
          {
              field("name", types::text(), state.name, "What it is called"),
              field("weight", types::real(), state.weight, "In its layer"),
              field("time", types::real("seconds"), state.time, "Since it was entered"),
              field("progress", types::real(), state.progress, "Its laps or strides"),
              field("clips", types::records<PlayingClip>(), state.clips, "Those that have weight"),
          }};
}

Fields fields_of(PlayingLayer& layer) {
  return {"PlayingLayer",
          "A layer as it plays",
          {
              field("name", types::text(), layer.name, "It may be empty"),
              field("weight", types::real(), layer.weight, "Over the layers below"),
              field("states", types::records<PlayingState>(), layer.states,
                    "The current one, then those that are fading out"),
          }};
}

Fields fields_of(PlayingSlot& slot) {
  return {"PlayingSlot",
          "A clip that plays once",
          {
              field("name", types::text(), slot.name,
                    "Its layer or joint, or empty for the whole body"),
              field("clip", types::record<PlayingClip>(), slot.clip, "What plays there"),
          }};
}

Fields fields_of(TracedTransition& transition) {
  return {
      "TracedTransition",
      "A transition that was taken",
      {
          field("time", types::real("seconds"), transition.time,
                "Of the character's updates before it"),
          field("layer", types::size(), transition.layer, "Its index"),
          field("source", types::text(), transition.from, "The state that it left"),
          field("target", types::text(), transition.to, "The state that it entered"),
          field("when", types::text(), transition.when, "Its condition"),
          field("place", types::text(), transition.place, "Where it is written"),
          field("by_code", types::boolean(), transition.by_code, "Whether code entered the state"),
          field("values", types::records<NamedValue>(), transition.values,
                "What the condition read"),
      }};
}

Fields fields_of(MatchCandidate& frame) {
  return {"MatchCandidate",
          "A frame that motion matching plays, or could jump to",
          {
              field("clip", types::text(), frame.clip, "Its clip"),
              field("time", types::real("seconds"), frame.time, "The clip's own"),
              field("mirrored", types::boolean(), frame.mirrored, "Whether it is the mirror image"),
              field("cost", types::real(), frame.cost, "The sum of the costs below"),
              field("path", types::real(), frame.path, "Of its future positions"),
              field("facing", types::real(), frame.facing, "Of its future facing"),
              field("hips", types::real(), frame.hips, "Of its hips' velocity"),
              field("position", types::real(), frame.position, "Of its joints' positions"),
              field("velocity", types::real(), frame.velocity, "Of its joints' velocities"),
              field("tags", types::real(), frame.tags, "Of the favoured tags that it lacks"),
              field("oddness", types::real(), frame.oddness,
                    "For being unlike plain travelling or standing"),
          }};
}

Fields fields_of(Explanation& explanation) {
  return {
      "Explanation",
      "What a character plays, and why",
      {
          field("parameters", types::records<NamedValue>(), explanation.parameters,
                "After smoothing"),
          field("layers", types::records<PlayingLayer>(), explanation.layers, "From the bottom up"),
          field("slots", types::records<PlayingSlot>(), explanation.slots, "From the oldest"),
          field("windows", types::names(), explanation.windows,
                "Those that are open, by the events that opened them"),
          field("transitions", types::records<TracedTransition>(), explanation.transitions,
                "The last ones, oldest first"),
          field("dropped_mark", types::text(), explanation.dropped_mark,
                "Why the last mark of motion warping bent no clip, or empty"),
          field("candidates", types::records<MatchCandidate>(), explanation.candidates,
                "In motion matching, the frame that plays and then the best of other places"),
          field("no_motion_for", types::names(), explanation.no_motion_for,
                "The commands that its library has no motion for"),
      }};
}

}  // namespace tarsus
