#include "tarsus/core/euler.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <string>

#include "core/eigen.hpp"
#include "core/matchers.hpp"
#include "core/random.hpp"

namespace tarsus::test {
namespace {

using Angles = std::array<double, 3>;
using enum EulerOrder;

struct Order {
  EulerOrder order;
  std::string letters;
};

class Euler : public testing::TestWithParam<Order> {
 protected:
  static EulerOrder order() { return GetParam().order; }

  static double lowest_middle() {
    return GetParam().letters[0] == GetParam().letters[2] ? 0 : -kPi / 2;
  }

  static Quatd product_of_turns(Angles angles) {
    Eigen::Quaterniond product = Eigen::Quaterniond::Identity();
    for (std::size_t i = 0; i < 3; ++i) {
      product = product *
                Eigen::AngleAxisd(angles[i], Eigen::Vector3d::Unit(GetParam().letters[i] - 'X'));
    }
    return from_eigen(product);
  }

  Angles with_middle(double middle) {
    return {random.between(-3, 3), middle, random.between(-3, 3)};
  }

  Random random;
};

TEST_P(Euler, IsEigensProductOfThreeTurns) {
  for (int i = 0; i < 500; ++i) {
    const Angles angles = with_middle(random.between(-7, 7));
    ASSERT_THAT(from_euler(order(), angles), SameRotationAs(product_of_turns(angles)));
  }
}

TEST_P(Euler, AnglesInRangeAreRecoveredFromEitherSign) {
  for (int i = 0; i < 500; ++i) {
    const Angles angles = with_middle(lowest_middle() + random.between(0.01, kPi - 0.01));
    const auto matches = testing::Pointwise(testing::DoubleNear(1e-12), angles);
    ASSERT_THAT(to_euler(order(), product_of_turns(angles)), matches);
    ASSERT_THAT(to_euler(order(), -product_of_turns(angles)), matches);
  }
}

TEST_P(Euler, TheRotationSurvivesAtAndNearGimbalLock) {
  for (const double lock : {lowest_middle(), lowest_middle() + kPi}) {
    for (const double offset : {0.0, 1e-15, -1e-12, 1e-8, -1e-6, 1e-4}) {
      const Quatd q = product_of_turns(with_middle(lock + offset));
      EXPECT_THAT(from_euler(order(), to_euler(order(), q)), SameRotationAs(q));
      EXPECT_THAT(from_euler(order(), to_euler(order(), cast<float>(q))), SameRotationAs(q));
    }
    EXPECT_EQ(to_euler(order(), product_of_turns(with_middle(lock)))[2], 0);
  }
}

INSTANTIATE_TEST_SUITE_P(, Euler,
                         testing::Values(Order{kXYZ, "XYZ"}, Order{kXZY, "XZY"}, Order{kYXZ, "YXZ"},
                                         Order{kYZX, "YZX"}, Order{kZXY, "ZXY"}, Order{kZYX, "ZYX"},
                                         Order{kXYX, "XYX"}, Order{kXZX, "XZX"}, Order{kYXY, "YXY"},
                                         Order{kYZY, "YZY"}, Order{kZXZ, "ZXZ"},
                                         Order{kZYZ, "ZYZ"}),
                         [](const auto& test) { return test.param.letters; });

}  // namespace
}  // namespace tarsus::test
