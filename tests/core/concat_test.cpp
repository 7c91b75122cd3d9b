#include "core/concat.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>

namespace tarsus::detail {
namespace {

TEST(Concat, JoinsEachKindOfText) {
  const char* const pointer = "pointer ";
  const std::string with_zero("a\0b", 3);
  EXPECT_EQ(concat("literal ", pointer, std::string_view("view and more").substr(0, 5), with_zero),
            "literal pointer view " + with_zero);
}

template <class Integer>
void expect_as_to_string() {
  using Limits = std::numeric_limits<Integer>;
  for (const Integer value : {Limits::min(), Integer{0}, Integer{9}, Integer{10}, Integer{100},
                              static_cast<Integer>(-1), Limits::max()}) {
    EXPECT_EQ(concat(value), std::to_string(value));
  }
}

TEST(Concat, WritesIntegersAsTheStandardLibraryDoes) {
  expect_as_to_string<std::uint8_t>();
  expect_as_to_string<std::int16_t>();
  expect_as_to_string<int>();
  expect_as_to_string<std::int64_t>();
  expect_as_to_string<std::uint64_t>();
}

}  // namespace
}  // namespace tarsus::detail
