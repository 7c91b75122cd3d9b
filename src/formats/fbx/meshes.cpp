#include <algorithm>
#include <map>
#include <utility>

#include "formats/dcc/materials.hpp"
#include "formats/fbx/steps.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::fbx {
namespace {

/// The most weights of a vertex that are looked at. ufbx sorts them, the heaviest first.
constexpr std::size_t kMostWeights = 16;
/// Of texture coordinates, and of colours.
constexpr std::size_t kMostSets = 8;

Mat4d matrix_of(const ufbx_matrix& m) {
  return Mat4d::from_columns(vector_of(m.cols[0]), vector_of(m.cols[1]), vector_of(m.cols[2]),
                             vector_of(m.cols[3]));
}

/// The triangles of some faces, as indices of the mesh's corners; or, if there are none, their
/// lines.
struct Corners {
  std::vector<std::uint32_t> all;
  bool are_lines = false;
};

Corners corners_of(const ufbx_mesh& mesh, const ufbx_mesh_part& part) {
  Corners corners{.are_lines = part.num_triangles == 0};
  std::vector<std::uint32_t> scratch(3 * mesh.max_face_triangles);
  for (const std::uint32_t index : part.face_indices) {
    const ufbx_face face = mesh.faces[index];
    if (face.num_indices >= 3) {
      const std::size_t triangles =
          ufbx_triangulate_face(scratch.data(), scratch.size(), &mesh, face);
      corners.all.insert(corners.all.end(), scratch.data(), scratch.data() + 3 * triangles);
    } else if (corners.are_lines && face.num_indices > 0) {
      corners.all.insert(corners.all.end(),
                         {face.index_begin, face.index_begin + face.num_indices - 1});
    }
  }
  return corners;
}

/// Floats for each corner.
struct Stream {
  std::size_t width;
  std::vector<float> values;
};

/// The normals, then each set of texture coordinates, then each of colours.
std::vector<Stream> streams_of(const ufbx_mesh& mesh, std::span<const std::uint32_t> corners) {
  std::vector<Stream> streams;
  const auto add = [&](std::size_t width, auto value_at) {
    std::vector<float>& values = streams.emplace_back(Stream{width}).values;
    for (const std::uint32_t corner : corners) {
      for (const double value : value_at(corner))
        values.push_back(std::abs(value) < 1e30 ? static_cast<float>(value) : 0);
    }
  };
  if (mesh.vertex_normal.exists) {
    add(3, [&](std::uint32_t corner) {
      const Vec3d normal = normalized(vector_of(mesh.vertex_normal[corner]));
      return std::array{normal.x, normal.y, normal.z};
    });
  }
  for (std::size_t set = 0; set < std::min(mesh.uv_sets.count, kMostSets); ++set) {
    const ufbx_vertex_vec2& uvs = mesh.uv_sets[set].vertex_uv;
    // glTF's v runs down the image, and FBX's up.
    if (uvs.exists)
      add(2, [&](std::uint32_t corner) { return std::array{uvs[corner].x, 1 - uvs[corner].y}; });
  }
  for (std::size_t set = 0; set < std::min(mesh.color_sets.count, kMostSets); ++set) {
    const ufbx_vertex_vec4& colours = mesh.color_sets[set].vertex_color;
    if (!colours.exists) continue;
    add(4, [&](std::uint32_t corner) {
      std::array parts{colours[corner].x, colours[corner].y, colours[corner].z, colours[corner].w};
      for (double& part : parts) part = std::clamp(part, 0.0, 1.0);
      return parts;
    });
  }
  return streams;
}

void take_streams(std::vector<Stream> streams, SourceMesh& mesh) {
  std::size_t uv_sets = 0;
  std::size_t colour_sets = 0;
  for (auto& [width, values] : streams) {
    values.resize(width * mesh.positions.size());
    if (width == 3) {
      for (std::size_t i = 0; i < values.size(); i += 3)
        mesh.normals.push_back({values[i], values[i + 1], values[i + 2]});
    } else if (width == 2 && uv_sets++ == 0) {
      for (std::size_t i = 0; i < values.size(); i += 2)
        mesh.uvs.push_back({values[i], values[i + 1]});
    } else {
      const std::string name = width == 2 ? "TEXCOORD_" + std::to_string(uv_sets - 1)
                                          : "COLOR_" + std::to_string(colour_sets++);
      mesh.appearance.attributes.push_back({name, width, std::move(values)});
    }
  }
}

/// Joins the corners that are alike into vertices, and returns the control point of each.
std::vector<std::uint32_t> read_surface(const ufbx_mesh& source, const ufbx_mesh_part& part,
                                        SourceMesh& mesh) {
  Corners corners = corners_of(source, part);
  if (corners.all.empty()) return {};
  std::vector<std::uint32_t> points;
  points.reserve(corners.all.size());
  for (const std::uint32_t corner : corners.all) points.push_back(source.vertex_indices[corner]);
  std::vector<Stream> streams = streams_of(source, corners.all);
  std::vector<ufbx_vertex_stream> views{{points.data(), points.size(), sizeof(points[0])}};
  for (Stream& stream : streams)
    views.push_back({stream.values.data(), points.size(), stream.width * sizeof(float)});
  points.resize(ufbx_generate_indices(views.data(), views.size(), corners.all.data(),
                                      corners.all.size(), nullptr, nullptr));

  for (const std::uint32_t point : points)
    mesh.positions.push_back(cast<float>(vector_of(source.vertices[point])));
  take_streams(std::move(streams), mesh);
  if (corners.are_lines) mesh.appearance.mode = 1;
  (corners.are_lines ? mesh.appearance.corners : mesh.indices) = std::move(corners.all);
  return points;
}

SourceMorphTarget read_shape(const ufbx_blend_shape& shape, std::span<const std::uint32_t> points,
                             bool has_normals) {
  std::multimap<std::uint32_t, std::size_t> offsets_of_point;
  for (std::size_t i = 0; i < shape.num_offsets; ++i)
    offsets_of_point.emplace(shape.offset_vertices[i], i);
  SourceMorphTarget target;
  for (std::uint32_t vertex = 0; vertex < points.size(); ++vertex) {
    Vec3d position;
    Vec3d normal;
    for (auto [at, end] = offsets_of_point.equal_range(points[vertex]); at != end; ++at) {
      const std::size_t i = at->second;
      const double weight = i < shape.offset_weights.count ? shape.offset_weights[i] : 1;
      position += vector_of(shape.position_offsets[i]) * weight;
      if (has_normals && i < shape.normal_offsets.count)
        normal += vector_of(shape.normal_offsets[i]) * weight;
    }
    if (position == Vec3d{}) continue;
    target.vertices.push_back(vertex);
    target.positions.push_back(cast<float>(position));
    target.normals.push_back(cast<float>(normal));
  }
  if (std::ranges::count(target.normals, Vec3{}) == std::ssize(target.normals))
    target.normals.clear();
  return target;
}

class MeshReader {
 public:
  explicit MeshReader(Import& import) : import_(&import), scene_(&import.tree.scene) {}

  void read_node(int index) {
    const ufbx_node& node = *import_->nodes[index];
    const ufbx_mesh& source = *node.mesh;
    const std::string& name = scene_->joints[index].name;
    const std::vector<Channel> channels = name_channels(source, name);
    const ufbx_skin_deformer* skin =
        source.skin_deformers.count > 0 ? source.skin_deformers[0] : nullptr;
    if (skin != nullptr && (skin->weights.count == 0 || skin->clusters.count >= 0xFFFF))
      skin = nullptr;
    if (skin != nullptr) add_skin(*skin, name);

    std::vector<SourceMesh> parts;
    for (const std::uint32_t slot : source.material_part_usage_order) {
      const ufbx_mesh_part& part = source.material_parts[slot];
      if (!spend(3 * part.num_triangles + part.num_faces)) return;
      SourceMesh mesh{.joint = index};
      const std::vector<std::uint32_t> points = read_surface(source, part, mesh);
      if (points.empty()) continue;
      if (skin != nullptr) read_weights(*skin, index, points, mesh);
      if (skin == nullptr) mesh.joint_from_mesh = matrix_of(node.geometry_to_node);
      read_targets(channels, points, mesh);
      if (slot < node.materials.count) set_material(*node.materials[slot], mesh);
      parts.push_back(std::move(mesh));
    }
    if (!parts.empty())
      import_->channels.insert(import_->channels.end(), channels.begin(), channels.end());
    dcc::add_object(name, std::move(parts), *scene_, import_->notes);
  }

  void finish() && { scene_->appearance = std::move(materials_).finish(); }

 private:
  /// Any number of nodes may share one mesh, and of meshes one shape. Copying a number is far less
  /// work than evaluating a curve.
  bool spend(std::size_t numbers) {
    return import_->follower.spend(static_cast<double>(numbers) / 4);
  }

  /// A target is "node.channel". A channel's in-between shapes add their percentages.
  std::vector<Channel> name_channels(const ufbx_mesh& mesh, const std::string& node) {
    std::vector<Channel> channels;
    for (const ufbx_blend_deformer* deformer : mesh.blend_deformers) {
      for (const ufbx_blend_channel* source : deformer->channels) {
        if (!spend(64 * (source->keyframes.count + 1))) return {};
        Channel& channel = channels.emplace_back(Channel{source});
        for (const ufbx_blend_keyframe& key : source->keyframes) {
          std::string name = node + "." + text_of(source->name);
          if (&key != source->keyframes.end() - 1)
            name += "@" + detail::to_text(100 * key.target_weight);
          const std::size_t uses = ++target_names_[name];
          channel.targets.push_back(uses == 1 ? name : name + "_" + std::to_string(uses));
        }
      }
    }
    return channels;
  }

  void read_targets(std::span<const Channel> channels, std::span<const std::uint32_t> points,
                    SourceMesh& mesh) {
    for (const auto& [source, names] : channels) {
      for (std::size_t i = 0; i < names.size(); ++i) {
        const ufbx_blend_keyframe& key = source->keyframes[i];
        if (!spend(key.shape->num_offsets + points.size() / 8 + 64)) return;
        SourceMorphTarget& target =
            mesh.targets.emplace_back(read_shape(*key.shape, points, !mesh.normals.empty()));
        target.name = names[i];
        target.rest_weight = static_cast<float>(std::clamp(key.effective_weight, -1e30, 1e30));
      }
    }
  }

  void add_skin(const ufbx_skin_deformer& source, const std::string& name) {
    SourceSkin& skin = scene_->skins.emplace_back(SourceSkin{name});
    entries_.clear();
    std::map<int, std::uint16_t> entry_of_joint;
    for (const ufbx_skin_cluster* cluster : source.clusters) {
      const int joint = import_->indices[cluster->bone_node->typed_id];
      if (joint < 0 || !spend(16)) {
        entries_.emplace_back();
        continue;
      }
      const Mat4d bind = matrix_of(cluster->geometry_to_bone);
      const auto [entry, is_new] =
          entry_of_joint.emplace(joint, static_cast<std::uint16_t>(skin.joints.size()));
      const bool is_twin = !is_new && skin.inverse_binds[entry->second] == bind;
      entries_.emplace_back(is_twin ? entry->second
                                    : static_cast<std::uint16_t>(skin.joints.size()));
      if (is_twin) continue;
      skin.joints.push_back(joint);
      skin.inverse_binds.push_back(bind);
    }
    own_entry_.reset();
  }

  /// A vertex without weights stays with its mesh's node.
  std::uint16_t own_entry(int node) {
    SourceSkin& skin = scene_->skins.back();
    if (!own_entry_) {
      own_entry_ = static_cast<std::uint16_t>(skin.joints.size());
      skin.joints.push_back(node);
      skin.inverse_binds.push_back(matrix_of(import_->nodes[node]->geometry_to_node));
    }
    return *own_entry_;
  }

  void read_weights(const ufbx_skin_deformer& skin, int node, std::span<const std::uint32_t> points,
                    SourceMesh& mesh) {
    mesh.skin = static_cast<int>(scene_->skins.size() - 1);
    mesh.influences = std::clamp<std::size_t>(skin.max_weights_per_vertex, 1, kMostWeights);
    for (const std::uint32_t point : points) {
      const ufbx_skin_vertex vertex =
          point < skin.vertices.count ? skin.vertices[point] : ufbx_skin_vertex{};
      const std::size_t first = mesh.joints.size();
      for (std::size_t i = 0; i < std::min<std::size_t>(vertex.num_weights, mesh.influences); ++i) {
        const auto [cluster, weight] = skin.weights[vertex.weight_begin + i];
        const std::optional<std::uint16_t> entry = entries_[cluster];
        if (!entry) continue;
        mesh.joints.push_back(*entry);
        mesh.weights.push_back(static_cast<float>(std::min(weight, 1e30)));
      }
      if (mesh.joints.size() == first) {
        mesh.joints.push_back(own_entry(node));
        mesh.weights.push_back(1);
      }
      mesh.joints.resize(first + mesh.influences);
      mesh.weights.resize(first + mesh.influences);
      mesh.dual_weights.push_back(
          vertex.dq_weight > 0 ? static_cast<float>(std::min(vertex.dq_weight, 1.0)) : 0);
    }
    if (mesh.skinning() == Skinning::kLinear) mesh.dual_weights.clear();
  }

  int map_of(const ufbx_material_map& map) {
    if (map.texture == nullptr || !map.texture_enabled || map.texture->file_textures.count == 0)
      return -1;
    const ufbx_texture& file = *map.texture->file_textures[0];
    const std::string name =
        text_of(file.relative_filename.length > 0 ? file.relative_filename : file.filename);
    if (name.empty()) return -1;
    return materials_.add_texture(
        name, {static_cast<const std::byte*>(file.content.data), file.content.size});
  }

  dcc::Material material_of(const ufbx_material& source, bool has_uvs) {
    const ufbx_material_pbr_maps& maps = source.pbr;
    dcc::Material material{text_of(source.name)};
    if (maps.base_color.has_value) material.colour = vector_of(maps.base_color.value_vec3);
    material.glow = vector_of(maps.emission_color.value_vec3) * maps.emission_factor.value_real;
    material.opacity = maps.opacity.has_value ? maps.opacity.value_real
                                              : ufbx_find_real(&source.props, "Opacity", 1);
    if (maps.metalness.has_value) material.metallic = maps.metalness.value_real;
    if (maps.roughness.has_value) material.roughness = maps.roughness.value_real;
    if (!has_uvs) return material;
    material.colour_map = map_of(maps.base_color);
    material.normal_map = map_of(maps.normal_map);
    material.glow_map = map_of(maps.emission_color);
    return material;
  }

  void set_material(const ufbx_material& source, SourceMesh& mesh) {
    // glTF allows no texture on a mesh without coordinates.
    const bool has_maps = !mesh.uvs.empty() && source.textures.count > 0;
    const auto [entry, is_new] = material_indices_.emplace(
        std::pair(source.typed_id, has_maps), static_cast<int>(material_indices_.size()));
    if (is_new) materials_.add(material_of(source, has_maps));
    mesh.material = text_of(source.name);
    mesh.appearance.material = entry->second;
  }

  Import* import_;
  Scene* scene_;
  dcc::Materials materials_;
  std::map<std::pair<std::uint32_t, bool>, int> material_indices_;
  std::map<std::string, std::size_t> target_names_;
  /// Of the latest skin: the entry of each of its clusters, and that of its mesh's node.
  std::vector<std::optional<std::uint16_t>> entries_;
  std::optional<std::uint16_t> own_entry_;
};

}  // namespace

double shape_weight(const ufbx_blend_channel& channel, std::size_t shape, double weight) {
  // A stop is a shape's index, or this for the mesh as it is, at a weight of 0.
  const std::size_t neutral = channel.keyframes.count;
  const auto weight_at = [&](std::size_t stop) {
    return stop == neutral ? 0 : channel.keyframes[stop].target_weight;
  };
  std::size_t inner = neutral;
  std::size_t outer = neutral;
  for (std::size_t i = 0; i < neutral; ++i) {
    const std::size_t stop = weight > 0 ? i : neutral - 1 - i;
    if ((weight_at(stop) < 0) == (weight > 0)) {
      // With no shape on the weight's own side, the nearest on the other is reversed.
      if (outer == neutral) inner = stop;
      continue;
    }
    inner = std::exchange(outer, stop);
    if (std::abs(weight_at(stop)) > std::abs(weight)) break;
  }
  if (weight_at(outer) == weight_at(inner)) return 0;
  const double t = (weight - weight_at(inner)) / (weight_at(outer) - weight_at(inner));
  return shape == outer ? t : shape == inner ? 1 - t : 0;
}

Result<void> read_meshes(Import& import) {
  MeshReader reader(import);
  for (int node = 0; node < std::ssize(import.nodes); ++node) {
    if (import.nodes[node]->mesh != nullptr) reader.read_node(node);
    if (import.follower.result()) continue;
    return failure(ErrorCode::kLimit,
                   "its meshes and their copies pass the limit for a file of this size");
  }
  std::move(reader).finish();
  return {};
}

}  // namespace tarsus::fbx
