#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pass_through.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus::gltf {

/// What a primitive's Draco extension is called in the screened text.
inline constexpr const char* kHiddenDraco = "draco";

struct BufferReference {
  std::optional<std::string> uri;
  std::size_t size = 0;
};

struct ScreenedJson {
  /// Only the properties that bear on animation, without the buffers. A channel that targets no
  /// node has the node -1.
  std::string text;
  std::vector<BufferReference> buffers;
  PassThrough pass_through;
};

/// Makes a file's JSON safe for tinygltf, which skips a property of the wrong type without a word,
/// recurses as deep as the file nests, and fails on images and materials that animation never
/// needs. Checks the version and the required extensions; then, of each property that is kept, its
/// type, its length if that is fixed, and its range if it is an index into one of the file's
/// arrays.
[[nodiscard]] Result<ScreenedJson> screen_json(std::string_view text);

}  // namespace tarsus::gltf
