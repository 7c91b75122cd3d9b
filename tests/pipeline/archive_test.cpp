#include <filesystem>

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "formats/samples.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/inspect.hpp"
#include "tarsus/jobs/open.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class CompressFiles : public testing::Test {
 protected:
  ScratchFolder folder;
  std::string source = folder.write("arm.glb", arm_data().glb(kArmGltf));
  std::string output = folder.path("arm.tarsus");
};

TEST_F(CompressFiles, AnArchivePosesAsItsSourceDoes) {
  ASSERT_EQ(message_of(compress_files({{source}, output})), "(no error)");
  const Asset archive = open_asset(output).value();
  const Poser poser = make_poser(archive, "wave").value();
  EXPECT_THAT(poser.joints, ElementsAre("hand", "shoulder", "node_3"));
  EXPECT_THAT(poser.tracks, ElementsAre("skin.smile", "skin.morph_1"));
  EXPECT_EQ(poser.frame_times.size(), 37U);

  std::vector<Mat4d> matrices(3);
  std::vector<double> values(2);
  poser.evaluate(1, matrices, values);
  EXPECT_THAT(matrices[0].column(3), Near(Vec3d{0, 4, 5}, 1e-4));
  EXPECT_NEAR(values[1], 0.25, 1e-3);
}

TEST_F(CompressFiles, DecompressingKeepsFramesSkinsAndSteps) {
  ASSERT_TRUE(compress_files({{source}, output}));
  const Scene scene = decompress(Archive::open(output).value());
  ASSERT_EQ(message_of(validate(scene)), "(no error)");
  EXPECT_NEAR(scene.clips.at(0).frame_interval.value(), 1.0 / 24, 1e-9);
  EXPECT_THAT(scene.skins.at(0).joints, ElementsAre(1, 0));
  EXPECT_THAT(position_of(scene, "hand", 1), Near(Vec3d{0, 4, 5}, 1e-4));

  // Between the frames before a step, the hand waits to jump while the shoulder goes on turning.
  const double angle = 0.98 * kPi / 2;
  EXPECT_THAT(position_of(scene, "hand", 0.99),
              Near(Vec3d{2 * std::cos(angle), 2 * std::sin(angle), 5}, 1e-3));
}

/// A curve that glides, is cut, and glides on; and with `glides` false, one that only steps.
Scene cut_camera(bool glides) {
  Scene scene{.joints = {{.name = "camera"}}};
  Curve path{
      glides ? Interpolation::kLinear : Interpolation::kStep,
      std::make_shared<const std::vector<double>>(std::vector{0.0, 1.0, 1 + 5e-6, 1.517, 2.0}),
      {0, 0, 0, 1, 0, 0, 25, 0, 0, 25, 3, 0, 25, 3, 2}};
  scene.clips = {{.name = "cut", .duration = 2, .joints = {{.translation = std::move(path)}}}};
  return scene;
}

TEST(Decompress, GivesCurvesThatPlayAsTheArchiveDoesOnBothSidesOfEveryStep) {
  for (const bool glides : {true, false}) {
    const Archive archive =
        Archive::from_bytes(compress(cut_camera(glides)).value().archive).value();
    const Scene scene = decompress(archive);
    ASSERT_EQ(message_of(validate(scene)), "(no error)");
    EXPECT_NEAR(scene.clips[0].duration, 2, 1e-9);
    for (const double time : {0.0, 0.31, 0.99999, 1.0, 1.00001, 1.2, 1.51698, 1.517, 1.9, 2.0}) {
      const Vec3 played = sample_joint(archive.clips()[0], time, 0).translation;
      EXPECT_THAT(position_of(scene, "camera", time), Near(cast<double>(played), 2e-5))
          << glides << " at " << time;
    }
  }
}

TEST_F(CompressFiles, NoSourceIsEverReplaced) {
  ASSERT_TRUE(compress_files({{source}, output}));
  const std::string other = folder.write("other.bvh", kLegBvh);
  const std::string link = folder.path("link.tarsus");
  std::filesystem::create_symlink(source, link);

  EXPECT_THAT(message_of(compress_files({{source}, link})), HasSubstr("one of the inputs"));
  EXPECT_THAT(message_of(compress_files({{output}, output})), HasSubstr("one of the inputs"));
  EXPECT_THAT(message_of(compress_files({{source}, output, {.rig = output}})), HasSubstr("inputs"));
  EXPECT_THAT(message_of(compress_files({{source}, other})), HasSubstr("a source file"));
  EXPECT_EQ(contents_of(other), kLegBvh);
}

TEST_F(CompressFiles, AFailureLeavesTheOldOutput) {
  folder.write("arm.tarsus", "old");
  const auto report = compress_files({{source}, output, {}, {.compress = {.error = 1e-12}}});
  EXPECT_EQ(report.error().code(), ErrorCode::kNoSolution);
  EXPECT_EQ(contents_of(output), "old");
}

}  // namespace
}  // namespace tarsus::test
