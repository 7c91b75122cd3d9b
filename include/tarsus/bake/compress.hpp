#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tarsus/bake/scene.hpp"
#include "tarsus/core/parallel.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// How long the compressor searches. The error bound and the speed of playback are the same.
enum class Effort : std::uint8_t { kFast, kDefault };

struct CompressOptions {
  /// Metres that a point on a joint's shell may be off at any frame, in model space.
  double error = 1e-4;
  /// Metres from each joint to its points. By default 3 cm, or the joint's reach if that is more.
  std::optional<double> shell;
  /// Frames a second. By default each clip has the rate that its keys lie on.
  std::optional<double> rate;
  /// How far a float track may be off at any frame, in the track's own unit.
  double track_error = 1e-3;
  Effort effort = Effort::kDefault;
  /// Whether the archive keeps the scene's skins and meshes. The clips are the same either way.
  bool meshes = true;
  /// Runs clips side by side. The bytes are the same with any, and with none.
  ParallelFor parallel_for;
  /// Told the share of the work that is done, from 0 to 1, on any of the threads that do it.
  std::function<void(double)> on_progress;
  /// Metres that take the place of `error` in the clips of these names.
  std::map<std::string, double> clip_errors;
  /// Metres that the joints of these names may be off, in every clip, in place of its bound.
  std::map<std::string, double> joint_errors;
};

/// What compression did to one clip. Errors are measured through the runtime's decoder.
struct ClipReport {
  std::string name;
  std::size_t frames = 0;
  /// 40 bytes for each joint and 4 for each float track, in each frame.
  std::size_t raw_bytes = 0;
  /// All that the clip adds to the archive.
  std::size_t bytes = 0;
  /// Metres; never more than was asked for.
  double max_error = 0;
  int worst_joint = 0;
  double worst_time = 0;
  /// Metres, half-way between frames. Reported, not bounded.
  double max_error_between_frames = 0;
  double max_track_error = 0;
  /// Metres: the bound that the clip was held to, or its loosest joint.
  double error_bound = 0;
};

struct Compressed {
  /// A whole .tarsus file.
  std::vector<std::byte> archive;
  std::vector<ClipReport> clips;
};

/// Compresses every clip of the scene into one archive and verifies the error bound of each.
/// Validates the scene first; clips must have different names. Where single precision cannot meet
/// `options.error`, fails with kNoSolution and names the smallest error that works.
[[nodiscard]] Result<Compressed> compress(const Scene& scene, const CompressOptions& options = {});

}  // namespace tarsus
