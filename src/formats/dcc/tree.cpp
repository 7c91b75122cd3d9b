#include "tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tarsus/core/paths.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::dcc {
namespace {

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

/// The leaves that only hold skinned meshes, which follow their bones whatever those nodes do.
std::vector<bool> find_skin_holders(const Scene& scene) {
  std::vector<bool> only_skins(scene.joints.size());
  for (const SourceMesh& mesh : scene.meshes) only_skins[mesh.joint] = true;
  for (const SourceMesh& mesh : scene.meshes)
    only_skins[mesh.joint] = only_skins[mesh.joint] && mesh.skin >= 0;
  for (const SourceJoint& node : scene.joints) {
    if (node.parent >= 0) only_skins[node.parent] = false;
  }
  return only_skins;
}

/// The bones, what moves, and the nodes that are no objects in each tree that has either.
std::vector<bool> choose_joints(const Tree& tree) {
  const Scene& scene = tree.scene;
  const std::size_t count = scene.joints.size();
  std::vector<bool> is_joint(count);
  for (const SourceSkin& skin : scene.skins) {
    for (const int joint : skin.joints) is_joint[joint] = true;
  }
  const std::vector<bool> only_skins = find_skin_holders(scene);
  std::vector<std::size_t> roots(count);
  std::vector<bool> is_rig(count);
  for (std::size_t i = 0; i < count; ++i) {
    roots[i] = scene.joints[i].parent < 0 ? i : roots[scene.joints[i].parent];
    if (!only_skins[i] && leaves_its_rest(scene, i)) is_joint[i] = true;
    if (is_joint[i]) is_rig[roots[i]] = true;
  }
  if (std::ranges::count(is_rig, true) == 0) {
    // A file that has neither, and no mesh, can only be a skeleton. Morph weights need no joint,
    // but a clip needs a rig.
    if (scene.meshes.empty()) is_rig.flip();
    for (const SourceMesh& mesh : scene.meshes) {
      if (!mesh.targets.empty() && !scene.clips.empty()) is_joint[mesh.joint] = true;
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    if (is_rig[roots[i]] && !tree.is_object[i]) is_joint[i] = true;
    if (is_joint[i] && scene.joints[i].parent >= 0) is_joint[scene.joints[i].parent] = true;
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

/// Returns whether there was any.
bool escape_stray_bytes(Scene& scene) {
  bool any = false;
  const auto escape_names = [&](auto& items) {
    for (auto& item : items) any = detail::escape_stray_bytes(item.name) || any;
  };
  escape_names(scene.joints);
  escape_names(scene.skins);
  escape_names(scene.clips);
  escape_names(scene.meshes);
  for (SourceClip& clip : scene.clips) escape_names(clip.tracks);
  for (SourceMesh& mesh : scene.meshes) {
    escape_names(mesh.targets);
    detail::escape_stray_bytes(mesh.material);
    detail::escape_stray_bytes(mesh.appearance.object);
  }
  return any;
}

}  // namespace

Result<double> unit_for(double own, const ReadOptions& options) {
  const double unit = options.unit.value_or(own);
  if (unit > 0 && std::isfinite(unit)) return unit;
  return failure(ErrorCode::kBadInput, "its unit is not a positive number; give one with `unit`");
}

void add_object(const std::string& name, std::vector<SourceMesh> parts, Scene& scene,
                std::vector<std::string>& notes) {
  std::size_t trimmed = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    SourceMesh& part = parts[i];
    part.name = name + (parts.size() > 1 ? "." + std::to_string(i) : "");
    part.appearance.object = name;
    part.appearance.continues_object = i > 0;
    trimmed += normalize_weights(part).trimmed;
    scene.meshes.push_back(std::move(part));
  }
  if (trimmed == 0) return;
  notes.push_back("mesh '" + name + "': " + std::to_string(trimmed) +
                  " vertices had more than 8 weights; the heaviest 8 were kept");
}

Result<Source> source_of(Tree tree, double unit, const std::string& path,
                         std::vector<std::string> notes) {
  Scene& scene = tree.scene;
  if (escape_stray_bytes(scene)) {
    notes.emplace_back(
        "some names are not UTF-8, so their other bytes are read as \\xNN. Save the source as "
        "UTF-8.");
  }
  name_mixamo_take(scene.clips, stem_of(path));
  for (std::size_t i = 0; i < scene.clips.size(); ++i) {
    if (scene.clips[i].name.empty()) scene.clips[i].name = "clip_" + std::to_string(i);
  }
  const std::vector<bool> is_joint = choose_joints(tree);
  turn_roots(tree.turn, scene);
  detail::prune_joints(scene, is_joint);
  // Measuring needs a sound hierarchy, and it and the unit may each overflow a number.
  if (const auto valid = validate(scene); !valid) return failure(valid.error());
  measure_reach(scene);
  scale_lengths(scene, unit);
  for (std::string& note : notes) note.insert(0, path + ": ");
  return validate(scene).map([&] { return Source{std::move(scene), unit, std::move(notes)}; });
}

}  // namespace tarsus::dcc
