#include "buffer.hpp"

#include <algorithm>

#include "formats/gltf/accessor.hpp"

namespace tarsus::gltf::out {
namespace {

Object accessor(int view, int component_type, std::size_t count, std::size_t width) {
  const std::string type = width == 16 ? "MAT4" : "VEC" + std::to_string(width);
  Object object;
  object.index("bufferView", view).index("componentType", component_type).json("count", count);
  return object.text("type", width == 1 ? "SCALAR" : type);
}

/// Of `values` and the element `also`.
void add_bounds(std::span<const float> values, std::span<const float> also, Object& object) {
  std::vector<float> low(also.begin(), also.end());
  std::vector<float> high = low;
  for (std::size_t i = 0; i < values.size(); ++i) {
    low[i % low.size()] = std::min(low[i % low.size()], values[i]);
    high[i % low.size()] = std::max(high[i % low.size()], values[i]);
  }
  object.json("min", Value::array(low)).json("max", Value::array(high));
}

}  // namespace

Buffer::Buffer(Document& document) : document_(&document) {
  // Adding these later would move the members that callers are working on.
  for (const char* array : {"accessors", "bufferViews"}) {
    if (find(document.json, array) == nullptr) document.json.add(array, Value::array());
  }
}

int Buffer::add_view(Bytes bytes, int target) {
  Object view;
  view.index("buffer", document_->add_buffer({bytes.begin(), bytes.end()}));
  return document_->append("bufferViews",
                           view.json("byteLength", bytes.size()).index("target", target));
}

int Buffer::add_floats(std::span<const float> values, std::size_t width, Use use) {
  const bool of_vertices = use == Use::kAttribute || use == Use::kPositions;
  const int view = add_view(std::as_bytes(values), of_vertices ? kArrayBuffer : -1);
  Object object = accessor(view, kFloat, values.size() / width, width);
  if (use == Use::kTimes || use == Use::kPositions) add_bounds(values, values.first(width), object);
  return document_->append("accessors", object);
}

int Buffer::add_joints(std::span<const std::uint16_t> joints) {
  const int view = add_view(std::as_bytes(joints), kArrayBuffer);
  return document_->append("accessors", accessor(view, kUnsignedShort, joints.size() / 4, 4));
}

int Buffer::add_indices(std::span<const std::uint32_t> indices) {
  // The largest value of a type would restart the primitive.
  if (std::ranges::max(indices) >= 0xFFFF) {
    const int view = add_view(std::as_bytes(indices), kElementArrayBuffer);
    return document_->append("accessors", accessor(view, kUnsignedInt, indices.size(), 1));
  }
  const std::vector<std::uint16_t> narrow(indices.begin(), indices.end());
  const int view = add_view(std::as_bytes(std::span(narrow)), kElementArrayBuffer);
  return document_->append("accessors", accessor(view, kUnsignedShort, indices.size(), 1));
}

int Buffer::add_offsets(std::size_t count, std::span<const std::uint32_t> vertices,
                        std::span<const float> offsets) {
  if (vertices.size() == count) return add_floats(offsets, 3, Use::kPositions);
  Object object = accessor(-1, kFloat, count, 3);
  add_bounds(offsets, std::vector<float>(3), object);
  if (vertices.empty()) return document_->append("accessors", object);

  Object indices;
  indices.index("bufferView", add_view(std::as_bytes(vertices)))
      .index("componentType", kUnsignedInt);
  Object sparse;
  sparse.json("count", vertices.size()).json("indices", indices.close());
  sparse.json("values", Object().index("bufferView", add_view(std::as_bytes(offsets))).close());
  return document_->append("accessors", object.json("sparse", sparse.close()));
}

int Buffer::add_switches(std::span<const float> values) {
  std::vector<std::uint8_t> bytes;
  for (const float value : values) bytes.push_back(value > 0 ? 1 : 0);
  const int view = add_view(std::as_bytes(std::span(bytes)));
  return document_->append("accessors", accessor(view, kUnsignedByte, bytes.size(), 1));
}

}  // namespace tarsus::gltf::out
