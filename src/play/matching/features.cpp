#include "play/matching/features.hpp"

#include <algorithm>
#include <cmath>

#include "tarsus/anim/model_space.hpp"
#include "tarsus/ik/joint_frames.hpp"

namespace tarsus::detail {
namespace {

/// Some features that share one scale, so that a direction among them keeps its shape.
struct FeatureGroup {
  std::size_t first;
  std::size_t count;
  double weight;
};

std::vector<FeatureGroup> groups_of(const FeatureSet& set, const MatchWeights& weights) {
  std::vector<FeatureGroup> groups{{kPathAt, 2 * kPathPoints, weights.path},
                                   {kFacingAt, 2 * kPathPoints, weights.facing},
                                   {kHipsAt, 3, weights.hips}};
  // Four feet together count for as much as two.
  const double share =
      std::sqrt(2.0 / static_cast<double>(std::max<std::size_t>(set.joints.size(), 2)));
  for (std::size_t at = kJointsAt; at < set.width(); at += 6) {
    groups.push_back({at, 3, weights.position * share});
    groups.push_back({at + 3, 3, weights.velocity * share});
  }
  return groups;
}

Features row_of(std::span<const float> rows, std::size_t row, std::size_t width) {
  Features features{};
  std::ranges::copy(rows.subspan(row * width, width), features.begin());
  return features;
}

bool has_spun(const FeatureSet& set, const Pose& earlier, const Pose& pose, double rate) {
  // Radians a second. A galloping dog's wrist reaches 55.
  constexpr double kFastest = 65;
  const double least = cos(std::min(kFastest / rate, kPi) / 2);
  for (int joint : set.joints) {
    for (; joint >= 0 && joint != set.hips; joint = parent_of(pose.skeleton(), joint)) {
      if (std::abs(dot(earlier.get(joint).rotation, pose.get(joint).rotation)) < least) return true;
    }
  }
  return false;
}

}  // namespace

void FeatureSet::put_trajectory(const Trajectory& trajectory, Features& out) const noexcept {
  for (std::size_t i = 0; i < kPathPoints; ++i) {
    const auto [sine, cosine] = sin_cos(trajectory[i].heading);
    out[kPathAt + 2 * i] = static_cast<float>(dot(trajectory[i].position, left()));
    out[kPathAt + 2 * i + 1] = static_cast<float>(dot(trajectory[i].position, front));
    out[kFacingAt + 2 * i] = static_cast<float>(sine);
    out[kFacingAt + 2 * i + 1] = static_cast<float>(cosine);
  }
}

void FeatureSet::put_vector(std::size_t at, Vec3d vector, Features& out) const noexcept {
  out[at] = static_cast<float>(dot(vector, left()));
  out[at + 1] = static_cast<float>(vector.y);
  out[at + 2] = static_cast<float>(dot(vector, front));
}

void FeatureSet::quantize(const Features& features, std::size_t count,
                          QuantizedFeatures& out) const noexcept {
  for (std::size_t i = 0; i < count; ++i) {
    // In this order, what is not a number comes out as the lowest.
    const float value = std::min(127.0F, std::max(-127.0F, (features[i] - means[i]) * scales[i]));
    out[i] = static_cast<std::int8_t>(value + std::copysign(0.5F, value));
  }
}

Trajectory trajectory_of(const Leaf& leaf, double position) noexcept {
  constexpr double kLastSeconds = 0.2;
  const ClipRange& range = leaf.range;
  Trajectory trajectory;
  for (std::size_t i = 0; i < kPathPoints; ++i) {
    const double later = position + kPathStep * static_cast<double>(i + 1);
    trajectory[i] = range.travel(position, later);
    if (range.wrap == Wrap::kLoop || later <= range.length) continue;
    const double last = std::min(kLastSeconds, range.length);
    const Placement step = range.travel(range.length - last, range.length);
    const Vec3d velocity = turned(step.position, -step.heading) / last;
    trajectory[i] = trajectory[i] * Placement{velocity * (later - range.length)};
  }
  return trajectory;
}

void measure_features(const GraphData& graph, const FeatureSet& set, const Leaf& leaf, double rate,
                      std::size_t count, std::span<const int> body, MeasuredFrames& out) {
  auto& [rows, postures, spins] = out;
  const ClipRange& range = leaf.range;
  const bool loops = range.wrap == Wrap::kLoop;
  // The hips and then the joints, with a frame more at each end.
  const std::size_t points = set.joints.size() + 1;
  std::vector<double> positions;
  std::vector<Vec3d> places;
  Pose pose(graph.archive.skeleton());
  Pose earlier = pose;
  std::vector<Mat4> matrices(graph.archive.skeleton().joint_count());
  for (std::size_t frame = 0; frame < count + 2; ++frame) {
    const double position = (static_cast<double>(frame) - 1) / rate;
    positions.push_back(loops ? position : std::clamp(position, 0.0, range.length));
    const double time = range.time_at(positions.back());
    std::swap(earlier, pose);
    range.clip.sample(time, pose);
    remove_root_path(range.clip, time, graph.roots, pose);
    to_model_space(graph.archive.skeleton(), pose, matrices);
    places.push_back(cast<double>(matrices[set.hips].column(3)));
    for (const int joint : set.joints) places.push_back(cast<double>(matrices[joint].column(3)));
    if (frame == 0 || frame > count) continue;
    for (const int joint : body) postures.push_back(matrices[joint].column(3));
    spins.push_back(has_spun(set, earlier, pose, rate));
  }
  for (std::size_t frame = 1; frame <= count; ++frame) {
    const Transformd before = to_transform(range.travel(positions[frame], positions[frame - 1]));
    const Transformd after = to_transform(range.travel(positions[frame], positions[frame + 1]));
    const auto velocity = [&](std::size_t point) {
      return (transform_point(after, places[(frame + 1) * points + point]) -
              transform_point(before, places[(frame - 1) * points + point])) /
             (positions[frame + 1] - positions[frame - 1]);
    };
    Features row{};
    set.put_trajectory(trajectory_of(leaf, positions[frame]), row);
    set.put_vector(kHipsAt, velocity(0), row);
    for (std::size_t i = 0; i < set.joints.size(); ++i) {
      set.put_vector(kJointsAt + 6 * i, places[frame * points + i + 1], row);
      set.put_vector(kJointsAt + 6 * i + 3, velocity(i + 1), row);
    }
    rows.insert(rows.end(), row.begin(), row.begin() + static_cast<std::ptrdiff_t>(set.width()));
  }
}

std::vector<std::int8_t> normalize_features(std::span<const float> rows,
                                            const MatchWeights& weights, FeatureSet& set) {
  const std::size_t width = set.width();
  const std::size_t count = rows.size() / width;
  // A row and its image are added as one, so that the means and the scales are exactly symmetric.
  const auto mean_of = [&](auto measure) {
    std::array<double, kMaxFeatures> sums{};
    for (std::size_t row = 0; row < count; ++row) {
      const Features own = row_of(rows, row, width);
      const Features image = set.partners.empty() ? own : set.mirrored(own);
      for (std::size_t i = 0; i < width; ++i) sums[i] += measure(own[i], i) + measure(image[i], i);
    }
    for (double& sum : sums) sum /= static_cast<double>(2 * count);
    return sums;
  };
  const std::array means = mean_of([](double value, std::size_t) { return value; });
  const std::array variances =
      mean_of([&](double value, std::size_t i) { return (value - means[i]) * (value - means[i]); });

  std::array<double, kMaxFeatures> scales{};
  for (const auto& [first, size, weight] : groups_of(set, weights)) {
    double deviation = 0;
    for (std::size_t i = first; i < first + size; ++i)
      deviation += std::sqrt(variances[i]) / static_cast<double>(size);
    // A library that never turns has no spread of facing, and must not find any turn enormous.
    const double least = first == kFacingAt ? 0.2 : 1e-6;
    std::fill_n(&scales[first], size, weight / std::max(deviation, least));
  }
  double largest = 1;
  for (std::size_t i = 0; i < rows.size(); ++i)
    largest = std::max(largest, std::abs(rows[i] - means[i % width]) * scales[i % width]);
  set.unit_cost = (127 / largest) * (127 / largest);
  for (std::size_t i = 0; i < width; ++i) {
    set.means[i] = static_cast<float>(means[i]);
    set.scales[i] = static_cast<float>(scales[i] * 127 / largest);
  }

  std::vector<std::int8_t> quantized;
  QuantizedFeatures row{};
  for (std::size_t i = 0; i < count; ++i) {
    set.quantize(row_of(rows, i, width), width, row);
    quantized.insert(quantized.end(), row.begin(),
                     row.begin() + static_cast<std::ptrdiff_t>(width));
  }
  return quantized;
}

}  // namespace tarsus::detail
