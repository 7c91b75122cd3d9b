// The compressor writes the same bytes on every target.

#include "anim/bodies.hpp"
#include "compress/scenes.hpp"
#include "golden/checks.hpp"
#include "golden/hash.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::test {
namespace {

// Update this whenever the compressor or the made-up scenes change on purpose.
constexpr std::uint64_t kGolden = 0xCD4911D43E11C885;

/// Long and smooth enough to be cut into segments and to lose keys.
Scene capture() {
  Random random;
  Scene scene = rig(tree(9, random), random);
  add_sway(scene, "capture", evenly(400, 120), random);
  return scene;
}

}  // namespace

bool compression_gives_the_golden_bytes() {
  std::vector<std::byte> bytes;
  for (const Scene& scene : {medley(13, 24), capture(), dressed_figure()}) {
    for (const Effort effort : {Effort::kFast, Effort::kDefault}) {
      const Result<Compressed> compressed = compress(scene, {.effort = effort});
      if (!compressed) {
        std::puts(compressed.error().message().c_str());
        return false;
      }
      bytes.insert(bytes.end(), compressed->archive.begin(), compressed->archive.end());
    }
  }
  return is_golden(hash_of(bytes), kGolden, "compression");
}

}  // namespace tarsus::test
