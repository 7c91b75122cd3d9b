#include <cmath>

#include "formats/fbx_samples.hpp"
#include "formats/ozz_samples.hpp"
#include "formats/samples.hpp"
#include "targets.hpp"
#include "tarsus/formats/bvh.hpp"
#include "tarsus/formats/fbx.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/formats/ozz.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::fuzz {
namespace {

/// In a folder that is not there, so that no input finds another file.
constexpr const char* kPath = "no such folder/input";

/// Seconds. Longer clips are valid, but each frame of them takes time to write.
constexpr double kLongestWritten = 4;

bool use(const Result<Source>& source) {
  if (!source) {
    require(source.error().message().starts_with(std::string(kPath) + ":"),
            "an error names the file");
    return false;
  }
  const Scene& scene = source->scene;
  require(validate(scene).has_value(), "a scene that was read is valid");
  std::vector<Transformd> locals(scene.joints.size());
  for (const SourceClip& clip : scene.clips) {
    evaluate(scene, clip, clip.duration / 3, locals);
    for (const Transformd& local : locals)
      require(std::abs(length(local.rotation) - 1) < 1e-9, "rotations have unit length");
  }
  const Result<Written> written = write_gltf(scene, GltfContainer::kGlb);
  require(
      written || written.error().message().starts_with("in its glTF source"),
      "any scene can be written as glTF, unless a part of its source that was not read is damaged");
  const SourceClip* clip = scene.clips.empty() ? nullptr : scene.clips.data();
  if (clip == nullptr ||
      (clip->duration < kLongestWritten && clip->frame_interval.value_or(1) > 0.01)) {
    static_cast<void>(write_bvh(scene, clip));
  }
  return true;
}

std::vector<std::string> gltf_seeds() {
  const test::GltfBuilder arm = test::arm_data();
  const Scene leg = read_bvh(bytes_in(test::kLegBvh), kPath).value().scene;
  test::GltfBuilder packed;
  // Two elements of four zero bytes: the codec's version, a header for each byte, and its tail.
  std::vector<std::uint8_t> stream(37);
  stream[0] = 0xA0;
  packed.view(stream, R"(,"extensions":{"EXT_meshopt_compression":{"buffer":0,"byteLength":37,
    "byteStride":4,"count":2,"mode":"ATTRIBUTES","filter":"EXPONENTIAL"}})");
  packed.floats("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
  packed.view(std::vector<std::uint8_t>{1});
  packed.accessor(R"({"type":"VEC3","componentType":5126,"count":3,"sparse":{"count":1,
    "indices":{"bufferView":2,"componentType":5121},"values":{"bufferView":1}}})");
  return {arm.glb(test::kArmGltf), write_gltf(leg, GltfContainer::kJson).value().bytes,
          packed.glb(R"("nodes":[{"mesh":0,"children":[1]},{"camera":0}],"cameras":[{}],
            "meshes":[{"primitives":[{"attributes":{"POSITION":0,"COLOR_0":0},"mode":3,"material":0,
                                      "targets":[{"POSITION":1}]}]}],
            "materials":[{"extensions":{"KHR_materials_unlit":{}}}],"textures":[{"source":0}],
            "images":[{"uri":"data:image/png;base64,iVBORw=="},{"bufferView":1},{"uri":"a%20b.png"}])")};
}

std::vector<std::string> fbx_seeds() {
  using Fbx = test::FbxBuilder;
  Fbx limb;
  const int hip = limb.node(
      "hip", 0, Fbx::vector("Lcl Scaling", {1, 2, 3}) + Fbx::vector("RotationPivot", {0, 3, 0}));
  const int knee = limb.node(
      "knee", hip, Fbx::whole("InheritType", 2) + Fbx::vector("Lcl Translation", {0, 9, 0}));
  limb.node("toe", knee, Fbx::whole("InheritType", 0));
  const int layer = limb.take("kick");
  limb.keys(layer, hip, "Lcl Scaling", {{1, 1, 1}, {1, 2, 1}}, 2);
  limb.keys(layer, knee, "Lcl Rotation", {{}, {10, 20, 0}, {0, 5, 40}}, 3, Fbx::kCubic);

  Fbx face;
  const int geometry = face.triangle(face.node("face", 0, "", "Mesh"));
  face.skin(geometry, {face.node("jaw", 0), face.node("head", 0)}, "Blend");
  face.keys(face.take("grin"), face.blend_shapes(geometry, "smile", {{50, 1}, {100, 7}}),
            "DeformPercent", {{}, {80, 0, 0}}, 4);
  return {limb.text(), face.text(Fbx::whole("UpAxis", 2) + Fbx::whole("FrontAxis", 1))};
}

std::vector<std::string> ozz_seeds() {
  using test::OzzBuilder;
  return {OzzBuilder().skeleton().animation_7().bytes(),
          OzzBuilder(true).skeleton().animation_6().bytes(),
          OzzBuilder().raw_skeleton().raw_animation().bytes()};
}

}  // namespace

// NOLINTBEGIN(bugprone-throwing-static-initialization): as in the tests, this may fail before main.
const Target kBvh{"bvh", [](Bytes input) { return use(read_bvh(input, kPath)); },
                  [] { return std::vector{std::string(test::kLegBvh)}; }};
const Target kFbx{"fbx", [](Bytes input) { return use(read_fbx(input, kPath)); }, fbx_seeds};
const Target kGltf{"gltf", [](Bytes input) { return use(read_gltf(input, kPath)); }, gltf_seeds};
const Target kOzz{"ozz", [](Bytes input) { return use(read_ozz(input, kPath)); }, ozz_seeds};
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace tarsus::fuzz
