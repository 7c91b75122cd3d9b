#pragma once

#include <array>
#include <span>
#include <vector>

#include "bake/compress/job.hpp"

// Bounds the error at every time between two rows, where both the source's chord and the decoder
// slerp each rotation and move all else in a straight line.
//
// A joint's error in model space, a 3 x 4 matrix, is a smooth function of time. It is enclosed in a
// Taylor model (Makino and Berz, 2003): here the cubic through its values at four times, and a
// bound on the rest. The cubic lies in the hull of its Bézier control points, and the error of a
// ball is convex, so the control points bound it. The rest comes from the interpolation remainder,
// by the product rule down each chain. A gap that this does not settle is halved.

namespace tarsus::detail {

/// Two rows, each with a local transform for each slot.
struct RowGap {
  std::span<const Transformd> source_from;
  std::span<const Transformd> source_to;
  std::span<const Transformd> decoded_from;
  std::span<const Transformd> decoded_to;
  /// The fraction of each joint's room that it may be off. The source's chord takes the rest.
  double room_fraction = 1;
  /// What of that fraction has to stay free.
  double reserve = 0;
};

struct GapError {
  /// Metres that no joint passes, with its margin and the chord's fraction.
  double metres = 0;
  /// Where that is, and how far from the one row to the other.
  std::size_t slot = 0;
  double fraction = 0;
};

class InterpolationBound {
 public:
  explicit InterpolationBound(const Job& job);

  /// Whether every joint provably stays within its fraction.
  [[nodiscard]] bool holds(const RowGap& gap);

  /// After holds() has succeeded.
  [[nodiscard]] const GapError& error() const { return error_; }
  /// After it has failed: some of the slots that are past their fraction.
  [[nodiscard]] std::span<const std::size_t> failures() const { return failures_; }

 private:
  static constexpr std::size_t kNodes = 4;
  /// Bounds on a function's derivatives of the orders 0 to 4, over a piece of the gap.
  using Derivatives = std::array<double, kNodes + 1>;

  /// A slerp and two straight lines.
  struct Path {
    Transformd from;
    Transformd to;
    /// 1 less the cosine between the two quaternions.
    double versine = 0;

    [[nodiscard]] Affine at(double fraction) const;
  };

  /// A joint's own motion over the whole gap. Each pair is the most that a thing is, and how much
  /// it changes.
  struct Local {
    Path source;
    Path decoded;
    /// Radians: the faster of the two rotations; how far apart they are, and their velocities.
    double speed = 0;
    std::array<double, 2> rotation_error{};
    std::array<double, 2> scale{};
    std::array<double, 2> scale_error{};
    std::array<double, 2> translation{};
    std::array<double, 2> translation_error{};
  };

  /// A joint in model space over one piece.
  struct Enclosure {
    std::array<Affine, kNodes> source;
    std::array<Affine, kNodes> decoded;
    /// Of the cubics through the axes of the source and of the error. The last entry is instead the
    /// fourth derivative that bounds the rest.
    Derivatives source_axes{};
    Derivatives error_axes{};
    /// The same for the error's translation.
    double error_origin = 0;
  };

  enum class Outcome : std::uint8_t { kHolds, kUnsettled, kFails };

  [[nodiscard]] static Local make_local(const RowGap& gap, std::size_t slot);
  static void bound_rest(const Local& local, double length, const Enclosure& parent,
                         Enclosure& own);
  [[nodiscard]] Outcome enclose(std::size_t slot, double from, double length, GapError& worst);
  [[nodiscard]] bool holds_on(double from, double length);

  const Job* job_;
  double room_fraction_ = 1;
  double reserve_ = 0;
  std::vector<Local> locals_;
  /// By slot, and one more for model space itself.
  std::vector<Enclosure> enclosures_;
  GapError error_;
  std::vector<std::size_t> failures_;
  std::vector<std::size_t> unsettled_;
};

}  // namespace tarsus::detail
