// Skeleton, Pose and JointMask.

#include <limits>

#include "anim/fixtures.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

TEST(Skeleton, KeepsItsJointsInTheOrderGiven) {
  Random random;
  const std::vector<Joint> joints = joints_of(shuffled(tree(50, random), random), random);
  const Skeleton skeleton = Skeleton::create(joints).value();
  ASSERT_EQ(skeleton.joint_count(), 50U);
  for (std::size_t i = 0; i < joints.size(); ++i) {
    EXPECT_EQ(skeleton.joints()[i].name, joints[i].name);
    EXPECT_EQ(skeleton.joints()[i].parent, joints[i].parent);
    EXPECT_TRUE(skeleton.joints()[i].rest == joints[i].rest);
    EXPECT_EQ(skeleton.find_joint(joints[i].name), i);
  }
}

TEST(Skeleton, FindsTheFirstJointOfExactlyThatName) {
  const std::vector<Joint> joints{{"hips", 2}, {"arm", 0}, {"arm", -1}};
  const Skeleton skeleton = Skeleton::create(joints).value();
  EXPECT_EQ(skeleton.find_joint("arm"), 1U);
  for (const char* other : {"Arm", "ar", "arms", ""}) EXPECT_FALSE(skeleton.find_joint(other));
}

TEST(Skeleton, HasFromNoJointsToTheLimit) {
  Random random;
  EXPECT_EQ(Pose(Skeleton::create({}).value()).joint_count(), 0U);
  EXPECT_EQ(skeleton_of(shuffled(chain(8192), random), random).joint_count(), 8192U);
  EXPECT_EQ(error_of(Skeleton::create(joints_of(fan(8193), random))).code(), ErrorCode::kLimit);
}

TEST(Skeleton, NamesTheJointThatIsWrong) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float infinity = std::numeric_limits<float>::infinity();
  for (const Joint& wrong : std::vector<Joint>{{"tail", 2},
                                               {"tail", -2},
                                               {"tail", 1},
                                               {"tail", 0, {.translation = {0, nan, 0}}},
                                               {"tail", 0, {.scale = {1, 1, infinity}}},
                                               {"tail", 0, {.rotation = {0, 0, nan, 1}}},
                                               {"tail", 0, {.rotation = {0, 0, 0, 0}}},
                                               {"tail", 0, {.rotation = {0, 0, 0, 1.1F}}}}) {
    const std::vector<Joint> joints{{"root"}, wrong};
    EXPECT_THAT(error_of(Skeleton::create(joints)).message(), HasSubstr("tail"));
  }
}

TEST(Skeleton, RefusesACycleBesideAGoodTree) {
  const std::vector<Joint> joints{{"root"}, {"ring_a", 2}, {"ring_b", 3}, {"ring_c", 1}};
  EXPECT_THAT(error_of(Skeleton::create(joints)).message(), HasSubstr("ring_"));
}

TEST(Pose, StartsAtRestAndSettingAJointChangesNoOther) {
  Random random;
  for (const int size : kRigSizes) {
    const Skeleton skeleton = skeleton_of(shuffled(tree(size, random), random), random);
    std::vector<Transform> expected;
    for (const Joint& joint : skeleton.joints()) expected.push_back(joint.rest);
    Pose pose(skeleton);
    for (int joint = 0; joint < size; ++joint) {
      ASSERT_EQ(bits_of(pose), bits_of(expected));
      expected[joint] = cast<float>(random.transform());
      pose.set(joint, expected[joint]);
    }
    ASSERT_EQ(bits_of(pose), bits_of(expected));
  }
}

TEST(Pose, ACopyIsIndependentAndOutlivesTheSkeleton) {
  Random random;
  std::optional<Pose> original(skeleton_of(chain(9), random));
  const Bits before = bits_of(*original);
  const Pose copy = *original;
  original->set(8, {});
  original.reset();
  EXPECT_EQ(bits_of(copy), before);
}

bool descends_from(const Parents& parents, int joint, int ancestor) {
  while (joint >= 0 && joint != ancestor) joint = parents[joint];
  return joint == ancestor;
}

TEST(JointMask, IsTheSetThatItsEditsDescribe) {
  Random random;
  for (const int size : kRigSizes) {
    Parents parents = tree(size, random);
    parents[size / 2] = -1;
    parents = shuffled(parents, random);
    JointMask mask(skeleton_of(parents, random));
    std::vector<bool> expected(size);
    for (int edit = 0; edit < 60; ++edit) {
      for (int i = 0; i < size; ++i) ASSERT_EQ(mask.contains(i), expected[i]) << size << ' ' << i;
      const int joint = static_cast<int>(random.bits() % size);
      const bool included = edit % 3 != 2;
      if (edit % 2 == 0) {
        mask.set(joint, included);
        expected[joint] = included;
        continue;
      }
      mask.set_subtree(joint, included);
      for (int i = 0; i < size; ++i) {
        if (descends_from(parents, i, joint)) expected[i] = included;
      }
    }
  }
}

}  // namespace
}  // namespace tarsus::test
