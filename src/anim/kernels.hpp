#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "anim/clip_data.hpp"
#include "anim/pose_layout.hpp"
#include "tarsus/anim/blend.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/sample.hpp"
#include "tarsus/anim/skinning.hpp"
#include "tarsus/core/matrix.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus::detail {

/// What turns eight joints' transforms into those of their partners, in rows of eight:
///   rotation    = before * rotation * after
///   translation = carry * translation + shift
///   scale       = reorder * scale
struct alignas(32) MirrorBlock {
  static constexpr std::size_t kBefore = 0;
  static constexpr std::size_t kAfter = 4;
  static constexpr std::size_t kCarry = 8;
  static constexpr std::size_t kShift = 17;
  static constexpr std::size_t kReorder = 20;
  static constexpr std::size_t kRows = 29;

  std::array<float, kRows * kLanes> values;
};

struct MirrorData {
  std::vector<MirrorBlock> blocks;
  /// For each pair, where its two joints' first components lie among the floats of a pose.
  std::vector<std::array<std::uint32_t, 2>> swaps;
  std::vector<std::uint16_t> partners;
  std::vector<Mirror::Reflection> reflections;
  Vec3 normal;
  float offset = 0;
  float asymmetry = 0;
};

/// Kernels take this many vertices in a step, at most.
inline constexpr std::size_t kVertexGroup = 2;

/// Vertices as a kernel can take them with no care for the ends: whole groups, each of whose
/// vectors may be read as four floats.
struct SkinBatch {
  std::size_t count;
  std::size_t per_vertex;
  const std::uint16_t* joints;
  const float* weights;
  Vertices in;
  /// Normals and tangents are empty unless they are wanted.
  VertexBuffers out;
  Normals normals;
};

/// The instruction sets that x86 chooses among, best first, then the one that the build assumes.
inline constexpr std::size_t kTargetCount = 5;

/// Each one's name, or null if this build or this CPU lacks it. The last is never null.
const std::array<const char*, kTargetCount>& supported_targets() noexcept;

/// kTargetCount until the first call of a kernel.
extern std::atomic<std::size_t> chosen_target;

std::size_t choose_target() noexcept;

inline std::size_t current_target() noexcept {
  // The kernels are constants, so there is nothing to order.
  const std::size_t chosen = chosen_target.load(std::memory_order_relaxed);
  return chosen != kTargetCount ? chosen : choose_target();
}

/// One function of the frame path, as compiled for each instruction set. Each has a table of its
/// own so that the linker can drop those that a program never calls.
template <class... Parameters>
struct Kernel {
  std::array<void (*)(Parameters...) noexcept, kTargetCount> versions;

  void operator()(Parameters... arguments) const noexcept {
    versions[current_target()](arguments...);
  }
};

/// Defines a Kernel, in a file that Highway compiles for each of its targets. Where AVX-512 is not
/// one of those, a processor that has it runs AVX2.
#define TARSUS_KERNEL(constant, function)                                            \
  constinit decltype(constant) constant {                                            \
    {                                                                                \
      TARSUS_WIDEST(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
          HWY_CHOOSE_SSSE3(function), &HWY_STATIC_DISPATCH(function)                 \
    }                                                                                \
  }
#ifdef TARSUS_WIDE_KERNELS
#define TARSUS_WIDEST HWY_CHOOSE_AVX3
#else
#define TARSUS_WIDEST HWY_CHOOSE_AVX2
#endif

// The files that define the kernels name their parameters. A codec samples a whole pose, some
// blocks of one page, or some tracks of one page.
using PoseKernel = Kernel<const ClipData&, double, PoseBlock*>;
using BlocksKernel = Kernel<const ClipData&, double, std::size_t, Range, PoseBlock*>;
using TracksKernel = Kernel<const ClipData&, double, std::size_t, Range, float*>;

namespace codec1 {

extern const PoseKernel kSamplePose;
extern const BlocksKernel kSampleBlocks;
extern const TracksKernel kSampleTracks;

}  // namespace codec1

namespace codec2 {

extern const PoseKernel kSamplePose;
extern const BlocksKernel kSampleBlocks;
extern const TracksKernel kSampleTracks;
/// Takes clips of any codec. Requires at least one.
extern const Kernel<std::span<const SampleRequest>> kSampleCrowd;

}  // namespace codec2

/// Writes the tracks from `first` on.
void sample_some_tracks(const ClipData& clip, double time, std::size_t first,
                        std::span<float> out) noexcept;

extern const Kernel<std::span<const PoseBlock>, const PoseBlock*, float, const WeightBlock*,
                    PoseBlock*>
    kBlend;
extern const Kernel<std::span<const BlendLayer>, const PoseBlock*, std::span<PoseBlock>>
    kBlendLayers;
extern const Kernel<const BlendLayer&, std::span<PoseBlock>> kAddLayer;
extern const Kernel<std::span<const PoseBlock>, const PoseBlock*, PoseBlock*> kDifference;
extern const Kernel<const MirrorData&, const PoseBlock*, PoseBlock*> kMirror;
extern const Kernel<const SkeletonData&, const PoseBlock*, Mat4*> kToModelSpace;
extern const Kernel<std::span<const int>, const Mat4*, const Mat4*, Mat4*> kToPalette;
extern const Kernel<std::span<const int>, const Mat4*, const Mat4*, Mat3x4*> kToPalette3x4;
extern const Kernel<const SkinBatch&, const Mat4*> kSkinLinear;
extern const Kernel<const SkinBatch&, const DualQuat*> kSkinDual;

}  // namespace tarsus::detail
