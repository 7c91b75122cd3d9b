#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "play/contact.hpp"
#include "play/graph/build_node.hpp"
#include "play/names.hpp"

namespace tarsus {
namespace detail {
namespace {

template <class Item>
bool is_named_before(const std::vector<Item>& items, const Item& item) {
  return &*std::ranges::find(items, item.name, &Item::name) != &item;
}

void build_parameters(GraphBuilder& builder, const std::vector<GraphParameter>& parameters) {
  for (const GraphParameter& parameter : parameters) {
    const auto fault = [&](const std::string& cause) {
      builder.faults.add(place_or(parameter.place, "", "parameter", parameter.name), cause);
    };
    if (builder.graph.parameters.size() == kMaxGraphParameters)
      return fault("a graph has at most 32 parameters");
    if (is_reserved_in_conditions(parameter.name))
      fault("'" + parameter.name +
            "' cannot name a parameter, since a condition could not tell it from its own words");
    if (is_named_before(parameters, parameter)) fault("two parameters have this name");
    if (!std::isfinite(parameter.value)) fault("its value is not finite");
    if (!(parameter.smoothing >= 0)) fault("its smoothing is negative");
    if (parameter.is_trigger && parameter.smoothing > 0) fault("a trigger has no smoothing");
    builder.graph.parameters.push_back(parameter);
  }
}

Transition build_transition(GraphBuilder& builder, const GraphLayer& layer,
                            const GraphTransition& description, const std::string& place) {
  const auto state = [&](const std::string& name) {
    return std::max(
        builder.or_fault(index_by_name(layer.states, &GraphNode::name, name, "state of this layer"),
                         place),
        0);
  };
  Transition transition{.to = static_cast<std::uint8_t>(state(description.to)),
                        .inertial = description.inertial,
                        .sync = description.sync,
                        .interruptible = description.interruptible};
  if (description.from.empty()) transition.from.set().reset(transition.to);
  for (const std::string& name : description.from) transition.from[state(name)] = true;

  if (description.seconds >= 0 && description.seconds <= 3600) {
    transition.seconds = static_cast<float>(description.seconds);
  } else {
    builder.faults.add(place, "a transition lasts from 0 to 3600 seconds");
  }
  if (Result<Condition> condition = parse_condition(description.when, builder.graph.parameters)) {
    transition.condition = std::move(*condition);
  } else {
    builder.faults.add(place, condition.error().message());
  }
  return transition;
}

std::optional<JointWeights> build_mask(GraphBuilder& builder, const GraphLayer& layer,
                                       const std::string& place) {
  if (layer.joints.empty() && layer.except.empty()) return std::nullopt;
  const Skeleton& skeleton = builder.graph.archive.skeleton();
  JointWeights mask(skeleton, layer.joints.empty() ? 1 : 0);
  for (const std::vector<std::string>* names : {&layer.joints, &layer.except}) {
    for (const std::string& name : *names) {
      const int joint = builder.or_fault(joint_by_name(skeleton, name), place);
      if (joint >= 0) mask.set_subtree(joint, names == &layer.joints ? 1 : 0);
    }
  }
  return mask;
}

Layer build_layer(GraphBuilder& builder, const GraphLayer& description) {
  const std::string outer = description.name.empty() ? "" : "layer '" + description.name + "'";
  const std::string place = place_or(description.place, "", "layer", description.name);
  Layer layer{.mask = build_mask(builder, description, place),
              .weight = description.weight,
              .weight_by = builder.parameter(description.weight_by, place),
              .additive = description.additive};
  if (!std::isfinite(layer.weight) || (!layer.additive && (layer.weight < 0 || layer.weight > 1))) {
    builder.faults.add(place,
                       "the weight of a layer is from 0 to 1, or any number if it is additive");
  }
  if (description.states.empty() ||
      std::max(description.states.size(), description.transitions.size()) > kMaxInLayer) {
    builder.faults.add(place, "a layer has from 1 to 250 states, and at most 250 transitions");
    return layer;
  }
  for (const GraphNode& state : description.states) {
    const std::string state_place = place_or(state.place, outer, "state", state.name);
    if (is_named_before(description.states, state)) {
      builder.faults.add(state_place, "two states of this layer are named '" + state.name + "'");
    }
    layer.state_names.push_back(state.name);
    layer.nodes.push_back(build_node(builder, state, state_place, layer.additive));
  }
  for (const GraphTransition& transition : description.transitions) {
    layer.transitions.push_back(
        build_transition(builder, description, transition,
                         place_or(transition.place, outer, "transition to", transition.to)));
  }
  return layer;
}

void build_feet(GraphBuilder& builder, const PlantingOptions& options, const std::string& place) {
  GraphData& graph = builder.graph;
  // Any clip of the archive may show how a knee bends.
  std::vector<Clip> clips;
  std::ranges::remove_copy_if(graph.archive.clips(), std::back_inserter(clips), &Clip::is_additive);
  if (Result<FootPlanter> planter = FootPlanter::create(graph.archive.skeleton(), clips, options)) {
    graph.planter = std::move(*planter);
  } else {
    builder.faults.add(place.empty() ? "feet" : place, planter.error().message());
  }
}

/// FNV-1a of all that gives a state's numbers their meaning.
std::uint32_t fingerprint_of(const GraphData& graph) {
  std::string shape;
  for (const GraphParameter& parameter : graph.parameters) shape += parameter.name + ",";
  for (const Layer& layer : graph.layers) {
    for (const Node& node : layer.nodes)
      shape += node.name + ":" + std::to_string(node.leaves.size());
    for (const Transition& transition : layer.transitions)
      shape += ">" + std::to_string(transition.to);
    shape += ";";
  }
  std::uint32_t hash = 2166136261U;
  for (const char letter : shape) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

GraphData empty_graph(Archive archive) {
  Pose no_change(archive.skeleton());
  std::vector<int> roots;
  for (int joint = 0; std::cmp_less(joint, no_change.joint_count()); ++joint) {
    no_change.set(joint, {});
    if (archive.skeleton().joints()[joint].parent < 0) roots.push_back(joint);
  }
  return {std::move(archive), std::move(no_change), std::move(roots)};
}

}  // namespace
}  // namespace detail

Result<Graph> Graph::create(const GraphDescription& description, Archive archive) {
  detail::GraphBuilder builder{detail::empty_graph(std::move(archive))};
  detail::GraphData& graph = builder.graph;
  builder.legs = detail::legs_in_contact(graph.archive.skeleton(), graph.archive.clips());

  detail::build_parameters(builder, description.parameters);
  graph.turn = builder.parameter(description.turn, description.place);
  if (description.layers.empty() || description.layers.size() > kMaxGraphLayers) {
    builder.faults.add(description.place, "a graph has from 1 to 8 layers");
  }
  for (const GraphLayer& layer : description.layers)
    graph.layers.push_back(detail::build_layer(builder, layer));
  if (description.feet) detail::build_feet(builder, *description.feet, description.feet_place);
  if (description.look) {
    if (Result<detail::Look> look =
            detail::make_look(graph.archive.skeleton(), *description.look)) {
      graph.look = std::move(*look);
    } else {
      builder.faults.add(description.look->place.empty() ? "look" : description.look->place,
                         look.error().message());
    }
  }
  if (const Result<void> checked = builder.faults.result(); !checked)
    return failure(checked.error());

  graph.fingerprint = detail::fingerprint_of(graph);
  return Graph(std::make_shared<const detail::GraphData>(std::move(graph)));
}

}  // namespace tarsus
