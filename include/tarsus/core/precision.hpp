#pragma once

#include <cmath>

// The code of robots also runs on microcontrollers, whose floating-point unit has single precision
// at best. The library that `robot export` writes is this source with every double made a float.

namespace tarsus::detail {

#ifdef TARSUS_FIRMWARE
inline constexpr bool kIsFirmware = true;
#else
inline constexpr bool kIsFirmware = false;
#endif

/// Has double precision in firmware too: for times and sums that grow without bound.
using Wide = std::double_t;

/// A tolerance that is finer than single precision can meet, and what takes its place there.
[[nodiscard]] constexpr double by_precision(double in_double, double in_single) noexcept {
  return kIsFirmware ? in_single : in_double;
}

}  // namespace tarsus::detail
