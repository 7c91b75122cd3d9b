// Bakes a figure that was made in code, with its contacts and root motion, as `tarsus compress`
// does.
//   example_make_mannequin OUT.tarsus

#include "../poses/example.hpp"
#include "mannequin.hpp"
#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/core/file.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  tarsus::Scene scene = make_mannequin();
  // A ponytail, which no clip moves.
  for (int parent = 4; const char* name : {"ponytail1", "ponytail2", "ponytail3"}) {
    scene.joints.push_back({name, parent, {{0, -0.08, parent == 4 ? -0.1 : -0.03}}});
    parent = static_cast<int>(scene.joints.size()) - 1;
  }
  for (tarsus::SourceClip& clip : scene.clips) {
    clip.joints.resize(scene.joints.size());
    while (!clip.additive_base.empty() && clip.additive_base.size() < scene.joints.size())
      clip.additive_base.push_back(scene.joints[clip.additive_base.size()].rest);
  }
  if (!find_locomotion(scene)) return 1;
  return tarsus::write_file(argv[1], or_exit(compress(scene)).archive) ? 0 : 1;
}
