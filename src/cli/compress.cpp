#include <fmt/core.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <functional>

#include "commands.hpp"
#include "json.hpp"
#include "tarsus/core/units.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

Result<CompressReport> compress_with_threads(const CompressCommand& command, const NoteSink& note) {
  const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
  const std::size_t threads = std::min(command.threads.value_or(cores), cores);
  tbb::task_arena arena(static_cast<int>(threads));
  ProgressBar bar;

  CompressJob job = command.job;
  job.compress.progress = [&](double share) { bar.show(share); };
  if (threads > 1) {
    job.compress.parallel_for = [&](std::size_t count,
                                    const std::function<void(std::size_t)>& body) {
      // Clips differ a thousandfold in length, so each is a task of its own.
      arena.execute(
          [&] { tbb::parallel_for(std::size_t{0}, count, body, tbb::simple_partitioner()); });
    };
  }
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
  fmt::print("{}: {}, {}, {}, verified within {}\n", printable(job.output),
             counted(report.archive_bytes, "byte"), counted(report.joints.size(), "joint"),
             counted(report.clips.size(), "clip"), format_length(job.compress.error));
}

}  // namespace

Result<void> run(const CompressCommand& command) {
  std::vector<std::string> notes;
  const Result<CompressReport> report =
      compress_with_threads(command, [&](const std::string& note) {
        print_note(note);
        notes.push_back(note);
      });
  if (!report) return failure(report.error());
  if (command.json) {
    fmt::print("{}\n", to_json(command.job, *report, notes));
  } else {
    print_report(command.job, *report);
  }
  return {};
}

}  // namespace tarsus::cli
