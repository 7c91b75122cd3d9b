#include "pipeline/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "commands.hpp"
#include "json.hpp"
#include "source_options.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kInspectExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus inspect walk.bvh --unit cm --json)";

struct InspectRequest {
  std::string file;
  ReadOptions read;
  std::optional<double> rate;
  bool json = false;
};

void describe_inspect(Command& command, InspectRequest& request) {
  command
      .option("FILE", "", request.file, values::file_name,
              "glTF, BVH, FBX, COLLADA, ozz, a robot or .tarsus")
      .required = true;
  add_source_options(command, request.read, request.rate);
}

constexpr std::size_t kDeepestIndent = 40;

void print_tree(std::span<const JointSummary> joints) {
  // Entry 0 lists the roots. Children are listed last first, as the stack below reverses them.
  std::vector<std::vector<std::size_t>> children(joints.size() + 1);
  for (std::size_t i = joints.size(); i-- > 0;) children[joints[i].parent + 1].push_back(i);

  std::vector<std::pair<std::size_t, std::size_t>> stack;
  for (const std::size_t root : children[0]) stack.emplace_back(root, 0);
  while (!stack.empty()) {
    const auto [joint, depth] = stack.back();
    stack.pop_back();
    fmt::print("{:>5}  {}{}\n", joint, std::string(std::min(depth, kDeepestIndent), ' '),
               printable(joints[joint].name));
    for (const std::size_t child : children[joint + 1]) stack.emplace_back(child, depth + 1);
  }
}

void print_meshes(std::span<const MeshSummary> meshes) {
  std::vector<Row> rows = {{"mesh", "vertices", "triangles", "weights", "morph targets"}};
  for (const MeshSummary& mesh : meshes) {
    rows.push_back({mesh.name, grouped(mesh.vertices), grouped(mesh.triangles),
                    mesh.weights == 0 ? "rigid" : grouped(mesh.weights),
                    grouped(mesh.targets.size())});
  }
  print_table(rows);
}

void print_clips(std::span<const ClipSummary> clips, bool compressed) {
  std::vector<Row> rows = {
      {"clip", "seconds", "frames", "tracks", compressed ? "bytes" : "lead-in"}};
  if (compressed) rows[0].insert(rows[0].end(), {"events", "contacts", "m/s"});
  for (const ClipSummary& clip : clips) {
    rows.push_back({clip.name + (clip.is_additive ? " (additive)" : ""),
                    fmt::format("{:.3f}", clip.duration), grouped(clip.frames),
                    grouped(clip.tracks.size()),
                    clip.bytes ? grouped(*clip.bytes) : fmt::format("{:.3f}", clip.lead_in)});
    if (!compressed) continue;
    const double speed = clip.duration > 0 ? length(clip.travel.position) / clip.duration : 0;
    rows.back().insert(
        rows.back().end(),
        {grouped(clip.events.size()), grouped(clip.contacts.size()), fmt::format("{:.2f}", speed)});
  }
  print_table(rows);
}

Result<void> run_inspect(const InspectRequest& request) {
  const Result<Asset> asset = open_asset(request.file, request.read);
  if (!asset) return failure(asset.error());
  for (const std::string& note : asset->notes) print_note(note);
  const Result<Summary> summary = inspect(*asset, request.rate);
  if (!summary) return failure(summary.error());

  if (request.json) {
    fmt::print("{}\n", to_json(*asset, *summary));
    return {};
  }
  fmt::print("{}: {}, {}, {}\n", printable(asset->path), counted(summary->joints.size(), "joint"),
             counted(summary->skins.size(), "skin"), counted(summary->clips.size(), "clip"));
  if (!summary->joints.empty()) {
    fmt::print("\njoint  name\n");
    print_tree(summary->joints);
  }
  if (!summary->meshes.empty()) {
    fmt::print("\n");
    print_meshes(summary->meshes);
  }
  if (!summary->clips.empty()) {
    fmt::print("\n");
    print_clips(summary->clips, asset->format == Format::kArchive);
  }
  return {};
}

}  // namespace

void add_inspect_command(Command& program) {
  program.add("inspect", "List a file's joints, meshes and clips", kInspectExamples,
              describe_inspect, run_inspect);
}

}  // namespace tarsus::cli
