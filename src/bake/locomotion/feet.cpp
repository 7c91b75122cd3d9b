#include "bake/locomotion/steps.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <string_view>

#include "tarsus/core/names.hpp"
#include "tarsus/scene/evaluate.hpp"

// Finds a rig's feet from their height in the rest pose and from their names.

namespace tarsus::detail {
namespace {

// A foot is lower than these fractions of its leg's height. The name earns it the greater, which
// admits a dog's hock and a cartoon's boot.
constexpr double kFootHeight = 0.2;
constexpr double kNamedFootHeight = 0.45;

/// The joints that pass the test, without those that are below another that does.
template <class Test>
std::vector<int> topmost(const Scene& scene, Test test) {
  std::vector<int> found;
  std::vector<bool> covered(scene.joints.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    covered[joint] = parent >= 0 && covered[parent];
    if (covered[joint] || !test(joint)) continue;
    covered[joint] = true;
    found.push_back(static_cast<int>(joint));
  }
  return found;
}

std::vector<int> ankles_by_height(const Scene& scene, std::span<const Mat4d> rest) {
  const auto height = [&](std::size_t joint) { return rest[joint].column(3).y; };
  double floor = std::numeric_limits<double>::max();
  double top = -floor;
  std::vector<double> highest_above(rest.size());
  std::vector<int> depth(rest.size());
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    highest_above[joint] = std::max(height(joint), highest_above[parent < 0 ? joint : parent]);
    if (parent < 0) highest_above[joint] = height(joint);
    depth[joint] = parent < 0 ? 0 : depth[parent] + 1;
    floor = std::min(floor, height(joint));
    top = std::max(top, height(joint));
  }
  return topmost(scene, [&](std::size_t joint) {
    const std::string& name = scene.joints[joint].name;
    const double leg = highest_above[joint] - floor;
    return depth[joint] >= 3 && leg > (top - floor) / 4 && !name_has_any(name, {"tail", "wing"}) &&
           height(joint) - floor < leg * (is_ankle_name(name) ? kNamedFootHeight : kFootHeight);
  });
}

/// A dinosaur's hands are low and may be called feet, but nothing of them comes near the floor.
void remove_hands(const Scene& scene, std::span<const Mat4d> rest, std::vector<int>& ankles) {
  std::vector<double> lowest(rest.size());
  std::ranges::transform(rest, lowest.begin(), [](const Mat4d& at) { return at.column(3).y; });
  const std::vector<std::size_t> order = parents_first(scene);
  for (std::size_t i = order.size(); i-- > 0;) {
    const int parent = scene.joints[order[i]].parent;
    if (parent >= 0) lowest[parent] = std::min(lowest[parent], lowest[order[i]]);
  }
  const std::vector<int> trunk = find_trunk(scene, ankles);
  if (trunk.empty()) return;
  const double floor =
      lowest[std::ranges::min(ankles, {}, [&](int joint) { return lowest[joint]; })];
  const double leg = rest[trunk.back()].column(3).y - floor;
  const auto is_hand = [&](int joint) { return lowest[joint] - floor > leg / 3; };
  if (leg > 0 && std::ssize(ankles) - std::ranges::count_if(ankles, is_hand) >= 2) {
    std::erase_if(ankles, is_hand);
  }
}

/// Where each leg ends at its knee's bone, and its foot is an IK control that hangs from the root.
std::vector<int> foot_controls(const Scene& scene, std::span<const Mat4d> rest) {
  double top = 0;
  for (const Mat4d& joint : rest) top = std::max(top, joint.column(3).y);
  return topmost(scene, [&](std::size_t joint) {
    const std::string& name = scene.joints[joint].name;
    return scene.joints[joint].parent >= 0 &&
           std::abs(rest[joint].column(3).y) < top * kFootHeight / 2 &&
           name_has_any(name, {"leg", "foot", "paw", "hoof"}) &&
           !name_has_any(name, {"pole", "target", "root"});
  });
}

int farthest_child(const Scene& scene, std::span<const Mat4d> rest, int joint) {
  int farthest = -1;
  double most = 0;
  for (int child = 0; child < std::ssize(scene.joints); ++child) {
    if (scene.joints[child].parent != joint) continue;
    const double distance = length(rest[child].column(3) - rest[joint].column(3));
    if (distance <= most) continue;
    most = distance;
    farthest = child;
  }
  return farthest;
}

/// Whether the names differ only in one word for a side.
bool are_twins(std::string_view left, std::string_view right) {
  const auto at = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  left.remove_prefix(at);
  right.remove_prefix(at);
  return std::ranges::any_of(kSideWords, [&](const auto& words) {
    return left.starts_with(words[0]) && right.starts_with(words[1]) &&
           left.substr(words[0].size()) == right.substr(words[1].size());
  });
}

/// Gives `raised` and all below it the heights of their counterparts below `standing`.
void put_down(const Scene& scene, int raised, int standing, std::span<Mat4d> rest) {
  std::vector<int> counterpart(scene.joints.size(), -1);
  counterpart[raised] = standing;
  for (const std::size_t joint : parents_first(scene)) {
    const int parent = scene.joints[joint].parent;
    if (parent < 0 || counterpart[parent] < 0) continue;
    const int child = farthest_child(scene, rest, counterpart[parent]);
    counterpart[joint] = child >= 0 ? child : counterpart[parent];
  }
  for (std::size_t joint = 0; joint < rest.size(); ++joint) {
    if (counterpart[joint] >= 0) rest[joint].m[13] = rest[counterpart[joint]].m[13];
  }
}

}  // namespace

std::vector<Mat4d> standing_rest(const Scene& scene) {
  // Of the length of the shin. Rigs are seldom quite symmetric.
  constexpr double kLeastRaise = 0.05;
  constexpr std::size_t kMostAnkles = 64;
  std::vector<Mat4d> rest = rest_matrices(scene);
  const std::vector<int> ankles = topmost(scene, [&](std::size_t joint) {
    return scene.joints[joint].parent >= 0 && is_ankle_name(scene.joints[joint].name);
  });
  if (ankles.size() > kMostAnkles) return rest;
  const auto place = [&](int joint) { return rest[joint].column(3); };
  for (const int left : ankles) {
    for (const int right : ankles) {
      if (!are_twins(scene.joints[left].name, scene.joints[right].name)) continue;
      const double rise = place(left).y - place(right).y;
      const double shin = length(place(left) - place(scene.joints[left].parent));
      if (std::abs(rise) > kLeastRaise * shin)
        put_down(scene, rise > 0 ? left : right, rise > 0 ? right : left, rest);
    }
  }
  return rest;
}

std::vector<int> find_feet(const Scene& scene, std::span<const Mat4d> rest) {
  constexpr std::size_t kMostLegs = 16;
  std::vector<int> ankles = ankles_by_height(scene, rest);
  // Some rigs do not stand in their rest pose, and some hang their feet from the root.
  const std::vector<int> named =
      topmost(scene, [&](std::size_t joint) { return is_ankle_name(scene.joints[joint].name); });
  const auto is_named = [&](int joint) { return is_ankle_name(scene.joints[joint].name); };
  if (named.size() >= 2 && std::ranges::none_of(ankles, is_named)) ankles = named;
  if (ankles.size() < 2) ankles = foot_controls(scene, rest);
  if (ankles.size() < 2 || ankles.size() > kMostLegs) return {};
  remove_hands(scene, rest, ankles);

  std::vector<int> feet;
  for (const int ankle : ankles) {
    feet.push_back(ankle);
    if (const int ball = farthest_child(scene, rest, ankle); ball >= 0) feet.push_back(ball);
  }
  return feet;
}

std::vector<int> find_trunk(const Scene& scene, std::span<const int> feet) {
  std::vector<std::size_t> carried(scene.joints.size(), feet.empty() ? 1 : 0);
  for (const int foot : feet) ++carried[foot];
  const std::size_t needed = feet.empty() ? scene.joints.size() * 9 / 10 + 1 : feet.size();

  const std::vector<std::size_t> order = parents_first(scene);
  for (std::size_t i = order.size(); i-- > 0;) {
    const int parent = scene.joints[order[i]].parent;
    if (parent >= 0) carried[parent] += carried[order[i]];
  }
  std::vector<int> trunk;
  for (const std::size_t joint : order) {
    if (carried[joint] >= needed) trunk.push_back(static_cast<int>(joint));
  }
  return trunk;
}

}  // namespace tarsus::detail
