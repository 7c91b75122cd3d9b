#include <algorithm>
#include <cmath>

#include "bake/retarget/roles.hpp"

// Maps joints to humanoid roles by the hierarchy and the rest pose, for rigs whose names say
// nothing.

namespace tarsus::retargeting {
namespace {

struct Shape {
  const Scene& scene;
  std::span<const Mat4d> rest;
  /// The ends of chains long enough to be a limb or a head.
  std::vector<int> tips;

  [[nodiscard]] Vec3d at(int joint) const { return rest[joint].column(3); }

  /// The tip that scores highest, or -1.
  template <class Score>
  [[nodiscard]] int best(Score score) const {
    return tips.empty() ? -1 : *std::ranges::max_element(tips, {}, score);
  }

  void drop_below(int top) {
    std::erase_if(tips, [&](int tip) { return descends(scene, tip, top); });
  }
};

std::vector<int> find_tips(const Scene& scene) {
  std::vector<int> depth(scene.joints.size());
  std::vector<bool> has_child(scene.joints.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    if (parent < 0) continue;
    depth[joint] = depth[parent] + 1;
    has_child[parent] = true;
  }
  std::vector<int> tips;
  for (int joint = 0; joint < std::ssize(depth); ++joint) {
    if (!has_child[joint] && depth[joint] >= 2) tips.push_back(joint);
  }
  return tips;
}

/// Of the joints after `fork` on the way to `tip`: the one before the two longest bones in a row,
/// the three that bound those bones, and the one after. Each that is absent is -1.
std::array<int, 5> limb_to(const Shape& shape, int fork, int tip) {
  const std::vector<int> chain = chain_between(shape.scene, fork, tip);
  std::array<int, 5> limb{-1, -1, -1, -1, -1};
  double most = 0;
  for (std::size_t i = 1; i + 2 < chain.size(); ++i) {
    const double bones = length(shape.at(chain[i + 1]) - shape.at(chain[i])) *
                         length(shape.at(chain[i + 2]) - shape.at(chain[i + 1]));
    if (bones <= most) continue;
    most = bones;
    limb = {i > 1 ? chain[i - 1] : -1, chain[i], chain[i + 1], chain[i + 2],
            i + 3 < chain.size() ? chain[i + 3] : -1};
  }
  return limb;
}

/// Maps the legs and the hips, and returns the direction of the character's left.
Vec3d map_legs(Shape& shape, RoleMap& role_map) {
  const auto depth = [&](int tip) { return -shape.at(tip).y; };
  const int first = shape.best(depth);
  // The other foot is the lowest whose way parts from the first's high up.
  const int second = shape.best([&](int tip) {
    const int fork = common_ancestor(shape.scene, first, tip);
    return fork < 0 ? -1e30 : shape.at(fork).y + depth(tip);
  });
  const int hips = common_ancestor(shape.scene, first, second);
  if (hips < 0) return {};
  std::array legs{limb_to(shape, hips, first), limb_to(shape, hips, second)};
  if (legs[0][1] < 0 || legs[1][1] < 0) return {};

  Vec3d left = normalized((shape.at(legs[0][1]) - shape.at(legs[1][1])) * Vec3d{1, 0, 1});
  const Vec3d toes = legs[0][4] < 0 ? Vec3d{0, 0, 1} : shape.at(legs[0][4]) - shape.at(legs[0][3]);
  if (dot(cross(left, Vec3d{0, 1, 0}), toes) < 0) {
    std::swap(legs[0], legs[1]);
    left = -left;
  }
  role_map[kHips] = hips;
  for (const std::size_t side : kSides) {
    std::copy_n(&legs[side][1], 4, &role_map[role_of(side, kThigh)]);
    shape.drop_below(legs[side][1]);
  }
  std::erase_if(shape.tips, [&](int tip) { return !descends(shape.scene, tip, hips); });
  return left;
}

}  // namespace

RoleMap map_by_shape(const Scene& scene, std::span<const Mat4d> rest) {
  Shape shape{scene, rest, find_tips(scene)};
  RoleMap role_map;
  const Vec3d left = map_legs(shape, role_map);
  const std::array hands{shape.best([&](int tip) { return dot(shape.at(tip), left); }),
                         shape.best([&](int tip) { return -dot(shape.at(tip), left); })};
  const int chest = common_ancestor(scene, hands[0], hands[1]);
  if (!role_map.has_legs() || chest < 0 || chest == role_map[kHips]) return {};
  role_map[kChest] = chest;
  for (const std::size_t side : kSides) {
    const std::array<int, 5> arm = limb_to(shape, chest, hands[side]);
    if (arm[1] < 0) return {};
    std::copy_n(arm.begin(), 4, &role_map[role_of(side, kShoulder)]);
    shape.drop_below(arm[1]);
  }
  const int crown = shape.best([&](int tip) { return shape.at(tip).y; });
  if (!descends(scene, crown, chest)) return role_map;
  const std::vector<int> neck = chain_between(scene, chest, crown);
  role_map[kHead] = neck[std::min<std::size_t>(2, neck.size() - 1)];
  if (neck.size() > 2) role_map[kNeck] = neck[1];
  return role_map;
}

}  // namespace tarsus::retargeting
