#pragma once

#include <bitset>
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
  /// Radians from the lie of the ground or, while the tilt is sensed, from level. Roll lowers the
  /// right side, and pitch the nose.
  double roll = 0;
  double pitch = 0;
  /// Stop, and then lower the body as far as it goes. When this is false again, stand up first.
  bool sit = false;
  /// Radians by which the body is turned to the left of the way that it walks.
  double yaw = 0;
  /// Metres by which the body is ahead of its place over the feet, to the left and up.
  Vec3d shift;

  friend bool operator==(const WalkCommand& a, const WalkCommand& b) = default;
};

/// Radians from level, with the signs of a WalkCommand: the roll and pitch that an IMU reports.
struct Tilt {
  double roll = 0;
  double pitch = 0;
};

/// What the robot's sensors read at a tick. Either may be left out, at any tick.
struct WalkSensors {
  /// With it, the body stays level as far as the legs allow.
  std::optional<Tilt> tilt;
  /// For each leg, whether its foot touches something. With them, feet step high and come straight
  /// down until they touch. Where one finds no ground, the robot backs off, and goes no farther
  /// that way until it has been told to stop or to go another. A gait that is not static
  /// does not use them, and nor do planar legs of two joints.
  std::optional<std::bitset<kMaxLegs>> contacts;
};

/// The settings of a gait controller.
struct WalkerOptions {
  /// The ground's height at a point of the world. By default 0. Must not allocate if ticks are not
  /// to. The robot stops short of ground that it cannot reach or that is NaN.
  std::function<double(double x, double y)> ground;
  /// Metres that a foot is lifted. By default an eighth of a leg (less on four legs of two
  /// joints), or over a fifth with contacts. Without contacts, the default gives way to a posture.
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
  /// The same fraction for the height, the tilt, the yaw and the shift, counted from the stance.
  /// A new posture takes some ticks to plan, about six for a hexapod, and until then the last
  /// holds.
  double posture_share = 1;
  /// Whether this tick was slowed further, for a joint's speed, a leg's reach, balance or a drop.
  bool held_back = false;
  /// Two links that the stride, the posture or this tick was cut short to keep apart.
  std::optional<Collision> kept_apart;
  /// Whether nothing moves but to heed the sensors, nor will until the command changes.
  bool at_rest = true;
  /// At rest, and sitting.
  bool seated = false;
  /// False for good once planar legs of two joints have turned. They turn by an angle that only a
  /// gyroscope can tell, so the world of `body` and `feet` is then no longer the one at the start.
  bool heading_known = true;
  /// Whether a foot has found no ground, ahead or for two seconds where it stands, so that the
  /// robot goes no farther.
  bool at_brink = false;
  /// The fraction of its usual height that a step has: less where that makes room for a posture.
  double step_share = 1;
  /// Whether four legs or more are in a gait that is not static. Ball feet of any size then roll.
  bool is_trotting = false;
};

/// A live gait controller. Whatever the commands: a planted foot stays or rolls, no joint passes
/// its limits or its top speed, no links collide, and a static gait keeps the centre of mass over
/// the planted feet, by swaying the body and by waiting if need be. It is deterministic on every
/// target.
///
/// On legs of two joints planted feet skid, and the body and the feet are reported where that takes
/// them.
class Walker {
 public:
  /// Fails if the robot has no stance, collides in it or has no room for a step, and on a gait that
  /// is not valid. Legs of two joints take no height function, nor a gait that does not suit them.
  [[nodiscard]] static Result<Walker> create(const Robot& robot, const Gait& gait,
                                             WalkerOptions options = {});
  Walker(Walker&& other) noexcept;
  Walker& operator=(Walker&& other) noexcept;
  ~Walker();

  /// Moves on by `seconds`, but at most 1 s. A command with a number that is not finite
  /// means stop. Does not allocate. The result is state().
  const WalkState& tick(const WalkCommand& command, double seconds) noexcept;
  /// The same with sensors, which should be read 50 times a second or more. A tilt that is not
  /// finite counts as left out.
  const WalkState& tick(const WalkCommand& command, const WalkSensors& sensors,
                        double seconds) noexcept;
  [[nodiscard]] const WalkState& state() const noexcept;

  /// Fails with kNoSolution if the command has a speed that legs of two joints cannot give in the
  /// gait that was set last, such as sideways on planar legs. A tick leaves that speed out, and
  /// lowers WalkState::speed_share.
  [[nodiscard]] Result<void> check(const WalkCommand& command) const;

  /// Takes over once the feet that are in the air have landed. Allocates only to fail, or for a
  /// name of more than 15 letters.
  [[nodiscard]] Result<void> set_gait(const Gait& gait);
  /// Changes WalkerOptions::step_height from the next step on, and returns the height that steps
  /// get, which is less where links would collide. Fails as create() does, and then changes
  /// nothing. It allocates, and takes as long as create().
  [[nodiscard]] Result<double> set_step_height(std::optional<double> height);
  /// Whether the gait that was set last can keep this robot statically balanced. A trot on four
  /// legs cannot: its margin is negative, and staying up is left to momentum.
  [[nodiscard]] bool is_static() const noexcept;

 private:
  struct Controller;
  explicit Walker(std::unique_ptr<Controller> controller) noexcept;

  std::unique_ptr<Controller> controller_;
};

}  // namespace tarsus
