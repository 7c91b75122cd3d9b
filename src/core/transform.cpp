#include "tarsus/core/transform.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <utility>

namespace tarsus {
namespace {

// A unit vector at right angles to the unit vector `axis`: the nearest to `wanted`, or to
// `otherwise` if `wanted` is zero or lies along the axis, or else any.
Vec3d across(Vec3d axis, Vec3d wanted, Vec3d otherwise) {
  for (const Vec3d candidate : {wanted, otherwise, Vec3d{1, 0, 0}}) {
    const Vec3d normal = cross(axis, normalized(candidate));
    if (length(normal) > 1e-6) return normalized(cross(normal, axis));
  }
  return normalized(cross(cross(axis, Vec3d{0, 1, 0}), axis));
}

// A right-handed orthonormal frame that follows the columns, trusting the longest most.
Mat3d frame_along(const std::array<Vec3d, 3>& columns) {
  const auto longer = [&](std::size_t a, std::size_t b) {
    return dot(columns[a], columns[a]) > dot(columns[b], columns[b]);
  };
  std::size_t first = 0;
  std::size_t second = 1;
  std::size_t third = 2;
  if (longer(second, first)) std::swap(first, second);
  if (longer(third, second)) std::swap(second, third);
  if (longer(second, first)) std::swap(first, second);
  if (length(columns[first]) == 0) return {};

  std::array<Vec3d, 3> axes;
  axes[first] = normalized(columns[first]);
  axes[second] = across(axes[first], columns[second], Mat3d{}.column(second));
  axes[third] = cross(axes[(third + 1) % 3], axes[(third + 2) % 3]);
  return Mat3d::from_columns(axes[0], axes[1], axes[2]);
}

}  // namespace

template <class T>
TransformT<T> decompose(const Mat4T<T>& affine) noexcept {
  // In double precision, so that the determinant of small scales does not underflow.
  const Mat4d a = cast<double>(affine);
  const double mirror = determinant(a.linear()) < 0 ? -1 : 1;
  const Mat3d frame = frame_along({a.column(0) * mirror, a.column(1), a.column(2)});

  Transformd parts{a.column(3), Quatd::from_matrix(frame)};
  for (std::size_t i = 0; i < 3; ++i) parts.scale[i] = dot(frame.column(i), a.column(i));
  return cast<T>(parts);
}

template Transform decompose(const Mat4&) noexcept;
template Transformd decompose(const Mat4d&) noexcept;

}  // namespace tarsus
