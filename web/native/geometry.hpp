#pragma once

#include "bridge.hpp"
#include "tarsus/core/transform.hpp"

// Vectors and transforms in messages. Braces read their elements in order; a call would not.

namespace tarsus::web {

[[nodiscard]] inline Vec3d read_vector(Request& request) {
  return {request.number(), request.number(), request.number()};
}

[[nodiscard]] inline Quatd read_rotation(Request& request) {
  return normalized(Quatd{request.number(), request.number(), request.number(), request.number()});
}

/// A position and a rotation.
[[nodiscard]] inline Transformd read_frame(Request& request) {
  return {read_vector(request), read_rotation(request)};
}

inline void write_vector(const Reply& reply, Vec3d vector) {
  for (const double number : {vector.x, vector.y, vector.z}) reply.number(number);
}

inline void write_frame(const Reply& reply, const Transformd& frame) {
  write_vector(reply, frame.translation);
  write_vector(reply, frame.rotation.xyz());
  reply.number(frame.rotation.w);
}

}  // namespace tarsus::web
