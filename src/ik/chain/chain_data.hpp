#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/ik/chain.hpp"

namespace tarsus::detail {

/// A rigid transform as a matrix, which is quicker than a quaternion where axes are needed.
struct ChainFrame {
  Mat3d rotation;
  Vec3d position;

  friend constexpr ChainFrame operator*(const ChainFrame& a, const ChainFrame& b) noexcept {
    return {a.rotation * b.rotation, a.rotation * b.position + a.position};
  }
};

/// A moving joint, with the fixed ones before it folded in, rotated so that its axis is z.
struct ChainSegment {
  ChainFrame origin;
  bool slides = false;
  std::size_t value = 0;
  double multiplier = 1;
  double offset = 0;
};

/// A chain with a closed form, as it lies with every value at zero.
struct ThreeHinges {
  Vec3d first_point;
  Vec3d first_axis;
  Vec3d second_point;
  /// The second axis, and two directions in the plane that the last two hinges move in.
  Vec3d normal;
  Vec3d along_thigh;
  Vec3d across_thigh;
  /// From the first point to the tip, along the normal. The last two hinges cannot change it.
  double sideways = 0;
  double thigh = 0;
  double shank = 0;
  /// The angle from thigh to shank is `bend_at_zero + bend_sign * values[2]`.
  double bend_at_zero = 0;
  double bend_sign = 1;
  /// False if a file's rounded angles leave the axes a little off parallel.
  bool exact = true;
};

struct ChainData {
  std::vector<ChainSegment> segments;
  ChainFrame tip;
  std::vector<JointRange> ranges;
  /// For each value: whether adding a whole turn to it changes nothing.
  std::vector<bool> periodic;
  /// Metres, roughly from end to end. It weighs radians against metres.
  double size = 1;
  std::optional<ThreeHinges> three_hinges;
};

using ChainValues = std::array<double, kMaxChainJoints>;

/// A joint's axis, in the chain's frame. Plain numbers, so that an array of them is not cleared.
struct JointLine {
  std::array<double, 3> point;
  std::array<double, 3> direction;
};

[[nodiscard]] constexpr Vec3d vector_of(const std::array<double, 3>& v) noexcept {
  return {v[0], v[1], v[2]};
}

/// The tip's frame. Writes each segment's axis to `lines`, unless that is null.
[[nodiscard]] ChainFrame chain_forward(const ChainData& chain, std::span<const double> values,
                                       JointLine* lines = nullptr) noexcept;

[[nodiscard]] std::optional<ThreeHinges> recognise_three_hinges(const ChainData& chain);

/// Writes the solution on the branch of `values`, as far as `bounds` allow. Returns true if that
/// meets the target with room to spare, so that it need not be checked.
bool follow_three_hinges(const ThreeHinges& leg, Vec3d target, std::span<const JointRange> bounds,
                         std::span<double> values) noexcept;

/// The solution on each branch, brought within `ranges`, the nearest to `near` first.
[[nodiscard]] std::array<std::array<double, 3>, 4> three_hinge_branches(
    const ThreeHinges& leg, Vec3d target, std::span<const JointRange> ranges,
    std::span<const double> near) noexcept;

struct Descent {
  ChainFit fit;
  /// What is minimised: the squares of the distance and of the weighted rotation.
  double cost = 0;
};

/// How long to go on while there is little progress.
enum class OnStall : bool { kGiveUp, kFindClosest };

/// Damped least squares from `values`, which stay within `bounds`. Never makes the fit worse.
Descent descend(const ChainData& chain, const ChainTarget& target,
                std::span<const JointRange> bounds, double tolerance, OnStall on_stall,
                std::span<double> values) noexcept;

}  // namespace tarsus::detail
