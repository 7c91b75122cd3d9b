#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>

#include "tarsus/core/result.hpp"
#include "tarsus/core/transform.hpp"

// Inverse kinematics of a machine's joints: hinges and slides in series, with limits.
// Solving does not allocate, and is deterministic on every target.

namespace tarsus {

namespace detail {
struct ChainData;
}

/// On a microcontroller, whose stack is small, a chain has fewer.
inline constexpr std::size_t kMaxFirmwareLegJoints = 8;
inline constexpr std::size_t kMaxChainJoints = detail::kIsFirmware ? kMaxFirmwareLegJoints : 64;

enum class JointKind : std::uint8_t { kFixed, kRevolute, kPrismatic };

/// A joint's limits, in radians or, if it is prismatic, metres. By default, no limit.
struct JointRange {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

namespace detail {

/// As wrap_near, but within the range. If no whole turn brings `angle` into it, the limit that is
/// nearer round the circle.
[[nodiscard]] double wrap_into(double angle, double near, JointRange range) noexcept;

}  // namespace detail

/// One joint of a kinematic chain.
struct ChainJoint {
  /// This joint's frame at zero, in the frame of the one before. Its scale is not used.
  Transformd origin;
  JointKind kind = JointKind::kRevolute;
  /// In the joint's own frame.
  Vec3d axis{0, 0, 1};
  /// The joint stands at `multiplier * values[value] + offset`. Geared joints share a value.
  std::size_t value = 0;
  double multiplier = 1;
  double offset = 0;
};

/// Where the last joint's frame should be, in the frame that the first joint's origin is given in.
struct ChainTarget {
  Vec3d position;
  /// A unit quaternion. Without it, any rotation will do.
  std::optional<Quatd> rotation;
};

/// The settings of the IK solver.
struct ChainOptions {
  /// Metres and radians.
  double tolerance = 1e-6;
  /// How many other starting points to try if the given one leads to no solution.
  int restarts = 200;
  /// Whether to use the closed form where the chain has one.
  bool closed_form = true;
};

/// The residual of a solve: how near the tip came.
struct ChainFit {
  bool reached = false;
  /// Metres.
  double distance = 0;
  /// Radians; 0 if no rotation was asked for.
  double angle = 0;
};

/// A serial kinematic chain, with forward and inverse kinematics. Immutable; copies are cheap and
/// share one set of data.
class Chain {
 public:
  /// `ranges` has an entry for each value. End with a fixed joint to offset the tip. Fails past
  /// kMaxChainJoints moving joints, and on a zero axis, an empty range or a number that is not one.
  [[nodiscard]] static Result<Chain> create(std::span<const ChainJoint> joints,
                                            std::span<const JointRange> ranges);

  /// One for each value. Every span of values below must have as many entries.
  [[nodiscard]] std::span<const JointRange> ranges() const noexcept;
  [[nodiscard]] Chain without_limits() const;

  /// True of three hinges of which only the last two are parallel, whatever the offsets between
  /// them: a coxa-femur-tibia leg, or an abduction-hip-knee one. Positions then take no iteration.
  [[nodiscard]] bool has_closed_form() const noexcept;

  /// Forward kinematics: the last joint's frame, as a ChainTarget gives it.
  [[nodiscard]] Transformd tip(std::span<const double> values) const noexcept;

  /// Changes `values` to a solution within the limits, on any branch, trying first the one that
  /// they are near. Where there is none, leaves them at the closest approach that it found.
  ChainFit solve(const ChainTarget& target, std::span<double> values,
                 const ChainOptions& options = {}) const noexcept;

  /// The next point of a path. Keeps to the branch that `values` are on, even through full stretch,
  /// and changes none by more than `max_step`: it falls short of the target rather than jump.
  /// Values outside their limits are first brought within them.
  ChainFit follow(const ChainTarget& target, std::span<double> values, double max_step,
                  double tolerance = 1e-6) const noexcept;

 private:
  explicit Chain(std::shared_ptr<const detail::ChainData> data) noexcept;

  std::shared_ptr<const detail::ChainData> data_;
  bool has_limits_ = true;
};

}  // namespace tarsus
