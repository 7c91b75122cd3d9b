#include "tarsus/core/units.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "tarsus/core/messages.hpp"

namespace tarsus {
namespace {

TEST(ParseLength, GivesTheNearestDoubleInMetres) {
  EXPECT_EQ(parse_length("0.1mm"), 1e-4);
  EXPECT_EQ(parse_length("3cm"), 0.03);
  EXPECT_EQ(parse_length("3 cm"), 0.03);
  EXPECT_EQ(parse_length("30um"), 3e-5);
  EXPECT_EQ(parse_length(".5km"), 500.0);
  EXPECT_EQ(parse_length("6ft"), 1.8288);
  EXPECT_EQ(parse_length("2.5E+1m"), 25.0);
}

TEST(ParseLength, ANumberAloneIsInMetres) {
  EXPECT_EQ(parse_length("0.056444"), 0.056444);
  EXPECT_EQ(parse_length("1e-4"), 1e-4);
  EXPECT_EQ(parse_length("0"), 0.0);
}

TEST(ParseLength, AUnitAloneIsOneOfIt) {
  EXPECT_EQ(parse_length("in"), 0.0254);
  EXPECT_EQ(parse_length("cm"), 0.01);
  EXPECT_EQ(parse_length("m"), 1.0);
}

TEST(ParseLength, RefusesAllElseAndQuotesIt) {
  for (const std::string text : {"", " ", ".", ".mm", "1 ", "-1mm", "1,5mm", "3 parsecs", "1mm2",
                                 "1e", "nan", "inf", "0x10", "1..2", "1e999", "1e99999999999999"}) {
    const Result<double> length = parse_length(text);
    ASSERT_FALSE(length) << "'" << text << "'";
    EXPECT_EQ(length.error().code(), ErrorCode::kInvalidArgument);
    EXPECT_THAT(length.error().message(), testing::StartsWith("'" + text + "' is not a length: "));
  }
}

TEST(FormatLength, ShowsThreeDigitsInAUnitThatSuitsThem) {
  EXPECT_EQ(format_length(0), "0 mm");
  EXPECT_EQ(format_length(9.8749e-5), "0.0987 mm");
  EXPECT_EQ(format_length(1e-4), "0.1 mm");
  EXPECT_EQ(format_length(-0.03), "-3 cm");
  EXPECT_EQ(format_length(0.9999), "1 m");
  EXPECT_EQ(format_length(1.753), "1.75 m");
  EXPECT_EQ(format_length(999.9), "1 km");
}

TEST(Decimals, DropsOnlyTheZerosAfterThePoint) {
  EXPECT_EQ(detail::decimals(60.08, 0), "60");
  EXPECT_EQ(detail::decimals(160.01, 0), "160");
  EXPECT_EQ(detail::decimals(-0.2, 0), "0");
  EXPECT_EQ(detail::decimals(100.001, 2), "100");
  EXPECT_EQ(detail::decimals(-10.5, 2), "-10.5");
}

TEST(FormatLength, CanBeReadBack) {
  for (int step = -36; step <= 24; ++step) {
    const double metres = std::pow(10, step / 3.0);
    EXPECT_NEAR(parse_length(format_length(metres)).value(), metres, 0.005 * metres);
  }
}

}  // namespace
}  // namespace tarsus
