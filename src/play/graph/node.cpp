#include "play/graph/node.hpp"

#include <algorithm>
#include <cmath>

#include "play/graph/pace.hpp"
#include "play/graph/weight_smoothing.hpp"

// The weights of a blend tree, such that a blend of gaits has the velocity that is asked for.
//
// Synced clips share one cadence, so barycentric weights would blend their strides and not their
// velocities. Weighting each by its own cadence too makes the velocity exact, in direction as well.
// Blending with an idle shortens the stride; people who walk slowly shorten it and slow their
// cadence about equally, so the idle gets less weight and the steps more time.

namespace tarsus::detail {
namespace {

/// The fraction of its cadence that a gait keeps as its speed nears 0.
constexpr double kLeastRate = 0.4;

Vec3d mean_point(const Branch& branch, const PointWeights& weights) {
  Vec3d sum;
  for (const auto& [point, weight] : weights) sum += as_velocity(branch.points[point]) * weight;
  return sum;
}

/// Negative for a velocity that suits the backward clips of a 1D blend better than the others.
double signed_speed(const Branch& branch, Vec3d velocity) {
  // The cosine of 110 degrees, so that a root which goes straight sideways keeps to one side.
  constexpr double kBackwards = -0.34;
  const double speed = length(velocity);
  const bool goes_back =
      branch.least < 0 && (branch.most == 0 || dot(velocity, branch.ahead) < kBackwards * speed);
  return goes_back ? -speed : speed;
}

/// Whether forward and backward clips play together, with no idle between them.
bool straddles_zero(const Branch& branch, const PointWeights& weights) {
  return weights.count == 2 &&
         branch.points[weights.items[0].point][0] * branch.points[weights.items[1].point][0] < 0;
}

/// Turns a velocity out of the branch's seam, to its front or its back. Orientation warping makes
/// up the difference.
Vec3d off_seam(const Node& node, const Branch& branch, bool to_back, Vec3d at) {
  const double left = cross(node.facing, at).y;
  const auto& [front, back, side_speed] = branch.seams[left > 0 ? 0 : 1];
  if (front == back || left == 0) return at;
  const double angle = atan2(std::abs(left), dot(node.facing, at));
  const double edge = to_back ? std::max(angle, back) : std::min(angle, front);
  // The change of sides lags, which must not show when the character goes straight ahead or back.
  double part = smoothstep(1.5 * std::abs(left) / length(at));
  if (side_speed > 0) part *= smoothstep(length(at) / side_speed - 1);
  return turned(at, std::copysign(part, left) * (edge - angle));
}

struct TreeWalk {
  const Node* node;
  const GraphState* state;
  /// As in Pace. The velocity is at a `speed_by` of 1.
  double drive = 0;
  double stairs = 0;
  Vec3d real;
  /// On which side of any seams it stays.
  bool is_back = false;

  /// The parameters of a branch that chooses by velocity, as the world has them.
  [[nodiscard]] Vec3d follow_world(const Branch& branch, Vec3d at) const {
    if (drive > 0) {
      Vec3d own = branch.axes[1] == kNoParameter ? Vec3d{signed_speed(branch, real), 0, 0} : real;
      if (!branch.is_metric)
        own = mean_point(branch, branch.by_velocity->weights_at({own.x, own.z}));
      at = lerp(at, own, drive);
    }
    // The short steps of stairs are nearer to those of a slower gait.
    if (stairs > 0 && branch.is_metric && length(at) > branch.slowest)
      at *= 1 + stairs * (std::sqrt(branch.slowest / length(at)) - 1);
    return at;
  }

  [[nodiscard]] PointWeights weights_in(const Branch& branch, Vec3d at) const {
    if (!node->has_gait || !branch.by_velocity) return branch.space.weights_at({at.x, at.z});
    if (drive > 0 || stairs > 0) at = follow_world(branch, at);
    if (node->facing != Vec3d{}) at = off_seam(*node, branch, is_back, at);
    if (branch.is_metric && branch.only_way != Vec3d{}) {
      // The nearest clip to a direction that none has would be the idle.
      const Vec3d nearest = mean_point(branch, branch.space.weights_at({at.x, at.z}));
      at = nearest + branch.only_way * std::max(length(at) - length(nearest), 0.0);
    }
    return branch.space.weights_at({at.x, at.z});
  }

  /// Returns the velocity that the parameters ask of the branch.
  Vec3d add_leaves(const Branch& branch, double weight, BlendWeights& out) const {
    const Vec3d at{value_of(*state, branch.axes[0], 0), 0, value_of(*state, branch.axes[1], 0)};
    Vec3d velocity;
    const PointWeights weights = weights_in(branch, at);
    for (const auto& [point, part] : weights) {
      const int child = branch.children[point];
      if (child < 0) {
        velocity += add_leaves(node->branches[-1 - child], weight * part, out) * part;
      } else {
        out.items[out.count++] = {static_cast<std::size_t>(child), weight * part};
        velocity += node->leaves[child].velocity * part;
      }
    }
    if (!branch.is_metric) return velocity;
    if (branch.axes[1] != kNoParameter)
      return length(at) > branch.fastest ? at * (branch.fastest / length(at)) : at;
    const double asked = std::clamp(at.x, branch.least, branch.most);
    // The game may move the root against the parameter, and so choose the clips of the other side.
    if (branch.least < 0 &&
        (straddles_zero(branch, weights) || dot(velocity, branch.ahead) * asked < 0))
      return branch.ahead * asked;
    const double speed = length(velocity);
    return speed > 0 ? velocity * (std::abs(asked) / speed) : velocity;
  }
};

/// Adds the leaves of both sides of the node's seams while it crosses them.
Vec3d add_leaves_at_seams(TreeWalk walk, BlendWeights& out) {
  const double back = smoothstep(walk.state->inner.pace.backness / kWholeBackness);
  Vec3d asked;
  for (const double weight : {1 - back, back}) {
    if (weight > 0) asked += walk.add_leaves(walk.node->branches.back(), weight, out) * weight;
    walk.is_back = true;
  }
  // A leaf that plays on both sides is sampled once.
  std::size_t count = 0;
  for (const BlendWeights::Entry& entry : out) {
    const auto kept = std::span(out.items).first(count);
    const auto same = std::ranges::find(kept, entry.point, &BlendWeights::Entry::point);
    same != kept.end() ? void(same->weight += entry.weight) : void(out.items[count++] = entry);
  }
  out.count = count;
  return asked;
}

/// Turns weights of velocities into weights of poses, with the cadence that goes with them.
void weigh_strides(const Node& node, BlendWeights& out) {
  const std::span<BlendWeights::Entry> entries = std::span(out.items).first(out.count);
  double moving = 0;
  double sum = 0;
  for (const auto& [point, weight] : entries) {
    const Leaf& leaf = node.leaves[point];
    if (!leaf.is_synced) continue;
    moving += weight;
    sum += node.is_metric ? weight * leaf.cadence : weight / leaf.cadence;
  }
  if (moving == 0) {
    for (const auto& [point, weight] : entries) out.natural += node.leaves[point].velocity * weight;
    out.wanted = out.natural;
    return;
  }
  const bool all_step = moving > 1 - 1e-9;
  const double cadence = node.is_metric ? sum / moving : moving / sum;
  out.rate = all_step ? 1 : kLeastRate + (1 - kLeastRate) * moving;
  out.stepping = all_step ? 1 : moving / out.rate;
  out.cadence = cadence * out.rate;
  for (auto& [point, weight] : entries) {
    const Leaf& leaf = node.leaves[point];
    if (!leaf.is_synced) {
      if (!all_step) weight *= (1 - out.stepping) / (1 - moving);
      out.natural += leaf.velocity * weight;
    } else if (node.is_metric) {
      out.natural += leaf.velocity * weight;
      weight *= leaf.cadence / out.cadence;
    } else {
      out.natural += leaf.velocity * (weight * cadence / leaf.cadence);
      weight /= out.rate;
    }
  }
  if (!node.is_metric) out.wanted = out.natural;
}

BlendWeights weights_of(const TreeWalk& walk) {
  const Node& node = *walk.node;
  BlendWeights out;
  if (!node.branches.empty()) {
    const Vec3d asked = node.facing != Vec3d{} ? add_leaves_at_seams(walk, out)
                                               : walk.add_leaves(node.branches.back(), 1, out);
    if (!node.has_gait) return out;
    out.wanted = asked;
    weigh_strides(node, out);
  } else if (!node.leaves.empty()) {
    out.items[out.count++] = {0, 1};
    if (!node.has_gait) return out;
    out.stepping = 1;
    out.cadence = node.leaves[0].cadence;
    out.wanted = out.natural = node.leaves[0].velocity;
  }
  if (walk.drive > 0) out.wanted = lerp(out.wanted, walk.real, walk.drive);
  return out;
}

TreeWalk walk_in_world(const Node& node, const GraphState& state) {
  constexpr double kPaused = 1e-3;
  const Pace& pace = state.inner.pace;
  TreeWalk walk{&node, &state, 0, pace.stairs};
  if (pace.drive > 0 && node.has_gait) {
    const double speed = value_of(state, node.speed, 1);
    walk.drive = smoothstep(pace.drive);
    walk.real = cast<double>(pace.smooth_velocity) / (std::abs(speed) > kPaused ? speed : kPaused);
  }
  return walk;
}

/// Gives the weight that the steps have above `most` back to the idle.
void hold_back_steps(const Node& node, const GraphState& state, double most, BlendWeights& out) {
  const auto idle_weight = [&](const BlendWeights& weights) {
    double sum = 0;
    for (const auto& [point, weight] : weights) sum += node.leaves[point].is_synced ? 0 : weight;
    return sum;
  };
  if (idle_weight(out) == 0) {
    // The blend has left its idle behind. It is what plays for a root that is held still.
    BlendWeights still;
    TreeWalk{&node, &state, 1}.add_leaves(node.branches.back(), 1, still);
    for (const BlendWeights::Entry& entry : still) {
      if (!node.leaves[entry.point].is_synced && out.count < kMaxBlended)
        out.items[out.count++] = entry;
    }
  }
  const double idle = idle_weight(out);
  if (idle == 0) return;
  for (auto& [point, weight] : std::span(out.items).first(out.count))
    weight *= node.leaves[point].is_synced ? most / out.stepping : (1 - most) / idle;
  out.is_starting = true;
}

}  // namespace

BlendWeights blend_weights(const Node& node, const GraphState& state) noexcept {
  if (state.inner.is_smoothing != 0 && node.smoothed_id != 0) {
    for (const SmoothedBlend& blend : state.inner.blends) {
      if (blend.node == node.smoothed_id) return weights_of(node, blend);
    }
  }
  BlendWeights out = target_weights(node, state);
  if (state.inner.pace.start_left != 0 && node.has_starts) {
    const double most = most_stepping(state.inner.pace);
    if (out.stepping > most) hold_back_steps(node, state, most, out);
  }
  return out;
}

BlendWeights target_weights(const Node& node, const GraphState& state) noexcept {
  return weights_of(walk_in_world(node, state));
}

void measure_strides(const Node& node, BlendWeights& weights) noexcept {
  double seconds = 0;
  for (const auto& [point, weight] : weights) {
    const Leaf& leaf = node.leaves[point];
    if (!leaf.is_synced) continue;
    weights.stepping += weight;
    seconds += weight / leaf.cadence;
  }
  if (seconds > 0) {
    weights.rate = kLeastRate / (1 - (1 - kLeastRate) * weights.stepping);
    weights.cadence = weights.rate * weights.stepping / seconds;
  }
  for (const auto& [point, weight] : weights) {
    const Leaf& leaf = node.leaves[point];
    weights.natural +=
        leaf.velocity * weight * (leaf.is_synced ? weights.cadence / leaf.cadence : 1);
  }
}

double full_stepping(const Node& node, const GraphState& state) noexcept {
  // The usual case in closed form, which spares a crowd a second blend.
  if (node.slowest_gait > 0 && state.inner.pace.drive == 0) {
    const double speed = value_of(state, node.branches[0].axes[0], 0);
    if (speed >= node.slowest_gait) return 1;
    return speed > 0 ? speed / (kLeastRate * node.slowest_gait + (1 - kLeastRate) * speed) : 0;
  }
  return target_weights(node, state).stepping;
}

BlendWeights asked_weights(const Node& node, const GraphState& state) noexcept {
  return weights_of({&node, &state});
}

}  // namespace tarsus::detail
