#include <initializer_list>

#include "tarsus/core/units.hpp"
#include "tarsus/legs/design.hpp"

namespace tarsus {
namespace {

constexpr std::array<std::string_view, 3> kPresetNames{"hexapod", "quadruped", "octopod"};

/// A left leg, which has a mirror image.
struct PresetPair {
  const char* name;
  double x;
  double y;
  double heading_degrees;
};

constexpr JointRange degree_range(double lower, double upper) {
  return {lower * kDegree, upper * kDegree};
}

/// Left legs from front to back, then right ones. Channels count up in that order.
RobotDesign symmetric_design(std::string_view name, double body_mass, LegDesign leg,
                             std::initializer_list<PresetPair> pairs) {
  // A standard-size hobby servo: 15 kg cm, and 0.14 s for 60 degrees.
  leg.max_speed = 420 * kDegree;
  leg.max_torque = 1.5;
  RobotDesign design{.name = std::string(name), .body_mass = body_mass};
  int channel = 0;
  for (const double side : {1.0, -1.0}) {
    for (const PresetPair& pair : pairs) {
      leg.name = std::string(side > 0 ? "left_" : "right_") + pair.name;
      leg.mount = {pair.x, side * pair.y, 0};
      leg.heading = side * pair.heading_degrees * kDegree;
      leg.channels = {channel, channel + 1, channel + 2};
      channel += 3;
      design.legs.push_back(leg);
    }
  }
  return design;
}

}  // namespace

std::span<const std::string_view> robot_preset_names() noexcept { return kPresetNames; }

std::optional<RobotDesign> robot_preset(std::string_view name) {
  const LegDesign sprawling{
      .lengths = {0.045, 0.08, 0.13},
      .ranges = {degree_range(-60, 60), degree_range(-90, 90), degree_range(-75, 90)},
      .masses = {0.07, 0.03, 0.07}};
  if (name == "hexapod") {
    return symmetric_design(
        name, 0.9, sprawling,
        {{"front", 0.11, 0.06, 45}, {"middle", 0, 0.09, 90}, {"back", -0.11, 0.06, 135}});
  }
  if (name == "octopod") {
    return symmetric_design(name, 1.2, sprawling,
                            {{"front", 0.15, 0.06, 40},
                             {"second", 0.055, 0.09, 75},
                             {"third", -0.055, 0.09, 105},
                             {"back", -0.15, 0.06, 140}});
  }
  if (name == "quadruped") {
    const LegDesign upright{
        .kind = LegKind::kUpright,
        .lengths = {0.05, 0.11, 0.11},
        .ranges = {degree_range(-45, 45), degree_range(-60, 120), degree_range(-160, 0)},
        .masses = {0.07, 0.08, 0.03}};
    return symmetric_design(name, 1.1, upright,
                            {{"front", 0.12, 0.045, 0}, {"back", -0.12, 0.045, 0}});
  }
  return std::nullopt;
}

}  // namespace tarsus
