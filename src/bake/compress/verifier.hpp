#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "bake/compress/job.hpp"
#include "bake/compress/timeline.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/clip.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/core/box.hpp"

namespace tarsus::detail {

struct PoseError {
  /// Of the joint that is farthest off.
  double metres = 0;
  std::size_t slot = 0;
  double tracks = 0;
  /// Whether each joint and track is within its own bound, with margin to spare.
  bool is_within = true;
};

/// Measures errors through the runtime, exactly as a user's program computes poses.
class Verifier {
 public:
  explicit Verifier(const Job& job);

  /// Opens a clip from its section's payload.
  [[nodiscard]] Result<void> load(Bytes payload);

  [[nodiscard]] Clip clip() const;

  /// The loaded clip's matrices, on top of its base if it has one. Valid until the next call.
  std::span<const Mat4> model_at(double time);

  /// How far the loaded clip is from `source` at `time`.
  [[nodiscard]] PoseError error_at(double time, const SourcePose& source);

 private:
  const Job* job_;
  /// Of the skeleton and the one clip.
  std::optional<Archive> archive_;
  Pose pose_;
  /// For an additive clip.
  std::optional<Pose> base_;
  std::optional<Pose> difference_;
  std::vector<Mat4> model_;
  std::vector<float> tracks_;
};

/// The box around the rig's hulls, with `error` to spare, while the clip that `verifier` has loaded
/// plays.
[[nodiscard]] Box measure_bounds(const Rig& rig, std::span<const RowTime> rows, double error,
                                 Verifier& verifier);

}  // namespace tarsus::detail
