// The C++ API, which the other tests hold to outside facts, says what the bits must be.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "owned.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

namespace tarsus::test {
namespace {

/// One rigid mesh and five skinned ones, all with morph targets.
constexpr const char* kDressed = TARSUS_GOLDEN_DIR "/dressed.tarsus";
constexpr double kSwayTime = 0.11;

/// Whether a C array is this one, and null if that is empty.
template <class Items>
bool is_array(const void* first, const Items& items) {
  if (items.empty() || first == nullptr) return items.empty() && first == nullptr;
  return std::memcmp(first, items.data(), items.size() * sizeof items[0]) == 0;
}

class CMeshes : public testing::Test {
 public:
  [[nodiscard]] std::vector<Mat4> model() const {
    Pose pose(twin.skeleton());
    sample(sway, kSwayTime, pose);
    std::vector<Mat4> matrices(joints);
    to_model_space(twin.skeleton(), pose, matrices);
    return matrices;
  }

  template <class Matrix = Mat4>
  [[nodiscard]] std::vector<Matrix> palette_of(const Mesh& mesh) const {
    std::vector<Matrix> palette(mesh.skin->joints.size());
    to_skinning_matrices(*mesh.skin, model(), std::span(palette));
    return palette;
  }

  [[nodiscard]] std::vector<float> tracks() const {
    std::vector<float> values(sway.track_count());
    sample_tracks(sway, kSwayTime, values);
    return values;
  }

  auto new_skinner(int mesh, const tarsus_skinner_options* options = nullptr) {
    return owned(tarsus_skinner_create(archive.get(), mesh, options, &error),
                 tarsus_skinner_destroy);
  }

  tarsus_error error{};
  Archive twin = Archive::open(kDressed).value();
  Clip sway = twin.clips()[0];
  Owned<tarsus_archive> archive =
      owned(tarsus_archive_open(kDressed, &error), tarsus_archive_destroy);
  int joints = tarsus_archive_joint_count(archive.get());
};

TEST_F(CMeshes, ArraysAreThoseOfCpp) {
  ASSERT_EQ(tarsus_archive_mesh_count(archive.get()), 6);
  EXPECT_EQ(tarsus_archive_skin_count(archive.get()), 2);
  for (int index = 0; index < 6; ++index) {
    const Mesh& expected = twin.meshes()[index];
    const tarsus_mesh& mesh = *tarsus_archive_mesh(archive.get(), index);
    SCOPED_TRACE(expected.name);
    EXPECT_EQ(mesh.name, expected.name);
    EXPECT_EQ(mesh.material, expected.material);
    EXPECT_EQ(mesh.vertex_count, std::ssize(expected.positions));
    EXPECT_EQ(mesh.index_count, std::ssize(expected.indices));
    EXPECT_EQ(mesh.influence_count, static_cast<int>(expected.influences.per_vertex));
    EXPECT_TRUE(is_array(mesh.positions, expected.positions));
    EXPECT_TRUE(is_array(mesh.normals, expected.normals));
    EXPECT_TRUE(is_array(mesh.tangents, expected.tangents));
    EXPECT_TRUE(is_array(mesh.tangent_signs, expected.tangent_signs));
    EXPECT_TRUE(is_array(mesh.uvs, expected.uvs));
    EXPECT_TRUE(is_array(mesh.joints, expected.influences.joints));
    EXPECT_TRUE(is_array(mesh.weights, expected.influences.weights));
    EXPECT_TRUE(is_array(mesh.indices, expected.indices));

    const tarsus_skin& skin = *tarsus_archive_skin(archive.get(), mesh.skin);
    EXPECT_EQ(skin.name, expected.skin->name);
    EXPECT_EQ(skin.palette_size, std::ssize(expected.skin->joints));
    EXPECT_TRUE(is_array(skin.joints, expected.skin->joints));
    EXPECT_TRUE(is_array(skin.inverse_binds, expected.skin->inverse_binds));

    ASSERT_EQ(mesh.morph_target_count, 2);
    for (int i = 0; i < 2; ++i) {
      const tarsus_morph_target& target = *tarsus_archive_morph_target(archive.get(), index, i);
      EXPECT_EQ(target.name, expected.targets[i].name);
      EXPECT_EQ(target.rest_weight, expected.targets[i].rest_weight);
      EXPECT_EQ(target.vertex_count, std::ssize(expected.targets[i].vertices));
      EXPECT_TRUE(is_array(target.vertices, expected.targets[i].vertices));
      EXPECT_TRUE(is_array(target.positions, expected.targets[i].positions));
      EXPECT_TRUE(is_array(target.normals, expected.targets[i].normals));
      EXPECT_TRUE(is_array(target.tangents, expected.targets[i].tangents));
    }
  }
}

TEST_F(CMeshes, TracksAndMorphWeightsHaveTheBitsOfCpp) {
  const tarsus_archive* const a = archive.get();
  ASSERT_EQ(tarsus_archive_track_count(a, 0), 8);
  std::vector<float> values(8);
  ASSERT_TRUE(tarsus_archive_sample_tracks(a, 0, kSwayTime, values.data(), 8, nullptr));
  EXPECT_EQ(values, tracks());
  for (int track = 0; track < 8; ++track) {
    const char* const name = tarsus_archive_track_name(a, 0, track);
    EXPECT_EQ(name, sway.track_name(track));
    EXPECT_EQ(tarsus_archive_find_track(a, 0, name), track);
    float value = NAN;
    EXPECT_TRUE(tarsus_archive_sample_track(a, 0, track, kSwayTime, &value, nullptr));
    EXPECT_EQ(value, values[track]);
  }
  // The second clip has no tracks, so needs no array.
  EXPECT_TRUE(tarsus_archive_sample_tracks(a, 1, 0, nullptr, 0, nullptr));

  int driven = 0;
  for (int mesh = 0; mesh < 6; ++mesh) {
    std::array<float, 2> weights{};
    ASSERT_TRUE(tarsus_archive_find_morph_weights(a, mesh, 0, values.data(), 8, weights.data(), 2,
                                                  nullptr));
    for (int i = 0; i < 2; ++i) {
      const tarsus_morph_target& target = *tarsus_archive_morph_target(a, mesh, i);
      const int track = tarsus_archive_find_track(a, 0, target.name);
      EXPECT_EQ(weights[i], track >= 0 ? values[track] : target.rest_weight);
      driven += track >= 0 ? 1 : 0;
    }
  }
  EXPECT_GT(driven, 0);
}

TEST_F(CMeshes, ACharactersTracksAreThoseOfItsOneClip) {
  const auto graph =
      owned(tarsus_graph_from_toml(archive.get(), "[[state]]\nclip = 'sway'", &error),
            tarsus_graph_destroy);
  ASSERT_TRUE(graph) << error.message;
  const auto hero = owned(tarsus_character_create(graph.get()), tarsus_character_destroy);
  tarsus_character_update(hero.get(), kSwayTime, nullptr);
  ASSERT_EQ(tarsus_graph_track_count(graph.get()), 8);
  std::vector<float> values(8);
  ASSERT_TRUE(tarsus_character_tracks(hero.get(), values.data(), 8, nullptr));
  for (int track = 0; track < 8; ++track) {
    const int own =
        tarsus_archive_find_track(archive.get(), 0, tarsus_graph_track_name(graph.get(), track));
    EXPECT_NEAR(values[track], tracks().at(own), 1e-6);
  }
  EXPECT_EQ(tarsus_graph_track_name(graph.get(), 8), nullptr);
  EXPECT_FALSE(tarsus_character_tracks(hero.get(), nullptr, 7, nullptr));
}

TEST_F(CMeshes, PalettesHaveTheBitsOfCpp) {
  const std::vector<Mat4> matrices = model();
  for (int mesh = 0; mesh < 6; ++mesh) {
    const int skin = tarsus_archive_mesh(archive.get(), mesh)->skin;
    const int size = tarsus_archive_skin(archive.get(), skin)->palette_size;
    std::vector<Mat4> full(size);
    std::vector<Mat3x4> packed(size);
    ASSERT_TRUE(tarsus_archive_skinning_matrices(archive.get(), skin, matrices[0].m.data(), joints,
                                                 full[0].m.data(), size, nullptr));
    ASSERT_TRUE(tarsus_archive_skinning_matrices_3x4(archive.get(), skin, matrices[0].m.data(),
                                                     joints, packed[0].m.data(), size, nullptr));
    EXPECT_TRUE(full == palette_of(twin.meshes()[mesh]));
    EXPECT_TRUE(packed == palette_of<Mat3x4>(twin.meshes()[mesh]));
  }
}

struct Interleaved {
  Vec3 position;
  float untouched = 7;
  Vec3 normal;

  friend bool operator==(const Interleaved& a, const Interleaved& b) = default;
};

TEST_F(CMeshes, SkinnedVerticesHaveTheBitsOfCppInEveryMode) {
  for (int run = 0; run < 6 * 4; ++run) {
    const Mesh& mesh = twin.meshes()[run / 4];
    const tarsus_skinner_options options{run % 2 == 1, run % 4 >= 2};
    const auto skinner = new_skinner(run / 4, &options);
    const std::vector<Mat4> palette = palette_of(mesh);
    std::vector<DualQuat> dual(palette.size());
    to_dual_quaternions(palette, dual);
    const std::size_t count = mesh.positions.size();
    const Normals normals = options.exact_normals ? Normals::kExact : Normals::kFast;

    const std::array rest{mesh.targets[0].rest_weight, mesh.targets[1].rest_weight};
    for (const auto& weights : {rest, std::array{0.25F, -0.5F}, std::array{0.0F, 0.0F}}) {
      std::vector<Interleaved> expected(count);
      std::vector<Vec3> expected_tangents(count);
      const VertexBuffers buffers{{&expected[0].position, count, sizeof(Interleaved)},
                                  {&expected[0].normal, mesh.normals.size(), sizeof(Interleaved)},
                                  std::span(expected_tangents).first(mesh.tangents.size())};
      morph(mesh, weights, buffers);
      if (options.dual_quaternions) {
        skin(buffers, mesh.influences, dual, buffers, normals);
      } else {
        skin(buffers, mesh.influences, palette, buffers, normals);
      }

      std::vector<Interleaved> vertices(count);
      std::vector<Vec3> tangents(count);
      const tarsus_vertex_buffers out{&vertices[0].position.x, &vertices[0].normal.x,
                                      &tangents[0].x,          sizeof(Interleaved),
                                      sizeof(Interleaved),     0,
                                      static_cast<int>(count)};
      if (weights != rest) {
        ASSERT_TRUE(tarsus_skinner_set_morph_weights(skinner.get(), weights.data(), 2, nullptr));
      }
      ASSERT_TRUE(tarsus_skinner_skin(skinner.get(), palette[0].m.data(),
                                      static_cast<int>(palette.size()), &out, nullptr));
      EXPECT_TRUE(vertices == expected) << run;
      EXPECT_TRUE(tangents == expected_tangents) << run;
    }
  }
}

TEST_F(CMeshes, IdentityMatricesLeaveTheBindPoseAndASkinnerOutlivesItsArchive) {
  const auto skinner = new_skinner(1);
  archive.reset();
  const Mesh& mesh = twin.meshes()[1];
  const std::vector<Mat4> palette(mesh.skin->joints.size());
  std::vector<Vec3> positions(6);
  const tarsus_vertex_buffers out{.positions = &positions[0].x, .vertex_count = 6};
  ASSERT_TRUE(
      tarsus_skinner_set_morph_weights(skinner.get(), std::array{0.0F, 0.0F}.data(), 2, nullptr));
  ASSERT_TRUE(tarsus_skinner_skin(skinner.get(), palette[0].m.data(),
                                  static_cast<int>(palette.size()), &out, nullptr));
  EXPECT_TRUE(std::ranges::equal(positions, mesh.positions));
}

TEST_F(CMeshes, IndicesOutOfRangeAreRefused) {
  const tarsus_archive* const a = archive.get();
  for (const int outside : {-1, 8}) {
    const std::string number = std::to_string(outside);
    EXPECT_EQ(tarsus_archive_mesh(a, outside), nullptr);
    EXPECT_EQ(tarsus_archive_skin(a, outside), nullptr);
    EXPECT_EQ(tarsus_archive_morph_target(a, outside, 0), nullptr);
    EXPECT_EQ(tarsus_archive_morph_target(a, 0, outside), nullptr);
    EXPECT_EQ(tarsus_archive_track_count(a, outside), 0);
    EXPECT_EQ(tarsus_archive_track_name(a, outside, 0), nullptr);
    EXPECT_EQ(tarsus_archive_track_name(a, 0, outside), nullptr);
    EXPECT_EQ(tarsus_archive_find_track(a, outside, ""), -1);
    EXPECT_FALSE(tarsus_archive_sample_tracks(a, outside, 0, nullptr, 8, nullptr));
    EXPECT_FALSE(tarsus_archive_sample_track(a, outside, 0, 0, nullptr, nullptr));
    EXPECT_FALSE(tarsus_archive_sample_track(a, 0, outside, 0, nullptr, &error));
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "no track " + number);
    EXPECT_FALSE(tarsus_archive_find_morph_weights(a, outside, 0, nullptr, 8, nullptr, 2, nullptr));
    EXPECT_FALSE(tarsus_archive_find_morph_weights(a, 0, outside, nullptr, 8, nullptr, 2, nullptr));
    EXPECT_FALSE(tarsus_archive_skinning_matrices(a, outside, nullptr, joints, nullptr, 1, &error));
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "no skin " + number);
    EXPECT_FALSE(new_skinner(outside));
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, "no mesh " + number);
  }
}

TEST_F(CMeshes, WrongCountsStridesAndWeightsAreRefused) {
  const tarsus_archive* const a = archive.get();
  const auto expect_refusal = [&](bool done, const char* words) {
    EXPECT_FALSE(done);
    expect_error(error, TARSUS_ERROR_INVALID_ARGUMENT, words);
  };
  expect_refusal(tarsus_archive_sample_tracks(a, 0, 0, nullptr, 7, &error), "track_count is 7");
  expect_refusal(tarsus_archive_find_morph_weights(a, 0, 0, nullptr, 9, nullptr, 2, &error),
                 "track_count is 9");
  expect_refusal(tarsus_archive_find_morph_weights(a, 0, 0, nullptr, 8, nullptr, 1, &error),
                 "morph_target_count is 1");
  expect_refusal(tarsus_archive_skinning_matrices(a, 1, nullptr, 3, nullptr, 1, &error),
                 "joint_count is 3");
  expect_refusal(tarsus_archive_skinning_matrices_3x4(a, 1, nullptr, joints, nullptr, 2, &error),
                 "palette_size is 2");

  const auto skinner = new_skinner(0);
  const auto set = [&](std::vector<float> weights) {
    return tarsus_skinner_set_morph_weights(skinner.get(), weights.data(),
                                            static_cast<int>(weights.size()), &error);
  };
  expect_refusal(set({0}), "morph_target_count is 1");
  expect_refusal(set({0, NAN}), "must be finite");
  const auto write = [&](int palette_size, const tarsus_vertex_buffers& out) {
    return tarsus_skinner_skin(skinner.get(), nullptr, palette_size, &out, &error);
  };
  expect_refusal(write(2, {.vertex_count = 5}), "palette_size is 2");
  expect_refusal(write(1, {.vertex_count = 4}), "vertex_count is 4");
  expect_refusal(write(1, {.position_stride = 8, .vertex_count = 5}), "position_stride is 8");
  expect_refusal(write(1, {.normal_stride = 14, .vertex_count = 5}), "normal_stride is 14");
  expect_refusal(write(1, {.tangent_stride = -12, .vertex_count = 5}), "tangent_stride is -12");
  expect_refusal(write(1, {.vertex_count = 5}), "positions is null");
}

}  // namespace
}  // namespace tarsus::test
