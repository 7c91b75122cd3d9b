#include <algorithm>
#include <array>
#include <cmath>

#include "tarsus/config/robot.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

namespace tarsus {
namespace {

struct TomlEntry {
  std::string key;
  std::string value;
  std::string comment;
};

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return quoted + '"';
}

/// An infinite limit is written as 0, which means none.
std::string with_unit(double value, const char* unit) {
  return std::isfinite(value) ? toml_string(detail::decimals(value, 3) + unit) : "0";
}

std::string toml_millimetres(double metres) { return with_unit(metres * 1000, "mm"); }
std::string toml_degrees(double radians) { return with_unit(radians / kDegree, "deg"); }
std::string toml_grams(double kilograms) { return with_unit(kilograms * 1000, "g"); }

template <class Values, class Write>
std::string toml_array(const Values& values, Write write) {
  std::string text;
  for (const auto& value : values) text += (text.empty() ? "[" : ", ") + write(value);
  return text + "]";
}

std::string toml_point(Vec3d point) {
  return toml_array(std::array{point.x, point.y, point.z}, toml_millimetres);
}

std::string toml_line(const TomlEntry& entry) {
  if (entry.value.empty()) return "";
  std::string line = entry.key + " = " + entry.value;
  if (entry.comment.empty()) return line + "\n";
  line.resize(std::max<std::size_t>(line.size() + 2, 40), ' ');
  return line + "# " + entry.comment + "\n";
}

template <class T>
std::vector<T> for_each_part(const LegDesign& leg, const std::array<T, 3>& three,
                             T TarsusDesign::* fourth) {
  std::vector<T> values(three.begin(), three.end());
  if (leg.tarsus) values.push_back(*leg.tarsus.*fourth);
  return values;
}

/// An entry without a value is not written.
std::vector<TomlEntry> build_entries(const LegDesign& leg) {
  constexpr std::array kKnees{"up", "down", "backward", "forward"};
  const bool sprawls = leg.kind == LegKind::kSprawling;
  const Knee knee = leg.knee.value_or(sprawls ? Knee::kUp : Knee::kBackward);
  const TarsusDesign tarsus = leg.tarsus.value_or(TarsusDesign{});
  const auto limits = [&](std::size_t i) {
    if (!leg.drives(i)) return std::string();
    const auto [lower, upper] = i < 3 ? leg.ranges[i] : tarsus.range;
    return toml_array(std::array{std::max(lower, -2 * kPi), std::min(upper, 2 * kPi)},
                      toml_degrees);
  };
  return {
      {"kind", sprawls ? "\"sprawling\"" : "\"upright\"",
       "sprawling as an insect, or upright as a dog"},
      {"joints", leg.has_two_joints ? "2" : (leg.tarsus ? "4" : "3"),
       sprawls ? "2 if the knee is fixed" : "2 if there are only a hip and a knee"},
      {"knee", toml_string(kKnees[static_cast<std::size_t>(knee)]),
       sprawls ? "up or down" : "backward or forward"},
      {"coxa", toml_millimetres(leg.lengths[0]),
       sprawls ? "from the first joint's axis to the second's"
               : "sideways, from the first joint's axis to the foot"},
      {"femur", toml_millimetres(leg.lengths[1]), "from the second joint's axis to the knee's"},
      {"tibia", toml_millimetres(leg.lengths[2]), "from the knee's axis straight to the foot"},
      {"tarsus", toml_millimetres(tarsus.length), "a fourth part, beyond the tibia; 0 is none"},
      {"linkage", leg.has_linkage ? "true" : "false", "true if the knee is driven from the hip"},
      {"linkage_limits",
       leg.linkage_range
           ? toml_array(std::array{leg.linkage_range->lower, leg.linkage_range->upper},
                        toml_degrees)
           : "",
       "of the tibia's angle to the femur"},
      {"coxa_limits", limits(0),
       sprawls ? "0 is along the heading; more is anticlockwise"
               : "0 hangs down; more swings left"},
      {"femur_limits", limits(1),
       sprawls ? "0 is level; more is up" : "0 hangs down; more swings back"},
      {"tibia_limits", limits(2),
       sprawls ? "0 is square to the femur; 90deg is straight" : "0 is straight; more swings back"},
      {"tarsus_limits", leg.tarsus ? limits(3) : "", "0 is in line with the tibia"},
      {"masses", toml_array(for_each_part(leg, leg.masses, &TarsusDesign::mass), toml_grams),
       "coxa, femur, tibia, with the servos on each"},
      {"top_speed", with_unit(leg.max_speed / kDegree, "deg/s"),
       "or \"0.17s/60deg\"; 0 is no limit"},
      {"torque", with_unit(leg.max_torque, "Nm"), "or \"15kgcm\"; only simulators use it"},
      {"foot_radius", toml_millimetres(leg.foot_radius), "of a ball whose centre is the foot"},
      {"radii", toml_array(for_each_part(leg, leg.radii, &TarsusDesign::radius), toml_millimetres),
       "of coxa, femur, tibia, for collision; 0 is a thin rod"}};
}

std::string leg_section(const LegDesign& leg, std::span<const TomlEntry> defaults, bool commented) {
  const auto line = [&](const char* key, const std::string& value, const char* comment) {
    return toml_line({key, value, commented ? comment : ""});
  };
  std::string text = "\n[[leg]]\n" + line("name", toml_string(leg.name), "") +
                     line("mount", toml_point(leg.mount), "the first joint: forward, left, up") +
                     line("heading", toml_degrees(leg.heading), "anticlockwise from forward");
  auto channels = for_each_part(leg, leg.channels, &TarsusDesign::channel);
  if (leg.has_two_joints) channels.erase(channels.begin() + (leg.drives(0) ? 2 : 0));
  if (std::ranges::count(channels, std::optional<int>()) == 0) {
    const auto number = [](std::optional<int> channel) { return std::to_string(*channel); };
    text += line("channels", toml_array(channels, number), "of the coxa, femur and tibia servos");
  }
  const std::vector<TomlEntry> own = build_entries(leg);
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i].value != defaults[i].value) text += toml_line({own[i].key, own[i].value});
  }
  return text;
}

/// A key that one leg lacks cannot be left to [defaults].
std::vector<TomlEntry> default_entries(const RobotDesign& design) {
  LegDesign usual = design.legs.front();
  if (!std::ranges::all_of(design.legs,
                           [](const LegDesign& leg) { return leg.linkage_range.has_value(); }))
    usual.linkage_range.reset();
  return build_entries(usual);
}

std::string stance_line(const std::string& key, std::optional<double> value, const char* comment) {
  return toml_line({value ? key : "# " + key, toml_millimetres(value.value_or(0.1)), comment});
}

std::string shape_sections(const RobotDesign& design) {
  std::string text;
  for (const ShapeDesign& shape : design.shapes) {
    text += "\n[[shape]]\n" + toml_line({"link", toml_string(shape.link)}) +
            toml_line({"at", toml_point(shape.from)});
    if (shape.to != shape.from) text += toml_line({"to", toml_point(shape.to)});
    if (shape.size != Vec3d{}) text += toml_line({"size", toml_point(shape.size)});
    text += toml_line({"radius", toml_millimetres(shape.radius)});
  }
  if (design.shapes.empty()) {
    text = "\n# The body as a box, which the legs must keep clear of.\n# [[shape]]\n" +
           toml_line({"# link", toml_string("body")}) +
           toml_line({"# size", toml_point({0.2, 0.08, 0.05}), "length, width, height"});
  }
  if (design.may_touch.empty()) return text;
  const auto pair = [](const auto& links) { return toml_array(links, toml_string); };
  return text + "\n[collision]\n" + toml_line({"may_touch", toml_array(design.may_touch, pair)});
}

std::string gait_example(const RobotDesign& design) {
  const auto count = static_cast<double>(design.legs.size());
  double turn = 0;
  const auto phase = [&](const LegDesign&) { return detail::decimals(turn++ / count, 2); };
  return "\n# A gait of your own, named amble.\n# [gait.amble]\n" +
         toml_line({"# duty", "0.9", "the fraction of a cycle that a foot is down for"}) +
         toml_line({"# phases", toml_array(design.legs, phase), "when each leg lifts"});
}

}  // namespace

std::string write_robot_config(const RobotDesign& design) {
  std::string text =
      "# A legged robot. Measure from the middle of the body: x is forward, y left and z up.\n"
      "# Check it with: tarsus robot inspect FILE\n\n" +
      toml_line({"name", toml_string(design.name)}) + "\n[body]\n" +
      toml_line({"mass", toml_grams(design.body_mass), "without the legs"}) +
      toml_line({"centre_of_mass", toml_point(design.body_centre_of_mass)}) +
      "\n# Without these, the robot stands so as to have room for a stride.\n[stance]\n" +
      stance_line("height", design.stance_height, "of the middle of the body") +
      stance_line("spread", design.stance_spread, "of each foot, out from its mount") +
      "\n# For every leg. A [[leg]] may set any of these for itself.\n[defaults]\n";
  const std::vector<TomlEntry> defaults = default_entries(design);
  for (const TomlEntry& entry : defaults) text += toml_line(entry);
  for (const LegDesign& leg : design.legs) {
    text += leg_section(leg, defaults, &leg == &design.legs.front());
  }
  return text + shape_sections(design) + gait_example(design);
}

}  // namespace tarsus
