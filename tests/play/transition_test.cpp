#include <cmath>

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

/// "up" rises at 1 m/s, "down" falls from 5 m at 2 m/s, "high" stays at 9 m; "to" picks one.
Character machine_of(std::vector<GraphTransition> transitions) {
  static const Archive archive = ramps({{"up", 15, 0, 15, {{0, "up begins"}}, {{}, {0, 0, 1}}},
                                        {"down", 15, 5, -25, {{0, "down begins"}}, {{}, {0, 0, 3}}},
                                        {"high", 1, 9, 9, {{1, "high ends"}}}});
  const GraphLayer layer{.states = {{"up", {{"up"}}},
                                    {"down", {{"down"}}},
                                    {.name = "high", .clips = {{"high"}}, .wrap = Wrap::kClamp}},
                         .transitions = std::move(transitions)};
  return Character(value_or_fail(Graph::create(
      {.parameters = {{"to"}, {"b"}, {.name = "go", .is_trigger = true}}, .layers = {layer}},
      archive)));
}

std::string_view state_of(const Character& character) {
  return character.graph().state_name(character.state().graph);
}

TEST(Transition, ACrossFadeIsHalfWayAtHalfTimeAndThenOver) {
  Character character = machine_of({{.to = "down", .when = "time >= 1", .seconds = 0.4}});
  character.update(1);
  for (int i = 0; i < 20; ++i) character.update(0.01);
  EXPECT_NEAR(level_of(character), (1.2 + 4.6) / 2, 1e-3);
  for (int i = 0; i < 30; ++i) character.update(0.01);
  EXPECT_NEAR(level_of(character), 4, 1e-3);
  EXPECT_NEAR(character.root().position.z, 1 + 0.4 * (1 + 3) / 2 + 0.1 * 3, 1e-4);
}

TEST(Transition, InertializationKeepsPlaceAndVelocityAndForgetsTheOldClip) {
  constexpr double kStep = 1e-3;
  Character character =
      machine_of({{.to = "down", .when = "time >= 1", .seconds = 1, .inertial = true}});
  character.update(1);
  character.update(kStep);
  EXPECT_NEAR(level_of(character), 1 + kStep, 1e-4);
  EXPECT_NEAR(character.root().position.z, 1 + kStep, 1e-5);
  for (int i = 1; i < 900; ++i) character.update(kStep);
  // The old clip would by now be 1.3 m from the new; the offset that dies away began as 4 m.
  EXPECT_NEAR(level_of(character), 3.2, 0.02);
  character.update(0.11);
  EXPECT_NEAR(level_of(character), 5 - 2 * 1.01, 1e-3);
}

TEST(Transition, NoInterruptionMakesThePoseOrItsVelocityJump) {
  constexpr double kStep = 2e-3;
  for (const int kinds : {0b000, 0b111, 0b101}) {
    std::vector<GraphTransition> transitions;
    for (const char* name : {"up", "down", "high"}) {
      const auto index = static_cast<int>(transitions.size());
      transitions.push_back({.to = name,
                             .when = "to == " + std::to_string(index),
                             .seconds = 0.5,
                             .inertial = (kinds >> index) % 2 != 0});
    }
    Character character = machine_of(transitions);
    Random random;
    std::array<double, 3> last{};
    for (int step = 0; step < 6000; ++step) {
      // At times so often that fades have to wait for room.
      if (random.between(0, 1) < (step % 2000 < 500 ? 0.5 : 0.01))
        character.set("to", static_cast<float>(random.bits() % 3));
      character.update(kStep);
      last = {last[1], last[2], level_of(character)};
      // A fade over 10 m in half a second accelerates by up to 480 m/s^2, and they stack. A change
      // of 3 m/s in one step would be 1500.
      if (step < 2) continue;
      ASSERT_LT(std::abs(last[2] - 2 * last[1] + last[0]) / (kStep * kStep), 1200) << step;
    }
  }
}

TEST(Transition, OneThatCannotBeInterruptedRunsToItsEnd) {
  Character character =
      machine_of({{.from = {"up"}, .to = "down", .seconds = 0.5, .interruptible = false},
                  {.from = {"down"}, .to = "high"}});
  for (int i = 0; i < 4; ++i) character.update(0.125);
  EXPECT_EQ(state_of(character), "down");
  character.update(0.125);
  EXPECT_EQ(state_of(character), "high");
}

TEST(Transition, ATriggerLastsOneUpdateAndEachStateFiresItsOwnEvents) {
  Character character = machine_of({{.from = {"up"}, .to = "high", .when = "go", .seconds = 0},
                                    {.from = {"high"}, .to = "up", .when = "finished"}});
  std::string heard;
  const auto hear = [&](const Event& event) { heard += event.name + "; "; };
  character.update(0.3, {}, hear);
  character.set("go", 1);
  character.update(0.3, {}, hear);
  EXPECT_NEAR(level_of(character), 9, 1e-4);
  for (int i = 0; i < 20; ++i) character.update(0.3, {}, hear);
  EXPECT_EQ(heard, "up begins; high ends; up begins; ");
}

TEST(Transition, ConditionsMeanWhatTheyDoInCpp) {
  using Truth = bool (*)(float, float);
  const std::vector<std::pair<const char*, Truth>> conditions{
      {"to", [](float a, float) { return a != 0; }},
      {"not to", [](float a, float) { return a == 0; }},
      {"to<0.5", [](float a, float) { return a < 0.5; }},
      {"to <= .5 and b != -1", [](float a, float b) { return a <= 0.5 && b != -1; }},
      {"to == true or b > 0 and not to >= 0.5",
       [](float a, float b) { return a == 1 || (b > 0 && a < 0.5); }},
      {" to > 0 and b > 0 or to < 0 and b < 0 or b == 0.1 ",
       [](float a, float b) { return a * b > 0 || b == 0.1F; }}};
  for (const auto& [text, truth] : conditions) {
    for (const float a : {-1.0F, 0.0F, 0.5F, 1.0F}) {
      for (const float b : {-1.0F, 0.0F, 0.1F}) {
        Character character = machine_of({{.to = "down", .when = text}});
        character.set("to", a);
        character.set("b", b);
        character.update(0);
        EXPECT_EQ(state_of(character) == "down", truth(a, b)) << text << " at " << a << ", " << b;
      }
    }
  }
  for (const char* text :
       {"to >", "to b", "and", "to > 1e3", "(to", "to)", "()", "to && b", "to or", "to > 1.2.3"}) {
    EXPECT_THROW(machine_of({{.to = "down", .when = text}}), std::runtime_error) << text;
  }
}

TEST(Transition, InSyncTheNewGaitStartsOnTheSameFoot) {
  const GraphLayer layer{
      .states = {{"walk", {{"walk"}}}, {"run", {{"run"}}}},
      .transitions = {{.to = "run", .when = "time > 1.4", .seconds = 0, .sync = true}}};
  Character character(value_or_fail(Graph::create({.layers = {layer}}, mannequin())));
  character.update(1.5);
  character.update(0);
  Pose expected(mannequin().skeleton());
  sample_in_place(*mannequin().find_clip("run"), 0.35, expected);
  EXPECT_THAT(position_in(character.pose(), 17), Near(position_in(expected, 17), 0.01));
}

}  // namespace
}  // namespace tarsus::test
