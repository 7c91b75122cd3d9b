#include "tarsus/scene/evaluate.hpp"

#include <numbers>

#include "core/random.hpp"
#include "scenes.hpp"

namespace tarsus::test {
namespace {

constexpr double kHalfRoot = std::numbers::sqrt2 / 2;

TEST(Evaluate, ACurveHoldsItsEndsOutsideItsKeys) {
  const Curve ramp = curve({1, 3}, {10, 30});
  EXPECT_EQ(evaluate_scalar(ramp, 0), 10);
  EXPECT_EQ(evaluate_scalar(ramp, 1.5), 15);
  EXPECT_EQ(evaluate_scalar(ramp, 9), 30);
  EXPECT_EQ(evaluate_scalar(curve({2}, {7}), 1), 7);
}

TEST(Evaluate, AStepShowsTenMicrosecondsEarlyAndKeysThatNearAreAStep) {
  const Curve steps = curve({0, 1, 2}, {0, 5, 9}, Interpolation::kStep);
  EXPECT_EQ(evaluate_scalar(steps, 1 - 11e-6), 0);
  EXPECT_EQ(evaluate_scalar(steps, 1 - 9e-6), 5);
  EXPECT_EQ(evaluate_scalar(steps, 2 - 9e-6), 9);
  EXPECT_NEAR(evaluate_scalar(curve({0, 1, 2}, {0, 5, 9}), 1 + 9e-6), 5 + 4 * 9e-6, 1e-12);
  const Curve cut = curve({0, 1, 1 + 6e-6, 2}, {0, 5, 80, 80});
  EXPECT_EQ(evaluate_scalar(cut, 1 + 2e-6), 5);
  EXPECT_EQ(evaluate_scalar(cut, 1 + 4e-6), 80);
}

TEST(Evaluate, TheKeyFoundIsTheOneThatAScanFinds) {
  Random random;
  for (const double unevenness : {0.0, 0.3, 20.0}) {
    std::vector<double> times = {0.5};
    while (times.size() < 200) times.push_back(times.back() + 0.1 + random.between(0, unevenness));
    const Curve steps = curve(times, times, Interpolation::kStep);
    for (int i = 0; i < 2000; ++i) {
      const double time = i < 200 ? times[i] : random.between(0.5, times.back());
      double expected = 0;
      for (const double key : times) expected = key <= time + 1e-5 ? key : expected;
      ASSERT_EQ(evaluate_scalar(steps, time), expected);
    }
  }
}

TEST(Evaluate, ACubicSplineReproducesACubicPolynomial) {
  // t^3 - 2t and its slope at 1 and at 4; the outer tangents must play no part.
  const Curve spline = curve({1, 4}, {99, -1, 1, 46, 56, 99}, Interpolation::kCubic);
  for (const double t : {1.0, 1.3, 2.5, 3.9, 4.0}) {
    EXPECT_NEAR(evaluate_scalar(spline, t), (t * t * t) - (2 * t), 1e-12);
  }
}

TEST(Evaluate, RotationsTurnAtASteadySpeedTheShorterWay) {
  const Quatd end = -turn_about_z(120);
  const Curve turn = curve({0, 1}, {0, 0, 0, 1, end.x, end.y, end.z, end.w});
  EXPECT_THAT(evaluate_rotation(turn, 0.25), SameRotationAs(turn_about_z(30)));
}

TEST(Evaluate, RotationKeysOfAnyLengthGiveUnitRotations) {
  const Curve turn = curve({0, 1}, {0, 0, 0, 2, 0, 0, 0.5, 0});
  EXPECT_THAT(evaluate_rotation(turn, 0), SameRotationAs(Quatd{}));
  EXPECT_THAT(evaluate_rotation(turn, 0.5), SameRotationAs(turn_about_z(90)));
}

TEST(Evaluate, CubicRotationsAreNormalisedAndKeepTheirKeysSigns) {
  const auto spline_to = [](Quatd q) {
    std::vector<double> values(24);
    values[7] = 1;
    std::ranges::copy(std::array{q.x, q.y, q.z, q.w}, values.begin() + 16);
    return curve({0, 1}, values, Interpolation::kCubic);
  };
  EXPECT_THAT(evaluate_rotation(spline_to({0, 0, kHalfRoot, kHalfRoot}), 0.5),
              SameRotationAs(turn_about_z(45)));
  EXPECT_THAT(evaluate_rotation(spline_to({0, 0, -kHalfRoot, -kHalfRoot}), 0.5),
              SameRotationAs(turn_about_z(-135)));
  EXPECT_THAT(evaluate_rotation(spline_to({0, 0, 0, -1}), 0.5), SameRotationAs(Quatd{}));
}

TEST(ModelSpace, AChildMayComeBeforeItsParent) {
  const Scene scene{.joints = {{"hand", 2, {.translation = {1, 0, 0}}},
                               {"body", -1, {.translation = {0, 0, 5}, .scale = {2, 3, 1}}},
                               {"arm", 1, {.rotation = turn_about_z(90)}}}};
  EXPECT_THAT(parents_first(scene), testing::ElementsAre(1, 2, 0));
  EXPECT_THAT(rest_matrices(scene)[0],
              NearMatrix(Mat4d::from_columns({0, 3, 0}, {-2, 0, 0}, {0, 0, 1}, {0, 3, 5}), 1e-14));
}

TEST(ScaleLengths, ABoundMeshStaysBound) {
  Random random;
  Scene scene{.joints = {{"a", -1, random.transform(), 2}, {"b", 0, random.transform()}}};
  scene.skins = {{"skin", {1}, {*affine_inverse(rest_matrices(scene)[1])}}};
  const Vec3d before = rest_matrices(scene)[1].column(3);

  scale_lengths(scene, 0.01);
  EXPECT_THAT(rest_matrices(scene)[1].column(3), Near(before * 0.01, 1e-15));
  EXPECT_THAT(rest_matrices(scene)[1] * scene.skins[0].inverse_binds[0], NearMatrix({}, 1e-14));
  EXPECT_DOUBLE_EQ(scene.joints[0].reach, 0.02);
}

}  // namespace
}  // namespace tarsus::test
