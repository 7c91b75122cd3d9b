#include <algorithm>
#include <cmath>
#include <set>

#include "formats/gltf/read_steps.hpp"
#include "formats/gltf/write/steps.hpp"
#include "tarsus/core/messages.hpp"

// From glTF to glTF. The file that the scene came from is read again, and only what differs from
// the scene is replaced. Nodes, meshes and materials keep their indices, so every extension still
// means what it did.

namespace tarsus::gltf::out {
namespace {

/// As near as two ways of computing a float leave them.
constexpr double kSlack = 1e-5;

bool are_near(const Mat4d& a, const Mat4d& b, double slack = kSlack) {
  return std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int column) {
    return length(a.column(column) - b.column(column)) <= slack * (length(a.column(column)) + 1e-3);
  });
}

bool are_near(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  return std::ranges::equal(
      a, b, [](Vec3 u, Vec3 v) { return length(u - v) <= kSlack * (length(u) + 1e-3); });
}

bool are_same(const SourceMesh& a, const SourceMesh& b) {
  const auto same_target = [](const SourceMorphTarget& p, const SourceMorphTarget& q) {
    return p.name == q.name && p.rest_weight == q.rest_weight && are_near(p.positions, q.positions);
  };
  const auto facts = [](const SourceMesh& m) {
    return std::tie(m.name, m.material, m.appearance.material, m.skin, m.joint, m.joints, m.weights,
                    m.dual_weights, m.uvs, m.indices);
  };
  return facts(a) == facts(b) && are_near(a.joint_from_mesh, b.joint_from_mesh) &&
         are_near(a.positions, b.positions) && are_near(a.normals, b.normals) &&
         std::ranges::equal(a.targets, b.targets, same_target);
}

/// Whether the scene differs from its file only in what rewriting replaces.
bool can_rewrite(const Scene& scene, const Scene& was, const Document& document) {
  const auto same_skin = [](const SourceSkin& a, const SourceSkin& b) {
    return a.joints == b.joints &&
           std::ranges::equal(a.inverse_binds, b.inverse_binds,
                              [](const Mat4d& p, const Mat4d& q) { return are_near(p, q); });
  };
  if (!std::ranges::equal(scene.joints, was.joints, {}, &SourceJoint::parent,
                          &SourceJoint::parent) ||
      !std::ranges::equal(scene.skins, was.skins, same_skin) ||
      scene.sockets.size() > was.sockets.size())
    return false;
  if (!scene.appearance) return scene.meshes.empty();
  return std::ranges::equal(scene.meshes, was.meshes, are_same) &&
         scene.appearance->materials == materials_of(document) &&
         scene.appearance->images.size() == document["images"].children.size();
}

/// Draco decodes to floats that are only nearly of unit length, and joints must be integers.
Result<void> restate_draco_primitives(Document& document) {
  Buffer buffer(document);
  for (Value& mesh : items(document.json, "meshes")) {
    for (Value& primitive : items(mesh, "primitives")) {
      if (primitive["extensions"][kDraco].is_null()) continue;
      erase_extension(primitive, kDraco);
      Result<SourceMesh> read = read_primitive(document, primitive, 0x10000);
      if (!read) return failure(read.error());
      if (read->positions.empty()) continue;
      static_cast<void>(normalize_weights(*read));
      const Object written = write_primitive(*read, 0, buffer);
      for (const Value& member : written.close().children) set(primitive, member.key, member);
    }
  }
  return {};
}

/// Viewers differ over weights that do not add up to 1, so they are written as Tarsus reads them.
void mend_weights(Document& document) {
  Buffer buffer(document);
  for (Value& mesh : items(document.json, "meshes")) {
    for (Value& primitive : items(mesh, "primitives")) {
      if (primitive["attributes"]["WEIGHTS_0"].is_null()) continue;
      Result<SourceMesh> read = read_primitive(document, primitive, 0x10000);
      if (!read || normalize_weights(*read).rescaled == 0) continue;
      Value attributes = primitive["attributes"];
      std::erase_if(attributes.children, [](const Value& attribute) {
        return attribute.key.starts_with("JOINTS_") || attribute.key.starts_with("WEIGHTS_");
      });
      Object mended;
      write_influences(*read, buffer, mended);
      for (const Value& member : mended.close().children) set(attributes, member.key, member);
      set(primitive, "attributes", attributes);
    }
  }
}

Result<Scene> model_in(const Document& document, Rig& rig) {
  std::vector<std::string> told_before;
  Result<Rig> read = read_rig(document, told_before);
  if (!read) return failure(read.error());
  rig = std::move(*read);
  return check_sizes(document, rig).and_then([&] {
    return read_model(document, rig, told_before);
  });
}

/// Also gives each joint the scene's name and rest pose.
DrivenNodes update_nodes(const Scene& scene, const Rig& rig, Document& document) {
  DrivenNodes driven{.rig = &rig, .animations = document["animations"]};
  for (int index = 0; index < std::ssize(rig.nodes); ++index) {
    const Value& node = at(document["nodes"], index);
    if (!scene.appearance || !rig.nodes[index].is_in_scene || node["mesh"].is_null()) continue;
    const Value& mesh = at(document["meshes"], index_of(node["mesh"]));
    const std::vector<Value>& weights =
        (node["weights"].is_null() ? mesh : node)["weights"].children;
    MorphedNode morphed{index};
    for (std::string& name :
         morph_names(document, rig.nodes, index, target_count(document, index))) {
      const std::size_t i = morphed.targets.size();
      morphed.targets.push_back(
          {std::move(name), i < weights.size() ? static_cast<float>(weights[i].number) : 0});
    }
    if (!morphed.targets.empty()) driven.morphed.push_back(std::move(morphed));
  }
  for (int index = 0; index < std::ssize(rig.nodes); ++index) {
    const int joint = rig.nodes[index].joint;
    if (joint < 0) continue;
    driven.of_joints.push_back(index);
    Value& node = items(document.json, "nodes")[index];
    const SourceJoint& now = scene.joints[joint];
    if (now.name != rig.joints[joint].name) set(node, "name", now.name);
    const auto has_curve = [&](const SourceClip& clip) {
      const auto& [translation, rotation, scale] = clip.joints[joint];
      return translation || rotation || scale;
    };
    // A node that is animated may not have a matrix.
    if (!are_near(to_matrix(now.rest), to_matrix(rig.joints[joint].rest), 1e-9) ||
        (!node["matrix"].is_null() && std::ranges::any_of(scene.clips, has_curve)))
      set_transform(node, now.rest);
  }
  return driven;
}

void remove_meshes(Document& document, std::vector<std::string>& notes) {
  if (document["meshes"].is_null()) return;
  for (const char* key : {"meshes", "materials", "textures", "samplers", "images"})
    erase(document.json, key);
  for (Value& node : items(document.json, "nodes")) {
    for (const char* key : {"mesh", "skin", "weights"}) erase(node, key);
    erase_extension(node, kInstancing);
    erase_extension(node, "MSFT_lod");
  }
  std::vector<std::string> dependent;
  for (const Value& extension : document["extensions"].children) {
    if (extension.key != kLights && extension.key != kVrmAnimation)
      dependent.push_back(extension.key);
  }
  for (const std::string& name : dependent) erase_extension(document.json, name);
  if (!dependent.empty())
    notes.push_back("without the meshes, these extensions are left out: " +
                    detail::listing(dependent));
}

/// Takes the extensions that have gone off the file's lists.
void update_extension_lists(std::set<std::string> used_before, Document& document) {
  std::set<std::string> used;
  collect_extensions(document.json, used);
  if (document["meshes"].is_null()) used_before.insert("KHR_mesh_quantization");
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    Value names = Value::array(document[list].children);
    std::erase_if(names.children, [&](const Value& name) {
      return used_before.contains(name.text) && !used.contains(name.text);
    });
    set(document.json, list, names);
  }
}

}  // namespace

Result<std::optional<Document>> rewrite_original(const Scene& scene, const Files& files,
                                                 std::vector<std::string>& notes) {
  Result<Document> loaded = reload_document(scene.original.file);
  if (!loaded) return failure(loaded.error());
  Document& document = *loaded;
  const Unclaimed unclaimed = find_unclaimed(document.json);
  std::set<std::string> extensions;
  collect_extensions(document.json, extensions);

  std::vector<std::string> told_before;
  Rig rig;
  const Result<Scene> was =
      unpack(document)
          .and_then([&] { return read_rig(document, told_before); })
          .and_then([&](const Rig& before) { return reorient(scene.original, before, document); })
          .and_then([&] { return model_in(document, rig); });
  if (!was) return failure(was.error());
  if (!can_rewrite(scene, *was, document)) {
    notes.emplace_back(
        "the joints, meshes or materials are no longer those of the glTF source, so its other "
        "nodes, "
        "scenes, extras and extensions are left out");
    return std::nullopt;
  }
  if (const auto done = restate_draco_primitives(document); !done) return failure(done.error());
  mend_weights(document);

  const DrivenNodes driven = update_nodes(scene, rig, document);
  erase_extension(document.json, kMotion);
  write_animations(scene, driven, document, notes);
  if (scene.appearance) {
    Buffer buffer(document);
    const std::span<Value> images = items(document.json, "images");
    for (std::size_t i = 0; i < images.size(); ++i)
      assign(images[i],
             write_image(scene.appearance->images[i], images[i], buffer, files, notes).close());
  } else {
    remove_meshes(document, notes);
  }
  remove_unused(unclaimed, document);
  for (Value& buffer : items(document.json, "buffers")) erase(buffer, "extensions");
  update_extension_lists(std::move(extensions), document);
  return std::move(document);
}

}  // namespace tarsus::gltf::out
