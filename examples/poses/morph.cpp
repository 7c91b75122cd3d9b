// A clip's track drives a morph target, and the result is skinned where it lies.

#include "example.hpp"

int main(int argc, char** argv) {
  const tarsus::Archive figure = or_exit(tarsus::Archive::open(figure_path(argc, argv)));
  const tarsus::Mesh& mesh = figure.meshes()[0];
  const tarsus::Clip& clip = *figure.find_clip("raise");
  std::vector<float> tracks(clip.track_count());
  std::vector<float> weights(mesh.targets.size());
  std::vector<tarsus::Mat4> model(figure.skeleton().joint_count());
  std::vector<tarsus::Mat4> palette(mesh.skin->joints.size());
  std::vector<tarsus::Vec3> positions(mesh.positions.size());
  const tarsus::VertexBuffers out{.positions = positions};

  tarsus::sample_tracks(clip, 0, tracks);
  tarsus::find_morph_weights(mesh, clip, tracks, weights);
  tarsus::morph(mesh, weights, out);

  tarsus::to_model_space(figure.skeleton(), pose_of(figure, "raise", 0), model);
  tarsus::to_skinning_matrices(*mesh.skin, model, palette);
  std::vector<tarsus::DualQuat> scratch(palette.size());
  tarsus::skin(mesh, out, palette, scratch, out);

  print("puffed", positions[1]);  // The clip starts with the whole 5 cm.
}
