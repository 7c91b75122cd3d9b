#include "tarsus/vision/tracker.hpp"

#include <gmock/gmock.h>

#include "tarsus/core/file.hpp"
#include "tarsus/core/rigid_filter.hpp"
#include "tarsus/core/units.hpp"
#include "vision/products.hpp"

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

TEST_F(Tracking, OneOfManyIsFoundAtOnceThoughOthersAreAddedBetweenFrames) {
  tracker = PictureTracker({.max_sought = 1});
  for (std::uint32_t seed = 10; seed < 22; ++seed) {
    const Grey added = collage(240, 180, seed);
    learn(added);
    const Print print{&added, Stance{0.4, {}, 0.4, 1, 1.0 * seed}.camera_from_picture()};
    show({print});
    expect_at(seed - 10, print, 0.1);
  }
}

TEST_F(Tracking, ACardIsUnsureUntilItsMarksShowAndIsRenamedWhenItIsSwapped) {
  const std::vector<Grey> cards = deck(poster);
  // The first two share one mark, and the last two the other.
  for (const std::size_t card : {13, 0, 1}) learn(cards[card]);
  const Transformd pose = Stance{0.5, {}, 0.4, 1, 0.2}.camera_from_picture();
  for (int frame = 0; frame < 3; ++frame) {
    EXPECT_TRUE(show({{&cards[1], pose, 0.27}}).unsure);
    EXPECT_TRUE(std::ranges::none_of(tracker.sightings(), &Sighting::found));
  }
  ASSERT_EQ(tracker.prints().size(), 1);
  EXPECT_THAT(tracker.prints()[0].candidates, testing::ElementsAre(0, 1, 2));
  EXPECT_LT(corner_error(tracker.prints()[0].corners, Print{&poster, pose}.corners()), 0.1);

  for (const auto& [card, picture] : {std::pair{1, 2}, {0, 1}, {13, 0}}) {
    const Print print{&cards[card], pose};
    show({print});
    expect_at(picture, print, 0.1);
    // Covering it again changes nothing.
    show({{&cards[card], pose, 0.27}});
    expect_at(picture, print, 0.1);
    EXPECT_EQ(std::ranges::count_if(tracker.sightings(), &Sighting::found), 1);
  }
}

TEST_F(Tracking, AnUnsureCardGivesWayToOneThatCanBeNamed) {
  tracker = PictureTracker({.max_followed = 1});
  const std::vector<Grey> cards = deck(poster);
  for (const std::size_t card : {0, 14}) learn(cards[card]);
  const Print covered{&cards[0], Stance{0.4, {-150, 0}, 0.3}.camera_from_picture(), 0.27};
  const Print plain{&cards[14], Stance{0.4, {150, 0}, 0.3}.camera_from_picture()};
  EXPECT_TRUE(show({covered}).unsure);
  show({covered, plain});
  expect_at(1, plain, 0.1);
  EXPECT_EQ(tracker.prints().size(), 1);
}

TEST_F(Tracking, APlainCoverOfAnyGreyNamesNoCard) {
  const auto with_corner = [&](auto grey_of) {
    Grey card = poster;
    for (int i = 320 * 156; i < 320 * 240; ++i) {
      if (i % 320 < 110) card.pixels[i] = static_cast<std::uint8_t>(grey_of(i));
    }
    return card;
  };
  learn(poster);
  learn(with_corner([&](int i) { return room.pixels[i]; }));
  for (int grey = 30; grey < 240; grey += 20) {
    const Grey covered = with_corner([&](int) { return grey; });
    tracker.reset();
    for (int frame = 0; frame < 3; ++frame)
      EXPECT_TRUE(show({{&covered, Stance{0.6, {}, 0.3}.camera_from_picture()}}).unsure) << grey;
  }
}

TEST_F(Tracking, LookAlikesAreToldApartOutOfRegisterInOtherLightAndUpsideDown) {
  const std::vector<Grey> cards = deck(poster);
  for (const bool is_turned : {false, true}) {
    Grey scan{400, 300, {}};
    for (int i = 0; i < 400 * 300; ++i) {
      const int row = i / 400;
      const double grey = grey_at(cards[14], 3 + 0.79 * (i % 400) + 0.01 * row, 2 + 0.79 * row);
      scan.pixels.push_back(static_cast<std::uint8_t>(30 + 0.8 * grey));
    }
    if (is_turned) std::ranges::reverse(scan.pixels);
    tracker = PictureTracker({.lens = kTrueLens});
    learn(cards[0]);
    learn(scan);
    const Transformd pose = Stance{0.5, {}, 0.4, 1, 0.2}.camera_from_picture();
    EXPECT_TRUE(show({{&cards[14], pose, 0.27}}).unsure) << is_turned;
    EXPECT_FALSE(show({{&cards[14], pose}}).found);
    EXPECT_TRUE(tracker.sightings()[1].found);
    EXPECT_TRUE(show({{&cards[0], pose}}).found);
  }
}

TEST_F(Tracking, PlayingCardsAreNamedWithinHalfASecondEitherWayUp) {
  tracker = PictureTracker();
  std::vector<Grey> cards;
  for (int card = 0; card < 36; ++card)
    learn(cards.emplace_back(playing_card(2 + card % 9, card / 9)));
  for (std::size_t card = 0; card < cards.size(); ++card) {
    const double turn = 2.4 * static_cast<double>(card);
    const Print print{&cards[card], Stance{0.3, {}, 0.5, 3 * turn, turn}.camera_from_picture()};
    tracker.reset();
    for (int frame = 0; frame < 15 && !tracker.sightings()[card].found; ++frame) {
      show({print});
      for (const Sighting& seen : tracker.prints())
        EXPECT_TRUE(seen.unsure || seen.picture == card) << card << " as " << seen.picture;
    }
    EXPECT_TRUE(tracker.sightings()[card].found) << card;
    // These have a pip that says which way is up.
    if (const std::size_t rank = 2 + card % 9; rank == 7 || (rank % 2 == 1 && card >= 9))
      expect_at(card, print, 1);
  }
}

TEST_F(Tracking, ACardThatWasNotAddedIsNotTakenForOneWithItsFrameOrMostOfItsPips) {
  const Transformd pose = Stance{0.4, {}, 0.4, 1, 0.2}.camera_from_picture();
  Grey other_art = poster;
  for (int y = 60; y < 160; ++y)
    std::copy_n(&room.pixels[y * 320], 320, &other_art.pixels[y * 320]);
  learn(poster);
  EXPECT_FALSE(show({{&other_art, pose}}).found);
  // As much of it may be under a hand.
  EXPECT_TRUE(show({{&poster, pose, 0.43}}).found);
  EXPECT_TRUE(show({{&poster, pose}}).found);
  EXPECT_FALSE(show({{&other_art, pose}}).found);

  tracker = PictureTracker();
  learn(playing_card(9, 0));
  const Grey ten = playing_card(10, 0);
  EXPECT_FALSE(show({{&ten, pose}}).found);
}

TEST_F(Tracking, APictureThatCannotBeToldFromAnotherGetsAWarning) {
  Grey speck = poster;
  speck.pixels[5000] = 255;
  for (const Grey& image : {poster, deck(poster)[0], speck}) learn(image);
  EXPECT_EQ(tracker.warning(1), "");
  EXPECT_THAT(tracker.warning(2), testing::HasSubstr("cannot be told from number 1"));
  EXPECT_TRUE(show({{&speck, Stance{}.camera_from_picture()}}).found);
}

TEST_F(Tracking, SeveralPrintsOfOnePictureKeepTheirNumbers) {
  tracker = PictureTracker({.max_followed = 4, .lens = kTrueLens});
  learn(poster);
  std::vector<Print> prints;
  for (const double x : {0.0, -210.0, 210.0}) {
    prints.push_back({&poster, Stance{0.3, {x, x / 3}, 0.3, x, x / 400}.camera_from_picture()});
    show(prints);
    ASSERT_EQ(tracker.prints().size(), prints.size());
    for (std::size_t i = 0; i < prints.size(); ++i) {
      EXPECT_LT(corner_error(tracker.prints()[i].corners, prints[i].corners()), 0.1);
      EXPECT_EQ(tracker.prints()[i].print, i);
    }
    expect_at(0, prints[0], 0.1);
  }
}

TEST_F(Tracking, ASecondPrintGivesWayToAnotherPicture) {
  const Grey other = collage(320, 240, 3);
  learn(poster);
  learn(other);
  const auto at = [](double x) { return Stance{0.3, {x, 0}}.camera_from_picture(); };
  show({{&poster, at(-210)}, {&poster, at(0)}});
  EXPECT_EQ(tracker.prints().size(), 2);
  EXPECT_TRUE(show({{&poster, at(-210)}, {&poster, at(0)}, {&other, at(210)}}).found);
  EXPECT_TRUE(tracker.sightings()[1].found);
  EXPECT_EQ(tracker.prints().size(), 2);
}

TEST_F(Tracking, AMirroredAndDistortingLensGivesTheTruePoseAndPointsOfItsOwnFrames) {
  const Print print{&poster, Stance{0.45, {130, 90}, 0.5, 1, 0.3}.camera_from_picture()};
  const Grey pinhole = photograph(room, {&print, 1}, {}, 0);
  for (const auto& [k1, is_mirrored] : {std::pair{0.0, true}, {-0.25, false}, {0.2, true}}) {
    // Each pixel's ray, by inverting the radial model.
    Grey frame = pinhole;
    for (int i = 0; i < kFrameWidth * kFrameHeight; ++i) {
      const int row = i / kFrameWidth;
      const ImagePoint given = ImagePoint{i % kFrameWidth + 0.5, row + 0.5} - kTrueLens.centre;
      ImagePoint ray = given;
      for (int step = 0; step < 10; ++step)
        ray = given *
              (1 / (1 + k1 * (ray.x * ray.x + ray.y * ray.y) / std::pow(kTrueLens.focal_x, 2)));
      frame.pixels[i] = static_cast<std::uint8_t>(
          grey_at(pinhole, kTrueLens.centre.x + (is_mirrored ? -ray.x : ray.x),
                  kTrueLens.centre.y + ray.y));
    }
    Lens lens = kTrueLens;
    lens.distortion[0] = k1;
    tracker = PictureTracker({.lens = lens, .mirrored = is_mirrored});
    learn(poster);
    ASSERT_TRUE(tracker.track(frame.view(), 0));
    const Sighting& seen = tracker.sightings()[0];
    ASSERT_TRUE(seen.found) << k1;
    EXPECT_LT(
        corner_error(project_corners(poster, seen.camera_from_picture, kTrueLens), print.corners()),
        0.2);
    const ImagePoint ray = print.corners()[2] - kTrueLens.centre;
    const ImagePoint given =
        ray * (1 + k1 * (ray.x * ray.x + ray.y * ray.y) / std::pow(kTrueLens.focal_x, 2));
    EXPECT_NEAR(seen.corners[2].x - kTrueLens.centre.x, is_mirrored ? -given.x : given.x, 0.3);
    EXPECT_NEAR(seen.corners[2].y - kTrueLens.centre.y, given.y, 0.3);
    EXPECT_FALSE(tracker.sees_mirror_image());
  }
}

TEST_F(Tracking, ALabelIsFoundFromAnySideOfACylinderOrAConeAndToldFromItsLookAlike) {
  const std::vector<Grey> labels = deck(collage(600, 220, 5));
  for (const double flare : {0.0, 0.03, -0.03}) {
    const Can can{&labels[14], 0.17 + flare, 0.17 - flare};
    tracker = PictureTracker({.lens = kTrueLens});
    for (const std::size_t label : {0, 14})
      ASSERT_TRUE(tracker.add(Picture::learn(labels[label].view(), 1,
                                             Wrapping{2 * can.top_radius, 2 * can.bottom_radius})
                                  .value()));
    for (const double turn : {-1.0, 2.0}) {
      const Transformd truth{
          {0.05, 0, -0.9},
          Quatd::from_axis_angle({1, 0, 0}, 0.3) * Quatd::from_axis_angle({0, 1, 0}, turn)};
      tracker.reset();
      ASSERT_TRUE(tracker.track(develop(can.illuminate(room, truth), 3, 0).view(), 0));
      ASSERT_EQ(tracker.prints().size(), 1) << flare << " " << turn;
      const Sighting& seen = tracker.prints()[0];
      EXPECT_LT(rigid_distance(seen.camera_from_picture, truth, 0.17), 0.002);
      // The marks are at its left end.
      EXPECT_EQ(tracker.sightings()[1].found, turn > 0);
      EXPECT_EQ(seen.unsure, turn < 0);
    }
  }
}

TEST_F(Tracking, TheFrontOfACanIsFoundThoughItIsFlatColourAndItsBackIsBusy) {
  Grey label = collage(820, 420, 5);
  // Each quarter has the pips of one suit.
  for (int suit = 0; suit < 4; ++suit) {
    const Grey art = playing_card(7 + suit % 2, suit);
    for (int i = 0; i < 300 * 420; ++i) {
      if (i % 300 / 150 + i / (300 * 210) * 2 != suit) continue;
      label.pixels[i / 300 * 820 + 260 + i % 300] =
          static_cast<std::uint8_t>(70 + art.pixels[i] / 3);
    }
  }
  const Can can{&label, 0.16, 0.16};
  ASSERT_TRUE(tracker.add(Picture::learn(label.view(), 1, Wrapping{0.32}).value()));
  int found = 0;
  for (int shot = 0; shot < 10; ++shot) {
    std::vector<float> light =
        can.illuminate(room, {{0, 0, -1.1 - 0.05 * shot}, Quatd::from_axis_angle({1, 0, 0}, 0.25)});
    // A can is darker towards its sides.
    for (std::size_t i = 0; i < light.size(); ++i)
      light[i] *= 0.7F + 0.3F * std::cos(static_cast<float>(i % kFrameWidth) / 30 - 32.0F / 3);
    tracker.reset();
    ASSERT_TRUE(tracker.track(develop(light, 3, shot).view(), 0));
    found += static_cast<int>(tracker.sightings()[0].found);
  }
  EXPECT_GE(found, 8);
}

TEST_F(Tracking, ACanWhoseSizeIsALittleOffIsOnePrintAtItsSeam) {
  const Grey label = collage(600, 300, 5);
  ASSERT_TRUE(tracker.add(Picture::learn(label.view(), 1, Wrapping{0.34}).value()));
  const Transformd truth{{0, 0, -0.9}, Quatd::from_axis_angle({0, 1, 0}, kPi)};
  for (int frame = 0; frame < 3; ++frame) {
    const Grey image = develop(Can{&label, 0.16, 0.16}.illuminate(room, truth), 3, frame);
    ASSERT_TRUE(tracker.track(image.view(), frame / kFrameRate));
    EXPECT_EQ(tracker.prints().size(), 1);
  }
}

TEST_F(Tracking, ASavedPictureIsTrackedAsTheLearntOneIs) {
  const Print print{&poster, Stance{0.3, {}, 0.9, 1, 2}.camera_from_picture()};
  ASSERT_TRUE(tracker.add(Picture::load(Picture::learn(poster.view(), 0.2)->save()).value()));
  EXPECT_LT(length(show({print}).camera_from_picture.translation -
                   print.camera_from_picture.translation * 0.2),
            0.001);
  expect_at(0, print, 0.1);
}

TEST_F(Tracking, APictureSavedInTheFirstVersionIsStillFound) {
  const Grey picture = collage(96, 72, 1);
  const Print print{&picture, Stance{0.25, {}, 0.5, 1, 2}.camera_from_picture()};
  const Picture saved = Picture::load(read_file(TARSUS_SAVED_TARGET).value()).value();
  EXPECT_DOUBLE_EQ(saved.width(), 0.2);
  ASSERT_TRUE(tracker.add(saved));
  show({print});
  expect_at(0, print, 0.5);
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
