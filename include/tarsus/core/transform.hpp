#pragma once

#include "tarsus/core/matrix.hpp"
#include "tarsus/core/quat.hpp"
#include "tarsus/core/vec3.hpp"

namespace tarsus {

/// A TRS transform: scales, then rotates, then translates. By default the identity.
template <class T>
struct TransformT {
  Vec3T<T> translation;
  QuatT<T> rotation;
  Vec3T<T> scale{1, 1, 1};

  friend constexpr bool operator==(const TransformT& a, const TransformT& b) noexcept = default;
};

using Transform = TransformT<float>;
using Transformd = TransformT<double>;

/// The nearest in another precision.
template <class U, class T>
[[nodiscard]] constexpr TransformT<U> cast(const TransformT<T>& a) noexcept {
  return {cast<U>(a.translation), cast<U>(a.rotation), cast<U>(a.scale)};
}

/// Requires a unit rotation.
template <class T>
[[nodiscard]] constexpr Vec3T<T> transform_point(const TransformT<T>& a, Vec3T<T> point) noexcept {
  return rotate(a.rotation, a.scale * point) + a.translation;
}

/// `b`, then `a`. Requires unit rotations and a uniform scale in `a`; any other may shear, which
/// only a product of matrices can hold.
template <class T>
[[nodiscard]] constexpr TransformT<T> operator*(const TransformT<T>& a,
                                                const TransformT<T>& b) noexcept {
  return {transform_point(a, b.translation), a.rotation * b.rotation, a.scale * b.scale};
}

/// Normalises the rotation first.
template <class T>
[[nodiscard]] constexpr Mat4T<T> to_matrix(const TransformT<T>& a) noexcept {
  const Mat3T<T> axes = to_matrix(a.rotation);
  return Mat4T<T>::from_columns(axes.column(0) * a.scale.x, axes.column(1) * a.scale.y,
                                axes.column(2) * a.scale.z, a.translation);
}

/// A transform whose matrix is `affine`, with a unit rotation even where a scale is zero. A mirror
/// becomes a negative scale along x. Shear is lost, though the longest axis is kept exactly.
template <class T>
[[nodiscard]] TransformT<T> decompose(const Mat4T<T>& affine) noexcept;

}  // namespace tarsus
