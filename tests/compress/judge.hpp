#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "compress/exact.hpp"
#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/pose.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::test {

/// How far a decoded pose is from its source. Not-a-number counts as infinitely far.
struct Errors {
  /// Metres, with the runtime's model-space matrices.
  double played = 0;
  /// Metres, with the runtime's local pose composed in double precision.
  double composed = 0;
  double tracks = 0;

  [[nodiscard]] double metres() const { return played > composed ? played : composed; }
};

/// The metres that a refusal ends with. Throws the message if it ends otherwise.
double error_named_by(const Error& refusal);

/// Compresses a scene and measures the result by the documented definition of the error.
class Judge {
 public:
  /// Throws the compressor's message if it fails.
  Judge(Scene scene, const CompressOptions& options);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Compressed& compressed() const { return compressed_; }
  [[nodiscard]] const Archive& archive() const { return archive_; }
  [[nodiscard]] const Clip& clip(std::size_t index = 0) const { return archive_.clips()[index]; }

  /// Of all joints, or of the one given.
  [[nodiscard]] Errors errors_at(double time, std::size_t index = 0, int only_joint = -1) const;
  /// Metres, of any vertex that the runtime morphs and skins.
  [[nodiscard]] double vertex_error_at(double time, std::size_t index = 0) const;
  /// The worst at `share` of the way from each frame to the next, from the frame `first` on.
  [[nodiscard]] Errors errors_between(double share, std::size_t index = 0,
                                      std::size_t first = 0) const;

  /// Fails the test unless each clip is inside the bound at its frames and at seeded times between
  /// them, as its report says.
  void expect_bound() const;

 private:
  void expect_bound(std::size_t index) const;
  /// On top of its base, if it has one.
  [[nodiscard]] Pose played_pose(double time, std::size_t index) const;

  Scene scene_;
  CompressOptions options_;
  Compressed compressed_;
  Archive archive_;
  std::vector<int> parents_;
  /// For each joint, the radii of its ball along its local axes.
  std::vector<Vec3d> radii_;
};

}  // namespace tarsus::test
