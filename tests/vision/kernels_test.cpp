// Each kernel beside a plain twin, on every instruction set that this CPU has.

#include "vision/kernels.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>

#include "vision/geometry.hpp"
#include "vision/scene.hpp"

namespace tarsus::test {
namespace {

namespace vision = detail::vision;
using vision::GreyImage;
using vision::kernels;

class VisionKernel : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override {
    if ((hwy::SupportedTargets() & GetParam()) == 0) GTEST_SKIP() << "this CPU lacks it";
    hwy::SetSupportedTargetsForTest(GetParam());
    copy_as_grey(image.view(), plane);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  [[nodiscard]] double at(int x, int y) const {
    return image.pixels[std::clamp(y, 0, image.height - 1) * image.width +
                        std::clamp(x, 0, image.width - 1)];
  }

  [[nodiscard]] int filtered(int left, int top, const std::vector<double>& weights) const {
    double sum = 0;
    for (int j = 0; j < std::ssize(weights); ++j) {
      for (int i = 0; i < std::ssize(weights); ++i)
        sum += weights[i] * weights[j] * at(left + i, top + j);
    }
    return static_cast<int>(std::lround(sum));
  }

  [[nodiscard]] double corner_strength(int x, int y) const {
    vision::Symmetric sum;
    for (int v = y - 2; v <= y + 2; ++v) {
      for (int u = x - 2; u <= x + 2; ++u) {
        const double gx = at(u + 1, v) - at(u - 1, v);
        const double gy = at(u, v + 1) - at(u, v - 1);
        sum = {sum.xx + gx * gx, sum.xy + gx * gy, sum.yy + gy * gy};
      }
    }
    return sum.determinant() / (sum.xx + sum.yy + 1);
  }

  // No multiple of any vector's width.
  Grey image = collage(75, 53, 1);
  GreyImage plane;
};

TEST_P(VisionKernel, GreyIsBt601Luma) {
  const int count = static_cast<int>(image.pixels.size() / 4);
  std::vector<std::uint8_t> grey(count);
  kernels().rgba_to_grey(image.pixels.data(), count, grey.data());
  for (int i = 0; i < count; ++i) {
    const std::uint8_t* const rgb = &image.pixels[4 * i];
    ASSERT_NEAR(grey[i], 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2], 0.9) << i;
  }
}

TEST_P(VisionKernel, FiltersAreBinomialUpToTheEdges) {
  GreyImage half;
  halve(plane, half);
  GreyImage smoothed = plane;
  kernels().smooth(plane, smoothed);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      ASSERT_EQ(smoothed.row(y)[x], filtered(x - 2, y - 2, {0.0625, 0.25, 0.375, 0.25, 0.0625}));
      if (x >= half.width() || y >= half.height()) continue;
      ASSERT_EQ(half.row(y)[x], filtered(2 * x - 1, 2 * y - 1, {0.125, 0.375, 0.375, 0.125}));
    }
  }
}

TEST_P(VisionKernel, ResamplingIsBilinearAndNanOutside) {
  const Mat3 map{{2.1F, 0.4F, 0.004F, -0.5F, 1.9F, -0.003F, 3.33F, 30.17F, 1}};
  std::vector<float> out(19 * 15 + vision::kSpareLanes);
  kernels().resample(plane, {map}, 19, 15, out.data());
  int outside = 0;
  for (int i = 0; i < 19 * 15; ++i) {
    const int row = i / 19;
    const auto [x, y] = vision::Homography{cast<double>(map)}({1.0 * (i % 19), 1.0 * row});
    if (x < 0 || y > image.height - 1) {
      outside += 1;
      ASSERT_TRUE(std::isnan(out[i]));
      continue;
    }
    const int u = static_cast<int>(x);
    const int v = static_cast<int>(y);
    ASSERT_NEAR(out[i],
                std::lerp(std::lerp(at(u, v), at(u + 1, v), x - u),
                          std::lerp(at(u, v + 1), at(u + 1, v + 1), x - u), y - v),
                0.01);
  }
  EXPECT_GT(outside, 10);
}

TEST_P(VisionKernel, CornersAreTheLocalMaximaOfNoblesMeasure) {
  constexpr float kLeast = 500;
  std::vector<float> scratch;
  std::vector<vision::Corner> corners;
  kernels().find_corners(plane, kLeast, scratch, corners);
  std::vector<std::pair<int, int>> found;
  for (const vision::Corner& corner : corners) found.emplace_back(corner.x, corner.y);
  std::vector<std::pair<int, int>> expected;
  for (int y = 1; y < image.height - 1; ++y) {
    for (int x = 1; x < image.width - 1; ++x) {
      const double here = corner_strength(x, y);
      bool peak = here > kLeast;
      for (int i = 0; peak && i < 9; ++i) {
        const double other = corner_strength(x + i % 3 - 1, y + i / 3 - 1);
        peak = i < 4 ? here > other : here >= other;
      }
      if (peak) expected.emplace_back(x, y);
    }
  }
  EXPECT_GT(expected.size(), 10);
  EXPECT_EQ(found, expected);
}

TEST_P(VisionKernel, ADescriptorSurvivesAQuarterTurnAndTellsPlacesApart) {
  Grey turned{image.height, image.width, {}};
  for (int x = 0; x < image.width; ++x) {
    for (int y = image.height - 1; y >= 0; --y) turned.pixels.push_back(plane.row(y)[x]);
  }
  GreyImage other;
  copy_as_grey(turned.view(), other);
  const vision::OrientedDescriptor upright = kernels().describe(plane, 30, 20);
  const std::array bits{kernels().describe(other, 52 - 20, 30).bits,
                        kernels().describe(plane, 55, 35).bits};
  const std::array both{bits.data(), &bits[1]};
  std::array<std::uint16_t, 2> distances{};
  kernels().distances(upright.bits, both, distances.data());
  EXPECT_LT(distances[0], 32);
  EXPECT_GT(distances[1], 64);
  int differing = 0;
  for (std::size_t word = 0; word < 4; ++word)
    differing += std::popcount(upright.bits[word] ^ bits[1][word]);
  EXPECT_EQ(distances[1], differing);
}

TEST_P(VisionKernel, MomentsAreSumsOfProductsAwayFromNans) {
  for (const int size : {vision::kSmallPatch, vision::kLargePatch}) {
    std::vector<float> expected(image.pixels.begin() + 999, image.pixels.end());
    expected[0] = std::nanf("");
    vision::Moments sums{};
    kernels().moments(expected.data(), size, plane, 21, 9, sums);
    std::array<double, 64> twin{};
    for (int pixel = 1; pixel < size * size; ++pixel) {
      const int x = pixel % size;
      const int y = pixel / size;
      const auto e = [&](int u, int v) -> double {
        return expected[(y + 1 + v) * (size + 2) + x + 1 + u];
      };
      const auto s = [&](int u, int v) { return at(21 + x + u, 9 + y + v); };
      const std::array<double, 8> channels{1,
                                           e(0, 0) - 128,
                                           e(-1, 0) - 2 * e(0, 0) + e(1, 0),
                                           e(-1, -1) + e(1, 1) - e(1, -1) - e(-1, 1),
                                           e(0, -1) - 2 * e(0, 0) + e(0, 1),
                                           (s(-2, 0) - 8 * s(-1, 0) + 8 * s(1, 0) - s(2, 0)) / 12,
                                           (s(0, -2) - 8 * s(0, -1) + 8 * s(0, 1) - s(0, 2)) / 12,
                                           s(0, 0) - 128};
      for (std::size_t i = 0; i < 64; ++i)
        twin[i] += i / 8 <= i % 8 ? channels[i / 8] * channels[i % 8] : 0;
    }
    for (std::size_t i = 0; i < 64; ++i) ASSERT_NEAR(sums[i / 8][i % 8], twin[i], 0.5) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(, VisionKernel,
                         testing::Values(HWY_AVX2, HWY_SSE4, HWY_NEON | HWY_EMU128 | HWY_SCALAR));

}  // namespace
}  // namespace tarsus::test
