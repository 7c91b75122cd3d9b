#include "legs/collision/model.hpp"

#include <algorithm>
#include <cmath>

#include "legs/collision/overlap.hpp"
#include "legs/sorted_set.hpp"
#include "tarsus/core/math.hpp"

// Which shapes a robot has, and which pairs of them must stay apart. Links that are fixed to one
// another count as one piece. Neighbours are left out, as in MoveIt's setup. Other pieces that
// overlap by design are held to about that depth.

namespace tarsus::detail {
namespace {

/// Of a leg. Thinner than most real legs, so that it raises no false alarm.
constexpr double kRodRadius = 0.04;
/// In radii. The rods on either side of a shorter one would touch, so it is left to their ends.
constexpr double kShortestRod = 2.5;
constexpr std::size_t kMostShapes = 2048;
/// Of a leg: how much deeper than in the stance such pieces may go, as their joints turn.
constexpr double kOverlapSlack = 0.04;
/// Metres.
constexpr double kHair = 1e-5;

/// Negative by how deep they overlap. From `enough` on, it is only a lower bound.
double signed_gap(const CollisionPart& a, const CollisionPart& b, std::span<const LinkFrame> frames,
                  double enough) {
  const double radii = a.shape.radius + b.shape.radius;
  const double wanted = enough + radii + kTouching;
  const double distance =
      hull_distance(a.shape.points, frames[a.link], b.shape.points, frames[b.link], wanted);
  // Rounding may leave hulls that overlap a hair apart.
  if (distance > kHair) return distance - radii;
  return -hull_overlap(a.shape.points, frames[a.link], b.shape.points, frames[b.link], -wanted) -
         radii;
}

class ModelBuilder {
 public:
  explicit ModelBuilder(const Robot& robot)
      : robot_(robot),
        links_(robot.links()),
        at_rest_(frames_at(robot.rest_angles())),
        pieces_(links_.size()),
        shapes_(links_.size()),
        solid_(links_.size()) {
    for (std::size_t i = 0; i < links_.size(); ++i) {
      const bool fixed = i > 0 && links_[i].joint.kind == JointKind::kFixed;
      pieces_[i] = fixed ? pieces_[parent_of(i)] : i;
      shapes_[i] = links_[i].shapes;
      if (!shapes_[i].empty()) solid_[pieces_[i]] = true;
      model_.link_offsets.push_back(length(links_[i].origin.translation));
      if (robot.legs().empty())
        model_.scale = std::max(model_.scale, length(at_rest_[i].origin) / 2);
    }
    for (const Leg& leg : robot.legs()) {
      model_.scale += leg.span / static_cast<double>(robot.legs().size());
    }
  }

  Result<CollisionModel> build() {
    if (model_.scale > 0) guess_limbs();
    if (model_.scale > 0 && !solid_[0]) guess_body();
    std::size_t count = 0;
    for (const std::vector<ConvexShape>& own : shapes_) count += own.size();
    model_.parts.reserve(count);
    for (std::size_t i = 0; i < links_.size(); ++i) {
      for (ConvexShape& shape : shapes_[i]) add_part(i, std::move(shape));
    }
    if (model_.parts.size() > kMostShapes) {
      return failure(ErrorCode::kLimit, "a robot may have at most " + std::to_string(kMostShapes) +
                                            " shapes, counting one for each link that states none");
    }
    if (auto allowed = allow_named_pairs(); !allowed) return failure(allowed.error());
    std::vector<double> zeros;
    for (const RobotJoint& joint : robot_.joints()) {
      zeros.push_back(std::clamp(0.0, joint.range.lower, joint.range.upper));
    }
    const std::vector<LinkFrame> at_zero = frames_at(zeros);
    SortedSet<Pair> nested;
    each_pair([&](const CollisionPart& a, const CollisionPart& b) {
      if (are_nested(a, b, at_zero)) nested.insert(pieces_of(a.link, b.link));
    });
    each_pair([&](const CollisionPart& a, CollisionPart& b) {
      model_.pairs.push_back({a.index, b.index});
      if (!nested.contains(pieces_of(a.link, b.link))) return;
      const double depth = std::max(-signed_gap(a, b, at_rest_, model_.scale), 0.0);
      b.allowances.push_back({a.index, depth + kOverlapSlack * model_.scale});
    });
    for (std::size_t i = 0; i < links_.size(); ++i) add_linkage_limits(i);
    return std::move(model_);
  }

 private:
  using Pair = std::pair<std::size_t, std::size_t>;

  [[nodiscard]] std::size_t parent_of(std::size_t link) const {
    return static_cast<std::size_t>(links_[link].parent);
  }

  [[nodiscard]] std::vector<LinkFrame> frames_at(std::span<const double> angles) const {
    std::vector<Transformd> placed(links_.size());
    robot_.place_links(angles, placed);
    std::vector<LinkFrame> frames;
    frames.reserve(placed.size());
    for (const Transformd& link : placed)
      frames.push_back({to_matrix(link.rotation), link.translation});
    return frames;
  }

  /// In each piece that has no shape, a rod from its joint to each next joint and to its foot.
  void guess_limbs() {
    const double radius = kRodRadius * model_.scale;
    const auto add_rod = [&](std::size_t piece, std::size_t end) {
      const LinkFrame& frame = at_rest_[piece];
      Vec3d to = transposed(frame.axes) * (at_rest_[end].origin - frame.origin);
      if (links_[end].joint.kind == JointKind::kPrismatic && parent_of(end) == piece) {
        to = links_[end].origin.translation;
      }
      if (length(to) >= kShortestRod * radius) shapes_[piece].push_back({{Vec3d{}, to}, radius});
    };
    for (std::size_t i = 1; i < links_.size(); ++i) {
      const std::size_t before = pieces_[parent_of(i)];
      if (pieces_[i] == i && before != 0 && !solid_[before]) add_rod(before, i);
    }
    for (const Leg& leg : robot_.legs()) {
      if (solid_[pieces_[leg.tip]]) continue;
      add_rod(pieces_[leg.tip], leg.tip);
      if (leg.foot_radius > radius) shapes_[leg.tip].push_back({{Vec3d{}}, leg.foot_radius});
    }
  }

  /// A slab between the first joints, drawn in from them so that the limbs can swing.
  void guess_body() {
    std::vector<Vec3d> hips;
    for (std::size_t i = 1; i < links_.size(); ++i) {
      if (pieces_[i] == i && pieces_[parent_of(i)] == 0) hips.push_back(at_rest_[i].origin);
    }
    Vec3d middle;
    for (const Vec3d hip : hips) middle += hip / static_cast<double>(hips.size());
    const double radius = kRodRadius * model_.scale;
    std::erase_if(hips, [&](Vec3d hip) { return length(hip - middle) < 4 * radius; });
    for (Vec3d& hip : hips) hip += normalized(middle - hip) * (4 * radius);
    if (!hips.empty()) shapes_[0].push_back({std::move(hips), radius});
  }

  void add_part(std::size_t link, ConvexShape shape) {
    CollisionPart& part = model_.parts.emplace_back(CollisionPart{link, std::move(shape)});
    part.index = static_cast<std::uint16_t>(model_.parts.size() - 1);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto [low, high] =
          std::ranges::minmax(part.shape.points, {}, [&](Vec3d p) { return p[axis]; });
      part.centre[axis] = (high[axis] + low[axis]) / 2;
      part.half[axis] = (high[axis] - low[axis]) / 2;
    }
    for (const Vec3d point : part.shape.points) part.reach = std::max(part.reach, length(point));
    solid_[pieces_[link]] = true;
  }

  void add_linkage_limits(std::size_t tibia) {
    const std::optional<JointRange>& range = links_[tibia].linkage_range;
    if (!range) return;
    const std::size_t crank = parent_of(tibia);
    const Vec3d axis = links_[tibia].joint.axis;
    const double size = model_.scale / 2;
    const Vec3d pointer =
        normalized(cross(axis, std::abs(axis.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0})) * size;
    const Transformd middle =
        links_[crank].origin * links_[tibia].origin *
        Transformd{{}, Quatd::from_axis_angle(axis, (range->lower + range->upper) / 2)};
    const auto add_pointer = [&](std::size_t link, const Transformd& knee) {
      add_part(link, {{transform_point(knee, pointer)}});
      CollisionPart& part = model_.parts.back();
      // Their boxes always overlap, so the pair is never passed over.
      part.centre = knee.translation;
      part.half = {size, size, size};
      part.reach = std::max(part.reach, size);
      part.half_range = (range->upper - range->lower) / 2;
      return part.index;
    };
    model_.pairs.push_back({add_pointer(parent_of(crank), middle), add_pointer(tibia, {})});
  }

  /// The nearest piece toward the body that has a shape, or the body.
  [[nodiscard]] std::size_t carrier_of(std::size_t piece) const {
    while (piece != 0) {
      piece = pieces_[parent_of(piece)];
      if (solid_[piece]) break;
    }
    return piece;
  }

  [[nodiscard]] bool hangs_from(std::size_t piece, std::size_t ancestor) const {
    while (piece > ancestor) piece = pieces_[parent_of(piece)];
    return piece == ancestor;
  }

  [[nodiscard]] Pair pieces_of(std::size_t link, std::size_t other) const {
    return std::minmax(pieces_[link], pieces_[other]);
  }

  /// Of the parts that are not of one piece, nor of neighbours, nor allowed to touch.
  template <class Visit>
  void each_pair(const Visit& visit) {
    for (std::size_t j = 0; j < model_.parts.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const Pair pair = pieces_of(model_.parts[i].link, model_.parts[j].link);
        if (pair.first == pair.second || carrier_of(pair.second) == pair.first ||
            allowed_.contains(pair)) {
          continue;
        }
        visit(model_.parts[i], model_.parts[j]);
      }
    }
  }

  Result<void> allow_named_pairs() {
    for (std::size_t i = 0; i < links_.size(); ++i) {
      for (const std::string& name : links_[i].may_touch) {
        const Result<std::size_t> other = find_link_among(links_, name);
        if (!other) return failure(other.error());
        allowed_.insert(pieces_of(i, *other));
      }
    }
    return {};
  }

  /// A convex shape may engulf a link that its real part is hollowed out for. That shows as an
  /// overlap at rest within one limb, or between two limbs both at rest and with all joints at
  /// zero.
  [[nodiscard]] bool are_nested(const CollisionPart& a, const CollisionPart& b,
                                std::span<const LinkFrame> at_zero) const {
    if (gap_between(a, b, at_rest_, kTouching) >= kTouching) return false;
    const auto [inner, outer] = pieces_of(a.link, b.link);
    return hangs_from(outer, inner) || gap_between(a, b, at_zero, kTouching) < kTouching;
  }

  const Robot& robot_;
  std::span<const Link> links_;
  std::vector<LinkFrame> at_rest_;
  /// For each link, the first of its piece.
  std::vector<std::size_t> pieces_;
  std::vector<std::vector<ConvexShape>> shapes_;
  /// Whether the piece that begins with each link has a shape.
  std::vector<bool> solid_;
  SortedSet<Pair> allowed_;
  CollisionModel model_;
};

}  // namespace

double gap_between(const CollisionPart& a, const CollisionPart& b,
                   std::span<const LinkFrame> frames, double enough) noexcept {
  if (a.half_range > 0) {
    const Vec3d middle = frames[a.link].axes * (a.shape.points[0] - a.centre);
    const Vec3d pointer = frames[b.link].axes * b.shape.points[0];
    return (a.half_range - atan2(length(cross(middle, pointer)), dot(middle, pointer))) *
           length(pointer);
  }
  for (const auto& [part, depth] : b.allowances) {
    if (part == a.index) return signed_gap(a, b, frames, enough - depth) + depth;
  }
  const double radii = a.shape.radius + b.shape.radius;
  // A little more, so that rounding cannot take a gap that is enough for one that is not.
  return hull_distance(a.shape.points, frames[a.link], b.shape.points, frames[b.link],
                       enough + radii + kTouching) -
         radii;
}

Result<CollisionModel> make_collision_model(const Robot& robot) {
  return ModelBuilder(robot).build();
}

}  // namespace tarsus::detail
