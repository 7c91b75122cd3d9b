#include "formats/gltf/read_steps.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "accessor.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::gltf {
namespace {

constexpr std::size_t kInfluencesInSet = 4;
constexpr int kTriangleStrip = 5;
constexpr int kTriangleFan = 6;

/// Reads a primitive's attributes and remembers the first fault. After one, all are empty.
class AttributeReader {
 public:
  AttributeReader(const Document& document, std::size_t vertex_count)
      : document_(&document), count_(vertex_count) {}

  /// Empty if there is no such attribute.
  std::vector<double> numbers(const Value& attributes, const std::string& name, std::size_t width) {
    const int accessor = index_of(attributes[name]);
    if (accessor < 0 || error_) return {};
    Result<std::vector<double>> read = read_accessor(*document_, accessor, width);
    if (read && read->size() == count_ * width) return std::move(*read);
    fail(read ? Error(ErrorCode::kBadInput, "its positions and its " + name +
                                                " differ in count: " + std::to_string(count_) +
                                                " and " + std::to_string(read->size() / width))
              : read.error().at(name));
    return {};
  }

  std::vector<Vec3> vectors(const Value& attributes, const std::string& name) {
    return vectors_in(numbers(attributes, name, 3), 3);
  }

  static std::vector<Vec3> vectors_in(const std::vector<double>& numbers, std::size_t width) {
    std::vector<Vec3> vectors(numbers.size() / width);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      const double* v = &numbers[i * width];
      vectors[i] = cast<float>(Vec3d{v[0], v[1], v[2]});
    }
    return vectors;
  }

  void fail(const Error& error) {
    if (!error_) error_ = error;
  }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  const Document* document_;
  std::size_t count_;
  std::optional<Error> error_;
};

void read_surface(AttributeReader& in, const Value& attributes, SourceMesh& mesh) {
  mesh.positions = in.vectors(attributes, "POSITION");
  mesh.normals = in.vectors(attributes, "NORMAL");
  const std::vector<double> tangents = in.numbers(attributes, "TANGENT", 4);
  mesh.tangents = AttributeReader::vectors_in(tangents, 4);
  for (std::size_t i = 3; i < tangents.size(); i += 4) {
    mesh.tangent_signs.push_back(tangents[i] < 0 ? -1 : 1);
  }
  const std::vector<double> uvs = in.numbers(attributes, "TEXCOORD_0", 2);
  for (std::size_t i = 0; i < uvs.size(); i += 2) {
    mesh.uvs.push_back({static_cast<float>(uvs[i]), static_cast<float>(uvs[i + 1])});
  }
}

/// Colours, further texture coordinates, and what an application has added.
void read_other_attributes(const Document& document, AttributeReader& in, const Value& attributes,
                           SourceMesh& mesh) {
  for (const Value& attribute : attributes.children) {
    const std::string& name = attribute.key;
    const std::size_t width = width_of(at(document["accessors"], index_of(attribute)));
    const bool is_other = name.starts_with("COLOR_") || name.starts_with('_') ||
                          (name.starts_with("TEXCOORD_") && name != "TEXCOORD_0");
    if (!is_other || width > 4 || in.error()) continue;
    // A fault here is no reason to refuse the animation.
    const std::vector<double> values = AttributeReader(in).numbers(attributes, name, width);
    if (name == kDualWeights && width == 1 && mesh.influences > 0) {
      for (const double weight : values)
        mesh.dual_weights.push_back(static_cast<float>(std::clamp(weight, 0.0, 1.0)));
    } else if (!values.empty()) {
      mesh.appearance.attributes.push_back({name, width, {values.begin(), values.end()}});
    }
  }
}

void read_influence_sets(AttributeReader& in, const Value& attributes, std::size_t skin_size,
                         SourceMesh& mesh) {
  std::size_t sets = 0;
  while (!attributes["JOINTS_" + std::to_string(sets)].is_null() &&
         !attributes["WEIGHTS_" + std::to_string(sets)].is_null()) {
    ++sets;
  }
  mesh.influences = sets * kInfluencesInSet;
  mesh.joints.resize(mesh.influences * mesh.positions.size());
  mesh.weights.resize(mesh.joints.size());
  const auto limit = static_cast<double>(std::min<std::size_t>(skin_size, 0x10000));
  for (std::size_t set = 0; set < sets; ++set) {
    const auto joints = in.numbers(attributes, "JOINTS_" + std::to_string(set), kInfluencesInSet);
    const auto weights = in.numbers(attributes, "WEIGHTS_" + std::to_string(set), kInfluencesInSet);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::size_t vertex = i / kInfluencesInSet;
      const std::size_t slot = (vertex * sets + set) * kInfluencesInSet + i % kInfluencesInSet;
      if (joints[i] >= 0 && joints[i] < limit) {
        mesh.joints[slot] = static_cast<std::uint16_t>(joints[i]);
        mesh.weights[slot] = static_cast<float>(weights[i]);
      } else if (weights[i] != 0) {
        return in.fail({ErrorCode::kBadInput, "vertex " + std::to_string(vertex) +
                                                  " follows joint " + detail::to_text(joints[i]) +
                                                  " of a skin that has " +
                                                  std::to_string(skin_size)});
      }
    }
  }
}

/// Keeps only the vertices that move, which in a face are few.
SourceMorphTarget read_morph_target(AttributeReader& in, const Value& attributes,
                                    const SourceMesh& mesh) {
  const auto offsets = [&](const std::vector<Vec3>& base, const std::string& name) {
    return base.empty() ? std::vector<Vec3>() : in.vectors(attributes, name);
  };
  std::vector<Vec3> positions = offsets(mesh.positions, "POSITION");
  positions.resize(mesh.positions.size());
  const std::vector<Vec3> normals = offsets(mesh.normals, "NORMAL");
  const std::vector<Vec3> tangents = offsets(mesh.tangents, "TANGENT");

  SourceMorphTarget target;
  for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
    const auto moves = [&](const std::vector<Vec3>& v) {
      return !v.empty() && v[vertex] != Vec3{};
    };
    if (!moves(positions) && !moves(normals) && !moves(tangents)) continue;
    target.vertices.push_back(vertex);
    target.positions.push_back(positions[vertex]);
    if (!normals.empty()) target.normals.push_back(normals[vertex]);
    if (!tangents.empty()) target.tangents.push_back(tangents[vertex]);
  }
  return target;
}

std::vector<std::uint32_t> triangles_of(std::vector<std::uint32_t> corners, int mode) {
  if (mode == kTriangles) {
    corners.resize(corners.size() / 3 * 3);
    return corners;
  }
  std::vector<std::uint32_t> triangles;
  for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
    if (mode == kTriangleStrip) {
      triangles.insert(triangles.end(),
                       {corners[i], corners[i + 1 + i % 2], corners[i + 2 - i % 2]});
    } else if (mode == kTriangleFan) {
      triangles.insert(triangles.end(), {corners[i + 1], corners[i + 2], corners[0]});
    }
  }
  return triangles;
}

}  // namespace

Result<std::vector<std::uint32_t>> read_corners(const Document& document, int accessor,
                                                std::size_t vertex_count) {
  std::vector<std::uint32_t> corners;
  if (accessor < 0) {
    corners.resize(vertex_count);
    std::iota(corners.begin(), corners.end(), 0);
    return corners;
  }
  const Result<std::vector<double>> numbers = read_accessor(document, accessor, 1);
  if (!numbers) return failure(numbers.error().at("indices"));
  for (const double index : *numbers) {
    if (index < 0 || index >= static_cast<double>(vertex_count)) {
      return failure(ErrorCode::kBadInput, place("indices", corners.size()) + " is " +
                                               detail::to_text(index) + ", but there are " +
                                               std::to_string(vertex_count) + " vertices");
    }
    corners.push_back(static_cast<std::uint32_t>(index));
  }
  return corners;
}

Result<SourceMesh> read_primitive(const Document& document, const Value& primitive,
                                  std::optional<std::size_t> skin_size) {
  SourceMesh mesh;
  const Value& attributes = primitive["attributes"];
  const int positions = index_of(attributes["POSITION"]);
  if (positions < 0) return mesh;

  AttributeReader in(document, count_of(at(document["accessors"], positions)["count"]));
  read_surface(in, attributes, mesh);
  if (skin_size) read_influence_sets(in, attributes, *skin_size, mesh);
  read_other_attributes(document, in, attributes, mesh);
  for (const Value& target : primitive["targets"].children)
    mesh.targets.push_back(read_morph_target(in, target, mesh));
  if (in.error()) return failure(*in.error());

  auto corners = read_corners(document, index_of(primitive["indices"]), mesh.positions.size());
  if (!corners) return failure(corners.error());
  const int mode = primitive["mode"].is_null() ? kTriangles : index_of(primitive["mode"]);
  if (mode < kTriangles) {
    mesh.appearance.mode = mode;
    mesh.appearance.corners = *corners;
  }
  mesh.indices = triangles_of(std::move(*corners), mode);
  mesh.appearance.material = index_of(primitive["material"]);
  if (mesh.appearance.material >= 0)
    mesh.material = at(document["materials"], mesh.appearance.material)["name"].text;
  return mesh;
}

}  // namespace tarsus::gltf
