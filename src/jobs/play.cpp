#include "tarsus/jobs/play.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <utility>

#include "tarsus/config/graph.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/play/crowd.hpp"

namespace tarsus {
namespace {

constexpr std::string_view kSavedRunMagic = "TARSUSR1";

/// What a character's saved state follows in the file.
struct RunHeader {
  std::array<char, 8> magic{};
  ScriptProgress progress;
};

bool is_saved_run(Bytes bytes) {
  return bytes.size() > sizeof(RunHeader) &&
         std::memcmp(bytes.data(), kSavedRunMagic.data(), kSavedRunMagic.size()) == 0;
}

Result<void> restore_run(const Files& files, const std::string& path, Character& character,
                         ScriptProgress& progress) {
  const Result<std::vector<std::byte>> bytes = files.read_replaceable(path);
  if (!bytes) return failure(bytes.error());
  if (!is_saved_run(*bytes))
    return failure(ErrorCode::kBadInput, path + ": this is not a whole file from `save`");
  std::memcpy(static_cast<void*>(&progress), bytes->data() + offsetof(RunHeader, progress),
              sizeof(progress));
  return character.restore(Bytes(*bytes).subspan(sizeof(RunHeader)))
      .map_error([&](const Error& error) { return error.at(path); });
}

Result<void> save_run(Files& files, const std::string& path, const Character& character,
                      const ScriptProgress& progress) {
  if (const Result<std::vector<std::byte>> old = files.read_replaceable(path);
      old && !old->empty() && !is_saved_run(*old)) {
    return failure(
        ErrorCode::kInvalidArgument,
        path + ": this file is not a saved run, and would be lost. Give the run another name.");
  }
  RunHeader header{{}, progress};
  std::ranges::copy(kSavedRunMagic, header.magic.begin());
  std::vector<std::byte> bytes = character.save();
  const Bytes first = std::as_bytes(std::span(&header, 1));
  bytes.insert(bytes.begin(), first.begin(), first.end());
  return files.write(path, bytes);
}

Result<Script> open_script(const Files& files, const std::optional<std::string>& path,
                           const Graph& graph) {
  if (!path) return Script{};
  return files.read(*path).and_then(
      [&](const std::vector<std::byte>& toml) { return read_script(toml, *path, graph); });
}

/// A crowd that copies the parameters of a leader, each character at another point of its stride.
class Followers {
 public:
  Followers(Crowd crowd, const Graph& graph, std::size_t count)
      : crowd_(std::move(crowd)),
        characters_(count, graph.start()),
        palettes_(count * crowd_.palette_size()) {
    for (std::size_t i = 0; i < count; ++i)
      graph.update(characters_[i], static_cast<double>(i % 101) / 50);
  }

  void update(const GraphState& leader, double seconds, const ParallelFor& parallel_for) {
    if (characters_.empty()) return;
    for (GraphState& character : characters_) character.inner.parameters = leader.inner.parameters;
    const auto start = std::chrono::steady_clock::now();
    crowd_.update(characters_, {seconds}, palettes_, parallel_for);
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    ++updates_;
  }

  void report(PlayReport& report) const {
    if (characters_.empty()) return;
    CrowdReport& crowd = report.crowd.emplace(
        CrowdReport{characters_.size(), 0, seconds_ / std::max(updates_, 1.0)});
    for (const Mat3x4& matrix : palettes_) {
      for (const float number : matrix.m)
        crowd.hash = (crowd.hash ^ std::bit_cast<std::uint32_t>(number)) * 0x100000001B3U;
    }
  }

 private:
  Crowd crowd_;
  std::vector<GraphState> characters_;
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

Result<Graph> graph_of(const PlayJob& job, const Files& files) {
  Result<Archive> archive = files.read(job.archive).and_then([&](std::vector<std::byte> bytes) {
    return Archive::from_bytes(std::move(bytes)).map_error([&](const Error& error) {
      return error.at(job.archive);
    });
  });
  if (!archive) return failure(archive.error());
  return files.read(job.graph).and_then(
      [&](Bytes toml) { return read_graph(toml, job.graph, std::move(*archive)); });
}

/// Sixteen hexadecimal digits, since JSON's numbers do not hold 64 bits.
Type<std::uint64_t> hash_type() {
  return {.shape = types::text().shape, .write = [](std::uint64_t hash, Spelling /*spelling*/) {
            std::string digits;
            for (int shift = 60; shift >= 0; shift -= 4)
              digits += "0123456789abcdef"[(hash >> shift) % 16];
            return digits;
          }};
}

}  // namespace

Fields fields_of(PlayJob& job) {
  using namespace types;
  return {
      "PlayJob",
      "A character's graph, to be run under scripted inputs",
      {
          field("archive", file(), job.archive, "A .tarsus file").as_argument("FILE").required(),
          field("graph", file(), job.graph, "The graph, in TOML").required(),
          field("inputs", file(), job.inputs, "Parameters over time and the ground, in TOML")
              .by_default("none, and level"),
          field("seconds", seconds(), job.seconds, "When the run ends, from its very start")
              .required(),
          field("save", file(), job.save, "Where to leave the run at its end"),
          field("restore", file(), job.restore, "A saved run to go on from"),
          field("crowd", count(), job.crowd, "Also play and time a crowd of so many characters")
              .by_default("none"),
          threads_field(job.threads),
      }};
}

Fields fields_of(CrowdReport& crowd) {
  using namespace types;
  return {"CrowdReport",
          "The crowd that played beside a character",
          {
              field("figures", size(), crowd.characters, "How many characters it has"),
              field("hash", hash_type(), crowd.hash, "Of its last skinning matrices"),
              output("ms_per_update", real("milliseconds"), crowd.update_seconds * 1000,
                     "The mean time of an update"),
          }};
}

Fields fields_of(PlayReport& report) {
  using namespace types;
  return {"PlayReport",
          "How a scripted run ended",
          {
              field("hash", hash_type(), report.progress.hash,
                    "Of every bit of the matrices and the root, in every update"),
              output("updates", size(), static_cast<std::size_t>(report.progress.updates),
                     "From the run's very start"),
              field("states", names(), report.states, "The state that each layer is in"),
              field("root", record<Placement>(), report.root, "Where the character is"),
              field("events", records<Event>(), report.events,
                    "Those of this part of the run, each at the end of its update"),
              field("crowd", record<CrowdReport>(), report.crowd, "If there was one"),
          }};
}

Result<PlayReport> run(const PlayJob& job, const JobContext& context) {
  JobFiles files(*context.files);
  constexpr double kLongestRun = 1e6;
  if (!(job.seconds >= 0 && job.seconds <= kLongestRun))
    return failure(ErrorCode::kInvalidArgument, "a run lasts from 0 to 1,000,000 seconds");
  const Result<Graph> graph = graph_of(job, files);
  if (!graph) return failure(graph.error());
  const Result<Script> script = open_script(files, job.inputs, *graph);
  if (!script) return failure(script.error());
  Result<Followers> followers = make_followers(*graph, job.crowd);
  if (!followers) return failure(followers.error());

  const ParallelFor parallel_for =
      job.crowd > 0 ? context.parallel_for(job.threads) : ParallelFor();
  Character character(*graph);
  PlayReport report;
  if (job.restore) {
    if (auto restored = restore_run(files, *job.restore, character, report.progress); !restored)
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
    followers->update(character.state().graph, 1 / script->rate, parallel_for);
  }
  if (job.save) {
    if (auto saved = save_run(files, *job.save, character, report.progress); !saved)
      return failure(saved.error());
  }

  followers->report(report);
  report.root = character.root();
  for (std::size_t layer = 0; layer < graph->layer_count(); ++layer) {
    report.states.emplace_back(graph->state_name(character.state().graph, layer));
  }
  return report;
}

}  // namespace tarsus
