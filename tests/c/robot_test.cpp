#include "tarsus/config/robot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "owned.hpp"
#include "tarsus/legs/walker.hpp"

namespace tarsus::test {
namespace {

class CRobot : public testing::Test {
 public:
  tarsus_error error{};
  std::unique_ptr<tarsus_robot, void (*)(tarsus_robot*)> robot =
      owned(tarsus_robot_from_preset("hexapod", &error), tarsus_robot_destroy);
  std::unique_ptr<tarsus_pose_solver, void (*)(tarsus_pose_solver*)> solver =
      owned(tarsus_pose_solver_create(robot.get()), tarsus_pose_solver_destroy);
  tarsus_frame body{};
  std::array<double, 18> feet{};
};

TEST_F(CRobot, SolvedAnglesPutEachFootOnItsTarget) {
  ASSERT_EQ(tarsus_robot_leg_count(robot.get()), 6);
  ASSERT_EQ(tarsus_robot_joint_count(robot.get()), 18);
  EXPECT_STREQ(tarsus_robot_joint_name(robot.get(), 1), "left_front_beta");
  ASSERT_TRUE(tarsus_robot_stance(robot.get(), &body, feet.data(), 6, &error));
  body = {{0.02, -0.01, body.position[2]}, {0, 0.0499792, 0, 0.9987503}};
  const tarsus_pose_solution* const solution =
      tarsus_pose_solver_solve(solver.get(), &body, feet.data(), 6, &error);
  ASSERT_STREQ(solution->outcome, "ok");
  EXPECT_EQ(std::count(solution->planted, solution->planted + 6, true), 6);
  EXPECT_GT(solution->margin, 0.05);
  EXPECT_STREQ(tarsus_pose_solver_explain(solver.get()), "");

  const int count = tarsus_robot_link_count(robot.get());
  std::vector<tarsus_frame> links(count);
  ASSERT_TRUE(tarsus_pose_solver_place_links(solver.get(), &body, solution->angles, 18,
                                             links.data(), count, &error));
  std::vector<std::string> names;
  for (int link = 0; link < count; ++link)
    names.emplace_back(tarsus_robot_link_name(robot.get(), link));
  for (int leg = 0; leg < 6; ++leg) {
    const std::string name = tarsus_robot_leg_name(robot.get(), leg);
    const tarsus_frame& foot = links.at(std::ranges::find(names, name + "_foot") - names.begin());
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(foot.position[axis], feet[3 * leg + axis], 1e-9);
    EXPECT_NEAR(foot.position[2], 0, 1e-9);
  }
}

TEST_F(CRobot, APoseWithoutASolutionSaysWhyAndHasNoAngles) {
  EXPECT_STREQ(tarsus_pose_solver_explain(solver.get()), "");
  ASSERT_TRUE(tarsus_robot_stance(robot.get(), &body, feet.data(), 6, &error));
  body.position[2] = 0.4;
  const tarsus_pose_solution* const solution =
      tarsus_pose_solver_solve(solver.get(), &body, feet.data(), 6, &error);
  EXPECT_THAT(tarsus_pose_solver_explain(solver.get()), testing::HasSubstr("Lower the body"));
  EXPECT_STREQ(solution->outcome, "no-support-left");
  EXPECT_EQ(solution->angles, nullptr);
}

TEST_F(CRobot, BadArgumentsOfTheSolverAreNamed) {
  EXPECT_EQ(tarsus_pose_solver_solve(solver.get(), &body, feet.data(), 6, &error), nullptr);
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "unit quaternion");
  ASSERT_TRUE(tarsus_robot_stance(robot.get(), &body, feet.data(), 6, &error));
  EXPECT_EQ(tarsus_pose_solver_solve(solver.get(), &body, feet.data(), 4, &error), nullptr);
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "leg_count is 4, but must be 6");
  feet[17] = NAN;
  EXPECT_EQ(tarsus_pose_solver_solve(solver.get(), &body, feet.data(), 6, &error), nullptr);
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "the feet must be finite");
  const std::array<double, 18> angles{0, INFINITY};
  EXPECT_FALSE(tarsus_pose_solver_place_links(solver.get(), &body, angles.data(), 18, nullptr,
                                              tarsus_robot_link_count(robot.get()), &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "the angles must be finite");
}

TEST_F(CRobot, AJointsRangeIsThatOfItsDesign) {
  double lower = 0;
  double upper = 0;
  ASSERT_TRUE(tarsus_robot_joint_range(robot.get(), 1, &lower, &upper, &error));
  const JointRange range = build_robot(*robot_preset("hexapod"))->joints()[1].range;
  EXPECT_EQ(std::pair(lower, upper), std::pair(range.lower, range.upper));
  EXPECT_FALSE(tarsus_robot_joint_range(robot.get(), 18, &lower, &upper, &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "no joint 18");
}

TEST_F(CRobot, AWalkerFromTomlHasTheBitsOfCpp) {
  const std::string toml = write_robot_config(*robot_preset("hexapod")) +
                           "[gait.amble]\nduty = 0.75\nphases = [0.5, 0.25, 0, 0, 0.75, 0.5]\n";
  robot.reset(tarsus_robot_from_toml(toml.c_str(), &error));
  ASSERT_TRUE(robot) << error.message;
  double slope = 0.05;
  const auto ramp = [](void* user, double x, double /*y*/) {
    return *static_cast<double*>(user) * x;
  };
  const tarsus_walker_options options{nullptr, ramp, &slope, 0.02, true};
  const auto walker =
      owned(tarsus_walker_create(robot.get(), &options, &error), tarsus_walker_destroy);
  robot.reset();

  const RobotConfig config = read_robot_config(std::as_bytes(std::span(toml)), "").value();
  const Robot twin = build_robot(config.design).value();
  Walker expected = Walker::create(twin, *make_gait(twin, "tripod"),
                                   {[](double x, double /*y*/) { return 0.05 * x; }, 0.02, true})
                        .value();
  for (int tick = 0; tick < 200; ++tick) {
    if (tick == 70) {
      ASSERT_TRUE(tarsus_walker_set_gait(walker.get(), "amble", &error));
      ASSERT_TRUE(expected.set_gait(config.gaits[0]));
    }
    const bool has_height = tick >= 40;
    const bool sit = tick == 0 || tick > 150;
    const tarsus_walk_command command{0.05, 0.01, 0.1, 0.11, 0.02, -0.03, has_height, sit};
    const tarsus_walk_state* const state = tarsus_walker_tick(walker.get(), &command, 0.02);
    const WalkState& same = expected.tick(
        {0.05, 0.01, 0.1, has_height ? std::optional(0.11) : std::nullopt, 0.02, -0.03, sit}, 0.02);
    ASSERT_EQ(std::vector(state->angles, state->angles + 18), same.angles);
    ASSERT_EQ(state->planted[4], same.feet[4].planted);
    ASSERT_EQ(state->body.rotation[2], same.body.rotation.z);
    ASSERT_EQ(std::tuple(state->margin, state->distance, state->speed_share, state->at_rest,
                         state->seated),
              std::tuple(same.margin, same.distance, same.speed_share, same.at_rest, same.seated));
  }
  EXPECT_TRUE(tarsus_walker_set_gait(walker.get(), nullptr, &error));
  EXPECT_FALSE(tarsus_walker_set_gait(walker.get(), "gallop", &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "amble");
}

TEST_F(CRobot, UnknownNamesAndBadTomlAreExplained) {
  EXPECT_EQ(tarsus_robot_from_preset("hexpod", &error), nullptr);
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "hexapod");
  EXPECT_EQ(tarsus_robot_from_toml("\n[body", &error), nullptr);
  expect_error(error, TARSUS_ERROR_BAD_INPUT, "robot:2");
  EXPECT_TRUE(owned(tarsus_walker_create(robot.get(), nullptr, &error), tarsus_walker_destroy));
  const tarsus_walker_options options{.gait = "gallop"};
  EXPECT_EQ(tarsus_walker_create(robot.get(), &options, &error), nullptr);
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "tripod");
}

}  // namespace
}  // namespace tarsus::test
