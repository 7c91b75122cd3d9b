#include "play/graph/build_node.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <utility>

#include "play/graph/strides.hpp"
#include "play/names.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::detail {
namespace {

/// Seconds by which a time that a person typed may miss the end of a clip.
constexpr double kTypedSlack = 0.005;
constexpr double kShortestStretch = 0.001;

std::string seconds_text(double seconds) {
  const long long milli = std::llround(seconds * 1000);
  return std::to_string(milli / 1000) + "." + std::to_string(1000 + milli % 1000).substr(1) + " s";
}

Result<Stretch> stretch_of(const Clip& clip, const GraphClip& description, Wrap wrap) {
  const double from = description.from.value_or(0);
  const double to = description.to.value_or(clip.duration());
  if (!(from >= 0 && from <= to && from <= clip.duration() &&
        to <= clip.duration() + kTypedSlack)) {
    return failure(ErrorCode::kBadInput, "'from' and 'to' must be in order and inside '" +
                                             description.name + "', which lasts " +
                                             seconds_text(clip.duration()));
  }
  const double length = std::min(to, clip.duration()) - from;
  return Stretch{clip, from, length < kShortestStretch ? 0 : length, wrap};
}

Result<std::vector<Event>> events_of(const Stretch& stretch, const GraphClip& description) {
  const auto is_outside = [&](const Event& event) {
    return !(event.time >= stretch.begin &&
             event.time <= stretch.begin + stretch.length + kTypedSlack);
  };
  if (const auto stray = std::ranges::find_if(description.events, is_outside);
      stray != description.events.end()) {
    return failure(ErrorCode::kBadInput, "the event '" + stray->name +
                                             "' is outside what plays of '" + description.name +
                                             "', " + seconds_text(stretch.begin) + " to " +
                                             seconds_text(stretch.begin + stretch.length));
  }
  std::vector<Event> events;
  for (const std::span<const Event> some : {stretch.clip.events(), std::span(description.events)}) {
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

Pose seam_of(const GraphData& graph, const Stretch& stretch, bool in_place) {
  Pose first(graph.archive.skeleton());
  Pose last(first);
  const auto take = in_place ? sample_in_place
                             : static_cast<void (*)(const Clip&, double, Pose&) noexcept>(sample);
  take(stretch.clip, stretch.begin, first);
  take(stretch.clip, stretch.begin + stretch.length, last);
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

Result<Leaf> build_leaf(GraphBuilder& builder, const GraphClip& description, const GraphNode& node,
                        bool is_additive) {
  GraphData& graph = builder.graph;
  const Result<int> index =
      index_by_name(graph.archive.clips(), &Clip::name, description.name, "clip");
  if (!index) return failure(index.error());
  const Clip& clip = graph.archive.clips()[*index];
  if (auto checked = check_kind(clip, description, is_additive); !checked)
    return failure(checked.error());
  const Result<Stretch> stretch = stretch_of(clip, description, node.wrap);
  if (!stretch) return failure(stretch.error());
  Result<std::vector<Event>> events = events_of(*stretch, description);
  if (!events) return failure(events.error());
  if (description.mirror && !graph.mirror) {
    const Result<Mirror> made = Mirror::create(graph.archive.skeleton());
    if (!made) return failure(made.error());
    graph.mirror = *made;
  }

  Leaf leaf{.stretch = *stretch,
            .speed = std::abs(description.speed),
            .reversed = description.speed < 0,
            .mirrored = description.mirror,
            .events = std::move(*events),
            .track_places = place_tracks(clip, graph.track_names)};
  leaf.markers = find_strides(leaf, builder.legs, graph.mirror ? &*graph.mirror : nullptr);
  if (node.wrap == Wrap::kLoop && stretch->length > 0 &&
      description.close.value_or(description.from || description.to)) {
    leaf.seam = seam_of(graph, *stretch, node.root_motion && !is_additive);
  }
  return leaf;
}

/// Clips that step keep step, and leave the others to their own pace. If none steps, all keep step
/// by their lengths.
void set_in_step(std::vector<Leaf>& leaves) {
  const bool any_steps =
      std::ranges::any_of(leaves, [](const Leaf& leaf) { return !leaf.markers.empty(); });
  for (Leaf& leaf : leaves) {
    leaf.keeps_step =
        leaves.size() > 1 && (any_steps ? !leaf.markers.empty() : leaf.stretch.length > 0);
    if (leaf.markers.empty()) leaf.markers = {0, leaf.stretch.length / 2, leaf.stretch.length};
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
  if (leaf.stretch.length <= 0) return BlendSpace::Point{};
  const Placement lap = leaf.stretch.travel(leaf.position(0), leaf.position(leaf.stretch.length));
  Vec3d velocity = turned(lap.position, -lap.heading / 2) * (leaf.speed / leaf.stretch.length);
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

}  // namespace

int GraphBuilder::or_fault(const Result<int>& index, const std::string& place) {
  if (!index) faults.add(place, index.error().message());
  return index.value_or(-1);
}

int GraphBuilder::parameter(const std::string& name, const std::string& place) {
  if (name.empty()) return kNoParameter;
  return or_fault(index_by_name(graph.parameters, &GraphParameter::name, name, "parameter"), place);
}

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
                             std::string(node.leaves[same - points.begin()].stretch.clip.name()) +
                             "' does; give each its own 'at'");
      continue;
    }
    points.push_back(*point);
    node.leaves.push_back(std::move(*leaf));
  }
  set_in_step(node.leaves);
  node.space = BlendSpace(points);
  return node;
}

}  // namespace tarsus::detail
