#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tarsus/jobs/context.hpp"

namespace tarsus {

struct SavedFile {
  std::string path;
  std::size_t bytes = 0;
  std::vector<std::string> clips;
};

[[nodiscard]] Fields fields_of(SaveOptions& options);
[[nodiscard]] Fields fields_of(SavedFile& file);

/// The format that writes a file of this name. The error lists the endings that would do, after
/// the caller's `others`.
[[nodiscard]] Result<const Format*> output_format(const std::string& name, FormatTable formats,
                                                  std::string_view others = {});

/// Writes the scene in the format that the name's ending tells, whole or not at all, and notes what
/// that cannot hold. `{clip}` in the name gives each clip a file; without that, a BVH file holds
/// the first clip. Validates the scene first, and checks every name before it writes any.
[[nodiscard]] Result<std::vector<SavedFile>> save_scene(Scene scene, const std::string& name,
                                                        const SaveOptions& options,
                                                        const JobContext& context);

namespace detail {

/// For each clip, the name with the clip's own in place of `{clip}`.
[[nodiscard]] std::vector<std::string> names_for_clips(const std::string& name,
                                                       std::span<const SourceClip> clips);

}  // namespace detail
}  // namespace tarsus
