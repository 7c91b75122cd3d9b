// Jobs over bytes: what they do in memory is what they do on the disk.

#include <gmock/gmock.h>

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "formats/samples.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/pipeline/recipe.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Jobs : public testing::Test {
 protected:
  void put(const std::string& name, std::string_view text) {
    ASSERT_TRUE(files.write(name, std::as_bytes(std::span(text))));
  }

  std::string text_of(const std::string& name) const {
    const std::vector<std::byte> bytes = files.read(name).value();
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }

  Result<Value> build(std::string_view toml) {
    return read_recipe(std::as_bytes(std::span(toml)), "project/r.toml")
        .and_then([&](const Recipe& recipe) {
          return std::visit(
              [&](const auto& job) {
                return run(job, context).map([](auto report) {
                  return to_value(std::move(report), Spelling::kSnake);
                });
              },
              recipe);
        });
  }

  MemoryFiles files;
  JobContext context{&files, desktop().formats};
};

TEST_F(Jobs, AFolderInMemoryCompressesToTheBytesOfOneOnTheDisk) {
  const ScratchFolder folder;
  for (const char* name : {"takes/a.bvh", "takes/more/b.bvh", "takes/.hidden/c.bvh"}) {
    put(name, kLegBvh);
    folder.write(name, kLegBvh);
  }
  ASSERT_TRUE(compress_files({{folder.path("takes")}, folder.path("out.tarsus")}));
  EXPECT_EQ(run(CompressJob{{"takes"}, "out/takes.tarsus"}, context).value().clips.size(), 2);
  EXPECT_EQ(text_of("out/takes.tarsus"), contents_of(folder.path("out.tarsus")));
}

TEST_F(Jobs, AProductKnowsOnlyTheFormatsThatItLists) {
  put("leg.bvh", kLegBvh);
  const std::array only_gltf{&kGltfFormat};
  context.formats = only_gltf;
  EXPECT_THAT(message_of(run(ConvertJob{{"leg.bvh"}, "a.glb"}, context)),
              HasSubstr("does not begin as glTF or a Tarsus archive does"));
  EXPECT_THAT(message_of(run(WalkJob{{"hexapod"}, 1, "a.bvh"}, context)),
              HasSubstr("end the name in .tarsus, .csv, .glb, .gltf, .vrm or .vrma"));
}

TEST_F(Jobs, AnOptionThatCouldHaveNoEffectIsRefused) {
  put("project/leg.bvh", kLegBvh);
  const std::string job = "job = 'retarget'\ninput = 'leg.bvh'\nto = 'leg.bvh'\nadditive = 'leg'\n";
  EXPECT_THAT(message_of(build(job + "output = 'a.glb'")), HasSubstr("`additive` is only for"));
  EXPECT_TRUE(build(job + "output = 'a.tarsus'"));
  EXPECT_THAT(message_of(build("inputs = 'leg.bvh'\noutput = 'a.glb'\nclip = 'leg'")),
              HasSubstr("to choose by name, give 'clips'"));
}

TEST_F(Jobs, NoneReplacesAnInput) {
  put("leg.bvh", kLegBvh);
  put("map.glb", "pairs = [['Hips', 'Hips']]");
  put("tour.csv", R"({"time": 0, "speed": 0.1})");
  const auto refused = HasSubstr("the output is one of the inputs");
  EXPECT_THAT(message_of(run(CompressJob{{"leg.bvh"}, "./leg.bvh"}, context)), refused);
  EXPECT_THAT(message_of(run(ConvertJob{{"leg.bvh"}, "{clip}.bvh"}, context)), refused);
  EXPECT_THAT(
      message_of(run(RetargetJob{"leg.bvh", "leg.bvh", "map.glb", {}, {}, {.map_file = "map.glb"}},
                     context)),
      refused);
  EXPECT_THAT(
      message_of(run(
          WalkJob{.robot = {"hexapod"}, .seconds = 1, .output = "tour.csv", .commands = "tour.csv"},
          context)),
      refused);
  put("rig.bvh", kLegBvh);
  EXPECT_THAT(message_of(run(RetargetJob{"leg.bvh", "rig.bvh", "{clip}.bvh"}, context)), refused);
  EXPECT_EQ(text_of("leg.bvh"), kLegBvh);
}

TEST_F(Jobs, NoneReplacesAFileThatAnInputNames) {
  put("buffer.glb", "four");
  put("a.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"uri":"buffer.glb","byteLength":4}],
                    "nodes":[{}],"skins":[{"joints":[0]}]})");
  EXPECT_THAT(message_of(run(ConvertJob{{"a.gltf"}, "buffer.glb"}, context)),
              HasSubstr("the output is one of the inputs"));
  EXPECT_EQ(text_of("buffer.glb"), "four");
}

TEST_F(Jobs, AClipOfAnotherRigIsRefusedWithTheCommandThatWouldWork) {
  put("leg.bvh", kLegBvh);
  put("Jo's $run.bvh",
      replaced(replaced(replaced(std::string(kLegBvh), "Hips", "a"), "Knee", "b"), "Foot", "c"));
  EXPECT_THAT(message_of(run(CompressJob{{"leg.bvh", "Jo's $run.bvh"}, "a.tarsus"}, context)),
              HasSubstr(R"(retarget 'Jo'\''s $run.bvh')"));
}

TEST_F(Jobs, AVrmaKeepsTheExpressionsOfAnotherFilesClip) {
  GltfBuilder data;
  data.floats("SCALAR", {0, 1});
  data.floats("VEC3", {0, 0, 0, 0.5, 0, 0});
  const std::string clip =
      data.glb(R"("nodes":[{"name":"hips"},{}],"extensions":{"VRMC_vrm_animation":{
    "humanoid":{"humanBones":{"hips":{"node":0}}},"expressions":{"preset":{"happy":{"node":1}}}}},
    "animations":[{"samplers":[{"input":0,"output":1}],"channels":[{"sampler":0,"target":{"node":1,"path":"translation"}}]}])");
  put("a.vrma", clip);
  put("b.vrma", clip);
  ASSERT_EQ(message_of(run(ConvertJob{{"a.vrma", "b.vrma"}, "both.vrma"}, context)), "(no error)");
  const Scene scene = open_asset("both.vrma", {}, context).and_then(source_of).value().scene;
  for (std::size_t i = 0; i < 2; ++i) EXPECT_EQ(evaluate(scene.clips.at(i).tracks.at(0), 1), 0.5);
}

TEST_F(Jobs, InstancesThatPassTheLimitAreStillConverted) {
  GltfBuilder data;
  data.floats("VEC3", std::vector<float>(9000));
  put("a.glb",
      data.glb(
          R"("nodes":[{"name":"wood","mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}])"));
  EXPECT_THAT(run(ConvertJob{{"a.glb"}, "b.gltf"}, context).value().notes,
              Contains(HasSubstr("keeps 'wood'")));
  EXPECT_THAT(text_of("b.gltf"), HasSubstr("EXT_mesh_gpu_instancing"));
}

TEST_F(Jobs, AFormatThatIsKnownByNameGetsAWayOn) {
  for (const std::string ending : {"c3d", "asf", "amc", "vmd", "usdz", "blend", "npz"}) {
    put("a." + ending, "anything");
    EXPECT_THAT(message_of(open_asset("a." + ending, {}, context)),
                testing::ContainsRegex("a\\..*\\. .*(BVH|glTF|FBX)"));
  }
}

TEST_F(Jobs, AProductWithoutRobotsSaysWhatRetargetsOntoOne) {
  put("g1.urdf", "<robot/>");
  context.formats = {};
  EXPECT_THAT(message_of(open_asset("g1.urdf", {}, context)), HasSubstr("put a clip onto a robot"));
}

TEST_F(Jobs, ABvhIsWrittenWithDistinctJointNames) {
  put("leg.bvh", replaced(std::string(kLegBvh), "Foot", "Knee"));
  ASSERT_TRUE(run(ConvertJob{{"leg.bvh"}, "out.bvh"}, context));
  EXPECT_THAT(text_of("out.bvh"),
              testing::AllOf(HasSubstr("JOINT Knee\n"), HasSubstr("JOINT Knee_2\n")));
}

TEST_F(Jobs, ARecipeRunsAnyJobWithItsOptions) {
  put("project/leg.bvh", kLegBvh);
  const Value walk =
      build("job = 'walk'\nrobot = 'hexapod'\nseconds = 2\nrate = 10\noutput = 'w.csv'").value();
  EXPECT_EQ(walk["frames"].integer, 21);
  EXPECT_EQ(walk["bytes"].integer, std::ssize(text_of("project/w.csv")));

  const Value packed =
      build("inputs = 'leg.bvh'\noutput = 'a.tarsus'\nclip_errors.leg = '2mm'").value();
  EXPECT_EQ(packed["clips"].children.at(0)["error_bound"].number, 0.002);
  EXPECT_THAT(message_of(build("job = 'run'")), HasSubstr("r.toml:1: 'job' must be compress, "));
}

TEST_F(Jobs, NamesThatAreNotUtf8StayApartInGltf) {
  put("leg.bvh", replaced(replaced(std::string(kLegBvh), "Hips", "\x8D\x98"), "Knee", "\x95\x47"));
  EXPECT_THAT(run(ConvertJob{{"leg.bvh"}, "a.glb"}, context).value().notes,
              Contains(HasSubstr("not UTF-8")));
  const Scene scene = open_asset("a.glb", {}, context).and_then(source_of).value().scene;
  EXPECT_EQ(scene.joints[0].name, "\\x8d\\x98");
  EXPECT_EQ(scene.joints[1].name, "\\x95G");
}

TEST(Json, TextComesBackAsItWent) {
  const std::string text = R"({"a":[1,-2.5,true,null,{"\u00e9":"\"\n"}],"b":{},"c":[[]]})";
  EXPECT_EQ(json_text(parse_json(text).value()), text);
  EXPECT_THAT(message_of(parse_json("{\"a\" 1}")), HasSubstr("from column 6"));
  EXPECT_THAT(message_of(parse_json(std::string(100000, '['))), HasSubstr("nests too deeply"));
}

}  // namespace
}  // namespace tarsus::test
