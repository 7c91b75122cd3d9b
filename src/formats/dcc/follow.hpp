#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tarsus/core/function_ref.hpp"
#include "tarsus/scene/curves.hpp"

// Authoring tools (DCCs) animate Euler angles on Bézier curves, in layers and about pivots, which a
// scene's curves cannot say. So any function of time is followed by adaptive subdivision: between
// its knots it gets as many cubic pieces as keep it within a tolerance.

namespace tarsus::dcc {

/// A value of a curve: 1, 3 or 4 numbers, and then zeros. Four are a rotation.
using Numbers = std::array<double, 4>;

[[nodiscard]] inline Numbers numbers_of(Vec3d v) { return {v.x, v.y, v.z, 0}; }
[[nodiscard]] inline Numbers numbers_of(Quatd q) { return {q.x, q.y, q.z, q.w}; }

/// A time at which a function may have a corner.
struct Knot {
  double time = 0;
  bool may_jump = false;
  /// Whether the way to the next knot is straight, or a slerp, whatever the function does there.
  bool is_straight = false;
};

/// The keys of these curves, any of which may be absent.
[[nodiscard]] std::vector<Knot> knots_of(std::span<const std::optional<Curve>* const> curves);

/// Follows all the functions of one file, within one limit on work.
class Follower {
 public:
  explicit Follower(std::size_t file_bytes);

  /// A linear curve if that will do, or else a cubic. Its times count from `start`. `tolerance` is
  /// a distance between values, or radians. Empty without knots, and after a failure.
  [[nodiscard]] std::optional<Curve> follow(std::size_t width, std::span<const Knot> knots,
                                            FunctionRef<Numbers(double)> function, double tolerance,
                                            double start = 0);

  /// Counts other work, in evaluations of a function, and says whether there was room for it.
  bool spend(double work);

  /// Fails if the work passed its limit, or a function was not finite.
  [[nodiscard]] Result<void> result() const;

 private:
  class Fit;

  double limit_;
  double spent_ = 0;
  bool is_finite_ = true;
  /// Most curves of a clip have the times of the one before.
  detail::KeyTimes last_times_;
};

/// The most that a node's own transform gets to in any clip.
struct Extent {
  double translation = 0;
  double scale = 0;

  void add(const Transformd& local);
};

/// How near each of a node's curves must be, for no joint or vertex to be 0.05 mm off.
struct Tolerance {
  double translation = 0;
  double rotation = 0;
  double scale = 0;
  /// Metres to the farthest point that the node moves.
  double reach = 0;
};

/// Of a morph weight.
inline constexpr double kWeightTolerance = 1e-6;

/// Requires parents before children, and lengths in units of `unit` metres.
[[nodiscard]] std::vector<Tolerance> tolerances_of(const Scene& scene,
                                                   std::span<const Extent> extents, double unit);

}  // namespace tarsus::dcc
