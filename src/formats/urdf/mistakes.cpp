#include <algorithm>
#include <array>
#include <cmath>

#include "document.hpp"
#include "model.hpp"
#include "tarsus/core/math.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"
#include "xml.hpp"

// Mistakes in a URDF file that urdfdom passes over, to build another robot than the one meant:
// misspelt words, and angles in degrees.

namespace tarsus::detail {
namespace {

using tinyxml2::XMLElement;

struct UrdfWords {
  std::string_view element;
  std::string_view children;
  std::string_view attributes;
  /// If it has none of these, any unknown attribute is surely meant as one.
  std::string_view essential;
};

// Of URDF 1.2, for the elements that Tarsus uses.
constexpr std::array<UrdfWords, 18> kUrdfWords{{
    {"robot", "link joint", "name version"},
    {"link", "inertial visual collision", "name type"},
    {"inertial", "origin mass inertia"},
    {"mass", "", "value"},
    {"visual", "origin geometry material", "name"},
    {"collision", "origin geometry material verbose", "name"},
    {"geometry", "box cylinder sphere mesh capsule"},
    {"box", "", "size"},
    {"sphere", "", "radius"},
    {"cylinder", "", "radius length"},
    {"capsule", "", "radius length"},
    {"mesh", "", "filename scale"},
    {"joint", "origin parent child axis calibration dynamics limit safety_controller mimic",
     "name type"},
    {"origin", "", "xyz rpy quat_xyzw", "xyz"},
    {"axis", "", "xyz", "xyz"},
    {"limit", "", "lower upper effort velocity acceleration deceleration jerk", "lower upper"},
    {"safety_controller", "", "soft_lower_limit soft_upper_limit k_position k_velocity"},
    {"mimic", "", "joint multiplier offset"},
}};

void check_attributes(const std::string& path, const XMLElement& element, const UrdfWords& words,
                      Faults& faults) {
  const std::vector<std::string> known = xml_words(words.attributes);
  const auto lacks = [&](const std::string& name) {
    return element.Attribute(name.c_str()) == nullptr;
  };
  const bool is_bare =
      (!words.essential.empty() && std::ranges::all_of(xml_words(words.essential), lacks)) ||
      (words.element == "origin" && lacks("rpy") && lacks("quat_xyzw"));
  for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    const std::string name = attribute->Name();
    if (std::ranges::count(known, name) > 0 || name.find(':') != std::string::npos) continue;
    const auto meant = std::ranges::find_if(
        known, [&](const std::string& word) { return lacks(word) && is_misspelling(name, word); });
    if (meant == known.end() && !is_bare) continue;
    std::string cause = unknown_attribute(words.element, name, meant != known.end() ? *meant : "");
    if (meant == known.end()) cause += suggest(name, known);
    faults.add("", xml_fault(path, element, cause).message());
  }
}

void check_words(const std::string& path, XMLElement& element, Faults& faults) {
  const auto* const words = std::ranges::find(kUrdfWords, element.Name(), &UrdfWords::element);
  if (words == kUrdfWords.end()) return;
  check_attributes(path, element, *words, faults);
  const std::vector<std::string> known = xml_words(words->children);
  for (XMLElement* child : xml_children(element)) {
    const std::string name = child->Name();
    if (std::ranges::count(known, name) > 0) {
      check_words(path, *child, faults);
      continue;
    }
    const auto meant = std::ranges::find_if(known, [&](const std::string& word) {
      const bool repeats = words->element == "robot" || word == "visual" || word == "collision";
      return (repeats || element.FirstChildElement(word.c_str()) == nullptr) &&
             is_misspelling(name, word);
    });
    if (meant == known.end()) continue;
    faults.add("",
               xml_fault(path, *child, "there is no <" + name + ">; did you mean <" + *meant + ">?")
                   .message());
  }
}

constexpr double kMoreThanATurn = 6.4;

/// Past `most` radians but within a turn in degrees, and no count of quarter turns.
bool looks_like_degrees(double angle, double most) {
  return std::abs(angle) > most && std::abs(angle) <= 360 &&
         std::abs(std::remainder(angle, kPi / 2)) > 2e-3 * std::min(std::abs(angle), 10.0);
}

double limit_of(const XMLElement& joint, const char* side) {
  const XMLElement* limit = joint.FirstChildElement("limit");
  return limit != nullptr ? limit->DoubleAttribute(side) : 0;
}

void check_angles(const std::string& path, XMLElement& robot, Faults& faults) {
  const std::vector<XMLElement*> joints = xml_children(robot, "joint");
  const bool has_radians = std::ranges::any_of(joints, [](const XMLElement* joint) {
    const double upper = std::abs(limit_of(*joint, "upper"));
    return xml_attribute(joint, "type") == "revolute" && upper > 0 && upper < kMoreThanATurn;
  });
  for (const XMLElement* joint : joints) {
    const auto refuse = [&](const XMLElement& part, const char* name, double angle,
                            const char* more) {
      faults.add(
          "", xml_fault(path, part,
                        "joint '" + xml_attribute(joint, "name") + "' has " + name + "=\"" +
                            xml_attribute(&part, name) +
                            "\", which looks like degrees. URDF is in radians: " + to_text(angle) +
                            " degrees is " + decimals(angle * kDegree, 4) + more)
                  .message());
    };
    const XMLElement* origin = joint->FirstChildElement("origin");
    for (const double angle : xml_reals(xml_attribute(origin, "rpy")).value_or(std::vector{0.0})) {
      if (!looks_like_degrees(angle, kMoreThanATurn)) continue;
      refuse(*origin, "rpy", angle, "");
      break;
    }
    const double lower = limit_of(*joint, "lower");
    const double upper = limit_of(*joint, "upper");
    const char* const farther = -lower > upper ? "lower" : "upper";
    if (xml_attribute(joint, "type") == "revolute" &&
        is_range_in_degrees({lower, upper}, has_radians)) {
      refuse(*joint->FirstChildElement("limit"), farther, limit_of(*joint, farther),
             ". A joint without limits has type=\"continuous\"");
    }
  }
}

}  // namespace

bool is_range_in_degrees(JointRange range, bool has_radians) {
  const auto [lower, upper] = range;
  // Files give 10 or 100 either way to mean no limit.
  if (has_radians && lower == -upper && upper >= 100) return false;
  return looks_like_degrees(std::max(-lower, upper), kMoreThanATurn * (lower * upper > 0 ? 1 : 2));
}

Result<void> check_for_mistakes(const std::string& path, XMLElement& robot) {
  Faults faults;
  check_words(path, robot, faults);
  check_angles(path, robot, faults);
  return faults.result();
}

}  // namespace tarsus::detail
