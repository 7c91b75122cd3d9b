// Small files that were once misread, against the values that came with them; and real avatars.

#include "bake/scenes.hpp"
#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/convert.hpp"
#include "tarsus/scene/axes.hpp"

namespace tarsus::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;

class SharedFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(path("cases/files")))
      GTEST_SKIP() << "there are no cases at " << path("");
  }

  static std::string path(const std::string& name) { return TARSUS_SHARED_DIR "/" + name; }
  static Source read(const std::string& name) {
    return open_scene(path("cases/files/" + name)).value();
  }
};

TEST_F(SharedFiles, FbxLayersCyclesAndKeysOutsideTheTakeCount) {
  struct Case {
    const char* file;
    const char* joint;
    double time;
    Vec3d right;
  };
  for (const auto& [file, joint, time, right] : {
           Case{"layer_add.fbx", "Root", 1, {1, 1.1, 0}},
           {"layer_muted.fbx", "Root", 1, {1, 0, 0}},
           {"layer_rot.fbx", "Tip", 1, {-0.17365, 0.98481, 0}},
           {"cycle.fbx", "Tip", 1.25, {0.76850, 0.63985, 0}},
           {"sub_mid.fbx", "Root", 0, {0.2, 0, 0}},
           {"sub_axis.fbx", "Root", 0, {0.2, 0.9, 0}},
           {"subrange.fbx", "Root", 0, {0.2, 0, 0}},
       }) {
    EXPECT_LT(length(position_of(read(file).scene, joint, time) - right), 5e-5) << file;
  }
}

TEST_F(SharedFiles, GltfShowsWhatAViewerWould) {
  for (const auto& [file, meshes] : {std::pair("scenes.gltf", 1U),
                                     {"lod.gltf", 1U},
                                     {"hidden.gltf", 0U},
                                     {"instances.gltf", 2U}})
    EXPECT_EQ(read(file).scene.meshes.size(), meshes) << file;
  const Scene pointer = read("pointer.gltf").scene;
  EXPECT_EQ(position_of(pointer, "tri", 1), 2.0 * position_of(pointer, "hip", 1));
  EXPECT_NE(position_of(pointer, "hip", 1), Vec3d{});
  EXPECT_EQ(read("pointer_long.gltf").scene.clips.at(0).duration, 4);
  EXPECT_THAT(message_of(open_scene(path("cases/files/minversion.gltf"))), HasSubstr("2.1"));
}

TEST_F(SharedFiles, ARepeatedTimeIsAStepAndKeysBeforeZeroShapeTheCurve) {
  const Source repeated = read("duptime.gltf");
  EXPECT_THAT(repeated.notes, Contains(HasSubstr("step")));
  const Source negative = read("negtime.gltf");
  EXPECT_THAT(negative.notes, Contains(HasSubstr("before 0")));
  // The first has x = 0, 1, 1, 2 at 0, 0.5, 0.5 and 1 s; the second 0, 1, 2 at -0.5, 0 and 0.5 s.
  EXPECT_NEAR(position_of(repeated.scene, "A", 0.75).x, 1.5, 1e-4);
  EXPECT_NEAR(position_of(negative.scene, "A", 0.25).x, 1.5, 1e-9);
  EXPECT_EQ(negative.scene.clips.at(0).duration, 0.5);
}

TEST_F(SharedFiles, AnAvatarsTablesEnterTheSceneAndSurviveConverting) {
  const ScratchFolder folder;
  const std::string source = path("corpus/vrm/Godette.vrm");
  ASSERT_TRUE(run(ConvertJob{{source}, folder.path("copy.vrm")}, desktop()));
  for (const std::string& file : {source, folder.path("copy.vrm")}) {
    const Avatar avatar = open_scene(file).value().scene.avatar.value();
    EXPECT_EQ(avatar.version, 0);
    EXPECT_EQ(avatar.humanoid.size(), 45U);
    EXPECT_EQ(avatar.collider_groups.size(), 2U);
    EXPECT_GE(avatar.springs.size(), 8U);
    EXPECT_THAT(avatar.expressions, Contains(Field(&Expression::name, "happy")));
  }

  const Scene rigid = open_scene(path("corpus/vrm/debug_robot.vrm")).value().scene;
  EXPECT_TRUE(rigid.skins.empty());
  EXPECT_THAT(rigid.avatar.value().humanoid, Contains(Field(&HumanBone::name, "hips")));
  EXPECT_EQ(open_scene(path("corpus/vrm/hips_spine_twisting.vrma")).value().scene.clips.size(), 1U);
  EXPECT_EQ(expand_folders(std::vector{path("corpus/vrm")}).value().size(), 3U);
}

TEST_F(SharedFiles, ABvhWithAnotherAxisUpIsReadAsItsOriginal) {
  const ScratchFolder folder;
  for (const char* name : {"accad_C03_Run", "accad_A08_CrouchToLie", "accad_A11_CrawlForward",
                           "accad_D6_CartWheel", "cmu_12_03"}) {
    const Source original = open_scene(path("corpus/bvh/") + name + ".bvh").value();
    EXPECT_EQ(original.scene.told_up, Axis::kY) << name;
    Scene turned = original.scene;
    detail::change_axes(turned, transposed(detail::y_up_from(Axis::kZ)));
    ASSERT_TRUE(save_scene(turned, folder.path("z.bvh"), {.unit = original.unit}));
    const Source again = open_scene(folder.path("z.bvh")).value();
    EXPECT_EQ(again.unit, original.unit) << name;
    const std::string& last = original.scene.joints.back().name;
    EXPECT_LT(length(position_of(again.scene, last, 0.5) - position_of(original.scene, last, 0.5)),
              1e-5)
        << name;
  }
}

}  // namespace
}  // namespace tarsus::test
