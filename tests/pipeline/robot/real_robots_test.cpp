// The makers' own files. What is expected of them was worked out by hand, in their SOURCES.md.

#include <filesystem>

#include "core/matchers.hpp"
#include "legs/walk_checks.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::test {
namespace {

constexpr Vec3d kPhantomxFoot{0.0015, 0.1604, 0.0288};

struct RealRobot {
  const char* name;
  const char* file;
  std::size_t legs;
  const char* tip;
  /// With every joint at zero.
  Vec3d position;

  friend std::ostream& operator<<(std::ostream& out, const RealRobot& robot) {
    return out << robot.name;
  }
};

class RealRobots : public testing::TestWithParam<RealRobot> {
 protected:
  void SetUp() override {
    RobotSource source{std::string(TARSUS_SHARED_DIR "/robots/urdf/") + GetParam().file};
    if (!std::filesystem::exists(source.name)) GTEST_SKIP() << source.name << " is not here";
    if (GetParam().legs == 6) source.urdf.foot_offset = kPhantomxFoot;
    const Result<OpenedRobot> opened = open_robot(source);
    if (!opened && opened.error().code() == ErrorCode::kUnsupported)
      GTEST_SKIP() << opened.error().message();
    ASSERT_TRUE(opened) << opened.error().message();
    robot = opened->robot;
  }

  std::optional<Robot> robot;
};

TEST_P(RealRobots, AreReadSolvedAndWalked) {
  const RealRobot& expected = GetParam();
  ASSERT_EQ(robot->legs().size(), expected.legs);
  std::vector<std::size_t> joints;
  Chain chain = robot->chain_to(robot->find_link(expected.tip).value(), joints).value();
  EXPECT_THAT(chain.tip(std::vector<double>(joints.size())).translation,
              Near(expected.position, 1e-5));
  EXPECT_EQ(write_mjcf(*robot).absurd_inertias == 25, expected.legs == 6);
  for (const Leg& leg : robot->legs()) {
    EXPECT_TRUE(leg.chain.has_closed_form()) << leg.name;
    if (leg.foot == expected.tip) chain = leg.chain;
  }

  Random random;
  int missed = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::vector<double> values;
    for (const auto [lower, upper] : chain.ranges()) values.push_back(random.between(lower, upper));
    const Transformd goal = chain.tip(values);
    std::ranges::fill(values, 0);
    // In turn: a position in closed form, a position by iteration, and a whole pose.
    chain.solve({goal.translation, trial % 3 == 2 ? std::optional(goal.rotation) : std::nullopt},
                values, {.closed_form = trial % 3 == 0});
    missed += length(chain.tip(values).translation - goal.translation) < 1e-5 ? 0 : 1;
  }
  EXPECT_LE(missed, 6);

  if (expected.legs > 0) expect_every_gait_to_be_sound(*robot);
}

INSTANTIATE_TEST_SUITE_P(
    , RealRobots,
    testing::Values(
        RealRobot{"PhantomX", "phantomx.urdf", 6, "tibia_rf", {0.20859, -0.14544, -0.01338}},
        RealRobot{"Go2", "go2.urdf", 4, "FL_foot", {0.1934, 0.142, -0.426}},
        RealRobot{"Anymal", "anymal_b.urdf", 4, "LF_FOOT", {0.4405, 0.246, -0.57125}},
        RealRobot{"Solo", "solo12.urdf", 4, "FL_FOOT", {0.1946, 0.14695, -0.32}},
        RealRobot{"Bolt", "bolt.urdf", 2, "FL_FOOT", {0, 0.1235, -0.4386}},
        RealRobot{"Ur5", "ur5.urdf", 0, "ee_link", {0.81725, 0.19145, -0.00549}},
        RealRobot{"Panda", "panda.urdf", 0, "panda_hand_tcp", {0.088, 0, 0.8226}},
        RealRobot{"PhantomXacro",
                  "xacro/phantomx_description/urdf/phantomx.xacro",
                  6,
                  "tibia_rf",
                  {0.20859, -0.14544, -0.01338}},
        RealRobot{
            "MiniPupper",
            "xacro/mini_pupper_description/urdf/mini_pupper_2/mini_pupper_description.urdf.xacro",
            4,
            "rffoot",
            {0.04996, -0.04795, -0.106}}),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace tarsus::test
