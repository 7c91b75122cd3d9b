// Runs the built program through a POSIX shell, as a user would.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/files.hpp"
#include "formats/samples.hpp"

namespace tarsus::test {

using Json = nlohmann::json;

namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;
};

class Program : public testing::Test {
 protected:
  Program() {
    folder.write("leg.bvh", kLegBvh);
    folder.write("arm.glb", arm_data().glb(kArmGltf));
  }

  Outcome run(const std::string& arguments, const std::string& before = "") {
    const std::string command = "cd '" + folder.path() + "' && { " + before +
                                " '" TARSUS_PROGRAM "' " + arguments + "; } >.out 2>.err";
    const int status = std::system(command.c_str());
    return {WEXITSTATUS(status), contents_of(folder.path(".out")),
            contents_of(folder.path(".err"))};
  }

  /// Requires that standard output is one JSON value and nothing else.
  Json json(const std::string& arguments) {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return Json::parse(outcome.out);
  }

  void expect_failure(const std::string& arguments, int exit_code, const std::string& message) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.exit_code, exit_code) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
  }

  ScratchFolder folder;
};

TEST_F(Program, AClipsNameMayHaveACommaAndAnOutputKeepsItsPermissions) {
  namespace fs = std::filesystem;
  folder.write("Run, fast.bvh", kLegBvh);
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("a.tarsus", "old"), own);
  const Json one = json("compress leg.bvh 'Run, fast.bvh' --clip 'Run, fast' -o a.tarsus");
  ASSERT_EQ(one["clips"].size(), 1U);
  EXPECT_EQ(one["clips"][0]["name"], "Run, fast");
  EXPECT_EQ(
      json("compress leg.bvh 'Run, fast.bvh' --clips 'leg,Run, fast' -o a.tarsus")["clips"].size(),
      2U);
  EXPECT_EQ(fs::status(folder.path("a.tarsus")).permissions(), own);
}

TEST_F(Program, ARecipeCannotWriteOverItselfUnderAnyName) {
  const std::string recipe = "inputs = 'leg.bvh'\noutput = '{clip}.glb'\n";
  folder.write("leg.glb", recipe);
  expect_failure("build leg.glb", 1, "the output is one of the inputs");
  EXPECT_EQ(contents_of(folder.path("leg.glb")), recipe);
}

TEST_F(Program, StoresMeshesBoundsAndAdditiveClipsAndPosesVertices) {
  json("compress arm.glb -o a.tarsus --additive wave --base wave --base-time 1s");
  const Json stored = json("inspect a.tarsus");
  EXPECT_EQ(stored["meshes"], json("inspect arm.glb")["meshes"]);
  EXPECT_EQ(stored["meshes"][0]["targets"][0], "skin.smile");
  EXPECT_EQ(stored["clips"][0]["additive"], true);
  EXPECT_GT(stored["clips"][0]["bounds"]["high"][2], 5);
  // The second target, at weight 1, doubles the vertex, and so does the root, 5 m along z.
  EXPECT_EQ(json("pose arm.glb --time 0 --vertices")["poses"][0]["vertices"][0],
            Json::parse("[0, 1, 5, 4, 0, 7]"));
  expect_failure("compress arm.glb -o a.tarsus --additive nod", 1, "no clip is named 'nod'");
  expect_failure("compress arm.glb -o a.tarsus --base-rest", 2, "no additive clip");
  json("compress arm.glb -o a.tarsus --no-meshes");
  expect_failure("pose a.tarsus --time 0 --vertices", 1, "a.tarsus: the file has no mesh");
}

TEST_F(Program, HelpShowsExamplesOfEachCommand) {
  for (const std::string command : {"inspect", "compress", "pose", "bench"}) {
    for (const Outcome& help : {run("--help"), run(command + " --help")}) {
      EXPECT_EQ(help.exit_code, 0);
      EXPECT_THAT(help.out, AllOf(HasSubstr("Examples:"), HasSubstr("  tarsus " + command + " ")));
    }
  }
  EXPECT_THAT(run("--version").out, testing::MatchesRegex("tarsus [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(Program, BadUsageExitsWithTwo) {
  expect_failure("", 2, "command");
  expect_failure("dance", 2, "dance");
  expect_failure("inspect", 2, "FILE");
  expect_failure("inspect leg.bvh --unit parsec", 2, "--unit");
  expect_failure("compress leg.bvh", 2, "--output");
  expect_failure("compress leg.bvh -o a --error 0", 2, "--error");
  expect_failure("compress leg.bvh -o a --threads -1", 2, "--threads");
  expect_failure("compress leg.bvh -o a --effort some", 2, "fast or default");
  expect_failure("compress leg.bvh -o leg.bvh", 2, "one of the inputs");
  expect_failure("compress leg.bvh -o new.glb", 2, "the output is an archive");
  expect_failure("compress leg.bvh -o a --eror 1mm", 2, "did you mean '--error'?");
  expect_failure("compress leg.bvh -o ''", 2, "the file name is empty");
  expect_failure("pose leg.bvh --time 1m", 2, "'1m' is not a time");
  expect_failure("pose leg.bvh", 2, "--time or --all-frames");
  expect_failure("pose leg.bvh --time 0 --all-frames", 2, "either");
  expect_failure("pose leg.bvh --time 0,nan", 2, "'nan'");
  expect_failure("bench a --workload nap", 2, "--workload");
  expect_failure("bench a --poses 0", 2, "--poses");
  EXPECT_EQ(run("inspect leg.bvh", "TARSUS_SIMD=ABACUS").exit_code, 2);
}

TEST_F(Program, BadInputExitsWithOneAndWritesNothing) {
  folder.write("cut.bvh", kLegBvh.substr(0, kLegBvh.size() - 9));
  expect_failure("inspect absent.glb --json", 1, "absent.glb");
  expect_failure("compress leg.bvh cut.bvh -o a.tarsus --json", 1, "cut.bvh:26: frame 2 has 9");
  expect_failure("compress leg.bvh -o absent/a.tarsus", 1, "absent/a.tarsus");
  expect_failure("compress arm.glb -o a.tarsus --error 1e-12", 1, "arm.glb");
  expect_failure("pose arm.glb --clip run --time 0", 1, "the file has 'wave'");
  expect_failure("bench leg.bvh", 1, "tarsus compress");
  EXPECT_FALSE(std::filesystem::exists(folder.path("a.tarsus")));

  json("compress arm.glb -o a.tarsus");
  folder.write("cut.tarsus", contents_of(folder.path("a.tarsus")).substr(0, 100));
  expect_failure("pose cut.tarsus --time 0", 1, "cut.tarsus: ");
}

TEST_F(Program, OutputThatCannotBeWrittenIsAFailure) {
  expect_failure("inspect leg.bvh >&-", 1, "cannot write");
  folder.write("a.tarsus", "old");
  EXPECT_EQ(run("compress leg.bvh -o a.tarsus", "ulimit -f 0;").exit_code, 1);
  EXPECT_EQ(contents_of(folder.path("a.tarsus")), "old");
}

TEST_F(Program, ConvertWritesWhatWasAskedAndNeverOverAnInput) {
  json("convert leg.bvh --from 0.5 --rename Knee=shin,leg=kick --scale 2 -o kick.GLB");
  json("convert kick.GLB --out-unit m --order XYZ -o '{clip}.bvh'");
  EXPECT_THAT(contents_of(folder.path("kick.bvh")),
              AllOf(HasSubstr("JOINT shin"), HasSubstr("OFFSET 0 -2 0"), HasSubstr("Frames: 2\n"),
                    HasSubstr("Xrotation Yrotation Zrotation"), HasSubstr("CHANNELS 6 Xposition")));
  expect_failure("convert leg.bvh -o ./leg.bvh", 2, "one of the inputs");
  expect_failure("convert leg.bvh -o '{clip}.bvh'", 2, "one of the inputs");
  expect_failure("convert leg.bvh -o leg.obj", 2, ".glb, .gltf, .vrm, .vrma or .bvh");
  expect_failure("convert leg.bvh --order zxz -o a.bvh", 2, "--order");

  json("convert leg.bvh --rename leg=../out -o '{clip}.gltf'");
  EXPECT_TRUE(std::filesystem::exists(folder.path("_._out.gltf")));
  EXPECT_EQ(run("convert leg.bvh -o kick.bvh", "ulimit -f 0;").exit_code, 1);
  EXPECT_THAT(contents_of(folder.path("kick.bvh")), HasSubstr("JOINT shin"));
}

TEST_F(Program, KeepGoingWritesTheGoodInputsNamesTheBadAndStillFails) {
  folder.write("takes/a.bvh", kLegBvh.substr(0, 300));
  folder.write("takes/b.BVH", kLegBvh);
  folder.write("takes/c.bvh", kLegBvh);
  expect_failure("compress takes -o all.tarsus", 1, "takes/a.bvh:");
  EXPECT_FALSE(std::filesystem::exists(folder.path("all.tarsus")));
  const Outcome outcome = run("compress takes --keep-going -o all.tarsus --json");
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error: takes/a.bvh:"));
  EXPECT_EQ(Json::parse(outcome.out)["skipped"].size(), 1U);
  EXPECT_EQ(json("inspect all.tarsus")["clips"].size(), 2U);
  expect_failure("compress takes/a.bvh --keep-going -o none.tarsus", 1, "takes/a.bvh:");
}

TEST_F(Program, ARecipeDoesNotWriteOverItself) {
  folder.write("self.toml", "inputs = 'leg.bvh'\noutput = 'self.toml'\n");
  // The second run would find an archive there.
  for (int i = 0; i < 2; ++i) expect_failure("build self.toml", 1, "one of the inputs");
}

TEST_F(Program, ARecipeCutsMarksAndBoundsClipsWithPathsFromItsOwnFolder) {
  const std::string recipe = R"(inputs = "../leg.bvh"
output = "leg.tarsus"
unit = "cm"
error = "2mm"
resample = 50
joint_error = { Foot = "0.02mm" }
[[clip]]
name = "start"
source = "leg"
to = 0.5
events = [{ time = 0.25, name = "thud" }]
[[clip]]
name = "end"
source = "leg"
from = 0.5
error = "5mm"
additive = true
)";
  folder.write("project/leg.toml", recipe);
  const Json built = json("build project/leg.toml")["clips"];
  EXPECT_EQ(built.at(0)["error_mm"], 2);
  EXPECT_EQ(built.at(1)["error_mm"], 5);
  const Json clips = json("inspect project/leg.tarsus")["clips"];
  EXPECT_EQ(clips.at(0)["events"], Json::parse(R"([{"time":0.25,"name":"thud"}])"));
  EXPECT_EQ(clips.at(1)["additive"], true);

  const Json exact = json("pose leg.bvh --unit cm --rate 50 --all-frames")["poses"];
  const Json stored = json("pose project/leg.tarsus --all-frames")["poses"];
  ASSERT_EQ(stored.size(), 26U);
  for (std::size_t frame = 0; frame < stored.size(); ++frame) {
    const auto foot = [&](const Json& poses) {
      const auto matrix = poses[frame]["matrices"][2].get<std::vector<double>>();
      return std::vector(matrix.begin() + 12, matrix.end());
    };
    EXPECT_THAT(foot(stored), Pointwise(DoubleNear(2e-5), foot(exact))) << frame;
  }

  folder.write("project/bad.toml",
               replaced(replaced(recipe, "resample", "resampel"), "\"2mm\"", "0.1"));
  expect_failure("build project/bad.toml", 1,
                 "bad.toml:4: 'error': so large an error needs its unit");
  expect_failure("build project/bad.toml", 1, "did you mean 'resample'");
  folder.write("project/bad.toml", replaced(recipe, "Foot", "Fu\u00DF"));
  expect_failure("build project/bad.toml", 1, "bad.toml:6: ");
  folder.write("project/bad.toml", replaced(recipe, "Foot", "Toe"));
  expect_failure("build project/bad.toml", 1, "joint 'Toe', which is not there");
}

TEST_F(Program, ARobotsFileIsARigWithShapes) {
  folder.write("arm.URDF", R"(<robot name="arm"><link name="base"/><link name="hand"/>
    <joint name="wrist" type="continuous"><parent link="base"/><child link="hand"/>
    <origin xyz="0 0 1"/></joint></robot>)");
  const Json listed = json("inspect arm.URDF");
  EXPECT_EQ(listed["format"], "robot");
  EXPECT_EQ(listed["joints"],
            Json::parse(R"([{"name":"base","parent":-1},{"name":"hand","parent":0}])"));
  EXPECT_GT(listed["meshes"].at(0)["triangles"], 0);
}

TEST_F(Program, InspectListsTheSameForASourceAndItsArchive) {
  json("compress leg.bvh --rate 10 -o leg.tarsus");
  for (const char* file : {"leg.bvh --rate 10", "leg.tarsus"}) {
    const Json listed = json(std::string("inspect ") + file);
    EXPECT_EQ(listed["joints"], Json::parse(R"([{"name":"Hips","parent":-1},
        {"name":"Knee","parent":0},{"name":"Foot","parent":1}])"));
    EXPECT_EQ(listed["clips"][0]["name"], "leg");
    EXPECT_EQ(listed["clips"][0]["duration"], 1);
    EXPECT_EQ(listed["clips"][0]["frames"], 11);
  }
  EXPECT_THAT(run("inspect leg.bvh").err, AllOf(HasSubstr("centimetres"), HasSubstr("1.8 m")));
}

TEST_F(Program, PosePrintsColumnMajorMatricesInMetres) {
  json("compress leg.bvh --unit cm -o leg.tarsus");
  json("compress leg.tarsus -o again.tarsus");
  for (const char* file : {"leg.bvh --unit 0.01", "leg.tarsus", "again.tarsus"}) {
    const Json posed = json(std::string("pose --time -1,0.5 ") + file);
    EXPECT_EQ(posed["joints"], Json({"Hips", "Knee", "Foot"}));
    EXPECT_EQ(posed["poses"][1]["time"], 0.5);
    EXPECT_THAT(posed["poses"][1]["matrices"][1].get<std::vector<double>>(),
                Pointwise(DoubleNear(0.007), std::vector<double>{0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0,
                                                                 0.015, 1.8, -1, 1}));
    EXPECT_EQ(json(std::string("pose --all-frames ") + file)["poses"].size(), 3U);
  }
}

TEST_F(Program, TimesAndRatesTakeUnits) {
  const Json poses = json("pose leg.bvh --time '0.5s, 250 ms, 1'")["poses"];
  EXPECT_EQ(poses.at(0)["time"], 0.5);
  EXPECT_EQ(poses.at(1)["time"], 0.25);
  EXPECT_EQ(poses.at(2)["time"], 1);
  EXPECT_EQ(json("inspect leg.bvh --rate 10Hz")["clips"][0]["frames"], 11);
  EXPECT_EQ(json("inspect leg.bvh --rate 20fps")["clips"][0]["frames"], 21);
}

TEST_F(Program, AnArchiveCanGiveTheRigWithoutItsClips) {
  json("compress leg.bvh --unit cm -o rig.tarsus");
  const Json report = json("compress leg.bvh --unit cm --rig rig.tarsus -o a.tarsus");
  EXPECT_EQ(report["clips"].size(), 1U);
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("already compressed")));
  EXPECT_THAT(run("compress rig.tarsus -o a.tarsus").err, HasSubstr("already compressed"));
}

TEST_F(Program, PosePrintsTracks) {
  const Json posed = json("pose arm.glb --time 1");
  EXPECT_EQ(posed["tracks"], Json({"skin.smile", "skin.morph_1"}));
  EXPECT_EQ(posed["poses"][0]["tracks"], Json({0.5, 0.25}));
  EXPECT_THAT(run("pose arm.glb --time 1").out, testing::ContainsRegex("skin.smile +0.500000"));
}

TEST_F(Program, CompressReportsEachClipAndObeysItsOptions) {
  const Json report = json(
      "compress arm.glb -o a.tarsus --error 0.05mm --shell 3cm --no-meshes "
      "--trim-start --track-error 1e-4 --effort fast");
  const Json& clip = report["clips"][0];
  EXPECT_EQ(clip["name"], "wave");
  EXPECT_EQ(clip["raw_bytes"], 25 * ((3 * 40) + (2 * 4)));
  EXPECT_LE(clip["max_error_mm"], 0.05);
  EXPECT_LE(clip["max_track_error"], 1e-4);
  EXPECT_LT(clip["bytes"], report["bytes"]);
  EXPECT_EQ(report["bytes"], std::filesystem::file_size(folder.path("a.tarsus")));
  EXPECT_EQ(json("inspect a.tarsus")["skins"].size(), 0U);
}

TEST_F(Program, AFolderGivesTheSameBytesOnAnyThreadsAndNoBarOffATerminal) {
  for (const std::string name : {"1", "2", "3", "4"}) {
    folder.write("takes/" + name + ".bvh", replaced(std::string(kLegBvh), "1.5", name));
  }
  EXPECT_EQ(run("compress takes --unit cm -o one.tarsus --threads 1").err, "");
  EXPECT_EQ(json("compress takes --unit cm -o many.tarsus")["clips"].size(), 4U);
  EXPECT_EQ(contents_of(folder.path("one.tarsus")), contents_of(folder.path("many.tarsus")));
}

TEST_F(Program, BenchRunsTheWorkloadsThatAreAskedFor) {
  json("compress arm.glb -o arm.tarsus");
  json("compress leg.bvh -o leg.tarsus");
  const Json usual = json("bench arm.tarsus leg.tarsus --poses 1001");
  EXPECT_TRUE(usual["target"].is_string());
  EXPECT_EQ(usual["workloads"].size(), 4U);
  for (const char* name : {"forward", "seek", "crowd", "frame"}) {
    EXPECT_EQ(usual["workloads"].at(name)["poses"], 1001);
    EXPECT_TRUE(usual["workloads"].at(name).at("ns_per_pose").is_number());
  }
  EXPECT_TRUE(json("bench --workload cold arm.tarsus --poses 1")["workloads"].contains("cold"));
  EXPECT_THAT(run("bench leg.tarsus --workload seek").out, HasSubstr("poses per second"));
}

TEST_F(Program, OddNamesBreakNeitherJsonNorTheTerminal) {
  const std::string odd = replaced(std::string(kLegBvh), "Knee", "\x1b[2J\xff\"é\xc2\x9b");
  folder.write("odd.bvh", odd);
  EXPECT_EQ(json("inspect odd.bvh")["joints"][1]["name"], "\x1b[2J\uFFFD\"é\xc2\x9b");
  EXPECT_EQ(json("pose odd.bvh --time 0")["joints"].size(), 3U);
  json("compress leg.bvh odd.bvh -o a.tarsus");
  for (const char* command :
       {"inspect odd.bvh", "pose odd.bvh --time 0", "compress leg.bvh odd.bvh -o a"}) {
    const Outcome outcome = run(command);
    EXPECT_THAT(outcome.out + outcome.err,
                AllOf(HasSubstr(R"(\x1b[2J\xff"é\xc2\x9b)"), Not(HasSubstr("\x1b"))));
  }
}

TEST_F(Program, InspectsAndPlaysTheMannequinsWalk) {
  const std::string archive = "'" TARSUS_GOLDEN_CHARACTERS "/mannequin.tarsus'";
  const Json walk = json("inspect " + archive)["clips"][1];
  EXPECT_NEAR(walk["travel"]["position"][2].get<double>(), 1.1, 1e-6);
  EXPECT_EQ(walk["events"][1], (Json{{"time", 0.7}, {"name", "step.L"}}));
  EXPECT_EQ(walk["contacts"].size(), 6U);

  folder.write("walk.toml", "[[state]]\nclip = 'walk'");
  const Json played = json("play " + archive + " --graph walk.toml --seconds 3");
  EXPECT_NEAR(played["root"]["position"][2].get<double>(), 3.3, 1e-6);
  EXPECT_EQ(played["events"].size(), 6U);
  EXPECT_EQ(run("play " + archive + " --graph walk.toml --seconds 1 --save part").exit_code, 0);
  EXPECT_EQ(json("play " + archive + " --graph walk.toml --seconds 3 --restore part")["hash"],
            played["hash"]);

  folder.write("bad.toml", "[[state]]\nclip = 'a'\n[[state]]\nclip = 'b'");
  const Outcome refused = run("play " + archive + " --graph bad.toml --seconds 1");
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.err,
              AllOf(HasSubstr("error: bad.toml:2: "), HasSubstr("\nerror: bad.toml:4: ")));
}

}  // namespace
}  // namespace tarsus::test
