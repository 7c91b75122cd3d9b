// Robots from a preset, a design or a list of links.

#include <algorithm>
#include <cmath>

#include "geometry.hpp"
#include "model.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/core/messages.hpp"
#include "tree.hpp"

namespace tarsus {

// toml++ does not compile here, so a "file" is the object that JavaScript has sent.
Result<detail::TomlNode> detail::parse_toml(std::string_view /*utf8*/,
                                            const std::string& /*name*/) {
  web::Request request;
  return web::read_tree(request, "the robot");
}

namespace web {
namespace {

void describe_legs(const Robot& robot, const Reply& reply) {
  reply.count(robot.legs().size());
  for (const Leg& leg : robot.legs()) {
    reply.text(leg.name);
    for (const auto* indices : {&leg.joints, &leg.points}) {
      reply.count(indices->size());
      for (const std::size_t index : *indices) reply.count(index);
    }
    reply.number(leg.span);
    reply.number(leg.foot_radius);
  }
}

void describe_model(const RobotModel& model) {
  const Robot& robot = model.robot;
  const Reply reply;
  reply.text(robot.name());
  reply.count(robot.links().size());
  for (const Link& link : robot.links()) {
    reply.text(link.name);
    reply.number(link.parent);
  }
  reply.count(robot.joints().size());
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    reply.text(joint.name);
    reply.count(robot.link_of(i));
    reply.count(joint.kind == JointKind::kPrismatic ? 1 : 0);
    for (const double number : {joint.range.lower, joint.range.upper, robot.rest_angles()[i]})
      reply.number(number);
  }
  describe_legs(robot, reply);
  reply.count(model.gaits.size());
  for (const Gait& gait : model.gaits) {
    reply.text(gait.name);
    reply.number(gait.duty);
    reply.count(gait.phases.size());
    for (const double phase : gait.phases) reply.number(phase);
  }
  write_vector(reply, robot.forward());
  reply.number(robot.stance() ? robot.stance()->height : 0);
  reply.text(model.design ? write_robot_config(*model.design) : "");
}

Held<RobotModel>* hold_model(Result<Robot> robot, std::optional<RobotConfig> config = {}) {
  return hold(robot.map([&](const Robot& made) {
    RobotModel model{made};
    for (const std::string_view name : gait_names(made)) {
      const bool replaced = config && std::ranges::count(config->gaits, name, &Gait::name) > 0;
      if (auto gait = make_gait(made, name); gait && !replaced) model.gaits.push_back(*gait);
    }
    if (config) {
      model.design = config->design;
      model.gaits.insert(model.gaits.end(), config->gaits.begin(), config->gaits.end());
    }
    describe_model(model);
    return model;
  }));
}

Held<RobotModel>* hold_design(const Result<RobotConfig>& config) {
  if (!config) return hold_model(failure(config.error()));
  return hold_model(build_robot(config->design), *config);
}

Link read_link(Request& request) {
  Link link{request.text(), static_cast<int>(request.number()), read_frame(request)};
  link.joint = {request.text(),
                static_cast<JointKind>(request.count()),
                read_vector(request),
                {request.number(), request.number()},
                request.number()};
  Mimic mimic{request.text(), request.number(), request.number()};
  if (!mimic.joint.empty()) link.joint.mimic = std::move(mimic);
  link.mass = request.number();
  link.centre_of_mass = read_vector(request);
  return link;
}

}  // namespace

TARSUS_EXPORT(robot_of_preset)()->Held<RobotModel>* {
  const std::string name = Request().text();
  if (const std::optional<RobotDesign> design = robot_preset(name)) return hold_design({{*design}});
  const std::vector<std::string> names(robot_preset_names().begin(), robot_preset_names().end());
  return hold_design(failure(ErrorCode::kInvalidArgument,
                             "'" + name + "' is no preset" + detail::suggest(name, names)));
}

TARSUS_EXPORT(robot_of_design)()->Held<RobotModel>* {
  return hold_design(read_robot_config({}, "@"));
}

TARSUS_EXPORT(robot_of_links)()->Held<RobotModel>* {
  Request request;
  RobotDescription description{.name = request.text(), .forward = read_vector(request)};
  description.links.resize(request.count());
  for (Link& link : description.links) link = read_link(request);
  description.feet.resize(request.count());
  for (Foot& foot : description.feet)
    foot = {request.text(), read_vector(request), request.number(), request.text()};
  std::vector<double> angles(request.count());
  for (double& angle : angles) angle = request.number();
  if (!angles.empty()) description.stance_angles = std::move(angles);
  return hold_model(Robot::create(std::move(description)));
}

}  // namespace web
}  // namespace tarsus
