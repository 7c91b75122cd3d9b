// The commands that write clips: compress, convert, pack, retarget, and build for any recipe.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <sstream>
#include <variant>

#include "commands.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/pipeline/recipe.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kCompressExamples = R"(Examples:
  tarsus compress fox.glb -o fox.tarsus
  tarsus compress takes/ --unit cm --error 1mm -o takes.tarsus
  tarsus compress walk.glb run.glb --rig hero.glb --trim-start -o hero.tarsus)";

constexpr const char* kConvertExamples = R"(Examples:
  tarsus convert hero.fbx takes/ -o hero.glb
  tarsus convert fox.glb --clip Walk --order zyx --out-unit cm -o walk.bvh
  tarsus convert fox.glb -o 'fox_{clip}.bvh'
  tarsus convert take.bvh --from 1.5 --to 2.6 --loop --in-place --resample 30 -o cycle.glb)";

constexpr const char* kPackExamples = R"(Examples:
  tarsus pack hero.glb -o small.glb
  tarsus pack hero.fbx takes/ --graph hero.toml --error 0.5mm -o hero.glb)";

constexpr const char* kBuildExamples = R"(Examples:
  tarsus build hero.toml

The least that a recipe holds; docs/converting.md has the rest:
  inputs = ["hero.fbx", "takes"]
  output = "hero.tarsus")";

constexpr const char* kRetargetExamples = R"(Examples:
  tarsus retarget dance.bvh --to hero.glb -o hero-dance.glb
  tarsus retarget dance.bvh --to hero.glb > map.toml
  tarsus retarget dance.bvh --to hero.glb --map map.toml -o hero.tarsus
  tarsus retarget dance.bvh --to g1.urdf -o dance.csv)";

/// Fails if any input was passed over, with a line for each: the job's output is then incomplete.
Result<void> check_complete(std::span<const Error> skipped) {
  if (skipped.empty()) return {};
  std::string text;
  for (const Error& error : skipped) text += error.message() + "\n";
  return failure(ErrorCode::kBadInput,
                 text + "the output lacks " + std::to_string(skipped.size()) + " of the inputs");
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
std::string terms_of_bound(const CompressOptions& options, std::span<const CompressedClip> clips) {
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
             counted(report.bytes, "byte"), counted(report.joints, "joint"),
             counted(report.clips.size(), "clip"), format_length(report.error_bound),
             terms_of_bound(job.compression.compress, report.clips));
}

Result<void> run_one(const CompressJob& job, const Console& console) {
  return run_and_print(job, console,
                       [&](const CompressReport& report) { print_report(job, report); })
      .and_then([](const CompressReport& report) { return check_complete(report.skipped); });
}

void print_converted(const ConvertReport& report) {
  for (const SavedFile& file : report.outputs) {
    fmt::print("{}: {}, {}, {}\n", printable(file.path), counted(file.bytes, "byte"),
               counted(report.joints, "joint"), counted(file.clips.size(), "clip"));
  }
}

Result<void> run_one(const ConvertJob& job, const Console& console) {
  return run_and_print(job, console, print_converted).and_then([](const ConvertReport& report) {
    return check_complete(report.skipped);
  });
}

void print_packed(const PackReport& report) {
  fmt::print("{}: {}, {}, {}{}, verified within {}, of which the meshes take up to {}\n",
             printable(report.output), counted(report.bytes, "byte"),
             counted(report.joints, "joint"), counted(report.clips.size(), "clip"),
             report.has_graph ? ", a graph" : "", format_length(report.error_bound),
             format_length(report.mesh_error));
}

Result<void> run_one(const PackJob& job, const Console& console) {
  return run_and_print(job, console, print_packed).and_then([](const PackReport& report) {
    return check_complete(report.skipped);
  });
}

void print_robot_clip(const RobotClip& clip) {
  const auto line = [](const char* title, const Worst& worst, double unit, const char* symbol) {
    fmt::print("#   {:<28}{:>8.2f} {}", title, worst.value / unit, symbol);
    if (worst.value / unit >= 0.005)
      fmt::print("{:{}}{} at {:.2f} s", "", 5 - std::strlen(symbol), printable(worst.part),
                 worst.time);
    fmt::print("\n");
  };
  fmt::print("\n# {}: {} at {:g} Hz, verified\n", printable(clip.name),
             counted(clip.frames, "frame"), clip.rate);
  line("past a limit", clip.measures.past_limit, kDegree, "deg");
  line("of a top speed, used", clip.measures.speed, 0.01, "%");
  line("of a top speed, asked for", clip.speed_asked, 0.01, "%");
  line("under the floor", clip.measures.sinking, 1e-3, "mm");
  line("planted sole above the floor", clip.measures.floating, 1e-3, "mm");
  line("planted sole sliding", clip.measures.sliding, 1e-3, "mm");
  line("hand or knee above the floor", clip.support_floating, 1e-3, "mm");
  line("hand or knee sliding", clip.support_sliding, 1e-3, "mm");
  line("links overlapping", clip.measures.overlap, 1e-3, "mm");
  line("of a flip, largest step", clip.flip, 0.01, "%");
  line("of a flip, the root's step", clip.root_flip, 0.01, "%");
  line("limb direction off, worst", clip.departure, kDegree, "deg");
  fmt::print("#   {:<28}{:>8.2f} deg\n", "limb direction off, mean", clip.mean_departure / kDegree);
  line("trunk direction off, worst", clip.trunk_departure, kDegree, "deg");
}

/// All of it is TOML, so that it can be saved and given back.
void print_retarget_text(const RobotRetargetReport& report) {
  std::istringstream map(write_joint_map(report.map));
  for (std::string line; std::getline(map, line);) fmt::print("{}\n", printable(line));
  std::ranges::for_each(report.robot_clips, print_robot_clip);
  for (const SavedFile& file : report.outputs) {
    fmt::print("\n# Wrote {}: {}, {}\n", printable(file.path), counted(file.bytes, "byte"),
               counted(file.clips.size(), "clip"));
  }
}

Result<void> run_one(const RobotRetargetJob& job, const Console& console) {
  return run_and_print(job, console, print_retarget_text).map([](const RetargetReport&) {});
}

template <class Job>
Result<void> run_one(const Job& job, const Console& console) {
  return run_job(job, console);
}

struct BuildRequest {
  std::string recipe;
  /// These take the place of the recipe's own.
  Value options = Value::table();
};

Fields fields_of(BuildRequest& request) {
  Fields fields{.list = {field("recipe", types::file(), request.recipe, "A TOML file")
                             .as_argument("RECIPE")
                             .required()}};
  for (Field& option : default_fields<CompressJob>().list) {
    if (option.name != "keep_going" && option.name != "allow_outside_files" &&
        option.name != "threads")
      continue;
    option.set = [&request](const Value& value, Reading& /*reading*/) -> Result<void> {
      request.options.children.push_back(value);
      return {};
    };
    fields.list.push_back(option);
  }
  return fields;
}

Result<void> run_build(const BuildRequest& request, const Console& console) {
  JobFiles files(*console.context.files);
  Result<Recipe> recipe = files.read(request.recipe).and_then([&](Bytes toml) {
    return read_recipe(toml, request.recipe);
  });
  if (!recipe) return failure(recipe.error());
  const auto run_with_options = [&](auto& job) -> Result<void> {
    Fields fields = fields_of(job);
    for (Field& field : fields.list) field.is_required = false;
    if (auto read = read_fields(request.options, fields, Spelling::kFlag); !read) return read;
    return run_one(job, {console.context.on(files), console.json})
        .map_error([&](const Error& error) {
          // What would be bad usage on a command line is here a fault in the file.
          Error spelt = respell(error, Spelling::kSnake);
          if (error.code() != ErrorCode::kInvalidArgument) return spelt;
          return Error(ErrorCode::kBadInput, spelt.message()).at(request.recipe);
        });
  };
  return std::visit(run_with_options, *recipe);
}

}  // namespace

Command compress_command() {
  return command<CompressJob>("compress", "Compress clips into one archive", kCompressExamples,
                              run_one);
}

Command convert_command() {
  return command<ConvertJob>("convert", "Edit clips, and write them as glTF or BVH",
                             kConvertExamples, run_one);
}

Command pack_command() {
  return command<PackJob>("pack", "Pack a model and its clips into one small GLB for the web",
                          kPackExamples, run_one);
}

Command retarget_command() {
  return command<RobotRetargetJob>("retarget", "Move clips onto another rig, or onto a robot",
                                   kRetargetExamples, run_one);
}

Command build_command() {
  return command("build", "Run the job that a recipe describes", kBuildExamples, run_build);
}

}  // namespace tarsus::cli
