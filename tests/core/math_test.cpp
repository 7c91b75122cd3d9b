#include "tarsus/core/math.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <limits>
#include <type_traits>

#include "core/random.hpp"

namespace tarsus::test {
namespace {

constexpr int kSamples = 500'000;

using Wide = long double;

// How far `actual` is from `exact`, in units of the last place of T.
template <class T>
double ulps(T actual, Wide exact) {
  if (actual == static_cast<T>(exact) && (std::isinf(actual) || exact == 0)) return 0;
  if (!std::isfinite(actual)) return std::numeric_limits<double>::infinity();
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<T>::min_exponent - 1);
  const int last_place = exponent - (std::numeric_limits<T>::digits - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), -last_place));
}

template <class T>
class Accuracy : public testing::Test {
 protected:
  using Limits = std::numeric_limits<T>;

  void SetUp() override {
    if (std::numeric_limits<Wide>::digits < Limits::digits + 8) {
      GTEST_SKIP() << "long double is too short to be the reference here";
    }
  }

  T between(double low, double high) { return static_cast<T>(random_.between(low, high)); }

  // Of either sign, and as likely to have one exponent as another.
  T of_any_size(int lowest_exponent, int highest_exponent) {
    const double exponent = std::floor(random_.between(lowest_exponent, highest_exponent));
    const T size = std::ldexp(between(1, 2), static_cast<int>(exponent));
    return random_.bits() % 2 == 0 ? size : -size;
  }

  // In turn: everyday angles, all sizes, and those next to a quarter turn, where digits cancel.
  T angle(int sample) {
    if (sample % 3 == 0) return between(-7, 7);
    if (sample % 3 == 1) return of_any_size(-30, 20);
    return static_cast<T>(std::floor(random_.between(1, 660'000)) * std::acos(Wide{0}));
  }

  // Prints the worst error too, which is where the table in docs/benchmarks.md comes from.
  template <class Error>
  void expect_within(const char* name, double ulps_for_double, Error error_of_sample) {
    constexpr bool kIsFloat = std::is_same_v<T, float>;
    double worst = 0;
    for (int i = 0; i < kSamples; ++i) worst = std::max(worst, error_of_sample(i));
    std::cout << name << (kIsFloat ? ", float: " : ", double: ") << worst << " ulp\n";
    EXPECT_LE(worst, kIsFloat ? 0.51 : ulps_for_double);
  }

 private:
  Random random_;
};

using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Accuracy, Precisions, );

TYPED_TEST(Accuracy, SinMatchesLongDouble) {
  this->expect_within("sin", 2.5, [&](int i) {
    const TypeParam x = this->angle(i);
    return ulps(sin(x), std::sin(Wide{x}));
  });
}

TYPED_TEST(Accuracy, CosMatchesLongDouble) {
  this->expect_within("cos", 2.5, [&](int i) {
    const TypeParam x = this->angle(i);
    return ulps(cos(x), std::cos(Wide{x}));
  });
}

TYPED_TEST(Accuracy, Atan2MatchesLongDouble) {
  this->expect_within("atan2", 2, [&](int i) {
    const TypeParam y = i % 2 == 0 ? this->between(-1, 1) : this->of_any_size(-100, 100);
    const TypeParam x = i % 2 == 0 ? this->between(-1, 1) : this->of_any_size(-100, 100);
    return ulps(atan2(y, x), std::atan2(Wide{y}, Wide{x}));
  });
}

TYPED_TEST(Accuracy, AcosMatchesLongDouble) {
  this->expect_within("acos", 3, [&](int i) {
    const TypeParam small = this->of_any_size(-60, -1);
    const TypeParam x =
        i % 2 == 0 ? this->between(-1, 1) : std::copysign(TypeParam{1}, small) - small;
    return ulps(acos(x), std::acos(Wide{x}));
  });
}

TYPED_TEST(Accuracy, ExpMatchesLongDoubleFromUnderflowToOverflow) {
  this->expect_within("exp", 1.5, [&](int i) {
    const TypeParam x = i % 2 == 0 ? this->between(-760, 720) : this->of_any_size(-20, 7);
    return ulps(exp(x), std::exp(Wide{x}));
  });
}

TYPED_TEST(Accuracy, LogMatchesLongDoubleAtEverySize) {
  using Range = typename TestFixture::Limits;
  this->expect_within("log", 1.5, [&](int i) {
    const TypeParam any =
        this->of_any_size(Range::min_exponent - Range::digits, Range::max_exponent - 1);
    const TypeParam x = i % 2 == 0 ? std::abs(any) : 1 + this->of_any_size(-30, 0);
    return ulps(log(x), std::log(Wide{x}));
  });
}

template <class T>
class Edges : public testing::Test {
 protected:
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();
  static constexpr T kNan = std::numeric_limits<T>::quiet_NaN();

  static bool same(T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  }
};

TYPED_TEST_SUITE(Edges, Precisions, );

TYPED_TEST(Edges, ZerosInfinitiesAndNanGiveWhatTheCLibraryGives) {
  using T = TypeParam;
  const std::array specials{T{0}, -T{0}, this->kInfinity, -this->kInfinity, this->kNan};
  for (const T x : specials) {
    EXPECT_PRED2(this->same, sin(x), std::sin(x));
    EXPECT_PRED2(this->same, cos(x), std::cos(x));
    EXPECT_PRED2(this->same, sin_cos(x).sin, std::sin(x));
    EXPECT_PRED2(this->same, exp(x), std::exp(x));
    EXPECT_PRED2(this->same, log(x), std::log(x));
    EXPECT_PRED2(this->same, atan2(T{-1}, x), std::atan2(T{-1}, x));
    EXPECT_PRED2(this->same, atan2(x, T{-1}), std::atan2(x, T{-1}));
    for (const T y : specials) EXPECT_PRED2(this->same, atan2(y, x), std::atan2(y, x));
  }
  EXPECT_EQ(log(T{1}), 0);
  EXPECT_TRUE(std::isnan(acos(this->kNan)));
}

TYPED_TEST(Edges, AcosClampsItsArgument) {
  EXPECT_EQ(acos(TypeParam{1.5}), 0);
  EXPECT_EQ(acos(TypeParam{-1.5}), static_cast<TypeParam>(kPi));
}

TYPED_TEST(Edges, SinCosGivesTheBitsOfSinAndCos) {
  Random random;
  for (int i = 0; i < 10'000; ++i) {
    const auto x = static_cast<TypeParam>(random.between(-20, 20));
    ASSERT_EQ(sin_cos(x).sin, sin(x));
    ASSERT_EQ(sin_cos(x).cos, cos(x));
  }
}

TEST(HugeAngles, AreOffByLessThanTheirOwnRoundingAndStayOnTheCircle) {
  for (const double x : {1.1e6, -3.7e8, 1e12, 7e14, 1e100, std::numeric_limits<double>::max()}) {
    const auto [s, c] = sin_cos(x);
    EXPECT_NEAR(s, std::sin(x), std::abs(x) * 0x1p-54);
    EXPECT_NEAR(c, std::cos(x), std::abs(x) * 0x1p-54);
    EXPECT_NEAR(s * s + c * c, 1, 1e-15);
  }
}

}  // namespace
}  // namespace tarsus::test
