#include "reports.hpp"

#include "json_lines.hpp"

namespace tarsus::cli {
namespace {

namespace jl = json_lines;

jl::Value angles_by_name(const Robot& robot, std::span<const double> angles) {
  jl::Value named = jl::Value::object();
  for (std::size_t i = 0; i < angles.size(); ++i)
    named[robot.joints()[i].name] = jl::number(angles[i]);
  return named;
}

jl::Value body_value(const Transformd& body) {
  const Quatd q = body.rotation;
  return {{"position", jl::vector(body.translation)},
          {"rotation", jl::array(std::array{q.x, q.y, q.z, q.w}, jl::number)}};
}

template <class Number>
jl::Value or_null(const std::optional<Number>& value) {
  return value ? jl::Value(*value) : jl::Value();
}

jl::Value robot_joint_value(const RobotJoint& joint) {
  return {{"name", joint.name},
          {"type", joint.kind == JointKind::kPrismatic ? "prismatic" : "revolute"},
          {"lower", jl::number(joint.range.lower)},
          {"upper", jl::number(joint.range.upper)},
          {"max_speed", jl::number(joint.max_speed)},
          {"max_effort", jl::number(joint.max_effort)},
          {"channel", or_null(joint.channel)}};
}

}  // namespace

std::string robot_json(const OpenedRobot& opened) {
  const Robot& robot = opened.robot;
  const auto leg_value = [&](const Leg& leg) {
    constexpr std::array kSides{"left", "right", "middle"};
    return jl::Value{
        {"name", leg.name},
        {"foot", leg.foot},
        {"joints",
         jl::array(leg.joints, [&](std::size_t joint) { return robot.joints()[joint].name; })},
        {"side", kSides[static_cast<std::size_t>(leg.side)]},
        {"closed_form", leg.chain.has_closed_form()},
        {"foot_at_zero",
         jl::vector(leg.chain.tip(std::vector<double>(leg.joints.size())).translation)},
        {"foot_radius", jl::number(leg.foot_radius)}};
  };
  jl::Value report{{"name", robot.name()},
                   {"mass", jl::number(robot.mass())},
                   {"legs", jl::array(robot.legs(), leg_value)},
                   {"joints", jl::array(robot.joints(), robot_joint_value)},
                   {"stance", nullptr},
                   {"gaits", gait_names(robot)},
                   {"notes", opened.notes}};
  for (const Gait& gait : opened.gaits) report["gaits"].push_back(gait.name);
  if (const Result<Stance>& stance = robot.stance()) {
    report["stance"] = {{"height", jl::number(stance->height)},
                        {"angles", angles_by_name(robot, stance->angles)},
                        {"feet", jl::array(stance->feet, jl::vector)}};
  } else {
    report["notes"].push_back(stance.error().message());
  }
  return jl::text_of(report);
}

std::string init_json(const std::string& output, const std::string& toml) {
  return jl::text_of(
      {{"output", output.empty() ? jl::Value() : jl::Value(output)}, {"toml", toml}});
}

std::string export_json(const std::string& output, const SimulatorFile& file) {
  return jl::text_of({{"output", output}, {"recomputed_inertias", file.absurd_inertias}});
}

std::string pose_json(const Robot& robot, const PoseGoal& goal, const PoseSolution& solution,
                      const std::string& message) {
  jl::Value air = jl::Value::array();
  for (std::size_t i = 0; i < solution.legs.size(); ++i) {
    if (solution.legs[i].shortfall > 0) air.push_back(robot.legs()[i].name);
  }
  const std::optional<PoseFailure>& failure = solution.failure;
  return jl::text_of(
      {{"outcome", outcome_name(robot, solution)},
       {"message", message},
       {"leg", failure && failure->leg ? jl::Value(robot.legs()[*failure->leg].name) : jl::Value()},
       {"amount", failure ? jl::number(failure->amount) : jl::Value()},
       {"air", air},
       {"angles", failure ? jl::Value() : angles_by_name(robot, solution.angles)},
       {"body", body_value(goal.body)},
       {"feet", jl::array(goal.feet, jl::vector)},
       {"margin_mm", jl::number(solution.margin * 1000)}});
}

std::string chain_json(const Robot& robot, std::span<const double> angles, ChainFit fit) {
  return jl::text_of({{"reached", fit.reached},
                      {"distance_mm", jl::number(fit.distance * 1000)},
                      {"angle", jl::number(fit.angle)},
                      {"angles", angles_by_name(robot, angles)}});
}

std::string rest_json(const Robot& robot, const Result<Rest>& rest) {
  if (!rest) return jl::text_of({{"stable", false}, {"message", rest.error().message()}});
  return jl::text_of(
      {{"stable", true},
       {"height", jl::number(rest->body.translation.z)},
       {"tilt", jl::number(acos(rest->up.z))},
       {"normal", jl::vector(rest->up)},
       {"twist", jl::number(rest->twist)},
       {"body", body_value(rest->body)},
       {"planted",
        jl::array(rest->planted_legs, [&](std::size_t leg) { return robot.legs()[leg].name; })},
       {"points",
        jl::array(rest->points, [](const auto& leg) { return jl::array(leg, jl::vector); })},
       {"centre_of_mass", jl::vector(rest->centre_of_mass)},
       {"margin_mm", jl::number(rest->margin * 1000)}});
}

std::string walk_json(const WalkReport& report) {
  const WalkRecording& walk = report.recording;
  jl::Value value{{"gait", report.gait},
                  {"static", report.is_static},
                  {"seconds", jl::number(walk.frames.back().time)},
                  {"frames", walk.frames.size()},
                  {"distance_m", jl::number(walk.distance)},
                  {"max_foot_slip_mm", jl::number(report.measures.max_foot_slip * 1000)},
                  {"min_stability_margin_mm", jl::number(report.measures.min_margin * 1000)},
                  {"max_joint_speed_share", jl::number(report.measures.max_joint_speed_share)},
                  {"speed_reduced", walk.speed_share < 1},
                  {"speed_share", jl::number(walk.speed_share)},
                  {"posture_share", jl::number(walk.posture_share)},
                  {"body", body_value(walk.frames.back().body)},
                  {"notes", report.notes}};
  if (report.saved) value["bytes"] = report.saved->bytes;
  if (report.saved && report.saved->raw_bytes) {
    value["raw_bytes"] = *report.saved->raw_bytes;
    value["error_mm"] = jl::number(report.saved->error_bound * 1000);
    value["max_error_mm"] = jl::number(report.saved->max_error * 1000);
  }
  return jl::text_of(value);
}

}  // namespace tarsus::cli
