// The only file that includes urdfdom.

#include "model.hpp"

#include <console_bridge/console.h>
#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <mutex>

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

/// Whether the cylinder is a disc that the link's joint spins.
bool is_wheel(const urdf::Link& link, const urdf::Cylinder& cylinder, const Transformd& frame) {
  if (!link.parent_joint || cylinder.length > 2 * cylinder.radius) return false;
  const RobotJoint joint = from_urdf(*link.parent_joint);
  const Vec3d axle = rotate(frame.rotation, Vec3d{0, 0, 1});
  return joint.kind == JointKind::kRevolute &&
         std::abs(dot(axle, joint.axis)) > 0.99 * length(joint.axis) &&
         length(cross(axle, frame.translation)) < 0.1 * cylinder.radius;
}

std::optional<LinkEnd> end_of_shapes(const urdf::Link& link) {
  std::optional<LinkEnd> farthest;
  const auto is_simple = [](const auto& shape) {
    return shape->geometry->type != urdf::Geometry::MESH;
  };
  std::vector<std::pair<urdf::Pose, const urdf::Geometry*>> shapes;
  for (const auto& shape : link.collision_array) {
    if (is_simple(shape)) shapes.emplace_back(shape->origin, shape->geometry.get());
  }
  const bool has_own = !shapes.empty();
  for (const auto& shape : link.visual_array) {
    if (!has_own && is_simple(shape)) shapes.emplace_back(shape->origin, shape->geometry.get());
  }
  for (const auto& [origin, geometry] : shapes) {
    Vec3d half;
    double radius = 0;
    if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(geometry)) {
      radius = sphere->radius;
    } else if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(geometry)) {
      if (is_wheel(link, *cylinder, from_urdf(origin))) {
        radius = cylinder->radius;
      } else {
        half.z = cylinder->length / 2;
      }
    } else if (const auto* box = dynamic_cast<const urdf::Box*>(geometry)) {
      const Vec3d size = from_urdf(box->dim);
      const std::size_t longest =
          size.z >= std::max(size.x, size.y) ? 2 : (size.y > size.x ? 1 : 0);
      half[longest] = size[longest] / 2;
    }
    for (const Vec3d offset : {half, -half}) {
      const LinkEnd end{transform_point(from_urdf(origin), offset), std::max(radius, 0.0)};
      if (!farthest ||
          length(end.point) + end.radius > length(farthest->point) + farthest->radius) {
        farthest = end;
      }
    }
  }
  return farthest;
}

/// To the last link.
void add_shape(const urdf::Pose& pose, const urdf::Geometry* geometry, UrdfModel& model) {
  std::vector<Link>& links = model.robot.description.links;
  const Transformd origin = from_urdf(pose);
  const auto add = [&](ConvexShape shape) {
    // Exporters mark frames with shapes that have no size.
    if (shape.radius > 0 || shape.points.front() != shape.points.back()) {
      links.back().shapes.push_back(transformed(origin, std::move(shape)));
    }
  };
  if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(geometry)) {
    add({{Vec3d{}}, sphere->radius});
  } else if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(geometry)) {
    add(cylinder_shape(cylinder->radius, cylinder->length));
  } else if (const auto* box = dynamic_cast<const urdf::Box*>(geometry)) {
    add(box_shape(from_urdf(box->dim)));
  } else if (const auto* mesh = dynamic_cast<const urdf::Mesh*>(geometry)) {
    model.meshes.push_back({links.size() - 1, mesh->filename, origin, from_urdf(mesh->scale)});
  }
}

}  // namespace

Result<UrdfModel> read_urdf_model(const UrdfDocument& document) {
  const auto parsed = parse_with_urdfdom(document);
  if (!parsed) return failure(parsed.error());
  UrdfModel model;
  RobotDescription& robot = model.robot.description;
  robot.name = (*parsed)->getName();

  const bool only_visual = std::ranges::all_of(
      (*parsed)->links_, [](const auto& named) { return named.second->collision_array.empty(); });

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
    for (const auto& shape : link->collision_array)
      add_shape(shape->origin, shape->geometry.get(), model);
    for (const auto& shape : link->visual_array) {
      if (only_visual) add_shape(shape->origin, shape->geometry.get(), model);
    }
    model.ends.push_back(end_of_shapes(*link));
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
  return model;
}

}  // namespace tarsus::detail
