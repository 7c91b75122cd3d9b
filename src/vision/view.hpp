#pragma once

#include <optional>

#include "tarsus/vision/lens.hpp"
#include "vision/cone.hpp"

// Here a pose takes a target's own space, in its pixels, to a pinhole camera that looks along +z
// with y down, like its image. A flat target's points are (x, y, 0).

namespace tarsus::detail::vision {

[[nodiscard]] inline Homography frame_from_rays(const Lens& lens) {
  return Homography::affine({{lens.focal_x, 0}, {0, lens.focal_y}}, {}, lens.centre);
}

/// How a target lies in a frame: a homography if it is flat, and else a pose and a lens.
class View {
 public:
  View(const Homography& flat = {}) : flat_(flat) {}  // NOLINT(google-explicit-constructor)
  /// `cone` is null for a flat target, and otherwise must outlive this.
  View(const Transformd& pose, const Lens& lens, const Cone* cone);

  [[nodiscard]] const Cone* cone() const { return cone_; }
  /// With a cone, it takes a direction of the cone's space to the frame.
  [[nodiscard]] const Homography& flat() const { return flat_; }
  /// These require one.
  [[nodiscard]] const Transformd& pose() const { return pose_; }
  [[nodiscard]] const Lens& lens() const { return lens_; }
  [[nodiscard]] Vec3d in_camera(Point target) const;
  /// The camera's place in the cone's space.
  [[nodiscard]] Vec3d eye() const;
  /// Through a lens of other focal lengths, from as much further off as keeps `anchor` as it is.
  [[nodiscard]] View through(const Lens& lens, Point anchor) const;

  [[nodiscard]] Point operator()(Point target) const {
    return cone_ ? project(in_camera(target)) : flat_(target);
  }
  [[nodiscard]] Linear derivative(Point target) const;
  /// Whether the point is before the camera, and faces it.
  [[nodiscard]] bool shows(Point target) const;
  /// The point of a target of this size that is best seen.
  [[nodiscard]] Point middle(Point size) const;
  /// The upright part of the frame that it may cover, which is endless if it reaches behind.
  [[nodiscard]] Bounds covered_area(Point size) const;
  [[nodiscard]] View shifted(Point pixels) const;

 private:
  [[nodiscard]] Point project(Vec3d point) const {
    return lens_.centre + Point{lens_.focal_x * point.x, lens_.focal_y * point.y} * (1 / point.z);
  }

  Homography flat_;
  const Cone* cone_ = nullptr;
  Transformd pose_;
  Lens lens_;
};

/// From one level of a frame back to the target.
class BackProjection {
 public:
  /// `scale` is the level's.
  BackProjection(const View& view, double scale);

  /// Empty where the target's surface is not seen.
  [[nodiscard]] std::optional<Point> operator()(Point at) const;
  /// A map that is right on average in a square of `size` round `at`.
  [[nodiscard]] std::optional<Homography> around(Point at, double size) const;

 private:
  [[nodiscard]] std::optional<Point> polar(Point at) const;

  const Cone* cone_;
  /// With a cone, it gives the ray in the cone's space.
  Homography map_;
  Vec3d eye_;
};

/// The RMS distance between where two views put the points.
[[nodiscard]] double separation(const View& a, const View& b, const Quad& points);

}  // namespace tarsus::detail::vision
