#include "pipeline/pose.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <span>

#include "commands.hpp"
#include "json.hpp"
#include "pipeline/vertices.hpp"
#include "source_options.hpp"
#include "tarsus/core/transform.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kPoseExamples = R"(Examples:
  tarsus pose fox.glb --clip Walk --time 0,0.25,0.5
  tarsus pose fox.tarsus --clip Walk --all-frames --json)";

struct PoseRequest {
  std::string file;
  ReadOptions read;
  std::optional<double> rate;
  std::optional<std::string> clip;
  std::vector<double> times;
  bool all_frames = false;
  bool vertices = false;
  bool json = false;
};

void describe_pose(Command& command, PoseRequest& request) {
  command.option("FILE", "", request.file, values::file_name, "A .gltf, .glb, .bvh or .tarsus file")
      .required = true;
  command.option("--clip", "NAME", request.clip, values::verbatim, "The clip (default: the first)");
  command.list("--time", "T,T,...", request.times, values::seconds,
               "Seconds; a time outside the clip gives its nearer end");
  command.flag("--all-frames", request.all_frames, "Every frame of the clip");
  command.flag("--vertices", request.vertices, "Each mesh's vertices too, morphed and skinned");
  add_source_options(command, request.read, request.rate);
}

/// Appends the fewest digits that read back as the same number. JSON has no infinity.
void append_number(double number, std::string& text) {
  std::array<char, 32> digits{};
  if (std::isfinite(number)) {
    text.append(digits.data(), std::to_chars(digits.data(), &digits.back(), number).ptr);
  } else {
    text += "null";
  }
}

void append_array(std::span<const double> numbers, std::string& text) {
  text += '[';
  for (const double& number : numbers) {
    if (&number != numbers.data()) text += ',';
    append_number(number, text);
  }
  text += ']';
}

void append_vertices(std::span<const Vec3> vertices, std::string& text) {
  std::vector<double> numbers;
  for (const Vec3 vertex : vertices) numbers.insert(numbers.end(), {vertex.x, vertex.y, vertex.z});
  append_array(numbers, text);
}

/// Prints pose by pose, since all the frames of a long clip may not fit in memory as text.
void print_json(const Poser& poser, std::span<const Mesh> meshes, std::span<const double> times) {
  fmt::print(R"({{"clip":{},"joints":{},"tracks":{},"poses":[)", to_json(poser.clip),
             to_json(poser.joints), to_json(poser.tracks));
  std::vector<Mat4d> matrices(poser.joints.size());
  std::vector<double> values(poser.tracks.size());
  std::string text;
  for (std::size_t i = 0; i < times.size(); ++i) {
    poser.evaluate(times[i], matrices, values);
    text = i == 0 ? R"({"time":)" : R"(,{"time":)";
    append_number(times[i], text);
    text += R"(,"matrices":[)";
    for (std::size_t joint = 0; joint < matrices.size(); ++joint) {
      if (joint > 0) text += ',';
      append_array(matrices[joint].m, text);
    }
    text += R"(],"tracks":)";
    append_array(values, text);
    for (const Mesh& mesh : meshes) {
      text += &mesh == meshes.data() ? R"(,"vertices":[)" : ",";
      append_vertices(posed_vertices(mesh, matrices, poser.tracks, values), text);
    }
    if (!meshes.empty()) text += ']';
    fmt::print("{}}}", text);
  }
  fmt::print("]}}\n");
}

std::string fixed(double number) {
  return fmt::format("{:.6f}", std::abs(number) < 5e-7 ? 0 : number);
}

void print_text(const Poser& poser, std::span<const Mesh> meshes, std::span<const double> times) {
  std::vector<Mat4d> matrices(poser.joints.size());
  std::vector<double> values(poser.tracks.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    poser.evaluate(times[i], matrices, values);
    fmt::print("{}{} at {:g} s, in model space\n", i == 0 ? "" : "\n",
               poser.clip.empty() ? "The rest pose" : printable(poser.clip), times[i]);

    std::vector<Row> rows = {{"joint", "x, m", "y, m", "z, m", "qx", "qy", "qz", "qw"}};
    for (std::size_t joint = 0; joint < matrices.size(); ++joint) {
      const auto [t, r, scale] = decompose(matrices[joint]);
      rows.push_back({poser.joints[joint], fixed(t.x), fixed(t.y), fixed(t.z), fixed(r.x),
                      fixed(r.y), fixed(r.z), fixed(r.w)});
    }
    print_table(rows);

    rows = {{"track", "value"}};
    for (std::size_t track = 0; track < values.size(); ++track) {
      rows.push_back({poser.tracks[track], fixed(values[track])});
    }
    if (!values.empty()) print_table(rows);

    for (const Mesh& mesh : meshes) {
      rows = {{std::string(mesh.name), "x, m", "y, m", "z, m"}};
      for (const auto [x, y, z] : posed_vertices(mesh, matrices, poser.tracks, values)) {
        rows.push_back({std::to_string(rows.size() - 1), fixed(x), fixed(y), fixed(z)});
      }
      print_table(rows);
    }
  }
}

Result<void> run_pose(const PoseRequest& request) {
  if (request.all_frames != request.times.empty()) {
    return failure(ErrorCode::kInvalidArgument,
                   "give either --time or --all-frames (see 'tarsus pose --help')");
  }
  const Result<Asset> asset = open_asset(request.file, request.read);
  if (!asset) return failure(asset.error());
  for (const std::string& note : asset->notes) print_note(note);
  const Result<Poser> poser = make_poser(*asset, request.clip, request.rate);
  if (!poser) return failure(poser.error());

  std::optional<Archive> stored;
  if (request.vertices) {
    Result<Archive> meshes = meshes_of(*asset);
    if (!meshes) return failure(meshes.error());
    if (meshes->meshes().empty())
      return failure(ErrorCode::kBadInput, asset->path + ": the file has no mesh");
    stored = std::move(*meshes);
  }

  const std::span<const double> times = request.all_frames ? poser->frame_times : request.times;
  (request.json ? print_json : print_text)(
      *poser, stored ? stored->meshes() : std::span<const Mesh>(), times);
  return {};
}

}  // namespace

void add_pose_command(Command& program) {
  program.add("pose", "Print a clip's pose in model space", kPoseExamples, describe_pose, run_pose);
}

}  // namespace tarsus::cli
