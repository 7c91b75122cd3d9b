#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hierarchy.hpp"

namespace tarsus::bvh {

/// Turns rows of channel values into curves. It holds some rows back, since their sines are quicker
/// to take together and a curve is quicker to extend by many keys.
class KeyMaker {
 public:
  /// Reserves `frames` keys. The hierarchy must outlive this.
  KeyMaker(const Hierarchy& hierarchy, const std::shared_ptr<const std::vector<double>>& times,
           std::size_t frames);

  /// Room for the next frame's values, which the caller fills.
  [[nodiscard]] std::span<double> next_row();
  [[nodiscard]] std::vector<JointCurves> finish() &&;

 private:
  void flush();
  void append_parts(Channel::Kind kind, Vec3d rest, std::span<const Channel> channels,
                    std::size_t column, Curve& curve) const;
  void append_rotations(std::span<const Channel> channels, std::size_t column, Curve& curve) const;

  const Hierarchy* hierarchy_;
  std::size_t width_;
  std::size_t most_rows_;
  std::size_t rows_ = 0;
  /// Row by row: the values, and the sine and the cosine of half of each as an angle.
  std::vector<double> values_;
  std::vector<double> sines_;
  std::vector<double> cosines_;
  std::vector<JointCurves> joints_;
};

[[nodiscard]] std::size_t channel_count(const Hierarchy& hierarchy) noexcept;

}  // namespace tarsus::bvh
