#include <set>

#include "core/matchers.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/legs/hexapod.hpp"
#include "tarsus/legs/support.hpp"
#include "walk_checks.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

HexapodPose slid(const HexapodSliders& sliders, const HexapodDimensions& size = {}) {
  return hexapod_pose(size, sliders).value();
}

PoseSolution solution_of(const HexapodPose& pose) {
  return PoseSolver(pose.robot).solve(pose.goal);
}

std::string outcome_of(const HexapodPose& pose) {
  return std::string(outcome_name(pose.robot, solution_of(pose)));
}

PoseGoal any_goal(const Robot& robot, Random& random, double size) {
  const Vec3d turn = random.vector(-size, size);
  return pose_goal(robot, {random.between(-size, size) / 2, random.between(-size, size) / 2,
                           from_euler(EulerOrder::kXYZ, std::array{turn.x, turn.y, turn.z}),
                           random.vector(-size, size) * robot.legs().front().span})
      .value();
}

/// What success must mean, whatever the robot.
void expect_true_solution(const Robot& robot, const PoseGoal& goal, const PoseSolution& solution) {
  const std::vector<Transformd> links = links_in_world(robot, goal.body, solution.angles);
  std::vector<Vec3d> down;
  for (std::size_t i = 0; i < robot.legs().size(); ++i) {
    const Leg& leg = robot.legs()[i];
    const double miss = length(links[leg.tip].translation - goal.feet[i]);
    ASSERT_TRUE(solution.legs[i].planted ? miss < 1e-6 : miss > solution.legs[i].shortfall - 1e-6)
        << miss;
    if (solution.legs[i].planted) down.push_back(goal.feet[i]);
    for (const std::size_t link : leg.points) ASSERT_GT(links[link].translation.z, -1e-6);
  }
  for (std::size_t i = 0; i < solution.angles.size(); ++i) {
    const auto [lower, upper] = robot.joints()[i].range;
    ASSERT_TRUE(solution.angles[i] >= lower && solution.angles[i] <= upper);
  }
  ASSERT_NEAR(solution.margin, margin_by_pairs(down, weight_of(robot, links)), 1e-4);
  ASSERT_GT(solution.margin, -1e-7);
}

TEST(Support, AgreesWithTryingEveryEdgeEvenForFeetInRows) {
  Random random;
  for (int trial = 0; trial < 3000; ++trial) {
    const Quatd turn = Quatd::from_axis_angle({0, 0, 1}, trial % 2 == 0 ? 0 : random.between(0, 7));
    std::vector<Vec3d> feet(3 + random.bits() % 8);
    for (Vec3d& foot : feet)
      foot = rotate(turn,
                    Vec3d{std::floor(random.between(-2, 3)), std::floor(random.between(-2, 3)), 0});
    const Vec3d centre = random.vector();
    const double expected = margin_by_pairs(feet, centre);
    const double margin = stability_margin(support_polygon(feet), centre);
    if (std::isfinite(expected)) {
      ASSERT_TRUE(expected > 0 ? std::abs(margin - expected) < 1e-9 : margin <= expected + 1e-9)
          << trial;
    }
  }
  std::vector<Vec3d> two{{0, 0, 0}, {1, 0, 0}};
  EXPECT_DOUBLE_EQ(stability_margin(support_polygon(two), {4, 4, 9}), -5);
}

TEST(Posing, EverySuccessIsTrueAndEveryKindOfFailureOccurs) {
  Random random;
  std::set<std::string_view> outcomes;
  HexapodDimensions long_femur;
  long_femur.femur = 0.2;
  HexapodDimensions long_tibia;
  long_tibia.tibia = 0.2;
  for (const Robot& robot :
       {preset_robot("hexapod"), preset_robot("octopod"), preset_robot("quadruped"),
        *reference_hexapod({}), *reference_hexapod(long_femur), *reference_hexapod(long_tibia)}) {
    PoseSolver solver(robot);
    for (int trial = 0; trial < 3000; ++trial) {
      const PoseGoal goal = any_goal(robot, random, random.between(0, 0.8));
      const PoseSolution& solution = solver.solve(goal);
      outcomes.insert(outcome_name(robot, solution));
      if (!solution.failure) expect_true_solution(robot, goal, solution);
    }
  }
  EXPECT_THAT(outcomes,
              testing::UnorderedElementsAre(
                  "ok", "ok-air", "body-below-ground", "coxa-below-ground", "alpha-range",
                  "beta-range", "gamma-range", "femur-too-long", "tibia-too-long", "blocked",
                  "too-few-feet", "no-support-left", "no-support-right", "no-support"));
}

TEST(Posing, ALegGivesTheSameAnglesHoweverItsAxesAreWritten) {
  const Robot plain = preset_robot("hexapod");
  RobotDescription description = describe(*robot_preset("hexapod")).value();
  for (Link& link : description.links) {
    link.joint.axis = -link.joint.axis;
    link.joint.range = {-link.joint.range.upper, -link.joint.range.lower};
  }
  PoseSolver one(plain);
  PoseSolver other(Robot::create(description).value());
  Random random;
  for (int trial = 0; trial < 300; ++trial) {
    const PoseGoal goal = any_goal(plain, random, 0.15);
    const PoseSolution& a = one.solve(goal);
    const PoseSolution& b = other.solve(goal);
    ASSERT_EQ(outcome_name(plain, a), outcome_name(plain, b));
    for (std::size_t i = 0; i < a.angles.size() && !a.failure; ++i)
      ASSERT_NEAR(a.angles[i], -b.angles[i], 1e-6);
  }
}

TEST(Posing, TheAdviceWorksAsWritten) {
  const HexapodPose pose = slid({.shift = {0, 0, 1}});
  PoseSolver solver(pose.robot);
  // The hips are 200 mm up, and a leg of 200 mm that is 100 mm out reaches 173.2 mm down.
  EXPECT_THAT(solver.explain(pose.goal), testing::AllOf(HasSubstr("too few legs are down"),
                                                        HasSubstr("Lower the body by 27 mm.")));
  EXPECT_EQ(outcome_of(slid({.shift = {0, 0, 0.73}})), "ok");
  EXPECT_EQ(solver.explain(slid({}).goal), "");
  EXPECT_THAT(solver.explain(slid({.shift = {0, 0, -1.25}}).goal),
              HasSubstr("25 mm below the ground at the hip of right_middle"));
  EXPECT_THAT(solver.explain({}), HasSubstr("a target for each leg"));
}

TEST(Posing, ALiftedFootBearsNoWeight) {
  const Robot robot = preset_robot("quadruped");
  PoseSolver solver(robot);
  PoseGoal goal = pose_goal(robot, {.shift = {0.03, 0.02, 0}}).value();
  goal.feet[0].z = 0.04;
  EXPECT_EQ(solver.solve(goal).failure.value().fault, PoseFault::kOffBalance);
  goal.body.translation -= {0.06, 0.04, 0};
  EXPECT_EQ(outcome_name(robot, solver.solve(goal)), "ok");
}

TEST(Nearest, LowersABodyThatIsTooHighByJustEnough) {
  const HexapodPose pose = slid({.shift = {0, 0, 1}});
  const PoseGoal nearest = PoseSolver(pose.robot).nearest(pose.goal).value();
  EXPECT_THAT(nearest.body.translation, Near(Vec3d{0, 0, std::sqrt(0.03)}, 2e-4));
}

TEST(Nearest, IsNotBeatenByBlindSearch) {
  Random random;
  for (const char* name : {"hexapod", "quadruped"}) {
    const Robot robot = preset_robot(name);
    PoseSolver solver(robot);
    double radius = 0;
    for (const Leg& leg : robot.legs()) {
      radius += length(robot.links()[leg.points[0]].origin.translation) /
                static_cast<double>(robot.legs().size());
    }
    for (int found = 0; found < 4;) {
      const PoseGoal goal = any_goal(robot, random, 0.6);
      if (!solver.solve(goal).failure) continue;
      ++found;
      const auto distance = [&](const Transformd& body) {
        return std::hypot(
            length(body.translation - goal.body.translation),
            radius * to_axis_angle(body.rotation * conjugate(goal.body.rotation)).radians);
      };
      const PoseGoal nearest = solver.nearest(goal).value();
      ASSERT_EQ(outcome_name(robot, solver.solve(nearest)), "ok");
      PoseGoal trial = nearest;
      for (int i = 0; i < 5000; ++i) {
        const double size = distance(nearest.body) * random.between(0, 0.5);
        trial.body = {
            nearest.body.translation + random.vector(-size, size),
            Quatd::from_axis_angle(random.direction(), size / radius) * nearest.body.rotation};
        if (distance(trial.body) >= 0.98 * distance(nearest.body)) continue;
        ASSERT_NE(outcome_name(robot, solver.solve(trial)), "ok")
            << distance(trial.body) / distance(nearest.body);
      }
    }
  }
}

// The faults of the simulator that the hexapod's conventions come from.

TEST(SimulatorFaults, ATargetAboveTheBodysPlaneIsNotMirrored) {
  const HexapodPose pose = slid({.shift = {0, 0, -0.55}, .turn = {0, 10 * kDegree, 0}});
  ASSERT_GT(
      rotate(conjugate(pose.goal.body.rotation), pose.goal.feet[0] - pose.goal.body.translation).z,
      0);
  ASSERT_EQ(outcome_of(pose), "ok");
  expect_true_solution(pose.robot, pose.goal, solution_of(pose));
}

TEST(SimulatorFaults, ACoxaBelowTheGroundIsSeen) {
  const PoseFailure failure =
      solution_of(slid({.shift = {0, 0, -0.5}, .turn = {0, 15 * kDegree, 0}})).failure.value();
  EXPECT_EQ(failure.fault, PoseFault::kCoxaBelowGround);
  EXPECT_NEAR(failure.amount, 0.2 * std::sin(15 * kDegree) - 0.1 * std::cos(15 * kDegree) + 0.05,
              1e-12);
}

TEST(SimulatorFaults, AFootStraightBehindItsHipIsOutOfRange) {
  HexapodPose pose = slid({});
  pose.goal.feet[0] = {0.05, 0, 0};
  EXPECT_EQ(outcome_of(pose), "alpha-range");
  EXPECT_NEAR(solution_of(slid({.turn = {0, 7 * kDegree, 0}})).angles[9], 0, 1e-12);
}

TEST(SimulatorFaults, ABodyOnItsBellyStillAimsAtWhereItsFeetAre) {
  HexapodDimensions size;
  size.tibia = 0.05;
  const HexapodPose pose = slid({.leg_stance = 60 * kDegree}, size);
  EXPECT_EQ(pose.goal.body.translation.z, 0);
  EXPECT_THAT(pose.goal.feet[0], Near(Vec3d{0.25, 0, 0}, 1e-12));
}

TEST(SimulatorFaults, LegsThatAreJustStraightJustFoldedOrUnderTheHipAreSolved) {
  HexapodDimensions size;
  size.tibia = 0.2;
  HexapodPose pose = slid({.shift = {0, 0, -0.5}}, size);
  pose.goal.feet[0] = {0.2 + std::sqrt(0.08), 0, 0};
  pose.goal.feet[3] = {-0.2, 0, 0};
  pose.goal.feet[1] = {0.1, 0.1, 0};
  ASSERT_EQ(outcome_of(pose), "ok");
  const PoseSolution solution = solution_of(pose);
  EXPECT_NEAR(solution.angles[2], kPi / 2, 1e-6);
  EXPECT_NEAR(solution.angles[11], -kPi / 2, 1e-6);
  EXPECT_EQ(solution.angles[3], 0);
  expect_true_solution(pose.robot, pose.goal, solution);
}

TEST(SimulatorFaults, SupportIsWeighedNotCounted) {
  HexapodPose pose = slid({});
  for (const std::size_t leg : {0, 1, 2}) pose.goal.feet[leg] *= 3;
  EXPECT_EQ(outcome_of(pose), "no-support");

  // The left legs alone can carry it, if they reach round the centre of mass.
  HexapodDimensions narrow{0.01, 0.1, 0.01};
  pose = slid({}, narrow);
  for (const std::size_t leg : {0, 1, 5}) pose.goal.feet[leg] *= 3;
  pose.goal.feet[2] = {0.05, 0.25, 0};
  pose.goal.feet[4] = {0.05, -0.25, 0};
  EXPECT_EQ(outcome_of(pose), "ok-air");
}

}  // namespace
}  // namespace tarsus::test
