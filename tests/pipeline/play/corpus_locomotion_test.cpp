// What is found about the locomotion of real game rigs, judged by their sources' own curves.

#include <filesystem>
#include <limits>
#include <map>

#include "formats/files.hpp"
#include "pipeline/on_disk.hpp"
#include "play/figures.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::test {
namespace {

using Names = std::vector<std::string>;

class CorpusLocomotion : public testing::Test {
 protected:
  static constexpr const char* kKnight = "gltf/Knight.glb";
  static constexpr const char* kLibrary = "gltf/AnimationLibrary_Godot_Standard.gltf";

  void SetUp() override {
    if (!std::filesystem::exists(TARSUS_SHARED_DIR "/corpus"))
      GTEST_SKIP() << "there is no corpus at " TARSUS_SHARED_DIR;
  }

  static Scene marked(const std::string& file) {
    Scene scene = value_or_fail(gather(Names{TARSUS_SHARED_DIR "/corpus/" + file}, {})).scene;
    EXPECT_TRUE(find_locomotion(scene));
    return scene;
  }

  static const SourceClip& clip_in(const Scene& scene, const std::string& name) {
    return scene.clips.at(std::ranges::find(scene.clips, name, &SourceClip::name) -
                          scene.clips.begin());
  }

  static std::vector<Mat4d> pose_at(const Scene& scene, const SourceClip& clip, double time) {
    std::vector<Transformd> locals(scene.joints.size());
    std::vector<Mat4d> model(locals.size());
    evaluate(scene, clip, time, locals);
    to_model_space(scene, locals, model);
    return model;
  }

  static std::size_t joint_in(const Scene& scene, const std::string& name) {
    return std::ranges::find(scene.joints, name, &SourceJoint::name) - scene.joints.begin();
  }

  template <class Test>
  static Names clips_that(const Scene& scene, Test test) {
    Names names;
    for (const SourceClip& clip : scene.clips) {
      if (test(clip)) names.push_back(clip.name);
    }
    return names;
  }

  /// How far the feet slide while within `near` of their lowest, as a fraction of the way.
  static double skate(const Scene& scene, const SourceClip& clip, const std::vector<Names>& legs,
                      double near, Vec3d velocity) {
    constexpr double kRate = 240;
    std::vector<std::vector<Mat4d>> poses;
    for (int i = 0; i <= clip.duration * kRate; ++i)
      poses.push_back(pose_at(scene, clip, i / kRate));
    double slid = 0;
    for (const Names& leg : legs) {
      std::vector<double> slowest(poses.size(), std::numeric_limits<double>::max());
      std::vector<bool> is_down(poses.size());
      for (const std::string& name : leg) {
        const auto at = [joint = joint_in(scene, name)](const std::vector<Mat4d>& pose) {
          return pose.at(joint).column(3);
        };
        double lowest = at(poses[0]).y;
        for (const std::vector<Mat4d>& pose : poses) lowest = std::min(lowest, at(pose).y);
        for (std::size_t i = 1; i < poses.size(); ++i) {
          const Vec3d step = (at(poses[i]) - at(poses[i - 1]) + velocity / kRate) * Vec3d{1, 0, 1};
          slowest[i] = std::min(slowest[i], length(step));
          if (at(poses[i]).y < lowest + near) is_down[i] = true;
        }
      }
      for (std::size_t i = 1; i < poses.size(); ++i) slid += is_down[i] ? slowest[i] : 0;
    }
    return slid / (length(velocity) * clip.duration);
  }
};

TEST_F(CorpusLocomotion, PathsAreTheAuthoredRootsAtEveryInstant) {
  for (const char* file : {kKnight, kLibrary}) {
    const Scene scene = marked(file);
    for (const SourceClip& clip : scene.clips) {
      for (double time = 0; time < clip.duration && !clip.root_motion.path.empty(); time += 0.01) {
        const Mat4d root = pose_at(scene, clip, time)[joint_in(scene, "root")];
        ASSERT_THAT(placement_at(clip.root_motion.path, time).position,
                    Near(root.column(3) * Vec3d{1, 0, 1}, 1e-3))
            << clip.name << " at " << time;
      }
    }
  }
  const Scene library = marked(kLibrary);
  const auto way = [&](const char* name, double time) {
    return placement_at(clip_in(library, name).root_motion.path, time).position.z;
  };
  EXPECT_NEAR(way("Roll_RM", 52 / 60.0), 4.953, 1e-3);
  EXPECT_NEAR(way("Sword_Attack_RM", 28 / 60.0), 0.884, 1e-3);
}

TEST_F(CorpusLocomotion, OnlyClipsThatGoSomewhereHaveAPath) {
  const std::vector<std::pair<std::string, Names>> expected{
      {kKnight,
       {"2H_Melee_Attack_Spin", "2H_Melee_Attack_Spinning", "Dodge_Backward", "Dodge_Forward",
        "Dodge_Left", "Dodge_Right"}},
      {kLibrary, {"Roll_RM", "Sword_Attack_RM"}},
      {"gltf/m2m_fox.glb", {}},
      {"gltf/m2m_snake.glb", {}},
      {"fbx/quaternius_trex.fbx", {}},
      {"fbx/pab_locomotions.fbx", {"jog", "run", "walk"}}};
  const auto has_path = [](const SourceClip& clip) { return !clip.root_motion.path.empty(); };
  for (const auto& [file, names] : expected) EXPECT_EQ(clips_that(marked(file), has_path), names);
}

TEST_F(CorpusLocomotion, ARestPoseInMidStrideStillGivesBothAnklesAndEvenSteps) {
  const Scene scene = marked("fbx/pab_locomotions.fbx");
  std::map<std::string, double> down;
  for (const Contact& contact : clip_in(scene, "walk").contacts)
    down[scene.joints[contact.joint].name] += contact.end - contact.begin;
  ASSERT_THAT(down,
              testing::ElementsAre(testing::Key("LeftFoot"), testing::Key("LeftFootThumb1"),
                                   testing::Key("RightFoot"), testing::Key("RightFootThumb1")));
  // The stride takes 4/3 s, and in a walk each joint of a foot is down for about half of it.
  for (const auto& [joint, seconds] : down) EXPECT_NEAR(seconds, 2.0 / 3, 0.2) << joint;
}

TEST_F(CorpusLocomotion, ARootThatTurnsIntoAnAimHasNoPathEvenWithoutTheClipThatFollows) {
  const Scene knight = marked(kKnight);
  for (const char* name : {"1H_Ranged_Aiming", "2H_Ranged_Aiming"}) {
    Scene alone{.joints = knight.joints, .clips = {clip_in(knight, name)}};
    alone.clips[0].contacts.clear();
    ASSERT_TRUE(find_locomotion(alone));
    EXPECT_THAT(alone.clips[0].root_motion.path, testing::IsEmpty()) << name;
  }
}

TEST_F(CorpusLocomotion, ACharacterPlaysClipsThatFollowEachOtherAsTheSourceDoes) {
  const Scene knight = marked(kKnight);
  for (const Names& chain :
       {Names{"Sit_Chair_Down", "Sit_Chair_Idle", "Sit_Chair_StandUp", "Idle"},
        Names{"Lie_Down", "Lie_Idle", "Lie_StandUp", "Idle"}, Names{"Death_A", "Death_A_Pose"},
        Names{"2H_Ranged_Aiming", "2H_Ranged_Shooting"}}) {
    Scene scene{.joints = knight.joints};
    std::string toml;
    for (std::size_t i = 0; i < chain.size(); ++i) {
      scene.clips.push_back(clip_in(knight, chain[i]));
      toml += "[[state]]\nwrap = 'clamp'\nclip = '" + chain[i] + "'\n";
      if (i == 0) continue;
      toml += "[[transition]]\nwhen = 'finished'\nfrom = '" + chain[i - 1] + "'\nto = '" +
              chain[i] + "'\n";
    }
    Character character(value_or_fail(read_graph(bytes_of(toml), "chain", baked(scene))));
    for (int frame = 0; frame < 12 * 60; ++frame) {
      character.update(1.0 / 60);
      ASSERT_EQ(character.root(), Placement{}) << chain[0];
    }
    const std::vector<Mat4d> last = pose_at(scene, scene.clips.back(), scene.clips.back().duration);
    for (std::size_t joint = 0; joint < last.size(); ++joint) {
      EXPECT_THAT(cast<double>(character.matrices()[joint].column(3)),
                  Near(last[joint].column(3), 1e-3));
    }
  }
}

TEST_F(CorpusLocomotion, ClipsInTheAirHaveNoContactsAndThoseOnTheGroundDo) {
  struct Rig {
    std::string file;
    Names airborne;
    Names grounded;
  };
  for (const Rig& rig : std::vector<Rig>{
           {kKnight, {"Jump_Idle"}, {"Idle", "Sit_Floor_Idle", "Jump_Start", "Jump_Land"}},
           {kLibrary,
            {"Jump_Loop", "Swim_Idle_Loop", "Swim_Fwd_Loop"},
            {"Idle_Loop", "Crouch_Idle_Loop", "Sitting_Idle_Loop", "Jump_Start", "Jump_Land"}},
           {"gltf/m2m_bird.glb", {"Flap", "Glide"}, {"Idle"}},
           {"gltf/m2m_dragon.glb", {"Fly Flap", "Fly Glide"}, {"Idle"}},
           {"gltf/m2m_fox.glb", {"Fall"}, {"Idle", "Sit", "Howl", "Jump"}},
           {"fbx/quaternius_dolphin.fbx", {"Armature|Swim"}, {}}}) {
    const Scene scene = marked(rig.file);
    for (const std::string& name : rig.airborne) {
      EXPECT_THAT(clip_in(scene, name).contacts, testing::IsEmpty()) << name;
      EXPECT_EQ(clip_in(scene, name).root_motion.implied_velocity, Vec3d{}) << name;
    }
    for (const std::string& name : rig.grounded) {
      EXPECT_THAT(clip_in(scene, name).contacts, testing::Not(testing::IsEmpty())) << name;
    }
  }
  const Scene library = marked(kLibrary);
  for (const Contact& contact : clip_in(library, "Jump_Start").contacts) {
    EXPECT_LT(contact.end, 0.5) << "it ends in the pose of Jump_Loop";
  }
}

TEST_F(CorpusLocomotion, EveryWalkOnTheSpotHasTheVelocityAtWhichItSkatesLeast) {
  struct Rig {
    std::string file;
    std::vector<Names> legs;
    double near;
    Names walks;
  };
  for (const Rig& rig : std::vector<Rig>{
           {kKnight,
            {{"foot.l", "toes.l"}, {"foot.r", "toes.r"}},
            0.01,
            {"Running_A", "Running_B", "Running_Strafe_Left", "Running_Strafe_Right", "Walking_A",
             "Walking_B", "Walking_Backwards", "Walking_C"}},
           {kLibrary,
            {{"DEF-foot.L", "DEF-toe.L"}, {"DEF-foot.R", "DEF-toe.R"}},
            0.01,
            {"Crouch_Fwd_Loop", "Jog_Fwd_Loop", "Push_Loop", "Sprint_Loop", "Walk_Formal_Loop",
             "Walk_Loop"}},
           {"gltf/m2m_fox.glb",
            {{"Front_Leg_Foot_L"}, {"Front_Leg_Foot_R"}, {"Back_Leg_Foot_L"}, {"Back_Leg_Foot_R"}},
            0.01,
            {"Run", "Sneak", "Walk"}},
           {"gltf/m2m_dragon.glb",
            {{"front_foot_l"}, {"front_foot_r"}, {"back_toes_l"}, {"back_toes_r"}},
            0.01,
            {"Walk"}},
           {"fbx/quaternius_trex.fbx",
            {{"BackLowLeg.L_end"}, {"BackLowLeg.R_end"}},
            0.13,
            {"Armature|TRex_Run", "Armature|TRex_Walk"}}}) {
    const Scene scene = marked(rig.file);
    const auto walks = [](const SourceClip& clip) {
      return clip.root_motion.implied_velocity != Vec3d{};
    };
    ASSERT_EQ(clips_that(scene, walks), rig.walks);
    for (const std::string& name : rig.walks) {
      const SourceClip& clip = clip_in(scene, name);
      const Vec3d velocity = clip.root_motion.implied_velocity;
      const double own = skate(scene, clip, rig.legs, rig.near, velocity);
      for (const Vec3d other : {velocity * 0.7, velocity * 0.85, velocity * 1.15,
                                turned(velocity, 0.2), turned(velocity, -0.2)}) {
        // A swing that drags is a smaller fraction of a faster walk, hence the margin.
        EXPECT_LT(own, 1.15 * skate(scene, clip, rig.legs, rig.near, other) + 0.005) << name;
      }
    }
  }
}

}  // namespace
}  // namespace tarsus::test
