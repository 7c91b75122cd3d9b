#include <algorithm>
#include <cmath>

#include "play/clip_range.hpp"
#include "play/graph/clock.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/sample.hpp"

// From a graph's state to a pose: blend spaces, transitions, then layers.
//
// A transition is a cross-fade, or inertialization (Bollo, "Inertialization: High-Performance
// Animation Transitions in Gears of War", GDC 2018). Bollo stores an offset and a velocity for each
// joint. Here the offset is sampled again in each frame, which costs more and keeps the state
// small.

namespace tarsus {
namespace detail {
namespace {

double time_of(const Leaf& leaf, StateClock clock) {
  return leaf.range.time_at(leaf.position(distance_at(leaf, clock)));
}

float weight_of(const Layer& layer, const GraphState& state) {
  constexpr float kMostAdded = 100;
  const float weight = layer.weight * value_of(state, layer.weight_by, 1);
  return layer.additive ? std::clamp(weight, -kMostAdded, kMostAdded)
                        : std::clamp(weight, 0.0F, 1.0F);
}

/// About a plane through the root, as its steps are, wherever the rest pose stands.
void mirror_in_place(const GraphData& graph, Pose& pose) {
  mirror(*graph.mirror, pose, pose);
  for (const int root : graph.roots) {
    Transform local = pose.get(root);
    local.translation -= graph.mirror->normal() * (2 * graph.mirror->offset());
    pose.set(root, local);
  }
}

/// Computes the pose of one layer.
struct LayerPoser {
  const GraphData* graph;
  const Layer* layer;
  const GraphState* state;
  const JointMask* detail;
  /// What a state without a clip shows; null for the rest pose.
  const Pose* nothing;
  Pose* spare_state;
  Pose* spare_leaf;

  void pose_leaf(const Node& node, const Leaf& leaf, StateClock clock, Pose& out) const {
    const double time = time_of(leaf, clock);
    if (detail == nullptr) {
      sample(leaf.range.clip, time, out);
    } else {
      layer->additive ? void(out = graph->no_change) : out.reset();
      sample(leaf.range.clip, time, *detail, out);
    }
    if (node.root_motion && !layer->additive)
      remove_root_path(leaf.range.clip, time, graph->roots, out);
    if (leaf.loop_correction) {
      add({&*leaf.loop_correction,
           static_cast<float>((time - leaf.range.begin) / leaf.range.length - 0.5)},
          out);
    }
    if (leaf.mirrored) mirror_in_place(*graph, out);
  }

  void pose_state(const Node& node, StateClock clock, Pose& out) const {
    if (node.leaves.empty()) nothing != nullptr ? void(out = *nothing) : out.reset();
    double total = 0;
    for (const auto& [point, weight] : blend_weights(node, *state)) {
      const bool is_first = total == 0;
      total += weight;
      pose_leaf(node, node.leaves[point], clock, is_first ? out : *spare_leaf);
      if (!is_first) blend(out, *spare_leaf, static_cast<float>(weight / total), out);
    }
  }

  // Inertialization's offset is the difference
  // between the old and the new state, on clocks that start at full speed and come to a stop.
  void pose_active_states(std::span<const ActiveState> actives, Pose& out) const {
    pose_state(layer->nodes[actives[0].state], actives[0].clock, out);
    for (const ActiveState& active : actives.subspan(1)) {
      const Node& node = layer->nodes[active.state];
      const Fade fade = fade_of(*layer, active, active.age);
      if (fade.is_inertialized) {
        pose_state(node, lagging_clock(active), *spare_state);
        difference(out, *spare_state, *spare_state);
        pose_state(node, active.clock, out);
        add({spare_state, static_cast<float>(fade.left)}, out);
      } else {
        pose_state(node, active.clock, *spare_state);
        blend(*spare_state, out, static_cast<float>(fade.left), out);
      }
    }
  }
};

/// Calls `visit` with each leaf that a layer plays, its time, and its weight in the layer.
template <class Visit>
void for_each_leaf(const Layer& layer, std::span<const ActiveState> actives,
                   const GraphState& state, Visit visit) {
  double left = 1;
  for (std::size_t i = actives.size(); i-- > 0;) {
    const Node& node = layer.nodes[actives[i].state];
    const double older = i > 0 ? fade_of(layer, actives[i], actives[i].age).left : 0;
    for (const auto& [point, weight] : blend_weights(node, state)) {
      const Leaf& leaf = node.leaves[point];
      visit(leaf, time_of(leaf, actives[i].clock), weight * left * (1 - older));
    }
    left *= older;
  }
}

}  // namespace
}  // namespace detail

void Graph::evaluate(const GraphState& state, GraphScratch& scratch, Pose& out,
                     const JointMask* detail) const noexcept {
  auto& [layer_pose, spare_state, spare_leaf] = detail::GraphAccess::poses(scratch);
  for (std::size_t i = 0; i < data_->layers.size(); ++i) {
    const detail::Layer& layer = data_->layers[i];
    const std::span<const detail::ActiveState> actives = detail::active_states(state, i);
    const float weight = detail::weight_of(layer, state);
    const Pose* const below = i > 0 ? &out : nullptr;
    const detail::LayerPoser poser{
        data_.get(),  &layer,     &state, detail, layer.additive ? &data_->no_change : below,
        &spare_state, &spare_leaf};
    if (i == 0 && weight == 1 && !layer.mask && !layer.additive) {
      poser.pose_active_states(actives, out);
      continue;
    }
    if (i == 0) out.reset();
    if (weight == 0 || (actives.size() == 1 && layer.nodes[actives[0].state].leaves.empty()))
      continue;

    poser.pose_active_states(actives, layer_pose);
    if (layer.additive) {
      add({&layer_pose, weight, layer.mask ? &*layer.mask : nullptr}, out);
    } else if (layer.mask) {
      blend(out, layer_pose, weight, *layer.mask, out);
    } else {
      blend(out, layer_pose, weight, out);
    }
  }
}

void Graph::contacts(const GraphState& state, std::span<const int> joints,
                     std::span<float> out) const noexcept {
  // A foot that stands throughout one clip says little about when it steps in a blend with another.
  constexpr double kStandingWeight = 0.02;
  constexpr std::size_t kAtOnce = 2 * kMaxPlantedLegs;
  for (std::size_t first = 0; first < joints.size(); first += kAtOnce) {
    const std::span<const int> some =
        joints.subspan(first, std::min(kAtOnce, joints.size() - first));
    std::array<double, kAtOnce> sums{};
    std::array<double, kAtOnce> votes{};
    const auto vote = [&](const detail::Leaf& leaf, double time, double weight) {
      for (std::size_t i = 0; i < some.size(); ++i) {
        const int joint =
            leaf.mirrored ? static_cast<int>(data_->mirror->partner(some[i])) : some[i];
        const double depth = detail::contact_depth(leaf.range, joint, time) / leaf.speed;
        const double vote_weight =
            depth > 0 && std::isinf(depth) ? weight * kStandingWeight : weight;
        sums[i] +=
            vote_weight * std::clamp(depth, -detail::kContactHorizon, detail::kContactHorizon);
        votes[i] += vote_weight;
      }
    };
    detail::for_each_leaf(data_->layers[0], detail::active_states(state, 0), state, vote);
    for (std::size_t i = 0; i < some.size(); ++i) {
      out[first + i] =
          static_cast<float>(votes[i] > 0 ? sums[i] / votes[i] : -detail::kContactHorizon);
    }
  }
}

void Graph::evaluate_tracks(const GraphState& state, GraphScratch& scratch,
                            std::span<float> out) const noexcept {
  const std::span<float> below = detail::GraphAccess::tracks(scratch).first(out.size());
  const std::span<float> sampled = detail::GraphAccess::tracks(scratch).subspan(out.size());
  std::ranges::fill(out, 0.0F);
  for (std::size_t i = 0; i < data_->layers.size(); ++i) {
    const detail::Layer& layer = data_->layers[i];
    const float layer_weight = detail::weight_of(layer, state);
    std::ranges::copy(out, below.begin());
    const auto mix_in = [&](const detail::Leaf& leaf, double time, double weight) {
      sample_tracks(leaf.range.clip, time, sampled.first(leaf.track_places.size()));
      for (std::size_t track = 0; track < leaf.track_places.size(); ++track) {
        const std::size_t place = leaf.track_places[track];
        const float change = layer.additive ? sampled[track] : sampled[track] - below[place];
        out[place] += static_cast<float>(weight) * layer_weight * change;
      }
    };
    detail::for_each_leaf(layer, detail::active_states(state, i), state, mix_in);
  }
}

}  // namespace tarsus
