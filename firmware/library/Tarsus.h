#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

// A legged robot on a microcontroller: its walker, its poses and its servos. Units are metres,
// seconds and radians; x is forward, y is left and z is up. This header needs only C++11.

// NOLINTBEGIN(modernize-*)
namespace tarsus {
namespace firmware {

const size_t kMostLegs = 12;

struct Vector {
  float x = 0;
  float y = 0;
  float z = 0;
};

/// What the robot should be doing now. It may change by any amount at any tick. By default: stand.
struct Command {
  /// Metres a second, ahead and to the left; and radians a second to the left.
  float forward = 0;
  float sideways = 0;
  float turn = 0;
  /// Roll lowers the right side, pitch lowers the nose, and yaw turns the body to the left.
  float roll = 0;
  float pitch = 0;
  float yaw = 0;
  /// Of the body from its place in the stance, so `shift.z` changes its height.
  Vector shift;
  /// Stop, and then lower the body.
  bool sit = false;
};

/// Either reading may be left out. The last one holds for 0.2 s, and after that the robot stands.
struct Sensors {
  /// From an IMU, with the signs of a Command. With them, the body stays level.
  bool has_tilt = false;
  float roll = 0;
  float pitch = 0;
  /// Bit i is set while the foot of leg i touches something. With them, feet feel for the ground.
  bool has_contacts = false;
  uint32_t contacts = 0;
};

/// The body and each foot, as changes from how the robot stands.
struct Pose {
  float roll = 0;
  float pitch = 0;
  float yaw = 0;
  Vector shift;
  /// A foot that is raised bears no weight. One that is moved along the ground steps there.
  Vector feet[kMostLegs];
};

/// Where the walker believes that it is, from where it began.
struct Odometry {
  float x = 0;
  float y = 0;
  float heading = 0;
  float distance = 0;
  /// False once planar legs of two joints have turned: only the distance is then right.
  bool is_heading_known = true;
};

/// The clock and the wire. TarsusArduino.h has ports for a serial line and for I2C.
class Port {
 public:
  virtual ~Port() = default;
  /// May wrap round.
  virtual uint32_t microseconds() = 0;
  /// Called over and over while the next frame is not yet due.
  virtual void idle() {}
  /// Sets the wire's rate, before anything is sent. Returns whether the port took it.
  virtual bool set_baud(uint32_t baud) = 0;
  /// Drops what was received and not read, and sends. A serial line ignores `address`.
  virtual bool write(int address, const uint8_t* bytes, size_t count) = 0;
  /// Returns how many bytes it gave. A serial line gives those that have come, without waiting.
  virtual size_t read(int address, uint8_t* bytes, size_t most) = 0;
  /// If not, nothing is asked of the servos, and a silent board goes unnoticed.
  virtual bool can_read() const { return true; }
};

struct Settings {
  /// Allows servos that were not measured. A guess can drive a leg into the body, so set this only
  /// with the horns off.
  bool uncalibrated = false;
  /// Metres that a foot is lifted; 0 lets the walker choose.
  float step_height = 0;
};

/// Why the last call returned false.
enum class Fault : uint8_t {
  kNone,
  kNotStarted,  ///< begin() has not succeeded, or release() was called since.
  kBadRequest,  ///< There is no such gait, or it does not suit the robot.
  kPose,        ///< The pose, or the way to it, is impossible. The robot holds still.
  kCollision,   ///< Links would collide on the way from where the servos are. Nothing was sent.
  kSensor,      ///< A reading has stopped coming. The robot stands until it comes again.
  kBrink,       ///< A foot found no ground. The robot goes no farther that way.
  kServo,       ///< A servo is hot, starved, overloaded or silent. The robot sits down, and stays.
  kPort,        ///< The wire or the board was lost. Nothing more is sent.
};

/// The robot that was exported. Only begin() and message() use the heap.
class Robot {
 public:
  Robot() = default;
  Robot(const Robot&) = delete;
  Robot& operator=(const Robot&) = delete;
  ~Robot();

  /// Finds where the servos are and holds them there. Those that cannot tell are switched on one by
  /// one, with the robot seated. The port must outlive this. It may be called again.
  bool begin(Port& port, const Settings& settings = Settings());

  /// Waits until the next frame is due, and sends it. The first frames ease the servos to the seat.
  /// Nothing is sent that passes a servo's limits or its top speed, or makes links collide.
  bool tick(const Command& command, const Sensors& sensors = Sensors());
  /// The same toward a pose, at half a leg's length a second. A walking robot first stops.
  bool tick(const Pose& pose);

  /// By its name, such as "ripple". It takes over once the feet that are in the air have landed.
  bool set_gait(const char* name);
  /// Lets every servo go limp: a standing robot falls.
  bool release();

  Fault fault() const { return fault_; }
  /// A sentence about fault(), which lasts until the next is asked for.
  const char* message();

  // Until begin() has succeeded there are no legs and no joints, and numbers are 0.

  /// Seconds between frames.
  float period() const;
  /// Whether nothing moves, nor will until the command or the pose changes.
  bool at_rest() const;
  /// The fractions of the commanded speeds and posture that the legs can give.
  float speed_share() const;
  float posture_share() const;
  Odometry odometry() const;

  size_t leg_count() const;
  const char* leg_name(size_t leg) const;
  size_t joint_count() const;
  const char* joint_name(size_t joint) const;
  /// What the walker or the pose asks of a joint, and what was last sent to it.
  float goal(size_t joint) const;
  float angle(size_t joint) const;
  /// That angle as microseconds of pulse, or as a bus servo's position; and the servo's channel.
  float value(size_t joint) const;
  int channel(size_t joint) const;

 private:
  struct State;
  bool is_built() const;
  bool report(Fault fault) { return (fault_ = fault) == Fault::kNone; }

  State* state_ = nullptr;
  Fault fault_ = Fault::kNotStarted;
};

}  // namespace firmware
}  // namespace tarsus
// NOLINTEND(modernize-*)
