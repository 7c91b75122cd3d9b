// tests/cli/robot/mjcf_test.py compares frames, limits and masses with MuJoCo's own.

#include "tarsus/formats/mjcf.hpp"

#include "core/matchers.hpp"
#include "formats/files.hpp"
#include "legs/walk_checks.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// Each shank's body has its origin at its middle, not at its knee.
std::string dog_mjcf() {
  const std::string leg =
      R"(<body name="@_hip" pos="#"><joint name="@_roll" axis="1 0 0"/><joint name="@_pitch"/><geom fromto="0 0 0 0 0 -0.1"/>
<body name="@_shank" pos="0 0 -0.15"><joint name="@_knee" pos="0 0 0.05" range="-150 150"/><geom fromto="0 0 0.05 0 0 -0.05"/></body></body>
)";
  std::string xml =
      R"(<mujoco model="dog"><default><joint axis="0 1 0" range="-80 80"/><geom type="capsule" size="0.01"/></default>
<worldbody><body name="ball"><freejoint/><geom type="sphere"/></body><body name="trunk" pos="1 2 3"><freejoint/><geom type="box" size="0.08 0.02 0.02" mass="3"/>
)";
  for (const auto& [name, mount] : {std::pair{"fl", "0.1 0.05 0"},
                                    {"fr", "0.1 -0.05 0"},
                                    {"hl", "-0.1 0.05 0"},
                                    {"hr", "-0.1 -0.05 0"}}) {
    xml += replaced(replaced(leg, "@", name), "#", mount);
  }
  return xml + "</body></worldbody>\n<!--more--></mujoco>";
}

Result<Robot> mjcf_robot(const std::string& text) {
  return read_mjcf(bytes_of(text), "r.xml").and_then([](UrdfRobot read) {
    return Robot::create(std::move(read.description));
  });
}

TEST(Mjcf, ARobotAmongOtherBodiesStandsOnTheEndsOfItsCapsules) {
  const Robot robot = mjcf_robot(dog_mjcf()).value();
  ASSERT_EQ(robot.legs().size(), 4U);
  EXPECT_THAT(robot.legs()[0].chain.tip(std::array{0.0, 0.0, 0.0}).translation,
              Near(Vec3d{0.1, 0.05, -0.2}, 1e-12));
  EXPECT_DOUBLE_EQ(robot.legs()[0].foot_radius, 0.01);
  expect_every_gait_to_be_sound(robot);
}

TEST(Mjcf, AKeyframeGivesTheStanceOrAtLeastTheKnees) {
  const auto stance_of = [](const std::string& leg) {
    const std::string keys =
        R"(<keyframe><key name="flat"/><key name="home" qpos="0 0 0 1 0 0 0 0 0 0 1 0 0 0 @@@@"/></keyframe>)";
    return mjcf_robot(replaced(dog_mjcf(), "<!--more-->", replaced(keys, "@", leg)))
        .value()
        .stance()
        .value();
  };
  const Stance standing = stance_of("0 -0.7 1.4 ");
  EXPECT_NEAR(standing.height, 0.2 * std::cos(0.7) + 0.01, 1e-9);
  const Stance crouched = stance_of("0 -1.3 2.6 ");
  EXPECT_GT(crouched.height, 0.12);
  for (const std::size_t knee : {2, 5, 8, 11}) {
    EXPECT_NEAR(standing.angles[knee], 1.4, 1e-6);
    EXPECT_GT(crouched.angles[knee], 0);
  }
}

TEST(Mjcf, ABipedWithoutAnklesDoesNotTwistItsHips) {
  const std::string leg =
      R"(<body name="@_thigh" pos="0 # 0"><joint axis="1 0 0"/><joint axis="0 0 1"/><joint axis="0 1 0"/>
<body pos="0 0 -0.4"><joint axis="0 1 0"/><body name="@_foot" pos="0 0 -0.4"><geom size="0.05"/></body></body></body>)";
  const Robot robot = mjcf_robot("<mujoco><worldbody><body><freejoint/><geom size='0.1'/>" +
                                 replaced(replaced(leg, "@", "left"), "#", "0.1") +
                                 replaced(replaced(leg, "@", "right"), "#", "-0.1") +
                                 "</body></worldbody></mujoco>")
                          .value();
  const std::vector<double>& angles = robot.stance().value().angles;
  for (const std::size_t first : {0, 4}) {
    EXPECT_NEAR(angles[first], 0, 1e-3);
    EXPECT_NEAR(angles[first + 1], 0, 1e-3);
    EXPECT_GT(angles[first + 3], 0.5);
  }
}

TEST(Mjcf, ExcludedPairsMayTouchAndMotorsGiveTheTorque) {
  const Robot robot =
      mjcf_robot(replaced(dog_mjcf(), "<!--more-->",
                          R"(<contact><exclude body1="fl_shank" body2="fr_shank"/></contact>
<actuator><motor joint="fl_knee" gear="3" ctrlrange="-2 2"/><position joint="fl_roll" ctrlrange="-1 1" forcerange="-4 4"/></actuator>)"))
          .value();
  EXPECT_THAT(robot.links()[robot.find_link("fl_shank").value()].may_touch,
              testing::ElementsAre("fr_shank"));
  EXPECT_EQ(robot.joints()[0].max_effort, 4);
  EXPECT_EQ(robot.joints()[2].max_effort, 6);
}

TEST(Mjcf, AnExportedRobotReadsBackInItsStance) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot original = preset_robot(name);
    const Robot read = mjcf_robot(write_mjcf(original).xml).value();
    ASSERT_EQ(read.legs().size(), original.legs().size());
    EXPECT_NEAR(read.mass(), original.mass(), 1e-9);
    EXPECT_NEAR(read.stance().value().height, original.stance()->height, 2e-3);
  }
}

TEST(Mjcf, EachMistakeIsNamedWithItsLine) {
  const std::array<std::array<const char*, 3>, 13> mistakes{{
      {"</mujoco>", "", "not well-formed XML"},
      {"range=\"-150", "rnage=\"-150",
       "r.xml:4: <joint> has no attribute 'rnage'; did you mean 'range'"},
      {"<joint name=\"fl_knee", "<jiont name=\"fl_knee", "r.xml:4: there is no <jiont>"},
      {"0 0 -0.15", "0,0,-0.15", "r.xml:4: <body> has pos=\"0,0,-0.15\""},
      {"\"-150 150", "\"150 -150", "r.xml:4: joint 'fl_knee' has a lower limit above"},
      {"\"box\"", "\"cube\"", "r.xml:2: <geom> cannot have type=\"cube\""},
      {"type=\"box\"", "class=\"trunk\"", "r.xml:2: there is no class 'trunk'"},
      {"0 0 -0.15", "0 0 -150", "If the file is in millimetres"},
      {"<!--more-->", "<compiler angle=\"radian\"/>",
       "r.xml:3: joint 'fl_roll' has range=\"-80 80\", which looks like degrees"},
      {"<!--more-->", "<include file=\"legs.xml\"/>",
       "r.xml:12: the included file 'legs.xml' was not found"},
      {"<!--more-->", R"(<equality><connect body1="fl_shank" body2="trunk"/></equality>)",
       "r.xml:12: the loop that this <connect> closes is part of a leg"},
      {"axis=\"1 0 0\"", "type=\"ball\"", "the ball joint of 'fl_hip'"},
      {"<geom type=\"box\"", "<attach/><geom type=\"box\"", "r.xml:2: <attach> is not read"},
  }};
  for (const auto& [from, to, message] : mistakes) {
    const Result<Robot> robot = mjcf_robot(replaced(dog_mjcf(), from, to));
    EXPECT_THAT(robot ? "accepted" : robot.error().message(), HasSubstr(message));
  }
  const std::string radians = replaced(replaced(dog_mjcf(), "-80 80", "-1 1"), "-150 150", "-2 2");
  EXPECT_THAT(mjcf_robot(radians).error().message(), HasSubstr("<compiler angle=\"radian\"/>"));
  const ScratchFolder folder;
  const std::string file = folder.write("a.xml", R"(<mujoco><include file="a.xml"/></mujoco>)");
  EXPECT_THAT(open_robot({file}).error().message(), HasSubstr("included a second time"));
}

TEST(Mjcf, DamageGivesAnErrorOrARobotButNeverACrash) {
  const std::string whole = dog_mjcf();
  Random random;
  for (std::size_t i = 0; i < 560; ++i) {
    std::string text = whole;
    text[i] = "0-9e\"<x "[random.bits() % 8];
    const Result<UrdfRobot> robot = read_mjcf(bytes_of(text), "r.xml");
    EXPECT_THAT(robot ? "r.xml" : robot.error().message(), HasSubstr("r.xml"));
  }
}

}  // namespace
}  // namespace tarsus::test
