#include "cli/robot/robot_program.hpp"
#include "vision/products.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

class TrackProgram : public testing::Test {
 protected:
  TrackProgram() {
    save("poster.pgm", poster);
    save("room.pgm", room);
    save("photo.pgm", photograph(room, {&print, 1}, {}, 1));
  }

  void save(const std::string& name, const Grey& image) const {
    folder.write(name, "P5 " + std::to_string(image.width) + " " + std::to_string(image.height) +
                           " 255\n" + std::string(image.pixels.begin(), image.pixels.end()));
  }

  std::string track(const std::string& arguments, int exit_code = 0,
                    const std::string& environment = "") const {
    return run("track " + arguments, exit_code, environment);
  }

  /// Standard output after success, and standard error after a failure.
  std::string run(const std::string& arguments, int exit_code = 0,
                  const std::string& environment = "") const {
    const std::string command = "cd '" + folder.path() + "'; " + environment +
                                " '" TARSUS_PROGRAM "' " + arguments + " >1 2>2";
    const int status = std::system(command.c_str());
    EXPECT_EQ(WEXITSTATUS(status), exit_code) << arguments;
    return contents_of(folder.path(exit_code == 0 ? "1" : "2"));
  }

  ScratchFolder folder;
  Grey poster = collage(320, 240, 1);
  Grey room = collage(320, 240, 2);
  Print print{&poster, Stance{0.5, {30, -20}, 0.7, 1, 0.4}.camera_from_picture()};
};

TEST_F(TrackProgram, ReportsCornersAndAPoseInMetresOrThatThereIsNone) {
  const Json frames =
      Json::parse(track("--target poster.pgm --width 20cm --intrinsics 579.41,579.41,320,240 "
                        "photo.pgm room.pgm --json"))["frames"];
  ASSERT_EQ(frames[0]["found"], true);
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_NEAR(frames[0]["corners"][i][0], print.corners()[i].x, 0.1);
    EXPECT_NEAR(frames[0]["corners"][i][1], print.corners()[i].y, 0.1);
  }
  const auto& [position, rotation, scale] = print.camera_from_picture;
  for (std::size_t i = 0; i < 3; ++i)
    EXPECT_NEAR(frames[0]["position"][i], 0.2 * position[i], 1e-4);
  const std::array<double, 4> q = frames[0]["rotation"];
  EXPECT_NEAR(std::abs(dot(Quatd{q[0], q[1], q[2], q[3]}, rotation)), 1, 1e-6);
  EXPECT_EQ(frames[1]["found"], false);
  EXPECT_TRUE(frames[1]["corners"].is_null());
}

TEST_F(TrackProgram, CommasPartTargetsUnlessTheyAreInAFilesName) {
  save("Kona, Rescue Beastie.pgm", poster);
  for (const char* targets : {"'Kona, Rescue Beastie.pgm'", "room.pgm,poster.pgm"})
    EXPECT_THAT(track(std::string("photo.pgm --target ") + targets), HasSubstr("Found in 1 of 1"));
}

TEST_F(TrackProgram, DrawsWithoutReplacingAnInput) {
  EXPECT_THAT(track("--target poster.pgm photo.pgm --draw ."), HasSubstr("Found in 1 of 1 frame"));
  const std::string drawn = contents_of(folder.path("photo.png"));
  EXPECT_THAT(track("--target poster.pgm photo.png --draw ."),
              HasSubstr("photo.png: poster.pgm is"));
  EXPECT_EQ(contents_of(folder.path("photo.png")), drawn);
  EXPECT_THAT(contents_of(folder.path("photo-2.png")), testing::StartsWith("\x89PNG"));
}

TEST_F(TrackProgram, ALearntLabelKeepsItsSizeAndIsFoundOnItsCan) {
  const Transformd truth{{0, 0, -1.6}, Quatd::from_axis_angle({0, 1, 0}, 0.4)};
  save("can.pgm", develop(Can{&poster, 0.3, 0.25}.illuminate(room, truth), 3, 0));
  EXPECT_THAT(run("learn poster.pgm --width 20cm --diameter 12cm --bottom-diameter 10cm -o learnt"),
              HasSubstr("Wrote learnt/poster.target"));
  const Json frame = Json::parse(track(
      "--target learnt/poster.target --intrinsics 579.41,579.41,320,240 can.pgm --json"))["frames"]
                                                                                         [0];
  ASSERT_EQ(frame["found"], true);
  EXPECT_NEAR(frame["position"][2], -0.32, 0.001);
  EXPECT_THAT(track("--target learnt/poster.target --width 1 can.pgm", 2),
              HasSubstr("learnt at another size"));
  EXPECT_THAT(track("--target poster.pgm --diameter 6cm can.pgm", 2),
              HasSubstr("needs the label's"));
}

TEST_F(TrackProgram, SaysWhenItIsUnsureAndWhenTheFramesLookMirrored) {
  const std::vector<Grey> cards = deck(poster);
  save("a.pgm", cards[0]);
  save("b.pgm", cards[1]);
  const Print covered{&cards[1], print.camera_from_picture, 0.3};
  Grey frame = photograph(room, {&covered, 1}, {}, 1);
  save("covered.pgm", frame);
  EXPECT_THAT(track("--target a.pgm --target b.pgm covered.pgm"),
              HasSubstr("unsure whether it shows a.pgm or b.pgm"));
  for (auto row = frame.pixels.begin(); row != frame.pixels.end(); row += frame.width)
    std::reverse(row, row + frame.width);
  save("flipped.pgm", frame);
  EXPECT_THAT(track("--target a.pgm flipped.pgm --json"), HasSubstr("mirror image"));
  EXPECT_THAT(track("--target a.pgm flipped.pgm --mirrored"), HasSubstr("Found in 1 of 1"));
}

TEST_F(TrackProgram, BadFilesAndOptionsAreNamed) {
  save("blank.pgm", {64, 64, std::vector<std::uint8_t>(4096, 200)});
  folder.write("cut.pgm", "P5 64 64 255\nabc");
  EXPECT_THAT(track("--target blank.pgm photo.pgm", 1),
              HasSubstr("blank.pgm: there is nothing to track"));
  EXPECT_THAT(track("--target poster.pgm cut.pgm", 1),
              HasSubstr("cut.pgm: this PGM image is cut short"));
  EXPECT_THAT(track("photo.pgm", 2), HasSubstr("--target"));
  EXPECT_THAT(track("--target poster.pgm photo.pgm --fov 60", 2),
              HasSubstr("a bare number is radians"));
  EXPECT_THAT(track("--target poster.pgm photo.pgm --intrinsics 1,2,x,4", 2),
              HasSubstr("--intrinsics: 'x' is not a number"));
  EXPECT_THAT(track("--target poster.pgm photo.pgm --width 1,2", 2), HasSubstr("2 widths for 1"));
}

class TrackVideo : public TrackProgram {
 protected:
  void SetUp() override {
    if (!ffmpeg("-version")) GTEST_SKIP() << "ffmpeg is not on the PATH";
  }

  bool ffmpeg(const std::string& arguments) const {
    const std::string command =
        "cd '" + folder.path() + "'; ffmpeg -nostdin -y " + arguments + " >log 2>&1";
    return std::system(command.c_str()) == 0;
  }

  /// Five frames of the photograph, 25 a second.
  void film(const std::string& arguments) const {
    ASSERT_TRUE(ffmpeg("-loop 1 -i photo.pgm -frames:v 5 -c:v mpeg4 -q:v 2 " + arguments))
        << contents_of(folder.path("log"));
  }

  Json frames_of(const std::string& arguments) const {
    return Json::parse(track("--target poster.pgm --json " + arguments))["frames"];
  }

  void expect_print_in(const std::string& video) const {
    const Json frames = frames_of(video);
    ASSERT_EQ(frames.size(), 5U) << video;
    for (const Json& frame : frames) {
      ASSERT_EQ(frame["found"], true) << video;
      for (std::size_t i = 0; i < 4; ++i) {
        EXPECT_NEAR(frame["corners"][i][0], print.corners()[i].x, 0.3) << video;
        EXPECT_NEAR(frame["corners"][i][1], print.corners()[i].y, 0.3) << video;
      }
    }
  }
};

TEST_F(TrackVideo, FramesAreAsAPlayerShowsThem) {
  film("plain.MP4");
  expect_print_in("plain.MP4");
  film("-vf scale=480:480,setsar=4/3 wide_pixels.mkv");
  expect_print_in("wide_pixels.mkv");

  // As a phone saves it: on its side, with a matrix in the track's header for a quarter turn
  // clockwise (ISO/IEC 14496-12, 8.3.2).
  film("-vf transpose=cclock phone.mov");
  std::string bytes = contents_of(folder.path("phone.mov"));
  const std::size_t matrix = bytes.rfind("tkhd") + 44;
  bytes.replace(matrix, 20, std::string("\0\0\0\0\0\1\0\0\0\0\0\0\xFF\xFF\0\0\0\0\0\0", 20));
  folder.write("phone.mov", bytes);
  expect_print_in("phone.mov");
}

TEST_F(TrackVideo, FramesKeepTheirOwnUnevenTimes) {
  film("-vf 'settb=1/1000,setpts=N*N*7+N*20' -enc_time_base 1:1000 uneven.mkv");
  const Json frames = frames_of("uneven.mkv uneven.mkv");
  ASSERT_EQ(frames.size(), 10U);
  for (int i = 0; i < 10; ++i) {
    const int n = i % 5;
    EXPECT_EQ(frames[i]["frame"], n + 1);
    EXPECT_NEAR(frames[i]["time"], (n * n * 7 + n * 20) / 1000.0, 1e-9);
  }
  EXPECT_NEAR(frames_of("uneven.mkv --rate 240")[3]["time"], 3 / 240.0, 1e-6);
  EXPECT_THAT(track("--target poster.pgm uneven.mkv --draw found"),
              HasSubstr("uneven.mkv, frame 5 at 0.192 s: poster.pgm is"));
  EXPECT_THAT(contents_of(folder.path("found/uneven-000005.png")), testing::StartsWith("\x89PNG"));
}

TEST_F(TrackVideo, ANameIsOnlyAName) {
  film("plain.mp4");
  for (const std::string name : {"-i.mp4", "concat:a|b.mp4", "12:30 $(x); %d \"é\".mp4"}) {
    folder.write(name, contents_of(folder.path("plain.mp4")));
    expect_print_in("-- '" + name + "'");
  }
  folder.write("list.mp4", "ffconcat version 1.0\nfile plain.mp4\n");
  EXPECT_THAT(track("--target poster.pgm list.mp4", 1), HasSubstr("list.mp4: there is no video"));
}

TEST_F(TrackVideo, WhatIsMissingOrDamagedIsNamed) {
  film("-g 1 whole.mkv");
  const std::string whole = contents_of(folder.path("whole.mkv"));
  folder.write("cut.mkv", whole.substr(0, whole.size() / 2));
  const Json cut = Json::parse(track("--target poster.pgm cut.mkv --json"));
  EXPECT_EQ(cut["frames"].size(), 2U);
  EXPECT_THAT(cut["warnings"].dump(), HasSubstr("cut.mkv: the video is damaged"));
  folder.write("empty.mp4", "");
  EXPECT_THAT(track("--target poster.pgm empty.mp4", 1), HasSubstr("empty.mp4: there is no video"));
  EXPECT_THAT(track("--target poster.pgm none.mp4", 1), HasSubstr("none.mp4: there is no such"));
  EXPECT_THAT(track("--target poster.pgm whole.mkv", 1, "PATH=."),
              HasSubstr("whole.mkv: reading a video needs the ffmpeg program"));

  // A failure here ends ffmpeg, which is still writing.
  std::filesystem::create_directories(folder.path("found/whole-000002.png"));
  EXPECT_THAT(track("--target poster.pgm whole.mkv --draw found", 1), HasSubstr("whole-000002"));
}

}  // namespace
}  // namespace tarsus::test
