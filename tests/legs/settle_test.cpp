#include "tarsus/legs/settle.hpp"

#include "core/matchers.hpp"
#include "tarsus/legs/hexapod.hpp"
#include "tarsus/legs/posing.hpp"
#include "walk_checks.hpp"

namespace tarsus::test {
namespace {

TEST(Settle, UndoesPosingForAnyRobotAndAnyFeet) {
  Random random;
  for (const std::string_view name : robot_preset_names()) {
    RobotDesign design = *robot_preset(name);
    for (LegDesign& leg : design.legs) leg.foot_radius = random.between(0, 0.01);
    const Robot robot = build_robot(design).value();
    PoseSolver solver(robot);
    const Rest standing = settle(robot, robot.rest_angles()).value();
    for (int trial = 0; trial < 50; ++trial) {
      const Quatd turn = Quatd::from_axis_angle(random.direction(), 0.1);
      const PoseGoal goal = pose_goal(robot, {0, 0, turn, random.vector(-0.015, 0.015)}).value();
      // The feet have not moved, so the body's whole pose follows: its heading and its place too.
      const Rest rest = settle(robot, solver.solve(goal).angles, &standing).value();
      EXPECT_THAT(rest.body.translation, Near(goal.body.translation, 1e-7));
      EXPECT_THAT(rest.body.rotation, Near(goal.body.rotation, 1e-7));
      EXPECT_EQ(rest.planted_legs.size(), robot.legs().size());
      EXPECT_NEAR(rest.margin, solver.solve(goal).margin, 1e-7);
    }
  }
}

TEST(Settle, NothingSinksAndTheWeightIsCarriedAtAnyScale) {
  Random random;
  int unstable = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<double> angles(18);
    for (double& angle : angles) angle = random.between(-2, 2);
    const Result<Rest> rest = settle(*reference_hexapod({}), angles);
    const Result<Rest> tiny =
        settle(*reference_hexapod({1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3}), angles);
    ASSERT_EQ(rest.has_value(), tiny.has_value());
    unstable += rest ? 0 : 1;
    if (!rest) continue;
    EXPECT_NEAR(tiny->body.translation.z * 100, rest->body.translation.z, 1e-12);
    EXPECT_GT(rest->up.z, 0);
    std::vector<Vec3d> touching;
    for (const std::vector<Vec3d>& leg : rest->points) {
      for (const Vec3d point : leg) {
        EXPECT_GT(point.z, -1e-8);
        if (point.z < 1e-8) touching.push_back(point);
      }
    }
    EXPECT_GT(margin_by_pairs(touching, rest->centre_of_mass), -1e-9);
  }
  EXPECT_THAT(unstable, testing::AllOf(testing::Gt(10), testing::Lt(200)));
}

TEST(Settle, LegsSwungAlikeTurnTheBodyTheOtherWay) {
  std::vector<double> angles(18);
  for (std::size_t leg = 0; leg < 6; ++leg) angles[3 * leg] = 0.3;
  const Rest rest = settle(*reference_hexapod({}), angles).value();
  EXPECT_DOUBLE_EQ(rest.twist, -0.3);
  EXPECT_NEAR(rest.body.translation.z, 0.1, 1e-15);
}

TEST(Settle, WeightOutsideTheFeetIsUnstable) {
  RobotDesign design = *robot_preset("hexapod");
  design.body_centre_of_mass = {2, 0, 0};
  const Robot robot = build_robot(design).value();
  EXPECT_EQ(settle(robot, robot.rest_angles()).error().code(), ErrorCode::kNoSolution);
  EXPECT_EQ(settle(robot, {}).error().code(), ErrorCode::kInvalidArgument);
}

}  // namespace
}  // namespace tarsus::test
