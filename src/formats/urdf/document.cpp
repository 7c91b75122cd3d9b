#include "document.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "model.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/text.hpp"
#include "tarsus/formats/urdf.hpp"
#include "xml.hpp"

namespace tarsus {
namespace detail {
namespace {

using tinyxml2::XMLElement;

bool needs_xacro(XMLElement& element) {
  if (std::string_view(element.Name()).starts_with("xacro:")) return true;
  // Meshes and plugins often keep a $(find ...), which needs no expanding.
  for (const char* name : {"name", "link", "xyz", "rpy", "value", "lower", "upper"}) {
    if (xml_attribute(&element, name).find("${") != std::string::npos) return true;
  }
  return std::ranges::any_of(xml_children(element),
                             [](XMLElement* child) { return needs_xacro(*child); });
}

std::string in_lower_case(std::string word) {
  for (char& letter : word)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return word;
}

/// All of URDF's own words are in lower case, and urdfdom passes over an <Origin> without a word.
void lower_keywords(XMLElement& element) {
  element.SetName(in_lower_case(element.Name()).c_str());
  std::vector<std::pair<std::string, std::string>> attributes;
  for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    attributes.emplace_back(attribute->Name(), attribute->Value());
  }
  for (const auto& [written, value] : attributes) {
    const std::string name = in_lower_case(written);
    if (name != written) element.DeleteAttribute(written.c_str());
    element.SetAttribute(name.c_str(), (name == "type" ? in_lower_case(value) : value).c_str());
  }
  for (XMLElement* child : xml_children(element)) lower_keywords(*child);
}

/// How many numbers an attribute of this name holds.
std::size_t numbers_in(std::string_view attribute) {
  constexpr std::array<std::string_view, 17> kSingles{"lower",
                                                      "upper",
                                                      "effort",
                                                      "velocity",
                                                      "value",
                                                      "radius",
                                                      "length",
                                                      "ixx",
                                                      "ixy",
                                                      "ixz",
                                                      "iyy",
                                                      "iyz",
                                                      "izz",
                                                      "offset",
                                                      "multiplier",
                                                      "soft_lower_limit",
                                                      "soft_upper_limit"};
  if (attribute == "quat_xyzw") return 4;
  if (attribute == "xyz" || attribute == "rpy" || attribute == "size" || attribute == "scale")
    return 3;
  return static_cast<std::size_t>(std::ranges::count(kSingles, attribute));
}

/// Checks each number, where the line is still known, and leaves single spaces between them.
Result<void> tidy_numbers(const std::string& path, XMLElement& element) {
  for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    const std::size_t wanted = numbers_in(attribute->Name());
    if (wanted == 0) continue;
    if (xml_reals(attribute->Value()).value_or(std::vector<double>{}).size() != wanted) {
      const std::string many = wanted == 3 ? "three" : "four";
      return failure(
          xml_fault(path, element,
                    std::string("<") + element.Name() + "> has " + attribute->Name() + "=\"" +
                        attribute->Value() + "\", which is not " +
                        (wanted == 1 ? "a number" : many + " numbers with spaces between")));
    }
    std::string tidy;
    for (const std::string& word : xml_words(attribute->Value()))
      tidy += (tidy.empty() ? "" : " ") + word;
    element.SetAttribute(attribute->Name(), tidy.c_str());
  }
  for (XMLElement* child : xml_children(element)) {
    if (auto tidied = tidy_numbers(path, *child); !tidied) return tidied;
  }
  return {};
}

std::string exact_text(double number) { return decimals(number, 17); }

/// The `rgba` of each material by its name. One may be defined in any link, and used in another.
using Palette = std::map<std::string, std::string>;

/// Empty unless it has four numbers.
std::string rgba_of(const XMLElement& material) {
  const auto numbers = xml_reals(xml_attribute(material.FirstChildElement("color"), "rgba"));
  if (!numbers || numbers->size() != 4) return "";
  // Some exporters count to 255.
  const bool is_bytes = std::max({(*numbers)[0], (*numbers)[1], (*numbers)[2]}) > 2;
  std::string text;
  for (std::size_t i = 0; i < 4; ++i) {
    const double full = is_bytes && (i < 3 || (*numbers)[i] > 1) ? 255 : 1;
    text += (i > 0 ? " " : "") + exact_text(std::clamp((*numbers)[i] / full, 0.0, 1.0));
  }
  return text;
}

Palette palette_of(XMLElement& robot) {
  std::vector<XMLElement*> materials = xml_children(robot, "material");
  for (XMLElement* link : xml_children(robot, "link")) {
    for (XMLElement* visual : xml_children(*link, "visual"))
      std::ranges::copy(xml_children(*visual, "material"), std::back_inserter(materials));
  }
  Palette palette;
  for (const XMLElement* material : materials) {
    if (const std::string rgba = rgba_of(*material); !rgba.empty())
      palette.emplace(xml_attribute(material, "name"), rgba);
  }
  return palette;
}

/// Leaves at most one, which is named by its colour: exporters give many colours the same name.
void trim_materials(XMLElement& part, const Palette& palette) {
  std::string rgba;
  for (XMLElement* material : xml_children(part, "material")) {
    if (rgba.empty()) rgba = rgba_of(*material);
    const auto named = palette.find(xml_attribute(material, "name"));
    if (rgba.empty() && named != palette.end()) rgba = named->second;
    part.DeleteChild(material);
  }
  if (rgba.empty() || std::string_view(part.Name()) != "visual") return;
  XMLElement* material = part.InsertNewChildElement("material");
  material->SetAttribute("name", rgba.c_str());
  material->InsertNewChildElement("color")->SetAttribute("rgba", rgba.c_str());
}

/// Keeps the inertia and the shapes that urdfdom knows. Visual ones stand in if there are no
/// others.
void trim_link(XMLElement& link, bool keeps_visuals, const Palette& palette) {
  const auto kind_of = [](XMLElement* part) -> std::string_view {
    const XMLElement* geometry = part->FirstChildElement("geometry");
    const XMLElement* shape = geometry != nullptr ? geometry->FirstChildElement() : nullptr;
    if (shape == nullptr) return "";
    const std::string_view kind = shape->Name();
    if (kind == "box" || kind == "sphere" || kind == "cylinder" || kind == "capsule")
      return "simple";
    return kind == "mesh" && shape->Attribute("filename") != nullptr ? "mesh" : "";
  };
  const std::vector<XMLElement*> collisions = xml_children(link, "collision");
  const bool has_simple = std::ranges::count(collisions, "simple", kind_of) > 0;
  const bool has_mesh = std::ranges::count(collisions, "mesh", kind_of) > 0;
  for (XMLElement* part : xml_children(link)) {
    const std::string_view role = part->Name();
    const bool stands_in =
        role == "visual" &&
        (keeps_visuals || (!has_simple && !(has_mesh && kind_of(part) == "mesh")));
    if ((role == "collision" || stands_in) && !kind_of(part).empty()) {
      trim_materials(*part, palette);
    } else if (std::string_view(part->Name()) != "inertial") {
      link.DeleteChild(part);
    } else if (part->FirstChildElement("inertia") == nullptr) {
      XMLElement* inertia = part->InsertNewChildElement("inertia");
      for (const char* name : {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"})
        inertia->SetAttribute(name, 0);
    }
  }
}

void trim_joint(XMLElement& joint) {
  const bool fixed = xml_attribute(&joint, "type") == "fixed";
  for (XMLElement* part : xml_children(joint)) {
    const std::string_view kind = part->Name();
    const bool moving_part =
        kind == "axis" || kind == "limit" || kind == "mimic" || kind == "safety_controller";
    if (moving_part ? fixed : kind != "origin" && kind != "parent" && kind != "child") {
      joint.DeleteChild(part);
    } else if (kind == "limit") {
      for (const char* name : {"effort", "velocity"}) {
        if (part->Attribute(name) == nullptr) part->SetAttribute(name, 0);
      }
    }
  }
}

/// Says in URDF 1.0 what later versions added. Requires tidy numbers.
Result<void> rewrite_as_first_version(const std::string& path, XMLElement& element) {
  const std::string_view kind = element.Name();
  if (kind == "origin" && element.Attribute("quat_xyzw") != nullptr) {
    const std::vector<double> q = *xml_reals(element.Attribute("quat_xyzw"));
    const Quatd rotation{q[0], q[1], q[2], q[3]};
    if (element.Attribute("rpy") != nullptr)
      return failure(xml_fault(path, element, "<origin> may have rpy or quat_xyzw, but not both"));
    if (!(length(rotation) > 1e-9 && length(rotation) < 1e9))
      return failure(xml_fault(path, element, "this quat_xyzw is no rotation"));
    const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, normalized(rotation));
    element.DeleteAttribute("quat_xyzw");
    element.SetAttribute(
        "rpy", (exact_text(roll) + " " + exact_text(pitch) + " " + exact_text(yaw)).c_str());
  }
  XMLElement* geometry = element.FirstChildElement("geometry");
  if (XMLElement* capsule =
          geometry != nullptr ? geometry->FirstChildElement("capsule") : nullptr) {
    capsule->SetName("cylinder");
    element.SetAttribute("name", kCapsuleMark);
  }
  for (XMLElement* child : xml_children(element)) {
    if (auto rewritten = rewrite_as_first_version(path, *child); !rewritten) return rewritten;
  }
  return {};
}

/// A controller would push a joint back from beyond its soft limits, so they are its limits.
void apply_soft_limits(XMLElement& joint) {
  XMLElement* safety = joint.FirstChildElement("safety_controller");
  XMLElement* limit = joint.FirstChildElement("limit");
  const auto bound = [](const XMLElement* element, const char* name, double usual) {
    const std::vector<double> given = *xml_reals(xml_attribute(element, name));
    return given.empty() ? usual : given.front();
  };
  const double lower = bound(limit, "lower", 0);
  const double upper = bound(limit, "upper", 0);
  const double soft_lower = bound(safety, "soft_lower_limit", lower);
  const double soft_upper = bound(safety, "soft_upper_limit", upper);
  // Exporters write two zeros for none.
  if (safety != nullptr && limit != nullptr && soft_lower != soft_upper) {
    limit->SetAttribute("lower", exact_text(std::max(lower, soft_lower)).c_str());
    limit->SetAttribute("upper", exact_text(std::min(upper, soft_upper)).c_str());
  }
  if (safety != nullptr) joint.DeleteChild(safety);
}

Result<void> check_version(const std::string& path, XMLElement& robot) {
  const std::string version = xml_attribute(&robot, "version");
  robot.DeleteAttribute("version");
  if (version.empty() || version == "1.0" || version == "1.1" || version == "1.2") return {};
  return failure(xml_fault(path, robot, "URDF " + version + " is not known: 1.0 to 1.2 are"));
}

/// That the joints make one tree of the links.
Result<void> check_tree(const UrdfDocument& document, XMLElement& robot) {
  std::vector<std::string> links;
  links.reserve(document.links.size());
  for (const auto& link : document.links) links.push_back(link.first);
  std::set<std::string> children;
  for (const XMLElement* joint : xml_children(robot, "joint")) {
    const auto refuse = [&](const std::string& cause) {
      return failure(xml_fault(document.path, *joint,
                               "joint '" + xml_attribute(joint, "name") + "' " + cause));
    };
    for (const char* role : {"parent", "child"}) {
      const std::string link = xml_attribute(joint->FirstChildElement(role), "link");
      if (document.links.contains(link)) continue;
      return refuse(std::string("has the ") + role + " '" + link + "', which is no link" +
                    suggest(link, links));
    }
    const std::string child = xml_attribute(joint->FirstChildElement("child"), "link");
    if (!children.insert(child).second) {
      return refuse("gives '" + child + "' a second parent, but links must form a tree");
    }
  }
  return {};
}

}  // namespace

Error UrdfDocument::error(const std::string& message) const {
  std::map<std::string, std::string> places;
  for (const auto* parts : {&joints, &links}) {
    for (const auto& [name, where] : *parts)
      places.emplace(name, path + ":" + std::to_string(where.first));
  }
  return {ErrorCode::kBadInput, place_named_in(message, places, path) + ": " + message};
}

Result<UrdfDocument> read_urdf_document(Bytes bytes, const std::string& path, bool keeps_visuals) {
  tinyxml2::XMLDocument xml;
  if (const auto parsed = parse_xml(bytes, path, xml); !parsed) return failure(parsed.error());
  XMLElement& robot = *xml.RootElement();
  lower_keywords(robot);
  if (std::string_view(robot.Name()) != "robot") {
    return failure(xml_fault(
        path, robot, std::string("a URDF file begins with <robot>, not <") + robot.Name() + ">"));
  }
  if (needs_xacro(robot)) {
    return failure(ErrorCode::kUnsupported,
                   path + ": this has xacro macros, which must be expanded first");
  }
  const Result<void> sound =
      check_version(path, robot).and_then([&] { return check_for_mistakes(path, robot); });
  if (!sound) return failure(sound.error());
  if (robot.Attribute("name") == nullptr) robot.SetAttribute("name", "robot");

  UrdfDocument document{path};
  const Palette palette = palette_of(robot);
  int count = 0;
  for (XMLElement* part : xml_children(robot)) {
    const std::string kind = part->Name();
    if (kind != "link" && kind != "joint") {
      robot.DeleteChild(part);
      continue;
    }
    const std::string name = xml_attribute(part, "name");
    if (name.empty()) return failure(xml_fault(path, *part, "this <" + kind + "> has no name"));
    auto& parts = kind == "link" ? document.links : document.joints;
    if (!parts.emplace(name, std::pair{part->GetLineNum(), count++}).second) {
      return failure(xml_fault(path, *part, "there are two of '" + name + "'"));
    }
    kind == "link" ? trim_link(*part, keeps_visuals, palette) : trim_joint(*part);
    const Result<void> tidied =
        tidy_numbers(path, *part).and_then([&] { return rewrite_as_first_version(path, *part); });
    if (!tidied) return failure(tidied.error());
    if (kind == "joint") apply_soft_limits(*part);
  }
  if (document.links.size() > kMaxJoints) {
    return failure(ErrorCode::kLimit,
                   path + ": a robot may have at most " + std::to_string(kMaxJoints) + " links");
  }
  if (const Result<void> tree = check_tree(document, robot); !tree) return failure(tree.error());
  tinyxml2::XMLPrinter printer;
  robot.Accept(&printer);
  document.xml = printer.CStr();
  return document;
}

}  // namespace detail

bool is_xacro(Bytes bytes) {
  tinyxml2::XMLDocument xml;
  return detail::parse_xml(bytes, "", xml) && detail::needs_xacro(*xml.RootElement());
}

}  // namespace tarsus
