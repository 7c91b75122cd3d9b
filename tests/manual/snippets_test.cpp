// Runs the manual's C++ as it is written. Each test gives a block the names that it takes for
// granted, and checks what it says happens.

#include <gmock/gmock.h>

#include "tarsus/anim/attachment.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/anim/track.hpp"
#include "tarsus/bake/additive.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/legs/retarget.hpp"
#include "tarsus/legs/walker.hpp"
#include "tarsus/play/character.hpp"
#include "tarsus/play/springs.hpp"

// NOLINTBEGIN(google-build-using-namespace, bugprone-suspicious-include)
namespace {

using namespace tarsus;

constexpr const char* kMannequin = TARSUS_GOLDEN_DIR "/characters/mannequin.tarsus";

/// Each number of a track may be off by 0.001.
void expect_at(Vec3 point, Vec3 expected) { EXPECT_LT(length(point - expected), 2e-3F); }

/// Hips at the origin, a spine 1 m above, and a hand 0.5 m to each side of that. In a second, both
/// clips lift the right hand by 1 m. A triangle rides on that hand.
Archive figure() {
  const std::array<std::string_view, 4> names{"hips", "spine", "hand.r", "hand.l"};
  const std::array<Transform, 4> rest{{{}, {{0, 1, 0}}, {{-0.5F, 0, 0}}, {{0.5F, 0, 0}}}};
  Scene scene = scene_of(*Skeleton::create(std::array{-1, 0, 1, 1}, rest, names));
  std::vector<Transform> frames(rest.begin(), rest.end());
  frames.insert(frames.end(), rest.begin(), rest.end());
  frames[6].translation.y = 1;
  scene.clips = {*clip_of_frames(scene, "Lift", 1, frames),
                 *clip_of_frames(scene, "Flinch", 1, frames)};
  const std::array times{0.0, 1.0};
  EXPECT_TRUE(
      add_track(scene.clips[0], "look", curve_of(times, std::array{Vec3{}, Vec3{1, 2, 3}})));
  EXPECT_TRUE(add_track(scene.clips[0], "puff", curve_of(times, std::array{0.0F, 1.0F})));
  EXPECT_TRUE(make_additive(scene, {.clips = {"Flinch"}}));
  scene.meshes = {{.name = "glove",
                   .joint = 2,
                   .positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                   .indices = {0, 1, 2},
                   .targets = {{.name = "puff", .vertices = {0}, .positions = {{0, 0, 1}}}}}};
  return Archive::from_bytes(compress(scene).value().archive).value();
}

class ManualPoses : public testing::Test {
 public:
  ManualPoses() {
    sample(clip, time, pose);
    to_model_space(skeleton, pose, model);
  }

  Archive archive = figure();
  const Skeleton& skeleton = archive.skeleton();
  const Clip& clip = archive.clips()[0];
  double time = 1;
  Pose pose{skeleton};
  std::vector<Mat4> model = std::vector<Mat4>(4);
  std::vector<Mat4> palette = std::vector<Mat4>(1);
  std::vector<DualQuat> duals = std::vector<DualQuat>(1);
  std::vector<Vec3> positions = std::vector<Vec3>(3);
};

TEST_F(ManualPoses, Layers) {
  const Pose walk = pose;
  const Pose run(skeleton);
  const Pose& wave = run;
  const Pose& strafe = run;
  const Pose& limp = run;
  const JointWeights left_leg(skeleton);
#include "poses_1.inc"
  expect_at(pose.get(2).translation, {-0.5F, 0.5F / 0.8F, 0});
}

TEST_F(ManualPoses, Additive) {
  Pose flinch(skeleton);
#include "poses_2.inc"
  expect_at(pose.get(2).translation, {-0.5F, 1.8F, 0});
}

TEST_F(ManualPoses, Mirroring) {
#include "poses_3.inc"
  expect_at(pose.get(3).translation, {0.5F, 1, 0});
}

TEST_F(ManualPoses, Attachments) {
#include "poses_4.inc"
  expect_at(model_from_sword.column(3), {-0.5F, 2.1F, 0});
}

TEST_F(ManualPoses, Ragdolls) {
  struct Body {
    std::size_t joint;
    Mat4 matrix;
  };
  const std::array bodies{Body{1, to_matrix(Transform{{0, 0, 2}})}};
  const Mat4 model_from_world;
  JointMask simulated(skeleton);
  simulated.set(1);
#include "poses_5.inc"
  expect_at(model[3].column(3), {0.5F, 0, 2});
}

TEST_F(ManualPoses, Tracks) {
#include "poses_6.inc"
  expect_at(target, {1, 2, 3});
}

TEST_F(ManualPoses, Meshes) {
  std::vector<Vec3> normals;
#include "poses_7.inc"
  expect_at(positions[1], {0.5F, 2, 0});
}

TEST_F(ManualPoses, MorphTargets) {
  const Mesh& mesh = archive.meshes()[0];
  std::vector<float> tracks(clip.track_count());
  std::vector<float> weights(1);
  const VertexBuffers buffers{positions};
#include "poses_8.inc"
  expect_at(positions[0], {0, 0, 1});
}

TEST(Manual, YourOwnArrays) {
  const std::array parents{-1};
  const std::array<Transform, 1> rest_pose;
  const std::array<std::string_view, 1> names{"ball"};
  const std::vector<Transform> frames(31);
#include "poses_9.inc"
  EXPECT_DOUBLE_EQ(archive.value().find_clip("walk")->duration(), 1);
}

TEST(Manual, Math) {
#include "math_1.inc"
  expect_at(world_from_foot.column(3), {0, 0, -0.2F});
  // These would not compile if they were ambiguous with the C library's.
  EXPECT_EQ(sin(0.0) + cos(0.0) + atan2(0.0, 1.0) + acos(1.0) + exp(0.0) + log(1.0), 2);
}

TEST(Manual, Readme) {
  const auto fail = [](const std::string& message) { ADD_FAILURE() << message; };
  const std::array argv{"", kMannequin, "walk"};
#include "README_1.inc"
  // Half a second at 1.1 m/s.
  EXPECT_NEAR(matrices[0].column(3).z, 0.55, 1e-3);
}

TEST(Manual, Characters) {
  const Archive archive = Archive::open(kMannequin).value();
  const Graph graph = open_graph(TARSUS_GOLDEN_DIR "/characters/mannequin.toml", archive).value();
  const Mesh& mesh = archive.meshes()[0];
  const auto ground = [](Vec3d /*point*/) { return std::optional(Ground{2}); };
  std::vector<Mat4> palette(mesh.skin->joints.size());
#include "characters_1.inc"
  EXPECT_NEAR(hero.root().position.y, 2, 1e-3);
}

TEST(Manual, Gameplay) {
  Character hero(
      open_graph(TARSUS_GOLDEN_DIR "/characters/mannequin.toml", Archive::open(kMannequin).value())
          .value());
#include "gameplay_1.inc"
  EXPECT_EQ(hero.graph().state_name(hero.state().graph), "hop");
  EXPECT_EQ(hero.playing("arm.R"), "wave");
}

TEST(Manual, Springs) {
  const Archive archive = Archive::open(TARSUS_GOLDEN_DIR "/springs/hairy.tarsus").value();
  Pose pose(archive.skeleton());
  std::vector<Mat4> matrices(pose.joint_count());
  const Transformd place;
#include "springs_1.inc"
  EXPECT_EQ(bones.joint_count(), 18);
  EXPECT_THAT(state, testing::Contains(testing::Ne(0)));
}

TEST(Manual, Robots) {
  bool running = true;
  int frames = 0;
  const auto send = [&](std::span<const double> /*angles*/) { running = ++frames < 500; };
#include "robots_1.inc"
  EXPECT_NEAR(walker->state().distance, 1, 0.05);
}

TEST(Manual, WholeBody) {
  const Robot robot = Robot::create(describe(robot_preset("quadruped").value()).value()).value();
#include "retargeting-robots_1.inc"
  EXPECT_LT(fit.cost, 1e-9);
  EXPECT_NEAR(pose.base.translation.z, robot.stance()->height - 0.02, 1e-4);
}

}  // namespace
// NOLINTEND(google-build-using-namespace, bugprone-suspicious-include)
