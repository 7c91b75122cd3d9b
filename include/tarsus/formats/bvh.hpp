#pragma once

#include <string>

#include "tarsus/core/bytes.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/formats/source.hpp"

namespace tarsus {

extern const Format kBvhFormat;

/// Whether the bytes begin as a BVH file does.
[[nodiscard]] bool is_bvh(Bytes bytes);

/// Reads a BVH file from its bytes. `path` names the clip and the file in messages; it is not
/// opened. Errors give the line. Without `options.unit`, picks the usual unit that brings the rig
/// nearest to a person's size, and says so in a note.
[[nodiscard]] Result<Source> read_bvh(Bytes bytes, const std::string& path,
                                      const ReadOptions& options = {});

struct BvhOptions {
  /// Metres for each of the file's units; positive.
  double unit = 0.01;
  /// The order of each joint's rotation channels. Must have three different axes.
  EulerOrder order = EulerOrder::kZXY;
  /// Whether each joint's axes are turned so that angles of zero give the rest pose, as editors
  /// expect. Otherwise they are kept, so that the clip still fits the rig that it came from.
  bool zero_is_rest = false;
};

/// Writes the rig and `clip`, or the rest pose if that is null. Joints keep their places in model
/// space: a scale becomes part of the bones below it. Each frame's angles are those
/// nearest to the frame before. Requires a scene that passes validate(), and a clip of it.
[[nodiscard]] Result<Written> write_bvh(const Scene& scene, const SourceClip* clip,
                                        const BvhOptions& options = {});

}  // namespace tarsus
