#include "tarsus/core/units.hpp"

#include <gmock/gmock.h>

#include "tarsus/core/up_axis.hpp"

namespace tarsus::test {
namespace {

TEST(Quantities, UnitsHaveTheirDefinedSizes) {
  EXPECT_DOUBLE_EQ(parse_offset("-2 in").value(), -0.0508);
  EXPECT_DOUBLE_EQ(parse_offset("+1e-3").value(), 0.001);
  EXPECT_DOUBLE_EQ(parse_angle("180°").value(), kPi);
  EXPECT_DOUBLE_EQ(parse_angle(" -90 DEG ").value(), -kPi / 2);
  EXPECT_DOUBLE_EQ(parse_speed("3.6km/h").value(), 1);
  EXPECT_DOUBLE_EQ(parse_turn_rate("60rpm").value(), 2 * kPi);
  EXPECT_DOUBLE_EQ(parse_turn_rate("0.5s/60deg").value(), 2 * kPi / 3);
  EXPECT_DOUBLE_EQ(parse_mass("16oz").value(), parse_mass("1lb").value());
  EXPECT_DOUBLE_EQ(parse_torque("10 kg-cm").value(), 0.980665);
}

TEST(Quantities, AnythingElseIsRefused) {
  for (const char* text : {"", "deg", "1,5deg", "--1", "1.2.3", "nan", "1e999", "3mm", "1 2"}) {
    EXPECT_FALSE(parse_angle(text)) << text;
  }
  EXPECT_FALSE(parse_turn_rate("0s/60deg"));
}

TEST(Quantities, AreWrittenWithoutExponents) {
  EXPECT_EQ(format_millimetres(1.2124), "1212 mm");
  EXPECT_EQ(format_millimetres(-1e-17), "0 mm");
  EXPECT_EQ(format_degrees(kPi / 8), "22.5 deg");
}

TEST(UpAxis, ARobotFacesAsAGltfCharacterDoes) {
  EXPECT_EQ(transform_point(y_up_from_z_up(), Vec3d{1, 2, 3}), (Vec3d{2, 3, 1}));
}

}  // namespace
}  // namespace tarsus::test
