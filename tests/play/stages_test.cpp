// Inertialization, hand IK and the caller's stages, alone and in a crowd.

#include <cmath>

#include "play/figures.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus::test {
namespace {

Character riser() {
  static const Archive archive = ramps({{"up", 15, 0, 15}, {"down", 15, 5, -25}});
  return character_on(archive,
                      {.parameters = {{"cut"}},
                       .layers = {{.states = {{"up", {{"up"}}}, {"down", {{"down"}}}},
                                   .transitions = {{.to = "down", .when = "cut", .seconds = 0}}}}});
}

TEST(Inertialization, KeepsPlaceAndVelocityAcrossACutAndEndsOnTime) {
  for (const bool by_code : {true, false}) {
    Character character = riser();
    play_for(character, 1);
    by_code ? void(character.enter("down", {.seconds = 0})) : void(character.set("cut", 1));
    character.inertialize(1);
    character.update(1e-3);
    EXPECT_NEAR(level_of(character), 1.001, 1e-4);
    character.update(0.499);
    // The cubic from an offset of -4 m at 3 m/s, half-way.
    EXPECT_NEAR(level_of(character), 4 - 4 * 0.5 + 3 * 0.125, 5e-3);
    character.update(0.501);
    EXPECT_NEAR(level_of(character), 5 - 2 * 1.001, 1e-3);
  }
}

TEST(Inertialization, TriggeredInEveryFrameItChangesNothingThatIsSmooth) {
  GraphDescription description = locomotion_graph();
  description.parameters[0].smoothing = 0.2F;
  Character plain = character_on(mannequin(), description);
  plain.set("speed", 2.5F);
  Character triggered = plain;
  for (int frame = 0; frame < 200; ++frame) {
    triggered.inertialize();
    triggered.update(1.0 / 60);
    plain.update(1.0 / 60);
    ASSERT_THAT(in_the_world(triggered, "toe.L"), Near(in_the_world(plain, "toe.L"), 1e-5))
        << frame;
  }
}

TEST(Inertialization, ACutInEveryFrameLeavesNoJump) {
  Character character = riser();
  Random random;
  std::array<double, 3> last{};
  for (int frame = 0; frame < 3000; ++frame) {
    const Entrance cut{.seconds = 0, .offset = random.between(0, 2)};
    ASSERT_TRUE(frame < 3 || character.enter(random.bits() % 2 == 0 ? "up" : "down", cut));
    character.inertialize(0.5);
    character.update(0.01);
    last = {last[1], last[2], level_of(character)};
    // Cuts are up to 5 m. A cubic of half a second accelerates by 24 m/s^2 for each metre.
    ASSERT_LT(std::abs(last[2] - 2 * last[1] + last[0]), frame < 2 ? 1 : 0.02) << frame;
    ASSERT_THAT(last[2], testing::AllOf(testing::Gt(-0.5), testing::Lt(5.5)));
  }
}

TEST(Inertialization, ARagdollsPoseShowsFirstAndThenTheClip) {
  GraphDescription description = locomotion_graph();
  description.feet.emplace();
  Character character = character_on(mannequin(), description);
  Character upright = character;
  Pose fallen(mannequin().skeleton());
  fallen.set(0, {{0.3F, 0.1F, 0}, Quat::from_axis_angle({1, 0, 0}, 1.5)});
  play_for(character, 0.2);
  ASSERT_TRUE(character.teleport({{0.5, 0, 0}}));
  character.fade_from(fallen, 0.5);
  character.update(1e-3);
  for (int joint = 0; joint < 19; ++joint)
    EXPECT_THAT(position_in(character.pose(), joint), Near(position_in(fallen, joint), 2e-3))
        << joint;
  play_for(character, 1.5);
  play_for(upright, 1.7);
  EXPECT_THAT(position_in(character.pose(), 4), Near(position_in(upright.pose(), 4), 0.02));
}

TEST(Inertialization, AGivenPoseEndsTheGraphsOwnFades) {
  static const Archive archive = ramps({{"standing", 1, 1, 1}, {"lying", 1, 0, 0}});
  const GraphLayer layer{.states = {{"up", {{"standing"}}}, {"down", {{"lying"}}}},
                         .transitions = {{.to = "down", .when = "fall"}}};
  for (int way = 0; way < 3; ++way) {
    Character character = character_on(archive, {.parameters = {{"fall"}}, .layers = {layer}});
    Pose fallen(archive.skeleton());
    fallen.set(0, {{0, 0.1F, 0}});
    character.fade_from(fallen);
    ASSERT_TRUE(way == 0
                    ? character.set("fall", 1)
                    : (way == 1 ? character.enter("down") : character.play("lying")).has_value());
    for (int frame = 0; frame < 50; ++frame) {
      character.update(0.01);
      ASSERT_NEAR(level_of(character), 0.05, 0.0501)
          << "between the two poses, and never through the floor";
    }
  }
}

TEST(HandIk, AHandStaysOnAPointOfTheWorldWhileTheBodyMovesAndThenLetsGo) {
  Character character = character_on(mannequin(), locomotion_graph());
  character.root() = {{10, 0, 5}, kPi / 2};
  character.set("speed", 0.2F);
  Character free = character;
  const Pin pin{{10.35, 1.3, 5.25}, Quatd::from_axis_angle({1, 0, 0}, 1)};
  ASSERT_TRUE(character.pin("hand.R", pin));
  play_for(character, 0.2);
  for (int frame = 0; frame < 80; ++frame) {
    character.update(0.01);
    ASSERT_THAT(in_the_world(character, "hand.R"), Near(pin.position, 1e-4)) << frame;
  }
  const Mat4& hand = character.matrices()[joint_of(mannequin(), "hand.R")];
  const Quatd turn =
      to_transform(character.root()).rotation * decompose(cast<double>(hand)).rotation;
  EXPECT_NEAR(std::abs(dot(turn, *pin.rotation)), 1, 1e-8);
  ASSERT_TRUE(character.unpin("hand.R", 0.1));
  play_for(character, 0.11);
  play_for(free, 1.11);
  EXPECT_EQ(in_the_world(character, "hand.R"), in_the_world(free, "hand.R"));
  EXPECT_THAT(character.pin("hips", pin).error().message(),
              testing::HasSubstr("'hips' cannot be pinned"));
  EXPECT_FALSE(character.pin("hand.R", {{std::nan(""), 0, 0}}));
}

/// Raises the hips by the seconds that it has run.
Stage lifter(const char* name = "lift", const char* before = "springs") {
  const auto run = [](const StageFrame& frame, Pose& pose) {
    Transform hips = pose.get(0);
    hips.translation.y += static_cast<float>(frame.state_as<double>() += frame.seconds);
    pose.set(0, hips);
  };
  return {name, run, sizeof(double), before};
}

TEST(Stages, TheCallersStageRunsInItsPlaceAndItsStateRollsBackAndOutlivesAReload) {
  Character character = character_on(mannequin(), locomotion_graph());
  const double standing = position_in(character.pose(), 0).y;
  ASSERT_TRUE(character.add_stage(lifter()));
  character.update(0.25);
  ASSERT_TRUE(character.add_stage(lifter("early", "feet")));
  const std::vector<std::byte> saved = character.save();
  character.update(5);
  ASSERT_TRUE(character.restore(saved));
  ASSERT_TRUE(character.reload(character.graph()));
  character.update(0.5);
  EXPECT_NEAR(position_in(character.pose(), 0).y, standing + 0.75 + 0.5, 1e-4);

  std::string order;
  for (const Stage& stage : character.stages().list()) order += stage.name + " ";
  EXPECT_EQ(order, "inertialization early feet look hands lift springs ");
  EXPECT_FALSE(character.add_stage(lifter()));
  EXPECT_THAT(character.add_stage(lifter("late", "foot")).error().message(),
              testing::HasSubstr("'feet'"));
  EXPECT_FALSE(character.restore(Bytes(saved).first(saved.size() - 8)));
}

TEST(Stages, AStateFromBeforeAStageWasAddedOrOfAGraphAlonePlays) {
  Character character = character_on(mannequin(), locomotion_graph());
  const double standing = position_in(character.pose(), 0).y;
  const CharacterState early = character.state();
  ASSERT_TRUE(character.add_stage(lifter()));
  for (const CharacterState& state : {early, CharacterState{character.graph().start()}}) {
    character.state() = state;
    EXPECT_FALSE(character.is_airborne());
    ASSERT_TRUE(character.move_to({{1, 0, 0}}));
    character.update(0.25);
    EXPECT_EQ(character.root().position.x, 1);
    EXPECT_NEAR(position_in(character.pose(), 0).y, standing + 0.25, 1e-4);
  }
}

TEST(Stages, ACrowdRunsThemToACharactersBitsAndSkipsThemFarAway) {
  GraphDescription description = locomotion_graph();
  description.feet.emplace();
  description.look = {{"head"}};
  Stages stages(value_or_fail(Graph::create(description, mannequin())));
  ASSERT_TRUE(stages.add(lifter()));
  const std::vector<CrowdLevel> levels{{.distance = 50, .interval = 2, .skips = {"feet", "lift"}}};
  Crowd crowd = value_or_fail(Crowd::create(stages, {}, levels));
  std::vector<CharacterState> members(2, stages.start());
  members[1].graph.root.position.x = 100;
  for (CharacterState& member : members) {
    stages.graph().set(member.graph, "speed", 1.5F);
    stages.look_at(member, Vec3d{3, 2, 4});
    ASSERT_TRUE(stages.pin(member, "hand.L", {{0.3, 1.5, 0.6}}));
  }
  Character alone(stages);
  alone.state() = members[0];
  const auto slope = [](Vec3d at) { return Ground{at.z / 8}; };
  std::vector<Mat3x4> palettes(2 * crowd.palette_size());
  for (int frame = 0; frame < 60; ++frame) {
    crowd.update(members, {.seconds = 1.0 / 60, .ground = slope}, palettes);
    alone.update(1.0 / 60, slope);
  }
  std::vector<Mat3x4> own(crowd.palette_size());
  to_skinning_matrices(mannequin().skins()[0], alone.matrices(), own);
  EXPECT_TRUE(std::ranges::equal(own, std::span(palettes).first(own.size())));
  EXPECT_EQ(members[1].graph.root.position.y, members[1].graph.root.position.z / 8);
  EXPECT_NEAR(members[1].graph.root.position.z, alone.root().position.z, 1e-3);
  EXPECT_NEAR(palettes[0](1, 3) - palettes[own.size()](1, 3), 1, 0.1);
  EXPECT_FALSE(Crowd::create(stages, {}, std::vector<CrowdLevel>{{.skips = {"foot"}}}));
}

}  // namespace
}  // namespace tarsus::test
