#include "play/graph/evaluate.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/slots.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/ik/joint_frames.hpp"

// From a graph's state to a pose: blend spaces, transitions, layers, then slots.
//
// A transition is a cross-fade, or inertialization (Bollo, "Inertialization: High-Performance
// Animation Transitions in Gears of War", GDC 2018). Bollo stores an offset and a velocity for each
// joint. Here the offset is sampled again in each frame, which costs more and keeps the state
// small.

namespace tarsus {
namespace detail {
namespace {

/// About a plane through the root, as its steps are, wherever the rest pose stands.
void mirror_in_place(const GraphData& graph, Pose& pose) {
  mirror(*graph.mirror, pose, pose);
  for (const int root : graph.roots) {
    Transform local = pose.get(root);
    local.translation -= graph.mirror->normal() * (2 * graph.mirror->offset());
    pose.set(root, local);
  }
}

void turn_in_place(const GraphData& graph, double angle, Pose& pose) {
  const Transform turn{.rotation = cast<float>(Quatd::from_axis_angle({0, 1, 0}, angle))};
  for (const int root : graph.roots) pose.set(root, turn * pose.get(root));
}

/// Computes the pose of one layer or slot.
struct Poser {
  const GraphData* graph;
  const GraphState* state;
  const JointMask* detail;
  GraphScratch* scratch;
  const Shortcuts* shortcuts;
  bool is_additive;
  /// What lies below it; null for the rest pose.
  const Pose* below;

  void pose_leaf(const Node& node, const Leaf& leaf, double time, Pose& out) const {
    if (detail != nullptr) is_additive ? void(out = graph->no_change) : out.reset();
    if (detail == nullptr && !shortcuts->decoded.empty() && shortcuts->decoded[leaf.clip]) {
      shortcuts->decoded[leaf.clip]->sample(time, out);
    } else {
      leaf.range.clip.sample(time, detail, GraphAccess::foreign(*scratch), out);
    }
    if (node.root_motion && !is_additive)
      remove_root_path(leaf.range.clip, time, graph->roots, out);
    if (leaf.loop_correction) {
      add({&*leaf.loop_correction,
           static_cast<float>((time - leaf.range.begin) / leaf.range.length - 0.5)},
          out);
    }
    if (leaf.mirrored) mirror_in_place(*graph, out);
  }

  void pose_node(const Node& node, StateClock clock, Pose& out) const {
    const KeptWeights* const kept = shortcuts->kept;
    if (kept != nullptr && kept->node == &node) return pose_blend(node, kept->weights, clock, out);
    pose_blend(node, blend_weights(node, *state), clock, out);
  }

  void pose_blend(const Node& node, const BlendWeights& weights, StateClock clock,
                  Pose& out) const {
    const Pose* const nothing = is_additive ? &graph->no_change : below;
    if (node.leaves.empty()) nothing != nullptr ? void(out = *nothing) : out.reset();
    Pose& spare = GraphAccess::poses(*scratch)[2];
    double total = 0;
    const double turn = mean_turn(node, weights);
    // Each is a long chain of divisions and roundings, which overlap when they come together.
    std::array<double, kMaxBlended> times;
    for (std::size_t i = 0; i < weights.count; ++i)
      times[i] = time_of(node.leaves[weights.items[i].point], clock);
    const double* time = times.data();
    for (const auto& [point, weight] : weights) {
      const Leaf& leaf = node.leaves[point];
      const bool is_first = total == 0;
      total += weight;
      pose_leaf(node, leaf, *time++, is_first ? out : spare);
      if (leaf.turn != turn) turn_in_place(*graph, leaf.turn - turn, is_first ? out : spare);
      if (!is_first) blend(out, spare, static_cast<float>(weight / total), out);
    }
  }

  // Inertialization's offset is the difference
  // between the old and the new state, on clocks that start at full speed and come to a stop.
  void pose_layer(const Layer& layer, std::span<const ActiveState> actives, Pose& out) const {
    Pose& spare = GraphAccess::poses(*scratch)[1];
    pose_node(layer.playing(actives[0]).node, actives[0].clock, out);
    for (const ActiveState& active : actives.subspan(1)) {
      const Node& node = layer.playing(active).node;
      const Fade fade = fade_of(active, active.age);
      if (fade.is_inertialized) {
        pose_node(node, lagging_clock(active), spare);
        difference(out, spare, spare);
        pose_node(node, active.clock, out);
        add({&spare, static_cast<float>(fade.left)}, out);
      } else {
        pose_node(node, active.clock, spare);
        blend(spare, out, static_cast<float>(fade.left), out);
      }
    }
  }
};

/// Turns the top joints of a layer's pose so that, on the joints of `below`, they face as they did
/// on their own. The joints that hang from them follow.
void keep_facing(std::span<const int> tops, const Pose& below, Pose& pose) {
  for (const int top : tops) {
    const int parent = parent_of(pose.skeleton(), top);
    const Quatd turn = conjugate(orientation_of(matrix_in(below, parent))) *
                       orientation_of(matrix_in(pose, parent));
    rotate_joint(pose, top, {}, turn);
  }
}

void lay_over(const Pose& pose, float weight, const JointWeights* mask, bool is_additive,
              Pose& out) {
  if (is_additive) {
    add({&pose, weight, mask}, out);
  } else if (mask != nullptr) {
    blend(out, pose, weight, *mask, out);
  } else {
    blend(out, pose, weight, out);
  }
}

void lay_shot_over(const ActiveShot& shot, const Poser& poser, Pose& out) {
  Pose& pose = GraphAccess::poses(*poser.scratch)[0];
  poser.pose_node(poser.graph->shots[shot.clip].node, shot.clock, pose);
  const JointWeights* mask = nullptr;
  if (shot.slot < 0) {
    const LayerMask& layer = *poser.graph->layers[-1 - shot.slot].mask;
    if (!poser.is_additive) keep_facing(layer.tops, out, pose);
    mask = &layer.weights;
  } else if (shot.slot > 0) {
    JointWeights& limb = GraphAccess::mask(*poser.scratch);
    for (const int root : poser.graph->roots) limb.set_subtree(root, 0);
    limb.set_subtree(shot.slot - 1, 1);
    mask = &limb;
  }
  lay_over(pose, static_cast<float>(weight_of(shot)), mask, poser.is_additive, out);
}

}  // namespace

void evaluate_graph(const GraphData& graph, const GraphState& state, GraphScratch& scratch,
                    const JointMask* detail, const Shortcuts& shortcuts, Pose& out) noexcept {
  Pose& pose = GraphAccess::poses(scratch)[0];
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    const Layer& layer = graph.layers[i];
    const std::span<const ActiveState> actives = active_states(state, i);
    const float weight = weight_of(layer, state);
    const Poser poser{
        &graph, &state, detail, &scratch, &shortcuts, layer.additive, i > 0 ? &out : nullptr};
    if (i == 0 && weight == 1 && !layer.mask && !layer.additive) {
      poser.pose_layer(layer, actives, out);
      continue;
    }
    if (i == 0) out.reset();
    if (weight == 0 || (actives.size() == 1 && layer.playing(actives[0]).node.leaves.empty()))
      continue;
    poser.pose_layer(layer, actives, pose);
    if (layer.mask) keep_facing(layer.mask->tops, out, pose);
    lay_over(pose, weight, layer.mask ? &layer.mask->weights : nullptr, layer.additive, out);
  }
  for (const ActiveShot& shot : active_shots(state)) {
    lay_shot_over(
        shot, {&graph, &state, detail, &scratch, &shortcuts, is_additive(graph, shot), &out}, out);
  }
}

void evaluate_node(const GraphData& graph, const GraphState& state, const Node& node,
                   StateClock clock, GraphScratch& scratch, Pose& out) noexcept {
  const Shortcuts none;
  Poser{&graph, &state, nullptr, &scratch, &none, false, nullptr}.pose_node(node, clock, out);
}

}  // namespace detail

void Graph::evaluate(const GraphState& state, GraphScratch& scratch, Pose& out,
                     const JointMask* detail) const noexcept {
  detail::evaluate_graph(*data_, state, scratch, detail, {}, out);
}

void Graph::evaluate_tracks(const GraphState& state, GraphScratch& scratch,
                            std::span<float> out) const noexcept {
  const std::span<float> below = detail::GraphAccess::tracks(scratch).first(out.size());
  const std::span<float> sampled = detail::GraphAccess::tracks(scratch).subspan(out.size());
  const auto mix_in = [&](const detail::Node& node, detail::StateClock clock, double node_weight) {
    for (const auto& [point, weight] : detail::blend_weights(node, state)) {
      const detail::Leaf& leaf = node.leaves[point];
      const Clip& clip = leaf.range.clip.source();
      sample_tracks(clip, detail::time_of(leaf, clock), sampled.first(leaf.track_places.size()));
      for (std::size_t track = 0; track < leaf.track_places.size(); ++track) {
        const std::size_t place = leaf.track_places[track];
        const float change = clip.is_additive() ? sampled[track] : sampled[track] - below[place];
        out[place] += static_cast<float>(weight * node_weight) * change;
      }
    }
  };
  std::ranges::fill(out, 0.0F);
  for (std::size_t i = 0; i < data_->layers.size(); ++i) {
    const detail::Layer& layer = data_->layers[i];
    std::ranges::copy(out, below.begin());
    detail::for_each_active(state, i, [&](const detail::ActiveState& active, double weight) {
      mix_in(layer.playing(active).node, active.clock, weight * detail::weight_of(layer, state));
    });
  }
  for (const detail::ActiveShot& shot : detail::active_shots(state)) {
    std::ranges::copy(out, below.begin());
    mix_in(data_->shots[shot.clip].node, shot.clock, detail::weight_of(shot));
  }
}

}  // namespace tarsus
