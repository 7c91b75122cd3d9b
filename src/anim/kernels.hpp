#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "anim/clip_data.hpp"
#include "anim/skeleton_data.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/core/matrix.hpp"

namespace tarsus::detail {

/// The frame path as compiled for one instruction set.
struct Kernels {
  const char* name;
  void (*sample)(const ClipData& clip, double time, PoseBlock* out) noexcept;
  void (*sample_crowd)(std::span<const SampleRequest> requests) noexcept;
  /// `mask` has a byte for each block.
  void (*sample_masked)(const ClipData& clip, double time, const std::uint8_t* mask,
                        PoseBlock* out) noexcept;
  void (*sample_block)(const ClipData& clip, double time, std::size_t block,
                       PoseBlock& out) noexcept;
  void (*sample_tracks)(const ClipData& clip, double time, float* out) noexcept;
  void (*blend)(std::span<const PoseBlock> a, const PoseBlock* b, float weight,
                PoseBlock* out) noexcept;
  void (*to_model_space)(const SkeletonData& skeleton, const PoseBlock* pose, Mat4* model) noexcept;
  void (*to_skinning_matrices)(std::span<const int> joints, const Mat4* inverse_binds,
                               const Mat4* model, Mat4* palette) noexcept;
};

/// Those that this CPU can run, best first. Never empty.
std::span<const Kernels* const> supported_kernels() noexcept;

/// Null until the first call of a kernel.
extern std::atomic<const Kernels*> chosen_kernels;

const Kernels& choose_kernels() noexcept;

inline const Kernels& kernels() noexcept {
  // The tables are constants, so there is nothing to order.
  const Kernels* chosen = chosen_kernels.load(std::memory_order_relaxed);
  return chosen != nullptr ? *chosen : choose_kernels();
}

}  // namespace tarsus::detail
