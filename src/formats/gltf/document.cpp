#include "document.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/base64.hpp"
#include "glb.hpp"
#include "tarsus/core/download.hpp"
#include "tarsus/text/decode.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::gltf {
namespace {

using BufferData = std::vector<std::byte>;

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
  return BufferData(bytes.data(), bytes.data() + size);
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
  // A buffer has no signature, so a page that is long enough would pass for its numbers.
  if (const Result<void> real = detail::check_download(*bytes); !real && bytes->size() != size)
    return failure(real.error().at(*path));
  return first_bytes(*bytes, size, *path);
}

Result<BufferData> load_buffer(const Value& buffer, std::optional<Bytes> binary_chunk,
                               const detail::Surroundings& surroundings) {
  const std::size_t size = count_of(buffer["byteLength"]);
  if (const Value& uri = buffer["uri"]; !uri.is_null()) {
    if (uri.text.starts_with("data:")) return load_embedded(uri.text, size);
    return load_external(uri.text, size, surroundings);
  }
  if (binary_chunk) return first_bytes(*binary_chunk, size, "the GLB's binary chunk");
  return failure(ErrorCode::kBadInput, "it has no URI, and is not a GLB's binary chunk");
}

/// The buffers that only meshopt's views lie in, which need not exist.
std::vector<bool> find_fallbacks(const Value& json) {
  std::vector<bool> is_fallback(json["buffers"].children.size());
  const std::vector<Value>& views = json["bufferViews"].children;
  for (const Value& view : views) {
    if (!meshopt_of(view).is_null()) is_fallback[count_of(view["buffer"])] = true;
  }
  for (const Value& view : views) {
    const Value& packed = meshopt_of(view);
    is_fallback[count_of((packed.is_null() ? view : packed)["buffer"])] = false;
  }
  return is_fallback;
}

Result<Value> parse(std::string_view text) {
  Result<Value> json = parse_json_file(text);
  if (!json) return json;
  return check_schema(*json).map([&] { return std::move(*json); });
}

Document document_of(Value json, std::shared_ptr<const GltfFile> file) {
  return {std::move(json), {file->buffers.begin(), file->buffers.end()}, std::move(file)};
}

}  // namespace

int Document::add_buffer(std::vector<std::byte> bytes) {
  buffers.emplace_back(*added.emplace_back(std::make_shared<const BufferData>(std::move(bytes))));
  return static_cast<int>(buffers.size() - 1);
}

int Document::append(std::string_view array, const Object& element) {
  if (find(json, array) == nullptr) json.add(array, Value::array());
  return add(find(json, array)->children, element);
}

const Value& meshopt_of(const Value& view) {
  const Value& first = view["extensions"][kMeshopt[0]];
  return first.is_null() ? view["extensions"][kMeshopt[1]] : first;
}

Result<Document> load_document(Bytes bytes, const detail::Surroundings& surroundings) {
  const Result<Chunks> chunks = is_glb(bytes) ? split_glb(bytes) : Chunks{.json = bytes};
  if (!chunks) return failure(chunks.error());
  std::string storage;
  GltfFile file{std::string(decode_text(chunks->json, storage))};
  if (const std::size_t first = file.json.find_first_not_of(" \t\r\n");
      !is_glb(bytes) && first != std::string::npos && file.json[first] != '{') {
    return failure(ErrorCode::kBadInput,
                   "byte 0: this is not glTF, which begins with 'glTF' or, as JSON, with '{'");
  }
  Result<Value> json = parse(file.json);
  if (!json) return failure(json.error());

  const std::vector<bool> is_fallback = find_fallbacks(*json);
  std::uint64_t size = 0;
  for (const Value& buffer : (*json)["buffers"].children) {
    const std::size_t i = file.buffers.size();
    auto data = load_buffer(buffer, i == 0 ? chunks->binary : std::nullopt, surroundings);
    if (!data && !is_fallback[i]) return failure(data.error().at(place("buffers", i)));
    size += file.buffers.emplace_back(std::move(data).value_or(BufferData())).size();
    if (size > kMostBufferBytes)
      return failure(ErrorCode::kLimit, "its buffers pass the limit of 2 GiB");
  }
  return document_of(std::move(*json), std::make_shared<const GltfFile>(std::move(file)));
}

Result<Document> reload_document(std::shared_ptr<const GltfFile> file) {
  Result<Value> json = parse(file->json);
  if (!json) return failure(json.error());
  if ((*json)["buffers"].children.size() != file->buffers.size())
    return failure(ErrorCode::kBadInput, "the scene's original lacks some of its buffers");
  return document_of(std::move(*json), std::move(file));
}

Result<void> unpack(Document& document) {
  if (auto done = unpack_meshopt(document); !done) return done;
  if (auto done = unpack_draco(document); !done) return done;
  std::uint64_t bytes = document.file->json.size();
  for (const Bytes buffer : document.buffers) bytes += buffer.size();
  document.allowance = std::min(kBaseAllowance + kAllowancePerByte * bytes, kLargestAllowance);
  return {};
}

}  // namespace tarsus::gltf
