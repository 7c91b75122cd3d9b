#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

// The outside of an archive: a header, then tagged sections, each under its own checksum so that
// an error can name the damaged one.

namespace tarsus::detail {

inline constexpr std::array<std::uint8_t, 8> kMagic{0x89, 'T', 'A', 'R', 'S', 'U', 'S', '\n'};
inline constexpr std::uint32_t kFormatVersion = 1;

inline constexpr std::string_view kSkeletonTag = "SKEL";
inline constexpr std::string_view kSkinTag = "SKIN";
inline constexpr std::string_view kClipTag = "CLIP";

/// At least this many bytes of the file follow each payload, so a vector load may start anywhere
/// inside one.
inline constexpr std::size_t kBytesAfterPayload = 48;

struct Section {
  /// Four characters. A reader may skip a section whose tag starts in lower case.
  std::string_view tag;
  Bytes payload;
  /// Of the payload, from the start of the file. Not needed for writing.
  std::size_t offset = 0;

  /// With its header and padding.
  [[nodiscard]] std::size_t size_in_file() const noexcept;
  /// As in "section CLIP at byte 1024".
  [[nodiscard]] std::string place() const;
};

[[nodiscard]] bool has_magic(Bytes file) noexcept;

/// Checks the header and every checksum.
[[nodiscard]] Result<std::vector<Section>> split_sections(Bytes file);

/// The inverse of split_sections. Requires payloads of less than 4 GiB.
[[nodiscard]] std::vector<std::byte> join_sections(std::span<const Section> sections);

}  // namespace tarsus::detail
