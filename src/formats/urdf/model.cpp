// The only file that includes urdfdom.

#include "model.hpp"

#include <console_bridge/console.h>
#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>

#include "document.hpp"
#include "tarsus/legs/hull.hpp"

namespace tarsus::detail {
namespace {

/// urdfdom says what is wrong only to a log that the whole process shares.
class UrdfLog final : public console_bridge::OutputHandler {
 public:
  UrdfLog() : lock_(mutex()), previous_(console_bridge::getOutputHandler()) {
    console_bridge::useOutputHandler(this);
  }
  UrdfLog(const UrdfLog&) = delete;
  UrdfLog& operator=(const UrdfLog&) = delete;
  ~UrdfLog() override {
    // Twice, since console_bridge also remembers the handler before the present one.
    console_bridge::useOutputHandler(previous_);
    console_bridge::useOutputHandler(previous_);
  }

  void log(const std::string& message, console_bridge::LogLevel level, const char* /*file*/,
           int /*line*/) override {
    if (level == console_bridge::CONSOLE_BRIDGE_LOG_ERROR)
      text += (text.empty() ? "" : "; ") + message;
  }

  std::string text;

 private:
  static std::mutex& mutex() {
    static std::mutex shared;
    return shared;
  }

  std::scoped_lock<std::mutex> lock_;
  console_bridge::OutputHandler* previous_;
};

Result<urdf::ModelInterfaceSharedPtr> parse_with_urdfdom(const UrdfDocument& document) {
  UrdfLog errors;
  try {
    urdf::ModelInterfaceSharedPtr model = urdf::parseURDF(document.xml);
    if (model && errors.text.empty()) return model;
    return failure(document.error(errors.text.empty() ? "this is not valid URDF" : errors.text));
  } catch (const std::exception& error) {
    return failure(document.error(error.what()));
  }
}

Vec3d from_urdf(const urdf::Vector3& v) { return {v.x, v.y, v.z}; }

Transformd from_urdf(const urdf::Pose& pose) {
  const urdf::Rotation& q = pose.rotation;
  return {from_urdf(pose.position), {q.x, q.y, q.z, q.w}};
}

RobotJoint from_urdf(const urdf::Joint& source) {
  RobotJoint joint{.name = source.name};
  if (source.type == urdf::Joint::PRISMATIC) {
    joint.kind = JointKind::kPrismatic;
  } else if (source.type == urdf::Joint::REVOLUTE || source.type == urdf::Joint::CONTINUOUS) {
    joint.kind = JointKind::kRevolute;
  } else {
    return joint;
  }
  joint.axis = from_urdf(source.axis);
  if (const auto& limits = source.limits) {
    if (source.type != urdf::Joint::CONTINUOUS) joint.range = {limits->lower, limits->upper};
    if (limits->velocity > 0) joint.max_speed = limits->velocity;
    if (limits->effort > 0) joint.max_effort = limits->effort;
  }
  if (const auto& mimic = source.mimic)
    joint.mimic = {mimic->joint_name, mimic->multiplier, mimic->offset};
  return joint;
}

Link from_urdf(const urdf::Link& source, int parent) {
  Link link{.name = source.name, .parent = parent};
  if (source.parent_joint) {
    link.origin = from_urdf(source.parent_joint->parent_to_joint_origin_transform);
    link.joint = from_urdf(*source.parent_joint);
  }
  if (const auto& body = source.inertial) {
    const Transformd frame = from_urdf(body->origin);
    const Mat3d axes = to_matrix(frame.rotation);
    const Mat3d inertia{{body->ixx, body->ixy, body->ixz, body->ixy, body->iyy, body->iyz,
                         body->ixz, body->iyz, body->izz}};
    link.mass = body->mass;
    link.centre_of_mass = frame.translation;
    link.inertia = axes * inertia * transposed(axes);
  }
  return link;
}

std::optional<LinkColour> colour_of(const urdf::Visual& visual) {
  if (!visual.material) return std::nullopt;
  const urdf::Color& colour = visual.material->color;
  return LinkColour{colour.r, colour.g, colour.b, colour.a};
}

std::optional<LinkColour> colour_of(const urdf::Collision& /*collision*/) { return std::nullopt; }

/// One link's <collision> or <visual> elements.
struct LinkGeometry {
  std::vector<ConvexShape> shapes;
  std::vector<UrdfMesh> meshes;

  [[nodiscard]] std::vector<ConvexShape> with_meshes(MeshHulls& hulls) const {
    std::vector<ConvexShape> all = shapes;
    for (const UrdfMesh& mesh : meshes) hulls.add_shape(mesh, all);
    return all;
  }
};

template <class Parts>
LinkGeometry geometry_of(const Parts& parts, bool is_exact) {
  LinkGeometry found;
  for (const auto& part : parts) {
    const urdf::Geometry* geometry = part->geometry.get();
    const Transformd origin = from_urdf(part->origin);
    const auto add = [&](ConvexShape shape) {
      // Exporters mark frames with shapes that have no size.
      if (shape.radius > 0 || shape.points.front() != shape.points.back())
        found.shapes.push_back(transformed(origin, std::move(shape)));
    };
    if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(geometry)) {
      add({{Vec3d{}}, sphere->radius});
    } else if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(geometry)) {
      const Vec3d end{0, 0, cylinder->length / 2};
      add(part->name == kCapsuleMark ? ConvexShape{{-end, end}, cylinder->radius}
                                     : (is_exact ? exact_cylinder_shape : cylinder_shape)(
                                           cylinder->radius, cylinder->length));
    } else if (const auto* box = dynamic_cast<const urdf::Box*>(geometry)) {
      add(box_shape(from_urdf(box->dim)));
    } else if (const auto* mesh = dynamic_cast<const urdf::Mesh*>(geometry)) {
      found.meshes.push_back({mesh->filename, origin, from_urdf(mesh->scale), colour_of(*part)});
    }
  }
  return found;
}

}  // namespace

Result<UrdfModel> read_urdf_model(const UrdfDocument& document, MeshHulls& hulls,
                                  bool wants_meshes) {
  const auto parsed = parse_with_urdfdom(document);
  if (!parsed) return failure(parsed.error());
  UrdfModel model;
  RobotDescription& robot = model.robot.description;
  robot.name = (*parsed)->getName();

  const bool only_visual = std::ranges::all_of(
      (*parsed)->links_, [](const auto& named) { return named.second->collision_array.empty(); });

  std::vector<LinkGeometry> visuals;
  // Of the links whose parent is in, always the one whose joint comes first in the file.
  std::map<std::pair<int, int>, std::pair<const urdf::Link*, int>> ready{
      {{}, {(*parsed)->getRoot().get(), -1}}};
  while (!ready.empty()) {
    const auto [link, parent] = ready.extract(ready.begin()).mapped();
    for (const auto& child : link->child_links) {
      ready[document.joints.at(child->parent_joint->name)] = {child.get(),
                                                              static_cast<int>(robot.links.size())};
    }
    robot.links.push_back(from_urdf(*link, parent));
    visuals.push_back(geometry_of(link->visual_array, hulls.is_exact()));
    robot.links.back().shapes =
        (only_visual ? visuals.back() : geometry_of(link->collision_array, hulls.is_exact()))
            .with_meshes(hulls);
    if (wants_meshes) {
      const LinkGeometry drawn = link->visual_array.empty()
                                     ? geometry_of(link->collision_array, hulls.is_exact())
                                     : visuals.back();
      for (const UrdfMesh& mesh : drawn.meshes)
        hulls.add_triangles(mesh, robot.links.size() - 1, model.details.meshes);
      for (const auto& visual : link->visual_array) {
        if (const auto colour = colour_of(*visual))
          model.details.colours.emplace(robot.links.size() - 1, *colour);
      }
    }
    const int type = link->parent_joint ? link->parent_joint->type : urdf::Joint::FIXED;
    if (type == urdf::Joint::FLOATING || type == urdf::Joint::PLANAR) {
      const std::string& name = link->parent_joint->name;
      model.robot.notes.push_back(document.error("joint '" + name + "' is held fixed").message());
    }
  }
  // Links that hold each other in a ring would never be freed.
  for (const auto& named : (*parsed)->links_) named.second->child_links.clear();
  if (robot.links.size() != document.links.size()) {
    return failure(document.error("some joints form a ring, but links must form a tree"));
  }
  model.visual_shapes = [visuals = std::move(visuals), &hulls](std::size_t link) {
    return visuals[link].with_meshes(hulls);
  };
  return model;
}

}  // namespace tarsus::detail
