#include "tarsus/pipeline/retarget.hpp"

#include <fmt/core.h>

#include <sstream>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/source_options.hpp"
#include "cli/terminal.hpp"
#include "cli/threads.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRetargetExamples = R"(Examples:
  tarsus retarget dance.bvh --to hero.glb -o hero-dance.glb
  tarsus retarget dance.bvh --to hero.glb > map.toml
  tarsus retarget dance.bvh --to hero.glb --map map.toml -o hero.tarsus)";

struct RetargetRequest {
  RetargetJob job;
  bool json = false;
};

void describe_retarget(Command& command, RetargetRequest& request) {
  RetargetJob& job = request.job;
  command.option("FILE", "", job.input, values::file_name, "The file with the motion").required =
      true;
  command.option("--to", "RIG", job.rig, values::file_name, "The file with the character")
      .required = true;
  command.option("-o,--output", "FILE", job.output, values::file_name,
                 "The .tarsus, .glb, .gltf or .bvh file to write (default: only print the map)");
  command.option("--map", "FILE", job.map_file, values::file_name,
                 "The joints' map, as this command prints it (default: matched by name or shape)");
  command.list("--clip", "NAME,...", job.clips, values::verbatim,
               "The clips to take (default: all)");
  command.flag("--no-planting", job.retarget.plant_feet, "Let the feet slide", false);
  add_source_options(command, job.read, job.retarget.rate);
  command.option("--rig-unit", "LENGTH", job.rig_unit, values::length,
                 "The rig's unit (default: its own, or --unit if both files are of one format)");
  command.option("--out-unit", "LENGTH", job.out_unit, values::length,
                 "The unit of a BVH that is written (default: a BVH rig's, or else cm)");
  command.option("--error", "LENGTH", job.compress.error, values::length,
                 "How far a point of a .tarsus file may be off (default: 0.1mm)");
}

void print_retarget_json(const RetargetReport& report, std::span<const std::string> notes) {
  std::string map;
  for (const JointPair& pair : report.map) {
    map += fmt::format(R"({}{{"role":{},"source":{},"target":{}}})", map.empty() ? "" : ",",
                       to_json(pair.role), to_json(pair.source), to_json(pair.target));
  }
  std::string outputs;
  for (const SavedFile& file : report.outputs) {
    outputs += fmt::format(R"({}{{"path":{},"bytes":{},"clips":{}}})", outputs.empty() ? "" : ",",
                           to_json(file.path), file.bytes, to_json(file.clips));
  }
  fmt::print("{{\"map\":[{}],\"outputs\":[{}],\"notes\":{}}}\n", map, outputs, to_json(notes));
}

/// All of it is TOML, so that it can be saved and given back.
void print_retarget_text(const RetargetReport& report) {
  std::istringstream map(write_joint_map(report.map));
  for (std::string line; std::getline(map, line);) fmt::print("{}\n", printable(line));
  for (const SavedFile& file : report.outputs) {
    fmt::print("\n# Wrote {}: {}, {}\n", printable(file.path), counted(file.bytes, "byte"),
               counted(file.clips.size(), "clip"));
  }
}

Result<void> run_retarget(const RetargetRequest& request) {
  RetargetJob job = request.job;
  job.retarget.parallel_for = job.compress.parallel_for = use_threads({});
  std::vector<std::string> notes;
  const auto keep_note = [&](const std::string& note) { print_note(notes.emplace_back(note)); };
  return retarget_file(job, keep_note).map([&](const RetargetReport& report) {
    request.json ? print_retarget_json(report, notes) : print_retarget_text(report);
  });
}

}  // namespace

void add_retarget_command(Command& program) {
  program.add("retarget", "Move clips onto another rig", kRetargetExamples, describe_retarget,
              run_retarget);
}

}  // namespace tarsus::cli
