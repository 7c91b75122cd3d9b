#include "tarsus/pipeline/convert.hpp"

#include <fmt/core.h>

#include <utility>

#include "cli/commands.hpp"
#include "cli/edit_options.hpp"
#include "cli/jobs.hpp"
#include "cli/json.hpp"
#include "cli/source_options.hpp"
#include "cli/terminal.hpp"
#include "cli/threads.hpp"
#include "pipeline/convert/axis_names.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/pipeline/recipe.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kConvertExamples = R"(Examples:
  tarsus convert hero.fbx takes/ -o hero.glb
  tarsus convert fox.glb --clip Walk --order zyx --out-unit cm -o walk.bvh
  tarsus convert fox.glb -o 'fox_{clip}.bvh'
  tarsus convert take.bvh --from 1.5 --to 2.6 --loop --in-place --resample 30 -o cycle.glb)";

constexpr const char* kBuildExamples = R"(Examples:
  tarsus build hero.toml

The least that a recipe holds; docs/converting.md has the rest:
  inputs = ["hero.fbx", "takes"]
  output = "hero.tarsus")";

struct ConvertRequest : RunOptions {
  ConvertJob job;
  EditRequest edits;
};

void describe_convert(Command& command, ConvertRequest& request) {
  ConvertJob& job = request.job;
  add_gather_options(command, job.inputs, job.gather);
  command
      .option("-o,--output", "FILE", job.output, values::file_name,
              "The .glb, .gltf or .bvh file; with {clip} in it, one for each clip")
      .required = true;
  add_read_options(command, job.gather.read);
  command.option("--out-unit", "LENGTH", job.out_unit, values::length,
                 "The output's unit (default: glTF m; BVH a BVH input's own, else cm)");
  command.option("--order", "ZXY", job.order, parse_rotation_order,
                 "The order of a BVH's rotation channels (default: zxy)");
  command.flag("--zero-is-rest", job.zero_is_rest,
               "Turn the axes of a BVH's joints so that zero angles give the rest pose");
  command.flag("--no-meshes", job.meshes, "Leave out the meshes, materials and textures", false);
  command.flag("--bones", job.show_bones, "Give a rig without meshes a rod for each bone");
  add_edit_options(command, request.edits);
  command.option("--rate", "HZ", request.edits.changes.rate, values::hertz,
                 "The same as --resample");
  add_travel_options(command, job.locomotion);
}

Result<void> run_convert(const ConvertRequest& request) {
  ConvertJob job = request.job;
  job.edits = request.edits.combined();
  return run_job(std::move(job), request);
}

struct BuildRequest : RunOptions {
  std::string recipe;
  bool keep_going = false;
  bool allow_outside_files = false;
};

void describe_build(Command& command, BuildRequest& request) {
  command.option("RECIPE", "", request.recipe, values::file_name, "A TOML file").required = true;
  command.flag("--keep-going", request.keep_going,
               "Write the output without the inputs that are bad, and name those");
  add_outside_option(command, request.allow_outside_files);
  command.option("--threads", "N", request.threads, values::count,
                 "The most threads to use (default: one a core)");
}

Result<void> run_build(const BuildRequest& request) {
  const Result<std::vector<std::byte>> toml = read_file(request.recipe);
  if (!toml) return failure(toml.error());
  Result<Recipe> recipe = read_recipe(*toml, request.recipe);
  if (!recipe) return failure(recipe.error());
  const auto run = [&](auto& job) {
    job.gather.keep_going = request.keep_going;
    job.gather.read.allow_outside_files = request.allow_outside_files;
    return run_job(std::move(job), request);
  };
  // What would be bad usage on a command line is here a fault in the file.
  return std::visit(run, *recipe).map_error([&](const Error& error) {
    if (error.code() != ErrorCode::kInvalidArgument) return error;
    return Error(ErrorCode::kBadInput, error.message()).at(request.recipe);
  });
}

}  // namespace

Result<void> run_job(ConvertJob job, const RunOptions& options) {
  job.parallel_for = use_threads(options.threads);
  std::vector<std::string> notes;
  const Result<ConvertReport> report =
      convert_files(job, [&](const std::string& note) { print_note(notes.emplace_back(note)); });
  if (!report) return failure(report.error());
  if (options.json) {
    fmt::print("{}\n", to_json(*report, notes));
  } else {
    for (const SavedFile& file : report->outputs) {
      fmt::print("{}: {}, {}, {}\n", printable(file.path), counted(file.bytes, "byte"),
                 counted(report->joints, "joint"), counted(file.clips.size(), "clip"));
    }
  }
  return verdict_on(report->skipped);
}

void add_convert_command(Command& program) {
  program.add("convert", "Edit clips, and write them as glTF or BVH", kConvertExamples,
              describe_convert, run_convert);
  program.add("build", "Compress or convert as a recipe says", kBuildExamples, describe_build,
              run_build);
}

}  // namespace tarsus::cli
