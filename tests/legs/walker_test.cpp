#include <cmath>

#include "core/matchers.hpp"
#include "walk_checks.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

Walker walker_of(const Robot& robot, std::string_view gait, WalkerOptions options = {}) {
  return Walker::create(robot, make_gait(robot, gait).value(), std::move(options)).value();
}

WalkRecording steady_walk(Walker& walker, const WalkCommand& command, double seconds,
                          double rate = 50) {
  return record_walk(walker, std::vector<WalkCue>{{0, command}}, seconds, rate).value();
}

TEST(Gaits, HaveTheirTextbookFootfalls) {
  // The preset's legs: left front, middle and back, then the right ones.
  const Robot hexapod = preset_robot("hexapod");
  const auto expect = [&](const Robot& robot, const char* name, double duty,
                          std::vector<double> turns, double parts) {
    const Gait gait = make_gait(robot, name).value();
    for (double& turn : turns) turn /= parts;
    EXPECT_THAT(gait.phases, testing::Pointwise(testing::DoubleNear(1e-12), turns)) << name;
    EXPECT_NEAR(gait.duty, duty, 1e-12) << name;
  };
  expect(hexapod, "tripod", 0.5, {0, 1, 0, 1, 0, 1}, 2);
  expect(hexapod, "tetrapod", 2.0 / 3, {2, 1, 0, 0, 2, 1}, 3);
  expect(hexapod, "ripple", 2.0 / 3, {4, 2, 0, 1, 5, 3}, 6);
  expect(hexapod, "wave", 5.0 / 6, {2, 1, 0, 5, 4, 3}, 6);
  const Robot dog = preset_robot("quadruped");
  expect(dog, "trot", 0.5, {1, 0, 0, 1}, 2);
  expect(dog, "creep", 0.875, {1, 0, 3, 2}, 4);
  EXPECT_THAT(make_gait(dog, "tripod").error().message(),
              HasSubstr("for 4 legs; try creep, trot, wave"));
  EXPECT_THAT(validate({"hop", {0, 0.5}}, dog).error().message(), HasSubstr("2 phases"));
}

TEST(Walker, PresetsNeitherSlipNorTipUnderChangingCommands) {
  for (const std::string_view name : robot_preset_names())
    expect_every_gait_to_be_sound(preset_robot(name));
  for (const std::uint64_t seed : {2, 3, 4})
    expect_every_gait_to_be_sound(preset_robot("quadruped"), seed);
}

TEST(Walker, AnyNumberOfLegsWalks) {
  for (const int legs : {6, 7, 12})
    expect_every_gait_to_be_sound(build_robot(radial_design(legs)).value());
  const Robot five = build_robot(radial_design(5)).value();
  Walker walker = walker_of(five, "wave");
  ASSERT_TRUE(walker.is_static());
  expect_sound(
      judge_walk(five, record_walk(walker, changing_commands(five, 60, 1), 60, 50)->frames), true);
}

TEST(Walker, LegsOfFourJointsWalkAndDoNotWander) {
  RobotDescription description = describe(*robot_preset("hexapod")).value();
  for (Foot& foot : description.feet) {
    Link& ankle = *std::ranges::find(description.links, foot.link, &Link::name);
    ankle.origin.translation.z = -0.08;
    ankle.joint = {foot.link, JointKind::kRevolute, {0, 1, 0}, {-1.2, 1.2}, 7};
    foot.offset = {0, 0, -0.05};
  }
  const Robot robot = Robot::create(description).value();
  ASSERT_FALSE(robot.legs().front().chain.has_closed_form());
  Walker walker = walker_of(robot, "tripod");
  const WalkRecording walk = steady_walk(walker, {0.08, 0.03, 0.1}, 30);
  expect_sound(judge_walk(robot, walk.frames), true);
  EXPECT_NEAR(walk.distance, 30 * std::hypot(0.08, 0.03), 0.05);
  steady_walk(walker, {}, 5);
  EXPECT_THAT(walker.state().angles,
              testing::Pointwise(testing::DoubleNear(0.15), robot.stance()->angles));
}

TEST(Walker, ChangesGaitInMidStrideWithoutAJump) {
  for (const char* name : {"hexapod", "octopod"}) {
    const Robot robot = preset_robot(name);
    std::vector<WalkCue> cues = changing_commands(robot, 60, 5);
    const std::vector<std::string_view> gaits = gait_names(robot);
    for (std::size_t i = 0; i < cues.size(); ++i)
      cues[i].gait = *make_gait(robot, gaits[i % gaits.size()]);
    Walker walker = walker_of(robot, "wave");
    expect_sound(judge_walk(robot, record_walk(walker, cues, 60, 100)->frames), true);
  }
  const Robot robot = preset_robot("hexapod");
  Walker walker = walker_of(robot, "tripod");
  steady_walk(walker, {0.04}, 1.1);
  ASSERT_TRUE(walker.set_gait(*make_gait(robot, "wave")));
  steady_walk(walker, {0.04}, 1);
  for (const RobotFrame& frame : steady_walk(walker, {0.04}, 5).frames)
    EXPECT_GE(std::ranges::count(frame.planted, true), 5);
}

TEST(Walker, TakesAPostureThatChangesInEveryTick) {
  const Robot robot = preset_robot("hexapod");
  Walker walker = walker_of(robot, "tripod");
  for (int tick = 1; tick <= 250; ++tick) walker.tick({.pitch = 0.0004 * tick}, 0.02);
  // It trails by the spring's lag and a few ticks, which is under a second.
  EXPECT_NEAR(-rotate(walker.state().body.rotation, Vec3d{1, 0, 0}).z, 0.09, 0.01);
  EXPECT_FALSE(walker_of(robot, "tripod").tick({.pitch = 0.1}, 0.02).at_rest);
}

/// The highest that a foot is lifted once the posture has been taken.
double highest_step(Walker& walker, const WalkCommand& command) {
  double highest = 0;
  for (int tick = 0; tick < 400; ++tick) {
    for (const WalkingFoot& foot : walker.tick(command, 0.02).feet)
      highest = std::max(highest, tick < 200 ? 0 : foot.position.z);
  }
  return highest;
}

TEST(Walker, TheStepHeightChangesOnTheWay) {
  for (const char* name : {"hexapod", "quadruped"}) {
    const Robot robot = preset_robot(name);
    Walker walker = walker_of(robot, gait_names(robot).front());
    const double usual = highest_step(walker, {0.03});
    for (const double height : {0.008, 0.03}) {
      EXPECT_EQ(walker.set_step_height(height).value(), height);
      EXPECT_NEAR(highest_step(walker, {0.03}) - robot.legs()[0].foot_radius, height, 0.001);
    }
    EXPECT_THAT(walker.set_step_height(1).error().message(), HasSubstr("no room"));
    ASSERT_TRUE(walker.set_step_height({}));
    EXPECT_NEAR(highest_step(walker, {0.03}), usual, 0.001);

    std::vector<RobotFrame> frames;
    for (const WalkCue& cue : changing_commands(robot, 60, 1)) {
      ASSERT_TRUE(walker.set_step_height(0.005 + 0.004 * static_cast<double>(frames.size() % 7)));
      for (int tick = 0; tick < 53; ++tick) {
        const WalkState& state = walker.tick(cue.command, 0.02);
        frames.push_back({0.02 * static_cast<double>(frames.size()), state.angles, state.body});
        for (const WalkingFoot& foot : state.feet) frames.back().planted.push_back(foot.planted);
      }
    }
    expect_sound(judge_walk(robot, frames), true);
  }
}

TEST(Walker, AStepIsLoweredForAPostureOnlyAsFarAsThatNeeds) {
  const Robot robot = preset_robot("hexapod");
  const double usual = robot.legs()[0].span / 8;
  Walker walker = walker_of(robot, "tripod");
  EXPECT_NEAR(highest_step(walker, {.forward = 0.03, .pitch = 0.1}), usual, 0.02 * usual);

  const WalkCommand steep{.forward = 0.03, .pitch = 0.23};
  const double lowered = highest_step(walker, steep);
  EXPECT_EQ(walker.state().posture_share, 1);
  EXPECT_NEAR(-rotate(walker.state().body.rotation, Vec3d{1, 0, 0}).z, std::sin(0.23), 1e-3);
  EXPECT_THAT(lowered / usual, testing::AllOf(testing::Gt(0.45), testing::Lt(0.9)));
  EXPECT_NEAR(walker.state().step_share, lowered / usual, 0.02);
  EXPECT_NEAR(highest_step(walker, {.forward = 0.03}), usual, 0.02 * usual);

  // A height that was asked for is kept, and the posture gives way.
  Walker strict =
      Walker::create(robot, *make_gait(robot, "tripod"), {.step_height = usual}).value();
  EXPECT_NEAR(highest_step(strict, steep), usual, 0.02 * usual);
  EXPECT_LT(strict.state().posture_share, 0.9);
}

TEST(Walker, SmallBallFeetRollOnlyInATrot) {
  RobotDescription description = describe(*robot_preset("quadruped")).value();
  for (Foot& foot : description.feet) foot.radius = 0.008;
  const Robot robot = Robot::create(description).value();
  for (const std::string_view gait : {"creep", "trot"}) {
    Walker walker = walker_of(robot, gait);
    std::vector<RobotFrame> frames = steady_walk(walker, {0.03}, 5).frames;
    expect_sound(judge_walk(robot, frames), walker.is_static());
    EXPECT_LT(measure_walk(robot, frames).max_foot_slip, 1e-6);
    for (RobotFrame& frame : frames) frame.is_trotting = false;
    EXPECT_EQ(judge_walk(robot, frames).slip > 5e-4, gait == "trot");
  }
}

TEST(Walker, LargeBallFeetRollWithoutSlipping) {
  RobotDescription description = describe(*robot_preset("quadruped")).value();
  for (Foot& foot : description.feet) foot.radius = 0.025;
  const Robot robot = Robot::create(description).value();
  Walker walker = walker_of(robot, "creep");
  const WalkRecording walk = steady_walk(walker, {0.03, 0.01, 0.1}, 10);
  // The point of the ball that is on the ground in one frame is over the same place in the next.
  const std::size_t tip = robot.legs()[0].tip;
  double slid = 0;
  double centre_moved = 0;
  for (std::size_t i = 1; i < walk.frames.size(); ++i) {
    const RobotFrame& a = walk.frames[i - 1];
    const RobotFrame& b = walk.frames[i];
    if (!a.planted[0] || !b.planted[0]) continue;
    const Transformd from = links_in_world(robot, a.body, a.angles)[tip];
    const Transformd to = links_in_world(robot, b.body, b.angles)[tip];
    const Vec3d contact = rotate(conjugate(from.rotation), Vec3d{0, 0, -0.025});
    const Vec3d moved = transform_point(to, contact) - transform_point(from, contact);
    slid += std::hypot(moved.x, moved.y);
    centre_moved += length(to.translation - from.translation);
  }
  EXPECT_GT(centre_moved, 0.02);
  EXPECT_LT(slid, 0.005 * centre_moved);
  EXPECT_LT(measure_walk(robot, walk.frames).max_foot_slip, 1e-4);
}

TEST(Walker, SevenLegsKeepUpTheSpeedThatIsReported) {
  const Robot robot = build_robot(radial_design(7)).value();
  Walker walker = walker_of(robot, "tripod");
  const WalkRecording walk = steady_walk(walker, {0.2}, 20);
  EXPECT_GT(walk.distance, 0.95 * 20 * 0.2 * walk.speed_share);
}

TEST(Walker, MotionIsContinuousEvenWithoutSpeedLimits) {
  RobotDesign design = *robot_preset("quadruped");
  for (LegDesign& leg : design.legs) leg.max_speed = std::numeric_limits<double>::infinity();
  const Robot robot = build_robot(design).value();
  std::vector<WalkCue> cues = changing_commands(robot, 20, 6);
  for (std::size_t i = 0; i < cues.size(); ++i)
    cues[i].gait = *make_gait(robot, i % 2 == 0 ? "trot" : "creep");
  // A jump would be as large at any rate.
  Walker walker = walker_of(robot, "creep");
  const WalkVerdict verdict = judge_walk(robot, record_walk(walker, cues, 20, 2000)->frames);
  expect_sound(verdict, false);
  EXPECT_LT(verdict.largest_step, 0.025);
}

TEST(Walker, FollowsTheArcThatItIsTold) {
  const Robot robot = preset_robot("hexapod");
  for (const double rate : {10, 50, 333}) {
    Walker walker = walker_of(robot, "tripod");
    // A quarter of a circle of 1 m to the left.
    steady_walk(walker, {.forward = kPi / 40, .turn = kPi / 40}, 20, rate);
    EXPECT_THAT(walker.state().body.translation, Near(Vec3d{1, 1, robot.stance()->height}, 0.01));
    EXPECT_THAT(rotate(walker.state().body.rotation, Vec3d{1, 0, 0}), Near(Vec3d{0, 1, 0}, 0.01));
  }
}

TEST(Walker, ASpeedBeyondTheJointsIsReducedAndReported) {
  double faster_distance = 0;
  for (const double top_speed : {4.0, 2.0}) {
    RobotDesign design = *robot_preset("hexapod");
    for (LegDesign& leg : design.legs) leg.max_speed = top_speed;
    const Robot robot = build_robot(design).value();
    Walker walker = walker_of(robot, "tripod");
    const WalkRecording walk = steady_walk(walker, {1}, 30);
    EXPECT_TRUE(walk.slowest_joint);
    EXPECT_NEAR(walk.distance, 30 * walk.speed_share, 0.03 * walk.distance);
    EXPECT_THAT(judge_walk(robot, walk.frames).joint_speed,
                testing::AllOf(testing::Gt(0.85), testing::Le(1)));
    EXPECT_TRUE(faster_distance == 0 || std::abs(faster_distance / walk.distance - 2) < 0.05);
    faster_distance = walk.distance;
  }
}

TEST(Walker, AZeroCommandChangesNoBit) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot robot = preset_robot(name);
    Walker walker = walker_of(robot, "creep");
    steady_walk(walker, {0.03, 0.01, 0.1}, 3.3);
    steady_walk(walker, {}, 12);
    const WalkState stopped = walker.state();
    ASSERT_TRUE(stopped.at_rest);
    EXPECT_THAT(stopped.angles,
                testing::Pointwise(testing::DoubleNear(0.1), robot.stance()->angles));
    steady_walk(walker, {}, 60);
    walker.tick({std::nan("")}, 1);
    walker.tick({1}, std::nan(""));
    EXPECT_EQ(walker.state().body, stopped.body);
    EXPECT_THAT(walker.state().angles,
                testing::Pointwise(testing::DoubleNear(1e-14), stopped.angles));
  }
}

TEST(Walker, StandsUpBeforeWalkingAndStopsBeforeSitting) {
  const Robot robot = preset_robot("hexapod");
  const double standing = robot.stance()->height;
  Walker walker = walker_of(robot, "tripod", {.start_seated = true});
  EXPECT_TRUE(walker.state().seated);
  EXPECT_LT(walker.state().body.translation.z, standing / 2);
  const WalkRecording walk =
      record_walk(walker, std::vector<WalkCue>{{0, {0.1}}, {4, {.forward = 0.1, .sit = true}}}, 10,
                  50)
          .value();
  expect_sound(judge_walk(robot, walk.frames), true);
  for (const RobotFrame& frame : walk.frames) {
    EXPECT_TRUE(frame.body.translation.z > 0.94 * standing ||
                std::ranges::count(frame.planted, false) == 0);
  }
  EXPECT_GT(walk.distance, 0.2);
  EXPECT_TRUE(walker.state().seated);
}

TEST(Walker, TakesAHeightAndATiltAsFarAsItCan) {
  const Robot robot = preset_robot("hexapod");
  Walker walker = walker_of(robot, "ripple");
  steady_walk(walker, {.forward = 0.03, .height = 0.12, .pitch = 0.1}, 5);
  EXPECT_EQ(walker.state().posture_share, 1);
  EXPECT_NEAR(walker.state().body.translation.z, 0.12, 1e-6);
  EXPECT_NEAR(rotate(walker.state().body.rotation, Vec3d{1, 0, 0}).z, -std::sin(0.1), 1e-6);
  const WalkRecording tall = steady_walk(walker, {.forward = 0.03, .height = 100}, 5);
  EXPECT_LT(tall.posture_share, 0.001);
  EXPECT_GT(walker.state().body.translation.z, 0.15);
  expect_sound(judge_walk(robot, tall.frames), true);
}

TEST(Walker, TurnsAndShiftsTheBodyWithoutChangingItsWay) {
  const Robot robot = preset_robot("hexapod");
  Walker plain = walker_of(robot, "tripod");
  Walker walker = walker_of(robot, "tripod");
  steady_walk(plain, {0.03}, 6);
  const WalkRecording walk =
      steady_walk(walker, {.forward = 0.03, .yaw = 0.15, .shift = {0.01, -0.015, 0.005}}, 6);
  expect_sound(judge_walk(robot, walk.frames), true);
  const Transformd body = walker.state().body;
  EXPECT_THAT(body.translation - plain.state().body.translation,
              Near(Vec3d{0.01, -0.015, 0.005}, 1e-3));
  EXPECT_NEAR(rotate(body.rotation, Vec3d{1, 0, 0}).y, std::sin(0.15), 1e-6);

  const Robot dog = preset_robot("quadruped");
  Walker trotter = walker_of(dog, "trot");
  expect_sound(judge_walk(dog, steady_walk(trotter, {.shift = {0, 1, 0}}, 5).frames), true);
  EXPECT_LT(trotter.state().posture_share, 0.1);
}

TEST(Walker, CrossesHillsRampsAndStairs) {
  using Ground = double (*)(double, double);
  const std::array<Ground, 3> grounds{
      [](double x, double y) { return 0.015 * std::sin(9 * x) * std::cos(7 * y); },
      [](double x, double y) { return 0.2 * std::max(x - 0.3, 0.0) + 0.05 * y; },
      [](double x, double /*y*/) { return 0.02 * std::floor(std::max(x, 0.0) / 0.3); }};
  for (const char* name : {"hexapod", "quadruped"}) {
    const Robot robot = preset_robot(name);
    for (const Ground ground : grounds) {
      Walker walker = walker_of(robot, gait_names(robot).front(), {ground});
      const WalkRecording walk = steady_walk(walker, {0.04}, 40);
      const WalkVerdict verdict = judge_walk(robot, walk.frames, ground);
      expect_sound(verdict, true);
      EXPECT_GT(walk.distance, 1.4) << name;
      const Vec3d body = walker.state().body.translation;
      EXPECT_NEAR(body.z - ground(body.x, body.y), robot.stance()->height, 0.025);
    }
  }
}

TEST(Walker, StopsAtACliffAndCanWalkAway) {
  const Robot robot = preset_robot("hexapod");
  for (const double below : {-1.0, std::nan("")}) {
    const auto ground = [below](double x, double /*y*/) { return x < 0.6 ? 0 : below; };
    Walker walker = walker_of(robot, "tripod", {ground});
    const WalkRecording walk =
        record_walk(walker, std::vector<WalkCue>{{0, {0.1}}, {15, {-0.1}}}, 20, 50).value();
    expect_sound(judge_walk(robot, walk.frames, ground), true);
    EXPECT_THAT(walk.frames[750].body.translation.x,
                testing::AllOf(testing::Gt(0.3), testing::Lt(0.5)));
    EXPECT_LT(walker.state().body.translation.x, 0.05);
  }
}

TEST(MeasureWalk, SeesASlipThatThePlannerDidNotIntend) {
  const Robot robot = preset_robot("hexapod");
  Walker walker = walker_of(robot, "tripod");
  std::vector<RobotFrame> frames = steady_walk(walker, {0.1}, 3).frames;
  EXPECT_NEAR(measure_walk(robot, frames).min_margin, judge_walk(robot, frames).margin, 1e-12);
  frames[70].body.translation.y += 0.002;
  EXPECT_NEAR(measure_walk(robot, frames).max_foot_slip, 0.002, 1e-9);
}

TEST(Walker, LegsWithShortFemursTakeLowerSteps) {
  RobotDesign design = *robot_preset("hexapod");
  for (LegDesign& leg : design.legs)
    leg = {leg.name, leg.kind, leg.mount, leg.heading, {0.02, 0.03, 0.2}};
  const Robot robot = build_robot(design).value();
  const Gait gait = make_gait(robot, "tripod").value();
  EXPECT_FALSE(Walker::create(robot, gait, {.step_height = 0.06}));
  Walker walker = Walker::create(robot, gait).value();
  for (int i = 0; i < 500; ++i) walker.tick({.forward = 0.01}, 0.02);
  EXPECT_NEAR(walker.tick({}, 0.02).distance, 0.1, 0.005);
}

}  // namespace
}  // namespace tarsus::test
