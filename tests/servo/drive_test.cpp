#include "tarsus/teleop/drive.hpp"

#include "servo/bench.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

class Driving : public testing::Test {
 protected:
  Result<Driven> run(Controls controls, StopRequest stop = {}) {
    options.controls = controls;
    options.show = [&](const DriveStatus& status) {
      history.emplace(bench.clock.now(),
                      Moment{status.command, status.state, std::string(status.gait)});
    };
    return drive(robot, gaits, bench.rig, input, bench.clock, options, stop);
  }

  struct Moment {
    WalkCommand command;
    WalkState state;
    std::string gait;
  };
  const Moment& at(double time) { return history.lower_bound(time)->second; }

  void expect_feet_down() {
    for (const WalkingFoot& foot : history.rbegin()->second.state.feet) EXPECT_TRUE(foot.planted);
  }

  void pad(double time, int type, int number, int value) {
    input.at(time, {0, 0, 0, 0, static_cast<char>(value), static_cast<char>(value >> 8),
                    static_cast<char>(type), static_cast<char>(number)});
  }

  const Robot& robot = hexapod_robot();
  std::vector<Gait> gaits{*make_gait(robot, "tripod"), *make_gait(robot, "wave")};
  Calibration nominal = nominal_calibration(robot, default_controller(ServoProtocol::kSsc32));
  Bench bench{nominal};
  ScriptedInput input{bench.clock, 20};
  DriveOptions options;
  std::map<double, Moment> history;
};

TEST_F(Driving, WalksWhileLinesComeAndHaltsWhenTheyStop) {
  for (int i = 0; i <= 25; ++i)
    input.at(5 + 0.2 * i, i == 0 ? "{\"speed\": \"5 cm/s\"}\r\n" : "{}\n");
  // Neither a blank line nor half of one is a sign of life, and a late line revives no speed.
  input.at(10.4, "\nturn=");
  input.at(15, "0\n");
  const Result<Driven> driven = run(Controls::kLines);
  ASSERT_TRUE(driven && driven->finished);
  EXPECT_EQ(at(10.45).command.forward, 0.05);
  EXPECT_EQ(at(10.56).command.forward, 0);
  EXPECT_TRUE(at(15.2).state.at_rest);
  EXPECT_EQ(driven->timeouts, 1U);
  EXPECT_NEAR(driven->distance, 5.5 * 0.05, 0.02);
}

TEST_F(Driving, PutsItsFeetDownWhenInputEndsInMidStrideAndSitsIfAsked) {
  options.timeout = 100;
  options.sit_at_end = true;
  input.at(5, "speed=0.1 turn=10deg/s gait=wave  # a comment\n");
  ASSERT_TRUE(run(Controls::kLines)->finished);
  EXPECT_EQ(at(19.9).gait, "wave");
  EXPECT_FALSE(at(19.9).state.at_rest);
  EXPECT_TRUE(history.rbegin()->second.state.seated);
  expect_feet_down();
}

TEST_F(Driving, ABadLineIsNotObeyedInPartAndHaltsTheRobot) {
  input.at(5, "speed=0.05\n");
  input.at(5.4, "speed=1 trun=1\nspeed=1\n");
  EXPECT_EQ(error_of(run(Controls::kLines)),
            "input line 2: there is no key 'trun'; did you mean 'turn'?");
  for (const auto& [time, moment] : history) EXPECT_LE(moment.command.forward, 0.05);
  expect_feet_down();
}

TEST_F(Driving, NothingIsSwitchedOnForInputThatIsWrongFromTheStart) {
  pad(0, 0x30, 0, 0);
  EXPECT_THAT(error_of(run(Controls::kGamepad)), HasSubstr("does not send joystick events"));
  EXPECT_EQ(bench.hardware.write_count, 0U);
}

TEST_F(Driving, KeysMoveItOnlyWhileTheyRepeat) {
  for (int i = 0; i < 30; ++i) input.at(5 + i / 30.0, "\x1b[A");
  input.at(8, "++a");
  input.at(8.2, " ");
  input.at(9, "\x1b[1;5S\x1b[15~");
  input.at(10, "gq");
  ASSERT_TRUE(run(Controls::kKeys)->finished);
  EXPECT_EQ(at(6.5).command.forward, 0.08);
  EXPECT_EQ(at(6.75).command.forward, 0);
  EXPECT_DOUBLE_EQ(at(8.1).command.turn, 1.5 * 0.4);
  EXPECT_EQ(at(8.25).command, WalkCommand{});
  EXPECT_EQ(at(9.1).command, WalkCommand{});
  EXPECT_LT(bench.clock.now(), 11);
}

TEST_F(Driving, AGamepadMovesItOnlyWhileItsButtonIsHeld) {
  pad(0, 0x81, 4, 1);
  pad(0, 0x82, 1, -32767);
  pad(5, 1, 4, 0);
  pad(6, 1, 4, 1);
  pad(7, 2, 3, 32767);
  pad(7, 2, 0, 3000);
  pad(8, 1, 4, 0);
  pad(9, 1, 4, 1);
  ASSERT_TRUE(run(Controls::kGamepad)->finished);
  EXPECT_EQ(at(4).command, WalkCommand{});
  EXPECT_EQ(at(7.5).command, (WalkCommand{.forward = 0.08, .turn = -0.4}));
  EXPECT_EQ(at(8.1).command, WalkCommand{});
  EXPECT_EQ(at(13.9).command.forward, 0.08);
  EXPECT_EQ(at(14.1).command, WalkCommand{});
}

TEST_F(Driving, PlansWithinServosThatAreWeakerThanTheRobotsFileSays) {
  for (std::size_t i = 0; i < nominal.servos.size(); ++i) {
    nominal.servos[i].max_speed = 100 * kDegree;
    if (i % 3 == 0) nominal.servos[i].limits = {-15 * kDegree, 15 * kDegree};
  }
  bench.rig = *ServoRig::create(nominal, bench.hardware, bench.clock);
  options.timeout = 100;
  input.at(5, "speed=1 turn=1\n");
  const Result<Driven> driven = run(Controls::kLines);
  ASSERT_EQ(error_of(driven), "");
  EXPECT_GT(driven->distance, 0.2);
  const Moment* before = nullptr;
  for (const auto& [time, moment] : history) {
    for (std::size_t i = 0; before != nullptr && i < nominal.servos.size(); ++i) {
      ASSERT_LE(std::abs(moment.state.angles[i] - before->state.angles[i]), 2.0001 * kDegree);
    }
    ASSERT_LE(std::abs(moment.state.angles[0]), 15.0001 * kDegree);
    before = &moment;
  }
}

TEST_F(Driving, AStopOrALostPortEndsItAtOnce) {
  options.timeout = 100;
  input.at(5, "speed=0.1\n");
  EXPECT_FALSE(run(Controls::kLines, [&] { return bench.clock.now() > 7; })->finished);
  EXPECT_LT(bench.clock.now(), 7.021);
  bench.hardware.writes_until_lost = bench.hardware.write_count + 200;
  EXPECT_THAT(error_of(run(Controls::kLines)), HasSubstr("unplugged"));
}

}  // namespace
}  // namespace tarsus::test
