#include "tarsus/core/ldlt.hpp"

#include <gtest/gtest.h>

#include <Eigen/Dense>

#include "tarsus/core/random.hpp"

namespace tarsus::detail {
namespace {

TEST(Ldlt, AgreesWithEigenOnADampedSystem) {
  Random numbers;
  Eigen::Matrix<double, 6, 4> jacobian;
  for (double& entry : jacobian.reshaped()) entry = numbers.between(-1, 1);
  const Eigen::Matrix<double, 6, 6> normal = jacobian * jacobian.transpose();
  Ldlt<6>::Matrix upper{};
  for (int row = 0; row < 6; ++row) {
    for (int col = row; col < 6; ++col) upper[row][col] = normal(row, col);
  }
  const Ldlt<6>::Vector b{1, -2, 3, 0, 0.5, -1};
  const Eigen::Matrix<double, 6, 1> right(b.data());
  const Eigen::Matrix<double, 6, 1> expected =
      (normal + 0.1 * Eigen::Matrix<double, 6, 6>::Identity()).inverse() * right;

  const Ldlt<6> factors(upper, 0.1);
  ASSERT_TRUE(factors.is_positive_definite());
  for (int i = 0; i < 6; ++i) EXPECT_NEAR(factors.solve(b)[i], expected[i], 1e-11);
  EXPECT_NEAR(factors.inverse_form(b), right.dot(expected), 1e-10);
}

TEST(Ldlt, SingularAndIndefiniteMatricesAreNotPositiveDefinite) {
  EXPECT_FALSE(Ldlt<2>(Ldlt<2>::Matrix{{{1, 1}, {1, 1}}}).is_positive_definite());
  EXPECT_FALSE(Ldlt<2>(Ldlt<2>::Matrix{{{1, 2}, {2, 1}}}).is_positive_definite());
}

}  // namespace
}  // namespace tarsus::detail
