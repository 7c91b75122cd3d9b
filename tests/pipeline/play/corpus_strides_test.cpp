// Speed, skate, hips, stairs and jolts of real characters, judged from joint positions. Prints its
// figures.

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>

#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "play/footprints.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/play/script.hpp"

namespace tarsus::test {
namespace {

using footprints::record;

struct StridingRig {
  std::string name;
  std::vector<std::string> files;
  double unit;
  /// The clips of its blend, from the idle to the fastest, and any others that the cases need.
  std::vector<std::string> blend;
  std::string others;
  std::vector<std::vector<std::string>> feet;
  std::string hips;
  double leg;
};

const std::vector<StridingRig>& striding_rigs() {
  static const std::vector<StridingRig> rigs{
      {"Knight",
       {"gltf/Knight.glb"},
       1,
       {"'Idle'", "'Walking_A'", "'Running_B'"},
       "'Running_A' 'Walking_Backwards' 'Running_Strafe_Left' 'Running_Strafe_Right' "
       "'2H_Ranged_Aiming' 'Sit_Chair_Down' 'Lie_Down' 'Lie_Idle' 'Death_A' "
       "'1H_Melee_Attack_Chop'",
       {{"foot.l", "toes.l"}, {"foot.r", "toes.r"}},
       "hips",
       0.376},
      {"Mannequin",
       {"gltf/AnimationLibrary_Godot_Standard.gltf"},
       1,
       {"'Idle_Loop'", "'Walk_Loop'", "'Jog_Fwd_Loop'", "'Sprint_Loop'"},
       "'Jump_Loop' 'Jump_Land' 'Roll_RM' 'Sword_Attack_RM' 'Punch_Cross' "
       "'Sitting_Idle_Loop' 'Crouch_Idle_Loop'",
       {{"DEF-foot.L", "DEF-toe.L"}, {"DEF-foot.R", "DEF-toe.R"}},
       "DEF-hips",
       0.83},
      {"ACCAD",
       {"bvh/accad_B03_Walk1.bvh", "bvh/accad_C03_Run.bvh", "bvh/accad_A01_Stand.bvh",
        "bvh/accad_B15_WalkTurnAround180.bvh"},
       0.01,
       {"'accad_A01_Stand'", "{clip = 'accad_B03_Walk1', from = 2.2, to = 4.7}",
        "{clip = 'accad_C03_Run', from = 0.2, to = 0.9667}"},
       "'accad_B15_WalkTurnAround180'",
       {{"LeftFoot", "LeftToeBase"}, {"RightFoot", "RightToeBase"}},
       "Hips",
       0.85},
      {"Fox",
       {"gltf/m2m_fox.glb"},
       1,
       {"'Idle'", "'Walk'", "'Run'"},
       "'Jump' 'Bark'",
       {{"Front_Leg_Foot_L", "Front_Leg_Tip_L"},
        {"Front_Leg_Foot_R", "Front_Leg_Tip_R"},
        {"Back_Leg_Foot_L", "Back_Leg_Foot_1_L"},
        {"Back_Leg_Foot_R", "Back_Leg_Foot_1_R"}},
       "Hips",
       0.85}};
  return rigs;
}

/// One of those, compressed.
class Strider {
 public:
  explicit Strider(const std::string& name)
      : rig(*std::ranges::find(striding_rigs(), name, &StridingRig::name)) {
    for (const std::string& clip : rig.blend) clips_ += clip + ", ";
    for (const std::vector<std::string>& foot : rig.feet)
      feet.push_back({joint(foot[0]), joint(foot[1])});
  }

  [[nodiscard]] const Archive& archive() const {
    static std::map<std::string, Archive> made;
    if (made.contains(rig.name)) return made.at(rig.name);
    std::vector<std::string> files;
    for (const std::string& file : rig.files) files.push_back(TARSUS_SHARED_DIR "/corpus/" + file);
    Scene scene = value_or_fail(gather(files, {.read = {rig.unit}})).scene;
    std::erase_if(scene.clips, [&](const SourceClip& clip) {
      return (clips_ + rig.others).find("'" + clip.name + "'") == std::string::npos;
    });
    EXPECT_TRUE(find_locomotion(scene));
    return made
        .emplace(rig.name, value_or_fail(Archive::from_bytes(
                               value_or_fail(compress(scene, {.effort = Effort::kFast})).archive)))
        .first->second;
  }

  [[nodiscard]] int joint(const std::string& name) const {
    return joint_of(archive(), name.c_str());
  }
  [[nodiscard]] Graph graph(const std::string& toml) const {
    return value_or_fail(read_graph(bytes_of(toml), rig.name, archive()));
  }
  [[nodiscard]] Graph blend(const char* more = "") const {
    return graph(
        "parameters.speed.smoothing = 0.15\n[[state]]\nname = 'move'\nblend = 'speed'\nclips = [" +
        clips_ + "]\n" + more);
  }
  [[nodiscard]] Character of_case(const std::string& name) const {
    return Character(value_or_fail(
        open_graph(TARSUS_SHARED_DIR "/cases/characters/" + name + ".toml", archive())));
  }
  [[nodiscard]] double top_speed() const {
    Character character(graph("state = {name = 'one', clips = [" + rig.blend.back() + "]}"));
    return record(character, 20).way() / 20;
  }

  StridingRig rig;
  footprints::Feet feet;

 private:
  std::string clips_;
};

class CorpusStrides : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/cases/characters"))
      GTEST_SKIP() << "there is no corpus at " TARSUS_SHARED_DIR;
  }
};

struct LevelFigures {
  double speed_error = 0;
  double skate = 0;
  double drop = 0;
  double jolt = 0;

  void add(const Strider& who, const footprints::Run& run, const footprints::Run& blend) {
    const int hips = who.joint(who.rig.hips);
    skate = std::max(skate, run.skate(who.feet));
    drop = std::max(drop, (blend.lowest(hips) - run.lowest(hips)) / who.rig.leg);
    jolt = std::max(jolt, run.jolt() / blend.jolt());
  }
};

TEST_F(CorpusStrides, EverySpeedIsReachedWithoutSkateLungeOrJolt) {
  for (const StridingRig& rig : striding_rigs()) {
    const Strider who(rig.name);
    const Graph with_feet = who.blend("[feet]");
    const Graph without = who.blend();
    const double top = who.top_speed();
    LevelFigures worst;
    for (double speed : {0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 99.0}) {
      speed = std::min(speed, top);
      Character planted(with_feet);
      Character plain(without);
      const footprints::Steer steer = footprints::start_and_stop(speed);
      worst.add(who, record(planted, 6, steer, Hills{}), record(plain, 6, steer, Hills{}));
      for (Character* character : {&planted, &plain}) {
        character->set("speed", static_cast<float>(speed));
        record(*character, 3, {}, Hills{});
      }
      const footprints::Run run = record(planted, 10, {}, Hills{});
      worst.add(who, run, record(plain, 10, {}, Hills{}));
      worst.speed_error =
          std::max(worst.speed_error, std::abs(run.way() / (10 - 1.0 / 60) / speed - 1));
      if (speed == top) break;
    }
    std::printf(
        "%s to %.2f m/s: speed off by %.1f %%, skate %.1f %%, hips lower by %.1f %%, jolt %.2f "
        "times\n",
        rig.name.c_str(), top, 100 * worst.speed_error, 100 * worst.skate, 100 * worst.drop,
        worst.jolt);
    EXPECT_LT(worst.speed_error, 0.02) << rig.name;
    EXPECT_LT(worst.skate, 0.1) << rig.name;
    EXPECT_LT(worst.drop, 0.03) << rig.name;
    EXPECT_LT(worst.jolt, 1.25) << rig.name;
  }
}

TEST_F(CorpusStrides, StairsAreWalkedAndRunWithNoFootInside) {
  const Hills stairs{0.17, 0.28, 12};
  for (const StridingRig& rig : striding_rigs()) {
    const Strider who(rig.name);
    double depth = 0;
    double jolt = 0;
    for (const float speed : {0.3F, 0.66F, 1.05F, 2.0F, 3.0F}) {
      if (speed > who.top_speed()) break;
      Character planted(who.blend("[feet]"));
      Character plain(who.blend());
      const footprints::Soles soles(planted, who.feet, rig.feet.size() > 2 ? 0.1 : 1);
      for (Character* character : {&planted, &plain}) {
        character->root().position.z = -2;
        character->set("speed", speed);
        record(*character, 0.5, {}, stairs);
      }
      const auto run = record(
          planted, 13 / speed,
          [&](Character&, double) { depth = std::max(depth, soles.depth(planted, stairs)); },
          stairs);
      jolt = std::max(jolt, run.jolt() / record(plain, 13 / speed, {}, stairs).jolt());
      // At a crawl a foot settles so slowly that one landing would be counted twice.
      if ((rig.name != "Mannequin" && rig.name != "ACCAD") || speed < 0.5) continue;
      const std::vector<int> treads = run.treads(who.feet, stairs.run);
      ASSERT_GT(treads.size(), 15);
      for (std::size_t i = 1; i < treads.size(); ++i) {
        if (treads[i - 1] % 24 < 2 || treads[i - 1] % 24 > 9) continue;
        EXPECT_THAT(treads[i] - treads[i - 1], testing::AnyOf(1, 2)) << rig.name << " at " << speed;
      }
    }
    std::printf("%s on stairs: %.1f mm inside, jolt %.2f times\n", rig.name.c_str(), 1e3 * depth,
                jolt);
    EXPECT_LT(depth, 0.005) << rig.name;
    EXPECT_LT(jolt, 1.25) << rig.name;
  }
}

TEST_F(CorpusStrides, AStopOnStairsLeavesBothBallsOnTreads) {
  const Strider who("Knight");
  const Graph graph = who.blend("[feet]");
  for (const double rise : {0.17, -0.17}) {
    const Hills stairs{rise, 0.28, 30};
    for (int frames = 120; frames < 200; ++frames) {
      Character knight(graph);
      knight.root().position.z = -0.72;
      knight.set("speed", 1.2F);
      record(knight, frames / 60.0, {}, stairs);
      knight.set("speed", 0);
      const auto run = record(knight, 4, {}, stairs);
      for (const std::vector<int>& foot : who.feet) {
        const Vec3d ball = run.joints[foot[1]].back();
        EXPECT_LT(ball.y - stairs(ball)->height, 0.06) << rise << " after " << frames;
      }
    }
  }
}

TEST_F(CorpusStrides, TheHipsDoNotBounceInARunDownStairs) {
  const Strider who("ACCAD");
  const Hills stairs{-0.17, 0.28, 30};
  for (const float speed : {3.5F, 4.4F}) {
    Character character(who.blend("[feet]"));
    character.root().position.z = -2;
    character.set("speed", speed);
    const auto run = record(character, 11 / speed, {}, stairs);
    const footprints::Trail& hips = run.joints[who.joint("Hips")];
    double fastest_rise = -speed;
    for (std::size_t i = 1; i < hips.size(); ++i) {
      if (hips[i].z > 2 && hips[i].z < 7)
        fastest_rise = std::max(fastest_rise, (hips[i].y - hips[i - 1].y) * 60);
    }
    EXPECT_LT(fastest_rise, 0) << speed;
  }
}

TEST_F(CorpusStrides, AJumpLiftsTheHipsAndBothFeetComeDown) {
  const Strider who("Mannequin");
  const Hills level;
  for (const GroundQuery ground : {GroundQuery(), GroundQuery(level)}) {
    Character character = who.of_case("jump");
    const auto run = record(character, 4, footprints::jump, ground);
    EXPECT_NEAR(std::ranges::max(run.joints[who.joint("DEF-hips")], {}, &Vec3d::y).y, 1.86, 0.05);
    for (const std::vector<int>& foot : who.feet) {
      EXPECT_NEAR(run.joints[foot[1]].back().y, 0.015, 0.005);
      if (!ground) continue;
      EXPECT_GT(run.lowest(foot[1]), -0.005) << "the toes hang below the root in the air";
    }
  }
}

TEST_F(CorpusStrides, TheKnightRidesOnRisingGround) {
  const Strider who("Knight");
  Character knight(
      value_or_fail(open_graph(TARSUS_CHARACTER_EXAMPLES "/knight.toml", who.archive())));
  double height = 0;
  const auto run = record(
      knight, 3, [&](Character&, double time) { height = time / 2; },
      [&](Vec3d) { return Ground{height}; });
  EXPECT_NEAR(run.joints[who.joint("hips")].back().y, 1.5 + 0.38, 0.02);
}

TEST_F(CorpusStrides, TheMannequinStandsOnAPlatformAndDoesNotLungeWhenTheGameMovesIt) {
  const Strider who("Mannequin");
  Character carried = who.of_case("move");
  const auto ride = record(carried, 3, {}, [](Vec3d) { return Ground{.velocity = {0, 0, 2}}; });
  EXPECT_NEAR(ride.way(), 6, 0.05);
  EXPECT_NEAR(ride.lowest(who.joint("DEF-hips")), 0.87, 0.005);

  Character moved = who.of_case("move");
  moved.set("speed", 2);
  const auto run = record(
      moved, 6,
      [](Character& character, double time) { ASSERT_TRUE(character.move_to({{0, 0, 2 * time}})); },
      Hills{});
  EXPECT_NEAR(run.lowest(who.joint("DEF-hips")), 0.87, 0.04);
  EXPECT_LT(run.skate(who.feet), 0.1);
}

TEST_F(CorpusStrides, TheKnightStrafesStraightSidewaysThoughItsClipsGoDiagonally) {
  const Strider who("Knight");
  Character knight = who.of_case("strafe");
  knight.set("x", 0.6F);
  record(knight, 2);
  const auto run = record(knight, 6 + 1.0 / 60);
  EXPECT_THAT((run.root.back() - run.root.front()) / 6.0, Near(Vec3d{0.6, 0, 0}, 0.012));
  EXPECT_LT(run.skate(who.feet), 0.1);
}

constexpr const char* kStrafes = "'Running_Strafe_Left', 'Running_Strafe_Right'";

/// The Knight's only backward clip is a walk, at a sixth of the speed of its run.
Graph knights_plane(const Strider& who, const std::string& sideways) {
  return who.graph(
      "parameters = {x.smoothing = 0.1, z.smoothing = 0.1}\n[[state]]\nname = 'strafe'\nblend = "
      "['x', 'z']\nclips = ['Idle', 'Walking_A', 'Running_A', 'Walking_Backwards', " +
      sideways + "]\n[feet]");
}

void head_for(Character& character, double speed, double degrees) {
  character.set("x", static_cast<float>(speed * std::sin(degrees * kPi / 180)));
  character.set("z", static_cast<float>(speed * std::cos(degrees * kPi / 180)));
}

double run_jolt(const Strider& who) {
  Character runner(who.graph("state.clip = 'Running_A'"));
  return record(runner, 4).jolt();
}

TEST_F(CorpusStrides, EveryDirectionHasAGaitForEverySpeed) {
  const Strider who("Knight");
  const double own_jolt = run_jolt(who);
  for (const char* sideways : {kStrafes, ""}) {
    const Graph graph = knights_plane(who, sideways);
    LevelFigures worst;
    double cadence = 0;
    for (const double speed : {0.3, 0.7, 1.2, 2.0, 3.5}) {
      for (int degrees = 0; degrees < 360; degrees += 15) {
        Character knight(graph);
        const auto strides = [&] { return knight.explain().layers[0].states[0].progress; };
        head_for(knight, speed, degrees);
        record(knight, 2);
        const double before = strides();
        const auto run = record(knight, 3 + 1.0 / 60);
        const Vec3d asked = turned({0, 0, speed}, degrees * kPi / 180);
        worst.speed_error = std::max(
            worst.speed_error, length((run.root.back() - run.root.front()) / 3.0 - asked) / speed);
        worst.skate = std::max(worst.skate, run.skate(who.feet));
        worst.jolt = std::max(worst.jolt, run.jolt() / own_jolt);
        cadence = std::max(cadence, std::abs(strides() - before) / 3);
      }
    }
    std::printf(
        "Knight in 2D %s strafes: skate %.1f %%, %.2f strides a second, jolt %.2f of its run's\n",
        *sideways != 0 ? "with" : "without", 100 * worst.skate, cadence, worst.jolt);
    EXPECT_LT(worst.speed_error, 0.02);
    EXPECT_LT(worst.skate, 0.1);
    EXPECT_LT(worst.jolt, 1.25);
    // Its runs take 1.25 strides a second.
    EXPECT_LT(cadence, 1.25 * 1.25);
  }
}

TEST_F(CorpusStrides, TheFeetOfARunToTheSidePassEachOther) {
  const Strider who("Knight");
  const Graph graph = knights_plane(who, kStrafes);
  for (int degrees = -130; degrees <= 130; degrees += 10) {
    Character knight(graph);
    head_for(knight, 3, degrees);
    record(knight, 2);
    const auto run = record(knight, 2);
    double nearest = 1;
    for (std::size_t i = 0; i < run.root.size(); ++i)
      nearest =
          std::min(nearest, length(run.joints[who.feet[0][0]][i] - run.joints[who.feet[1][0]][i]));
    EXPECT_GT(nearest, 0.15) << "a boot is about that wide; at " << degrees;
  }
}

TEST_F(CorpusStrides, ASignedSpeedRunsBackwardsThoughOnlyAWalkDoes) {
  const Strider who("Knight");
  Character knight(
      who.graph("parameters.speed = -3.5\n[[state]]\nname = 'move'\nblend = 'speed'\n"
                "clips = ['Walking_Backwards', 'Idle', 'Walking_A', 'Running_A']\n[feet]"));
  record(knight, 1);
  const auto run = record(knight, 3 + 1.0 / 60);
  EXPECT_NEAR((run.root.back().z - run.root.front().z) / 3, -3.5, 0.07);
  EXPECT_LT(run.jolt(), 1.25 * run_jolt(who));
}

TEST_F(CorpusStrides, ALegThatItsClipTucksUpIsNotFoldedShut) {
  const Strider who("Knight");
  Character knight(who.graph("state.clip = 'Running_Strafe_Right'\n[feet]"));
  Character plain(who.graph("state.clip = 'Running_Strafe_Right'"));
  EXPECT_LT(record(knight, 4).jolt(), 1.25 * record(plain, 4).jolt());
}

TEST_F(CorpusStrides, AClipMadeOnTheSpotStepsToItsMark) {
  for (const auto& [rig, clip] : std::vector<std::pair<std::string, std::string>>{
           {"Knight", "1H_Melee_Attack_Chop"}, {"Mannequin", "Punch_Cross"}, {"Fox", "Bark"}}) {
    const Strider who(rig);
    for (const Placement& mark :
         {Placement{{0, 0, 0.3}}, Placement{{0.5, 0, 0}}, Placement{{0, 0, -1}},
          Placement{{0, 0, 2}}, Placement{{0.5, 0, 0.5}, 1.5}}) {
      const auto warped = [&, name = clip](const char* feet) {
        Character character(who.blend(feet));
        record(character, 0.5);
        EXPECT_TRUE(character.play(name));
        EXPECT_TRUE(character.warp_to(Mark{mark}));
        return record(character, 4, {}, Hills{});
      };
      const footprints::Run run = warped("[feet]");
      EXPECT_THAT(run.root.back(), Near(mark.position, 2e-3)) << clip;
      EXPECT_LT(run.skate(who.feet), 0.1) << clip << " to " << mark.position.z;
      EXPECT_LT(run.jolt(), 1.25 * warped("").jolt()) << clip << " to " << mark.position.z;
    }
  }
}

TEST_F(CorpusStrides, ALungeThatIsWarpedKeepsItsFeetAndOneThatIsOnItsMarkIsLeftAlone) {
  const Strider who("Mannequin");
  const auto lunge = [&](const std::optional<Mark>& mark) {
    Character character(who.graph("state = {wrap = 'clamp', clip = 'Sword_Attack_RM'}\n[feet]"));
    EXPECT_TRUE(character.warp_to(mark));
    return record(character, 3, {}, Hills{});
  };
  const footprints::Run own = lunge({});
  EXPECT_LT(lunge(Mark{{own.root.back()}}).farthest_from(own), 2e-3);
  for (const double times : {0.5, 2.0})
    EXPECT_LT(lunge(Mark{{own.root.back() * times}}).skate(who.feet), 0.1) << times;
}

/// The worst of runs that go there and back, with turns at many points of the stride. `go` is given
/// the character, 1 or -1, and the seconds that it has gone there less those back.
template <class Go>
LevelFigures to_and_fro(const Strider& who, const Graph& graph, Go go) {
  LevelFigures worst;
  for (const double period : {2.3, 2.05, 2.15, 2.45, 2.7}) {
    Character character(graph);
    const auto steer = [&](Character&, double time) {
      const double into = std::fmod(time, period);
      go(character, into < period / 2 ? 1 : -1, std::min(into, period - into));
    };
    const auto run = record(character, 7, steer, Hills{});
    worst.skate = std::max(worst.skate, run.skate(who.feet));
    worst.jolt = std::max(worst.jolt, run.jolt());
  }
  return worst;
}

// The same blend without foot IK is no measure here: it has no gait that goes straight sideways,
// and shuffles. The measure is the clips that a reversal goes between, as they were authored.
TEST_F(CorpusStrides, AReversalJoltsNoMoreThanTheGaitsThatItJoins) {
  const Strider who("Knight");
  const Graph graph = knights_plane(who, kStrafes);
  Character walker(who.graph("state.clip = 'Walking_A'"));
  const double walk_jolt = record(walker, 4).jolt();
  for (const double speed : {1.0, 2.0, 3.5}) {
    for (const auto& [there, back] :
         {std::pair{90, -90}, {0, 180}, {45, -135}, {135, -45}, {60, -60}, {0, 135}}) {
      const LevelFigures worst =
          to_and_fro(who, graph, [&, a = there, b = back](Character& knight, int way, double) {
            head_for(knight, speed, way > 0 ? a : b);
          });
      std::printf("Knight between %d and %d degrees at %.1f m/s: %.1f cm, skate %.1f %%\n", there,
                  back, speed, 100 * worst.jolt, 100 * worst.skate);
      EXPECT_LT(worst.skate, 0.1) << there << " at " << speed;
      EXPECT_LT(worst.jolt, 1.25 * (speed > 1 ? run_jolt(who) : walk_jolt))
          << there << " at " << speed;
    }
  }
}

TEST_F(CorpusStrides, ARootThatTheGameTurnsBackAtOnceAddsOnlyItsOwnJolt) {
  const Strider who("Knight");
  for (const Graph& graph : {knights_plane(who, kStrafes), who.blend("[feet]")}) {
    for (const Vec3d velocity : {Vec3d{2, 0, 0}, Vec3d{0, 0, 2}, Vec3d{0.7, 0, 0.7}}) {
      const LevelFigures worst = to_and_fro(who, graph, [&](Character& knight, int, double time) {
        ASSERT_TRUE(knight.move_to({velocity * time}));
      });
      EXPECT_LT(worst.skate, 0.1) << velocity.x;
      EXPECT_LT(worst.jolt, 2 * length(velocity) / 60 + 1.25 * run_jolt(who)) << velocity.x;
    }
  }
}

TEST_F(CorpusStrides, AStateSavedInAReversalGoesOnAlike) {
  const Strider who("Knight");
  const Graph graph = knights_plane(who, kStrafes);
  Character knight(graph);
  head_for(knight, 3.5, 90);
  record(knight, 1);
  head_for(knight, 3.5, -90);
  record(knight, 0.1);
  Character copy(graph);
  copy.state() = knight.state();
  GraphState saved = knight.state().graph;
  copy.state().graph = value_or_fail(graph.restore(std::as_bytes(std::span(&saved, 1))));
  EXPECT_EQ(record(copy, 1).farthest_from(record(knight, 1)), 0);
  saved.inner.blends[0].leaves[0] = 200;
  EXPECT_FALSE(graph.restore(std::as_bytes(std::span(&saved, 1))));
}

/// How deep a sole gets in level ground over the next seconds.
double deepest(const Strider& who, Character& character, double seconds,
               const footprints::Steer& steer) {
  Character standing(who.blend());
  const footprints::Soles soles(standing, who.feet, who.feet.size() > 2 ? 0.1 : 1);
  double depth = 0;
  const auto measure = [&](Character&, double time) {
    depth = std::max(depth, soles.depth(character, Hills{}));
    steer(character, time);
  };
  record(character, seconds, measure, Hills{});
  return depth;
}

TEST_F(CorpusStrides, NoSoleSinksInAStartOrAStop) {
  for (const StridingRig& rig : striding_rigs()) {
    const Strider who(rig.name);
    for (const double speed : {0.3, 1.0, 2.0}) {
      Character character(who.blend("[feet]"));
      EXPECT_LT(deepest(who, character, 5, footprints::start_and_stop(speed)), 0.005)
          << rig.name << " at " << speed;
    }
  }
}

TEST_F(CorpusStrides, NoSoleSinksInAFadeBetweenClipsThatStayAboveTheFloor) {
  for (const auto& [rig, clip] :
       std::vector<std::pair<std::string, std::string>>{{"Mannequin", "Sitting_Idle_Loop"},
                                                        {"Mannequin", "Crouch_Idle_Loop"},
                                                        {"Knight", "Lie_Idle"}}) {
    const Strider who(rig);
    const Graph graph = who.blend(("[[state]]\nclip = '" + clip + "'\n[feet]").c_str());
    const auto sinks = [&](const footprints::Steer& steer) {
      Character character(graph);
      record(character, 0.5, {}, Hills{});
      return deepest(who, character, 5, steer);
    };
    const auto is_at = [](double time, double moment) { return std::abs(time - moment) < 1e-3; };
    for (const std::string& slot : {std::string(), who.rig.hips}) {
      EXPECT_LT(sinks([&, name = clip](Character& character, double time) {
                  EXPECT_TRUE(!is_at(time, 0.5) || character.play(name, {.slot = slot}));
                }),
                0.005)
          << clip << " in slot " << slot;
    }
    for (const bool inertial : {false, true}) {
      EXPECT_LT(sinks([&, name = clip](Character& character, double time) {
                  const Entrance how{.seconds = 0.3, .inertial = inertial};
                  EXPECT_TRUE(!is_at(time, 0.5) || character.enter(name, how));
                  EXPECT_TRUE(!is_at(time, 2) || character.enter("move", how));
                }),
                0.005)
          << clip << " entered, " << inertial;
    }
  }
}

TEST_F(CorpusStrides, ASyncedTurnStartsOnTheSameFootAndPlaysToItsEnd) {
  const Strider who("ACCAD");
  for (const double moment : {1.0, 1.3, 1.6, 1.9, 5.0}) {
    Character character = who.of_case("turn");
    record(character, moment);
    Character walker = who.of_case("turn");
    walker.state() = character.state();
    character.set("go", 1);
    // Out of step, the two would be most of a stride apart.
    const auto turning = record(character, 0.4);
    const auto walking = record(walker, 0.4);
    const auto spread = [&](const footprints::Run& run) {
      return run.joints[who.feet[0][0]].back() - run.joints[who.feet[1][0]].back();
    };
    EXPECT_THAT(spread(turning), Near(spread(walking), 0.3)) << moment;
    // The clip lasts 10.6 s. It stands for 0.6, and a stride takes 1.4.
    record(character, 10.6 - 0.6 - 1.4 - 0.4);
    EXPECT_EQ(character.graph().state_name(character.state().graph), "turn") << moment;
  }
}

TEST_F(CorpusStrides, ClipsThatAreNotGaitsAreLeftAsTheyAre) {
  for (const auto& [rig, clip] :
       std::vector<std::pair<std::string, std::string>>{{"Mannequin", "Roll_RM"},
                                                        {"Mannequin", "Sword_Attack_RM"},
                                                        {"Knight", "Sit_Chair_Down"},
                                                        {"Knight", "Lie_Down"},
                                                        {"Knight", "Death_A"},
                                                        {"Fox", "Jump"}}) {
    const Strider who(rig);
    const std::string toml = "state = {wrap = 'clamp', clip = '" + clip + "'}\n";
    Character planted(who.graph(toml + "[feet]"));
    Character plain(who.graph(toml));
    EXPECT_LT(record(planted, 3, {}, Hills{}).farthest_from(record(plain, 3, {}, Hills{})), 1e-3)
        << clip;
  }
}

}  // namespace
}  // namespace tarsus::test
