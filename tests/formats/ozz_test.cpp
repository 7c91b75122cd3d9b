#include "tarsus/formats/ozz.hpp"

#include "bake/scenes.hpp"
#include "files.hpp"
#include "ozz_samples.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

TEST(Ozz, EachVersionAndByteOrderPlaysAsOzzBlends) {
  // A quarter of the way along the chord, which is short of a quarter of the angle.
  const double angle = 2 * std::atan2(0.25 * std::sqrt(0.5), 0.75 + 0.25 * std::sqrt(0.5));
  for (const bool big : {false, true}) {
    for (const std::string& file : {OzzBuilder(big).skeleton().animation_6().bytes(),
                                    OzzBuilder(big).skeleton().animation_7().bytes(),
                                    OzzBuilder(big).raw_skeleton().raw_animation().bytes()}) {
      const Result<Source> source = read_ozz(bytes_of(file), "a.ozz");
      ASSERT_EQ(message_of(source), "(no error)");
      EXPECT_EQ(source->scene.clips.at(0).name, "kick");
      EXPECT_EQ(rest_matrices(source->scene)[1], Mat4d{});
      EXPECT_LT(length(position_of(source->scene, "knee", 2) - Vec3d{1, 1.5, 0}), 1e-4);
      EXPECT_LT(length(position_of(source->scene, "knee", 0.5) -
                       Vec3d{std::sin(angle), 1.125 - std::cos(angle), 0}),
                1e-4);
    }
  }
}

TEST(Ozz, AnAnimationTakesTheOneSkeletonBesideItOrTheOneThatIsNamed) {
  const ScratchFolder folder;
  const std::string clip = OzzBuilder().animation_7().bytes();
  const auto outcome = [&](const ReadOptions& options) {
    return message_of(read_ozz(bytes_of(clip), folder.path("kick.ozz"), options));
  };
  EXPECT_THAT(outcome({}), HasSubstr("none of 2 joints is in its folder"));
  folder.write("one.ozz", OzzBuilder().skeleton().bytes());
  EXPECT_EQ(outcome({}), "(no error)");
  const std::string other = folder.write("other.OZZ", OzzBuilder().raw_skeleton().bytes());
  EXPECT_THAT(outcome({}), HasSubstr("several fit"));
  EXPECT_EQ(outcome({.skeleton = other}), "(no error)");
}

TEST(Ozz, OtherVersionsAndKindsAndHugeCountsAreRefusedByName) {
  const auto refusal = [](const OzzBuilder& file) {
    return message_of(read_ozz(bytes_of(file.bytes()), "a.ozz"));
  };
  EXPECT_THAT(refusal(OzzBuilder().object("ozz-animation", 5)),
              HasSubstr("ozz-animation version 5, and Tarsus reads only 6 and 7"));
  EXPECT_THAT(refusal(OzzBuilder().object("ozz-skeleton", 3)), HasSubstr("ozz-skeleton version 3"));
  EXPECT_THAT(refusal(OzzBuilder().object("ozz-float_track", 1)),
              HasSubstr("this is an ozz-float_track"));
  EXPECT_THAT(refusal(OzzBuilder().object("ozz-skeleton", 2).put<std::uint32_t>({4000000000})),
              HasSubstr("a.ozz: byte 22: it declares 4000000000 joints"));
  const std::string clip = OzzBuilder().skeleton().animation_7().bytes();
  for (std::size_t size = OzzBuilder().skeleton().bytes().size() + 1; size < clip.size(); ++size) {
    EXPECT_FALSE(read_ozz(bytes_of(clip.substr(0, size)), "a.ozz")) << size;
  }
}

}  // namespace
}  // namespace tarsus::test
