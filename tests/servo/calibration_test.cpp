#include "tarsus/config/calibration.hpp"

#include "servo/bench.hpp"
#include "tarsus/teleop/guide.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;
using enum ServoProtocol;

Result<Calibration> calibration_in(const std::string& text) {
  return read_calibration(std::as_bytes(std::span(text)), "my.toml", hexapod_robot());
}

Calibration guessed(ServoProtocol protocol) {
  return nominal_calibration(hexapod_robot(), default_controller(protocol));
}

TEST(Calibration, JoinsAndExtendsItsPointsWithStraightLines) {
  const Servo servo{.direction = -1, .zero = 0.1, .points = {{1000, -1}, {1500, 0}, {2100, 1}}};
  for (const auto& [angle, value] :
       {std::pair{0.1, 1500}, {0.6, 1250}, {-0.4, 1800}, {-1.4, 2400}}) {
    EXPECT_NEAR(servo.value_at(angle), value, 1e-9);
    EXPECT_NEAR(servo.angle_at(value), angle, 1e-12);
  }
}

TEST(Calibration, TheDefaultRateLeavesRoomOnTheWire) {
  EXPECT_EQ(frame_rate(guessed(kSsc32)), 50);
  // A sync write to 18 servos is 104 bytes, a read 14 and its reply 34: 26.4 ms at 57600 baud, and
  // 1 ms for the servo to turn the wire round.
  EXPECT_EQ(frame_rate(guessed(kDynamixel)), 36);
}

TEST(CalibrationFile, EveryPresetOnEveryControllerReadsBackAsItWasWritten) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot robot = *build_robot(*robot_preset(name));
    for (const ServoProtocol protocol : kProtocols) {
      const Calibration written = nominal_calibration(robot, default_controller(protocol));
      const std::string text = write_calibration(written);
      const auto read = read_calibration(std::as_bytes(std::span(text)), "x", robot);
      ASSERT_EQ(error_of(read), "") << name << " " << name_of(protocol);
      EXPECT_EQ(write_calibration(*read), text);
      EXPECT_NEAR(read->servos.back().value_at(0.3), written.servos.back().value_at(0.3), 0.01);
    }
  }
}

TEST(CalibrationFile, AFaultIsNamedWithItsLine) {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string text = write_calibration(guessed(kSsc32));
    return error_of(calibration_in(text.replace(text.find(from), from.size(), to)));
  };
  EXPECT_THAT(with("ssc32", "scs32"), HasSubstr("my.toml:2: there is no protocol 'scs32'"));
  EXPECT_THAT(with("115200", "4800"), HasSubstr("4800 baud carries only 2 frames a second"));
  EXPECT_THAT(with("channel = 1\n", "channel = 0\n"),
              HasSubstr("my.toml:28: left_front_beta: channel 0 is taken by left_front_alpha"));
  EXPECT_THAT(with("channel = 0", "channel = 32"), HasSubstr("this ssc32 has 0 to 31"));
  EXPECT_THAT(with("front_alpha", "front_alpah"), HasSubstr("did you mean 'left_front_alpha'"));
  EXPECT_THAT(with("front_beta", "front_alpha"), HasSubstr("already has a servo, at my.toml:17"));
  EXPECT_THAT(with("top_speed =", "topspeed ="), HasSubstr("did you mean 'top_speed'"));
  EXPECT_THAT(with("direction = 1", "direction = 0"), HasSubstr("direction is 1 or -1"));
  EXPECT_THAT(with("\"-60deg\"", "-60"), HasSubstr("needs its unit"));
  EXPECT_THAT(with("\"-60deg\"", "\"-95deg\""), HasSubstr("between -90 deg and 90 deg"));
  EXPECT_THAT(with("[500, \"-90deg\"]", "[500, \"95deg\"]"), HasSubstr("must both rise"));
  EXPECT_THAT(with("[500, \"-90deg\"], ", ""), HasSubstr("two points or more"));
  EXPECT_THAT(with("420deg/s", "1deg/s"), HasSubstr("one step of the device in each frame"));
  EXPECT_THAT(with("420deg/s", "0deg/s"), HasSubstr("top speed"));
  EXPECT_THAT(error_of(calibration_in("[controller]\nprotocol = 'lx16a'")),
              HasSubstr("my.toml: left_front_alpha has no [[servo]]"));
}

/// Calibrates the first joint, and reads back each save as a later run would.
class Guiding : public testing::Test {
 protected:
  Result<bool> type(const std::string& keys) {
    ScriptedInput input(clock, 0);
    input.at(0, keys);
    const GuideDialogue dialogue{[&](const std::string& text) { said += text + "\n"; },
                                 [](const std::string&) {},
                                 [&](const Calibration& calibration) -> Result<void> {
                                   saved = calibration_in(write_calibration(calibration)).value();
                                   return {};
                                 }};
    Calibration calibration = saved;
    return guide_calibration(hexapod_robot(), calibration, std::array<std::size_t, 1>{0}, *hardware,
                             clock, input, dialogue);
  }

  /// A coarse step is two degrees of a servo that is true to its data sheet.
  static std::string steps(int count) {
    return std::string(std::abs(count), count > 0 ? 'w' : 's');
  }

  SimulatedClock clock;
  std::optional<Hardware> hardware{std::in_place, kSsc32, clock};
  Calibration saved = guessed(kSsc32);
  std::string said;
};

// The servo is mounted the other way round, with its zero at 1700, and takes 10 microseconds a
// degree.
TEST_F(Guiding, FindsTheDirectionTheZeroTheSlopeAndTheLimits) {
  ASSERT_EQ(type("\n" + steps(9) + "\n" + steps(-18) + "\n" + steps(27) + "-20\r\n" + steps(9) +
                 "\n" + "n"),
            true)
      << said;
  EXPECT_THAT(said, HasSubstr("move the joint to 40 deg"));
  const Servo& servo = saved.servos.front();
  EXPECT_TRUE(servo.measured);
  EXPECT_EQ(servo.direction, -1);
  EXPECT_NEAR(servo.value_at(10 * kDegree), 1600, 0.01);
  EXPECT_NEAR(servo.limits.lower, -40 * kDegree, 1e-5);
  EXPECT_NEAR(servo.limits.upper, 60 * kDegree, 1e-5);
  EXPECT_EQ(hardware->goals.size(), 1U) << "another servo was moved";
  EXPECT_EQ(hardware->servos[0].value, 1700);
}

TEST_F(Guiding, GoesOnFromTheLastPointAfterItWasCutShort) {
  ASSERT_EQ(type("\n" + steps(9) + "\n" + steps(3)), false);
  EXPECT_FALSE(saved.servos.front().measured);
  EXPECT_EQ(hardware->servos[0].value, 0) << "it was left straining";
  ASSERT_EQ(type("\n" + steps(18) + "\nnnn"), true);
  EXPECT_NEAR(saved.servos.front().value_at(20 * kDegree), 1900, 0.01);
}

TEST_F(Guiding, TurnsDownPointsThatCannotBeRight) {
  ASSERT_EQ(type("\n\n\n1.2.\n" + steps(18) + "\n" + steps(3) + "\n"), false);
  EXPECT_THAT(said, HasSubstr("has not moved"));
  EXPECT_THAT(said, HasSubstr("'1.2.' is not a number"));
  EXPECT_THAT(said, HasSubstr("one way and then the other"));
  EXPECT_EQ(saved.servos.front().progress.size(), 2U);
}

TEST_F(Guiding, RemarksOnAnOddSlopeAndLetsItBeUndone) {
  ASSERT_EQ(type("\n\nw\nu" + steps(17) + "\nnww\nnn"), true);
  EXPECT_THAT(said, HasSubstr("from point 1, not 40 deg"));
  EXPECT_THAT(said, HasSubstr("Go the other way"));
  EXPECT_NEAR(saved.servos.front().value_at(40 * kDegree), 1900, 0.01);
}

TEST_F(Guiding, TakesABusServoWhereItLiesAndKeepsToItsOwnLimits) {
  saved = guessed(kDynamixel);
  hardware.emplace(kDynamixel, clock);
  hardware->plug(0, 700);
  hardware->servos[0].highest = 900;
  ASSERT_EQ(type("\n" + steps(50) + "\n"), false);
  EXPECT_EQ(hardware->goals[0].front().value, 700);
  EXPECT_EQ(hardware->goals[0].back().value, 900);
}

}  // namespace
}  // namespace tarsus::test
