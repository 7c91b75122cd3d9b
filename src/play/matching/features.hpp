#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "play/graph/graph_data.hpp"

// The features of motion matching (Clavet, 2016; Holden et al., 2020), each along the character's
// left, up and front: its future path and facing, its hips' velocity, and some joints' positions
// and velocities.

namespace tarsus::detail {

inline constexpr std::size_t kPathPoints = 3;
/// Seconds to the first, and from each to the next.
inline constexpr double kPathStep = 1.0 / 3;
inline constexpr std::size_t kMaxMatchedJoints = 8;

// Where each kind starts in a row. Those of the path and the facing are level pairs.
inline constexpr std::size_t kPathAt = 0;
inline constexpr std::size_t kFacingAt = 2 * kPathPoints;
inline constexpr std::size_t kHipsAt = 4 * kPathPoints;
/// For each joint, its position and then its velocity.
inline constexpr std::size_t kJointsAt = kHipsAt + 3;
inline constexpr std::size_t kMaxFeatures = kJointsAt + 6 * kMaxMatchedJoints;

using Features = std::array<float, kMaxFeatures>;
using QuantizedFeatures = std::array<std::int8_t, kMaxFeatures>;

/// Where the root will be at each point, from where it is.
using Trajectory = std::array<Placement, kPathPoints>;

struct FeatureSet {
  /// In model space.
  Vec3d front;
  int hips = 0;
  std::vector<int> joints;
  /// For each of those the place of its mirror image among them; empty if none are matched.
  std::vector<std::size_t> partners;
  /// A quantized feature is its difference from the mean, times its scale.
  Features means{};
  Features scales{};
  /// The quantized cost of a difference of one standard deviation at a weight of 1.
  double unit_cost = 1;

  [[nodiscard]] std::size_t width() const noexcept { return kJointsAt + 6 * joints.size(); }
  [[nodiscard]] Vec3d left() const noexcept { return cross(Vec3d{0, 1, 0}, front); }

  void put_trajectory(const Trajectory& trajectory, Features& out) const noexcept;
  void put_vector(std::size_t at, Vec3d vector, Features& out) const noexcept;

  /// Writes the first `count`.
  void quantize(const Features& features, std::size_t count, QuantizedFeatures& out) const noexcept;

  /// The features of the mirror image, which is its own inverse. Requires partners.
  template <class Row>
  [[nodiscard]] Row mirrored(const Row& row) const noexcept {
    Row out = row;
    for (std::size_t i = 0; i < joints.size(); ++i)
      std::copy_n(&row[kJointsAt + 6 * partners[i]], 6, &out[kJointsAt + 6 * i]);
    for (std::size_t at = 0; at < width(); at += at < kHipsAt ? 2 : 3)
      out[at] = static_cast<Row::value_type>(-out[at]);
    return out;
  }
};

/// Past the end of a clip that does not loop, it goes on as it went last.
[[nodiscard]] Trajectory trajectory_of(const Leaf& leaf, double position) noexcept;

/// What is known of each frame of a library.
struct MeasuredFrames {
  /// Its features, before quantizing.
  std::vector<float> rows;
  /// The places of some joints of its body.
  std::vector<Vec3> postures;
  /// Whether a joint of a leg turns faster than any that is alive.
  std::vector<bool> spins;
};

/// Appends `count` frames of a leaf, from its start.
void measure_features(const GraphData& graph, const FeatureSet& set, const Leaf& leaf, double rate,
                      std::size_t count, std::span<const int> body, MeasuredFrames& out);

/// Sets the means and the scales, and returns the rows as quantized.
[[nodiscard]] std::vector<std::int8_t> normalize_features(std::span<const float> rows,
                                                          const MatchWeights& weights,
                                                          FeatureSet& set);

}  // namespace tarsus::detail
