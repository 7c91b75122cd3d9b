#pragma once

#include "tarsus/c/tarsus.h"
#include "tarsus/core/transform.hpp"

namespace tarsus::c {

[[nodiscard]] inline tarsus_frame to_frame(const Transformd& transform) noexcept {
  const auto& [t, q, scale] = transform;
  return {{t.x, t.y, t.z}, {q.x, q.y, q.z, q.w}};
}

[[nodiscard]] inline Transformd to_transform(const tarsus_frame& frame) noexcept {
  const auto& [t, q] = frame;
  return {{t[0], t[1], t[2]}, normalized(Quatd{q[0], q[1], q[2], q[3]})};
}

}  // namespace tarsus::c
