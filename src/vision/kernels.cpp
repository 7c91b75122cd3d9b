// Compiles the kernels once for each instruction set: foreach_target.h includes this file again.

#include "vision/kernels.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "vision/kernels/spiral.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tarsus::detail::vision::HWY_NAMESPACE {
namespace {

// Each part uses those above it.
// clang-format off
#include "vision/kernels/vectors.inc"
#include "vision/kernels/filters.inc"
#include "vision/kernels/resample.inc"
#include "vision/kernels/corners.inc"
#include "vision/kernels/describe.inc"
#include "vision/kernels/moments.inc"
// clang-format on

[[maybe_unused]] const Kernels* kernel_table() {
  static constexpr Kernels kTable{rgba_to_grey, halve_plane, smooth,    resample,
                                  find_corners, describe,    distances, moments};
  return &kTable;
}

}  // namespace
}  // namespace tarsus::detail::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail::vision {

HWY_EXPORT(kernel_table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(kernel_table)(); }

}  // namespace tarsus::detail::vision
#endif
