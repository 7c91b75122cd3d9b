#include "scenes.hpp"

namespace tarsus::web {

TARSUS_EXPORT(scene_meshes)(const Held<HeldScene>* held)->void {
  const Scene& scene = held->value.scene;
  const Reply reply;
  reply.count(scene.meshes.size());
  for (const SourceMesh& mesh : scene.meshes) {
    reply.text(mesh.name);
    write_array<Vec3>(reply, mesh.positions);
    write_array<Vec3>(reply, mesh.normals);
    write_array<std::uint32_t>(reply, mesh.indices);
    reply.count(mesh.influences);
    write_array<std::uint16_t>(reply, mesh.joints);
    write_array<float>(reply, mesh.weights);
    const SourceSkin* const skin = mesh.skin < 0 ? nullptr : &scene.skins[mesh.skin];
    write_array<int>(reply, skin != nullptr ? std::span(skin->joints) : std::span(&mesh.joint, 1));
    write_array<Mat4d>(reply, skin != nullptr ? std::span(skin->inverse_binds)
                                              : std::span(&mesh.joint_from_mesh, 1));
  }
}

}  // namespace tarsus::web
