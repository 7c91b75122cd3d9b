// The C++ API, which the other tests hold to outside facts, says what the bits must be.

#include <algorithm>
#include <bit>
#include <cmath>
#include <thread>

#include "owned.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/ik/aim.hpp"
#include "tarsus/ik/reach.hpp"
#include "tarsus/ik/two_bone.hpp"
#include "tarsus/play/character.hpp"
#include "tarsus/play/crowd.hpp"
#include "tarsus/play/playback.hpp"

namespace tarsus::test {
namespace {

constexpr const char* kMannequin = TARSUS_GOLDEN_DIR "/characters/mannequin.tarsus";
constexpr const char* kGraph = TARSUS_GOLDEN_DIR "/characters/mannequin.toml";

class CAnimation : public testing::Test {
 public:
  std::vector<Mat4> matrices_of(const tarsus_pose* pose) {
    std::vector<Mat4> matrices(joints);
    EXPECT_TRUE(tarsus_pose_to_model_space(pose, matrices[0].m.data(), joints, &error));
    return matrices;
  }

  auto new_pose() const { return owned(tarsus_pose_create(archive.get()), tarsus_pose_destroy); }

  auto new_graph() {
    const std::vector<std::byte> bytes = read_file(kGraph).value();
    const std::string toml(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return owned(tarsus_graph_from_toml(archive.get(), toml.c_str(), &error), tarsus_graph_destroy);
  }

  auto new_character() {
    return owned(tarsus_character_create(new_graph().get()), tarsus_character_destroy);
  }

  int joint(const char* name) const { return tarsus_archive_find_joint(archive.get(), name); }

  void expect_refusal(bool done, const std::string& words) const {
    EXPECT_FALSE(done);
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, words);
  }

  tarsus_error error{};
  Archive twin = Archive::open(kMannequin).value();
  Owned<tarsus_archive> archive =
      owned(tarsus_archive_open(kMannequin, &error), tarsus_archive_destroy);
  int joints = tarsus_archive_joint_count(archive.get());
};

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

class CInverseKinematics : public CAnimation {
 public:
  CInverseKinematics() {
    EXPECT_TRUE(tarsus_pose_sample_in_place(pose.get(), 1, 0.31, nullptr));
    sample_in_place(twin.clips()[1], 0.31, expected);
  }

  void expect_the_pose_of_cpp() {
    std::vector<Mat4> matrices(joints);
    to_model_space(twin.skeleton(), expected, matrices);
    EXPECT_TRUE(matrices_of(pose.get()) == matrices);
  }

  Owned<tarsus_pose> pose = new_pose();
  Pose expected{twin.skeleton()};
  tarsus_limb arm{joint("arm.L"), joint("forearm.L"), joint("hand.L")};
  std::array<tarsus_aim_joint, 2> neck{{{joint("chest"), 1, 0.2F}, {joint("head"), 3, 2}}};
  float miss = NAN;
};

TEST_F(CInverseKinematics, TwoBonesReachTheTargetAndHaveTheBitsOfCpp) {
  ASSERT_TRUE(tarsus_pose_hinge(pose.get(), &arm, arm.hinge, nullptr));
  Limb limb{arm.start, arm.middle, arm.end};
  limb.hinge = hinge_in(expected, limb);
  EXPECT_EQ(std::bit_cast<Vec3>(arm.hinge), limb.hinge);

  const tarsus_limb_goal plain{{0.3F, 1.3F, 0.3F}};
  ASSERT_TRUE(tarsus_pose_solve_two_bone(pose.get(), &arm, &plain, 1, nullptr, nullptr));
  EXPECT_LT(length(matrices_of(pose.get())[arm.end].column(3) - Vec3{0.3F, 1.3F, 0.3F}), 1e-5);
  solve_two_bone(limb, {{0.3F, 1.3F, 0.3F}}, expected);
  expect_the_pose_of_cpp();

  const tarsus_limb_goal full{{0.5F, 1.2F, 0.3F}, {1, 0, -1}, 0.2F, 0.4F, true};
  ASSERT_TRUE(tarsus_pose_solve_two_bone(pose.get(), &arm, &full, 0.7F, &miss, nullptr));
  EXPECT_EQ(miss,
            solve_two_bone(limb, {{0.5F, 1.2F, 0.3F}, Vec3{1, 0, -1}, 0.2F, 0.4F, 0.7F}, expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, AnAimHasTheBitsOfCpp) {
  const tarsus_aim_goal goal{{2, 2, 1}, {0, 0.1F, 1}, {0, 0.05F, 0.1F}, {0.1F, 1, 0}};
  ASSERT_TRUE(tarsus_pose_solve_aim(pose.get(), neck.data(), 2, &goal, 0.8F, &miss, nullptr));
  const std::array<AimJoint, 2> chain{{{joint("chest"), 1, 0.2F}, {joint("head"), 3, 2}}};
  EXPECT_EQ(miss, solve_aim(chain, {{2, 2, 1}, {0, 0.1F, 1}, {0, 0.05F, 0.1F}, {0.1F, 1, 0}, 0.8F},
                            expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, AReachHasTheBitsOfCpp) {
  const auto reach = owned(tarsus_reach_create(archive.get(), joint("spine"), arm.end, nullptr),
                           tarsus_reach_destroy);
  const std::array target{0.4F, 1.1F, 0.5F};
  ASSERT_TRUE(
      tarsus_reach_solve(reach.get(), pose.get(), target.data(), 0.3F, 0.9F, &miss, nullptr));
  EXPECT_EQ(miss, Reach::create(twin.skeleton(), joint("spine"), arm.end)
                      .value()
                      .solve({{0.4F, 1.1F, 0.5F}, 0.3F, 0.9F}, expected));
  expect_the_pose_of_cpp();
}

TEST_F(CInverseKinematics, ACharactersPoseCanBeCopiedToBeChanged) {
  const auto hero = new_character();
  tarsus_character_update(hero.get(), 0.3, nullptr);
  ASSERT_TRUE(tarsus_pose_copy(pose.get(), tarsus_character_pose(hero.get()), nullptr));
  EXPECT_TRUE(matrices_of(pose.get()) == matrices_of(tarsus_character_pose(hero.get())));
}

TEST_F(CInverseKinematics, BadChainsAndNumbersAreRefusedAndChangeNothing) {
  const auto bend = [&](tarsus_limb limb, tarsus_limb_goal goal, float weight = 1) {
    return tarsus_pose_solve_two_bone(pose.get(), &limb, &goal, weight, &miss, &error);
  };
  expect_refusal(bend({-1, arm.middle, arm.end}, {}), "no joint -1");
  expect_refusal(bend({arm.start, arm.middle, joints}, {}), "no joint 19");
  expect_refusal(bend({}, {}), "'hips' is not an ancestor of 'hips'");
  expect_refusal(bend({arm.start, arm.middle, joint("head")}, {}), "not an ancestor of 'head'");
  expect_refusal(bend({arm.start, arm.middle, arm.end, {NAN}}, {}), "the hinge");
  expect_refusal(bend(arm, {{NAN}}), "the target");
  expect_refusal(bend(arm, {.pole = {NAN}, .has_pole = true}), "the pole");
  expect_refusal(bend(arm, {.twist = INFINITY}), "the twist");
  expect_refusal(bend(arm, {}, NAN), "the weight");
  const tarsus_limb unset{};
  EXPECT_FALSE(tarsus_pose_hinge(pose.get(), &unset, nullptr, nullptr));

  const auto aim = [&](std::vector<tarsus_aim_joint> chain, tarsus_aim_goal goal) {
    return tarsus_pose_solve_aim(pose.get(), chain.data(), static_cast<int>(chain.size()), &goal, 1,
                                 &miss, &error);
  };
  const tarsus_aim_goal ahead{.forward = {0, 0, 1}, .up = {0, 1, 0}};
  expect_refusal(aim({}, ahead), "joint_count is 0");
  expect_refusal(aim({{joints, 1, 1}}, ahead), "no joint 19");
  expect_refusal(aim({neck[1], neck[0]}, ahead), "'head' is not an ancestor of 'chest'");
  expect_refusal(aim({{0, 1, NAN}}, ahead), "limit must be finite");
  expect_refusal(aim({neck[0]}, {}), "forward must not be zero");
  expect_refusal(aim({neck[0]}, {.forward = {0, 0, 1}}), "up must not be zero");

  expect_refusal(tarsus_reach_create(archive.get(), arm.end, arm.start, &error) != nullptr,
                 "ancestor");
  EXPECT_EQ(tarsus_reach_create(archive.get(), 0, joints, nullptr), nullptr);
  const auto reach =
      owned(tarsus_reach_create(archive.get(), 0, arm.end, nullptr), tarsus_reach_destroy);
  const std::array target{0.0F, 0.0F, 0.0F};
  expect_refusal(tarsus_reach_solve(reach.get(), pose.get(), target.data(), NAN, 1, &miss, &error),
                 "the limit");
  archive.reset(tarsus_archive_open(kMannequin, nullptr));
  expect_refusal(
      tarsus_reach_solve(reach.get(), new_pose().get(), target.data(), 1, 1, &miss, &error),
      "different archives");
  expect_refusal(tarsus_pose_copy(pose.get(), new_pose().get(), &error), "different archives");

  EXPECT_TRUE(std::isnan(miss));
  expect_the_pose_of_cpp();
}

class CCrowd : public CAnimation {
 public:
  auto new_crowd(const tarsus_crowd_options& options) {
    return owned(tarsus_crowd_create(new_graph().get(), &options, &error), tarsus_crowd_destroy);
  }

  /// Walkers a metre apart along x, each at its own speed and phase, in C and in C++.
  void populate(tarsus_crowd* crowd, int count) {
    for (int i = 0; i < count; ++i) {
      const tarsus_placement root{{1.0 * i, 0, 0}, 0.01 * i};
      const float speed = 1 + static_cast<float>(i) / 50;
      ASSERT_TRUE(tarsus_crowd_add(crowd, &root, nullptr));
      ASSERT_TRUE(tarsus_crowd_set(crowd, i, "speed", speed, nullptr));
      ASSERT_TRUE(tarsus_crowd_advance(crowd, i, 0.013 * i, nullptr));
      GraphState& state = states.emplace_back(graph.start());
      state.root = std::bit_cast<Placement>(root);
      graph.set(state, "speed", speed);
      graph.update(state, 0.013 * i);
    }
  }

  static std::vector<Mat3x4> palettes_of(const tarsus_crowd* crowd) {
    const auto* const first = reinterpret_cast<const Mat3x4*>(tarsus_crowd_palettes(crowd));
    return {first, first + std::ptrdiff_t{tarsus_crowd_instance_count(crowd)} *
                               tarsus_crowd_palette_size(crowd)};
  }

  Graph graph = open_graph(kGraph, twin).value();
  std::vector<GraphState> states;
};

void on_a_thread_each(void* /*user*/, int32_t count, void (*task)(void*, int32_t), void* context) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int32_t index = 0; index < count; ++index) threads.emplace_back(task, context, index);
}

TEST_F(CCrowd, LevelsEventsAndIkOnThreadsHaveTheBitsOfCppOnOne) {
  constexpr int kCount = 50;
  const std::array resting{"arm.L", "toe.R"};
  const std::array<tarsus_crowd_level, 2> levels{{{10, nullptr, 0, 2}, {25, resting.data(), 2, 3}}};
  const auto crowd = new_crowd({.levels = levels.data(), .level_count = 2});
  ASSERT_TRUE(crowd) << error.message;
  populate(crowd.get(), kCount);
  Crowd expected =
      Crowd::create(graph, std::vector<CrowdLevel>{{10, 2}, {25, 3, {"arm.L", "toe.R"}}}).value();
  std::vector<Mat3x4> palettes(kCount * expected.palette_size());

  using Heard = std::array<std::string, kCount>;
  Heard heard;
  Heard expected_events;
  const tarsus_crowd_frame frame{
      .seconds = 0.05,
      .viewer = {3, 2, 1},
      .on_event = [](void* user, int32_t i,
                     const char* name) { static_cast<Heard*>(user)->at(i) += name; },
      .on_pose =
          [](void* /*user*/, int32_t i, tarsus_pose* pose) {
            const tarsus_limb arm{8, 9, 10};
            const tarsus_limb_goal goal{{-0.3F, 1.3F, static_cast<float>(i) / 100}};
            EXPECT_TRUE(tarsus_pose_solve_two_bone(pose, &arm, &goal, 1, nullptr, nullptr));
          },
      .parallel_for = on_a_thread_each,
      .user = &heard};
  const auto hear = [&](std::size_t i, const Event& event) { expected_events[i] += event.name; };
  const auto bend = [](std::size_t i, Pose& pose) {
    solve_two_bone({8, 9, 10}, {{-0.3F, 1.3F, static_cast<float>(i) / 100}}, pose);
  };
  for (int update = 0; update < 20; ++update) {
    ASSERT_TRUE(tarsus_crowd_update(crowd.get(), &frame, nullptr));
    expected.update(states, {0.05, {3, 2, 1}, hear, bend}, palettes);
    ASSERT_TRUE(palettes_of(crowd.get()) == palettes) << update;
  }
  EXPECT_FALSE(heard.back().empty());
  EXPECT_EQ(heard, expected_events);
  tarsus_placement root{};
  ASSERT_TRUE(tarsus_crowd_root(crowd.get(), kCount - 1, &root, nullptr));
  EXPECT_EQ(std::bit_cast<Placement>(root), states.back().root);
}

TEST_F(CCrowd, TheCallersThreadsDoTheWork) {
  const auto crowd = new_crowd({});
  populate(crowd.get(), 1);
  std::thread::id poser = std::this_thread::get_id();
  const tarsus_crowd_frame frame{.on_pose =
                                     [](void* user, int32_t /*instance*/, tarsus_pose* /*pose*/) {
                                       *static_cast<std::thread::id*>(user) =
                                           std::this_thread::get_id();
                                     },
                                 .parallel_for = on_a_thread_each,
                                 .user = &poser};
  ASSERT_TRUE(tarsus_crowd_update(crowd.get(), &frame, nullptr));
  EXPECT_NE(poser, std::this_thread::get_id());
}

TEST_F(CCrowd, ASkinOfOnesOwnGivesThePalette) {
  const std::array skin_joints{-1, joint("head")};
  const std::array binds{Mat4{}, to_matrix(Transform{{0, -1.5F, 0}})};
  const auto crowd = new_crowd(
      {.skin_joints = skin_joints.data(), .inverse_binds = binds[0].m.data(), .palette_size = 2});
  populate(crowd.get(), 3);
  const tarsus_crowd_frame frame{.seconds = 0.1};
  ASSERT_TRUE(tarsus_crowd_update(crowd.get(), &frame, nullptr));
  std::vector<Mat3x4> palettes(6);
  Crowd::create(graph, Skin{"", {-1, joint("head")}, {binds[0], binds[1]}})
      .value()
      .update(states, {0.1}, palettes);
  EXPECT_TRUE(palettes_of(crowd.get()) == palettes);
  EXPECT_EQ(tarsus_crowd_palette_offset(crowd.get(), 0), -1);
}

TEST_F(CCrowd, ARigidMeshFindsItsMatrixAfterTheSkins) {
  archive.reset(tarsus_archive_open(TARSUS_GOLDEN_DIR "/dressed.tarsus", nullptr));
  const auto swaying =
      owned(tarsus_graph_from_toml(archive.get(), "[[state]]\nclip = 'sway'", nullptr),
            tarsus_graph_destroy);
  const auto crowd =
      owned(tarsus_crowd_create(swaying.get(), nullptr, nullptr), tarsus_crowd_destroy);
  const int skinned = tarsus_archive_skin(archive.get(), 0)->palette_size;
  EXPECT_EQ(tarsus_crowd_palette_size(crowd.get()), skinned + 1);
  EXPECT_EQ(tarsus_crowd_palette_offset(crowd.get(), 0), skinned);
  EXPECT_EQ(tarsus_crowd_palette_offset(crowd.get(), 1), 0);
  EXPECT_EQ(tarsus_crowd_palette_offset(crowd.get(), 6), -1);
}

TEST_F(CCrowd, TheLastInstanceTakesARemovedOnesPlaceAndANewOneIsPosedAtOnce) {
  const auto crowd = new_crowd({});
  EXPECT_EQ(tarsus_crowd_palettes(crowd.get()), nullptr);
  populate(crowd.get(), 3);
  const tarsus_crowd_frame frame{.seconds = 0.4};
  ASSERT_TRUE(tarsus_crowd_update(crowd.get(), &frame, nullptr));
  const std::vector<Mat3x4> before = palettes_of(crowd.get());
  const tarsus_placement origin{};
  ASSERT_TRUE(tarsus_crowd_remove(crowd.get(), 0, nullptr));
  ASSERT_TRUE(tarsus_crowd_add(crowd.get(), &origin, nullptr));

  Crowd expected = Crowd::create(graph).value();
  const std::size_t size = expected.palette_size();
  std::vector<Mat3x4> palettes = before;
  std::ranges::copy(std::span(before).last(size), palettes.begin());
  GraphState fresh = graph.start();
  expected.update({&fresh, 1}, {}, std::span(palettes).last(size));
  EXPECT_TRUE(palettes_of(crowd.get()) == palettes);
  tarsus_placement root{};
  ASSERT_TRUE(tarsus_crowd_root(crowd.get(), 0, &root, nullptr));
  graph.update(states[2], 0.4);
  EXPECT_EQ(std::bit_cast<Placement>(root), states[2].root);
}

TEST_F(CCrowd, AnInstanceGoesOnFromAnothersBytes) {
  const auto crowd = new_crowd({});
  populate(crowd.get(), 2);
  const tarsus_placement moved{{5, 0, 6}, 1};
  ASSERT_TRUE(tarsus_crowd_set_root(crowd.get(), 1, &moved, nullptr));
  std::vector<std::byte> saved(tarsus_crowd_save(crowd.get(), 1, nullptr, 0));
  tarsus_crowd_save(crowd.get(), 1, saved.data(), saved.size());
  EXPECT_FALSE(tarsus_crowd_restore(crowd.get(), 0, saved.data(), 10, nullptr));
  ASSERT_TRUE(tarsus_crowd_restore(crowd.get(), 0, saved.data(), saved.size(), nullptr));
  ASSERT_TRUE(tarsus_crowd_advance(crowd.get(), 0, 0.5, nullptr));
  states[1].root = std::bit_cast<Placement>(moved);
  graph.update(states[1], 0.5);
  tarsus_placement root{};
  ASSERT_TRUE(tarsus_crowd_root(crowd.get(), 0, &root, nullptr));
  EXPECT_EQ(std::bit_cast<Placement>(root), states[1].root);
}

TEST_F(CCrowd, BadOptionsAreRefused) {
  const auto with_level = [&](tarsus_crowd_level level) {
    return new_crowd({.levels = &level, .level_count = 1}) != nullptr;
  };
  const char* const tail = "tail";
  expect_refusal(with_level({.interval = -1}), "interval is -1");
  expect_refusal(with_level({.distance = NAN, .interval = 1}), "level 0");
  expect_refusal(with_level({.resting_count = 1, .interval = 1}), "resting is null");
  EXPECT_FALSE(with_level({0, &tail, 1, 1}));
  EXPECT_THAT(std::string(error.message), testing::HasSubstr("tail"));
  expect_refusal(new_crowd({.level_count = -1}) != nullptr, "levels has a count of -1");
  expect_refusal(new_crowd({.palette_size = 1}) != nullptr, "skin_joints is null");
  expect_refusal(new_crowd({.skin_joints = &joints, .palette_size = 1}) != nullptr,
                 "inverse_binds is null");
  const Mat4 bind;
  expect_refusal(
      new_crowd({.skin_joints = &joints, .inverse_binds = bind.m.data(), .palette_size = 1}) !=
          nullptr,
      "skin");
}

TEST_F(CCrowd, BadInstancesAndChangesDuringAnUpdateAreRefused) {
  const auto crowd = new_crowd({});
  populate(crowd.get(), 2);
  tarsus_placement root{};
  for (const int outside : {-1, 2}) {
    expect_refusal(tarsus_crowd_remove(crowd.get(), outside, &error),
                   "no instance " + std::to_string(outside));
    EXPECT_FALSE(tarsus_crowd_set(crowd.get(), outside, "speed", 1, nullptr));
    EXPECT_FALSE(tarsus_crowd_root(crowd.get(), outside, &root, nullptr));
    EXPECT_FALSE(tarsus_crowd_set_root(crowd.get(), outside, &root, nullptr));
    EXPECT_FALSE(tarsus_crowd_advance(crowd.get(), outside, 1, nullptr));
    EXPECT_FALSE(tarsus_crowd_restore(crowd.get(), outside, nullptr, 0, nullptr));
    EXPECT_EQ(tarsus_crowd_save(crowd.get(), outside, nullptr, 0), 0U);
  }
  expect_refusal(tarsus_crowd_set(crowd.get(), 0, "sped", 1, &error), "'sped'");
  root.heading = NAN;
  expect_refusal(tarsus_crowd_add(crowd.get(), &root, &error), "the root");
  const tarsus_crowd_frame lost{.viewer = {NAN}};
  expect_refusal(tarsus_crowd_update(crowd.get(), &lost, &error), "the viewer");

  const tarsus_crowd_frame meddling{.on_pose =
                                        [](void* user, int32_t instance, tarsus_pose* /*pose*/) {
                                          auto* const own = static_cast<tarsus_crowd*>(user);
                                          const tarsus_placement origin{};
                                          const tarsus_crowd_frame again{};
                                          EXPECT_FALSE(tarsus_crowd_add(own, &origin, nullptr));
                                          EXPECT_FALSE(tarsus_crowd_remove(own, instance, nullptr));
                                          EXPECT_FALSE(tarsus_crowd_update(own, &again, nullptr));
                                        },
                                    .user = crowd.get()};
  EXPECT_TRUE(tarsus_crowd_update(crowd.get(), &meddling, nullptr));
  EXPECT_EQ(tarsus_crowd_instance_count(crowd.get()), 2);
}

}  // namespace
}  // namespace tarsus::test
