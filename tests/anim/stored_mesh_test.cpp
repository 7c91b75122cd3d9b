// Meshes and bounds in an archive: what is kept, and what damage does.

#include <algorithm>

#include "anim/bodies.hpp"
#include "anim/fixtures.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::test {
namespace {

void expect_stored(const Mesh& mesh, const SourceMesh& source) {
  using std::ranges::equal;
  EXPECT_EQ(mesh.name, source.name);
  EXPECT_EQ(mesh.material, source.material);
  EXPECT_TRUE(equal(mesh.positions, source.positions) && equal(mesh.normals, source.normals));
  EXPECT_TRUE(equal(mesh.tangents, source.tangents) &&
              equal(mesh.tangent_signs, source.tangent_signs));
  EXPECT_TRUE(equal(mesh.uvs, source.uvs) && equal(mesh.indices, source.indices));
  EXPECT_TRUE(equal(mesh.influences.joints, source.joints));
  EXPECT_TRUE(source.influences == 1 || equal(mesh.influences.weights, source.weights));
  EXPECT_TRUE(equal(mesh.targets, source.targets, [](const auto& a, const auto& b) {
    return a.name == b.name && a.rest_weight == b.rest_weight && equal(a.vertices, b.vertices) &&
           equal(a.positions, b.positions) && equal(a.normals, b.normals) &&
           equal(a.tangents, b.tangents);
  }));
}

/// Every vertex of every mesh at a time of a clip that is not additive.
std::vector<Vec3> vertices_at(const Archive& archive, const Clip& clip, double time) {
  const std::vector<Mat4> model = model_of(archive.skeleton(), pose_at(archive, clip, time));
  std::vector<Vec3> all;
  for (const Mesh& mesh : archive.meshes()) {
    std::vector<float> weights(mesh.targets.size());
    find_morph_weights(mesh, clip, tracks_at(clip, time), weights);
    std::vector out(3, std::vector<Vec3>(mesh.positions.size()));
    const VertexBuffers buffers{out[0], out[1], out[2]};
    morph(mesh, weights, buffers);
    skin(buffers, mesh.influences, palette_of(*mesh.skin, model), buffers);
    for (const std::uint32_t corner : mesh.indices) all.push_back(out[0].at(corner));
  }
  return all;
}

class StoredMesh : public testing::Test {
 protected:
  const Scene scene = dressed_figure();
  const std::vector<std::byte> file = archive_bytes(scene);
  const std::vector<detail::Section> sections = detail::split_sections(file).value();

  /// The skeleton, the skin, a clip, and one mesh's payload under a good checksum.
  [[nodiscard]] Result<Archive> open_with(Bytes mesh) const {
    return Archive::from_bytes(detail::join_sections(
        std::array{sections[0], sections[1], sections[8], detail::Section{"mesh", mesh}}));
  }
};

TEST_F(StoredMesh, KeepsEveryNumberAtAnyAlignment) {
  for (std::size_t offset = 0; offset < 4; ++offset) {
    std::vector<std::byte> shifted(offset + file.size());
    std::ranges::copy(file, shifted.begin() + offset);
    const Archive archive = Archive::view(Bytes(shifted).subspan(offset)).value();
    ASSERT_EQ(archive.meshes().size(), scene.meshes.size());
    for (std::size_t i = 0; i < scene.meshes.size(); ++i)
      expect_stored(archive.meshes()[i], scene.meshes[i]);
    EXPECT_EQ(archive.meshes()[3].skin, archive.skins().data());
    EXPECT_EQ(archive.meshes()[0].skin->joints, std::vector{0});
    EXPECT_EQ(archive.meshes()[0].skin->inverse_binds,
              std::vector{cast<float>(scene.meshes[0].joint_from_mesh)});
  }
}

TEST_F(StoredMesh, LeavingMeshesOutLeavesTheClipsAsTheyAre) {
  const std::vector<std::byte> bare =
      compress(scene, {.effort = Effort::kFast, .meshes = false})->archive;
  const std::vector<detail::Section> left = detail::split_sections(bare).value();
  ASSERT_EQ(left.size(), 3U);
  EXPECT_TRUE(std::ranges::equal(left[1].payload, sections[8].payload));
}

TEST_F(StoredMesh, EveryShortenedOrLengthenedPayloadIsRefused) {
  for (const detail::Section& mesh : std::span(sections).subspan(2, 6)) {
    ASSERT_TRUE(open_with(mesh.payload));
    for (std::size_t size = 0; size <= mesh.payload.size() + 1; ++size) {
      if (size == mesh.payload.size()) continue;
      ASSERT_THAT(error_of(open_with({mesh.payload.data(), size})).message(),
                  testing::HasSubstr("section mesh at byte"))
          << size;
    }
  }
}

// The sanitizers, and the assertions of skin(), judge what opens.
TEST_F(StoredMesh, AnyChangedByteIsRefusedOrSkinsInsideTheFile) {
  int opened = 0;
  int refused = 0;
  for (const std::size_t section : {2, 3, 6}) {
    std::vector<std::byte> payload(sections[section].payload.begin(),
                                   sections[section].payload.end());
    for (std::byte& victim : payload) {
      const std::byte original = victim;
      for (const std::byte value :
           {std::byte{0}, std::byte{0x7F}, std::byte{0xFF}, original ^ std::byte{1}}) {
        victim = value;
        const Result<Archive> archive = open_with(payload);
        ++(archive ? opened : refused);
        if (archive) vertices_at(*archive, archive->clips()[0], 0.1);
      }
      victim = original;
    }
  }
  EXPECT_GT(opened, 1000);
  EXPECT_GT(refused, 1000);
}

TEST_F(StoredMesh, NeedsItsSkinBeforeIt) {
  const auto swapped = detail::join_sections(std::array{sections[0], sections[3], sections[1]});
  EXPECT_THAT(error_of(Archive::view(swapped)).message(), testing::HasSubstr("skin"));
}

TEST_F(StoredMesh, StaysInsideTheClipsBoundsBetweenFramesToo) {
  const Archive archive = Archive::view(file).value();
  const Clip& sway = *archive.find_clip("sway");
  Box seen;
  for (int step = 0; step <= 301; ++step) {
    for (const Vec3 vertex : vertices_at(archive, sway, sway.duration() * step / 301)) {
      ASSERT_TRUE(sway.bounds().contains(vertex)) << step;
      seen = merged(seen, {vertex, vertex});
    }
  }
  EXPECT_LT(length(sway.bounds().high - sway.bounds().low), 2 * length(seen.high - seen.low));
}

TEST(Bounds, WithoutMeshesHoldTheJointsAndTheirShells) {
  Scene scene{.joints = {{"ball"}}};
  add_clip(scene, "roll", 1).joints[0].translation =
      vectors(at({0, 1}), [](double t) { return Vec3d{2 * t, 0, 0}; });
  const Box box = archive_of(scene).clips()[0].bounds();
  // The shell of 3 cm, and a hundredth of the 2.06 m that the box is long.
  EXPECT_LE(length(box.low - Vec3{-0.0506F, -0.0506F, -0.0506F}), 1e-3);
  EXPECT_LE(length(box.high - Vec3{2.0506F, 0.0506F, 0.0506F}), 1e-3);
}

TEST_F(StoredMesh, BoundsThatAreInsideOutOrNotFiniteAreRefused) {
  for (const float low :
       {1e9F, std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
    std::vector<std::byte> clip(sections[8].payload.begin(), sections[8].payload.end());
    std::ranges::copy(std::as_bytes(std::span(&low, 1)), clip.end() - sizeof(Box));
    const auto joined =
        detail::join_sections(std::array{sections[0], detail::Section{"CLIP", clip}});
    EXPECT_THAT(error_of(Archive::view(joined)).message(), testing::HasSubstr("bounds")) << low;
  }
}

TEST(SourceMesh, WeightsAreSortedTrimmedAndNormalised) {
  SourceMesh mesh{.influences = 9,
                  .joints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 5, 1, 0, 0, 0, 0, 0, 0, 0},
                  .weights = {0.04F, 0.12F, 0.12F, 0.12F, 0.12F, 0.12F, 0.12F, 0.12F, 0.12F, 0, -1,
                              0, 0, 0, 0, 0, 0, 0}};
  const WeightRepairs repairs = normalize_weights(mesh);
  EXPECT_EQ(repairs.trimmed, 1U);
  EXPECT_EQ(repairs.rescaled, 1U);
  EXPECT_EQ(repairs.worst_sum, -1);
  EXPECT_THAT(mesh.joints, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 5, 5, 5, 5, 5, 5, 5, 5));
  EXPECT_EQ(mesh.weights[0], 0.125F);
  EXPECT_EQ(mesh.weights[8], 1);
}

TEST(SourceMesh, FaultsAreNamed) {
  const auto message = [](void (*spoil)(SourceMesh&)) {
    Scene scene = dressed_figure();
    spoil(scene.meshes[2]);
    return error_of(validate(scene)).message();
  };
  using testing::HasSubstr;
  EXPECT_EQ(message([](SourceMesh& m) { m.indices[4] = 5; }),
            "mesh 'm2': triangle 1 uses vertex 5 of 5");
  EXPECT_THAT(message([](SourceMesh& m) { m.joints[3] = 14; }),
              HasSubstr("vertex 1 follows joint 14"));
  EXPECT_THAT(message([](SourceMesh& m) { m.weights[6] = 2; }), HasSubstr("vertex 3 add up to 2"));
  EXPECT_THAT(message([](SourceMesh& m) { m.normals.pop_back(); }), HasSubstr("4 normals where 5"));
  EXPECT_THAT(message([](SourceMesh& m) { m.uvs[2][1] = std::nanf(""); }), HasSubstr("element 2"));
  EXPECT_THAT(message([](SourceMesh& m) { m.skin = 1; }), HasSubstr("no skin 1"));
  EXPECT_THAT(message([](SourceMesh& m) { m.skin = -1; }), HasSubstr("weights but no skin"));
  EXPECT_THAT(message([](SourceMesh& m) { m.targets[1].vertices[1] = 0; }), HasSubstr("'m2.b'"));
}

}  // namespace
}  // namespace tarsus::test
