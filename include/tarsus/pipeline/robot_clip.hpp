#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/legs/recording.hpp"
#include "tarsus/scene/scene.hpp"

// A robot's frames as an ordinary clip of its skeleton, and back.

namespace tarsus {

/// A scene of Robot::skeleton with one clip, its foot contacts and its root motion. Requires frames
/// of this robot, at rising times from 0.
[[nodiscard]] Scene scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                             const std::string& clip_name);

/// Joints are matched to links by name. Fails if one that the robot drives is not in the archive.
[[nodiscard]] Result<std::vector<RobotFrame>> frames_of(const Robot& robot, const Archive& archive,
                                                        const Clip& clip);

struct SavedFrames {
  std::size_t bytes = 0;
  /// If they were compressed: as in ClipReport.
  std::optional<std::size_t> raw_bytes;
  double max_error = 0;
  double error_bound = 0;
  bool is_loosened = false;
};

/// Writes CSV to a path that ends in .csv; glTF with simple link shapes, or BVH in centimetres, to
/// one that save_scene() takes; and otherwise an archive. Its `error` is by default 0.02 mm, so
/// that planted feet stay within 0.1 mm, or else the finest that single precision holds.
[[nodiscard]] Result<SavedFrames> save_frames(const Robot& robot,
                                              std::span<const RobotFrame> frames,
                                              const std::string& clip_name, const std::string& path,
                                              std::optional<double> error = {});

/// Reads CSV, or a clip of an archive: by default its only one. An angle that is past its limit by
/// no more than compression explains is brought within it; any other is an error.
[[nodiscard]] Result<std::vector<RobotFrame>> open_frames(
    const Robot& robot, const std::string& path, const std::optional<std::string>& clip_name = {});

}  // namespace tarsus
