#include "tarsus/pipeline/recipe.hpp"

#include <utility>

#include "config/toml.hpp"
#include "formats/paths.hpp"
#include "pipeline/convert/axis_names.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace recipe {
namespace {

using detail::TomlTable;

/// A text, as `parse` reads it.
template <class Value>
std::optional<Value> parsed(const TomlTable& table, std::string_view key,
                            Result<Value> (*parse)(std::string_view)) {
  const std::optional<std::string> text = table.text(key);
  if (!text) return std::nullopt;
  const Result<Value> value = parse(*text);
  if (!value) table.fail(key, value.error().message());
  return value ? std::optional(*value) : std::nullopt;
}

std::optional<double> above_zero(const TomlTable& table, std::string_view key,
                                 std::optional<double> value) {
  if (value.value_or(1) > 0) return value;
  table.fail(key, "'" + std::string(key) + "' must be more than 0");
  return std::nullopt;
}

std::optional<double> amount(const TomlTable& table, std::string_view key) {
  return above_zero(table, key, table.number(key));
}

/// A text with a unit, or a number of metres.
std::optional<double> metres(const TomlTable& table, std::string_view key) {
  return above_zero(table, key,
                    table.is_text(key) ? parsed(table, key, parse_length) : table.number(key));
}

/// A bare 0.1 would be 10 cm, where 0.1 mm was surely meant.
std::optional<double> bound(const TomlTable& table, std::string_view key) {
  const std::optional<double> value = metres(table, key);
  if (table.is_text(key) || value.value_or(0) < 0.01) return value;
  table.fail(key, "so large an error needs its unit, as in \"0.1mm\"");
  return std::nullopt;
}

Result<Effort> parse_effort(std::string_view text) {
  if (text == "fast" || text == "default") return text == "fast" ? Effort::kFast : Effort::kDefault;
  return failure(ErrorCode::kInvalidArgument, R"('effort' is "fast" or "default")");
}

/// What the table does not say is as in `changes`.
ClipChanges read_changes(const TomlTable& table, ClipChanges changes) {
  if (const auto from = table.number("from")) changes.from = from;
  if (const auto to = table.number("to")) changes.to = to;
  if (changes.from.value_or(0) < 0) table.fail("from", "'from' cannot be negative");
  if (changes.to && *changes.to < changes.from.value_or(0))
    table.fail("to", "'to' is before 'from'");
  if (const auto rate = amount(table, "resample")) changes.rate = rate;
  changes.loop = table.boolean("loop").value_or(changes.loop);
  changes.in_place = table.boolean("in_place").value_or(changes.in_place);
  return changes;
}

ClipChoice read_choice(const TomlTable& table, const ClipChanges& usual) {
  table.require("name");
  ClipChoice choice{.name = table.text("name").value_or(""), .changes = read_changes(table, usual)};
  choice.source = table.text("source").value_or(choice.name);
  for (const TomlTable& event : table.tables("events")) {
    event.require("time");
    event.require("name");
    choice.changes.events.push_back(
        {event.number("time").value_or(0), event.text("name").value_or("")});
  }
  return choice;
}

Edits read_edits(const TomlTable& root) {
  Edits edits{.up = parsed(root, "up", parse_axis).value_or(Axis::kY),
              .result_up = parsed(root, "out_up", parse_axis).value_or(Axis::kY),
              .flip = parsed(root, "flip", parse_axis),
              .scale = amount(root, "scale").value_or(1),
              .other_clips = read_changes(root, {})};
  if (const std::optional<TomlTable> names = root.table("rename")) {
    for (const std::string& name : names->keys())
      edits.rename[name] = names->text(name).value_or(name);
  }
  for (const TomlTable& table : root.tables("clip"))
    edits.clips.push_back(read_choice(table, *edits.other_clips));
  if (!root.boolean("other_clips").value_or(true)) edits.other_clips.reset();
  return edits;
}

/// The fields that both kinds of job have.
template <class Job>
Job read_job(const TomlTable& root, const std::string& folder) {
  const auto placed = [&](const std::string& name) {
    return detail::to_utf8(detail::to_path(folder) / detail::to_path(name));
  };
  Job job;
  for (const std::string& name : root.texts("inputs")) job.inputs.push_back(placed(name));
  if (root.require("inputs") && job.inputs.empty()) root.fail("inputs", "'inputs' names no file");
  job.output = placed(root.text("output").value_or(""));
  if (const auto rig = root.text("rig")) job.gather.rig = placed(*rig);
  if (const auto skeleton = root.text("skeleton")) job.gather.read.skeleton = placed(*skeleton);
  job.gather.read.unit = metres(root, "unit");
  job.gather.trim_start = root.boolean("trim_start").value_or(false);
  job.edits = read_edits(root);
  job.locomotion.feet = root.texts("feet");
  job.locomotion.root = root.text("root");
  job.locomotion.climbs = root.boolean("root_climbs").value_or(false);
  return job;
}

void read_clip_compression(const TomlTable& table, CompressJob& job) {
  const std::string name = table.is_text("name") ? *table.text("name") : "";
  if (const auto error = bound(table, "error")) job.compress.clip_errors[name] = *error;
  const AdditiveOptions additive{{name},
                                 table.text("base"),
                                 table.number("base_time").value_or(0),
                                 table.boolean("base_rest").value_or(false)};
  if (table.boolean("additive").value_or(false)) {
    job.more_additive.push_back(additive);
  } else if (additive.base_clip || additive.base_time != 0 || additive.base_is_rest) {
    table.fail("additive", "the clip has a base, but not 'additive = true'");
  }
}

CompressJob read_compress_job(const TomlTable& root, const std::string& folder) {
  auto job = read_job<CompressJob>(root, folder);
  CompressOptions& options = job.compress;
  options.error = bound(root, "error");
  options.shell = metres(root, "shell");
  options.rate = amount(root, "rate");
  options.track_error = amount(root, "track_error");
  options.effort = parsed(root, "effort", parse_effort).value_or(options.effort);
  options.meshes = root.boolean("meshes").value_or(true);
  job.find_locomotion = root.boolean("locomotion").value_or(true);
  if (const std::optional<TomlTable> joints = root.table("joint_error")) {
    for (const std::string& name : joints->keys())
      options.joint_errors[name] = bound(*joints, name).value_or(options.default_error);
  }
  for (const TomlTable& table : root.tables("clip")) read_clip_compression(table, job);
  return job;
}

ConvertJob read_convert_job(const TomlTable& root, const std::string& folder) {
  auto job = read_job<ConvertJob>(root, folder);
  job.out_unit = metres(root, "out_unit");
  job.order = parsed(root, "order", parse_rotation_order).value_or(job.order);
  job.meshes = root.boolean("meshes").value_or(true);
  job.zero_is_rest = root.boolean("zero_is_rest").value_or(false);
  job.show_bones = root.boolean("bones").value_or(false);
  return job;
}

}  // namespace
}  // namespace recipe

Result<Recipe> read_recipe(Bytes toml, const std::string& path) {
  const Result<detail::TomlFile> file = detail::TomlFile::parse(toml, path);
  if (!file) return failure(file.error());
  const detail::TomlTable root = file->root();
  const std::string folder = detail::folder_of(path);
  const bool converts =
      root.require("output") && root.is_text("output") && can_save_scene(*root.text("output"));
  Recipe job = converts ? Recipe(recipe::read_convert_job(root, folder))
                        : Recipe(recipe::read_compress_job(root, folder));
  return file->finish().map([&] { return std::move(job); });
}

}  // namespace tarsus
