// Robots from a preset, a design or a list of links.

#include <algorithm>

#include "bridge.hpp"
#include "model.hpp"
#include "tarsus/config/robot.hpp"
#include "tarsus/config/walker.hpp"
#include "tarsus/core/messages.hpp"

namespace tarsus::web {
namespace {

struct LinkInfo {
  std::string name;
  int parent = -1;
  std::vector<ConvexShape> shapes;
};

Fields fields_of(LinkInfo& link) {
  return {"Link",
          "A rigid part of a robot",
          {
              field("name", types::text(), link.name, "What it is called"),
              field("parent", types::integer(), link.parent,
                    "The index of an earlier link; -1 for the body"),
              field("shapes", types::records<ConvexShape>(), link.shapes,
                    "Those that it was given for collision, in its frame"),
          }};
}

struct DrivenJoint {
  RobotJoint joint;
  std::size_t link = 0;
  double rest = 0;
};

Fields fields_of(DrivenJoint& driven) {
  using namespace types;
  RobotJoint& joint = driven.joint;
  return {
      "RobotJoint",
      "A driven joint. Its angle is in radians or, if it is prismatic, in metres",
      {
          field("name", text(), joint.name, "What it is called"),
          field("link", size(), driven.link, "The index of the link that it moves"),
          output("prismatic", boolean(), joint.kind == JointKind::kPrismatic, "Whether it slides"),
          field("lower", real(), joint.range.lower, "Its lower limit"),
          field("upper", real(), joint.range.upper, "Its upper limit"),
          field("rest", real(), driven.rest, "Its angle when the robot stands"),
      }};
}

struct LegInfo {
  std::string name;
  std::vector<std::size_t> joints;
  std::vector<std::size_t> points;
  double span = 0;
  double foot_radius = 0;
};

Fields fields_of(LegInfo& leg) {
  using namespace types;
  return {
      "Leg",
      "The joints from the body to one foot",
      {
          field("name", text(), leg.name, "What it is called"),
          field("joints", list(size()), leg.joints,
                "Indices among the robot's joints, from the body outwards"),
          field(
              "points", list(size()), leg.points,
              "The links whose origins are the hip, the coxa's end, the knee and, last, the foot"),
          field("span", real("metres"), leg.span, "From the coxa's end to the foot, along the leg"),
          field("foot_radius", real("metres"), leg.foot_radius, "The foot is a ball"),
      }};
}

struct RobotInfo {
  std::string name;
  std::vector<LinkInfo> links;
  std::vector<DrivenJoint> joints;
  std::vector<LegInfo> legs;
  std::vector<Gait> gaits;
  Vec3d forward;
  double stance_height = 0;
  std::optional<std::string> toml;
};

Fields fields_of(RobotInfo& robot) {
  using namespace types;
  return {"RobotInfo",
          "What a robot is made of",
          {
              field("name", text(), robot.name, "What it is called"),
              field("links", records<LinkInfo>(), robot.links, "Each after its parent"),
              field("joints", records<DrivenJoint>(), robot.joints,
                    "In the order of every array of angles"),
              field("legs", records<LegInfo>(), robot.legs, "In the order of every array of feet"),
              field("gaits", records<Gait>(), robot.gaits, "The usual one first"),
              field("forward", triple(real()), robot.forward, "In the body's frame"),
              field("stance_height", real("metres"), robot.stance_height, "0 if it cannot stand"),
              field("toml", text(), robot.toml, "Its design, if it has one"),
          }};
}

RobotModel model_of(const Robot& robot, const std::optional<RobotConfig>& config) {
  RobotModel model{robot};
  for (const std::string_view name : gait_names(robot)) {
    const bool replaced = config && std::ranges::count(config->gaits, name, &Gait::name) > 0;
    if (auto gait = make_gait(robot, name); gait && !replaced) model.gaits.push_back(*gait);
  }
  if (config) {
    model.design = config->design;
    model.gaits.insert(model.gaits.end(), config->gaits.begin(), config->gaits.end());
  }
  return model;
}

Result<RobotModel> model_of_design(const RobotConfig& config) {
  return build_robot(config.design).map([&](const Robot& robot) {
    return model_of(robot, config);
  });
}

Result<RobotConfig> preset_named(const std::string& name) {
  if (const std::optional<RobotDesign> design = robot_preset(name)) return RobotConfig{*design};
  const std::vector<std::string> names(robot_preset_names().begin(), robot_preset_names().end());
  return failure(ErrorCode::kInvalidArgument,
                 "'" + name + "' is no preset" + detail::suggest(name, names));
}

}  // namespace

/// From a preset's name, or from a table with the keys of a robot in TOML.
TARSUS_EXPORT(Held<RobotModel>*, robot_of_design, (Sent<Value> * design)) {
  const Value value = receive(design);
  const bool is_preset = value.kind == Value::Kind::kText;
  return hold((is_preset ? preset_named(value.text) : read_robot_config(Document(value, "robot")))
                  .and_then(model_of_design));
}

TARSUS_EXPORT(Held<RobotModel>*, robot_of_links, (Sent<RobotDescription> * description)) {
  return hold(receive(description).and_then([](RobotDescription given) {
    if (given.name.empty()) given.name = "robot";
    return Robot::create(std::move(given)).map([](const Robot& robot) {
      return model_of(robot, {});
    });
  }));
}

TARSUS_EXPORT(Reply<RobotInfo>*, robot_info, (const Held<RobotModel>* model)) {
  const auto& [robot, design, gaits] = model->value;
  RobotInfo info{.name = std::string(robot.name()),
                 .gaits = gaits,
                 .forward = robot.forward(),
                 .stance_height = robot.stance() ? robot.stance()->height : 0};
  for (const Link& link : robot.links())
    info.links.push_back({link.name, link.parent, link.shapes});
  for (std::size_t i = 0; i < robot.joints().size(); ++i)
    info.joints.push_back({robot.joints()[i], robot.link_of(i), robot.rest_angles()[i]});
  for (const Leg& leg : robot.legs())
    info.legs.push_back({leg.name, leg.joints, leg.points, leg.span, leg.foot_radius});
  if (design) info.toml = write_robot_config(*design);
  return reply(std::move(info));
}

}  // namespace tarsus::web
