#pragma once

#include <cstdint>
#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus::assimp {

enum class Dialect : std::uint8_t { kFbx, kCollada };

/// Runs Assimp in this process. Neither errors nor notes name the file.
[[nodiscard]] Result<Source> import_scene(Bytes bytes, Dialect dialect, const std::string& path,
                                          const ReadOptions& options, const Files& files);

}  // namespace tarsus::assimp
