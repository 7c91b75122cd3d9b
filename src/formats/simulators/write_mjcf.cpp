#include <algorithm>
#include <cmath>

#include "solids.hpp"
#include "tarsus/formats/simulators.hpp"
#include "xml_writer.hpp"

namespace tarsus {
namespace {

// A geared servo: the error at which it gives all that it has, and its damping and the inertia of
// its motor as multiples of its stiffness.
constexpr double kFullEffortError = 0.05;
constexpr double kServoDamping = 0.01;
constexpr double kServoArmature = 1e-4;
// Per radian, of the robot's weight at the length of a leg.
constexpr double kTunedStiffness = 20;

class MjcfWriter {
 public:
  MjcfWriter(const Robot& robot, const SimulatorOptions& options)
      : robot_(robot),
        options_(options),
        solids_(detail::solids_of(robot)),
        children_(robot.links().size()) {
    for (std::size_t i = 1; i < children_.size(); ++i)
      children_[robot.links()[i].parent].push_back(i);
  }

  SimulatorFile write() {
    xml_.open("mujoco", {{"model", robot_.name()}});
    xml_.leaf("compiler",
              {{"angle", "radian"}, {"autolimits", "true"}, {"inertiafromgeom", "false"}});
    xml_.leaf("option", {{"timestep", "0.002"},
                         {"integrator", "implicitfast"},
                         {"cone", "elliptic"},
                         {"impratio", "10"}});
    // The shapes are too rough for the robot to be tested against itself.
    xml_.open("default");
    xml_.leaf("geom", {{"friction", "1"}, {"conaffinity", "0"}, {"solref", "0.005 1"}});
    xml_.close();
    xml_.open("worldbody");
    xml_.leaf("light", {{"pos", "0 0 5"}, {"directional", "true"}});
    xml_.leaf("geom", {{"name", "floor"},
                       {"type", "plane"},
                       {"size", "0 0 1"},
                       {"conaffinity", "1"},
                       {"rgba", "0.8 0.8 0.75 1"}});
    write_body(0);
    xml_.close();
    write_mimics();
    write_servos();
    xml_.open("keyframe");
    const std::span<const double> rest = robot_.rest_angles();
    xml_.leaf("key", {{"name", "stance"},
                      {"qpos", detail::xml_numbers(stance_)},
                      {"ctrl", detail::xml_numbers({rest.begin(), rest.end()})}});
    xml_.close();
    xml_.close();
    return {xml_.text(), solids_.absurd_inertias};
  }

 private:
  [[nodiscard]] double effort_of(const RobotJoint& joint) const {
    const bool turns = joint.kind == JointKind::kRevolute;
    if (turns && options_.torque) return *options_.torque;
    if (std::isfinite(joint.max_effort)) return joint.max_effort;
    return solids_.mass * 9.81 * (turns ? solids_.limb / 2 : 1);
  }

  [[nodiscard]] double stiffness_of(const RobotJoint& joint) const {
    const double lever = joint.kind == JointKind::kRevolute ? 1 : solids_.limb / 2;
    const double servo = effort_of(joint) / (kFullEffortError * lever);
    // With no top speed it is a bare motor, whose gain its maker would tune to the robot's weight.
    const bool is_tuned =
        joint.kind == JointKind::kRevolute && !options_.torque && !std::isfinite(joint.max_speed);
    return is_tuned ? std::max(servo, kTunedStiffness * solids_.mass * 9.81 * solids_.limb) : servo;
  }

  [[nodiscard]] double rest_value(const RobotJoint& joint) const {
    if (!joint.mimic) return robot_.rest_angles()[*robot_.find_joint(joint.name)];
    const auto source = std::ranges::find_if(robot_.links(), [&](const Link& link) {
      return link.joint.name == joint.mimic->joint && link.joint.kind != JointKind::kFixed;
    });
    return joint.mimic->multiplier * rest_value(source->joint) + joint.mimic->offset;
  }

  void write_joint(const RobotJoint& joint) {
    const auto [lower, upper] = joint.range;
    const bool limited = std::isfinite(upper - lower) && lower < upper && !joint.mimic;
    // As in a motor, the damping leaves no torque at top speed.
    xml_.leaf("joint", {{"name", joint.name},
                        {"type", joint.kind == JointKind::kRevolute ? "hinge" : "slide"},
                        {"axis", detail::xml_vector(joint.axis)},
                        {"range", limited ? detail::xml_numbers({lower, upper}) : ""},
                        {"damping", detail::xml_number(effort_of(joint) / joint.max_speed)},
                        {"armature", detail::xml_number(kServoArmature * stiffness_of(joint))}});
    stance_.push_back(rest_value(joint));
  }

  void write_shape(const detail::SimpleShape& shape) {
    using enum detail::SimpleShape::Kind;
    const auto& [kind, from, to, radius] = shape;
    if (kind == kRod) {
      xml_.leaf("geom", {{"type", "capsule"},
                         {"fromto", detail::xml_vector(from) + " " + detail::xml_vector(to)},
                         {"size", detail::xml_number(radius)}});
      return;
    }
    xml_.leaf("geom", {{"type", kind == kBox ? "box" : "sphere"},
                       {"pos", detail::xml_vector(shape.middle())},
                       {"size", kind == kBox ? detail::xml_vector((to - from) / 2)
                                             : detail::xml_number(radius)}});
  }

  void write_body(std::size_t index) {
    const Link& link = robot_.links()[index];
    const detail::LinkSolid& solid = solids_.links[index];
    const double height = index == 0 && robot_.stance() ? robot_.stance()->height : 0;
    const Quatd q = link.origin.rotation;
    // MuJoCo has a "world" of its own.
    xml_.open("body", {{"name", link.name == "world" ? "world_link" : link.name},
                       {"pos", detail::xml_vector(link.origin.translation + Vec3d{0, 0, height})},
                       {"quat", detail::xml_numbers({q.w, q.x, q.y, q.z})}});
    if (index == 0 && !robot_.legs().empty()) {
      xml_.leaf("freejoint");
      stance_ = {0, 0, height, 1, 0, 0, 0};
    }
    if (link.joint.kind != JointKind::kFixed) write_joint(link.joint);
    if (const Mat3d& i = solid.inertia; solid.mass > 0) {
      xml_.leaf("inertial", {{"pos", detail::xml_vector(link.centre_of_mass)},
                             {"mass", detail::xml_number(solid.mass)},
                             {"fullinertia", detail::xml_numbers({i(0, 0), i(1, 1), i(2, 2),
                                                                  i(0, 1), i(0, 2), i(1, 2)})}});
    }
    for (const detail::SimpleShape& shape : solid.shapes) write_shape(shape);
    for (const std::size_t child : children_[index]) write_body(child);
    xml_.close();
  }

  void write_mimics() {
    xml_.open("equality");
    for (const Link& link : robot_.links()) {
      const std::optional<Mimic>& mimic = link.joint.mimic;
      if (!mimic || link.joint.kind == JointKind::kFixed) continue;
      xml_.leaf("joint",
                {{"joint1", link.joint.name},
                 {"joint2", mimic->joint},
                 {"polycoef", detail::xml_numbers({mimic->offset, mimic->multiplier, 0, 0, 0})}});
    }
    xml_.close();
  }

  void write_servos() {
    xml_.open("actuator");
    for (const RobotJoint& joint : robot_.joints()) {
      xml_.leaf("position",
                {{"name", joint.name},
                 {"joint", joint.name},
                 {"kp", detail::xml_number(stiffness_of(joint))},
                 {"kv", detail::xml_number(kServoDamping * stiffness_of(joint))},
                 {"forcerange", detail::xml_numbers({-effort_of(joint), effort_of(joint)})}});
    }
    xml_.close();
  }

  const Robot& robot_;
  const SimulatorOptions& options_;
  detail::RobotSolids solids_;
  std::vector<std::vector<std::size_t>> children_;
  /// MuJoCo's coordinates, in its order.
  std::vector<double> stance_;
  detail::XmlWriter xml_;
};

}  // namespace

SimulatorFile write_mjcf(const Robot& robot, const SimulatorOptions& options) {
  return MjcfWriter(robot, options).write();
}

}  // namespace tarsus
