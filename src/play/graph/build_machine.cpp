#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "play/graph/builder.hpp"
#include "play/graph/machine.hpp"

// Compiles a hierarchical state machine into a flat one. A state in a sub-state machine is named by
// its path, and lists every transition that can leave it: its own and those of its machines.

namespace tarsus::detail {
namespace {

/// A transition, and the machines that it was written in.
struct Written {
  const GraphTransition* description;
  std::vector<std::size_t> scope;
};

/// One state, or all those of a machine.
struct Target {
  std::size_t first = 0;
  std::size_t end = 0;
  std::optional<std::size_t> machine;

  [[nodiscard]] bool has(std::size_t state) const { return state >= first && state < end; }
};

class MachineBuilder {
 public:
  MachineBuilder(GraphBuilder& builder, Layer& layer)
      : builder_(&builder),
        layer_(&layer),
        outer_(layer.name.empty() ? "" : "layer '" + layer.name + "'") {}

  void add_states(std::span<const GraphNode> states, std::span<const GraphTransition> transitions,
                  const std::vector<std::size_t>& scope) {
    for (const GraphTransition& transition : transitions) written_.push_back({&transition, scope});
    for (const GraphNode& state : states) {
      const std::string name = path_of(scope, scope.size()) + state.name;
      const std::string place = place_or(state.place, outer_, "state", name);
      if (find(name))
        builder_->faults.add(place, "two states of this layer are named '" + name + "'");
      if (state.match) {
        layer_->state_names.push_back(name);
        layer_->states.push_back(build_matching(*builder_, state, place, *layer_));
        layer_->states.back().machines = scope;
      } else if (state.states.empty() && state.transitions.empty()) {
        layer_->state_names.push_back(name);
        layer_->states.push_back({.node = build_node(*builder_, state, place, layer_->additive),
                                  .machines = scope,
                                  .place = place});
      } else {
        add_machine(state, name, place, scope);
      }
    }
  }

  [[nodiscard]] bool fits_a_layer() const {
    return !layer_->states.empty() &&
           std::max(layer_->states.size(), written_.size()) <= kMaxInLayer;
  }

  void add_transitions() {
    for (const Written& written : written_) add_transition(written);
    // A machine's transitions come before those inside it, so that it can always be left. Those
    // that wait for a clip to play come after, or they would cut a sequence of clips short.
    for (State& state : layer_->states) {
      std::ranges::stable_sort(state.exits, {}, [&](State::Exit exit) {
        const Condition& condition = layer_->transitions[exit.transition].condition;
        return exit.depth >= 0 &&
                       (reads(condition, kStateProgress) || reads(condition, kStateRemaining))
                   ? static_cast<int>(kMaxMachineDepth) - exit.depth
                   : 0;
      });
    }
  }

 private:
  [[nodiscard]] std::string path_of(const std::vector<std::size_t>& scope,
                                    std::size_t depth) const {
    return depth == 0 ? "" : layer_->machines[scope[depth - 1]].name + "/";
  }

  void add_machine(const GraphNode& state, const std::string& name, const std::string& place,
                   std::vector<std::size_t> scope) {
    if (state.states.empty() || !state.clips.empty() || !state.blend.empty() ||
        !state.speed_by.empty() || state.wrap != Wrap::kLoop || !state.root_motion) {
      return builder_->faults.add(
          place,
          "a sub-state machine has states and transitions, and leaves all else to its states");
    }
    if (scope.size() == kMaxMachineDepth)
      return builder_->faults.add(place, "sub-state machines nest at most 3 deep");
    scope.push_back(layer_->machines.size());
    layer_->machines.push_back({name, layer_->states.size()});
    add_states(state.states, state.transitions, scope);
    layer_->machines[scope.back()].end = layer_->states.size();
  }

  [[nodiscard]] std::optional<Target> find(const std::string& path) const {
    const auto state = std::ranges::find(layer_->state_names, path);
    const auto index = static_cast<std::size_t>(state - layer_->state_names.begin());
    if (state != layer_->state_names.end()) return Target{index, index + 1};
    const auto machine = std::ranges::find(layer_->machines, path, &Machine::name);
    if (machine == layer_->machines.end()) return std::nullopt;
    return Target{machine->first, machine->end, machine - layer_->machines.begin()};
  }

  /// From the innermost machine outwards.
  Target resolve(const std::string& name, const Written& written, const std::string& place) {
    for (std::size_t depth = written.scope.size() + 1; depth-- > 0;) {
      if (const std::optional<Target> found = find(path_of(written.scope, depth) + name))
        return *found;
    }
    builder_->faults.add(place, "no state of this layer is named '" + name + "'" +
                                    suggest(name, layer_->state_names));
    return {};
  }

  Transition compiled(const GraphTransition& description, const std::string& place) {
    Transition transition{.entrance = {description.seconds, description.inertial, description.sync,
                                       description.offset, description.curve},
                          .interruptible = description.interruptible,
                          .when = description.when,
                          .place = place};
    if (const Result<void> checked = check_entrance(transition.entrance); !checked)
      builder_->faults.add(place, checked.error().message());
    const std::vector<GraphParameter>& parameters = builder_->graph.parameters;
    if (Result<Condition> condition = parse_condition(description.when, parameters)) {
      transition.condition = std::move(*condition);
    } else {
      builder_->faults.add(place, condition.error().message());
    }
    for (int i = 0; i < std::ssize(parameters); ++i) {
      if (parameters[i].is_trigger && reads(transition.condition, i))
        transition.triggers |= 1U << i;
    }
    return transition;
  }

  void add_exits(const Target& from, const Target& except) {
    const auto transition = static_cast<std::uint8_t>(layer_->transitions.size() - 1);
    for (std::size_t index = from.first; index < from.end; ++index) {
      State& state = layer_->states[index];
      if (except.has(index) ||
          (!state.exits.empty() && state.exits.back().transition == transition))
        continue;
      const auto machine = std::ranges::find(state.machines, from.machine);
      state.exits.push_back(
          {transition, from.machine ? static_cast<int>(machine - state.machines.begin()) : -1});
    }
  }

  void add_transition(const Written& written) {
    const GraphTransition& description = *written.description;
    const std::string place = place_or(description.place, outer_, "transition to", description.to);
    const Target to = resolve(description.to, written, place);
    layer_->transitions.push_back(compiled(description, place));
    layer_->transitions.back().to = static_cast<std::uint8_t>(to.first);

    const bool is_any = description.from.empty() ||
                        (description.from == std::vector<std::string>{"*"} && !find("*"));
    if (is_any) {
      const Machine* scope =
          written.scope.empty() ? nullptr : &layer_->machines[written.scope.back()];
      add_exits(
          scope != nullptr ? Target{scope->first, scope->end} : Target{0, layer_->states.size()},
          to);
    }
    for (const std::string& name : is_any ? std::vector<std::string>() : description.from) {
      const Target from = resolve(name, written, place);
      // A machine's state is not entered again and again from the machine.
      add_exits(from, from.machine && from.machine != to.machine ? to : Target{});
    }
  }

  GraphBuilder* builder_;
  Layer* layer_;
  std::string outer_;
  std::vector<Written> written_;
};

}  // namespace

void build_machine(GraphBuilder& builder, const GraphLayer& description, const std::string& place,
                   Layer& layer) {
  MachineBuilder machine(builder, layer);
  machine.add_states(description.states, description.transitions, {});
  if (machine.fits_a_layer()) return machine.add_transitions();
  builder.faults.add(place, "a layer has from 1 to 250 states, and at most 250 transitions");
}

}  // namespace tarsus::detail
