#include "exported.hpp"
#include "golden/allocations.hpp"
#include "library/Tarsus.h"
#include "servo/bench.hpp"
#include "tarsus/legs/settle.hpp"

namespace tarsus {
namespace {

ServoProtocol exported_protocol = ServoProtocol::kSsc32;

}  // namespace

RobotDescription firmware::exported_robot() { return describe(*robot_preset("hexapod")).value(); }

Calibration firmware::exported_calibration() {
  return nominal_calibration(test::hexapod_robot(), default_controller(exported_protocol));
}

std::vector<Gait> firmware::exported_gaits() {
  return {*make_gait(test::hexapod_robot(), "tripod"), *make_gait(test::hexapod_robot(), "wave")};
}

namespace test {
namespace {

using firmware::Fault;
using testing::HasSubstr;

/// A sketch's robot on stand-in devices. It counts the allocations that are not theirs.
struct Board final : firmware::Port {
  explicit Board(ServoProtocol protocol) : hardware(protocol, clock) {
    exported_protocol = protocol;
    const Calibration calibration = firmware::exported_calibration();
    hardware.device_baud = calibration.controller.baud;
    for (const Servo& servo : calibration.servos) {
      if (scale_of(protocol).bus) hardware.plug(servo.channel, static_cast<int>(servo.value_at(0)));
    }
    EXPECT_TRUE(robot.begin(*this, {.uncalibrated = true})) << robot.message();
  }

  uint32_t microseconds() override { return static_cast<uint32_t>(clock.now() * 1e6); }
  void idle() override { clock.sleep_until(clock.now() + 2e-4); }
  bool set_baud(uint32_t baud) override { return hardware.set_baud(static_cast<int>(baud)); }

  bool write(int address, const uint8_t* bytes, size_t count) override {
    const std::size_t before = allocations;
    const bool is_sent =
        hardware.write(address, std::as_bytes(std::span(bytes, count))).has_value();
    theirs += allocations - before;
    return is_sent;
  }

  size_t read(int address, uint8_t* bytes, size_t most) override {
    const auto room = std::as_writable_bytes(std::span(bytes, most));
    const bool is_i2c = exported_protocol == ServoProtocol::kPca9685;
    return (is_i2c ? hardware.read(address, room) : hardware.read_arrived(room)).value_or(0);
  }

  /// Returns the allocations.
  template <class Order>
  std::size_t tick_for(double seconds, const Order& order) {
    const std::size_t before = allocations - theirs;
    for (const double end = clock.now() + seconds; clock.now() < end;) robot.tick(order);
    return allocations - theirs - before;
  }

  [[nodiscard]] std::vector<float> angles() const {
    std::vector<float> all(robot.joint_count());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = robot.angle(i);
    return all;
  }

  SimulatedClock clock;
  Hardware hardware;
  std::size_t theirs = 0;
  firmware::Robot robot;
};

TEST(Firmware, WalksOnEveryKindOfWireAndTheServosGetWhatItSays) {
  for (const ServoProtocol protocol : kProtocols) {
    SCOPED_TRACE(name_of(protocol));
    Board board(protocol);
    EXPECT_EQ(board.tick_for(8, firmware::Command{.forward = 0.05F}), 0U);
    EXPECT_EQ(board.robot.fault(), Fault::kNone) << board.robot.message();
    EXPECT_GT(board.robot.odometry().x, 0.2);
    EXPECT_EQ(board.hardware.collisions, 0);
    for (std::size_t i = 0; i < board.robot.joint_count(); ++i)
      EXPECT_NEAR(board.hardware.servos[board.robot.channel(i)].value, board.robot.value(i), 0.5);
  }
}

TEST(Firmware, ServosThatLieAnywhereAreEasedToTheSeat) {
  Board board(ServoProtocol::kFeetech);
  std::vector<float> before = board.angles();
  const std::vector<float> first = before;
  while (!board.robot.at_rest()) {
    ASSERT_TRUE(board.robot.tick(firmware::Command{.sit = true}));
    const std::vector<float> now = board.angles();
    // 60 degrees a second, and a step of the device.
    ASSERT_THAT(now, testing::Pointwise(testing::FloatNear(0.0227F), before));
    before = now;
  }
  EXPECT_GT(std::abs(before[1] - first[1]), 20 * kDegree);
}

TEST(Firmware, AHotServoSitsItDownWithoutTheHeapWhetherItWalksOrPoses) {
  for (const ServoProtocol protocol : kBusServos) {
    SCOPED_TRACE(name_of(protocol));
    Board board(protocol);
    board.tick_for(4, firmware::Command{.sit = true});
    const std::vector<float> seat = board.angles();
    const auto go = [&](double seconds) {
      if (protocol == ServoProtocol::kLx16a)
        return board.tick_for(seconds, firmware::Pose{.pitch = 0.1F});
      return board.tick_for(seconds, firmware::Command{.forward = 0.05F});
    };
    go(5);
    board.hardware.servos[5].celsius = 90;
    EXPECT_EQ(go(15), 0U);
    EXPECT_EQ(board.robot.fault(), Fault::kServo);
    EXPECT_THAT(board.robot.message(), HasSubstr("id 5 is too hot"));
    EXPECT_TRUE(board.robot.at_rest());
    EXPECT_THAT(board.angles(), testing::Pointwise(testing::FloatNear(0.1F), seat));
  }
}

TEST(Firmware, ItStandsWhileASensorIsSilentAndSaysWhereThereIsNoGround) {
  Board board(ServoProtocol::kSsc32);
  const firmware::Command ahead{.forward = 0.05F};
  for (int tick = 0; tick < 200; ++tick) ASSERT_TRUE(board.robot.tick(ahead, {tick % 5 == 0}));
  board.tick_for(2, ahead);
  EXPECT_EQ(board.robot.fault(), Fault::kSensor);
  const float stopped = board.robot.odometry().x;
  board.tick_for(2, ahead);
  EXPECT_EQ(board.robot.odometry().x, stopped);
  EXPECT_TRUE(board.robot.tick(ahead, {true}));
  int ticks = 0;
  while (ticks < 3000 && board.robot.tick(ahead, {.has_tilt = true, .has_contacts = true})) ++ticks;
  EXPECT_EQ(board.robot.fault(), Fault::kBrink);
}

TEST(Firmware, FeetThatAPoseMovesStepThereOneAtATime) {
  Board board(ServoProtocol::kSsc32);
  board.tick_for(5, firmware::Command{});
  const auto feet = [&] {
    std::vector<double> angles(board.robot.joint_count());
    for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = board.robot.goal(i);
    return leg_points(hexapod_robot(), angles);
  };
  firmware::Pose pose;
  pose.feet[0].x = pose.feet[3].x = 0.03F;
  const auto standing = feet();
  auto before = standing;
  do {
    ASSERT_TRUE(board.robot.tick(pose)) << board.robot.message();
    const auto now = feet();
    int up = 0;
    for (std::size_t leg = 0; leg < now.size(); ++leg) {
      const bool is_up = now[leg].back().z > standing[leg].back().z + 1e-5;
      up += is_up ? 1 : 0;
      ASSERT_TRUE(is_up || std::abs(now[leg].back().x - before[leg].back().x) < 1e-5);
    }
    ASSERT_LE(up, 1);
    before = now;
  } while (!board.robot.at_rest() && board.clock.now() < 20);
  EXPECT_NEAR(before[3].back().x - standing[3].back().x, 0.03, 1e-5);
}

TEST(Firmware, BeforeItHasBegunItHasNoJoints) {
  const firmware::Robot robot;
  EXPECT_TRUE(robot.at_rest());
  EXPECT_EQ(robot.joint_count(), 0U);
  EXPECT_EQ(robot.value(3), 0);
}

TEST(Firmware, AfterReleaseNothingIsSentUntilItBeginsAgain) {
  Board board(ServoProtocol::kDynamixel);
  EXPECT_FALSE(board.robot.set_gait("gallop"));
  EXPECT_THAT(board.robot.message(), HasSubstr("'tripod' 'wave'"));
  ASSERT_TRUE(board.robot.release());
  EXPECT_FALSE(board.hardware.servos[1].torque);
  const std::size_t writes = board.hardware.write_count;
  EXPECT_FALSE(board.robot.tick(firmware::Command{}));
  EXPECT_EQ(board.hardware.write_count, writes);
  EXPECT_TRUE(board.robot.begin(board, {.uncalibrated = true}));
  EXPECT_TRUE(board.hardware.servos[1].torque);
}

}  // namespace
}  // namespace test
}  // namespace tarsus
