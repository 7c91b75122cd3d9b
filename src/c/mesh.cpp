// Meshes, skins, morph targets and CPU skinning.

#include <algorithm>
#include <string_view>

#include "c/arguments.hpp"
#include "c/handles.hpp"
#include "tarsus/anim/skin.hpp"
#include "tarsus/anim/skinning.hpp"

namespace c = tarsus::c;

struct tarsus_skinner {
  /// Keeps `mesh` alive.
  tarsus::Archive archive;
  tarsus::Mesh mesh;
  tarsus::Normals normals;
  std::vector<float> morph_weights;
  /// Empty for linear blend skinning.
  std::vector<tarsus::DualQuat> dual_palette;
};

namespace {

template <class Items>
auto first_or_null(const Items& items) {
  return items.empty() ? nullptr : items.data();
}

int32_t add_skin(tarsus_archive& handle, const tarsus::Skin& skin) {
  handle.skins.push_back({&skin,
                          {.name = skin.name.c_str(),
                           .joints = first_or_null(skin.joints),
                           .inverse_binds = c::floats_in(skin.inverse_binds),
                           .palette_size = static_cast<int32_t>(skin.joints.size())}});
  return static_cast<int32_t>(handle.skins.size() - 1);
}

void add_mesh(tarsus_archive& handle, const tarsus::Mesh& mesh) {
  const auto copy = [&](std::string_view name) {
    return handle.mesh_names.emplace_back(name).c_str();
  };
  const bool is_rigid = mesh.influences.per_vertex == 0;
  handle.meshes.push_back(
      {{.name = copy(mesh.name),
        .material = copy(mesh.material),
        .positions = c::floats_in(mesh.positions),
        .normals = c::floats_in(mesh.normals),
        .tangents = c::floats_in(mesh.tangents),
        .tangent_signs = first_or_null(mesh.tangent_signs),
        .uvs = c::floats_in(mesh.uvs),
        .joints = first_or_null(mesh.influences.joints),
        .weights = first_or_null(mesh.influences.weights),
        .indices = first_or_null(mesh.indices),
        .vertex_count = static_cast<int32_t>(mesh.positions.size()),
        .index_count = static_cast<int32_t>(mesh.indices.size()),
        .influence_count = static_cast<int32_t>(mesh.influences.per_vertex),
        .morph_target_count = static_cast<int32_t>(mesh.targets.size()),
        .skin = is_rigid ? add_skin(handle, *mesh.skin)
                         : static_cast<int32_t>(mesh.skin - handle.archive.skins().data()),
        .dual_quaternions = mesh.skinning != tarsus::Skinning::kLinear,
        .dual_weights = first_or_null(mesh.dual_weights)}});
  for (const tarsus::MorphTarget& target : mesh.targets) {
    handle.meshes.back().targets.push_back(
        {.name = copy(target.name),
         .vertices = first_or_null(target.vertices),
         .positions = c::floats_in(target.positions),
         .normals = c::floats_in(target.normals),
         .tangents = c::floats_in(target.tangents),
         .vertex_count = static_cast<int32_t>(target.vertices.size()),
         .rest_weight = target.rest_weight});
  }
}

template <class Matrix>
bool write_palette(const tarsus_archive& archive, int32_t skin, const float* matrices,
                   int32_t joint_count, float* palette, int32_t palette_size, tarsus_error* error) {
  const auto* const found = c::checked_item_at("skin", archive.skins, skin, error);
  if (found == nullptr ||
      !c::check_count("joint_count", joint_count, archive.archive.skeleton().joint_count(),
                      error) ||
      !c::check_count("palette_size", palette_size, found->source->joints.size(), error))
    return false;
  to_skinning_matrices(*found->source, c::floats_as<const tarsus::Mat4>(matrices, joint_count),
                       c::floats_as<Matrix>(palette, palette_size));
  return true;
}

bool check_stride(const char* name, int32_t stride, tarsus_error* error) {
  return stride == 0 || (stride >= 12 && stride % 4 == 0) ||
         c::refuse(name + (" is " + std::to_string(stride)) +
                       ", but must be 0 or a multiple of 4 from 12 up",
                   error);
}

/// Empty unless both the caller and the mesh have this attribute.
tarsus::Strided<tarsus::Vec3> buffer_for(std::span<const tarsus::Vec3> attribute, float* first,
                                         int32_t stride) {
  if (first == nullptr) return {};
  return {reinterpret_cast<tarsus::Vec3*>(first), attribute.size(),
          stride != 0 ? static_cast<std::size_t>(stride) : sizeof(tarsus::Vec3)};
}

}  // namespace

void c::list_meshes(tarsus_archive& handle) {
  for (const Skin& skin : handle.archive.skins()) add_skin(handle, skin);
  for (const Mesh& mesh : handle.archive.meshes()) add_mesh(handle, mesh);
}

int32_t tarsus_archive_skin_count(const tarsus_archive* archive) {
  return static_cast<int32_t>(archive->skins.size());
}

const tarsus_skin* tarsus_archive_skin(const tarsus_archive* archive, int32_t skin) {
  const auto* const found = c::item_at(archive->skins, skin);
  return found != nullptr ? &found->view : nullptr;
}

int32_t tarsus_archive_mesh_count(const tarsus_archive* archive) {
  return static_cast<int32_t>(archive->meshes.size());
}

const tarsus_mesh* tarsus_archive_mesh(const tarsus_archive* archive, int32_t mesh) {
  const auto* const found = c::item_at(archive->meshes, mesh);
  return found != nullptr ? &found->view : nullptr;
}

const tarsus_morph_target* tarsus_archive_morph_target(const tarsus_archive* archive, int32_t mesh,
                                                       int32_t target) {
  const auto* const found = c::item_at(archive->meshes, mesh);
  return found != nullptr ? c::item_at(found->targets, target) : nullptr;
}

bool tarsus_archive_find_morph_weights(const tarsus_archive* archive, int32_t mesh, int32_t clip,
                                       const float* tracks, int32_t track_count, float* weights,
                                       int32_t morph_target_count, tarsus_error* error) {
  const auto* const morphed = c::checked_item_at("mesh", archive->archive.meshes(), mesh, error);
  if (morphed == nullptr) return false;
  const auto* const played = c::checked_item_at("clip", archive->archive.clips(), clip, error);
  if (played == nullptr ||
      !c::check_count("track_count", track_count, played->track_count(), error) ||
      !c::check_count("morph_target_count", morph_target_count, morphed->targets.size(), error))
    return false;
  find_morph_weights(*morphed, *played, {tracks, played->track_count()},
                     {weights, morphed->targets.size()});
  return true;
}

bool tarsus_archive_skinning_matrices(const tarsus_archive* archive, int32_t skin,
                                      const float* matrices, int32_t joint_count, float* palette,
                                      int32_t palette_size, tarsus_error* error) {
  return write_palette<tarsus::Mat4>(*archive, skin, matrices, joint_count, palette, palette_size,
                                     error);
}

bool tarsus_archive_skinning_matrices_3x4(const tarsus_archive* archive, int32_t skin,
                                          const float* matrices, int32_t joint_count,
                                          float* palette, int32_t palette_size,
                                          tarsus_error* error) {
  return write_palette<tarsus::Mat3x4>(*archive, skin, matrices, joint_count, palette, palette_size,
                                       error);
}

tarsus_skinner* tarsus_skinner_create(const tarsus_archive* archive, int32_t mesh,
                                      const tarsus_skinner_options* options, tarsus_error* error) {
  const auto* const found = c::checked_item_at("mesh", archive->archive.meshes(), mesh, error);
  if (found == nullptr) return nullptr;
  const tarsus_skinner_options given = options != nullptr ? *options : tarsus_skinner_options{};
  auto* const skinner =
      new tarsus_skinner{archive->archive, *found,
                         given.exact_normals ? tarsus::Normals::kExact : tarsus::Normals::kFast};
  for (const tarsus::MorphTarget& target : found->targets)
    skinner->morph_weights.push_back(target.rest_weight);
  if (given.dual_quaternions) skinner->mesh.skinning = tarsus::Skinning::kDualQuaternion;
  if (skinner->mesh.skinning != tarsus::Skinning::kLinear)
    skinner->dual_palette.resize(found->skin->joints.size());
  return skinner;
}

void tarsus_skinner_destroy(tarsus_skinner* skinner) { delete skinner; }

bool tarsus_skinner_set_morph_weights(tarsus_skinner* skinner, const float* weights,
                                      int32_t morph_target_count, tarsus_error* error) {
  const std::size_t count = skinner->morph_weights.size();
  if (!c::check_count("morph_target_count", morph_target_count, count, error) ||
      !c::check_finite("the weights", {weights, count}, error))
    return false;
  std::copy_n(weights, count, skinner->morph_weights.begin());
  return true;
}

bool tarsus_skinner_skin(tarsus_skinner* skinner, const float* palette, int32_t palette_size,
                         const tarsus_vertex_buffers* out, tarsus_error* error) {
  const tarsus::Mesh& mesh = skinner->mesh;
  if (!c::check_count("palette_size", palette_size, mesh.skin->joints.size(), error) ||
      !c::check_count("vertex_count", out->vertex_count, mesh.positions.size(), error) ||
      !check_stride("position_stride", out->position_stride, error) ||
      !check_stride("normal_stride", out->normal_stride, error) ||
      !check_stride("tangent_stride", out->tangent_stride, error) ||
      !c::check_array("positions", out->positions, out->vertex_count, error))
    return false;
  const tarsus::VertexBuffers buffers{
      buffer_for(mesh.positions, out->positions, out->position_stride),
      buffer_for(mesh.normals, out->normals, out->normal_stride),
      buffer_for(mesh.tangents, out->tangents, out->tangent_stride)};

  tarsus::Vertices vertices = mesh.vertices();
  if (std::ranges::any_of(skinner->morph_weights, [](float weight) { return weight != 0; })) {
    morph(mesh, skinner->morph_weights, buffers);
    vertices = buffers;
  }
  const auto matrices = c::floats_as<const tarsus::Mat4>(palette, palette_size);
  skin(mesh, vertices, matrices, skinner->dual_palette, buffers, skinner->normals);
  return true;
}
