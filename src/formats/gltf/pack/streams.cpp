#include <meshoptimizer/meshoptimizer.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <tuple>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/pack/steps.hpp"
#include "formats/gltf/write/buffer.hpp"

namespace tarsus::gltf::pack {
namespace {

/// EXT_meshopt_compression has only this version of the vertex codec.
constexpr int kVertexCodec = 0;
/// Brotli searches harder for repeats than compressed_size() does, and plain data have most of
/// them.
constexpr double kPlainHandicap = 1.04;

/// The most that glTF allows.
constexpr std::size_t kLargestStride = 252;
/// Interleaving has to save this fraction, and the bytes of a view's JSON.
constexpr double kInterleavingGain = 0.05;
constexpr double kViewBytes = 100;

/// What the columns of one stream have in common.
auto kind_of(const Column& column) {
  return std::tuple(column.name.substr(0, column.name.rfind('_')), column.target >= 0,
                    column.stride, column.filter);
}

double component_at(const unsigned char* element, int type, std::size_t i) {
  const auto load = [&](auto stored) {
    std::memcpy(&stored, element + i * sizeof stored, sizeof stored);
    return static_cast<double>(stored);
  };
  if (type == kByte || type == kUnsignedByte)
    return type == kByte ? load(std::int8_t{}) : load(std::uint8_t{});
  if (type == kShort || type == kUnsignedShort)
    return type == kShort ? load(std::int16_t{}) : load(std::uint16_t{});
  return type == kFloat ? load(0.0F) : load(std::uint32_t{});
}

void add_extremes(const Column& column, Object& accessor) {
  const std::vector<unsigned char> bytes = unfiltered(column);
  std::vector<double> low(column.width, std::numeric_limits<double>::infinity());
  std::vector<double> high(column.width, -low[0]);
  for (std::size_t at = 0; at < bytes.size(); at += column.stride) {
    for (std::size_t i = 0; i < column.width; ++i) {
      const double number = component_at(&bytes[at], column.component_type, i);
      low[i] = std::min(low[i], number);
      high[i] = std::max(high[i], number);
    }
  }
  accessor.json("min", Value::array(low, shortest_float))
      .json("max", Value::array(high, shortest_float));
}

std::vector<unsigned char> encoded_triangles(const Column& data) {
  std::vector<unsigned> indices(data.bytes.size() / sizeof(unsigned));
  std::memcpy(indices.data(), data.bytes.data(), data.bytes.size());
  std::vector<unsigned char> bytes(
      meshopt_encodeIndexBufferBound(indices.size(), std::ranges::max(indices) + std::size_t{1}));
  bytes.resize(
      meshopt_encodeIndexBuffer(bytes.data(), bytes.size(), indices.data(), indices.size()));
  return bytes;
}

std::vector<unsigned char> encoded(const Column& column) {
  std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(column.count(), column.stride));
  bytes.resize(meshopt_encodeVertexBufferLevel(bytes.data(), bytes.size(), column.bytes.data(),
                                               column.count(), column.stride, 0, kVertexCodec));
  return bytes;
}

Object accessor_for(const Column& column) {
  Object accessor;
  accessor.text("type", column.width == 1 ? "SCALAR" : "VEC" + std::to_string(column.width))
      .index("componentType", column.component_type);
  if (column.is_normalized) accessor.json("normalized", true);
  if (column.name == "POSITION") add_extremes(column, accessor);
  return accessor;
}

/// Requires columns of one stride and count.
std::vector<unsigned char> interleaved_bytes(std::span<const Column* const> columns) {
  const std::size_t stride = columns.front()->stride;
  std::vector<unsigned char> bytes(columns.size() * columns.front()->bytes.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::vector<unsigned char> own = unfiltered(*columns[i]);
    for (std::size_t at = 0; at < own.size(); at += stride)
      std::copy_n(&own[at], stride, &bytes[at * columns.size() + i * stride]);
  }
  return bytes;
}

}  // namespace

int Streams::append(const Column& column, Object accessor) {
  auto stream = std::ranges::find(streams_, kind_of(column),
                                  [](const Stream& known) { return kind_of(known.data); });
  if (stream == streams_.end()) {
    stream = streams_.insert(stream, {column});
    stream->data.bytes.clear();
  }
  std::vector<unsigned char>& bytes = stream->data.bytes;
  const std::size_t held = column.name.empty() ? sizeof(std::uint32_t) : column.stride;
  if (!bytes.empty()) accessor.json("byteOffset", bytes.size() / held * column.stride);
  bytes.insert(bytes.end(), column.bytes.begin(), column.bytes.end());
  accessor.json("count", column.bytes.size() / held);
  return stream->accessors.emplace_back(document_->append("accessors", accessor));
}

int Streams::add(const Column& column) { return append(column, accessor_for(column)); }

std::vector<int> Streams::add_interleaved(std::span<const Column* const> columns) {
  if (columns.size() < 2) return {};
  Column apart = *columns.front();
  for (const Column* column : columns.subspan(1)) {
    if (kind_of(*column) != kind_of(apart)) return {};
    apart.bytes.insert(apart.bytes.end(), column->bytes.begin(), column->bytes.end());
  }
  const std::size_t most = kLargestStride / apart.stride;
  std::vector<std::vector<unsigned char>> views;
  double size = 0;
  for (std::size_t first = 0; first < columns.size(); first += most) {
    views.push_back(
        interleaved_bytes(columns.subspan(first, std::min(most, columns.size() - first))));
    size += (compressed_size(views.back()) + kViewBytes) / (1 - kInterleavingGain);
  }
  if (size > kPlainHandicap * compressed_size(encoded(apart)) ||
      size > compressed_size(unfiltered(apart)))
    return {};

  out::Buffer buffer(*document_);
  std::vector<int> accessors;
  const std::size_t count = columns.front()->count();
  for (const std::vector<unsigned char>& bytes : views) {
    const std::size_t stride = bytes.size() / count;
    const int view = buffer.add_view(std::as_bytes(std::span(bytes)), out::kArrayBuffer);
    set(items(document_->json, "bufferViews")[view], "byteStride", stride);
    for (std::size_t offset = 0; offset < stride; offset += apart.stride) {
      Object accessor = accessor_for(*columns[accessors.size()]);
      accessor.json("byteOffset", offset).json("count", count).index("bufferView", view);
      accessors.push_back(document_->append("accessors", accessor));
    }
  }
  return accessors;
}

int Streams::add_triangles(std::span<const std::uint32_t> indices, std::size_t vertex_count) {
  // The largest value of a type would restart the primitive.
  const bool is_short = vertex_count <= 0xFFFF;
  const auto* const bytes = reinterpret_cast<const unsigned char*>(indices.data());
  return append({.stride = is_short ? 2U : 4U, .bytes = {bytes, bytes + indices.size_bytes()}},
                Object()
                    .text("type", "SCALAR")
                    .index("componentType", is_short ? kUnsignedShort : kUnsignedInt));
}

void Streams::finish() {
  out::Buffer buffer(*document_);
  for (const auto& [data, accessors] : streams_) {
    const bool is_indices = data.name.empty();
    std::vector<unsigned char> bytes = is_indices ? encoded_triangles(data) : encoded(data);
    Object codec;
    codec.text("mode", is_indices ? "TRIANGLES" : "ATTRIBUTES")
        .json("byteStride", data.stride)
        .json("count", is_indices ? data.bytes.size() / sizeof(std::uint32_t) : data.count())
        .text("filter", std::array{"", "OCTAHEDRAL", "EXPONENTIAL"}[static_cast<int>(data.filter)]);
    // The codec hides whole repeated vertices, as of a mirrored or flat-shaded mesh, from Brotli.
    if (!is_indices) {
      std::vector<unsigned char> plain = unfiltered(data);
      if (compressed_size(plain) < kPlainHandicap * compressed_size(bytes)) {
        bytes = std::move(plain);
        codec = {};
      }
    }
    const int index = buffer.add_view(std::as_bytes(std::span(bytes)),
                                      is_indices ? out::kElementArrayBuffer : out::kArrayBuffer);
    Value& view = items(document_->json, "bufferViews")[index];
    if (!is_indices) set(view, "byteStride", data.stride);
    set(view, "extensions", Object().json(kMeshopt[0], codec.close()).close());
    for (const int accessor : accessors)
      set(items(document_->json, "accessors")[accessor], "bufferView", index);
  }
}

std::size_t place_encoded_views(Document& document) {
  std::size_t size = 0;
  for (Value& view : items(document.json, "bufferViews")) {
    if (meshopt_of(view).is_null()) continue;
    Value& codec = *find(*find(view, "extensions"), kMeshopt[0]);
    for (const char* key : {"buffer", "byteOffset", "byteLength"}) set(codec, key, view[key]);
    const std::size_t length = count_of(codec["count"]) * count_of(codec["byteStride"]);
    set(view, "buffer", 1);
    set(view, "byteOffset", size);
    set(view, "byteLength", length);
    size += (length + 3) / 4 * 4;
  }
  return size;
}

}  // namespace tarsus::gltf::pack
