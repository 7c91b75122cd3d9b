// Meshes, additive clips, bounds and mirrors through whole jobs, and on real characters.

#include <gmock/gmock.h>

#include <filesystem>

#include "formats/files.hpp"
#include "formats/samples.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/jobs/compress.hpp"
#include "tarsus/jobs/inspect.hpp"

namespace tarsus::test {
namespace {

const std::string kCorpusFolder = TARSUS_SHARED_DIR "/corpus/";

std::vector<Vec3> all_vertices(const Asset& asset, const Archive& meshes, const Poser& poser,
                               double time) {
  std::vector<Mat4d> matrices(poser.joints.size());
  std::vector<double> values(poser.tracks.size());
  poser.evaluate(time, matrices, values);
  std::vector<Vec3> all;
  for (const Mesh& mesh : meshes.meshes()) {
    const std::vector<Vec3> vertices = posed_vertices(mesh, matrices, poser.tracks, values);
    all.insert(all.end(), vertices.begin(), vertices.end());
  }
  EXPECT_FALSE(all.empty()) << asset.path;
  return all;
}

TEST(Character, MeshesAndAdditiveClipsSurviveAnArchiveBeingCompressedAgain) {
  const ScratchFolder folder;
  const std::string source = folder.write("arm.glb", arm_data().glb(kArmGltf));
  const std::string once = folder.path("once.tarsus");
  const std::string twice = folder.path("twice.tarsus");
  ASSERT_TRUE(
      compress_files({.inputs = {source},
                      .output = once,
                      .compression = {.additive = {.clips = {"wave"}, .base_is_rest = true}}}));
  for (const std::string& rig : {once, source}) {
    ASSERT_TRUE(compress_files({.inputs = {once}, .output = twice, .gather = {.rig = rig}}));
    const Asset asset = open_asset(twice).value();
    const auto& archive = std::get<Archive>(asset.content);
    EXPECT_TRUE(archive.clips()[0].is_additive());
    // At 1 s the weights are 0.5 and 0.25 on targets that each repeat the vertex, and the shoulder
    // has made a quarter turn under a scale of 2, 5 m along z.
    const Vec3 vertex = all_vertices(asset, archive, make_poser(asset, {}).value(), 1)[0];
    EXPECT_LE(length(vertex - Vec3{-2 * 1.75F * 0.25F, 0, 5}), 3e-3);
  }
}

TEST(Character, RealOnesStayInsideBoundsThatAreNotMuchLarger) {
  if (!std::filesystem::exists(kCorpusFolder)) GTEST_SKIP() << "there is no corpus";
  const ScratchFolder folder;
  for (const std::string name : {"Knight.glb", "RobotExpressive.glb", "m2m_bird.glb"}) {
    const std::string path = folder.path("out.tarsus");
    ASSERT_TRUE(
        compress_files({.inputs = {kCorpusFolder + "gltf/" + name},
                        .output = path,
                        .compression = {.finds_locomotion = false,
                                        .compress = {.error = 1e-2, .effort = Effort::kFast}}}));
    const Asset asset = open_asset(path).value();
    const auto& archive = std::get<Archive>(asset.content);
    for (const Clip& clip : archive.clips()) {
      const Poser poser = make_poser(asset, std::string(clip.name())).value();
      Box seen;
      for (int step = 0; step <= 61; ++step) {
        for (const Vec3 v : all_vertices(asset, archive, poser, clip.duration() * step / 61))
          seen = merged(seen, {v, v});
      }
      const Box bounds = clip.bounds();
      EXPECT_EQ(merged(bounds, seen), bounds) << name << ": " << clip.name();
      EXPECT_LT(length(bounds.high - bounds.low), 1.4 * length(seen.high - seen.low))
          << name << ": " << clip.name();
    }
  }
}

TEST(Character, RealRigsArePairedAndMirrorAboutAnUprightPlane) {
  if (!std::filesystem::exists(kCorpusFolder)) GTEST_SKIP() << "there is no corpus";
  const std::vector<std::array<std::string, 3>> rigs{
      {"gltf/Knight.glb", "hand.l", "hand.r"},
      {"gltf/Fox.glb", "b_LeftHand_011", "b_RightHand_08"},
      {"bvh/cmu_02_01.bvh", "LHipJoint", "RHipJoint"},
      {"bvh/cmudaz_jump.bvh", "lThigh", "rThigh"},
      {"bvh/accad_C03_Run.bvh", "LeftFoot", "RightFoot"}};
  for (const auto& [file, left, right] : rigs) {
    const Skeleton skeleton = meshes_of(open_asset(kCorpusFolder + file).value())->skeleton();
    const Mirror sides = Mirror::create(skeleton).value();
    EXPECT_EQ(skeleton.joints()[sides.partner(skeleton.find_joint(left).value())].name, right);
    EXPECT_NEAR(sides.normal().y, 0, 1e-6) << file;
  }
}

}  // namespace
}  // namespace tarsus::test
