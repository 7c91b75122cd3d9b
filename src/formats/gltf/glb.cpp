#include "glb.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace tarsus::gltf {
namespace {

constexpr std::uint32_t kMagic = 0x46546C67;        // "glTF"
constexpr std::uint32_t kJsonChunk = 0x4E4F534A;    // "JSON"
constexpr std::uint32_t kBinaryChunk = 0x004E4942;  // "BIN"
constexpr std::size_t kFileHeaderSize = 12;
constexpr std::size_t kChunkHeaderSize = 8;

std::uint32_t word_at(Bytes bytes, std::size_t offset) noexcept {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

Result<Bytes> declared_bytes(Bytes file) {
  if (file.size() < kFileHeaderSize) {
    return failure(ErrorCode::kBadInput, "the file is cut short at byte " +
                                             std::to_string(file.size()) + ", in its GLB header");
  }
  if (const std::uint32_t version = word_at(file, 4); version != 2) {
    return failure(ErrorCode::kUnsupported, "byte 4: the GLB version is " +
                                                std::to_string(version) + "; only 2 can be read");
  }
  const std::size_t length = word_at(file, 8);
  if (length > file.size()) {
    return failure(ErrorCode::kBadInput,
                   "the file is cut short at byte " + std::to_string(file.size()) +
                       ": its GLB header declares " + std::to_string(length) + " bytes");
  }
  return file.first(length);
}

}  // namespace

bool is_glb(Bytes file) noexcept { return file.size() >= 4 && word_at(file, 0) == kMagic; }

Result<Chunks> split_glb(Bytes file) {
  const Result<Bytes> glb = declared_bytes(file);
  if (!glb) return failure(glb.error());

  std::optional<Bytes> json;
  std::optional<Bytes> binary;
  for (std::size_t offset = kFileHeaderSize; offset + kChunkHeaderSize <= glb->size();) {
    const std::size_t length = word_at(*glb, offset);
    const std::uint32_t type = word_at(*glb, offset + 4);
    const Bytes rest = glb->subspan(offset + kChunkHeaderSize);
    if (length > rest.size()) {
      return failure(ErrorCode::kBadInput, "byte " + std::to_string(offset) + ": a GLB chunk of " +
                                               std::to_string(length) + " bytes starts with only " +
                                               std::to_string(rest.size()) + " left");
    }
    if (type == kJsonChunk && !json) json = rest.first(length);
    if (type == kBinaryChunk && !binary) binary = rest.first(length);
    offset += kChunkHeaderSize + length;
  }
  if (!json) return failure(ErrorCode::kBadInput, "byte 12: the GLB has no JSON chunk");
  return Chunks{.json = *json, .binary = binary};
}

std::string join_glb(std::string json, std::string_view binary) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const std::size_t size = kFileHeaderSize + kChunkHeaderSize + json.size() +
                           (binary.empty() ? 0 : kChunkHeaderSize + binary.size());
  std::string file;
  file.reserve(size);
  const auto append_words = [&](std::initializer_list<std::size_t> values) {
    for (const std::size_t value : values) {
      const auto word = static_cast<std::uint32_t>(value);
      file.append(reinterpret_cast<const char*>(&word), sizeof word);
    }
  };
  append_words({kMagic, 2, size, json.size(), kJsonChunk});
  file.append(json);
  if (!binary.empty()) append_words({binary.size(), kBinaryChunk});
  file.append(binary);
  return file;
}

}  // namespace tarsus::gltf
