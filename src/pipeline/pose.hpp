#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pipeline/asset.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/result.hpp"

namespace tarsus {

/// One clip of any file, ready to be evaluated: a source exactly, an archive through the runtime.
struct Poser {
  /// Empty for the rest pose of a file that has no clip.
  std::string clip;
  std::vector<std::string> joints;
  std::vector<std::string> tracks;
  std::vector<double> frame_times;
  /// Writes each joint's matrix in model space, and each track's value. Time is clamped to the
  /// clip.
  std::function<void(double time, std::span<Mat4d> matrices, std::span<double> values)> evaluate;
};

/// A poser for the named clip, or else for the first. `rate` sets a source's frames.
/// The asset must outlive the result.
[[nodiscard]] Result<Poser> make_poser(const Asset& asset, const std::optional<std::string>& clip,
                                       std::optional<double> rate = {});

}  // namespace tarsus
