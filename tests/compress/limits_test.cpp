// The smallest and the largest scenes.

#include <cmath>

#include "anim/bits.hpp"
#include "compress/efforts.hpp"

namespace tarsus::test {
namespace {

TARSUS_SUITE_AT_EACH_EFFORT(Limits);

TEST_P(Limits, AClipOfOneFrameIsThatPoseAtAnyTime) {
  const Judge judge = checked(figure(12, 1));
  EXPECT_EQ(judge.clip().frame_count(), 1U);
  EXPECT_EQ(judge.clip().duration(), 0);
  for (const double time : {-1.0, 0.5, 1e9}) EXPECT_LE(judge.errors_at(time).metres(), 1e-4);
}

TEST_P(Limits, AClipWithoutMotionCostsSixteenBytesForEach64Frames) {
  Scene scene = rig(tree(30, random), random);
  add_clip(scene, "none", 100);
  add_sway(scene, "keys", evenly(3001), random, {.radians = 0, .metres = 0});
  add_sway(scene, "pose", evenly(2), random, {.radians = 0, .metres = 0});
  const Judge judge = checked(scene);
  for (const Clip& clip : judge.archive().clips()) {
    EXPECT_LE(clip.size_bytes(), judge.clip(2).size_bytes() + 16 * (3001 / 64)) << clip.name();
    EXPECT_EQ(bits_at(judge.archive(), clip, 0), bits_at(judge.archive(), clip, 61.234));
  }
}

TEST_P(Limits, ASceneMayHaveNoClipsOrNothingAtAll) {
  checked(rig(chain(3), random));
  checked(Scene{});
  Scene empty;
  add_clip(empty, "nothing", 1);
  checked(empty);
}

TEST_P(Limits, TracksNeedNoJointsAndMayBeMany) {
  for (const int count : {1, 64, 641, 1500}) {
    SCOPED_TRACE(count);
    Scene scene;
    SourceClip& clip = add_clip(scene, "face", 1);
    for (int i = 0; i < count; ++i) {
      const auto value = [&](double t) { return i % 5 == 4 ? i : std::sin(i + (1 + i % 7) * t); };
      clip.tracks.push_back({"morph_" + std::to_string(i), numbers(evenly(31), value)});
    }
    const Judge judge = checked(scene);
    for (int i = 0; i < count; ++i) ASSERT_EQ(judge.clip().track_name(i), clip.tracks[i].name);
  }
}

TEST_P(Limits, TheMostJointsWorkAsAChain) {
  Scene scene = rig(chain(kMaxJoints), random, 0.002);
  add_sway(scene, "sway", evenly(4), random);
  checked(scene, {.error = 1e-3});
}

TEST_P(Limits, TheMostJointsWorkAsAFan) {
  Scene scene = rig(fan(kMaxJoints), random);
  add_sway(scene, "sway", evenly(4), random);
  checked(scene);
}

TEST_P(Limits, ALongChainHoldsTheBoundAtItsTip) {
  Scene scene = rig(chain(300), random);
  for (SourceJoint& joint : scene.joints) joint.rest = {.translation = {0.03, 0, 0}};
  add_sway(scene, "rope", evenly(20), random, {.radians = 0.05});
  checked(scene);
}

TEST_P(Limits, AnHourIsAsExactAtItsEndAsAtItsStart) {
  constexpr std::size_t kFrames = 3600 * 30 + 1;
  const Judge judge = checked(figure(2, kFrames));
  ASSERT_EQ(judge.clip().frame_count(), kFrames);
  EXPECT_NEAR(judge.clip().frame_time(kFrames - 2), 3600 - 1.0 / 30, 1e-9);
  EXPECT_LE(judge.errors_between(0.37, 0, kFrames - 300).metres(), 1e-3);
}

TEST(Limit, OneJointTooManyIsRefusedWithBothNumbers) {
  Random random;
  const Result<Compressed> result = compress(rig(fan(8193), random));
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().code(), ErrorCode::kLimit);
  EXPECT_THAT(result.error().message(), testing::ContainsRegex("8,?193.*8,?192"));
}

}  // namespace
}  // namespace tarsus::test
