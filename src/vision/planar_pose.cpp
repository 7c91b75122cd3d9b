#include "vision/planar_pose.hpp"

#include "tarsus/core/units.hpp"
#include "vision/fit.hpp"

// Planar pose by IPPE (Collins and Bartoli, "Infinitesimal Plane-Based Pose Estimation", 2014).
// Both of its solutions are refined by Gauss-Newton on the reprojection error, and the focal length
// is estimated recursively over views.

namespace tarsus::detail::vision {
namespace {

double reprojection_cost(const Transformd& pose, const Lens& lens, const Cone* cone,
                         std::span<const Observation> observations) {
  const View projection(pose, lens, cone);
  double cost = 0;
  for (const Observation& seen : observations) {
    cost += seen.weight * seen.information.weigh(seen.frame - projection(seen.target));
  }
  return cost;
}

/// The unknowns are a rotation about the target's origin, a translation and, if there are seven,
/// the logarithm of the focal length.
template <std::size_t N>
LeastSquares<N> linearise(const Transformd& pose, const Lens& lens, const Cone* cone,
                          std::span<const Observation> observations) {
  const Mat3d axes = to_matrix(pose.rotation);
  LeastSquares<N> equations;
  for (const Observation& seen : observations) {
    const Vec3d arm = axes * (cone ? cone->point_at(cone->polar(seen.target))
                                   : Vec3d{seen.target.x, seen.target.y, 0});
    const Vec3d point = arm + pose.translation;
    const double nearness = 1 / point.z;
    const Point offset{lens.focal_x * point.x * nearness, lens.focal_y * point.y * nearness};
    const auto derivatives = [&](Vec3d by_move, double by_focal) {
      const Vec3d by_rotation = cross(arm, by_move);
      std::array<double, N> row{by_rotation.x, by_rotation.y, by_rotation.z,
                                by_move.x,     by_move.y,     by_move.z};
      if constexpr (N == 7) row[6] = by_focal;
      return row;
    };
    equations.add(derivatives(Vec3d{lens.focal_x, 0, -offset.x} * nearness, offset.x),
                  derivatives(Vec3d{0, lens.focal_y, -offset.y} * nearness, offset.y),
                  seen.frame - lens.centre - offset, seen.information * seen.weight);
  }
  return equations;
}

/// About that of a phone's main camera.
constexpr double kDefaultFieldOfView = 65 * kDegree;
/// From 115 degrees to 16.
constexpr double kLeastLogZoom = -0.9;
constexpr double kMostLogZoom = 1.5;
/// The principal point is seldom quite central, which no single view can tell from this much.
constexpr double kBestViewError = 0.02;
/// Nor is a label's diameter quite as it was given.
constexpr double kBestCurvedError = 0.05;

Lens zoomed(const Lens& lens, double log_zoom) {
  const double zoom = exp(log_zoom);
  return {lens.focal_x * zoom, lens.focal_y * zoom, lens.centre};
}

/// What one view says of the focal length.
struct FocalEvidence {
  /// The logarithm of the factor by which it should change.
  double change = 0;
  /// Of that logarithm. Huge for a view that is head on, or from afar.
  double variance = 0;
};

/// Requires a refined pose.
std::optional<FocalEvidence> focal_evidence(const PlanarPose& pose, const Lens& lens,
                                            const Cone* cone,
                                            std::span<const Observation> observations) {
  const auto solved = linearise<7>(pose.camera_from_target, lens, cone, observations).solve();
  if (!solved) return std::nullopt;
  const double change = solved->unknowns[6];
  const double variance = solved->variance({0, 0, 0, 0, 0, 0, 1});
  // What no focal length explains is a bent print or a distorting lens. Those errors are shared
  // among the patches, so they do not average away: let all of the excess count against the view.
  const double excess =
      pose.cost - square(change) / variance - 2.0 * static_cast<double>(observations.size());
  return FocalEvidence{change, variance * std::max(excess, 4.0)};
}

}  // namespace

// Seen along the ray to the anchor, the map's
// derivative is the top of the rotation over the distance.
std::array<Transformd, 2> poses_from(const View& view, Point anchor, const Lens& lens) {
  if (view.cone()) {
    const Transformd pose = view.through(lens, anchor).pose();
    return {pose, pose};
  }
  const Homography& frame_from_target = view.flat();
  const Homography rays_from_target = frame_from_rays(lens).inverse() * frame_from_target;
  const Point seen_at = rays_from_target(anchor);
  const Vec3d ray = normalized(Vec3d{seen_at.x, seen_at.y, 1});
  const Quatd camera_from_sight = shortest_arc_from_z(ray);
  const Homography sight_from_rays{to_matrix(conjugate(camera_from_sight))};
  const Linear derivative = (sight_from_rays * rays_from_target).derivative(anchor);

  const double distance = 1 / std::sqrt(derivative.gram().largest_eigenvalue());
  const Linear top{derivative.x * distance, derivative.y * distance};
  const Symmetric lengths = top.gram();
  const double x_depth = std::sqrt(std::max(1 - lengths.xx, 0.0));
  const double y_depth = std::copysign(std::sqrt(std::max(1 - lengths.yy, 0.0)), -lengths.xy);
  const auto leaning = [&](double way) {
    const Vec3d x{top.x.x, top.x.y, way * x_depth};
    const Vec3d y{top.y.x, top.y.y, way * y_depth};
    const Quatd rotation =
        camera_from_sight * Quatd::from_matrix(Mat3d::from_columns(x, y, cross(x, y)));
    return Transformd{ray * distance - rotate(rotation, {anchor.x, anchor.y, 0}), rotation};
  };
  return {leaning(1), leaning(-1)};
}

PlanarPose refine_pose(const Transformd& start, const Lens& lens, const Cone* cone,
                       std::span<const Observation> observations) {
  constexpr int kMostSteps = 6;
  PlanarPose best{start, reprojection_cost(start, lens, cone, observations)};
  for (int step = 0; step < kMostSteps; ++step) {
    const Transformd pose = best.camera_from_target;
    const auto solved = linearise<6>(pose, lens, cone, observations).solve();
    if (!solved) break;
    const auto& change = solved->unknowns;
    const double before = best.cost;
    // Head on, the cost is nearly flat in the lean, and a whole step overshoots.
    for (const double fraction : {1.0, 0.25, 0.05}) {
      const Vec3d rotation = Vec3d{change[0], change[1], change[2]} * fraction;
      const Transformd moved{pose.translation + Vec3d{change[3], change[4], change[5]} * fraction,
                             normalized(Quatd::from_parts(rotation / 2, 1) * pose.rotation)};
      const double cost = reprojection_cost(moved, lens, cone, observations);
      if (!(cost < before)) continue;
      best = {moved, cost};
      break;
    }
    if (before - best.cost < 0.01 + 1e-3 * best.cost) break;
  }
  return best;
}

Lens FocalEstimate::lens(int width, int height) const {
  return zoomed(Lens::from_field_of_view(kDefaultFieldOfView, width, height), log_zoom_);
}

void FocalEstimate::learn(PlanarPose pose, const Cone* cone,
                          std::span<const Observation> observations, Lens& lens) {
  constexpr int kMostSteps = 4;
  const double prior = log_zoom_;
  double gained = 0;
  // The evidence is linear in a problem that is not, so a large change is taken in steps.
  for (int step = 0; step < kMostSteps; ++step) {
    const auto evidence = focal_evidence(pose, lens, cone, observations);
    if (!evidence || !std::isfinite(evidence->change + evidence->variance)) break;
    gained = 1 / (evidence->variance + square(cone ? kBestCurvedError : kBestViewError));
    const double mean =
        (prior * information_ + (log_zoom_ + evidence->change) * gained) / (information_ + gained);
    const double change = std::clamp(mean - log_zoom_, std::max(kLeastLogZoom - log_zoom_, -0.4),
                                     std::min(kMostLogZoom - log_zoom_, 0.4));
    log_zoom_ += change;
    const View seen(pose.camera_from_target, lens, cone);
    lens = zoomed(lens, change);
    if (std::abs(change) < 0.01) break;
    const auto [one, other] = poses_from(seen, observations[observations.size() / 2].target, lens);
    const auto likeness = [&](const Transformd& candidate) {
      return std::abs(dot(candidate.rotation, pose.camera_from_target.rotation));
    };
    pose = refine_pose(likeness(one) > likeness(other) ? one : other, lens, cone, observations);
  }
  // Never quite certain, so that it can follow a camera that zooms or refocuses.
  information_ = std::min(information_ + gained, 20 / square(kBestViewError));
}

}  // namespace tarsus::detail::vision
