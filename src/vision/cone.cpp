#include "vision/cone.hpp"

#include "tarsus/core/math.hpp"

// Unrolled, a cone is a fan round its apex, in which an angle is `flare` times that round the axis.

namespace tarsus::detail::vision {

Cone Cone::between(Point centre, double reach, double top_radius, double bottom_radius) {
  constexpr double kLeastFlare = 1e-6;
  const double flare = (bottom_radius - top_radius) / (2 * reach);
  return {centre, (top_radius + bottom_radius) / 2,
          std::abs(flare) < kLeastFlare ? kLeastFlare : flare, reach};
}

Point Cone::polar(Point target) const {
  const double bend = flare / radius;
  const Point from_apex = (target - centre) * bend + Point{0, 1};
  return {atan2(from_apex.x, from_apex.y) / flare,
          (std::sqrt(squared_length(from_apex)) - 1) / bend};
}

Point Cone::from_polar(Point polar) const {
  const double bend = flare / radius;
  const auto [sin, cos] = sin_cos(polar.x * flare);
  return centre + (Point{sin, cos} * (1 + bend * polar.y) - Point{0, 1}) * (1 / bend);
}

Vec3d Cone::point_at(Point polar) const {
  const auto [sin, cos] = sin_cos(polar.x);
  const double out = radius + flare * polar.y;
  return {out * sin, upright() * polar.y, -out * cos};
}

Vec3d Cone::normal_at(double angle) const {
  const auto [sin, cos] = sin_cos(angle);
  return {upright() * sin, -flare, -upright() * cos};
}

std::optional<Point> Cone::hit(Vec3d eye, Vec3d ray) const {
  constexpr double kLeastCosine = 0.25;
  const double slope = flare / upright();
  const double out = radius + slope * eye.y;
  const double a = square(ray.x) + square(ray.z) - square(slope * ray.y);
  const double b = eye.x * ray.x + eye.z * ray.z - out * slope * ray.y;
  const double root = std::sqrt(b * b - a * (square(eye.x) + square(eye.z) - out * out));
  const double distance = (-b - root) / a;
  const Vec3d point = eye + ray * distance;
  const double here = radius + slope * point.y;
  // The root is the ray along the gradient, whose length is `here` over upright().
  if (!(distance > 0 && here > 0 && root * upright() > kLeastCosine * here * length(ray)))
    return std::nullopt;
  return Point{atan2(point.x, -point.z), point.y / upright()};
}

Transformd Cone::plane_from_cone(Point target) const {
  const Point at = polar(target);
  const Vec3d z = -normal_at(at.x);
  const Vec3d point = point_at(at);
  const Vec3d y = normalized(cross(z, point_at(polar(target + Point{0.01, 0})) - point));
  const Quatd rotation = conjugate(Quatd::from_matrix(Mat3d::from_columns(cross(y, z), y, z)));
  return {Vec3d{target.x, target.y, 0} - rotate(rotation, point), rotation};
}

}  // namespace tarsus::detail::vision
