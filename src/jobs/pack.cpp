#include "tarsus/jobs/pack.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "tarsus/anim/format.hpp"
#include "tarsus/config/graph.hpp"
#include "tarsus/core/box.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/jobs/play.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/text/decode.hpp"
#include "tarsus/text/json.hpp"
#include "tarsus/text/toml.hpp"

namespace tarsus {
namespace {

constexpr double kPersonsError = 1e-3;
/// The ball around a joint that holds no vertex is 3 cm for a person, and grows as the error does.
constexpr double kShellsInError = 30;
/// That around an empty node, on which a page may hang a sword, is 1 m.
constexpr double kEmptyShellsInError = 1000;
/// The fraction of the error that is kept for writing the source's own numbers as floats.
constexpr double kReserve = 1e-3;

/// The longest side of the box around what the joints move, in the rest pose; or else around the
/// joints; or else around all meshes.
double model_size(const Scene& scene) {
  const std::vector<Mat4d> rest = rest_matrices(scene);
  Box moving;
  Box joints;
  Box still;
  const auto add = [](Box& box, Vec3d point) {
    box = merged(box, {cast<float>(point), cast<float>(point)});
  };
  for (const Mat4d& joint : rest) add(joints, joint.column(3));
  for (const SourceMesh& mesh : scene.meshes) {
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
      const std::size_t entry = mesh.skin < 0 ? 0 : mesh.joints[vertex * mesh.influences];
      const int joint = mesh.skin < 0 ? mesh.joint : scene.skins[mesh.skin].joints[entry];
      const Vec3d local = transform_point(
          mesh.skin < 0 ? mesh.joint_from_mesh : scene.skins[mesh.skin].inverse_binds[entry],
          cast<double>(mesh.positions[vertex]));
      add(joint < 0 ? still : moving, joint < 0 ? local : transform_point(rest[joint], local));
    }
  }
  for (const Box& box : {moving, joints, still}) {
    const Vec3 sides = box.high - box.low;
    const double size = box.empty() ? 0 : std::max({sides.x, sides.y, sides.z});
    if (size > 1e-9 && size < 1e9) return size;
  }
  return 1;
}

/// Whether the curve differs from key to key by more than an exporter's noise.
bool varies(const std::optional<Curve>& curve) {
  const std::size_t width = curve ? detail::width_of(*curve) : 0;
  for (std::size_t key = 1; curve && key < curve->times->size(); ++key) {
    if (!std::ranges::equal(detail::key_value(*curve, 0, width),
                            detail::key_value(*curve, key, width),
                            [](double a, double b) { return std::abs(a - b) < 1e-4; }))
      return true;
  }
  return false;
}

/// Gives a reach to the empty nodes: leaves that have no mesh and are in no skin. One that has no
/// motion of its own is held by the joint above it.
void add_reach_of_empties(double reach, Scene& model) {
  const std::vector<Mat4d> rest = rest_matrices(model);
  for (const Socket& socket : model.sockets) {
    if (socket.joint < 0) continue;
    const double offset = length(rest[socket.joint].linear() * socket.joint_from_socket.column(3));
    double& own = model.joints[socket.joint].reach;
    own = std::max(own, offset + reach);
  }
  // Without a mesh, the leaves are a skeleton's fingers and toes.
  std::vector<bool> is_empty(model.joints.size(), !model.meshes.empty());
  const auto rule_out = [&](int joint) {
    if (joint >= 0) is_empty[joint] = false;
  };
  for (const SourceJoint& joint : model.joints) rule_out(joint.parent);
  for (const SourceSkin& skin : model.skins) std::ranges::for_each(skin.joints, rule_out);
  for (const SourceMesh& mesh : model.meshes) rule_out(mesh.joint);
  for (std::size_t joint = 0; joint < is_empty.size(); ++joint) {
    const auto moves = [&](const SourceClip& clip) {
      const auto& [translation, rotation, scale] = clip.joints[joint];
      return varies(translation) || varies(rotation) || varies(scale);
    };
    if (is_empty[joint] && std::ranges::any_of(model.clips, moves))
      model.joints[joint].reach = std::max(model.joints[joint].reach, reach);
  }
}

/// Adds up the sizes of the files that are read.
class CountedFiles final : public ForwardedFiles {
 public:
  using ForwardedFiles::ForwardedFiles;

  [[nodiscard]] Result<std::vector<std::byte>> read(const std::string& name) const override {
    Result<std::vector<std::byte>> bytes = ForwardedFiles::read(name);
    if (bytes) total_ += bytes->size();
    return bytes;
  }

  [[nodiscard]] std::size_t total() const { return total_; }

 private:
  mutable std::atomic<std::size_t> total_ = 0;
};

/// JavaScript has one kind of number, and the stored text is the same from every face.
void drop_zero_fractions(Value& value) {
  if (value.kind == Value::Kind::kFloat && std::abs(value.number) < 1e15 &&
      value.number == std::round(value.number)) {
    value.kind = Value::Kind::kInteger;
    value.integer = static_cast<std::int64_t>(value.number);
  }
  for (Value& child : value.children) drop_zero_fractions(child);
}

Result<Value> read_description_file(const std::string& path, const Files& files) {
  const Result<std::vector<std::byte>> bytes = files.read(path);
  if (!bytes) return failure(bytes.error());
  std::string storage;
  const std::string_view text = decode_text(*bytes, storage);
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text[first] != '{') return parse_toml(*bytes, path);
  return parse_json_file(text).map_error([&](const Error& error) { return error.at(path); });
}

/// Compresses the clips of a model whose meshes have been packed, and fills in the report.
class ClipPacking {
 public:
  ClipPacking(const PackJob& job, std::optional<Value> graph, double usual_error,
              const JobContext& context, PackReport& report)
      : job_(&job),
        graph_(std::move(graph)),
        usual_error_(usual_error),
        context_(&context),
        report_(&report) {}

  Result<std::vector<std::byte>> operator()(Scene& model, const MeshErrors& errors) const {
    report_->joints = model.joints.size();
    report_->mesh_error = errors.of_the_rest;
    for (const double error : errors.of_joints)
      report_->mesh_error = std::max(report_->mesh_error, error);
    if (report_->mesh_error > 0.9 * report_->error_bound) {
      return failure(ErrorCode::kNoSolution, "single precision cannot hold its meshes within " +
                                                 format_length(report_->error_bound) +
                                                 "; give a larger `error`");
    }
    if (model.clips.empty()) {
      if (graph_) return failure(ErrorCode::kBadInput, "it has no clip for `graph` to play");
      return {};
    }
    for (SourceJoint& joint : model.joints)
      joint.reach = std::max(joint.reach, kShellsInError * usual_error_);
    add_reach_of_empties(kEmptyShellsInError * usual_error_, model);
    std::string graph = std::exchange(model.graph, {});
    return compressed(model, errors).and_then([&](const std::vector<std::byte>& whole) {
      return without_skeleton(whole, std::move(graph));
    });
  }

 private:
  /// Each joint gets what the vertices on it have left of the error.
  Result<std::vector<std::byte>> compressed(const Scene& model, const MeshErrors& errors) const {
    const double usable = report_->error_bound * (1 - kReserve);
    Compression settings{
        .finds_locomotion = job_->finds_locomotion && job_->changes.edits.result_up == Axis::kY,
        .locomotion = job_->changes.locomotion,
        .compress = {.error = usable - errors.of_the_rest,
                     .effort = job_->effort,
                     .meshes = false,
                     .is_for_download = true},
        .threads = job_->threads};
    for (std::size_t joint = 0; joint < model.joints.size(); ++joint) {
      double& left =
          settings.compress.joint_errors.emplace(model.joints[joint].name, usable).first->second;
      left = std::min(left, usable - errors.of_joints[joint]);
    }
    Result<CompressedScene> result = compress_scene(model, settings, *context_);
    if (!result && result.error().code() == ErrorCode::kNoSolution) {
      settings.compress.error.reset();
      settings.compress.joint_errors.clear();
      settings.compress.default_error = usable - report_->mesh_error;
      // An error that was asked for is met or refused, so no loosened clip is worth a note.
      JobContext context = *context_;
      if (job_->error) context.note = JobContext().note;
      result = compress_scene(model, settings, context);
      const double bound = result ? result->report.error_bound + report_->mesh_error : 0;
      if (job_->error && bound > *job_->error) {
        return failure(ErrorCode::kNoSolution, "single precision cannot hold its poses within " +
                                                   format_length(*job_->error) +
                                                   "; give an `error` of about " +
                                                   format_length(1.5 * bound));
      }
      report_->error_bound = std::max(report_->error_bound, bound);
    }
    if (!result) return failure(result.error());
    report_->clips = std::move(result->report.clips);
    return std::move(result->archive);
  }

  /// Checks the job's graph against the clips, and returns its text.
  Result<std::string> described_graph(const Archive& archive) const {
    return read_graph(Document(*graph_, *job_->graph), archive).map([&](const Graph& graph) {
      for (const std::string& warning : graph.warnings()) context_->note(warning);
      Value description = *graph_;
      drop_zero_fractions(description);
      return json_text(description);
    });
  }

  /// `graph` is the one that came with the model, if any did.
  Result<std::vector<std::byte>> without_skeleton(Bytes whole, std::string graph) const {
    const Archive archive = *Archive::view(whole);
    if (graph_) {
      Result<std::string> described = described_graph(archive);
      if (!described) return failure(described.error());
      graph = std::move(*described);
    } else if (!graph.empty()) {
      if (const Result<Graph> built = graph_from_json(graph, archive); !built) {
        const std::string& faults = built.error().message();
        context_->note("the model's graph no longer fits its clips, and is left out: " +
                       faults.substr(0, faults.find('\n')));
        graph.clear();
      }
    }
    std::vector<detail::Section> sections = *detail::split_sections(whole);
    sections.erase(sections.begin());
    if (!graph.empty())
      sections.insert(sections.begin(), {detail::kGraphTag, std::as_bytes(std::span(graph))});
    std::vector<std::byte> bytes = detail::join_bare_sections(sections);
    report_->has_graph = !graph.empty();
    report_->clip_bytes = bytes.size();
    return bytes;
  }

  const PackJob* job_;
  std::optional<Value> graph_;
  double usual_error_;
  const JobContext* context_;
  PackReport* report_;
};

Result<GltfContainer> packed_container(const std::string& name) {
  if (has_ending(name, ".glb")) return GltfContainer::kGlb;
  if (has_ending(name, ".vrm")) return GltfContainer::kVrm;
  return failure(ErrorCode::kInvalidArgument, name + ": end the name in .glb or .vrm");
}

Result<Scene> edited_inputs(const PackJob& job, const JobContext& context, PackReport& report) {
  const Result<std::vector<std::string>> files = expand_folders(job.inputs, context);
  if (!files) return failure(files.error());
  if (const auto free = check_output(*context.files, job.output, all_inputs(*files, job.gather));
      !free)
    return failure(free.error());
  GatherOptions options = job.gather;
  options.needs_rig = false;
  options.keeps_axes = job.changes.edits.up.has_value();
  Result<Gathered> gathered =
      gather(*files, options, {}, context.parallel_for(job.threads), context);
  if (!gathered) return failure(gathered.error());
  report.skipped = std::move(gathered->skipped);
  return apply_edits(gathered->scene, job.changes.edits, job.changes.locomotion)
      .map([&] { return std::move(gathered->scene); })
      .map_error([&](const Error& error) { return error.at(gathered->rig); });
}

}  // namespace

Fields fields_of(PackJob& job) {
  using namespace types;
  return Fields{
      "PackJob",
      "A model and its clips, to be packed into one small GLB for a web page",
      {
          field("output", file(), job.output, "The .glb or .vrm file to write").required(),
          field("error", error_bound(), job.error,
                "How far any vertex may be off at any time, with the model's units as metres")
              .by_default("1 mm; for a model under 0.5 m or over 10 m, up to 1/2,000 of its size"),
          field("graph", file(), job.graph, "A graph to store with the clips, in TOML or JSON")
              .by_default("the one that the model has"),
          field("effort", choice<Effort>({"fast", "default"}), job.effort,
                "How long to search for a smaller file; the bound holds with either"),
          field("locomotion", boolean(), job.finds_locomotion,
                "Find foot contacts and root motion, which change no pose"),
          field("unused_attributes", boolean(), job.keeps_unused_attributes,
                "Keep the texture coordinates and tangents that no material of the file uses"),
      }}
      .with(gather_fields(job.inputs, job.gather))
      .with(fields_of(job.changes))
      .with({.list = {threads_field(job.threads)}});
}

Fields fields_of(PackReport& report) {
  using namespace types;
  return {"PackReport",
          "What went into a packed GLB",
          {
              field("output", text(), report.output, "Its name"),
              field("bytes", size(), report.bytes, "Its size, before a server compresses it"),
              field("clip_bytes", size(), report.clip_bytes, "Those of the clips and the graph"),
              field("joints", size(), report.joints, "How many the rig has"),
              field("error_bound", real("metres"), report.error_bound,
                    "What no vertex passes at any time of any clip"),
              field("mesh_error", real("metres"), report.mesh_error,
                    "The most of that which rounding the meshes takes, from their decoded data"),
              field("has_graph", boolean(), report.has_graph, "Whether it holds a graph"),
              field("clips", records<CompressedClip>(), report.clips, "In the source's order"),
              skipped_field(report.skipped),
              notes_field(report.notes),
          }};
}

double default_pack_error(const Scene& scene) {
  const double size = model_size(scene);
  if (size >= 0.5 && size <= 10) return kPersonsError;
  double error = 0;
  for (double power = 1e-13; power <= size / 2000; power *= 10) {
    for (const double digit : {1, 2, 5})
      error = digit * power <= size / 2000 ? digit * power : error;
  }
  return parse_length(format_length(std::min(error, 1000.0))).value_or(error);
}

Result<PackReport> run(const PackJob& job, const JobContext& context) {
  PackReport report{.output = job.output};
  CountedFiles sources(*context.files);
  JobFiles own_files(sources);
  const JobContext noting = context.on(own_files).keeping(report.notes);
  const Result<GltfContainer> container = packed_container(job.output);
  if (!container) return failure(container.error());
  if (job.error && !(*job.error > 0 && *job.error <= 1000))
    return failure(ErrorCode::kInvalidArgument, "the error must be more than 0 and at most 1 km");
  std::optional<Value> graph;
  if (job.graph) {
    Result<Value> read = read_description_file(*job.graph, own_files);
    if (!read) return failure(read.error());
    graph = std::move(*read);
  }
  const Result<Scene> scene = edited_inputs(job, noting, report);
  if (!scene) return failure(scene.error());

  const double usual_error = default_pack_error(*scene);
  report.error_bound = job.error.value_or(usual_error);
  const ClipPacking pack_clips(job, std::move(graph), usual_error, noting, report);
  const Result<Written> written = write_packed_gltf(
      *scene, {report.error_bound, *container, job.keeps_unused_attributes}, pack_clips, own_files);
  if (!written) return failure(written.error().at(job.inputs.front()));
  for (const std::string& note : written->notes) noting.note(job.output + ": " + note);
  report.bytes = written->bytes.size();
  if (report.bytes > sources.total()) {
    noting.note(job.output +
                ": it is larger than its source until Brotli or gzip has compressed it, so it "
                "must be served with one of them");
  }
  return own_files.write(job.output, std::as_bytes(std::span(written->bytes))).map([&] {
    return std::move(report);
  });
}

}  // namespace tarsus
