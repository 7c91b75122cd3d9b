#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "play/graph/builder.hpp"
#include "play/stages/hands.hpp"
#include "tarsus/ik/joint_frames.hpp"

// Compiles a GraphDescription from the top: its archives, parameters, layers and stages.

namespace tarsus {
namespace detail {
namespace {

void add_clips(GraphBuilder& builder, const Archive& archive, std::size_t number,
               const std::string& place) {
  GraphData& graph = builder.graph;
  const Result<std::vector<BodyClip>> clips =
      BodyClip::fit(archive, graph.archive.skeleton(), graph.foreign);
  if (!clips) {
    return builder.faults.add(
        place, "archive " + std::to_string(number) + " does not fit: " + clips.error().message());
  }
  const std::size_t earlier = graph.clips.size();
  for (const BodyClip& clip : *clips) {
    const std::string_view name = clip.source().name();
    NamedClip named{clip, std::to_string(number) + ":" + std::string(name)};
    for (NamedClip& other : std::span(graph.clips).first(earlier)) {
      if (other.clip.source().name() == name) other.is_ambiguous = named.is_ambiguous = true;
    }
    graph.clips.push_back(std::move(named));
    if (!clip.source().is_additive()) builder.whole_clips.push_back(clip);
  }
}

/// Those that motion matching names need not be declared.
void add_matched_parameters(std::span<const GraphNode> states, std::vector<GraphParameter>& all) {
  for (const GraphNode& state : states) {
    add_matched_parameters(state.states, all);
    if (!state.match) continue;
    const GraphMatch& match = *state.match;
    for (const auto* names :
         {&match.velocity, &match.facing, &match.path, &match.only, &match.favour}) {
      for (const std::string& name : *names) {
        if (std::ranges::count(all, name, &GraphParameter::name) == 0)
          all.push_back({.name = name, .place = state.place});
      }
    }
  }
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
    if (&*std::ranges::find(parameters, parameter.name, &GraphParameter::name) != &parameter)
      fault("two parameters have this name");
    if (!std::isfinite(parameter.value)) fault("its value is not finite");
    if (!(parameter.smoothing >= 0)) fault("its smoothing is negative");
    if (parameter.is_trigger && parameter.smoothing > 0) fault("a trigger has no smoothing");
    if (!(parameter.wait >= 0 && parameter.wait <= 3600))
      fault("it can wait from 0 to 3600 seconds");
    if (!parameter.is_trigger && parameter.wait > 0) fault("only a trigger can wait");
    builder.graph.parameters.push_back(parameter);
  }
}

std::optional<LayerMask> build_mask(GraphBuilder& builder, const GraphLayer& layer,
                                    const std::string& place) {
  if (layer.joints.empty() && layer.except.empty()) return std::nullopt;
  const Skeleton& skeleton = builder.graph.archive.skeleton();
  LayerMask mask{JointWeights(skeleton, layer.joints.empty() ? 1 : 0)};
  for (const std::vector<std::string>* names : {&layer.joints, &layer.except}) {
    for (const std::string& name : *names) {
      const int joint = builder.or_fault(joint_by_name(skeleton, name), place);
      if (joint >= 0) mask.weights.set_subtree(joint, names == &layer.joints ? 1 : 0);
    }
  }
  for (int joint = 0; layer.model_space && std::cmp_less(joint, skeleton.joint_count()); ++joint) {
    const int parent = parent_of(skeleton, joint);
    if (parent >= 0 && mask.weights.get(joint) > mask.weights.get(parent))
      mask.tops.push_back(joint);
  }
  return mask;
}

Layer build_layer(GraphBuilder& builder, const GraphLayer& description) {
  const std::string place = place_or(description.place, "", "layer", description.name);
  Layer layer{.name = description.name,
              .mask = build_mask(builder, description, place),
              .weight = description.weight,
              .weight_by = builder.parameter(description.weight_by, place),
              .additive = description.additive};
  if (!std::isfinite(layer.weight) || (!layer.additive && (layer.weight < 0 || layer.weight > 1))) {
    builder.faults.add(place,
                       "the weight of a layer is from 0 to 1, or any number if it is additive");
  }
  if (description.model_space && description.additive)
    builder.faults.add(place, "an additive layer cannot blend in model space");
  build_machine(builder, description, place, layer);
  return layer;
}

void build_shots(GraphBuilder& builder) {
  for (const NamedClip& named : builder.graph.clips) {
    const GraphNode once{.clips = {{std::string(named.name())}}, .wrap = Wrap::kClamp};
    builder.graph.shots.push_back(
        {build_node(builder, once, "", named.clip.source().is_additive())});
  }
}

template <class Stage>
void keep(GraphBuilder& builder, Result<Stage> stage, const std::string& place, const char* name,
          std::optional<Stage>& out) {
  if (stage) {
    out = std::move(*stage);
  } else {
    builder.faults.add(place.empty() ? name : place, stage.error().message());
  }
}

void build_stages(GraphBuilder& builder, const GraphDescription& description) {
  GraphData& graph = builder.graph;
  const Skeleton& skeleton = graph.archive.skeleton();
  // Any clip of the archives may show how a knee or an elbow bends.
  graph.hinges = find_hinges(skeleton, builder.whole_clips);
  if (description.feet) {
    keep(builder,
         FootPlanter::of_body_clips(skeleton, builder.whole_clips, *description.feet,
                                    graph.archive.meshes()),
         description.feet_place, "feet", graph.planter);
  }
  if (description.look) {
    keep(builder,
         make_look_at(skeleton, *description.look, builder.legs, graph.size, graph.front,
                      builder.typical_poses),
         description.look->place, "look", graph.look);
  }
  if (!description.springs) return;
  // Its faults have their places already.
  const Result<SpringBones> springs =
      make_spring_rig(*description.springs, graph.archive).and_then([&](const SpringRig& rig) {
        return SpringBones::create(skeleton, rig);
      });
  springs ? void(graph.springs = *springs) : builder.faults.add("", springs.error().message());
}

/// FNV-1a of all that gives a state's numbers their meaning. Saved states hold it.
std::uint32_t fingerprint_of(const GraphData& graph) {
  std::string shape;
  for (const GraphParameter& parameter : graph.parameters) shape += parameter.name + ",";
  for (const Layer& layer : graph.layers) {
    for (std::size_t i = 0; i < layer.states.size(); ++i) {
      shape += layer.state_names[i] + ":" +
               std::to_string(
                   std::ranges::count(layer.states[i].node.leaves, false, &Leaf::fills_a_gap));
      if (layer.states[i].library) shape += "*" + std::to_string(layer.states[i].takes.size());
    }
    for (const Transition& transition : layer.transitions)
      shape += ">" + std::to_string(transition.to);
    shape += ";";
  }
  return hash_of_name(shape);
}

GraphData empty_graph(Archive archive) {
  const Pose rest(archive.skeleton());
  GraphData graph{std::move(archive), rest};
  Box extent;
  bool holds_origin = false;
  for (int joint = 0; std::cmp_less(joint, rest.joint_count()); ++joint) {
    graph.no_change.set(joint, {});
    const Vec3 at = cast<float>(matrix_in(rest, joint).column(3));
    // A root, and the nodes that hang from it, may lie at the origin, far from the body.
    if (parent_of(rest.skeleton(), joint) < 0) {
      graph.roots.push_back(joint);
    } else if (at == Vec3{}) {
      holds_origin = true;
    } else {
      extent = merged(extent, {at, at});
    }
  }
  const Vec3 middle = (extent.low + extent.high) * Vec3{0.5F, 0, 0.5F};
  if (holds_origin && !(length(middle) > length(extent.high - extent.low) / 2))
    extent = merged(extent, {Vec3{}, Vec3{}});
  const Vec3 sides = extent.empty() ? Vec3{} : extent.high - extent.low;
  graph.size = std::max({sides.x, sides.y, sides.z, 0.0F}) / 2;
  if (!(graph.size > 0 && std::isfinite(graph.size))) graph.size = 1;
  return graph;
}

}  // namespace
}  // namespace detail

Result<Graph> Graph::create(const GraphDescription& description, Archive archive,
                            std::span<const Archive> more) {
  detail::GraphBuilder builder{detail::empty_graph(std::move(archive))};
  detail::GraphData& graph = builder.graph;
  graph.more_archives.assign(more.begin(), more.end());
  detail::add_clips(builder, graph.archive, 1, description.place);
  for (std::size_t i = 0; i < more.size(); ++i)
    detail::add_clips(builder, more[i], i + 2, description.place);
  // The clips of an archive that does not fit would each be missed.
  if (builder.faults.any()) return failure(builder.faults.result().error());
  builder.legs = detail::legs_in_contact(graph.archive.skeleton(), builder.whole_clips);
  detail::find_facing(builder);
  builder.has_foot_ik = description.feet.has_value();

  std::vector<GraphParameter> parameters = description.parameters;
  for (const GraphLayer& layer : description.layers)
    detail::add_matched_parameters(layer.states, parameters);
  detail::build_parameters(builder, parameters);
  graph.yaw_rate = builder.parameter(description.turn, description.place);
  if (description.layers.empty() || description.layers.size() > kMaxGraphLayers) {
    builder.faults.add(description.place, "a graph has from 1 to 8 layers");
  }
  for (const GraphLayer& layer : description.layers)
    graph.layers.push_back(detail::build_layer(builder, layer));
  detail::build_shots(builder);
  detail::build_windows(builder, description.place);
  detail::build_stages(builder, description);
  if (builder.faults.any()) return failure(builder.faults.result().error());

  std::ranges::move(detail::find_dead_ends(graph), std::back_inserter(graph.warnings));
  graph.fingerprint = detail::fingerprint_of(graph);
  return Graph(std::make_shared<const detail::GraphData>(std::move(graph)));
}

}  // namespace tarsus
