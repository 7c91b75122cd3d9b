// bvh_bench FILE.bvh...: reading and writing BVH in memory, beside bare fast_float and to_chars
// over the same numbers. Each figure is the best of several rounds, in CPU time on one thread.

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <span>
#include <vector>

#include "tarsus/core/file.hpp"
#include "tarsus/formats/bvh.hpp"

namespace {

constexpr int kRounds = 9;

struct Tally {
  double bytes = 0;
  double seconds = 0;
  double bare_seconds = 0;

  /// The two take turns, so that both meet the same noise.
  template <class Work, class Bare>
  void add(std::size_t size, Work work, Bare bare) {
    const auto time = [](auto& run) {
      const std::clock_t start = std::clock();
      run();
      return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    };
    double best = 1e9;
    double best_bare = 1e9;
    for (int round = 0; round < kRounds; ++round) {
      best = std::min(best, time(work));
      best_bare = std::min(best_bare, time(bare));
    }
    bytes += static_cast<double>(size);
    seconds += best;
    bare_seconds += best_bare;
  }

  void print(const char* what, const char* bare) const {
    std::printf("%s %.1f MB at %.0f MB/s; %s %.0f MB/s; ratio %.2f\n", what, bytes / 1e6,
                bytes / 1e6 / seconds, bare, bytes / 1e6 / bare_seconds, bare_seconds / seconds);
  }
};

void parse_rows(std::string_view text, std::vector<double>& numbers) {
  numbers.clear();
  const char* const end = text.data() + text.size();
  for (const char* at = &text[text.find('\n', text.find("Frame Time"))]; at < end; ++at) {
    if (*at > ' ') at = fast_float::from_chars(at, end, numbers.emplace_back()).ptr;
  }
}

void print_numbers(std::span<const double> numbers, std::span<char> text) {
  char* at = text.data();
  for (const double number : numbers) {
    at = std::to_chars(at, &text.back(), number).ptr;
    *at++ = ' ';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    static_cast<void>(std::fputs("usage: bvh_bench FILE.bvh...\n", stderr));
    return EXIT_FAILURE;
  }
  Tally reading;
  Tally writing;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    const auto bytes = tarsus::read_file(path);
    const auto read = [&] {
      return bytes.and_then([&](tarsus::Bytes file) { return tarsus::read_bvh(file, path); });
    };
    const tarsus::Result<tarsus::Source> source = read();
    if (!source || source->scene.clips.empty()) {
      static_cast<void>(std::fprintf(
          stderr, "%s\n", source ? "a file has no frames" : source.error().message().c_str()));
      return EXIT_FAILURE;
    }
    std::vector<double> numbers;
    reading.add(bytes->size(), read, [&] {
      parse_rows({reinterpret_cast<const char*>(bytes->data()), bytes->size()}, numbers);
    });

    const auto write = [&] {
      return tarsus::write_bvh(source->scene, source->scene.clips.data(), {source->unit})->bytes;
    };
    const std::string written = write();
    parse_rows(written, numbers);
    std::vector<char> text(32 * (numbers.size() + 1));
    writing.add(written.size(), write, [&] { print_numbers(numbers, text); });
  }
  reading.print("read", "fast_float");
  writing.print("wrote", "to_chars");
}
