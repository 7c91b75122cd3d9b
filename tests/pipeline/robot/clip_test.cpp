#include "core/matchers.hpp"
#include "formats/files.hpp"
#include "legs/walk_checks.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/formats/csv.hpp"
#include "tarsus/jobs/robot.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

class SavedWalk : public testing::Test {
 protected:
  SavedWalk() {
    Walker walker = Walker::create(robot, *make_gait(robot, "ripple")).value();
    frames = record_walk(walker, std::vector<WalkCue>{{0, {0.08, 0, 0.2}}}, 6, 50).value().frames;
  }

  Robot robot = preset_robot("hexapod");
  std::vector<RobotFrame> frames;
  ScratchFolder folder;
};

TEST_F(SavedWalk, PlaysAsAnyClipWithItsContactsStillOnTheFloor) {
  ASSERT_TRUE(save_frames(robot, frames, "ripple", folder.path("w.tarsus")));
  const Archive archive = Archive::open(folder.path("w.tarsus")).value();
  const Clip clip = *archive.find_clip("ripple");
  ASSERT_GT(clip.contacts().size(), 20U);
  Pose pose(archive.skeleton());
  std::vector<Mat4> model(pose.joint_count());
  const auto position = [&](int joint, double time) {
    sample(clip, time, pose);
    to_model_space(archive.skeleton(), pose, model);
    return model[joint].column(3);
  };
  for (const Contact& contact : clip.contacts()) {
    EXPECT_NEAR(position(contact.joint, contact.begin).y, 0, 3e-5);
    EXPECT_THAT(position(contact.joint, contact.end),
                Near(position(contact.joint, contact.begin), 1e-4));
  }
  // An arc of 0.4 m radius, from facing +z toward +x.
  const Placement end = clip.root_motion().path.back().placement;
  EXPECT_NEAR(end.heading, 1.2, 0.05);
  EXPECT_THAT(end.position, Near(Vec3d{0.4 - 0.4 * std::cos(1.2), 0, 0.4 * std::sin(1.2)}, 0.02));
}

TEST_F(SavedWalk, ReadsBackAsJointAngles) {
  for (const auto& [name, tolerance] : {std::pair{"w.tarsus", 1e-3}, std::pair{"w.CSV", 1e-8}}) {
    ASSERT_TRUE(save_frames(robot, frames, "walk", folder.path(name)));
    const std::vector<RobotFrame> read = open_frames(robot, folder.path(name)).value();
    ASSERT_EQ(read.size(), frames.size());
    for (std::size_t i = 0; i < read.size(); ++i) {
      ASSERT_NEAR(read[i].time, frames[i].time, 1e-6);
      ASSERT_THAT(read[i].angles,
                  testing::Pointwise(testing::DoubleNear(tolerance), frames[i].angles));
      ASSERT_THAT(read[i].body.translation, Near(frames[i].body.translation, tolerance));
      ASSERT_EQ(read[i].planted, frames[i].planted);
    }
    EXPECT_THAT(open_frames(preset_robot("octopod"), folder.path(name)).error().message(),
                HasSubstr("left_second_"));
  }
  EXPECT_THAT(open_frames(robot, folder.path("w.tarsus"), "wlak").error().message(),
              HasSubstr("'walk'"));
}

TEST(AnglesCsv, ReadsWhatSpreadsheetsSaveAndNamesWhatIsWrong) {
  RobotDesign design = radial_design(1);
  design.legs[0].name = "a";
  const Robot robot = build_robot(design).value();
  const ScratchFolder folder;
  const auto read = [&](const std::string& text) {
    return open_frames(robot, folder.write("a.csv", text));
  };
  for (const char* text : {"time,a_alpha,a_beta,a_gamma\n0.5,0,0.25,-1.0471975512",
                           "\xEF\xBB\xBFMy wave;;\r\n\r\nNote;A Gamma (deg);Time "
                           "[ms];a_beta;a_alpha\r\n\"x;y\";-60;500;0,25;0\r\n;;;;\r\n",
                           "time\ta_alpha\ta_beta\ta_gamma_deg\r .5 \t-0\t2.5E-01\t−60\r"}) {
    const std::vector<RobotFrame> frames = read(text).value();
    ASSERT_EQ(frames.size(), 1U);
    EXPECT_EQ(frames[0].time, 0.5);
    EXPECT_THAT(frames[0].angles,
                testing::Pointwise(testing::DoubleNear(1e-9), {0.0, 0.25, -kPi / 3}));
  }
  const std::string header = "time,a_alpha,a_beta,a_gamma\n";
  for (const auto& [rows, message] : {std::pair{"0,0,x,0", "a.csv:2: a_beta is 'x'"},
                                      {"#REF!,0,0,0", "a.csv:2: time is '#REF!'"},
                                      {"0,0,0", "a.csv:2: a_gamma is ''"},
                                      {"0,0,0,5,0,25", "a.csv:2: the row has 6 cells"},
                                      {"1,0,0,0\n1,0,0,0", "a.csv:3: the time is no later"},
                                      {"0,0,45,0", "end its heading in (deg)"},
                                      {"", "no row after the header"}}) {
    EXPECT_THAT(read(header + rows).error().message(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace tarsus::test
