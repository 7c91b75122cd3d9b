#include "core/matchers.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/legs/settle.hpp"
#include "walk_checks.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

TEST(Design, ASprawlingLegFollowsTheUsualFormula) {
  const RobotDesign design = *robot_preset("hexapod");
  const Robot robot = build_robot(design).value();
  Random random;
  std::vector<double> angles(18);
  for (double& angle : angles) angle = random.between(-3, 3);
  const auto points = leg_points(robot, angles);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const LegDesign& leg = design.legs[i];
    const auto [coxa, femur, tibia] = leg.lengths;
    const double heading = leg.heading + angles[3 * i];
    const double beta = angles[3 * i + 1];
    const double sum = beta + angles[3 * i + 2];
    const double out = coxa + femur * std::cos(beta) + tibia * std::sin(sum);
    const Vec3d foot{out * std::cos(heading), out * std::sin(heading),
                     femur * std::sin(beta) - tibia * std::cos(sum)};
    EXPECT_THAT(points[i].back(), Near(leg.mount + foot, 1e-14));
  }
}

TEST(Stance, PutsEveryFootOnTheGroundWithTheKneeAsAsked) {
  for (const Knee knee : {Knee::kUp, Knee::kDown, Knee::kBackward, Knee::kForward}) {
    const bool sprawls = knee == Knee::kUp || knee == Knee::kDown;
    RobotDesign design = *robot_preset(sprawls ? "hexapod" : "quadruped");
    design.stance_height = 0.14;
    for (LegDesign& leg : design.legs) {
      leg.knee = knee;
      leg.ranges[1] = leg.ranges[2] = {-kPi, kPi};
      leg.foot_radius = 0.01;
    }
    const Robot robot = build_robot(design).value();
    for (const std::vector<Vec3d>& leg : leg_points(robot, robot.stance().value().angles)) {
      EXPECT_NEAR(leg[3].z, -0.13, 1e-9);
      const Vec3d line = normalized(leg[3] - leg[1]);
      const Vec3d bulge = leg[2] - leg[1] - line * dot(leg[2] - leg[1], line);
      EXPECT_EQ((sprawls ? bulge.z : bulge.x) > 0, knee == Knee::kUp || knee == Knee::kForward);
    }
  }
}

TEST(Stance, OneThatCannotBeReachedSaysByHowMuch) {
  RobotDesign design = *robot_preset("quadruped");
  design.stance_height = 0.25;
  design.stance_spread = 0.05;
  // From the abduction axis the foot is hypot(250, 50) mm, and the leg reaches hypot(220, 50).
  EXPECT_THAT(build_robot(design)->stance().error().message(), HasSubstr("misses by 29.3 mm"));
}

TEST(Robot, IsASkeletonThatStandsYUp) {
  const Robot robot = preset_robot("quadruped");
  const Transformd body{{1, 2, 3}, Random().rotation()};
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  angles[4] += 0.3;
  Pose pose(robot.skeleton());
  std::vector<Mat4> model(pose.joint_count());
  to_model_space(robot.skeleton(), pose, model);
  for (const Leg& leg : robot.legs()) EXPECT_NEAR(model[leg.tip].column(3).y, 0, 1e-6);

  robot.to_pose(body, angles, pose);
  to_model_space(robot.skeleton(), pose, model);
  const std::vector<Transformd> links = links_in_world(robot, body, angles);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Vec3d p = links[i].translation;
    EXPECT_THAT(model[i].column(3), Near(Vec3d{p.y, p.z, p.x}, 1e-5));
  }
  for (std::size_t i = 0; i < angles.size(); ++i) {
    EXPECT_NEAR(robot.angle_from(i, cast<double>(pose.get(robot.link_of(i))), 0), angles[i], 1e-6);
  }
}

TEST(Robot, AJointThatCarriesSeveralLegsBelongsToNone) {
  RobotDescription description = describe(*robot_preset("quadruped")).value();
  for (Link& link : description.links) {
    if (link.parent > 0 || (link.parent == 0 && link.origin.translation.x > 0)) ++link.parent;
  }
  description.links.insert(description.links.begin() + 1,
                           Link{"chest", 0, {}, {"spine", JointKind::kRevolute}});
  const Robot robot = Robot::create(description).value();
  EXPECT_EQ(robot.joints().size(), 13U);
  EXPECT_THAT(robot.legs().front().joints, testing::ElementsAre(1, 2, 3));
  EXPECT_TRUE(robot.legs().front().chain.has_closed_form());
  EXPECT_TRUE(robot.stance());
}

TEST(Robot, NonsenseIsRefusedByName) {
  const auto refusal = [](void (*spoil)(RobotDescription&)) {
    RobotDescription description = describe(*robot_preset("hexapod")).value();
    spoil(description);
    const Result<Robot> robot = Robot::create(description);
    return robot ? "accepted" : robot.error().message();
  };
  EXPECT_THAT(refusal([](auto& r) { r.links[2].parent = 5; }),
              HasSubstr("'left_front_femur' must come after"));
  EXPECT_THAT(refusal([](auto& r) { r.links[2].mass = -1; }), HasSubstr("mass"));
  EXPECT_THAT(refusal([](auto& r) { r.links[2].origin.translation.x = std::nan(""); }),
              HasSubstr("not a number"));
  EXPECT_THAT(refusal([](auto& r) { r.links[2].joint.range = {1, 0}; }),
              HasSubstr("'left_front_beta' has a lower"));
  EXPECT_THAT(refusal([](auto& r) { r.links[2].joint.channel = 0; }),
              HasSubstr("so is 'left_front_alpha'"));
  EXPECT_THAT(refusal([](auto& r) { r.links[2].joint.mimic = {"left_front_beta"}; }),
              HasSubstr("mimics itself"));
  EXPECT_THAT(refusal([](auto& r) { r.feet[1].link = "body"; }), HasSubstr("no joint of its own"));
  EXPECT_THAT(refusal([](auto& r) { r.feet[1].link = "toe"; }), HasSubstr("no link 'toe'"));
}

}  // namespace
}  // namespace tarsus::test
