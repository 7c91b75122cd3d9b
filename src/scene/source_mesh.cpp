#include "tarsus/scene/source_mesh.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "tarsus/anim/format.hpp"
#include "tarsus/anim/skinning.hpp"

namespace tarsus {
namespace {

using detail::kWeightSumTolerance;

struct Influence {
  std::uint16_t joint;
  float weight;
};

double total_weight(std::span<const Influence> influences) {
  double sum = 0;
  for (const Influence& influence : influences) sum += influence.weight;
  return sum;
}

/// Leaves the influences that count at the front, and returns how many they are.
std::size_t mend_vertex(std::span<Influence> all, WeightRepairs& repairs) {
  const double given = total_weight(all);
  const bool any_is_negative = std::ranges::any_of(all, [](Influence i) { return i.weight < 0; });
  if (any_is_negative || !(std::abs(given - 1) <= kWeightSumTolerance)) ++repairs.rescaled;
  if (std::abs(given - 1) > std::abs(repairs.worst_sum - 1)) repairs.worst_sum = given;

  for (Influence& influence : all) influence.weight = influence.weight > 0 ? influence.weight : 0;
  std::ranges::stable_sort(all, std::greater(), &Influence::weight);
  if (all[0].weight == 0) all[0].weight = 1;
  const std::size_t used = std::ranges::find(all, 0.0F, &Influence::weight) - all.begin();
  if (used > kMaxInfluences) ++repairs.trimmed;

  const std::span<Influence> kept = all.first(std::min(used, kMaxInfluences));
  const double sum = total_weight(kept);
  for (Influence& influence : kept) influence.weight = static_cast<float>(influence.weight / sum);
  // Idle influences name a joint that is sure to exist, and is in the cache.
  std::ranges::fill(all.subspan(kept.size()), Influence{all[0].joint, 0});
  return kept.size();
}

}  // namespace

Skinning SourceMesh::skinning() const {
  const auto are_all = [&](float value) {
    return std::ranges::count(dual_weights, value) == std::ssize(dual_weights);
  };
  if (are_all(0)) return Skinning::kLinear;
  return are_all(1) ? Skinning::kDualQuaternion : Skinning::kBlended;
}

WeightRepairs normalize_weights(SourceMesh& mesh) {
  const std::size_t given = mesh.influences;
  if (given == 0) return {};
  std::vector<Influence> all(mesh.joints.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = {mesh.joints[i], mesh.weights[i]};

  WeightRepairs repairs;
  mesh.influences = 1;
  for (std::size_t first = 0; first < all.size(); first += given) {
    mesh.influences =
        std::max(mesh.influences, mend_vertex(std::span(all).subspan(first, given), repairs));
  }
  mesh.joints.clear();
  mesh.weights.clear();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % given >= mesh.influences) continue;
    mesh.joints.push_back(all[i].joint);
    mesh.weights.push_back(all[i].weight);
  }
  return repairs;
}

}  // namespace tarsus
