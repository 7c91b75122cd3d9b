// Real photographs. bench/vision measures the same things at greater length.

#include <gmock/gmock.h>

#include <filesystem>

#include "vision/photographs.hpp"
#include "vision/products.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;

class Photographs : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(oxford_path("graf", 1)))
      GTEST_SKIP() << "there are none in ../shared";
  }

  static Grey first_of(std::size_t set) { return read_grey(oxford_path(kOxfordSets[set % 5], 1)); }

  /// Of one set's first photograph, filmed before the next one's.
  static Score score_of(const Sequence& sequence, std::size_t set) {
    const Grey picture = first_of(set);
    return score(film(sequence, picture, first_of(set + 1)),
                 Picture::learn(picture.view()).value());
  }
};

TEST_F(Photographs, ArePlacedWhereThePublishedHomographiesPutThem) {
  int within_five = 0;
  for (const std::string set : kOxfordSets) {
    const Grey first = read_grey(oxford_path(set, 1));
    const Picture picture = Picture::learn(first.view()).value();
    for (int number = 2; number <= 6; ++number) {
      const auto corners = find_once(picture, read_grey(oxford_path(set, number)));
      ASSERT_TRUE(corners) << set << number;
      const double error = corner_error(*corners, published_corners(set, number, first));
      EXPECT_LT(error, set == "graf" ? 5 : 15) << set << number;
      within_five += error < 5 ? 1 : 0;
    }
  }
  EXPECT_GE(within_five, 21);
}

TEST_F(Photographs, AreFoundInAFrameOfThirteenMillionPixels) {
  const Grey small = read_grey(oxford_path("graf", 4));
  Grey large{5 * small.width, 5 * small.height, {}};
  for (int y = 0; y < large.height; ++y) {
    for (int x = 0; x < large.width; ++x)
      large.pixels.push_back(small.pixels[y / 5 * small.width + x / 5]);
  }
  auto corners = find_once(Picture::learn(first_of(0).view()).value(), large);
  ASSERT_TRUE(corners);
  for (ImagePoint& corner : *corners) corner = corner * 0.2;
  EXPECT_LT(corner_error(*corners, published_corners("graf", 4, first_of(0))), 5);
}

TEST_F(Photographs, AreNeverFoundInAnotherScene) {
  for (std::size_t sought = 0; sought < 5; ++sought) {
    const Picture picture = Picture::learn(first_of(sought).view()).value();
    for (std::size_t other = 1; other < 5; ++other)
      EXPECT_FALSE(find_once(picture, first_of(sought + other)));
  }
}

TEST_F(Photographs, AreFollowedThroughEveryHardshipAtOnce) {
  for (const std::size_t set : {0, 2}) {
    const Score result = score_of(moving_sequences().back(), set);
    ASSERT_GE(result.corner_errors.size(), 0.98 * kSequenceFrames);
    EXPECT_LT(quantile(result.corner_errors, 0.5), 0.3);
    EXPECT_LT(quantile(result.drawn_errors, 0.5), 0.3);
    EXPECT_LT(result.lag, 0.1);
  }
}

TEST_F(Photographs, StandStillAtRest) {
  std::size_t set = 0;
  for (const Sequence& sequence : resting_sequences()) {
    const Score result = score_of(sequence, set++);
    EXPECT_EQ(result.corner_errors.size(), kSequenceFrames) << sequence.name;
    EXPECT_LT(std::max(result.corner_jitter, result.drawn_jitter), 0.05) << sequence.name;
  }
}

TEST_F(Photographs, ADeckOfOneDesignIsNeverMisnamed) {
  const DeckScore result = deal(deck(first_of(0)), first_of(1), moving_sequences()[2], 7);
  EXPECT_EQ(result.wrong, 0);
  EXPECT_EQ(result.named, result.due);
  EXPECT_GT(result.due, result.frames / 2);
}

TEST_F(Photographs, AFullWrapIsFollowedRoundAndOverItsSeam) {
  Grey label = first_of(2);
  label.height = label.width * 2 / 5;
  const CanScore result = turn_round({&label, 0.5 / kPi, 0.5 / kPi}, first_of(3), {}, 3);
  ASSERT_GE(result.errors.size(), 0.95 * 30);
  EXPECT_LT(quantile(result.errors, 0.5), 0.5);
  EXPECT_EQ(result.wrong, 0);
}

/// Those of ../shared/cases/README.md.
class ProductCases : public Photographs {
 protected:
  static Grey image(const std::string& name) {
    return read_grey(TARSUS_SHARED_DIR "/cases/ar/" + name + ".png");
  }

  void add(const std::string& name, const std::optional<Wrapping>& wrapping = {}) {
    ASSERT_TRUE(tracker.add(Picture::learn(image(name).view(), 1, wrapping).value()));
  }

  /// The picture of each print that is found.
  std::vector<std::size_t> show(const std::string& name) {
    EXPECT_TRUE(tracker.track(image(name).view(), seconds += 1 / kFrameRate));
    std::vector<std::size_t> found;
    for (const Sighting& print : tracker.prints()) {
      if (print.found) found.push_back(print.picture);
    }
    return found;
  }

  PictureTracker tracker{{.max_followed = 4}};
  double seconds = 0;
};

TEST_F(ProductCases, ACardIsNamedAsSoonAsItsNumberShows) {
  add("card0");
  add("card1");
  for (int frame = 0; frame < 3; ++frame) {
    EXPECT_THAT(show("card1_covered"), ElementsAre());
    EXPECT_TRUE(tracker.sightings()[1].unsure);
  }
  EXPECT_THAT(show("card1_in_view"), ElementsAre(1));
}

TEST_F(ProductCases, OfTwoThatShareAHalfOnlyTheOneThereIsFound) {
  add("half_a");
  add("half_b");
  EXPECT_THAT(show("shows_half_b"), ElementsAre(1));
}

TEST_F(ProductCases, ALabelIsFoundOnItsCylinder) {
  add("label", Wrapping{6 / kPi});
  EXPECT_THAT(show("label_curved"), ElementsAre(0));
  EXPECT_GT(tracker.sightings()[0].agreement, 0.9);
}

TEST_F(ProductCases, BothCopiesAreFoundAndAMirrorImageIsFoundOnlyIfDeclared) {
  add("label");
  EXPECT_THAT(show("label_twice"), ElementsAre(0, 0));
  EXPECT_THAT(show("label_mirrored"), ElementsAre());
  EXPECT_TRUE(tracker.sees_mirror_image());
  tracker = PictureTracker({.mirrored = true});
  add("label");
  EXPECT_THAT(show("label_mirrored"), ElementsAre(0));
}

}  // namespace
}  // namespace tarsus::test
