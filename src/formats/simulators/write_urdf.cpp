#include <algorithm>
#include <cmath>

#include "solids.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/formats/simulators.hpp"
#include "xml_writer.hpp"

namespace tarsus {
namespace {

using detail::SimpleShape;
using detail::xml_number;
using detail::xml_vector;
using detail::XmlWriter;

void write_urdf_origin(Vec3d position, Quatd rotation, XmlWriter& xml) {
  const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, rotation);
  xml.leaf("origin", {{"xyz", xml_vector(position)}, {"rpy", xml_vector({roll, pitch, yaw})}});
}

void write_urdf_shape(const char* purpose, const SimpleShape& shape, XmlWriter& xml) {
  const Vec3d size = shape.to - shape.from;
  Quatd rotation;
  if (shape.kind == SimpleShape::Kind::kRod)
    rotation = shortest_arc_from_z(normalized(size.z < 0 ? -size : size));
  xml.open(purpose);
  write_urdf_origin(shape.middle(), rotation, xml);
  xml.open("geometry");
  if (shape.kind == SimpleShape::Kind::kBox) {
    xml.leaf("box", {{"size", xml_vector(size)}});
  } else if (shape.kind == SimpleShape::Kind::kRod) {
    xml.leaf("cylinder",
             {{"radius", xml_number(shape.radius)}, {"length", xml_number(length(size))}});
  } else {
    xml.leaf("sphere", {{"radius", xml_number(shape.radius)}});
  }
  xml.close();
  xml.close();
}

void write_urdf_link(const Link& link, const detail::LinkSolid& solid, XmlWriter& xml) {
  xml.open("link", {{"name", link.name}});
  if (solid.mass > 0) {
    const auto entry = [&](std::size_t row, std::size_t col) {
      return xml_number(solid.inertia(row, col));
    };
    xml.open("inertial");
    write_urdf_origin(link.centre_of_mass, {}, xml);
    xml.leaf("mass", {{"value", xml_number(solid.mass)}});
    xml.leaf("inertia", {{"ixx", entry(0, 0)},
                         {"ixy", entry(0, 1)},
                         {"ixz", entry(0, 2)},
                         {"iyy", entry(1, 1)},
                         {"iyz", entry(1, 2)},
                         {"izz", entry(2, 2)}});
    xml.close();
  }
  for (const char* purpose : {"visual", "collision"}) {
    for (const SimpleShape& shape : solid.shapes) write_urdf_shape(purpose, shape, xml);
  }
  xml.close();
}

const char* urdf_joint_type(const RobotJoint& joint) {
  if (joint.kind == JointKind::kFixed) return "fixed";
  if (joint.kind == JointKind::kPrismatic) return "prismatic";
  return std::isinf(joint.range.lower) && std::isinf(joint.range.upper) ? "continuous" : "revolute";
}

void write_urdf_joint(const Robot& robot, const Link& link, const SimulatorOptions& options,
                      XmlWriter& xml) {
  const RobotJoint& joint = link.joint;
  const std::string type = urdf_joint_type(joint);
  xml.open("joint",
           {{"name", joint.name.empty() ? link.name + "_joint" : joint.name}, {"type", type}});
  xml.leaf("parent", {{"link", robot.links()[link.parent].name}});
  xml.leaf("child", {{"link", link.name}});
  write_urdf_origin(link.origin.translation, link.origin.rotation, xml);
  if (joint.kind != JointKind::kFixed) {
    const auto bound = [&](double value) {
      return type == "continuous" ? "" : xml_number(std::clamp(value, -1e3, 1e3));
    };
    const auto limit = [](double value) { return xml_number(std::isinf(value) ? 0 : value); };
    const bool turns = joint.kind == JointKind::kRevolute;
    xml.leaf("axis", {{"xyz", xml_vector(joint.axis)}});
    xml.leaf("limit",
             {{"lower", bound(joint.range.lower)},
              {"upper", bound(joint.range.upper)},
              {"effort", limit(turns && options.torque ? *options.torque : joint.max_effort)},
              {"velocity", limit(joint.max_speed)}});
    if (joint.mimic) {
      xml.leaf("mimic", {{"joint", joint.mimic->joint},
                         {"multiplier", xml_number(joint.mimic->multiplier)},
                         {"offset", xml_number(joint.mimic->offset)}});
    }
  }
  xml.close();
}

}  // namespace

SimulatorFile write_urdf(const Robot& robot, const SimulatorOptions& options) {
  const detail::RobotSolids solids = detail::solids_of(robot);
  XmlWriter xml;
  xml.open("robot", {{"name", robot.name().empty() ? "robot" : robot.name()}});
  for (std::size_t i = 0; i < solids.links.size(); ++i) {
    write_urdf_link(robot.links()[i], solids.links[i], xml);
    if (i > 0) write_urdf_joint(robot, robot.links()[i], options, xml);
  }
  xml.close();
  return {xml.text(), solids.absurd_inertias};
}

}  // namespace tarsus
