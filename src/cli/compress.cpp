#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#include "commands.hpp"
#include "core/units.hpp"
#include "edit_options.hpp"
#include "jobs.hpp"
#include "json.hpp"
#include "source_options.hpp"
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
  command.option("--error", "LENGTH", job.compress.error, values::length,
                 "How far any point may be off at any frame (default: 0.1mm)");
  command.option("--shell", "LENGTH", job.compress.shell, values::length,
                 "How far from its joint a point is (default: 3cm, or the skin's reach)");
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
      fmt::format("{:.4f}", clip.max_error * 1000),
      fmt::format("{:.4f}", clip.max_error_between_frames * 1000)};
}

void print_report(const CompressJob& job, const CompressReport& report) {
  std::vector<Row> rows = {
      {"clip", "frames", "raw bytes", "bytes", "ratio", "error, mm", "between frames, mm"}};
  ClipReport all{.name = "all"};
  for (const ClipReport& clip : report.clips) {
    rows.push_back(row_of(clip));
    all.frames += clip.frames;
    all.raw_bytes += clip.raw_bytes;
    all.bytes += clip.bytes;
    all.max_error = std::max(all.max_error, clip.max_error);
    all.max_error_between_frames =
        std::max(all.max_error_between_frames, clip.max_error_between_frames);
  }
  if (report.clips.size() > 1) rows.push_back(row_of(all));
  if (!report.clips.empty()) {
    print_table(rows);
    fmt::print("\n");
  }
  const bool has_one_bound = job.compress.clip_errors.empty() && job.compress.joint_errors.empty();
  fmt::print("{}: {}, {}, {}, verified within {}{}\n", printable(job.output),
             counted(report.archive_bytes, "byte"), counted(report.joints.size(), "joint"),
             counted(report.clips.size(), "clip"), format_length(job.compress.error),
             has_one_bound ? "" : " or each clip's and joint's own bound");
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
