#include <algorithm>
#include <array>
#include <map>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/read_steps.hpp"
#include "formats/gltf/write/steps.hpp"
#include "tarsus/scene/axes.hpp"

// What change_axes() and scale_lengths() do to a scene, done to the whole of its file: also to
// other scenes, levels of detail and hidden nodes.

namespace tarsus::gltf::out {
namespace {

Mat4d reoriented(const Original& change, Mat4d matrix) {
  detail::AxisChange(change.axes).apply(matrix);
  return Mat4d::from_columns(matrix.column(0), matrix.column(1), matrix.column(2),
                             matrix.column(3) * change.scale);
}

class Reorienter {
 public:
  Reorienter(const Original& change, Document& document)
      : change_(&change), axes_(change.axes), document_(&document), buffer_(document) {}

  void change_nodes(const Rig& rig) {
    for (std::size_t index = 0; index < rig.nodes.size(); ++index) {
      Value& node = items(document_->json, "nodes")[index];
      if (!node["matrix"].is_null()) {
        set(node, "matrix", Value::array(reoriented(*change_, matrix_of(node)).m));
      } else if (rig.nodes[index].expression.empty()) {
        Transformd local = transform_of(node);
        axes_.apply(local);
        local.translation *= change_->scale;
        set_transform(node, local);
      }
      if (!node["extensions"][kInstancing].is_null()) {
        for (Value& attribute : items(*find(*find(node, "extensions"), kInstancing), "attributes"))
          change_accessor(attribute, /*is_offset=*/false);
      }
      if (change_->axes != Mat3d{}) keep_aim(index);
    }
  }

  void change_meshes() {
    for (Value& mesh : items(document_->json, "meshes")) {
      for (Value& primitive : items(mesh, "primitives")) {
        if (axes_.sign() < 0) reverse_triangles(primitive);
        for (Value& attribute : items(primitive, "attributes"))
          change_accessor(attribute, /*is_offset=*/false);
        for (Value& target : items(primitive, "targets")) {
          for (Value& attribute : target.children) change_accessor(attribute, /*is_offset=*/true);
        }
      }
    }
    for (Value& skin : items(document_->json, "skins")) {
      if (Value* const binds = find(skin, "inverseBindMatrices"))
        change_accessor(*binds, /*is_offset=*/false);
    }
  }

  [[nodiscard]] Result<void> result() const { return result_; }

 private:
  /// A camera or a light looks along its own -z whatever the world's axes are, so it moves to a
  /// child that is turned back.
  void keep_aim(std::size_t index) {
    Value& node = items(document_->json, "nodes")[index];
    const Value light = node["extensions"][kLights];
    if (node["camera"].is_null() && light.is_null()) return;
    Value child = Object()
                      .json("camera", node["camera"])
                      .json("extensions", Object().json(kLights, light).close())
                      .close();
    set_transform(child,
                  decompose(axes_.whole() * to_matrix(Transformd{.scale = {axes_.sign(), 1, 1}})));
    erase(node, "camera");
    erase_extension(node, kLights);
    Value children = Value::array(node["children"].children);
    children.children.emplace_back((*document_)["nodes"].children.size());
    set(node, "children", children);
    document_->append("nodes", Object(child));
  }

  void reverse_triangles(Value& primitive) {
    Result<SourceMesh> mesh = read_primitive(*document_, primitive, std::nullopt);
    if (!mesh) result_ = failure(mesh.error());
    if (!mesh || mesh->indices.empty()) return;
    for (std::size_t i = 0; i < mesh->indices.size(); i += 3)
      std::swap(mesh->indices[i + 1], mesh->indices[i + 2]);
    erase(primitive, "mode");
    set(primitive, "indices", buffer_.add_indices(mesh->indices));
  }

  /// Points the use of an accessor at a changed copy, if its key says that it has a direction.
  void change_accessor(Value& use, bool is_offset) {
    const std::string& role = use.key;
    const bool is_direction = role == "NORMAL" || role == "TANGENT";
    const bool is_place = role == "POSITION" || role == "TRANSLATION";
    const bool is_matrix = role == "inverseBindMatrices";
    const bool turns = is_direction || role == "ROTATION" || role == "SCALE";
    if (!is_place && !is_matrix && !(turns && change_->axes != Mat3d{})) return;
    const auto [copy, is_new] = copies_.try_emplace({index_of(use), role}, 0);
    if (is_new) {
      const std::size_t width = is_matrix                                                 ? 16
                                : role == "ROTATION" || (role == "TANGENT" && !is_offset) ? 4
                                                                                          : 3;
      Result<std::vector<double>> values = read_accessor(*document_, index_of(use), width);
      if (!values) result_ = failure(values.error());
      if (!values) return;
      change_values(role, width, *values);
      copy->second = is_offset ? add_sparse(*values) : add_dense(*values, width, role);
    }
    assign(use, copy->second);
  }

  void change_values(const std::string& role, std::size_t width, std::span<double> values) const {
    if (role == "POSITION" || role == "TRANSLATION")
      return reorient(*change_, "translation", values);
    if (role == "ROTATION") return reorient(*change_, "rotation", values);
    if (role == "SCALE") return reorient(*change_, "scale", values);
    for (double* v = values.data(); v < values.data() + values.size(); v += width) {
      if (width == 16) {
        Mat4d matrix;
        std::copy_n(v, width, matrix.m.begin());
        std::ranges::copy(reoriented(*change_, matrix).m, v);
        continue;
      }
      const Vec3d turned = axes_.vector({v[0], v[1], v[2]});
      std::ranges::copy(std::array{turned.x, turned.y, turned.z}, v);
      if (width == 4) v[3] *= axes_.sign();
    }
  }

  int add_dense(std::span<const double> values, std::size_t width, const std::string& role) {
    const Use use = role == "NORMAL" || role == "TANGENT" ? Use::kAttribute : Use::kOther;
    return buffer_.add_floats(std::vector<float>(values.begin(), values.end()), width,
                              role == "POSITION" ? Use::kPositions : use);
  }

  int add_sparse(std::span<const double> values) {
    std::vector<std::uint32_t> vertices;
    std::vector<float> offsets;
    for (std::size_t vertex = 0; vertex < values.size() / 3; ++vertex) {
      const std::span<const double> offset = values.subspan(3 * vertex, 3);
      if (std::ranges::count(offset, 0) == 3) continue;
      vertices.push_back(static_cast<std::uint32_t>(vertex));
      offsets.insert(offsets.end(), offset.begin(), offset.end());
    }
    return buffer_.add_offsets(values.size() / 3, vertices, offsets);
  }

  const Original* change_;
  detail::AxisChange axes_;
  Document* document_;
  Buffer buffer_;
  std::map<std::pair<int, std::string>, int> copies_;
  Result<void> result_;
};

/// Multiplies the lengths and speeds in the parts of the VRM extensions that have any.
// NOLINTNEXTLINE(misc-no-recursion): the parser has bounded the depth.
void scale_avatar(Value& value, double factor, bool is_length = false) {
  constexpr auto kLengths = std::to_array<std::string_view>(
      {"offset", "tail", "radius", "hitRadius", "stiffness", "stiffiness", "gravityPower",
       "offsetFromHeadBone", "firstPersonBoneOffset"});
  if (value.key == "expressions" || value.key == "extras") return;
  is_length = is_length || std::ranges::count(kLengths, value.key) > 0;
  if (is_length && value.is_number()) assign(value, value.number * factor);
  for (Value& child : value.children) scale_avatar(child, factor, is_length);
}

}  // namespace

void reorient(const Original& change, std::string_view path, std::span<double> values) {
  const detail::AxisChange axes(change.axes);
  for (std::size_t i = 0; i < values.size(); i += path == "rotation" ? 4 : 3) {
    const Vec3d given{values[i], values[i + 1], values[i + 2]};
    const Vec3d v = path == "scale"
                        ? axes.scale(given)
                        : axes.vector(given) * (path == "rotation" ? axes.sign() : change.scale);
    std::ranges::copy(std::array{v.x, v.y, v.z}, &values[i]);
  }
}

Result<void> reorient(const Original& change, const Rig& rig, Document& document) {
  if (change.axes == Mat3d{} && change.scale == 1) return {};
  Reorienter reorienter(change, document);
  reorienter.change_nodes(rig);
  reorienter.change_meshes();
  for (Value& extension : items(document.json, "extensions")) {
    if (extension.key.starts_with("VRM")) scale_avatar(extension, change.scale);
  }
  return reorienter.result();
}

}  // namespace tarsus::gltf::out
