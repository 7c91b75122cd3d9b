#include "tarsus/core/rigid_filter.hpp"

#include <gtest/gtest.h>

#include <random>

#include "core/matchers.hpp"

namespace tarsus::test {
namespace {

constexpr double kPoseNoise = 0.001;

/// The RMS distance from the truth, over the last three of four seconds at 30 Hz, of a filtered
/// body that moves and turns so that `rigid_distance` grows by about `speed` a second.
double filtered_error(double speed, double memory) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): it must repeat.
  std::normal_distribution<double> normal(0, kPoseNoise / std::sqrt(5.0));
  const auto shake = [&] { return Vec3d{normal(random), normal(random), normal(random)}; };
  RigidFilter filter(memory);
  double sum = 0;
  for (int frame = 0; frame < 120; ++frame) {
    const double gone = speed * frame / 30;
    const Transformd truth{{0.6 * gone, 0, 1}, Quatd::from_axis_angle({0, 1, 0}, 3 + gone)};
    const Quatd turned = normalized(Quatd::from_parts(shake() / 2, 1) * truth.rotation);
    // Either sign is the same rotation.
    const Transformd measured{truth.translation + shake(), frame % 2 == 0 ? turned : -turned};
    const double gap = rigid_distance(filter.pose(), measured, 1) / kPoseNoise;
    const double error = rigid_distance(filter.update(measured, frame / 30.0, gap), truth, 1);
    sum += frame >= 30 ? error * error : 0;
  }
  return std::sqrt(sum / 90);
}

TEST(RigidFilter, AtRestLeavesLessThanAThirdOfTheNoise) {
  EXPECT_NEAR(filtered_error(0, 0), kPoseNoise, 0.15 * kPoseNoise);
  EXPECT_LT(filtered_error(0, 0.6), kPoseNoise / 3);
}

TEST(RigidFilter, AtNoSpeedTrailsByMoreThanTwiceTheNoise) {
  for (double speed = 0.001; speed < 10; speed *= 2) {
    EXPECT_LT(filtered_error(speed, 0.6), 2 * kPoseNoise) << speed;
  }
}

TEST(RigidFilter, StartsAfreshAfterAResetOrWhenTimeGoesBack) {
  const Transformd far{{1, 2, 3}, Quatd::from_axis_angle({1, 0, 0}, 2)};
  RigidFilter filter;
  EXPECT_EQ(filter.update(far, 5, 0), far);
  EXPECT_THAT(filter.update({}, 5.1, 0).translation, Near(far.translation / 2, 1e-12));
  EXPECT_EQ(filter.update(far, 5.1, 0), far);
  filter.reset();
  EXPECT_EQ(filter.update({}, 5.2, 0), Transformd());
}

TEST(RigidDistance, IsTheRmsMoveOfAnOctahedronsCorners) {
  const Transformd a{{1, 2, 3}, Quatd::from_axis_angle({0.6, 0, 0.8}, 1)};
  const Transformd b{{1.2, 2, 2.9}, Quatd::from_axis_angle({0, 1, 0}, -2.5)};
  double sum = 0;
  for (std::size_t corner = 0; corner < 6; ++corner) {
    Vec3d point;
    point[corner / 2] = corner % 2 == 0 ? 0.5 : -0.5;
    const Vec3d moved = transform_point(a, point) - transform_point(b, point);
    sum += dot(moved, moved);
  }
  EXPECT_NEAR(rigid_distance(a, b, 0.5), std::sqrt(sum / 6), 1e-12);
}

}  // namespace
}  // namespace tarsus::test
