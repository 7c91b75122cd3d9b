#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "formats/paths.hpp"
#include "pipeline/asset.hpp"
#include "tarsus/core/text.hpp"

namespace tarsus::detail {

[[nodiscard]] inline bool has_extension(const std::filesystem::path& path,
                                        std::string_view lower_case) {
  return equals_ignoring_case(to_utf8(path.extension()), lower_case);
}

[[nodiscard]] inline std::optional<Format> format_by_extension(const std::filesystem::path& path) {
  if (has_extension(path, ".bvh")) return Format::kBvh;
  if (has_extension(path, ".gltf") || has_extension(path, ".glb")) return Format::kGltf;
  if (has_extension(path, ".fbx")) return Format::kFbx;
  if (has_extension(path, ".dae")) return Format::kCollada;
  if (has_extension(path, ".ozz")) return Format::kOzz;
  for (const char* robot : {".urdf", ".xacro", ".toml"}) {
    if (has_extension(path, robot)) return Format::kRobot;
  }
  if (has_extension(path, ".tarsus")) return Format::kArchive;
  return std::nullopt;
}

/// Whether the extension is that of a format which clips are authored in.
[[nodiscard]] inline bool has_source_extension(const std::filesystem::path& path) {
  const Format format = format_by_extension(path).value_or(Format::kArchive);
  return format != Format::kArchive && format != Format::kRobot;
}

}  // namespace tarsus::detail
