#include "formats/assimp/steps.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <utility>

#include "tarsus/scene/curves.hpp"
#include "tarsus/scene/frames.hpp"
#include "tarsus/scene/hierarchy.hpp"

namespace tarsus::assimp {
namespace {

using Channels = std::map<std::string, const aiNodeAnim*>;

/// Collects keys, of which several may have one time or lie before the take's start.
class CurveBuilder {
 public:
  void add(double time, std::initializer_list<double> value) {
    if (time < 0) time = 0;
    if (!times_.empty() && std::abs(time - times_.back()) < 1e-9) {
      times_.pop_back();
      values_.resize(values_.size() - value.size());
    }
    times_.push_back(time);
    values_.insert(values_.end(), value);
  }

  std::optional<Curve> finish() && {
    if (times_.empty()) return std::nullopt;
    return Curve{Interpolation::kLinear,
                 std::make_shared<const std::vector<double>>(std::move(times_)),
                 std::move(values_)};
  }

 private:
  std::vector<double> times_;
  std::vector<double> values_;
};

std::optional<Curve> vector_curve(std::span<const aiVectorKey> keys, double rate) {
  CurveBuilder curve;
  for (const aiVectorKey& key : keys)
    curve.add(key.mTime / rate, {key.mValue.x, key.mValue.y, key.mValue.z});
  return std::move(curve).finish();
}

/// Each key is multiplied by `after`.
std::optional<Curve> rotation_curve(const aiNodeAnim& channel, double rate, Quatd after = {}) {
  CurveBuilder curve;
  for (const aiQuatKey& key : all(channel.mRotationKeys, channel.mNumRotationKeys)) {
    const Quatd q = Quatd{key.mValue.x, key.mValue.y, key.mValue.z, key.mValue.w} * after;
    curve.add(key.mTime / rate, {q.x, q.y, q.z, q.w});
  }
  return std::move(curve).finish();
}

/// A channel on the node itself is its whole transform, although Assimp leaves the helpers above
/// it.
JointCurves whole_curves(const aiNodeAnim& channel, const Node& node, double rate) {
  // It ends in the post-rotation where it should end in the inverse, which the factor is.
  const auto post = std::ranges::find(node.factors, "PostRotation", &Factor::kind);
  const Quatd inverse = post == node.factors.end() ? Quatd{} : decompose(post->matrix).rotation;
  return {vector_curve(all(channel.mPositionKeys, channel.mNumPositionKeys), rate),
          rotation_curve(channel, rate, inverse * inverse),
          vector_curve(all(channel.mScalingKeys, channel.mNumScalingKeys), rate)};
}

/// Of a helper's channel, only the property that the helper stands for means anything.
JointCurves factor_curves(const aiNodeAnim& channel, const Factor& factor, double rate) {
  if (factor.kind == "Scaling") {
    return {.scale = vector_curve(all(channel.mScalingKeys, channel.mNumScalingKeys), rate)};
  }
  if (!factor.kind.ends_with("Rotation")) {
    return {.translation =
                vector_curve(all(channel.mPositionKeys, channel.mNumPositionKeys), rate)};
  }
  JointCurves curves{.rotation = rotation_curve(channel, rate)};
  if (factor.kind == "PostRotation" && curves.rotation) {
    for (std::size_t w = 3; w < curves.rotation->values.size(); w += 4)
      curves.rotation->values[w] *= -1;
  }
  return curves;
}

/// A turn about a pivot moves the joint along an arc, so the product is keyed at every frame too.
JointCurves product_of_factors(const Channels& channels, const Node& node, double rate) {
  SourceClip parts{.joints = std::vector<JointCurves>(node.factors.size())};
  std::vector<detail::JointInClip> chain;
  for (const Factor& factor : node.factors) {
    JointCurves& curves = parts.joints[chain.size()];
    if (const auto channel = channels.find(factor.name); channel != channels.end()) {
      curves = factor_curves(*channel->second, factor, rate);
    }
    chain.push_back({&curves, decompose(factor.matrix)});
  }
  std::vector<double> times;
  detail::for_each_curve(parts, [&](const Curve& curve) {
    times.insert(times.end(), curve.times->begin(), curve.times->end());
  });
  if (times.empty()) return {};
  const auto [first, last] = std::ranges::minmax(times);
  if (const double frames = frame_rate_of(rate); last * frames < kMaxSourceFrames) {
    for (double frame = std::ceil(first * frames); frame < last * frames; ++frame)
      times.push_back(frame / frames);
  }
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end(),
                          [](double a, double b) { return b - a <= kKeyTolerance; }),
              times.end());
  return detail::resample({}, chain, std::make_shared<const std::vector<double>>(std::move(times)))
      .curves;
}

const aiMesh* morphed_mesh_of(const aiScene& scene, const Node& node) {
  for (const unsigned index : all(node.source->mMeshes, node.source->mNumMeshes)) {
    if (scene.mMeshes[index]->mNumAnimMeshes > 0) return scene.mMeshes[index];
  }
  return nullptr;
}

void read_morph_channel(const aiScene& scene, const aiMeshMorphAnim& channel, const Tree& tree,
                        double rate, SourceClip& clip) {
  // FBX's are named "node*0".
  const std::string name = text_of(channel.mName);
  const auto node = std::ranges::find_if(tree.nodes(), [&](const Node& candidate) {
    return (name == candidate.name || name.starts_with(candidate.name + "*")) &&
           morphed_mesh_of(scene, candidate) != nullptr;
  });
  if (node == tree.nodes().end()) return;
  const aiMesh& mesh = *morphed_mesh_of(scene, *node);

  // In a take with no span and no node's keys, Assimp counts from 10^10 ticks after the start.
  const double late = channel.mNumKeys > 0 && channel.mKeys[0].mTime < -1e9 ? 1e10 : 0;
  std::map<unsigned, CurveBuilder> curves;
  for (const aiMeshMorphKey& key : all(channel.mKeys, channel.mNumKeys)) {
    for (unsigned i = 0; i < key.mNumValuesAndWeights; ++i) {
      if (key.mValues[i] < mesh.mNumAnimMeshes)
        curves[key.mValues[i]].add((key.mTime + late) / rate, {key.mWeights[i]});
    }
  }
  for (auto& [target, curve] : curves) {
    clip.tracks.push_back({morph_name(*node, mesh, target), *std::move(curve).finish()});
  }
}

}  // namespace

std::string morph_name(const Node& node, const aiMesh& mesh, unsigned target) {
  // FBX's are named "channel.shape", and the two are mostly the same.
  std::string name = text_of(mesh.mAnimMeshes[target]->mName);
  const std::size_t half = name.size() / 2;
  if (name == name.substr(0, half) + "." + name.substr(0, half)) name.resize(half);
  return node.name + "." + (name.empty() ? "morph_" + std::to_string(target) : name);
}

SourceClip read_take(const aiScene& scene, const aiAnimation& take, const Tree& tree) {
  const double rate = take.mTicksPerSecond > 0 ? take.mTicksPerSecond : 25;
  SourceClip clip{.name = text_of(take.mName),
                  .duration = std::max(take.mDuration / rate, 0.0),
                  .joints = std::vector<JointCurves>(tree.nodes().size())};
  Channels channels;
  std::set<int> animated;
  for (const aiNodeAnim* channel : all(take.mChannels, take.mNumChannels)) {
    channels.emplace(text_of(channel->mNodeName), channel);
    if (const int node = tree.find(text_of(channel->mNodeName)); node >= 0) animated.insert(node);
  }
  for (const int index : animated) {
    const Node& node = tree.nodes()[index];
    const auto whole = channels.find(text_of(node.source->mName));
    clip.joints[index] = whole != channels.end() ? whole_curves(*whole->second, node, rate)
                                                 : product_of_factors(channels, node, rate);
  }
  for (const aiMeshMorphAnim* channel : all(take.mMorphMeshChannels, take.mNumMorphMeshChannels)) {
    read_morph_channel(scene, *channel, tree, rate, clip);
  }
  detail::for_each_curve(clip, [&](const Curve& curve) {
    clip.duration = std::max(clip.duration, curve.times->back());
  });
  return clip;
}

}  // namespace tarsus::assimp
