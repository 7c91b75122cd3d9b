// tarsus_workloads FILE.tarsus...: prints nanoseconds for a pose in each workload, as JSON.

#include <cstdio>
#include <span>
#include <vector>

#include "tarsus/anim/archive.hpp"
#include "tarsus/jobs/bench.hpp"

int main(int argc, char** argv) {
  std::vector<tarsus::Archive> archives;
  std::size_t clips = 0;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    const auto archive = tarsus::Archive::open(path);
    if (!archive) {
      std::fprintf(stderr, "%s\n", archive.error().message().c_str());
      return 1;
    }
    clips += archive->clips().size();
    archives.push_back(*archive);
  }
  if (clips == 0) {
    std::fputs("usage: tarsus_workloads FILE.tarsus..., with at least one clip\n", stderr);
    return 2;
  }

  using tarsus::Workload;
  const auto time = [&](Workload workload) {
    const tarsus::Timing timing = tarsus::time_workload(workload, archives);
    return timing.seconds * 1e9 / static_cast<double>(timing.poses);
  };
  std::printf("{\"forward\": %.1f, \"seek\": %.1f, \"crowd\": %.1f, \"cold\": %.1f}\n",
              time(Workload::kForward), time(Workload::kSeek), time(Workload::kCrowd),
              time(Workload::kCold));
}
