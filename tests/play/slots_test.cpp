// Clips that play once, layers in model space, and motion warping.

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

const Archive& lunges() {
  static const Archive archive =
      ramps({{"idle", 1, 0, 0, {{0.5, "breath"}}},
             {"high", 1, 1, 1, {{1, "end"}}},
             {"higher", 1, 3, 3},
             {"lunge", 1, 0, 0, {}, {{{0, {}}, {0.2, {}}, {0.6, {{0, 0, 2}}}, {1, {{0, 0, 2}}}}}}});
  return archive;
}

Character idler() {
  return character_on(lunges(), {.layers = {{.states = {{"idle", {{"idle"}}}}}}});
}

TEST(Slots, AClipFadesInPlaysOnceAndFadesOutAsItEnds) {
  Character character = idler();
  ASSERT_TRUE(character.play("high", {.fade_in = 0.2, .fade_out = 0.4}));
  EXPECT_EQ(play_for(character, 0.1), "");
  EXPECT_NEAR(level_of(character), 0.5, 1e-3);
  EXPECT_EQ(play_for(character, 0.7), "") << "the state below is hidden, and so not heard";
  EXPECT_NEAR(level_of(character), 0.5, 1e-3);
  EXPECT_EQ(character.playing(), "high");
  EXPECT_EQ(play_for(character, 0.25), "end ");
  EXPECT_EQ(character.playing(), "");
  EXPECT_EQ(level_of(character), 0);
}

TEST(Slots, AClipReplacesAnotherWithoutShowingWhatIsBelowAndCanBeStopped) {
  Character character = idler();
  ASSERT_TRUE(character.play("high", {.fade_in = 0}));
  play_for(character, 0.1);
  ASSERT_TRUE(character.play("higher", {.fade_in = 0.2, .speed = 0.5}));
  play_for(character, 0.1);
  EXPECT_NEAR(level_of(character), 2, 1e-3);
  EXPECT_EQ(play_for(character, 1), "");
  ASSERT_TRUE(character.stop("", 0.1));
  play_for(character, 0.05);
  EXPECT_NEAR(level_of(character), 1.5, 1e-3);
  EXPECT_EQ(character.playing(), "");
  EXPECT_THAT(character.play("hgih").error().message(), testing::HasSubstr("did you mean 'high'?"));
  EXPECT_THAT(character.play("high", {.slot = "dto"}).error().message(),
              testing::HasSubstr("'dot'"));
  EXPECT_FALSE(character.play("high", {.from = 2}));
}

TEST(Slots, AMaskedClipLeavesTheRestOfTheBodyAndTheRootAlone) {
  Character plain = character_on(mannequin(), locomotion_graph());
  plain.set("speed", 1.1F);
  Character waving = plain;
  ASSERT_TRUE(waving.play("wave", {.slot = "arm.R"}));
  ASSERT_TRUE(waving.play("breathe", {.slot = "head"}));
  EXPECT_EQ(play_for(waving, 1), play_for(plain, 1));
  EXPECT_EQ(waving.root(), plain.root());
  EXPECT_THAT(in_the_world(waving, "hand.L"), Near(in_the_world(plain, "hand.L"), 1e-5));
  const Quat arm = waving.pose().get(joint_of(mannequin(), "arm.R")).rotation;
  EXPECT_NEAR(std::abs(dot(arm, Quat::from_axis_angle({0, 0, 1}, -2.4))), 1, 1e-6);
}

TEST(Slots, ALayerInModelSpaceFacesAsItsClipDoesHoweverTheBodyBelowIsTurned) {
  // The idle turns the chest from side to side; the wave does not.
  GraphDescription description{
      .layers = {{.states = {{"idle", {{"idle"}}}}},
                 {.name = "aim", .states = {{"wave", {{"wave"}}}}, .joints = {"neck"}}}};
  for (const bool model_space : {false, true}) {
    description.layers[1].model_space = model_space;
    Character character = character_on(mannequin(), description);
    character.update(0.5);
    const int head = joint_of(mannequin(), "head");
    EXPECT_NEAR(character.matrices()[head].column(2).x, model_space ? 0 : 0.0998, 1e-3);
    ASSERT_TRUE(character.play("walk", {.slot = "aim", .fade_in = 0}));
    character.update(0);
    EXPECT_NEAR(character.matrices()[head].column(2).x, model_space ? 0 : 0.0998, 1e-3);
  }
}

TEST(MotionWarping, AClipArrivesAtItsMarkAndMovesOnlyWhileItsRootDoes) {
  const Placement mark{{4, 0.5, 1}, 1.2};
  for (const double rate : {30.0, 144.0}) {
    Character character = idler();
    character.root() = {{1, 0, 0}, 2 * kPi};
    ASSERT_TRUE(character.play("lunge"));
    ASSERT_TRUE(character.warp_to(Mark{mark}));
    for (int frame = 1; frame <= rate; ++frame) {
      const Vec3d before = character.root().position;
      character.update(1 / rate);
      const double speed = length(character.root().position - before) * rate;
      ASSERT_LT(speed, frame / rate < 0.199 || (frame - 1) / rate > 0.601 ? 1e-3 : 12) << frame;
    }
    EXPECT_THAT(character.root().position, Near(mark.position, 2e-3));
    EXPECT_NEAR(character.root().heading, 2 * kPi + 1.2, 1e-6);
  }
}

TEST(MotionWarping, AMarkMayMoveOrHaveATimeAndAClipNeedNotTravel) {
  Character chases = idler();
  ASSERT_TRUE(chases.play("lunge", {.fade_in = 0, .fade_out = 0}));
  for (int frame = 1; frame <= 100; ++frame) {
    ASSERT_TRUE(chases.warp_to(Mark{{{0.01 * frame, 0, 3}}, 0.4}));
    chases.update(0.01);
  }
  // It was on the mark at 0.4 s, with a metre of its own still to go.
  EXPECT_THAT(chases.root().position, Near(Vec3d{0.4, 0, 4}, 0.011));

  Character sidles = idler();
  ASSERT_TRUE(sidles.play("high"));
  ASSERT_TRUE(sidles.warp_to(Mark{{{0.3, 0, 0}}, 0.5}));
  play_for(sidles, 0.25);
  EXPECT_NEAR(sidles.root().position.x, 0.15, 1e-6);
  play_for(sidles, 1);
  EXPECT_NEAR(sidles.root().position.x, 0.3, 1e-6);
}

TEST(Slots, FadesTakeNothingFromTheTravelThatWasAuthored) {
  Character character = idler();
  ASSERT_TRUE(character.play("lunge", {.fade_in = 0.4, .fade_out = 0.6}));
  play_for(character, 1.1);
  EXPECT_THAT(character.root().position, Near(Vec3d{0, 0, 2}, 1e-5));
}

TEST(MotionWarping, AMarkThatComesLateIsReachedWithoutAJump) {
  Character character = idler();
  ASSERT_TRUE(character.play("lunge"));
  play_for(character, 0.59);
  ASSERT_TRUE(character.warp_to(Mark{{{1, 0, 2}}}));
  for (int frame = 0; frame < 42; ++frame) {
    const double before = character.root().position.x;
    character.update(0.01);
    // Three of the clip's own steps, which are 5 cm.
    ASSERT_LT(character.root().position.x - before, 0.151) << frame;
  }
  EXPECT_THAT(character.root().position, Near(Vec3d{1, 0, 2}, 1e-5));
}

TEST(MotionWarping, AMarkDoesNotOutliveItsClip) {
  Character character = idler();
  ASSERT_TRUE(character.warp_to(Mark{{{9, 0, 0}}}));
  character.update(0.01);
  ASSERT_TRUE(character.play("lunge", {.fade_in = 0, .fade_out = 0}));
  play_for(character, 1.1);
  EXPECT_THAT(character.root().position, Near(Vec3d{0, 0, 2}, 1e-5));
}

TEST(MotionWarping, AMarkThatBendsNothingSaysWhy) {
  Character character = idler();
  ASSERT_TRUE(character.warp_to(Mark{{{9, 0, 0}}}));
  play_for(character, 0.1);
  EXPECT_THAT(to_string(character.explain()), testing::HasSubstr("was dropped: no clip"));

  ASSERT_TRUE(character.play("high"));
  play_for(character, 0.5);
  ASSERT_TRUE(character.warp_to(Mark{{{9, 0, 0}}, 0.4}));
  play_for(character, 0.1);
  EXPECT_THAT(character.explain().dropped_mark, testing::HasSubstr("past the time"));
  Character restored = idler();
  ASSERT_TRUE(restored.restore(character.save()));
  EXPECT_EQ(restored.explain().dropped_mark, character.explain().dropped_mark);

  ASSERT_TRUE(character.warp_to(Mark{{{1, 0, 0}}}));
  play_for(character, 1);
  EXPECT_EQ(character.explain().dropped_mark, "");
  EXPECT_NEAR(character.root().position.x, 1, 1e-9);
}

}  // namespace
}  // namespace tarsus::test
