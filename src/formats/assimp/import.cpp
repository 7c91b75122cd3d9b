#include "import.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cmath>
#include <utility>

#include "formats/assimp/steps.hpp"
#include "log.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/hierarchy.hpp"
#include "tarsus/text/decode.hpp"

namespace tarsus::assimp {
namespace {

/// From the file's axes and unit to y up and metres.
struct Space {
  Transformd turn;
  double unit = 1;
};

Space fbx_space(const aiScene& scene) {
  Mat4d axes{{}};
  const std::array<std::string, 3> names = {"CoordAxis", "UpAxis", "FrontAxis"};
  for (std::size_t row = 0; row < 3; ++row) {
    const double column = number_in(scene.mMetaData, names[row]).value_or(row);
    const double sign = number_in(scene.mMetaData, names[row] + "Sign").value_or(1);
    if (column >= 0 && column <= 2)
      axes.m[4 * static_cast<std::size_t>(column) + row] = sign < 0 ? -1 : 1;
  }
  const Mat3d linear = Mat3d::from_columns(axes.column(0), axes.column(1), axes.column(2));
  // A mirror is a turn and a scale of -1, which every joint below can inherit.
  const double volume = determinant(linear);
  const Mat3d turn = Mat3d::from_columns(linear.column(0) * volume, linear.column(1) * volume,
                                         linear.column(2) * volume);
  Space space{.unit = number_in(scene.mMetaData, "UnitScaleFactor").value_or(1) / 100};
  if (volume != 0)
    space.turn = {.rotation = Quatd::from_matrix(turn), .scale = {volume, volume, volume}};
  return space;
}

Space collada_space(const aiScene& scene) {
  const Transformd root = decompose(matrix_of(scene.mRootNode->mTransformation));
  return {{.rotation = root.rotation}, root.scale.y};
}

bool does_nothing(const SourceClip& clip) {
  const auto is_flat = [](const SourceTrack& track) {
    return std::ranges::min(track.curve.values) == std::ranges::max(track.curve.values);
  };
  return std::ranges::all_of(clip.joints, detail::is_still) &&
         std::ranges::all_of(clip.tracks, is_flat);
}

/// Mixamo calls every take the same, and puts an empty one beside it.
void name_mixamo_take(std::vector<SourceClip>& clips, const std::string& stem) {
  if (std::ranges::count(clips, "mixamo.com", &SourceClip::name) != 1) return;
  std::erase_if(
      clips, [](const SourceClip& clip) { return clip.name == "Take 001" && does_nothing(clip); });
  std::ranges::find(clips, "mixamo.com", &SourceClip::name)->name = stem;
}

/// A COLLADA file that lists no clips plays all its animations together.
SourceClip merged(std::vector<SourceClip> parts, std::string name) {
  SourceClip all_parts{.name = std::move(name),
                       .joints = std::vector<JointCurves>(parts.front().joints.size())};
  for (SourceClip& part : parts) {
    all_parts.duration = std::max(all_parts.duration, part.duration);
    for (std::size_t i = 0; i < part.joints.size(); ++i) {
      if (part.joints[i].rotation) all_parts.joints[i] = std::move(part.joints[i]);
    }
    std::ranges::move(part.tracks, std::back_inserter(all_parts.tracks));
  }
  return all_parts;
}

std::string_view attribute_in(std::string_view tag, std::string_view start) {
  const std::size_t at = tag.find(start);
  if (at == std::string_view::npos || at + start.size() == tag.size()) return {};
  tag.remove_prefix(at + start.size());
  return tag.substr(1, tag.find(tag.front(), 1) - 1);
}

/// Assimp numbers a COLLADA file's clips in their order, and drops their names.
void name_listed_clips(std::string_view xml, std::vector<SourceClip>& clips) {
  constexpr std::string_view kTag = "<animation_clip ";
  std::vector<std::string_view> names;
  for (std::size_t at = xml.find(kTag); at != std::string_view::npos; at = xml.find(kTag)) {
    xml.remove_prefix(at);
    const std::string_view tag = xml.substr(0, xml.find('>'));
    const std::string_view name = attribute_in(tag, " name=");
    names.push_back(name.empty() ? attribute_in(tag, " id=") : name);
    xml.remove_prefix(tag.size());
  }
  for (std::size_t i = 0; names.size() == clips.size() && i < names.size(); ++i) {
    if (!names[i].empty() && clips[i].name.starts_with("combinedAnim_")) clips[i].name = names[i];
  }
}

bool lists_animation_once_for_each_node(const std::vector<SourceClip>& parts) {
  for (std::size_t joint = 0; joint < parts.front().joints.size(); ++joint) {
    const auto drives = [&](const SourceClip& part) {
      return part.joints[joint].rotation.has_value();
    };
    if (std::ranges::count_if(parts, drives) > 1) return false;
  }
  return true;
}

/// Exporters key every object in every take, also those that stay where they are.
bool leaves_its_rest(const Scene& scene, std::size_t joint) {
  const Transformd& rest = scene.joints[joint].rest;
  const Mat4d still = to_matrix(rest);
  return std::ranges::any_of(scene.clips, [&](const SourceClip& clip) {
    const Mat4d first = to_matrix(evaluate(clip.joints[joint], rest, 0));
    const auto differs = [&](std::size_t column) {
      return length(first.column(column) - still.column(column)) >
             1e-6 * length(still.column(column));
    };
    return !detail::is_still(clip.joints[joint]) || differs(0) || differs(1) || differs(2) ||
           differs(3);
  });
}

/// Assimp does not say which nodes are a skeleton's. Here they are the bones, what moves, and the
/// nodes that are no objects in each tree that has either.
std::vector<bool> choose_joints(const Tree& tree, const Scene& scene) {
  const std::vector<Node>& nodes = tree.nodes();
  std::vector<bool> is_joint(nodes.size());
  for (const SourceSkin& skin : scene.skins) {
    for (const int joint : skin.joints) is_joint[joint] = true;
  }
  std::vector<std::size_t> roots(nodes.size());
  std::vector<bool> is_rig(nodes.size());
  std::vector<bool> carries_mesh(nodes.size());
  for (const SourceMesh& mesh : scene.meshes) {
    if (mesh.joint >= 0) carries_mesh[mesh.joint] = true;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    roots[i] = nodes[i].parent < 0 ? i : roots[nodes[i].parent];
    // A skinned mesh follows its bones, whatever its own node does.
    const bool only_skins =
        nodes[i].source->mNumMeshes > 0 && !carries_mesh[i] && nodes[i].source->mNumChildren == 0;
    if (!only_skins && leaves_its_rest(scene, i)) is_joint[i] = true;
    if (is_joint[i]) is_rig[roots[i]] = true;
  }
  // A file that has neither, and no mesh, can only be a skeleton.
  if (scene.meshes.empty() && std::ranges::count(is_rig, true) == 0) is_rig.flip();
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (is_rig[roots[i]] && !nodes[i].is_object) is_joint[i] = true;
    if (is_joint[i] && nodes[i].parent >= 0) is_joint[nodes[i].parent] = true;
  }
  return is_joint;
}

void turn_roots(const Transformd& turn, Scene& scene) {
  if (turn == Transformd{}) return;
  for (std::size_t i = 0; i < scene.joints.size(); ++i) {
    if (scene.joints[i].parent >= 0) continue;
    Transformd& rest = scene.joints[i].rest;
    for (SourceClip& clip : scene.clips) {
      Transformd copy = rest;
      detail::premultiply(turn, clip.joints[i], copy);
    }
    rest = turn * rest;
  }
}

/// Assimp refuses space between a tag and the first number of a colour, as Maya writes it.
std::string without_space_before_numbers(std::string_view xml) {
  std::string tight;
  for (std::size_t end = xml.find('>'); end != std::string_view::npos; end = xml.find('>')) {
    tight.append(xml.substr(0, end + 1));
    xml.remove_prefix(end + 1);
    const std::size_t next = xml.find_first_not_of(" \t\r\n");
    if (next != std::string_view::npos && xml[next] != '<') xml.remove_prefix(next);
  }
  return tight.append(xml);
}

Result<Source> convert(const aiScene& from, std::string_view file, Dialect dialect,
                       const std::string& path, const ReadOptions& options, const Files& files) {
  const Tree tree(from);
  const bool is_fbx_file = dialect == Dialect::kFbx;
  const Space space = is_fbx_file ? fbx_space(from) : collada_space(from);
  Source source{.unit = options.unit.value_or(space.unit)};
  if (!(source.unit > 0 && std::isfinite(source.unit))) {
    return failure(ErrorCode::kBadInput, "its unit is not a positive number; give one with `unit`");
  }

  Scene& scene = source.scene;
  for (const Node& node : tree.nodes())
    scene.joints.push_back({node.name, node.parent, decompose(node.local)});
  read_meshes(from, tree, scene, source.notes);
  scene.appearance = std::make_shared<const Appearance>(
      read_materials(from, {&files, folder_of(path), options.allow_outside_files}));
  std::optional<double> rate;
  for (const aiAnimation* take : all(from.mAnimations, from.mNumAnimations)) {
    scene.clips.push_back(read_take(from, *take, tree));
    if (is_fbx_file) rate = frame_rate_of(take->mTicksPerSecond);
  }
  if (!is_fbx_file && !scene.clips.empty() &&
      file.find("<animation_clip") == std::string_view::npos &&
      lists_animation_once_for_each_node(scene.clips)) {
    scene.clips = {merged(std::move(scene.clips), stem_of(path))};
  }
  if (!is_fbx_file) name_listed_clips(file, scene.clips);
  name_mixamo_take(scene.clips, stem_of(path));

  if (!scene.clips.empty()) {
    const Result<std::vector<std::string>> warnings = find_warnings(file, rate, tree, scene);
    if (!warnings) return failure(warnings.error());
    source.notes.insert(source.notes.end(), warnings->begin(), warnings->end());
  }
  const std::vector<bool> is_joint = choose_joints(tree, scene);
  turn_roots(space.turn, scene);
  detail::prune_joints(scene, is_joint);
  scale_lengths(scene, source.unit);
  return validate(scene).map([&] { return std::move(source); });
}

}  // namespace

Result<Source> import_scene(Bytes bytes, Dialect dialect, const std::string& path,
                            const ReadOptions& options, const Files& files) {
  std::string storage;
  std::string_view file = decode_text(bytes, storage);
  if (dialect == Dialect::kCollada) file = storage = without_space_before_numbers(file);

  ImportLog log;
  Assimp::Importer importer;
  // Without helpers Assimp ignores the pivots of what moves. Tree folds them back in.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_OPTIMIZE_EMPTY_ANIMATION_CURVES, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  // From memory, and with its format named, so that Assimp has no reason to open any file.
  const aiScene* scene = importer.ReadFileFromMemory(
      file.data(), file.size(), aiProcess_Triangulate | aiProcess_JoinIdenticalVertices,
      dialect == Dialect::kFbx ? "fbx" : "dae");
  log.add(importer.GetErrorString());
  const Result<std::vector<std::string>> notes = log.outcome();
  if (!notes) return failure(notes.error());
  if (scene == nullptr || scene->mRootNode == nullptr) {
    return failure(ErrorCode::kBadInput, "Assimp cannot read it: " +
                                             std::string(importer.GetErrorString()).substr(0, 300));
  }
  Result<Source> source = convert(*scene, file, dialect, path, options, files);
  if (source) source->notes.insert(source->notes.begin(), notes->begin(), notes->end());
  return source;
}

}  // namespace tarsus::assimp
