#include "cli/robot/robot_program.hpp"
#include "vision/scene.hpp"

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

  /// Standard output after success, and standard error after a failure.
  std::string track(const std::string& arguments, int exit_code = 0) const {
    const std::string command =
        "cd '" + folder.path() + "'; '" TARSUS_PROGRAM "' track " + arguments + " >1 2>2";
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

TEST_F(TrackProgram, DrawsWithoutReplacingAnInput) {
  EXPECT_THAT(track("--target poster.pgm photo.pgm --draw ."), HasSubstr("Found in 1 of 1 frame"));
  const std::string drawn = contents_of(folder.path("photo.png"));
  EXPECT_THAT(track("--target poster.pgm photo.png --draw ."),
              HasSubstr("photo.png: poster.pgm is"));
  EXPECT_EQ(contents_of(folder.path("photo.png")), drawn);
  EXPECT_THAT(contents_of(folder.path("photo-2.png")), testing::StartsWith("\x89PNG"));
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

}  // namespace
}  // namespace tarsus::test
