#include <gmock/gmock.h>

#include "formats/files.hpp"
#include "mannequin.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/retarget.hpp"

namespace tarsus::test {
namespace {

Result<std::vector<JointPair>> map_in(const std::string& text) {
  return read_joint_map(std::as_bytes(std::span(text)), "map.toml");
}

TEST(JointMapFile, AnyNameSurvivesBeingWrittenAndRead) {
  const std::vector<JointPair> map{
      {"hips", "mixamorig:Hips", "腰"}, {"left_toe", "a \"toe\"\\\n", ""}, {"", "tail", "tail.1"}};
  EXPECT_EQ(map_in(write_joint_map(map)).value(), map);
}

TEST(JointMapFile, EachFaultHasItsLine) {
  EXPECT_EQ(map_in("").error().message(), "map.toml:1: the map names no joint");
  EXPECT_THAT(map_in("hips = [\"a\"]\nleft_fot = [\"a\", \"b\"]\n").error().message(),
              testing::AllOf(testing::HasSubstr("map.toml:1: give two names"),
                             testing::ContainsRegex("map.toml:2: .*did you mean 'left_foot'")));
}

TEST(RetargetFile, WritesTheRigWithItsMeshAndTheChosenClipsButNeverOverAnInput) {
  const ScratchFolder folder;
  RetargetJob job{folder.path("motion.glb"), folder.path("rig.glb"), folder.path("out.tarsus")};
  job.retargeting.clips = {"run"};
  Scene scene = make_mannequin();
  ASSERT_TRUE(save_scene(scene, job.input, {.meshes = false}));
  scale_lengths(scene, 2);
  ASSERT_TRUE(save_scene(scene, job.rig));

  ASSERT_TRUE(run(job, desktop()));
  const auto archive = std::get<Archive>(open_asset(*job.output).value().content);
  EXPECT_EQ(archive.meshes().size(), 1);
  ASSERT_EQ(archive.clips().size(), 1);
  EXPECT_EQ(archive.clips()[0].name(), "run");
  job.output = job.rig;
  EXPECT_THAT(run(job, desktop()).error().message(), testing::HasSubstr("one of the inputs"));
}

}  // namespace
}  // namespace tarsus::test
