#include "tarsus/legs/settle.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "legs/geometry.hpp"
#include "legs/pose/workspace.hpp"
#include "tarsus/legs/support.hpp"

// Static equilibrium on a plane, by trying each triple of contact points. Feet are spheres, and
// there is no friction or dynamics.

namespace tarsus {
namespace {

/// A part that may touch the ground, in the body's frame.
struct Sphere {
  Vec3d centre;
  double radius = 0;
  /// Past the last leg for the body's own.
  std::size_t leg = 0;
  /// A flat sole may touch at several of its corners.
  bool is_on_sole = false;
};

/// The ground in the body's frame: a point `p` is dot(up, p) + height above it.
struct GroundPlane {
  Vec3d up;
  double height = 0;

  [[nodiscard]] double clearance(const Sphere& sphere) const {
    return dot(up, sphere.centre) + height - sphere.radius;
  }
};

/// The plane under three balls, if the weight falls between them.
std::optional<GroundPlane> plane_carrying(const Sphere& a, const Sphere& b, const Sphere& c,
                                          Vec3d weight, double slack) {
  const Vec3d ab = b.centre - a.centre;
  const Vec3d ac = c.centre - a.centre;
  const Vec3d normal = cross(ab, ac);
  const double area = length(normal);
  if (area <= slack * (length(ab) + length(ac))) return std::nullopt;
  // Balls of different sizes lean the ground away from the plane of their centres.
  const Vec3d lean =
      (cross(ac, normal) * (b.radius - a.radius) + cross(normal, ab) * (c.radius - a.radius)) /
      (area * area);
  if (dot(lean, lean) >= 1) return std::nullopt;
  const double sense = normal.z < 0 ? -1 : 1;
  const Vec3d up = lean + normal * (sense * std::sqrt(1 - dot(lean, lean)) / area);
  const auto within = [&](const Sphere& from, const Sphere& to) {
    const Vec3d edge = to.centre - from.centre;
    return sense * dot(cross(edge, weight - from.centre), up) >= -slack * length(edge) / 100;
  };
  if (up.z < 1e-9 || !within(a, b) || !within(b, c) || !within(c, a)) return std::nullopt;
  return GroundPlane{up, a.radius - dot(up, a.centre)};
}

/// The first `carriers` of the balls may bear weight. The others must only stay above the ground.
std::optional<GroundPlane> most_level_plane(std::span<const Sphere> spheres, std::size_t carriers,
                                            Vec3d weight, double slack) {
  std::optional<GroundPlane> best;
  const auto consider = [&](const Sphere& a, const Sphere& b, const Sphere& c) {
    if ((a.leg == b.leg || b.leg == c.leg) && !b.is_on_sole) return;
    const std::optional<GroundPlane> plane = plane_carrying(a, b, c, weight, slack);
    if (!plane || (best && plane->up.z <= best->up.z)) return;
    const auto is_clear = [&](const Sphere& sphere) { return plane->clearance(sphere) >= -slack; };
    if (std::ranges::all_of(spheres, is_clear)) best = plane;
  };
  for (std::size_t i = 0; i < carriers; ++i) {
    for (std::size_t j = i + 1; j < carriers; ++j) {
      for (std::size_t k = j + 1; k < carriers; ++k) consider(spheres[i], spheres[j], spheres[k]);
    }
  }
  return best;
}

/// The points of the body's shapes that are lowest, when it is level and when it leans each way.
std::vector<Sphere> belly_points(const Robot& robot, std::span<const Transformd> placed) {
  const std::span<const Link> links = robot.links();
  std::vector<bool> on_body(links.size(), true);
  std::vector<Sphere> all;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (i > 0) on_body[i] = on_body[links[i].parent] && links[i].joint.kind == JointKind::kFixed;
    if (!on_body[i]) continue;
    for (const ConvexShape& shape : links[i].shapes) {
      for (const Vec3d point : shape.points) {
        all.push_back(
            {transform_point(placed[i], point), shape.radius, robot.legs().size() + all.size()});
      }
    }
  }
  std::vector<Sphere> lowest;
  for (const Vec3d direction : detail::kCompass) {
    for (const double lean : {0.01, 0.3}) {
      if (all.empty()) break;
      const GroundPlane ground{normalized(detail::kZUp + direction * lean)};
      const Sphere low =
          std::ranges::min(all, {}, [&](const Sphere& s) { return ground.clearance(s); });
      if (std::ranges::count(lowest, low.leg, &Sphere::leg) == 0) lowest.push_back(low);
    }
  }
  return lowest;
}

double contact_gap(const Leg& leg, std::span<const Vec3d> points) {
  return std::min(1e-3, (leg.span + length(points[1] - points[0])) / 100);
}

/// The body's yaw, if its legs stood at zero and were then all swung by one angle.
double shared_twist(const Robot& robot, std::span<const double> angles,
                    std::span<const std::vector<Vec3d>> points, std::span<const std::size_t> down,
                    double slack) {
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(angles, placed);
  std::optional<std::pair<double, std::size_t>> shared;
  for (const std::size_t index : down) {
    const Leg& leg = robot.legs()[index];
    const RobotJoint& joint = robot.joints()[leg.joints[0]];
    const double upright = rotate(placed[leg.points[0]].rotation, joint.axis).z;
    std::size_t lowest = points[index].size() - 1;
    for (std::size_t i = lowest; i-- > 0;) {
      if (points[index][i].z < points[index][lowest].z - slack) lowest = i;
    }
    // A body that lies on the ground holds still, and its legs slide.
    const bool carries =
        lowest + 1 == points[index].size() || points[index][lowest].z < points[index][0].z - slack;
    const std::pair swing{upright < 0 ? -angles[leg.joints[0]] : angles[leg.joints[0]], lowest};
    if (joint.kind != JointKind::kRevolute || std::abs(upright) < 0.999 || !carries ||
        shared.value_or(swing) != swing) {
      return 0;
    }
    shared = swing;
  }
  return shared ? 0 - shared->first : 0;
}

/// The level move that keeps the feet that were down in `from`, and still are, where they were.
Transformd without_slip(const Robot& robot, const Rest& from, std::span<const Vec3d> feet) {
  std::vector<Vec3d> before;
  std::vector<Vec3d> after;
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const Leg& leg = robot.legs()[i];
    const double touching = leg.foot_radius + contact_gap(leg, from.points[i]);
    if (from.points[i].back().z > touching || feet[i].z > touching) continue;
    before.push_back(from.points[i].back());
    after.push_back(feet[i]);
  }
  if (before.size() >= 2) return detail::level_fit(after, before);
  return {detail::without_z(from.body.translation),
          Quatd::from_axis_angle(detail::kZUp, from.twist)};
}

void place_rest(const Robot& robot, std::span<const double> angles, const Rest* from, double slack,
                Rest& rest) {
  Transformd yaw;
  if (from == nullptr) {
    rest.twist = shared_twist(robot, angles, rest.points, rest.planted_legs, slack);
    yaw.rotation = Quatd::from_axis_angle(detail::kZUp, rest.twist);
  } else {
    std::vector<Vec3d> feet;
    feet.reserve(rest.points.size());
    for (const auto& points : rest.points)
      feet.push_back(transform_point(rest.body, points.back()));
    yaw = without_slip(robot, *from, feet);
    rest.twist = 2 * atan2(yaw.rotation.z, yaw.rotation.w);
  }
  rest.body = yaw * rest.body;
  rest.centre_of_mass = transform_point(rest.body, rest.centre_of_mass);
  for (auto& points : rest.points) {
    for (Vec3d& point : points) point = transform_point(rest.body, point);
  }
}

}  // namespace

std::vector<std::vector<Vec3d>> leg_points(const Robot& robot, std::span<const double> angles) {
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(angles, placed);
  std::vector<std::vector<Vec3d>> points;
  for (const Leg& leg : robot.legs()) {
    points.emplace_back();
    for (const std::size_t link : leg.points) points.back().push_back(placed[link].translation);
  }
  return points;
}

Result<Rest> settle(const Robot& robot, std::span<const double> angles, const Rest* from) {
  const std::span<const Leg> legs = robot.legs();
  if (angles.size() != robot.joints().size() ||
      !std::ranges::all_of(angles, [](double angle) { return std::abs(angle) < 1e6; })) {
    return failure(ErrorCode::kInvalidArgument, "settling needs a finite angle for each of the " +
                                                    std::to_string(robot.joints().size()) +
                                                    " joints");
  }
  if (from != nullptr && from->points.size() != legs.size()) {
    return failure(ErrorCode::kInvalidArgument, "the earlier rest is another robot's");
  }
  std::vector<Transformd> placed(robot.links().size());
  robot.place_links(angles, placed);
  Rest rest{.points = leg_points(robot, angles), .centre_of_mass = robot.centre_of_mass(placed)};

  std::vector<Sphere> spheres;
  double slack = 0;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    for (const Vec3d point : std::span(rest.points[i]).subspan(1)) spheres.push_back({point, 0, i});
    spheres.back().radius = legs[i].foot_radius;
    for (const Vec3d corner : legs[i].sole_corners)
      spheres.push_back({transform_point(placed[legs[i].tip], corner), 0, i, true});
    slack = std::max(slack, detail::kLengthSlack * legs[i].span / 10);
  }
  std::ranges::copy(belly_points(robot, placed), std::back_inserter(spheres));
  const std::size_t carriers = spheres.size();
  for (std::size_t i = 0; i < legs.size(); ++i) spheres.push_back({rest.points[i][0], 0, i});
  const std::optional<GroundPlane> ground =
      legs.empty() ? std::nullopt : most_level_plane(spheres, carriers, rest.centre_of_mass, slack);
  if (!ground) {
    return failure(
        ErrorCode::kNoSolution,
        "The robot is unstable: no three legs surround its centre of mass while the rest "
        "of it clears the ground. It would topple, or come down on its body.");
  }

  rest.up = ground->up;
  rest.body = {detail::kZUp * ground->height, conjugate(shortest_arc_from_z(ground->up))};
  std::vector<Vec3d> contacts;
  const auto is_down = [&](const Sphere& sphere) {
    const std::size_t leg = std::min(sphere.leg, legs.size() - 1);
    return ground->clearance(sphere) <= contact_gap(legs[leg], rest.points[leg]);
  };
  for (const Sphere& sphere : std::span(spheres).first(carriers)) {
    if (!is_down(sphere)) continue;
    contacts.push_back(transform_point(rest.body, sphere.centre));
    if (sphere.leg >= legs.size()) {
      rest.is_body_down = true;
    } else if (std::ranges::count(rest.planted_legs, sphere.leg) == 0) {
      rest.planted_legs.push_back(sphere.leg);
    }
  }
  for (const std::size_t leg : rest.planted_legs) {
    const auto is_its_corner = [&](const Sphere& s) {
      return s.is_on_sole && s.leg == leg && is_down(s);
    };
    if (is_down({rest.points[leg].back(), legs[leg].foot_radius, leg}) ||
        std::ranges::any_of(spheres, is_its_corner))
      rest.planted_feet.push_back(leg);
  }
  rest.is_body_down =
      rest.is_body_down || std::ranges::any_of(std::span(spheres).subspan(carriers), is_down);
  rest.margin =
      stability_margin(support_polygon(contacts), transform_point(rest.body, rest.centre_of_mass));
  place_rest(robot, angles, from, slack, rest);
  return rest;
}

}  // namespace tarsus
