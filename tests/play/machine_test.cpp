// State machines: sub-state machines, conditions, triggers, entrances, and what loading finds.

#include <cmath>

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each stays at its level for 1 s, but "ramp", which rises from 0 to 2 in 2 s.
const Archive& levels() {
  static const Archive archive =
      ramps({{"0", 1, 0, 0}, {"1", 1, 1, 1}, {"2", 1, 2, 2}, {"4", 1, 4, 4}, {"ramp", 2, 0, 2}});
  return archive;
}

GraphNode once(const char* name, const char* clip) {
  return {.name = name, .clips = {{clip}}, .wrap = Wrap::kClamp};
}

GraphDescription flat_machine(std::vector<GraphTransition> transitions) {
  return {.parameters = {{"a"}, {"b"}, {"c"}, {.name = "go", .is_trigger = true}},
          .layers = {{.states = {once("low", "0"), once("high", "1"), once("ramp", "ramp")},
                      .transitions = std::move(transitions)}}};
}

TEST(Machine, BracketsGroupAsTheyDoInCpp) {
  using Truth = bool (*)(bool, bool, bool);
  const std::vector<std::pair<const char*, Truth>> conditions{
      {"(a or b) and c", [](bool a, bool b, bool c) { return (a || b) && c; }},
      {"not(a and (b or not c))", [](bool a, bool b, bool c) { return !(a && (b || !c)); }},
      {"((a>0)) or not not(b==1)and c", [](bool a, bool b, bool c) { return a || (b && c); }}};
  for (const auto& [text, truth] : conditions) {
    for (int bits = 0; bits < 8; ++bits) {
      Character character = character_on(levels(), flat_machine({{.to = "high", .when = text}}));
      for (int i = 0; i < 3; ++i)
        character.set(std::array{"a", "b", "c"}[i], static_cast<float>(bits >> i & 1));
      character.update(0);
      EXPECT_EQ(current_state(character) == "high", truth(bits & 1, bits & 2, bits & 4))
          << text << ", " << bits;
    }
  }
}

TEST(Machine, RemainingIsInSecondsAtTheSpeedThatPlaysUnlessAParameterHasTheName) {
  GraphDescription description = flat_machine({{.to = "high", .when = "remaining < 0.255"}});
  description.layers[0].states[0].speed_by = "a";
  Character character = character_on(levels(), description);
  character.set("a", 0.5F);
  play_for(character, 1.75);
  EXPECT_EQ(current_state(character), "low");
  play_for(character, 0.01);
  EXPECT_EQ(current_state(character), "high");

  description.parameters.push_back({"remaining"});
  Character named = character_on(levels(), description);
  named.update(0);
  EXPECT_EQ(current_state(named), "high");
}

TEST(Machine, ATriggerWaitsItsTimeAndIsUsedOnce) {
  GraphDescription description =
      flat_machine({{.from = {"low"}, .to = "high", .when = "go and time > 0.5"},
                    {.from = {"high"}, .to = "ramp", .when = "go"}});
  description.parameters[3].wait = 0.1F;
  for (const auto& [pressed, state] : {std::pair{0.42, "high"}, {0.38, "low"}}) {
    Character character = character_on(levels(), description);
    play_for(character, pressed);
    character.set("go", 1);
    for (int i = 0; i < 30; ++i) {
      play_for(character, 0.01);
      character.set("go", 0);
    }
    EXPECT_EQ(current_state(character), state);
  }
}

TEST(Machine, ACurveShapesTheFadeAndAnOffsetStartsTheStateLate) {
  for (const auto& [curve, weight] : {std::pair{FadeCurve::kSmooth, 0.15625},
                                      {FadeCurve::kLinear, 0.25},
                                      {FadeCurve::kEaseIn, 0.0625},
                                      {FadeCurve::kEaseOut, 0.4375}}) {
    Character character = character_on(
        levels(), flat_machine({{.to = "ramp", .seconds = 1, .offset = 0.5, .curve = curve}}));
    play_for(character, 0.25);
    EXPECT_NEAR(level_of(character), 0.75 * weight, 1e-3);
  }
}

TEST(Machine, NoLayerStarvesAnotherAndATriggerOutlastsAWait) {
  GraphDescription description = flat_machine({{.to = "ramp", .when = "go", .seconds = 0.3},
                                               {.from = {"low"}, .to = "high", .seconds = 0.3},
                                               {.from = {"high"}, .to = "low", .seconds = 0.3}});
  for (int layer = 1; layer < 8; ++layer) description.layers.push_back(description.layers[0]);
  description.layers[7].transitions = {{.from = {"low"}, .to = "high", .when = "time > 0.995"},
                                       {.from = {"high"}, .to = "ramp", .when = "time > 0.025"}};
  Character character = character_on(levels(), description);
  play_for(character, 1.01);
  EXPECT_EQ(current_state(character, 7), "high");
  play_for(character, 0.03);
  EXPECT_EQ(current_state(character, 7), "ramp");
  character.set("go", 1);
  play_for(character, 0.31);
  for (std::size_t layer = 0; layer < 7; ++layer)
    EXPECT_EQ(current_state(character, layer), "ramp");
}

GraphDescription with_sub_machine() {
  const GraphNode air{
      .name = "air",
      .states = {once("up", "1"), once("down", "2")},
      .transitions = {{.from = {"up"}, .to = "down", .when = "finished", .seconds = 0},
                      {.to = "ground", .when = "c"}}};
  return {.parameters = {{"a"}, {"b"}, {"c"}},
          .layers = {{.states = {once("ground", "0"), air, once("hurt", "4")},
                      .transitions = {{.to = "air", .when = "a", .seconds = 0},
                                      {.from = {"air"}, .to = "hurt", .when = "b and time > 1.5"},
                                      {.from = {"air"}, .to = "ground", .when = "finished"}}}}};
}

TEST(Machine, ASubMachinePlaysThroughBeforeItIsFinished) {
  Character character = character_on(levels(), with_sub_machine());
  EXPECT_THAT(character.graph().state_names(), ElementsAre("ground", "air/up", "air/down", "hurt"));
  EXPECT_THAT(character.graph().warnings(), testing::IsEmpty());
  character.set("a", 1);
  play_for(character, 0.9);
  EXPECT_EQ(current_state(character), "air/up");
  play_for(character, 1);
  EXPECT_EQ(current_state(character), "air/down");
  character.set("a", 0);
  play_for(character, 0.2);
  EXPECT_EQ(current_state(character), "ground");
}

TEST(Machine, ASubMachineIsLeftFromAnyOfItsStatesByItsOwnTime) {
  for (const auto& [parameter, state] : {std::pair{"b", "hurt"}, {"c", "ground"}}) {
    Character character = character_on(levels(), with_sub_machine());
    ASSERT_TRUE(character.enter("air"));
    play_for(character, 1.4);
    character.set(parameter, 1);
    play_for(character, 0.15);
    EXPECT_EQ(current_state(character), state);
  }
}

TEST(Machine, CodeEntersAtOnceHoweverOftenAndAMistakeChangesNothing) {
  Character character = character_on(levels(), flat_machine({}));
  double last = 0;
  for (int i = 0; i < 200; ++i) {
    const char* name = i % 2 == 0 ? "high" : "low";
    ASSERT_TRUE(character.enter(name, {.seconds = 0.5}));
    ASSERT_EQ(current_state(character), name);
    character.update(0.01);
    ASSERT_NEAR(level_of(character), std::exchange(last, level_of(character)), 0.05) << i;
  }
  const std::vector<std::byte> before = character.save();
  EXPECT_THAT(character.enter("hihg").error().message(), HasSubstr("did you mean 'high'?"));
  EXPECT_FALSE(character.enter("high", {.seconds = -1}));
  EXPECT_FALSE(character.enter("high", {.layer = 1}));
  EXPECT_EQ(character.save(), before);
}

TEST(Machine, ANestedBlendMultipliesItsWeights) {
  const GraphClip lower{.at = {0}, .clips = {{"0", {0}}, {"1", {1}}}, .blend = {"a"}};
  const GraphClip upper{.at = {1}, .clips = {{"2", {0}}, {"4", {1}}}, .blend = {"b"}};
  GraphDescription description = flat_machine({});
  description.layers[0].states = {{"tree", {lower, upper}, {"c"}}};
  Character character = character_on(levels(), description);
  character.set("a", 0.5F);
  character.set("b", 0.25F);
  character.set("c", 0.75F);
  character.update(0.1);
  EXPECT_NEAR(level_of(character), 0.25 * 0.5 + 0.75 * 2.5, 1e-4);
  EXPECT_EQ(character.explain().layers[0].states[0].clips.size(), 4U);
}

TEST(Machine, LoadingNamesShadowedAndImpossibleTransitionsAndWhatTheyCutOff) {
  const auto warnings = [](std::vector<GraphTransition> transitions) {
    transitions.insert(transitions.begin(), {.from = {"low"}, .to = "high", .when = "a > 1 or b"});
    const Graph graph =
        value_or_fail(Graph::create(flat_machine(std::move(transitions)), levels()));
    return std::vector(graph.warnings().begin(), graph.warnings().end());
  };
  const auto unreachable = HasSubstr("the state 'ramp' is unreachable");
  EXPECT_THAT(warnings({}), ElementsAre(unreachable));
  for (const char* when : {"a > 2", "b > 0.5 and c", "a == 3 or b == -1"}) {
    EXPECT_THAT(
        warnings({{.from = {"low"}, .to = "ramp", .when = when}}),
        ElementsAre(AllOf(HasSubstr("to 'ramp' is never taken"), HasSubstr("the one to 'high'")),
                    unreachable))
        << when;
  }
  for (const char* when : {"c > 2 and c < 1", "c and not c", "progress > 1", "time < 0"})
    EXPECT_THAT(warnings({{.to = "ramp", .when = when}}),
                ElementsAre(HasSubstr("cannot hold"), unreachable))
        << when;
  for (const char* when : {"a >= 1", "finished", "a > 2 or c"})
    EXPECT_THAT(warnings({{.from = {"low"}, .to = "ramp", .when = when}}), testing::IsEmpty())
        << when;
  EXPECT_THAT(warnings({{.to = "ramp", .when = "a > 2"}}), testing::IsEmpty())
      << "it is live from 'high'";
}

TEST(Machine, LoadingNamesALoopWhoseEndsAreFarApart) {
  GraphDescription description{.layers = {{.states = {{"ramp", {{"ramp"}}}}}}};
  EXPECT_THAT(character_on(levels(), description).graph().warnings().size(), 1U);
  description.layers[0].states[0].clips[0].close = true;
  EXPECT_THAT(character_on(levels(), description).graph().warnings().size(), 0U);
}

TEST(Machine, TheTraceHasTheValuesThatFiredEachTransitionAndRollsBack) {
  Character character = character_on(
      levels(),
      flat_machine({{.from = {"low"}, .to = "high", .when = "go and a > 1 and time > 0.1"}}));
  play_for(character, 0.5);
  const CharacterState saved = character.state();
  character.set("a", 2.5F);
  character.set("go", 1);
  play_for(character, 0.1);
  ASSERT_TRUE(character.enter("ramp"));
  const Explanation why = character.explain();
  ASSERT_EQ(why.transitions.size(), 2U);
  EXPECT_EQ(to_string(why.transitions[0]),
            "0.5 s, layer 0: 'low' -> 'high', when \"go and a > 1 and time > 0.1\" with go = 1, a "
            "= 2.5, time = 0.5");
  EXPECT_EQ(to_string(why.transitions[1]), "0.6 s, layer 0: 'high' -> 'ramp', entered by code");
  ASSERT_EQ(why.layers[0].states.size(), 3U);
  EXPECT_NEAR(why.layers[0].states[1].weight, 0.5, 1e-5);
  character.state() = saved;
  EXPECT_THAT(character.explain().transitions, testing::IsEmpty());
}

TEST(Machine, AReloadedGraphGoesOnByNamesWithoutAJump) {
  Character character = character_on(levels(), flat_machine({{.to = "ramp", .seconds = 0}}));
  character.set("b", 7);
  character.root().position.x = 3;
  play_for(character, 0.5);
  const GraphDescription changed{.parameters = {{"new", 2}, {"b"}},
                                 .layers = {{.states = {once("other", "4"),
                                                        {.name = "ramp",
                                                         .clips = {{.name = "ramp", .speed = 2}},
                                                         .wrap = Wrap::kClamp}}}}};
  ASSERT_TRUE(character.reload(value_or_fail(Graph::create(changed, levels()))));
  character.update(0.001);
  EXPECT_EQ(current_state(character), "ramp");
  EXPECT_NEAR(level_of(character), 0.501, 1e-3);
  EXPECT_EQ(character.root().position.x, 3);
  EXPECT_THAT(to_string(character.explain()), HasSubstr("new = 2, b = 7"));
  play_for(character, 0.3);
  EXPECT_NEAR(level_of(character), 2 * 0.801, 1e-3);
  EXPECT_FALSE(character.reload(value_or_fail(Graph::create(locomotion_graph(), mannequin()))));
}

}  // namespace
}  // namespace tarsus::test
