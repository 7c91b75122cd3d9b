#pragma once

#include <string>
#include <vector>

#include "play/graph/graph_data.hpp"
#include "play/names.hpp"
#include "tarsus/core/messages.hpp"

// The steps that compile a GraphDescription: they check it, and replace names by indices.

namespace tarsus::detail {

/// A graph on its way from a description. A part at fault is left out, and the rest still checked.
struct GraphBuilder {
  GraphData graph;
  Faults faults;
  /// Those that are not additive.
  std::vector<BodyClip> whole_clips;
  /// The joints of each leg that has contacts.
  std::vector<std::vector<int>> legs;
  /// Poses of the clips in place, if the rest pose does not tell how the body faces.
  std::vector<Pose> typical_poses;
  bool has_foot_ik = false;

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

/// `place` if there is one; else "`kind` '`name`'", after `outer` if there is that.
[[nodiscard]] inline std::string place_or(const std::string& place, const std::string& outer,
                                          const char* kind, const std::string& name) {
  if (!place.empty()) return place;
  return outer + (outer.empty() ? "" : ", ") + kind + " '" + name + "'";
}

[[nodiscard]] Node build_node(GraphBuilder& builder, const GraphNode& description,
                              const std::string& place, bool is_additive);

/// A state of motion matching, with its index. `layer` is the one that it is for.
[[nodiscard]] State build_matching(GraphBuilder& builder, const GraphNode& description,
                                   const std::string& place, const Layer& layer);

/// Sets the graph's front. Requires its clips and its legs.
void find_facing(GraphBuilder& builder);

/// The level direction that the body faces from its root.
[[nodiscard]] Vec3d facing_of(const GraphBuilder& builder);

/// Gives the graph its mirror, if it has none, by how the clip moves. Its plane holds the front.
[[nodiscard]] Result<void> make_mirror(GraphData& graph, const BodyClip& clip);

/// Whether it is a loop that stops short of its first pose by up to a frame, as when an exporter
/// leaves out the repeated pose or resamples to another rate.
[[nodiscard]] bool ends_early(const GraphData& graph, const ClipRange& range);

/// The farthest that a joint jumps from the end of a leaf to its start; 0 if it only ends early.
[[nodiscard]] double seam_of(const GraphData& graph, const Leaf& leaf);

/// Fills in a layer's states and transitions, with its sub-state machines laid flat.
void build_machine(GraphBuilder& builder, const GraphLayer& description, const std::string& place,
                   Layer& layer);

/// Pairs the events of all states into windows.
void build_windows(GraphBuilder& builder, const std::string& place);

/// What Graph::warnings() gives.
[[nodiscard]] std::vector<std::string> find_dead_ends(const GraphData& graph);

}  // namespace tarsus::detail
