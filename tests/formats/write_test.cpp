// tests/three/convert.test.js has the validator and three.js judge the writers on the corpus.

#include <sstream>

#include "bake/scenes.hpp"
#include "core/random.hpp"
#include "files.hpp"
#include "formats/csv/cells.hpp"
#include "samples.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/gltf.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Scene through_glb(const Scene& scene, GltfContainer container = GltfContainer::kGlb) {
  return read_gltf(bytes_of(write_gltf(scene, container).value().bytes), "out.glb").value().scene;
}

Scene through_bvh(const Scene& scene, EulerOrder order = EulerOrder::kZXY) {
  const std::string text = write_bvh(scene, scene.clips.data(), {0.01, order}).value().bytes;
  return read_bvh(bytes_of(text), "out.bvh", {.unit = 0.01}).value().scene;
}

/// One joint that turns as `at` says, for 2 s at 30 frames a second.
template <class Rotation>
Scene spinning(Rotation at) {
  std::vector<double> times;
  std::vector<double> values;
  for (int frame = 0; frame <= 60; ++frame) {
    const Quatd q = at(times.emplace_back(frame / 30.0));
    values.insert(values.end(), {q.x, q.y, q.z, q.w});
  }
  return {
      .joints = {{"hip"}},
      .clips = {{.name = "spin", .duration = 2, .joints = {{.rotation = curve(times, values)}}}}};
}

TEST(WriteBvh, AnglesNeitherWrapNorFlipInAnyOrderEvenThroughGimbalLock) {
  for (int order = 0; order < 6; ++order) {
    // Two whole turns at 12 degrees a frame, with one frame exactly at each quarter.
    for (const Vec3d axis : {Vec3d{1, 0, 0}, Vec3d{0, 1, 0}, Vec3d{0, 0, 1}}) {
      const auto turn = [&](double time) {
        return Quatd::from_axis_angle(axis, 2 * kPi * time + kPi / 30);
      };
      const Scene scene = spinning(turn);
      const std::string text =
          write_bvh(scene, scene.clips.data(), {1, static_cast<EulerOrder>(order)}).value().bytes;
      std::istringstream rows(text.substr(text.find('\n', text.find("Frame Time"))));
      const std::vector<double> numbers{std::istream_iterator<double>(rows), {}};
      ASSERT_EQ(numbers.size(), 61U * 6);
      for (std::size_t i = 6; i < numbers.size(); ++i)
        ASSERT_LT(std::abs(numbers[i] - numbers[i - 6]), 12.001) << order << " " << i;
    }
  }
}

TEST(WriteBvh, EveryOrderGivesBackEveryRotationEvenInGimbalLock) {
  Random random;
  for (int index = 0; index < 6; ++index) {
    const auto order = static_cast<EulerOrder>(index);
    const Scene scene = spinning([&](double time) {
      const Vec3d angles = random.vector(-3, 3);
      return from_euler<double>(
          order, {angles.x, time < 1 ? angles.y : std::copysign(kPi / 2, angles.y), angles.z});
    });
    const Scene back = through_bvh(scene, order);
    for (int frame = 0; frame <= 60; ++frame) {
      ASSERT_THAT(matrix_of(back, "hip", frame / 30.0),
                  NearMatrix(matrix_of(scene, "hip", frame / 30.0), 1e-6))
          << index << " " << frame;
    }
  }
}

TEST(WriteBvh, JointsStayInPlaceUnderScalesThatShear) {
  Random random;
  Scene scene = spinning([&](double) { return random.rotation(); });
  scene.joints = {{"a {b}", 2, random.transform()},
                  {"tip", 0, random.transform()},
                  {"top", -1, random.transform()}};
  scene.clips[0].joints.resize(3);
  const Scene back = through_bvh(scene);
  for (const double time : {0.0, 1.0, 2.0})
    EXPECT_LT(length(position_of(back, "tip", time) - position_of(scene, "tip", time)), 1e-6);
  EXPECT_EQ(back.joints[1].name, "a _b_");

  const std::string text =
      write_bvh(scene, scene.clips.data(), {.zero_is_rest = true}).value().bytes;
  const Scene turned = read_bvh(bytes_of(text), "out.bvh", {.unit = 0.01}).value().scene;
  EXPECT_LT(length(position_of(turned, "tip", 1) - position_of(scene, "tip", 1)), 1e-6);
  const std::vector<Mat4d> rest = rest_matrices(scene);
  EXPECT_LT(length(rest_matrices(turned)[2].column(3) - (rest[1].column(3) - rest[2].column(3))),
            1e-6);
}

TEST(WriteBvh, ScalesThatMultiplyPastAnyNumberAreRefused) {
  for (const bool is_animated : {false, true}) {
    Scene scene{.clips = {{.name = "grow", .duration = 1}}};
    for (int joint = 0; joint < 50; ++joint) {
      scene.joints.push_back({"j" + std::to_string(joint), joint - 1, {{0, 1, 0}}});
      JointCurves& curves = scene.clips[0].joints.emplace_back();
      if (is_animated)
        curves.scale = curve({0, 1}, {1, 1, 1, 1e10, 1e10, 1e10}, Interpolation::kStep);
      if (!is_animated) scene.joints.back().rest.scale = {1e10, 1e10, 1e10};
    }
    EXPECT_THAT(message_of(write_bvh(scene, scene.clips.data())),
                HasSubstr("joint 'j4': with the scales"));
  }
}

TEST(WriteGltf, ABvhKeepsItsFramesItsEndSiteAndAStillJointOnTheWayBack) {
  Scene leg = read_bvh(bytes_of(replaced(std::string(kLegBvh), "Time: 0.5", "Time: 300.0083333")),
                       "leg.bvh", {.unit = 0.01})
                  .value()
                  .scene;
  leg.clips[0].joints[2] = {};
  leg.clips[0].events = {{300, "step \"1\""}};
  leg.joints[1].name = "Kn\xE9";
  const Scene glb = through_glb(leg, GltfContainer::kJson);
  EXPECT_EQ(glb.clips.at(0).duration, 2 * 300.0083333);
  EXPECT_EQ(glb.clips[0].events.at(0).name, "step \"1\"");
  const Scene back = through_bvh(glb);
  EXPECT_EQ(back.joints.at(1).name, "Kn\\xe9");
  EXPECT_EQ(back.joints.at(2).tip, (Vec3d{0, 0, 0.2}));
  EXPECT_EQ(back.clips.at(0).joints[0].rotation->times->size(), 3U);
  EXPECT_THAT(matrix_of(back, "Foot", 700), NearMatrix(matrix_of(leg, "Foot", 700), 1e-6));
}

TEST(WriteGltf, ACubicRotationThatWasCutBetweenKeysGetsUnitKeysAndKeepsItsPace) {
  // A door that eases through 150 degrees, from a point where the cubic is shorter than 1.
  const Quatd open = turn_about_z(150);
  const Curve swing = curve({0, 1}, {0, 0, 0, 0, 0, 0, 0.34,   0.74,   0, 0, 1.4, -1.1,  //
                                     0, 0, 0, 0, 0, 0, open.z, open.w, 0, 0, 0,   0},
                            Interpolation::kCubic);
  const Scene scene{.joints = {{"door"}},
                    .clips = {{.name = "open", .duration = 1, .joints = {{.rotation = swing}}}}};
  const Scene back = through_glb(scene);
  for (int i = 0; i <= 47; ++i) {
    ASSERT_THAT(matrix_of(back, "door", i / 47.0),
                NearMatrix(matrix_of(scene, "door", i / 47.0), 3e-6));
  }
  const std::vector<double>& values = back.clips[0].joints[0].rotation->values;
  for (std::size_t i = 4; i < values.size(); i += 12) {
    EXPECT_NEAR(std::hypot(values[i + 2], values[i + 3]), 1, 1e-6);
  }
}

TEST(WriteGltf, AClipThatOutlastsItsKeysOrHasNoneKeepsItsLength) {
  Scene scene = spinning([](double time) { return turn_about_z(time); });
  scene.clips[0].duration = 3;
  scene.clips.push_back(
      {.name = "still", .duration = 5, .joints = {{}}, .tracks = {{"heat", curve({0}, {1})}}});
  const Scene back = through_glb(scene);
  EXPECT_EQ(back.clips.at(0).duration, 3);
  EXPECT_EQ(back.clips.at(1).duration, 5);
  EXPECT_THAT(write_gltf(scene, GltfContainer::kGlb)->notes,
              ElementsAre(HasSubstr("these tracks: 'heat'")));
}

TEST(WriteGltf, OnlyImagesFromTheFilesOwnFolderAreCopiedInUnlessMoreIsAllowed) {
  const ScratchFolder folder;
  folder.write("in/near.png", "\x89PNG near");
  folder.write("in/notes.txt", "private words");
  std::filesystem::create_symlink(folder.write("far.png", "\x89PNG far"),
                                  folder.path("in/link.png"));
  const auto output = [&](const std::string& uri, bool allowed = false) {
    const std::string json = R"({"asset":{"version":"2.0"},"images":[{"uri":")" + uri + R"("}]})";
    const Scene scene =
        read_gltf(bytes_of(json), folder.path("in/a.gltf"), {.allow_outside_files = allowed})
            .value()
            .scene;
    const Written written = write_gltf(scene, GltfContainer::kGlb).value();
    return written.notes.empty() ? written.bytes : written.notes[0];
  };
  EXPECT_THAT(output("ne%61r.png"), HasSubstr("PNG near"));
  for (const std::string& uri :
       {std::string("../far.png"), std::string("link.png"), folder.path("far.png")}) {
    EXPECT_THAT(output(uri), HasSubstr("`allow_outside_files`"));
    EXPECT_THAT(output(uri, true), HasSubstr("PNG far"));
  }
  EXPECT_THAT(output("https://example.invalid/a.png", true), HasSubstr("opens no URL"));
  EXPECT_THAT(output("notes.txt"), HasSubstr("is not PNG"));
  EXPECT_THAT(output("gone.png"), HasSubstr("a white pixel stands in"));
}

TEST(Csv, ANameThatLooksLikeAFormulaStaysTextAndReadsBack) {
  for (const std::string name : {"=1+1", "+x", "-x", "@x", "'=x", "=a,\"b\""}) {
    const std::string cell = detail::csv_cell(name);
    EXPECT_EQ(cell[cell.starts_with('"') ? 1 : 0], '\'') << cell;
    EXPECT_THAT(detail::split_csv_cells(cell, ','), ElementsAre(name));
  }
  EXPECT_EQ(detail::csv_cell("knee\n=1"), "knee =1");
  EXPECT_EQ(detail::csv_cell("'knee-1"), "'knee-1");
}

}  // namespace
}  // namespace tarsus::test
