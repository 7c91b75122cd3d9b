#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ostream>

#include "tarsus/core/quat.hpp"

namespace tarsus {

template <class T>
std::ostream& operator<<(std::ostream& out, Vec3T<T> v) {
  return out << '(' << v.x << ", " << v.y << ", " << v.z << ')';
}

template <class T>
std::ostream& operator<<(std::ostream& out, QuatT<T> q) {
  return out << '(' << q.xyz() << ", " << q.w << ')';
}

namespace test {

/// What a short chain of operations on numbers near 1 may lose.
template <class T>
inline constexpr double kRounding = 16 * std::numeric_limits<T>::epsilon();

/// For vectors and quaternions of either precision.
MATCHER_P2(Near, expected, tolerance, "") {
  const double distance = length(cast<double>(arg) - cast<double>(expected));
  *result_listener << "which is " << distance << " away";
  return distance <= tolerance;
}

/// Equal but for rounding and sign.
MATCHER_P(SameRotationAs, expected, "") {
  const Quatd a = cast<double>(arg);
  const Quatd b = cast<double>(expected);
  const double distance = std::min(length(a - b), length(a + b));
  *result_listener << "which is " << distance << " away";
  return distance <= kRounding<decltype(arg.w)>;
}

}  // namespace test
}  // namespace tarsus
