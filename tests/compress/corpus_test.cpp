// Real files: the error bound, and sizes against those that were measured for ACL.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "compress/judge.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/gltf.hpp"

namespace tarsus::test {
namespace {

const std::string kShared = TARSUS_SHARED_DIR;

struct Target {
  const char* name;
  double error;
  /// Of the table of sizes: ACL's bytes with the rest pose left out, where it reaches the error.
  const char* column;
  /// Of ACL's bytes: the most that rounds to the figure in docs/benchmarks.md.
  double share_at_120_hz;
  double share_at_30_hz;
  double share_of_games;
};

constexpr Target kFine{
    "TenthOfAMillimetre", 1e-4, "acl_restpose_bytes_at_0.1mm", 0.495, 0.585, 0.445};
constexpr Target kCoarse{"Millimetre", 1e-3, "acl_restpose_bytes_at_1mm", 0.375, 0.455, 0.415};

/// For each clip, as in "bvh/walk.bvh" or "gltf/fox.glb#2", its cells by the name of the column.
using Table = std::map<std::string, std::map<std::string, std::string>>;

Table read_sizes() {
  std::ifstream file(kShared + "/peers/sizes.tsv");
  std::string header;
  std::getline(file, header);
  Table table;
  for (std::string line; std::getline(file, line);) {
    std::istringstream columns(header);
    std::istringstream cells(line);
    auto& row = table[line.substr(0, line.find_first_of(":\t"))];
    for (std::string column; columns >> column;) std::getline(cells, row[column], '\t');
  }
  return table;
}

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(kShared + "/corpus/" + folder)) {
    if (entry.path().extension() == ".bin") continue;
    files.push_back(folder + "/" + entry.path().filename().string());
  }
  return files;
}

/// In the unit that the corpus's list of sources gives.
Scene read_scene(const std::string& file) {
  const bool is_capture = file.starts_with("bvh/");
  double unit = is_capture || file == "gltf/Fox.glb" ? 0.01 : 1;
  if (file.starts_with("bvh/cmu_")) unit = 0.056444;
  const std::string path = kShared + "/corpus/" + file;
  return (is_capture ? kBvhFormat.read : kGltfFormat.read)(read_file(path).value(), path, {unit},
                                                           disk())
      .value()
      .scene;
}

struct Totals {
  double ours = 0;
  double acl = 0;

  void add(const Clip& clip, const std::string& acl_bytes) {
    if (acl_bytes == "NA") return;
    ours += static_cast<double>(clip.size_bytes());
    acl += std::stod(acl_bytes);
  }

  void expect_at_most(double share, const char* set) const {
    std::cout << set << ": " << ours / acl << " of ACL's bytes\n";
    EXPECT_LE(ours / acl, share) << set;
  }
};

class CorpusAtA : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (sizes.empty()) GTEST_SKIP() << "there is no corpus at " << kShared;
  }

  const Table sizes = read_sizes();
};

INSTANTIATE_TEST_SUITE_P(Error, CorpusAtA, testing::Values(kFine, kCoarse),
                         [](const auto& test) { return test.param.name; });

// A capture has no skin, so its default shell is the 3 cm that ACL was measured with.
TEST_P(CorpusAtA, EveryCaptureHoldsTheBoundInAFractionOfAclsBytes) {
  Totals at_120_hz;
  Totals at_30_hz;
  Totals all;
  for (const std::string& file : files_in("bvh")) {
    SCOPED_TRACE(file);
    const Judge judge(read_scene(file), {.error = GetParam().error});
    judge.expect_bound();
    const auto& row = sizes.at(file);
    (row.at("fps") == "120" ? at_120_hz : at_30_hz).add(judge.clip(), row.at(GetParam().column));
    all.add(judge.clip(), row.at("acl_closest_bytes_0.1mm"));
  }
  at_120_hz.expect_at_most(GetParam().share_at_120_hz, "capture at 120 Hz");
  at_30_hz.expect_at_most(GetParam().share_at_30_hz, "capture at 30 Hz");
  EXPECT_LE(all.ours, all.acl) << "with the clips where ACL misses 0.1 mm";
}

TEST_P(CorpusAtA, EveryGltfFileHoldsTheBound) {
  const std::vector<std::string> files = files_in("gltf");
  EXPECT_FALSE(files.empty());
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    // With no error given, a file is compressed even where floats cannot hold the default.
    Judge(read_scene(file), {.default_error = GetParam().error}).expect_bound();
  }
}

TEST_P(CorpusAtA, GameClipsTakeAFractionOfAclsBytes) {
  Totals totals;
  for (const std::string& file : files_in("gltf")) {
    Scene scene = read_scene(file);
    const std::vector<SourceClip> clips = std::move(scene.clips);
    for (std::size_t i = 0; i < clips.size(); ++i) {
      const auto row = sizes.find(file + "#" + std::to_string(i));
      if (row == sizes.end()) continue;
      SCOPED_TRACE(row->first);
      scene.clips = {clips[i]};
      const double rate = std::stod(row->second.at("fps"));
      const Judge judge(scene, {.error = GetParam().error, .shell = 0.03, .rate = rate});
      judge.expect_bound();
      totals.add(judge.clip(), row->second.at(GetParam().column));
    }
  }
  totals.expect_at_most(GetParam().share_of_games, "game clips");
}

TEST(Cases, ThatCodec1GotWrongHoldTheBoundAtEveryInstantAndVertex) {
  const std::filesystem::path folder = kShared + "/cases/bound";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "there are no cases at " << folder;
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string path = entry.path().string();
    SCOPED_TRACE(path);
    const Judge judge(read_gltf(read_file(path).value(), path, {}).value().scene, {});
    judge.expect_bound();
    // Floats near 200 are 0.015 mm apart, and a person's rig adds ten such roundings.
    EXPECT_LE(judge.compressed().clips[0].error_bound, path.ends_with("run_cm.glb") ? 3e-4 : 1e-4);
    ++count;
  }
  EXPECT_EQ(count, 7U);
}

}  // namespace
}  // namespace tarsus::test
