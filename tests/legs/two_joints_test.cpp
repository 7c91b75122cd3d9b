#include <gmock/gmock.h>

#include "legs/walk_checks.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// A preset, with one joint of each leg fixed.
Robot two_jointed(std::string_view preset) {
  RobotDesign design = *robot_preset(preset);
  for (LegDesign& leg : design.legs) leg.has_two_joints = true;
  return build_robot(design).value();
}

/// As Kame: four legs that swing and lift, at the corners of a square.
Robot square_quadruped() {
  RobotDesign design = radial_design(4);
  for (LegDesign& leg : design.legs) {
    leg.heading += kPi / 4;
    leg.mount = Vec3d{cos(leg.heading), sin(leg.heading), 0} * 0.1;
    leg.has_two_joints = leg.has_linkage = true;
  }
  return build_robot(design).value();
}

std::vector<Robot> two_jointed_robots() {
  return {two_jointed("quadruped"), two_jointed("hexapod"), square_quadruped()};
}

Walker walker_for(const Robot& robot, std::string_view gait = "") {
  return Walker::create(robot, choose_gait(robot, {}, gait).value()).value();
}

Result<WalkRecording> walk_for(double seconds, Walker walker, const WalkCommand& command) {
  return record_walk(walker, std::array{WalkCue{0, command}}, seconds, 50);
}

TEST(TwoJoints, EveryFootStandsOnTheGroundWithTheWeightBetweenThem) {
  for (const Robot& robot : two_jointed_robots()) {
    ASSERT_EQ(robot.joints().size(), 2 * robot.legs().size());
    const Stance& stance = robot.stance().value();
    const auto links = links_in_world(robot, {{0, 0, stance.height}}, stance.angles);
    std::vector<Vec3d> feet;
    for (const Leg& leg : robot.legs()) {
      feet.push_back(links[leg.tip].translation);
      EXPECT_NEAR(feet.back().z, 0, 1e-8);
    }
    EXPECT_GT(margin_by_pairs(feet, weight_of(robot, links)), 0.05);
    EXPECT_GT(stance.height, 0.1);
  }
}

TEST(TwoJoints, TheyWalkAndTurnAtTheCommandedRates) {
  for (const Robot& robot : two_jointed_robots()) {
    const WalkRecording ahead = walk_for(40, walker_for(robot), {.forward = 0.02}).value();
    EXPECT_LT(length(ahead.frames.back().body.translation - Vec3d{0.8, 0, robot.stance()->height}),
              0.05);
    EXPECT_NEAR(ahead.distance, 0.8, 0.04);
    const WalkRecording round = walk_for(40, walker_for(robot), {.turn = 0.04}).value();
    const Vec3d nose = rotate(round.frames.back().body.rotation, Vec3d{1, 0, 0});
    EXPECT_NEAR(std::atan2(nose.y, nose.x), 1.6, 0.16);
  }
}

TEST(TwoJoints, PlanarFeetSkidOnlyInATurnAndTheSkidIsReported) {
  const Robot robot = two_jointed("quadruped");
  const WalkRecording ahead = walk_for(10, walker_for(robot), {.forward = 0.03}).value();
  expect_sound(judge_walk(robot, ahead.frames), true);

  const WalkRecording round = walk_for(20, walker_for(robot), {.turn = 0.1}).value();
  const double slip = judge_walk(robot, round.frames).slip;
  EXPECT_GT(slip, 0.005);
  EXPECT_NEAR(measure_walk(robot, round.frames).max_foot_slip, slip, 1e-9);
}

TEST(TwoJoints, OnlyATurnOnPlanarLegsLosesTheHeading) {
  const Robot planar = two_jointed("quadruped");
  Walker walker = walker_for(planar);
  EXPECT_TRUE(walker.tick({.forward = 0.02}, 1).heading_known);
  EXPECT_FALSE(walker.tick({.forward = 0.02, .turn = 0.01}, 1).heading_known);
  EXPECT_FALSE(walker.tick({.forward = 0.02}, 1).heading_known);
  // A trot leaves the turn out.
  EXPECT_TRUE(walker_for(planar, "trot").tick({.forward = 0.02, .turn = 0.1}, 1).heading_known);
  for (const Robot& robot : {square_quadruped(), preset_robot("quadruped")})
    EXPECT_TRUE(walker_for(robot).tick({.turn = 0.1}, 1).heading_known);
}

TEST(TwoJoints, PlanarLegsWalkTheSameWithContactsAsWithout) {
  const Robot robot = two_jointed("quadruped");
  Walker blind = walker_for(robot);
  Walker told = walker_for(robot);
  for (int tick = 0; tick < 200; ++tick) {
    ASSERT_EQ(told.tick({.forward = 0.02}, {.contacts = 0b0101}, 0.02).angles,
              blind.tick({.forward = 0.02}, 0.02).angles);
  }
}

// Its diagonal pair swing along parallel lines, so neither need slip, and the body goes that way.
TEST(TwoJoints, ASquareQuadrupedGoesDiagonallyOnTwoFeet) {
  const Robot robot = square_quadruped();
  const auto frames = walk_for(4, walker_for(robot), {.forward = 0.04}).value().frames;
  int seen = 0;
  for (std::size_t i = 50; i < frames.size(); ++i) {
    if (std::ranges::count(frames[i - 1].planted, true) != 2) continue;
    const Vec3d move = frames[i].body.translation - frames[i - 1].body.translation;
    EXPECT_NEAR(std::abs(move.y) / move.x, 1, 0.3);
    ++seen;
  }
  EXPECT_GT(seen, 10);
}

TEST(TwoJoints, WhatTheLegsCannotDoIsRefusedOrLeftOut) {
  const Robot robot = two_jointed("quadruped");
  EXPECT_THAT(walk_for(1, walker_for(robot), {.sideways = 0.01}).error().message(),
              HasSubstr("cannot go sideways"));
  EXPECT_THAT(walk_for(1, walker_for(robot, "trot"), {.turn = 0.1}).error().message(),
              HasSubstr("Turn in creep"));
  EXPECT_FALSE(Walker::create(robot, make_gait(robot, "creep").value(),
                              {.ground = [](double, double) { return 0.0; }}));
  const Robot square = square_quadruped();
  EXPECT_THAT(walker_for(square).set_gait(make_gait(square, "creep").value()).error().message(),
              HasSubstr("Try trot"));

  Walker walker = walker_for(robot);
  const WalkState& state = walker.tick({.sideways = 0.02}, 1);
  EXPECT_EQ(state.speed_share, 0);
  EXPECT_EQ(state.distance, 0);
  EXPECT_LT(walker.tick({.forward = 0.01, .sideways = 0.01}, 1).speed_share, 0.8);
  EXPECT_LT(walker.tick({.shift = {0, 0.03, 0}}, 1).posture_share, 0.1);
  EXPECT_EQ(walker.tick({.shift = {0.01, 0, 0}}, 1).posture_share, 1);
}

TEST(TwoJoints, AnyCommandsKeepToTheLimitsAndReportWhereTheFeetAre) {
  for (const Robot& robot : two_jointed_robots()) {
    for (const std::string_view gait : gait_names(robot)) {
      SCOPED_TRACE(robot.name() + " " + std::string(gait));
      Walker walker = walker_for(robot, gait);
      std::vector<RobotFrame> frames;
      double farthest = 0;
      for (const WalkCue& cue : changing_commands(robot, 60, 1)) {
        for (int tick = 0; tick < 80; ++tick) {
          const WalkState& state = walker.tick(cue.command, 0.02);
          frames.push_back({0.02 * static_cast<double>(frames.size()), state.angles, state.body});
          const auto links = links_in_world(robot, state.body, state.angles);
          for (std::size_t i = 0; i < state.feet.size(); ++i) {
            frames.back().planted.push_back(state.feet[i].planted);
            const Vec3d miss = links[robot.legs()[i].tip].translation - state.feet[i].position;
            if (state.feet[i].planted) farthest = std::max(farthest, length(miss));
          }
        }
      }
      WalkVerdict verdict = judge_walk(robot, frames);
      verdict.slip = farthest;
      expect_sound(verdict, walker.is_static());
      EXPECT_LT(verdict.dig, 1e-6);

      const double before = walker.state().distance;
      for (int second = 0; second < 20; ++second) walker.tick({.forward = 0.02}, 1);
      EXPECT_GT(walker.state().distance - before, 0.25);
      for (int second = 0; second < 20; ++second) walker.tick({}, 1);
      EXPECT_TRUE(walker.state().at_rest);
    }
  }
}

}  // namespace
}  // namespace tarsus::test
