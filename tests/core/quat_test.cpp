#include "tarsus/core/quat.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/eigen.hpp"
#include "core/matchers.hpp"
#include "core/random.hpp"

namespace tarsus::test {
namespace {

constexpr int kTrials = 2000;

template <class T>
class Quaternion : public testing::Test {
 protected:
  QuatT<T> rotation() { return cast<T>(random.rotation()); }
  Vec3T<T> direction() { return cast<T>(random.direction()); }

  Random random;
};

using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Quaternion, Precisions, );

TEST(Quat, ProductFollowsHamiltonsRules) {
  constexpr Quat kI{1, 0, 0, 0};
  constexpr Quat kJ{0, 1, 0, 0};
  constexpr Quat kK{0, 0, 1, 0};
  EXPECT_EQ(kI * kJ, kK);
  EXPECT_EQ(kJ * kI, -kK);
  EXPECT_EQ(kI * kJ * kK, -Quat::identity());
}

TEST(Quat, AQuarterTurnAboutZTakesXToY) {
  const Quat turn = Quat::from_axis_angle({0, 0, 1}, kPi / 2);
  EXPECT_THAT(rotate(turn, Vec3{1, 0, 0}), Near(Vec3{0, 1, 0}, 1e-6));
}

TEST(Quat, TextHasFourDecimals) {
  EXPECT_EQ(to_string(Quat{}), "Quaternion(0.0000,0.0000,0.0000,1.0000)");
  EXPECT_EQ(to_string(Quatd{-0.5, 0.12346, 10, 0.99999}),
            "Quaternion(-0.5000,0.1235,10.0000,1.0000)");
  EXPECT_THAT(to_string(Quatd{0, 0, 0, -1.7e308}), testing::EndsWith(".0000)"));
}

TEST(Quat, NormalisingLeavesOnlyTinyOnesUnchanged) {
  EXPECT_EQ(length(Quat{1, 2, 2, 4}), 5);
  EXPECT_EQ(normalized(Quat{0, 0, 0, 0}), (Quat{0, 0, 0, 0}));
  EXPECT_EQ(normalized(Quat{9e-7F, 0, 0, 0}), (Quat{9e-7F, 0, 0, 0}));
  EXPECT_EQ(normalized(Quat{2e-6F, 0, 0, 0}), (Quat{1, 0, 0, 0}));
}

TEST(Quat, TheMatrixOfZeroIsTheIdentity) { EXPECT_EQ(to_matrix(Quat{0, 0, 0, 0}), Mat3{}); }

TYPED_TEST(Quaternion, AlgebraAgreesWithEigen) {
  for (int i = 0; i < kTrials; ++i) {
    const auto a = this->rotation();
    const auto b = this->rotation();
    const auto v = this->direction();
    ASSERT_THAT(a * b, Near(from_eigen(to_eigen(a) * to_eigen(b)), kRounding<TypeParam>));
    ASSERT_THAT(conjugate(a), Near(from_eigen(to_eigen(a).inverse()), kRounding<TypeParam>));
    ASSERT_THAT(rotate(a, v), Near(from_eigen(to_eigen(a) * to_eigen(v)), kRounding<TypeParam>));
  }
}

TYPED_TEST(Quaternion, AProductRotatesByItsRightFactorFirst) {
  for (int i = 0; i < kTrials; ++i) {
    const auto a = this->rotation();
    const auto b = this->rotation();
    const auto v = this->direction();
    ASSERT_THAT(rotate(a * b, v), Near(rotate(a, rotate(b, v)), kRounding<TypeParam>));
  }
}

TYPED_TEST(Quaternion, TheMatrixIsEigensWhateverTheLength) {
  for (int i = 0; i < kTrials; ++i) {
    const auto q = this->rotation() * static_cast<TypeParam>(this->random.between(1e-3, 10));
    const Eigen::Matrix3d expected = to_eigen(q).normalized().toRotationMatrix();
    ASSERT_LE((to_eigen(to_matrix(q)) - expected).norm(), kRounding<TypeParam>);
  }
}

TYPED_TEST(Quaternion, RotationsSurviveTheMatrixRoundTripWithWNotNegative) {
  for (int i = 0; i < kTrials; ++i) {
    const auto q = this->rotation();
    const auto back = QuatT<TypeParam>::from_matrix(to_matrix(q));
    ASSERT_THAT(back, SameRotationAs(q));
    ASSERT_GE(back.w, 0);
  }
}

TYPED_TEST(Quaternion, HalfTurnsSurviveTheMatrixRoundTrip) {
  for (int corner = 0; corner < 27; ++corner) {
    const auto digit = [&](int place) { return static_cast<double>(corner / place % 3 - 1); };
    const Vec3d axis = normalized(Vec3d{digit(1), digit(3), digit(9)});
    if (axis == Vec3d{}) continue;
    for (const double short_by : {0.0, 1e-12, 1e-7, -1e-7, 1e-3, -1e-3}) {
      const Quatd turn = eigen_turn(axis, kPi - short_by);
      const auto back = QuatT<TypeParam>::from_matrix(cast<TypeParam>(to_matrix(turn)));
      ASSERT_THAT(back, SameRotationAs(turn));
      ASSERT_GE(back.w, 0);
    }
  }
}

TYPED_TEST(Quaternion, AxisAndAngleAgreeWithEigenBothWays) {
  for (int i = 0; i < kTrials; ++i) {
    const auto axis = this->direction();
    const double angle = this->random.between(-2 * kPi, 2 * kPi);
    const auto q = QuatT<TypeParam>::from_axis_angle(axis, angle);
    ASSERT_THAT(q, Near(eigen_turn(cast<double>(axis), angle), kRounding<TypeParam>));

    const Eigen::AngleAxisd expected(to_eigen(q));
    ASSERT_NEAR(to_axis_angle(q).radians, expected.angle(), kRounding<TypeParam>);
    ASSERT_THAT(to_axis_angle(q).axis, Near(from_eigen(expected.axis()), kRounding<TypeParam>));
  }
  EXPECT_EQ(to_axis_angle(QuatT<TypeParam>{}).radians, 0);
  EXPECT_EQ(length(to_axis_angle(QuatT<TypeParam>{}).axis), 1);
}

TYPED_TEST(Quaternion, SlerpAgreesWithEigenAndIsExactAtItsEnds) {
  for (int i = 0; i < kTrials; ++i) {
    const auto a = this->rotation();
    const auto b = this->rotation();
    const auto t = static_cast<TypeParam>(this->random.between(0, 1));
    ASSERT_THAT(slerp(a, b, t), SameRotationAs(from_eigen(to_eigen(a).slerp(t, to_eigen(b)))));
    ASSERT_EQ(slerp(a, b, 0), a);
    ASSERT_THAT(slerp(a, b, 1), testing::AnyOf(b, -b));
  }
}

TYPED_TEST(Quaternion, SlerpKeepsASteadySpeedFromNoTurnToAHalfTurn) {
  for (const double angle : {0.0, 1e-20, 1e-12, 1e-8, 1e-4, 1e-2, 1.0, kPi - 1e-4}) {
    const Vec3d axis = this->random.direction();
    const Quatd a = this->random.rotation();
    const Quatd b = -(a * eigen_turn(axis, angle));
    EXPECT_THAT(slerp(cast<TypeParam>(a), cast<TypeParam>(b), 0.25),
                SameRotationAs(a * eigen_turn(axis, angle / 4)));
  }
}

TYPED_TEST(Quaternion, NlerpMeetsSlerpHalfWay) {
  for (int i = 0; i < kTrials; ++i) {
    const auto a = this->rotation();
    const auto b = this->rotation();
    ASSERT_THAT(nlerp(a, b, 0.5), SameRotationAs(from_eigen(to_eigen(a).slerp(0.5, to_eigen(b)))));
    ASSERT_THAT(nlerp(a, b, 0), SameRotationAs(a));
  }
}

TYPED_TEST(Quaternion, LogIsTheAxisTimesHalfTheAngleAndExpUndoesIt) {
  for (const double angle : {0.0, 1e-10, 1e-4, 1.0, kPi, 5.0}) {
    const Vec3d axis = this->random.direction();
    const auto q = cast<TypeParam>(eigen_turn(axis, angle) * 2.0);
    const Quatd expected = Quatd::from_parts(axis * (angle / 2), std::log(2.0));
    EXPECT_THAT(log(q), Near(expected, kRounding<TypeParam>));
    EXPECT_THAT(exp(cast<TypeParam>(expected)), Near(q, kRounding<TypeParam>));
  }
  const auto minus_one = -QuatT<TypeParam>{};
  EXPECT_THAT(exp(log(minus_one)), Near(minus_one, kRounding<TypeParam>));
}

TYPED_TEST(Quaternion, SwingAndTwistAreRecoveredFromTheirProduct) {
  for (int i = 0; i < kTrials; ++i) {
    const Vec3d axis = this->random.direction();
    const Vec3d across = normalized(cross(axis, this->random.direction()));
    const Quatd swing = eigen_turn(across, this->random.between(0, 2));
    const Quatd twist = eigen_turn(axis, this->random.between(-kPi, kPi));
    const auto parts = swing_twist(cast<TypeParam>(swing * twist), cast<TypeParam>(axis));
    ASSERT_THAT(parts.swing, SameRotationAs(swing));
    ASSERT_THAT(parts.twist, SameRotationAs(twist));
  }
}

TYPED_TEST(Quaternion, ReversingTheAxisIsAllSwing) {
  const auto half_turn = QuatT<TypeParam>::from_axis_angle({1, 0, 0}, kPi);
  const auto parts = swing_twist(half_turn, {0, 1, 0});
  EXPECT_EQ(parts.swing, half_turn);
  EXPECT_EQ(parts.twist, QuatT<TypeParam>{});
}

TEST(Quat, TheShortestArcTakesADirectionToAnotherAboutTheirNormal) {
  const Vec3d from{1, 2, -2};
  for (const Vec3d to : {Vec3d{0, 0, 5}, from * 2, -from, Vec3d{-1, -2, 2 + 1e-6}}) {
    const Quatd arc = shortest_arc(from, to);
    EXPECT_LT(length(rotate(arc, normalized(from)) - normalized(to)), 1e-8);
    EXPECT_NEAR(dot(arc.xyz(), from), 0, 1e-14);
  }
  EXPECT_EQ(shortest_arc({}, from), Quatd{});
  EXPECT_LT(length(shortest_arc_from_z(normalized(from)) - shortest_arc({0, 0, 1}, from)), 1e-14);
}

}  // namespace
}  // namespace tarsus::test
