// Events with a duration: each that opens closes, once.

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

const Archive& blows() {
  static const Archive archive = ramps({{"idle", 1, 0, 0},
                                        {"blow", 1, 0, 1, {{0.35, "hit_on"}, {0.6, "hit_off"}}},
                                        {"jab", 0.5, 0, 1, {{0, "hit_on"}, {0.5, "hit_off"}}},
                                        {"ticks", 0.01, 0, 0, {{0, "tick"}}}});
  return archive;
}

GraphDescription fighter() {
  const GraphLayer layer{.states = {{"idle", {{"idle"}}},
                                    {.name = "blow", .clips = {{"blow"}}, .wrap = Wrap::kClamp},
                                    {.name = "jab", .clips = {{"jab"}}, .wrap = Wrap::kClamp},
                                    {.name = "sway", .clips = {{"blow"}}, .wrap = Wrap::kPingPong},
                                    {.name = "spin", .clips = {{"blow"}}, .speed_by = "speed"}},
                         .transitions = {{.to = "idle", .when = "dodge"}}};
  return {.parameters = {{.name = "dodge", .is_trigger = true}, {"speed", 1}}, .layers = {layer}};
}

Character in_mid_blow() {
  Character character = character_on(blows(), fighter());
  EXPECT_TRUE(character.enter("blow"));
  EXPECT_EQ(play_for(character, 0.4), "hit_on ");
  return character;
}

TEST(Windows, CloseWhenTheirStateIsLeftOrHiddenOrTheCharacterGoes) {
  Character dodges = in_mid_blow();
  dodges.set("dodge", 1);
  EXPECT_EQ(play_for(dodges, 0.01), "hit_off ");
  EXPECT_EQ(play_for(dodges, 1), "");

  Character rolls = in_mid_blow();
  ASSERT_TRUE(rolls.play("idle"));
  EXPECT_EQ(play_for(rolls, 0.01), "hit_off ");

  Character dies = in_mid_blow();
  std::string heard;
  dies.close_windows([&](const Event& event) { heard += event.name; });
  EXPECT_EQ(heard, "hit_off");
}

TEST(Windows, ASecondBlowIsASecondHitAndAnOffsetOpensOne) {
  Character character = in_mid_blow();
  ASSERT_TRUE(character.enter("jab"));
  EXPECT_EQ(play_for(character, 0.01), "hit_off hit_on ");
  ASSERT_TRUE(character.enter("blow", {.offset = 0.5}));
  EXPECT_EQ(play_for(character, 0.01), "hit_off hit_on ");
  EXPECT_EQ(play_for(character, 1), "hit_off ");
}

TEST(Windows, ARollbackClosesAndOpensWhatTheListenerHasHeard) {
  Character character = character_on(blows(), fighter());
  const CharacterState before = character.state();
  ASSERT_TRUE(character.enter("blow"));
  EXPECT_EQ(play_for(character, 0.4), "hit_on ");
  const std::vector<std::byte> inside = character.save();

  character.state() = before;
  character.update(0.1);  // Run again in silence.
  EXPECT_EQ(play_for(character, 0.01), "hit_off ");
  ASSERT_TRUE(character.restore(inside));
  EXPECT_EQ(play_for(character, 0.01), "hit_on ");
  ASSERT_TRUE(character.restore(inside));
  EXPECT_EQ(play_for(character, 1), "hit_off ");

  GraphState state = character.graph().start();
  ASSERT_TRUE(character.graph().enter(state, "blow"));
  character.graph().update(state, 0.4);
  Graph::roll_back(state, before.graph);
  std::string heard;
  character.graph().update(state, 0.01, [&](const Event& event) { heard += event.name; });
  EXPECT_EQ(heard, "hit_off");
}

TEST(Windows, AlternateWhateverIsDoneToTheCharacter) {
  Character character = character_on(blows(), fighter());
  Random random;
  CharacterState saved = character.state();
  bool is_open = false;
  int opened = 0;
  const auto hear = [&](const Event& event) {
    ASSERT_EQ(event.name, is_open ? "hit_off" : "hit_on");
    is_open = !is_open;
    opened += is_open ? 1 : 0;
  };
  for (int frame = 0; frame < 20000; ++frame) {
    const std::uint64_t roll = random.bits() % 100;
    if (roll < 5)
      static_cast<void>(character.enter(character.graph().state_names()[roll],
                                        {.offset = random.between(0, 0.5)}));
    if (roll == 5) static_cast<void>(character.play(random.bits() % 2 == 0 ? "blow" : "jab"));
    if (roll == 6) static_cast<void>(character.stop());
    if (roll == 7) saved = character.state();
    if (roll == 8) character.state() = saved;
    if (roll == 9) character.set("speed", static_cast<float>(random.between(-3, 3)));
    character.update(roll == 10 ? 2.5 : 1.0 / 60, {}, hear);
    ASSERT_EQ(is_open, !character.explain().windows.empty()) << frame;
  }
  EXPECT_GT(opened, 300);
}

TEST(Windows, ALoopOpensOneInEachLapThoughItsEdgesFallOnFrames) {
  Character character = character_on(blows(), fighter());
  ASSERT_TRUE(character.enter("spin"));
  const std::string heard = play_for(character, 100);
  EXPECT_EQ(std::ranges::count(heard, ' '), 200);
}

TEST(Windows, AListenerMayGiveCommands) {
  Character character = character_on(blows(), fighter());
  ASSERT_TRUE(character.enter("blow"));
  character.update(0.4, {},
                   [&](const Event&) { EXPECT_TRUE(character.enter("idle", {.seconds = 0})); });
  EXPECT_EQ(play_for(character, 0.01), "hit_off ");
  EXPECT_EQ(level_of(character), 0);

  Character ticking = character_on(blows(), {.layers = {{.states = {{"ticks", {{"ticks"}}}}}}});
  int heard = 0;
  ticking.update(1.005, {}, [&](const Event&) {
    ++heard;
    static_cast<void>(ticking.enter("ticks"));
  });
  EXPECT_EQ(heard, 101);
  EXPECT_TRUE(ticking.restore(ticking.save()));
}

}  // namespace
}  // namespace tarsus::test
