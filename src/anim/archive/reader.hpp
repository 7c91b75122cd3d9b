#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "anim/clip_data.hpp"
#include "tarsus/anim/format.hpp"
#include "tarsus/anim/mesh.hpp"
#include "tarsus/anim/skeleton.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/anim/spring_rig.hpp"
#include "tarsus/core/allocator.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::detail {

/// Walks through a section's payload and remembers the first fault. After one, numbers read as 0
/// and arrays must not be touched: test ok() between taking an array and using it.
class Reader {
 public:
  explicit Reader(const Section& section) : section_(section) {}

  template <class T>
  Unaligned<T> array(std::uint64_t count, const char* what) {
    const auto* start = reinterpret_cast<const std::uint8_t*>(section_.payload.data()) + position_;
    if (count > remaining() / sizeof(T)) {
      fail("the section ends inside " + std::string(what));
    } else if (ok()) {
      position_ += static_cast<std::size_t>(count) * sizeof(T);
    }
    return {start};
  }

  template <class T>
  T value(const char* what) {
    const Unaligned<T> one = array<T>(1, what);
    return ok() ? one[0] : T{};
  }

  std::string_view text(const char* what) {
    const auto size = value<std::uint16_t>(what);
    const auto* start = reinterpret_cast<const char*>(array<char>(size, what).bytes);
    return ok() ? std::string_view(start, size) : std::string_view();
  }

  void fail(const std::string& cause, ErrorCode code = ErrorCode::kBadInput) {
    if (!ok()) return;
    error_ = Error(code, section_.place() + ", near byte " +
                             std::to_string(section_.offset + position_) + ": " + cause);
  }

  /// Fails unless the condition holds. Returns ok().
  bool require(bool condition, const char* cause) {
    if (!condition) fail(cause);
    return ok();
  }

  [[nodiscard]] bool ok() const noexcept { return !error_; }
  [[nodiscard]] std::size_t remaining() const noexcept {
    return section_.payload.size() - position_;
  }

  /// The first fault, if any. Bytes left over are one.
  [[nodiscard]] Result<void> finish() {
    require(remaining() == 0, "the section goes on after its last field");
    if (error_) return failure(*error_);
    return {};
  }

 private:
  Section section_;
  std::size_t position_ = 0;
  std::optional<Error> error_;
};

[[nodiscard]] Result<Skeleton> read_skeleton(const Section& section, Allocator* allocator);

[[nodiscard]] Result<Skin> read_skin(const Section& section, const Skeleton& skeleton);

[[nodiscard]] Result<SpringRig> read_spring_rig(const Section& section, std::size_t joint_count);

/// A checked mesh, and what it points to outside the archive's bytes.
struct MeshData {
  /// Complete but for its skin, which may yet move in memory.
  Mesh mesh;
  /// An index among the archive's skins, or -1 for `own_skin`.
  std::int32_t skin = -1;
  Skin own_skin;
  Buffer<MorphTarget> targets;
  /// The section, if its floats are not aligned where they lie.
  Buffer<std::uint32_t> aligned_copy;
};

[[nodiscard]] Result<MeshData> read_mesh(Section section, std::size_t joint_count,
                                         std::span<const Skin> skins, Allocator* allocator);

/// Finds the parts of a clip and checks every count, index and offset that a kernel will trust.
/// The result points into the section and the skeleton.
[[nodiscard]] Result<ClipData> read_clip(const Section& section, const SkeletonData& skeleton);

/// Gives the clip its events, contacts and root motion.
[[nodiscard]] Result<void> read_marks(const Section& section, ClipData& clip);

}  // namespace tarsus::detail
