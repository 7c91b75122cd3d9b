// A skinned character that idles, walks up stairs, runs, turns and looks.
//   example_character FIGURE.tarsus GRAPH.toml

#include "tarsus/play/character.hpp"

#include <algorithm>
#include <cmath>

#include "../poses/example.hpp"
#include "tarsus/config/graph.hpp"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto archive = or_exit(tarsus::Archive::open(argv[1]));
  const auto graph = or_exit(tarsus::open_graph(argv[2], archive));

  // A game would cast a ray. These are four steps of 10 cm, from z = 1 on.
  const auto ground = [](tarsus::Vec3d at) {
    return tarsus::Ground{0.1 * std::clamp(std::ceil((at.z - 1) / 0.3), 0.0, 4.0)};
  };
  tarsus::Character hero(graph);
  hero.look_at(tarsus::Vec3d{3, 2, 8});
  for (int frame = 0; frame < 600; ++frame) {
    hero.set("speed", frame < 60 || frame > 480 ? 0.0F : (frame < 360 ? 0.7F : 2.0F));
    hero.set("turn", frame >= 360 && frame < 420 ? 1.0F : 0.0F);
    hero.update(1.0 / 60, ground);
  }

  // Draw each mesh at to_transform(hero.root()). Here: how low does the skin reach?
  double lowest = 1e9;
  for (const tarsus::Mesh& mesh : archive.meshes()) {
    std::vector<tarsus::Mat4> palette(mesh.skin->joints.size());
    std::vector<tarsus::Vec3> positions(mesh.positions.size());
    to_skinning_matrices(*mesh.skin, hero.matrices(), palette);
    std::vector<tarsus::DualQuat> scratch(palette.size());
    skin(mesh, mesh.vertices(), palette, scratch, {std::span(positions)});
    for (const tarsus::Vec3 at : positions)
      lowest = std::min(lowest, hero.root().position.y + at.y);
  }
  std::printf("turned by %.2f, standing at %.1f m\n", hero.root().heading, lowest);
}
