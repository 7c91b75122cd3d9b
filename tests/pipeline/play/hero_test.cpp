// `tarsus play` as a gameplay programmer uses it: new inputs, the written run, old saved runs, and
// the cases of real graphs.

#include <cmath>
#include <filesystem>

#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/jobs/play.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

const std::string kFrozen = TARSUS_GOLDEN_DIR "/characters/";

class Hero : public testing::Test {
 protected:
  PlayJob job_of(const std::string& graph, const std::string& inputs, double seconds) const {
    return {.archive = kFrozen + "mannequin.tarsus",
            .graph = folder.write("g.toml", graph),
            .inputs = folder.write("i.toml", inputs),
            .seconds = seconds};
  }

  PlayReport played(const std::string& inputs, double seconds) const {
    return value_or_fail(run(job_of(kGraph, inputs, seconds), desktop()));
  }

  static constexpr const char* kGraph = R"(
    parameters = { speed = 0, grounded = true }
    state = [{ name = "move", blend = "speed", clips = ["idle", "walk", "run"] }, { name = "air", clip = "wave" }]
    transition = [{ to = "air", when = "not grounded" }, { from = "air", to = "move", when = "grounded" }]
    [feet])";

  ScratchFolder folder;
};

TEST_F(Hero, AJumpIsAParabolaThatKeepsItsWayAndSaysWhenItLands) {
  const std::string inputs = "input = [{ time = 0, set.speed = 1.1 }, { time = 1, jump = 4.5 }]";
  const PlayReport rising = played(inputs, 1.5);
  EXPECT_NEAR(rising.root.position.y, 4.5 * 0.5 - 9.81 * 0.125, 1e-9);
  EXPECT_NEAR(rising.root.position.z, 1.1 * 1.5, 0.02);
  const PlayReport landed = played(inputs, 3);
  EXPECT_EQ(landed.root.position.y, 0);
  ASSERT_EQ(landed.trace.transitions.size(), 2U);
  EXPECT_NEAR(landed.trace.transitions[1].time, 1 + 2 * 4.5 / 9.81, 1.0 / 60);
}

TEST_F(Hero, AMarkWithNoClipToBendIsNotedWithItsTime) {
  const std::string mark = "warp.position = [1, 0, 0] }";
  EXPECT_THAT(played("input = [{ time = 0.5, " + mark + "]", 2).notes,
              testing::ElementsAre(HasSubstr("at 0.5 s was dropped: no clip")));
  EXPECT_THAT(played("input = [{ time = 0.5, play = 'wave', " + mark + "]", 5).notes,
              testing::IsEmpty());
}

TEST_F(Hero, GameplayMovesTheRootOverGroundThatCarriesIt) {
  const std::string ground = "ground.velocity = [1, 0.5, 0]\n";
  EXPECT_THAT(played(ground, 2).root.position, Near(Vec3d{2, 1, 0}, 0.02));
  const std::string inputs =
      "input = [{ time = 1, velocity = [0, 0, 2] }, { time = 1.5, jump = 2 }, { time = 3, velocity "
      "= false }]";
  EXPECT_THAT(played(ground + inputs, 4).root.position, Near(Vec3d{4, 2, 4}, 0.02));
  const Placement turned =
      played("ground.turn = 0.5\ninput = { time = 0, teleport.position = [2, 0, 0] }", 2).root;
  EXPECT_THAT(turned.position, Near(Vec3d{2 * std::cos(1), 0, -2 * std::sin(1)}, 0.02));
  EXPECT_NEAR(length(turned.position), 2, 1e-9);
  EXPECT_NEAR(turned.heading, 1, 0.01);
}

TEST_F(Hero, TheWrittenRunHasAKeyForEachUpdateWithTheRootInIt) {
  PlayJob job = job_of(kGraph, R"(rate = 50
    input = [{ time = 0, teleport = { position = [3, 0, 0], heading_degrees = 90 }, set.speed = 1.1 },
             { time = 1, pin = { joint = "hand.R", position = [5.3, 1.4, 0.3] }, play = { clip = "wave", slot = "head" } }])",
                       2);
  job.output = folder.path("run.glb");
  const PlayReport report = value_or_fail(run(job, desktop()));
  const Scene scene = value_or_fail(gather(std::vector{*job.output}, {})).scene;
  ASSERT_EQ(scene.clips.size(), 1U);
  EXPECT_EQ(scene.clips[0].joints[0].translation->times->size(), 100U);
  EXPECT_FALSE(scene.meshes.empty());
  std::vector<Transformd> locals(scene.joints.size());
  std::vector<Mat4d> model(locals.size());
  evaluate(scene, scene.clips[0], scene.clips[0].duration, locals);
  to_model_space(scene, locals, model);
  EXPECT_NEAR(model[0].column(3).x, 5.2, 0.02);
  EXPECT_THAT(model[joint_of(mannequin(), "hand.R")].column(3), Near(Vec3d{5.3, 1.4, 0.3}, 1e-4));
  EXPECT_EQ(report.trace.slots.at(0).clip.name, "wave");

  job.output = folder.path("run.txt");
  EXPECT_THAT(run(job, desktop()).error().message(), HasSubstr(".glb"));
}

TEST_F(Hero, AWrongCommandIsNamedBeforeTheRunAndDeadEndsAreNotes) {
  const std::string faults =
      run(job_of(kGraph,
                 "[[input]]\ntime = 900\nplay = 'wvae'\nenter = 'are'\npin.joint = 'hand.R'", 1),
          desktop())
          .error()
          .message();
  EXPECT_THAT(faults, testing::AllOf(HasSubstr("i.toml:3: no clip is named 'wvae'"),
                                     HasSubstr("i.toml:4: no state"), HasSubstr("'position'")));
  EXPECT_THAT(
      value_or_fail(run(job_of("state = [{clip = 'walk'},\n{clip = 'run'}]", "", 1), desktop()))
          .notes,
      testing::ElementsAre(HasSubstr("g.toml:2: the state 'run' is unreachable")));
}

TEST_F(Hero, ARunThatIsSavedInsideAWindowAndAJumpGoesOnAsTheWholeOne) {
  PlayJob job = job_of("state = { clip = 'idle', windows.hit = [0.5, 1.5] }",
                       "input = { time = 0.8, jump = 3 }", 2);
  const PlayReport whole = value_or_fail(run(job, desktop()));
  job.seconds = 1;
  job.save = folder.path("half.run");
  ASSERT_TRUE(run(job, desktop()));
  job.seconds = 2;
  job.restore = std::exchange(job.save, {});
  const PlayReport rest = value_or_fail(run(job, desktop()));
  EXPECT_EQ(rest.progress.hash, whole.progress.hash);
  EXPECT_THAT(rest.events, testing::ElementsAre(testing::Field(&Event::name, "hit_off")));
}

// The expected values are what the release that saved these runs printed.
TEST(FirstVersion, SavedRunsAndGraphStatesGoOnFromWhereTheyWere) {
  PlayJob job{kFrozen + "mannequin.tarsus", kFrozen + "mannequin.toml", kFrozen + "stroll.toml",
              10.1, kFrozen + "first_hopping.run"};
  const PlayReport saved = value_or_fail(run(job, desktop()));
  EXPECT_EQ(saved.root,
            (Placement{{1.296042072824732, 0.96, 14.092902516871566}, 0.9531964679559065}));
  EXPECT_THAT(saved.states, testing::ElementsAre("hop", "down", "breathe"));
  EXPECT_EQ(saved.trace.layers[0].states.size(), 2U) << "its inertial transition is under way";
  job.seconds = 10.6;
  const PlayReport later = value_or_fail(run(job, desktop()));
  EXPECT_THAT(later.root.position, Near(Vec3d{1.5312990147114824, 0.96, 14.280539769337112}, 0.01));

  const Graph graph =
      value_or_fail(open_graph(job.graph, value_or_fail(Archive::open(job.archive))));
  const std::string fading = contents_of(kFrozen + "first_fading.run").substr(24);
  const GraphState state = value_or_fail(graph.restore(bytes_of(fading).first(680)));
  EXPECT_EQ(state.root.position.z, 4.574519973776591);
  EXPECT_EQ(explain(graph, state).layers[1].states.size(), 4U)
      << "it waved, and was told three times more";

  Character looking(graph);
  ASSERT_TRUE(looking.restore(bytes_of(fading)));
  looking.update(0);
  // It looks at (4, 3, 9) from about (0, 2.5, 4.6).
  EXPECT_NEAR(looking.matrices()[4].column(2).x, 0.66, 0.05);
}

class HeroCases : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/cases/characters"))
      GTEST_SKIP() << "there are no cases at " TARSUS_SHARED_DIR;
  }

  static std::string text_of(const std::string& name) {
    return contents_of(TARSUS_SHARED_DIR "/cases/characters/" + name);
  }

  /// On the clips of the file that the graph names.
  static Character case_on(const std::string& file, const std::string& toml) {
    Scene scene =
        value_or_fail(gather(std::vector{TARSUS_SHARED_DIR "/corpus/gltf/" + file}, {})).scene;
    std::erase_if(scene.clips, [&](const SourceClip& clip) {
      return toml.find('"' + clip.name + '"') == std::string::npos;
    });
    scene.meshes.clear();
    EXPECT_TRUE(find_locomotion(scene));
    const Archive archive = value_or_fail(
        Archive::from_bytes(value_or_fail(compress(scene, {.effort = Effort::kFast})).archive));
    return Character(value_or_fail(read_graph(bytes_of(toml), "case", archive)));
  }
};

TEST_F(HeroCases, ADodgeClosesTheHitAndAnEarlyPressWaits) {
  Character hero = case_on("AnimationLibrary_Godot_Standard.gltf",
                           replaced(text_of("combo.toml"), "attack = \"trigger\"",
                                    "attack = { trigger = true, wait = 0.15 }"));
  hero.set("attack", 1);
  EXPECT_EQ(play_for(hero, 0.4), "hit_on ");
  Character dodger = hero;
  dodger.set("dodge", 1);
  EXPECT_EQ(play_for(dodger, 2), "hit_off ");

  play_for(hero, 0.45 * hero.graph().archive().find_clip("Sword_Attack_RM")->duration() - 0.48);
  hero.set("attack", 1);
  play_for(hero, 0.05);
  EXPECT_EQ(current_state(hero), "a1");
  play_for(hero, 0.05);
  EXPECT_EQ(current_state(hero), "a2");
}

TEST_F(HeroCases, TheArmsChangeAtOneSecondWhileTheLegsFlicker) {
  Character knight = case_on("Knight.glb", text_of("starved.toml"));
  play_for(knight, 0.99);
  EXPECT_EQ(current_state(knight, 1), "none");
  play_for(knight, 0.03);
  EXPECT_EQ(current_state(knight, 1), "swing");
}

TEST_F(HeroCases, AnAimInModelSpaceHoldsOverAnyStrafe) {
  Character knight = case_on(
      "Knight.glb", replaced(text_of("strafe.toml"), "[[layer]]", "[[layer]]\nspace = \"model\""));
  Character alone = character_on(knight.graph().archive(),
                                 {.layers = {{.states = {{"aim", {{"2H_Ranged_Aiming"}}}}}}});
  const auto yaw_of = [](const Character& character) {
    const Vec3 ahead =
        character.matrices()[joint_of(character.graph().archive(), "chest")].column(2);
    return std::atan2(ahead.x, ahead.z) * 180 / kPi;
  };
  for (const auto& [x, z] :
       {std::pair{0.6F, 0.0F}, {2.0F, 0.0F}, {-2.0F, 0.0F}, {-1.0F, 1.0F}, {0.3F, -0.4F}}) {
    knight.set("x", x);
    knight.set("z", z);
    for (int frame = 0; frame < 150; ++frame) {
      knight.update(1.0 / 60);
      alone.update(1.0 / 60);
      ASSERT_NEAR(yaw_of(knight), yaw_of(alone), 1) << x << ", " << z << " at " << frame;
    }
  }
  EXPECT_NEAR(yaw_of(alone), -27, 3);
}

TEST_F(HeroCases, AHandIsPinnedByItsElbowThoughAWristLiesBetween) {
  Character knight = case_on("Knight.glb", text_of("starved.toml"));
  const Vec3d target = in_the_world(knight, "upperarm.l") + Vec3d{0.1, 0.05, 0.2};
  for (const char* joint : {"hand.l", "handslot.l"}) {
    Character reaching = knight;
    ASSERT_TRUE(reaching.pin(joint, {target, {}, 0}));
    reaching.update(0);
    EXPECT_THAT(in_the_world(reaching, joint), Near(target, 1e-4)) << joint;
    EXPECT_THAT(in_the_world(reaching, "upperarm.l"),
                Near(in_the_world(knight, "upperarm.l"), 0.02))
        << joint;
  }
}

}  // namespace
}  // namespace tarsus::test
