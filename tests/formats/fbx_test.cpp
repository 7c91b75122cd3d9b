#include "tarsus/formats/fbx.hpp"

#include "bake/scenes.hpp"
#include "fbx_samples.hpp"
#include "files.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Fbx = FbxBuilder;

Source fbx_source(const std::string& text, const std::string& path = "a.fbx") {
  Result<Source> source = read_fbx(bytes_of(text), path);
  EXPECT_EQ(message_of(source), "(no error)");
  return std::move(source).value_or(Source());
}

Mat4d shift_by(Vec3d centimetres) {
  return to_matrix(Transformd{.translation = centimetres / 100});
}

/// FBX's default order: about x first, then y, then z, of the parent's axes.
Mat4d turn_by(Vec3d degrees) {
  const auto about = [&](Vec3d axis) {
    return Quatd::from_axis_angle(axis, dot(degrees, axis) * kPi / 180);
  };
  return to_matrix(Transformd{.rotation = about({0, 0, 1}) * about({0, 1, 0}) * about({1, 0, 0})});
}

// The formula is that of Autodesk's FBX SDK manual, under "Computing transformation matrices".
TEST(Fbx, PivotsAndPreAndPostRotationsFoldIntoOneJoint) {
  const std::vector<Vec3d> places{{1, 2, 3}, {4, 6, 8}, {-3, 0, 9}};
  const std::vector<Vec3d> turns{{10, 20, 30}, {15, 10, 50}, {30, -5, 70}};
  const Vec3d pre{0, 40, 10};
  const Vec3d post{25, 0, -15};
  for (const double pivoted : {0.0, 1.0}) {
    const Vec3d offset = Vec3d{2, 0, 1} * pivoted;
    const Vec3d pivot = Vec3d{0, 30, 5} * pivoted;
    const Vec3d scaling_pivot = Vec3d{7, 0, 0} * pivoted;
    Fbx file;
    const int hip = file.node(
        "hip", 0,
        Fbx::whole("RotationActive", 1) + Fbx::vector("PreRotation", pre) +
            Fbx::vector("PostRotation", post) + Fbx::vector("RotationOffset", offset) +
            Fbx::vector("RotationPivot", pivot) + Fbx::vector("ScalingPivot", scaling_pivot) +
            Fbx::vector("Lcl Scaling", {2, 2, 2}) + Fbx::vector("Lcl Translation", places[2]) +
            Fbx::vector("Lcl Rotation", turns[2]));
    file.node("knee", hip, Fbx::vector("Lcl Translation", {0, -40, 0}));
    const int layer = file.take("kick");
    file.keys(layer, hip, "Lcl Translation", places);
    file.keys(layer, hip, "Lcl Rotation", turns);
    const Source source = fbx_source(file.text());
    ASSERT_EQ(source.scene.joints.size(), 2U);
    EXPECT_THAT(source.notes, testing::IsEmpty());

    for (std::size_t key = 0; key < 3; ++key) {
      const Mat4d knee =
          shift_by(places[key] + offset + pivot) * turn_by(pre) * turn_by(turns[key]) *
          *affine_inverse(turn_by(post)) * shift_by(scaling_pivot - pivot) *
          to_matrix(Transformd{.scale = {2, 2, 2}}) * shift_by(Vec3d{0, -40, 0} - scaling_pivot);
      EXPECT_THAT(matrix_of(source.scene, "knee", static_cast<double>(key) / 30),
                  NearMatrix(knee, 1e-5))
          << pivoted << " " << key;
      if (key < 2) continue;
      EXPECT_THAT(rest_matrices(source.scene)[1], NearMatrix(knee, 1e-5)) << pivoted;
    }
  }
}

TEST(Fbx, InchesWithZUpBecomeMetresWithYUp) {
  Fbx file;
  file.keys(file.take("rise"), file.node("hip", 0), "Lcl Translation", {{0, 0, 0}, {1, 2, 10}});
  const Source source = fbx_source(file.text(
      Fbx::whole("UpAxis", 2) + Fbx::whole("FrontAxis", 1) + Fbx::whole("FrontAxisSign", -1) +
      "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",2.54\n"));
  EXPECT_LT(length(position_of(source.scene, "hip", 1) - Vec3d{0.0254, 0.254, -0.0508}), 1e-6);
}

TEST(Fbx, ASkinnedMeshDeepInTheTreeIsWhereItWasBound) {
  Fbx file;
  const int bone = file.node("bone", 0, Fbx::vector("Lcl Translation", {0, 100, 0}));
  const int outer = file.node("outer", 0, Fbx::vector("Lcl Translation", {10, 0, 0}), "Null");
  const int inner = file.node(
      "inner", outer,
      Fbx::vector("Lcl Translation", {0, 20, 0}) + Fbx::vector("RotationPivot", {1, 1, 1}), "Null");
  const int mesh = file.node(
      "mesh", inner,
      Fbx::vector("Lcl Translation", {0, 0, 30}) + Fbx::vector("GeometricTranslation", {5, 0, 0}),
      "Mesh");
  const int geometry = file.object("Geometry", "", "Mesh",
                                   Fbx::array("Vertices", std::vector{0, 0, 0, 1, 0, 0, 0, 1, 0}) +
                                       Fbx::array("PolygonVertexIndex", std::vector{0, 1, -3}),
                                   mesh);
  const auto moved = [](int x, int y, int z) {
    return std::vector{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1};
  };
  file.connect(bone, file.object("Deformer", "", "Cluster",
                                 Fbx::array("Indexes", std::vector{0, 1, 2}) +
                                     Fbx::array("Weights", std::vector{1, 1, 1}) +
                                     Fbx::array("Transform", moved(10, -80, 30)) +
                                     Fbx::array("TransformLink", moved(0, 100, 0)),
                                 file.object("Deformer", "", "Skin", "", geometry)));
  const Scene scene = fbx_source(file.text()).scene;
  ASSERT_EQ(scene.skins.size(), 1U);
  const Mat4d skinning =
      rest_matrices(scene)[scene.skins[0].joints[0]] * scene.skins[0].inverse_binds[0];
  EXPECT_LT(length(transform_point(skinning, cast<double>(scene.meshes.at(0).positions[0])) -
                   Vec3d{0.15, 0.2, 0.3}),
            1e-6);
}

TEST(Fbx, ABlendShapeBecomesAMorphTargetAndItsPercentsATrack) {
  Fbx file;
  const int geometry = file.object("Geometry", "", "Mesh",
                                   Fbx::array("Vertices", std::vector{0, 0, 0, 1, 0, 0, 0, 1, 0}) +
                                       Fbx::array("PolygonVertexIndex", std::vector{0, 1, -3}),
                                   file.node("face", 0, "", "Mesh"));
  const int channel =
      file.object("Deformer", "smile", "BlendShapeChannel",
                  "DeformPercent: 0\n" + Fbx::array("FullWeights", std::vector{100}),
                  file.object("Deformer", "", "BlendShape", "", geometry));
  file.object("Geometry", "smile", "Shape",
              Fbx::array("Indexes", std::vector{1}) +
                  Fbx::array("Vertices", std::vector{0, 0, 50}) +
                  Fbx::array("Normals", std::vector{0, 0, 0}),
              channel);
  file.keys(file.take("grin"), channel, "DeformPercent", {{0, 0, 0}, {80, 0, 0}}, 30);
  const Scene scene = fbx_source(file.text()).scene;
  const SourceMorphTarget& target = scene.meshes.at(0).targets.at(0);
  EXPECT_EQ(target.name, "face.smile");
  EXPECT_THAT(target.positions, ElementsAre(Vec3{0, 0, 0.5}));
  EXPECT_EQ(scene.clips.at(0).tracks.at(0).name, target.name);
  EXPECT_NEAR(evaluate(scene.clips[0].tracks[0], 0.5), 0.4, 1e-6);
}

TEST(Fbx, AMixamoTakeIsNamedAfterItsFileAndTheStillOneIsDropped) {
  Fbx file;
  const int hips = file.node("mixamorig:Hips", 0);
  file.keys(file.take("Take 001"), hips, "Lcl Translation", {{0, 1, 0}, {0, 1, 0}});
  file.keys(file.take("mixamo.com"), hips, "Lcl Translation", {{0, 1, 0}, {0, 2, 0}});
  EXPECT_THAT(fbx_source(file.text(), "takes/Fast Run.fbx").scene.clips,
              ElementsAre(testing::Field(&SourceClip::name, "Fast Run")));
}

TEST(Fbx, SparseEulerTurnsOfAnySizeAreFollowedAtAnyTime) {
  for (const int flags : {Fbx::kLinear, Fbx::kCubic}) {
    const Vec3d end{500, -260, 1080};
    Fbx file;
    const int hip = file.node("hip", 0);
    file.node("toe", hip, Fbx::vector("Lcl Translation", {30, -200, 10}));
    file.keys(file.take("spin"), hip, "Lcl Rotation", {{}, end}, 30, flags);
    const Scene scene = fbx_source(file.text()).scene;
    for (double t = 0; t <= 1; t += 0.00037) {
      const double eased = flags == Fbx::kCubic ? t * t * (3 - 2 * t) : t;
      const Vec3d toe = (turn_by(end * eased) * shift_by({30, -200, 10})).column(3);
      ASSERT_LT(length(position_of(scene, "toe", t) - toe), 5e-5) << flags << " " << t;
    }
  }
}

TEST(Fbx, BakedKeysSlerpAcrossAFlipOfTheirEulerAngles) {
  Fbx file;
  const int hip = file.node("hip", 0);
  file.node("toe", hip, Fbx::vector("Lcl Translation", {100, 0, 0}));
  file.keys(file.take("turn"), hip, "Lcl Rotation", {{0, 0, 170}, {0, 0, -170}, {0, 0, -160}});
  EXPECT_LT(length(position_of(fbx_source(file.text()).scene, "toe", 0.5 / 30) - Vec3d{-1, 0, 0}),
            1e-6);
}

TEST(Fbx, ABakedCurveThatWasThinnedOutGetsItsFramesBack) {
  Fbx file;
  std::vector<Vec3d> turns(12);
  for (std::size_t i = 0; i < turns.size(); ++i)
    turns[i] = Vec3d{20, 5, -9} * static_cast<double>(i);
  file.keys(file.take("turn"), file.node("hip", 0), "Lcl Rotation", turns);
  // The last key comes three frames late.
  const Scene scene = fbx_source(replaced(file.text(), "16934924600", "21553540400")).scene;
  const Curve& rotation = scene.clips.at(0).joints[0].rotation.value();
  EXPECT_EQ(rotation.interpolation, Interpolation::kLinear);
  EXPECT_EQ(rotation.times->size(), 15U);
  EXPECT_THAT(matrix_of(scene, "hip", 0.4), NearMatrix(turn_by(Vec3d{20, 5, -9} * 10.5), 1e-6));
}

TEST(Fbx, AStepHoldsUntilItsNextKey) {
  Fbx file;
  file.keys(file.take("hop"), file.node("hip", 0), "Lcl Translation", {{}, {100, 0, 0}, {}}, 30,
            Fbx::kStep);
  const Scene scene = fbx_source(file.text()).scene;
  EXPECT_EQ(position_of(scene, "hip", 0.9999).x, 0);
  EXPECT_EQ(position_of(scene, "hip", 1).x, 1);
}

// Maya's segment scale compensation: the parent's scale moves the joint and leaves its axes alone.
TEST(Fbx, AJointMayIgnoreItsParentsScaleEvenAtZero) {
  for (const Vec3d end : {Vec3d{2, 2, 2}, Vec3d{1, 3, 2}, Vec3d{}}) {
    Fbx file;
    const int hip = file.node("hip", 0);
    const int knee =
        file.node("knee", hip,
                  Fbx::whole("InheritType", 2) + Fbx::vector("Lcl Translation", {0, 50, 0}) +
                      Fbx::vector("Lcl Rotation", {10, 20, 30}));
    file.node("toe", knee,
              Fbx::whole("InheritType", 2) + Fbx::vector("Lcl Translation", {0, 40, 0}));
    file.keys(file.take("grow"), hip, "Lcl Scaling", {{1, 1, 1}, end}, 30);
    const Scene scene = fbx_source(file.text()).scene;
    for (double t = 0; t <= 1; t += 1.0 / 64) {
      const Mat4d toe = shift_by({0, 50 * std::lerp(1, end.y, t), 0}) * turn_by({10, 20, 30}) *
                        shift_by({0, 40, 0});
      ASSERT_LT(length(position_of(scene, "toe", t) - toe.column(3)), 5e-5) << end.y << " " << t;
    }
  }
}

TEST(Fbx, InBetweenShapesShareTheirChannelsWeight) {
  Fbx file;
  const int channel = file.blend_shapes(file.triangle(file.node("face", 0, "", "Mesh")), "smile",
                                        {{50, 10}, {100, 70}});
  file.keys(file.take("grin"), channel, "DeformPercent", {{}, {100, 0, 0}}, 30);
  const std::vector<SourceTrack> tracks = fbx_source(file.text()).scene.clips.at(0).tracks;
  ASSERT_THAT(tracks, ElementsAre(testing::Field(&SourceTrack::name, "face.smile@50"),
                                  testing::Field(&SourceTrack::name, "face.smile")));
  for (const auto& [time, half, whole] :
       {std::array{0.25, 0.5, 0.0}, {0.5, 1, 0}, {0.9, 0.2, 0.8}}) {
    EXPECT_NEAR(evaluate(tracks[0], time), half, 1e-4) << time;
    EXPECT_NEAR(evaluate(tracks[1], time), whole, 1e-4) << time;
  }
}

TEST(Fbx, ASkinIsMarkedWithItsMethodAndUnweightedVerticesStayWithTheirNode) {
  for (const auto& [type, skinning] : {std::pair("Linear", Skinning::kLinear),
                                       {"DualQuaternion", Skinning::kDualQuaternion},
                                       {"Blend", Skinning::kBlended}}) {
    Fbx file;
    file.skin(file.triangle(file.node("arm", 0, "", "Mesh")),
              {file.node("a", 0), file.node("b", 0)}, type);
    const Scene scene = fbx_source(file.text()).scene;
    const SourceMesh& mesh = scene.meshes.at(0);
    EXPECT_EQ(mesh.skinning(), skinning) << type;
    EXPECT_EQ(scene.joints[scene.skins[0].joints[mesh.joints[0]]].name, "arm");
  }
}

TEST(Fbx, AnyLineEndsWillDo) {
  Fbx file;
  file.node("hip", 0);
  for (const char* end : {"\r", "\r\n"})
    EXPECT_EQ(fbx_source(replaced(file.text(), "\n", end)).scene.joints.size(), 1U);
}

TEST(Fbx, KeysOutOfOrderANaNOrACutIsAnError) {
  Fbx file;
  file.keys(file.take("rise"), file.node("hip", 0), "Lcl Translation", {{0, 0, 0}, {1, 2, 7}});
  const auto refusal = [&](std::string_view from, std::string_view to) {
    return message_of(read_fbx(bytes_of(replaced(file.text(), from, to)), "a.fbx"));
  };
  EXPECT_THAT(refusal("0,1539538600", "1539538600,0"), HasSubstr("not in ascending order"));
  EXPECT_THAT(refusal("7.000000", "nan"), HasSubstr("take 'rise': node 'hip': a key is NaN"));
  EXPECT_THAT(message_of(read_fbx(bytes_of("; FBX\nObjects: {"), "cut.fbx")),
              HasSubstr("cut.fbx: the file is cut short at line 2"));
}

TEST(Fbx, ACurveThatWouldTakeHoursToFollowIsRefused) {
  Fbx file;
  file.keys(file.take("spin"), file.node("hip", 0), "Lcl Rotation", {{}, {1e11, 3e11, 0}}, 3000000);
  EXPECT_EQ(read_fbx(bytes_of(file.text()), "a.fbx").error().code(), ErrorCode::kLimit);
}

}  // namespace
}  // namespace tarsus::test
