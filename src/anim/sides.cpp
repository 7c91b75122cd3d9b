#include "tarsus/anim/sides.hpp"

#include <algorithm>
#include <string_view>

#include "anim/pose_layout.hpp"
#include "tarsus/anim/mirror.hpp"
#include "tarsus/anim/model_space.hpp"

namespace tarsus::detail {
namespace {

/// Of the rig's size. The sides of the CMU captures differ by up to 0.054.
constexpr float kMostAsymmetry = 0.08F;

/// Whether the first letter in which a name differs from its partner's is an L.
bool is_the_left(std::string_view name, std::string_view partner) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  for (std::size_t i = 0, j = 0;; ++i, ++j) {
    while (i < name.size() && !is_letter(name[i])) ++i;
    while (j < partner.size() && !is_letter(partner[j])) ++j;
    if (i == name.size() || j == partner.size()) return false;
    if (name[i] != partner[j]) return (name[i] | 0x20) == 'l';
  }
}

}  // namespace

Sides find_sides(const Skeleton& skeleton) {
  const Result<Mirror> mirror = Mirror::create(skeleton);
  if (!mirror) return {};
  const std::span<const Joint> joints = skeleton.joints();
  std::vector<Mat4> rest(joints.size());
  to_model_space(skeleton, Pose(skeleton), rest);
  const auto partner = [&](int joint) { return static_cast<int>(mirror->partner(joint)); };
  const auto is_central = [&](int joint) { return joint < 0 || partner(joint) == joint; };

  Sides sides;
  Vec3 left;
  float size = 0;
  for (const int joint : Access::data(skeleton).joint_of_slot) {
    if (!is_the_left(joints[joint].name, joints[partner(joint)].name)) continue;
    int girdle = joints[joint].parent;
    if (!is_central(girdle)) girdle = joints[girdle].parent;
    if (is_central(girdle)) {
      sides.pairs.push_back({joint, partner(joint), girdle});
      left += rest[joint].column(3) - rest[partner(joint)].column(3);
    }
    if (sides.pairs.empty()) continue;
    size = std::max(size, length(rest[joint].column(3) - rest[sides.pairs[0].left].column(3)));
  }
  const Vec3 normal = dot(mirror->normal(), left) < 0 ? -mirror->normal() : mirror->normal();
  if (mirror->asymmetry() <= kMostAsymmetry * size && normal.y * normal.y < 0.25F)
    sides.rest_front = normalized(front_of(cast<double>(normal)));
  return sides;
}

}  // namespace tarsus::detail
