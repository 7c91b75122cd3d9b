// example_bake OUT.tarsus: builds a rig and a clip in code, and compresses them.

#include <cstdio>
#include <memory>
#include <vector>

#include "tarsus/bake/compress.hpp"
#include "tarsus/core/file.hpp"

namespace {

tarsus::Scene waving_arm() {
  tarsus::Scene scene;
  scene.joints = {{.name = "elbow"},
                  {.name = "hand", .parent = 0, .rest = {.translation = {0.3, 0, 0}}}};

  const auto raised = tarsus::Quatd::from_axis_angle({0, 0, 1}, tarsus::kPi / 2);
  tarsus::SourceClip wave{.name = "wave", .duration = 1};
  wave.joints.resize(scene.joints.size());
  wave.joints[0].rotation =
      tarsus::Curve{.times = std::make_shared<std::vector<double>>(std::vector{0.0, 1.0}),
                    .values = {0, 0, 0, 1, raised.x, raised.y, raised.z, raised.w}};
  scene.clips.push_back(wave);
  return scene;
}

int fail(const tarsus::Error& error) {
  std::fprintf(stderr, "%s\n", error.message().c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return fail({tarsus::ErrorCode::kInvalidArgument, "give the file to write"});

  const auto compressed = tarsus::compress(waving_arm(), {.error = 0.0001});
  if (!compressed) return fail(compressed.error());
  if (const auto written = tarsus::write_file(argv[1], compressed->archive); !written) {
    return fail(written.error());
  }
  for (const tarsus::ClipReport& clip : compressed->clips) {
    std::printf("%s: %zu bytes, within %.3f mm\n", clip.name.c_str(), clip.bytes,
                clip.max_error * 1000);
  }
}
