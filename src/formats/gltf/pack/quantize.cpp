#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/pack/steps.hpp"
#include "formats/gltf/write/buffer.hpp"
#include "tarsus/scene/curves.hpp"

// Chooses how finely each attribute is stored. Positions stay floats in the mesh's own units,
// rounded to a lattice, so that no node or bind matrix has to undo a quantization.

namespace tarsus::gltf::pack {
namespace {

/// The least and the most of the error that positions get, and that weights do.
constexpr double kLeastShare = 0.08;
constexpr double kMostShare = 0.25;
/// The most that morph offsets get in a mesh without a skin, where weights and binds take none.
constexpr double kMostMorphShare = 0.6;
/// A lattice of this step moves a point by at most 1.
constexpr double kStepOfUnitError = 1.1547;
/// However small a rigid mesh is beside the error, it keeps so many steps across.
constexpr double kFewestSteps = 512;
/// For the first set of texture coordinates, a quarter of a texel of 1,024. Light maps are finer.
constexpr double kFirstUvStep = 0x1p-12;
constexpr double kOtherUvStep = 0x1p-14;
constexpr double kMorphedDirectionStep = 0x1p-7;
/// The fraction of the meshes' share by which rounding one number of a bind matrix may move a
/// vertex. The number also keeps so many bits of its column's length.
constexpr double kBindShare = 0.04;
constexpr double kBindPrecision = 0x1p-15;
constexpr std::size_t kInfluences = 4;

/// How many numbers a model stores. Halving an error costs a bit for each, so each kind's share of
/// the error follows its count.
struct NumberCounts {
  double of_meshes = 1;
  double of_clips = 0;
  /// The offsets of targets that a clip drives, in meshes without a skin.
  double of_morphs = 0;
};

NumberCounts count_numbers(const Scene& model) {
  NumberCounts counts;
  std::set<std::string_view> driven;
  for (const SourceClip& clip : model.clips) {
    for (const SourceTrack& track : clip.tracks) driven.insert(track.name);
    detail::for_each_curve(clip, [&](const Curve& curve) {
      if (!std::ranges::equal(
              std::span(curve.values).subspan(detail::width_of(curve)),
              std::span(curve.values).first(curve.values.size() - detail::width_of(curve))))
        counts.of_clips += static_cast<double>(curve.values.size());
    });
  }
  for (const SourceMesh& mesh : model.meshes) {
    counts.of_meshes += 3 * static_cast<double>(mesh.positions.size());
    for (const SourceMorphTarget& target : mesh.targets) {
      if (mesh.skin < 0 && driven.contains(target.name))
        counts.of_morphs += 3 * static_cast<double>(target.positions.size());
    }
  }
  return counts;
}

double mesh_share(const Scene& model) {
  const auto [of_meshes, of_clips, of_morphs] = count_numbers(model);
  return std::clamp(of_meshes / (of_meshes + of_clips), kLeastShare, kMostShare);
}

double morph_share(const Scene& model) {
  const auto [of_meshes, of_clips, of_morphs] = count_numbers(model);
  return std::min(of_morphs / (of_meshes + of_clips + of_morphs), kMostMorphShare);
}

/// The most that a texture's transform, anywhere in the value, enlarges its coordinates.
double uv_stretch(const Value& value) {
  double most = 1;
  for (const Value& scale : value["KHR_texture_transform"]["scale"].children)
    most = std::max(most, std::abs(scale.number));
  for (const Value& child : value.children) most = std::max(most, uv_stretch(child));
  return most;
}

/// Adds the attributes that a material, or a part of one, needs for its textures.
void add_needs(const Value& value, std::set<std::string>& needs) {
  if (value.key.ends_with("Texture")) {
    const Value& own = value["extensions"]["KHR_texture_transform"]["texCoord"];
    const int set = index_below(own.is_null() ? value["texCoord"] : own, 100);
    needs.insert({"TEXCOORD_" + std::to_string(std::max(set, 0)), "TANGENT"});
  }
  for (const Value& child : value.children) add_needs(child, needs);
}

/// Whole numbers that add up to `total`, by largest remainders.
std::array<double, kInfluences> rounded_weights(std::span<const float> weights, double total) {
  std::array<double, kInfluences> whole{};
  std::array<double, kInfluences> remainders{};
  double left = total;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    left -= whole[i] = std::floor(weights[i] * total);
    remainders[i] = weights[i] * total - whole[i];
  }
  for (; left > 0; --left) {
    const auto largest = std::ranges::max_element(remainders);
    whole[largest - remainders.begin()] += 1;
    *largest = -1;
  }
  return whole;
}

class Quantizer {
 public:
  Quantizer(const Scene& model, const Sensitivity& sensitivity, const GltfPacking& options,
            const Document& document)
      : model_(&model),
        sensitivity_(&sensitivity),
        options_(&options),
        document_(&document),
        allowed_(mesh_share(model) * options.error),
        morph_ratio_(std::max(0.5, morph_share(model) / mesh_share(model))),
        uv_stretch_(uv_stretch(document["materials"])) {
    add_needs(document["materials"], needs_);
    // VRM 0.x names its textures outside the materials.
    if (!document["textures"].is_null()) needs_.insert({"TEXCOORD_0", "TANGENT"});
    for (const SourceMesh& mesh : model.meshes) {
      Box& box = boxes_[mesh.appearance.geometry];
      for (const Vec3 position : mesh.positions) box = merged(box, {position, position});
    }
  }

  /// Empty if an attribute cannot be read.
  [[nodiscard]] std::vector<Column> columns_of(const Geometry& geometry) const {
    const Value& primitive = *geometry.primitives.front();
    std::vector<Column> columns = influences_of(geometry);
    const bool has_influences = !columns.empty();
    const std::vector<Value>& targets = primitive["targets"].children;
    const std::size_t count = count_of(accessor_of(primitive["attributes"]["POSITION"])["count"]);
    for (int target = -1; target < std::ssize(targets); ++target) {
      for (const Value& attribute :
           (target < 0 ? primitive["attributes"] : targets[target]).children) {
        const std::string& name = attribute.key;
        const bool is_influence = target < 0 && (name == "JOINTS_0" || name == "WEIGHTS_0");
        if ((has_influences && is_influence) || is_dropped(name)) continue;
        const Value& accessor = accessor_of(attribute);
        const std::size_t width = width_of(accessor);
        const auto numbers = read_accessor(*document_, index_of(attribute), width);
        if (!numbers || name.empty() || width > 4 || numbers->size() != count * width) return {};
        Column& column =
            columns.emplace_back(quantized(geometry, name, target, *numbers, accessor));
        column.name = name;
        column.target = target;
      }
    }
    return columns;
  }

 private:
  [[nodiscard]] const Value& accessor_of(const Value& index) const {
    return at((*document_)["accessors"], index_of(index));
  }

  [[nodiscard]] bool is_dropped(const std::string& name) const {
    if (options_->keeps_unused_attributes) return false;
    if (name == "TANGENT") return !needs_.contains(name);
    // The sets must be numbered without a gap.
    const auto later = needs_.lower_bound(name);
    return name.starts_with("TEXCOORD_") && later == needs_.end();
  }

  [[nodiscard]] Column quantized(const Geometry& geometry, const std::string& name, int target,
                                 std::span<const double> numbers, const Value& accessor) const {
    const std::size_t width = width_of(accessor);
    if (index_of(accessor["componentType"]) != kFloat) return exact_column(numbers, accessor);
    if (name == "POSITION" && !geometry.uses.empty())
      return lattice_column(numbers, width, position_step(geometry, target >= 0));
    if ((name == "NORMAL" || name == "TANGENT") && width >= 3) {
      return target < 0 ? direction_column(numbers, width)
                        : lattice_column(numbers, width, kMorphedDirectionStep);
    }
    if (name.starts_with("TEXCOORD_")) {
      const double step = name == "TEXCOORD_0" ? kFirstUvStep : kOtherUvStep;
      return lattice_column(numbers, width, step / uv_stretch_);
    }
    // Linear colours need 12 bits for the darks of 8-bit sRGB.
    if (name.starts_with("COLOR_")) return lattice_column(numbers, width, 0x1p-12);
    return exact_column(numbers, accessor);
  }

  /// All parts of a mesh, and all meshes of a skin, get the same, so that seams stay closed.
  [[nodiscard]] double position_step(const Geometry& geometry, bool is_morph) const {
    double step = 1e30;
    for (const std::size_t use : geometry.uses) {
      const SourceMesh& mesh = model_->meshes[use];
      const double stretch = sensitivity_->stretch(use);
      // A mesh that is scaled to nothing may yet be shown by a page.
      double own = kStepOfUnitError * allowed_ / (stretch > 0 ? stretch : 1);
      const Box& box = boxes_.find(mesh.appearance.geometry)->second;
      const double size = length(cast<double>(box.high) - cast<double>(box.low));
      if (size > 0 && (mesh.skin < 0 || own > size / 16)) own = std::min(own, size / kFewestSteps);
      if (is_morph) {
        const double wider = mesh.skin < 0 && size > 0 ? morph_ratio_ * own : 0;
        own = std::max(own / 2, std::min(wider, size / kFewestSteps / 2)) /
              sensitivity_->morph_load(use);
      }
      step = std::min(step, own);
    }
    return step;
  }

  /// The joints and the weights, in 8 bits if that is fine enough and else in 16. Empty if they
  /// must stay as they are.
  [[nodiscard]] std::vector<Column> influences_of(const Geometry& geometry) const {
    const auto skinned = std::ranges::find_if(
        geometry.uses, [&](std::size_t use) { return model_->meshes[use].skin >= 0; });
    if (skinned == geometry.uses.end() ||
        !(*geometry.primitives.front())["attributes"]["JOINTS_1"].is_null())
      return {};
    const SourceMesh& mesh = model_->meshes[*skinned];
    for (const double total : {0xFF, 0xFFFF}) {
      std::vector<double> joints;
      std::vector<double> weights;
      for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const std::optional whole = weights_of(geometry, mesh, vertex, total);
        if (!whole) break;
        for (std::size_t i = 0; i < kInfluences; ++i) {
          weights.push_back((*whole)[i]);
          joints.push_back((*whole)[i] > 0 ? mesh.joints[vertex * mesh.influences + i] : 0);
        }
      }
      if (weights.size() < kInfluences * mesh.positions.size()) continue;
      std::vector columns{integer_column(joints, std::ranges::max(joints), /*is_normalized=*/false),
                          integer_column(weights, total, /*is_normalized=*/true)};
      columns[0].name = "JOINTS_0";
      columns[1].name = "WEIGHTS_0";
      return columns;
    }
    return {};
  }

  /// Empty if they would move the vertex too far. In 16 bits, each vertex uses only as many of the
  /// top ones as it needs.
  [[nodiscard]] std::optional<std::array<double, kInfluences>> weights_of(const Geometry& geometry,
                                                                          const SourceMesh& mesh,
                                                                          std::size_t vertex,
                                                                          double total) const {
    const std::size_t first = vertex * mesh.influences;
    const std::span<const float> given = std::span(mesh.weights).subspan(first, mesh.influences);
    for (int idle_bits = total > 0xFF ? 8 : 0; idle_bits >= 0; --idle_bits) {
      const double step = 1 << idle_bits;
      std::array whole = rounded_weights(given, std::ceil(total / step));
      for (double& weight : whole) weight *= step;
      whole[0] -= std::ceil(total / step) * step - total;
      std::array<float, kInfluences> weights{};
      std::ranges::transform(whole, weights.begin(),
                             [&](double weight) { return static_cast<float>(weight / total); });
      const auto is_near = [&](std::size_t use) {
        return model_->meshes[use].skin < 0 ||
               sensitivity_->reweighted(use, vertex,
                                        std::span(mesh.joints).subspan(first, mesh.influences),
                                        weights) <= allowed_;
      };
      if (std::ranges::all_of(geometry.uses, is_near)) return whole;
    }
    return std::nullopt;
  }

  const Scene* model_;
  const Sensitivity* sensitivity_;
  const GltfPacking* options_;
  const Document* document_;
  /// Metres that positions may move a vertex by, and weights again.
  double allowed_;
  /// What morph offsets may, as a multiple of that, in a mesh without a skin.
  double morph_ratio_;
  double uv_stretch_;
  std::set<std::string> needs_;
  /// For each of the file's meshes.
  std::map<int, Box> boxes_;
};

}  // namespace

std::vector<std::vector<Column>> quantize(std::span<const Geometry> geometries, const Scene& model,
                                          const Sensitivity& sensitivity,
                                          const GltfPacking& options, const Document& document) {
  const Quantizer quantizer(model, sensitivity, options, document);
  std::vector<std::vector<Column>> columns;
  for (const Geometry& geometry : geometries) columns.push_back(quantizer.columns_of(geometry));
  return columns;
}

void round_binds(const Scene& model, const Rig& rig, const Sensitivity& sensitivity, double error,
                 Document& document) {
  // One for all skins, so that equal matrices stay equal.
  double extent = 0;
  for (const SourceMesh& mesh : model.meshes) {
    for (std::size_t i = 0; mesh.skin >= 0 && i < mesh.positions.size(); ++i)
      extent = std::max(extent, length(cast<double>(mesh.positions[i])));
  }
  const double metres = kBindShare * mesh_share(model) * error;
  out::Buffer buffer(document);
  for (std::size_t index = 0; index < rig.skins.size(); ++index) {
    const int own = rig.skins[index];
    Value& json = items(document.json, "skins")[index];
    if (own < 0 || extent == 0 || json["inverseBindMatrices"].is_null()) continue;
    const SourceSkin& skin = model.skins[own];
    std::vector<float> numbers;
    for (std::size_t entry = 0; entry < skin.joints.size(); ++entry) {
      const Mat4d& bind = skin.inverse_binds[entry];
      const double allowed = 2 * metres / sensitivity.joint_stretch(skin.joints[entry]);
      for (std::size_t i = 0; i < bind.m.size(); ++i) {
        const double size = length(bind.column(i < 12 ? i / 4 : 0));
        const double lever = i < 12 ? 1 : extent;
        const double step = std::min(allowed / extent, kBindPrecision * size) * lever;
        const bool is_exact = i % 4 == 3 || !std::isnormal(step);
        const int exponent = is_exact ? 0 : std::ilogb(step);
        const double rounded = std::ldexp(std::round(std::ldexp(bind.m[i], -exponent)), exponent);
        // Adding 0 drops the sign of a zero.
        numbers.push_back(static_cast<float>(is_exact ? bind.m[i] : rounded + 0.0));
      }
    }
    set(json, "inverseBindMatrices", buffer.add_floats(numbers, 16));
  }
}

}  // namespace tarsus::gltf::pack
