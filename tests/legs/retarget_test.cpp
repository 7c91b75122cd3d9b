#include "tarsus/legs/retarget.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tarsus/core/random.hpp"

#include "tarsus/legs/hull.hpp"

namespace tarsus {
namespace {

/// Four legs of two bones, each 0.2 m, on balls of 20 mm. All joints are limited to `speed`.
Robot ball_footed_dog(double speed = 10) {
  RobotDescription dog{.name = "dog", .links = {{.name = "body"}}};
  for (const double x : {-0.3, 0.3}) {
    for (const double y : {-0.1, 0.1}) {
      const std::string leg = std::string(x > 0 ? "front" : "hind") + (y > 0 ? "_left" : "_right");
      const auto add = [&](const std::string& name, Vec3d origin, Vec3d axis, JointRange range) {
        const int parent = name == "_hip" ? 0 : static_cast<int>(dog.links.size()) - 1;
        dog.links.push_back(
            {leg + name, parent, {origin}, {leg + name, JointKind::kRevolute, axis, range, speed}});
      };
      add("_hip", {x, y, 0}, {1, 0, 0}, {-1, 1});
      add("_thigh", {}, {0, 1, 0}, {-2, 2});
      add("_calf", {0, 0, -0.2}, {0, 1, 0}, {-2.7, -0.3});
      dog.links.back().shapes = {{{{0, 0, -0.2}}, 0.02}};
      dog.feet.push_back({leg + "_calf", {0, 0, -0.2}, 0.02, leg});
    }
  }
  dog.stance_angles = {0, 0.7, -1.4, 0, 0.7, -1.4, 0, 0.7, -1.4, 0, 0.7, -1.4};
  return *Robot::create(dog);
}

class RobotRetargeting : public testing::Test {
 protected:
  /// Two frames in the stance, 0.1 s apart, of which the second is then changed.
  template <class Change>
  MotionMeasures measured(const Change& change) const {
    const RobotFrame standing{
        0, robot.stance()->angles, {{0, 0, 0.02 + 0.4 * std::cos(0.7)}}, std::vector(4, true)};
    std::array frames{standing, standing};
    frames[1].time = 0.1;
    change(frames[1]);
    return retargeter.measure(frames);
  }

  Robot robot = ball_footed_dog();
  RobotRetargeter retargeter = *RobotRetargeter::create(robot);
};

TEST_F(RobotRetargeting, MeasuresEachFaultThatIsPutIn) {
  EXPECT_NEAR(measured([](RobotFrame& at) { at.body.translation.z -= 0.003; }).sinking.value, 0.003,
              1e-9);
  EXPECT_NEAR(measured([](RobotFrame& at) { at.body.translation.z += 0.004; }).floating.value,
              0.004, 1e-9);
  EXPECT_NEAR(measured([](RobotFrame& at) { at.body.translation.y += 0.005; }).sliding.value, 0.005,
              1e-9);
  const MotionMeasures swung = measured([](RobotFrame& at) { at.angles[0] = -1.25; });
  EXPECT_NEAR(swung.past_limit.value, 0.25, 1e-9);
  EXPECT_NEAR(swung.speed.value, 1.25, 1e-9);
  EXPECT_EQ(swung.speed.part, "hind_right_hip");
  EXPECT_EQ(swung.speed.time, 0.1);

  // The hind feet's centres come to 30 mm apart.
  const double inward = std::asin(0.085 / (0.4 * std::cos(0.7)));
  const MotionMeasures crossed = measured([&](RobotFrame& at) {
    at.angles[0] = inward;
    at.angles[3] = -inward;
  });
  EXPECT_NEAR(crossed.overlap.value, 0.01, 1e-6);
  EXPECT_EQ(crossed.overlap.part, "hind_right_calf and hind_left_calf");
}

/// It stands for a second. Its left hind foot is lifted by `lift` until it comes down at 0.5 s.
Performance stamping(double lift) {
  return {.duration = 1,
          .leg = 0.326,
          .has_arms = true,
          .footfalls = {{{0.5, 1}}, {{0, 1}}, {{0, 1}}, {{0, 1}}},
          .pose_at = [lift](double time) {
            PerformancePose pose{.root = {0, 0, 0.326}};
            pose.limbs.fill({{0, 0, -1}, {0, 0, -1}, {0, 1, 0}});
            pose.limbs[0].displacement.z = lift * std::clamp((0.5 - time) / 0.1, 0.0, 1.0);
            return pose;
          }};
}

TEST_F(RobotRetargeting, TheLegThatIsLiftedIsTheOneWithThatRole) {
  const Result<RobotMotion> motion = retargeter.retarget(stamping(0.1));
  ASSERT_TRUE(motion) << motion.error().message();
  ASSERT_EQ(motion->frames.size(), 31U);
  const RobotFrame& first = motion->frames.front();
  std::vector<Transformd> links(robot.links().size());
  robot.place_links(first.angles, links);
  for (const Leg& leg : robot.legs()) {
    EXPECT_NEAR((first.body * links[leg.tip]).translation.z, leg.name == "hind_left" ? 0.12 : 0.02,
                leg.name == "hind_left" ? 0.01 : kContactTolerance);
  }
}

TEST_F(RobotRetargeting, WhatCannotBeKeptIsRefusedAndSlowingKeepsIt) {
  const RobotRetargeter sluggish = *RobotRetargeter::create(ball_footed_dog(0.01));
  const Result<RobotMotion> hurried = sluggish.retarget(stamping(0.1));
  ASSERT_FALSE(hurried);
  EXPECT_EQ(hurried.error().code(), ErrorCode::kNoSolution);
  EXPECT_THAT(hurried.error().message(), testing::HasSubstr("`slow` gives it more time"));
  const Result<RobotMotion> slowed = sluggish.retarget(stamping(0.1), {.rate = 10, .slows = true});
  ASSERT_TRUE(slowed) << slowed.error().message();
  // The knee must open by more than half a radian.
  EXPECT_GT(slowed->frames.back().time, 50);
}

TEST(ExactHull, ReachesAsFarAsTheMeshInEveryDirection) {
  detail::Random random;
  const auto any = [&] { return random.between(-1, 1); };
  // A ball that is cut flat on two sides, where many vertices lie in one plane.
  std::vector<Vec3d> mesh(5000);
  for (Vec3d& vertex : mesh) {
    vertex = normalized(Vec3d{any(), any(), any()});
    vertex.z = std::clamp(vertex.z, -0.5, 0.5);
  }
  const ConvexShape hull = exact_hull_shape(mesh);
  EXPECT_LT(hull.points.size(), mesh.size() / 2);
  for (int trial = 0; trial < 200; ++trial) {
    const Vec3d direction = normalized(Vec3d{any(), any(), any()});
    const auto along = [&](Vec3d point) { return dot(point, direction); };
    EXPECT_NEAR(along(std::ranges::max(hull.points, {}, along)),
                along(std::ranges::max(mesh, {}, along)), kContactTolerance);
  }
}

}  // namespace
}  // namespace tarsus
