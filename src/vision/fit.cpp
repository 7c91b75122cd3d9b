#include "vision/fit.hpp"

#include "tarsus/core/math.hpp"

// Robust refinement of a view by iteratively reweighted least squares, with a prior on the change
// so that a few points are enough.

namespace tarsus::detail::vision {
namespace {

using WarpEquations = LeastSquares<8>;

/// A small change of a view, about the middle of what is seen and in units of its reach, so that
/// each unknown is pixels at its edge. For a flat target it is a projective warp of the frame.
/// For a curved one it is a shift, a change of distance, a rotation and a change of focal length.
struct Warp {
  Point middle;
  double reach;
  /// Of a curved target: that middle in the camera's space.
  Vec3d pivot;

  [[nodiscard]] std::array<WarpEquations::Vector, 2> derivatives(const View& view, Point target,
                                                                 Point at) const {
    if (!view.cone()) {
      const auto [u, v] = (at - middle) * (1 / reach);
      return {{{1, 0, u, v, 0, 0, -u * u, -u * v}, {0, 1, 0, 0, u, v, -u * v, -v * v}}};
    }
    const Vec3d point = view.in_camera(target);
    const Vec3d arm = point - pivot;
    const double focal = view.lens().focal_x;
    const Point offset = at - view.lens().centre;
    const auto row = [&](Vec3d by_move, double by_focal) -> WarpEquations::Vector {
      const Vec3d by_rotation = cross(arm, by_move) / reach;
      return {by_move.x * pivot.z / focal,
              by_move.y * pivot.z / focal,
              dot(by_move, pivot) / reach,
              by_rotation.z,
              by_rotation.x,
              by_rotation.y,
              (by_focal + by_move.z * pivot.z) / reach};
    };
    return {row(Vec3d{focal, 0, -offset.x} / point.z, offset.x),
            row(Vec3d{0, view.lens().focal_y, -offset.y} / point.z, offset.y)};
  }

  [[nodiscard]] View applied(const View& view, WarpEquations::Vector p) const {
    for (double& value : p) value /= reach;
    if (!view.cone()) {
      const Homography frame_from_unit = Homography::scaling(reach, middle);
      const Homography step{{{1 + p[2], p[4], p[6], p[3], 1 + p[5], p[7], p[0], p[1], 1}}};
      return frame_from_unit * step * frame_from_unit.inverse() * view.flat();
    }
    Lens lens = view.lens();
    const double zoom = exp(p[6]);
    Vec3d moved = (pivot + Vec3d{p[0], p[1], 0} * (reach * pivot.z / lens.focal_x)) * exp(p[2]);
    moved.z *= zoom;
    lens.focal_x *= zoom;
    lens.focal_y *= zoom;
    const Quatd turn = normalized(Quatd::from_parts(Vec3d{p[4], p[5], p[3]} / 2, 1));
    return {{moved + rotate(turn, view.pose().translation - pivot),
             normalized(turn * view.pose().rotation)},
            lens,
            view.cone()};
  }
};

void measure_residuals(const View& view, std::span<Observation> observations) {
  for (Observation& seen : observations) {
    const Symmetric& sure = seen.information;
    const Point error = seen.frame - view(seen.target);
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

std::optional<Fit> fit_view(const View& start, std::span<Observation> observations,
                            const FitLimits& limits) {
  if (observations.size() < 3) return std::nullopt;
  Bounds seen_area;
  for (const Observation& seen : observations) seen_area.add(seen.frame);
  const Point size = seen_area.high - seen_area.low;
  Warp warp{seen_area.centre(), std::max({size.x, size.y, 8.0}) / 2};
  const auto nearest_to = [&](Point at) {
    return std::ranges::min_element(
               observations, {},
               [&](const Observation& seen) { return squared_length(seen.frame - at); })
        ->target;
  };
  const Point anchor = start.cone() ? nearest_to(warp.middle) : Point{};

  Fit fit{start};
  std::optional<WarpEquations::Solution> solved;
  WarpEquations::Vector total{};
  measure_residuals(start, observations);
  for (int step = 0; step < limits.steps; ++step) {
    const double typical = median_residual(observations, limits.tolerance / 64);
    assign_weights(observations, std::max(4 * typical, limits.tolerance));
    if (start.cone()) warp.pivot = fit.view.in_camera(anchor);
    WarpEquations equations;
    for (const Observation& seen : observations) {
      const Point at = fit.view(seen.target);
      const auto [along_x, along_y] = warp.derivatives(fit.view, seen.target, at);
      // Misses that remain after a step are errors of the model, which sharp pixels do not lessen.
      const double damping =
          step == 0 ? 1 : 1 / (1 + square(typical) * seen.information.largest_eigenvalue());
      equations.add(along_x, along_y, seen.frame - at, seen.information * (seen.weight * damping));
    }
    // A target is likelier to shift than to stretch, and to stretch than to taper.
    constexpr WarpEquations::Vector kSlacks{4, 4, 1, 1, 1, 1, 0.3, 0.3};
    // A turn out of the frame's plane shows less than one in it, and a focal length seldom changes.
    constexpr WarpEquations::Vector kCurvedSlacks{4, 4, 1, 1, 3, 3, 0.5, 1};
    for (std::size_t i = 0; i < total.size(); ++i) {
      equations.hold(i, -total[i],
                     1 / square(limits.slack * (start.cone() ? kCurvedSlacks : kSlacks)[i]));
    }
    solved = equations.solve();
    if (!solved) return std::nullopt;
    const WarpEquations::Vector& change = solved->unknowns;
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += change[i];
    fit.view = warp.applied(fit.view, change);
    measure_residuals(fit.view, observations);
  }

  // On a curve, a stray match may be anywhere, behind it too.
  const auto is_shown = [&](const Observation& seen) { return fit.view.shows(seen.target); };
  if (!solved ||
      !(start.cone() ? fit.view.shows(anchor) : std::ranges::all_of(observations, is_shown)))
    return std::nullopt;
  for (Point corner : seen_area.corners()) {
    const Point target = start.cone() ? nearest_to(corner) : Point{};
    if (start.cone()) corner = fit.view(target);
    for (const auto& along : warp.derivatives(fit.view, target, corner))
      fit.uncertainty += solved->variance(along);
  }
  fit.uncertainty = std::sqrt(fit.uncertainty / 4);
  return fit;
}

}  // namespace tarsus::detail::vision
