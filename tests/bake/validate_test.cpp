#include <functional>

#include "scenes.hpp"
#include "tarsus/core/names.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// What validate() says of a sound scene after `damage`.
std::string complaint(const std::function<void(Scene&)>& damage) {
  Scene scene{.joints = {{"hip"}, {"knee", 0}}, .skins = {{"body", {1}, {Mat4d{}}}}};
  scene.clips = {clip_with_keys({0, 1})};
  scene.clips[0].joints = {{}, {.rotation = curve({0, 1}, {0, 0, 0, 1, 0, 1, 0, 0})}};
  damage(scene);
  return message_of(validate(scene));
}

std::string complaint_about(const Curve& rotation) {
  return complaint([&](Scene& scene) { scene.clips[0].joints[1].rotation = rotation; });
}

TEST(Validate, ASoundScenePasses) {
  EXPECT_EQ(complaint([](Scene&) {}), "(no error)");
}

TEST(Validate, ABrokenRigIsNamed) {
  EXPECT_THAT(complaint([](Scene& s) { s.joints[0].parent = 1; }), HasSubstr("its own ancestor"));
  EXPECT_THAT(complaint([](Scene& s) { s.joints[1].parent = 1; }), HasSubstr("'knee' is its own"));
  EXPECT_THAT(complaint([](Scene& s) { s.joints[1].parent = 2; }), HasSubstr("'knee': its parent"));
  EXPECT_THAT(complaint([](Scene& s) { s.joints[0].rest.scale.y = NAN; }), HasSubstr("NaN"));
  EXPECT_THAT(complaint([](Scene& s) { s.joints[0].rest.rotation.w = 0; }), HasSubstr("zero"));
  EXPECT_THAT(complaint([](Scene& s) { s.joints.resize(8193); }), HasSubstr("limit is 8192"));
  EXPECT_THAT(complaint([](Scene& s) { s.skins[0].joints = {2}; }), HasSubstr("no joint 2"));
  EXPECT_THAT(complaint([](Scene& s) { s.skins[0].joints = {}; }), HasSubstr("1 inverse bind"));
}

TEST(Validate, ABrokenCurveIsNamedWithItsClipAndJoint) {
  EXPECT_EQ(complaint_about(curve({0, 1}, {0, 0, 0, 1, 0, 0, 0, 0})),
            "clip 'clip': rotation of 'knee': key 1 is a zero quaternion");
  const std::vector<double> two = {0, 0, 0, 1, 0, 0, 0, 1};
  EXPECT_THAT(complaint_about(curve({1, 1}, two)), HasSubstr("not after the key before"));
  EXPECT_THAT(complaint_about(curve({-1, 1}, two)), HasSubstr("before the clip starts"));
  EXPECT_THAT(complaint_about(curve({0, 2}, two)), HasSubstr("after the clip ends"));
  EXPECT_THAT(complaint_about(curve({0, NAN}, two)), HasSubstr("no time"));
  EXPECT_THAT(complaint_about(curve({0}, two)), HasSubstr("need 4 numbers, not 8"));
  EXPECT_THAT(complaint_about(curve({0}, {0, 0, 1e300, 1})), HasSubstr("too large"));
  EXPECT_THAT(complaint_about({}), HasSubstr("no keys"));
}

TEST(Validate, ABrokenClipIsNamed) {
  EXPECT_THAT(complaint([](Scene& s) { s.clips[0].joints.pop_back(); }), HasSubstr("rig has 2"));
  EXPECT_THAT(complaint([](Scene& s) { s.clips[0].frame_interval = 0; }), HasSubstr("0 s apart"));
  EXPECT_THAT(complaint([](Scene& s) { s.clips[0].tracks[0].curve.values[1] = INFINITY; }),
              HasSubstr("track 'track': key 1"));
}

TEST(Names, OnlyWholeWordsChangeSides) {
  for (const auto& [left, right] :
       std::vector<std::array<std::string, 2>>{{"eyeLookInLeft", "eyeLookInRight"},
                                               {"Fcl_EYE_Close_L", "Fcl_EYE_Close_R"},
                                               {"LFootDown", "RFootDown"},
                                               {"footL2", "footR2"},
                                               {"Face.left brow", "Face.right brow"},
                                               {"LEFT_STEP", "RIGHT_STEP"},
                                               {"cleft_ROLL_Lip", "cleft_ROLL_Lip"},
                                               {"", ""}}) {
    EXPECT_EQ(detail::name_on_other_side(left), right);
    EXPECT_EQ(detail::name_on_other_side(right), left);
  }
}

TEST(UniqueNames, ARepeatNeverTakesANameThatWasGiven) {
  const std::vector<std::string> names = {"walk", "walk", "walk_2", "run", "walk"};
  EXPECT_THAT(unique_names(names),
              testing::ElementsAre("walk", "walk_3", "walk_2", "run", "walk_4"));
}

}  // namespace
}  // namespace tarsus::test
