#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "play/graph/builder.hpp"
#include "play/number_text.hpp"

// Finds transitions that are never taken, and then states that are never reached. A transition is
// live if some values make it hold and all before it fail, which a search through the conditions
// decides by narrowing an interval for each subject. What takes too long to decide counts as live.
// Loops whose ends do not meet are named too.

namespace tarsus::detail {
namespace {

constexpr double kAny = std::numeric_limits<double>::infinity();

/// A condition, and the end that it is to come to.
struct Goal {
  const Condition* condition;
  int end;
  /// That of its State::Exit: each machine has a time of its own.
  int depth;
};

class Search {
 public:
  /// Whether, in this state, some values meet all the goals.
  bool can_meet(const Node& node, std::span<const Goal> goals) {
    goals_ = goals;
    ranges_.fill({-kAny, kAny});
    for (int depth = -1; std::cmp_less(depth, kMaxMachineDepth); ++depth)
      range_of(kStateTime, depth).low = 0;
    range_of(kStateRemaining, -1).low = 0;
    Range& progress = range_of(kStateProgress, -1);
    if (node.speed == kNoParameter) progress.low = 0;
    if (node.wrap == Wrap::kClamp) progress.high = 1;
    if (node.leaves.empty()) progress = {1, 1};
    return from_goal(0, 0);
  }

 private:
  /// Both ends are in it.
  struct Range {
    double low;
    double high;
  };

  Range& range_of(int subject, int depth) {
    return ranges_[subject == kStateTime ? kMaxGraphParameters + 4 + depth
                                         : subject - kStateRemaining];
  }

  bool from_goal(std::size_t goal, int nesting) {
    if (goal == goals_.size()) return true;
    return from_test(goal, goals_[goal].condition->empty() ? kHolds : 0, nesting + 1);
  }

  bool from_test(std::size_t goal, int at, int nesting) {
    constexpr int kDeepest = 200;
    if (at < 0) return at == goals_[goal].end && from_goal(goal + 1, nesting);
    if (steps_left_ == 0 || nesting > kDeepest) return true;
    --steps_left_;
    const Comparison& test = (*goals_[goal].condition)[at];
    Range& range = range_of(test.subject, goals_[goal].depth);
    const Range before = range;
    const double value = test.value;
    const std::array<Range, 3> outcomes{{{-kAny, std::nextafter(value, -kAny)},
                                         {value, value},
                                         {std::nextafter(value, kAny), kAny}}};
    for (std::size_t i = 0; i < 3; ++i) {
      range = {std::max(before.low, outcomes[i].low), std::min(before.high, outcomes[i].high)};
      if (range.low <= range.high && from_test(goal, test.next[i], nesting + 1)) return true;
    }
    range = before;
    return false;
  }

  std::span<const Goal> goals_;
  /// Two subjects and a gap, the parameters, then the times.
  std::array<Range, kMaxGraphParameters + 4 + kMaxMachineDepth> ranges_{};
  int steps_left_ = 2'000'000;
};

struct Verdict {
  bool is_live = false;
  /// The transition that at last leaves it no case.
  const Transition* shadow = nullptr;
};

/// Returns the states that this one can lead to.
std::vector<std::size_t> judge_exits(const Layer& layer, const State& state, Search& search,
                                     std::span<Verdict> verdicts) {
  std::vector<std::size_t> next;
  std::vector<Goal> goals(1);
  for (const auto& [index, depth] : state.exits) {
    const Transition& transition = layer.transitions[index];
    Verdict& verdict = verdicts[index];
    goals[0] = {&transition.condition, kHolds, depth};
    if (search.can_meet(state.node, goals)) {
      verdict.is_live = true;
      next.push_back(transition.to);
    } else if (search.can_meet(state.node, std::span(goals).first(1))) {
      std::size_t count = 2;
      while (count < goals.size() && search.can_meet(state.node, std::span(goals).first(count)))
        ++count;
      verdict.shadow = &layer.transitions[state.exits[count - 2].transition];
    }
    goals.push_back({&transition.condition, kFails, depth});
  }
  return next;
}

std::string why_never(const Layer& layer, const Transition& transition, const Verdict& verdict) {
  if (verdict.shadow != nullptr) {
    return "the one to '" + layer.state_names[verdict.shadow->to] + "' (" + verdict.shadow->place +
           ") comes first whenever it holds";
  }
  return transition.when.empty()
             ? "there is no state for it to leave"
             : "\"" + transition.when + "\" cannot hold in a state that it leaves";
}

/// A clip that was made to play once, in a state that loops and is not left as it ends.
void add_seams(const GraphData& graph, const Layer& layer, const State& state,
               std::vector<std::string>& warnings) {
  const auto is_timed = [&](State::Exit exit) {
    return std::ranges::any_of(layer.transitions[exit.transition].condition,
                               [](const Comparison& test) { return test.subject < 0; });
  };
  if (layer.additive || state.library || state.node.wrap != Wrap::kLoop ||
      std::ranges::any_of(state.exits, is_timed))
    return;
  for (const Leaf& leaf : state.node.leaves) {
    const double seam = leaf.loop_correction || leaf.fills_a_gap ? 0 : seam_of(graph, leaf);
    if (!(seam > graph.size / 3)) continue;
    warnings.push_back(state.place + ": '" + std::string(leaf.range.clip.source().name()) +
                       "' jumps by " + number_text(seam) +
                       " m at each lap; give it wrap = \"clamp\" to play it once, or close = true");
  }
}

void add_dead_ends(const Layer& layer, Search& search, std::vector<std::string>& warnings) {
  std::vector<Verdict> verdicts(layer.transitions.size());
  std::vector<std::vector<std::size_t>> leads_to;
  leads_to.reserve(layer.states.size());
  for (const State& state : layer.states)
    leads_to.push_back(judge_exits(layer, state, search, verdicts));
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const Transition& transition = layer.transitions[i];
    if (verdicts[i].is_live) continue;
    warnings.push_back(transition.place + ": the transition to '" +
                       layer.state_names[transition.to] + "' is never taken, since " +
                       why_never(layer, transition, verdicts[i]));
  }

  std::vector<bool> is_reached(layer.states.size());
  for (std::vector<std::size_t> open{0}; !open.empty();) {
    const std::size_t state = open.back();
    open.pop_back();
    if (!is_reached[state]) open.insert(open.end(), leads_to[state].begin(), leads_to[state].end());
    is_reached[state] = true;
  }
  for (std::size_t i = 0; i < is_reached.size(); ++i) {
    if (is_reached[i]) continue;
    warnings.push_back(layer.states[i].place + ": the state '" + layer.state_names[i] +
                       "' is unreachable from '" + layer.state_names[0] +
                       "', unless code enters it");
  }
}

}  // namespace

std::vector<std::string> find_dead_ends(const GraphData& graph) {
  Search search;
  std::vector<std::string> warnings;
  for (const Layer& layer : graph.layers) {
    add_dead_ends(layer, search, warnings);
    for (const State& state : layer.states) add_seams(graph, layer, state, warnings);
  }
  return warnings;
}

}  // namespace tarsus::detail
