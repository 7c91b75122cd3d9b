#include <draco/compression/decode.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "accessor.hpp"
#include "formats/isolated.hpp"
#include "packed.hpp"

// One process decodes all the primitives into one buffer. For each it holds the counts of points
// and of indices, the indices, and then the floats of each packed attribute: all of 32 bits.

namespace tarsus::gltf {
namespace {

struct PackedAttribute {
  int* accessor = nullptr;
  std::uint32_t id = 0;
  std::size_t width = 0;
  /// What a normalised integer is divided by.
  float range = 1;
};

struct PackedPrimitive {
  std::string place;
  tinygltf::Primitive* primitive = nullptr;
  Bytes bytes;
  std::vector<PackedAttribute> attributes;
};

float range_of(const tinygltf::Accessor& accessor) {
  if (!accessor.normalized) return 1;
  switch (accessor.componentType) {
    case TINYGLTF_COMPONENT_TYPE_BYTE:
      return 127;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
      return 255;
    case TINYGLTF_COMPONENT_TYPE_SHORT:
      return 32767;
    default:
      return 65535;
  }
}

Result<std::vector<PackedPrimitive>> find_packed(tinygltf::Model& model) {
  std::vector<PackedPrimitive> all;
  for (std::size_t mesh = 0; mesh < model.meshes.size(); ++mesh) {
    for (std::size_t i = 0; i < model.meshes[mesh].primitives.size(); ++i) {
      tinygltf::Primitive& primitive = model.meshes[mesh].primitives[i];
      if (!primitive.extensions.contains(kHiddenDraco)) continue;
      const tinygltf::Value& extension = primitive.extensions.at(kHiddenDraco);
      const Result<Bytes> bytes =
          view_bytes(model, static_cast<int>(count_in(extension, "bufferView")));
      if (!bytes) return failure(bytes.error());
      PackedPrimitive packed{place("meshes", mesh) + place(".primitives", i), &primitive, *bytes};
      for (auto& [name, index] : primitive.attributes) {
        if (!extension.Get("attributes").Has(name)) continue;
        const tinygltf::Accessor& accessor = at(model.accessors, index);
        packed.attributes.push_back(
            {&index, static_cast<std::uint32_t>(count_in(extension.Get("attributes"), name)),
             width_of(accessor), range_of(accessor)});
      }
      all.push_back(std::move(packed));
    }
  }
  return all;
}

template <class Word>
void append_word(Word word, std::string& data) {
  static_assert(sizeof word == 4);
  data.append(reinterpret_cast<const char*>(&word), sizeof word);
}

Result<void> decode_attribute(draco::Mesh& mesh, const PackedAttribute& wanted, std::string& data) {
  const std::int32_t index = mesh.GetAttributeIdByUniqueId(wanted.id);
  if (index < 0 || mesh.attribute(index)->num_components() != wanted.width) {
    return failure(ErrorCode::kBadInput, "its Draco data have no attribute " +
                                             std::to_string(wanted.id) + " of " +
                                             std::to_string(wanted.width) + " numbers");
  }
  draco::PointAttribute& attribute = *mesh.attribute(index);
  attribute.set_normalized(false);
  const float range = draco::IsDataTypeIntegral(attribute.data_type()) ? wanted.range : 1;
  std::vector<float> values(wanted.width);
  for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
    attribute.ConvertValue(attribute.mapped_index(point), values.data());
    for (const float value : values)
      append_word(range == 1 ? value : std::max(value / range, -1.0F), data);
  }
  return {};
}

Result<void> decode_primitive(const PackedPrimitive& packed, std::string& data) {
  draco::DecoderBuffer buffer;
  buffer.Init(reinterpret_cast<const char*>(packed.bytes.data()), packed.bytes.size());
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) {
    return failure(ErrorCode::kBadInput,
                   "its Draco data are damaged: " + decoded.status().error_msg_string());
  }
  draco::Mesh& mesh = *decoded.value();
  append_word(mesh.num_points(), data);
  append_word(3 * mesh.num_faces(), data);
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face)) append_word(corner.value(), data);
  }
  for (const PackedAttribute& attribute : packed.attributes) {
    if (auto done = decode_attribute(mesh, attribute, data); !done) return done;
  }
  return {};
}

/// Points the primitives at new accessors, which are checked when they are read, as any are.
void adopt(std::span<const PackedPrimitive> all, const std::string& data, tinygltf::Model& model) {
  tinygltf::BufferView& view = model.bufferViews.emplace_back();
  view.buffer = static_cast<int>(model.buffers.size());
  view.byteLength = data.size();
  model.buffers.emplace_back().data.assign(data.begin(), data.end());

  std::size_t offset = 0;
  const auto next_count = [&] {
    std::uint32_t word = 0;
    if (offset + sizeof word <= data.size()) std::memcpy(&word, &data[offset], sizeof word);
    offset += sizeof word;
    return word;
  };
  const auto add_accessor = [&](int type, int component_type, std::size_t count) {
    tinygltf::Accessor& accessor = model.accessors.emplace_back();
    accessor.bufferView = static_cast<int>(model.bufferViews.size() - 1);
    accessor.byteOffset = offset;
    accessor.type = type;
    accessor.componentType = component_type;
    accessor.count = count;
    offset += 4 * count * width_of(accessor);
    return static_cast<int>(model.accessors.size() - 1);
  };
  for (const PackedPrimitive& packed : all) {
    const std::size_t points = next_count();
    const std::size_t indices = next_count();
    packed.primitive->mode = TINYGLTF_MODE_TRIANGLES;
    packed.primitive->indices =
        add_accessor(TINYGLTF_TYPE_SCALAR, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, indices);
    for (const PackedAttribute& attribute : packed.attributes) {
      *attribute.accessor = add_accessor(at(model.accessors, *attribute.accessor).type,
                                         TINYGLTF_COMPONENT_TYPE_FLOAT, points);
    }
  }
}

}  // namespace

Result<void> unpack_draco(tinygltf::Model& model) {
  const Result<std::vector<PackedPrimitive>> all = find_packed(model);
  if (!all) return failure(all.error());
  if (all->empty()) return {};
  std::size_t bytes = 0;
  for (const tinygltf::Buffer& buffer : model.buffers) bytes += buffer.data.size();

  const Result<std::string> data =
      detail::run_isolated("Draco", bytes, [&]() -> Result<std::string> {
        std::string decoded;
        for (const PackedPrimitive& packed : *all) {
          const Result<void> done = decode_primitive(packed, decoded);
          if (!done) return failure(done.error().at(packed.place));
        }
        return decoded;
      });
  return data.map([&](const std::string& decoded) { adopt(*all, decoded, model); });
}

}  // namespace tarsus::gltf
