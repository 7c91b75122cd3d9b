#include <limits>

#include "bake/compress/writer.hpp"
#include "tarsus/anim/format.hpp"

namespace tarsus::detail {
namespace {

template <class Shape>
std::uint32_t directions_of(const Shape& shape) {
  return (shape.normals.empty() ? 0 : kHasNormals) | (shape.tangents.empty() ? 0 : kHasTangents);
}

template <class Shape>
void write_vectors(const Shape& shape, Writer& out) {
  out.array<Vec3>(shape.positions);
  out.array<Vec3>(shape.normals);
  out.array<Vec3>(shape.tangents);
}

void write_binding(const SourceMesh& mesh, Writer& out) {
  out.value<std::int32_t>(mesh.skin);
  if (mesh.skin >= 0) return;
  out.value<std::int32_t>(mesh.joint);
  for (std::size_t column = 0; column < 4; ++column) {
    out.value<Vec3>(cast<float>(mesh.joint_from_mesh.column(column)));
  }
}

template <class Item, class Write>
void write_list(const std::vector<Item>& items, Writer& out, Write write) {
  out.value<std::uint32_t>(items.size());
  for (const Item& item : items) write(item, out);
}

void write_index_list(const std::vector<int>& indices, Writer& out) {
  out.value<std::uint32_t>(indices.size());
  for (const int index : indices) out.value<std::int32_t>(index);
}

void write_collider(const Collider& collider, Writer& out) {
  const ColliderShape round = collider.tail ? ColliderShape::kCapsule : ColliderShape::kSphere;
  out.value<std::int16_t>(collider.joint);
  out.value<ColliderShape>(collider.normal ? ColliderShape::kPlane : round);
  out.value<std::uint8_t>(collider.is_inside);
  out.value<Vec3>(cast<float>(collider.offset));
  out.value<float>(collider.radius);
  if (collider.tail) out.value<Vec3>(cast<float>(*collider.tail));
  if (collider.normal) out.value<Vec3>(cast<float>(*collider.normal));
}

void write_spring_joint(const SpringJoint& link, Writer& out) {
  out.value<std::int16_t>(link.joint);
  out.value<float>(link.hit_radius);
  out.value<float>(link.stiffness);
  out.value<float>(link.gravity_power);
  out.value<Vec3>(cast<float>(link.gravity_direction));
  out.value<float>(link.drag);
  if (!link.limit) return out.value<LimitShape>(LimitShape::kNone);
  out.value<LimitShape>(link.limit->yaw ? LimitShape::kHinged : LimitShape::kCone);
  out.value<float>(link.limit->angle);
  out.value<Vec3>(cast<float>(link.limit->axis));
  out.value<Vec3>(cast<float>(link.limit->hinge));
  if (link.limit->yaw) out.value<float>(*link.limit->yaw);
}

void write_spring(const Spring& spring, Writer& out) {
  out.text(std::string_view(spring.name).substr(0, kMaxNameBytes));
  write_list(spring.joints, out, write_spring_joint);
  write_index_list(spring.collider_groups, out);
  out.value<std::int16_t>(spring.center);
  out.value<float>(spring.tail_length);
  out.value<Vec3>(cast<float>(spring.tail_direction));
}

}  // namespace

std::vector<std::byte> write_springs(const SpringRig& rig) {
  Writer out;
  write_list(rig.springs, out, write_spring);
  write_list(rig.colliders, out, write_collider);
  write_list(rig.collider_groups, out, write_index_list);
  return out.take();
}

std::vector<std::byte> write_skeleton(const Skeleton& skeleton) {
  Writer out;
  out.value<std::uint16_t>(skeleton.joint_count());
  for (const Joint& joint : skeleton.joints()) {
    out.text(joint.name);
    out.value<std::int16_t>(joint.parent);
    out.value<Transform>(joint.rest);
  }
  return out.take();
}

std::vector<std::byte> write_skin(const SourceSkin& skin) {
  Writer out;
  out.text(skin.name);
  out.value<std::uint32_t>(skin.joints.size());
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    out.value<std::uint16_t>(skin.joints[i]);
    for (std::size_t column = 0; column < 4; ++column) {
      out.value<Vec3>(cast<float>(skin.inverse_binds[i].column(column)));
    }
  }
  return out.take();
}

Result<std::vector<std::byte>> write_mesh(const SourceMesh& mesh) {
  Writer out;
  const Skinning skinning = mesh.skinning();
  write_binding(mesh, out);
  out.value<std::uint32_t>(mesh.positions.size());
  out.value<std::uint32_t>(directions_of(mesh) | (mesh.uvs.empty() ? 0 : kHasUvs) |
                           (skinning == Skinning::kDualQuaternion ? kIsDualQuaternion : 0) |
                           (skinning == Skinning::kBlended ? kHasDualWeights : 0));
  write_vectors(mesh, out);
  out.array<float>(mesh.tangent_signs);
  out.array<std::array<float, 2>>(mesh.uvs);
  if (skinning == Skinning::kBlended) out.array<float>(mesh.dual_weights);
  out.value<std::uint32_t>(mesh.indices.size() / 3);
  out.array<std::uint32_t>(mesh.indices);

  std::vector<std::string_view> names{mesh.name, mesh.material};
  out.value<std::uint32_t>(mesh.targets.size());
  for (const SourceMorphTarget& target : mesh.targets) {
    out.value<float>(target.rest_weight);
    out.value<std::uint32_t>(target.vertices.size());
    out.value<std::uint32_t>(directions_of(target));
    out.array<std::uint32_t>(target.vertices);
    write_vectors(target, out);
    names.emplace_back(target.name);
  }

  // What is narrower than a float comes last, so that every array is aligned.
  out.value<std::uint32_t>(mesh.influences);
  if (mesh.influences > 1) out.array<float>(mesh.weights);
  out.array<std::uint16_t>(mesh.joints);
  for (const std::string_view name : names) {
    if (name.size() > kMaxNameBytes) {
      return failure(ErrorCode::kLimit, "a mesh has a name that is longer than 65535 bytes");
    }
    out.text(name);
  }
  if (out.size() > std::numeric_limits<std::int32_t>::max()) {
    return failure(ErrorCode::kLimit,
                   "mesh '" + mesh.name + "' needs more than the 2 GiB that a mesh may have");
  }
  return out.take();
}

}  // namespace tarsus::detail
