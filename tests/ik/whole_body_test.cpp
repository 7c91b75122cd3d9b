#include "tarsus/ik/whole_body.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "tarsus/core/random.hpp"

namespace tarsus {
namespace {

constexpr Vec3d kAlongX{1, 0, 0};
constexpr Vec3d kAlongZ{0, 0, 1};

/// Two arms of three hinges, 1 m apart along each. Their last links are 3 and 6.
WholeBodySolver two_arms(JointRange range = {}) {
  std::vector<TreeLink> links(1);
  for (std::size_t i = 0; i < 6; ++i) {
    const Vec3d axis = i % 3 == 0 ? kAlongZ : Vec3d{0, 1, 0};
    const double side = i < 3 ? 1 : -1;
    links.push_back(
        {i % 3 == 0 ? 0 : static_cast<int>(i), {{kAlongX * side}, JointKind::kRevolute, axis, i}});
  }
  return *WholeBodySolver::create(links, std::vector(6, range));
}

/// Two slides along x, one after the other, so that every cost is exactly quadratic.
WholeBodySolver two_slides(JointRange range = {}) {
  const std::array<TreeLink, 3> links{{{},
                                       {0, {{}, JointKind::kPrismatic, kAlongX, 0}},
                                       {1, {{}, JointKind::kPrismatic, kAlongX, 1}}}};
  return *WholeBodySolver::create(links, std::vector(2, range));
}

TEST(WholeBody, ReachesWhatSomePoseReachesWithAFreeBase) {
  detail::Random random;
  const auto any = [&] { return random.between(-1, 1); };
  WholeBodySolver solver = two_arms();
  for (int trial = 0; trial < 50; ++trial) {
    const BodyPose known{{{any(), any(), any()}, normalized(Quatd{any(), any(), any(), 2})},
                         {any(), any(), any(), any(), any(), any()}};
    const std::span<const Transformd> links = solver.place(known);
    const std::array<Transformd, 2> ends{links[3], links[6]};
    const BodyGoal goal{.positions = {{{3, kAlongX}, transform_point(ends[0], kAlongX)},
                                      {{6, kAlongX}, transform_point(ends[1], kAlongX)}},
                        .rotations = {{3, ends[0].rotation}},
                        .directions = {{6, kAlongX, rotate(ends[1].rotation, kAlongX)}}};
    BodyPose pose{{}, std::vector(6, 0.1)};
    EXPECT_LT(solver.solve(goal, pose).cost, 1e-10) << trial;
    EXPECT_LT(length(solver.place(pose)[6].translation - ends[1].translation), 1e-4) << trial;
  }
}

TEST(WholeBody, TargetsThatDisagreeMeetAtTheirWeightedMean) {
  WholeBodySolver solver = two_slides();
  BodyPose pose{{}, {0, 0}};
  solver.solve({.positions = {{{2}, {1, 0, 0}, 1}, {{2}, {5, 0, 0}, 3}}, .moves_base = false},
               pose);
  EXPECT_NEAR(pose.values[0] + pose.values[1], 4, 1e-6);
  EXPECT_EQ(pose.base, Transformd{});
}

TEST(WholeBody, LimitsAndConstraintsComeBeforeAnyWeight) {
  WholeBodySolver solver = two_slides({-1, 1});
  BodyGoal goal{.positions = {{{2}, {9, 0, 0}, 100}}, .moves_base = false};
  BodyPose pose{{}, {0, 0}};
  solver.solve(goal, pose);
  EXPECT_THAT(pose.values, testing::Each(1));

  goal.points = {{{1}, kAlongX, -1, 0.25}};
  goal.differences = {{1, 0, {0, 0.5}}};
  EXPECT_LT(solver.solve(goal, pose).violation, 1e-5);
  EXPECT_NEAR(pose.values[0], 0.25, 1e-5);
  EXPECT_NEAR(pose.values[1], 0.75, 1e-5);
}

TEST(WholeBody, SaysByHowMuchConstraintsContradictTheLimits) {
  WholeBodySolver solver = two_slides({-1, 1});
  BodyPose pose{{}, {0, 0}};
  EXPECT_NEAR(solver.solve({.points = {{{2}, kAlongX, 3}}, .moves_base = false}, pose).violation, 1,
              1e-6);
  EXPECT_THAT(pose.values, testing::Each(1));
}

TEST(WholeBody, AnArmThatIsTooShortPointsAtItsTarget) {
  WholeBodySolver solver = two_arms();
  BodyPose pose{{}, std::vector(6, 0.3)};
  const BodyFit fit =
      solver.solve({.positions = {{{3, kAlongX}, {1, 7, 0}}}, .moves_base = false}, pose);
  EXPECT_NEAR(std::sqrt(fit.cost), 7 - 3, 1e-5);
}

TEST(WholeBody, ALinkThatMayNotTwistOnlyTilts) {
  WholeBodySolver solver = two_arms();
  BodyPose pose{{}, std::vector(6, 0.0)};
  const Quatd wanted = Quatd::from_axis_angle(normalized(Vec3d{1, 0, 1}), 0.8);
  solver.solve({.rotations = {{0, wanted}}, .twists = {{0}}}, pose);
  // The nearest quaternion without a z.
  EXPECT_NEAR(dot(pose.base.rotation, normalized(Quatd{wanted.x, 0, 0, wanted.w})), 1, 1e-9);
}

TEST(WholeBody, GearedJointsMoveAsOne) {
  const std::array<TreeLink, 3> links{{{},
                                       {0, {{}, JointKind::kRevolute, kAlongZ, 0}},
                                       {1, {{}, JointKind::kRevolute, kAlongZ, 0, 2, 0.1}}}};
  WholeBodySolver solver = *WholeBodySolver::create(links, std::vector<JointRange>(1));
  BodyPose pose{{}, {0}};
  solver.step({.rotations = {{2, Quatd::from_axis_angle(kAlongZ, 1)}}, .moves_base = false}, pose,
              1e-3);
  EXPECT_NEAR(pose.values[0], 0.3, 1e-4);
}

TEST(WholeBody, RefusesATreeThatMakesNoSense) {
  const auto error = [](TreeLink link, JointRange range = {}) {
    return WholeBodySolver::create(std::array{TreeLink{}, link}, std::array{range})
        .error()
        .message();
  };
  EXPECT_EQ(error({1}), "link 1 must follow its parent");
  EXPECT_EQ(error({0, {.axis = {}}}), "link 1 has no axis");
  EXPECT_EQ(error({0, {.value = 1}}), "link 1 has a value without a range");
  EXPECT_EQ(error({0}, {1, 0}), "range 0 is empty");
}

}  // namespace
}  // namespace tarsus
