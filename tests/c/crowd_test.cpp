#include <algorithm>
#include <cmath>
#include <thread>

#include "mannequin_fixture.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus::test {
namespace {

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
