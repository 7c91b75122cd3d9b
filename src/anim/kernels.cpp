// Compiles the kernels once for each instruction set: foreach_target.h includes this file again.

#include "anim/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "anim/access.hpp"
#include "anim/kernels/tables.hpp"
#include "anim/locate.hpp"
#include "anim/pose_layout.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "anim/kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::HWY_NAMESPACE {
namespace {

// Each part uses those above it.
// clang-format off
#include "anim/kernels/vectors.inc"
#include "anim/kernels/channels.inc"
#include "anim/kernels/rotations.inc"
#include "anim/kernels/sample.inc"
#include "anim/kernels/sample_some.inc"
#include "anim/kernels/sample_crowd.inc"
#include "anim/kernels/blend.inc"
#include "anim/kernels/matrices.inc"
// clang-format on

constexpr Kernels kKernels{
    target_name(HWY_TARGET), sample, sample_crowd,   sample_masked,       sample_block,
    sample_tracks,           blend,  to_model_space, to_skinning_matrices};

}  // namespace
}  // namespace tarsus::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail {
namespace {

struct KernelList {
  std::array<const Kernels*, 4> kernels{};
  std::size_t count = 0;
};

KernelList list_supported() {
  KernelList list;
#if HWY_TARGETS != HWY_STATIC_TARGET
  const auto add = [&](std::int64_t target, const Kernels* kernels) {
    if (kernels != nullptr && target != HWY_STATIC_TARGET &&
        (hwy::SupportedTargets() & target) != 0) {
      list.kernels[list.count++] = kernels;
    }
  };
  add(HWY_AVX2, HWY_CHOOSE_AVX2(kKernels));
  add(HWY_SSE4, HWY_CHOOSE_SSE4(kKernels));
  add(HWY_SSSE3, HWY_CHOOSE_SSSE3(kKernels));
#endif
  list.kernels[list.count++] = &HWY_STATIC_DISPATCH(kKernels);
  return list;
}

}  // namespace

std::span<const Kernels* const> supported_kernels() noexcept {
  static const KernelList kList = list_supported();
  return {kList.kernels.data(), kList.count};
}

}  // namespace tarsus::detail
#endif
