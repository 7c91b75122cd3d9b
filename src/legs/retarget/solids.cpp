#include "legs/retarget/solids.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "legs/collision/model.hpp"
#include "legs/collision/overlap.hpp"
#include "tarsus/core/math.hpp"

// Distances are by GJK (Gilbert, Johnson and Keerthi, 1988), here with the witness points that a
// constraint needs. Each pair starts from the axis that last parted it, which mostly still does.

namespace tarsus::onto {
namespace {

/// Metres that links are kept apart, which covers what their hulls leave out.
constexpr double kClearance = 1.5e-3;
constexpr double kGapPrecision = 2e-5;
constexpr int kMostGjkSteps = 32;
constexpr int kOverlapRounds = 3;
/// Radians by which a foot tilts to turn.
constexpr double kTurnTilt = 0.08;
/// Of the leg's length: how far from the knee's joint a thigh and a shin count as the knee.
constexpr double kKneeSize = 0.25;

/// Vertices of the Minkowski difference, and the point among them that is nearest to the origin.
struct WitnessSimplex {
  struct Vertex {
    Vec3d difference;
    /// The point of the first shape that it is made of.
    Vec3d first;
  };

  std::array<Vertex, 4> vertices;
  std::size_t size = 0;
  Vertex nearest;

  /// Keeps the face with the new vertex that is nearest. Returns false if the origin is inside.
  bool add(const Vertex& newest) {
    if (size == 3 && encloses_origin(newest.difference)) return false;
    const WitnessSimplex old = *this;
    *this = {{newest}, 1, newest};
    for (std::size_t i = 0; i < old.size; ++i) {
      try_edge(newest, old.vertices[i]);
      for (std::size_t j = 0; j < i; ++j) try_triangle(newest, old.vertices[i], old.vertices[j]);
    }
    return true;
  }

 private:
  [[nodiscard]] bool encloses_origin(Vec3d d) const {
    const Vec3d a = vertices[0].difference;
    const Vec3d b = vertices[1].difference;
    const Vec3d c = vertices[2].difference;
    const auto [least, most] = std::minmax(
        {dot(b, cross(c, d)), -dot(a, cross(c, d)), dot(a, cross(b, d)), -dot(a, cross(b, c))});
    return least > 0 || most < 0;
  }

  void keep_if_nearer(const WitnessSimplex& face) {
    const Vec3d own = face.nearest.difference;
    if (dot(own, own) < dot(nearest.difference, nearest.difference)) *this = face;
  }

  void try_edge(const Vertex& a, const Vertex& b) {
    const Vec3d edge = b.difference - a.difference;
    const double t = -dot(a.difference, edge) / dot(edge, edge);
    if (t > 0 && t < 1)
      keep_if_nearer({{a, b}, 2, {a.difference + edge * t, lerp(a.first, b.first, t)}});
  }

  void try_triangle(const Vertex& a, const Vertex& b, const Vertex& c) {
    const Vec3d u = b.difference - a.difference;
    const Vec3d v = c.difference - a.difference;
    const Vec3d normal = cross(u, v);
    const double area = dot(normal, normal);
    const double s = dot(cross(v, a.difference), normal) / area;
    const double t = dot(cross(a.difference, u), normal) / area;
    if (!(s >= 0 && t >= 0 && s + t <= 1)) return;
    keep_if_nearer({{a, b, c},
                    3,
                    {a.difference + u * s + v * t,
                     a.first + (b.first - a.first) * s + (c.first - a.first) * t}});
  }
};

/// An axis along which two hulls are `apart` or, if that is negative, overlap.
struct Separation {
  Vec3d normal;
  double apart = 0;
  WitnessSimplex::Vertex witness;
};

/// GJK with the first hull moved by `shift`. It keeps the best axis, and stops once that is
/// `enough`.
template <class Support>
void refine(Separation& best, Vec3d shift, double enough, const Support& support) {
  const auto shifted = [&](WitnessSimplex::Vertex vertex) {
    vertex.difference += shift;
    return vertex;
  };
  WitnessSimplex simplex{{shifted(best.witness)}, 1, shifted(best.witness)};
  for (int step = 0; step < kMostGjkSteps && best.apart < enough; ++step) {
    const double distance = length(simplex.nearest.difference);
    if (distance < 1e-9) return;
    const Vec3d axis = simplex.nearest.difference / distance;
    const WitnessSimplex::Vertex vertex = support(axis);
    const double along = dot(vertex.difference, axis);
    if (along > best.apart) best = {axis, along, vertex};
    if (distance - along - dot(shift, axis) < kGapPrecision) {
      best.witness = {simplex.nearest.difference - shift, simplex.nearest.first};
      return;
    }
    if (!simplex.add(shifted(vertex)) || length(simplex.nearest.difference) >= distance) return;
  }
}

/// The pieces of a humanoid that get no guessed shape: those past a foot and, in a file that has
/// shapes, those inside a hip or a shoulder, where a rod would only stop the joint short.
std::set<std::size_t> bare_pieces(const Robot& robot, const Anatomy& anatomy) {
  std::set<std::size_t> bare;
  const auto has_shapes = [](const Link& link) { return !link.shapes.empty(); };
  if (!anatomy.is_biped() || std::ranges::none_of(robot.links(), has_shapes)) return bare;
  for (const Limb& limb : anatomy.limbs) {
    for (const std::size_t joint : std::span(limb.joints).first(limb.ball_joints - 1))
      bare.insert(robot.link_of(joint));
  }
  for (const Limb& leg : std::span(anatomy.limbs).first(anatomy.legs)) {
    for (const std::size_t joint :
         std::span(robot.legs()[leg.leg].joints).subspan(leg.joints.size()))
      bare.insert(robot.link_of(joint));
  }
  return bare;
}

}  // namespace

std::size_t Sole::lowest(Quatd rotation) const {
  if (ball) return *ball;
  const Vec3d up = rotate(conjugate(rotation), kUpward);
  const auto height = [&](const Corner& own) { return dot(own.centre.offset, up) - own.radius; };
  return std::ranges::min_element(corners, {}, height) - corners.begin();
}

double Sole::patch_radius(Quatd rotation) const {
  const Vec3d up = rotate(conjugate(rotation), kUpward);
  const Corner& pivot = corners[lowest(rotation)];
  double radius = 0;
  for (const Corner& corner : corners) {
    const Vec3d away = corner.centre.offset - pivot.centre.offset;
    if (dot(away, up) - corner.radius + pivot.radius < kLiftedHeight)
      radius = std::max(radius, length(away));
  }
  return radius;
}

Quatd pivot_tilt(const Anatomy& anatomy, std::size_t leg, double amount) {
  const Vec3d axis = normalized(Vec3d{leg == 0 ? 1.0 : -1.0, 1, 0});
  return Quatd::from_axis_angle(rotate(anatomy.limbs[leg].end.frame, axis), kTurnTilt * amount);
}

const Corner& lowest_of(std::span<const Corner> corners, std::span<const Transformd> links) {
  const Corner* lowest = &corners.front();
  double least = lowest->height(links);
  for (const Corner& corner : corners) {
    const double height = corner.height(links);
    if (height < least) lowest = &corner;
    least = std::min(least, height);
  }
  return *lowest;
}

Solids::Solids(const Robot& robot, const Anatomy& anatomy,
               std::span<const std::vector<ConvexShape>> drawn)
    : frames_(robot.links().size()) {
  // It cannot fail, since the robot was made with it.
  const Result<detail::CollisionModel> model = detail::make_collision_model(robot);
  const std::set<std::size_t> bare = bare_pieces(robot, anatomy);
  for (const detail::CollisionPart& part : model->parts) {
    const bool is_given = !robot.links()[part.link].shapes.empty();
    if (part.half_range > 0 || (!is_given && bare.contains(anatomy.pieces[part.link]))) continue;
    add_shape(part.link, part.shape, part.centre);
    shapes_.back().is_given = is_given;
  }
  std::vector<Transformd> rest(frames_.size());
  robot.place_links(anatomy.rest, rest);
  for (const Limb& leg : std::span(anatomy.limbs).first(anatomy.legs))
    add_sole(robot, anatomy, leg, rest);
  add_pairs(robot, anatomy, rest);
  for (std::size_t link = 0; link < std::min(drawn.size(), frames_.size()); ++link) {
    for (const ConvexShape& shape : drawn[link]) add_shape(link, shape, shape.points.front());
  }
  for (std::size_t i = 0; i < anatomy.limbs.size() && anatomy.is_biped(); ++i)
    add_support(robot, anatomy, i, rest);
}

void Solids::add_shape(std::size_t link, const ConvexShape& convex, Vec3d centre) {
  Shape& shape = shapes_.emplace_back(Shape{link, Hull(convex.points), convex.radius, centre});
  for (const Vec3d point : convex.points)
    shape.reach = std::max(shape.reach, length(point - centre) + shape.radius);
}

void Solids::add_sole(const Robot& robot, const Anatomy& anatomy, const Limb& leg,
                      std::span<const Transformd> rest) {
  Sole& sole = soles_.emplace_back();
  const std::size_t foot = leg.end.link;
  const auto add = [&](const LinkPoint& point, double radius) {
    const Vec3d offset = point_at(rest, point) - rest[foot].translation;
    sole.corners.push_back({{foot, rotate(conjugate(rest[foot].rotation), offset)}, radius});
  };
  for (Shape& shape : shapes_) {
    if (anatomy.pieces[shape.link] != foot) continue;
    // A rod that was only guessed does not say where the foot is.
    shape.meets_floor = shape.is_given;
    if (!shape.meets_floor) continue;
    for (const Vec3d vertex : shape.hull.vertices()) add({shape.link, vertex}, shape.radius);
  }
  const Leg& described = robot.legs()[leg.leg];
  if (sole.corners.empty()) add({described.tip}, described.foot_radius);

  std::set<std::size_t> outline;
  for (const double heading : {1, 3, 5, 7}) {
    const Vec3d axis{cos(heading * kPi / 4), sin(heading * kPi / 4), 0};
    outline.insert(sole.lowest(leg.end.link_rotation(Quatd::from_axis_angle(axis, 0.05))));
  }
  for (const std::size_t corner : outline) sole.outline.push_back(sole.corners[corner]);
  const std::size_t index = soles_.size() - 1;
  const Quatd tilt = pivot_tilt(anatomy, index, anatomy.has_ankle(index) ? 1 : 0);
  sole.has_pivot = sole.patch_radius(leg.end.link_rotation({}) * tilt) < kCornerWidth;
  const std::size_t lowest = sole.lowest(leg.end.link_rotation({}));
  if (!anatomy.has_ankle(index) && sole.has_pivot && sole.corners[lowest].radius > 0)
    sole.ball = lowest;
}

void Solids::add_support(const Robot& robot, const Anatomy& anatomy, std::size_t index,
                         std::span<const Transformd> rest) {
  const Limb& limb = anatomy.limbs[index];
  const auto belongs = [&](const LinkPoint& point) {
    std::size_t link = point.link;
    if (index >= anatomy.legs) {
      while (link > limb.end.link) link = robot.links()[link].parent;
      // Without a wrist, the forearm's link has the elbow too.
      return link == limb.end.link &&
             (link != limb.lower.link ||
              length(point_at(rest, point) - point_at(rest, limb.ankle)) < kKneeSize * anatomy.leg);
    }
    link = anatomy.pieces[link];
    return (link == limb.upper.link || link == limb.lower.link) &&
           length(point_at(rest, point) - rest[limb.lower.link].translation) <
               kKneeSize * anatomy.leg;
  };
  for (const Shape& shape : shapes_) {
    for (const Vec3d vertex : shape.hull.vertices()) {
      if (shape.is_given && belongs({shape.link, vertex}))
        supports_[index].push_back({{shape.link, vertex}, shape.radius});
    }
  }
}

void Solids::add_pairs(const Robot& robot, const Anatomy& anatomy,
                       std::span<const Transformd> rest) {
  using Pieces = std::pair<std::size_t, std::size_t>;
  const auto pieces = [&](std::size_t a, std::size_t b) -> Pieces {
    return std::minmax(anatomy.pieces[a], anatomy.pieces[b]);
  };
  const auto pieces_of = [&](const Pair& pair) {
    return pieces(shapes_[pair.shapes[0]].link, shapes_[pair.shapes[1]].link);
  };
  std::set<Pieces> exempt;
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const Link& link = robot.links()[i];
    exempt.insert({pieces(i, i), pieces(i, std::max(link.parent, 0))});
    for (const std::string& name : link.may_touch)
      exempt.insert(pieces(i, robot.find_link(name).value_or(i)));
  }
  place(rest);
  for (std::size_t j = 0; j < shapes_.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      Pair pair{.shapes = {i, j}, .normal = kUpward};
      if (exempt.contains(pieces_of(pair))) continue;
      const double gap = measure(pair, 2 * kClearance).gap;
      if (gap <= 0) exempt.insert(pieces_of(pair));
      pair.clearance = std::min(kClearance, gap / 2);
      pairs_.push_back(pair);
    }
  }
  std::erase_if(pairs_, [&](const Pair& pair) { return exempt.contains(pieces_of(pair)); });
}

void Solids::place(std::span<const Transformd> links) {
  for (std::size_t i = 0; i < links.size(); ++i)
    frames_[i] = {to_matrix(links[i].rotation), links[i].translation};
  for (Shape& shape : shapes_)
    shape.placed = frames_[shape.link].axes * shape.centre + frames_[shape.link].origin;
}

Proximity Solids::measure(Pair& pair, double enough) const {
  const Shape& a = shapes_[pair.shapes[0]];
  const Shape& b = shapes_[pair.shapes[1]];
  const LinkFrame& frame_a = frames_[a.link];
  const LinkFrame& frame_b = frames_[b.link];
  const Mat3d into_a = transposed(frame_a.axes);
  const Mat3d into_b = transposed(frame_b.axes);
  const double radii = a.radius + b.radius;
  const auto support = [&](Vec3d normal) {
    pair.vertices[0] = a.hull.farthest_along(into_a * -normal, pair.vertices[0]);
    pair.vertices[1] = b.hull.farthest_along(into_b * normal, pair.vertices[1]);
    const Vec3d first = frame_a.axes * a.hull.vertices()[pair.vertices[0]] + frame_a.origin;
    const Vec3d second = frame_b.axes * b.hull.vertices()[pair.vertices[1]] + frame_b.origin;
    return WitnessSimplex::Vertex{first - second, first};
  };

  Separation found{frame_b.axes * pair.normal};
  found.witness = support(found.normal);
  found.apart = dot(found.witness.difference, found.normal);
  if (found.apart - radii >= enough) return {.gap = found.apart - radii};
  refine(found, {}, enough + radii, support);
  // Hulls that overlap are drawn apart along the best axis so far, which shows a better one.
  for (int round = 0; round < kOverlapRounds && found.apart <= 0; ++round)
    refine(found, found.normal * (kClearance - found.apart), enough + radii, support);
  const auto& [normal, apart, witness] = found;
  pair.normal = into_b * normal;
  const Vec3d second = witness.first - witness.difference;
  return {.corners = {{{{a.link, into_a * (witness.first - frame_a.origin)}, a.radius},
                       {{b.link, into_b * (second - frame_b.origin)}, b.radius}}},
          .normal = normal,
          .gap = apart - radii,
          .clearance = pair.clearance};
}

std::span<const Corner> Solids::near_floor(std::span<const Transformd> links, double height) {
  low_.clear();
  for (Shape& shape : shapes_) {
    const Transformd& link = links[shape.link];
    const Vec3d up = rotate(conjugate(link.rotation), kUpward);
    if (!shape.meets_floor || link.translation.z + dot(shape.centre, up) - shape.reach > height)
      continue;
    shape.lowest = shape.hull.farthest_along(-up, shape.lowest);
    const Corner corner{{shape.link, shape.hull.vertices()[shape.lowest]}, shape.radius};
    if (corner.height(links) < height) low_.push_back(corner);
  }
  for (const Sole& sole : soles_) {
    for (const Corner& corner : sole.outline) {
      if (corner.height(links) < height) low_.push_back(corner);
    }
  }
  return low_;
}

std::span<const Proximity> Solids::near_pairs(std::span<const Transformd> links, double reach) {
  place(links);
  near_.clear();
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    Pair& pair = pairs_[i];
    const Shape& a = shapes_[pair.shapes[0]];
    const Shape& b = shapes_[pair.shapes[1]];
    const double enough = pair.clearance + reach;
    const Vec3d between = a.placed - b.placed;
    if (const double far = a.reach + b.reach + enough; dot(between, between) > far * far) continue;
    Proximity found = measure(pair, enough);
    found.pair = i;
    if (found.gap < enough) near_.push_back(found);
  }
  return near_;
}

double Solids::depth_of(const Proximity& found) const {
  const Shape& a = shapes_[pairs_[found.pair].shapes[0]];
  const Shape& b = shapes_[pairs_[found.pair].shapes[1]];
  const double radii = a.radius + b.radius;
  if (found.gap + radii > 0) return -found.gap;
  return std::min(-found.gap, radii + detail::hull_overlap(a.hull.vertices(), frames_[a.link],
                                                           b.hull.vertices(), frames_[b.link], 0));
}

}  // namespace tarsus::onto
