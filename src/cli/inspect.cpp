// The commands that show what is in a file: inspect and pose.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <set>
#include <span>
#include <utility>

#include "commands.hpp"
#include "tarsus/core/transform.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/inspect.hpp"
#include "tarsus/text/json.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kInspectExamples = R"(Examples:
  tarsus inspect fox.glb
  tarsus inspect walk.bvh --unit cm --json)";

constexpr const char* kPoseExamples = R"(Examples:
  tarsus pose fox.glb --clip Walk --time 0,0.25,0.5
  tarsus pose fox.tarsus --clip Walk --all-frames --json)";

/// The options of a command that works on one source's frames.
struct SourceRequest {
  std::string file;
  ReadOptions read;
  std::optional<double> rate;
};

Fields fields_of(SourceRequest& request) {
  return Fields{.list = {field("file", types::file(), request.file,
                               "glTF, VRM, BVH, FBX, COLLADA, ozz, a robot or .tarsus")
                             .as_argument("FILE")
                             .required(),
                         rate_field(request.rate)}}
      .with(fields_of(request.read));
}

Result<Asset> open_source(const SourceRequest& request, const JobContext& context) {
  Result<Asset> asset = open_asset(request.file, request.read, context);
  if (asset) std::ranges::for_each(asset->notes, context.note);
  return asset;
}

Value clip_value(const ClipSummary& clip) {
  Value value = Value::table({{"name", clip.name},
                              {"duration", clip.duration},
                              {"frames", clip.frames},
                              {"lead_in", clip.lead_in},
                              {"additive", clip.is_additive},
                              {"tracks", Value::array(clip.tracks)}});
  if (!clip.bytes) return value;
  const auto event = [](const Event& entry) { return to_value(entry, Spelling::kFlag); };
  const auto contact = [](const Contact& entry) {
    return Value::table({{"joint", entry.joint}, {"begin", entry.begin}, {"end", entry.end}});
  };
  value.add("bytes", *clip.bytes).add("travel", to_value(clip.travel, Spelling::kFlag));
  value.add("events", Value::array(clip.events, event))
      .add("contacts", Value::array(clip.contacts, contact));
  if (const auto& [low, high] = clip.bounds; !clip.bounds.empty())
    value.add("bounds", Value::table({{"low", cast<double>(low)}, {"high", cast<double>(high)}}));
  return value;
}

constexpr std::array kSkinningNames{"linear", "dual quaternion", "blended"};

Value limit_value(const SpringLimit& limit) {
  return Value::table(
      {{"angle", limit.angle}, {"yaw", limit.yaw}, {"axis", limit.axis}, {"hinge", limit.hinge}});
}

Value spring_value(const Spring& spring) {
  const auto joint = [](const SpringJoint& link) {
    return Value::table({{"joint", link.joint},
                         {"hit_radius", link.hit_radius},
                         {"stiffness", link.stiffness},
                         {"gravity_power", link.gravity_power},
                         {"gravity_direction", link.gravity_direction},
                         {"drag", link.drag},
                         {"limit", link.limit ? limit_value(*link.limit) : Value()}});
  };
  return Value::table({{"name", spring.name},
                       {"joints", Value::array(spring.joints, joint)},
                       {"collider_groups", Value::array(spring.collider_groups)},
                       {"center", spring.center},
                       {"tail_length", spring.tail_length},
                       {"tail_direction", spring.tail_direction}});
}

Value avatar_value(const Avatar& avatar) {
  Value humanoid = Value::table();
  for (const HumanBone& bone : avatar.humanoid) humanoid.add(bone.name, bone.joint);
  const auto expression = [](const Expression& entry) {
    Value morphs = Value::table();
    for (const auto& [target, weight] : entry.morphs) morphs.add(target, weight);
    return Value::table({{"name", entry.name}, {"is_binary", entry.is_binary}, {"morphs", morphs}});
  };
  const auto collider = [](const Collider& entry) {
    return Value::table({{"joint", entry.joint},
                         {"offset", entry.offset},
                         {"tail", entry.tail},
                         {"radius", entry.radius},
                         {"normal", entry.normal},
                         {"is_inside", entry.is_inside}});
  };
  const auto group = [](const std::vector<int>& members) { return Value::array(members); };
  return Value::table({{"version", avatar.version},
                       {"humanoid", humanoid},
                       {"expressions", Value::array(avatar.expressions, expression)},
                       {"springs", Value::array(avatar.springs, spring_value)},
                       {"colliders", Value::array(avatar.colliders, collider)},
                       {"collider_groups", Value::array(avatar.collider_groups, group)}});
}

Value summary_value(const Asset& asset, const Summary& summary) {
  const auto joint = [](const JointSummary& entry) {
    return Value::table({{"name", entry.name}, {"parent", entry.parent}});
  };
  const auto skin = [](const SkinSummary& entry) {
    return Value::table({{"name", entry.name}, {"joints", entry.joints}});
  };
  const auto mesh = [](const MeshSummary& entry) {
    return Value::table({{"name", entry.name},
                         {"vertices", entry.vertices},
                         {"triangles", entry.triangles},
                         {"weights", entry.weights},
                         {"skinning", kSkinningNames[static_cast<std::size_t>(entry.skinning)]},
                         {"targets", Value::array(entry.targets)}});
  };
  return Value::table({{"format", asset.format->name},
                       {"unit", asset.unit},
                       {"joints", Value::array(summary.joints, joint)},
                       {"skins", Value::array(summary.skins, skin)},
                       {"meshes", Value::array(summary.meshes, mesh)},
                       {"clips", Value::array(summary.clips, clip_value)},
                       {"avatar", summary.avatar ? avatar_value(*summary.avatar) : Value()},
                       {"notes", notes_value(asset.notes)}});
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
    const std::string skinning = kSkinningNames[static_cast<std::size_t>(mesh.skinning)];
    rows.push_back({mesh.name + (mesh.skinning == Skinning::kLinear ? "" : " (" + skinning + ")"),
                    grouped(mesh.vertices), grouped(mesh.triangles),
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

void print_feet(const Summary& summary) {
  std::set<std::size_t> feet;
  for (const ClipSummary& clip : summary.clips) {
    for (const Contact& contact : clip.contacts) feet.insert(contact.joint);
  }
  std::vector<std::string> names;
  names.reserve(feet.size());
  for (const std::size_t joint : feet) names.push_back(summary.joints[joint].name);
  if (!names.empty()) fmt::print("\nThe contacts are of {}.\n", printable(detail::listing(names)));
}

Result<void> run_inspect(const SourceRequest& request, const Console& console) {
  const Result<Asset> asset = open_source(request, console.context);
  if (!asset) return failure(asset.error());
  const Result<Summary> summary = inspect(*asset, request.rate);
  if (!summary) return failure(summary.error());

  if (console.json) {
    print_json(summary_value(*asset, *summary));
    return {};
  }
  fmt::print("{}: {}, {}, {}\n", printable(asset->path), counted(summary->joints.size(), "joint"),
             counted(summary->skins.size(), "skin"), counted(summary->clips.size(), "clip"));
  const std::optional<Avatar>& avatar = summary->avatar;
  if (avatar && avatar->humanoid.empty() && avatar->expressions.empty()) {
    fmt::print("{}, {}\n", counted(avatar->springs.size(), "spring"),
               counted(avatar->colliders.size(), "collider"));
  } else if (avatar) {
    fmt::print("VRM {}: {}, {}, {}, {}\n", avatar->version == 0 ? "0.x" : "1.0",
               counted(avatar->humanoid.size(), "humanoid bone"),
               counted(avatar->expressions.size(), "expression"),
               counted(avatar->springs.size(), "spring"),
               counted(avatar->colliders.size(), "collider"));
  }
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
    print_clips(summary->clips, asset->format == &kArchiveFormat);
    print_feet(*summary);
  }
  return {};
}

struct PoseRequest {
  SourceRequest source;
  std::optional<std::string> clip;
  std::vector<double> times;
  bool all_frames = false;
  bool vertices = false;
};

Fields fields_of(PoseRequest& request) {
  using namespace types;
  return fields_of(request.source)
      .with({.list = {
                 field("clip", text(), request.clip, "The clip").by_default("the first"),
                 field("time", list(seconds()), request.times,
                       "A time outside the clip gives its nearer end"),
                 field("all_frames", boolean(), request.all_frames, "Every frame of the clip"),
                 field("vertices", boolean(), request.vertices,
                       "Each mesh's vertices too, morphed and skinned"),
             }});
}

/// Prints pose by pose, since all the frames of a long clip may not fit in memory as text.
void print_poses_as_json(const Poser& poser, std::span<const Mesh> meshes,
                         std::span<const double> times) {
  const std::string frame = json_text(Value::table({{"clip", poser.clip},
                                                    {"joints", Value::array(poser.joints)},
                                                    {"tracks", Value::array(poser.tracks)},
                                                    {"poses", Value::array()}}));
  const std::size_t inside = frame.rfind(']');
  fmt::print("{}", frame.substr(0, inside));
  std::vector<Mat4d> matrices(poser.joints.size());
  std::vector<double> values(poser.tracks.size());
  const auto vertices_of = [&](const Mesh& mesh) {
    Value numbers = Value::array();
    for (const auto [x, y, z] : posed_vertices(mesh, matrices, poser.tracks, values))
      numbers.children.insert(numbers.children.end(), {x, y, z});
    return numbers;
  };
  for (std::size_t i = 0; i < times.size(); ++i) {
    poser.evaluate(times[i], matrices, values);
    Value pose = Value::table({{"time", times[i]}});
    pose.add("matrices",
             Value::array(matrices, [](const Mat4d& matrix) { return Value::array(matrix.m); }));
    pose.add("tracks", Value::array(values));
    if (!meshes.empty()) pose.add("vertices", Value::array(meshes, vertices_of));
    fmt::print("{}{}", i == 0 ? "" : ",", json_text(pose));
  }
  fmt::print("{}\n", frame.substr(inside));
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

Result<void> run_pose(const PoseRequest& request, const Console& console) {
  if (request.all_frames != request.times.empty()) {
    return failure(ErrorCode::kInvalidArgument,
                   "give either --time or --all-frames (see 'tarsus pose --help')");
  }
  const Result<Asset> asset = open_source(request.source, console.context);
  if (!asset) return failure(asset.error());
  const Result<Poser> poser = make_poser(*asset, request.clip, request.source.rate);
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
  (console.json ? print_poses_as_json : print_text)(
      *poser, stored ? stored->meshes() : std::span<const Mesh>(), times);
  return {};
}

}  // namespace

Command inspect_command() {
  return command("inspect", "List a file's joints, meshes and clips", kInspectExamples,
                 run_inspect);
}

Command pose_command() {
  return command("pose", "Print a clip's pose in model space", kPoseExamples, run_pose);
}

}  // namespace tarsus::cli
