// The error bound on awkward rigs and motion.

#include <cmath>

#include "anim/bodies.hpp"
#include "compress/efforts.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::test {
namespace {

TARSUS_SUITE_AT_EACH_EFFORT(Bound);

TEST_P(Bound, HoldsFromFiveMicrometresToTenCentimetresAndCoarserIsSmaller) {
  const Scene scene = figure(20, 90);
  std::size_t last_size = SIZE_MAX;
  for (const double error : {5e-6, 1e-4, 1e-3, 1e-2, 1e-1}) {
    const std::size_t size = checked(scene, {.error = error}).clip().size_bytes();
    EXPECT_LT(size, last_size) << error;
    last_size = size;
  }
}

TEST_P(Bound, HoldsForEveryKindOfClipOnRigsOfManySizes) {
  for (const int joints : {1, 2, 7, 8, 9, 17, 65}) {
    SCOPED_TRACE(joints);
    checked(medley(joints, 20 + joints % 9, joints), {.error = joints % 2 == 0 ? 1e-3 : 1e-4});
  }
}

TEST_P(Bound, HoldsForClipsOfEveryShortLength) {
  for (std::size_t frames = 1; frames <= 70; ++frames) {
    SCOPED_TRACE(frames);
    EXPECT_EQ(checked(figure(3, frames, frames)).clip().frame_count(), frames);
  }
}

TEST_P(Bound, HoldsWithChildrenBeforeParents) {
  Scene scene = rig({1, 2, 3, 4, 5, 6, 7, 8, 9, -1}, random);
  add_sway(scene, "sway", evenly(40), random);
  const Judge judge = checked(scene);
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    EXPECT_EQ(judge.archive().skeleton().joints()[i].name, scene.joints[i].name);
    EXPECT_EQ(judge.archive().skeleton().joints()[i].parent, scene.joints[i].parent);
  }
}

TEST_P(Bound, HoldsWithSeveralRoots) {
  Parents parents = chain(30);
  for (const int root : {1, 2, 9, 17, 29}) parents[root] = -1;
  Scene scene = rig(shuffled(parents, random), random);
  add_sway(scene, "sway", evenly(40), random);
  checked(scene);
}

TEST_P(Bound, HoldsUnderUnevenNegativeAndZeroScaleAtRest) {
  for (const Vec3d scale : {Vec3d{0.3, 1, 4}, Vec3d{-1, 1, 1}, Vec3d{-2, -2, -2}, Vec3d{1, 0, 1},
                            Vec3d{0, 0, 0}, Vec3d{1e-3, 1, 1}}) {
    for (const int joint : {0, 2, 5}) {
      SCOPED_TRACE(testing::Message() << scale.x << ' ' << scale.y << " on joint " << joint);
      Scene scene = rig(chain(6), random);
      scene.joints[joint].rest.scale = scale;
      add_sway(scene, "sway", evenly(30), random);
      checked(scene);
    }
  }
}

TEST_P(Bound, HoldsWhileScaleMovesThroughZero) {
  Scene scene = figure(12, 61);
  std::vector<JointCurves>& joints = scene.clips[0].joints;
  joints[1].scale = vectors(at({0, 1, 2}), [](double t) { return Vec3d{1 - t, 1 + t, 1}; });
  joints[2].scale = vectors(at({0, 0.5, 1.5, 2}),
                            [](double t) { return t == 0 || t == 2 ? Vec3d{1, 1, 1} : Vec3d{}; });
  joints[5].scale = vectors(evenly(61), wave(random, 3, 1));
  checked(scene);
}

TEST_P(Bound, HoldsWhenAJointHiddenAtRestGrows) {
  Scene scene = figure(8, 31);
  scene.joints[1].rest.scale = {};
  scene.clips[0].joints[1].scale = vectors(at({0, 1}), [](double t) { return Vec3d{t, t, t} * 5; });
  checked(scene);
}

TEST_P(Bound, APropHiddenByATinyScaleDoesNotLoosenTheDefault) {
  Scene scene = figure(8, 31);
  scene.joints[7].rest.scale = {1e-5, 1e-5, 1e-5};
  scene.clips[0].joints[7].scale =
      vectors(at({0, 0.5, 1}), [](double t) { return Vec3d{1, 1, 1} * (t == 0.5 ? 1 : 1e-5); });
  EXPECT_EQ(checked(scene).compressed().clips[0].error_bound, 1e-4);
}

TEST_P(Bound, JudgesARigUnderAScaledParentLikeAnyOther) {
  Scene scene = rig(chain(9), random);
  add_sway(scene, "sway", evenly(90), random);
  const double plain = static_cast<double>(checked(scene).clip().size_bytes());
  for (const double scale : {100.0, 0.01}) {
    Scene scaled = scene;
    scaled.joints[0].rest.scale = {scale, scale, scale};
    for (SourceJoint& joint : scaled.joints) joint.rest.translation /= scale;
    EXPECT_NEAR(static_cast<double>(checked(scaled).clip().size_bytes()), plain, plain / 20);
  }
}

TEST_P(Bound, HoldsAtTheReachOfAJointOrAtTheShellAskedFor) {
  Scene scene = figure(6, 60);
  const std::size_t plain = checked(scene).clip().size_bytes();
  for (SourceJoint& joint : scene.joints) joint.reach = 3;
  EXPECT_GT(checked(scene).clip().size_bytes(), plain);
  EXPECT_EQ(checked(scene, {.shell = 0.03}).clip().size_bytes(), plain);
  checked(scene, {.shell = 1e-4});
  checked(scene, {.shell = 20});
}

TEST_P(Bound, HoldsForRotationsOfEitherSignAndAnyLength) {
  Scene scene = figure(8, 50);
  for (SourceJoint& joint : scene.joints) joint.rest.rotation = joint.rest.rotation * -1.01;
  const double plain = static_cast<double>(checked(scene).clip().size_bytes());
  for (JointCurves& joint : scene.clips[0].joints) {
    std::vector<double>& values = joint.rotation->values;
    for (std::size_t key = 0; key < values.size(); key += 4) {
      const double factor = random.between(0.5, 2) * (key % 12 == 0 ? -1 : 1);
      for (std::size_t i = key; i < key + 4; ++i) values[i] *= factor;
    }
  }
  EXPECT_NEAR(static_cast<double>(checked(scene).clip().size_bytes()), plain, plain / 20);
}

TEST_P(Bound, HoldsForCubicSources) {
  Scene scene = rig(chain(5), random);
  SourceClip& clip = add_clip(scene, "cubic", 2);
  const Times times = at({0, 0.5, 0.75, 2});
  // Each key is an in-tangent, a value and an out-tangent.
  const Times parts = evenly(12);
  const auto cubic = [&](Curve curve) {
    return Curve{Interpolation::kCubic, times, std::move(curve.values)};
  };
  for (JointCurves& joint : clip.joints) {
    joint.rotation = cubic(turns(parts, [&](double) { return turn(random.vector()); }));
    joint.translation = cubic(vectors(parts, [&](double) { return random.vector(-0.3, 0.3); }));
    joint.scale = cubic(vectors(parts, [&](double) { return random.vector(0.8, 1.2); }));
  }
  clip.tracks = {{"weight", cubic(numbers(parts, [&](double) { return random.between(-1, 1); }))}};
  checked(scene);
  checked(scene, {.rate = 120});
}

TEST_P(Bound, HoldsAtEveryKeyWhenEachCurveHasItsOwnTimes) {
  Scene scene = rig(chain(6), random);
  SourceClip& clip = add_clip(scene, "uneven", 3.01);
  for (JointCurves& joint : clip.joints) {
    const auto angles = wave(random, 1, 2);
    joint.rotation = turns(unevenly(20, random), [&](double t) { return turn(angles(t)); });
  }
  clip.joints[0].translation = vectors(at({0.4, 0.40003, 0.41, 2.9}), wave(random, 1, 0.1));
  const Judge judge = checked(scene);
  for (const JointCurves& joint : clip.joints) {
    for (const double time : *joint.rotation->times) {
      EXPECT_LE(judge.errors_at(time).metres(), 1e-4) << time;
    }
  }
}

TEST_P(Bound, HoldsOnTheGridOfAnyRate) {
  const Scene scene = figure(6, 61);
  for (const double rate : {0.1, 7.0, 29.97, 240.0}) {
    const Judge judge = checked(scene, {.rate = rate});
    EXPECT_EQ(judge.clip().frame_count(), std::ceil(2 * rate) + 1) << rate;
  }
}

Scene travelling(double metres) {
  Scene scene = figure(8, 601);
  scene.clips[0].joints[0].translation = vectors(evenly(601), [&](double t) {
    return Vec3d{metres * t / 20, 1 + 0.05 * std::sin(9 * t), 3 * std::sin(t)};
  });
  return scene;
}

TEST_P(Bound, HoldsOverTwoHundredMetresOfTravelWhichCostsLittle) {
  const std::size_t in_place = checked(travelling(0)).clip().size_bytes();
  EXPECT_LT(checked(travelling(200)).clip().size_bytes(), in_place * 3 / 2);
}

// So far out, the rounding of the model-space matrices alone nears 0.1 mm.
TEST_P(Bound, HoldsOverHalfAKilometreAtTheErrorThatTheRefusalNames) {
  const Scene scene = travelling(500);
  const Result<Compressed> tried = compress(scene, {.error = 1e-4, .effort = GetParam()});
  const double error = tried ? 1e-4 : error_named_by(tried.error());
  EXPECT_LE(error, 2e-4);
  checked(scene, {.error = error});
}

TEST_P(Bound, IsLoosenedOnlyInTheClipThatFloatsCannotHoldAndOnlyIfNoneIsGiven) {
  Scene scene = travelling(3000);
  add_sway(scene, "near", evenly(30), random);
  const std::vector<ClipReport> clips = checked(scene).compressed().clips;
  EXPECT_TRUE(clips[0].is_loosened);
  // Floats near 3 km are 0.24 mm apart.
  EXPECT_THAT(clips[0].error_bound, testing::AllOf(testing::Gt(2.4e-4), testing::Le(1.5e-3)));
  EXPECT_FALSE(clips[1].is_loosened);
  EXPECT_EQ(clips[1].error_bound, 1e-4);
  const Result<Compressed> refused = compress(scene, {.error = 1e-4, .effort = GetParam()});
  ASSERT_FALSE(refused);
  EXPECT_EQ(error_named_by(refused.error()), clips[0].error_bound);
}

TEST_P(Bound, IsLoosenedForATrackThatFloatsCannotHold) {
  Scene scene = figure(2, 20);
  scene.clips[0].tracks = {{"odometer", numbers(evenly(20), [](double t) { return 1e7 + t; })}};
  // Floats of this size are 1 apart.
  EXPECT_THAT(checked(scene).compressed().clips[0].track_error_bound,
              testing::AllOf(testing::Ge(0.5), testing::Le(2)));
}

/// A blade of five metres that hangs on the last joint.
SourceMesh blade_on(const Scene& scene) {
  return {.joint = static_cast<int>(scene.joints.size()) - 1,
          .positions = {{0, 0, 0}, {3, 4, 0}, {0, -0.1F, 5}},
          .indices = {0, 1, 2}};
}

TEST_P(Bound, HoldsAtTheTipOfARigidMesh) {
  Scene scene = figure(6, 60);
  scene.meshes = {blade_on(scene)};
  const Judge judge = checked(scene);
  for (double time = 0; time < 2; time += 0.0031) ASSERT_LE(judge.vertex_error_at(time), 1e-4);
  // The test can fail: a ball of 3 cm does not hold the tip.
  EXPECT_GT(Judge(scene, {.shell = 0.03}).vertex_error_at(0.77), 1e-4);
}

TEST_P(Bound, HoldsWhereMorphsCarryAVertexFarAndTheirWeightsRound) {
  for (const bool hangs : {true, false}) {
    Scene scene = figure(4, 60);
    SourceMesh mesh{
        .joint = hangs ? 3 : -1, .positions = std::vector<Vec3>(3), .indices = {0, 1, 2}};
    for (int i = 0; i < 6; ++i) {
      const std::string name = "shape" + std::to_string(i);
      mesh.targets.push_back({.name = name, .vertices = {1}, .positions = {{0.1F, 0.5F, 0}}});
      scene.clips[0].tracks.push_back(
          {name, numbers(evenly(60), [&](double t) { return 2 * std::sin((3 + i) * t); })});
    }
    scene.meshes = {mesh};
    const Judge judge = checked(scene);
    for (double time = 0; time < 2; time += 0.0031) ASSERT_LE(judge.vertex_error_at(time), 1e-4);
  }
}

TEST_P(Bound, HoldsForSkinnedAndMorphedMeshesAndAnAdditiveClip) { checked(dressed_figure()); }

TEST_P(Bound, HoldsOnTopOfAnAdditiveBaseInFastMotion) {
  Scene scene = rig(tree(12, random), random);
  SourceClip& clip = add_sway(scene, "flail", evenly(40), random, {.radians = 1.5, .period = 0.6});
  clip.additive_base = exact_pose(scene, clip, 0.4);
  checked(scene);
}

TEST_P(Bound, HoldsAtEveryOneOfManyTimesInFastMotion) {
  Scene scene = rig(chain(10), random, 0.3);
  add_sway(scene, "whip", evenly(30), random, {.radians = 1, .period = 0.7});
  const Judge judge = checked(scene);
  double worst = 0;
  for (double time = 0; time < 1; time += 2e-4)
    worst = std::max(worst, judge.errors_at(time).metres());
  // The report is a bound, and not a loose one.
  EXPECT_THAT(worst / judge.compressed().clips[0].max_error,
              testing::AllOf(testing::Le(1), testing::Ge(0.85)));
}

TEST_P(Bound, HoldsAcrossATeleportWhichCostsLittle) {
  Scene scene = figure(8, 300);
  const std::size_t plain = checked(scene).clip().size_bytes();
  std::vector<double>& values = scene.clips[0].joints[0].translation->values;
  for (std::size_t frame = 141; frame < 300; ++frame) values[3 * frame] += 100;
  EXPECT_LT(checked(scene).clip().size_bytes(), plain * 3 / 2);
}

TEST_P(Bound, HoldsForWhiteNoiseWhoseRowsStillShrink) {
  Scene scene = rig(tree(10, random), random);
  const Times times = evenly(70);
  for (JointCurves& joint : add_clip(scene, "noise", times->back()).joints) {
    joint.rotation = turns(times, [&](double) { return random.rotation(); });
    joint.translation = vectors(times, [&](double) { return random.vector(); });
    joint.scale = vectors(times, [&](double) { return random.vector(0.5, 1.5); });
  }
  const Judge judge = checked(scene);
  // Most gaps have a rotation of nearly a half turn, and so get another row.
  EXPECT_LT(judge.clip().size_bytes(), judge.compressed().clips[0].rows * 10 * 40);
}

TEST_P(Bound, HoldsWhenEveryJointCreepsByLessThanTheError) {
  Scene scene = rig(chain(40), random);
  SourceClip& clip = add_clip(scene, "creep", 1);
  for (std::size_t i = 0; i < 40; ++i) {
    // Any one of these could be dropped, but together they make 2 mm.
    scene.joints[i].rest = {.translation = {0.02, 0, 0}};
    clip.joints[i].translation =
        vectors(at({0, 1}), [](double t) { return Vec3d{0.02 + 5e-5 * t, 0, 0}; });
  }
  checked(scene);
}

TEST_P(Bound, HoldsForTracksOfAnySizeAtTheirOwnError) {
  Scene scene = figure(2, 100);
  for (const double size : {0.0, 1e-6, 1.0, -40.0, 1000.0}) {
    const auto value = [&](double t) { return size * (2 + std::sin(5 * t)); };
    scene.clips[0].tracks.push_back({std::to_string(size), numbers(evenly(100), value)});
  }
  for (const double error : {1e-3, 0.5}) checked(scene, {.track_error = error});
  scene.clips[0].tracks.resize(3);
  checked(scene, {.track_error = 1e-6});
}

}  // namespace
}  // namespace tarsus::test
