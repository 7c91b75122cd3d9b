#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tarsus/anim/archive.hpp"

namespace tarsus {

enum class Workload : std::uint8_t {
  kForward,  ///< Each clip in turn, looping in steps of 1/60 s.
  kSeek,     ///< Each clip in turn, at seeded uniform times.
  kCrowd,    ///< 1,000 instances, each with its own clip, time and output, stepping 1/60 s.
  kFrame,    ///< Two samples, a blend, model space and skinning matrices.
  kCold,     ///< The crowd, with the caches emptied before each step.
};

struct Timing {
  std::size_t poses = 0;
  double seconds = 0;
};

/// Times the workload on this thread, sharing the poses equally among all the archives' clips.
/// With `poses`, computes exactly that many, once, after a set-up that does not depend on their
/// number. Without, gives the best of at least 15 rounds. Requires at least one clip.
[[nodiscard]] Timing time_workload(Workload workload, std::span<const Archive> archives,
                                   std::optional<std::size_t> poses = {});

}  // namespace tarsus
