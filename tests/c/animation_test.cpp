#include <algorithm>
#include <bit>
#include <cmath>

#include "mannequin_fixture.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::test {
namespace {

TEST_F(CAnimation, NamesAndNumbersAreTheArchivesAndOthersAreRefused) {
  const tarsus_archive* const a = archive.get();
  EXPECT_EQ(joints, 19);
  EXPECT_STREQ(tarsus_archive_joint_name(
                   a, tarsus_archive_joint_parent(a, tarsus_archive_find_joint(a, "head"))),
               "neck");
  const int walk = tarsus_archive_find_clip(a, "walk");
  EXPECT_STREQ(tarsus_archive_clip_name(a, walk), "walk");
  EXPECT_EQ(tarsus_archive_clip_duration(a, walk), twin.find_clip("walk")->duration());
  for (int clip = 0; clip < tarsus_archive_clip_count(a); ++clip)
    EXPECT_EQ(tarsus_archive_clip_is_additive(a, clip), twin.clips()[clip].is_additive());
  EXPECT_EQ(tarsus_archive_find_joint(a, "tail"), -1);
  EXPECT_EQ(tarsus_archive_find_clip(a, "fly"), -1);
  for (const int outside : {-1, joints}) {
    EXPECT_EQ(tarsus_archive_joint_name(a, outside), nullptr);
    EXPECT_EQ(tarsus_archive_joint_parent(a, outside), -1);
  }
  for (const int outside : {-1, tarsus_archive_clip_count(a)}) {
    EXPECT_EQ(tarsus_archive_clip_name(a, outside), nullptr);
    EXPECT_EQ(tarsus_archive_clip_duration(a, outside), 0);
    EXPECT_FALSE(tarsus_pose_sample(new_pose().get(), outside, 0, &error));
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "no clip " + std::to_string(outside));
  }
}

TEST_F(CAnimation, PosesHaveTheBitsOfCppAndOutliveTheirArchive) {
  const auto pose = new_pose();
  const auto other = new_pose();
  archive.reset();
  ASSERT_TRUE(tarsus_pose_sample(pose.get(), 1, 0.31, nullptr));
  ASSERT_TRUE(tarsus_pose_sample_in_place(other.get(), 2, 0.17, nullptr));
  ASSERT_TRUE(tarsus_pose_blend(pose.get(), other.get(), 0.3F, nullptr));
  ASSERT_TRUE(tarsus_pose_add(pose.get(), other.get(), 0.1F, nullptr));

  Pose a(twin.skeleton());
  Pose b(twin.skeleton());
  sample(twin.clips()[1], 0.31, a);
  sample_in_place(twin.clips()[2], 0.17, b);
  blend(a, b, 0.3F, a);
  add({&b, 0.1F}, a);
  std::vector<Mat4> expected(joints);
  to_model_space(twin.skeleton(), a, expected);
  EXPECT_TRUE(matrices_of(pose.get()) == expected);

  std::vector<tarsus_transform> locals(joints);
  ASSERT_TRUE(tarsus_pose_to_locals(pose.get(), locals.data(), joints, nullptr));
  EXPECT_EQ(locals[12].translation[1], a.get(12).translation.y);
  EXPECT_EQ(locals[12].rotation[3], a.get(12).rotation.w);
  EXPECT_EQ(locals[12].scale[2], a.get(12).scale.z);
}

TEST_F(CAnimation, AWrongCountOrWeightOrAStrangersPoseIsRefused) {
  const auto pose = new_pose();
  EXPECT_FALSE(tarsus_pose_to_model_space(pose.get(), nullptr, 18, &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "joint_count is 18, but must be 19");
  EXPECT_FALSE(tarsus_pose_to_locals(pose.get(), nullptr, -1, nullptr));
  EXPECT_FALSE(tarsus_pose_add(pose.get(), pose.get(), INFINITY, nullptr));
  EXPECT_FALSE(tarsus_pose_blend(pose.get(), pose.get(), NAN, &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "the weight must be finite");

  archive.reset(tarsus_archive_open(kMannequin, nullptr));
  EXPECT_FALSE(tarsus_pose_add(pose.get(), new_pose().get(), 1, nullptr));
  EXPECT_FALSE(tarsus_pose_blend(pose.get(), new_pose().get(), 1, &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "different archives");
}

TEST_F(CAnimation, BytesAreCheckedAndErrorsNameTheirCause) {
  std::vector<std::byte> bytes = read_file(kMannequin).value();
  for (const auto open : {tarsus_archive_from_bytes, tarsus_archive_view}) {
    EXPECT_TRUE(owned(open(bytes.data(), bytes.size(), nullptr), tarsus_archive_destroy));
    EXPECT_EQ(open(bytes.data(), bytes.size() / 2, &error), nullptr);
    EXPECT_EQ(error.code, TARSUS_ERROR_BAD_INPUT);
    EXPECT_EQ(open(nullptr, 0, nullptr), nullptr);
    EXPECT_EQ(open(bytes.data(), SIZE_MAX, &error), nullptr);
    EXPECT_EQ(error.code, TARSUS_ERROR_LIMIT);
  }
  EXPECT_EQ(tarsus_archive_open("absent.tarsus", &error), nullptr);
  expect_error(error, TARSUS_ERROR_IO, "absent.tarsus");
  EXPECT_EQ(tarsus_graph_from_toml(archive.get(), "[[state]]\nclip = 'fly'", &error), nullptr);
  expect_error(error, TARSUS_ERROR_BAD_INPUT, "fly");
}

TEST_F(CAnimation, ALongMessageIsCutBetweenCharacters) {
  std::string path;
  for (int i = 0; i < 1000; ++i) path += "\xC3\xA9";
  EXPECT_EQ(tarsus_archive_open(path.c_str(), &error), nullptr);
  EXPECT_EQ(error.message, path.substr(0, 1018));
}

TEST_F(CAnimation, ACharacterClimbsAsInCppAndGoesOnFromItsBytes) {
  const auto hero = new_character();
  Character expected(open_graph(kGraph, twin).value());
  std::vector<std::string> heard;
  std::vector<std::string> expected_events;
  const tarsus_world world{
      [](void* /*user*/, const double* point, double* height, double* /*normal*/) {
        *height = 0.1 * point[2];
        return true;
      },
      [](void* user, const char* name) {
        static_cast<std::vector<std::string>*>(user)->emplace_back(name);
      },
      &heard};
  const std::array<double, 3> target{3, 2, 8};
  const tarsus_placement start{{1, 0, 0}, 0.2};
  ASSERT_TRUE(tarsus_character_set(hero.get(), "speed", 1, nullptr));
  ASSERT_TRUE(tarsus_character_set_root(hero.get(), &start, nullptr));
  tarsus_character_look_at(hero.get(), target.data());
  expected.set("speed", 1);
  expected.root() = {{1, 0, 0}, 0.2};
  expected.look_at(Vec3d{3, 2, 8});
  for (int frame = 0; frame < 120; ++frame) {
    tarsus_character_update(hero.get(), 1.0 / 60, &world);
    expected.update(
        1.0 / 60, [](Vec3d point) { return std::optional(Ground{0.1 * point.z}); },
        [&](const Event& event) { expected_events.push_back(event.name); });
  }
  EXPECT_THAT(matrices_of(tarsus_character_pose(hero.get())),
              testing::ElementsAreArray(expected.matrices()));
  EXPECT_FALSE(heard.empty());
  EXPECT_EQ(heard, expected_events);

  std::vector<std::byte> saved(tarsus_character_save(hero.get(), nullptr, 0));
  tarsus_character_save(hero.get(), saved.data(), saved.size());
  const auto copy = new_character();
  EXPECT_FALSE(tarsus_character_restore(copy.get(), saved.data(), 10, nullptr));
  ASSERT_TRUE(tarsus_character_restore(copy.get(), saved.data(), saved.size(), nullptr));
  tarsus_character_update(copy.get(), 0.1, nullptr);
  expected.update(0.1);
  tarsus_placement root{};
  tarsus_character_root(copy.get(), &root);
  EXPECT_EQ(std::bit_cast<Placement>(root), expected.root());

  root.heading = NAN;
  EXPECT_FALSE(tarsus_character_set_root(copy.get(), &root, nullptr));
  EXPECT_FALSE(tarsus_character_set(copy.get(), "sped", 1, &error));
  expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "'sped'");
}

}  // namespace
}  // namespace tarsus::test
