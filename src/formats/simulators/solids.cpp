#include "solids.hpp"

#include <algorithm>
#include <cmath>

namespace tarsus::detail {
namespace {

// Fractions of a limb's length.
constexpr double kRodRadius = 0.03;
constexpr double kPointFootRadius = 0.04;

/// Whether some body with no mass farther out than `size` could have this inertia.
bool is_possible_inertia(const Mat3d& inertia, double mass, double size) {
  // The spread of the mass about its centre, which must be positive along every direction.
  const double total = (inertia(0, 0) + inertia(1, 1) + inertia(2, 2)) / 2;
  Mat3d spread;
  for (std::size_t i = 0; i < spread.m.size(); ++i)
    spread.m[i] = spread.m[i] * total - inertia.m[i];
  return total > 1e-12 && total < mass * size * size && spread(0, 0) > 0 &&
         spread(0, 0) * spread(1, 1) > spread(0, 1) * spread(0, 1) && determinant(spread) > 0;
}

/// Of the shapes, each with an equal fraction of the mass, about their own middles.
Mat3d inertia_of_shapes(std::span<const SimpleShape> shapes, double mass, double thickness) {
  Mat3d inertia;
  for (double& entry : inertia.m) entry *= 0.4 * mass * thickness * thickness;
  const auto add_bar = [&](Vec3d bar) {
    const double weight = mass / static_cast<double>(shapes.size()) / 12;
    for (std::size_t row = 0; row < 3; ++row) {
      for (std::size_t col = 0; col < 3; ++col) {
        inertia.m[3 * col + row] +=
            weight * ((row == col ? dot(bar, bar) : 0) - bar[row] * bar[col]);
      }
    }
  };
  for (const SimpleShape& shape : shapes) {
    const Vec3d size = shape.to - shape.from;
    if (shape.kind != SimpleShape::Kind::kBox) {
      add_bar(size);
      continue;
    }
    for (const Vec3d edge : {Vec3d{size.x, 0, 0}, Vec3d{0, size.y, 0}, Vec3d{0, 0, size.z}})
      add_bar(edge);
  }
  return inertia;
}

/// Round the first joint of every limb.
SimpleShape body_box(const Robot& robot, std::span<const Transformd> placed,
                     const std::vector<bool>& on_body, double limb) {
  std::vector<Vec3d> joints;
  for (std::size_t i = 1; i < placed.size(); ++i) {
    if (!on_body[i] && on_body[robot.links()[i].parent]) joints.push_back(placed[i].translation);
  }
  SimpleShape box{SimpleShape::Kind::kBox};
  for (std::size_t axis = 0; axis < 3 && !joints.empty(); ++axis) {
    const auto [low, high] = std::ranges::minmax(joints, {}, [&](Vec3d p) { return p[axis]; });
    box.from[axis] = low[axis];
    box.to[axis] = high[axis];
  }
  const Vec3d padding = Vec3d{1, 1, 1} * (2 * kRodRadius * limb);
  return {SimpleShape::Kind::kBox, box.from - padding, box.to + padding};
}

/// A rod from each link of a limb to the next, and a ball at each foot.
void add_limb_shapes(const Robot& robot, const std::vector<bool>& on_body, RobotSolids& solids) {
  const std::span<const Link> links = robot.links();
  const double rod_radius = kRodRadius * solids.limb;
  std::vector<bool> in_limb(links.size());
  std::vector<double> shortening(links.size());
  for (const Leg& leg : robot.legs()) {
    const Transformd& origin = links[leg.tip].origin;
    const Vec3d inward = rotate(conjugate(origin.rotation), -normalized(origin.translation));
    // A foot that is thinner than its rod is the tip of a small ball.
    const double radius =
        leg.foot_radius > rod_radius ? leg.foot_radius : kPointFootRadius * solids.limb;
    const Vec3d centre = inward * (radius - leg.foot_radius);
    solids.links[leg.tip].shapes.push_back({SimpleShape::Kind::kBall, centre, centre, radius});
    in_limb[leg.tip] = true;
    shortening[leg.tip] = radius + 2 * rod_radius;
  }
  for (std::size_t i = links.size(); i-- > 1;) {
    const auto parent = static_cast<std::size_t>(links[i].parent);
    if (!in_limb[i] && links[i].joint.kind == JointKind::kFixed) continue;
    in_limb[parent] = true;
    const Vec3d end = links[i].origin.translation;
    if (const double kept = length(end) - shortening[i]; kept > rod_radius && !on_body[parent]) {
      solids.links[parent].shapes.push_back(
          {SimpleShape::Kind::kRod, {}, normalized(end) * kept, rod_radius});
    }
  }
}

/// A simulator cannot move a body that has no mass.
double first_link_mass(const Robot& robot, const std::vector<bool>& on_body) {
  for (std::size_t i = 0; i < on_body.size(); ++i) {
    if (on_body[i] && robot.links()[i].mass > 0) return robot.links().front().mass;
  }
  return robot.mass() > 0 ? robot.mass() / 1000 : 1;
}

}  // namespace

RobotSolids solids_of(const Robot& robot) {
  const std::span<const Link> links = robot.links();
  std::vector<Transformd> placed(links.size());
  robot.place_links(robot.rest_angles(), placed);
  std::vector<bool> on_body(links.size(), true);
  double reach = 0.01;
  for (std::size_t i = 1; i < links.size(); ++i) {
    on_body[i] = on_body[links[i].parent] && links[i].joint.kind == JointKind::kFixed;
    reach = std::max(reach, length(placed[i].translation));
  }

  RobotSolids solids{std::vector<LinkSolid>(links.size())};
  for (const Leg& leg : robot.legs()) solids.limb = std::max(solids.limb, leg.span);
  if (solids.limb == 0) solids.limb = reach;
  const SimpleShape box = body_box(robot, placed, on_body, solids.limb);
  solids.links.front().shapes.push_back(box);
  add_limb_shapes(robot, on_body, solids);

  const double nominal_mass = robot.mass() > 0 ? robot.mass() : 1;
  for (std::size_t i = 0; i < links.size(); ++i) {
    const Link& link = links[i];
    LinkSolid& solid = solids.links[i];
    solid.mass = link.mass;
    if (solid.mass == 0 && link.joint.kind != JointKind::kFixed) solid.mass = nominal_mass / 1000;
    if (i == 0) solid.mass = first_link_mass(robot, on_body);
    solids.mass += solid.mass;
    if (link.inertia &&
        is_possible_inertia(*link.inertia, link.mass, on_body[i] ? reach : solids.limb)) {
      solid.inertia = *link.inertia;
      continue;
    }
    if (link.inertia && link.mass > 0) ++solids.absurd_inertias;
    const bool is_trunk = on_body[i] && solid.mass > nominal_mass / 10;
    const Mat3d axes = is_trunk ? to_matrix(placed[i].rotation) : Mat3d{};
    solid.inertia = transposed(axes) *
                    inertia_of_shapes(is_trunk ? std::span(&box, 1) : solid.shapes, solid.mass,
                                      2 * kRodRadius * solids.limb) *
                    axes;
  }
  return solids;
}

}  // namespace tarsus::detail
