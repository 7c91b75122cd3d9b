#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tarsus/core/result.hpp"
#include "tarsus/formats/image.hpp"

namespace tarsus {

/// Given each frame in turn, with its time in seconds from the first. It may draw on the frame,
/// whose memory is used again for the next. A failure ends the reading.
using FrameSink = std::function<Result<void>(Image& frame, double seconds)>;

/// Whether the name ends as those of video files do: .mp4, .mov, .webm, .mkv and so on.
[[nodiscard]] bool is_video_name(std::string_view name);

/// Decodes a file of the disk with the `ffmpeg` on the PATH, and holds one frame at a time. Frames
/// are upright and have square pixels, as a player shows them, and none is dropped or repeated.
/// Returns a warning if the file is damaged but had frames, and otherwise an empty string.
/// An error starts with the path, unless it is the sink's.
[[nodiscard]] Result<std::string> read_video(const std::string& utf8_path, const FrameSink& sink);

}  // namespace tarsus
