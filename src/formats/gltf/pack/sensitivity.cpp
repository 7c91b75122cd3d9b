#include "sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <string_view>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/evaluate.hpp"
#include "tarsus/scene/frames.hpp"

namespace tarsus::gltf::pack {
namespace {

/// Between two poses a point stays within this much of their distance of one of them, if it moves
/// on an arc of up to a half turn.
constexpr double kArcFraction = 0.71;

/// A cubic stays within 4/27 of each tangent's step of the range of its keys.
double largest_weight(const Curve& curve) {
  const std::vector<double>& times = *curve.times;
  double value = 0;
  double overshoot = 0;
  for (std::size_t key = 0; key < times.size(); ++key) {
    value = std::max(value, std::abs(detail::key_value(curve, key, 1)[0]));
    if (curve.interpolation != Interpolation::kCubic || key == 0) continue;
    const double slopes = std::abs(curve.values[3 * key - 1]) + std::abs(curve.values[3 * key]);
    overshoot = std::max(overshoot, slopes * (times[key] - times[key - 1]) * 4 / 27);
  }
  return value + overshoot;
}

/// The most that the sizes of the weights add up to at one time. Between keys that sum is convex
/// for lines, and constant for steps.
double largest_sum(std::span<const Curve* const> curves) {
  std::vector<double> keys;
  std::set<detail::KeyTimes> seen;
  for (const Curve* curve : curves) {
    if (seen.insert(curve->times).second)
      keys.insert(keys.end(), curve->times->begin(), curve->times->end());
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  const auto times = std::make_shared<const std::vector<double>>(std::move(keys));
  std::vector<double> sums(times->size());
  double most = 0;
  for (const Curve* curve : curves) {
    if (curve->interpolation == Interpolation::kCubic) {
      most += largest_weight(*curve);
      continue;
    }
    const std::vector<double> weights = detail::sampled(*curve, times).values;
    for (std::size_t key = 0; key < sums.size(); ++key) {
      const bool held = curve->interpolation == Interpolation::kStep && key > 0;
      sums[key] += std::max(std::abs(weights[key]), held ? std::abs(weights[key - 1]) : 0);
    }
  }
  return sums.empty() ? most : most + std::ranges::max(sums);
}

std::vector<double> morph_loads_of(const Scene& scene) {
  std::vector<double> loads(scene.meshes.size(), 1);
  const auto add = [&](std::span<const SourceTrack> tracks) {
    std::map<std::string_view, const Curve*> driven;
    for (const SourceTrack& track : tracks) driven[track.name] = &track.curve;
    for (std::size_t mesh = 0; mesh < loads.size(); ++mesh) {
      double load = 0;
      std::vector<const Curve*> curves;
      for (const SourceMorphTarget& target : scene.meshes[mesh].targets) {
        const auto found = driven.find(target.name);
        if (found == driven.end()) {
          load += std::abs(target.rest_weight);
        } else {
          curves.push_back(found->second);
        }
      }
      loads[mesh] = std::max(loads[mesh], load + largest_sum(curves));
    }
  };
  add({});
  for (const SourceClip& clip : scene.clips) add(clip.tracks);
  return loads;
}

std::vector<double> morph_reaches_of(const SourceMesh& mesh, double load) {
  std::vector<double> reaches(mesh.targets.empty() ? 0 : mesh.positions.size());
  for (const SourceMorphTarget& target : mesh.targets) {
    for (std::size_t i = 0; i < target.vertices.size(); ++i) {
      double& reach = reaches[target.vertices[i]];
      reach = std::max(reach, load * length(cast<double>(target.positions[i])));
    }
  }
  return reaches;
}

constexpr std::array<std::size_t, 3> place_of_node(std::size_t node) {
  return {node % 3, node / 3 % 3, node / 9};
}

}  // namespace

double stretch_of(const Mat4d& matrix) {
  double most = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    double sum = 0;
    for (std::size_t k = 0; k < 3; ++k) sum += std::abs(dot(matrix.column(i), matrix.column(k)));
    most = std::max(most, sum);
  }
  return std::sqrt(most);
}

Sensitivity::Sensitivity(const Scene& scene)
    : scene_(&scene), joint_stretches_(scene.joints.size()), morph_loads_(morph_loads_of(scene)) {
  for (const SourceSkin& skin : scene.skins)
    skins_.push_back({std::vector<double>(skin.joints.size(), -1)});
  for (std::size_t mesh = 0; mesh < scene.meshes.size(); ++mesh) {
    morph_reaches_.push_back(morph_reaches_of(scene.meshes[mesh], morph_loads_[mesh]));
    if (scene.meshes[mesh].skin >= 0) add_pairs(scene.meshes[mesh]);
  }
}

void Sensitivity::add_pairs(const SourceMesh& mesh) {
  SkinBounds& skin = skins_[mesh.skin];
  for (std::size_t i = 0; i < mesh.joints.size(); ++i) {
    if (mesh.weights[i] == 0) continue;
    skin.stretches[mesh.joints[i]] = 0;
    const Vec3 position = mesh.positions[i / mesh.influences];
    for (std::size_t k = i - i % mesh.influences; k < i; ++k) {
      Box& box = skin.pairs[std::minmax(mesh.joints[i], mesh.joints[k])].box;
      box = merged(box, {position, position});
    }
  }
}

void Sensitivity::add_pose(std::span<const Mat4d> model, bool follows_last) {
  for (std::size_t joint = 0; joint < model.size(); ++joint)
    joint_stretches_[joint] = std::max(joint_stretches_[joint], stretch_of(model[joint]));
  for (std::size_t index = 0; index < skins_.size(); ++index) {
    const SourceSkin& skin = scene_->skins[index];
    std::vector<Mat4d> matrices(skin.joints.size());
    for (std::size_t i = 0; i < matrices.size(); ++i) {
      double& stretch = skins_[index].stretches[i];
      if (stretch < 0) continue;
      matrices[i] = model[skin.joints[i]] * skin.inverse_binds[i];
      stretch = std::max(stretch, stretch_of(matrices[i]));
    }
    for (auto& [entries, pair] : skins_[index].pairs) {
      Mat4d apart = matrices[entries.second];
      for (std::size_t i = 0; i < apart.m.size(); ++i) apart.m[i] -= matrices[entries.first].m[i];
      const Vec3d low = cast<double>(pair.box.low);
      const Vec3d half = (cast<double>(pair.box.high) - low) / 2;
      for (std::size_t node = 0; node < kNodes; ++node) {
        const auto [x, y, z] = place_of_node(node);
        const Vec3d place{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
        const Vec3d now = transform_point(apart, low + half * place);
        const Vec3d before = follows_last ? pair.last[node] : now;
        const double farther = std::sqrt(std::max(dot(now, now), dot(before, before)));
        pair.separations[node] =
            std::max(pair.separations[node], farther + kArcFraction * length(now - before));
        pair.last[node] = now;
      }
    }
  }
}

Result<Sensitivity> Sensitivity::measure(const Scene& scene) {
  Sensitivity sensitivity(scene);
  if (scene.meshes.empty()) return sensitivity;
  std::vector<Mat4d> model = rest_matrices(scene);
  sensitivity.add_pose(model, /*follows_last=*/false);
  std::vector<Transformd> locals(model.size());
  for (const SourceClip& clip : scene.clips) {
    const Result<Frames> frames = frames_of(clip);
    if (!frames) return failure(frames.error());
    const std::vector<double>& times = frames->times;
    // Each frame, and half-way to the next.
    for (std::size_t i = 0; i < 2 * times.size() - 1; ++i) {
      evaluate(scene, clip, (times[i / 2] + times[(i + 1) / 2]) / 2, locals);
      to_model_space(scene, locals, model);
      sensitivity.add_pose(model, i > 0);
    }
  }
  return sensitivity;
}

double Sensitivity::stretch(std::size_t mesh) const {
  const SourceMesh& own = scene_->meshes[mesh];
  if (own.skin >= 0) return std::ranges::max(skins_[own.skin].stretches);
  return stretch_of(own.joint_from_mesh) * (own.joint < 0 ? 1 : joint_stretches_[own.joint]);
}

double Sensitivity::stretch(std::size_t mesh, std::size_t vertex) const {
  const SourceMesh& own = scene_->meshes[mesh];
  if (own.skin < 0) return stretch(mesh);
  double most = 0;
  for (std::size_t i = vertex * own.influences; i < (vertex + 1) * own.influences; ++i) {
    if (own.weights[i] != 0) most = std::max(most, skins_[own.skin].stretches[own.joints[i]]);
  }
  return most;
}

double Sensitivity::separation(std::size_t mesh, std::size_t vertex, std::uint16_t a,
                               std::uint16_t b) const {
  const SourceMesh& own = scene_->meshes[mesh];
  const SkinBounds& skin = skins_[own.skin];
  const Pair& pair = skin.pairs.find(std::minmax(a, b))->second;
  Vec3d place = cast<double>(own.positions[vertex]) - cast<double>(pair.box.low);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double size = double{pair.box.high[axis]} - pair.box.low[axis];
    place[axis] = size > 0 ? 2 * place[axis] / size : 0;
  }
  double metres = 0;
  for (std::size_t node = 0; node < kNodes; ++node) {
    double share = 1;
    for (std::size_t axis = 0; const std::size_t at : place_of_node(node))
      share *= std::max(0.0, 1 - std::abs(place[axis++] - static_cast<double>(at)));
    metres += share * pair.separations[node];
  }
  return metres + (skin.stretches[a] + skin.stretches[b]) * morph_reach(mesh, vertex);
}

double Sensitivity::reweighted(std::size_t mesh, std::size_t vertex,
                               std::span<const std::uint16_t> joints,
                               std::span<const float> weights) const {
  const SourceMesh& own = scene_->meshes[mesh];
  std::map<std::uint16_t, double> gains;
  for (std::size_t i = vertex * own.influences; i < (vertex + 1) * own.influences; ++i) {
    if (own.weights[i] != 0) gains[own.joints[i]] -= own.weights[i];
  }
  for (std::size_t i = 0; i < joints.size(); ++i) {
    if (const auto found = gains.find(joints[i]); found != gains.end()) found->second += weights[i];
  }
  // Any way of passing weight from the joints that lose some to those that gain gives a bound.
  double metres = 0;
  for (auto& [taker, gain] : gains) {
    for (auto& [giver, loss] : gains) {
      if (gain <= 0 || loss >= 0) continue;
      const double passed = std::min(gain, -loss);
      metres += passed * separation(mesh, vertex, taker, giver);
      gain -= passed;
      loss += passed;
    }
  }
  return metres;
}

}  // namespace tarsus::gltf::pack
