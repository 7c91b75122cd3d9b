#include <cmath>
#include <cstring>

#include "play/figures.hpp"
#include "play/footprints.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::test {
namespace {

Character character_of(const GraphDescription& description, const Archive& archive = mannequin()) {
  return Character(value_or_fail(Graph::create(description, archive)));
}

GraphDescription graph_of_one(GraphNode node) {
  return {.parameters = {{"x"}, {"z"}}, .layers = {{.states = {std::move(node)}}}};
}

TEST(Graph, ListsItsParametersAndStatesAndSuggestsAName) {
  const GraphDescription description{
      .parameters = {{"speed", 2}, {"go"}},
      .layers = {{.states = {{"slow", {{"walk"}}}, {"fast", {{"run"}}}},
                  .transitions = {{.to = "fast", .when = "go"}}}}};
  const Graph graph = value_or_fail(Graph::create(description, mannequin()));
  ASSERT_EQ(graph.parameters().size(), 2U);
  EXPECT_EQ(graph.parameters()[0].name, "speed");
  EXPECT_EQ(graph.parameters()[0].value, 2);
  EXPECT_EQ(graph.layer_count(), 1U);
  ASSERT_EQ(graph.state_names().size(), 2U);
  EXPECT_EQ(graph.state_names()[1], "fast");

  GraphState state = graph.start();
  EXPECT_EQ(graph.state_index(state), 0U);
  graph.set(state, value_or_fail(graph.parameter("go")), 1);
  graph.update(state, 0.01);
  EXPECT_EQ(graph.state_index(state), 1U);

  const Result<ParameterId> missing = graph.parameter("sped");
  ASSERT_FALSE(missing);
  EXPECT_THAT(missing.error().message(), testing::HasSubstr("did you mean 'speed'?"));
}

TEST(Graph, AtAClipsOwnPointABlendPlaysItAtItsOwnPace) {
  Character character = character_of(locomotion_graph());
  character.set("speed", 5);
  const Clip& run = *mannequin().find_clip("run");
  // The mannequin's strides start with the left foot half-way through its stance, as blends do.
  Playback playback(run);
  Pose expected(mannequin().skeleton());
  for (int frame = 0; frame < 200; ++frame) {
    character.update(0.013);
    playback.advance(0.013);
    sample_in_place(run, playback.time(), expected);
    ASSERT_THAT(position_in(character.pose(), 14), Near(position_in(expected, 14), 1e-3));
  }
  EXPECT_NEAR(character.root().position.z, 3 * 200 * 0.013, 1e-5);
}

TEST(Graph, ABlendCoversAStrideOfTheMeanLengthInTheMeanTimeForAnHour) {
  GraphDescription description = locomotion_graph();
  description.layers[0].states[0].clips = {{"walk", {0}}, {"run", {1}}};
  const Graph graph = value_or_fail(Graph::create(description, mannequin()));
  GraphState state = graph.start();
  graph.set(state, "speed", 0.25F);
  GraphState at_once = state;
  for (int frame = 0; frame < 30 * 3600; ++frame) graph.update(state, 1.0 / 30);
  graph.update(at_once, 3600);
  EXPECT_NEAR(state.root.position.z, 3600 * (0.75 * 1.1 + 0.25 * 2.1) / (0.75 * 1 + 0.25 * 0.7),
              0.05);
  EXPECT_THAT(state.root.position, Near(at_once.root.position, 1e-5));
}

TEST(Graph, ClipsThatStartOnOtherFeetAreSynced) {
  // The mirrored walk leads with the other foot. Out of step, the two would cancel.
  Character character = character_of(
      graph_of_one({"walk", {{"walk", {-1}}, {.name = "walk", .at = {1}, .mirror = true}}, {"x"}}));
  Character alone = character_of(graph_of_one({"walk", {{"walk"}}}));
  for (int frame = 0; frame < 90; ++frame) {
    character.update(1.0 / 60);
    alone.update(1.0 / 60);
    ASSERT_THAT(character.matrices()[13].column(3), Near(alone.matrices()[13].column(3), 2e-3));
  }
}

TEST(Graph, FootstepsAlternateWhileTheBlendSwingsBetweenWalkAndRun) {
  Character character = character_of(locomotion_graph());
  Random random;
  std::vector<std::string> heard;
  const auto hear = [&](const Event& event) { heard.push_back(event.name); };
  for (int frame = 0; frame < 4000; ++frame) {
    character.set("speed", static_cast<float>(random.between(0.5, 3.5)));
    character.update(frame % 100 == 0 ? 3 : 0.016, {}, hear);
  }
  ASSERT_GT(heard.size(), 350);
  EXPECT_EQ(std::ranges::adjacent_find(heard), heard.end());
}

TEST(Graph, ACharacterThatHasStoppedMakesNoMoreFootsteps) {
  GraphDescription description = locomotion_graph();
  description.parameters[0].value = 1.1F;
  description.parameters[0].smoothing = 0.15F;
  Character character = character_of(description);
  character.set("speed", 0);
  // Four halvings leave a sixteenth of the walk.
  character.update(0.6);
  int heard = 0;
  for (int frame = 0; frame < 300; ++frame)
    character.update(1.0 / 60, {}, [&](const Event&) { ++heard; });
  EXPECT_EQ(heard, 0);
}

TEST(Graph, ALayerWithoutWeightFiresNoEvents) {
  const Archive archive = ramps({{"quiet", 1, 0, 0}, {"loud", 1, 0, 1, {{0.5, "bang"}}}});
  GraphDescription description = graph_of_one({"quiet", {{"quiet"}}});
  description.layers.push_back({.states = {{"loud", {{"loud"}}}}, .weight_by = "x"});
  Character character = character_of(description, archive);
  int heard = 0;
  for (const float weight : {0.0F, 0.1F, 0.0F}) {
    character.set("x", weight);
    character.update(2, {}, [&](const Event&) { ++heard; });
  }
  EXPECT_EQ(heard, 2);
}

TEST(Graph, ClipsInTwoDimensionsLieAtTheirVelocities) {
  const GraphNode node{"move",
                       {{"idle"},
                        {"walk"},
                        {"sidestep"},
                        {.name = "sidestep", .mirror = true},
                        {.name = "walk", .speed = -0.5}},
                       {"x", "z"}};
  for (const Vec3 velocity :
       {Vec3{0, 0, 0.7F}, Vec3{-0.3F, 0, 0}, Vec3{0.4F, 0, 0}, Vec3{0, 0, -0.5F}}) {
    Character character = character_of(graph_of_one(node));
    character.set("x", velocity.x);
    character.set("z", velocity.z);
    character.update(40);
    EXPECT_THAT(character.root().position / 40.0, Near(velocity, 1e-3));
  }
}

TEST(Graph, TurningAtASteadyRateWalksACircle) {
  Character character = character_of(locomotion_graph());
  character.set("speed", 1.1F);
  character.set("turn", 0.55F);
  for (int frame = 0; frame < 1000; ++frame) {
    character.update(1.0 / 60);
    ASSERT_NEAR(length(character.root().position - Vec3d{2, 0, 0}), 2, 1e-3);
  }
}

TEST(Graph, ALoopCutFromAClipClosesItsSeamAndKeepsOnlyItsEvents) {
  const Archive archive = ramps({{"ramp", 4, 0, 4, {{0.5, "before"}, {1.5, "inside"}}}});
  for (const bool close : {true, false}) {
    Character character = character_of(
        graph_of_one(
            {"loop",
             {{.name = "ramp", .from = 1, .to = 3, .close = close, .events = {{2, "added"}}}}}),
        archive);
    std::string heard;
    character.update(3.5, {}, [&](const Event& event) { heard += event.name + " "; });
    EXPECT_EQ(heard, "inside added inside added ");
    EXPECT_NEAR(level_of(character), close ? 2 : 2.5, 1e-4);
  }
}

TEST(Graph, AStatePlaysAtAnySpeedInEitherDirection) {
  const Archive archive = ramps({{"ramp", 1, 0, 1}});
  const auto level_after = [&](Wrap wrap, double speed, float by, double seconds) {
    Character character = character_of(graph_of_one({.name = "s",
                                                     .clips = {{.name = "ramp", .speed = speed}},
                                                     .wrap = wrap,
                                                     .speed_by = "x"}),
                                       archive);
    character.set("x", by);
    character.update(seconds);
    return level_of(character);
  };
  EXPECT_NEAR(level_after(Wrap::kLoop, 2, 1, 0.6), 0.2, 1e-4);
  EXPECT_NEAR(level_after(Wrap::kLoop, 1, -1, 0.3), 0.7, 1e-4);
  EXPECT_NEAR(level_after(Wrap::kClamp, -1, 0.5F, 0.6), 0.7, 1e-4);
  EXPECT_NEAR(level_after(Wrap::kClamp, -1, 1, 5), 0, 1e-4);
  EXPECT_NEAR(level_after(Wrap::kPingPong, 1, 1, 1.25), 0.75, 1e-4);
}

TEST(Graph, LayersCoverTheirJointsByTheirWeightsAndAddOnTop) {
  GraphDescription description = graph_of_one({"walk", {{"walk"}}});
  Character plain = character_of(description);
  description.layers.push_back({.states = {{"wave", {{"wave"}}}},
                                .joints = {"arm.R"},
                                .except = {"forearm.R"},
                                .weight_by = "x"});
  description.layers.push_back(
      {.states = {{"breathe", {{"breathe"}}}}, .weight = 2, .additive = true});
  Character layered = character_of(description);
  layered.set("x", 0.5F);
  plain.update(0.5);
  layered.update(0.5);

  for (std::size_t joint = 0; joint < plain.pose().joint_count(); ++joint) {
    const std::string& name = mannequin().skeleton().joints()[joint].name;
    Quat expected = plain.pose().get(joint).rotation;
    if (name == "arm.R") expected = Quat::from_axis_angle({0, 0, 1}, -1.2);
    if (name == "chest") expected = Quat::from_axis_angle({1, 0, 0}, 0.1);
    EXPECT_NEAR(std::abs(dot(layered.pose().get(joint).rotation, expected)), 1, 1e-6) << name;
  }
}

TEST(Graph, TracksBlendAsPosesDo) {
  GraphDescription description = graph_of_one({"mix", {{"low", {0}}, {"high", {1}}}, {"x"}});
  description.layers.push_back({.states = {{"top", {{"top"}}}}, .weight = 0.5F});
  Character character =
      character_of(description, ramps({{"low", 1, 0, 1}, {"high", 3, 4, 8}, {"top", 1, 10, 10}}));
  character.set("x", 0.5F);
  character.update(1);  // Half of the mean length.
  GraphScratch scratch(character.graph());
  float level = 0;
  ASSERT_THAT(character.graph().track_names(), testing::ElementsAre("level"));
  character.graph().evaluate_tracks(character.state().graph, scratch, {&level, 1});
  EXPECT_NEAR(level, ((0.5 + 6) / 2 + 10) / 2, 2e-3);
  EXPECT_NEAR(level_of(character), level, 2e-3);
}

TEST(Graph, AMirrorImageWinksAndStepsOnTheOtherSide) {
  Scene scene = make_mannequin(1);
  for (SourceClip& clip : scene.clips) {
    clip.events = {{0.1, "step_left"}, {clip.duration - 0.01, "step_right"}};
    const std::vector<double> times{0};
    ASSERT_TRUE(add_track(clip, "Blink_L", curve_of(times, std::vector{1.0F})));
    ASSERT_TRUE(add_track(clip, "Blink_R", curve_of(times, std::vector{0.0F})));
  }
  Character character =
      character_of(graph_of_one({"walk", {{.name = "walk", .mirror = true}}}), baked(scene));
  std::vector<std::string> heard;
  character.update(0.2, {}, [&](const Event& event) { heard.push_back(event.name); });
  EXPECT_THAT(heard, testing::ElementsAre("step_right"));
  ASSERT_THAT(character.graph().track_names(), testing::ElementsAre("Blink_R", "Blink_L"));
  std::array<float, 2> weights{};
  character.evaluate_tracks(weights);
  EXPECT_THAT(weights, testing::Pointwise(testing::FloatNear(1e-3F), {1.0F, 0.0F}));
}

TEST(Graph, ASmoothedParameterHalvesItsDistanceAtAnyFrameRateAndArrives) {
  GraphDescription description = locomotion_graph();
  description.parameters[0].smoothing = 0.25F;
  const Graph graph = value_or_fail(Graph::create(description, mannequin()));
  const ParameterId speed = graph.find_parameter("speed").value();
  for (const int frames : {1, 7, 100}) {
    GraphState state = graph.start();
    graph.set(state, speed, 2);
    graph.set(state, speed, std::nanf(""));
    for (int i = 0; i < frames; ++i) graph.update(state, 0.5 / frames);
    EXPECT_NEAR(graph.get(state, speed), 1.5, 1e-5);
    for (int i = 0; i < 20 * frames; ++i) graph.update(state, 0.5 / frames);
    EXPECT_EQ(graph.get(state, speed), 2);
  }
}

TEST(Graph, TheHeadComesToLookAtItsTargetAndLetsGo) {
  GraphDescription description = locomotion_graph();
  description.look = {{"chest", "neck", "head"}};
  Character character = character_of(description);
  character.root() = {{100, 0, 0}, kPi / 2};
  const auto gaze_after = [&](std::optional<Vec3d> target) {
    character.look_at(target);
    for (int frame = 0; frame < 120; ++frame) character.update(1.0 / 60);
    return character.matrices()[4].column(2);
  };
  EXPECT_THAT(gaze_after(Vec3d{110, 11.6, -10}), Near(normalized(Vec3{1, 1, 1}), 5e-3));
  EXPECT_NEAR(acos(gaze_after(Vec3d{90, 1.6, -1}).z), 80 * kPi / 180, 5e-3);
  EXPECT_THAT(gaze_after({}), Near(Vec3{0, 0, 1}, 1e-3));
}

TEST(Graph, ATargetStraightAheadTurnsNoHeadWhicheverWayTheRigFaces) {
  for (const double heading : {kPi, kPi / 2, -2.2}) {
    const Transformd turn = to_transform(Placement{{}, heading});
    Scene scene{.joints = make_mannequin().joints};
    scene.joints[0].rest.rotation = turn.rotation * scene.joints[0].rest.rotation;
    scene.clips.push_back({.name = "stand", .duration = 1});
    scene.clips[0].joints.resize(scene.joints.size());
    GraphDescription description = graph_of_one({"stand", {{"stand"}}});
    description.look = {{"neck", "head"}};
    Character character = character_of(description, baked(scene));
    const Vec3d ahead = rotate(turn.rotation, {0, 0, 1});
    character.look_at(ahead * 1000.0);
    for (int frame = 0; frame < 120; ++frame) character.update(1.0 / 60);
    EXPECT_THAT(character.matrices()[4].column(2), Near(cast<float>(ahead), 5e-3)) << heading;
  }
}

TEST(Graph, EveryFaultIsNamedAtOnce) {
  GraphDescription description = locomotion_graph();
  description.parameters.push_back({"time"});
  GraphLayer& layer = description.layers[0];
  layer.states.push_back({"move", {{"wlak"}}});
  layer.states.push_back({"cut", {{.name = "walk", .to = 2}}});
  layer.states.push_back({"twice", {{"idle"}, {"wave"}}, {"speed"}});
  layer.states.push_back({"sum", {{"breathe"}}});
  layer.transitions = {{.to = "muve", .when = "sped > 1"}, {.to = "cut", .when = "speed = 1"}};
  layer.joints = {"tail"};
  description.look = {{"head", "chest"}};
  const std::string faults = Graph::create(description, mannequin()).error().message();
  for (const char* expected :
       {"parameter 'time': 'time' cannot name", "two states of this layer are named 'move'",
        "state 'move': no clip is named 'wlak'; did you mean 'walk'?",
        "inside 'walk', which lasts 1.000 s", "'wave' lies where 'idle' does",
        "'breathe' is additive, so its layer must be too", "did you mean 'move'?",
        "in \"sped > 1\": no parameter is named 'sped'; did you mean 'speed'?",
        "expected <, <=, ==, !=, >= or >, not '='", "no joint is named 'tail'",
        "look: 'chest' is not below"}) {
    EXPECT_THAT(faults, testing::HasSubstr(expected));
  }
}

GraphDescription busy_graph() {
  GraphDescription description = locomotion_graph();
  description.parameters.push_back({.name = "hop", .is_trigger = true});
  description.layers[0].states.push_back({.name = "hop", .clips = {{"hop"}}, .wrap = Wrap::kClamp});
  description.layers[0].transitions = {
      {.from = {"move", "hop"}, .to = "hop", .when = "hop", .inertial = true},
      {.from = {"hop"}, .to = "move", .when = "finished", .sync = true}};
  description.look = {{"head"}};
  description.feet.emplace();
  return description;
}

void play_at_random(Character& character, Random random, int frames) {
  for (int frame = 0; frame < frames; ++frame) {
    character.set("speed", static_cast<float>(random.between(0, 3)));
    character.set("hop", random.between(0, 1) < 0.1 ? 1.0F : 0.0F);
    character.look_at(random.vector(-9, 9));
    character.update(random.between(0, 0.03),
                     [](Vec3d at) { return Ground{std::floor(at.z * 3) / 10}; });
  }
}

TEST(Rollback, AnotherCharacterGoesOnFromSavedBytesToTheSameBits) {
  Character original = character_of(busy_graph());
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Character copy = character_of(busy_graph());
    ASSERT_TRUE(copy.restore(original.save()));
    play_at_random(original, Random(seed), 20);
    play_at_random(copy, Random(seed), 20);
    ASSERT_TRUE(have_the_same_bytes(original.matrices(), copy.matrices()));
    ASSERT_EQ(original.save(), copy.save());
  }
}

TEST(Rollback, DamagedBytesAreRefusedOrPlaySafely) {
  Character character = character_of(busy_graph());
  play_at_random(character, Random(3), 200);
  const std::vector<std::byte> saved = character.save();
  EXPECT_THAT(character_of(locomotion_graph()).restore(saved).error().message(),
              testing::HasSubstr("a graph with other"));
  EXPECT_FALSE(character.restore(Bytes(saved).first(100)));

  int refused = 0;
  for (std::size_t at = 0; at < saved.size(); ++at) {
    for (const auto damage : {std::byte{0x01}, std::byte{0x7F}, std::byte{0xFF}}) {
      std::vector<std::byte> bytes = saved;
      bytes[at] ^= damage;
      if (character.restore(bytes)) {
        play_at_random(character, Random(at), 2);
      } else {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 24);  // The fingerprint and the count alone.
}

}  // namespace
}  // namespace tarsus::test
