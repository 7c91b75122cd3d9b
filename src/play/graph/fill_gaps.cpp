#include "play/graph/fill_gaps.hpp"

#include <algorithm>
#include <utility>

#include "play/graph/footfalls.hpp"

// A set of clips often has a run forwards and only walks in other directions. Warped to the run's
// speed, a walk would step several times as fast as anyone can. So the blend gets what an animator
// would add to it: the run in reverse, and the run turned to the diagonals.

namespace tarsus::detail {
namespace {

/// A gait serves for up to twice its speed, down to a third, and within 45 degrees of its way.
constexpr double kMostHaste = 2;
constexpr double kMostDelay = 3;
constexpr double kWidestTurn = 0.7071;
constexpr double kDiagonal = kPi / 3;

Leaf reversed_leaf(const GraphBuilder& builder, Leaf leaf) {
  leaf.reversed = !leaf.reversed;
  leaf.footwork = Footwork::kAction;
  leaf.legs.clear();
  find_footfalls(builder.graph, builder.legs, leaf);
  return leaf;
}

Leaf turned_leaf(Leaf leaf, double angle) {
  leaf.turn = angle;
  leaf.velocity = turned(leaf.velocity, angle);
  for (Footfalls& leg : leaf.legs) {
    leg.centre = turned(leg.centre, angle);
    for (std::vector<Vec3>* track : {&leg.track, &leg.outline}) {
      for (Vec3& point : *track) point = cast<float>(turned(cast<double>(point), angle));
    }
  }
  return leaf;
}

struct GapFiller {
  Node* node;
  Branch* branch;

  /// Its points that are gaits, from the slowest, so that a run comes before a sprint.
  [[nodiscard]] std::vector<std::pair<double, std::size_t>> gaits() const {
    std::vector<std::pair<double, std::size_t>> found;
    for (std::size_t i = 0; i < branch->points.size(); ++i) {
      const int child = branch->children[i];
      const double speed = length(as_velocity(branch->points[i]));
      if (child >= 0 && is_gait(*node, node->leaves[child]) && speed >= branch->slowest)
        found.emplace_back(speed, i);
    }
    std::ranges::sort(found);
    return found;
  }

  [[nodiscard]] bool lacks(Vec3d velocity) const {
    const auto serves = [&](BlendSpace::Point point) {
      const Vec3d other = as_velocity(point);
      return kMostHaste * length(other) >= length(velocity) &&
             length(other) <= kMostDelay * length(velocity) &&
             dot(other, velocity) > kWidestTurn * length(other) * length(velocity);
    };
    return branch->points.size() < kMaxBlendPoints && node->leaves.size() < kMaxLeaves &&
           std::ranges::none_of(branch->points, serves);
  }

  void add(Leaf leaf, Vec3d at) const {
    if (leaf.footwork != Footwork::kGait) return;
    leaf.fills_a_gap = true;
    branch->children.push_back(static_cast<int>(node->leaves.size()));
    branch->points.push_back({at.x, at.z});
    node->leaves.push_back(std::move(leaf));
  }

  void add_reversed(const GraphBuilder& builder) const {
    for (const auto& [speed, point] : gaits()) {
      const Vec3d at = -as_velocity(branch->points[point]);
      if (lacks(at)) add(reversed_leaf(builder, node->leaves[branch->children[point]]), at);
    }
  }

  void add_turned() const {
    for (const auto& [speed, point] : gaits()) {
      for (const double angle : {kDiagonal, -kDiagonal}) {
        const Vec3d at = turned(as_velocity(branch->points[point]), angle);
        if (!lacks(at)) continue;
        add(turned_leaf(node->leaves[branch->children[point]], angle), at);
        node->has_turns = true;
      }
    }
  }
};

/// `side` is 1 for the left and -1 for the right.
Seam seam_of(const Branch& branch, Vec3d facing, double side) {
  // Radians from straight sideways, within which a clip is neither forward nor backward.
  constexpr double kSideways = 0.3;
  Seam seam{0, kPi};
  for (const BlendSpace::Point point : branch.points) {
    const Vec3d velocity = as_velocity(point);
    const double speed = length(velocity);
    const double angle = side * atan2(cross(facing, velocity).y, dot(facing, velocity));
    if (angle < 0 || speed < branch.slowest) continue;
    if (std::abs(angle - kPi / 2) < kSideways) {
      seam.side_speed = std::max(seam.side_speed, speed);
    } else if (kMostHaste * speed >= branch.fastest) {
      angle < kPi / 2 ? seam.front = std::max(seam.front, angle)
                      : seam.back = std::min(seam.back, angle);
    }
  }
  return kMostHaste * seam.side_speed >= branch.fastest ? Seam{} : seam;
}

}  // namespace

void fill_gaps(const GraphBuilder& builder, Vec3d facing, std::size_t most_playing, Node& node) {
  for (Branch& branch : node.branches) {
    const bool is_plane = branch.axes[1] != kNoParameter;
    // A blend that goes only one way is turned and reversed as a whole. One of fewer clips would
    // come to play more of them at once than its tree was checked for.
    const bool goes_both_ways = is_plane ? branch.only_way == Vec3d{} && branch.points.size() > 2
                                         : branch.least < 0 && branch.most > 0;
    if (!branch.is_metric || !goes_both_ways) continue;
    const GapFiller filler{&node, &branch};
    filler.add_reversed(builder);
    // Only foot IK turns the legs.
    if (is_plane && builder.has_foot_ik) {
      if (builder.graph.layers.empty()) filler.add_turned();
      branch.seams = {seam_of(branch, facing, 1), seam_of(branch, facing, -1)};
      // Both sides play while a seam is crossed.
      if (2 * most_playing <= kMaxBlended &&
          std::ranges::any_of(branch.seams, [](Seam seam) { return seam.front != seam.back; }))
        node.facing = facing;
    }
    for (const BlendSpace::Point point : branch.points) {
      branch.least = std::min(branch.least, point[0]);
      branch.most = std::max(branch.most, point[0]);
    }
    branch.by_velocity = branch.space = BlendSpace(branch.points, branch.slowest);
  }
}

}  // namespace tarsus::detail
