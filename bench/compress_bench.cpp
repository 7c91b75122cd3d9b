// How the compressor's time and memory grow with frames and with joints.

#include <benchmark/benchmark.h>

#include "compress/scenes.hpp"
#include "heap_meter.hpp"
#include "tarsus/bake/compress.hpp"

namespace tarsus::bench {
namespace {

void compress_clip(benchmark::State& state, Effort effort) {
  const auto joints = static_cast<int>(state.range(0));
  const auto frames = static_cast<std::size_t>(state.range(1));
  const Scene scene = test::figure(joints, frames);
  std::size_t heap = 0;
  for ([[maybe_unused]] auto step : state) {
    heap = peak_heap_of([&] {
      const Result<Compressed> compressed = compress(scene, {.effort = effort});
      if (!compressed) state.SkipWithError(compressed.error().message().c_str());
    });
  }
  state.counters["heap_MB"] = static_cast<double>(heap) / 1e6;
  state.counters["joint_frame"] = {
      static_cast<double>(frames * joints),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

/// A rope of 1 cm bones, in which every joint's error is felt by all that follow.
void compress_chain(benchmark::State& state) {
  test::Random random;
  Scene scene = test::rig(test::chain(static_cast<int>(state.range(0))), random);
  for (SourceJoint& joint : scene.joints) joint.rest = {.translation = {0, 0.01, 0}};
  test::add_sway(scene, "sway", test::evenly(61), random, {.radians = 0.05});
  for ([[maybe_unused]] auto step : state) {
    const Result<Compressed> compressed = compress(scene);
    if (!compressed) state.SkipWithError(compressed.error().message().c_str());
  }
}

void sizes(benchmark::internal::Benchmark* cases) {
  cases->ArgNames({"joints", "frames"})->Unit(benchmark::kMillisecond);
  // The corpus's longest clip has 31 joints and 4,511 frames.
  for (const int frames : {451, 4511, 45110}) cases->Args({31, frames});
  for (const int joints : {200, 2000}) cases->Args({joints, 451});
}

BENCHMARK_CAPTURE(compress_clip, fast, Effort::kFast)->Apply(sizes);
BENCHMARK_CAPTURE(compress_clip, default, Effort::kDefault)->Apply(sizes);
BENCHMARK(compress_chain)->ArgName("joints")->Arg(200)->Arg(2000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tarsus::bench
