#include "vision/fit.hpp"

// Robust homography refinement by iteratively reweighted least squares, with a prior on the change
// so that a few points are enough.

namespace tarsus::detail::vision {
namespace {

using WarpEquations = LeastSquares<8>;

/// A small projective warp of the frame, about the middle of what is seen and in units of its
/// reach, so that each of the eight unknowns is pixels at its edge.
struct Warp {
  Point middle;
  double reach;

  [[nodiscard]] std::array<WarpEquations::Vector, 2> derivatives(Point at) const {
    const auto [u, v] = (at - middle) * (1 / reach);
    return {{{1, 0, u, v, 0, 0, -u * u, -u * v}, {0, 1, 0, 0, u, v, -u * v, -v * v}}};
  }

  [[nodiscard]] Homography homography(WarpEquations::Vector p) const {
    for (double& value : p) value /= reach;
    const Homography frame_from_unit = Homography::scaling(reach, middle);
    const Homography step{{{1 + p[2], p[4], p[6], p[3], 1 + p[5], p[7], p[0], p[1], 1}}};
    return frame_from_unit * step * frame_from_unit.inverse();
  }
};

void measure_residuals(const Homography& frame_from_target, std::span<Observation> observations) {
  for (Observation& seen : observations) {
    const Symmetric& sure = seen.information;
    const Point error = seen.frame - frame_from_target(seen.target);
    seen.residual = std::sqrt(std::max(sure.weigh(error), 0.0) / sure.largest_eigenvalue());
  }
}

/// The median miss, or `least` if that is more, to within a tenth. Bisection needs no buffer.
double median_residual(std::span<const Observation> observations, double least) {
  const auto covers_half = [&](double limit) {
    std::size_t within = 0;
    for (const Observation& seen : observations) within += seen.residual <= limit ? 1 : 0;
    return 2 * within >= observations.size();
  };
  if (covers_half(least)) return least;
  double low = least;
  double high = 1024 * least;
  for (int step = 0; step < 7; ++step) {
    const double middle = std::sqrt(low * high);
    (covers_half(middle) ? high : low) = middle;
  }
  return high;
}

/// Geman and McClure's weights, which let a far outlier pull hardly at all.
void assign_weights(std::span<Observation> observations, double scale) {
  for (Observation& seen : observations)
    seen.weight = 1 / square(1 + square(seen.residual / scale));
}

}  // namespace

std::optional<Fit> fit_homography(const Homography& start, std::span<Observation> observations,
                                  const FitLimits& limits) {
  if (observations.size() < 3) return std::nullopt;
  Bounds seen_area;
  for (const Observation& seen : observations) seen_area.add(seen.frame);
  const Point size = seen_area.high - seen_area.low;
  const Warp warp{seen_area.centre(), std::max({size.x, size.y, 8.0}) / 2};

  Fit fit{start};
  std::optional<WarpEquations::Solution> solved;
  WarpEquations::Vector total{};
  measure_residuals(start, observations);
  for (int step = 0; step < limits.steps; ++step) {
    const double typical = median_residual(observations, limits.tolerance / 64);
    assign_weights(observations, std::max(4 * typical, limits.tolerance));
    WarpEquations equations;
    for (const Observation& seen : observations) {
      const Point at = fit.frame_from_target(seen.target);
      const auto [along_x, along_y] = warp.derivatives(at);
      // Misses that remain after a step are errors of the model, which sharp pixels do not lessen.
      const double damping =
          step == 0 ? 1 : 1 / (1 + square(typical) * seen.information.largest_eigenvalue());
      equations.add(along_x, along_y, seen.frame - at, seen.information * (seen.weight * damping));
    }
    // A target is likelier to shift than to stretch, and to stretch than to taper.
    constexpr WarpEquations::Vector kSlacks{4, 4, 1, 1, 1, 1, 0.3, 0.3};
    for (std::size_t i = 0; i < total.size(); ++i) {
      equations.hold(i, -total[i], 1 / square(limits.slack * kSlacks[i]));
    }
    solved = equations.solve();
    if (!solved) return std::nullopt;
    const WarpEquations::Vector& change = solved->unknowns;
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += change[i];
    fit.frame_from_target = warp.homography(change) * fit.frame_from_target;
    measure_residuals(fit.frame_from_target, observations);
  }

  const auto in_front = [&](const Observation& seen) {
    return fit.frame_from_target.depth(seen.target) > 0;
  };
  if (!solved || !(determinant(fit.frame_from_target.matrix) > 0) ||
      !std::ranges::all_of(observations, in_front)) {
    return std::nullopt;
  }
  for (const Point corner : seen_area.corners()) {
    for (const auto& along : warp.derivatives(corner)) fit.uncertainty += solved->variance(along);
  }
  fit.uncertainty = std::sqrt(fit.uncertainty / 4);
  return fit;
}

}  // namespace tarsus::detail::vision
