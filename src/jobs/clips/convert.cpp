#include "tarsus/jobs/convert.hpp"

#include <utility>

#include "tarsus/fields/types.hpp"

namespace tarsus {
namespace {

/// What BVH is mostly in.
constexpr double kCentimetre = 0.01;

}  // namespace

Fields fields_of(ConvertReport& report) {
  using namespace types;
  return {"ConvertReport",
          "What a conversion wrote",
          {
              field("outputs", records<SavedFile>(), report.outputs, "The files"),
              field("joints", size(), report.joints, "How many the rig has"),
              field("unit", real("metres"), report.unit, "The outputs' unit"),
              skipped_field(report.skipped),
              notes_field(report.notes),
          }};
}

SaveOptions saving_as_read(SaveOptions options, const Format& written, const Format& read,
                           double unit) {
  if (!options.unit && written.is_bare) options.unit = read.is_bare ? unit : kCentimetre;
  if (&read == &kArchiveFormat) options.bones = true;
  return options;
}

Result<ConvertReport> run(const ConvertJob& job, const JobContext& context) {
  ConvertReport report;
  JobFiles own_files(*context.files);
  const JobContext noting = context.on(own_files).keeping(report.notes);
  const Result<const Format*> format = output_format(job.output, noting.formats);
  if (!format)
    return failure(format.error().code(),
                   format.error().message() + ". Compressing writes archives.");
  const Result<std::vector<std::string>> files = expand_folders(job.inputs, noting);
  if (!files) return failure(files.error());
  const std::vector<std::string> inputs = all_inputs(*files, job.gather);
  if (const auto free = check_output(*noting.files, job.output, inputs); !free)
    return failure(free.error());

  GatherOptions options = job.gather;
  options.needs_rig = false;
  options.keeps_axes = job.edits.up.has_value();
  Result<Gathered> gathered = gather(*files, options, {}, noting.parallel_for(job.threads), noting);
  if (!gathered) return failure(gathered.error());
  if (const auto edited = apply_edits(gathered->scene, job.edits, job.locomotion); !edited)
    return failure(files->size() == 1 ? edited.error().at(files->front()) : edited.error());

  const SaveOptions save =
      saving_as_read(job.save, **format, *gathered->rig_format, gathered->rig_unit);
  report.joints = gathered->scene.joints.size();
  report.unit = save.unit.value_or(1);
  report.skipped = std::move(gathered->skipped);
  auto saved = save_scene(std::move(gathered->scene), job.output, save, noting);
  if (!saved) return failure(saved.error());
  report.outputs = std::move(*saved);
  return report;
}

}  // namespace tarsus
