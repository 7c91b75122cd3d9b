// Compiles the kernels on poses once for each instruction set: foreach_target.h includes this file
// again.

#include "anim/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "anim/kernels/tables.hpp"
#include "anim/palette_plan.hpp"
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
#include "anim/kernels/blend.inc"
#include "anim/kernels/additive.inc"
#include "anim/kernels/mirror.inc"
#include "anim/kernels/quads.inc"
#include "anim/kernels/matrices.inc"
#include "anim/kernels/palettes.inc"
#include "anim/kernels/skinning.inc"
// clang-format on

}  // namespace
}  // namespace tarsus::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tarsus::detail {

TARSUS_KERNEL(kBlend, blend);
TARSUS_KERNEL(kBlendLayers, blend_layers);
TARSUS_KERNEL(kAddLayer, add);
TARSUS_KERNEL(kDifference, difference);
TARSUS_KERNEL(kMirror, mirror);
TARSUS_KERNEL(kToModelSpace, to_model_space);
TARSUS_KERNEL(kToPalette, to_palette<Mat4>);
TARSUS_KERNEL(kToPalette3x4, to_palette<Mat3x4>);
TARSUS_KERNEL(kToPalettes, to_palettes);
TARSUS_KERNEL(kSkinLinear, skin_linear);
TARSUS_KERNEL(kSkinDual, skin_dual);

}  // namespace tarsus::detail
#endif
