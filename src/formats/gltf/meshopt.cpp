#include <meshoptimizer.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "packed.hpp"

namespace tarsus::gltf {
namespace {

/// The codecs spend at least two bits on sixteen bytes.
constexpr std::uint64_t kBestMeshoptRatio = 64;

struct Stream {
  std::span<const unsigned char> bytes;
  std::size_t count = 0;
  std::size_t stride = 0;
  std::string mode;
  std::string filter;
};

/// The library asserts all this.
bool is_decodable(const Stream& stream) {
  const std::size_t stride = stream.stride;
  if (stream.mode == "ATTRIBUTES") {
    return stride > 0 && stride <= 256 && stride % 4 == 0 &&
           (stream.filter == "NONE" || stream.filter == "EXPONENTIAL" ||
            (stream.filter == "OCTAHEDRAL" && stride <= 8) ||
            (stream.filter == "QUATERNION" && stride == 8));
  }
  return (stride == 2 || stride == 4) && stream.filter == "NONE" &&
         (stream.mode == "INDICES" || (stream.mode == "TRIANGLES" && stream.count % 3 == 0));
}

Result<Stream> find_stream(const tinygltf::Model& model, const tinygltf::Value& extension) {
  const std::vector<unsigned char>& buffer = model.buffers[count_in(extension, "buffer")].data;
  const std::uint64_t end =
      std::uint64_t{count_in(extension, "byteOffset")} + count_in(extension, "byteLength");
  if (end > buffer.size()) {
    return failure(ErrorCode::kBadInput, "its compressed data end at byte " + std::to_string(end) +
                                             " of a buffer of " + std::to_string(buffer.size()));
  }
  Stream stream{std::span(buffer)
                    .first(static_cast<std::size_t>(end))
                    .subspan(count_in(extension, "byteOffset")),
                count_in(extension, "count"), count_in(extension, "byteStride"),
                extension.Get("mode").Get<std::string>(),
                extension.Has("filter") ? extension.Get("filter").Get<std::string>() : "NONE"};
  if (stream.count > 0 && is_decodable(stream)) return stream;
  return failure(ErrorCode::kBadInput, "meshopt has no mode '" + stream.mode +
                                           "' with the filter '" + stream.filter + "' for " +
                                           std::to_string(stream.count) + " elements of " +
                                           std::to_string(stream.stride) + " bytes");
}

Result<std::vector<unsigned char>> decode_stream(const Stream& stream) {
  const auto& [bytes, count, stride, mode, filter] = stream;
  std::vector<unsigned char> data(count * stride);
  int (*codec)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) =
      meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") codec = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") codec = meshopt_decodeIndexSequence;
  if (codec(data.data(), count, stride, bytes.data(), bytes.size()) != 0) {
    return failure(ErrorCode::kBadInput, "its meshopt data are damaged, or of a later version");
  }
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(data.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(data.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(data.data(), count, stride);
  return data;
}

}  // namespace

Result<void> unpack_meshopt(tinygltf::Model& model) {
  std::uint64_t room = 0;
  for (const tinygltf::Buffer& buffer : model.buffers)
    room += kBestMeshoptRatio * buffer.data.size();

  for (std::size_t i = 0; i < model.bufferViews.size(); ++i) {
    tinygltf::BufferView& view = model.bufferViews[i];
    const auto extension = view.extensions.find(kMeshopt);
    if (extension == view.extensions.end()) continue;
    auto data = find_stream(model, extension->second).and_then([&](const Stream& stream) {
      const std::uint64_t size = std::uint64_t{stream.count} * stream.stride;
      if (size > std::min<std::uint64_t>(room, 0x7FFFFFFF)) {
        return Result<std::vector<unsigned char>>(failure(
            ErrorCode::kLimit,
            "it declares " + std::to_string(size) + " bytes, more than the file's data can hold"));
      }
      room -= size;
      return decode_stream(stream);
    });
    if (!data) return failure(data.error().at(place("bufferViews", i)));
    view.buffer = static_cast<int>(model.buffers.size());
    view.byteOffset = 0;
    view.byteLength = data->size();
    model.buffers.emplace_back().data = std::move(*data);
  }
  return {};
}

}  // namespace tarsus::gltf
