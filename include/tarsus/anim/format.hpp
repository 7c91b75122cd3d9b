#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/anim/skeleton.hpp"
#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"

// The constants and the arithmetic of a .tarsus file that its reader and its writer must agree on.
// docs/format.md defines the terms, and codec2.hpp has what belongs to the codec that is written.

namespace tarsus::detail {

// The outside of an archive: a header, then tagged sections, each under its own checksum so that
// an error can name the damaged one.

inline constexpr std::array<std::uint8_t, 8> kMagic{0x89, 'T', 'A', 'R', 'S', 'U', 'S', '\n'};
inline constexpr std::uint32_t kFormatVersion = 1;

inline constexpr std::string_view kSkeletonTag = "SKEL";
inline constexpr std::string_view kSkinTag = "SKIN";
inline constexpr std::string_view kClipTag = "CLIP";
inline constexpr std::string_view kMeshTag = "mesh";
inline constexpr std::string_view kSpringsTag = "sprg";
inline constexpr std::string_view kGraphTag = "grph";
inline constexpr std::string_view kRobotTag = "robt";
// It follows the section of the clip that it belongs to.
inline constexpr std::string_view kMarksTag = "mark";

enum class ColliderShape : std::uint8_t { kSphere, kCapsule, kPlane };
enum class LimitShape : std::uint8_t { kNone, kCone, kHinged };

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

// The same for an archive inside another file, whose checksums are 0 and are not checked.
[[nodiscard]] Result<std::vector<Section>> split_bare_sections(Bytes file);
[[nodiscard]] std::vector<std::byte> join_bare_sections(std::span<const Section> sections);

// Which attributes a mesh or a morph target has, besides positions.
inline constexpr std::uint32_t kHasNormals = 1;
inline constexpr std::uint32_t kHasTangents = 2;
inline constexpr std::uint32_t kHasUvs = 4;
// A skinned mesh may have one of these.
inline constexpr std::uint32_t kIsDualQuaternion = 8;
inline constexpr std::uint32_t kHasDualWeights = 16;

/// How far a vertex's weights may add up from 1.
inline constexpr float kWeightSumTolerance = 1e-4F;

// A joint's *slot* is its place in depth-first order. Eight slots make a *block*, whose ten
// components each fill a vector, and eight blocks make a *page*, which kernels take in one go so
// that their scratch memory fits on the stack.

/// Valid while any copy of the skeleton lives.
struct SlotOrder {
  std::span<const std::uint16_t> slot_of_joint;
  std::span<const std::uint16_t> joint_of_slot;
  /// For each slot, the slot after its last descendant.
  std::span<const std::uint16_t> subtree_end;
};

[[nodiscard]] SlotOrder slot_order(const Skeleton& skeleton) noexcept;

inline constexpr std::size_t kLanes = 8;
inline constexpr std::size_t kPageBlocks = 8;
inline constexpr std::size_t kPageJoints = kLanes * kPageBlocks;

// The first of each property's components in a block.
inline constexpr std::size_t kRotation = 0;
inline constexpr std::size_t kTranslation = 4;
inline constexpr std::size_t kScale = 7;
inline constexpr std::size_t kComponents = 10;

inline constexpr std::size_t kBlockValues = kComponents * kLanes;
inline constexpr std::size_t kPageValues = kBlockValues * kPageBlocks;
/// How many groups of `size` it takes to hold `count` things.
constexpr std::size_t groups_of(std::size_t size, std::size_t count) noexcept {
  return (count + size - 1) / size;
}

/// Where a slot's component lies among the floats of its page.
constexpr std::size_t place_in_page(std::size_t slot, std::size_t component) noexcept {
  return slot % kPageJoints / kLanes * kBlockValues + component * kLanes + slot % kLanes;
}

// What all codecs have in common: a clip's flags and runs, and a table whose rows are cut into
// segments.

enum class Codec : std::uint8_t { kFirst = 1, kSecond = 2 };

// The bits of a clip's flags.
inline constexpr std::uint8_t kHoldsFlag = 1;
inline constexpr std::uint8_t kAdditiveFlag = 2;
inline constexpr std::uint8_t kBoundsFlag = 4;
inline constexpr std::uint8_t kFramesFlag = 8;
inline constexpr std::uint8_t kKeyedFlag = 16;

/// Segments never cross a multiple of this many rows, so one word says where a window's start.
inline constexpr std::size_t kWindowRows = 64;
/// Eight residuals of this width, starting at any bit, fit in one 16-byte load.
inline constexpr int kMaxWidth = 15;
inline constexpr int kMaxRange = 15;
/// Bytes that describe one channel in one segment. The first holds its width and its range.
inline constexpr std::size_t kCurveBytes = 4;

/// 2^31 / n, rounded up, for each length that a segment can have; 0 for 0.
inline constexpr auto kReciprocals = [] {
  std::array<std::uint32_t, kWindowRows + 1> table{};
  for (std::uint32_t n = 1; n < table.size(); ++n) table[n] = ((1U << 31U) - 1) / n + 1;
  return table;
}();

/// `value` / `rows`, rounded down, sooner than a division gives it. Requires value < 2^25.
constexpr std::uint32_t divide_by_rows(std::uint32_t value, int rows) noexcept {
  return static_cast<std::uint32_t>(std::uint64_t{value} * kReciprocals[rows] >> 31U);
}

// A joint's axes are a quaternion (x, y, z, 1) with x, y and z in [-1/2, 1/2), packed from the top
// of a word down in 11, 11 and 10 bits.
inline constexpr int kAxisBits = 11;
inline constexpr std::uint32_t kAxisMask = ~0U << (32 - kAxisBits);
inline constexpr float kAxisFactor = 0x1p-32F;

/// Evenly spaced rows, from the end of the run before (or from time 0 and row 0) on.
struct Run {
  double end_time;
  std::uint32_t intervals;
  /// The row shown at `end_time`. It follows the run's own last row where values step there, and
  /// is 0 at the end of a clip that loops.
  std::uint32_t end_row;
};

/// Evenly spaced frames, from the end of the ones before (or from time 0 and frame 0) on.
struct FrameRun {
  double end_time;
  std::uint32_t end_frame;
};

/// Two halves of a bit set, so that the struct has no padding.
struct Window {
  std::uint32_t starts_low;
  std::uint32_t starts_high;
  std::uint32_t first_segment;

  /// Bit i is set if a segment starts at the window's row i.
  [[nodiscard]] constexpr std::uint64_t starts() const noexcept {
    return starts_low | std::uint64_t{starts_high} << 32U;
  }
};

static_assert(sizeof(Run) == 16 && sizeof(Window) == 12);

}  // namespace tarsus::detail
