// Maps the joints of a four-legged rig by its shape. Names differ too much between animals to go
// by, but for the head and the tail.

#include <algorithm>

#include "bake/locomotion/steps.hpp"
#include "bake/retarget/joint_names.hpp"

namespace tarsus::retargeting {
namespace {

/// Of the height of its leg: a joint below this is part of a paw.
constexpr double kPawHeight = 0.2;

struct Animal {
  const Scene& scene;
  std::span<const Mat4d> rest;
  Names names;
  double floor = 0;
  Vec3d middle;
  Vec3d front{0, 0, 1};

  [[nodiscard]] Vec3d at(int joint) const { return rest[joint].column(3); }
  [[nodiscard]] double height(int joint) const { return at(joint).y - floor; }
  [[nodiscard]] double leftward(int joint) const {
    return dot(at(joint) - middle, cross(Vec3d{0, 1, 0}, front));
  }
  [[nodiscard]] std::vector<int> children(int joint) const {
    std::vector<int> found;
    for (int child = 0; child < std::ssize(rest); ++child) {
      if (scene.joints[child].parent == joint) found.push_back(child);
    }
    return found;
  }
};

/// The joint that ends a leg's chain: its ankle or, if that is a control that hangs from the root,
/// the nearest end of a chain above it.
int leg_end(const Animal& animal, int ankle) {
  const std::vector<int> above = ancestors_of(animal.scene, ankle);
  const auto is_higher = [&](int joint) { return animal.at(joint).y > animal.at(ankle).y; };
  if (std::ranges::count_if(above, is_higher) >= 2) return ankle;
  std::vector<int> ends = animal.names.all([](const JointName&) { return true; });
  std::erase_if(ends, [&](int joint) {
    const auto is_bone = [&](int child) { return !animal.names[child].is_helper; };
    return !is_higher(joint) || std::ranges::any_of(animal.children(joint), is_bone);
  });
  if (ends.empty()) return ankle;
  return std::ranges::min(ends, {},
                          [&](int end) { return length(animal.at(end) - animal.at(ankle)); });
}

/// The highest joint of the chain that is out at the leg's side, and whose bone points down.
int top_of_leg(const Animal& animal, std::span<const int> chain) {
  for (std::size_t i = 1; i + 1 < chain.size(); ++i) {
    const bool is_out =
        std::abs(animal.leftward(chain[i])) > 0.6 * std::abs(animal.leftward(chain[i + 1]));
    if (is_out && normalized(animal.at(chain[i + 1]) - animal.at(chain[i])).y < -0.5)
      return chain[i];
  }
  return -1;
}

/// Goes on from a hock to its paw.
int paw_below(const Animal& animal, int ankle, double leg) {
  while (animal.height(ankle) > kPawHeight * leg) {
    const std::vector<int> children = animal.children(ankle);
    if (children.empty()) break;
    ankle = std::ranges::min(children, {}, [&](int child) { return animal.height(child); });
  }
  return ankle;
}

}  // namespace

std::vector<int> find_tail(const Scene& scene) {
  std::vector<int> tail;
  for (const int joint : Names(scene).all(
           [](const JointName& name) { return name.mentions({"tail"}) && !name.side; })) {
    if (tail.empty() || descends(scene, joint, tail.back())) tail.push_back(joint);
  }
  return tail;
}

RoleMap map_four_legs(const Scene& scene, std::span<const Mat4d> rest) {
  const std::vector<int> feet = detail::find_feet(scene, rest);
  std::vector<int> ankles = feet;
  std::erase_if(
      ankles, [&](int joint) { return std::ranges::count(feet, scene.joints[joint].parent) > 0; });
  if (ankles.size() != kLimbs.size()) return {};

  Animal animal{scene, rest, Names(scene)};
  animal.floor =
      animal.at(std::ranges::min(feet, {}, [&](int foot) { return animal.at(foot).y; })).y;
  for (const int ankle : ankles) animal.middle += animal.at(ankle) / 4;
  RoleMap role_map;
  role_map[kHead] = animal.names.first({}, {"head", "skull"});
  if (role_map[kHead] >= 0)
    animal.front = normalized((animal.at(role_map[kHead]) - animal.middle) * Vec3d{1, 0, 1});
  std::ranges::sort(ankles, {}, [&](int joint) { return dot(animal.at(joint), animal.front); });

  for (const std::size_t first : {0, 2}) {
    const std::span<int> pair = std::span(ankles).subspan(first, 2);
    if (animal.leftward(pair[0]) < animal.leftward(pair[1])) std::swap(pair[0], pair[1]);
    const std::array ends{leg_end(animal, pair[0]), leg_end(animal, pair[1])};
    const int girdle = common_ancestor(scene, ends[0], ends[1]);
    for (const std::size_t side : kSides) {
      const Limb& limb = kLimbs[first + side];
      const int top =
          girdle < 0 ? -1 : top_of_leg(animal, chain_between(scene, girdle, ends[side]));
      if (top < 0) return {};
      const int paw = paw_below(animal, pair[side], animal.height(top));
      const int lowest_bone = ends[side] == pair[side] ? scene.joints[paw].parent : ends[side];
      if (lowest_bone == top) return {};
      role_map[limb.girdle] = girdle;
      role_map[role_of(side, limb.upper)] = top;
      role_map[role_of(side, limb.lower)] = lowest_bone;
      role_map[role_of(side, limb.end)] = paw;
    }
  }
  // Some spines run from the middle of the back to both ends.
  role_map[kHips] = common_ancestor(scene, role_map[kHips], role_map[kChest]);
  if (role_map[kChest] == role_map[kHips]) role_map[kChest] = -1;
  return role_map;
}

}  // namespace tarsus::retargeting
