#include "vision/view.hpp"

#include "tarsus/core/math.hpp"

namespace tarsus::detail::vision {

View::View(const Transformd& pose, const Lens& lens, const Cone* cone)
    : cone_(cone), pose_(pose), lens_(lens) {
  const Mat3d axes = to_matrix(pose.rotation);
  flat_ = frame_from_rays(lens) *
          Homography{cone ? axes
                          : Mat3d::from_columns(axes.column(0), axes.column(1), pose.translation)};
}

Vec3d View::in_camera(Point target) const {
  return transform_point(pose_, cone_->point_at(cone_->polar(target)));
}

Vec3d View::eye() const { return rotate(conjugate(pose_.rotation), -pose_.translation); }

View View::through(const Lens& lens, Point anchor) const {
  Transformd pose = pose_;
  const Vec3d before = in_camera(anchor);
  const Vec3d after{before.x, before.y, before.z * lens.focal_x / lens_.focal_x};
  // It keeps the same side to the camera.
  const Quatd turn =
      shortest_arc_from_z(normalized(after)) * conjugate(shortest_arc_from_z(normalized(before)));
  pose.translation = after + rotate(turn, pose.translation - before);
  pose.rotation = normalized(turn * pose.rotation);
  return {pose, lens, cone_};
}

Linear View::derivative(Point target) const {
  if (!cone_) return flat_.derivative(target);
  const Point at = (*this)(target);
  return {(*this)(target + Point{1, 0}) - at, (*this)(target + Point{0, 1}) - at};
}

bool View::shows(Point target) const {
  if (!cone_) return flat_.depth(target) > 0 && determinant(flat_.matrix) > 0;
  return in_camera(target).z > 0 && derivative(target).determinant() > 0;
}

Point View::middle(Point size) const {
  if (!cone_) return size * 0.5;
  const Vec3d from = eye();
  const Point facing = cone_->from_polar({atan2(from.x, -from.z), 0});
  // Half a radian inside its end, where a label is turning away.
  const double margin = std::min(size.x / 2, cone_->radius / 2);
  return {std::clamp(facing.x, margin, size.x - margin), std::clamp(facing.y, 0.0, size.y)};
}

Bounds View::covered_area(Point size) const {
  const int columns = cone_ ? 24 : 1;
  const int rows = cone_ ? 2 : 1;
  Bounds area;
  for (int column = 0; column <= columns; ++column) {
    for (int row = 0; row <= rows; ++row) {
      const Point point{size.x * column / columns, size.y * row / rows};
      const Point at = (*this)(point);
      const double depth = cone_ ? in_camera(point).z : flat_.depth(point);
      if (!(depth > 0) || !std::isfinite(at.x + at.y)) return {{-1e30, -1e30}, {1e30, 1e30}};
      area.add(at);
    }
  }
  return area;
}

View View::shifted(Point pixels) const {
  if (!cone_) return Homography::scaling(1, pixels) * flat_;
  Transformd pose = pose_;
  pose.translation += Vec3d{pixels.x, pixels.y, 0} * (pose.translation.z / lens_.focal_x);
  return {pose, lens_, cone_};
}

BackProjection::BackProjection(const View& view, double scale)
    : cone_(view.cone()), map_(view.flat().inverse() * Homography::scaling(scale)) {
  if (cone_) eye_ = view.eye();
}

std::optional<Point> BackProjection::polar(Point at) const {
  return cone_->hit(eye_, map_.matrix * Vec3d{at.x, at.y, 1});
}

std::optional<Point> BackProjection::operator()(Point at) const {
  if (!cone_) return map_.depth(at) > 0 ? std::optional(map_(at)) : std::nullopt;
  const std::optional<Point> hit = polar(at);
  return hit ? std::optional(cone_->from_polar(*hit)) : std::nullopt;
}

std::optional<Homography> BackProjection::around(Point at, double size) const {
  if (!cone_) return map_;
  // The affine map through the square's Gauss points has no bias from the curve.
  const double reach = size / std::sqrt(12.0);
  const std::optional<Point> middle = polar(at);
  Quad points = rectangle(at - Point{reach, reach}, at + Point{reach, reach});
  for (Point& point : points) {
    const std::optional<Point> hit = polar(point);
    if (!middle || !hit) return std::nullopt;
    point = cone_->from_polar({wrap_near(hit->x, middle->x), hit->y});
  }
  const auto [a, b, c, d] = points;
  return Homography::affine({(b + c - a - d) * (0.25 / reach), (c + d - a - b) * (0.25 / reach)},
                            at, (a + b + c + d) * 0.25);
}

double separation(const View& a, const View& b, const Quad& points) {
  double sum = 0;
  for (const Point p : points) sum += squared_length(a(p) - b(p));
  return std::sqrt(sum / 4);
}

}  // namespace tarsus::detail::vision
