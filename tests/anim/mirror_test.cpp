#include "tarsus/anim/mirror.hpp"

#include "anim/bodies.hpp"
#include "anim/fixtures.hpp"

namespace tarsus::test {
namespace {

Skeleton two_sided(int limbs, Vec3d normal, Vec3d point, Random& random) {
  return archive_of(two_sided_rig(limbs, normal, point, random)).skeleton();
}

/// A fan whose joints lie on alternate sides.
Skeleton fan_named(const std::vector<std::string>& names) {
  std::vector<Joint> joints{{"root"}};
  for (const std::string& name : names) {
    joints.push_back({name, 0, {.translation = {joints.size() % 2 == 0 ? 1.0F : -1.0F, 0, 0}}});
  }
  return Skeleton::create(joints).value();
}

/// Reflecting a point on one side, then skinning it, is skinning its twin and then reflecting.
void expect_reflection(const Pose& pose, const Mirror& sides, Vec3d normal, Vec3d point,
                       Random& random) {
  const Skeleton& skeleton = pose.skeleton();
  Pose mirrored(skeleton);
  mirror(sides, pose, mirrored);
  const Skin skin = Skin::from_rest_pose(skeleton);
  const std::vector<Mat4> before = palette_of(skin, model_of(skeleton, pose));
  const std::vector<Mat4> after = palette_of(skin, model_of(skeleton, mirrored));
  const auto image = [&](Vec3d p) { return p - normal * (2 * dot(p - point, normal)); };
  for (std::size_t joint = 0; joint < before.size(); ++joint) {
    const Vec3d vertex = random.vector();
    const Vec3d expected =
        image(transform_point(cast<double>(before[sides.partner(joint)]), image(vertex)));
    ASSERT_LE(length(transform_point(cast<double>(after[joint]), vertex) - expected), 1e-4)
        << skeleton.joints()[joint].name;
  }
}

TEST(Mirror, ReflectsTheSkinnedCharacterWhateverThePlaneAndTheBonesAxes) {
  Random random;
  for (const int limbs : {1, 2, 5, 10}) {
    const Vec3d normal = limbs == 2 ? Vec3d{0, 0, 1} : random.direction();
    const Vec3d point = random.vector();
    const Skeleton skeleton = two_sided(limbs, normal, point, random);
    const Mirror sides = Mirror::create(skeleton).value();
    EXPECT_NEAR(std::abs(dot(cast<double>(sides.normal()), normal)), 1, 1e-6);
    EXPECT_NEAR(sides.offset(), dot(cast<double>(sides.normal()), point), 1e-5);
    EXPECT_LE(sides.asymmetry(), 1e-5);
    Pose pose(skeleton);
    for (std::size_t i = 0; i < pose.joint_count(); ++i) {
      pose.set(i, cast<float>(Transformd{random.vector(), random.rotation(),
                                         Vec3d{1, 1, 1} * random.between(0.9, 1.1)}));
    }
    expect_reflection(pose, sides, normal, point, random);

    const Pose original = pose;
    mirror(sides, pose, pose);
    mirror(sides, pose, pose);
    EXPECT_TRUE(is_pose(pose, original));
  }
}

TEST(Mirror, CarriesUnevenScaleAcrossSwappedAxesAndASideMadeByNegativeScale) {
  const Quat quarter = Quat::from_axis_angle({0, 0, 1}, kPi / 2);
  const std::vector<Joint> joints{{"hips"},
                                  {"LeftLeg", 0, {{1, 0, 0}, {}, {2, 2, 2}}},
                                  {"LeftFoot", 1, {{0, -1, 0}}},
                                  {"RightLeg", 0, {{-1, 0, 0}, quarter, {-2, 2, 2}}},
                                  {"RightFoot", 3, {{1, 0, 0}}}};
  Random random;
  const Skeleton skeleton = Skeleton::create(joints).value();
  expect_reflection(random_pose(skeleton, random), Mirror::create(skeleton).value(), {1, 0, 0}, {},
                    random);
}

TEST(Mirror, ASymmetricPoseStandsInForARestPoseThatIsNot) {
  Random random;
  const Skeleton even = two_sided(2, {1, 0, 0}, {}, random);
  std::vector<Joint> joints(even.joints().begin(), even.joints().end());
  joints[1].rest.rotation = cast<float>(random.rotation());
  const Skeleton bent = Skeleton::create(joints).value();
  EXPECT_GT(Mirror::create(bent)->asymmetry(), 0.1);

  const Pose symmetric(even);
  const Mirror sides = Mirror::create(bent, {.symmetric_pose = &symmetric}).value();
  expect_reflection(Pose(even), sides, {1, 0, 0}, {}, random);
  EXPECT_LE(sides.asymmetry(), 1e-5);
}

TEST(Mirror, PairsTheNamesThatRigsUse) {
  const std::vector<std::string> names{"mixamorig:LeftArm",
                                       "mixamorig:RightArm",
                                       "hand.l",
                                       "hand.r",
                                       "LHipJoint",
                                       "RHipJoint",
                                       "lShldr",
                                       "rShldr",
                                       "FL_hip",
                                       "FR_hip",
                                       "LEFT_EAR",
                                       "RIGHT_EAR",
                                       "b_LeftLeg01_015",
                                       "b_RightLeg01_019",
                                       "left/left_toe",
                                       "right/right_toe",
                                       "Lower_L",
                                       "Lower_R"};
  const Mirror sides = Mirror::create(fan_named(names)).value();
  for (std::size_t i = 0; i < names.size(); ++i)
    EXPECT_EQ(sides.partner(i + 1), (i ^ 1) + 1) << names[i];
  EXPECT_EQ(sides.partner(0), 0U);
}

TEST(Mirror, JointsOfOneNamePairInOrderAndOneTooManyStaysAlone) {
  const Mirror sides =
      Mirror::create(fan_named({"toe.L", "toe.R", "toe.L", "toe.R", "toe.L"})).value();
  const std::vector<std::size_t> expected{0, 2, 1, 4, 3, 5};
  for (std::size_t joint = 0; joint < expected.size(); ++joint)
    EXPECT_EQ(sides.partner(joint), expected[joint]);
}

TEST(Mirror, GivenPairsComeFirstAndFaultsAreNamed) {
  const Skeleton skeleton = fan_named({"port", "starboard", "sword.L", "sword.R"});
  const Mirror sides =
      Mirror::create(skeleton, {.pairs = {{"port", "starboard"}, {"sword.L", "sword.L"}}}).value();
  EXPECT_EQ(sides.partner(1), 2U);
  EXPECT_EQ(sides.partner(4), 4U);

  const auto message = [&](const MirrorOptions& options) {
    return error_of(Mirror::create(skeleton, options)).message();
  };
  EXPECT_THAT(message({.pairs = {{"port", "aft"}}}), testing::HasSubstr("'aft' is not a joint"));
  EXPECT_THAT(message({.pairs = {{"port", "root"}, {"port", "starboard"}}}),
              testing::HasSubstr("'port' is in another pair"));
  EXPECT_THAT(message({.pair_by_name = false}), testing::HasSubstr("cannot find the plane"));
  EXPECT_THAT(message({.normal = Vec3{}}), testing::HasSubstr("no direction"));
  EXPECT_EQ(Mirror::create(skeleton, {.pair_by_name = false, .normal = Vec3{0, 0, 2}})->normal(),
            (Vec3{0, 0, 1}));
}

}  // namespace
}  // namespace tarsus::test
