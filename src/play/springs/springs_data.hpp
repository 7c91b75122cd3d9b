#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "tarsus/play/springs.hpp"

// A rig as the solver walks it, and a character's state. All of the state is in model space, as
// that was at the last pass, so that floats are enough anywhere in the world.

namespace tarsus::detail {

/// VRM's parameters are for each step, and mean what three-vrm makes of them at this rate.
inline constexpr double kSpringRate = 60;

inline constexpr float kTinySquare = 1e-30F;
/// The square of a length that only garbage has.
inline constexpr float kAbsurdSquare = 1e16F;
/// A coordinate of a tip that is to start from the pose.
inline constexpr float kNoTip = 1e12F;

inline constexpr std::size_t kSpringLanes = 4;
using SpringLanes = std::array<float, kSpringLanes>;

/// A vector for each lane.
struct LaneVectors {
  SpringLanes x{};
  SpringLanes y{};
  SpringLanes z{};

  [[nodiscard]] Vec3 at(std::size_t lane) const noexcept { return {x[lane], y[lane], z[lane]}; }
  void set(std::size_t lane, Vec3 v) noexcept {
    x[lane] = v.x;
    y[lane] = v.y;
    z[lane] = v.z;
  }
};

/// A limit in its joint's frame.
struct SwingRange {
  Vec3 axis;
  Vec3 hinge;
  float cosine = -1;
  float sine = 0;
  /// Negative for a cone.
  float yaw_sine = -1;
};

/// A joint that swings, or that hangs below one that does.
struct SpringNode {
  std::uint16_t joint = 0;
  std::uint16_t parent = 0;
  /// The anchor that it hangs below, and whether that is its parent.
  std::uint16_t anchor = 0;
  bool is_top = false;
  bool swings = false;
  /// An index into `ranges`, or -1.
  std::int16_t range = -1;
  /// Its part of `collider_lists`.
  std::uint32_t first_collider = 0;
  std::uint32_t end_collider = 0;
  /// The anchor in whose space its inertia counts, or -1 for the world.
  int center = -1;
};

/// Nodes that do not hang below each other. The lanes after `count` repeat the first node, and
/// those that do not swing have no bone.
struct SpringBatch {
  std::array<SpringNode, kSpringLanes> nodes;
  std::size_t count = 0;
  /// An index into the state's tips, or -1 if none swings.
  int tips = -1;
  bool has_gravity = false;
  /// The bones, in their joints' frames.
  LaneVectors tail;
  /// These three are in lengths of the bone, so that they scale with it; two are for a step.
  LaneVectors gravity;
  SpringLanes stiffness{};
  SpringLanes hit_radius{};
  SpringLanes drag{};
};

struct SpringCollider {
  enum class Kind : std::uint8_t { kOutside, kInside, kPlane };

  int joint = -1;
  Kind kind = Kind::kOutside;
  /// Whether a spring moves its joint. Then others meet it where it was a pass before.
  bool is_swung = false;
  Vec3 center;
  /// From the center to one end of a capsule, or a plane's normal.
  Vec3 axis;
  /// For each unit of the joint's scale.
  float radius = 0;
};

struct SpringsData {
  /// Parents first.
  std::vector<SpringBatch> batches;
  /// The joints that the pose alone moves and the chains depend on. -1 is model space.
  std::vector<int> anchors;
  std::vector<SpringCollider> colliders;
  std::vector<std::uint16_t> collider_lists;
  std::vector<SwingRange> ranges;
  std::size_t swinging_batches = 0;
  std::size_t swinging_joints = 0;
  /// The skeleton's extent.
  double size = 0;
};

struct SpringClock {
  Transformd world_from_model;
  /// The model's, in the world.
  Vec3d velocity;
  /// Steps since the tips last moved on; less than one.
  double pending = 0;
  /// 1 once the state has been started.
  double is_started = 0;
};

/// The ends of a batch's bones.
struct SpringTips {
  LaneVectors position;
  /// In a step.
  LaneVectors velocity;
};

/// A collider in model space.
struct PlacedCollider {
  Vec3 center;
  /// Nothing that is farther from the center touches it.
  float reach = 0;
  Vec3 axis;
  float radius = 0;
};

/// The parts of a state's bytes.
struct SpringState {
  SpringClock* clock;
  std::span<Mat4> anchors;
  std::span<PlacedCollider> colliders;
  std::span<SpringTips> tips;
};

/// One walk down the chains.
struct SpringPass {
  /// Steps since the tips last moved on.
  float steps = 0;
  /// Whether they move on now, or are only shown.
  bool commits = false;
  /// Whether it writes the pose. Each writes the matrices.
  bool is_last = false;
  /// From directions in the world to model space.
  Mat3 model_from_world;
  /// In model space, in a step.
  Vec3 wind;
};

/// The root mean square of the lengths of a matrix's axes.
[[nodiscard]] inline float mean_scale(const Mat4& m) noexcept {
  const auto square = [&](std::size_t axis) { return dot(m.column(axis), m.column(axis)); };
  return std::sqrt((square(0) + square(1) + square(2)) / 3);
}

/// The inverse's transpose times the determinant's size: what turns a normal, with no division.
[[nodiscard]] inline Mat3 normal_matrix(const Mat4& m) noexcept {
  const Vec3 first = cross(m.column(1), m.column(2));
  const float sign = dot(first, m.column(0)) < 0 ? -1.0F : 1.0F;
  return Mat3::from_columns(first * sign, cross(m.column(2), m.column(0)) * sign,
                            cross(m.column(0), m.column(1)) * sign);
}

/// A bone as the pose and the swings above it leave it.
struct PosedBone {
  const Mat4* parent;
  const Transform* local;
  Vec3 head;
  float length;
  float hit_radius;
};

/// The unit vector `way`, turned until the bone is within its limit and off its colliders, or only
/// off the planes among them.
[[nodiscard]] Vec3 constrained(Vec3 way, const PosedBone& bone, const SpringNode& node,
                               const SpringsData& data, const SpringState& state,
                               bool only_planes) noexcept;

/// Swings each bone, against the state's anchors and colliders. Mends a tip that makes no sense.
void step_springs(const SpringsData& data, const SpringState& state, const SpringPass& pass,
                  Pose& pose, std::span<Mat4> model) noexcept;

}  // namespace tarsus::detail
