#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "document.hpp"
#include "formats/urdf/model.hpp"
#include "formats/urdf/xml.hpp"
#include "geoms.hpp"
#include "tarsus/core/names.hpp"
#include "tarsus/formats/mjcf.hpp"

// From MuJoCo's bodies to links. A link has one joint, at its origin, so a body with several joints
// or one that is off its origin gains links before it.

namespace tarsus {
namespace detail {
namespace {

/// An element of a body, without the <frame> elements that it is in.
struct MjcfPart {
  const MjcfNode* node;
  /// In the body's frame.
  Transformd frame;
  std::string class_name;
};

/// What a joint is to the rest of the model.
struct MjcfJoint {
  /// None unless it is a hinge or a slide of the robot.
  std::optional<std::size_t> link;
  /// How many numbers of a keyframe are its own.
  std::size_t width = 1;
  double reference = 0;
};

class MjcfReader {
 public:
  MjcfReader(MjcfDocument& document, const std::string& path, const Files* files,
             const UrdfOptions& options)
      : document_(document), path_(path), geoms_(document, path, files, options) {}

  Result<UrdfRobot> read(const UrdfOptions& options) {
    model_.robot.description.name = document_.root.text("model", "robot");
    read_world();
    if (links().empty()) document_.faults.add(path_, "the model has no <body>");
    if (!document_.faults.any()) {
      read_equalities();
      read_exclusions();
      read_actuators();
      read_keyframe();
      scale_masses();
    }
    model_.visual_shapes = [this](std::size_t link) { return shapes_of(visual_geoms_[link]); };
    const auto locate = [this](const std::string& message) {
      return Error(ErrorCode::kBadInput, place_named_in(message, places_, path_) + ": " + message);
    };
    return document_.faults.result()
        .and_then([&] { return finish_robot(options, path_, locate, model_); })
        .and_then([&] { return check_legs(); })
        .map([&] {
          note_unread_meshes(path_, geoms_.unread, model_.robot);
          give_details(options, model_);
          return std::move(model_.robot);
        });
  }

 private:
  std::vector<Link>& links() { return model_.robot.description.links; }

  void add_parts(const MjcfNode& node, const Transformd& frame, const std::string& class_name,
                 std::vector<MjcfPart>& parts) {
    for (const MjcfNode& child : node.children) {
      if (child.kind == "frame") {
        add_parts(child, frame * document_.frame(child),
                  child.text("childclass", child.text("class", class_name)), parts);
      } else {
        parts.push_back({&child, frame, class_name});
      }
    }
  }

  std::vector<MjcfPart> parts_of(const MjcfPart& body) {
    std::vector<MjcfPart> parts;
    add_parts(*body.node, {}, body.node->text("childclass", body.class_name), parts);
    return parts;
  }

  std::string joint_type(const MjcfPart& part) {
    if (part.node->kind != "joint") return part.node->kind == "freejoint" ? "free" : "";
    return document_.choice(document_.with_defaults(*part.node, part.class_name), "type",
                            "hinge slide ball free");
  }

  static std::size_t width_of(const std::string& type) {
    if (type.empty()) return 0;
    return type == "free" ? 7 : (type == "ball" ? 4 : 1);
  }

  /// The numbers in a keyframe for the body and all that it carries, and how many are for joints
  /// that could be driven.
  std::pair<std::size_t, std::size_t> count_joints(const MjcfPart& body) {
    std::pair<std::size_t, std::size_t> counts;
    for (const MjcfPart& part : parts_of(body)) {
      const std::size_t own = width_of(joint_type(part));
      const auto [width, driven] = part.node->kind == "body"
                                       ? count_joints(part)
                                       : std::pair<std::size_t, std::size_t>(own, own == 1 ? 1 : 0);
      counts = {counts.first + width, counts.second + driven};
    }
    return counts;
  }

  void refuse_generated(const MjcfNode& node) {
    if (node.kind != "attach" && node.kind != "replicate" && node.kind != "composite") return;
    document_.faults.add(node.place, "<" + node.kind +
                                         "> is not read. Load the model in MuJoCo and save it "
                                         "(mj_saveLastXML), which writes those bodies out");
  }

  void read_world() {
    std::vector<MjcfPart> parts;
    for (const MjcfNode& section : document_.root.children) {
      if (section.kind == "worldbody") add_parts(section, {}, "main", parts);
    }
    std::vector<MjcfPart> bodies = parts;
    std::erase_if(bodies, [](const MjcfPart& part) { return part.node->kind != "body"; });
    std::vector<std::pair<std::size_t, std::size_t>> counts;
    counts.reserve(bodies.size());
    for (const MjcfPart& body : bodies) counts.push_back(count_joints(body));
    const auto most = std::ranges::max_element(counts, {}, [](auto own) { return own.second; });
    if (most == counts.end() || most->second == 0) {
      for (const MjcfPart& part : parts) refuse_generated(*part.node);
    }
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (&counts[i] == &*most) {
        read_body(bodies[i], -1);
        continue;
      }
      joints_.push_back({.width = counts[i].first});
      if (counts[i].second == 0) continue;
      model_.robot.notes.push_back(bodies[i].node->place + ": body '" +
                                   bodies[i].node->text("name") +
                                   "' is left out: the one with the most joints is the robot");
    }
    if (has_collision_geoms_) return;
    for (std::size_t i = 0; i < links().size(); ++i)
      links()[i].shapes = shapes_of(visual_geoms_[i]);
  }

  int add_link(Link link, const MjcfNode& node) {
    if (links().size() == kMaxJoints) {
      document_.faults.add(node.place,
                           "a robot may have at most " + std::to_string(kMaxJoints) + " links");
    }
    if (link.joint.name.empty()) link.joint.name = link.name + "_fixed";
    places_.emplace(link.name, node.place);
    places_.emplace(link.joint.name, node.place);
    links().push_back(std::move(link));
    return static_cast<int>(links().size()) - 1;
  }

  std::optional<JointRange> range_of(const MjcfNode& node, const std::string& name,
                                     const std::string& switch_name) {
    const std::vector<double> range = document_.numbers(node, name, 2, 2);
    const std::string limited = document_.choice(node, switch_name, "auto true false");
    if (limited == "false" || (range[0] == 0 && range[1] == 0)) return std::nullopt;
    return JointRange{range[0], range[1]};
  }

  /// `origin` is the body's frame in that of the link `parent`. Both move on past the joint.
  void read_joint(const MjcfPart& part, const std::string& body, int& parent, Transformd& origin) {
    const MjcfNode node = document_.with_defaults(*part.node, part.class_name);
    const bool slides = node.text("type") == "slide";
    const double unit = slides ? 1 : document_.angle_unit;
    RobotJoint joint{
        .name = node.text("name", "joint_" + std::to_string(joints_.size())),
        .kind = slides ? JointKind::kPrismatic : JointKind::kRevolute,
        .axis = rotate(part.frame.rotation, document_.vector(node, "axis", {0, 0, 1}))};
    if (const auto range = range_of(node, "range", "limited")) {
      joint.range = {range->lower * unit, range->upper * unit};
      check_angle_unit(node, joint);
    }
    if (const auto force = range_of(node, "actuatorfrcrange", "actuatorfrclimited"))
      joint.max_effort = std::max(-force->lower, force->upper);
    const double reference = document_.number(node, "ref", 0) * unit;
    const Vec3d anchor = transform_point(part.frame, document_.vector(node, "pos"));
    const Vec3d axis = normalized(joint.axis);
    // The file draws the body where the joint is at its reference.
    const Transformd zero = slides ? Transformd{anchor - axis * reference}
                                   : Transformd{anchor, Quatd::from_axis_angle(axis, -reference)};
    if (parent < 0) parent = add_link({"world"}, node);
    joint_index_[joint.name] = joints_.size();
    parent = add_link({body + "_" + joint.name, parent, origin * zero, joint}, node);
    joints_.push_back({static_cast<std::size_t>(parent), 1, reference});
    origin = {-anchor};
  }

  /// MuJoCo takes degrees unless it is told otherwise, which is easily forgotten either way.
  void check_angle_unit(const MjcfNode& node, const RobotJoint& joint) {
    if (joint.kind != JointKind::kRevolute) return;
    widest_range_ = std::max(widest_range_, joint.range.upper - joint.range.lower);
    if (document_.angle_unit == 1 && is_range_in_degrees(joint.range, true)) {
      document_.faults.add(node.place, "joint '" + joint.name + "' has range=\"" +
                                           node.text("range") +
                                           "\", which looks like degrees, but <compiler> has "
                                           "angle=\"radian\"");
    }
  }

  void read_body(const MjcfPart& body, int parent) {
    const MjcfNode& node = *body.node;
    const std::string name = node.text("name", "body_" + std::to_string(links().size()));
    const std::vector<MjcfPart> parts = parts_of(body);
    Transformd origin = body.frame * document_.frame(node);
    const std::size_t before = links().size();
    for (const MjcfPart& part : parts) {
      const std::size_t width = width_of(joint_type(part));
      if (width == 1) read_joint(part, name, parent, origin);
      if (width > 1) joints_.push_back({.width = width});
      if (width == 4) {
        hindrances_.emplace_back(name, part.node->place + ": the ball joint of '" + name + "'");
      }
      refuse_generated(*part.node);
    }
    const bool has_joint = links().size() > before;
    if (has_joint && origin.translation == Vec3d{}) {
      links().back().name = name;
      places_.emplace(name, node.place);
    } else {
      if (parent < 0) model_.robot.body_from_file = origin.rotation;
      parent = add_link({name, parent, origin}, node);
      if (has_joint) model_.unmarked.insert(links().size() - 1);
    }
    read_solid(parts);
    for (const MjcfPart& part : parts) {
      if (part.node->kind == "body" && links().size() <= kMaxJoints) read_body(part, parent);
    }
  }

  std::vector<ConvexShape> shapes_of(std::span<const std::pair<MjcfNode, Transformd>> geoms) {
    std::vector<ConvexShape> shapes;
    for (const auto& [geom, frame] : geoms) {
      if (const auto shape = geoms_.shape_of(geom)) shapes.push_back(transformed(frame, *shape));
    }
    return shapes;
  }

  MassPart read_inertial(const MjcfNode& node) {
    const std::vector<double> full = document_.numbers(node, "fullinertia", 6, 6);
    const Mat3d inertia = node.has("fullinertia")
                              ? Mat3d{{full[0], full[3], full[4], full[3], full[1], full[5],
                                       full[4], full[5], full[2]}}
                              : diagonal_matrix(document_.vector(node, "diaginertia"));
    return transformed(document_.frame(node), {document_.number(node, "mass", 0), {}, inertia});
  }

  /// Of the last link, which is a body.
  void keep_details(std::span<const std::pair<MjcfNode, Transformd>> colliding) {
    const std::size_t link = links().size() - 1;
    model_.details.bodies.push_back(link);
    for (const auto& [geom, frame] :
         visual_geoms_[link].empty() ? colliding : visual_geoms_[link]) {
      std::vector<Vec3d> corners = geoms_.triangles_of(geom);
      for (Vec3d& corner : corners) corner = transform_point(frame, corner);
      const std::optional<LinkColour> colour = geoms_.colour_of(geom);
      if (colour) model_.details.colours.emplace(link, *colour);
      if (!corners.empty()) model_.details.meshes.push_back({link, std::move(corners), colour});
    }
  }

  /// The shapes and the mass of the last link.
  void read_solid(std::span<const MjcfPart> parts) {
    const MjcfNode& compiler = document_.compiler;
    const std::string from_geoms = document_.choice(compiler, "inertiafromgeom", "auto true false");
    const std::vector<double> groups = compiler.has("inertiagrouprange")
                                           ? document_.numbers(compiler, "inertiagrouprange", 2, 2)
                                           : std::vector{0.0, 5.0};
    std::optional<MassPart> stated;
    for (const MjcfPart& part : parts) {
      if (part.node->kind == "inertial")
        stated = transformed(part.frame, read_inertial(*part.node));
    }
    const bool weighs_geoms = from_geoms == "true" || (from_geoms == "auto" && !stated);
    std::vector<MassPart> masses;
    std::vector<std::pair<MjcfNode, Transformd>> colliding;
    for (const MjcfPart& part : parts) {
      if (part.node->kind != "geom") continue;
      const MjcfNode geom = document_.with_defaults(*part.node, part.class_name);
      const bool collides = document_.number(geom, "contype", 1) != 0 ||
                            document_.number(geom, "conaffinity", 1) != 0;
      (collides ? colliding : visual_geoms_[links().size() - 1]).emplace_back(geom, part.frame);
      const double group = document_.number(geom, "group", 0);
      if (weighs_geoms && group >= groups[0] && group <= groups[1])
        masses.push_back(transformed(part.frame, geoms_.mass_of(geom)));
    }
    has_collision_geoms_ = has_collision_geoms_ || !colliding.empty();
    MassPart mass = combined(masses);
    if (mass.mass == 0 && stated) mass = *stated;
    keep_details(colliding);
    Link& link = links().back();
    link.shapes = shapes_of(colliding);
    link.mass = links().size() > 1 || mass.mass > 0
                    ? std::max(mass.mass, document_.number(compiler, "boundmass", 0))
                    : 0;
    link.centre_of_mass = mass.centre;
    if (mass.mass > 0) link.inertia = mass.inertia;
  }

  void scale_masses() {
    const double wanted = document_.number(document_.compiler, "settotalmass", -1);
    double total = 0;
    for (const Link& link : links()) total += link.mass;
    if (wanted <= 0 || total <= 0) return;
    for (Link& link : links()) {
      link.mass *= wanted / total;
      for (std::size_t i = 0; link.inertia && i < 9; ++i) link.inertia->m[i] *= wanted / total;
    }
  }

  /// Null if it is not one of the robot's hinges and slides.
  const MjcfJoint* find_joint(const std::string& name) const {
    const auto found = joint_index_.find(name);
    return found != joint_index_.end() ? &joints_[found->second] : nullptr;
  }

  void read_joint_equality(const MjcfNode& node) {
    const MjcfJoint* follower = find_joint(node.text("joint1"));
    const MjcfJoint* leader = find_joint(node.text("joint2"));
    if (follower == nullptr) return;
    Link& link = links()[*follower->link];
    std::vector<double> terms = document_.numbers(node, "polycoef", 1, 5);
    if (xml_words(node.text("polycoef")).size() < 2) terms[1] = 1;
    if (!node.has("joint2")) {
      link.joint.range = {follower->reference + terms[0], follower->reference + terms[0]};
    } else if (leader == nullptr || terms[2] != 0 || terms[3] != 0 || terms[4] != 0) {
      hindrances_.emplace_back(link.name,
                               node.place + ": an equality of joints that is not linear");
    } else {
      link.joint.mimic = {node.text("joint2"), terms[1],
                          follower->reference + terms[0] - terms[1] * leader->reference};
    }
  }

  /// The name of the body that has the site.
  static std::string body_with_site(const MjcfNode& node, const std::string& site,
                                    const std::string& body) {
    for (const MjcfNode& child : node.children) {
      std::string found =
          child.kind == "site" && child.text("name") == site
              ? body
              : body_with_site(child, site, child.kind == "body" ? child.text("name") : body);
      if (!found.empty()) return found;
    }
    return "";
  }

  void read_equalities() {
    for (const MjcfNode* node : document_.section("equality")) {
      MjcfNode as_equality = *node;
      as_equality.kind = "equality";
      if (document_.with_defaults(as_equality).text("active") == "false") continue;
      if (node->kind == "joint") read_joint_equality(*node);
      if (node->kind == "tendon") {
        model_.robot.notes.push_back(node->place + ": the equality of tendons is left out");
      }
      if (node->kind != "connect" && node->kind != "weld") continue;
      for (const std::string end : {"1", "2"}) {
        hindrances_.emplace_back(node->has("site" + end)
                                     ? body_with_site(document_.root, node->text("site" + end), "")
                                     : node->text("body" + end),
                                 node->place + ": the loop that this <" + node->kind + "> closes");
      }
    }
  }

  void read_exclusions() {
    for (const MjcfNode* node : document_.section("contact")) {
      const auto first = find_link_among(links(), node->text("body1"));
      if (node->kind == "exclude" && first && find_link_among(links(), node->text("body2")))
        links()[*first].may_touch.push_back(node->text("body2"));
    }
  }

  void read_actuators() {
    for (const MjcfNode* bare : document_.section("actuator")) {
      const MjcfJoint* driven = find_joint(bare->text("joint"));
      if (driven == nullptr) continue;
      const MjcfNode node = document_.with_defaults(*bare);
      const double gear = node.has("gear") ? document_.numbers(node, "gear", 1, 6).front() : 1;
      double& effort = links()[*driven->link].joint.max_effort;
      // A motor's control is its force.
      for (const auto& range :
           {range_of(node, "forcerange", "forcelimited"),
            node.kind == "motor" ? range_of(node, "ctrlrange", "ctrllimited") : std::nullopt}) {
        if (range && gear != 0)
          effort = std::min(effort, std::abs(gear) * std::max(-range->lower, range->upper));
      }
    }
  }

  /// The one that is named for standing, or else the only one.
  void read_keyframe() {
    const std::vector<const MjcfNode*> keys = document_.section("keyframe");
    auto key = std::ranges::find_if(keys, [](const MjcfNode* node) {
      return name_has_any(node->text("name"), {"home", "stand", "stance"});
    });
    if (keys.size() == 1) key = keys.begin();
    if (key == keys.end()) return;
    // Bodies of a scene that come after the robot may be left out of its keyframe.
    const std::size_t given = xml_words((*key)->text("qpos")).size();
    const std::vector<double> values = document_.numbers(**key, "qpos", given, given);
    std::size_t at = 0;
    for (const MjcfJoint& joint : joints_) {
      if (joint.link && at < given) links()[*joint.link].joint.home = values[at];
      at += joint.width;
    }
    if (given > at) {
      document_.faults.add((*key)->place, "this keyframe has " + std::to_string(given) +
                                              " numbers in qpos, and the joints take " +
                                              std::to_string(at));
    }
  }

  /// What Tarsus cannot follow is refused on a leg, and noted elsewhere.
  Result<void> check_legs() {
    std::set<std::string> on_legs;
    for (const Foot& foot : model_.robot.description.feet) {
      for (std::size_t i = find_link_among(links(), foot.link).value_or(0); i != 0;
           i = links()[i].parent) {
        on_legs.insert(links()[i].name);
      }
    }
    if (!on_legs.empty() && document_.angle_unit != 1 && widest_range_ > 0 &&
        widest_range_ < 0.22) {
      return failure(ErrorCode::kBadInput,
                     path_ + ": no joint can turn by 13 degrees. If the ranges are in radians, " +
                         "say so with <compiler angle=\"radian\"/>");
    }
    std::set<std::string> noted;
    for (const auto& [link, what] : hindrances_) {
      if (on_legs.contains(link)) {
        return failure(ErrorCode::kUnsupported,
                       what + " is part of a leg, but Tarsus moves only hinges and slides in a " +
                           "tree, and joints that follow others in proportion");
      }
      if (noted.insert(what).second) model_.robot.notes.push_back(what + " is left out");
    }
    return document_.faults.result();
  }

  MjcfDocument& document_;
  const std::string& path_;
  MjcfGeoms geoms_;
  UrdfModel model_;
  /// Of the whole model, in the order of a keyframe.
  std::vector<MjcfJoint> joints_;
  std::map<std::string, std::size_t> joint_index_;
  std::map<std::string, std::string> places_;
  std::map<std::size_t, std::vector<std::pair<MjcfNode, Transformd>>> visual_geoms_;
  bool has_collision_geoms_ = false;
  double widest_range_ = 0;
  /// Links with something that Tarsus cannot follow: its place, and what it is.
  std::vector<std::pair<std::string, std::string>> hindrances_;
};

}  // namespace
}  // namespace detail

Result<UrdfRobot> read_mjcf(Bytes bytes, const std::string& path, const UrdfOptions& options,
                            const Files* files) {
  return detail::MjcfDocument::read(bytes, path, files)
      .and_then([&](detail::MjcfDocument document) {
        return detail::MjcfReader(document, path, files, options).read(options);
      });
}

}  // namespace tarsus
