#include "tarsus/scene/frames.hpp"

#include "scenes.hpp"

namespace tarsus::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

std::vector<double> float_keys(int count, double rate) {
  std::vector<double> times(count);
  for (int i = 0; i < count; ++i) times[i] = static_cast<float>(i / rate);
  return times;
}

TEST(Frames, KeysOnAUsualRateGetThatRate) {
  for (const double rate : {24, 25, 30, 50, 60, 120}) {
    const Frames frames = frames_of(clip_with_keys(float_keys(50, rate))).value();
    EXPECT_EQ(frames.times.size(), 50U);
    EXPECT_NEAR(frames.interval.value(), 1 / rate, 1e-8);
  }
}

TEST(Frames, TheLowestRateThatFitsWins) {
  EXPECT_EQ(frames_of(clip_with_keys({0, 1}))->times.size(), 25U);
  EXPECT_EQ(frames_of(clip_with_keys({0, 0.2, 1}))->times.size(), 26U);
  EXPECT_EQ(frames_of(clip_with_keys({0, 1.0 / 24, 1.0 / 30 * 2, 1}))->times.size(), 121U);
}

TEST(Frames, AnHourOfFloatTimesStillLiesOnItsGrid) {
  const SourceClip clip = clip_with_keys(float_keys(432'002, 120));
  const Frames frames = frames_of(clip).value();
  ASSERT_EQ(frames.times.size(), 432'002U);
  EXPECT_DOUBLE_EQ(frames.times.back(), clip.duration);
  for (std::size_t i = 0; i < frames.times.size(); ++i) {
    ASSERT_EQ(frames.times[i], static_cast<double>(i) * frames.interval.value());
  }
}

TEST(Frames, NoStepOfALongClipShowsAFrameLate) {
  const std::vector<double> keys = float_keys(30'000, 30);
  const SourceClip clip = clip_with_keys(keys, Interpolation::kStep);
  const Frames frames = frames_of(clip).value();
  ASSERT_EQ(frames.times.size(), keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    ASSERT_EQ(evaluate(clip.tracks[0], frames.times[i]), keys[i]);
  }
}

TEST(Frames, KeysOnNoGridJoinAThirtyHertzOne) {
  const Frames frames = frames_of(clip_with_keys({0.011, 0.066668, 0.123})).value();
  EXPECT_THAT(frames.times, ElementsAre(0, 0.011, 1.0 / 30, 0.066668, 3.0 / 30, 0.123));
  EXPECT_FALSE(frames.interval);
}

TEST(Frames, AFormatsOwnFramesAreKept) {
  SourceClip clip = clip_with_keys({0, 0.07, 2 * 0.07, 3 * 0.07});
  clip.frame_interval = 0.07;
  EXPECT_EQ(frames_of(clip)->times, *clip.tracks[0].curve.times);
  EXPECT_EQ(frames_of(clip)->interval, 0.07);
}

TEST(Frames, AGivenRateStillEndsAtTheDuration) {
  const Frames frames = frames_of(clip_with_keys({0, 0.25}), 10).value();
  EXPECT_THAT(frames.times, Pointwise(DoubleNear(1e-15), {0.0, 0.1, 0.2, 0.25}));
  EXPECT_FALSE(frames.interval);
}

TEST(Frames, APoseHasOneFrame) {
  EXPECT_THAT(frames_of(clip_with_keys({0}))->times, ElementsAre(0));
  EXPECT_THAT(frames_of(SourceClip{})->times, ElementsAre(0));
}

TEST(Frames, AbsurdRequestsAreRefused) {
  EXPECT_THAT(message_of(frames_of(clip_with_keys({0, 1e30}))), HasSubstr("4194304 frames"));
  EXPECT_EQ(frames_of(clip_with_keys({0, 0.0123, 1e9})).error().code(), ErrorCode::kLimit);
  for (const double rate : {0.0, -1.0, 1e9, std::nan("")}) {
    EXPECT_EQ(frames_of(clip_with_keys({0, 1}), rate).error().code(), ErrorCode::kInvalidArgument);
  }
}

TEST(LeadIn, TrimmingStartsTheClipAtItsFirstMotion) {
  SourceClip clip = clip_with_keys({0.5, 1, 2});
  clip.tracks.push_back({"later", curve({1, 2}, {3, 4})});
  clip.tracks.push_back({"constant", curve({0}, {7})});
  EXPECT_EQ(lead_in(clip), 0.5);

  trim_lead_in(clip);
  EXPECT_EQ(lead_in(clip), 0);
  EXPECT_EQ(clip.duration, 1.5);
  EXPECT_THAT(*clip.tracks[0].curve.times, ElementsAre(0, 0.5, 1.5));
  EXPECT_THAT(*clip.tracks[1].curve.times, ElementsAre(0.5, 1.5));
  EXPECT_THAT(*clip.tracks[2].curve.times, ElementsAre(0));
}

TEST(LeadIn, ALatePoseTrimsToOneFrame) {
  SourceClip clip = clip_with_keys({1.0 / 24});
  trim_lead_in(clip);
  EXPECT_EQ(clip.duration, 0);
}

}  // namespace
}  // namespace tarsus::test
