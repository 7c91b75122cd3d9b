#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/core/parallel.hpp"
#include "tarsus/core/result.hpp"
#include "tarsus/scene/scene.hpp"

namespace tarsus {

/// How long the compressor searches. The error bound and the speed of playback are the same.
enum class Effort : std::uint8_t { kFast, kDefault };

inline constexpr double kDefaultTrackError = 1e-3;

/// The error bounds and the settings of compression.
struct CompressOptions {
  /// Metres that any point of a joint's shell, and any vertex, may be off at any time, in model
  /// space. If it is not given, each clip gets `default_error` or, where single precision cannot
  /// hold that, the finest round error that it can.
  std::optional<double> error;
  /// The radius of the ball around each joint that the error holds in. By default 3 cm, or as much
  /// more as holds every vertex that the joint moves. If it is given, meshes play no part.
  std::optional<double> shell;
  /// The frames a second to start from; by default the rate that each clip's keys lie on. Poses are
  /// added wherever the error needs them.
  std::optional<double> rate;
  /// How far a float track may be off at any time, in the track's own unit. If it is not given,
  /// kDefaultTrackError or the finest round error that single precision holds.
  std::optional<double> track_error;
  Effort effort = Effort::kDefault;
  /// Whether the archive keeps the scene's skins and meshes. The clips are the same either way.
  bool meshes = true;
  /// Runs clips side by side. The bytes are the same with any, and with none.
  ParallelFor parallel_for;
  /// Told the fraction of the work that is done, from 0 to 1, on any of the threads that do it.
  std::function<void(double)> on_progress;
  /// Metres that take the place of `error` in the clips of these names.
  std::map<std::string, double> clip_errors;
  /// Metres that the joints of these names may be off, in every clip, in place of its bound.
  std::map<std::string, double> joint_errors;
  /// Metres; see `error`.
  double default_error = 1e-4;
  /// Whether to aim at few bytes after Brotli or gzip: constants have no more digits than the error
  /// needs, and clips have no bounds.
  bool is_for_download = false;
};

/// What compression did to one clip.
struct ClipReport {
  std::string name;
  std::size_t frames = 0;
  /// 40 bytes for each joint and 4 for each float track, in each frame.
  std::size_t raw_bytes = 0;
  /// All that the clip adds to the archive.
  std::size_t bytes = 0;
  /// Metres that no point passes at any time; never more than `error_bound`. It is proved, and
  /// includes the margin for rounding.
  double max_error = 0;
  int worst_joint = 0;
  double worst_time = 0;
  /// Metres, as measured through the runtime half-way between frames; never more than `max_error`.
  double max_error_between_frames = 0;
  /// What no float track passes at any time.
  double max_track_error = 0;
  /// Metres: the bound that the clip was held to, or its loosest joint.
  double error_bound = 0;
  /// The bound of its loosest float track.
  double track_error_bound = 0;
  /// Whether single precision could not hold the default error, so that `error_bound` is more.
  bool is_loosened = false;
  /// The poses that are stored, which are more than the frames where curves or steps need them.
  std::size_t rows = 0;
};

/// An archive, and a report on each of its clips.
struct Compressed {
  /// A whole .tarsus file.
  std::vector<std::byte> archive;
  std::vector<ClipReport> clips;
};

/// Compresses every clip of the scene into one archive and verifies the error bound of each.
/// Validates the scene first; clips must have different names. Where single precision cannot meet
/// an error that is given, fails with kNoSolution and names the smallest error that works.
[[nodiscard]] Result<Compressed> compress(const Scene& scene, const CompressOptions& options = {});

}  // namespace tarsus
