#include "anim/bodies.hpp"

#include <cstdlib>

#include "tarsus/bake/additive.hpp"
#include "tarsus/bake/arrays.hpp"
#include "tarsus/scene/evaluate.hpp"

namespace tarsus::test {

SourceMesh made_up_mesh(const std::string& name, std::size_t vertices, std::size_t influences,
                        std::size_t palette, Random& random) {
  SourceMesh mesh{.name = name, .material = "cloth", .influences = influences};
  (influences == 0 ? mesh.joint : mesh.skin) = 0;
  if (influences == 0) mesh.joint_from_mesh = to_matrix(random.transform());
  mesh.targets = {{.name = name + ".a"}, {.name = name + ".b", .rest_weight = 0.25F}};
  for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
    const Vec3d normal = random.direction();
    mesh.positions.push_back(cast<float>(random.vector()));
    mesh.normals.push_back(cast<float>(normal));
    mesh.tangents.push_back(cast<float>(normalized(cross(normal, random.direction()))));
    mesh.tangent_signs.push_back(vertex % 3 == 0 ? -1 : 1);
    mesh.uvs.push_back({static_cast<float>(vertex), 0.5F});
    if (vertex >= 2) mesh.indices.insert(mesh.indices.end(), {vertex - 2, vertex - 1, vertex});
    for (std::size_t i = 0; i < influences; ++i) {
      mesh.joints.push_back(static_cast<std::uint16_t>(random.bits() % palette));
      mesh.weights.push_back(i > 0 && vertex % 4 == 3 ? 0
                                                      : static_cast<float>(random.between(0.1, 1)));
    }
    SourceMorphTarget& target = mesh.targets[vertex % 2];
    target.vertices.push_back(vertex);
    target.positions.push_back(cast<float>(random.vector(-0.3, 0.3)));
    if (vertex % 2 != 0) continue;
    target.normals.push_back(cast<float>(random.vector(-0.1, 0.1)));
    target.tangents.push_back(cast<float>(random.vector(-0.1, 0.1)));
  }
  normalize_weights(mesh);
  return mesh;
}

Scene two_sided_rig(int limbs, Vec3d normal, Vec3d point, Random& random) {
  Scene scene;
  std::vector<Mat4d> model;
  const auto add = [&](const std::string& name, int parent, Vec3d position) {
    model.push_back(to_matrix(Transformd{position, random.rotation()}));
    const Mat4d back = parent < 0 ? Mat4d{} : affine_inverse(model[parent]).value_or(Mat4d{});
    Transformd rest = decompose(back * model.back());
    rest.scale = {1, 1, 1};
    scene.joints.push_back({name, parent, rest});
    return static_cast<int>(model.size() - 1);
  };
  const auto height = [&](Vec3d p) { return normal * dot(p - point, normal); };
  for (int limb = 0, spine = -1; limb < limbs; ++limb) {
    const Vec3d anywhere = random.vector();
    spine = add("spine" + std::to_string(limb), spine, anywhere - height(anywhere));
    for (int i = 0, left = spine, right = spine; i < 3; ++i) {
      const std::string name = "limb" + std::to_string(limb) + "_" + std::to_string(i);
      const Vec3d position = random.vector();
      left = add(name + ".L", left, position);
      right = add(name + ".R", right, position - height(position) * 2);
    }
  }
  return scene;
}

Scene dressed_figure() {
  Random random;
  Scene scene = two_sided_rig(2, {1, 0, 0}, {}, random);
  SourceSkin& skin = scene.skins.emplace_back(SourceSkin{.name = "skin"});
  for (const Mat4d& rest : rest_matrices(scene)) {
    skin.joints.push_back(static_cast<int>(skin.joints.size()));
    skin.inverse_binds.push_back(affine_inverse(rest).value_or(Mat4d{}));
  }
  for (const std::size_t influences : {0, 1, 2, 3, 4, 7}) {
    scene.meshes.push_back(made_up_mesh("m" + std::to_string(influences), 5 + influences % 2,
                                        influences, skin.joints.size(), random));
  }

  const Times times = evenly(9);
  SourceClip& sway = add_sway(scene, "sway", times, random, {.period = 0.7});
  sway.joints[2].scale = vectors(times, [](double t) { return Vec3d{1 + t, 1 - 2 * t, 1}; });
  sway.tracks.push_back({"m4.a", numbers(times, [](double t) { return 6 * t; })});
  const bool has_tracks =
      add_track(sway, "look", vectors(times, wave(random, 2, 0.9))) &&
      add_track(sway, "lamp", turns(times, [](double t) { return turn({0, 20 * t, 1}); }));
  add_sway(scene, "nod", times, random, {.radians = 0.1, .metres = 0.02, .period = 0.5});
  if (!has_tracks || !make_additive(scene, {.clips = {"nod"}})) std::abort();
  return scene;
}

}  // namespace tarsus::test
