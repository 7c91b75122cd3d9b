#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "model.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/legs/directions.hpp"

// Where on the last link of a leg it meets the ground, by that link's shapes: the hub of a wheel,
// the middle of a flat sole, the frame that the file puts there, or the far end.

namespace tarsus::detail {
namespace {

/// The part of a leg beyond its last joint, in the frame of the link that is named as its foot.
struct LastPiece {
  std::vector<ConvexShape> shapes;
  Vec3d joint;
  /// Zero if the joint slides.
  Vec3d axis;
  /// With every joint at zero.
  Vec3d down;
  /// Between the body and the foot.
  std::size_t joint_count = 0;
  /// From the first of them to the last: along the leg, and straight down.
  double leg_length = 0;
  double drop = 0;
};

struct Ball {
  Vec3d centre;
  double radius = 0;
};

LastPiece last_piece(std::size_t foot, const UrdfModel& model) {
  const std::vector<Link>& links = model.robot.description.links;
  const std::vector<Transformd> placed = links_at_zero(links);
  const auto moves = [&](std::size_t i) { return links[i].joint.kind != JointKind::kFixed; };
  const auto piece_of = [&](std::size_t i) {
    while (i != 0 && !moves(i)) i = links[i].parent;
    return i;
  };
  const std::size_t last = piece_of(foot);
  const Quatd back = conjugate(placed[foot].rotation);
  const Transformd foot_from_body{rotate(back, -placed[foot].translation), back};
  const Transformd joint = foot_from_body * placed[last];
  LastPiece piece{.joint = joint.translation, .down = rotate(foot_from_body.rotation, -kZUp)};
  if (links[last].joint.kind == JointKind::kRevolute)
    piece.axis = rotate(joint.rotation, normalized(links[last].joint.axis));
  for (std::size_t i = last, before = last; i != 0; before = i, i = piece_of(links[i].parent)) {
    piece.joint_count += links[i].joint.mimic ? 0 : 1;
    piece.leg_length += length(placed[i].translation - placed[before].translation);
    piece.drop = placed[i].translation.z - placed[last].translation.z;
  }
  for (const bool visual : {false, true}) {
    if (!piece.shapes.empty()) break;
    for (std::size_t i = last; i < links.size(); ++i) {
      if (piece_of(i) != last) continue;
      for (const ConvexShape& shape : visual ? model.visual_shapes(i) : links[i].shapes) {
        piece.shapes.push_back(transformed(foot_from_body * placed[i], shape));
      }
    }
  }
  return piece;
}

/// The most of `measure`, a distance, over the shapes' surfaces.
template <class Measure>
double farthest_by(std::span<const ConvexShape> shapes, const Measure& measure) {
  double most = -std::numeric_limits<double>::infinity();
  for (const ConvexShape& shape : shapes) {
    for (const Vec3d point : shape.points) most = std::max(most, measure(point) + shape.radius);
  }
  return most;
}

/// The middle of the box round the points whose surfaces reach `least`, and half its diagonal.
template <class Measure>
Ball patch_beyond(std::span<const ConvexShape> shapes, const Measure& measure, double least) {
  Vec3d low = Vec3d{1, 1, 1} * std::numeric_limits<double>::infinity();
  Vec3d high = -low;
  for (const ConvexShape& shape : shapes) {
    for (const Vec3d point : shape.points) {
      for (std::size_t i = 0; i < 3 && measure(point) + shape.radius >= least; ++i) {
        low[i] = std::min(low[i], point[i]);
        high[i] = std::max(high[i], point[i]);
      }
    }
  }
  return {(low + high) / 2, length(high - low) / 2};
}

/// If the piece is round about its joint, and no wider than it is tall.
std::optional<Ball> wheel_of(const LastPiece& piece) {
  if (piece.axis == Vec3d{}) return std::nullopt;
  const auto extent = [&](Vec3d direction) {
    return farthest_by(piece.shapes, [&](Vec3d p) { return dot(p - piece.joint, direction); });
  };
  const Quatd around = shortest_arc_from_z(piece.axis);
  std::array<double, kCompass.size()> radii{};
  std::ranges::transform(kCompass, radii.begin(),
                         [&](Vec3d level) { return extent(rotate(around, level)); });
  const auto [least, most] = std::ranges::minmax(radii);
  const double out = extent(piece.axis);
  const double in = extent(-piece.axis);
  if (least < 0.85 * most || out + in > 2.01 * most) return std::nullopt;
  // A cylinder's prism stands out by its edges as far as its faces lie inside.
  const bool is_prism = piece.shapes.size() == 1 && piece.shapes.front().points.size() == 32 &&
                        piece.shapes.front().radius == 0;
  return Ball{piece.joint + piece.axis * ((out - in) / 2),
              is_prism ? most * (1 + cos(kPi / 16)) / 2 : most};
}

/// Of a leg that hangs down to an ankle, if its lowest points lie wider than they are deep.
std::optional<Vec3d> flat_sole_of(const LastPiece& piece) {
  if (piece.joint_count < 4 || piece.drop < 0.5 * piece.leg_length) return std::nullopt;
  const auto depth_of = [&](Vec3d point) { return dot(point - piece.joint, piece.down); };
  const double depth = farthest_by(piece.shapes, depth_of);
  const Ball patch = patch_beyond(piece.shapes, depth_of, depth - 0.005 * piece.leg_length);
  if (patch.radius < std::max(depth / 2, 0.03 * piece.leg_length)) return std::nullopt;
  return patch.centre + piece.down * (depth - depth_of(patch.centre));
}

/// A ball's own centre; for a box, a cylinder or a mesh, the middle of its far end.
Ball far_end_of(const LastPiece& piece) {
  const auto distance = [&](Vec3d point) { return length(point - piece.joint); };
  const double reach = farthest_by(piece.shapes, distance);
  std::optional<Ball> ball;
  for (const ConvexShape& shape : piece.shapes) {
    if (shape.points.size() > 2) continue;
    const Ball end{std::ranges::max(shape.points, {}, distance), shape.radius};
    const double own = distance(end.centre) + end.radius;
    if (own >= 0.95 * reach && (!ball || own > distance(ball->centre) + ball->radius)) ball = end;
  }
  if (ball) return *ball;
  const Vec3d middle = patch_beyond(piece.shapes, distance, 0.97 * reach).centre;
  const Vec3d outward = normalized(middle - piece.joint);
  return {middle, farthest_by(piece.shapes, [&](Vec3d p) { return dot(p - middle, outward); })};
}

}  // namespace

Foot locate_foot(std::size_t link, std::optional<Vec3d> offset, const std::string& path,
                 UrdfModel& model) {
  const LastPiece piece = last_piece(link, model);
  const bool slides = piece.axis == Vec3d{};
  // A link that is fixed some way from the last joint marks a point of its own.
  const bool is_marked =
      slides || (length(piece.joint) > 0.01 * piece.leg_length && !model.unmarked.contains(link));
  Foot foot{model.robot.description.links[link].name, offset.value_or(Vec3d{})};
  foot.is_located = offset || is_marked || !piece.shapes.empty();
  if (piece.shapes.empty()) return foot;
  const std::optional<Ball> wheel = wheel_of(piece);
  const Ball end = far_end_of(piece);
  if (offset || slides) {
    const Ball ball = wheel.value_or(end);
    foot.radius = std::max(ball.radius - length(ball.centre - foot.offset), 0.0);
    return foot;
  }
  const auto take = [&](Ball ball, const std::string& what) {
    foot.offset = ball.centre;
    foot.radius = std::max(ball.radius, 0.0);
    model.robot.notes.push_back(path + ": the foot of '" + foot.link + "' is taken to be " + what);
  };
  const auto from_joint = [&](Vec3d point) {
    return ", " + format_millimetres(length(point - piece.joint)) + " from its joint";
  };
  const double beyond = length(end.centre - piece.joint) + end.radius - length(piece.joint);
  if (wheel && !(is_marked && beyond < 0)) {
    take(*wheel, "a ball of radius " + format_millimetres(wheel->radius));
  } else if (const std::optional<Vec3d> sole = flat_sole_of(piece)) {
    take({*sole}, "the middle of its flat sole" + from_joint(*sole));
  } else if (is_marked && (beyond < 0.25 * length(piece.joint) || end.centre == Vec3d{})) {
    foot.radius = std::max(beyond, 0.0);
  } else {
    take(end, "the far end of its shapes" + from_joint(end.centre));
  }
  return foot;
}

}  // namespace tarsus::detail
