#include <cstdlib>

#include "core/matchers.hpp"
#include "formats/files.hpp"
#include "legs/walk_checks.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

constexpr const char* kGadget = R"(<robot name="gadget">
<link name="base"><visual><geometry><mesh filename="package://gone/base.stl"/></geometry></visual></link>
<link name="wheel"/><link name="rod"/><link name="twin"/><link name="tip"/>
<joint name="spin" type="continuous"><parent link="base"/><child link="wheel"/>
  <origin xyz="0 0 1" rpy="0 0 1.5707963267948966"/><axis xyz="0 0 -2"/></joint>
<joint name="push" type="prismatic"><parent link="wheel"/><child link="rod"/>
  <limit lower="0" upper="0.5" velocity="0"/></joint>
<joint name="copy" type="prismatic"><parent link="rod"/><child link="twin"/><axis xyz="0 0 1"/>
  <limit lower="0" upper="2" effort="1" velocity="1"/><mimic joint="push" multiplier="2" offset="0.1"/></joint>
<joint name="end" type="fixed"><parent link="twin"/><child link="tip"/><axis xyz="0 0 0"/>
  <origin xyz=" 1E-1  0 0 "/></joint>
</robot>)";

Result<Robot> urdf_robot(const std::string& text, const UrdfOptions& options = {}) {
  return read_urdf(bytes_of(text), "r.urdf", options).and_then([](UrdfRobot read) {
    return Robot::create(std::move(read.description));
  });
}

TEST(Urdf, EveryKindOfJointMeansWhatTheSpecificationSays) {
  std::string shouted = kGadget;
  for (const auto& [word, loud] : {std::pair("origin", "Origin"),
                                   {"axis", "AXIS"},
                                   {"rpy", "RPY"},
                                   {"prismatic", "Prismatic"},
                                   {"joint", "Joint"}}) {
    shouted = replaced(shouted, word, loud);
  }
  for (const std::string& text :
       {std::string(kGadget), shouted, write_urdf(*urdf_robot(kGadget)).xml}) {
    const Robot robot = urdf_robot(text).value();
    ASSERT_EQ(robot.joints().size(), 2U);
    EXPECT_EQ(robot.joints()[0].name, "spin");
    EXPECT_TRUE(std::isinf(robot.joints()[0].range.upper));
    EXPECT_TRUE(std::isinf(robot.joints()[1].max_speed));
    EXPECT_TRUE(robot.legs().empty());

    // A quarter turn about -z undoes the origin's, so the rod slides along x.
    const Vec3d expected{0.3 + 0.1, 0, 1 + 2 * 0.3 + 0.1};
    std::vector<Transformd> links(5);
    robot.place_links(std::array{kPi / 2, 0.3}, links);
    EXPECT_THAT(links[4].translation, Near(expected, 1e-10));
    std::vector<std::size_t> joints;
    std::vector<double> values(2);
    EXPECT_TRUE(robot.chain_to(4, joints)->solve({expected}, values).reached);
    EXPECT_THAT(values, testing::Pointwise(testing::DoubleNear(1e-5), {kPi / 2, 0.3}));
  }
}

TEST(Urdf, AnExportedRobotReadsBackTheSame) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot original = preset_robot(name);
    const Robot read = urdf_robot(write_urdf(original).xml).value();
    EXPECT_EQ(write_urdf(read).absurd_inertias, 0U);
    ASSERT_EQ(read.legs().size(), original.legs().size());
    const std::vector<Transformd> a = links_in_world(read, {}, original.rest_angles());
    const std::vector<Transformd> b = links_in_world(original, {}, original.rest_angles());
    for (std::size_t i = 0; i < a.size(); ++i)
      EXPECT_THAT(a[i].translation, Near(b[i].translation, 1e-10));
    EXPECT_THAT(weight_of(read, a), Near(weight_of(original, b), 1e-10));
    EXPECT_NEAR(read.stance().value().height, original.stance()->height, 1e-9);
  }
}

TEST(Urdf, FeetAreFoundWithoutNamesOrLinksOfTheirOwn) {
  RobotDescription description = describe(*robot_preset("quadruped")).value();
  // A head that pans and tilts is a limb too, but no leg.
  description.links.push_back({"neck", 0, {{0.2, 0, 0}}, {"pan", JointKind::kRevolute}});
  description.links.push_back(
      {"head", 17, {{0, 0, 0.05}}, {"nod", JointKind::kRevolute, {0, 1, 0}}});
  const Robot unnamed =
      urdf_robot(replaced(write_urdf(*Robot::create(description)).xml, "_foot", "_end")).value();
  ASSERT_EQ(unnamed.legs().size(), 4U);
  EXPECT_EQ(unnamed.legs()[3].foot, "right_back_end");

  const std::string xml = write_urdf(preset_robot("quadruped")).xml;
  const auto tip = [&](const UrdfOptions& options) {
    return urdf_robot(xml, options)
        .value()
        .legs()
        .front()
        .chain.tip(std::array{0.0, 0.0, 0.0})
        .translation;
  };
  EXPECT_THAT(tip({{{"left_front_tibia"}}, Vec3d{0.01, 0, -0.1}}),
              Near(Vec3d{0.13, 0.095, -0.21}, 1e-12));
  // The end of the tibia's rod, which stops a little short of the foot.
  EXPECT_THAT(tip({{{"left_front_tibia"}}}), Near(Vec3d{0.12, 0.095, -0.22}, 0.025));
  EXPECT_THAT(urdf_robot(xml, {{{"left_front_fot"}}}).error().message(),
              HasSubstr("did you mean 'left_front_foot'"));
}

TEST(Urdf, AFileWithYUpIsRefusedUntilItIsStoodUp) {
  const Robot upright = preset_robot("quadruped");
  RobotDescription lying = describe(*robot_preset("quadruped")).value();
  // Forward becomes z, left x, and up y.
  const Transformd turn{{}, {-0.5, -0.5, -0.5, 0.5}};
  for (Link& link : lying.links) {
    if (link.parent == 0) link.origin = turn * link.origin;
  }
  const ScratchFolder folder;
  const std::string file = folder.write("lying.urdf", write_urdf(*Robot::create(lying)).xml);
  EXPECT_THAT(open_robot({file}).value().robot.stance().error().message(), HasSubstr("`up`"));
  EXPECT_FALSE(open_robot({.name = file, .forward = Vec3d{0, 0, 1}}));

  const Robot stood = open_robot({file, {.up = {0, 1, 0}}, Vec3d{0, 0, 1}}).value().robot;
  EXPECT_NEAR(stood.stance().value().height, upright.stance()->height, 1e-6);
  EXPECT_EQ(stood.legs().front().side, Side::kLeft);
  EXPECT_NEAR(dot(stood.stance()->feet.front(), stood.forward()), upright.stance()->feet.front().x,
              1e-6);
}

TEST(Urdf, ACentaurStandsOnTheRimsOfItsWheelsAndNotOnItsArms) {
  std::string xml = R"(<robot name="centaur"><link name="base"/>)";
  const std::string limb = R"(<link name="@1"/><link name="@2"/><link name="@3"/>
<link name="@4"><collision><origin rpy="1.5707963 0 0"/><geometry><cylinder radius="0.08" length="0.03"/></geometry></collision></link>
<joint name="@a" type="continuous"><parent link="base"/><child link="@1"/><origin xyz="#"/></joint>
<joint name="@b" type="continuous"><parent link="@1"/><child link="@2"/><axis xyz="0 1 0"/></joint>
<joint name="@c" type="continuous"><parent link="@2"/><child link="@3"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.2"/></joint>
<joint name="@d" type="continuous"><parent link="@3"/><child link="@4"/><axis xyz="0 1 0"/><origin xyz="0 0 -0.2"/></joint>)";
  for (const auto& [name, mount] : {std::pair{"lf", "0.2 0.1 0"},
                                    {"rf", "0.2 -0.1 0"},
                                    {"lb", "-0.2 0.1 0"},
                                    {"rb", "-0.2 -0.1 0"},
                                    {"l_arm", "0.2 0.1 0.4"},
                                    {"r_arm", "0.2 -0.1 0.4"}}) {
    xml += replaced(replaced(limb, "@", name), "#", mount);
  }
  const Robot robot = urdf_robot(xml + "</robot>").value();
  ASSERT_EQ(robot.legs().size(), 4U);
  const Stance& stance = robot.stance().value();
  const auto links = links_in_world(robot, {{0, 0, stance.height}}, stance.angles);
  EXPECT_NEAR(links[robot.find_link("rb4").value()].translation.z, 0.08, 1e-6);
}

TEST(Urdf, EachMistakeIsNamedWithItsLine) {
  const std::array<std::array<const char*, 3>, 10> mistakes{{
      {"</robot>", "", "not well-formed XML"},
      {"0 0 1\" rpy", "0,0,1\" rpy", "r.urdf:5: <origin> has xyz=\"0,0,1\""},
      {"upper=\"0.5\"", "upper=\"half\"", "r.urdf:7: <limit> has upper=\"half\""},
      {"upper=\"0.5\"", "upper=\"-1\"", "r.urdf:6: joint 'push' has a lower limit above"},
      {"<child link=\"rod\"", "<child link=\"rodd\"",
       "r.urdf:6: joint 'push' has the child 'rodd'"},
      {"<child link=\"tip\"", "<child link=\"rod\"",
       "r.urdf:10: joint 'end' gives 'rod' a second parent"},
      {"<parent link=\"base\"", "<parent link=\"tip\"", "ring"},
      {"\"continuous\"", "\"revolute\"", "r.urdf:4: Joint [spin]"},
      {"0 0 -2", "0 0 0", "r.urdf:4: joint 'spin' has an axis without"},
      {"mimic joint=\"push\"", "mimic joint=\"pull\"", "r.urdf:8: joint 'copy' mimics 'pull'"},
  }};
  for (const auto& [from, to, message] : mistakes) {
    const Result<Robot> robot = urdf_robot(replaced(kGadget, from, to));
    EXPECT_THAT(robot ? "accepted" : robot.error().message(), HasSubstr(message));
  }
}

TEST(Urdf, DamageGivesAnErrorOrARobotButNeverACrash) {
  const std::string whole = kGadget;
  Random random;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    EXPECT_FALSE(urdf_robot(whole.substr(0, i)));
    std::string text = whole;
    text[i] = "0-9e\"<x "[random.bits() % 8];
    const Result<Robot> robot = urdf_robot(text, {{{"tip"}}});
    EXPECT_THAT(robot ? write_mjcf(*robot).xml : robot.error().message(),
                testing::AnyOf(HasSubstr("</mujoco>"), HasSubstr("r.urdf")));
  }
}

#ifndef _WIN32
TEST(Xacro, IsExpandedByTheProgramOrTheMessageSaysHow) {
  const ScratchFolder folder;
  const std::string file = folder.write("it's a.xacro", R"(<robot><xacro:gadget/></robot>)");
  const std::string path = std::getenv("PATH");
  setenv("PATH", folder.path().c_str(), 1);
  EXPECT_THAT(open_robot({file}).error().message(), HasSubstr("pip install xacro"));

  setenv("PATH", (folder.path() + ":" + path).c_str(), 1);
  folder.write("it's a.xacro.out", kGadget);
  std::filesystem::permissions(folder.write("xacro", "#!/bin/sh\ncat \"$1.out\"\n"),
                               std::filesystem::perms::owner_all);
  EXPECT_EQ(open_robot({file}).value().robot.name(), "gadget");
  folder.write("xacro", "#!/bin/sh\necho 'unknown macro' >&2; exit 2\n");
  EXPECT_THAT(open_robot({file}).error().message(),
              HasSubstr("could not expand it: unknown macro"));
  setenv("PATH", path.c_str(), 1);
}
#endif

}  // namespace
}  // namespace tarsus::test
