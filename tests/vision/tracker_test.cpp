#include "tarsus/vision/tracker.hpp"

#include <gmock/gmock.h>

#include "tarsus/core/units.hpp"
#include "vision/sequences.hpp"

namespace tarsus::test {
namespace {

class Tracking : public testing::Test {
 protected:
  void learn(const Grey& image, double width = 1) {
    ASSERT_TRUE(tracker.add(Picture::learn(image.view(), width).value()));
  }

  /// Returns what was seen of the first picture.
  const Sighting& show(const std::vector<Print>& prints, const Exposure& exposure = {}) {
    EXPECT_TRUE(
        tracker.track(photograph(room, prints, exposure, frames).view(), frames / kFrameRate));
    ++frames;
    return tracker.sightings()[0];
  }

  void expect_at(std::size_t picture, const Print& print, double pixels) {
    ASSERT_TRUE(tracker.sightings()[picture].found) << "frame " << frames;
    EXPECT_LT(corner_error(tracker.sightings()[picture].corners, print.corners()), pixels)
        << "frame " << frames;
  }

  const Grey poster = collage(320, 240, 1);
  const Grey room = collage(320, 240, 2);
  PictureTracker tracker{{.max_followed = 2, .lens = kTrueLens}};
  int frames = 0;
};

TEST_F(Tracking, OneFrameGivesThePoseInMetresWhateverTheSizeAndSlant) {
  learn(poster, 0.21);
  for (const Stance& stance :
       {Stance{0.15, {200, -150}, 0.3, 0, 2}, Stance{0.5, {}, 65 * kDegree, 2, -1},
        Stance{1.5, {40, 0}, 0.4, 1, kPi}}) {
    tracker.reset();
    const Print print{&poster, stance.camera_from_picture()};
    const Transformd pose = show({print}).camera_from_picture;
    expect_at(0, print, 0.2);
    const Vec3d position = print.camera_from_picture.translation * 0.21;
    EXPECT_LT(length(pose.translation - position), 0.002 * length(position));
    EXPECT_GT(std::abs(dot(pose.rotation, print.camera_from_picture.rotation)),
              std::cos(0.25 * kDegree));
  }
}

TEST_F(Tracking, FollowsThroughBlurLightCoverAndAJolt) {
  learn(poster);
  const std::array<Exposure, 4> exposures{{{}, {0.5, {8, 0}}, {2, {-5, 6}}, {}}};
  for (const Exposure& exposure : exposures) {
    const ImagePoint offset{frames < 3 ? 15.0 * frames : -20, 0};
    const Print print{&poster, Stance{0.45, offset, 0.7, 1, 0.03 * frames}.camera_from_picture(),
                      0.3};
    EXPECT_LT(show({print}, exposure).agreement, 0.8);
    expect_at(0, print, 0.6);
  }
}

TEST_F(Tracking, ALostPictureIsStaleAtOnceAndIsFoundAgain) {
  learn(poster);
  EXPECT_EQ(tracker.sightings()[0].seconds, std::nullopt);
  const Transformd here = Stance{0.3, {-150, 0}}.camera_from_picture();
  const Sighting before = show({{&poster, here}});
  ASSERT_TRUE(before.found);

  const Grey other = collage(320, 240, 3);
  const Sighting& after = show({{&other, here}});
  EXPECT_FALSE(after.found);
  EXPECT_EQ(after.seconds, 0);
  EXPECT_EQ(after.camera_from_picture, before.camera_from_picture);

  const Print elsewhere{&poster, Stance{0.4, {150, 50}, 0.5, 0, 2}.camera_from_picture()};
  show({elsewhere});
  expect_at(0, elsewhere, 0.1);
}

TEST_F(Tracking, SeveralPicturesOfAnyProportionsAreFollowedAndLookAlikesAreToldApart) {
  Grey sibling = collage(320, 240, 3);
  std::copy_n(poster.pixels.begin(), 320 * 160, sibling.pixels.begin());
  const Grey banner = collage(500, 60, 4);
  learn(sibling);
  learn(poster);
  learn(banner);
  for (const double x : {0.0, 6.0}) {
    const Print card{&poster, Stance{0.35, {x - 120, -90}, 0.3, 1, 0.2}.camera_from_picture()};
    const Print strip{&banner, Stance{0.7, {0, 130 - x}, 0.4, 0, -0.1}.camera_from_picture()};
    EXPECT_FALSE(show({card, strip}).found);
    expect_at(1, card, 0.1);
    expect_at(2, strip, 0.2);
  }
}

TEST_F(Tracking, PicturesTakeTurnsToBeSoughtButALookAlikeDoesNotWinByComingFirst) {
  tracker = PictureTracker({.max_sought = 1});
  Grey sibling = collage(320, 240, 3);
  std::copy_n(poster.pixels.begin(), 320 * 160, sibling.pixels.begin());
  for (const Grey& image : {collage(100, 100, 4), sibling, poster}) learn(image);
  const Print print{&poster, Stance{}.camera_from_picture()};
  show({print});
  EXPECT_TRUE(std::ranges::none_of(tracker.sightings(), &Sighting::found));
  show({print});
  EXPECT_FALSE(tracker.sightings()[1].found);
  expect_at(2, print, 0.1);
}

TEST_F(Tracking, FramesOfAnySizeAndStrideAreTakenAndBadOnesChangeNothing) {
  learn(poster);
  for (const auto& [width, height] : {std::pair{1, 1}, {7, 240}, {320, 3}, {33, 35}}) {
    EXPECT_TRUE(tracker.track({room.pixels, width, height}, 0));
    EXPECT_FALSE(tracker.sightings()[0].found);
  }
  const ImageView part{std::span(poster.pixels).subspan(320 * 20 + 10), 301, 203,
                       PixelFormat::kGrey, 320};
  ASSERT_TRUE(tracker.track(part, 1));
  EXPECT_FALSE(tracker.track({room.pixels, 320, 241}, 2));
  EXPECT_FALSE(tracker.track(room.view(), std::nan("")));
  ASSERT_TRUE(tracker.sightings()[0].found);
  EXPECT_LT(corner_error(tracker.sightings()[0].corners,
                         {{{-10, -20}, {310, -20}, {310, 220}, {-10, 220}}}),
            0.02);
}

TEST_F(Tracking, TheHundredAndFirstPictureIsRefused) {
  const Picture picture = Picture::learn(poster.view()).value();
  for (std::size_t i = 0; i < 100; ++i) ASSERT_EQ(tracker.add(picture), i);
  EXPECT_EQ(tracker.add(picture).error().code(), ErrorCode::kLimit);
}

}  // namespace
}  // namespace tarsus::test
