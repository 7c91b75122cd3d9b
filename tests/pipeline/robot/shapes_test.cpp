#include <gmock/gmock.h>

#include "formats/files.hpp"
#include "legs/robots.hpp"
#include "tarsus/jobs/kinematics.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// A ball of radius 0.1 on a slider, which comes toward the base's shape along x from 2 away.
constexpr const char* kProbe = R"(<robot name="probe">
<link name="base"><collision>ORIGIN<geometry>SHAPE</geometry></collision></link>
<link name="carriage"><collision><origin xyz="0 0 5"/><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="ball"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="lift" type="prismatic"><parent link="base"/><child link="carriage"/><origin xyz="2 0 0"/>
  <axis xyz="0 0 1"/><limit lower="0" upper="1"/></joint>
<joint name="push" type="prismatic"><parent link="carriage"/><child link="ball"/>
  <axis xyz="-1 0 0"/><limit lower="0" upper="2"/></joint>
</robot>)";

// An octahedron's upper half: 300 along x, 100 along y and 200 along z.
constexpr const char* kObj =
    "mtllib none.mtl\nv 300 0 0\nv 0 100 0\nv -300 0 0\nv 0 -100 0\nv 0 0 200\nf 1 2 5\nf 3 4 5\n";
constexpr const char* kStl = R"(solid a
facet normal 0 0 0 outer loop vertex 300 0 0 vertex 0 100 0 vertex 0 0 200 endloop endfacet
facet normal 0 0 0 outer loop vertex -300 0 0 vertex 0 -100 0 vertex 0 0 200 endloop endfacet
endsolid a
)";
constexpr const char* kDae = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.001"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="15">300 0 0 0 100 0 -300 0 0 0 -100 0 0 0 200</float_array>
<technique_common><accessor source="#a" count="5" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="2"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 4 2 3 4</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)";

class Probe : public testing::Test {
 protected:
  Probe() {
    put("ws/bot/meshes/a.obj", kObj);
    put("ws/bot/meshes/a.STL", kStl);
    put("ws/bot/meshes/a.dae", kDae);
    put("ws/bot/meshes/broken.stl", "solid");
  }

  void put(const std::string& name, const std::string& content) {
    ASSERT_TRUE(files.write(name, bytes_of(content)));
  }

  Result<OpenedRobot> open(const std::string& shape, const std::string& origin = "") {
    put(source.name, replaced(replaced(text, "SHAPE", shape), "ORIGIN", origin));
    return open_robot(source, files);
  }

  /// How far along x the base's shape reaches, by where the ball meets it. -1 if it never does.
  double reach(const std::string& shape, const std::string& origin = "") {
    const OpenedRobot opened = open(shape, origin).value();
    notes = opened.notes;
    const auto found =
        CollisionChecker(opened.robot).find_between(std::array{0.0, 0.0}, std::array{0.0, 2.0});
    return found ? 2 - 2 * found->fraction - 0.1 : -1;
  }

  MemoryFiles files;
  RobotSource source{"ws/bot/urdf/r.urdf"};
  std::string text = kProbe;
  std::vector<std::string> notes;
};

constexpr const char* kZAlongX = R"(<origin xyz="0.1 0 0" rpy="0 1.5707963 0"/>)";

TEST_F(Probe, MeetsEachSimpleShapeWhereTheSpecificationPutsIt) {
  EXPECT_NEAR(reach(R"(<sphere radius="0.3"/>)"), 0.3, 0.006);
  EXPECT_NEAR(reach(R"(<box size="0.8 0.2 0.4"/>)"), 0.4, 0.006);
  EXPECT_NEAR(reach(R"(<box size="0.8 0.2 0.4"/>)", kZAlongX), 0.3, 0.006);
  EXPECT_NEAR(reach(R"(<cylinder radius="0.2" length="1"/>)"), 0.2, 0.006);
  EXPECT_NEAR(reach(R"(<cylinder radius="0.2" length="1"/>)", kZAlongX), 0.6, 0.006);
  source.urdf.up = {0, 1, 0};
  EXPECT_NEAR(reach(R"(<box size="0.8 0.2 0.4"/>)", R"(<origin xyz="0 0.3 0"/>)"), -1, 0);
  EXPECT_NEAR(reach(R"(<box size="0.8 1 0.1"/>)", R"(<origin xyz="0 0.3 0"/>)"), 0.4, 0.006);
}

TEST_F(Probe, TakesVisualShapesOnlyInAFileWithoutOthers) {
  const std::string shown = R"(<visual><geometry><sphere radius="0.3"/></geometry></visual>)";
  text = replaced(kProbe, "<collision>ORIGIN<geometry>SHAPE</geometry></collision>",
                  "ORIGINSHAPE" + shown);
  EXPECT_EQ(reach(""), -1);
  text = replaced(text, "collision>", "visual>");
  EXPECT_NEAR(reach(""), 0.3, 0.006);
}

TEST_F(Probe, MeetsAMeshInEachFormatAndUnderEachKindOfName) {
  if (reach(R"(<mesh filename="../meshes/a.obj" scale="1e-3 1e-3 1e-3"/>)") < 0 &&
      notes.at(0).find("no Assimp") != std::string::npos) {
    GTEST_SKIP() << "this build has no Assimp";
  }
  for (const std::string mesh :
       {R"(filename="../meshes/a.obj" scale="0.001 0.001 0.001")",
        R"(filename="package://bot/meshes/a.STL" scale="-0.001 0.001 0.001")",
        R"(filename="package://renamed/meshes/a.dae")",
        R"x(filename="file://$(find bot)/meshes/a.dae")x"}) {
    EXPECT_NEAR(reach("<mesh " + mesh + "/>"), 0.3, 0.006) << mesh;
    EXPECT_NEAR(reach("<mesh " + mesh + "/>", kZAlongX), 0.1 + 0.2, 0.006) << mesh;
    EXPECT_THAT(notes, testing::IsEmpty());
  }
}

TEST_F(Probe, SaysWhichMeshItCouldNotRead) {
  for (const std::string name : {"../meshes/absent.stl", "../meshes/broken.stl", "a.step"}) {
    EXPECT_EQ(reach("<mesh filename=\"" + name + "\"/>"), -1);
    EXPECT_THAT(notes,
                testing::ElementsAre(testing::AllOf(HasSubstr("thin rods"), HasSubstr(name))));
  }
}

TEST_F(Probe, AChainIsNotSolvedIntoACollisionUnlessTheLinksMayTouch) {
  const IkRequest request{.tip = "ball", .to = Vec3d{0.35, 0, 0}};
  const std::string ball = R"(<sphere radius="0.3"/>)";
  EXPECT_THAT(solve_chain(open(ball)->robot, request).error().message(),
              HasSubstr("base and ball would collide"));
  source.may_touch = {{"ball", "base"}};
  EXPECT_TRUE(solve_chain(open(ball)->robot, request).value().fit.reached);
  source.may_touch = {{"bal", "base"}};
  EXPECT_THAT(open(ball).error().message(), HasSubstr("did you mean 'ball'"));
}

// The longest strides do meet the corners of the box that an exported body has.
TEST(ExportedShapes, HoldNoOrdinaryWalkBack) {
  for (const std::string_view name : robot_preset_names()) {
    const Robot robot = *Robot::create(
        read_urdf(bytes_of(write_urdf(preset_robot(name)).xml), "r.urdf")->description);
    Walker walker = Walker::create(robot, *make_gait(robot, "trot")).value();
    EXPECT_FALSE(record_walk(walker, std::array{WalkCue{0, {.forward = 0.1}}}, 10, 50)->kept_apart)
        << name;
  }
}

}  // namespace
}  // namespace tarsus::test
