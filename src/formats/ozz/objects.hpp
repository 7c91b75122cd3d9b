#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cursor.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus::ozz {

// Each of these reads what follows an object's tag and version, and leaves any fault in the cursor.
[[nodiscard]] std::vector<SourceJoint> read_skeleton(Cursor& in);
[[nodiscard]] std::vector<SourceJoint> read_raw_skeleton(Cursor& in);
[[nodiscard]] SourceClip read_animation(Cursor& in, std::uint32_t version);
[[nodiscard]] SourceClip read_raw_animation(Cursor& in);

/// The objects of one file. Each clip has curves for as many joints as its own skeleton had.
struct Contents {
  std::optional<std::vector<SourceJoint>> joints;
  std::vector<SourceClip> clips;
  std::vector<std::string> notes;
};

/// The tag that the bytes begin with, such as "ozz-skeleton"; empty if they begin with none.
[[nodiscard]] std::string_view tag_at(Bytes bytes) noexcept;

[[nodiscard]] Result<Contents> read_contents(Bytes file);

}  // namespace tarsus::ozz
