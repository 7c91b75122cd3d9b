#include "pipeline/play/play.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <utility>

#include "config/graph/read_script.hpp"
#include "play/graph/graph_data.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus {
namespace {

constexpr std::string_view kSavedRunMagic = "TARSUSR1";

struct SavedRun {
  std::array<char, 8> magic{};
  ScriptProgress progress;
  CharacterState character;
};

bool is_saved_run(Bytes bytes) {
  return bytes.size() == sizeof(SavedRun) &&
         std::memcmp(bytes.data(), kSavedRunMagic.data(), kSavedRunMagic.size()) == 0;
}

Result<void> restore_run(const std::string& path, Character& character, ScriptProgress& progress) {
  const Result<std::vector<std::byte>> bytes = read_file(path);
  if (!bytes) return failure(bytes.error());
  if (!is_saved_run(*bytes))
    return failure(ErrorCode::kBadInput,
                   path + ": this is not a whole file from 'tarsus play --save'");
  std::memcpy(static_cast<void*>(&progress), bytes->data() + offsetof(SavedRun, progress),
              sizeof(progress));
  return character.restore(Bytes(*bytes).subspan(offsetof(SavedRun, character)))
      .map_error([&](const Error& error) { return error.at(path); });
}

Result<void> save_run(const std::string& path, const Character& character,
                      const ScriptProgress& progress) {
  if (const Result<std::vector<std::byte>> old = read_file(path);
      old && !old->empty() && !is_saved_run(*old)) {
    return failure(
        ErrorCode::kInvalidArgument,
        path + ": this file is not a saved run, and would be lost. Give the run another name.");
  }
  SavedRun saved{{}, progress, character.state()};
  std::ranges::copy(kSavedRunMagic, saved.magic.begin());
  return write_file(path, std::as_bytes(std::span(&saved, 1)));
}

Result<Script> open_script(const std::optional<std::string>& path, const Graph& graph) {
  if (!path) return Script{};
  return read_file(*path).and_then(
      [&](const std::vector<std::byte>& toml) { return read_script(toml, *path, graph); });
}

/// A crowd that copies the parameters of a leader, each figure at another point of its stride.
class Followers {
 public:
  Followers(Crowd crowd, const Graph& graph, std::size_t count)
      : crowd_(std::move(crowd)),
        figures_(count, graph.start()),
        palettes_(count * crowd_.palette_size()) {
    for (std::size_t i = 0; i < count; ++i)
      graph.update(figures_[i], static_cast<double>(i % 101) / 50);
  }

  void update(const GraphState& leader, double seconds, const ParallelFor& parallel_for) {
    if (figures_.empty()) return;
    for (GraphState& figure : figures_) figure.inner.parameters = leader.inner.parameters;
    const auto start = std::chrono::steady_clock::now();
    crowd_.update(figures_, {seconds}, palettes_, parallel_for);
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    ++updates_;
  }

  void report(PlayReport& report) const {
    report.crowd_update_seconds = seconds_ / std::max(updates_, 1.0);
    for (const Mat3x4& matrix : palettes_) {
      for (const float number : matrix.m)
        report.crowd_hash =
            (report.crowd_hash ^ std::bit_cast<std::uint32_t>(number)) * 0x100000001B3U;
    }
  }

 private:
  Crowd crowd_;
  std::vector<GraphState> figures_;
  std::vector<Mat3x4> palettes_;
  double seconds_ = 0;
  double updates_ = 0;
};

Result<Followers> make_followers(const Graph& graph, std::size_t count) {
  constexpr std::size_t kMostMatrices = 50'000'000;
  Result<Crowd> crowd = Crowd::create(graph);
  if (!crowd) return failure(crowd.error());
  if (count > kMostMatrices / (crowd->palette_size() + 16))
    return failure(ErrorCode::kLimit, "the crowd would need more than 2.4 GB");
  return Followers(std::move(*crowd), graph, count);
}

}  // namespace

Result<PlayReport> play_files(const PlayJob& job) {
  constexpr double kLongestRun = 1e6;
  if (!(job.seconds >= 0 && job.seconds <= kLongestRun))
    return failure(ErrorCode::kInvalidArgument, "a run lasts from 0 to 1,000,000 seconds");
  const Result<Graph> graph = Archive::open(job.archive).and_then([&](Archive archive) {
    return open_graph(job.graph, std::move(archive));
  });
  if (!graph) return failure(graph.error());
  const Result<Script> script = open_script(job.inputs, *graph);
  if (!script) return failure(script.error());
  Result<Followers> followers = make_followers(*graph, job.crowd);
  if (!followers) return failure(followers.error());

  Character character(*graph);
  PlayReport report;
  if (job.restore) {
    if (auto restored = restore_run(*job.restore, character, report.progress); !restored)
      return failure(restored.error());
  }
  const auto last = static_cast<std::uint64_t>(std::llround(job.seconds * script->rate));
  if (report.progress.updates > last) {
    return failure(
        ErrorCode::kInvalidArgument,
        *job.restore +
            ": the run was saved later than it is to end; the seconds count from its very start");
  }
  const auto record = [&](const Event& event) {
    report.events.push_back(
        {static_cast<double>(report.progress.updates) / script->rate, event.name});
  };
  while (report.progress.updates < last) {
    step_script(*script, character, report.progress, record);
    followers->update(character.state().graph, 1 / script->rate, job.parallel_for);
  }
  if (job.save) {
    if (auto saved = save_run(*job.save, character, report.progress); !saved)
      return failure(saved.error());
  }

  followers->report(report);
  report.root = character.root();
  for (std::size_t layer = 0; layer < detail::GraphAccess::data(*graph).layers.size(); ++layer) {
    report.states.emplace_back(graph->state_name(character.state().graph, layer));
  }
  return report;
}

}  // namespace tarsus
