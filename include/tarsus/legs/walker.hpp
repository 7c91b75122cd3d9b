#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "tarsus/legs/collision.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/legs/robot.hpp"

namespace tarsus {

/// A velocity and posture command: what the robot should be doing now. It may change by any amount
/// at any tick. By default: stand.
struct WalkCommand {
  /// Metres a second, ahead and to the left; and the yaw rate, in radians a second to the left.
  double forward = 0;
  double sideways = 0;
  double turn = 0;
  /// Of the body's origin above the ground. By default the stance's.
  std::optional<double> height;
  /// Radians from the lie of the ground. Roll lowers the right side, and pitch the nose.
  double roll = 0;
  double pitch = 0;
  /// Stop, and then lower the body as far as it goes. When this is false again, stand up first.
  bool sit = false;

  friend bool operator==(const WalkCommand& a, const WalkCommand& b) = default;
};

/// The settings of a gait controller.
struct WalkerOptions {
  /// The ground's height at a point of the world. By default 0. Must not allocate if ticks are not
  /// to. The robot stops short of ground that it cannot reach or that is NaN.
  std::function<double(double x, double y)> ground;
  /// Metres that a foot is lifted. By default an eighth of a leg.
  std::optional<double> step_height;
  bool start_seated = false;
};

/// One foot, in stance or in swing.
struct WalkingFoot {
  /// In the world.
  Vec3d position;
  bool planted = true;
};

/// The output of a gait controller for one tick.
struct WalkState {
  /// What to send to the joints.
  std::vector<double> angles;
  /// World from body. The robot starts over the origin, with no yaw.
  Transformd body;
  std::vector<WalkingFoot> feet;
  /// Of the planted feet: see stability_margin.
  double margin = 0;
  /// Metres of path so far, seen from above and without the body's sway.
  double distance = 0;

  /// The fraction of the commanded speeds that the legs can keep up, which is all that is asked of
  /// them, and the joint whose top speed sets it. Without one, it is the pace of the gait.
  double speed_share = 1;
  std::optional<std::size_t> slowest_joint;
  /// The same fraction for the height and the tilt, counted from the stance.
  double posture_share = 1;
  /// Whether this tick was slowed further, for a joint's speed, a leg's reach or balance.
  bool held_back = false;
  /// Two links that the stride, the posture or this tick was cut short to keep apart.
  std::optional<Collision> kept_apart;
  /// Whether nothing moves, nor will until the command changes.
  bool at_rest = true;
  /// At rest, and sitting.
  bool seated = false;
};

/// A live gait controller. Whatever the commands: a planted foot stays where it is, no joint passes
/// its limits or its top speed, no links collide, and a static gait keeps the centre of mass over
/// the planted feet, by swaying the body and by waiting if need be. It is deterministic on every
/// target.
class Walker {
 public:
  /// Fails if the robot has no stance, collides in it or has no room for a step, and on a gait that
  /// is not valid.
  [[nodiscard]] static Result<Walker> create(const Robot& robot, const Gait& gait,
                                             WalkerOptions options = {});
  Walker(Walker&& other) noexcept;
  Walker& operator=(Walker&& other) noexcept;
  ~Walker();

  /// Moves on by `seconds`, but at most 1 s. A command with a number that is not finite
  /// means stop. Does not allocate. The result is state().
  const WalkState& tick(const WalkCommand& command, double seconds) noexcept;
  [[nodiscard]] const WalkState& state() const noexcept;

  /// Takes over once the feet that are in the air have landed. Allocates.
  [[nodiscard]] Result<void> set_gait(const Gait& gait);
  /// Whether the gait that was set last can keep this robot statically balanced. A trot on four
  /// legs cannot: its margin is negative, and staying up is left to momentum.
  [[nodiscard]] bool is_static() const noexcept;

 private:
  struct Controller;
  explicit Walker(std::unique_ptr<Controller> controller) noexcept;

  std::unique_ptr<Controller> controller_;
};

}  // namespace tarsus
