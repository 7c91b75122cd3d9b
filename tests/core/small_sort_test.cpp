#include "core/small_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tarsus::detail {
namespace {

TEST(SmallSort, AgreesWithTheStandardSortAtEachLength) {
  std::uint32_t state = 1;
  for (std::size_t count = 0; count < 200; ++count) {
    std::vector<int> values(count);
    for (int& value : values) {
      state = state * 1664525U + 1013904223U;
      value = static_cast<int>(state >> 26U);
    }
    std::vector<int> expected = values;
    std::ranges::sort(expected, std::greater());
    small_sort(values, std::negate());
    ASSERT_EQ(values, expected);
  }
}

}  // namespace
}  // namespace tarsus::detail
