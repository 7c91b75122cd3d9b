#include <utility>

#include "anim/archive/reader.hpp"

// The section of spring bones, as docs/format.md lays it out.

namespace tarsus::detail {
namespace {

/// Stops at the first fault, so a count allocates no more than the bytes that are there.
template <class Read>
auto read_list(Reader& in, const char* what, Read read) {
  std::vector<decltype(read())> items;
  const auto count = in.value<std::uint32_t>(what);
  while (items.size() < count && in.ok()) items.push_back(read());
  return items;
}

std::vector<int> read_index_list(Reader& in, const char* what) {
  return read_list(in, what, [&] { return int{in.value<std::int32_t>(what)}; });
}

Vec3d read_float3(Reader& in, const char* what) { return cast<double>(in.value<Vec3>(what)); }

Collider read_collider(Reader& in) {
  const char* const what = "a collider";
  Collider collider{.joint = in.value<std::int16_t>(what)};
  const auto shape = in.value<ColliderShape>(what);
  const auto is_inside = in.value<std::uint8_t>(what);
  in.require(shape <= ColliderShape::kPlane && is_inside <= 1, "a collider has an unknown shape");
  collider.is_inside = is_inside != 0;
  collider.offset = read_float3(in, what);
  collider.radius = in.value<float>(what);
  if (shape == ColliderShape::kCapsule) collider.tail = read_float3(in, what);
  if (shape == ColliderShape::kPlane) collider.normal = read_float3(in, what);
  return collider;
}

SpringJoint read_spring_joint(Reader& in) {
  const char* const what = "a spring's joint";
  SpringJoint link{.joint = in.value<std::int16_t>(what),
                   .hit_radius = in.value<float>(what),
                   .stiffness = in.value<float>(what),
                   .gravity_power = in.value<float>(what),
                   .gravity_direction = read_float3(in, what),
                   .drag = in.value<float>(what)};
  const auto shape = in.value<LimitShape>(what);
  in.require(shape <= LimitShape::kHinged, "a spring's limit has an unknown shape");
  if (shape == LimitShape::kNone) return link;
  link.limit = {.angle = in.value<float>(what),
                .axis = read_float3(in, what),
                .hinge = read_float3(in, what)};
  if (shape == LimitShape::kHinged) link.limit->yaw = in.value<float>(what);
  return link;
}

Spring read_spring(Reader& in) {
  const char* const what = "a spring";
  return {.name = std::string(in.text(what)),
          .joints = read_list(in, what, [&] { return read_spring_joint(in); }),
          .collider_groups = read_index_list(in, what),
          .center = in.value<std::int16_t>(what),
          .tail_length = in.value<float>(what),
          .tail_direction = read_float3(in, what)};
}

}  // namespace

Result<SpringRig> read_spring_rig(const Section& section, std::size_t joint_count) {
  Reader in(section);
  SpringRig rig{.springs = read_list(in, "the springs", [&] { return read_spring(in); }),
                .colliders = read_list(in, "the colliders", [&] { return read_collider(in); }),
                .collider_groups = read_list(
                    in, "the groups", [&] { return read_index_list(in, "a collider group"); })};
  in.require(!rig.springs.empty(), "there is no spring");
  if (const Result<void> checked = validate(rig, joint_count); !checked) {
    in.fail(checked.error().message());
  }
  return in.finish().map([&] { return std::move(rig); });
}

}  // namespace tarsus::detail
