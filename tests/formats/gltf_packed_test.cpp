#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer/meshoptimizer.h>

#include "bake/scenes.hpp"
#include "files.hpp"
#include "samples.hpp"
#include "tarsus/formats/gltf.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;

/// As gltfpack writes it: rotations in a stream of meshopt's, over a buffer that is not there.
std::string meshopt_file() {
  const Quat turn = cast<float>(turn_about_z(90));
  const std::array<float, 8> keys{0, 0, 0, 1, turn.x, turn.y, turn.z, turn.w};
  std::array<std::int16_t, 8> filtered{};
  meshopt_encodeFilterQuat(filtered.data(), 2, 8, 16, keys.data());
  std::vector<unsigned char> stream(meshopt_encodeVertexBufferBound(2, 8));
  stream.resize(meshopt_encodeVertexBuffer(stream.data(), stream.size(), filtered.data(), 2, 8));

  GltfBuilder data;
  data.view(stream, R"(,"extensions":{"EXT_meshopt_compression":{"buffer":0,"byteLength":)" +
                        std::to_string(stream.size()) +
                        R"(,"byteStride":8,"count":2,"mode":"ATTRIBUTES","filter":"QUATERNION"}})");
  data.accessor(
      R"({"bufferView":0,"type":"VEC4","componentType":5122,"normalized":true,"count":2})");
  data.floats("SCALAR", {0, 1});
  const std::string json =
      data.json(R"("extensionsRequired":["EXT_meshopt_compression","KHR_mesh_quantization"],
    "nodes":[{"name":"hip"}],"animations":[{"samplers":[{"input":1,"output":0}],
    "channels":[{"sampler":0,"target":{"node":0,"path":"rotation"}}]}])");
  const std::string own =
      R"("buffer":0,"byteOffset":0,"byteLength":)" + std::to_string(stream.size());
  return data.wrap(replaced(replaced(json, own, R"("buffer":1,"byteLength":16)"),
                            R"(}],"bufferViews")", R"(},{"byteLength":16}],"bufferViews")"));
}

TEST(PackedGltf, MeshoptKeysAreDecodedAndFilteredWithoutTheirFallback) {
  const std::string file = meshopt_file();
  const Result<Source> source = read_gltf(bytes_of(file), "a.glb");
  ASSERT_EQ(message_of(source), "(no error)");
  EXPECT_THAT(matrix_of(source->scene, "hip", 1),
              NearMatrix(to_matrix(Transformd{.rotation = turn_about_z(90)}), 1e-4));
  EXPECT_THAT(message_of(read_gltf(
                  bytes_of(replaced(file, R"("count":2,"mode":"ATTRIBUTES","filter":"QUATERNION")",
                                    R"("count":200000000,"mode":"ATTRIBUTES"              )")),
                  "a.glb")),
              HasSubstr("bufferViews[0]: it declares 1600000000 bytes"));
  EXPECT_THAT(message_of(read_gltf(
                  bytes_of(replaced(file, R"("byteStride":8)", R"("byteStride":4)")), "a.glb")),
              HasSubstr("bufferViews[0]: meshopt has no mode"));
}

TEST(PackedGltf, KhronosMeshoptIsRead) {
  const std::string file = replaced(meshopt_file(), "EXT_meshopt", "KHR_meshopt");
  const Result<Source> source = read_gltf(bytes_of(file), "a.glb");
  ASSERT_EQ(message_of(source), "(no error)");
  EXPECT_THAT(matrix_of(source->scene, "hip", 1),
              NearMatrix(to_matrix(Transformd{.rotation = turn_about_z(90)}), 1e-4));
  EXPECT_THAT(message_of(read_gltf(bytes_of(replaced(file, R"("QUATERNION")", R"("COLOR"     )")),
                                   "a.glb")),
              HasSubstr("(no error)"));
}

TEST(PackedGltf, DracoGivesBackTheTriangleAndDamageIsAnError) {
  const std::array<Vec3, 3> corners{{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}}};
  const std::array<std::uint8_t, 3> red{255, 0, 0};
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  builder.SetAttributeValuesForFace(
      builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
      draco::FaceIndex(0), corners.data(), &corners[1], &corners[2]);
  builder.SetPerFaceAttributeValueForFace(
      builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8),
      draco::FaceIndex(0), red.data());
  draco::EncoderBuffer encoded;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());

  const auto read_first = [&](std::size_t bytes) {
    GltfBuilder data;
    data.view(std::vector(encoded.data(), encoded.data() + bytes));
    data.accessor(
        R"({"type":"VEC3","componentType":5126,"count":3},{"type":"SCALAR","componentType":5123,"count":3},
      {"type":"VEC3","componentType":5121,"normalized":true,"count":3})");
    return read_gltf(
        bytes_of(
            data.glb(R"("extensionsRequired":["KHR_draco_mesh_compression"],"nodes":[{"mesh":0}],
      "meshes":[{"primitives":[{"attributes":{"POSITION":0,"COLOR_0":2},"indices":1,"extensions":
      {"KHR_draco_mesh_compression":{"bufferView":0,"attributes":{"POSITION":0,"COLOR_0":1}}}}]}])")),
        "a.glb");
  };
  const Result<Source> source = read_first(encoded.size());
  ASSERT_EQ(message_of(source), "(no error)");
  const SourceMesh& mesh = source->scene.meshes.at(0);
  EXPECT_THAT(mesh.positions, testing::UnorderedElementsAreArray(corners));
  const auto corner = [&](std::size_t i) { return mesh.positions[mesh.indices.at(i)]; };
  EXPECT_EQ(cross(corner(1) - corner(0), corner(2) - corner(0)), (Vec3{0, 0, 2}));
  EXPECT_EQ(mesh.appearance.attributes.at(0).values,
            (std::vector<float>{1, 0, 0, 1, 0, 0, 1, 0, 0}));
  EXPECT_THAT(message_of(read_first(20)),
              HasSubstr("a.glb: meshes[0].primitives[0]: its Draco data are damaged"));
}

}  // namespace
}  // namespace tarsus::test
