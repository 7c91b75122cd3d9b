#include "tarsus/jobs/play.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <deque>
#include <utility>

#include "jobs/play/recording.hpp"
#include "jobs/play/saved_run.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/jobs/save.hpp"
#include "tarsus/play/crowd.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus {
namespace {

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

Result<Graph> graph_of(const PlayJob& job, const JobContext& context) {
  std::vector<Archive> archives;
  for (std::size_t i = 0; i <= job.clips.size(); ++i) {
    const Result<Archive> archive =
        open_as_archive(i == 0 ? job.archive : job.clips[i - 1], context);
    if (!archive) return failure(archive.error());
    archives.push_back(*archive);
  }
  const std::span<const Archive> more = std::span(archives).subspan(1);
  if (!job.graph.empty()) {
    return context.files->read(job.graph).and_then(
        [&](Bytes toml) { return read_graph(toml, job.graph, archives[0], more); });
  }
  if (archives[0].graph().empty()) {
    return failure(ErrorCode::kInvalidArgument,
                   "`graph` is required, since " + job.archive + " holds none");
  }
  return graph_from_json(archives[0].graph(), archives[0], more).map_error([&](const Error& error) {
    return error.at(job.archive);
  });
}

/// A character under a script, with all that watches it.
struct ScriptedRun {
  Script script;
  Character character;
  Followers followers;
  std::optional<detail::RunRecording> recording;
  std::deque<TracedTransition> transitions;
  std::size_t dropped_marks = 0;

  void keep_transitions(std::uint64_t count) {
    constexpr std::size_t kMostKept = 10'000;
    const std::vector<TracedTransition> last = character.explain().transitions;
    const auto fresh = static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(count, last.size()));
    transitions.insert(transitions.end(), last.end() - fresh, last.end());
    while (transitions.size() > kMostKept) transitions.pop_front();
  }

  /// Notes a mark that the last update has dropped. A script that repeats drops them without end.
  void note_dropped_mark(const detail::RootWarp& before, double time, const JobContext& context) {
    constexpr std::size_t kMostNoted = 10;
    const GraphState& state = character.state().graph;
    const std::string_view why = dropped_mark(state);
    const bool is_new =
        state.inner.warp.phase != before.phase || state.inner.warp.mark != before.mark;
    if (why.empty() || !is_new || ++dropped_marks > kMostNoted) return;
    context.note("the mark of 'warp' at " + detail::to_text(time) +
                 " s was dropped: " + std::string(why));
  }

  Result<void> play_until(std::uint64_t last, const ParallelFor& parallel_for,
                          const JobContext& context, PlayReport& report) {
    const auto record = [&](const Event& event) {
      report.events.push_back(
          {static_cast<double>(report.progress.updates) / script.rate, event.name});
    };
    while (report.progress.updates < last) {
      const std::uint64_t known = transition_count(character.state());
      const detail::RootWarp warp = character.state().graph.inner.warp;
      const double time = static_cast<double>(report.progress.updates) / script.rate;
      if (Result<void> stepped = step_script(script, character, report.progress, record); !stepped)
        return stepped;
      if (const std::uint64_t count = transition_count(character.state()); count > known)
        keep_transitions(count - known);
      note_dropped_mark(warp, time, context);
      if (recording) recording->add(character);
      followers.update(character.state().graph, 1 / script.rate, parallel_for);
    }
    return {};
  }

  Result<void> restore(const Files& files, const std::string& path, std::uint64_t last,
                       ScriptProgress& progress) {
    if (auto restored = detail::restore_run(files, path, character, progress); !restored)
      return restored;
    if (progress.updates > last) {
      return failure(
          ErrorCode::kInvalidArgument,
          path +
              ": the run was saved later than it is to end; the seconds count from its very start");
    }
    character.take_windows_as_heard();
    return {};
  }

  void sum_up(PlayReport& report) const {
    followers.report(report);
    report.root = character.root();
    report.trace = character.explain();
    report.trace.transitions.assign(transitions.begin(), transitions.end());
    for (const PlayingLayer& layer : report.trace.layers)
      report.states.push_back(layer.states[0].name);
  }
};

Result<ScriptedRun> open_run(const PlayJob& job, const JobContext& context) {
  const Result<Graph> graph = graph_of(job, context);
  if (!graph) return failure(graph.error());
  for (const std::string& warning : graph->warnings()) context.note(warning);
  Result<Script> script = open_script(*context.files, job.inputs, *graph);
  if (!script) return failure(script.error());
  return make_followers(*graph, job.crowd).map([&](Followers followers) {
    return ScriptedRun{std::move(*script), Character(*graph), std::move(followers)};
  });
}

Result<void> check_job(const PlayJob& job, const JobContext& context) {
  constexpr double kLongestRun = 1e6;
  if (!(job.seconds >= 0 && job.seconds <= kLongestRun))
    return failure(ErrorCode::kInvalidArgument, "a run lasts from 0 to 1,000,000 seconds");
  if (!job.output) return {};
  const std::array others{job.restore.value_or(""), job.save.value_or("")};
  return output_format(*job.output, context.formats).and_then([&](const Format*) {
    return check_output(*context.files, *job.output, others);
  });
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
  return {"PlayJob",
          "A character's graph, to be run under scripted inputs",
          {
              field("archive", file(), job.archive, "A .tarsus file, or a packed GLB")
                  .as_argument("FILE")
                  .required(),
              field("graph", file(), job.graph, "The graph, in TOML")
                  .by_default("the one that was packed with the clips"),
              field("clips", list(file()), job.clips, "More archives, which lend it their clips")
                  .by_default("none"),
              field("inputs", file(), job.inputs,
                    "Parameters and commands over time, and the ground, in TOML")
                  .by_default("none, and level"),
              field("seconds", seconds(), job.seconds, "When the run ends, from its very start")
                  .required(),
              field("output", file(), job.output,
                    "The run as one clip, with a key for each update: a .glb, .gltf or .bvh file"),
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
  return {
      "PlayReport",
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
          field("trace", record<Explanation>(), report.trace,
                "What plays at the end, and the last 10,000 transitions of this part of the run"),
          notes_field(report.notes),
      }};
}

Result<Graph> graph_from_json(std::string_view json, const Archive& archive,
                              std::span<const Archive> more) {
  Result<Value> description = parse_json(json);
  if (!description || description->kind != Value::Kind::kTable)
    return failure(ErrorCode::kBadInput, "its graph is not a JSON object");
  return read_graph(Document(std::move(*description), "graph"), archive, more);
}

Result<PlayReport> run(const PlayJob& job, const JobContext& context) {
  PlayReport report;
  JobFiles files(*context.files);
  const JobContext noting = context.on(files).keeping(report.notes);
  if (const Result<void> checked = check_job(job, noting); !checked)
    return failure(checked.error());
  Result<ScriptedRun> opened = open_run(job, noting);
  if (!opened) return failure(opened.error());
  ScriptedRun& played = *opened;

  const auto last = static_cast<std::uint64_t>(std::llround(job.seconds * played.script.rate));
  Result<void> done;
  if (job.restore) done = played.restore(files, *job.restore, last, report.progress);
  if (done && job.output) {
    done =
        detail::RunRecording::create(played.character.graph(), last - report.progress.updates,
                                     played.script.rate)
            .map([&](detail::RunRecording recording) { played.recording = std::move(recording); });
  }
  if (done)
    done = played.play_until(
        last, job.crowd > 0 ? context.parallel_for(job.threads) : ParallelFor(), noting, report);
  if (done && job.output) {
    done = played.recording->to_scene()
               .and_then([&](Scene scene) {
                 return save_scene(std::move(scene), *job.output, {}, noting);
               })
               .map([](const std::vector<SavedFile>&) {});
  }
  if (done && job.save)
    done = detail::save_run(files, *job.save, played.character, report.progress);
  if (!done) return failure(done.error());
  played.sum_up(report);
  return report;
}

}  // namespace tarsus
