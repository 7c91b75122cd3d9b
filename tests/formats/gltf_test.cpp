#include "tarsus/formats/gltf.hpp"

#include <numbers>

#include "bake/scenes.hpp"
#include "files.hpp"
#include "samples.hpp"

namespace tarsus::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

Result<Source> read_glb(const std::string& file, const std::string& path = "arm.glb") {
  return read_gltf(bytes_of(file), path);
}

/// The arm, with one change to its JSON.
Result<Source> read_arm(std::string_view from = "wave", std::string_view to = "wave") {
  const GltfBuilder arm = arm_data();
  return read_glb(arm.wrap(replaced(arm.json(kArmGltf), from, to)));
}

std::string error_with(std::string_view from, std::string_view to) {
  return message_of(read_arm(from, to));
}

/// One node whose `path` follows accessor 1 at the times of accessor 0.
std::string one_channel(const std::string& path, const std::string& interpolation = "LINEAR") {
  return R"("nodes":[{}],"animations":[{"samplers":[{"input":0,"output":1,"interpolation":")" +
         interpolation + R"("}],"channels":[{"sampler":0,"target":{"node":0,"path":")" + path +
         R"("}}]}])";
}

TEST(Gltf, JointsAreSkinJointsMovingNodesAndTheirAncestorsInNodeOrder) {
  const Scene scene = read_arm().value().scene;
  const auto joint = [](const char* name, int parent) {
    return testing::AllOf(Field(&SourceJoint::name, name), Field(&SourceJoint::parent, parent));
  };
  EXPECT_THAT(scene.joints,
              ElementsAre(joint("hand", 1), joint("shoulder", 2), joint("node_3", -1)));
  EXPECT_THAT(scene.skins.at(0).joints, ElementsAre(1, 0));
  EXPECT_EQ(scene.skins[0].inverse_binds[1].column(3), (Vec3d{-1, 0, 0}));
}

TEST(Gltf, AClipStartsAtZeroAndFollowsEachChannelsInterpolation) {
  const Scene scene = read_arm().value().scene;
  constexpr double kRoot = std::numbers::sqrt2;
  EXPECT_EQ(scene.clips.at(0).duration, 1.5);
  EXPECT_THAT(position_of(scene, "hand", 0), Near(Vec3d{2, 0, 5}, 1e-12));
  EXPECT_THAT(position_of(scene, "hand", 0.75), Near(Vec3d{kRoot, kRoot, 5}, 1e-12));
  EXPECT_THAT(position_of(scene, "hand", 1), Near(Vec3d{0, 4, 5}, 1e-12));
}

TEST(Gltf, ReachIsToTheFarthestWeightedVertexInModelSpace) {
  const Scene scene = read_arm().value().scene;
  EXPECT_DOUBLE_EQ(scene.joints[0].reach, 1);
  EXPECT_DOUBLE_EQ(scene.joints[1].reach, 0.5);
  EXPECT_EQ(scene.joints[2].reach, 0);
  const Source small = read_gltf(bytes_of(arm_data().glb(kArmGltf)), "a", {.unit = 0.01}).value();
  EXPECT_DOUBLE_EQ(small.scene.joints[0].reach, 0.01);
}

TEST(Gltf, EachMorphWeightIsANamedTrack) {
  const std::vector<SourceTrack> tracks = read_arm().value().scene.clips[0].tracks;
  ASSERT_EQ(tracks.size(), 2U);
  EXPECT_EQ(tracks[0].name, "skin.smile");
  EXPECT_EQ(tracks[1].name, "skin.morph_1");
  EXPECT_THAT(tracks[0].curve.values, ElementsAre(0, 0.5, 1));
  EXPECT_THAT(tracks[1].curve.values, ElementsAre(1, 0.25, 0));
}

TEST(Gltf, CubicWeightsGroupAllInTangentsThenValuesThenOutTangents) {
  GltfBuilder file;
  file.floats("SCALAR", {0, 2});
  file.floats("SCALAR", {9, 9, 0, 1, 4, 0, /* the second key */ 0, 0, 0, 3, 9, 9});
  const Scene scene = read_glb(file.glb(one_channel("weights", "CUBICSPLINE"))).value().scene;
  EXPECT_EQ(scene.clips[0].name, "clip_0");
  EXPECT_DOUBLE_EQ(evaluate(scene.clips[0].tracks.at(0), 1), 1);  // 2 s x 4 x 1/8
  EXPECT_DOUBLE_EQ(evaluate(scene.clips[0].tracks.at(1), 1), 2);
}

TEST(Gltf, MirroredAndFlatMatricesSurviveAndShearIsReported) {
  const auto with_axes = [](const char* axes) {
    return read_arm("2,0,0,0,0,2,0,0,0,0,2", axes).value();
  };
  EXPECT_THAT(rest_matrices(with_axes("0,1,0,0,3,0,0,0,0,0,2").scene)[2],
              NearMatrix(Mat4d::from_columns({0, 1, 0}, {3, 0, 0}, {0, 0, 2}, {0, 0, 5}), 1e-14));
  EXPECT_THAT(rest_matrices(with_axes("0,1,0,0,0,0,0,0,2,0,0").scene)[2],
              NearMatrix(Mat4d::from_columns({0, 1, 0}, {0, 0, 0}, {2, 0, 0}, {0, 0, 5}), 1e-14));
  EXPECT_THAT(with_axes("1,1,0,0,0,1,0,0,0,0,1").notes, ElementsAre(HasSubstr("shear")));
}

TEST(Gltf, NormalisedIntegersSpanTheUnitRange) {
  const auto weights = [](int type, auto low, auto high) {
    GltfBuilder file;
    file.floats("SCALAR", {0, 1});
    file.data("SCALAR", type, std::vector{low, high}, R"(,"normalized":true)");
    return read_glb(file.glb(one_channel("weights"))).value().scene.clips[0].tracks[0].curve.values;
  };
  EXPECT_THAT(weights(5120, std::int8_t{-128}, std::int8_t{127}), ElementsAre(-1, 1));
  EXPECT_THAT(weights(5121, std::uint8_t{51}, std::uint8_t{255}), ElementsAre(0.2, 1));
  EXPECT_THAT(weights(5122, std::int16_t{-32767}, std::int16_t{0}), ElementsAre(-1, 0));
  EXPECT_THAT(weights(5123, std::uint16_t{13107}, std::uint16_t{65535}), ElementsAre(0.2, 1));
}

TEST(Gltf, SparseValuesReplaceStridedDataOrZeros) {
  const auto values = [](const std::string& base, std::uint16_t index) {
    GltfBuilder file;
    file.floats("SCALAR", {0, 1});
    file.view<float>({0, 1, 2, 3, 0, 4, 5, 6}, R"(,"byteStride":16)");
    file.view<std::uint16_t>({index});
    file.view<float>({7, 8, 9});
    file.accessor("{" + base + R"("type":"VEC3","componentType":5126,"count":2,"sparse":{"count":1,
        "indices":{"bufferView":2,"componentType":5123},"values":{"bufferView":3}}})");
    return read_glb(file.glb(one_channel("scale"))).map([](const Source& source) {
      return source.scene.clips[0].joints[0].scale->values;
    });
  };
  EXPECT_THAT(values(R"("bufferView":1,"byteOffset":4,)", 0).value(),
              ElementsAre(7, 8, 9, 4, 5, 6));
  EXPECT_THAT(values("", 1).value(), ElementsAre(0, 0, 0, 7, 8, 9));
  EXPECT_THAT(message_of(values("", 2)), HasSubstr("sparse.indices[0] is outside its 2 elements"));
}

TEST(Gltf, ABufferMayBeADataUri) {
  GltfBuilder file;
  file.floats("SCALAR", {0});
  file.floats("VEC3", {1, 2, 3});
  const std::string uri = "data:application/octet-stream;base64,AAAAAAAAgD8AAABAAABAQA==";
  const Scene scene = read_glb(file.json(one_channel("translation"), uri)).value().scene;
  EXPECT_EQ(position_of(scene, "node_0", 0), (Vec3d{1, 2, 3}));
}

TEST(Gltf, BuffersComeOnlyFromTheFilesFolder) {
  const ScratchFolder folder;
  const GltfBuilder arm = arm_data();
  const std::string outside = folder.write("outside.bin", arm.buffer());
  folder.write("model/data/arm 1.bin", arm.buffer());
  folder.write("model/short.bin", arm.buffer().substr(0, 10));
  const auto with_uri = [&](const std::string& uri) {
    return message_of(read_glb(arm.json(kArmGltf, uri), folder.path("model/arm.gltf")));
  };
  EXPECT_EQ(with_uri("data/arm%201.bin"), "(no error)");
  EXPECT_THAT(with_uri("short.bin"), HasSubstr("short.bin is cut short: it has 10 of"));
  EXPECT_THAT(with_uri("absent.bin"), HasSubstr("absent.bin"));
  for (const std::string& uri :
       std::vector<std::string>{"../outside.bin", "data/../../outside.bin", "%2E%2E%2Foutside.bin",
                                outside, "file://" + outside}) {
    EXPECT_THAT(with_uri(uri),
                testing::AnyOf(HasSubstr("leads out of"), HasSubstr("opens no URL")));
  }
}

TEST(Gltf, WhatAnimationDoesNotNeedCannotStopIt) {
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_EQ(error_with(R"("skins":)", R"("images":[{"uri":"absent.png"},{"bufferView":99}],
      "extensionsRequired":["KHR_texture_basisu"],"extras":)" +
                                          deep + R"(,"skins":)"),
            "(no error)");
  EXPECT_EQ(error_with(R"("node":2,)", R"("node":2.0,)"), "(no error)");
}

TEST(Gltf, AChannelThatTargetsNoNodeIsReported) {
  EXPECT_THAT(read_arm(R"("node":1,"path":"weights")", R"("path":"pointer")").value().notes,
              ElementsAre(HasSubstr("arm.glb: animations[0]: 1 of 3 channels move no node")));
}

TEST(Gltf, AnErrorGivesTheFileThePlaceAndTheCause) {
  EXPECT_EQ(error_with("[1,0,0]", "[1,0]"),
            "arm.glb: nodes[0].translation must have 3 numbers, not 2");
  const std::vector<std::array<const char*, 3>> cases = {
      {"[1,0,0]", R"([1,"0",0])", "nodes[0].translation[1] must be a number"},
      {"[1,0,0]", "[1,0,0", "line 2, column"},
      {R"("2.0")", R"("1.0")", "only glTF 2"},
      {R"("2.0")", "1", "only glTF 2"},
      {R"("skins":)", R"("extensionsRequired":["EXT_new"],"skins":)", "'EXT_new'"},
      {"[1,2]}", "[1,4]}", "nodes[3].children[1] is 4, but the file has 4 nodes"},
      {"[1,2]}", "[0,2]}", "nodes[0] is a child of both nodes[2] and nodes[3]"},
      {R"("hand",)", R"("hand","children":[3],)", "is its own ancestor"},
      {R"("sampler":2)", R"("sampler":3)", "channels[2]: the animation has no samplers[3]"},
      {R"("output":1)", R"("output":2)", "accessors[2]: its elements have 3 numbers where 4"},
      {R"("output":2,)", R"("output":5,)", "translation of 'hand': 3 keys need 9 numbers, not 6"},
      {R"("input":0,"output":3)", R"("input":3,"output":3)", "6 weights do not fit 6 keys"},
      {R"("input":0,"output":3)", R"("input":0)", "samplers[2].output is missing"},
      {"STEP", "BEZIER", "no interpolation 'BEZIER'"},
      {R"(1,"path":"weights")", R"(2,"path":"rotation")", "an earlier channel animates"},
      {R"("count":6)", R"("count":7)", "accessors[3]: its 7 elements end at byte 28"},
      {R"("count":6)", R"("count":2000000000)", "the limit is"},
      {R"("byteOffset":0,)", R"("byteOffset":9999,)", "bufferViews[0] ends at byte 10011"},
      {"[2,0]", "[2,0,3]", "skins[0]: it has 3 joints but 2 inverse bind matrices"},
      {"[2,0]", "[2]", "vertex 1 follows joint 1 of a skin that has 1"}};
  for (const auto& [from, to, message] : cases)
    EXPECT_THAT(error_with(from, to), HasSubstr(message));
}

TEST(Gltf, ANumberThatIsNotFiniteIsNamed) {
  GltfBuilder file;
  file.floats("SCALAR", {0, 1});
  file.floats("VEC3", {0, 0, 0, 0, NAN, 0});
  EXPECT_EQ(message_of(read_glb(file.glb(one_channel("scale")))),
            "arm.glb: animations[0].channels[0]: accessors[1]: element 1 is NaN or infinite");
}

}  // namespace
}  // namespace tarsus::test
