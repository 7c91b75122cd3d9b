#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "play/clip_range.hpp"
#include "play/graph/clock.hpp"
#include "play/graph/graph_data.hpp"
#include "play/names.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/fit_mirror.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/play/graph.hpp"

// Compiles a GraphDescription: checks it, and replaces names by indices.

namespace tarsus {
namespace detail {
namespace {

/// A graph on its way from a description. A part at fault is left out, and the rest still checked.
struct GraphBuilder {
  GraphData graph;
  Faults faults;
  /// The joints of each leg that has contacts.
  std::vector<std::vector<int>> legs;

  /// The index, or after recording the fault, -1.
  int or_fault(const Result<int>& index, const std::string& place) {
    if (!index) faults.add(place, index.error().message());
    return index.value_or(-1);
  }

  /// kNoParameter for an empty name.
  int parameter(const std::string& name, const std::string& place) {
    if (name.empty()) return kNoParameter;
    return or_fault(index_by_name(graph.parameters, &GraphParameter::name, name, "parameter"),
                    place);
  }
};

/// Seconds by which a time that a person typed may miss the end of a clip.
constexpr double kTypedSlack = 0.005;
constexpr double kShortestRange = 0.001;

std::string seconds_text(double seconds) {
  const long long milli = std::llround(seconds * 1000);
  return std::to_string(milli / 1000) + "." + std::to_string(1000 + milli % 1000).substr(1) + " s";
}

Result<ClipRange> range_of(const Clip& clip, const GraphClip& description, Wrap wrap) {
  const double from = description.from.value_or(0);
  const double to = description.to.value_or(clip.duration());
  if (!(from >= 0 && from <= to && from <= clip.duration() &&
        to <= clip.duration() + kTypedSlack)) {
    return failure(ErrorCode::kBadInput, "'from' and 'to' must be in order and inside '" +
                                             description.name + "', which lasts " +
                                             seconds_text(clip.duration()));
  }
  const double length = std::min(to, clip.duration()) - from;
  return ClipRange{clip, from, length < kShortestRange ? 0 : length, wrap};
}

Result<std::vector<Event>> events_of(const ClipRange& range, const GraphClip& description) {
  const auto is_outside = [&](const Event& event) {
    return !(event.time >= range.begin && event.time <= range.begin + range.length + kTypedSlack);
  };
  if (const auto stray = std::ranges::find_if(description.events, is_outside);
      stray != description.events.end()) {
    return failure(ErrorCode::kBadInput, "the event '" + stray->name +
                                             "' is outside what plays of '" + description.name +
                                             "', " + seconds_text(range.begin) + " to " +
                                             seconds_text(range.begin + range.length));
  }
  std::vector<Event> events;
  for (const std::span<const Event> some : {range.clip.events(), std::span(description.events)}) {
    std::ranges::remove_copy_if(some, std::back_inserter(events), is_outside);
  }
  std::ranges::stable_sort(events, {}, &Event::time);
  return events;
}

Result<void> check_kind(const Clip& clip, const GraphClip& description, bool is_additive) {
  const auto refuse = [&](const char* cause) {
    return failure(ErrorCode::kBadInput, "'" + description.name + "' " + cause);
  };
  if (is_additive && !clip.is_additive())
    return refuse("is in an additive layer, so it must be compressed with `additive`");
  if (!is_additive && clip.is_additive()) return refuse("is additive, so its layer must be too");
  if (is_additive && description.mirror) return refuse("is additive, and cannot be mirrored");
  const double speed = std::abs(description.speed);
  if (!(speed >= 0.001 && speed <= 1000))
    return refuse(
        "must have a speed from 0.001 to 1000, either way; to hold a pose, make 'from' and 'to' "
        "equal");
  return {};
}

Pose loop_correction_of(const GraphData& graph, const ClipRange& range, bool in_place) {
  Pose first(graph.archive.skeleton());
  Pose last(first);
  const auto take = in_place ? sample_in_place
                             : static_cast<void (*)(const Clip&, double, Pose&) noexcept>(sample);
  take(range.clip, range.begin, first);
  take(range.clip, range.begin + range.length, last);
  difference(first, last, first);
  return first;
}

std::vector<std::size_t> place_tracks(const Clip& clip, std::vector<std::string>& names) {
  std::vector<std::size_t> places;
  for (std::size_t track = 0; track < clip.track_count(); ++track) {
    places.push_back(std::ranges::find(names, clip.track_name(track)) - names.begin());
    if (places.back() == names.size()) names.emplace_back(clip.track_name(track));
  }
  return places;
}

Result<Mirror> mirror_to_play(const Archive& archive, const Clip& clip) {
  std::vector<Pose> poses(16, Pose(archive.skeleton()));
  for (int i = 0; i < std::ssize(poses); ++i) sample(clip, clip.duration() * i / 15, poses[i]);
  return fit_mirror(archive.skeleton(), archive.skins(), poses);
}

Result<Leaf> build_leaf(GraphBuilder& builder, const GraphClip& description, const GraphNode& node,
                        bool is_additive) {
  GraphData& graph = builder.graph;
  const Result<int> index =
      index_by_name(graph.archive.clips(), &Clip::name, description.name, "clip");
  if (!index) return failure(index.error());
  const Clip& clip = graph.archive.clips()[*index];
  if (auto checked = check_kind(clip, description, is_additive); !checked)
    return failure(checked.error());
  const Result<ClipRange> range = range_of(clip, description, node.wrap);
  if (!range) return failure(range.error());
  Result<std::vector<Event>> events = events_of(*range, description);
  if (!events) return failure(events.error());
  if (description.mirror && !graph.mirror) {
    const Result<Mirror> made = mirror_to_play(graph.archive, clip);
    if (!made) return failure(made.error());
    graph.mirror = *made;
  }

  Leaf leaf{.range = *range,
            .speed = std::abs(description.speed),
            .reversed = description.speed < 0,
            .mirrored = description.mirror,
            .events = std::move(*events),
            .track_places = place_tracks(clip, graph.track_names)};
  leaf.sync_markers =
      find_sync_markers(leaf, builder.legs, graph.mirror ? &*graph.mirror : nullptr);
  if (node.wrap == Wrap::kLoop && range->length > 0 &&
      description.close.value_or(description.from || description.to)) {
    leaf.loop_correction = loop_correction_of(graph, *range, node.root_motion && !is_additive);
  }
  return leaf;
}

/// Clips with sync markers are synced, and the others play at their own rate. If none has any, all
/// are synced by their lengths.
void choose_synced(std::vector<Leaf>& leaves) {
  const bool any_steps =
      std::ranges::any_of(leaves, [](const Leaf& leaf) { return !leaf.sync_markers.empty(); });
  for (Leaf& leaf : leaves) {
    leaf.is_synced =
        leaves.size() > 1 && (any_steps ? !leaf.sync_markers.empty() : leaf.range.length > 0);
    if (leaf.sync_markers.empty())
      leaf.sync_markers = {0, leaf.range.length / 2, leaf.range.length};
  }
}

Result<BlendSpace::Point> point_of(const GraphData& graph, const Leaf& leaf,
                                   std::span<const float> at, std::size_t axes) {
  if (!at.empty()) {
    if (at.size() == axes && std::isfinite(at.front()) && std::isfinite(at.back()))
      return BlendSpace::Point{at[0], axes > 1 ? at[1] : 0};
    return failure(ErrorCode::kBadInput,
                   axes > 1 ? "'at' must be two numbers, one for each parameter of the blend"
                            : "'at' must be one number, since the blend has one parameter");
  }
  if (leaf.range.length <= 0) return BlendSpace::Point{};
  const Placement lap = leaf.range.travel(leaf.position(0), leaf.position(leaf.range.length));
  Vec3d velocity = turned(lap.position, -lap.heading / 2) * (leaf.speed / leaf.range.length);
  if (leaf.mirrored) velocity = reflected_step(graph, {velocity}).position;
  velocity.y = 0;
  return axes > 1 ? BlendSpace::Point{velocity.x, velocity.z}
                  : BlendSpace::Point{length(velocity), 0};
}

bool check_shape(GraphBuilder& builder, const GraphNode& description, const std::string& place) {
  const char* fault = nullptr;
  if (description.blend.size() > 2) fault = "a blend has one parameter or two";
  if (description.clips.size() > 1 && description.blend.empty())
    fault = "several clips need 'blend', the parameter that chooses among them";
  if (description.clips.empty() && !description.blend.empty()) fault = "the blend has no clips";
  if (description.clips.size() > kMaxBlendPoints) fault = "a blend has at most 32 clips";
  if (fault != nullptr) builder.faults.add(place, fault);
  return fault == nullptr;
}

/// `place` if there is one; else "`kind` '`name`'", after `outer` if there is that.
std::string place_or(const std::string& place, const std::string& outer, const char* kind,
                     const std::string& name) {
  if (!place.empty()) return place;
  return outer + (outer.empty() ? "" : ", ") + kind + " '" + name + "'";
}

Node build_node(GraphBuilder& builder, const GraphNode& description, const std::string& place,
                bool is_additive) {
  Node node{.name = description.name,
            .speed = builder.parameter(description.speed_by, place),
            .wrap = description.wrap,
            .root_motion = description.root_motion};
  if (!check_shape(builder, description, place)) return node;
  for (std::size_t axis = 0; axis < description.blend.size(); ++axis) {
    node.axes[axis] = builder.parameter(description.blend[axis], place);
  }

  std::vector<BlendSpace::Point> points;
  for (const GraphClip& clip : description.clips) {
    const std::string& clip_place = clip.place.empty() ? place : clip.place;
    Result<Leaf> leaf = build_leaf(builder, clip, description, is_additive);
    const Result<BlendSpace::Point> point = leaf.and_then([&](const Leaf& built) {
      return point_of(builder.graph, built, clip.at,
                      std::max<std::size_t>(description.blend.size(), 1));
    });
    if (!point) {
      builder.faults.add(clip_place, point.error().message());
      continue;
    }
    const auto same = std::ranges::find_if(points, [&](BlendSpace::Point other) {
      return std::abs(other[0] - (*point)[0]) + std::abs(other[1] - (*point)[1]) < 1e-4;
    });
    if (same != points.end()) {
      builder.faults.add(clip_place,
                         "'" + clip.name + "' lies where '" +
                             std::string(node.leaves[same - points.begin()].range.clip.name()) +
                             "' does; give each its own 'at'");
      continue;
    }
    points.push_back(*point);
    node.leaves.push_back(std::move(*leaf));
  }
  choose_synced(node.leaves);
  node.space = BlendSpace(points);
  return node;
}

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
  graph.yaw_rate = builder.parameter(description.turn, description.place);
  if (description.layers.empty() || description.layers.size() > kMaxGraphLayers) {
    builder.faults.add(description.place, "a graph has from 1 to 8 layers");
  }
  for (const GraphLayer& layer : description.layers)
    graph.layers.push_back(detail::build_layer(builder, layer));
  if (description.feet) detail::build_feet(builder, *description.feet, description.feet_place);
  if (description.look) {
    if (Result<detail::LookAt> look =
            detail::make_look_at(graph.archive.skeleton(), *description.look)) {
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
