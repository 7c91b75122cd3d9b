#include "tarsus/pipeline/compress_files.hpp"

#include <algorithm>
#include <filesystem>
#include <span>
#include <system_error>
#include <utility>

#include "extensions.hpp"
#include "formats/paths.hpp"
#include "output.hpp"
#include "pipeline/gather.hpp"
#include "tarsus/core/file.hpp"

namespace tarsus {
namespace {

namespace fs = std::filesystem;

bool holds_archive(const std::string& path) {
  const Result<std::vector<std::byte>> bytes = read_file(path);
  return bytes && Archive::is_archive(*bytes);
}

Result<void> check_archive_name(const CompressJob& job, std::span<const std::string> files) {
  if (auto free = detail::check_output(job.output, files, job.gather); !free) return free;
  const fs::path output = detail::to_path(job.output);
  if (std::error_code error; !fs::is_regular_file(output, error)) return {};
  const bool named_as_source =
      detail::has_source_extension(output) || detail::has_extension(output, ".bin");
  if (named_as_source && !holds_archive(job.output)) {
    return failure(ErrorCode::kInvalidArgument,
                   job.output +
                       ": the output would replace what looks like a source file. "
                       "Give it a name that ends in .tarsus.");
  }
  return {};
}

Result<void> prepare(const CompressJob& job, Scene& scene) {
  if (auto edited = apply_edits(scene, job.edits, job.locomotion); !edited) return edited;
  if (job.find_locomotion && job.edits.result_up == Axis::kY) {
    LocomotionOptions options = job.locomotion;
    if (!options.parallel_for) options.parallel_for = job.compress.parallel_for;
    if (auto found = find_locomotion(scene, options); !found) return found;
  }
  for (const AdditiveOptions& additive : job.more_additive) {
    if (auto made = make_additive(scene, additive); !made) return made;
  }
  return make_additive(scene, job.additive);
}

}  // namespace

Result<CompressReport> compress_files(const CompressJob& job, const NoteSink& note) {
  const Result<std::vector<std::string>> files = expand_folders(job.inputs);
  if (!files) return failure(files.error());
  if (const auto writable = check_archive_name(job, *files); !writable)
    return failure(writable.error());

  Result<Gathered> gathered =
      gather(*files, job.gather, job.compress.rate, job.compress.parallel_for, note);
  if (!gathered) return failure(gathered.error());
  Result<Compressed> compressed = prepare(job, gathered->scene).and_then([&] {
    return compress(gathered->scene, job.compress);
  });
  if (!compressed) {
    // The error names the clip, which among many files says more than any one path.
    return failure(files->size() == 1 ? compressed.error().at(files->front()) : compressed.error());
  }
  if (const auto written = write_file(job.output, compressed->archive); !written) {
    return failure(written.error());
  }

  CompressReport report{.rig = std::move(gathered->rig),
                        .files = std::move(gathered->files),
                        .clips = std::move(compressed->clips),
                        .archive_bytes = compressed->archive.size(),
                        .skipped = std::move(gathered->skipped)};
  report.error_bound = job.compress.error.value_or(job.compress.default_error);
  for (const ClipReport& clip : report.clips) {
    if (clip.is_loosened) report.error_bound = std::max(report.error_bound, clip.error_bound);
  }
  for (const SourceJoint& joint : gathered->scene.joints) report.joints.push_back(joint.name);
  return report;
}

}  // namespace tarsus
