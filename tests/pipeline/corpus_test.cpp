// Real files, against counts and units that were published with them.

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/inspect.hpp"
#include "tarsus/jobs/open.hpp"

namespace tarsus::test {
namespace {

const std::string kShared = TARSUS_SHARED_DIR;
const std::string kAssimpModels = "/usr/share/assimp/models";

TEST(Corpus, JointsFramesAndUnitsAreThoseThatThePeersUsed) {
  std::ifstream table(kShared + "/peers/sizes.tsv");
  if (!table) GTEST_SKIP() << "there is no corpus at " << kShared;

  // The peers sampled these at 30 Hz, though their keys lie on the grid of this rate.
  const std::map<std::string, double> other_rates = {{"A_TPose", 24},
                                                     {"Pistol_Aim_Down", 24},
                                                     {"Pistol_Aim_Neutral", 24},
                                                     {"Pistol_Aim_Up", 24},
                                                     {"Run", 120}};
  std::map<std::string, Asset> assets;
  std::string line;
  std::getline(table, line);
  while (std::getline(table, line)) {
    std::string name;
    std::size_t joints = 0;
    std::size_t frames = 0;
    double rate = 0;
    double unit = 0;
    std::istringstream(line) >> name >> joints >> frames >> rate >> unit;
    const std::string file = name.substr(0, name.find('#'));
    if (!assets.contains(file))
      assets.emplace(file, open_asset(kShared + "/corpus/" + file).value());

    const Summary summary = inspect(assets.at(file)).value();
    const bool is_bvh = file == name;
    const ClipSummary& clip =
        summary.clips.at(is_bvh ? 0 : std::stoul(name.substr(file.size() + 1)));
    if (other_rates.contains(clip.name) && file != "gltf/m2m_fox.glb") {
      frames = std::lround(clip.duration * other_rates.at(clip.name)) + 1;
    }
    EXPECT_EQ(summary.joints.size(), joints) << name;
    EXPECT_EQ(clip.frames, frames) << name;
    EXPECT_EQ(assets.at(file).unit, is_bvh ? unit : 1) << name;
  }
  EXPECT_GT(assets.size(), 30U);
}

TEST(Corpus, CapturesOnDifferentRigsBindWithTheirSharedJointsInPlace) {
  if (!std::filesystem::exists(kShared)) GTEST_SKIP() << "there is no corpus at " << kShared;
  const std::vector files = {kShared + "/corpus/bvh/cmu_02_01.bvh",
                             kShared + "/corpus/bvh/accad_C03_Run.bvh"};
  const Scene bound = gather(files, {}).value().scene;
  const Scene run = std::get<Scene>(open_asset(files[1]).value().content);
  for (const double time : *run.clips[0].joints[0].rotation->times) {
    for (const char* joint : {"Head", "LeftHand", "RightFoot"}) {
      ASSERT_THAT(matrix_of(bound, joint, time, 1), NearMatrix(matrix_of(run, joint, time), 1e-12));
    }
  }
}

TEST(AssimpModels, EachIsReadOrRefusedByName) {
  if (!std::filesystem::exists(kAssimpModels)) GTEST_SKIP() << "assimp-testmodels is not installed";
  std::map<std::string, std::size_t> clips;
  const std::vector<std::string> files = expand_folders(std::vector{kAssimpModels}).value();
  for (const std::string& file : files) {
    const auto summary =
        open_asset(file).and_then([](const Asset& asset) { return inspect(asset); });
    if (summary) {
      clips[std::filesystem::path(file).filename().string()] = summary->clips.size();
    } else {
      EXPECT_THAT(summary.error().message(), testing::StartsWith(file + ":"));
    }
  }
  for (const char* animated :
       {"01_01.bvh", "Boxing_Toes.bvh", "AnimatedMorphCube.gltf", "simple_skin.gltf"}) {
    EXPECT_EQ(clips[animated], 1U) << animated;
  }
}

}  // namespace
}  // namespace tarsus::test
