#include "document.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "formats/base64.hpp"
#include "glb.hpp"
#include "packed.hpp"
#include "screen.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus::gltf {
namespace {

using BufferData = std::vector<unsigned char>;

constexpr std::uint64_t kBaseAllowance = std::uint64_t{1} << 23U;
constexpr std::uint64_t kAllowancePerByte = 64;
constexpr std::uint64_t kLargestAllowance = std::uint64_t{1} << 29U;
constexpr std::uint64_t kMostBufferBytes = std::uint64_t{1} << 31U;

Result<BufferData> first_bytes(Bytes bytes, std::size_t size, const std::string& origin) {
  if (bytes.size() < size) {
    return failure(ErrorCode::kBadInput, origin + " is cut short: it has " +
                                             std::to_string(bytes.size()) + " of the " +
                                             std::to_string(size) + " bytes declared");
  }
  BufferData data(size);
  if (size > 0) std::memcpy(data.data(), bytes.data(), size);
  return data;
}

Result<BufferData> load_embedded(const std::string& uri, std::size_t size) {
  const std::optional<std::vector<std::byte>> bytes = detail::from_data_uri(uri);
  if (!bytes) return failure(ErrorCode::kBadInput, "its data URI is not base64");
  return first_bytes(*bytes, size, "its data URI");
}

Result<BufferData> load_external(const std::string& uri, std::size_t size,
                                 const detail::Surroundings& surroundings) {
  const Result<std::string> path = detail::linked_file(detail::percent_decoded(uri), surroundings);
  if (!path) return failure(path.error());
  const Result<std::vector<std::byte>> bytes = surroundings.files->read(*path);
  if (!bytes) return failure(bytes.error());
  return first_bytes(*bytes, size, *path);
}

Result<BufferData> load_buffer(const BufferReference& buffer, std::optional<Bytes> binary_chunk,
                               const detail::Surroundings& surroundings) {
  if (buffer.uri) {
    if (buffer.uri->starts_with("data:")) return load_embedded(*buffer.uri, buffer.size);
    return load_external(*buffer.uri, buffer.size, surroundings);
  }
  if (binary_chunk) return first_bytes(*binary_chunk, buffer.size, "the GLB's binary chunk");
  return failure(ErrorCode::kBadInput, "it has no URI, and is not a GLB's binary chunk");
}

/// The buffers that only meshopt's views lie in, which need not exist.
std::vector<bool> find_fallbacks(const tinygltf::Model& model, std::size_t buffers) {
  std::vector<bool> is_fallback(buffers);
  for (const tinygltf::BufferView& view : model.bufferViews) {
    if (view.extensions.contains(kMeshopt)) is_fallback[view.buffer] = true;
  }
  for (const tinygltf::BufferView& view : model.bufferViews) {
    const auto packed = view.extensions.find(kMeshopt);
    is_fallback[packed == view.extensions.end() ? view.buffer
                                                : count_in(packed->second, "buffer")] = false;
  }
  return is_fallback;
}

}  // namespace

Result<Document> load_document(Bytes file, const detail::Surroundings& surroundings) {
  const Result<Chunks> chunks = is_glb(file) ? split_glb(file) : Chunks{.json = file};
  if (!chunks) return failure(chunks.error());
  std::string storage;
  Result<ScreenedJson> json = screen_json(decode_text(chunks->json, storage));
  if (!json) return failure(json.error());

  Document document{.pass_through = std::move(json->pass_through)};
  std::string error;
  std::string warning;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&document.model, &error, &warning,
                                                json->text.data(),
                                                static_cast<unsigned>(json->text.size()), "")) {
    // Complaints that tinygltf went past come before the one that stopped it.
    error.erase(error.find_last_not_of('\n') + 1);
    return failure(ErrorCode::kBadInput, error.substr(error.rfind('\n') + 1));
  }

  const std::vector<bool> is_fallback = find_fallbacks(document.model, json->buffers.size());
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < json->buffers.size(); ++i) {
    auto data = load_buffer(json->buffers[i], i == 0 ? chunks->binary : std::nullopt, surroundings);
    if (!data && !is_fallback[i]) return failure(data.error().at(place("buffers", i)));
    bytes += (document.model.buffers.emplace_back().data = std::move(data).value_or(BufferData()))
                 .size();
    if (bytes > kMostBufferBytes)
      return failure(ErrorCode::kLimit, "its buffers pass the limit of 2 GiB");
  }
  if (const auto done = unpack_meshopt(document.model); !done) return failure(done.error());
  if (const auto done = unpack_draco(document.model); !done) return failure(done.error());

  bytes = chunks->json.size();
  for (const tinygltf::Buffer& buffer : document.model.buffers) bytes += buffer.data.size();
  document.allowance = std::min(kBaseAllowance + kAllowancePerByte * bytes, kLargestAllowance);
  return document;
}

}  // namespace tarsus::gltf
