#include "tarsus/jobs/retarget.hpp"

#include <algorithm>
#include <utility>

#include "tarsus/core/messages.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/convert.hpp"

namespace tarsus {
namespace {

/// The pairs themselves, or the name of a file of them.
Field map_field(Retargeting& settings) {
  Field pairs = field("map", types::records<JointPair>(), settings.options.map,
                      "Which joint follows which: the pairs, or a TOML file of them")
                    .by_default("matched by name or shape");
  pairs.shape.may_be_file = true;
  pairs.set = [set_pairs = pairs.set, &settings](const Value& value, Reading& reading) {
    if (value.kind != Value::Kind::kText) return set_pairs(value, reading);
    return types::file().read(value, reading).map([&](std::string name) {
      settings.map_file = std::move(name);
    });
  };
  return pairs;
}

Result<Asset> open_rig(const RetargetJob& job, const Format* input_format,
                       const JobContext& context) {
  ReadOptions options{.unit = job.rig_unit, .allow_outside_files = job.read.allow_outside_files};
  Result<Asset> rig = open_asset(job.rig, options, context);
  if (!rig || job.rig_unit || !job.read.unit || rig->format != input_format) return rig;
  options.unit = job.read.unit;
  return open_asset(job.rig, options, context);
}

Result<Source> told(Asset asset, const NoteSink& note) {
  std::ranges::for_each(asset.notes, note);
  return source_of(std::move(asset));
}

Fields archive_only_fields(Compression& settings) {
  return archive_fields(settings).without("meshes").without("threads");
}

}  // namespace

Result<Asset> detail::open_input(const RetargetJob& job, const JobContext& context) {
  ReadOptions options = job.read;
  options.up_option = "source_up";
  return open_asset(job.input, options, context);
}

Result<void> detail::keep_named_clips(Scene& scene, std::span<const std::string> words) {
  std::vector<std::string> names;
  names.reserve(scene.clips.size());
  for (const SourceClip& clip : scene.clips) names.push_back(clip.name);
  if (names.empty()) return failure(ErrorCode::kBadInput, "the source has no clip to retarget");
  const std::vector<std::string> wanted = names_listed(words, names);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    return failure(ErrorCode::kInvalidArgument,
                   "no clip is named '" + name + "'" + detail::suggest(name, names));
  }
  std::erase_if(scene.clips, [&](const SourceClip& clip) {
    return !wanted.empty() && std::ranges::count(wanted, clip.name) == 0;
  });
  return {};
}

Result<std::optional<std::vector<JointPair>>> detail::given_map(const Retargeting& settings,
                                                                const Files& files) {
  if (!settings.map_file) return settings.options.map;
  return files.read(*settings.map_file).and_then([&](Bytes bytes) {
    return read_joint_map(bytes, *settings.map_file);
  });
}

Result<void> detail::refuse_archive_options(Compression given, const std::string& output) {
  Compression usual;
  const Value defaults = write_fields(archive_only_fields(usual), Spelling::kSnake);
  const Value values = write_fields(archive_only_fields(given), Spelling::kSnake);
  for (const Value& value : values.children) {
    if (value == defaults[value.key]) continue;
    return failure(ErrorCode::kInvalidArgument,
                   output + ": `" + value.key + "` is only for an output that ends in .tarsus");
  }
  return {};
}

Result<void> detail::save_archive(Scene scene, const RetargetJob& job, const JobContext& context,
                                  RetargetReport& report) {
  Compression settings = job.compression;
  settings.compress.meshes = job.save.meshes;
  settings.threads = job.retargeting.threads;
  Result<CompressedScene> compressed = compress_scene(std::move(scene), settings, context);
  if (!compressed) return failure(compressed.error());
  report.clips = std::move(compressed->report.clips);
  SavedFile& file = report.outputs.emplace_back(SavedFile{*job.output, compressed->archive.size()});
  for (const ClipReport& clip : report.clips) file.clips.push_back(clip.name);
  return context.files->write(file.path, compressed->archive);
}

Fields fields_of(JointPair& pair) {
  using namespace types;
  return {
      "JointPair",
      "A joint of the source, and the one of the rig that follows it",
      {
          field("role", text(), pair.role,
                "Such as hips or left_shin; a pair with an empty one copies the joint's rotation "
                "from its rest pose")
              .required(),
          field("source", text(), pair.source, "Empty for none").required(),
          field("target", text(), pair.target, "Empty for none").required(),
      }};
}

Fields fields_of(Retargeting& settings) {
  using namespace types;
  return {"RetargetOptions",
          "How to move clips onto another rig",
          {
              map_field(settings),
              field("clips", names(kClips), settings.clips, "The clips to take")
                  .also_named("clip")
                  .by_default("all"),
              field("source_up", choice<Axis>({"x", "y", "z"}), settings.options.source_up,
                    "The axis that is up in the source")
                  .by_default("told from how it stands"),
              field("plant_feet", boolean(), settings.options.plant_feet,
                    "Hold the feet where the source's rest on the floor")
                  .also_named("planting"),
              field("fit_arms", boolean(), settings.options.fit_arms,
                    "Keep hands on the floor and on each other, and arms out of the body")
                  .by_default("as `plant_feet`"),
              rate_field(settings.options.rate),
              threads_field(settings.threads),
          }};
}

Fields fields_of(RetargetJob& job) {
  using namespace types;
  return Fields{"RetargetJob",
                "Clips to move onto another rig",
                {
                    field("input", file(), job.input, "The file with the motion")
                        .as_argument("FILE")
                        .required(),
                    field("to", file("RIG"), job.rig, "The file with the character").required(),
                    field("output", file(), job.output,
                          "The .tarsus, .glb, .gltf, .vrm or .bvh file to write")
                        .by_default("only match the joints"),
                    field("rig_unit", types::length(), job.rig_unit, "The rig's unit")
                        .by_default("its own, or `unit` if both files are of one format"),
                }}
      .with(fields_of(job.read))
      .with(fields_of(job.retargeting))
      .with(fields_of(job.save))
      .with(archive_only_fields(job.compression));
}

Fields fields_of(RetargetReport& report) {
  using namespace types;
  return {"RetargetReport",
          "How clips were moved onto a rig",
          {
              field("map", records<JointPair>(), report.map, "Which joint follows which"),
              field("outputs", records<SavedFile>(), report.outputs, "The files"),
              field("clips", records<CompressedClip>(), report.clips,
                    "What compression did, if the output is an archive"),
              notes_field(report.notes),
          }};
}

Result<RetargetedScene> retarget_scene(Scene source, Scene rig, const Retargeting& settings,
                                       const JobContext& context) {
  auto map = detail::given_map(settings, *context.files);
  if (!map) return failure(map.error());
  if (const auto kept = detail::keep_named_clips(source, settings.clips);
      !kept && !settings.options.only_match) {
    return failure(kept.error());
  }
  RetargetOptions options = settings.options;
  options.map = std::move(*map);
  options.parallel_for = context.parallel_for(settings.threads);
  Result<Retargeted> moved = retarget(source, rig, options);
  if (!moved) return failure(moved.error());
  std::ranges::for_each(moved->notes, context.note);
  rig.clips = std::move(moved->clips);
  // It was for the clips that have just gone.
  rig.graph.clear();
  return RetargetedScene{std::move(rig), std::move(moved->map)};
}

Result<RetargetReport> run(const RetargetJob& job, const JobContext& context) {
  RetargetReport report;
  JobFiles own_files(*context.files);
  const JobContext noting = context.on(own_files).keeping(report.notes);
  const std::vector<std::string> inputs{job.input, job.rig, job.read.skeleton.value_or(""),
                                        job.retargeting.map_file.value_or("")};
  Result<const Format*> format = &kArchiveFormat;
  if (job.output) {
    if (!has_ending(*job.output, ".tarsus")) {
      format = detail::refuse_archive_options(job.compression, *job.output).and_then([&] {
        return output_format(*job.output, noting.formats, ".tarsus");
      });
    }
    const Result<void> free = format.and_then(
        [&](const Format*) { return check_output(*noting.files, *job.output, inputs); });
    if (!free) return failure(free.error());
  }
  auto map = detail::given_map(job.retargeting, *noting.files);
  if (!map) return failure(map.error());
  Result<Asset> input = detail::open_input(job, noting);
  if (!input) return failure(input.error());
  Result<Asset> rig_asset = open_rig(job, input->format, noting);
  if (!rig_asset) return failure(rig_asset.error());
  if (rig_asset->format->name == "robot") {
    return failure(ErrorCode::kInvalidArgument,
                   job.rig + " is a robot, whose hinges only a RobotRetargetJob keeps to");
  }
  SaveOptions save = saving_as_read(job.save, **format, *rig_asset->format, rig_asset->unit);
  save.bones = job.save.bones;
  Result<Source> source = told(std::move(*input), noting.note);
  if (!source) return failure(source.error());
  Result<Source> rig = told(std::move(*rig_asset), noting.note);
  if (!rig) return failure(rig.error());

  const std::string place = job.input + " onto " + job.rig;
  Retargeting settings = job.retargeting;
  settings.options.map = std::move(*map);
  settings.options.only_match = !job.output;
  settings.map_file.reset();
  JobContext placed = noting;
  placed.note = [&](const std::string& text) { noting.note(place + ": " + text); };
  auto moved = retarget_scene(std::move(source->scene), std::move(rig->scene), settings, placed);
  if (!moved) {
    const bool map_misfits =
        job.retargeting.map_file && moved.error().code() != ErrorCode::kInvalidArgument;
    return failure(moved.error().at(map_misfits ? *job.retargeting.map_file : place));
  }
  report.map = std::move(moved->map);
  if (!job.output) return report;
  const Result<void> saved =
      *format == &kArchiveFormat
          ? detail::save_archive(std::move(moved->scene), job, noting, report)
          : save_scene(std::move(moved->scene), *job.output, save, noting)
                .map([&](std::vector<SavedFile> files) { report.outputs = std::move(files); });
  return saved.map([&] { return std::move(report); });
}

}  // namespace tarsus
