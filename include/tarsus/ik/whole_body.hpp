#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/ik/chain.hpp"

// Whole-body inverse kinematics: a tree of hinges and slides on a free base, with any number of
// weighted targets and hard constraints. It is deterministic on every target.
//
// A target costs its weight times the square of its error, in metres or radians. Constraints and
// limits come before every target.

namespace tarsus {

/// One link of a kinematic tree.
struct TreeLink {
  /// The index of an earlier link; -1 for the first, which is the base, and whose joint is unused.
  int parent = -1;
  ChainJoint joint;
};

/// The configuration of a kinematic tree.
struct BodyPose {
  /// World from base.
  Transformd base;
  std::vector<double> values;
};

/// A point that is fixed in a link's frame.
struct LinkPoint {
  std::size_t link = 0;
  Vec3d offset;
};

/// Where a point should be in the world.
struct PositionTarget {
  LinkPoint point;
  Vec3d position;
  double weight = 1;
};

/// How a link should be rotated in the world.
struct RotationTarget {
  std::size_t link = 0;
  Quatd rotation;
  double weight = 1;
};

/// Which way an axis of a link should point in the world. Both are unit vectors.
struct DirectionTarget {
  std::size_t link = 0;
  Vec3d axis;
  Vec3d direction;
  double weight = 1;
};

/// What a joint's value should be.
struct ValueTarget {
  std::size_t index = 0;
  double value = 0;
  double weight = 1;
};

/// Keeps a point's coordinate along a unit `normal` of the world within bounds, which may be equal.
struct PointConstraint {
  LinkPoint point;
  Vec3d normal{0, 0, 1};
  double lower = 0;
  double upper = std::numeric_limits<double>::infinity();
  /// What the coordinate is measured from; by default the world's origin. This is for keeping two
  /// links apart, so a step does not turn them both together to meet it.
  std::optional<LinkPoint> from;
};

/// Lets a link tilt away from `rotation`, but limits its twist about a unit `axis` of the world.
struct TwistConstraint {
  std::size_t link = 0;
  Quatd rotation;
  Vec3d axis{0, 0, 1};
  /// Twice the sine of half of the twist that is allowed: for a small one, its radians.
  JointRange range{0, 0};
};

/// Keeps one joint's value, less another's, within a range: the limits of a linkage.
struct DifferenceConstraint {
  std::size_t index = 0;
  std::size_t other = 0;
  JointRange range;
};

/// All that is asked of a pose.
struct BodyGoal {
  std::vector<PositionTarget> positions;
  std::vector<RotationTarget> rotations;
  std::vector<DirectionTarget> directions;
  std::vector<ValueTarget> values;
  std::vector<PointConstraint> points;
  std::vector<TwistConstraint> twists;
  std::vector<DifferenceConstraint> differences;
  /// Empty, or a range for each value to use instead of its limits, such as what its top speed
  /// lets it reach.
  std::vector<JointRange> ranges;
  bool moves_base = true;
};

/// The residual of a solve.
struct BodyFit {
  /// The sum over the targets.
  double cost = 0;
  /// The most by which a constraint is broken, in metres or radians.
  double violation = 0;
};

/// One for each thread. It allocates only for a goal that is larger than any before it.
/// Its functions require a value for each range, indices that exist, finite numbers, and weights
/// that are not negative.
class WholeBodySolver {
 public:
  /// `ranges` has an entry for each value. Fails with kBadInput on a link that comes before its
  /// parent, a zero axis, a value without a range, or an empty range.
  [[nodiscard]] static Result<WholeBodySolver> create(std::span<const TreeLink> links,
                                                      std::span<const JointRange> ranges);
  WholeBodySolver(WholeBodySolver&& other) noexcept;
  WholeBodySolver& operator=(WholeBodySolver&& other) noexcept;
  ~WholeBodySolver();

  /// Forward kinematics: every link's frame in the world, until the solver is next used.
  std::span<const Transformd> place(const BodyPose& pose) noexcept;

  /// How well a pose meets a goal.
  [[nodiscard]] BodyFit measure(const BodyGoal& goal, const BodyPose& pose) noexcept;

  /// Descends from `pose` to the nearest best one. The values end within their ranges, even if the
  /// constraints contradict each other.
  BodyFit solve(const BodyGoal& goal, BodyPose& pose, int most_steps = 200);

  /// One step of that, for a caller whose constraints change with the pose. `damping` is the weight
  /// of staying put, and must be positive. Returns the largest change, which is at most `max_step`
  /// for a value that was within its range.
  double step(const BodyGoal& goal, BodyPose& pose, double damping, double max_step = 0.5);

 private:
  struct Work;
  explicit WholeBodySolver(std::unique_ptr<Work> work) noexcept;

  std::unique_ptr<Work> work_;
};

}  // namespace tarsus
