#include <cmath>

#include "mannequin_fixture.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/ik/aim.hpp"
#include "tarsus/ik/reach.hpp"
#include "tarsus/ik/two_bone.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::test {
namespace {

class CInverseKinematics : public CAnimation {
 public:
  CInverseKinematics() {
    EXPECT_TRUE(tarsus_pose_sample_in_place(pose.get(), 1, 0.31, nullptr));
    sample_in_place(twin.clips()[1], 0.31, expected);
  }

  void expect_the_pose_of_cpp() {
    std::vector<Mat4> matrices(joints);
    to_model_space(twin.skeleton(), expected, matrices);
    EXPECT_TRUE(matrices_of(pose.get()) == matrices);
  }

  Owned<tarsus_pose> pose = new_pose();
  Pose expected{twin.skeleton()};
  tarsus_limb arm{joint("arm.L"), joint("forearm.L"), joint("hand.L")};
  std::array<tarsus_aim_joint, 2> neck{{{joint("chest"), 1, 0.2F}, {joint("head"), 3, 2}}};
  float miss = NAN;
};

TEST_F(CInverseKinematics, TwoBonesReachTheTargetAndHaveTheBitsOfCpp) {
  ASSERT_TRUE(tarsus_pose_hinge(pose.get(), &arm, arm.hinge, nullptr));
  Limb limb{arm.start, arm.middle, arm.end};
  limb.hinge = hinge_in(expected, limb);
  EXPECT_EQ(std::bit_cast<Vec3>(arm.hinge), limb.hinge);

  const tarsus_limb_goal plain{{0.3F, 1.3F, 0.3F}};
  ASSERT_TRUE(tarsus_pose_solve_two_bone(pose.get(), &arm, &plain, 1, nullptr, nullptr));
  EXPECT_LT(length(matrices_of(pose.get())[arm.end].column(3) - Vec3{0.3F, 1.3F, 0.3F}), 1e-5);
  solve_two_bone(limb, {{0.3F, 1.3F, 0.3F}}, expected);
  expect_the_pose_of_cpp();

  const tarsus_limb_goal full{{0.5F, 1.2F, 0.3F}, {1, 0, -1}, 0.2F, 0.4F, true};
  ASSERT_TRUE(tarsus_pose_solve_two_bone(pose.get(), &arm, &full, 0.7F, &miss, nullptr));
  EXPECT_EQ(miss,
            solve_two_bone(limb, {{0.5F, 1.2F, 0.3F}, Vec3{1, 0, -1}, 0.2F, 0.4F, 0.7F}, expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, AnAimHasTheBitsOfCpp) {
  const tarsus_aim_goal goal{{2, 2, 1}, {0, 0.1F, 1}, {0, 0.05F, 0.1F}, {0.1F, 1, 0}};
  ASSERT_TRUE(tarsus_pose_solve_aim(pose.get(), neck.data(), 2, &goal, 0.8F, &miss, nullptr));
  const std::array<AimJoint, 2> chain{{{joint("chest"), 1, 0.2F}, {joint("head"), 3, 2}}};
  EXPECT_EQ(miss, solve_aim(chain, {{2, 2, 1}, {0, 0.1F, 1}, {0, 0.05F, 0.1F}, {0.1F, 1, 0}, 0.8F},
                            expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, AReachHasTheBitsOfCpp) {
  const auto reach = owned(tarsus_reach_create(archive.get(), joint("spine"), arm.end, nullptr),
                           tarsus_reach_destroy);
  const std::array target{0.4F, 1.1F, 0.5F};
  ASSERT_TRUE(
      tarsus_reach_solve(reach.get(), pose.get(), target.data(), 0.3F, 0.9F, &miss, nullptr));
  EXPECT_EQ(miss, Reach::create(twin.skeleton(), joint("spine"), arm.end)
                      .value()
                      .solve({{0.4F, 1.1F, 0.5F}, 0.3F, 0.9F}, expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, ACharactersPoseCanBeCopiedToBeChanged) {
  const auto hero = new_character();
  tarsus_character_update(hero.get(), 0.3, nullptr);
  ASSERT_TRUE(tarsus_pose_copy(pose.get(), tarsus_character_pose(hero.get()), nullptr));
  EXPECT_TRUE(matrices_of(pose.get()) == matrices_of(tarsus_character_pose(hero.get())));
}

TEST_F(CInverseKinematics, BadChainsAndNumbersAreRefusedAndChangeNothing) {
  const auto bend = [&](tarsus_limb limb, tarsus_limb_goal goal, float weight = 1) {
    return tarsus_pose_solve_two_bone(pose.get(), &limb, &goal, weight, &miss, &error);
  };
  expect_refusal(bend({-1, arm.middle, arm.end}, {}), "no joint -1");
  expect_refusal(bend({arm.start, arm.middle, joints}, {}), "no joint 19");
  expect_refusal(bend({}, {}), "'hips' is not an ancestor of 'hips'");
  expect_refusal(bend({arm.start, arm.middle, joint("head")}, {}), "not an ancestor of 'head'");
  expect_refusal(bend({arm.start, arm.middle, arm.end, {NAN}}, {}), "the hinge");
  expect_refusal(bend(arm, {{NAN}}), "the target");
  expect_refusal(bend(arm, {.pole = {NAN}, .has_pole = true}), "the pole");
  expect_refusal(bend(arm, {.twist = INFINITY}), "the twist");
  expect_refusal(bend(arm, {}, NAN), "the weight");
  const tarsus_limb unset{};
  EXPECT_FALSE(tarsus_pose_hinge(pose.get(), &unset, nullptr, nullptr));

  const auto aim = [&](std::vector<tarsus_aim_joint> chain, tarsus_aim_goal goal) {
    return tarsus_pose_solve_aim(pose.get(), chain.data(), static_cast<int>(chain.size()), &goal, 1,
                                 &miss, &error);
  };
  const tarsus_aim_goal ahead{.forward = {0, 0, 1}, .up = {0, 1, 0}};
  expect_refusal(aim({}, ahead), "joint_count is 0");
  expect_refusal(aim({{joints, 1, 1}}, ahead), "no joint 19");
  expect_refusal(aim({neck[1], neck[0]}, ahead), "'head' is not an ancestor of 'chest'");
  expect_refusal(aim({{0, 1, NAN}}, ahead), "limit must be finite");
  expect_refusal(aim({neck[0]}, {}), "forward must not be zero");
  expect_refusal(aim({neck[0]}, {.forward = {0, 0, 1}}), "up must not be zero");

  expect_refusal(tarsus_reach_create(archive.get(), arm.end, arm.start, &error) != nullptr,
                 "ancestor");
  EXPECT_EQ(tarsus_reach_create(archive.get(), 0, joints, nullptr), nullptr);
  const auto reach =
      owned(tarsus_reach_create(archive.get(), 0, arm.end, nullptr), tarsus_reach_destroy);
  const std::array target{0.0F, 0.0F, 0.0F};
  expect_refusal(tarsus_reach_solve(reach.get(), pose.get(), target.data(), NAN, 1, &miss, &error),
                 "the limit");
  archive.reset(tarsus_archive_open(kMannequin, nullptr));
  expect_refusal(
      tarsus_reach_solve(reach.get(), new_pose().get(), target.data(), 1, 1, &miss, &error),
      "different archives");
  expect_refusal(tarsus_pose_copy(pose.get(), new_pose().get(), &error), "different archives");

  EXPECT_TRUE(std::isnan(miss));
  expect_the_pose_of_cpp();
}

}  // namespace
}  // namespace tarsus::test
