// Ten scripted minutes of `tarsus play`, which must give one hash on every instruction set and
// compiler, again when saved and restored half-way and when rolled back, and for a crowd on any
// number of threads.
//   characters_golden THIS_FOLDER SCRATCH_FILE

#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <thread>

#include "tarsus/anim/simd.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/jobs/play.hpp"

namespace {

constexpr std::uint64_t kRunHash = 0x643f6b1713758191;
constexpr std::uint64_t kCrowdHash = 0x8cbcd2944b77c9bf;
constexpr std::uint64_t kMatchedHash = 0x5d25bbe08e60703e;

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

/// As a networked game does: each second it runs ahead on a wrong guess, and is rolled back.
bool rolls_back(const tarsus::PlayJob& job) {
  const auto graph =
      tarsus::Archive::open(job.archive).and_then([&](const tarsus::Archive& archive) {
        return open_graph(job.graph, archive);
      });
  const auto inputs = tarsus::read_file(*job.inputs);
  if (!graph || !inputs) return false;
  const auto script = read_script(*inputs, *job.inputs, *graph);
  if (!script) return false;
  tarsus::Character hero(*graph);
  tarsus::ScriptProgress progress;
  while (progress.updates < 36000) {
    if (!step_script(*script, hero, progress)) return false;
    if (progress.updates % 61 != 0) continue;
    const tarsus::CharacterState saved = hero.state();
    tarsus::ScriptProgress ahead = progress;
    hero.set("speed", 3);
    bool ran = hero.play("sidestep").has_value();
    for (int i = 0; i < 8; ++i) ran = step_script(*script, hero, ahead) && ran;
    if (!ran) return false;
    hero.state() = saved;
  }
  std::printf("rolled back: %016" PRIx64 "\n", progress.hash);
  return progress.hash == kRunHash;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string folder = argv[1];
  const tarsus::PlayJob whole{folder + "/mannequin.tarsus", folder + "/hero.toml",
                              folder + "/adventure.toml", 600};
  tarsus::PlayJob first_half = whole;
  first_half.seconds = 290.1;  // In the air, with fades under way.
  first_half.save = argv[2];
  tarsus::PlayJob second_half = whole;
  second_half.restore = argv[2];
  tarsus::PlayJob crowd = whole;
  crowd.seconds = 5.3;
  crowd.crowd = 100;
  tarsus::PlayJob threaded = crowd;
  threaded.threads = 3;

  const tarsus::PlayJob matched{whole.archive, folder + "/matched.toml", folder + "/wander.toml",
                                120};

  // One instruction set saves, and each goes on from that.
  static_cast<void>(std::remove(argv[2]));
  bool all_agree = run(first_half, {&tarsus::disk()}).has_value();
  all_agree = rolls_back(whole) && all_agree;
  all_agree = gives("crowd on threads", threaded, kCrowdHash) && all_agree;
  for (const std::string_view target : tarsus::simd_targets()) {
    all_agree = tarsus::select_simd(target) && gives("whole", whole, kRunHash) && all_agree;
    all_agree = gives("restored", second_half, kRunHash) && all_agree;
    all_agree = gives("crowd", crowd, kCrowdHash) && all_agree;
    all_agree = gives("matched", matched, kMatchedHash) && all_agree;
  }
  return all_agree ? 0 : 1;
}
