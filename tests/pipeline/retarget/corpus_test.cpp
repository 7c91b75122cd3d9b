// The corpus's captures on its game characters.

#include <filesystem>

#include "measures.hpp"
#include "pipeline/on_disk.hpp"
#include "tarsus/jobs/open.hpp"

namespace tarsus::test {
namespace {

/// For the left side and then the right: upper arm, forearm, hand, thigh, shin, foot, toe.
using Limbs = std::array<std::array<std::string, 7>, 2>;

/// '#' stands for the side. An empty name is a joint that the rig lacks.
Limbs limbs(const std::array<std::string, 2>& sides, const std::array<std::string, 7>& names) {
  Limbs both{names, names};
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::string& name : both[side]) {
      if (!name.empty()) name.replace(name.find('#'), 1, sides[side]);
    }
  }
  return both;
}

struct Sample {
  std::string path;
  double unit;
  Limbs names;
};

const Limbs kMotionBuilder =
    limbs({"Left", "Right"}, {"#Arm", "#ForeArm", "#Hand", "#UpLeg", "#Leg", "#Foot", "#ToeBase"});
const Limbs kDaz =
    limbs({"l", "r"}, {"#Shldr", "#ForeArm", "#Hand", "#Thigh", "#Shin", "#Foot", ""});
const Limbs kBiovision =
    limbs({"Left", "Right"}, {"#Shoulder", "#Elbow", "#Wrist", "#Hip", "#Knee", "#Ankle", "#Toe"});
constexpr double kCmuUnit = 0.056444;

const std::vector<Sample> kCaptures{{"bvh/accad_B03_Walk1.bvh", 0.01, kMotionBuilder},
                                    {"bvh/accad_B15_WalkTurnAround180.bvh", 0.01, kMotionBuilder},
                                    {"bvh/accad_B18_WalkToLeapToWalk.bvh", 0.01, kMotionBuilder},
                                    {"bvh/accad_C03_Run.bvh", 0.01, kMotionBuilder},
                                    {"bvh/accad_C18_RunChangeDirection.bvh", 0.01, kMotionBuilder},
                                    {"bvh/accad_C20_RunToJumpToWalk.bvh", 0.01, kMotionBuilder},
                                    {"bvh/cmu_02_01.bvh", kCmuUnit, kMotionBuilder},
                                    {"bvh/cmu_12_03.bvh", kCmuUnit, kMotionBuilder},
                                    {"bvh/cmu_05_06.bvh", kCmuUnit, kMotionBuilder},
                                    {"bvh/cmu_05_20.bvh", kCmuUnit, kMotionBuilder},
                                    {"bvh/cmu_94_01.bvh", kCmuUnit, kBiovision},
                                    {"bvh/cmudaz_02_02.bvh", 0.01, kDaz},
                                    {"bvh/cmudaz_05_20.bvh", 0.01, kDaz},
                                    {"bvh/cmudaz_indian_13.bvh", 0.01, kDaz},
                                    {"bvh/cmudaz_pirouette.bvh", 0.01, kDaz}};

const std::vector<Sample> kCharacters{
    {"gltf/Knight.glb", 1,
     limbs({"l", "r"}, {"upperarm.#", "lowerarm.#", "wrist.#", "upperleg.#", "lowerleg.#", "foot.#",
                        "toes.#"})},
    {"gltf/AnimationLibrary_Godot_Standard.gltf", 1,
     limbs({"L", "R"}, {"DEF-upper_arm.#", "DEF-forearm.#", "DEF-hand.#", "DEF-thigh.#",
                        "DEF-shin.#", "DEF-foot.#", "DEF-toe.#"})},
    {"gltf/RobotExpressive.glb", 1,
     limbs({"L", "R"},
           {"UpperArm#", "LowerArm#", "Palm2#", "UpperLeg#", "LowerLeg#", "Foot#", ""})},
    {"gltf/RiggedFigure.glb",
     1,
     {{{"node_16", "node_17", "node_18", "node_7", "node_8", "node_9", "node_10"},
       {"node_13", "node_14", "node_15", "node_3", "node_4", "node_5", "node_6"}}}}};

Scene scene_in(const Sample& sample) {
  return std::get<Scene>(
      open_asset(TARSUS_SHARED_DIR "/corpus/" + sample.path, {.unit = sample.unit})
          .value()
          .content);
}

struct Worst {
  double degrees = 0;
  double slide = 0;
  double unplanted_slide = 0;
  double sinking = 0;
  /// What planting adds to the sharpest change in an ankle's movement, as a share of the leg.
  double jolt = 0;
};

Worst judge(const Sample& capture, const Sample& character, const Scene& rig) {
  const Scene source = scene_in(capture);
  const Film original(source, source.clips[0]);
  const Film loose(rig, retarget(source, rig, {.plant_feet = false}).value().clips[0]);
  const Film planted(rig, retarget(source, rig).value().clips[0]);
  const double leg = length(loose.trail(character.names[0][3]).front() -
                            loose.trail(character.names[0][5]).front());
  Worst worst;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto& from = capture.names[side];
    const auto& to = character.names[side];
    for (const std::size_t i : {0, 1, 3, 4}) {
      worst.degrees = std::max(worst.degrees, worst_degrees(original, {from[i], from[i + 1]}, loose,
                                                            {to[i], to[i + 1]}));
    }
    // CMU's first frame is a T-pose.
    const auto sharpest = [&](const Film& film) {
      return footprints::sharpest(film.trail(to[5]), 3, film.frames.size());
    };
    worst.jolt = std::max(worst.jolt, (sharpest(planted) - sharpest(loose)) / leg);
    for (const std::size_t i : {5, 6}) {
      if (to[i].empty()) continue;
      worst.sinking = std::max(worst.sinking, worst_sinking(planted, to[i]));
      if (from[i].empty()) continue;
      worst.slide = std::max(worst.slide, worst_slide(original, from[i], planted, to[i]));
      worst.unplanted_slide =
          std::max(worst.unplanted_slide, worst_slide(original, from[i], loose, to[i]));
    }
  }
  return worst;
}

class RetargetCorpus : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/corpus"))
      GTEST_SKIP() << "there is no corpus in ../shared";
  }
};

class OnCharacter : public RetargetCorpus, public testing::WithParamInterface<std::size_t> {};

TEST_P(OnCharacter, CapturesKeepTheirLimbDirectionsAndTheirFeetNeitherSlideNorSink) {
  const Sample& character = kCharacters[GetParam()];
  const Scene rig = scene_in(character);
  // A foot half as long as its leg throws the ankle about whenever it rolls.
  const bool has_big_feet = GetParam() == 0;
  double unplanted = 0;
  for (const Sample& capture : kCaptures) {
    const Worst worst = judge(capture, character, rig);
    std::printf("%-40s %.4f deg, slide %.4f mm (unplanted %.0f), sinks %.3f mm, jolt %.3f\n",
                capture.path.c_str(), worst.degrees, worst.slide * 1e3, worst.unplanted_slide * 1e3,
                worst.sinking * 1e3, worst.jolt);
    EXPECT_LT(worst.degrees, 5) << capture.path;
    EXPECT_LT(worst.slide, 0.002) << capture.path;
    EXPECT_LT(worst.sinking, 0.002) << capture.path;
    EXPECT_LT(worst.jolt, has_big_feet ? 0.2 : 0.05) << capture.path;
    unplanted = std::max(unplanted, worst.unplanted_slide);
  }
  EXPECT_GT(unplanted, 0.02) << "the measure of sliding sees nothing";
}

TEST_P(OnCharacter, ItsOwnClipsDoNotChange) {
  const Scene rig = scene_in(kCharacters[GetParam()]);
  const Retargeted result = retarget(rig, rig).value();
  ASSERT_EQ(result.clips.size(), rig.clips.size());
  for (std::size_t i = 0; i < rig.clips.size(); ++i)
    EXPECT_TRUE(Film(rig, result.clips[i]).frames == Film(rig, rig.clips[i]).frames);
}

TEST_P(OnCharacter, AGameWalkStillLoops) {
  const Scene rig = scene_in(kCharacters[GetParam()]);
  for (const auto& [from, name] : {std::pair{0, "Walking_A"}, {1, "Walk_Loop"}, {2, "Walking"}}) {
    Scene source = scene_in(kCharacters[from]);
    std::erase_if(source.clips,
                  [kept = name](const SourceClip& clip) { return clip.name != kept; });
    const Film film(rig, retarget(source, rig).value().clips.at(0));
    for (const auto& names : kCharacters[GetParam()].names) {
      for (const std::size_t joint : {4, 5}) {
        const footprints::Trail trail = film.trail(names[joint]);
        EXPECT_LT(length(trail.back() - trail.front()), 0.001) << name << ", " << names[joint];
      }
    }
  }
}

TEST_P(OnCharacter, PlantingDoesNotTurnAWalkIntoAMarch) {
  const Scene source = scene_in(kCaptures[0]);
  const Scene rig = scene_in(kCharacters[GetParam()]);
  const Film loose(rig, retarget(source, rig, {.plant_feet = false}).value().clips[0]);
  const Film planted(rig, retarget(source, rig).value().clips[0]);
  const auto& names = kCharacters[GetParam()].names[0];
  const auto highest = [&](const Film& film) {
    return std::ranges::max(film.trail(names[5]), {}, &Vec3d::y).y;
  };
  const double leg = length(loose.trail(names[3])[0] - loose.trail(names[5])[0]);
  EXPECT_LT(highest(planted) - highest(loose), 0.1 * leg);
}

TEST_F(RetargetCorpus, MotionThatComesWithoutItsMeshKeepsItsTurnsOnThatMesh) {
  const Scene source = scene_in({"fbx/pab_walk.fbx", 0.01});
  const Scene rig = scene_in({"fbx/pab_arnaud.fbx", 0.01});
  const Retargeted result = retarget(source, rig, {.plant_feet = false}).value();
  const Film before(source, source.clips[0]);
  const Film after(rig, result.clips[0]);
  for (const JointPair& pair : result.map) {
    if (pair.role.empty() || pair.source.empty() || pair.target.empty()) continue;
    const Quatd a = decompose(before.frames[10][before.index(pair.source)]).rotation;
    const Quatd b = decompose(after.frames[10][after.index(pair.target)]).rotation;
    EXPECT_LT(to_axis_angle(conjugate(a) * b).radians, 5 * kDegree) << pair.role;
  }
}

TEST_F(RetargetCorpus, ADinosaursArmsAreNotLegs) {
  EXPECT_FALSE(retarget(scene_in(kCaptures[0]), scene_in({"fbx/quaternius_trex.fbx", 0.01})));
}

INSTANTIATE_TEST_SUITE_P(Retarget, OnCharacter, testing::Range<std::size_t>(0, 4));

}  // namespace
}  // namespace tarsus::test
