#include "tarsus/jobs/compress.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/convert.hpp"

namespace tarsus {
namespace {

constexpr double kMillimetres = 1000;

Fields base_fields(AdditiveOptions& additive) {
  using namespace types;
  return {
      .list = {
          field("base", text("CLIP"), additive.base_clip,
                "The clip that gives an additive clip's base pose")
              .by_default("each clip itself"),
          field("base_time", seconds(), additive.base_time, "The time of that pose in its clip"),
          field("base_rest", boolean(), additive.base_is_rest, "The base is the rest pose"),
      }};
}

/// A table of `clip`.
struct ClipSettings {
  ClipChoice choice;
  std::optional<double> error;
  bool is_additive = false;
  AdditiveOptions base;
};

Fields fields_of(ClipSettings& clip) {
  using namespace types;
  return Fields{"ClipSettings",
                "One clip of an archive. The changes that it does not name are those of all clips"}
      .with(fields_of(clip.choice))
      .with({.list =
                 {
                     field("error", error_bound(), clip.error, "This clip's own bound"),
                     field("additive", boolean(), clip.is_additive,
                           "Store it as a difference from a base pose"),
                 }})
      .with(base_fields(clip.base));
}

Field clip_field(Compression& settings) {
  const auto check = [](ClipSettings clip) -> Result<ClipSettings> {
    if (clip.is_additive ||
        !(clip.base.base_clip || clip.base.base_time != 0 || clip.base.base_is_rest))
      return clip;
    return failure(ErrorCode::kInvalidArgument,
                   "'" + clip.choice.name + "' has a base, but is not `additive`");
  };
  const auto take = [&settings](std::vector<ClipSettings> clips) {
    for (ClipSettings& clip : clips) {
      if (clip.error) settings.compress.clip_errors[clip.choice.name] = *clip.error;
      clip.base.clips = {clip.choice.name};
      if (clip.is_additive) settings.more_additive.push_back(clip.base);
      add_choice(std::move(clip.choice), settings.edits);
    }
  };
  const auto each = types::record<ClipSettings>(
      [&settings] { return ClipSettings{usual_choice(settings.edits)}; });
  return input(
      "clip", clip_tables(types::converted<ClipSettings>(each, check, std::identity())), take,
      "Clips with settings of their own, which come first; several may be cut from one source");
}

Result<void> prepare(Scene& scene, const Compression& settings, const ParallelFor& parallel_for) {
  if (auto edited = apply_edits(scene, settings.edits, settings.locomotion); !edited) return edited;
  if (settings.finds_locomotion && settings.edits.result_up == Axis::kY) {
    LocomotionOptions options = settings.locomotion;
    options.parallel_for = parallel_for;
    if (auto found = find_locomotion(scene, options); !found) return found;
  }
  for (const AdditiveOptions& additive : settings.more_additive) {
    if (auto made = make_additive(scene, additive); !made) return made;
  }
  return make_additive(scene, settings.additive);
}

void note_loosened(const ClipReport& clip, const CompressOptions& options, const NoteSink& note) {
  const std::string cause = "clip '" + clip.name + "': single precision cannot hold ";
  if (clip.is_loosened) {
    note(cause + detail::to_text(options.default_error * kMillimetres) +
         " mm, so it is verified within " + detail::to_text(clip.error_bound * kMillimetres) +
         " mm");
  }
  if (!options.track_error && clip.track_error_bound > kDefaultTrackError) {
    note(cause + "its tracks to " + detail::to_text(kDefaultTrackError) + ", so they are within " +
         detail::to_text(clip.track_error_bound));
  }
}

void note_added_rows(std::span<const ClipReport> clips, const NoteSink& note) {
  const auto added = [](const ClipReport& clip) {
    return clip.rows - std::min(clip.rows, clip.frames);
  };
  const auto most = std::ranges::max_element(clips, {}, added);
  if (most == clips.end() || most->rows < 3 * most->frames + 100) return;
  note("clip '" + most->name + "' takes " + std::to_string(most->rows) + " poses for its " +
       std::to_string(most->frames) +
       " frames, to follow its curves between them. If straight lines between frames will do, "
       "`resample` makes it smaller.");
}

Result<void> check_archive_name(const CompressJob& job, const std::vector<std::string>& files,
                                const JobContext& context) {
  if (auto free = check_output(*context.files, job.output, all_inputs(files, job.gather)); !free)
    return free;
  const Format* const format = format_by_ending(job.output, context.formats);
  if (format != nullptr && format->is_source) {
    return failure(ErrorCode::kInvalidArgument,
                   job.output +
                       ": that is the name of a source file, and the output is an archive. "
                       "Give it a name that ends in .tarsus, or run convert.");
  }
  if (!has_ending(job.output, ".bin") || context.files->kind_of(job.output) != Files::Kind::kFile)
    return {};
  if (const auto old = context.files->read_replaceable(job.output);
      old && Archive::is_archive(*old))
    return {};
  return failure(ErrorCode::kInvalidArgument,
                 job.output +
                     ": the output would replace what looks like a source file. Give it a name "
                     "that ends in .tarsus.");
}

}  // namespace

Fields archive_fields(Compression& settings) {
  using namespace types;
  CompressOptions& options = settings.compress;
  return Fields{
      .list =
          {
              field("error", error_bound(), options.error,
                    "How far any point or vertex may be off at any time, in model space; fails if "
                    "that cannot be met")
                  .by_default("`default_error`, or the finest that floats hold"),
              field("default_error", error_bound(), options.default_error,
                    "The bound without `error`, which is loosened where floats cannot hold it"),
              field("shell", types::length(), options.shell,
                    "The radius of the ball around each joint that the error holds in, in place of "
                    "the meshes")
                  .by_default("3 cm, and every vertex"),
              field("track_error", positive(), options.track_error,
                    "How far a float track may be off")
                  .by_default("0.001, or the finest that floats hold"),
              field("clip_errors", map(error_bound()), options.clip_errors,
                    "The bounds of single clips, in place of `error`"),
              field("joint_errors", map(error_bound()), options.joint_errors,
                    "The bounds of single joints, in every clip")
                  .also_named("joint_error"),
              field("effort", choice<Effort>({"fast", "default"}), options.effort,
                    "How long to search for a smaller file; the bound holds with either"),
              field("meshes", boolean(), options.meshes,
                    "Keep the meshes and skins; the clips are the same without"),
              field("additive", names(kClips), settings.additive.clips,
                    "The clips to store as differences from a base pose"),
          }}
      .with(base_fields(settings.additive))
      .with({.list = {field("locomotion", boolean(), settings.finds_locomotion,
                            "Find foot contacts and root motion")}})
      .with(fields_of(settings.locomotion))
      .with({.list = {threads_field(settings.threads)}});
}

Fields fields_of(Compression& settings) {
  return Fields{"CompressOptions", "How to make a scene into an archive"}
      .with(archive_fields(settings))
      .with({.list = {rate_field(settings.compress.rate)}})
      .with(edit_fields(settings.edits, clip_field(settings)));
}

Fields fields_of(CompressJob& job) {
  return Fields{
      "CompressJob",
      "Clips to compress into one archive",
      {field("output", types::file(), job.output, "The .tarsus file to write").required()}}
      .with(gather_fields(job.inputs, job.gather))
      .with(fields_of(job.compression));
}

Fields fields_of(CompressedClip& clip) {
  using namespace types;
  const auto in_millimetres = [](std::string_view name, double metres, std::string_view help) {
    return output(name, real("millimetres"), metres * kMillimetres, help);
  };
  return {
      "ClipReport",
      "What compression did to one clip",
      {
          field("name", text(), clip.name, "The clip's name"),
          field("frames", size(), clip.frames, "How many its source has"),
          field("raw_bytes", size(), clip.raw_bytes,
                "40 for each joint and 4 for each float track, in each frame"),
          field("bytes", size(), clip.bytes, "All that it adds to the archive"),
          field("max_error", real("metres"), clip.max_error,
                "What no point passes at any time; it is proved"),
          field("max_error_between_frames", real("metres"), clip.max_error_between_frames,
                "As measured half-way between rows; never more than `max_error`"),
          field("error_bound", real("metres"), clip.error_bound,
                "The bound that it was held to, or its loosest joint"),
          field("is_loosened", boolean(), clip.is_loosened,
                "Whether floats could not hold the default error, so that the bound is more"),
          field("rows", size(), clip.rows, "The poses that are stored"),
          field("worst_joint", text(), clip.worst_joint_name, "The joint with `max_error`"),
          field("worst_time", real("seconds"), clip.worst_time, "When it has that"),
          field("track_error_bound", real(), clip.track_error_bound,
                "The bound of its loosest float track; 0 if it has none"),
          field("max_track_error", real(), clip.max_track_error,
                "What no float track passes at any time"),
          field("track_error", real(), clip.track_error_bound, "The same as `track_error_bound`"),
          in_millimetres("error_mm", clip.error_bound, "The same as `error_bound`"),
          in_millimetres("max_error_mm", clip.max_error, "The same as `max_error`"),
          in_millimetres("max_error_between_frames_mm", clip.max_error_between_frames,
                         "The same as `max_error_between_frames`"),
      }};
}

Fields fields_of(CompressReport& report) {
  using namespace types;
  return {
      "CompressReport",
      "What went into an archive",
      {
          field("output", text(), report.output, "The archive's name; empty for a scene in memory"),
          field("bytes", size(), report.bytes, "Its size"),
          field("joints", size(), report.joints, "How many the rig has"),
          field("error_bound", real("metres"), report.error_bound,
                "The bound that holds in all clips that have none of their own"),
          output("error_mm", real("millimetres"), report.error_bound * kMillimetres,
                 "The same as `error_bound`"),
          field("rig", text(), report.rig, "The file that gave the rig"),
          field("files", records<GatheredFile>(), report.files, "The inputs"),
          field("clips", records<CompressedClip>(), report.clips, "In the archive's order"),
          skipped_field(report.skipped),
          notes_field(report.notes),
      }};
}

Result<CompressedScene> compress_scene(Scene scene, const Compression& settings,
                                       const JobContext& context) {
  CompressOptions options = settings.compress;
  options.parallel_for = context.parallel_for(settings.threads);
  options.on_progress = context.on_progress;
  Result<Compressed> compressed = prepare(scene, settings, options.parallel_for).and_then([&] {
    return compress(scene, options);
  });
  if (!compressed) return failure(compressed.error());

  CompressReport report{.bytes = compressed->archive.size(),
                        .joints = scene.joints.size(),
                        .error_bound = options.error.value_or(options.default_error)};
  const NoteSink note = context.keeping(report.notes).note;
  for (const ClipReport& clip : compressed->clips) {
    report.clips.push_back({clip, scene.joints[clip.worst_joint].name});
    if (clip.is_loosened) report.error_bound = std::max(report.error_bound, clip.error_bound);
    note_loosened(clip, options, note);
  }
  note_added_rows(compressed->clips, note);
  return CompressedScene{std::move(compressed->archive), std::move(report)};
}

Result<CompressReport> run(const CompressJob& job, const JobContext& context) {
  std::vector<std::string> notes;
  JobFiles own_files(*context.files);
  const JobContext noting = context.on(own_files).keeping(notes);
  const Result<std::vector<std::string>> files = expand_folders(job.inputs, noting);
  if (!files) return failure(files.error());
  if (const auto writable = check_archive_name(job, *files, noting); !writable)
    return failure(writable.error());

  const Compression& settings = job.compression;
  GatherOptions options = job.gather;
  options.keeps_axes = settings.edits.up.has_value();
  Result<Gathered> gathered = gather(*files, options, settings.compress.rate,
                                     noting.parallel_for(settings.threads), noting);
  if (!gathered) return failure(gathered.error());
  Result<CompressedScene> compressed = compress_scene(std::move(gathered->scene), settings, noting);
  // The error names the clip, which among many files says more than any one name.
  if (!compressed)
    return failure(files->size() == 1 ? compressed.error().at(files->front()) : compressed.error());
  if (const auto written = noting.files->write(job.output, compressed->archive); !written)
    return failure(written.error());

  CompressReport report = std::move(compressed->report);
  report.output = job.output;
  report.rig = std::move(gathered->rig);
  report.files = std::move(gathered->files);
  report.skipped = std::move(gathered->skipped);
  report.notes = std::move(notes);
  return report;
}

}  // namespace tarsus
