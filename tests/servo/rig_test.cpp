#include <cmath>

#include "core/random.hpp"
#include "servo/bench.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;
using enum ServoProtocol;

std::vector<RobotFrame> frames_in_degrees(std::initializer_list<std::pair<double, double>> keys) {
  std::vector<RobotFrame> frames;
  for (const auto& [time, degrees] : keys) frames.push_back({time, {degrees * kDegree}});
  return frames;
}

TEST(Rig, NothingOnTheWirePassesALimitOrTheTopSpeed) {
  Random random(4);
  for (int trial = 0; trial < 60; ++trial) {
    const ServoProtocol protocol = kProtocols[trial % kProtocols.size()];
    SCOPED_TRACE(name_of(protocol));
    const Scale scale = scale_of(protocol);
    const double lower = random.between(-30, -1);
    const double upper = random.between(1, 30);
    const double speed = random.between(40, 500);
    const double zero = random.between(-1, 1);
    const int direction = random.bits() % 2 == 0 ? 1 : -1;
    // The horn turns by more for each value above the middle than below.
    const double kink = random.between(1, 1.4);
    Calibration calibration = plain_servos(protocol, {7});
    Servo& servo = calibration.servos.front();
    servo.points = {{scale.middle - scale.per_degree, -kDegree},
                    {scale.middle, 0},
                    {scale.middle + scale.per_degree, kink * kDegree}};
    servo.direction = direction;
    servo.zero = zero * kDegree;
    servo.limits = {lower * kDegree, upper * kDegree};
    servo.max_speed = speed * kDegree;

    Bench bench(calibration);
    ASSERT_TRUE(bench.rig.start());
    double angle = 0;
    for (int frame = 0; frame < 200; ++frame) {
      const std::array wild{random.between(-1, 1), 1e308, -1e308, std::nan(""), HUGE_VAL};
      if (frame % 8 == 0) angle = wild[random.bits() % wild.size()];
      if (frame % 3 == 0) bench.clock.sleep_until(bench.clock.now() + random.between(0, 0.04));
      EXPECT_EQ(bench.rig.send({&angle, 1}).has_value(), std::isfinite(angle));
    }

    std::optional<Goal> before;
    for (const Goal goal : bench.hardware.goals[7]) {
      const double horn = bench.degrees(goal.value);
      const double joint = direction * ((horn > 0 ? kink * horn : horn) - zero);
      ASSERT_THAT(joint, testing::AllOf(testing::Ge(lower - 1e-9), testing::Le(upper + 1e-9)));
      if (before) {
        const double seconds = std::min(goal.time - before->time, 0.02);
        ASSERT_LE(std::abs(joint - before->value), speed * seconds + 1e-9);
      }
      before = {goal.time, joint};
    }
    EXPECT_GT(bench.rig.counts().limited_frames, 20U);
  }
}

TEST(Rig, KeepsItsRateWhateverTheWorkBetweenFramesAndNeverCatchesUp) {
  Bench bench(plain_servos(kDynamixel, {1}));
  ASSERT_TRUE(bench.rig.start());
  bench.hardware.goals.clear();
  Random random;
  for (int frame = 0; frame < 1000; ++frame) {
    bench.clock.sleep_until(bench.clock.now() + (frame == 500 ? 1 : random.between(0, 0.019)));
    ASSERT_TRUE(bench.rig.send(std::array{0.0}));
  }
  const std::vector<Goal>& goals = bench.hardware.goals[1];
  for (std::size_t i = 1; i < goals.size(); ++i) {
    ASSERT_NEAR(goals[i].time - goals[i - 1].time, i == 500 ? 1 : 0.02, 1e-9);
  }
  EXPECT_EQ(bench.rig.counts().late_frames, 1U);
}

TEST(Rig, SendsNothingBeforeItIsStartedOrAfterTheBusHasFailed) {
  Bench bench(plain_servos(kSsc32, {1}));
  EXPECT_FALSE(bench.rig.send(std::array{0.0}));
  EXPECT_EQ(bench.hardware.write_count, 0U);
  ASSERT_TRUE(bench.rig.start());
  bench.hardware.write_count = 0;
  bench.hardware.writes_until_lost = 18;
  EXPECT_THAT(error_of(play_frames(bench.rig, frames_in_degrees({{0, 0}, {5, 10}}))),
              HasSubstr("unplugged; stopped at 0.34 s"));
  bench.hardware.writes_until_lost = SIZE_MAX;
  EXPECT_FALSE(bench.rig.send(std::array{0.0}));
  EXPECT_FALSE(bench.rig.ramp_to(std::array{0.0}));
  EXPECT_EQ(bench.hardware.write_count, 19U);
}

TEST(Play, RampsFromWhereTheServoIsAndThenKeepsTheClipsTime) {
  Bench bench(plain_servos(kFeetech, {1}));
  bench.hardware.servos[1].value = 2048 - 400;
  const auto played = play_frames(bench.rig, frames_in_degrees({{0, 30}, {1, -30}}), 0.5);
  ASSERT_TRUE(played && played->finished);
  const std::vector<Goal>& goals = bench.hardware.goals[1];
  EXPECT_EQ(goals.front().value, 2048 - 400);
  const std::size_t first = goals.size() - 101;
  for (std::size_t i = 1; i <= first; ++i) {
    const double degrees = (goals[i].value - goals[i - 1].value) / bench.scale.per_degree;
    EXPECT_LE(std::abs(degrees), i < 3 ? 0.1 : 60 * 0.02 + 0.09);
  }
  for (std::size_t i = first; i < goals.size(); ++i) {
    EXPECT_NEAR(bench.degrees(goals[i].value), 30 - 30 * (goals[i].time - goals[first].time),
                0.045);
  }
}

TEST(Play, RefusesBeforeTheFirstByteWithTheJointTheTimeAndTheAmount) {
  Bench bench(plain_servos(kLx16a, {1}));
  EXPECT_EQ(error_of(play_frames(bench.rig, frames_in_degrees({{0, 0}, {2.5, -43}, {4, 0}}))),
            "joint1 would be at -43 deg at 2.5 s, 3 deg past its servo's limit of -40 deg");
  const auto hasty = frames_in_degrees({{0, 0}, {1, 0}, {1.02, 6}});
  EXPECT_EQ(error_of(play_frames(bench.rig, hasty)),
            "joint1 would move at 300 deg/s at 1.02 s, 100 deg/s over its servo's top speed of "
            "200 deg/s\na tempo of 0.666 is slow enough");
  EXPECT_FALSE(play_frames(bench.rig, frames_in_degrees({{0, 0}, {1, std::nan("")}})));
  EXPECT_FALSE(play_frames(bench.rig, frames_in_degrees({{0, 0}, {0, 1}})));
  EXPECT_FALSE(play_frames(bench.rig, {}));
  EXPECT_EQ(bench.hardware.write_count, 0U);
  EXPECT_TRUE(play_frames(bench.rig, hasty, 0.666));
}

/// The hexapod on bus servos, with its first two legs swung toward each other.
class Crossing : public testing::Test {
 protected:
  static std::vector<double> swung(double degrees) {
    std::vector<double> angles;
    for (int leg = 0; leg < 6; ++leg) angles.insert(angles.end(), {0, 15 * kDegree, -15 * kDegree});
    angles[0] = degrees * kDegree;
    angles[3] = -degrees * kDegree;
    return angles;
  }

  void lay(const std::vector<double>& angles) {
    for (const Servo& servo : calibration.servos) {
      bench.hardware.servos[servo.channel].value =
          std::round(servo.value_at(angles[servo.channel]));
    }
  }

  /// Between the two knees, seen from above, by the first joints' angles on the wire.
  double knees_apart() {
    const double reach = 0.045 + 0.08 * cos(15 * kDegree);
    const double front = (45 + bench.degrees(bench.hardware.servos[0].value)) * kDegree;
    const double middle = (90 + bench.degrees(bench.hardware.servos[3].value)) * kDegree;
    return length(Vec3d{0.11, 0.06 - 0.09, 0} +
                  Vec3d{cos(front) - cos(middle), sin(front) - sin(middle), 0} * reach);
  }

  Calibration calibration = nominal_calibration(hexapod_robot(), default_controller(kFeetech));
  Bench bench{calibration};
};

TEST_F(Crossing, AClipIsRefusedBeforeTheFirstByte) {
  const std::vector<RobotFrame> frames{{0, swung(0)}, {2, swung(60)}};
  EXPECT_THAT(error_of(play_frames(bench.rig, frames)),
              testing::ContainsRegex(
                  "^left_front_[a-z]+ and left_middle_[a-z]+ would collide at 1\\.[0-9]+ s$"));
  EXPECT_EQ(bench.hardware.write_count, 0U);
}

TEST_F(Crossing, NoFrameOfALoopOfOnesOwnCollides) {
  ASSERT_TRUE(bench.rig.ramp_to(swung(0)));
  EXPECT_THAT(error_of(bench.rig.ramp_to(swung(60))), HasSubstr("would collide on the way"));
  EXPECT_EQ(bench.hardware.servos[0].value, 2048);
  std::string message;
  for (int frame = 0; frame <= 60; ++frame) {
    message = error_of(bench.rig.send(swung(frame)));
    // Each rod's radius is 4 % of the 210 mm leg.
    ASSERT_GT(knees_apart(), 2 * 0.0084);
  }
  EXPECT_THAT(message, HasSubstr("would collide, so the frame was not sent"));
  EXPECT_LT(knees_apart(), 0.025);
  EXPECT_EQ(error_of(bench.rig.ramp_to(swung(0))), "");
}

TEST_F(Crossing, LegsThatAreFoundTouchingMayOnlyBeMovedApart) {
  lay(swung(49));
  ASSERT_LT(knees_apart(), 2 * 0.0084);
  EXPECT_THAT(error_of(bench.rig.ramp_to(swung(52))), HasSubstr("would collide"));
  EXPECT_EQ(error_of(bench.rig.ramp_to(swung(0))), "");
  EXPECT_THAT(error_of(bench.rig.ramp_to(swung(49))), HasSubstr("would collide"));
}

TEST_F(Crossing, HobbyServosDoNotJumpIntoACollision) {
  Calibration hobby = nominal_calibration(hexapod_robot(), default_controller(kSsc32));
  for (Servo& servo : hobby.servos) servo.park = swung(52)[servo.channel];
  Bench board(hobby);
  EXPECT_THAT(error_of(board.rig.start()), HasSubstr("would collide where their servos park"));
  EXPECT_TRUE(board.hardware.goals.empty());
}

TEST(Play, StopsWithinAFrameAndLeavesTheServosHolding) {
  Bench bench(plain_servos(kDynamixel, {1}));
  const auto played = play_frames(bench.rig, frames_in_degrees({{0, 0}, {10, 30}}), 1,
                                  [&] { return bench.clock.now() > 3; });
  ASSERT_TRUE(played);
  EXPECT_FALSE(played->finished);
  EXPECT_NEAR(bench.hardware.goals[1].back().time, 3.01, 0.011);
  EXPECT_TRUE(bench.hardware.servos[1].torque);
}

TEST(Play, AWalkReachesEighteenServosOnEveryKindOfWire) {
  const Robot& robot = hexapod_robot();
  Walker walker = *Walker::create(robot, *make_gait(robot, "tripod"));
  const std::vector cues{WalkCue{0, {.forward = 0.05}}};
  const std::vector<RobotFrame> frames = record_walk(walker, cues, 1, 50)->frames;
  for (const ServoProtocol protocol : kProtocols) {
    SCOPED_TRACE(name_of(protocol));
    const Calibration calibration = nominal_calibration(robot, default_controller(protocol));
    Bench bench(calibration);
    ASSERT_EQ(error_of(play_frames(bench.rig, frames)), "");
    for (int joint = 0; joint < 18; ++joint) {
      EXPECT_NEAR(bench.degrees(bench.hardware.servos[joint].value),
                  (frames.back().angles[joint] + calibration.servos[joint].zero) / kDegree, 0.22);
    }
  }
}

}  // namespace
}  // namespace tarsus::test
