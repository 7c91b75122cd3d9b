// Real walks and runs, judged by contacts that this file finds for itself. Prints its figures.

#include <cmath>
#include <cstdio>
#include <filesystem>

#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "play/footprints.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/play/script.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::test {
namespace {

using footprints::Trail;

const std::string kWalksFolder = TARSUS_SHARED_DIR "/corpus/";
const std::vector<std::string> kCaptureFeet{"LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase"};
constexpr double kCmuUnit = 0.056444;

Scene corpus_scene(std::vector<std::string> files, double unit) {
  for (std::string& file : files) file = kWalksFolder + file;
  return value_or_fail(gather(files, {.read = {unit}})).scene;
}

Trail trail_in(const Scene& scene, const SourceClip& clip, std::span<const double> times,
               const std::string& name) {
  const auto joint =
      std::ranges::find(scene.joints, name, &SourceJoint::name) - scene.joints.begin();
  std::vector<Transformd> locals(scene.joints.size());
  std::vector<Mat4d> model(locals.size());
  Trail trail;
  for (const double time : times) {
    evaluate(scene, clip, time, locals);
    to_model_space(scene, locals, model);
    trail.push_back(model.at(joint).column(3) + clip.root_motion.implied_velocity * time);
  }
  return trail;
}

void expect_coverage(const std::string& file, double unit, const std::vector<std::string>& feet,
                     const std::vector<std::string>& clips = {}) {
  Scene scene = corpus_scene({file}, unit);
  ASSERT_TRUE(find_locomotion(scene));
  double found = 0;
  double covered = 0;
  double marked = 0;
  double frames = 0;
  for (const SourceClip& clip : scene.clips) {
    if (!clips.empty() && std::ranges::count(clips, clip.name) == 0) continue;
    const std::vector<double> times = value_or_fail(frames_of(clip)).times;
    for (const std::string& foot : feet) {
      const std::vector<bool> down =
          footprints::find_contacts(trail_in(scene, clip, times, foot), 1 / times[1]);
      for (std::size_t i = 0; i < times.size(); ++i) {
        const bool is_marked = std::ranges::any_of(clip.contacts, [&](const Contact& contact) {
          return scene.joints[contact.joint].name == foot && contact.begin <= times[i] &&
                 times[i] <= contact.end;
        });
        found += down[i] ? 1 : 0;
        covered += down[i] && is_marked ? 1 : 0;
        marked += is_marked ? 1 : 0;
        ++frames;
      }
    }
  }
  std::printf("%s: covers %.0f of %.0f; marks %.0f of %.0f\n", file.c_str(), covered, found, marked,
              frames);
  EXPECT_GE(covered, 0.9 * found) << file;
  EXPECT_GT(found, 0) << file;
  EXPECT_LT(marked, 0.7 * frames) << "marking every frame would cover them too: " << file;
}

TEST(CorpusFeet, StoredContactsCoverThoseOfTheSource) {
  if (!std::filesystem::exists(kWalksFolder))
    GTEST_SKIP() << "there is no corpus at " << kWalksFolder;
  for (const std::string name : {"B03_Walk1", "B15_WalkTurnAround180", "B18_WalkToLeapToWalk",
                                 "C03_Run", "C18_RunChangeDirection", "C20_RunToJumpToWalk"}) {
    expect_coverage("bvh/accad_" + name + ".bvh", 0.01, kCaptureFeet);
  }
  expect_coverage("bvh/cmu_02_01.bvh", kCmuUnit, kCaptureFeet);
  expect_coverage("bvh/cmu_12_03.bvh", kCmuUnit, kCaptureFeet);
  expect_coverage("bvh/cmudaz_02_02.bvh", 0.01, {"lFoot", "rFoot"});
  expect_coverage("gltf/Knight.glb", 1, {"foot.l", "toes.l", "foot.r", "toes.r"},
                  {"Walking_A", "Walking_B", "Walking_C", "Running_A", "Running_B"});
  expect_coverage("gltf/AnimationLibrary_Godot_Standard.gltf", 1,
                  {"DEF-foot.L", "DEF-toe.L", "DEF-foot.R", "DEF-toe.R"},
                  {"Walk_Loop", "Walk_Formal_Loop", "Jog_Fwd_Loop", "Sprint_Loop"});
}

struct CorpusWalker {
  const char* name;
  std::vector<std::string> files;
  double unit;
  /// The blend: its first clip at 0, and its last at 1.
  std::string clips;
  /// Each ankle, and then its ball.
  std::vector<std::string> feet;
  /// Of its legs, beside a person's.
  double size = 1;
};

void expect_planted(const CorpusWalker& walker) {
  Scene scene = corpus_scene(walker.files, walker.unit);
  std::erase_if(scene.clips, [&](const SourceClip& clip) {
    return walker.clips.find("'" + clip.name + "'") == std::string::npos;
  });
  ASSERT_TRUE(find_locomotion(scene));
  const Archive archive = value_or_fail(
      Archive::from_bytes(value_or_fail(compress(scene, {.effort = Effort::kFast})).archive));
  const std::string toml =
      "parameters.mix = 0\n[[state]]\nname = 'move'\nblend = 'mix'\nclips = [" + walker.clips +
      "]\n";
  const Graph plain = value_or_fail(read_graph(bytes_of(toml), walker.name, archive));
  const Graph planting = value_or_fail(read_graph(bytes_of(toml + "[feet]"), walker.name, archive));
  constexpr double kSeconds = 60;
  const auto steer = [](Character& character, double time) {
    character.set("mix", static_cast<float>(0.5 - 0.6 * std::cos(0.35 * time)));
  };
  for (const auto& [ground, hills] : {std::pair{"level", Hills{}},
                                      {"slopes", {0.08, 0.3, 15, true}},
                                      {"stairs", {0.15 * walker.size, 0.3 * walker.size, 12}}}) {
    const std::vector<Trail> planted = footprints::walk(planting, kSeconds, hills, steer);
    const std::vector<Trail> unplanted = footprints::walk(plain, kSeconds, hills, steer);
    double sharpest = 0;
    double own = 0;
    for (const std::string& name : walker.feet) {
      const int foot = joint_of(archive, name.c_str());
      sharpest = std::max(sharpest, footprints::sharpest(planted[foot], 0, planted[foot].size()));
      own = std::max(own, footprints::sharpest(unplanted[foot], 0, unplanted[foot].size()));
    }
    // Each ball comes to a dead stop wherever its stance lasts a few frames.
    for (std::size_t foot = 1; foot < walker.feet.size(); foot += 2) {
      const std::string& name = walker.feet[foot];
      const Trail& ball = planted[joint_of(archive, name.c_str())];
      int stops = 0;
      for (std::size_t i = 2; i < ball.size(); ++i)
        stops += footprints::level_length(ball[i] - ball[i - 1]) < 1e-3 &&
                         footprints::level_length(ball[i - 1] - ball[i - 2]) >= 1e-3
                     ? 1
                     : 0;
      EXPECT_GT(stops, kSeconds / 2) << walker.name << "'s " << name << " on " << ground;
    }
    // A pop would be a change of pace far sharper than those that the clips have.
    EXPECT_LT(sharpest, (hills.rise == 0 ? 1.6 : 2) * own) << walker.name << " on " << ground;
  }
}

TEST(CorpusFeet, BlendedWalksAndRunsHoldStillOnSlopesAndStairs) {
  if (!std::filesystem::exists(kWalksFolder))
    GTEST_SKIP() << "there is no corpus at " << kWalksFolder;
  expect_planted({"ACCAD",
                  {"bvh/accad_B03_Walk1.bvh", "bvh/accad_C03_Run.bvh"},
                  0.01,
                  "{clip = 'accad_B03_Walk1', from = 2.2, to = 4.7, at = 0}, {clip = "
                  "'accad_C03_Run', from = 0.2, to = 0.9667, at = 1}",
                  kCaptureFeet});
  expect_planted({"CMU",
                  {"bvh/cmu_12_03.bvh", "bvh/cmu_02_01.bvh"},
                  kCmuUnit,
                  "{clip = 'cmu_12_03', from = 0.8, to = 3.42, at = 0}, {clip = 'cmu_02_01', from "
                  "= 0.35, to = 1.46, at = 1}",
                  kCaptureFeet});
  expect_planted({"Quaternius",
                  {"gltf/AnimationLibrary_Godot_Standard.gltf"},
                  1,
                  "{clip = 'Walk_Loop', at = 0}, {clip = 'Jog_Fwd_Loop', at = 1}",
                  {"DEF-foot.L", "DEF-toe.L", "DEF-foot.R", "DEF-toe.R"}});
  expect_planted({"Knight",
                  {"gltf/Knight.glb"},
                  1,
                  "{clip = 'Walking_A', at = 0}, {clip = 'Running_B', at = 1}",
                  {"foot.l", "toes.l", "foot.r", "toes.r"},
                  0.5});
  expect_planted({"Fox",
                  {"gltf/m2m_fox.glb"},
                  1,
                  "{clip = 'Walk', at = 0}, {clip = 'Run', at = 1}",
                  {"Front_Leg_Foot_L", "Front_Leg_Tip_L", "Front_Leg_Foot_R", "Front_Leg_Tip_R",
                   "Back_Leg_Foot_L", "Back_Leg_Foot_1_L", "Back_Leg_Foot_R", "Back_Leg_Foot_1_R"},
                  0.5});
}

TEST(CorpusFeet, AMirroredCaptureIsTheReflectionOfItselfThoughItsRigRestsFarAway) {
  if (!std::filesystem::exists(kWalksFolder))
    GTEST_SKIP() << "there is no corpus at " << kWalksFolder;
  Scene scene = corpus_scene({"bvh/accad_B15_WalkTurnAround180.bvh"}, 0.01);
  ASSERT_TRUE(find_locomotion(scene));
  const Archive archive = baked(scene);
  const auto walk = [&](bool mirror) {
    const GraphLayer layer{.states = {{"walk", {{.name = scene.clips[0].name, .mirror = mirror}}}}};
    return footprints::walk(value_or_fail(Graph::create({.layers = {layer}}, archive)), 10, {},
                            [](Character&, double) {});
  };
  const Trail left = walk(false)[joint_of(archive, "LeftFoot")];
  const Trail right = walk(true)[joint_of(archive, "RightFoot")];
  for (std::size_t i = 0; i < left.size(); ++i)
    ASSERT_THAT(right[i], Near(left[i] * Vec3d{-1, 1, 1}, 0.03)) << i;
}

TEST(CorpusFeet, TheKnightOfTheManualStandsOnAKerb) {
  if (!std::filesystem::exists(kWalksFolder))
    GTEST_SKIP() << "there is no corpus at " << kWalksFolder;
  Scene scene = corpus_scene({"gltf/Knight.glb"}, 1);
  std::erase_if(scene.clips, [](const SourceClip& clip) {
    return clip.name != "Idle" && clip.name != "Walking_A" && clip.name != "Running_B";
  });
  ASSERT_TRUE(find_locomotion(scene));
  const Archive archive = baked(scene);
  Character knight(value_or_fail(open_graph(TARSUS_CHARACTER_EXAMPLES "/knight.toml", archive)));
  knight.update(0.1, [](Vec3d at) { return Ground{at.x > 0.01 ? 0.1 : 0}; });
  EXPECT_NEAR(position_in(knight.pose(), joint_of(archive, "foot.l")).y -
                  position_in(knight.pose(), joint_of(archive, "foot.r")).y,
              0.1, 2e-3);
}

}  // namespace
}  // namespace tarsus::test
