#include "document.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <utility>

#include "formats/urdf/xml.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/formats/mjcf.hpp"

namespace tarsus {
namespace detail {
namespace {

constexpr int kDeepestNesting = 400;

/// Copies elements, and puts each included file's in its place.
class MjcfIncluder {
 public:
  MjcfIncluder(const std::string& path, const Files* files)
      : folder_(to_path(path).parent_path()), files_(files) {
    if (files != nullptr) seen_.insert(files->real_name(path));
  }

  Result<void> add_children(tinyxml2::XMLElement& element, const std::string& path, int depth,
                            MjcfNode& parent) {
    if (depth > kDeepestNesting)
      return failure(xml_fault(path, element, "elements are nested too deeply"));
    for (tinyxml2::XMLElement* child : xml_children(element)) {
      const Result<void> added =
          std::string_view(child->Name()) == "include"
              ? include(*child, path, depth + 1, parent)
              : add_children(*child, path, depth + 1,
                             parent.children.emplace_back(bare_node(*child, path)));
      if (!added) return failure(added.error());
    }
    return {};
  }

  static MjcfNode bare_node(const tinyxml2::XMLElement& element, const std::string& path) {
    MjcfNode node{element.Name(), path + ":" + std::to_string(element.GetLineNum())};
    for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
         attribute = attribute->Next()) {
      node.attributes[attribute->Name()] = attribute->Value();
    }
    return node;
  }

 private:
  Result<void> include(const tinyxml2::XMLElement& element, const std::string& path, int depth,
                       MjcfNode& parent) {
    const std::string name = xml_attribute(&element, "file");
    for (const std::filesystem::path& folder : {folder_, to_path(path).parent_path()}) {
      const std::string file = to_utf8((folder / to_path(name)).lexically_normal());
      // A network share is not a file at hand.
      if (files_ == nullptr || file.starts_with("//") || file.starts_with("\\\\") ||
          files_->kind_of(file) != Files::Kind::kFile) {
        continue;
      }
      if (!seen_.insert(files_->real_name(file)).second)
        return failure(xml_fault(path, element, "'" + name + "' is included a second time"));
      tinyxml2::XMLDocument xml;
      return files_->read(file)
          .and_then([&](Bytes bytes) { return parse_xml(bytes, file, xml); })
          .and_then([&] { return add_children(*xml.RootElement(), file, depth, parent); });
    }
    return failure(xml_fault(path, element, "the included file '" + name + "' was not found"));
  }

  std::filesystem::path folder_;
  const Files* files_;
  std::set<std::string> seen_;
};

/// Every kind of actuator sets the one <general> of a class.
std::string class_key(const std::string& kind) {
  constexpr std::array<std::string_view, 5> kActuators{"motor", "position", "velocity",
                                                       "intvelocity", "damper"};
  return std::ranges::count(kActuators, kind) > 0 ? "general" : kind;
}

constexpr std::array<const char*, 5> kRotations{"quat", "euler", "axisangle", "xyaxes", "zaxis"};

void overlay(const MjcfNode& own, MjcfNode& settings) {
  if (std::ranges::any_of(kRotations, [&](const char* name) { return own.has(name); })) {
    for (const char* name : kRotations) settings.attributes.erase(name);
  }
  for (const auto& [name, value] : own.attributes) {
    // A short size leaves the rest of its class's as they were.
    const std::vector<std::string> before = xml_words(name == "size" ? settings.text(name) : "");
    std::string& text = settings.attributes[name] = value;
    for (std::size_t i = before.empty() ? 0 : xml_words(value).size(); i < before.size(); ++i)
      text += " " + before[i];
  }
  settings.kind = own.kind;
  settings.place = own.place;
}

struct MjcfWords {
  std::string_view kind;
  /// Those that Tarsus reads, and those that are spelt much like one.
  std::string_view attributes;
  std::string_view children;
};

constexpr std::string_view kInBody = "body joint freejoint geom inertial frame site";
constexpr std::array<MjcfWords, 13> kMjcfWords{{
    {"mujoco", "", "compiler default asset worldbody contact equality actuator keyframe"},
    {"compiler", "angle eulerseq meshdir assetdir autolimits inertiafromgeom settotalmass"},
    {"default", "class", "default joint geom mesh"},
    {"asset", "", "mesh"},
    {"mesh", "name class file scale refpos refquat vertex face"},
    {"worldbody", "", kInBody},
    {"body", "name childclass pos quat euler axisangle xyaxes zaxis user fuse", kInBody},
    {"frame", "name childclass class pos quat euler axisangle xyaxes zaxis", kInBody},
    {"joint", "name class type pos axis range limited ref actuatorfrcrange joint1 joint2 polycoef"},
    {"geom", "name class type size pos quat euler axisangle xyaxes zaxis fromto mesh mass density"},
    {"inertial", "pos quat euler axisangle xyaxes zaxis mass diaginertia fullinertia"},
    {"keyframe", "", "key"},
    {"key", "name time qpos mpos"},
}};

}  // namespace

Result<MjcfDocument> MjcfDocument::read(Bytes bytes, const std::string& path, const Files* files) {
  tinyxml2::XMLDocument xml;
  MjcfDocument document;
  const Result<void> loaded = parse_xml(bytes, path, xml).and_then([&] {
    document.root = MjcfIncluder::bare_node(*xml.RootElement(), path);
    return MjcfIncluder(path, files).add_children(*xml.RootElement(), path, 0, document.root);
  });
  if (!loaded) return failure(loaded.error());
  if (document.root.kind != "mujoco")
    document.faults.add(document.root.place, "an MJCF file begins with <mujoco>");
  document.check_spelling(document.root);
  document.classes_["main"] = {};
  for (const MjcfNode& part : document.root.children) {
    if (part.kind == "compiler") overlay(part, document.compiler);
    if (part.kind == "default") document.add_class(part, "main", document.classes_["main"]);
  }
  if (document.choice(document.compiler, "angle", "degree radian") == "degree")
    document.angle_unit = kDegree;
  if (document.compiler.text("coordinate", "local") != "local") {
    document.faults.add(document.compiler.place,
                        "only local coordinates are read. An old MuJoCo saves the model in those");
  }
  return document.faults.result().map([&] { return std::move(document); });
}

void MjcfDocument::check_spelling(const MjcfNode& node) {
  const auto* const words = std::ranges::find(kMjcfWords, node.kind, &MjcfWords::kind);
  if (words == kMjcfWords.end()) return;
  const auto meant_by = [](const std::string& written, std::string_view choices) -> std::string {
    const std::vector<std::string> known = xml_words(choices);
    const auto meant = std::ranges::find_if(
        known, [&](const std::string& word) { return is_misspelling(written, word); });
    return meant == known.end() || std::ranges::count(known, written) > 0 ? "" : *meant;
  };
  for (const auto& [name, value] : node.attributes) {
    if (const std::string meant = meant_by(name, words->attributes); !meant.empty()) {
      faults.add(node.place, unknown_attribute(node.kind, name, meant));
    }
  }
  for (const MjcfNode& child : node.children) {
    if (const std::string meant = meant_by(child.kind, words->children); !meant.empty())
      faults.add(child.place, "there is no <" + child.kind + ">; did you mean <" + meant + ">?");
    check_spelling(child);
  }
}

void MjcfDocument::add_class(const MjcfNode& node, const std::string& name, Class settings) {
  for (const MjcfNode& child : node.children) {
    if (child.kind != "default") overlay(child, settings[class_key(child.kind)]);
  }
  classes_[name] = settings;
  for (const MjcfNode& child : node.children) {
    if (child.kind != "default") continue;
    if (child.text("class").empty() || classes_.contains(child.text("class"))) {
      faults.add(child.place, "this <default> needs a class that no other has");
    } else {
      add_class(child, child.text("class"), settings);
    }
  }
}

std::vector<const MjcfNode*> MjcfDocument::section(const std::string& kind) const {
  std::vector<const MjcfNode*> nodes;
  for (const MjcfNode& part : root.children) {
    if (part.kind != kind) continue;
    for (const MjcfNode& child : part.children) nodes.push_back(&child);
  }
  return nodes;
}

MjcfNode MjcfDocument::with_defaults(const MjcfNode& node, const std::string& inherited_class) {
  const std::string name = node.text("class", inherited_class);
  MjcfNode whole;
  if (classes_.contains(name)) {
    whole = classes_[name][class_key(node.kind)];
  } else {
    std::vector<std::string> known;
    known.reserve(classes_.size());
    for (const auto& entry : classes_) known.push_back(entry.first);
    faults.add(node.place, "there is no class '" + name + "'" + suggest(name, known));
  }
  overlay(node, whole);
  return whole;
}

std::vector<double> MjcfDocument::numbers(const MjcfNode& node, const std::string& name,
                                          std::size_t least, std::size_t most) {
  std::optional<std::vector<double>> values = xml_reals(node.text(name));
  if (node.has(name) && (!values || values->size() < least || values->size() > most)) {
    const std::string wanted = (least < most ? "up to " : "") + std::to_string(most) + " numbers";
    faults.add(node.place, "<" + node.kind + "> has " + name + "=\"" +
                               node.text(name).substr(0, 80) + "\", which is not " +
                               (most == 1 ? "a number" : wanted + " with spaces between"));
    values.reset();
  }
  std::vector<double> padded = values.value_or(std::vector<double>{});
  padded.resize(most);
  return padded;
}

double MjcfDocument::number(const MjcfNode& node, const std::string& name, double usual) {
  return node.has(name) ? numbers(node, name, 1, 1).front() : usual;
}

Vec3d MjcfDocument::vector(const MjcfNode& node, const std::string& name, Vec3d usual) {
  if (!node.has(name)) return usual;
  const std::vector<double> v = numbers(node, name, 3, 3);
  return {v[0], v[1], v[2]};
}

Quatd MjcfDocument::quaternion(const MjcfNode& node, const std::string& name) {
  const std::vector<double> q = numbers(node, name, 4, 4);
  const Quatd rotation{q[1], q[2], q[3], q[0]};
  if (length(rotation) > 1e-10) return normalized(rotation);
  if (node.has(name)) faults.add(node.place, name + " is no rotation");
  return {};
}

std::string MjcfDocument::choice(const MjcfNode& node, const std::string& name,
                                 std::string_view choices) {
  const std::vector<std::string> known = xml_words(choices);
  std::string word = node.text(name, known.front());
  if (std::ranges::count(known, word) > 0) return word;
  faults.add(node.place, "<" + node.kind + "> cannot have " + name + "=\"" + word + "\"" +
                             suggest(word, known));
  return known.front();
}

Quatd MjcfDocument::rotation(const MjcfNode& node) {
  const auto unit = [&](Vec3d direction) {
    if (length(direction) > 1e-10) return normalized(direction);
    faults.add(node.place, "<" + node.kind + "> has an axis without a direction");
    return Vec3d{0, 0, 1};
  };
  if (node.has("euler")) {
    const std::string order = compiler.text("eulerseq", "xyz");
    if (order.size() != 3 || order.find_first_not_of("xyzXYZ") != std::string::npos) {
      faults.add(compiler.place, "eulerseq must be three of x, y, z, X, Y and Z");
      return {};
    }
    const Vec3d angles = vector(node, "euler") * angle_unit;
    Quatd total;
    for (std::size_t i = 0; i < 3; ++i) {
      // Lower case turns with the frame, and upper case stays fixed.
      const bool turns = order[i] >= 'x';
      Vec3d axis;
      axis[static_cast<std::size_t>(order[i] - (turns ? 'x' : 'X'))] = 1;
      const Quatd step = Quatd::from_axis_angle(axis, angles[i]);
      total = turns ? total * step : step * total;
    }
    return total;
  }
  if (node.has("axisangle")) {
    const std::vector<double> v = numbers(node, "axisangle", 4, 4);
    return Quatd::from_axis_angle(unit({v[0], v[1], v[2]}), v[3] * angle_unit);
  }
  if (node.has("xyaxes")) {
    const std::vector<double> v = numbers(node, "xyaxes", 6, 6);
    const Vec3d x = unit({v[0], v[1], v[2]});
    const Vec3d z = unit(cross(x, Vec3d{v[3], v[4], v[5]}));
    return Quatd::from_matrix(Mat3d::from_columns(x, cross(z, x), z));
  }
  if (!node.has("zaxis")) return quaternion(node, "quat");
  const Vec3d z = unit(vector(node, "zaxis"));
  return z.z < -1 + 1e-14 ? Quatd{1, 0, 0, 0} : shortest_arc_from_z(z);
}

Transformd MjcfDocument::frame(const MjcfNode& node) {
  return {vector(node, "pos"), rotation(node)};
}

}  // namespace detail

bool is_mjcf(Bytes bytes) {
  tinyxml2::XMLDocument xml;
  return detail::parse_xml(bytes, "", xml) &&
         std::string_view(xml.RootElement()->Name()) == "mujoco";
}

}  // namespace tarsus
