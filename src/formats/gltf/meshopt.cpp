#include <algorithm>
#include <cstdint>
#include <utility>

#include <meshoptimizer/meshoptimizer.h>

#include "accessor.hpp"

namespace tarsus::gltf {
namespace {

struct Stream {
  Bytes bytes;
  std::size_t count = 0;
  std::size_t stride = 0;
  std::string mode;
  std::string filter;
};

/// The library asserts all this.
bool is_well_formed(const Stream& stream) {
  const auto& [bytes, count, stride, mode, filter] = stream;
  if (mode == "ATTRIBUTES") {
    return stride > 0 && stride <= 256 && stride % 4 == 0 &&
           (filter == "NONE" || filter == "EXPONENTIAL" ||
            ((filter == "OCTAHEDRAL" || filter == "COLOR") && stride <= 8) ||
            (filter == "QUATERNION" && stride == 8));
  }
  return (stride == 2 || stride == 4) && filter == "NONE" &&
         (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
}

Result<std::vector<std::byte>> decode_stream(const Stream& stream, std::uint64_t& room) {
  const auto& [bytes, count, stride, mode, filter] = stream;
  if (count == 0 || !is_well_formed(stream)) {
    return failure(ErrorCode::kBadInput, "meshopt has no mode '" + mode + "' with the filter '" +
                                             filter + "' for " + std::to_string(count) +
                                             " elements of " + std::to_string(stride) + " bytes");
  }
  const std::uint64_t size = std::uint64_t{count} * stride;
  if (size > std::min<std::uint64_t>(room, 0x7FFFFFFF)) {
    return failure(ErrorCode::kLimit, "it declares " + std::to_string(size) +
                                          " bytes, more than the file's data can hold");
  }
  room -= size;

  std::vector<std::byte> data(count * stride);
  int (*codec)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) =
      meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") codec = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") codec = meshopt_decodeIndexSequence;
  if (codec(data.data(), count, stride, reinterpret_cast<const unsigned char*>(bytes.data()),
            bytes.size()) != 0)
    return failure(ErrorCode::kBadInput, "its meshopt data are damaged, or of a later version");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(data.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(data.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(data.data(), count, stride);
  if (filter == "COLOR") meshopt_decodeFilterColor(data.data(), count, stride);
  return data;
}

Result<Stream> find_stream(const Document& document, const Value& extension) {
  const Bytes buffer = document.buffers[count_of(extension["buffer"])];
  const std::size_t offset = count_of(extension["byteOffset"]);
  const std::size_t size = count_of(extension["byteLength"]);
  if (offset + size > buffer.size()) {
    return failure(ErrorCode::kBadInput, "its compressed data end at byte " +
                                             std::to_string(offset + size) + " of a buffer of " +
                                             std::to_string(buffer.size()));
  }
  const Value& filter = extension["filter"];
  return Stream{buffer.subspan(offset, size), count_of(extension["count"]),
                count_of(extension["byteStride"]), extension["mode"].text,
                filter.is_null() ? "NONE" : filter.text};
}

}  // namespace

Result<void> unpack_meshopt(Document& document) {
  // The codecs spend at least two bits on 256 bytes.
  constexpr std::uint64_t kBestRatio = 1024;
  std::uint64_t room = 0;
  for (const Bytes buffer : document.buffers) room += kBestRatio * buffer.size();

  const std::span<Value> views = items(document.json, "bufferViews");
  for (int i = 0; i < std::ssize(views); ++i) {
    Value& view = views[i];
    if (meshopt_of(view).is_null()) continue;
    auto data = find_stream(document, meshopt_of(view)).and_then([&](const Stream& stream) {
      return decode_stream(stream, room);
    });
    if (!data) return failure(data.error().at(place("bufferViews", i)));
    for (const std::string_view name : kMeshopt) erase_extension(view, name);
    erase(view, "byteOffset");
    set(view, "byteLength", data->size());
    set(view, "buffer", document.add_buffer(std::move(*data)));
  }
  return {};
}

}  // namespace tarsus::gltf
