// example_play FILE.tarsus CLIP: prints where each joint is, half a second into the clip.

#include <cstdio>
#include <string>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/anim/model_space.hpp"
#include "tarsus/anim/sample.hpp"

namespace {

int fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return fail("give an archive and the name of a clip");

  const auto archive = tarsus::Archive::open(argv[1]);
  if (!archive) return fail(archive.error().message());
  const tarsus::Clip* clip = archive->find_clip(argv[2]);
  if (clip == nullptr) return fail("the archive has no such clip");

  // Once for each figure.
  tarsus::Pose pose(archive->skeleton());
  std::vector<tarsus::Mat4> matrices(pose.joint_count());

  // Every frame.
  tarsus::sample(*clip, 0.5, pose);
  tarsus::to_model_space(archive->skeleton(), pose, matrices);

  for (std::size_t joint = 0; joint < matrices.size(); ++joint) {
    const auto [x, y, z] = matrices[joint].column(3);
    std::printf("%s: %.3f %.3f %.3f\n", archive->skeleton().joints()[joint].name.c_str(), x, y, z);
  }
}
