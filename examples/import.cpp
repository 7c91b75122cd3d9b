// example_import FILE OUT.tarsus: reads a file of any format, and compresses it.

#include <cstdio>

#include "tarsus/bake/compress.hpp"
#include "tarsus/bake/locomotion.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/pipeline/open.hpp"

namespace {

int fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return fail("give a file to read and an archive to write");

  auto source = tarsus::open_scene(argv[1]);
  if (!source) return fail(source.error().message());
  for (const std::string& note : source->notes) std::puts(note.c_str());

  // Graphs use these foot contacts and this root motion.
  if (const auto found = tarsus::find_locomotion(source->scene); !found)
    return fail(found.error().message());

  const auto compressed = tarsus::compress(source->scene, {.error = 1e-4});
  if (!compressed) return fail(compressed.error().message());
  if (const auto written = tarsus::write_file(argv[2], compressed->archive); !written)
    return fail(written.error().message());

  for (const tarsus::ClipReport& clip : compressed->clips) {
    std::printf("%s: %zu bytes, within %.1f mm\n", clip.name.c_str(), clip.bytes,
                1000 * clip.max_error);
  }
}
