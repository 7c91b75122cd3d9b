#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#include "commands.hpp"
#include "edit_options.hpp"
#include "jobs.hpp"
#include "json.hpp"
#include "source_options.hpp"
#include "tarsus/core/units.hpp"
#include "terminal.hpp"
#include "threads.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kCompressExamples = R"(Examples:
  tarsus compress fox.glb -o fox.tarsus
  tarsus compress takes/ --unit cm --error 1mm -o takes.tarsus
  tarsus compress walk.glb run.glb --rig hero.glb --trim-start -o hero.tarsus)";

struct CompressRequest : RunOptions {
  CompressJob job;
  EditRequest edits;
};

Result<Effort> effort(std::string_view text) {
  if (text == "fast") return Effort::kFast;
  if (text == "default") return Effort::kDefault;
  return failure(ErrorCode::kInvalidArgument, "must be fast or default");
}

void describe_compress(Command& command, CompressRequest& request) {
  CompressJob& job = request.job;
  add_gather_options(command, job.inputs, job.gather);
  command.option("-o,--output", "FILE", job.output, values::file_name, "The .tarsus file to write")
      .required = true;
  command.option(
      "--error", "LENGTH", job.compress.error, values::length,
      "How far any point may be off at any time (default: 0.1mm, or the finest that floats hold)");
  command.option("--shell", "LENGTH", job.compress.shell, values::length,
                 "The radius of the ball around each joint that the error holds in, in place of "
                 "the meshes (default: 3cm, and every vertex)");
  command.option("--track-error", "NUMBER", job.compress.track_error, values::amount,
                 "How far a float track may be off (default: 0.001)");
  add_source_options(command, job.gather.read, job.compress.rate);
  command.flag("--no-meshes", job.compress.meshes, "Leave the meshes and skins out", false);
  command.list("--additive", "CLIP,...", job.additive.clips, values::verbatim,
               "The clips to store as differences from a base pose");
  command.option("--base", "CLIP", job.additive.base_clip, values::verbatim,
                 "The clip that gives that pose (default: each clip its own)");
  command.option("--base-time", "T", job.additive.base_time, values::seconds,
                 "The time of that pose in its clip (default: 0)");
  command.flag("--base-rest", job.additive.base_is_rest, "The base is the rest pose");
  add_edit_options(command, request.edits);
  add_travel_options(command, job.locomotion);
  command.flag("--no-locomotion", job.find_locomotion, "Find no contacts and no root motion",
               false);
  command.option("--effort", "fast|default", job.compress.effort, effort,
                 "How long to search for a smaller file; the bound holds with either");
  command.option("--threads", "N", request.threads, values::count,
                 "The most threads to use (default: one a core)");
}

Result<CompressReport> compress_with_bar(CompressJob job, const NoteSink& note) {
  ProgressBar bar;
  job.compress.on_progress = [&](double share) { bar.show(share); };
  return compress_files(job, note);
}

Row row_of(const ClipReport& clip) {
  return {
      clip.name,
      grouped(clip.frames),
      grouped(clip.raw_bytes),
      grouped(clip.bytes),
      fmt::format("{:.1f}", static_cast<double>(clip.raw_bytes) / static_cast<double>(clip.bytes)),
      fmt::format("{:.4f}", clip.max_error * 1000)};
}

/// Whatever makes the bound other than the usual one.
std::string terms_of_bound(const CompressOptions& options, std::span<const ClipReport> clips) {
  std::string terms;
  if (!options.clip_errors.empty() || !options.joint_errors.empty()) {
    terms += " or each clip's and joint's own bound";
  }
  if (options.shell) terms += " up to " + format_length(*options.shell) + " from each joint";
  if (const auto loosened = std::ranges::count(clips, true, &ClipReport::is_loosened)) {
    terms +=
        fmt::format("; single precision cannot hold {} in {}", format_length(options.default_error),
                    counted(static_cast<std::size_t>(loosened), "clip"));
  }
  double track_bound = 0;
  for (const ClipReport& clip : clips) track_bound = std::max(track_bound, clip.track_error_bound);
  if (!options.track_error && track_bound > kDefaultTrackError) {
    terms += fmt::format("; float tracks within {:g}, the finest that single precision holds",
                         track_bound);
  }
  return terms;
}

std::optional<std::string> note_on_rows(std::span<const ClipReport> clips) {
  const auto added = [](const ClipReport& clip) {
    return clip.rows - std::min(clip.rows, clip.frames);
  };
  const auto most = std::ranges::max_element(clips, {}, added);
  if (most == clips.end() || most->rows < 3 * most->frames + 100) return std::nullopt;
  return fmt::format(
      "clip '{}' takes {} poses for its {} frames, to follow its curves between them. If straight "
      "lines between frames will do, --resample makes it smaller.",
      most->name, grouped(most->rows), grouped(most->frames));
}

void print_report(const CompressJob& job, const CompressReport& report) {
  std::vector<Row> rows = {{"clip", "frames", "raw bytes", "bytes", "ratio", "worst error, mm"}};
  ClipReport all{.name = "all"};
  for (const ClipReport& clip : report.clips) {
    rows.push_back(row_of(clip));
    all.frames += clip.frames;
    all.raw_bytes += clip.raw_bytes;
    all.bytes += clip.bytes;
    all.max_error = std::max(all.max_error, clip.max_error);
  }
  if (report.clips.size() > 1) rows.push_back(row_of(all));
  if (!report.clips.empty()) {
    print_table(rows);
    fmt::print("\n");
  }
  fmt::print("{}: {}, {}, {}, verified within {}{}\n", printable(job.output),
             counted(report.archive_bytes, "byte"), counted(report.joints.size(), "joint"),
             counted(report.clips.size(), "clip"), format_length(report.error_bound),
             terms_of_bound(job.compress, report.clips));
}

Result<void> run_compress(const CompressRequest& request) {
  CompressJob job = request.job;
  job.edits = request.edits.combined();
  return run_job(std::move(job), request);
}

}  // namespace

Result<void> run_job(CompressJob job, const RunOptions& options) {
  job.compress.parallel_for = use_threads(options.threads);
  std::vector<std::string> notes;
  const Result<CompressReport> report = compress_with_bar(
      job, [&](const std::string& note) { print_note(notes.emplace_back(note)); });
  if (!report) return failure(report.error());
  if (const std::optional<std::string> note = note_on_rows(report->clips)) {
    print_note(notes.emplace_back(*note));
  }
  if (options.json) {
    fmt::print("{}\n", to_json(job, *report, notes));
  } else {
    print_report(job, *report);
  }
  return verdict_on(report->skipped);
}

void add_compress_command(Command& program) {
  program.add("compress", "Compress clips into one archive", kCompressExamples, describe_compress,
              run_compress);
}

}  // namespace tarsus::cli
