#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/save.hpp"

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "formats/samples.hpp"
#include "tarsus/formats/image.hpp"
#include "tarsus/formats/urdf.hpp"

namespace tarsus::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kLeg(kLegBvh);

class Gather : public testing::Test {
 protected:
  Result<Gathered> gather_files(const std::vector<std::string>& files,
                                const GatherOptions& options = {}) {
    return gather(files, options, {}, {}, desktop().keeping(notes));
  }

  std::string arm(const std::string& name, const std::string& json = kArmGltf) {
    return folder.write(name, arm_data().glb(json));
  }

  ScratchFolder folder;
  std::vector<std::string> notes;
};

std::vector<std::string> clip_names(const Gathered& gathered) {
  std::vector<std::string> names;
  names.reserve(gathered.scene.clips.size());
  for (const SourceClip& clip : gathered.scene.clips) names.push_back(clip.name);
  return names;
}

TEST(OpenAsset, ContentCountsForMoreThanTheExtension) {
  const ScratchFolder folder;
  EXPECT_EQ(open_asset(folder.write("leg.glb", kLeg)).value().format, &kBvhFormat);
  EXPECT_EQ(open_asset(folder.write("arm", arm_data().glb(kArmGltf))).value().format, &kGltfFormat);
}

TEST(OpenAsset, AWrongFileIsNamedWithWhatIsWrong) {
  const ScratchFolder folder;
  const auto error = [&](const std::string& name, const std::string& contents) {
    return message_of(open_asset(folder.write(name, contents)));
  };
  EXPECT_THAT(error("a.BVH", "\nHELLO"), HasSubstr("a.BVH:2: expected HIERARCHY, not 'HELLO'"));
  EXPECT_THAT(error("a.glb", ""), HasSubstr("a.glb: the file is empty"));
  EXPECT_THAT(error("a.png", "\x89PNG"), HasSubstr("a.png: byte 0: the file does not begin as"));
  EXPECT_THAT(error("a.json", "{}"), HasSubstr("a.json: this is JSON but not glTF"));
  EXPECT_THAT(error("a.glb", "version https://git-lfs.github.com/spec/v1\n"), HasSubstr("Git LFS"));
  EXPECT_THAT(error("a.tarsus", "no archive"), HasSubstr("a.tarsus: "));
}

TEST(OpenAsset, AFailedDownloadIsNamedUnderEveryEnding) {
  const ScratchFolder folder;
  const std::vector<std::pair<std::string, std::string>> downloads{
      {"\n\n<!DOCTYPE html>\n<html\n  lang=\"en\">" + std::string(5000, ' '), "an HTML page"},
      {"\xEF\xBB\xBF<!-- a proxy -->\r\n<HTML><BODY>Sign in</BODY></HTML>", "an HTML page"},
      {std::string("\xFF\xFE<\0h\0t\0m\0l\0>\0", 14), "an HTML page"},
      {"<?xml version=\"1.0\"?>\n<Error><Code>NoSuchKey</Code></Error>", "a server's error"},
      {"{\n  \"message\": \"Not Found\"\n}", "a server's error"},
      {"404: Not Found", "a server's error"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "a Git LFS pointer"}};
  for (const auto& [content, cause] : downloads) {
    for (const char* ending :
         {"glb", "gltf", "vrm", "fbx", "bvh", "dae", "ozz", "urdf", "tarsus"}) {
      const std::string path = folder.write(std::string("a.") + ending, content);
      const std::string expected = path + ": this is " + cause;
      EXPECT_THAT(message_of(open_asset(path)), HasSubstr(expected));
      EXPECT_THAT(message_of(Archive::open(path)), HasSubstr(expected));
      EXPECT_THAT(message_of(read_urdf(bytes_of(content), path)), HasSubstr(expected));
      EXPECT_THAT(message_of(read_image(path)), HasSubstr(expected));
    }
    static_cast<void>(folder.write("b.bin", content));
    const std::string gltf = folder.write(
        "b.gltf", R"({"asset":{"version":"2.0"},"buffers":[{"uri":"b.bin","byteLength":12}]})");
    EXPECT_THAT(message_of(open_asset(gltf)), HasSubstr("b.bin: this is " + cause));
  }
  EXPECT_THAT(message_of(open_asset(folder.write("a.glb", "Your trial has ended"))),
              HasSubstr("a.glb: byte 0: this is not glTF"));
}

TEST(OpenAsset, ClipsOfOneNameCanBeToldApart) {
  const ScratchFolder folder;
  const std::string json =
      replaced(kArmGltf, R"("animations":[)",
               R"("animations":[{"name":"wave","channels":[],"samplers":[]},)");
  const Asset asset = open_asset(folder.write("arm.glb", arm_data().glb(json))).value();
  EXPECT_EQ(std::get<Scene>(asset.content).clips.at(1).name, "wave_2");
  EXPECT_THAT(asset.notes, ElementsAre(HasSubstr("'wave_2'")));
}

TEST(ExpandFolders, SourcesComeSortedAndOtherFilesDoNot) {
  const ScratchFolder folder;
  for (const char* name : {"in/b.bvh", "in/a/z.GLB", "in/c.gltf", "in/c.bin", "in/old.tarsus",
                           "in/._b.bvh", "in/.cache/d.bvh", "empty/notes.txt"}) {
    folder.write(name, "x");
  }
  EXPECT_THAT(expand_folders(std::vector<std::string>{"first.bvh", folder.path("in")}).value(),
              ElementsAre("first.bvh", folder.path("in/a/z.GLB"), folder.path("in/b.bvh"),
                          folder.path("in/c.gltf")));
  EXPECT_THAT(message_of(expand_folders(std::vector{folder.path("empty")})),
              HasSubstr("has no .glb, .gltf, .vrm, .vrma, .bvh"));
}

TEST_F(Gather, TheFileWithASkinGivesTheRig) {
  const std::string take =
      folder.write("take.bvh", replaced(replaced(kLeg, "Hips", "x:shoulder"), "Knee", "x:hand"));
  const std::string mesh = arm("mesh.glb");
  const Gathered gathered = gather_files({take, mesh}, {.read = {.unit = 1}}).value();

  EXPECT_EQ(gathered.rig, mesh);
  EXPECT_THAT(clip_names(gathered), ElementsAre("take", "wave"));
  EXPECT_THAT(position_of(gathered.scene, "hand", 0.5), Near(Vec3d{1.5, 180, -100}, 1e-12));
  EXPECT_THAT(gathered.files[0].missing_joints, ElementsAre("node_3"));
  EXPECT_THAT(gathered.files[0].extra_joints, ElementsAre("Foot"));
  EXPECT_THAT(notes, Contains(AllOf(HasSubstr("take.bvh: missing"), HasSubstr("'node_3'"))));
  EXPECT_THAT(notes, Contains(AllOf(HasSubstr("take.bvh: extra"), HasSubstr("'Foot'"))));
}

TEST_F(Gather, ARigThatIsNoInputGivesItsRestPoseAndNoClip) {
  const std::string rig = folder.write("rig.bvh", replaced(kLeg, "-100.0", "-70.0"));
  const Gathered gathered =
      gather_files({folder.write("take.bvh", kLeg)}, {.rig = rig, .read = {.unit = 1}}).value();
  EXPECT_THAT(clip_names(gathered), ElementsAre("take"));
  EXPECT_EQ(gathered.scene.joints[1].rest.translation.y, -70);
  EXPECT_EQ(position_of(gathered.scene, "Knee", 0).y, 80);
  EXPECT_THAT(notes, IsEmpty());
}

TEST_F(Gather, ClipsOfOneNameTakeTheirFilesNames) {
  const Gathered gathered =
      gather_files({arm("walk.glb"), arm("run.glb"), arm("old/run.glb")}).value();
  EXPECT_THAT(clip_names(gathered), ElementsAre("walk", "run", "run_2"));
  EXPECT_THAT(notes, Contains(AllOf(HasSubstr("old/run.glb"), HasSubstr("now 'run_2'"))));
}

TEST_F(Gather, AFileOfSeveralClipsLendsItsNameOnlyToThoseThatCollide) {
  const std::string two = replaced(kArmGltf, R"("animations":[)",
                                   R"("animations":[{"name":"idle","channels":[],"samplers":[]},)");
  EXPECT_THAT(clip_names(gather_files({arm("hero.glb", two), arm("extra.glb")}).value()),
              ElementsAre("idle", "hero.wave", "extra"));
}

TEST_F(Gather, ALeadInIsReportedOrTrimmed) {
  EXPECT_EQ(gather_files({arm("a.glb")})->scene.clips[0].duration, 1.5);
  EXPECT_THAT(notes, ElementsAre(AllOf(HasSubstr("0.5 s"), HasSubstr("`trim_start`"))));
  const std::string longer = arm("b.glb", replaced(kArmGltf, "0,0,5,1", "0,0,6,1"));
  const Gathered trimmed = gather_files({arm("a.glb"), longer}, {.trim_start = true}).value();
  EXPECT_EQ(trimmed.scene.clips[1].duration, 1);
}

TEST_F(Gather, AUnitThatIsGivenWithBvhClipsLeavesTheirCharacterItsOwn) {
  EXPECT_EQ(gather_files({arm("arm.glb")}, {.read = {.unit = 0.01}})->rig_unit, 0.01);
  const std::string limb =
      folder.write("leg.bvh", replaced(replaced(kLeg, "Hips", "shoulder"), "Knee", "hand"));
  EXPECT_EQ(gather_files({limb}, {.rig = arm("arm.glb"), .read = {.unit = 0.01}})->rig_unit, 1);

  // The same character, exported in centimetres.
  Scene giant = gather_files({arm("arm.glb")})->scene;
  scale_lengths(giant, 1000);
  ASSERT_TRUE(save_scene(giant, folder.path("giant.glb"), {}, desktop()));
  EXPECT_EQ(
      gather_files({limb}, {.rig = folder.path("giant.glb"), .read = {.unit = 0.01}})->rig_unit,
      0.01);
}

TEST_F(Gather, AFileThatCannotBindIsNamedWithTheRig) {
  const std::string upside_down = replaced(replaced(kLeg, "Hips", "hand"), "Knee", "shoulder");
  EXPECT_THAT(message_of(gather_files({arm("arm.glb"), folder.write("leg.bvh", upside_down)})),
              AllOf(HasSubstr("leg.bvh: cannot bind to the rig of"), HasSubstr("arm.glb")));
  EXPECT_THAT(message_of(gather_files({arm("box.glb", R"("nodes":[{}])")})),
              HasSubstr("box.glb: the file has no skin and no animated node"));
}

}  // namespace
}  // namespace tarsus::test
