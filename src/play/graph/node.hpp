#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "play/clip_range.hpp"
#include "play/graph/blend_space.hpp"
#include "tarsus/play/graph_state.hpp"

// What one state plays: a clip, or a blend tree of clips.

namespace tarsus::detail {

inline constexpr int kNoParameter = -1;

/// In one tree: their indices are bytes.
inline constexpr std::size_t kMaxLeaves = 250;

/// What a clip does with its feet.
enum class Footwork : std::uint8_t {
  /// Anything but the other two. It is played as authored.
  kAction,
  /// A loop in which every foot stays down.
  kStand,
  /// A loop that travels steadily, and in which every leg steps.
  kGait
};

/// The distances at which a foot lands and lifts. Either may lie outside the lap, or be infinite.
struct Stance {
  double landing = 0;
  double lift_off = 0;

  [[nodiscard]] double middle() const noexcept { return (landing + lift_off) / 2; }
};

/// What one leg does in a leaf.
struct Footfalls {
  int ankle = 0;
  /// In order.
  std::vector<Stance> stances;

  // The rest is known only of a stand or a gait.
  /// The ball of the foot in model space, at even distances through a lap.
  std::vector<Vec3> track;
  /// The same without its detail.
  std::vector<Vec3> outline;
  /// Its mean phase and place at mid-stance. The first is within half a stride of that of the gait
  /// before it in its node.
  double phase = 0;
  Vec3d centre;
  /// How low the two joints get in a stance.
  double ankle_floor = 0;
  double ball_floor = 0;
};

/// A clip as one state plays it. Its *distance* is how many of the clip's seconds it has played.
struct Leaf {
  ClipRange range;
  /// Its place in GraphData::clips.
  std::size_t clip = 0;
  double speed = 1;
  bool reversed = false;
  bool mirrored = false;
  /// Whether it is a copy that no description names, and the radians about +y by which that is
  /// turned. Its velocity and its feet are given as turned.
  bool fills_a_gap = false;
  double turn = 0;
  /// Whether it follows the state's phase instead of its seconds.
  bool is_synced = false;
  /// Sync markers: the distance at each half of a phase, through one lap and back to the first.
  std::vector<double> sync_markers;
  /// The means over a lap, at its speed: over the ground, of the yaw rate, and of phases a second.
  Vec3d velocity;
  double yaw_rate = 0;
  double cadence = 0;
  Footwork footwork = Footwork::kAction;
  std::vector<Footfalls> legs;
  /// Those inside the range, in order.
  std::vector<Event> events;
  /// What turns the last pose of a loop into the first.
  std::optional<Pose> loop_correction;
  /// For each of the clip's float tracks, its place among the graph's.
  std::vector<std::size_t> track_places;

  [[nodiscard]] double position(double distance) const noexcept {
    return reversed ? range.length - distance : distance;
  }
};

/// The directions on one side in which a 2D blend would mix forward gaits with backward ones. Their
/// strides cancel and their legs pass through each other, so it crosses there and never stays.
struct Seam {
  /// Radians from straight ahead. Equal if there is none.
  double front = 0;
  double back = 0;
  /// A clip that goes straight sideways serves up to this speed.
  double side_speed = 0;
};

/// One blend space of a tree.
struct Branch {
  BlendSpace space;
  std::array<int, 2> axes{kNoParameter, kNoParameter};
  /// What lies at each point: a leaf, or -1 less a branch.
  std::vector<int> children;
  std::vector<BlendSpace::Point> points;
  /// Whether its parameters are a speed or a velocity, in metres a second.
  bool is_metric = false;
  /// The same children at their own speeds or velocities, if it chooses among them by that.
  std::optional<BlendSpace> by_velocity;
  /// The speeds of its slowest point that moves, and of its fastest.
  double slowest = 0;
  double fastest = 0;
  /// In two dimensions, the direction of its clips if none goes against that; else zero.
  Vec3d only_way;
  /// In one, the direction of a positive speed, and the range of the speeds, which includes 0.
  Vec3d ahead;
  double least = 0;
  double most = 0;
  /// To the left and to the right.
  std::array<Seam, 2> seams{};
};

struct Node {
  std::vector<Leaf> leaves;
  /// The root of the tree is last. Empty without a blend.
  std::vector<Branch> branches;
  int speed = kNoParameter;
  Wrap wrap = Wrap::kLoop;
  bool root_motion = true;
  /// Whether it has gaits whose strides are warped to the velocity.
  bool has_gait = false;
  /// Whether motion matching plays it, so that its feet are held through their contacts.
  bool is_take = false;
  /// Whether any branch is.
  bool is_metric = false;
  /// Whether all its clips move the root at a constant velocity.
  bool is_steady = false;
  bool has_events = false;
  /// Whether any leaf is turned.
  bool has_turns = false;
  /// The way that the character faces, if any branch has a seam; else zero.
  Vec3d facing;
  /// From 1 up if it chooses gaits by velocity, and else 0. Its weights are then smoothed while the
  /// game moves the root, and always if its parameters can change its direction.
  std::uint16_t smoothed_id = 0;
  bool goes_many_ways = false;
  /// Whether it goes one way from an idle to gaits on the legs, so that its starts are eased.
  bool has_starts = false;
  /// If that is all it does, by one speed from 0 up: the speed of its slowest gait. Else 0.
  double slowest_gait = 0;
};

[[nodiscard]] inline Vec3d as_velocity(BlendSpace::Point point) noexcept {
  return {point[0], 0, point[1]};
}

/// A gait that carries its root along in the pose cannot be warped.
[[nodiscard]] inline bool is_gait(const Node& node, const Leaf& leaf) noexcept {
  return leaf.footwork == Footwork::kGait &&
         (node.root_motion || leaf.range.clip.root_motion().path.empty());
}

[[nodiscard]] inline float value_of(const GraphState& state, int parameter,
                                    float otherwise) noexcept {
  return parameter == kNoParameter ? otherwise : state.inner.parameters[parameter][0];
}

/// The leaves that play, each with its weight in the pose.
struct BlendWeights : Weights<kMaxBlended> {
  // The rest is set only for a node with gaits. Rates are at a `speed_by` of 1.
  /// The weight of the synced leaves, or of a single one.
  double stepping = 0;
  /// What multiplies their rate, and the strides a second that this gives.
  double rate = 1;
  double cadence = 0;
  /// The velocity that their strides then have, and the one that they are to be warped to.
  Vec3d natural;
  Vec3d wanted;
  /// Whether a start shows less of the steps than `stepping`, which the rest still goes by.
  bool is_starting = false;
  /// Where they come from, if they are smoothed.
  const SmoothedBlend* smoothed = nullptr;
};

/// Those of the first layer's current state, from its update for its pose: only the leaves'.
struct KeptWeights {
  const Node* node = nullptr;
  BlendWeights weights;
};

[[nodiscard]] BlendWeights blend_weights(const Node& node, const GraphState& state) noexcept;

/// Those that smoothed weights are heading for.
[[nodiscard]] BlendWeights target_weights(const Node& node, const GraphState& state) noexcept;

/// Sets the weight of the steps, their rate, cadence and own velocity, from the leaves' weights.
void measure_strides(const Node& node, BlendWeights& weights) noexcept;

/// The mean turn of the leaves. The pose leaves it out and foot IK adds it, after all the layers,
/// so that the chest keeps facing ahead under any of them.
[[nodiscard]] inline double mean_turn(const Node& node, const BlendWeights& weights) noexcept {
  double sum = 0;
  if (node.has_turns) {
    for (const auto& [point, weight] : weights) sum += node.leaves[point].turn * weight;
  }
  return sum;
}

/// The weight that its steps have once a start is over.
[[nodiscard]] double full_stepping(const Node& node, const GraphState& state) noexcept;

/// The weights by the parameters alone, whatever the real velocity and the ground are.
[[nodiscard]] BlendWeights asked_weights(const Node& node, const GraphState& state) noexcept;

}  // namespace tarsus::detail
