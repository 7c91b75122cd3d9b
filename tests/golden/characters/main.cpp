// Ten scripted minutes of `tarsus play`, which must give one hash on every instruction set and
// compiler, again when saved and restored half-way, and for a crowd on any number of threads.
//   characters_golden THIS_FOLDER SCRATCH_FILE

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "tarsus/anim/simd.hpp"
#include "tarsus/jobs/play.hpp"

namespace {

constexpr std::uint64_t kRunHash = 0xe5eed0ae9bc27fba;
constexpr std::uint64_t kCrowdHash = 0x3d71ec28bc50c2a7;

void on_three_threads(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) body(i);
  };
  const std::jthread second(work);
  const std::jthread third(work);
  work();
}

bool gives(const char* what, const tarsus::PlayJob& job, std::uint64_t expected) {
  tarsus::JobContext context{&tarsus::disk()};
  if (job.threads) context.parallel_for = [](auto /*threads*/) { return on_three_threads; };
  const tarsus::Result<tarsus::PlayReport> report = run(job, context);
  if (!report) {
    std::printf("%s: %s\n", what, report.error().message().c_str());
    return false;
  }
  const std::uint64_t hash = job.crowd > 0 ? report->crowd->hash : report->progress.hash;
  std::printf("%s, %s: %016" PRIx64 "%s\n", std::string(tarsus::simd_target()).c_str(), what, hash,
              hash == expected ? "" : " is not the golden hash");
  return hash == expected;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string folder = argv[1];
  const tarsus::PlayJob whole{folder + "/mannequin.tarsus", folder + "/mannequin.toml",
                              folder + "/stroll.toml", 600};
  tarsus::PlayJob first_half = whole;
  first_half.seconds = 304.1;  // In the middle of three fades.
  first_half.save = argv[2];
  tarsus::PlayJob second_half = whole;
  second_half.restore = argv[2];
  tarsus::PlayJob crowd = whole;
  crowd.seconds = 5.3;
  crowd.crowd = 100;
  tarsus::PlayJob threaded = crowd;
  threaded.threads = 3;

  // One instruction set saves, and each goes on from that.
  static_cast<void>(std::remove(argv[2]));
  bool all_agree = run(first_half, {&tarsus::disk()}).has_value();
  all_agree = gives("crowd on threads", threaded, kCrowdHash) && all_agree;
  for (const std::string_view target : tarsus::simd_targets()) {
    all_agree = tarsus::select_simd(target) && gives("whole", whole, kRunHash) && all_agree;
    all_agree = gives("restored", second_half, kRunHash) && all_agree;
    all_agree = gives("crowd", crowd, kCrowdHash) && all_agree;
  }
  return all_agree ? 0 : 1;
}
