#include "play/graph/blend_space.hpp"

#include "play/figures.hpp"

namespace tarsus::test {
namespace {

using BlendPoint = detail::BlendSpace::Point;

Vec3d mean_at(const std::vector<BlendPoint>& points, BlendPoint at) {
  Vec3d mean;
  for (const auto& [point, weight] : detail::BlendSpace(points).weights_at(at)) {
    EXPECT_GT(weight, 0);
    mean += Vec3d{points[point][0], points[point][1], 1} * weight;
  }
  return mean;
}

TEST(BlendSpace, InsideThePointsTheirWeightedMeanIsThePointAskedFor) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    // Half of the spaces are grids, whose points are in rows and on circles.
    std::vector<BlendPoint> points;
    for (int i = 0; i < 3 + trial % 14; ++i) {
      const int row = i / 3;
      points.push_back(trial % 2 == 0 ? BlendPoint{i % 3 * 1.0, row * 90.0}
                                      : BlendPoint{random.between(-1, 1), random.between(-90, 90)});
    }
    for (int i = 0; i < 10; ++i) {
      Vec3d inside;
      for (int k = 0; k <= i % 3; ++k) {
        const BlendPoint point = points[random.bits() % points.size()];
        inside += Vec3d{point[0], point[1], 1} * random.between(0.1, 1);
      }
      inside /= inside.z;
      EXPECT_THAT(mean_at(points, {inside.x, inside.y}), Near(inside, 1e-3));
    }
  }
}

TEST(BlendSpace, OutsideThemItIsTheNearestOnTheirOutline) {
  const std::vector<BlendPoint> square{{0, 0}, {1, 0}, {0, 1}, {1, 1}, {0.5, 0.5}};
  EXPECT_THAT(mean_at(square, {0.25, -7}), Near(Vec3d{0.25, 0, 1}, 1e-9));
  EXPECT_THAT(mean_at(square, {3, 3}), Near(Vec3d{1, 1, 1}, 1e-9));
  EXPECT_THAT(mean_at({{3, 0}, {0, 0}, {1, 0}}, {3e38, 0}), Near(Vec3d{3, 0, 1}, 1e-9));
  EXPECT_THAT(mean_at({{3, 2}}, {0, 0}), Near(Vec3d{3, 2, 1}, 0));
}

TEST(BlendSpace, OnALineOnlyTheTwoNeighboursTakePart) {
  const std::vector<BlendPoint> line{{4, 0}, {0, 0}, {1, 0}, {9, 0}};
  const detail::PointWeights weights = detail::BlendSpace(line).weights_at({1.75, 0});
  ASSERT_EQ(weights.count, 2);
  EXPECT_EQ(weights.items[0].point, 0);
  EXPECT_NEAR(weights.items[0].weight, 0.25, 1e-12);
  EXPECT_EQ(weights.items[1].point, 2);
}

}  // namespace
}  // namespace tarsus::test
