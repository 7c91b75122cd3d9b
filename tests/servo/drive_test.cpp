#include "tarsus/teleop/drive.hpp"

#include <bit>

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

  void pad(double time, GamepadState state) {
    const auto bytes = std::bit_cast<std::array<char, sizeof state>>(state);
    input.at(time, {bytes.begin(), bytes.end()});
  }

  /// The error of a run with just this line.
  std::string error_of_line(const std::string& line) {
    bench.clock = {};
    bench.rig = *ServoRig::create(nominal, bench.hardware, bench.clock);
    input = {bench.clock, 0};
    input.at(0, line + "\n");
    return error_of(run(Controls::kLines));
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
  EXPECT_THAT(error_of_line("speed=5"),
              HasSubstr("speed: so large a number needs its unit, as in 5cm/s"));
  EXPECT_EQ(bench.hardware.write_count, 0U);
}

TEST_F(Driving, ANumberThatWasMeantInAnotherUnitIsRefused) {
  for (const char* line : {"speed=-2", R"({"speed": 50})", R"({"sideways": "5"})", "turn=10",
                           "height=12", "height=0.8", "roll=5", "pitch=-1", "speed=1e1"}) {
    EXPECT_THAT(error_of_line(line), HasSubstr("needs its unit")) << line;
  }
  for (const char* line :
       {"speed=5m/s", "speed=0.25 turn=1 height=0.12 roll=-0.2", "turn=10rad/s"}) {
    EXPECT_EQ(error_of_line(line), "") << line;
  }
}

TEST_F(Driving, TakesARosTwistPlainOrStamped) {
  options.timeout = 100;
  input.at(
      5,
      R"({"linear": {"x": 0.05, "y": -2e-02, "z": 0.5}, "angular": {"x": 0.0, "y": 0.0, "z": 0.1}})"
      "\n");
  input.at(
      6,
      R"({"header": {"stamp": {"sec": 12, "nanosec": 5}, "frame_id": ""}, "twist": {"linear": {"x": 2.5}}})"
      "\n");
  input.at(7, "{angular: {z: -0.3}, height: 10cm}\n");
  ASSERT_EQ(error_of(run(Controls::kLines)), "");
  EXPECT_EQ(at(5.5).command, (WalkCommand{.forward = 0.05, .sideways = -0.02, .turn = 0.1}));
  EXPECT_EQ(at(6.5).command, (WalkCommand{.forward = 2.5}));
  EXPECT_EQ(at(7.5).command, (WalkCommand{.turn = -0.3, .height = 0.1}));
  for (const char* line :
       {R"({"linear": [0.1, 0, 0]})", R"({"linear": 0.1})", R"({"linear": {"w": 1}})",
        R"({"linear": {"x": NaN}})", R"({"linear": {"x": 0.1})", R"({"linear": {"x": }})", "}{"}) {
    EXPECT_THAT(error_of_line(line), HasSubstr("input line 1: ")) << line;
  }
}

TEST_F(Driving, TakesSensorsAndStandsWhileTheyAreSilent) {
  options.timeout = 3;
  input.at(5, "speed=0.05 yaw=5deg shift=[1cm, 0, 0]\n");
  // The body's nose is down at first, and readings alone are no sign of whoever commands.
  for (int i = 0; i < 200; ++i)
    input.at(5 + 0.02 * i, i < 5 ? R"({"tilt": [0, "5deg"]})"
                                   "\n"
                                 : "tilt=[0,0]\n");
  input.at(12, "speed=0.05 contacts=[1,1,true,1,1,1]\n");
  ASSERT_EQ(error_of(run(Controls::kLines)), "");
  EXPECT_EQ(at(6).command, (WalkCommand{.forward = 0.05, .yaw = 5 * kPi / 180, .shift = {0.01}}));
  EXPECT_LT(at(5.2).state.feet[3].position.z, -0.002);
  EXPECT_EQ(at(8.5).command.forward, 0);
  EXPECT_EQ(at(14).command.forward, 0.05);
  EXPECT_EQ(at(14).state.distance, at(11).state.distance);
  for (const char* line : {"tilt=0.1", "tilt=[12,0]", "tilt=[0,0", "contacts=[1,0]",
                           "contacts=[1,1,1,1,1,2]", "shift=[1,2,3]"}) {
    EXPECT_THAT(error_of_line(line), HasSubstr("input line 1: ")) << line;
  }
}

TEST_F(Driving, RefusesContactsOnPlanarLegs) {
  RobotDesign design = *robot_preset("quadruped");
  for (LegDesign& leg : design.legs) leg.has_two_joints = true;
  const Robot planar = *build_robot(design);
  Bench own{nominal_calibration(planar, default_controller(ServoProtocol::kSsc32))};
  ScriptedInput lines{own.clock, 20};
  lines.at(0, "contacts=[1,1,1,1]\n");
  gaits = {*make_gait(planar, "creep")};
  options.controls = Controls::kLines;
  EXPECT_THAT(error_of(drive(planar, gaits, own.rig, lines, own.clock, options, {})),
              HasSubstr("send only the tilt"));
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
  constexpr auto kHeld = GamepadState::kLeftShoulder;
  pad(0, {.buttons = kHeld | GamepadState::kB});
  pad(1, {.left_y = -32767, .buttons = kHeld});
  pad(5, {.left_y = -32767});
  pad(6, {.left_y = -32767, .buttons = kHeld});
  pad(7, {3000, -32767, 32767, kHeld});
  pad(8, {3000, -32767, 32767});
  pad(9, {3000, -32767, 32767, kHeld});
  ASSERT_TRUE(run(Controls::kGamepad)->finished);
  EXPECT_EQ(at(4).command, WalkCommand{});
  EXPECT_EQ(at(7.5).command, (WalkCommand{.forward = 0.08, .turn = -0.4}));
  EXPECT_EQ(at(8.1).command, WalkCommand{});
  EXPECT_EQ(at(13.9).command.forward, 0.08);
  EXPECT_EQ(at(14.1).command, WalkCommand{});
}

TEST_F(Driving, AGamepadIsNotArmedUntilItsSticksWereSeenCentred) {
  constexpr auto kHeld = GamepadState::kLeftShoulder;
  // As a trigger at rest reads.
  pad(0, {.right_x = -32767});
  pad(5, {.right_x = -32767, .buttons = kHeld});
  pad(6, {.left_y = -32767, .right_x = -32767, .buttons = kHeld});
  pad(7, {});
  pad(8, {.right_x = -32767, .buttons = kHeld});
  ASSERT_TRUE(run(Controls::kGamepad)->finished);
  EXPECT_EQ(at(5.5).command, WalkCommand{});
  EXPECT_EQ(at(6.5).command, WalkCommand{});
  EXPECT_EQ(at(8.5).command, WalkCommand{.turn = 0.4});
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

TEST_F(Driving, TheRigRefusesNoFrameOfAWalkerThatKeepsThickLegsApart) {
  RobotDesign design = *robot_preset("hexapod");
  for (LegDesign& leg : design.legs) leg.radii = {0.005, 0.045, 0.045};
  const Robot thick = *build_robot(design);
  // These have the coarsest steps.
  Bench coarse(nominal_calibration(thick, default_controller(ServoProtocol::kLx16a)));
  ScriptedInput lines(coarse.clock, 25);
  lines.at(0, "speed=1m/s\n");
  lines.at(8, "speed=-1m/s turn=1\n");
  lines.at(13, "sideways=1m/s height=5cm roll=10deg\n");
  lines.at(19, "speed=1m/s gait=wave\n");
  bool crowded = false;
  options.timeout = 100;
  options.show = [&](const DriveStatus& status) { crowded = crowded || status.state.kept_apart; };
  const Result<Driven> driven = drive(thick, gaits, coarse.rig, lines, coarse.clock, options);
  ASSERT_EQ(error_of(driven), "");
  EXPECT_TRUE(driven->finished && crowded);
  EXPECT_GT(driven->distance, 1);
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
