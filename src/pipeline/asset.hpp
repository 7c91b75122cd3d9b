#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"
#include "tarsus/pipeline/open.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

enum class Format : std::uint8_t { kBvh, kGltf, kArchive, kFbx, kCollada, kOzz, kRobot };

/// "bvh", "gltf", "tarsus", "fbx", "collada", "ozz" or "robot".
[[nodiscard]] std::string_view name_of(Format format) noexcept;

/// Any file that Tarsus reads, in memory. No two of its clips have the same name.
struct Asset {
  std::string path;
  Format format = Format::kBvh;
  std::variant<Scene, Archive> content;
  /// Metres for each of the file's units.
  double unit = 1;
  /// What the user should know about how the file was read. Each starts with the file's name.
  std::vector<std::string> notes;
};

/// Tells a file's format by its first bytes or, failing that, by its extension, and reads it.
/// An archive is always in metres, whatever `options.unit` says. Errors name the file.
[[nodiscard]] Result<Asset> open_asset(const std::string& path, const ReadOptions& options = {});

}  // namespace tarsus
