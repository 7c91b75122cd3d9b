// What must survive retargeting, on the corpus: posture, height, heading, touch and expression.

#include <filesystem>

#include "pipeline/on_disk.hpp"
#include "rewrites.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/scene/axes.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::test {
namespace {

const std::string kMannequin = "gltf/AnimationLibrary_Godot_Standard.gltf";
const std::string kKnight = "gltf/Knight.glb";

/// With only the named clip, if one is named.
Scene corpus_scene(const std::string& path, const std::string& clip = "") {
  Scene scene = std::get<Scene>(open_asset(TARSUS_SHARED_DIR "/corpus/" + path).value().content);
  std::erase_if(scene.clips,
                [&](const SourceClip& one) { return !clip.empty() && one.name != clip; });
  return scene;
}

Film filmed(const Scene& source, const Scene& rig, const RetargetOptions& options = {}) {
  const Result<Retargeted> result = retarget(source, rig, options);
  if (!result) throw std::runtime_error(result.error().message());
  return {rig, result->clips.at(0)};
}

double degrees_between(Vec3d a, Vec3d b) {
  return std::atan2(length(cross(a, b)), dot(a, b)) / kDegree;
}

/// Each vertex that follows `top` or a joint below it most, at one frame.
std::vector<Vec3d> skin_of(const Film& film, std::size_t frame, const std::string& top) {
  const Scene& rig = film.scene;
  std::vector<Vec3d> vertices;
  for (const SourceMesh& mesh : rig.meshes) {
    for (std::size_t i = 0; mesh.skin >= 0 && i < mesh.positions.size(); ++i) {
      const SourceSkin& skin = rig.skins[mesh.skin];
      const int heaviest = skin.joints[mesh.joints[i * mesh.influences]];
      if (!detail::descends(rig, heaviest, static_cast<int>(film.index(top)))) continue;
      Vec3d& vertex = vertices.emplace_back();
      for (std::size_t k = i * mesh.influences; k < (i + 1) * mesh.influences; ++k) {
        const Vec3d local =
            transform_point(skin.inverse_binds[mesh.joints[k]], cast<double>(mesh.positions[i]));
        vertex += transform_point(film.frames[frame][skin.joints[mesh.joints[k]]], local) *
                  static_cast<double>(mesh.weights[k]);
      }
    }
  }
  return vertices;
}

class Performance : public testing::Test {
  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/corpus"))
      GTEST_SKIP() << "there is no corpus in ../shared";
  }
};

struct Departure {
  double degrees = 0;
  std::string joint;

  void note(double other, const std::string& name) {
    if (other > degrees) *this = {other, name};
  }
};

/// Of the bones' directions, and of the joints' whole rotations.
std::array<Departure, 2> departures(const Film& a, const Film& b) {
  std::array<Departure, 2> worst;
  for (std::size_t frame = 0; frame < a.frames.size(); ++frame) {
    for (std::size_t joint = 0; joint < a.scene.joints.size(); ++joint) {
      const auto& [name, parent, rest, reach, tip] = a.scene.joints[joint];
      const Quatd apart = conjugate(decompose(a.frames[frame][joint]).rotation) *
                          decompose(b.frames[frame][joint]).rotation;
      worst[1].note(to_axis_angle(apart).radians / kDegree, name);
      // A source without fingers does not show how its hands are twisted.
      if (parent < 0 || detail::name_has_any(name, {"f_", "thumb", "hips"})) continue;
      const auto bone = [&, above = parent](const Film& film) {
        return film.frames[frame][joint].column(3) - film.frames[frame][above].column(3);
      };
      worst[0].note(degrees_between(bone(a), bone(b)), name);
    }
  }
  return worst;
}

TEST_F(Performance, AClipGivesTheSameResultHoweverItsAxesAndItsRestPoseAreWritten) {
  const Scene rig = corpus_scene(kMannequin);
  // How a hand or a head is twisted is lost with its axes, and that moves an arm that touches.
  const std::vector<std::pair<std::string, bool>> clips{
      {"accad_B03_Walk1", true},        {"accad_C03_Run", true},
      {"accad_A01_Stand", true},        {"cmu_12_03", true},
      {"cmudaz_02_02", true},           {"cmudaz_soccer_kick", true},
      {"accad_A08_CrouchToLie", false}, {"accad_A11_CrawlForward", false},
      {"accad_D6_CartWheel", false},    {"cmu_05_06", false}};
  for (const auto& [name, fit_arms] : clips) {
    const Scene source = corpus_scene("bvh/" + name + ".bvh");
    const RetargetOptions options{.fit_arms = fit_arms, .rate = 30};
    const Film expected = filmed(source, rig, options);
    const Film original(source, source.clips[0]);
    for (const auto& turns : {turns_along_bones(source), random_turns(source),
                              turns_to_zero(original.frames[original.frames.size() / 3])}) {
      const Departure bones =
          departures(expected, filmed(with_axes(source, turns, true), rig, options))[0];
      std::printf("%-24s %.2f deg at %s\n", name.c_str(), bones.degrees, bones.joint.c_str());
      EXPECT_LT(bones.degrees, 2) << name << ", " << bones.joint;
    }
  }
}

TEST_F(Performance, AHeadThatIsTurnedThroughoutStaysSoWhateverTheEndSitesSay) {
  const Scene rig = corpus_scene(kMannequin);
  const Scene level = corpus_scene("bvh/cmudaz_02_02.bvh");
  const Film original(level, level.clips[0]);
  const std::size_t head = original.index("head");
  const Scene turned = with_poses(level, [&](std::span<Transformd> pose) {
    pose[head].rotation =
        pose[head].rotation * Quatd::from_axis_angle(normalized(Vec3d{1, 1, 0}), 0.3);
  });
  // As Rokoko writes them: x along each bone, and every End Site along y.
  Scene source = with_axes(
      turned, std::vector(level.joints.size(), Quatd::from_axis_angle({0, 0, 1}, kPi / 2)), true);
  for (SourceJoint& joint : source.joints) {
    if (joint.tip) joint.tip = Vec3d{0, 0.1, 0};
  }
  const Film film = filmed(source, rig);
  const Quatd made = decompose(film.frames[50][film.index("DEF-head")]).rotation *
                     conjugate(decompose(rest_matrices(rig)[film.index("DEF-head")]).rotation);
  const Quatd given = decompose(Film(turned, turned.clips[0]).frames[50][head]).rotation;
  EXPECT_LT(to_axis_angle(conjugate(made) * given).radians, 2 * kDegree);
}

TEST_F(Performance, AStoopThatLastsTheWholeClipIsKept) {
  const Scene rig = corpus_scene(kMannequin);
  const Scene upright = corpus_scene("bvh/accad_B03_Walk1.bvh");
  const std::size_t waist = Film(upright, upright.clips[0]).index("ToSpine");
  const Scene stooped = with_poses(upright, [&](std::span<Transformd> pose) {
    pose[waist].rotation = Quatd::from_axis_angle({1, 0, 0}, 20 * kDegree) * pose[waist].rotation;
  });
  const auto lean = [](const Film& film, const std::string& hips, const std::string& neck) {
    const std::array trails{film.trail(hips), film.trail(neck)};
    double mean = 0;
    for (std::size_t i = 0; i < trails[0].size(); ++i)
      mean += degrees_between(trails[1][i] - trails[0][i], {0, 1, 0});
    return mean / static_cast<double>(trails[0].size());
  };
  const double expected = lean(Film(stooped, stooped.clips[0]), "Hips", "Neck");
  ASSERT_GT(expected, 15);
  const Scene source = with_axes(stooped, turns_along_bones(stooped), true);
  // The rig's joints are not in a vertical line when it stands straight.
  const Film at_rest(rig, {.duration = 1, .joints = std::vector<JointCurves>(rig.joints.size())});
  EXPECT_NEAR(lean(filmed(source, rig), "DEF-hips", "DEF-neck"),
              expected + lean(at_rest, "DEF-hips", "DEF-neck"), 2);
}

TEST_F(Performance, AClipInTheAirStaysThere) {
  const Scene rig = corpus_scene(kMannequin, "Jump_Loop");
  const Film own(rig, rig.clips.at(0));
  // With other names too, by which it is no longer the rig's own skeleton.
  Scene stranger = with_axes(rig, random_turns(rig), true);
  for (SourceJoint& joint : stranger.joints) joint.name += "1";
  for (const Scene& source :
       {with_axes(rig, std::vector<Quatd>(rig.joints.size()), true), stranger}) {
    const Film film = filmed(source, rig);
    for (const char* joint : {"DEF-hips", "DEF-foot.L", "DEF-foot.R"})
      EXPECT_NEAR(film.trail(joint)[5].y, own.trail(joint)[5].y, 0.03) << joint;
  }
}

TEST_F(Performance, MotionOnACharactersOwnSkeletonIsItsOwnInAnyAxes) {
  for (const auto& [path, clip] :
       {std::pair{kMannequin, "Crouch_Fwd_Loop"}, {kKnight, "Walking_A"}}) {
    const Scene rig = corpus_scene(path, clip);
    const Film own(rig, rig.clips.at(0));
    for (const auto& turns :
         {std::vector<Quatd>(rig.joints.size()), turns_to_zero(rest_matrices(rig))}) {
      const Scene source = with_axes(rig, turns, true);
      const Film film = filmed(source, rig);
      for (const JointPair& pair : match_joints(source, rig)) {
        if (pair.role.empty()) continue;
        EXPECT_LT(length(film.trail(pair.target)[7] - own.trail(pair.target)[7]), 0.03)
            << pair.target;
      }
    }
  }
}

TEST_F(Performance, ACartoonsBareSkeletonStandsAsItDoesWithItsMesh) {
  const Scene rig = corpus_scene(kMannequin);
  const Scene source = corpus_scene(kKnight, "Idle");
  const Scene bare = with_axes(source, turns_to_zero(rest_matrices(source)), true);
  EXPECT_NEAR(filmed(bare, rig).trail("DEF-foot.L")[5].y,
              filmed(source, rig).trail("DEF-foot.L")[5].y, 0.01);
}

TEST_F(Performance, AFloorThatIsNotAtZeroIsFound) {
  const Scene rig = corpus_scene(kMannequin);
  const Scene source = corpus_scene("bvh/accad_B03_Walk1.bvh");
  for (const double height : {-0.9, 0.5}) {
    const Scene moved =
        with_poses(source, [&](std::span<Transformd> pose) { pose[0].translation.y += height; });
    EXPECT_NEAR(filmed(moved, rig).trail("DEF-hips")[40].y,
                filmed(source, rig).trail("DEF-hips")[40].y, 0.005);
  }
}

TEST_F(Performance, ASourceThatStandsAlongZGivesWhatItWouldAlongY) {
  const Scene rig = corpus_scene(kMannequin);
  for (const Scene& source :
       {corpus_scene("bvh/accad_B03_Walk1.bvh"), corpus_scene(kKnight, "Walking_A")}) {
    Scene lying = source;
    detail::change_axes(lying, transposed(detail::y_up_from(Axis::kZ)));
    const Film film = filmed(lying, rig);
    const Film expected = filmed(source, rig);
    EXPECT_LT(departures(expected, film)[1].degrees, 0.01);
    EXPECT_LT(length(film.trail("DEF-hips")[9] - expected.trail("DEF-hips")[9]), 1e-4);
  }
}

TEST_F(Performance, OneWhoStandsAlongZAtTheOriginIsNotTakenToLie) {
  const Scene standing = corpus_scene("bvh/accad_A01_Stand.bvh");
  const Quatd turn = Quatd::from_axis_angle({1, 0, 0}, kPi / 2);
  const Scene source = with_poses(standing, [&](std::span<Transformd> pose) {
    pose[0] = {{0, 0, pose[0].translation.y}, turn * pose[0].rotation};
  });
  EXPECT_EQ(detail::tell_up_axis(source), Axis::kZ);
}

TEST_F(Performance, EachRigFacesTheWayThatItRests) {
  const Scene avatar = corpus_scene("vrm/Godette.vrm");
  const Scene knight = corpus_scene(kKnight, "Walking_A");
  const auto leftward = [](const Film& film, const std::string& left, const std::string& right) {
    return normalized(film.trail(left)[0] - film.trail(right)[0]).x;
  };
  Scene walking = avatar;
  walking.clips = retarget(knight, avatar)->clips;
  EXPECT_LT(leftward(Film(avatar, walking.clips[0]), "thigh.l_Armature", "thigh.r_Armature"), -0.9);
  EXPECT_GT(leftward(filmed(walking, knight), "upperleg.l", "upperleg.r"), 0.9);
}

TEST_F(Performance, AnAvatarsTableNamesItsJoints) {
  const std::vector<JointPair> map =
      match_joints(corpus_scene(kMannequin), corpus_scene("vrm/Godette.vrm"));
  EXPECT_THAT(map, testing::IsSupersetOf(
                       {JointPair{"left_index_1", "DEF-f_index.01.L", "Finger.l_Armature"},
                        JointPair{"right_thumb_3", "DEF-thumb.03.R", "thumb.3.r_Armature"}}));
}

TEST_F(Performance, HandsOnTheFloorStayOnIt) {
  const Scene source = corpus_scene("bvh/accad_D6_CartWheel.bvh");
  const footprints::Trail wrist = Film(source, source.clips[0]).trail("LeftHand");
  const auto lowest = std::ranges::min_element(wrist, {}, &Vec3d::y) - wrist.begin();
  for (const auto& [path, hand] : {std::pair{kMannequin, "DEF-hand.L"}, {kKnight, "wrist.l"}}) {
    const Scene rig = corpus_scene(path);
    const Film film = filmed(source, rig);
    for (std::ptrdiff_t frame = 0; frame < std::ssize(wrist); ++frame) {
      const double height = std::ranges::min(skin_of(film, frame, hand), {}, &Vec3d::y).y;
      EXPECT_GT(height, -0.015) << path << ", frame " << frame;
      if (frame == lowest) {
        EXPECT_LT(height, 0.01) << path;
      }
    }
  }
}

TEST_F(Performance, HandsThatTouchStillDo) {
  const Scene source = corpus_scene(kMannequin, "Pistol_Idle_Loop");
  const auto gap = [](const Film& film, const std::string& left, const std::string& right) {
    double least = HUGE_VAL;
    const std::vector<Vec3d> others = skin_of(film, 3, right);
    for (const Vec3d a : skin_of(film, 3, left)) {
      for (const Vec3d b : others) least = std::min(least, length(a - b));
    }
    return least;
  };
  ASSERT_LT(gap(Film(source, source.clips.at(0)), "DEF-hand.L", "DEF-hand.R"), 0.01);
  Scene broad = corpus_scene(kMannequin);
  for (SourceJoint& joint : broad.joints) {
    if (joint.name.starts_with("DEF-upper_arm")) joint.rest.translation *= 2;
  }
  // Without its skin, whose bind pose would undo the longer collar bones.
  Scene loose = broad;
  loose.skins.clear();
  loose.meshes.clear();
  const auto on_skin = [&](const RetargetOptions& options) {
    return Film(broad, retarget(source, loose, options)->clips[0]);
  };
  EXPECT_GT(gap(on_skin({.fit_arms = false}), "DEF-hand.L", "DEF-hand.R"), 0.1);
  EXPECT_LT(gap(on_skin({}), "DEF-hand.L", "DEF-hand.R"), 0.01);
}

TEST_F(Performance, ArmsStayOutOfAWiderBody) {
  const Scene source = corpus_scene("bvh/accad_A01_Stand.bvh");
  const Scene rig = corpus_scene(kKnight);
  // His tunic is an ellipse of 0.3 by 0.27 m at the height of his hands.
  const auto deepest = [&](const Film& film) {
    double least = HUGE_VAL;
    for (const std::vector<Mat4d>& frame : film.frames) {
      const Mat4d to_spine = affine_inverse(frame[film.index("spine")]).value();
      for (const char* joint : {"lowerarm.l", "wrist.l", "hand.l", "lowerarm.r", "wrist.r"}) {
        const Vec3d at = transform_point(to_spine, frame[film.index(joint)].column(3));
        least = std::min(least, std::hypot(at.x / 0.3, at.z / 0.27));
      }
    }
    return least;
  };
  EXPECT_LT(deepest(filmed(source, rig, {.fit_arms = false})), 0.9);
  EXPECT_GT(deepest(filmed(source, rig)), 1);
}

TEST_F(Performance, ControlsAreWhereTheirLimbsAre) {
  const Scene rig = corpus_scene(kKnight);
  const Film film = filmed(corpus_scene("bvh/accad_C18_RunChangeDirection.bvh"), rig);
  const std::vector<Mat4d> rest = rest_matrices(rig);
  for (const auto& [control, limb] : {Bone{"handIK.l", "wrist.l"},
                                      {"IK-foot.r", "foot.r"},
                                      {"control-toe-roll.l", "foot.l"},
                                      {"kneeIK.r", "upperleg.r"},
                                      {"elbowIK.l", "upperarm.l"}}) {
    const auto seen_from_limb = [&, a = film.index(limb),
                                 b = film.index(control)](const auto& pose) {
      return transform_point(affine_inverse(pose[a]).value(), pose[b].column(3));
    };
    for (const std::vector<Mat4d>& frame : film.frames)
      ASSERT_LT(length(seen_from_limb(frame) - seen_from_limb(rest)), 1e-4) << control;
  }
}

TEST_F(Performance, AnAnimalWhoseZeroPoseIsNoPoseIsFoundInItsMotion) {
  const Scene fox = corpus_scene("gltf/m2m_fox.glb", "Walk");
  const Scene rig = corpus_scene("gltf/Fox.glb");
  const Scene source = with_axes(fox, turns_along_bones(fox), true);
  EXPECT_THAT(match_joints(source, rig),
              testing::Contains(JointPair{"left_thigh", "Back_Leg_Upper_L", "b_LeftLeg01_015"}));
  const Film film = filmed(source, rig);
  for (const char* paw : {"b_LeftFoot02_018", "b_RightHand_08"})
    EXPECT_NEAR(worst_sinking(film, paw), 0, 1) << "of 49 to the hip";
  EXPECT_THAT(retarget(source, corpus_scene(kKnight)).error().message(),
              testing::HasSubstr("the source has 4 legs, the rig has 2 legs"));
}

TEST_F(Performance, AnimalsWalkAsEachOtherWithTheirPawsDown) {
  struct Animal {
    std::string path;
    /// Left hind and right front.
    std::array<std::string, 2> paws;
    std::string hip;
  };
  const std::array<Animal, 3> animals{
      {{"gltf/m2m_fox.glb", {"Back_Leg_Foot_L", "Front_Leg_Ankle_R"}, "Back_Leg_Upper_L"},
       {"gltf/Fox.glb", {"b_LeftFoot02_018", "b_RightHand_08"}, "b_LeftLeg01_015"},
       {"gltf/m2m_dragon.glb", {"back_toes_l", "front_foot_r"}, "back_leg_l"}}};
  for (const Animal& from : std::span(animals).first(2)) {
    const Scene source = corpus_scene(from.path, "Walk");
    const Film original(source, source.clips.at(0));
    for (const Animal& to : animals) {
      if (&to == &from) continue;
      const Scene rig = corpus_scene(to.path);
      const Film film = filmed(source, rig);
      const double leg = rest_matrices(rig)[film.index(to.hip)].column(3).y;
      const double scale = leg / rest_matrices(source)[original.index(from.hip)].column(3).y;
      for (const std::size_t i : {0, 1}) {
        const footprints::Trail given = original.trail(from.paws[i]);
        const footprints::Trail made = film.trail(to.paws[i]);
        for (std::size_t frame = 0; frame < given.size(); ++frame) {
          EXPECT_NEAR(made[frame].z - made[0].z, scale * (given[frame].z - given[0].z), 0.25 * leg)
              << from.path << " onto " << to.paws[i];
        }
        EXPECT_NEAR(worst_sinking(film, to.paws[i]), 0, 0.02 * leg)
            << from.path << " onto " << to.paws[i];
        EXPECT_LT(length(made.back() - made.front()),
                  scale * length(given.back() - given.front()) + 0.01 * leg);
      }
    }
  }
}

}  // namespace
}  // namespace tarsus::test
