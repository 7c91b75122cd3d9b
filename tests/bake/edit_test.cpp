#include "tarsus/bake/edit.hpp"

#include "core/random.hpp"
#include "scenes.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// A hip, a knee and a foot, with a curve of each kind, and a triangle on the foot.
Scene limb_with_every_curve() {
  Random random;
  const auto numbers = [&](std::size_t count, double low) {
    std::vector<double> values(count);
    for (double& value : values) value = random.between(low, 1);
    return values;
  };
  const std::vector<double> times{0.2, 0.5, 0.9, 1.37};
  SourceClip clip{.name = "move", .duration = 1.37, .events = {{0.1, "early"}, {0.6, "late"}}};
  clip.joints = {
      {curve(times, numbers(36, -1), Interpolation::kCubic), curve(times, numbers(16, 0))},
      {.rotation = curve(times, numbers(48, 0.2), Interpolation::kCubic),
       .scale = curve(times, numbers(12, 0.5), Interpolation::kStep)},
      {}};
  return {.joints = {{"hip", -1, random.transform()},
                     {"knee", 0, random.transform()},
                     {"foot", 1, random.transform()}},
          .clips = {clip},
          .meshes = {{.joint = 2,
                      .joint_from_mesh = to_matrix(random.transform()),
                      .positions = {{}, {1, 0, 0}, {0, 1, 0}},
                      .normals = {3, {0, 0, 1}},
                      .indices = {0, 1, 2}}}};
}

Scene edited(Scene scene, const Edits& edits, const LocomotionOptions& locomotion = {}) {
  EXPECT_EQ(message_of(apply_edits(scene, edits, locomotion)), "(no error)");
  return scene;
}

TEST(Edit, ATrimPlaysTheSameAtEveryTimeBetweenItsEnds) {
  const Scene scene = limb_with_every_curve();
  for (const auto& [from, to] : {std::pair(0.3, 1.1), {0.1, 0.9}, {0.5, 9.0}, {0.6, 0.7}}) {
    const Scene trimmed = edited(scene, {.other_clips = ClipChanges{from, to}});
    const double duration = trimmed.clips[0].duration;
    EXPECT_DOUBLE_EQ(duration, std::min(to, 1.37) - from);
    for (int i = 0; i <= 23; ++i) {
      const double time = duration * i / 23;
      ASSERT_THAT(matrix_of(trimmed, "foot", time),
                  NearMatrix(matrix_of(scene, "foot", from + time), 1e-9))
          << from << " " << time;
    }
    EXPECT_DOUBLE_EQ(trimmed.clips[0].events.back().time, 0.6 - from);
  }
}

TEST(Edit, ResamplingKeepsTheLastPoseWhereNoFrameFallsOnIt) {
  const Scene scene = limb_with_every_curve();
  const Scene resampled = edited(scene, {.other_clips = ClipChanges{.rate = 10}});
  EXPECT_EQ(resampled.clips[0].joints[0].rotation->times->size(), 15U);
  for (const double time : {0.0, 0.7, 1.3, 1.37})
    EXPECT_THAT(matrix_of(resampled, "foot", time),
                NearMatrix(matrix_of(scene, "foot", time), 1e-9));
}

TEST(Edit, OtherAxesAndAScaleMoveEveryVertexAndKeepTrianglesFacingOut) {
  const Scene scene = limb_with_every_curve();
  const auto vertex = [](const Scene& of) {
    return transform_point(matrix_of(of, "foot", 0.7) * of.meshes[0].joint_from_mesh,
                           cast<double>(of.meshes[0].positions[2]));
  };
  const Vec3d v = vertex(scene);
  const std::vector<std::pair<Edits, Vec3d>> cases = {
      {{.up = Axis::kZ}, {v.x, v.z, -v.y}},
      {{.result_up = Axis::kZ, .scale = 2}, Vec3d{v.x, -v.z, v.y} * 2},
      {{.up = Axis::kX, .flip = Axis::kZ}, {-v.y, v.x, -v.z}}};
  for (const auto& [edits, expected] : cases) {
    const Scene changed = edited(scene, edits);
    EXPECT_LT(length(vertex(changed) - expected), 1e-9);
    const SourceMesh& mesh = changed.meshes[0];
    EXPECT_GT(dot(cross(mesh.positions[mesh.indices[1]], mesh.positions[mesh.indices[2]]),
                  mesh.normals[0]),
              0);
  }
}

TEST(Edit, ALoopClosesButForItsTravelWhichInPlaceTakesOut) {
  Scene scene{.joints = {{"rig", -1, {.rotation = turn_about_z(90), .scale = {2, 2, 2}}},
                         {"hip", 0, {{0.5, 0, 0}}},
                         {"foot", 1, {{-0.5, 0, 0}}}}};
  const Quatd swung = turn_about_z(10);
  scene.clips = {{.name = "walk",
                  .duration = 1,
                  .joints = {{},
                             {curve({0, 1}, {0.5, 0, 0, 0.52, 0, 1.5}),
                              curve({0, 1}, {0, 0, 0, 1, swung.x, swung.y, swung.z, swung.w})},
                             {}}}};
  const auto gap = [&](const ClipChanges& changes, const std::string& joint) {
    const Scene result = edited(scene, {.other_clips = changes}, {.root = "hip"});
    return position_of(result, joint, 1) - position_of(result, joint, 0);
  };
  EXPECT_LT(length(gap({.loop = true}, "foot") - Vec3d{0, 0, 3}), 1e-9);
  EXPECT_LT(length(gap({.in_place = true}, "hip") - Vec3d{0, 0.04, 0}), 1e-9);
  EXPECT_LT(length(gap({.loop = true, .in_place = true}, "foot")), 1e-9);
}

TEST(Edit, ALoopKeepsTheTravelOfTheNamedRootOfAProp) {
  const Scene scene{
      .joints = {{"cart"}},
      .clips = {{.name = "roll", .duration = 1, .joints = {{curve({0, 1}, {0, 0, 0, 0, 0, 2})}}}}};
  const Scene closed = edited(scene, {.other_clips = ClipChanges{.loop = true}}, {.root = "cart"});
  EXPECT_LT(length(position_of(closed, "cart", 1) - Vec3d{0, 0, 2}), 1e-9);
}

TEST(Edit, ClosingALoopKeepsTheShapeOfACubicBetweenItsFrames) {
  // One hump, y = 4t(1 - t), which ends 1 cm from where it began.
  const Scene scene{
      .joints = {{"hip"}, {"hand", 0}},
      .clips = {{.name = "wave",
                 .duration = 1,
                 .joints = {{},
                            {curve({0, 1},
                                   {0, 0, 0, 0, 0, 0, 0.01, 4, 0, 0.01, -4, 0, 0.01, 0, 0, 0, 0, 0},
                                   Interpolation::kCubic)}}}}};
  const Scene closed = edited(scene, {.other_clips = ClipChanges{.loop = true}}, {.root = "hip"});
  for (int i = 0; i <= 47; ++i) {
    const double t = i / 47.0;
    ASSERT_LT(length(position_of(closed, "hand", t) - Vec3d{0, 4 * t * (1 - t), 0}), 1e-9) << t;
  }
}

/// A symmetric body off the origin, whose bones' axes point any way, with curves of each kind. Only
/// the arms' names say their sides.
Scene body_with_every_curve() {
  Random random;
  const std::vector<std::tuple<const char*, int, Vec3d>> places{
      {"hips", -1, {2, 1, 0}},           {"LeftArm", 0, {2.2, 1.4, 0}},
      {"RightArm", 0, {1.8, 1.4, 0}},    {"LeftHand", 1, {2.7, 1.4, 0.1}},
      {"RightHand", 2, {1.3, 1.4, 0.1}}, {"leg1", 0, {2.1, 0.9, 0}},
      {"leg2", 0, {1.9, 0.9, 0}},        {"foot1", 5, {2.1, 0, 0}},
      {"foot2", 6, {1.9, 0, 0}}};
  const std::vector<double> times{0, 0.4, 1};
  const auto keys = [&](std::size_t count, double low, Interpolation interpolation) {
    std::vector<double> values(count);
    for (double& value : values) value = random.between(low, 1);
    return curve(times, values, interpolation);
  };
  Scene scene{.clips = {{.name = "move", .duration = 1, .contacts = {{7, 0.1, 0.3}}}}};
  std::vector<Transformd> model;
  for (const auto& [name, parent, place] : places) {
    const Transformd own{place, random.transform().rotation};
    scene.joints.push_back({name, parent, parent < 0 ? own : detail::undo(model[parent]) * own});
    model.push_back(own);
    const bool is_cubic = model.size() % 2 == 0;
    scene.clips[0].joints.push_back(
        {is_cubic ? keys(27, -1, Interpolation::kCubic) : keys(9, -1, Interpolation::kStep),
         is_cubic ? keys(36, 0.2, Interpolation::kCubic) : keys(12, -1, Interpolation::kLinear)});
  }
  return scene;
}

void expect_true_reflection(const Scene& scene) {
  const Scene mirrored = edited(scene, {.other_clips = ClipChanges{.mirror = true}});
  const std::vector<int> partners{0, 2, 1, 4, 3, 6, 5, 8, 7};
  for (int i = 0; i <= 23; ++i) {
    for (std::size_t joint = 0; joint < partners.size(); ++joint) {
      const Vec3d p = position_of(scene, scene.joints[partners[joint]].name, i / 23.0);
      ASSERT_LT(length(position_of(mirrored, scene.joints[joint].name, i / 23.0) -
                       Vec3d{4 - p.x, p.y, p.z}),
                1e-5)
          << joint << " " << i;
    }
  }
  EXPECT_EQ(mirrored.clips[0].contacts[0].joint, 8);
}

TEST(Edit, AMirroredClipPutsEachJointAtTheReflectionOfItsPartnerAtEveryTime) {
  expect_true_reflection(body_with_every_curve());
}

TEST(Edit, AMirroredClipWinksAndStepsOnTheOtherSide) {
  Scene scene = body_with_every_curve();
  const Curve one{.times = std::make_shared<const std::vector<double>>(1, 0.0), .values = {1}};
  scene.clips[0].tracks = {{"blinkLeft", one}, {"blinkRight", one}, {"jawOpen", one}};
  scene.clips[0].events = {{0.1, "step.l"}, {0.6, "step.r"}, {0.7, "left_ground"}};
  const SourceClip clip = edited(scene, {.other_clips = ClipChanges{.mirror = true}}).clips[0];
  using testing::Field;
  EXPECT_THAT(clip.tracks, testing::ElementsAre(Field(&SourceTrack::name, "blinkRight"),
                                                Field(&SourceTrack::name, "blinkLeft"),
                                                Field(&SourceTrack::name, "jawOpen")));
  EXPECT_THAT(clip.events,
              testing::ElementsAre(Field(&Event::name, "step.r"), Field(&Event::name, "step.l"),
                                   Field(&Event::name, "left_ground")));
}

TEST(Edit, ARigThatWasSavedInMidStrideIsMirroredAboutItsBindPose) {
  Scene scene = body_with_every_curve();
  SourceSkin& skin = scene.skins.emplace_back();
  for (const Mat4d& bound : rest_matrices(scene)) {
    skin.joints.push_back(static_cast<int>(skin.joints.size()));
    skin.inverse_binds.push_back(affine_inverse(bound).value());
  }
  for (const int joint : {0, 1, 5})
    scene.joints[joint].rest.rotation = scene.joints[joint].rest.rotation * turn_about_z(8);
  scene.clips[0].joints[1] = {};
  expect_true_reflection(scene);

  scene.joints[0].rest = body_with_every_curve().joints[0].rest;
  Quatd& hips = scene.joints[0].rest.rotation;
  hips = Quatd::from_axis_angle({0, 1, 0}, 0.4) * hips;
  expect_true_reflection(scene);

  for (const int joint : {1, 5})
    scene.joints[joint].rest = body_with_every_curve().joints[joint].rest;
  expect_true_reflection(scene);
}

TEST(Edit, ARigWithoutAnUprightPlaneOfSymmetryIsNotMirrored) {
  const auto refusal = [](Scene scene, Axis up = Axis::kY) {
    return message_of(apply_edits(scene, {.up = up, .other_clips = ClipChanges{.mirror = true}}));
  };
  EXPECT_THAT(refusal(limb_with_every_curve()), HasSubstr("no joints named as left and right"));
  Scene body = body_with_every_curve();
  body.clips[0].joints[0] = {};
  for (JointCurves& curves : body.clips[0].joints) curves.translation.reset();
  EXPECT_THAT(refusal(body, Axis::kX), HasSubstr("left side is above or below its right"));
  body.joints[3].rest.translation = body.joints[3].rest.translation * 0.2;
  EXPECT_THAT(refusal(body), HasSubstr("the two sides of the rest pose differ: "));
}

TEST(Edit, OneTakeCanBeCutIntoSeveralAndBadNamesAreRefused) {
  const Scene scene = limb_with_every_curve();
  const Scene cut =
      edited(scene, {.rename = {{"hip", "knee"}, {"knee", "hip"}},
                     .clips = {{"start", "move", {.to = 0.5}}, {"end", "move", {.from = 1}}}});
  ASSERT_EQ(cut.clips.size(), 2U);
  EXPECT_EQ(cut.clips[1].name, "end");
  EXPECT_EQ(cut.joints[0].name, "knee");
  const auto refusal = [&](const Edits& edits) {
    Scene copy = scene;
    return message_of(apply_edits(copy, edits));
  };
  EXPECT_THAT(refusal({.rename = {{"hips", "a"}}}), HasSubstr("did you mean 'hip'"));
  EXPECT_THAT(refusal({.rename = {{"hip", "foot"}}}),
              HasSubstr("two joints would be named 'foot'"));
  EXPECT_THAT(refusal({.clips = {{"a", "mvoe"}}}), HasSubstr("there is no clip 'mvoe'"));
  EXPECT_THAT(refusal({.other_clips = ClipChanges{.from = 2}}),
              HasSubstr("clip 'move': it lasts 1.37 s"));
}

}  // namespace
}  // namespace tarsus::test
