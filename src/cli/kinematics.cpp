// `robot ik` and `robot fk`.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <iostream>

#include "commands.hpp"
#include "robot.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/units.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/legs/settle.hpp"
#include "tarsus/text/json.hpp"
#include "terminal.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kRobotIkExamples = R"(Examples:
  tarsus robot ik hexapod --shift 20mm,0,10mm --tilt 0,8deg,0
  tarsus robot ik hexapod --shift 0,0,-150mm --nearest
  tarsus robot ik go2.urdf --shift -4cm,-4cm,0 --foot FL_foot@30cm:14cm:10cm
  tarsus robot ik ur5.urdf --tip tool0 --to 0.4,0.2,0.3 --rpy 180deg,0,0
  tarsus robot ik --batch cases.jsonl)";

constexpr const char* kRobotFkExamples = R"(Examples:
  tarsus robot fk hexapod --angles 10deg,20deg,-20deg
  tarsus robot fk hexapod --angles left_front_beta=60deg,left_middle_beta=60deg
  tarsus robot fk --batch cases.jsonl)";

Field batch_field(std::string& batch) {
  return field("batch", types::file(), batch,
               "Instead, answer JSON lines about the reference hexapod; - is standard input");
}

Result<void> require_robot_or_batch(const RobotSource& source, const std::string& batch) {
  if (source.name.empty() != batch.empty()) return {};
  return failure(ErrorCode::kInvalidArgument,
                 "give either a ROBOT or --batch FILE, whose lines have their own dimensions");
}

std::string point_text(Vec3d point) {
  return format_millimetres(point.x) + ", " + format_millimetres(point.y) + ", " +
         format_millimetres(point.z);
}

void print_body(const Transformd& body) {
  const auto [yaw, pitch, roll] = to_euler(EulerOrder::kZYX, body.rotation);
  fmt::print("The body is at {}, with roll {}, pitch {} and yaw {}.\n",
             point_text(body.translation), format_degrees(roll), format_degrees(pitch),
             format_degrees(yaw));
}

void print_joint_angles(const Robot& robot, std::span<const double> angles) {
  std::vector<Row> rows = {{"joint", "angle"}};
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const RobotJoint& joint = robot.joints()[i];
    rows.push_back(
        {joint.name,
         joint.kind == JointKind::kPrismatic
             ? fmt::format("{:.2f} mm", angles[i] * 1000)
             : fmt::format("{:.2f} deg", std::round(angles[i] / kDegree * 100) / 100 + 0.0)});
  }
  fmt::print("\n");
  print_table(rows);
}

/// Prints a line for each line that it reads. One that cannot be read gets an `error`, and the
/// batch then fails at its end.
Result<void> run_batch(const std::string& path,
                       const std::function<Result<Value>(const Value&)>& answer,
                       const Console& console) {
  std::vector<std::string> faults;
  const auto answer_line = [&](const JsonLine& line) {
    Result<Value> answered = line.object.and_then(answer);
    if (!answered)
      answered =
          Value::table({{"error", faults.emplace_back(answered.error().at(line.place).message())}});
    if (line.object && !(*line.object)["id"].is_null())
      answered->children.insert(answered->children.begin(), (*line.object)["id"]);
    print_json(*answered);
  };
  if (path == "-") {
    // Each line is answered at once, for a program at the other end.
    std::string text;
    for (std::size_t number = 1; std::getline(std::cin, text); ++number) {
      if (const auto line = parse_json_line(text, "standard input", number)) answer_line(*line);
      static_cast<void>(std::fflush(stdout));
    }
  } else {
    const auto lines = console.context.files->read(path).and_then(
        [&](Bytes bytes) { return parse_json_lines(bytes, path); });
    if (!lines) return failure(lines.error());
    std::ranges::for_each(*lines, answer_line);
  }
  if (faults.empty()) return {};
  return failure(
      ErrorCode::kBadInput,
      faults.front() +
          (faults.size() > 1 ? fmt::format(" ({} lines could not be read)", faults.size()) : ""));
}

Value body_value(const Transformd& body) {
  const Quatd q = body.rotation;
  return Value::table({{"position", rounded_vector(body.translation)},
                       {"rotation", Value::array(std::array{q.x, q.y, q.z, q.w}, rounded)}});
}

Value pose_value(const Robot& robot, const SolvedPose& pose) {
  const auto& [goal, solution, message] = pose;
  Value air = Value::array();
  for (std::size_t i = 0; i < solution.legs.size(); ++i) {
    if (solution.legs[i].shortfall > 0) air.children.emplace_back(robot.legs()[i].name);
  }
  const std::optional<PoseFailure>& fault = solution.failure;
  const bool collides = fault && fault->fault == PoseFault::kCollision;
  return Value::table(
      {{"outcome", outcome_name(robot, solution)},
       {"message", message},
       {"leg", fault && fault->leg ? Value(robot.legs()[*fault->leg].name) : Value()},
       {"amount", fault ? rounded(fault->amount) : Value()},
       {"links", collides ? Value::array(fault->links,
                                         [&](std::size_t link) { return robot.links()[link].name; })
                          : Value()},
       {"air", air},
       {"angles", fault ? Value() : angles_by_name(robot, solution.angles)},
       {"body", body_value(goal.body)},
       {"feet", Value::array(goal.feet, rounded_vector)},
       {"margin_mm", rounded(solution.margin * 1000)}});
}

Value rest_value(const Robot& robot, const Result<Rest>& rest) {
  if (!rest) return Value::table({{"stable", false}, {"message", rest.error().message()}});
  const auto name_of = [&](std::size_t leg) { return robot.legs()[leg].name; };
  return Value::table(
      {{"stable", true},
       {"height", rounded(rest->body.translation.z)},
       {"tilt", rounded(acos(rest->up.z))},
       {"normal", rounded_vector(rest->up)},
       {"twist", rounded(rest->twist)},
       {"body", body_value(rest->body)},
       {"planted", Value::array(rest->planted_feet, name_of)},
       {"touching", Value::array(rest->planted_legs, name_of)},
       {"on_body", rest->is_body_down},
       {"points", Value::array(rest->points,
                               [](const auto& leg) { return Value::array(leg, rounded_vector); })},
       {"centre_of_mass", rounded_vector(rest->centre_of_mass)},
       {"margin_mm", rounded(rest->margin * 1000)}});
}

struct IkCommand {
  RobotSource source;
  IkRequest ik;
  std::string batch;
};

Fields fields_of(IkCommand& request) {
  return robot_fields(request.source, /*is_required=*/false)
      .with(fields_of(request.ik))
      .with({.list = {batch_field(request.batch)}});
}

Result<void> run_chain_ik(const Robot& robot, const IkRequest& request, const Console& console) {
  const Result<SolvedChain> solved = solve_chain(robot, request);
  if (!solved) return failure(solved.error());
  const auto& [angles, fit] = *solved;
  const std::string miss =
      *request.tip + " comes no nearer than " + format_millimetres(fit.distance) +
      (request.rpy ? " and " + format_degrees(fit.angle) : "") + " within the joints' limits";
  const bool accepted = fit.reached || request.nearest;
  if (console.json) {
    print_json(Value::table({{"reached", fit.reached},
                             {"distance_mm", rounded(fit.distance * 1000)},
                             {"angle", rounded(fit.angle)},
                             {"angles", angles_by_name(robot, angles)}}));
  } else if (accepted) {
    fmt::print("{}.\n",
               printable(fit.reached ? *request.tip + " is at " + point_text(*request.to) : miss));
    print_joint_angles(robot, angles);
  }
  if (accepted) return {};
  return failure(ErrorCode::kNoSolution, miss + "; --nearest gives that pose");
}

Result<void> run_robot_ik(const IkCommand& request, const Console& console) {
  const IkRequest& ik = request.ik;
  if (auto usage = require_robot_or_batch(request.source, request.batch); !usage) return usage;
  if (!request.batch.empty())
    return run_batch(
        request.batch, [&](const Value& line) { return answer_ik_case(line, ik.nearest); },
        console);
  const bool is_chain = ik.tip || ik.to || ik.rpy;
  const Result<OpenedRobot> opened =
      (is_chain ? open_with_notes : open_standing)(request.source, console.context);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (is_chain) return run_chain_ik(robot, ik, console);

  const Result<SolvedPose> pose = solve_pose(robot, ik);
  if (!pose) return failure(pose.error());
  // Having no solution is an answer too, for a program.
  if (console.json) print_json(pose_value(robot, *pose));
  if (pose->solution.failure) return failure(ErrorCode::kNoSolution, pose->message);
  if (console.json) return {};
  if (!pose->message.empty()) print_note(pose->message);
  print_body(pose->goal.body);
  fmt::print("The centre of mass is {} inside the support polygon.\n",
             format_millimetres(pose->solution.margin));
  print_joint_angles(robot, pose->solution.angles);
  return {};
}

struct FkCommand {
  RobotSource source;
  std::string batch;
  std::vector<std::string> angles;
  std::vector<std::string> from;
};

Fields fields_of(FkCommand& request) {
  const auto words = types::names("[JOINT=]ANGLE");
  return robot_fields(request.source, /*is_required=*/false)
      .with({.list = {
                 field("angles", words, request.angles,
                       "For all joints, for those of each leg, or by name")
                     .by_default("the stance"),
                 field("from", words, request.from,
                       "The angles before, so that feet that stay down do not slip"),
                 batch_field(request.batch),
             }});
}

void print_rest(const Robot& robot, const Rest& rest) {
  print_body(rest.body);
  const std::size_t feet = rest.planted_feet.size();
  const std::size_t kneeling = rest.planted_legs.size() - feet;
  std::string support = "stands on " + counted(feet, "leg");
  if (rest.is_body_down || kneeling > 0) {
    support = rest.is_body_down ? "lies on its body" : "kneels on " + counted(kneeling, "leg");
    support += fmt::format(" and has {} {} down", feet, feet == 1 ? "foot" : "feet");
  }
  fmt::print("It {}, with the centre of mass {} inside {}.\n\n", support,
             format_millimetres(rest.margin),
             support.starts_with("stands") ? "them" : "what touches the ground");
  std::vector<Row> rows = {{"leg", "planted", "foot x", "y", "z"}};
  for (std::size_t i = 0; i < robot.legs().size(); ++i) {
    const Vec3d foot = rest.points[i].back();
    rows.push_back(
        {robot.legs()[i].name, std::ranges::count(rest.planted_feet, i) > 0 ? "yes" : "no",
         format_millimetres(foot.x), format_millimetres(foot.y), format_millimetres(foot.z)});
  }
  print_table(rows);
}

Result<void> run_robot_fk(const FkCommand& request, const Console& console) {
  if (auto usage = require_robot_or_batch(request.source, request.batch); !usage) return usage;
  if (!request.batch.empty()) return run_batch(request.batch, answer_fk_case, console);
  const Result<OpenedRobot> opened = open_with_notes(request.source, console.context);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (robot.legs().empty()) return failure(robot.stance().error().at(request.source.name));
  if (!robot.stance()) print_note(robot.stance().error().at(request.source.name).message());
  const Result<std::vector<double>> angles = angles_from_words(robot, request.angles, print_note);
  if (!angles) return failure(angles.error());
  std::optional<Rest> before;
  if (!request.from.empty()) {
    const Result<Rest> settled =
        angles_from_words(robot, request.from, print_note).and_then([&](const auto& earlier) {
          return settle(robot, earlier);
        });
    if (!settled) return failure(settled.error().at("--from"));
    before = *settled;
  }
  const Result<Rest> rest = settle(robot, *angles, before ? &*before : nullptr);
  if (console.json) print_json(rest_value(robot, rest));
  if (!rest) return failure(rest.error());
  if (!console.json) print_rest(robot, *rest);
  return {};
}

}  // namespace

Command ik_command() {
  return command("ik", "Find the joint angles of a pose, or say why there are none",
                 kRobotIkExamples, run_robot_ik);
}

Command fk_command() {
  return command("fk", "Find how joint angles leave the robot standing", kRobotFkExamples,
                 run_robot_fk);
}

}  // namespace tarsus::cli
