#include "tarsus/formats/fbx.hpp"

#include <csignal>

#include "bake/scenes.hpp"
#include "fbx_samples.hpp"
#include "files.hpp"
#include "formats/isolated.hpp"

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

TEST(Fbx, WhatAssimpMisreadsGetsAWarningAndWhatItReadsRightGetsNone) {
  const auto notes = [](int step, int flags, double scale, int inherit, Vec3d turn = {}) {
    Fbx file;
    const int hip = file.node("hip", 0, Fbx::vector("Lcl Scaling", {scale, scale, scale}));
    file.node("knee", hip, Fbx::whole("InheritType", inherit));
    const int layer = file.take("slide");
    file.keys(layer, hip, "Lcl Translation", {{0, 0, 0}, {50, 0, 0}}, step, flags);
    file.keys(layer, hip, "Lcl Rotation", {{}, turn}, step);
    return fbx_source(file.text()).notes;
  };
  EXPECT_THAT(notes(10, Fbx::kCubic, 1, 1),
              ElementsAre(HasSubstr("a.fbx: warning: 1 curve is eased")));
  EXPECT_THAT(notes(1, Fbx::kLinear, 2, 2), ElementsAre(HasSubstr("scale compensation: 'knee'")));
  EXPECT_THAT(notes(10, Fbx::kLinear, 1, 1, {40, 50, 0}),
              ElementsAre(HasSubstr("Euler angles: 'hip'")));
  EXPECT_THAT(notes(1, Fbx::kCubic, 1, 2), ElementsAre());
  EXPECT_THAT(notes(10, Fbx::kLinear, 2, 1, {40, 0, 0}), ElementsAre());
}

TEST(Fbx, ACurveThatAssimpWouldSkipOrANaNIsAnError) {
  Fbx file;
  file.keys(file.take("rise"), file.node("hip", 0), "Lcl Translation", {{0, 0, 0}, {1, 2, 7}});
  const auto refusal = [&](std::string_view from, std::string_view to) {
    return message_of(read_fbx(bytes_of(replaced(file.text(), from, to)), "a.fbx"));
  };
  EXPECT_THAT(refusal("0,1539538600", "1539538600,0"), HasSubstr("not in ascending order"));
  EXPECT_THAT(refusal("7.000000", "nan"), HasSubstr("AnimationCurve 2: key 1 is NaN"));
}

constexpr std::string_view kSlideDae = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_lights><light id="l"><technique_common><point><color> 1 1 1 </color></point></technique_common></light></library_lights>
<library_animations><animation id="a">
<source id="in"><float_array id="t" count="2">0 2</float_array><technique_common><accessor source="#t" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
<source id="out"><float_array id="v" count="2">100 300</float_array><technique_common><accessor source="#v" count="2"><param name="Z" type="float"/></accessor></technique_common></source>
<sampler id="s"><input semantic="INPUT" source="#in"/><input semantic="OUTPUT" source="#out"/></sampler>
<channel source="#s" target="id-hip/place.Z"/></animation></library_animations>
<library_visual_scenes><visual_scene id="scene">
<node id="id-hip" name="hip" type="JOINT"><translate sid="place">0 0 100</translate><rotate sid="turn">0 0 1 90</rotate>
<node id="id-toe" name="toe" type="JOINT"><translate sid="place">50 0 0</translate></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>)";

TEST(Collada, ItsUnitAndUpAxisAreAppliedToARigWithoutAMesh) {
  ASSERT_TRUE(is_collada(bytes_of(kSlideDae)));
  const Result<Source> source = read_collada(bytes_of(kSlideDae), "slide.dae");
  ASSERT_EQ(message_of(source), "(no error)");
  EXPECT_EQ(source->scene.clips.at(0).name, "slide");
  EXPECT_EQ(source->scene.meshes.size(), 0U);
  EXPECT_LT(length(position_of(source->scene, "toe", 1) - Vec3d{0, 2, -0.5}), 1e-6);
}

TEST(Isolated, ACrashOrAnExceptionInALibraryIsAnError) {
  const auto outcome = [](void (*misbehave)()) {
    return message_of(detail::run_isolated("Parser", 0, [&]() -> Result<std::string> {
      misbehave();
      return "fine";
    }));
  };
  EXPECT_THAT(outcome([] { static_cast<void>(std::raise(SIGSEGV)); }),
              HasSubstr("Parser crashed on it (signal 11)"));
  EXPECT_THAT(outcome([] { throw std::out_of_range("index"); }),
              HasSubstr("Parser cannot read it: index"));
  EXPECT_EQ(outcome([] {}), "(no error)");
  EXPECT_THAT(message_of(read_fbx(bytes_of("; FBX\nObjects: {"), "cut.fbx")),
              HasSubstr("cut.fbx: Assimp cannot"));
}

}  // namespace
}  // namespace tarsus::test
