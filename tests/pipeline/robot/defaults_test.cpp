// What a robot's file comes to with no options, and whether the advice in an error is good.

#include <filesystem>
#include <map>

#include "core/matchers.hpp"
#include "formats/files.hpp"
#include "legs/walk_checks.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/jobs/kinematics.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/legs/settle.hpp"

namespace tarsus::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* kDogLeg = R"(<link name="@_a"/><link name="@_b"/><link name="@_c">SHAPE</link>
<joint name="@_roll" type="revolute"><parent link="base"/><child link="@_a"/><origin xyz="#"/><limit lower="-0.7" upper="0.7" velocity="6"/></joint>
<joint name="@_pitch" type="revolute"><parent link="@_a"/><child link="@_b"/><axis xyz="0 1 0"/><limit lower="-1.5" upper="1.5"/></joint>
<joint name="@_knee" type="revolute"><parent link="@_b"/><child link="@_c"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.1"/><limit lower="-2.5" upper="2.5"/></joint>
)";
constexpr const char* kShank =
    R"(<collision><origin xyz="0 0 -0.05"/><geometry><box size="0.01 0.01 0.1"/></geometry></collision>)";

std::string dog_urdf(const std::string& shape = kShank) {
  std::string xml =
      R"(<robot name="dog"><link name="root"/><link name="base"/><joint name="mount" type="fixed"><parent link="root"/><child link="base"/><origin rpy="0 0 0"/></joint>
)";
  for (const auto& [name, mount] : {std::pair{"FL", "0.1 0.05 0"},
                                    {"FR", "0.1 -0.05 0"},
                                    {"HL", "-0.1 0.05 0"},
                                    {"HR", "-0.1 -0.05 0"}}) {
    xml += replaced(replaced(replaced(kDogLeg, "@", name), "#", mount), "SHAPE", shape);
  }
  return xml + "</robot>";
}

class UrdfDefaults : public testing::Test {
 protected:
  Result<OpenedRobot> open(const std::string& xml, RobotSource source = {}) {
    source.name = folder.write("r.urdf", xml);
    return open_robot(source);
  }
  std::string refusal(const std::string& xml, const RobotSource& source = {}) {
    const Result<OpenedRobot> opened = open(xml, source);
    if (!opened) return opened.error().message();
    return opened->robot.stance() ? "accepted" : opened->robot.stance().error().message();
  }
  Vec3d first_sole(const std::string& xml, const RobotSource& source = {}) {
    const Leg leg = open(xml, source).value().robot.legs().front();
    return leg.chain.tip(std::vector<double>(leg.joints.size())).translation -
           Vec3d{0, 0, leg.foot_radius};
  }

  ScratchFolder folder;
};

TEST_F(UrdfDefaults, SlipsAndOtherUnitsAreRefusedWithTheirLines) {
  const std::array<std::array<const char*, 3>, 13> mistakes{{
      {"<origin xyz=\"0 0 -0.1\"", "<orgin xyz=\"0 0 -0.1\"",
       "r.urdf:5: there is no <orgin>; did you mean <origin>"},
      {"xyz=\"0.1 0.05", "xzy=\"0.1 0.05",
       "r.urdf:3: <origin> has no attribute 'xzy'; did you mean 'xyz'"},
      {"xyz=\"0.1 0.05", "pos=\"0.1 0.05", "r.urdf:3: <origin> has no attribute 'pos'"},
      {"velocity=", "velosity=",
       "r.urdf:3: <limit> has no attribute 'velosity'; did you mean 'velocity'"},
      {"lower=\"-1.5\" upper=", "min=\"-1.5\" max=", "r.urdf:4: <limit> has no attribute 'min'"},
      {"<axis", "<axes", "r.urdf:4: there is no <axes>; did you mean <axis>"},
      {"collision>", "colision>", "r.urdf:2: there is no <colision>"},
      {"\"-2.5\" upper=\"2.5\"", "\"-143\" upper=\"-11\"",
       "r.urdf:5: joint 'FL_knee' has lower=\"-143\", which looks like degrees"},
      {"\"-1.5\" upper=\"1.5\"", "\"-90\" upper=\"90\"", "90 degrees is 1.5708"},
      {"rpy=\"0 0 0\"", "rpy=\"0 0 180\"",
       "r.urdf:1: joint 'mount' has rpy=\"0 0 180\", which looks like degrees"},
      {"0 0 -0.1\"", "0 0 -100\"",
       "r.urdf:5: joint 'FL_knee' is 100 m from the one before. If the file is in millimetres"},
      {"0 0 -0.1\"", "0 0 -10\"", "centimetres or inches"},
      {"name=\"dog\"", "version=\"2.0\"", "URDF 2.0 is not known"},
  }};
  for (const auto& [from, to, message] : mistakes)
    EXPECT_THAT(refusal(replaced(dog_urdf(), from, to)), HasSubstr(message));
  // As real files have them.
  for (const auto& [from, to] : {std::pair{"\"-2.5\" upper=\"2.5\"", "\"-10\" upper=\"10\""},
                                 {"\"-2.5\" upper=\"2.5\"", "\"-1e16\" upper=\"1e16\""},
                                 {"<axis ", "<axis rpy=\"0 0 0\" "},
                                 {"type=\"fixed\"", "type=\"fixed\" dont_collapse=\"true\""},
                                 {"</collision>", "</collision><contact/><origin/>"}}) {
    EXPECT_EQ(refusal(replaced(dog_urdf(), from, to)), "accepted");
  }
}

TEST_F(UrdfDefaults, AFileInMillimetresIsReadWhenItIsSaidToBe) {
  std::string xml = dog_urdf(
      R"(<visual><origin xyz="0 0 -90"/><geometry><sphere radius="10"/></geometry></visual>)");
  xml = replaced(replaced(replaced(xml, "0.1 ", "100 "), "0.05 ", "50 "), "-0.1\"", "-100\"");
  EXPECT_THAT(first_sole(xml, {.urdf = {.length_unit = 1e-3}}),
              Near(Vec3d{0.1, 0.05, -0.2}, 1e-12));
}

TEST_F(UrdfDefaults, QuaternionsCapsulesAndSoftLimitsAreRead) {
  std::string xml = dog_urdf(
      R"(<collision><origin xyz="0 0 -0.05"/><geometry><capsule radius="0.01" length="0.08"/></geometry></collision>)");
  xml = replaced(xml, "name=\"dog\"", "version=\"1.1\"");
  xml = replaced(xml, "velocity=\"6\"/>",
                 R"(/><safety_controller soft_lower_limit="-0.5" soft_upper_limit="0.9"/>)");
  xml = replaced(xml, "upper=\"1.5\"/>",
                 R"(upper="1.5"/><safety_controller soft_lower_limit="0" soft_upper_limit="0"/>)");
  const Robot robot = open(xml).value().robot;
  EXPECT_DOUBLE_EQ(robot.legs()[0].foot_radius, 0.01);
  EXPECT_THAT(first_sole(xml), Near(Vec3d{0.1, 0.05, -0.2}, 1e-12));
  EXPECT_EQ(robot.joints()[0].range.lower, -0.5);
  EXPECT_EQ(robot.joints()[0].range.upper, 0.7);
  EXPECT_EQ(robot.joints()[1].range.upper, 1.5);
  // The second is in gimbal lock.
  for (const auto& [text, rotation] : {std::pair{"0.1 0.2 0.3 0.4", Quatd{0.1, 0.2, 0.3, 0.4}},
                                       {"-0.5 0.5 0.5 0.5", Quatd{-0.5, 0.5, 0.5, 0.5}}}) {
    const std::string turned =
        replaced(xml, "rpy=\"0 0 0\"", std::string("quat_xyzw=\"") + text + "\"");
    EXPECT_THAT(open(turned).value().robot.links()[1].origin.rotation,
                SameRotationAs(normalized(rotation)));
  }
  EXPECT_THAT(refusal(replaced(xml, "rpy=", "quat_xyzw=\"0 0 0 1\" rpy=")), HasSubstr("not both"));
}

TEST_F(UrdfDefaults, TheRobotFacesTheLegsNamedFront) {
  for (const auto& [yaw, forward] :
       {std::pair{"1.5708", Vec3d{0, 1, 0}}, {"3.14159", {-1, 0, 0}}}) {
    const std::string xml = replaced(dog_urdf(), "rpy=\"0 0 0", std::string("rpy=\"0 0 ") + yaw);
    for (const std::string& named :
         {xml, replaced(replaced(xml, "\"FL", "\"leftFront"), "\"FR", "\"rightFront")}) {
      EXPECT_THAT(open(named).value().robot.forward(), Near(forward, 1e-12));
      EXPECT_EQ(open(named).value().robot.legs()[0].side, Side::kLeft);
    }
    EXPECT_THAT(open(xml, {.forward = Vec3d{1, 0, 0}}).value().robot.forward(),
                Near(Vec3d{1, 0, 0}, 0));
  }
}

TEST_F(UrdfDefaults, KneesAndJointSpeedCanBeChosen) {
  EXPECT_THAT(open(dog_urdf()).value().notes, Contains(HasSubstr("`knees` chooses")));
  using enum KneeDirection;
  for (const auto& [knees, front, hind] :
       {std::tuple{kBackward, -1, -1}, {kForward, 1, 1}, {kInward, -1, 1}, {kOutward, 1, -1}}) {
    const Robot robot = open(dog_urdf(), {.joint_speed = 2, .knees = knees}).value().robot;
    const auto links = links_in_world(robot, {}, robot.rest_angles());
    EXPECT_GT(front * (links[robot.find_link("FR_c").value()].translation.x - 0.1), 0.03);
    EXPECT_GT(hind * (links[robot.find_link("HL_c").value()].translation.x + 0.1), 0.03);
    for (const RobotJoint& joint : robot.joints()) EXPECT_EQ(joint.max_speed, 2);
  }
  EXPECT_THAT(refusal(replaced(dog_urdf(), "upper=\"2.5", "upper=\"-0.2"), {.knees = kForward}),
              HasSubstr("do not let it stand with its knee forward"));
  EXPECT_THAT(refusal(dog_urdf(), {.joint_speed = 360}), HasSubstr("needs its unit"));
}

TEST_F(UrdfDefaults, AFootIsFoundFromAMeshOrAskedFor) {
  // A fourth joint, whose link is a spike of 70 mm.
  const std::string toe =
      R"(<link name="@_d"><visual><geometry><mesh filename="toe.obj" scale="0.001 0.001 0.001"/></geometry></visual></link>
<joint name="@_hock" type="continuous"><parent link="@_c"/><child link="@_d"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.1"/></joint>)";
  std::string toes;
  for (const char* leg : {"FL", "FR", "HL", "HR"}) toes += replaced(toe, "@", leg);
  const std::string xml = replaced(dog_urdf(), "</robot>", toes + "</robot>");
  EXPECT_THAT(refusal(xml), HasSubstr("link 'FL_d' begins at a joint"));
  EXPECT_THAT(first_sole(xml, {.urdf = {.foot_offset = Vec3d{0, 0, -0.05}}}),
              Near(Vec3d{0.1, 0.05, -0.25}, 1e-12));
  folder.write("toe.obj",
               "v 9 0 0\nv -9 9 0\nv -9 -9 0\nv 0 0 -70\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  EXPECT_EQ(refusal(xml), "accepted");
  EXPECT_THAT(first_sole(xml), Near(Vec3d{0.1, 0.05, -0.27}, 2e-4));
}

TEST(Humanoid, TheG1StandsSymmetricOnFlatSolesAndKeepsThemFlat) {
  for (const char* ending : {".urdf", ".xml"}) {
    const std::string file = std::string(TARSUS_SHARED_DIR "/robots/g1/g1_29dof_rev_1_0") + ending;
    if (!std::filesystem::exists(file)) GTEST_SKIP() << file << " is not here";
    const Robot robot = open_robot({file}).value().robot;
    const Stance& stance = robot.stance().value();
    // Pitch, roll, yaw, knee, pitch, roll.
    for (std::size_t i = 0; i < 6; ++i) {
      EXPECT_NEAR(stance.angles[i], stance.angles[i + 6], 1e-3);
      EXPECT_EQ(std::abs(stance.angles[i]) < 1e-3, i == 1 || i == 2 || i == 5) << i;
    }
    // The file's four balls under each foot reach 35 mm below the ankle.
    const std::size_t ankle = robot.find_link("left_ankle_roll_link").value();
    EXPECT_NEAR(links_in_world(robot, {{0, 0, stance.height}}, stance.angles)[ankle].translation.z,
                0.035, 1e-6);
    auto walker = Walker::create(robot, make_gait(robot, "trot").value()).value();
    for (int tick = 0; tick < 150; ++tick) {
      const WalkState& state = walker.tick({.forward = 0.1, .pitch = tick < 50 ? 0 : 0.1}, 0.02);
      const Quatd sole = links_in_world(robot, state.body, state.angles)[ankle].rotation;
      ASSERT_THAT(rotate(sole, Vec3d{0, 0, 1}), Near(Vec3d{0, 0, 1}, 0.01)) << tick;
    }
    EXPECT_LT(rotate(walker.state().body.rotation, Vec3d{1, 0, 0}).z, -0.05);

    // Those balls are 50 mm behind the ankle and 120 mm ahead, so its soles carry it.
    PoseSolver solver(robot);
    const PoseSolution standing = solver.solve(pose_goal(robot, {}).value());
    EXPECT_EQ(outcome_name(robot, standing), "ok");
    EXPECT_NEAR(standing.margin, 0.075, 0.011);
    EXPECT_NEAR(settle(robot, stance.angles).value().margin, standing.margin, 1e-3);
    PoseGoal one_foot = pose_goal(robot, {}).value();
    one_foot.feet[0].z += 0.03;
    EXPECT_EQ(outcome_name(robot, solver.solve(one_foot)), "no-support-left");
  }
}

TEST(Humanoid, ANarrowSoleCarriesItToo) {
  // As Unitree's H1 has: 28 cm long and 3 cm wide, on a leg of a metre.
  constexpr const char* kLeg = R"(<link name="@_a"/><link name="@_b"/><link name="@_c"/>
<link name="@_foot"><collision><origin xyz="0 0 -0.04"/><geometry><box size="0.28 0.03 0.04"/></geometry></collision></link>
<joint name="@_roll" type="revolute"><parent link="base"/><child link="@_a"/><origin xyz="0 # 0"/><limit lower="-0.5" upper="0.5"/></joint>
<joint name="@_pitch" type="revolute"><parent link="@_a"/><child link="@_b"/><axis xyz="0 1 0"/><limit lower="-1.5" upper="1.5"/></joint>
<joint name="@_knee" type="revolute"><parent link="@_b"/><child link="@_c"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.5"/><limit lower="0" upper="2"/></joint>
<joint name="@_ankle" type="revolute"><parent link="@_c"/><child link="@_foot"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.5"/><limit lower="-1" upper="1"/></joint>
)";
  const std::string xml = R"(<robot name="tall"><link name="base"/>)" +
                          replaced(replaced(kLeg, "@", "left"), "#", "0.2") +
                          replaced(replaced(kLeg, "@", "right"), "#", "-0.2") + "</robot>";
  MemoryFiles files;
  ASSERT_TRUE(files.write("tall.urdf", std::as_bytes(std::span(xml))));
  const Robot robot = open_robot({"tall.urdf"}, files).value().robot;
  PoseSolver solver(robot);
  const PoseSolution standing = solver.solve(pose_goal(robot, {}).value());
  EXPECT_EQ(outcome_name(robot, standing), "ok");
  EXPECT_GT(standing.margin, 0.08);
}

/// A pose as it is typed: metres, and roll, pitch and yaw.
struct TypedPose {
  Vec3d shift;
  Vec3d tilt;

  [[nodiscard]] SolvedPose solve(const Robot& robot, bool nearest = false) const {
    IkRequest request;
    request.posture.shift = shift;
    request.posture.rotation = from_euler(EulerOrder::kZYX, std::array{tilt.z, tilt.y, tilt.x});
    request.nearest = nearest;
    return solve_pose(robot, request).value();
  }
};

TEST(PoseAdvice, SolvesThePoseWhenItIsAddedToWhatWasTyped) {
  const std::map<std::string, TypedPose> moves{
      {"Raise the body", {{0, 0, 1}}},          {"Lower the body", {{0, 0, -1}}},
      {"Move the body forward", {{1, 0, 0}}},   {"Move the body back", {{-1, 0, 0}}},
      {"Move the body left", {{0, 1, 0}}},      {"Move the body right", {{0, -1, 0}}},
      {"Roll the body right", {{}, {1, 0, 0}}}, {"Roll the body left", {{}, {-1, 0, 0}}},
      {"Pitch the nose down", {{}, {0, 1, 0}}}, {"Pitch the nose up", {{}, {0, -1, 0}}},
      {"Turn the body left", {{}, {0, 0, 1}}},  {"Turn the body right", {{}, {0, 0, -1}}}};
  Random random;
  int rolls_and_pitches = 0;
  for (int trial = 0; trial < 400; ++trial) {
    static const std::array kRobots{preset_robot("hexapod"), preset_robot("quadruped")};
    const Robot& robot = kRobots[trial % 2];
    const TypedPose typed{random.vector(-0.03, 0.03), random.vector(-0.7, 0.7)};
    const SolvedPose pose = typed.solve(robot);
    for (const auto& [words, way] : moves) {
      const std::size_t at = pose.message.find(words + " by ");
      if (at == std::string::npos) continue;
      const double amount = std::stod(pose.message.substr(at + words.size() + 4));
      const TypedPose next{typed.shift + way.shift * (amount / 1000),
                           typed.tilt + way.tilt * (amount * kDegree)};
      EXPECT_FALSE(next.solve(robot).solution.failure) << pose.message;
      rolls_and_pitches += way.tilt.x != 0 || way.tilt.y != 0 ? 1 : 0;
    }
  }
  EXPECT_GT(rolls_and_pitches, 30);
}

TEST(PoseAdvice, TheNearestPoseIsSolvedAsItIsPrinted) {
  Random random;
  const Robot robot = preset_robot("hexapod");
  const auto printed = [](Vec3d v, std::string (*format)(double), double unit) {
    return Vec3d{std::stod(format(v.x)), std::stod(format(v.y)), std::stod(format(v.z))} * unit;
  };
  for (int found = 0; found < 12;) {
    const TypedPose typed{random.vector(-0.15, 0.15), random.vector(-0.7, 0.7)};
    if (!typed.solve(robot).solution.failure) continue;
    ++found;
    const SolvedPose pose = typed.solve(robot, /*nearest=*/true);
    const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, pose.goal.body.rotation);
    const TypedPose shown{printed(pose.goal.body.translation, format_millimetres, 1e-3) -
                              printed({0, 0, robot.stance()->height}, format_millimetres, 1e-3),
                          printed({roll, pitch, yaw}, format_degrees, kDegree)};
    EXPECT_EQ(shown.solve(robot).message, "");

    std::string rest = pose.message.substr(pose.message.find("`shift`"));
    std::array<double, 6> numbers{};
    for (double& number : numbers) {
      std::size_t used = 0;
      rest.erase(0, rest.find_first_of("-0123456789"));
      number = std::stod(rest, &used);
      rest.erase(0, used);
    }
    const TypedPose offered{Vec3d{numbers[0], numbers[1], numbers[2]} / 1000,
                            Vec3d{numbers[3], numbers[4], numbers[5]} * kDegree};
    EXPECT_EQ(offered.solve(robot).message, "") << pose.message;
  }
}

}  // namespace
}  // namespace tarsus::test
