#pragma once

#include <Eigen/Geometry>

#include "tarsus/core/transform.hpp"

// To and from Eigen, which supplies expected values and always works in double precision.

namespace tarsus::test {

template <class T>
Eigen::Vector3d to_eigen(Vec3T<T> v) {
  return {v.x, v.y, v.z};
}

template <class T>
Eigen::Quaterniond to_eigen(QuatT<T> q) {
  return {q.w, q.x, q.y, q.z};
}

template <class T>
Eigen::Matrix3d to_eigen(const Mat3T<T>& a) {
  return Eigen::Matrix3d(cast<double>(a).m.data());
}

template <class T>
Eigen::Matrix4d to_eigen(const Mat4T<T>& a) {
  return Eigen::Matrix4d(cast<double>(a).m.data());
}

inline Vec3d from_eigen(const Eigen::Vector3d& v) { return {v.x(), v.y(), v.z()}; }

inline Quatd from_eigen(const Eigen::Quaterniond& q) { return {q.x(), q.y(), q.z(), q.w()}; }

inline Quatd eigen_turn(Vec3d axis, double radians) {
  return from_eigen(Eigen::Quaterniond(Eigen::AngleAxisd(radians, to_eigen(axis))));
}

}  // namespace tarsus::test
