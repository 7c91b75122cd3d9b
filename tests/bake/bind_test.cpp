#include "tarsus/bake/bind.hpp"

#include "core/random.hpp"
#include "scenes.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Joints with these names and parents, at random rest poses of even scale.
Scene rig_of(const std::vector<std::pair<std::string, int>>& joints, std::uint64_t seed) {
  Random random(seed);
  Scene scene;
  for (const auto& [name, parent] : joints) {
    const Vec3d scale = Vec3d{1, 1, 1} * random.between(0.5, 2);
    scene.joints.push_back({name, parent, {random.vector(), random.rotation(), scale}});
  }
  return scene;
}

/// The same, with a clip of one second in which the listed joints move on cubic curves.
Scene take_of(const std::vector<std::pair<std::string, int>>& joints,
              const std::vector<int>& moving) {
  Scene scene = rig_of(joints, 2);
  Random random(3);
  const auto random_curve = [&](std::size_t width) {
    std::vector<double> values(9 * width);
    for (double& value : values) value = random.between(0.2, 1);
    return curve({0, 0.5, 1}, values, Interpolation::kCubic);
  };
  scene.clips = {
      {.name = "take", .duration = 1, .joints = std::vector<JointCurves>(joints.size())}};
  for (const int joint : moving) scene.clips[0].joints[joint] = {random_curve(3), random_curve(4)};
  return scene;
}

struct Bound {
  Scene scene;
  Binding binding;
};

Bound bind(const Scene& rig, const Scene& source) {
  Bound bound{rig, bind_clips(rig, source).value()};
  bound.scene.clips = bound.binding.clips;
  EXPECT_EQ(message_of(validate(bound.scene)), "(no error)");
  return bound;
}

void expect_same_place(const Bound& bound, const std::string& joint, const Scene& source,
                       const std::string& source_joint, double step = 0.0137) {
  for (double time = 0; time <= 1; time += step) {
    ASSERT_THAT(matrix_of(bound.scene, joint, time),
                NearMatrix(matrix_of(source, source_joint, time), 1e-12))
        << joint << " at " << time;
  }
}

TEST(Bind, AClipKeepsItsOwnBonesAcrossNamespacesAndOrders) {
  const Scene rig = rig_of({{"hero:hip", -1}, {"hero:knee", 0}, {"hero:foot", 1}}, 1);
  const Scene source = take_of({{"a|b:foot", 2}, {"hip", -1}, {"mixamorig:knee", 1}}, {2});
  const Bound bound = bind(rig, source);
  expect_same_place(bound, "hero:hip", source, "hip");
  expect_same_place(bound, "hero:foot", source, "a|b:foot");
  EXPECT_THAT(bound.binding.missing, IsEmpty());
  EXPECT_THAT(bound.binding.extra, IsEmpty());
}

TEST(Bind, AJointAtTheRigsRestNeedsNoCurve) {
  const Scene source = take_of({{"hip", -1}, {"knee", 0}}, {0});
  const JointCurves knee = bind(source, source).scene.clips[0].joints[1];
  EXPECT_FALSE(knee.translation || knee.rotation || knee.scale);
}

TEST(Bind, JointsThatOnlyOneSideHasMoveNoSharedJoint) {
  const Scene rig =
      rig_of({{"Armature", -1}, {"hip", 0}, {"twist", 1}, {"knee", 2}, {"toe", 3}}, 1);
  Scene source =
      take_of({{"Scene", -1}, {"Figure", 0}, {"hip", 1}, {"knee", 2}, {"tail", 2}}, {2, 3, 4});
  source.clips[0].joints[1].translation = curve({0, 1}, {1, 2, 3, 1, 2, 3});
  source.clips[0].joints[3].scale = curve({0, 1}, {1, 2, 3, 3, 2, 1});

  const Bound bound = bind(rig, source);
  expect_same_place(bound, "hip", source, "hip");
  expect_same_place(bound, "knee", source, "knee");
  EXPECT_THAT(matrix_of(bound.scene, "Armature", 0.3), NearMatrix(rest_matrices(rig)[0], 1e-14));
  EXPECT_THAT(bound.binding.missing, ElementsAre("Armature", "twist", "toe"));
  EXPECT_THAT(bound.binding.extra, ElementsAre("Scene", "Figure", "tail"));
  EXPECT_THAT(bound.binding.notes, IsEmpty());
}

TEST(Bind, RootMotionOnAnExtraJointIsKeptAtEveryFrame) {
  const Scene rig = rig_of({{"Armature", -1}, {"hip", 0}, {"knee", 1}}, 1);
  const Scene source = take_of({{"root", -1}, {"hip", 0}, {"knee", 1}}, {0, 1, 2});
  const Bound bound = bind(rig, source);
  expect_same_place(bound, "knee", source, "knee", 1.0 / 24);
  EXPECT_THAT(bound.binding.notes, ElementsAre(HasSubstr("at each frame, to 'hip'")));
}

TEST(Bind, AnExtraJointsStepsStaySteps) {
  Scene source = take_of({{"root", -1}, {"hip", 0}}, {});
  source.clips[0].joints[0].translation = curve({0, 0.5}, {0, 0, 0, 4, 0, 0}, Interpolation::kStep);
  expect_same_place(bind(rig_of({{"hip", -1}}, 1), source), "hip", source, "hip");
}

TEST(Bind, AMissingJointThatWouldDistortIsHeldAtUnitScale) {
  Scene rig = rig_of({{"squash", -1}, {"hip", 0}}, 1);
  rig.joints[0].rest.scale = {1, 0, 2};
  const Scene source = take_of({{"hip", -1}}, {0});
  const Bound bound = bind(rig, source);
  expect_same_place(bound, "hip", source, "hip");
  EXPECT_THAT(bound.binding.notes, ElementsAre(HasSubstr("'squash' is held")));
}

TEST(Bind, ShearThatCannotBeKeptIsRefused) {
  Scene source = take_of({{"squash", -1}, {"hip", 0}}, {1});
  source.joints[0].rest.scale = {1, 3, 2};
  EXPECT_THAT(message_of(bind_clips(rig_of({{"hip", -1}}, 1), source)),
              testing::AllOf(HasSubstr("shear 'hip'"), HasSubstr("Give this file as `rig`")));
}

/// A chain of five joints along y, each `bone` of its parent's units long, that carries a mesh.
Scene column(double root_scale, double bone) {
  Scene scene{.joints = {{"Armature", -1, {.scale = Vec3d{1, 1, 1} * root_scale}}},
              .skins = {{"body"}},
              .meshes = {{.skin = 0}}};
  for (int joint = 1; joint <= 5; ++joint) {
    scene.joints.push_back({"bone" + std::to_string(joint), joint - 1, {{0, bone, 0}}});
    scene.skins[0].joints.push_back(joint);
    scene.skins[0].inverse_binds.emplace_back();
  }
  return scene;
}

Scene stepping(Scene scene, double stride) {
  scene.meshes.clear();
  scene.clips = {{.name = "step", .duration = 1, .joints = std::vector<JointCurves>(6)}};
  scene.clips[0].joints[1].translation = curve({0, 1}, {0, stride, 0, stride, stride, 0});
  return scene;
}

// As a Mixamo FBX, in metres, meets the GLB that has centimetres below a root of scale 0.01.
TEST(Bind, AClipInAnotherUnitMovesTheMeshAtItsOwnSize) {
  Scene rig = column(0.01, 30);
  for (const double bone : {0.3, 30.0, 0.003}) {
    rig.clips = bind_clips(rig, stepping(column(1, bone), bone)).value().clips;
    EXPECT_THAT(matrix_of(rig, "bone5", 1),
                NearMatrix(to_matrix(Transformd{{0.3, 1.5, 0}, {}, {0.01, 0.01, 0.01}}), 1e-12))
        << bone;
  }
}

TEST(Bind, JointsWithOtherAxesWouldTwistTheMeshAndAreRefused) {
  Scene source = stepping(column(1, 0.3), 0.3);
  for (std::size_t joint = 2; joint <= 5; ++joint)
    source.joints[joint].rest.translation = rotate(turn_about_z(20), Vec3d{0, 0.3, 0});
  EXPECT_THAT(message_of(bind_clips(column(1, 0.3), source)), HasSubstr("other axes"));
}

TEST(Bind, ATrackFindsItsMorphTargetAcrossDeformersAndNamespaces) {
  Scene rig = column(1, 0.3);
  rig.meshes[0].targets = {{"brow.shape3.angry"}, {"eye.a.shut"}, {"eye.b.shut"}};
  Scene source = stepping(column(1, 0.3), 0.3);
  source.clips[0].tracks = {{"ns:brow.shape4.angry", curve({0}, {1})},
                            {"eye.c.shut", curve({0}, {1})}};
  const std::vector<SourceTrack> tracks = bind_clips(rig, source).value().clips[0].tracks;
  EXPECT_EQ(tracks[0].name, "brow.shape3.angry");
  EXPECT_EQ(tracks[1].name, "eye.c.shut");
}

TEST(Bind, RepeatedNamesAreToldApartByWhatTheyHangFrom) {
  const Scene rig = rig_of({{"hip", -1}, {"left", 0}, {"right", 0}, {"a:tip", 1}, {"b:tip", 2}}, 1);
  const Scene source =
      take_of({{"hip", -1}, {"right", 0}, {"c:tip", 1}, {"left", 0}, {"d:tip", 3}}, {2, 4});
  const Bound bound = bind(rig, source);
  expect_same_place(bound, "a:tip", source, "d:tip");
  expect_same_place(bound, "b:tip", source, "c:tip");
  EXPECT_THAT(bound.binding.notes, IsEmpty());
}

TEST(Bind, NamespacesTellTwoCharactersApart) {
  const Scene rig = rig_of({{"a:hip", -1}, {"b:hip", -1}}, 1);
  const Scene source = take_of({{"b:hip", -1}, {"a:hip", -1}}, {0, 1});
  expect_same_place(bind(rig, source), "a:hip", source, "a:hip");
}

TEST(Bind, TwinsArePairedInOrderAndReported) {
  const std::vector<std::pair<std::string, int>> joints = {{"hip", -1}, {"leg", 0}, {"leg", 0}};
  const Scene source = take_of(joints, {1, 2});
  const Bound bound = bind(rig_of(joints, 1), source);
  expect_same_place(bound, "leg", source, "leg");
  EXPECT_THAT(bound.binding.notes, ElementsAre(HasSubstr("paired in order")));
}

TEST(Bind, AConflictingHierarchyIsRefused) {
  const Scene rig = rig_of({{"hip", -1}, {"knee", 0}, {"foot", 1}}, 1);
  EXPECT_THAT(message_of(bind_clips(rig, take_of({{"hip", -1}, {"knee", 0}, {"foot", 0}}, {}))),
              HasSubstr("'foot' hangs from 'hip' here, but from 'knee' in the rig"));
}

TEST(Bind, AFileWithNoJointInCommonIsRefusedUnlessItIsOnlyTracks) {
  const Scene rig = rig_of({{"hip", -1}}, 1);
  Scene source = take_of({{"face", -1}}, {0});
  source.clips[0].tracks = {{"smile", curve({0, 1}, {0, 1})}};
  EXPECT_THAT(message_of(bind_clips(rig, source)), HasSubstr("no joint has the name"));

  source.clips[0].joints[0] = {};
  const Bound bound = bind(rig, source);
  EXPECT_THAT(matrix_of(bound.scene, "hip", 0.3), NearMatrix(rest_matrices(rig)[0], 1e-14));
  EXPECT_EQ(evaluate(bound.scene.clips[0].tracks.at(0), 0.25), 0.25);
  EXPECT_THAT(bound.binding.extra, ElementsAre("face"));
}

TEST(Bind, AClipKeepsTheFramesThatAnExtraJointGaveIt) {
  Scene source = take_of({{"hip", -1}, {"tail", 0}}, {0});
  source.clips[0].joints[1].translation = curve({0, 1.0 / 60}, {0, 0, 0, 1, 0, 0});
  const Bound bound = bind(rig_of({{"hip", -1}}, 1), source);
  EXPECT_EQ(frames_of(bound.scene.clips[0]).value().times.size(), 61U);
}

}  // namespace
}  // namespace tarsus::test
