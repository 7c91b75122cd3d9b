#include "core/matchers.hpp"
#include "formats/files.hpp"
#include "legs/walk_checks.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/collision.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr const char* kTable = R"(name = "table"
[defaults]
coxa = "2cm"
femur = 0.06
tibia = "4in"
top_speed = "0.2s/60deg"

[[leg]]
name = "a"
mount = ["5cm", "5cm", 0]
channels = [3, 4, 5]
[[leg]]
name = "b"
mount = ["-5cm", "5cm", 0]
femur = "70mm"
femur_limits = ["-80deg", 1.5]
[[leg]]
name = "c"
mount = ["-5cm", "-5cm", 0]
heading = "-120deg"
masses = ["10g", "20g", 0.03]
[[leg]]
name = "d"
mount = ["5cm", "-5cm", 0]

[gait.amble]
duty = 0.85
phases = { d = 0.75, a = 0.25, b = 0, c = 0.5 }
)";

TEST(RobotToml, ALegHasTheDefaultsButForWhatItSays) {
  const RobotConfig config = read_robot_config(bytes_of(kTable), "r.toml").value();
  const std::vector<LegDesign>& legs = config.design.legs;
  ASSERT_EQ(legs.size(), 4U);
  EXPECT_THAT(legs[0].lengths, testing::Pointwise(testing::DoubleEq(), {0.02, 0.06, 0.1016}));
  EXPECT_DOUBLE_EQ(legs[0].heading, kPi / 4);
  EXPECT_DOUBLE_EQ(legs[0].max_speed, kPi / 0.6);
  EXPECT_DOUBLE_EQ(legs[1].lengths[1], 0.07);
  EXPECT_DOUBLE_EQ(legs[1].ranges[1].lower, -kPi * 4 / 9);
  EXPECT_DOUBLE_EQ(legs[2].heading, -kPi * 2 / 3);
  EXPECT_THAT(config.gaits.at(0).phases, testing::ElementsAre(0.25, 0, 0.5, 0.75));
  const Robot robot = build_robot(config.design).value();
  EXPECT_DOUBLE_EQ(robot.mass(), 1.06);
  EXPECT_EQ(robot.joints()[*robot.find_joint("a_beta")].channel, 4);
  EXPECT_FALSE(robot.joints()[*robot.find_joint("b_beta")].channel);
}

TEST(RobotToml, ShapesAreReadWrittenAndCheckedByLine) {
  const std::string text =
      replaced(kTable, "coxa = ", "radii = [0, \"9mm\", \"1cm\"]\ncoxa = ") + R"(
[[shape]]
link = "body"
at = [0, 0, "1cm"]
size = ["8cm", "6cm", "2cm"]
[[shape]]
link = "a_coxa"
to = ["2cm", 0, 0]
radius = "7mm"
[collision]
may_touch = [["a_tibia", "b_tibia"]]
)";
  const RobotDesign design = read_robot_config(bytes_of(text), "r.toml").value().design;
  const std::string written = write_robot_config(design);
  for (const RobotDesign& read :
       {design, read_robot_config(bytes_of(written), "w.toml").value().design}) {
    const Robot robot = build_robot(read).value();
    const auto link = [&](const char* name) { return robot.links()[*robot.find_link(name)]; };
    EXPECT_THAT(link("body").shapes.at(0).points,
                testing::Contains(Near(Vec3d{0.04, -0.03, 0.02}, 1e-12)));
    EXPECT_THAT(link("a_coxa").shapes.at(0).points.at(1), Near(Vec3d{0.02, 0, 0}, 1e-12));
    EXPECT_DOUBLE_EQ(link("a_coxa").shapes.at(0).radius, 0.007);
    EXPECT_DOUBLE_EQ(link("c_femur").shapes.at(0).radius, 0.009);
    EXPECT_THAT(link("b_coxa").shapes, testing::IsEmpty());
    EXPECT_THAT(link("a_tibia").may_touch, testing::ElementsAre("b_tibia"));
  }
  const auto refusal = [&](const char* right, const char* wrong) {
    return read_robot_config(bytes_of(replaced(text, right, wrong)), "r.toml").error().message();
  };
  EXPECT_THAT(refusal("a_coxa", "a_cox"),
              testing::ContainsRegex("r.toml:36.*did you mean 'a_coxa'"));
  EXPECT_THAT(refusal("b_tibia", "e_tibia"),
              testing::ContainsRegex("r.toml:40.*no link 'e_tibia'"));
  EXPECT_THAT(refusal("\"7mm\"", "7"), HasSubstr("needs its unit"));
  EXPECT_THAT(refusal("radius = \"7mm\"", ""), HasSubstr("needs a size or a radius"));
}

TEST(RobotToml, AGaitOfOnesOwnWalks) {
  const ScratchFolder folder;
  const OpenedRobot opened = open_robot({folder.write("r.toml", kTable)}).value();
  const std::string file = folder.write("g.toml", "duty = 0.85\nphases = [0.25, 0, 0.5, 0.75]");
  EXPECT_EQ(open_gait(opened, file)->phases, open_gait(opened, "amble")->phases);
  EXPECT_THAT(open_gait(opened, "skip").error().message(), HasSubstr("creep, trot, wave, amble"));
  Walker walker = Walker::create(opened.robot, open_gait(opened, "amble").value()).value();
  const WalkRecording walk =
      record_walk(walker, changing_commands(opened.robot, 30, 1), 30, 50).value();
  expect_sound(judge_walk(opened.robot, walk.frames), true);
  EXPECT_GT(walk.distance, 0.1);
}

TEST(RobotToml, WhatInitWritesIsThePreset) {
  for (const std::string_view name : robot_preset_names()) {
    const std::string text = write_robot_config(*robot_preset(name));
    const Robot read =
        build_robot(read_robot_config(bytes_of(text), "r.toml").value().design).value();
    const Robot original = preset_robot(name);
    EXPECT_DOUBLE_EQ(read.mass(), original.mass());
    for (std::size_t i = 0; i < original.links().size(); ++i) {
      const Link& a = read.links()[i];
      const Link& b = original.links()[i];
      EXPECT_THAT(a.origin.translation, Near(b.origin.translation, 1e-12));
      EXPECT_THAT(a.origin.rotation, SameRotationAs(b.origin.rotation));
      EXPECT_EQ(std::tie(a.name, a.joint.channel), std::tie(b.name, b.joint.channel));
      EXPECT_DOUBLE_EQ(a.joint.range.lower, b.joint.range.lower);
      EXPECT_DOUBLE_EQ(a.joint.max_speed, b.joint.max_speed);
    }
    // What it offers in comments is valid too.
    std::string all = text;
    for (const std::string key : {"height", "spread", "[gait", "duty", "phases"})
      all = replaced(all, "\n# " + key, "\n" + key);
    EXPECT_EQ(read_robot_config(bytes_of(all), "r.toml").value().gaits.size(), 1U);
  }
}

TEST(RobotToml, AFourthJointKeepsItsTarsusUprightThroughAWalk) {
  std::string text =
      replaced(kTable, "[defaults]", "[defaults]\ntarsus = \"4cm\"\ntarsus_limits = [-2, 2]");
  EXPECT_THAT(read_robot_config(bytes_of(text), "r.toml").error().message(),
              HasSubstr("needs 4 values: coxa, femur, tibia and tarsus"));
  text = replaced(replaced(text, "4, 5]", "4, 5, 6]"), "0.03]", "0.03, 0.01]");
  text = write_robot_config(read_robot_config(bytes_of(text), "r.toml").value().design);
  const Robot robot =
      build_robot(read_robot_config(bytes_of(text), "r.toml").value().design).value();
  const RobotJoint& joint = robot.joints()[robot.find_joint("a_delta").value()];
  EXPECT_EQ(joint.channel, 6);
  EXPECT_NEAR(joint.range.upper, 2, 1e-4);
  EXPECT_DOUBLE_EQ(robot.mass(), 1.07);
  EXPECT_NEAR(robot.legs()[0].chain.tip(std::array{0.0, 0.0, 0.0, 0.0}).translation.z, -0.1416,
              1e-9);

  auto walker = Walker::create(robot, make_gait(robot, "creep").value()).value();
  for (int tick = 0; tick < 500; ++tick) {
    const WalkState& state = walker.tick({.forward = 0.01, .turn = 0.05}, 0.02);
    const auto links = links_in_world(robot, state.body, state.angles);
    for (const Leg& leg : robot.legs()) {
      ASSERT_THAT(links[leg.points[3]].translation - links[leg.tip].translation,
                  Near(Vec3d{0, 0, 0.04}, 1e-4))
          << tick;
    }
  }
}

TEST(RobotToml, ATibiaOnALinkageKeepsItsDirectionWhenTheFemurTurns) {
  RobotDesign design = *robot_preset("quadruped");
  for (LegDesign& leg : design.legs) leg.has_linkage = true;
  const std::string text = write_robot_config(design);
  const Robot robot =
      build_robot(read_robot_config(bytes_of(text), "r.toml").value().design).value();
  ASSERT_EQ(robot.joints().size(), 12U);
  const Vec3d expected{0.12 - 0.11 * (std::sin(0.7) + std::sin(-0.5)), 0.095,
                       -0.11 * (std::cos(0.7) + std::cos(-0.5))};
  EXPECT_THAT(robot.legs()[0].chain.tip(std::array{0.0, 0.7, -0.5}).translation,
              Near(expected, 1e-12));
  expect_every_gait_to_be_sound(robot);
}

TEST(RobotToml, ALinkagesLimitsAreKept) {
  RobotDesign design = *robot_preset("quadruped");
  for (LegDesign& leg : design.legs) {
    leg.has_linkage = true;
    leg.ranges[2] = {-kPi, kPi};
    leg.linkage_range = {-140 * kDegree, -95 * kDegree};
  }
  design.legs.back().linkage_range.reset();
  const auto read = [&] {
    return read_robot_config(bytes_of(write_robot_config(design)), "r.toml");
  };
  EXPECT_FALSE(read().value().design.legs.back().linkage_range);
  const Robot robot = build_robot(read().value().design).value();
  const auto is_within = [](std::span<const double> angles) {
    const double bend = (angles[2] - angles[1]) / kDegree;
    return bend >= -140 && bend <= -95;
  };
  CollisionChecker checker(robot);
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  for (int degrees = -150; degrees < 0; degrees += 3) {
    angles[2] = angles[1] + degrees * kDegree;
    const std::optional<Collision> found = checker.find(angles);
    ASSERT_EQ(!found, is_within(angles)) << degrees;
    EXPECT_TRUE(!found ||
                link_names(robot, *found).starts_with("left_front_femur and left_front_tibia"));
  }
  for (const std::string_view gait : gait_names(robot)) {
    Walker walker = Walker::create(robot, *make_gait(robot, gait)).value();
    const auto walk = record_walk(walker, changing_commands(robot, 30, 3), 30, 50);
    EXPECT_GT(walk->distance, 0.2);
    for (const RobotFrame& frame : walk->frames) ASSERT_TRUE(is_within(frame.angles)) << frame.time;
  }
  for (LegDesign& leg : design.legs) leg.has_linkage = false;
  EXPECT_THAT(read().error().message(), HasSubstr("need `linkage = true`"));
}

TEST(RobotToml, ALegOfTwoJointsHasTwoChannelsAndNoLimitsForAThird) {
  for (const auto& [preset, fixed] : {std::pair{"quadruped", "coxa"}, {"hexapod", "tibia"}}) {
    RobotDesign design = *robot_preset(preset);
    for (LegDesign& leg : design.legs) leg.has_two_joints = true;
    const auto read = [](const std::string& text) {
      return read_robot_config(bytes_of(text), "r.toml");
    };
    const std::string text = write_robot_config(design);
    const Robot robot = build_robot(read(text).value().design).value();
    ASSERT_EQ(robot.joints().size(), 2 * design.legs.size());
    EXPECT_EQ(robot.joints()[1].channel, std::string(fixed) == "coxa" ? 2 : 1);
    const std::string limited = "joints = 2\n" + std::string(fixed) + "_limits = [0, 1]";
    EXPECT_THAT(read(replaced(text, "joints = 2", limited)).error().message(),
                HasSubstr("no such joint"));
    EXPECT_THAT(read(replaced(text, "joints = 2", "joints = 1")).error().message(),
                HasSubstr("2 or 3 joints"));
  }
}

TEST(RobotToml, EachMistakeIsNamedWithItsLine) {
  const std::array<std::array<const char*, 3>, 12> mistakes{{
      {"femur = 0.06", "femur = 60", "r.toml:4: so large a number needs its unit"},
      {"\"-120deg\"", "-120", "r.toml:20: so large a number needs its unit"},
      {"\"2cm\"", "\"2 furlongs\"", "r.toml:3: '2 furlongs' is not a length"},
      {"\"2cm\"", "\"-2cm\"", "r.toml:3: this cannot be negative"},
      {"\"70mm\"", "0", "r.toml:12: b: the femur cannot be 0 mm long"},
      {"heading =", "haeding =", "did you mean 'heading'"},
      {"[3, 4, 5]", "[3, 4, 3]", "r.toml:11: channel 3 is taken by a"},
      {"[3, 4, 5]", "[3, 4]", "r.toml:11: 'channels' needs 3 values"},
      {"\"-80deg\", 1.5", "1.5, \"-80deg\"", "r.toml:16: the lower limit must come first"},
      {"name = \"d\"", "name = \"d\"\nknee = \"forward\"", "a sprawling leg's knee is up or down"},
      {"d = 0.75, ", "", "r.toml:28:"},
      {"0.85", "85", "r.toml:27: duty must be from"},
  }};
  for (const auto& [from, to, message] : mistakes) {
    const Result<RobotConfig> config =
        read_robot_config(bytes_of(replaced(kTable, from, to)), "r.toml");
    EXPECT_THAT(config ? "accepted" : config.error().message(), HasSubstr(message));
  }
  EXPECT_THAT(read_robot_config({}, "r.toml").error().message(), HasSubstr("no [[leg]]"));
  EXPECT_THAT(open_robot({"hexpod"}).error().message(), HasSubstr("Nor is it a preset: hexapod"));
}

}  // namespace
}  // namespace tarsus::test
