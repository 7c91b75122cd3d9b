#include <gmock/gmock.h>

#include <functional>

#include "tarsus/vision/tracker.hpp"
#include "vision/scene.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

Grey painted(const std::function<int(int, int)>& grey_at) {
  Grey image{240, 180, {}};
  for (int i = 0; i < 240 * 180; ++i)
    image.pixels.push_back(static_cast<std::uint8_t>(grey_at(i % 240, i / 240)));
  return image;
}

/// The warning or the error.
std::string complaint(const ImageView& image, double width = 1) {
  const auto picture = Picture::learn(image, width);
  return picture ? picture->warning() : "error: " + picture.error().message();
}

TEST(Picture, AWarningNamesWhatIsWrong) {
  const Grey busy = collage(240, 180, 1);
  const auto at = [&](int x, int y) -> int { return busy.pixels[y * 240 + x]; };
  const auto of = [](const std::function<int(int, int)>& grey_at) {
    return complaint(painted(grey_at).view());
  };
  EXPECT_EQ(of(at), "");
  EXPECT_THAT(of([&](int x, int y) { return 100 + at(x, y) / 6; }), HasSubstr("is faint"));
  EXPECT_THAT(of([](int x, int y) { return x > 100 && y > 80 ? 20 : 220; }),
              HasSubstr("too little texture: 1 clear"));
  EXPECT_THAT(of([&](int x, int y) { return x < 118 && y < 116 ? at(2 * x, y * 3 / 2) : 128; }),
              HasSubstr("lies in only 33%"));
  EXPECT_THAT(of([&](int x, int y) { return at(x % 48, y % 40); }), HasSubstr("repeats itself"));
  EXPECT_THAT(of([](int x, int) { return x; }), HasSubstr("error: there is nothing to track"));
}

TEST(Picture, OneTooLongForAFrameGetsAWarning) {
  EXPECT_THAT(complaint(collage(4000, 200, 1).view()), HasSubstr("20 times as long"));
}

TEST(Picture, ALabelsMeshIsTheClosedBodyAndAnImpossibleOneIsRefused) {
  const Grey image = collage(200, 100, 1);
  const auto learn = [&](Wrapping wrapping) { return Picture::learn(image.view(), 0.2, wrapping); };
  const auto [positions, indices] = learn({0.12, 0.08})->mesh();
  double volume = 0;
  for (std::size_t i = 0; i < indices.size(); i += 3)
    volume +=
        dot(positions[indices[i]], cross(positions[indices[i + 1]], positions[indices[i + 2]])) / 6;
  const double height = std::sqrt(0.1 * 0.1 - 0.02 * 0.02);
  EXPECT_NEAR(volume / (kPi * height / 3 * (0.06 * 0.06 + 0.06 * 0.04 + 0.04 * 0.04)), 1, 0.005);
  EXPECT_LT(length(positions[0] - Vec3d{0, height / 2, 0.06}), 1e-9);
  EXPECT_THAT(learn({0.03}).error().message(), HasSubstr("763 degrees round"));
  EXPECT_THAT(learn({0.3, 0.05}).error().message(), HasSubstr("differ by more"));
  EXPECT_THAT(learn({std::nan("")}).error().message(), HasSubstr("more than 0"));
}

TEST(Picture, SavedBytesHoldAllOfItAndDamagedOnesAreRefused) {
  const Picture learnt =
      Picture::learn(collage(64, 48, 1).view(), 0.2, Wrapping{0.12, 0.08}).value();
  const std::vector<std::byte> bytes = learnt.save();
  const Picture loaded = Picture::load(bytes).value();
  EXPECT_EQ(loaded.save(), bytes);
  EXPECT_EQ(loaded.warning(), learnt.warning());
  EXPECT_DOUBLE_EQ(loaded.height(), 0.15);
  EXPECT_DOUBLE_EQ(*loaded.wrapping()->bottom_diameter, 0.08);
  for (std::size_t at = 0; at < bytes.size(); at += at < 100 ? 1 : 4001) {
    std::vector<std::byte> damaged = bytes;
    damaged[at] ^= std::byte{0x41};
    EXPECT_FALSE(Picture::load(damaged)) << at;
    EXPECT_FALSE(Picture::load(std::span(bytes).first(at))) << at;
  }
}

TEST(Picture, BadImagesAreRefusedWithTheReason) {
  const Grey image = collage(64, 64, 1);
  EXPECT_THAT(complaint({image.pixels, 128, 31}),
              HasSubstr("128 x 31 pixels, and needs at least 32"));
  EXPECT_THAT(complaint({image.pixels, 64, 65}), HasSubstr("does not fit in 4096 bytes"));
  EXPECT_THAT(complaint({image.pixels, 64, 64, PixelFormat::kRgba}), HasSubstr("does not fit"));
  EXPECT_THAT(complaint({image.pixels, 64, 32, PixelFormat::kGrey, 63}), HasSubstr("does not fit"));
  EXPECT_THAT(complaint({image.pixels, -1, 64}), HasSubstr("is empty"));
  EXPECT_THAT(complaint({image.pixels, 20000, 1}), HasSubstr("past the limit"));
  EXPECT_THAT(complaint(image.view(), 0), HasSubstr("width must be more than 0"));
}

TEST(Picture, WhatIsTransparentMayBeAnythingInTheFrame) {
  const Grey drawn = collage(240, 180, 1);
  Grey cut = collage(240, 180, 2);
  std::vector<std::uint8_t> rgba;
  for (int i = 0; i < 240 * 180; ++i) {
    const int row = i / 240;
    const bool in_disc = std::hypot(i % 240 - 120, row - 90) < 85;
    if (in_disc) cut.pixels[i] = drawn.pixels[i];
    rgba.insert(rgba.end(), 3, drawn.pixels[i]);
    rgba.push_back(in_disc ? 255 : 0);
  }
  PictureTracker tracker;
  ASSERT_TRUE(tracker.add(Picture::learn({rgba, 240, 180, PixelFormat::kRgba}).value()));
  const Print print{&cut, Stance{0.5, {}, 0.5, 1, 2}.camera_from_picture()};
  ASSERT_TRUE(tracker.track(photograph(collage(240, 180, 3), {&print, 1}, {}, 1).view(), 0));
  EXPECT_GT(tracker.sightings()[0].agreement, 0.9);
  EXPECT_LT(corner_error(tracker.sightings()[0].corners, print.corners()), 0.2);
}

}  // namespace
}  // namespace tarsus::test
