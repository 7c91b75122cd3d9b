#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// A scene's clips, moved onto another rig.
struct Binding {
  /// With curves for each of the rig's joints.
  std::vector<SourceClip> clips;
  /// Joints that only the rig has. They keep their rest pose.
  std::vector<std::string> missing;
  /// Joints that only the source has. They are left out, but still carry the joints below them.
  std::vector<std::string> extra;
  /// Whatever else makes the clips differ from what the user may expect.
  std::vector<std::string> notes;
};

/// Pairs joints by name, ignoring all up to the last ':' or '|', and rewrites the source's clips so
/// that each paired joint has on `rig` the model-space matrix that it had in `source`.
///
/// So a clip keeps its own bone lengths and rest values. Below an extra joint that moves or is
/// scaled unevenly, a joint is resampled at frames_of(clip, rate), and a note says so.
/// A source in another unit than the rig's mesh is first brought to that. Fails where the result
/// could not be right: if few joints pair, or they hang from others, or have other axes.
[[nodiscard]] Result<Binding> bind_clips(const Scene& rig, Scene source,
                                         std::optional<double> rate = {});

}  // namespace tarsus
