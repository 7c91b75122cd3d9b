#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "play/graph/builder.hpp"
#include "play/graph/fill_gaps.hpp"
#include "play/graph/footfalls.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/core/names.hpp"

// Compiles what one state plays: its clips, and the blend tree over them.

namespace tarsus::detail {
namespace {

/// Seconds by which a time that a person typed may miss the end of a clip.
constexpr double kTypedSlack = 0.005;
constexpr double kShortestRange = 0.001;

std::string seconds_text(double seconds) {
  const long long milli = std::llround(seconds * 1000);
  return std::to_string(milli / 1000) + "." + std::to_string(1000 + milli % 1000).substr(1) + " s";
}

Result<ClipRange> range_of(const BodyClip& clip, const GraphClip& description, Wrap wrap) {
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

bool has_track_or_event(const Clip& clip, std::string_view name) {
  for (std::size_t track = 0; track < clip.track_count(); ++track) {
    if (clip.track_name(track) == name) return true;
  }
  return std::ranges::count(clip.events(), name, &Event::name) > 0;
}

/// In a mirror image, a float track or an event is its twin on the other side, if there is one.
std::string name_as_played(const GraphData& graph, const GraphClip& description,
                           std::string_view name) {
  if (!description.mirror) return std::string(name);
  const std::string other = name_on_other_side(name);
  const auto in_clip = [&](const auto& named) {
    return has_track_or_event(named.clip.source(), other);
  };
  const auto in_mesh = [&](const Mesh& mesh) {
    return std::ranges::count(mesh.targets, other, &MorphTarget::name) > 0;
  };
  const bool is_known = other == name || std::ranges::any_of(graph.clips, in_clip) ||
                        std::ranges::any_of(graph.archive.meshes(), in_mesh);
  return is_known ? other : std::string(name);
}

Result<std::vector<Event>> events_of(const GraphData& graph, const ClipRange& range,
                                     const GraphClip& description) {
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
  for (const Event& event : range.clip.source().events()) {
    if (!is_outside(event))
      events.push_back({event.time, name_as_played(graph, description, event.name)});
  }
  events.insert(events.end(), description.events.begin(), description.events.end());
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
  for (const auto& [time, pose] :
       {std::pair{range.begin, &first}, {range.begin + range.length, &last}}) {
    range.clip.sample(time, *pose);
    if (in_place) remove_root_path(range.clip, time, graph.roots, *pose);
  }
  difference(first, last, first);
  return first;
}

std::vector<std::size_t> place_tracks(GraphData& graph, const Clip& clip,
                                      const GraphClip& description) {
  std::vector<std::string>& names = graph.track_names;
  std::vector<std::size_t> places;
  for (std::size_t track = 0; track < clip.track_count(); ++track) {
    const std::string name = name_as_played(graph, description, clip.track_name(track));
    places.push_back(std::ranges::find(names, name) - names.begin());
    if (places.back() == names.size()) names.push_back(name);
  }
  return places;
}

Result<Leaf> build_leaf(GraphBuilder& builder, const GraphClip& description, const GraphNode& node,
                        bool is_additive) {
  GraphData& graph = builder.graph;
  const Result<int> index = clip_by_name(graph, description.name);
  if (!index) return failure(index.error());
  const BodyClip& clip = graph.clips[*index].clip;
  if (auto checked = check_kind(clip.source(), description, is_additive); !checked)
    return failure(checked.error());
  const Result<ClipRange> range = range_of(clip, description, node.wrap);
  if (!range) return failure(range.error());
  Result<std::vector<Event>> events = events_of(graph, *range, description);
  if (!events) return failure(events.error());
  if (!description.tags.empty())
    return failure(ErrorCode::kBadInput, "tags are for the clips of a state with 'match'");
  if (description.mirror) {
    if (const Result<void> made = make_mirror(graph, clip); !made) return failure(made.error());
  }

  Leaf leaf{.range = *range,
            .clip = static_cast<std::size_t>(*index),
            .speed = std::abs(description.speed),
            .reversed = description.speed < 0,
            .mirrored = description.mirror,
            .events = std::move(*events),
            .track_places = place_tracks(graph, clip.source(), description)};
  if (node.wrap == Wrap::kLoop && range->length > 0 &&
      (description.close
           ? *description.close
           : description.from || description.to || (!is_additive && ends_early(graph, *range)))) {
    leaf.loop_correction = loop_correction_of(graph, *range, node.root_motion && !is_additive);
  }
  if (!is_additive) find_footfalls(graph, builder.legs, leaf);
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
    if (leaf.range.length > 0)
      leaf.cadence =
          static_cast<double>(leaf.sync_markers.size() - 1) / 2 * leaf.speed / leaf.range.length;
  }
}

/// A leaf or a branch, as the blend space above it sees it.
struct Child {
  int index = 0;
  /// Over the ground: the means of its clips' velocities, and of their speeds.
  Vec3d velocity;
  double speed = 0;
  /// The most of its clips that play at once.
  std::size_t most_playing = 1;
  /// In a 1D blend: whether it goes against the direction of a positive speed, or across it.
  bool goes_back = false;
  bool goes_sideways = false;
};

/// Finds which way each child of a 1D blend goes, and returns the direction of a positive speed.
/// The signs of any `at` decide that. Otherwise, of clips that go both ways, those that go forwards
/// are positive, or else those that go along +x.
Vec3d orient_children(std::span<const GraphClip* const> clips, Vec3d facing,
                      std::span<Child> children) {
  // The cosine of 45 degrees.
  constexpr double kInLine = 0.7071;
  const double fastest = std::ranges::max(children, {}, &Child::speed).speed;
  // An idle may drift any way, and a nested blend may go all ways.
  const auto way_of = [&](const Child& child) {
    return length(child.velocity) > std::max(fastest / 20, child.speed / 2)
               ? normalized(child.velocity)
               : Vec3d{};
  };
  const auto rank = [&](const Child& child) {
    const Vec3d way = way_of(child);
    if (way == Vec3d{}) return -3.0;
    const double forwards = dot(way, facing);
    return std::abs(forwards) > kInLine ? 3 + forwards : way.x;
  };
  Vec3d ahead = way_of(std::ranges::max(children, {}, rank));
  double vote = 0;
  for (std::size_t i = 0; i < children.size(); ++i) {
    if (clips[i]->at.size() == 1) vote += clips[i]->at[0] * dot(way_of(children[i]), ahead);
  }
  if (vote < 0) ahead = -ahead;
  for (Child& child : children) {
    const Vec3d way = way_of(child);
    child.goes_back = dot(way, ahead) < -kInLine;
    child.goes_sideways = way != Vec3d{} && std::abs(dot(way, ahead)) <= kInLine;
  }
  return ahead;
}

BlendSpace::Point own_point(const Child& child, std::size_t axes) {
  return axes > 1 ? BlendSpace::Point{child.velocity.x, child.velocity.z}
                  : BlendSpace::Point{child.goes_back ? -child.speed : child.speed, 0};
}

double distance_between(BlendSpace::Point a, BlendSpace::Point b = {}) {
  return length(Vec3d{a[0] - b[0], 0, a[1] - b[1]});
}

/// Whether each child lies at about its own speed. Points that end at 1 are a mix, even so.
bool is_metric(std::span<const BlendSpace::Point> points, std::span<const BlendSpace::Point> own) {
  constexpr double kTolerance = 0.3;
  double farthest = 0;
  for (const BlendSpace::Point point : points)
    farthest = std::max(farthest, distance_between(point));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (distance_between(points[i], own[i]) > kTolerance * distance_between(own[i]) + farthest / 50)
      return false;
  }
  return farthest != 1 || std::ranges::equal(points, own);
}

/// Whether a mix goes from standing to moving, with no two clips at nearly the same velocity.
bool mixes_velocities(std::span<const BlendSpace::Point> own, double fastest) {
  for (std::size_t i = 0; i < own.size(); ++i) {
    for (const BlendSpace::Point other : own.first(i)) {
      if (distance_between(own[i], other) < distance_between(other) / 5 + fastest / 50)
        return false;
    }
  }
  return std::ranges::any_of(own,
                             [&](auto point) { return distance_between(point) < fastest / 50; });
}

/// Finds what the branch's parameters have to do with the velocities of its children.
void relate_to_velocity(std::span<const Child> children, std::size_t axes, Branch& branch) {
  std::vector<BlendSpace::Point> own;
  for (const Child& child : children) own.push_back(own_point(child, axes));
  branch.is_metric = is_metric(branch.points, own);
  if (branch.is_metric) own = branch.points;

  for (const BlendSpace::Point point : own)
    branch.fastest = std::max(branch.fastest, distance_between(point));
  for (const BlendSpace::Point point : own) {
    if (point[0] < -branch.fastest / 50) branch.least = std::min(branch.least, point[0]);
    if (point[0] > branch.fastest / 50) branch.most = std::max(branch.most, point[0]);
  }
  branch.slowest = branch.fastest;
  Vec3d way;
  for (const BlendSpace::Point point : own) {
    if (distance_between(point) <= branch.fastest / 50) continue;
    branch.slowest = std::min(branch.slowest, distance_between(point));
    way += normalized(Vec3d{point[0], 0, point[1]});
  }
  way = normalized(way);
  const auto goes_against = [&](BlendSpace::Point point) {
    return point[0] * way.x + point[1] * way.z < -branch.slowest / 4;
  };
  if (axes > 1 && std::ranges::none_of(own, goes_against)) branch.only_way = way;
  branch.is_metric = branch.is_metric && branch.fastest > 0;
  if (branch.is_metric || mixes_velocities(own, branch.fastest)) branch.by_velocity.emplace(own);
}

/// As in Node.
double slowest_gait_of(const Node& node) {
  if (node.branches.size() != 1) return 0;
  const Branch& branch = node.branches[0];
  if (!branch.is_metric || branch.axes[1] != kNoParameter) return 0;
  for (std::size_t i = 0; i < branch.points.size(); ++i) {
    const double speed = branch.points[i][0];
    if (speed < 0 || node.leaves[branch.children[i]].is_synced != (speed >= branch.slowest))
      return 0;
  }
  return branch.slowest;
}

/// A clip in a higher layer keeps its own time, but a blend there follows the legs' velocity.
void sum_up(GraphData& graph, Node& node) {
  const bool is_first_layer = graph.layers.empty();
  const auto is_in_place = [](const Leaf& leaf) {
    return leaf.range.clip.root_motion().path.empty();
  };
  const auto is_its_gait = [&](const Leaf& leaf) { return is_gait(node, leaf); };
  node.is_metric = std::ranges::any_of(node.branches, &Branch::is_metric);
  node.has_gait =
      std::ranges::any_of(node.leaves, is_its_gait) && (is_first_layer || !node.branches.empty());
  for (const Branch& branch : node.branches) {
    if (!node.has_gait || !branch.by_velocity) continue;
    if (node.smoothed_id == 0) node.smoothed_id = ++graph.smoothed_count;
    if (branch.axes[1] != kNoParameter || (branch.least < 0 && branch.most > 0))
      graph.goes_many_ways = node.goes_many_ways = true;
  }
  node.has_starts = is_first_layer && node.smoothed_id != 0 && !node.goes_many_ways &&
                    !std::ranges::all_of(node.leaves, &Leaf::is_synced);
  if (node.has_starts) node.slowest_gait = slowest_gait_of(node);
  node.is_steady = std::ranges::all_of(node.leaves, is_in_place);
  node.has_events =
      std::ranges::any_of(node.leaves, [](const Leaf& leaf) { return !leaf.events.empty(); });
}

Result<BlendSpace::Point> point_of(const Child& child, std::span<const float> at,
                                   std::size_t axes) {
  if (at.empty()) return own_point(child, axes);
  if (at.size() == axes && std::isfinite(at.front()) && std::isfinite(at.back()))
    return BlendSpace::Point{at[0], axes > 1 ? at[1] : 0};
  return failure(ErrorCode::kBadInput,
                 axes > 1 ? "'at' must be two numbers, one for each parameter of the blend"
                          : "'at' must be one number, since the blend has one parameter");
}

const char* fault_in_shape(std::span<const GraphClip> clips, std::span<const std::string> blend) {
  if (clips.size() > kMaxBlendPoints) return "a blend has at most 32 clips";
  if (clips.empty() && !blend.empty()) return "the blend has no clips";
  if (clips.size() > 1 && blend.empty())
    return "several clips need 'blend', the parameter that chooses among them";
  return blend.size() > 2 ? "a blend has one parameter or two" : nullptr;
}

struct TreeBuilder {
  GraphBuilder* builder;
  const GraphNode* description;
  bool is_additive;
  Node node;

  std::optional<Child> add_child(const GraphClip& clip, const std::string& place) {
    if (!clip.clips.empty() || !clip.blend.empty())
      return add_branch(clip.clips, clip.blend, place);
    Result<Leaf> leaf = build_leaf(*builder, clip, *description, is_additive);
    if (!leaf) {
      builder->faults.add(place, leaf.error().message());
      return std::nullopt;
    }
    const Vec3d velocity = leaf->velocity;
    node.leaves.push_back(std::move(*leaf));
    return Child{static_cast<int>(node.leaves.size()) - 1, velocity, length(velocity)};
  }

  /// Whether it is a clip that seems to stay in place only because no foot was seen to push it.
  [[nodiscard]] bool lacks_feet(const Child& child) const {
    const auto has_contacts = [](const Footfalls& leg) { return !leg.stances.empty(); };
    return !is_additive && child.index >= 0 && child.speed < 1e-4 &&
           std::ranges::none_of(node.leaves[child.index].legs, has_contacts);
  }

  std::optional<Child> add_branch(std::span<const GraphClip> clips,
                                  std::span<const std::string> blend, const std::string& place) {
    if (const char* fault = fault_in_shape(clips, blend)) {
      builder->faults.add(place, fault);
      return std::nullopt;
    }
    Branch branch;
    for (std::size_t axis = 0; axis < blend.size(); ++axis)
      branch.axes[axis] = builder->parameter(blend[axis], place);

    Child whole{.most_playing = 0};
    std::vector<BlendSpace::Point>& points = branch.points;
    std::vector<Child> children;
    std::vector<std::string> names;
    std::vector<std::size_t> playing;
    std::vector<Child> built;
    std::vector<const GraphClip*> sources;
    for (const GraphClip& clip : clips) {
      const std::optional<Child> child = add_child(clip, clip.place.empty() ? place : clip.place);
      if (!child) continue;
      built.push_back(*child);
      sources.push_back(&clip);
    }
    if (blend.size() == 1 && built.size() > 1)
      branch.ahead = orient_children(sources, facing_of(*builder), built);

    for (std::size_t i = 0; i < built.size(); ++i) {
      const GraphClip& clip = *sources[i];
      const Child* const child = &built[i];
      const std::string& clip_place = clip.place.empty() ? place : clip.place;
      const Result<BlendSpace::Point> point =
          point_of(*child, clip.at, std::max<std::size_t>(blend.size(), 1));
      if (!point) {
        builder->faults.add(clip_place, point.error().message());
        continue;
      }
      const std::string name = child->index < 0 ? "a nested blend" : "'" + clip.name + "'";
      if (child->goes_sideways && clip.at.empty()) {
        builder->faults.add(
            clip_place, name +
                            " goes sideways to the blend's other clips, which one speed cannot "
                            "tell apart; blend by two parameters, for the velocity along x and z");
        continue;
      }
      const auto same = std::ranges::find_if(points, [&](BlendSpace::Point other) {
        return std::abs(other[0] - (*point)[0]) + std::abs(other[1] - (*point)[1]) < 1e-4;
      });
      if (same != points.end()) {
        const auto other = same - points.begin();
        const bool no_feet = clip.at.empty() && lacks_feet(*child) && lacks_feet(children[other]);
        builder->faults.add(
            clip_place,
            name + " lies where " + names[other] + " does" +
                (no_feet ? ": neither travels, and no feet were found in them; name the feet with "
                           "`feet` when compressing, or give each its own 'at'"
                         : "; give each its own 'at'"));
        continue;
      }
      points.push_back(*point);
      children.push_back(*child);
      names.push_back(name);
      playing.push_back(child->most_playing);
      branch.children.push_back(child->index);
      whole.velocity += child->velocity / static_cast<double>(clips.size());
      whole.speed += child->speed / static_cast<double>(clips.size());
    }
    std::ranges::sort(playing, std::greater());
    for (std::size_t i = 0; i < playing.size() && i <= blend.size(); ++i)
      whole.most_playing += playing[i];
    branch.space = BlendSpace(points);
    if (children.size() > 1) relate_to_velocity(children, blend.size(), branch);
    node.branches.push_back(std::move(branch));
    whole.index = -static_cast<int>(node.branches.size());
    return whole;
  }
};

}  // namespace

Node build_node(GraphBuilder& builder, const GraphNode& description, const std::string& place,
                bool is_additive) {
  TreeBuilder tree{&builder,
                   &description,
                   is_additive,
                   {.speed = builder.parameter(description.speed_by, place),
                    .wrap = description.wrap,
                    .root_motion = description.root_motion}};
  const std::optional<Child> top = tree.add_branch(description.clips, description.blend, place);
  if (top && (top->most_playing > kMaxBlended || tree.node.leaves.size() > kMaxLeaves))
    builder.faults.add(place, "a blend tree has at most 250 clips, and plays at most 12 at once");
  if (tree.node.leaves.size() < 2) tree.node.branches.clear();
  if (top && !tree.node.branches.empty())
    fill_gaps(builder, facing_of(builder), top->most_playing, tree.node);
  choose_synced(tree.node.leaves);
  find_leg_phases(tree.node.leaves);
  sum_up(builder.graph, tree.node);
  return std::move(tree.node);
}

}  // namespace tarsus::detail
