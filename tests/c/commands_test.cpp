#include <array>
#include <bit>
#include <string>

#include "mannequin_fixture.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/play/character.hpp"

namespace tarsus::test {
namespace {

using CCommands = CAnimation;

void count_seconds(void* /*user*/, const tarsus_stage_frame* frame, tarsus_pose* /*pose*/) {
  *static_cast<double*>(frame->state) += frame->seconds;
}

bool level_floor(void* /*user*/, const double* /*point*/, double* height, double* /*normal*/) {
  *height = 1;
  return true;
}

void conveyor(void* /*user*/, const double* /*point*/, double* velocity, double* /*spin*/) {
  velocity[0] = 2;
}

constexpr tarsus_stage kCounter{"counter", nullptr, count_seconds, nullptr, sizeof(double)};

std::vector<std::byte> saved_bytes(const tarsus_character* character) {
  std::vector<std::byte> bytes(tarsus_character_save(character, nullptr, 0));
  tarsus_character_save(character, bytes.data(), bytes.size());
  return bytes;
}

/// One of each, at frames of their own.
bool give_commands(tarsus_character* character, int frame, const tarsus_pose* pose,
                   tarsus_error* error) {
  const tarsus_placement mark{{1, 1, 2}, 0.5};
  const tarsus_entrance entrance{.seconds = 0.3, .offset = 0.1, .curve = "ease-in", .layer = 2};
  const tarsus_one_shot shot{.slot = "arm.L", .fade_in = 0.1, .fade_out = 0.3, .from = 0.2};
  const std::array point{1.0, 2.0, 2.0};
  const std::array turn{0.0, 1.0, 0.0, 0.0};
  if (frame == 9) tarsus_character_inertialize(character, 0.3);
  if (frame == 9) tarsus_character_set_wind(character, point.data());
  return (frame != 1 || tarsus_character_enter(character, "wave", &entrance, error)) &&
         (frame != 2 || tarsus_character_play(character, "run", &shot, error)) &&
         (frame != 3 || (tarsus_character_play(character, "hop", nullptr, error) &&
                         tarsus_character_warp_to(character, &mark, 0.5, error))) &&
         (frame != 4 ||
          tarsus_character_pin(character, "hand.R", point.data(), turn.data(), 0.1, error)) &&
         (frame != 5 || tarsus_character_stop(character, "arm.L", 0.5, error)) &&
         (frame != 6 || tarsus_character_fade_from(character, pose, 0.6, error)) &&
         (frame != 7 || tarsus_character_unpin(character, "hand.R", 0.9, error)) &&
         (frame != 10 || tarsus_character_teleport(character, &mark, error)) &&
         (frame != 11 || tarsus_character_move_to(character, &mark, error));
}

Character twin_after_commands(const Archive& archive) {
  Character twin(open_graph(kGraph, archive).value());
  EXPECT_TRUE(twin.add_stage(
      {"counter", [](const StageFrame& frame, Pose&) { frame.state_as<double>() += frame.seconds; },
       8}));
  const Placement mark{{1, 1, 2}, 0.5};
  for (int frame = 0; frame < 14; ++frame) {
    Result<void> done;
    if (frame == 1)
      done = twin.enter("wave",
                        {.seconds = 0.3, .offset = 0.1, .curve = FadeCurve::kEaseIn, .layer = 1});
    if (frame == 2) done = twin.play("run", {"arm.L", 0.1, 0.3, 1, 0.2});
    if (frame == 3) done = twin.play("hop").and_then([&] { return twin.warp_to(Mark{mark, 0.5}); });
    if (frame == 4) done = twin.pin("hand.R", {{1, 2, 2}, Quatd{0, 1, 0, 0}, 0.1});
    if (frame == 5) done = twin.stop("arm.L", 0.5);
    if (frame == 6) twin.fade_from(Pose(archive.skeleton()), 0.6);
    if (frame == 7) done = twin.unpin("hand.R", 0.9);
    if (frame == 9) twin.inertialize(0.3);
    if (frame == 9) twin.set_wind({1, 2, 2});
    if (frame == 10) done = twin.teleport(mark);
    if (frame == 11) done = twin.move_to(mark);
    EXPECT_TRUE(done) << frame;
    twin.update(0.05, [](Vec3d) { return Ground{1, {0, 1, 0}, {2, 0, 0}}; });
  }
  return twin;
}

TEST_F(CCommands, AMatchedCharacterMeetsItsVelocity) {
  const char* const toml =
      "[[state]]\nname = 'move'\nmatch = ['idle', 'walk']\nvelocity = ['x', 'z']";
  const auto graph =
      owned(tarsus_graph_from_toml(archive.get(), toml, &error), tarsus_graph_destroy);
  const auto character = owned(tarsus_character_create(graph.get()), tarsus_character_destroy);
  ASSERT_TRUE(tarsus_character_set(character.get(), "x", 1, &error));
  std::array<tarsus_placement, 2> places{};
  for (tarsus_placement& place : places) {
    for (int frame = 0; frame < 120; ++frame)
      tarsus_character_update(character.get(), 1.0 / 60, nullptr);
    tarsus_character_root(character.get(), &place);
  }
  EXPECT_NEAR(places[1].position[0] - places[0].position[0], 2, 0.1);
}

TEST_F(CCommands, GiveTheStateThatCppsDoAloneAndInACrowd) {
  const auto character = new_character();
  const auto pose = new_pose();
  ASSERT_TRUE(tarsus_character_add_stage(character.get(), &kCounter, &error));
  tarsus_character_set_ground_motion(character.get(), conveyor);
  const tarsus_crowd_stages stages{
      .stages = &kCounter, .ground = level_floor, .ground_motion = conveyor, .stage_count = 1};
  const auto crowd =
      owned(tarsus_crowd_create_with_stages(new_graph().get(), nullptr, &stages, &error),
            tarsus_crowd_destroy);
  const tarsus_placement origin{};
  ASSERT_TRUE(tarsus_crowd_add(crowd.get(), &origin, &error));
  const tarsus_world world{level_floor};
  const tarsus_crowd_frame step{0.05};
  for (int frame = 0; frame < 14; ++frame) {
    ASSERT_TRUE(give_commands(character.get(), frame, pose.get(), &error)) << error.message;
    ASSERT_TRUE(
        give_commands(tarsus_crowd_character(crowd.get(), 0, &error), frame, pose.get(), &error));
    tarsus_character_update(character.get(), 0.05, &world);
    ASSERT_TRUE(tarsus_crowd_update(crowd.get(), &step, &error));
  }
  const Character expected = twin_after_commands(twin);
  EXPECT_EQ(saved_bytes(character.get()), expected.save());
  EXPECT_EQ(saved_bytes(tarsus_crowd_character(crowd.get(), 0, &error)), expected.save());

  std::string text(tarsus_character_explain(character.get(), nullptr, 0), ' ');
  tarsus_character_explain(character.get(), text.data(), text.size());
  EXPECT_STREQ(text.c_str(), to_string(expected.explain()).c_str());
  EXPECT_TRUE(tarsus_character_is_playing(character.get(), nullptr));
  expect_refusal(
      tarsus_character_add_stage(tarsus_crowd_character(crowd.get(), 0, &error), &kCounter, &error),
      "member of a crowd");
}

TEST_F(CCommands, AGraphOfTwoArchivesWarnsAndReloadingClosesWindows) {
  const std::array<const tarsus_archive*, 2> both{archive.get(), archive.get()};
  const char* toml =
      "state = [{ name = 'a', clip = '2:idle', windows.hit = [0, 1] }, { name = 'b', clip = "
      "'1:walk' }]";
  const auto graph =
      owned(tarsus_graph_from_archives(both.data(), 2, toml, &error), tarsus_graph_destroy);
  ASSERT_TRUE(graph) << error.message;
  EXPECT_THAT(tarsus_graph_warning(graph.get(), 0), testing::HasSubstr("'b' is unreachable"));
  EXPECT_EQ(tarsus_graph_warning(graph.get(), 1), nullptr);

  const auto character = owned(tarsus_character_create(graph.get()), tarsus_character_destroy);
  std::string heard;
  const tarsus_world world{
      nullptr, [](void* user, const char* name) { static_cast<std::string*>(user)->append(name); },
      &heard};
  tarsus_character_update(character.get(), 0.1, &world);
  ASSERT_TRUE(tarsus_character_reload(character.get(), new_graph().get(), &world, &error));
  EXPECT_EQ(heard, "hit_onhit_off");
  EXPECT_STREQ(tarsus_character_state(character.get(), 0), "move");
  EXPECT_EQ(tarsus_character_state(character.get(), 3), nullptr);
  expect_refusal(tarsus_character_play(character.get(), "wlak", nullptr, &error),
                 "did you mean 'walk'?");
}

TEST_F(CCommands, APoseComesBackFromItsMatrices) {
  const auto pose = new_pose();
  const auto copy = new_pose();
  ASSERT_TRUE(tarsus_pose_sample(pose.get(), 1, 0.3, &error));
  std::vector<Mat4> matrices = matrices_of(pose.get());
  ASSERT_TRUE(tarsus_pose_from_model_space(copy.get(), matrices[0].m.data(), joints, &error));
  EXPECT_THAT(matrices_of(copy.get()).back().m,
              testing::Pointwise(testing::FloatNear(1e-5F), matrices.back().m));
  std::vector<tarsus_transform> locals(joints);
  expect_refusal(tarsus_pose_from_locals(copy.get(), locals.data(), joints, &error),
                 "'hips' has a rotation of zero");
}

}  // namespace
}  // namespace tarsus::test
