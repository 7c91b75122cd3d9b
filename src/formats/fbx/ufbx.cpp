// ufbx itself, on Tarsus's own mathematics, so that a file gives the same bits everywhere.

#include <cmath>

#include "tarsus/core/math.hpp"

// NOLINTBEGIN: ufbx chooses these names.
namespace {

double same_sin(double x) { return tarsus::sin(x); }
double same_cos(double x) { return tarsus::cos(x); }
double same_tan(double x) { return tarsus::sin(x) / tarsus::cos(x); }
double same_acos(double x) { return tarsus::acos(x); }
double same_asin(double x) { return tarsus::atan2(x, std::sqrt(std::fmax((1 - x) * (1 + x), 0))); }
double same_atan(double x) { return tarsus::atan2(x, 1.0); }
double same_atan2(double y, double x) { return tarsus::atan2(y, x); }
double same_pow(double x, double y) { return y == 0 ? 1 : tarsus::exp(y * tarsus::log(x)); }

}  // namespace

// These are exact.
#define same_sqrt std::sqrt
#define same_fabs std::fabs
#define same_copysign std::copysign
#define same_fmin std::fmin
#define same_fmax std::fmax
#define same_nextafter std::nextafter
#define same_rint std::rint
#define same_floor std::floor
#define same_ceil std::ceil
#define same_isnan std::isnan

#define UFBX_MATH_PREFIX same_
#define UFBX_NO_STDIO
#define UFBX_NO_SUBDIVISION
#define UFBX_NO_TESSELLATION
#define UFBX_NO_GEOMETRY_CACHE
#define UFBX_NO_ANIMATION_BAKING
#define UFBX_NO_FORMAT_OBJ
#include <ufbx.c>
// NOLINTEND
