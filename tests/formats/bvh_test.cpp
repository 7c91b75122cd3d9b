#include "tarsus/formats/bvh.hpp"

#include <cctype>

#include "bake/scenes.hpp"
#include "files.hpp"
#include "samples.hpp"

namespace tarsus::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kLeg(kLegBvh);

Result<Source> read(const std::string& text, std::optional<double> unit = 1) {
  return read_bvh(bytes_of(text), "takes/leg.bvh", {unit});
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 0xFF);
    bytes += static_cast<char>(big_endian ? unit & 0xFF : unit >> 8);
  }
  return bytes;
}

TEST(Bvh, JointsAndFramesAreTheFilesAndAnEndSiteIsNoJoint) {
  const Scene scene = read(kLeg)->scene;
  ASSERT_EQ(scene.joints.size(), 3U);
  EXPECT_EQ(scene.joints[2].name, "Foot");
  EXPECT_EQ(scene.joints[2].parent, 1);
  EXPECT_EQ(scene.joints[0].rest.translation, (Vec3d{5, 90, 0}));
  EXPECT_EQ(scene.clips.at(0).name, "leg");
  EXPECT_EQ(scene.clips[0].duration, 1);
  EXPECT_EQ(scene.clips[0].frame_interval, 0.5);
}

TEST(Bvh, APositionChannelReplacesItsPartOfTheOffset) {
  const Scene scene = read(kLeg)->scene;
  EXPECT_EQ(position_of(scene, "Hips", 0), (Vec3d{0, 180, 0}));
  EXPECT_EQ(position_of(scene, "Foot", 0), (Vec3d{0, 0, 10}));
}

TEST(Bvh, RotationsMultiplyInTheOrderOfEachJointsChannels) {
  const Scene scene = read(kLeg)->scene;
  // Rz Rx takes -Y to -Z. Rx Rz takes -Y to X, and Z to -Y.
  EXPECT_THAT(position_of(scene, "Knee", 0.5), Near(Vec3d{1.5, 180, -100}, 1e-12));
  EXPECT_THAT(position_of(scene, "Foot", 1), Near(Vec3d{53, 70, 0}, 1e-12));
}

TEST(Bvh, ScaleChannelsScale) {
  const Scene scene = read(replaced(kLeg, "6 Xposition", "6 Yscale"))->scene;
  EXPECT_THAT(position_of(scene, "Knee", 1), Near(Vec3d{5, -120, 0}, 1e-12));
}

TEST(Bvh, TheUnitIsGuessedFromTheBonesAndToldWithTheHeight) {
  const Source source = read(kLeg, std::nullopt).value();
  EXPECT_EQ(source.unit, 0.01);
  EXPECT_THAT(source.notes,
              ElementsAre(testing::AllOf(HasSubstr("centimetres"), HasSubstr("1.8 m"))));
  EXPECT_THAT(position_of(source.scene, "Hips", 0), Near(Vec3d{0, 1.8, 0}, 1e-15));
  EXPECT_EQ(read(replaced(kLeg, "0.0 -100.0", "0.0 -2000.0"), std::nullopt)->unit, 0.001);
  EXPECT_THAT(read(kLeg, 0.01)->notes, IsEmpty());
}

TEST(Bvh, HowAFileWasSavedMakesNoDifference) {
  std::string lower_case = kLeg;
  for (char& c : lower_case) c = static_cast<char>(std::tolower(c));
  const std::u16string wide(kLeg.begin(), kLeg.end());
  const Scene clean = read(kLeg)->scene;
  for (const std::string& text :
       {replaced(kLeg, "\n", "\r\n"), replaced(kLeg, "\n", "\r"), replaced(kLeg, "\n", " \n\n"),
        replaced(kLeg, " ", "\t "), replaced(kLeg, " ", "\xC2\xA0"), "\xEF\xBB\xBF" + kLeg,
        utf16(wide, false), utf16(wide, true), utf16(wide, false).substr(2),
        utf16(wide, true).substr(2), replaced(lower_case, "foot", "Foot"),
        replaced(kLeg, "Knee\n  {", "Knee{"), replaced(kLeg, ".", ","),
        replaced(kLeg, "180.0", "+1.8E+02"), replaced(kLeg, ": ", ":"),
        replaced(kLeg, "Frames:", "Frames :"), kLeg + "\x1A", kLeg.substr(0, kLeg.size() - 1)}) {
    const Result<Source> source = read(text);
    ASSERT_TRUE(source) << message_of(source);
    EXPECT_TRUE(is_bvh(bytes_of(text)));
    for (const double time : {0.0, 0.5, 1.0}) {
      EXPECT_EQ(matrix_of(source->scene, "Foot", time), matrix_of(clean, "Foot", time)) << text;
    }
  }
}

TEST(Bvh, NamesKeepTheirSpacesColonsAndLetters) {
  EXPECT_EQ(read(replaced(kLeg, "Knee", "rig:Left Knee  "))->scene.joints[1].name, "rig:Left Knee");
  EXPECT_EQ(read(replaced(kLeg, " Knee", ""))->scene.joints[1].name, "node_1");
  std::u16string wide(kLeg.begin(), kLeg.end());
  wide.replace(wide.find(u"Knee"), 4, u"é膝🦵");
  EXPECT_EQ(read(utf16(wide, false))->scene.joints[1].name, "é膝🦵");
}

TEST(Bvh, SeveralRootsShareEachRow) {
  const Scene scene = read(
                          "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xposition }\n"
                          "ROOT b { OFFSET 0 0 0 CHANNELS 1 Zposition }\n"
                          "MOTION\nFrames: 1\nFrame Time: 0\n3 4\n")
                          ->scene;
  EXPECT_EQ(position_of(scene, "a", 0), (Vec3d{3, 0, 0}));
  EXPECT_EQ(position_of(scene, "b", 0), (Vec3d{0, 0, 4}));
}

TEST(Bvh, ARateInPlaceOfTheFrameTimeGetsANote) {
  EXPECT_THAT(read(replaced(kLeg, "Time: 0.5", "Time: 30"))->notes,
              testing::ElementsAre(HasSubstr(":23: its frames are 30 s apart")));
}

TEST(Bvh, AFileOfNoFramesIsARig) {
  const std::string text = kLeg.substr(0, kLeg.find("Frames")) + "Frames: 0\nFrame Time: 0.1\n";
  EXPECT_THAT(read(text).value().scene.clips, IsEmpty());
}

TEST(Bvh, RowsPastTheDeclaredCountAreReadAndReported) {
  const Source source = read(replaced(kLeg, "Frames: 3", "Frames: 2")).value();
  EXPECT_EQ(source.scene.clips[0].duration, 1);
  EXPECT_THAT(source.notes, Contains(HasSubstr("3 frames, but declares 2")));
}

TEST(Bvh, AnErrorGivesTheFileTheLineAndTheCause) {
  const auto error = [](std::string_view from, std::string_view to) {
    return message_of(read(replaced(replaced(kLeg, from, to), "\n", "\r\n")));
  };
  EXPECT_EQ(error("1.5 ", ""),
            "takes/leg.bvh:25: frame 1 has 9 values, but the hierarchy declares 10 channels");
  EXPECT_THAT(error("1.5 ", "1.5 2 "), HasSubstr(":25: frame 1 has 11 values"));
  EXPECT_THAT(error("1.5", "nan"),
              HasSubstr(":25: expected a number as value 1 of frame 1, not 'nan'"));
  EXPECT_THAT(error("1.5", "1,500"), HasSubstr(":25: expected a number"));
  EXPECT_THAT(error("1.5 ", "1.5-"), HasSubstr(":25: expected a number"));
  EXPECT_THAT(error("Frames: 3", "Frames: 4"), HasSubstr(":26: the file ends after 3 frames"));
  EXPECT_THAT(error("Frames: 3", "Frames: 4000000000"),
              HasSubstr(":22: the clip passes the limit"));
  EXPECT_THAT(error("Time: 0.5", "Time: -1"), HasSubstr(":23: the frame time"));
  EXPECT_THAT(error("Time: 0.5", "Time:"), HasSubstr(":23: 'Frame Time:' has no value"));
  EXPECT_THAT(error("1 Yposition", "1 Wposition"), HasSubstr(":13: expected a channel"));
  EXPECT_THAT(error("6 Xposition", "6 Yposition"), HasSubstr(":5: the joint lists a position"));
  EXPECT_THAT(error("OFFSET 5.0 90.0 0.0", ""), HasSubstr(":20: joint 'Hips' has no OFFSET"));
  EXPECT_THAT(error("}\nMOTION", "MOTION"), HasSubstr("the '}' of joint 'Hips', not 'MOTION'"));
}

TEST(Bvh, AChainMayBeAsDeepAsTheJointLimit) {
  const auto chain = [](std::size_t joints) {
    std::string text = "HIERARCHY\nROOT a { OFFSET 0 0 0\n";
    for (std::size_t i = 1; i < joints; ++i) text += "JOINT b { OFFSET 0 1 0\n";
    return text + std::string(joints, '}') + "MOTION Frames: 0 Frame Time: 1";
  };
  EXPECT_EQ(rest_matrices(read(chain(8192)).value().scene).back().column(3).y, 8191);
  EXPECT_EQ(read(chain(8193)).error().code(), ErrorCode::kLimit);
}

}  // namespace
}  // namespace tarsus::test
