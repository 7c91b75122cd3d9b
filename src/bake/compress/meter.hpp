#pragma once

#include <cstddef>
#include <vector>

#include "anim/clip_data.hpp"
#include "bake/compress/motion.hpp"
#include "tarsus/anim/pose.hpp"

namespace tarsus::detail {

/// Rounding changes slowly, and this many rows share one measurement of it.
inline constexpr std::size_t kRoundingStride = 4;

struct PoseError {
  /// Infinite if a number is not finite.
  double metres = 0;
  /// In source order.
  std::size_t joint = 0;
  double tracks = 0;
};

/// Measures errors through the runtime, exactly as a user's program computes poses.
class Meter {
 public:
  explicit Meter(const Rig& rig);

  /// Opens a clip from its section's payload.
  [[nodiscard]] Result<void> load(std::vector<std::byte> payload);

  /// How far the loaded clip is from `source` at `time`.
  [[nodiscard]] PoseError error_at(double time, const SourcePose& source);

  /// How far single precision alone takes the pose, with no compression.
  [[nodiscard]] double rounding_error(const SourcePose& source);

 private:
  [[nodiscard]] PoseError compare_pose(const SourcePose& source);

  const Rig* rig_;
  std::vector<std::byte> payload_;
  ClipData clip_;
  Pose pose_;
  std::vector<Mat4> model_;
  std::vector<float> tracks_;
};

}  // namespace tarsus::detail
