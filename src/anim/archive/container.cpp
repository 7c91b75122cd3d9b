#include <xxhash.h>
#include <algorithm>
#include <cstring>
#include <string>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/core/download.hpp"

namespace tarsus::detail {
namespace {

constexpr std::size_t kAlignment = 16;
constexpr std::string_view kEndTag = "END.";
constexpr std::array<std::byte, 32> kEndPayload{};

struct FileHeader {
  std::array<std::uint8_t, 8> magic;
  std::uint64_t version;
  std::uint64_t size;
  std::uint64_t checksum;
};

/// The checksum comes first, so that it covers one stretch of bytes: the rest of the section.
struct SectionHeader {
  std::uint64_t checksum;
  std::array<char, 4> tag;
  std::uint32_t size;
};

static_assert(sizeof(FileHeader) == 32 && sizeof(SectionHeader) == 16);

template <class Header>
Header header_at(Bytes file, std::size_t offset) {
  Header header;
  std::memcpy(&header, file.data() + offset, sizeof(Header));
  return header;
}

/// Null where there are none. As a pointer, it is linked only into programs that check any.
using Hash = std::uint64_t (*)(Bytes bytes);

std::uint64_t xxh3(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Bytes covered_by_header(Bytes file) { return file.first(offsetof(FileHeader, checksum)); }

Bytes covered_in_section(Bytes section) { return section.subspan(offsetof(SectionHeader, tag)); }

tl::unexpected<Error> bad(const std::string& message) {
  return failure(ErrorCode::kBadInput, message);
}

Result<void> check_header(Bytes file, Hash hash) {
  const std::size_t size = file.size();
  if (!has_magic(file)) {
    if (Result<void> real = check_download(file); !real) return real;
    return bad("byte 0: not a Tarsus archive, since it does not start with \\x89TARSUS");
  }
  if (file.size() < sizeof(FileHeader)) {
    return bad("byte " + std::to_string(size) +
               ": the file ends inside its header; it is truncated");
  }
  const auto header = header_at<FileHeader>(file, 0);
  if (hash != nullptr && header.checksum != hash(covered_by_header(file))) {
    return bad("bytes 0 to 31: the header does not match its checksum; the file is corrupted");
  }
  if (header.version != kFormatVersion) {
    return failure(ErrorCode::kUnsupported,
                   "byte 8: the format's version is " + std::to_string(header.version) +
                       " and this Tarsus reads version " + std::to_string(kFormatVersion) +
                       "; use a newer one");
  }
  const std::uint64_t declared = header.size;
  if (header.size > file.size()) {
    return bad("byte " + std::to_string(size) + ": the file ends here, but its header declares " +
               std::to_string(declared) + " bytes; it is truncated");
  }
  if (header.size < file.size()) {
    return bad("byte " + std::to_string(declared) + ": the archive ends here, but the file has " +
               std::to_string(size) + " bytes");
  }
  return {};
}

Result<Section> section_at(Bytes file, std::size_t offset, Hash hash) {
  if (file.size() - offset < sizeof(SectionHeader)) {
    return bad("byte " + std::to_string(offset) + ": the closing section is missing");
  }
  const auto header = header_at<SectionHeader>(file, offset);
  const auto* tag = reinterpret_cast<const char*>(&file[offset + offsetof(SectionHeader, tag)]);
  Section section{{tag, header.tag.size()}, {}, offset + sizeof(SectionHeader)};
  const std::size_t room = (file.size() - section.offset) / kAlignment * kAlignment;
  if (header.size > room) {
    return bad(section.place() + ": it declares " + std::to_string(header.size) +
               " bytes, but only " + std::to_string(room) + " are left; the file is corrupted");
  }
  section.payload = file.subspan(section.offset, header.size);
  if (hash != nullptr &&
      header.checksum != hash(covered_in_section(file.subspan(offset, section.size_in_file())))) {
    return bad(section.place() + ": its " + std::to_string(section.size_in_file()) +
               " bytes do not match their checksum; the file is corrupted");
  }
  return section;
}

void append_section(const Section& section, Hash hash, std::vector<std::byte>& file) {
  const std::size_t offset = file.size();
  file.resize(offset + section.size_in_file());
  const std::span<std::byte> out = std::span(file).subspan(offset);
  SectionHeader header{0, {}, static_cast<std::uint32_t>(section.payload.size())};
  std::ranges::copy(section.tag, header.tag.begin());
  std::memcpy(out.data(), &header, sizeof(header));
  std::ranges::copy(section.payload, out.begin() + sizeof(header));
  if (hash != nullptr) header.checksum = hash(covered_in_section(out));
  std::memcpy(out.data(), &header, sizeof(header));
}

Result<std::vector<Section>> split_file(Bytes file, Hash hash) {
  if (auto checked = check_header(file, hash); !checked) return failure(checked.error());
  std::vector<Section> sections;
  for (std::size_t offset = sizeof(FileHeader);;) {
    const Result<Section> section = section_at(file, offset, hash);
    if (!section) return failure(section.error());
    offset += section->size_in_file();
    if (section->tag == kEndTag) {
      if (section->payload.size() == kEndPayload.size() && offset == file.size()) return sections;
      return bad(section->place() + ": the closing section must hold 32 bytes and end the file");
    }
    sections.push_back(*section);
  }
}

std::vector<std::byte> join_file(std::span<const Section> sections, Hash hash) {
  std::vector<std::byte> file(sizeof(FileHeader));
  for (const Section& section : sections) append_section(section, hash, file);
  append_section({kEndTag, kEndPayload}, hash, file);
  FileHeader header{kMagic, kFormatVersion, file.size(), 0};
  if (hash != nullptr)
    header.checksum = hash(covered_by_header(std::as_bytes(std::span(&header, 1))));
  std::memcpy(file.data(), &header, sizeof(header));
  return file;
}

}  // namespace

std::size_t Section::size_in_file() const noexcept {
  return sizeof(SectionHeader) + groups_of(kAlignment, payload.size()) * kAlignment;
}

std::string Section::place() const {
  std::string name(tag);
  std::ranges::replace_if(name, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "section " + name + " at byte " + std::to_string(offset - sizeof(SectionHeader));
}

bool has_magic(Bytes file) noexcept {
  return file.size() >= kMagic.size() &&
         std::memcmp(file.data(), kMagic.data(), kMagic.size()) == 0;
}

Result<std::vector<Section>> split_sections(Bytes file) { return split_file(file, xxh3); }

Result<std::vector<Section>> split_bare_sections(Bytes file) { return split_file(file, nullptr); }

std::vector<std::byte> join_sections(std::span<const Section> sections) {
  return join_file(sections, xxh3);
}

std::vector<std::byte> join_bare_sections(std::span<const Section> sections) {
  return join_file(sections, nullptr);
}

}  // namespace tarsus::detail
