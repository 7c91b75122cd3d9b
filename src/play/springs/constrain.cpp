#include <algorithm>
#include <cmath>

#include "play/springs/springs_data.hpp"

// Keeps one bone within its limit and off its colliders, in the order that VRMC_springBone and
// VRMC_springBone_limit give. As there, a tip is pushed out of a sphere or a capsule and then put
// back at the bone's length, which leaves those a little soft. A plane is solved exactly.

namespace tarsus::detail {
namespace {

Vec3 unit_or(Vec3 v, Vec3 otherwise) {
  const float square = dot(v, v);
  return square > kTinySquare && square < kAbsurdSquare ? v * (1 / std::sqrt(square)) : otherwise;
}

Vec3 across(Vec3 axis) { return cast<float>(any_perpendicular(cast<double>(axis))); }

/// The unit vector nearest to `way` within an angle of `axis`.
Vec3 within_cone(Vec3 way, Vec3 axis, float cosine, float sine) {
  const float along = dot(way, axis);
  if (along >= cosine) return way;
  const Vec3 side = way - axis * along;
  return axis * cosine + (dot(side, side) > 1e-10F ? normalized(side) : across(axis)) * sine;
}

Vec3 within_range(Vec3 way, const SwingRange& range) {
  if (range.yaw_sine < 0) return within_cone(way, range.axis, range.cosine, range.sine);
  const Vec3 forward = cross(range.hinge, range.axis);
  const float yaw = std::clamp(dot(way, range.hinge), -range.yaw_sine, range.yaw_sine);
  Vec3 pitched = unit_or(way - range.hinge * dot(way, range.hinge), range.axis);
  if (dot(pitched, range.axis) < range.cosine) {
    pitched =
        range.axis * range.cosine + forward * (dot(way, forward) < 0 ? -range.sine : range.sine);
  }
  return pitched * std::sqrt(1 - yaw * yaw) + range.hinge * yaw;
}

Vec3 limited(Vec3 way, const PosedBone& bone, const SwingRange& range) {
  const auto& [translation, rotation, scale] = *bone.local;
  const Vec3 mirror{scale.x < 0 ? -1.0F : 1.0F, scale.y < 0 ? -1.0F : 1.0F,
                    scale.z < 0 ? -1.0F : 1.0F};
  const Vec3 in_parent = unit_or(transposed(normal_matrix(*bone.parent)) * way, range.axis);
  const Vec3 own = rotate(conjugate(rotation), in_parent) * mirror;
  const Vec3 allowed = within_range(own, range);
  if (allowed == own) return way;
  return unit_or(bone.parent->linear() * rotate(rotation, allowed * mirror), way);
}

/// The ways that keep a tip off a plane are a cone about its normal.
Vec3 off_plane(Vec3 way, const PosedBone& bone, const PlacedCollider& plane) {
  const float height = dot(bone.head - plane.center, plane.axis);
  const float cosine = std::min((bone.hit_radius - height) / bone.length, 1.0F);
  if (!(dot(way, plane.axis) < cosine)) return way;
  return unit_or(
      within_cone(way, plane.axis, cosine, std::sqrt(std::max(1 - cosine * cosine, 0.0F))), way);
}

Vec3 off_capsule(Vec3 way, const PosedBone& bone, const PlacedCollider& capsule, bool is_inside) {
  Vec3 away = bone.head + way * bone.length - capsule.center;
  if (const float square = dot(capsule.axis, capsule.axis); square > kTinySquare) {
    away -= capsule.axis * std::clamp(dot(away, capsule.axis) / square, -1.0F, 1.0F);
  }
  const float distance = length(away);
  const float wanted = is_inside ? std::max(capsule.radius - bone.hit_radius, 0.0F)
                                 : capsule.radius + bone.hit_radius;
  if (!(is_inside ? distance > wanted : distance < wanted)) return way;
  const Vec3 push = distance > 1e-9F ? away * (wanted / distance - 1) : across(way) * wanted;
  return unit_or(way * bone.length + push, way);
}

}  // namespace

Vec3 constrained(Vec3 way, const PosedBone& bone, const SpringNode& node, const SpringsData& data,
                 const SpringState& state, bool only_planes) noexcept {
  if (node.range >= 0) way = limited(way, bone, data.ranges[node.range]);
  Vec3 tip = bone.head + way * bone.length;
  for (std::uint32_t i = node.first_collider; i < node.end_collider; ++i) {
    const std::size_t index = data.collider_lists[i];
    const PlacedCollider& placed = state.colliders[index];
    const Vec3 away = tip - placed.center;
    const float reach = placed.reach + bone.hit_radius;
    if (!(dot(away, away) < reach * reach)) continue;

    const SpringCollider::Kind kind = data.colliders[index].kind;
    if (kind == SpringCollider::Kind::kPlane) {
      way = off_plane(way, bone, placed);
    } else if (!only_planes) {
      way = off_capsule(way, bone, placed, kind == SpringCollider::Kind::kInside);
    }
    if (node.range >= 0) way = limited(way, bone, data.ranges[node.range]);
    tip = bone.head + way * bone.length;
  }
  return way;
}

}  // namespace tarsus::detail
