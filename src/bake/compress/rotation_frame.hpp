#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tarsus/core/quat.hpp"

namespace tarsus::detail {

/// The coordinates that a joint's rotations are stored in: a rotation is origin * local * axes,
/// where `local` is what the channels hold.
struct RotationFrame {
  std::array<std::int16_t, 4> origin{};
  std::uint32_t axes = 0;
  /// The rotations whose local parts are (1, 0, 0, 0) to (0, 0, 0, 1): orthonormal.
  std::array<Quatd, 4> basis{};

  /// The nearest frame that can be stored with these axes and has `centre` as its identity.
  /// The origin is relative to `base`, which the basis includes. It has as few bits as keep it
  /// within `slack`, in units of a quaternion's components.
  [[nodiscard]] static RotationFrame around(Quatd centre, Quatd base, double slack,
                                            std::uint32_t axes = 0);

  [[nodiscard]] Quatd to_local(Quatd q) const {
    return {dot(q, basis[0]), dot(q, basis[1]), dot(q, basis[2]), dot(q, basis[3])};
  }

  /// Of length 1/4 + |channels|².
  [[nodiscard]] Quatd rotation_of(Vec3d channels) const {
    return (basis[0] * channels.x + basis[1] * channels.y) +
           (basis[2] * channels.z + basis[3] * (0.25 - dot(channels, channels)));
  }
};

/// The most radians that one unit of a rotation's channel rotates it by.
inline constexpr double kRadiansPerUnit = 8;

/// Follows one joint's local rotations from row to row, and gives each as its channels hold it:
/// half of its modified Rodrigues parameters, which are a stereographic projection.
class MrpProjector {
 public:
  /// Requires the sign that is nearer the previous one's.
  [[nodiscard]] Vec3d project(Quatd local) {
    // Either sign will do, but a change costs bits, so it waits until well past a half turn.
    if (sign_ == 0 || local.w * sign_ < -0.3) sign_ = local.w < 0 ? -1 : 1;
    return local.xyz() * (sign_ / (2 + 2 * local.w * sign_));
  }

 private:
  double sign_ = 0;
};

/// Watches one joint's rotations and finds the frame in which they vary along the fewest axes, so
/// that a hinge costs one channel whichever way it points.
class RotationStatistics {
 public:
  /// Requires the sign that is nearer the previous rotation's.
  void add(Quatd q);

  [[nodiscard]] Quatd mean() const;

  /// Motion below `resolution`, in units of a quaternion's components, is not worth lining up.
  /// The origin may be off by `coarseness` times that, or times the narrowest spread of the motion.
  [[nodiscard]] RotationFrame best_frame(Quatd base, double resolution, double coarseness) const;

 private:
  using Moments = std::array<std::array<double, 4>, 4>;

  std::size_t count_ = 0;
  Quatd sum_{0, 0, 0, 0};
  Quatd previous_;
  Quatd previous_change_{0, 0, 0, 0};
  Moments positions_{};
  Moments accelerations_{};
  double acceleration_sum_ = 0;
};

}  // namespace tarsus::detail
