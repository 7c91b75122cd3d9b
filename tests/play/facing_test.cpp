// The mannequin as other exporters would save it: under an armature, and with a rest pose that is
// no pose or is a frame of a clip. Each must play as the plain mannequin does.

#include <cmath>

#include "play/figures.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/bake/edit.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::test {
namespace {

constexpr int kBodyJoints = 19;

Transformd yawed(double angle, Vec3d place = {}) { return to_transform({place, angle}); }

/// Idle, walk, run and sidestep, with every rotation keyed so that the rest pose may change.
Scene keyed_gaits() {
  Scene scene{.joints = make_mannequin().joints, .clips = make_mannequin().clips};
  scene.clips.resize(4);
  for (SourceClip& clip : scene.clips) {
    for (JointCurves& joint : clip.joints) {
      if (!joint.rotation) joint.rotation = curve_of(std::vector{0.0}, std::vector{Quat{}});
    }
  }
  return scene;
}

void move_clip(const Transformd& move, SourceClip& clip) {
  Transformd unused;
  detail::premultiply(move, clip.joints[0], unused);
}

/// With the gaits as far apart as a capture's takes.
Scene scattered_gaits() {
  Scene scene = keyed_gaits();
  move_clip(yawed(2.5, {4, 0, -7}), scene.clips[1]);
  move_clip(yawed(-1.7, {-5, 0, 3}), scene.clips[2]);
  move_clip(yawed(1.2, {2, 0, 6}), scene.clips[3]);
  return scene;
}

/// Hangs the hips from two still nodes, beside a mesh's. The lower is z-up and in centimetres.
Scene under_an_armature(Scene scene) {
  const Transformd armature{{}, Quatd::from_axis_angle({1, 0, 0}, kPi / 2), {0.01, 0.01, 0.01}};
  scene.joints[0].parent = kBodyJoints + 1;
  scene.joints.insert(scene.joints.end(),
                      {{"top"}, {"armature", kBodyJoints, armature}, {"mesh", kBodyJoints + 1}});
  JointCurves none;
  detail::premultiply(detail::undo(armature), none, scene.joints[0].rest);
  for (SourceClip& clip : scene.clips) {
    clip.joints.resize(scene.joints.size());
    move_clip(detail::undo(armature), clip);
    clip.joints[0].scale.reset();
  }
  return scene;
}

Scene with_paths(Scene scene) {
  EXPECT_TRUE(find_locomotion(scene));
  return scene;
}

/// The zero pose of a capture: it lies on its side, or its legs point ahead and it faces along x.
Scene without_a_pose(Scene scene, bool lies) {
  scene.joints[0].rest.rotation =
      lies ? Quatd::from_axis_angle(normalized(Vec3d{1, 1, 1}), 2 * kPi / 3)
           : yawed(kPi / 2).rotation;
  for (const int thigh : {11, 15})
    scene.joints[thigh].rest.rotation = Quatd::from_axis_angle({1, 0, 0}, lies ? 0 : -kPi / 2);
  return scene;
}

/// Goes through a cross-fade, inertialization and a blend, into and out of mirrored clips.
GraphDescription tour() {
  GraphLayer layer{.states = {{"a", {{"walk"}}},
                              {"b", {{.name = "run", .mirror = true}}},
                              {"c", {{.name = "sidestep", .mirror = true}}},
                              {"d", {{"walk", {0}}, {"run", {1}}}, {"mix"}}}};
  layer.transitions = {{.from = {"a"}, .to = "b", .when = "time > 0.8"},
                       {.from = {"b"}, .to = "c", .when = "time > 0.6", .inertial = true},
                       {.from = {"c"}, .to = "d", .when = "time > 0.9", .inertial = true},
                       {.from = {"d"}, .to = "a", .when = "time > 0.7"}};
  return {.parameters = {{"mix", 0.4F}}, .layers = {layer}};
}

/// The farthest that a joint of the body is from the plain mannequin's, once that is turned.
double farthest_from_plain(const Scene& scene, double turn = 0) {
  Character plain = character_on(baked(with_paths(keyed_gaits())), tour());
  Character other = character_on(baked(scene), tour());
  double farthest = 0;
  for (int frame = 0; frame < 400; ++frame) {
    plain.update(0.01);
    other.update(0.01);
    for (int joint = 0; joint < kBodyJoints; ++joint) {
      const char* name = scene.joints[joint].name.c_str();
      farthest = std::max(
          farthest, length(in_the_world(other, name) - turned(in_the_world(plain, name), turn)));
    }
  }
  return farthest;
}

/// Asks for a walk along +z, and returns where the hips then face in the world.
Vec3d matched_facing(const Scene& scene) {
  const GraphMatch match{.clips = {{"*"}}, .velocity = {"x", "z"}, .mirror = true};
  Character character =
      character_on(baked(scene), {.layers = {{.states = {{.name = "move", .match = match}}}}});
  character.set("z", 1.1F);
  play_for(character, 6);
  const Vec3d left = in_the_world(character, "thigh.L") - in_the_world(character, "thigh.R");
  return normalized(cross(left, Vec3d{0, 1, 0}));
}

TEST(Armature, TravelInTheHipsFadesBlendsMirrorsAndInertializesAsWithoutOne) {
  EXPECT_LT(farthest_from_plain(with_paths(under_an_armature(keyed_gaits()))), 0.005);
  EXPECT_LT(farthest_from_plain(under_an_armature(with_paths(scattered_gaits()))), 0.005);
}

TEST(Armature, ItStaysAtTheRootWhileTheBodyPlaysInPlace) {
  const Archive archive = baked(under_an_armature(with_paths(scattered_gaits())));
  Pose pose(archive.skeleton());
  for (const Clip& clip : archive.clips()) {
    sample_in_place(clip, 0.4, pose);
    EXPECT_THAT(position_in(pose, kBodyJoints + 1), Near(Vec3{}, 1e-5)) << clip.name();
    EXPECT_LT(length(position_in(pose, 0) * Vec3{1, 0, 1}), 0.01) << clip.name();
  }
}

TEST(Armature, ALoopThatTravelsAwayFromItHasNoSeam) {
  const Archive archive = baked(with_paths(under_an_armature(keyed_gaits())));
  const Character character = character_on(archive, {.layers = {{.states = {{"a", {{"run"}}}}}}});
  EXPECT_THAT(character.graph().warnings(), testing::IsEmpty());
}

TEST(Armature, ALoopThatLacksItsLastFrameIsClosed) {
  Scene scene = keyed_gaits();
  const ClipChoice cut{"run", "run", {.to = scene.clips[2].duration - 1.0 / 30}};
  ASSERT_TRUE(apply_edits(scene, {.clips = {cut}, .other_clips = std::nullopt}));
  const Archive archive = baked(with_paths(under_an_armature(scene)));
  Character character = character_on(archive, {.layers = {{.states = {{"a", {{"run"}}}}}}});
  character.update(archive.clips()[0].duration() - 1e-4);
  const Vec3d before = in_the_world(character, "toe.R");
  character.update(2e-4);
  EXPECT_THAT(in_the_world(character, "toe.R"), Near(before, 0.005));
}

TEST(Facing, AStoredPathThatLeavesTheBodyTurnedIsMatchedAndMirroredAlongTheBody) {
  for (const bool lies : {false, true}) {
    for (const double turn : {kPi / 2, kPi, -kPi / 2}) {
      Scene scene = without_a_pose(with_paths(scattered_gaits()), lies);
      scene.clips[0].root_motion.path = {{}};
      for (SourceClip& clip : scene.clips) {
        for (RootKey& key : clip.root_motion.path) key.placement.heading -= turn;
      }
      EXPECT_LT(farthest_from_plain(scene, turn), 0.005) << lies << " " << turn;
      EXPECT_GT(matched_facing(scene).z, 0.95) << lies << " " << turn;
    }
  }
}

TEST(Facing, CapturesWhoseRestPoseIsNoPoseFaceAlongZWithTheirFeetFound) {
  for (const bool lies : {false, true}) {
    for (const Scene& scene : {without_a_pose(scattered_gaits(), lies),
                               under_an_armature(without_a_pose(scattered_gaits(), lies))}) {
      EXPECT_LT(farthest_from_plain(with_paths(scene)), 0.005) << lies;
      EXPECT_GT(matched_facing(with_paths(scene)).z, 0.95) << lies;
    }
  }
}

/// As an exporter saves it at the end of some other clip: in mid-stride, and far from the origin.
Scene resting_in_a_frame(Scene scene, double heading) {
  scene.joints[0].rest = yawed(heading, turned({0, 0, 3.3}, heading)) * scene.joints[0].rest;
  scene.joints[11].rest.rotation = Quatd::from_axis_angle({1, 0, 0}, 0.4);
  scene.joints[15].rest.rotation = Quatd::from_axis_angle({1, 0, 0}, -0.4);
  return scene;
}

TEST(Facing, ARestPoseThatIsAFrameOfAnotherClipChangesNoPath) {
  for (const double heading : {0.0, 0.4, -1.5, kPi}) {
    const Scene scene = under_an_armature(resting_in_a_frame(keyed_gaits(), heading));
    EXPECT_LT(farthest_from_plain(with_paths(scene)), 0.005) << heading;
    EXPECT_GT(matched_facing(with_paths(scene)).z, 0.95) << heading;
  }
}

TEST(Armature, OneThatIsHeldAwayFromTheOriginLeavesThePathToTheHips) {
  Scene scene = under_an_armature(keyed_gaits());
  for (SourceClip& clip : scene.clips) {
    clip.joints[kBodyJoints].translation = curve_of(std::vector{0.0}, std::vector{Vec3{3, 0, -2}});
  }
  const Archive archive = baked(with_paths(scene));
  EXPECT_THAT(Playback(archive.clips()[1]).advance(1).position, Near(Vec3d{0, 0, 1.1}, 1e-3));
}

/// The walk, turned to go another way, with the chest and the head turned back by `twist`.
Scene turned_walk(double heading, double twist) {
  Scene scene = keyed_gaits();
  scene.clips = {scene.clips[1]};
  move_clip(yawed(heading), scene.clips[0]);
  for (const int joint : {2, 4}) {
    scene.clips[0].joints[joint].rotation =
        curve_of(std::vector{0.0}, std::vector{cast<float>(yawed(-twist / 2).rotation)});
  }
  return scene;
}

TEST(Facing, AStrafeKeepsItsFacingAndItsWayButAWalkThatIsTurnedWholeGoesAhead) {
  const auto step_of = [](const Scene& scene) {
    const Archive archive = baked(with_paths(scene));
    EXPECT_NEAR(Playback(archive.clips()[0]).advance(1).heading, 0, 1e-4);
    return Playback(archive.clips()[0]).advance(1).position;
  };
  for (const double way : {kPi / 2, -kPi / 2, kPi / 4, -kPi / 4, 1.2}) {
    const Scene strafe = turned_walk(way, way);
    for (const Scene& scene :
         {strafe, under_an_armature(strafe), under_an_armature(resting_in_a_frame(strafe, -1.5))})
      EXPECT_THAT(step_of(scene), Near(turned({0, 0, 1.1}, way), 1e-3)) << way;
    EXPECT_THAT(step_of(turned_walk(way, 0)), Near(Vec3d{0, 0, 1.1}, 1e-3)) << way;
  }
}

TEST(Facing, AStraightLoopDoesNotVeerWithItsHipsButAnArcTurns) {
  constexpr double kTurn = 0.1;
  for (const bool is_arc : {false, true}) {
    Scene scene = turned_walk(0, 0);
    JointCurves& hips = scene.clips[0].joints[0];
    hips.rotation =
        curve_of(std::vector{0.0, 1.0}, std::vector{Quat{}, cast<float>(yawed(kTurn).rotation)});
    std::vector<double>& places = hips.translation->values;
    for (std::size_t i = 0; is_arc && i < places.size(); i += 3)
      places[i] = kTurn / 2 * places[i + 2] * places[i + 2] / 1.1;
    scene = with_paths(under_an_armature(scene));
    EXPECT_NEAR(scene.clips[0].root_motion.path.back().placement.heading, is_arc ? kTurn : 0, 1e-5);
  }
}

TEST(Facing, AnArmWhoseAxesAreRolledOnOneSideIsMirroredWithoutATwist) {
  Scene scene = keyed_gaits();
  // The right arm hangs along y, so half a turn about that changes no joint's place at rest.
  const Quatd roll = yawed(kPi).rotation;
  for (SourceClip& clip : scene.clips) {
    const auto change = [&](int joint, Quatd before) {
      std::vector<double>& values = clip.joints[joint].rotation->values;
      for (std::size_t i = 0; i < values.size(); i += 4) {
        const Quatd q =
            before * Quatd{values[i], values[i + 1], values[i + 2], values[i + 3]} * roll;
        std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, &values[i]);
      }
    };
    change(8, {});
    change(9, conjugate(roll));
    change(10, conjugate(roll));
  }
  EXPECT_LT(farthest_from_plain(with_paths(scene)), 0.005);
}

TEST(Facing, AHeadLooksAtItsTargetThoughTheRestPoseIsNoPose) {
  for (const bool lies : {false, true}) {
    const Archive archive = baked(without_a_pose(with_paths(keyed_gaits()), lies));
    Character character = character_on(archive, {.layers = {{.states = {{"a", {{"idle"}}}}}},
                                                 .look = GraphLook{{"neck", "head"}}});
    character.look_at(Vec3d{60, 1.6, 80});
    play_for(character, 2);
    EXPECT_THAT(character.matrices()[4].column(2), Near(Vec3{0.6F, 0, 0.8F}, 0.05)) << lies;
  }
}

}  // namespace
}  // namespace tarsus::test
