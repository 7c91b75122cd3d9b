#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/anim/spring_rig.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/transform.hpp"

// Spring bones: hair, tails and cloth strips that swing after the pose. docs/springs.md has the
// method and its figures.

namespace tarsus {

namespace detail {
struct SpringsData;
}

/// What one update of spring bones is given.
struct SpringFrame {
  /// Since the last update. With 0 or less the chains keep their shape.
  double seconds = 0;
  Transformd world_from_model;
  /// The air's velocity in the world. It acts through each joint's drag.
  Vec3d wind;
  /// Whether the character was put where it is, so that the chains are to come along as they are.
  /// A jump too far or a turn too sudden to be motion is found without this.
  bool is_teleported = false;
};

/// The solver for one rig. Immutable; copies share one set of data, and one serves any number of
/// characters on any threads.
class SpringBones {
 public:
  /// Fails on a rig that does not pass validate(). A joint that is in several springs belongs to
  /// the first, and one whose bone has no length does not swing.
  [[nodiscard]] static Result<SpringBones> create(const Skeleton& skeleton, const SpringRig& rig);

  /// How many joints swing.
  [[nodiscard]] std::size_t joint_count() const noexcept;

  /// The size of a character's state, a multiple of 8. It is plain numbers, so a copy saves it.
  /// Zeros start the chains from the pose, and no bytes do more harm than a brief wrong swing.
  [[nodiscard]] std::size_t state_bytes() const noexcept;

  /// Swings the chains about `pose`, which is this frame's animation and not the last result.
  /// `model` holds the pose's matrices, before and after. Deterministic; does not allocate.
  /// Requires state_bytes() of state, aligned to 8, and a pose and matrices that fit the skeleton.
  void update(std::span<std::byte> state, const SpringFrame& frame, Pose& pose,
              std::span<Mat4> model) const noexcept;

 private:
  explicit SpringBones(std::shared_ptr<const detail::SpringsData> data) noexcept;

  std::shared_ptr<const detail::SpringsData> data_;
};

/// A chain by the names of its joints. What is left out is chosen for its length.
struct SpringChainOptions {
  /// Each of these swings, with all below it. Give either these or `joints`.
  std::vector<std::string> roots;
  /// Just these swing, each below the one before.
  std::vector<std::string> joints;
  /// These four are as in SpringJoint.
  std::optional<double> stiffness;
  double drag = 0.2;
  double gravity = 0;
  Vec3d gravity_direction{0, -1, 0};
  std::optional<double> radius;
  /// Radians from the pose.
  std::optional<double> limit;
  /// The joint whose movement the chain does not feel.
  std::optional<std::string> center;
  /// The names of those that it stays out of. By default all.
  std::optional<std::vector<std::string>> colliders;
  /// Where it was written, for errors.
  std::string place;
};

/// A Collider by the name of its joint.
struct SpringColliderOptions {
  /// By default the joint's. Several may share one.
  std::string name;
  /// Empty is model space.
  std::string joint;
  Vec3d offset;
  std::optional<Vec3d> tail;
  double radius = 0;
  std::optional<Vec3d> normal;
  bool is_inside = false;
  std::string place;
};

/// Spring bones as a person writes them.
struct SpringOptions {
  std::vector<SpringChainOptions> chains;
  std::vector<SpringColliderOptions> colliders;
  /// Whether the archive's own springs are used too; by default only if there are no chains. They
  /// stay out of all these colliders, and give way to a chain that names the same joints.
  std::optional<bool> from_archive;
  std::string place;
};

/// Looks the names up. An error has a line for each fault, which starts with its place.
[[nodiscard]] Result<SpringRig> make_spring_rig(const SpringOptions& options,
                                                const Archive& archive);

}  // namespace tarsus
