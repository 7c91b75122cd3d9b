#pragma once

#include <array>
#include <vector>

#include "tarsus/fields/fields.hpp"
#include "tarsus/legs/walker.hpp"

// The tables of a robot that is given link by link, and of a walker's options and state.

namespace tarsus {

/// A position and a rotation.
[[nodiscard]] Fields fields_of(Transformd& frame);
[[nodiscard]] Fields fields_of(Gait& gait);
[[nodiscard]] Fields fields_of(Mimic& mimic);
[[nodiscard]] Fields fields_of(RobotJoint& joint);
[[nodiscard]] Fields fields_of(ConvexShape& shape);
[[nodiscard]] Fields fields_of(Link& link);
[[nodiscard]] Fields fields_of(Foot& foot);
[[nodiscard]] Fields fields_of(RobotDescription& description);
/// All but the ground, which is a function.
[[nodiscard]] Fields fields_of(WalkerOptions& options);

/// A WalkState as doubles that stay in place, which is how Python and JavaScript see it.
class FlatWalkState {
 public:
  FlatWalkState() = default;
  explicit FlatWalkState(const WalkState& state);

  /// Does not allocate. Requires a state of the same robot.
  void refill(const WalkState& state) noexcept;

  friend Fields fields_of(FlatWalkState& state);

 private:
  std::vector<double> angles_;
  std::array<double, 7> body_{};
  std::vector<double> planted_;
  std::vector<double> feet_;
  double margin_ = 0;
  double distance_ = 0;
  double speed_share_ = 0;
  double slowest_joint_ = 0;
  double posture_share_ = 0;
  double held_back_ = 0;
  double at_rest_ = 0;
  double seated_ = 0;
  double heading_known_ = 0;
};

}  // namespace tarsus
