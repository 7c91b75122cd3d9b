#pragma once

#include <cstdint>
#include <random>

#include "tarsus/core/transform.hpp"

namespace tarsus::test {

/// Seeded input that is the same on every target, which the standard distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed = 1) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }

  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
  }

  Vec3d vector(double low = -1, double high = 1) {
    return {between(low, high), between(low, high), between(low, high)};
  }

  Vec3d direction() { return normalized(vector()); }

  Quatd rotation() {
    const Vec3d xyz = vector();
    return normalized(Quatd::from_parts(xyz, between(-1, 1)));
  }

  /// With a scale that is positive and not uniform.
  Transformd transform() { return {vector(), rotation(), vector(0.5, 2)}; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tarsus::test
