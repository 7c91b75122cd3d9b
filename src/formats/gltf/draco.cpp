#include <draco/compression/decode.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "accessor.hpp"
#include "formats/isolated.hpp"

// One process decodes all the primitives into one buffer. For each it holds the counts of points
// and of indices, the indices, and then the floats of each packed attribute: all of 32 bits.

namespace tarsus::gltf {
namespace {

struct PackedAttribute {
  Value* accessor = nullptr;
  std::uint32_t id = 0;
  std::size_t width = 0;
  /// What a normalised integer is divided by.
  float range = 1;
};

struct PackedPrimitive {
  std::string place;
  Value* primitive = nullptr;
  Bytes bytes;
  std::vector<PackedAttribute> attributes;
};

float range_of(const Value& accessor) {
  if (accessor["normalized"].integer == 0) return 1;
  switch (index_of(accessor["componentType"])) {
    case kByte:
      return 127;
    case kUnsignedByte:
      return 255;
    case kShort:
      return 32767;
    default:
      return 65535;
  }
}

Result<std::vector<PackedPrimitive>> find_packed(Document& document) {
  std::vector<PackedPrimitive> all;
  const std::span<Value> meshes = items(document.json, "meshes");
  for (std::size_t mesh = 0; mesh < meshes.size(); ++mesh) {
    const std::span<Value> primitives = items(meshes[mesh], "primitives");
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      const Value& extension = primitives[i]["extensions"][kDraco];
      if (extension.is_null()) continue;
      const Result<Bytes> bytes = view_bytes(document, index_of(extension["bufferView"]));
      if (!bytes) return failure(bytes.error());
      PackedPrimitive packed{place("meshes", mesh) + place(".primitives", i), &primitives[i],
                             *bytes};
      for (Value& attribute : items(primitives[i], "attributes")) {
        const Value& id = extension["attributes"][attribute.key];
        if (id.is_null()) continue;
        const Value& accessor = at(document["accessors"], index_of(attribute));
        packed.attributes.push_back({&attribute, static_cast<std::uint32_t>(count_of(id)),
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
void adopt(std::span<const PackedPrimitive> all, const std::string& data, Document& document) {
  const Bytes bytes = std::as_bytes(std::span(data));
  const int view = document.append(
      "bufferViews", Object()
                         .index("buffer", document.add_buffer({bytes.begin(), bytes.end()}))
                         .json("byteLength", data.size()));
  std::size_t offset = 0;
  const auto next_count = [&] {
    std::uint32_t word = 0;
    if (offset + sizeof word <= data.size()) std::memcpy(&word, &data[offset], sizeof word);
    offset += sizeof word;
    return word;
  };
  const auto add_accessor = [&](const std::string& type, int component_type, std::size_t count) {
    Object accessor;
    accessor.index("bufferView", view).json("byteOffset", offset).json("count", count);
    accessor.text("type", type).index("componentType", component_type);
    offset += 4 * count * width_of(accessor.close());
    return document.append("accessors", accessor);
  };
  for (const PackedPrimitive& packed : all) {
    const std::size_t points = next_count();
    const int indices = add_accessor("SCALAR", kUnsignedInt, next_count());
    for (const PackedAttribute& attribute : packed.attributes) {
      const std::string type =
          at(document["accessors"], index_of(*attribute.accessor))["type"].text;
      assign(*attribute.accessor, add_accessor(type, kFloat, points));
    }
    erase(*packed.primitive, "mode");
    set(*packed.primitive, "indices", indices);
  }
}

}  // namespace

Result<void> unpack_draco(Document& document) {
  const Result<std::vector<PackedPrimitive>> all = find_packed(document);
  if (!all) return failure(all.error());
  if (all->empty()) return {};
  std::size_t bytes = 0;
  for (const Bytes buffer : document.buffers) bytes += buffer.size();

  const Result<std::string> data =
      detail::run_isolated("Draco", bytes, [&]() -> Result<std::string> {
        std::string decoded;
        for (const PackedPrimitive& packed : *all) {
          const Result<void> done = decode_primitive(packed, decoded);
          if (!done) return failure(done.error().at(packed.place));
        }
        return decoded;
      });
  return data.map([&](const std::string& decoded) { adopt(*all, decoded, document); });
}

}  // namespace tarsus::gltf
