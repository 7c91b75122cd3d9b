#include "tarsus/play/explanation.hpp"

#include <algorithm>

#include "play/graph/slots.hpp"
#include "play/matching/report.hpp"
#include "play/number_text.hpp"
#include "play/stages/run.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus {
namespace detail {
namespace {

PlayingState explained(const Layer& layer, const ActiveState& active, double weight,
                       const GraphState& state) {
  const Node& node = layer.playing(active).node;
  PlayingState playing{layer.state_names[active.state], weight, time_in(active, state),
                       progress_of(node, active.clock)};
  for (const auto& [point, part] : blend_weights(node, state)) {
    const Leaf& leaf = node.leaves[point];
    playing.clips.push_back(
        {std::string(leaf.range.clip.source().name()), time_of(leaf, active.clock), part});
  }
  return playing;
}

std::string name_of_subject(const GraphData& graph, int subject) {
  if (subject >= 0) return graph.parameters[subject].name;
  if (subject == kStateTime) return "time";
  return subject == kStateProgress ? "progress" : "remaining";
}

/// Restored bytes may hold anything.
bool is_of(const GraphData& graph, const TakenTransition& taken) {
  if (taken.layer >= graph.layers.size()) return false;
  const Layer& layer = graph.layers[taken.layer];
  return std::max(taken.from, taken.to) < layer.states.size() &&
         taken.transition <= layer.transitions.size();
}

TracedTransition explained(const GraphData& graph, const Trace::Entry& entry) {
  const TakenTransition& taken = entry.taken;
  const Layer& layer = graph.layers[taken.layer];
  TracedTransition traced{.time = entry.time,
                          .layer = taken.layer,
                          .from = layer.state_names[taken.from],
                          .to = layer.state_names[taken.to],
                          .by_code = taken.transition == 0};
  if (traced.by_code) return traced;
  const Transition& transition = layer.transitions[taken.transition - 1];
  traced.when = transition.when;
  traced.place = transition.place;
  for_each_subject(transition.condition, [&](int subject, std::size_t place) {
    traced.values.push_back({name_of_subject(graph, subject), taken.values[place]});
  });
  return traced;
}

std::string listed(std::span<const NamedValue> values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "" : ", ") + name + " = " + number_text(value);
  return text;
}

std::string clip_text(const PlayingClip& clip) {
  return "'" + clip.name + "' at " + number_text(clip.time) + " s, weight " +
         number_text(clip.weight) + "\n";
}

}  // namespace
}  // namespace detail

Explanation explain(const Graph& graph, const GraphState& state) {
  const detail::GraphData& data = detail::GraphAccess::data(graph);
  Explanation why;
  for (int i = 0; i < std::ssize(data.parameters); ++i)
    why.parameters.push_back({data.parameters[i].name, detail::value_of(state, i, 0)});
  for (std::size_t i = 0; i < data.layers.size(); ++i) {
    const detail::Layer& layer = data.layers[i];
    why.layers.push_back({layer.name, detail::weight_of(layer, state)});
    detail::for_each_active(state, i, [&](const detail::ActiveState& active, double weight) {
      why.layers.back().states.push_back(detail::explained(layer, active, weight, state));
    });
  }
  for (const detail::ActiveShot& shot : detail::active_shots(state)) {
    why.slots.push_back(
        {std::string(detail::name_of_slot(data, shot.slot)),
         {std::string(data.clips[shot.clip].name()), shot.clock.seconds, detail::weight_of(shot)}});
  }
  for (std::size_t i = 0; i < data.windows.size(); ++i) {
    if ((state.inner.windows >> i & 1) != 0) why.windows.push_back(data.windows[i].opens.name);
  }
  why.dropped_mark = dropped_mark(state);
  detail::explain_matching(data, state, why);
  return why;
}

Explanation explain(const Stages& stages, const CharacterState& state) {
  const detail::GraphData& data = detail::GraphAccess::data(stages.graph());
  const auto& [now, count, entries] = detail::common_of(state).trace;
  Explanation why = explain(stages.graph(), state.graph);
  for (std::uint64_t i = count - std::min<std::uint64_t>(count, entries.size()); i < count; ++i) {
    const detail::Trace::Entry& entry = entries[i % entries.size()];
    if (detail::is_of(data, entry.taken)) why.transitions.push_back(detail::explained(data, entry));
  }
  return why;
}

std::string_view dropped_mark(const GraphState& state) noexcept {
  using Phase = detail::RootWarp::Phase;
  if (state.inner.warp.phase == Phase::kTooLate) return "its clip was past the time of arrival";
  if (state.inner.warp.phase != Phase::kNoClip) return {};
  return "no clip was playing once on the whole body, in a slot or in a clamped state of the first "
         "layer";
}

std::uint64_t transition_count(const CharacterState& state) noexcept {
  return detail::common_of(state).trace.count;
}

std::string to_string(const TracedTransition& transition) {
  std::string text = detail::number_text(transition.time) + " s, layer " +
                     std::to_string(transition.layer) + ": '" + transition.from + "' -> '" +
                     transition.to + "', ";
  if (transition.by_code) return text + "entered by code";
  if (transition.values.empty()) return text + "always";
  return text + "when \"" + transition.when + "\" with " + detail::listed(transition.values);
}

std::string to_string(const Explanation& explanation) {
  using detail::number_text;
  std::string text;
  if (!explanation.parameters.empty())
    text += "Parameters: " + detail::listed(explanation.parameters) + "\n";
  for (std::size_t i = 0; i < explanation.layers.size(); ++i) {
    const auto& [name, weight, states] = explanation.layers[i];
    text += "Layer " + std::to_string(i) + (name.empty() ? "" : ", '" + name + "',") +
            " has weight " + number_text(weight) + "\n";
    for (const PlayingState& state : states) {
      text += "  '" + state.name + "' for " + number_text(state.time) + " s, progress " +
              number_text(state.progress) + ", weight " + number_text(state.weight) + "\n";
      for (const PlayingClip& clip : state.clips) text += "    " + detail::clip_text(clip);
    }
  }
  for (const auto& [name, clip] : explanation.slots)
    text += (name.empty() ? "The whole body" : "Slot '" + name + "'") + " plays " +
            detail::clip_text(clip);
  for (const MatchCandidate& frame : explanation.candidates) {
    const std::array<NamedValue, 7> costs{{{"path", frame.path},
                                           {"facing", frame.facing},
                                           {"hips", frame.hips},
                                           {"position", frame.position},
                                           {"velocity", frame.velocity},
                                           {"tags", frame.tags},
                                           {"oddness", frame.oddness}}};
    text += "Candidate '" + frame.clip + (frame.mirrored ? "' mirrored at " : "' at ") +
            number_text(frame.time) + " s costs " + number_text(frame.cost) + ": " +
            detail::listed(costs) + "\n";
  }
  if (!explanation.no_motion_for.empty())
    text += "The library has no motion for " + detail::listing(explanation.no_motion_for) + "\n";
  if (!explanation.windows.empty())
    text += "Open windows: " + detail::listing(explanation.windows) + "\n";
  if (!explanation.dropped_mark.empty())
    text += "The last mark was dropped: " + explanation.dropped_mark + "\n";
  for (const TracedTransition& transition : explanation.transitions)
    text += to_string(transition) + "\n";
  return text;
}

}  // namespace tarsus
