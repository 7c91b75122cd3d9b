#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "batch.hpp"
#include "cli/terminal.hpp"
#include "cli/values.hpp"
#include "reports.hpp"
#include "robot_commands.hpp"
#include "robot_options.hpp"
#include "tarsus/core/euler.hpp"
#include "tarsus/core/messages.hpp"
#include "tarsus/core/units.hpp"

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

template <class Items>
Result<std::size_t> index_of_named(const Items& items, const std::string& name, const char* kind) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (item.name == name) return names.size();
    names.push_back(item.name);
  }
  return failure(ErrorCode::kInvalidArgument, std::string("there is no ") + kind + " '" + name +
                                                  "'" + detail::suggest(name, names));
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

struct RobotIkRequest {
  RobotSource source;
  std::string batch;
  Posture posture;
  std::vector<UrdfFoot> feet;
  bool nearest = false;
  std::optional<std::string> tip;
  std::optional<Vec3d> to;
  std::optional<Quatd> rpy;
  bool json = false;
};

void describe_robot_ik(Command& command, RobotIkRequest& request) {
  add_robot_options(command, request.source, false);
  command.option("--shift", "X,Y,Z", request.posture.shift, values::point,
                 "Move the body from its stance");
  command.option("--tilt", "ROLL,PITCH,YAW", request.posture.rotation, values::tilt,
                 "Turn the body");
  command.option("--hip-stance", "ANGLE", request.posture.hip_stance, values::lean,
                 "Swing the front and back feet toward the sides");
  command.option("--leg-stance", "ANGLE", request.posture.leg_stance, values::lean,
                 "Raise the femurs, which lowers the body");
  command.list("--foot", "LEG@X:Y:Z,...", request.feet, values::named_point,
               "Put a foot at this point of the world");
  command.flag("--nearest", request.nearest,
               "If there is no solution, give the closest pose that has one");
  command.option("--tip", "LINK", request.tip, values::verbatim,
                 "Instead, solve the chain from the body to this link");
  command.option("--to", "X,Y,Z", request.to, values::point,
                 "Where that link should be, in the body's frame");
  command.option("--rpy", "ROLL,PITCH,YAW", request.rpy, values::rotation,
                 "How it should be turned (default: any way)");
  command.option("--batch", "FILE", request.batch, values::file_name,
                 "Instead, answer JSON lines about the reference hexapod; - is standard input");
}

Result<void> run_chain_ik(const RobotIkRequest& request) {
  if (!request.tip || !request.to)
    return failure(ErrorCode::kInvalidArgument, "a chain needs both --tip and --to");
  const Result<OpenedRobot> opened = open_with_notes(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  std::vector<std::size_t> joints;
  const Result<Chain> chain =
      index_of_named(robot.links(), *request.tip, "link").and_then([&](std::size_t link) {
        return robot.chain_to(link, joints);
      });
  if (!chain) return failure(chain.error());

  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  std::vector<double> own(joints.size());
  for (std::size_t i = 0; i < joints.size(); ++i) own[i] = angles[joints[i]];
  const ChainFit fit = chain->solve({*request.to, request.rpy}, own);
  for (std::size_t i = 0; i < joints.size(); ++i) angles[joints[i]] = own[i];

  const std::string miss =
      *request.tip + " comes no nearer than " + format_millimetres(fit.distance) +
      (request.rpy ? " and " + format_degrees(fit.angle) : "") + " within the joints' limits";
  const bool accepted = fit.reached || request.nearest;
  if (request.json) {
    fmt::print("{}\n", chain_json(robot, angles, fit));
  } else if (accepted) {
    fmt::print("{}.\n",
               printable(fit.reached ? *request.tip + " is at " + point_text(*request.to) : miss));
    print_joint_angles(robot, angles);
  }
  if (accepted) return {};
  return failure(ErrorCode::kNoSolution, miss + "; --nearest gives that pose");
}

Result<PoseGoal> goal_of(const Robot& robot, const RobotIkRequest& request) {
  Result<PoseGoal> goal = pose_goal(robot, request.posture);
  for (const UrdfFoot& foot : request.feet) {
    const Result<std::size_t> leg = index_of_named(robot.legs(), foot.link, "leg");
    if (!leg) return failure(leg.error());
    if (!foot.offset)
      return failure(ErrorCode::kInvalidArgument,
                     "--foot needs a point, as in " + foot.link + "@20cm:10cm:0");
    if (goal) goal->feet[*leg] = *foot.offset;
  }
  return goal;
}

Result<void> run_robot_ik(const RobotIkRequest& request) {
  if (auto usage = require_robot_or_batch(request.source, request.batch); !usage) return usage;
  if (!request.batch.empty()) return run_ik_batch(request.batch, request.nearest);
  if (request.tip || request.to || request.rpy) return run_chain_ik(request);
  const Result<OpenedRobot> opened = open_standing(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  Result<PoseGoal> goal = goal_of(robot, request);
  if (!goal) return failure(goal.error());

  PoseSolver solver(robot);
  std::string message = solver.explain(*goal);
  if (request.nearest && solver.solve(*goal).failure) {
    const std::optional<PoseGoal> nearest = solver.nearest(*goal);
    if (nearest) goal = *nearest;
    message +=
        nearest ? " This is the nearest pose instead." : " No pose puts every foot on its target.";
  }
  const PoseSolution& solution = solver.solve(*goal);
  // Having no solution is an answer too, for a program.
  if (request.json) fmt::print("{}\n", pose_json(robot, *goal, solution, message));
  if (solution.failure) return failure(ErrorCode::kNoSolution, message);
  if (request.json) return {};
  if (!message.empty()) print_note(message);
  print_body(goal->body);
  fmt::print("The centre of mass is {} inside the support polygon.\n",
             format_millimetres(solution.margin));
  print_joint_angles(robot, solution.angles);
  return {};
}

struct RobotFkRequest {
  RobotSource source;
  std::string batch;
  std::vector<std::string> angles;
  std::vector<std::string> from;
  bool json = false;
};

void describe_robot_fk(Command& command, RobotFkRequest& request) {
  add_robot_options(command, request.source, false);
  command.list("--angles", "[JOINT=]ANGLE,...", request.angles, values::verbatim,
               "For all joints, for those of each leg, or by name (default: the stance)");
  command.list("--from", "[JOINT=]ANGLE,...", request.from, values::verbatim,
               "The angles before, so that feet that stay down do not slip");
  command.option("--batch", "FILE", request.batch, values::file_name,
                 "Instead, answer JSON lines about the reference hexapod; - is standard input");
}

/// The joints that the word at `index` of `count` sets.
Result<std::vector<std::size_t>> joints_meant(const Robot& robot, const std::string& word,
                                              std::size_t index, std::size_t count) {
  if (const std::size_t equals = word.find('='); equals != std::string::npos) {
    return index_of_named(robot.joints(), word.substr(0, equals), "joint")
        .map([](std::size_t joint) { return std::vector{joint}; });
  }
  if (count == robot.joints().size()) return std::vector{index};
  std::vector<std::size_t> joints;
  for (const Leg& leg : robot.legs()) {
    if (leg.joints.size() == count) joints.push_back(leg.joints[index]);
  }
  if (joints.size() == robot.legs().size()) return joints;
  return failure(
      ErrorCode::kInvalidArgument,
      fmt::format("{} is neither one for each of the {} joints nor one for each joint of a leg",
                  counted(count, "angle"), robot.joints().size()));
}

Result<std::vector<double>> angles_from_words(const Robot& robot,
                                              std::span<const std::string> words) {
  const auto is_unnamed = [](const std::string& word) {
    return word.find('=') == std::string::npos;
  };
  const auto unnamed = static_cast<std::size_t>(std::ranges::count_if(words, is_unnamed));
  std::vector<double> angles(robot.rest_angles().begin(), robot.rest_angles().end());
  std::size_t index = 0;
  for (const std::string& word : words) {
    const auto joints = joints_meant(robot, word, is_unnamed(word) ? index++ : 0, unnamed);
    if (!joints) return failure(joints.error());
    for (const std::size_t i : *joints) {
      const RobotJoint& joint = robot.joints()[i];
      const auto parse = joint.kind == JointKind::kPrismatic ? parse_offset : parse_angle;
      const Result<double> angle = parse(word.substr(word.find('=') + 1));
      if (!angle) return failure(angle.error());
      angles[i] = *angle;
      if (*angle >= joint.range.lower - 1e-6 && *angle <= joint.range.upper + 1e-6) continue;
      print_note(joint.name + " is past its limits at " + joint_text(joint, *angle));
    }
  }
  return angles;
}

void print_rest(const Robot& robot, const Rest& rest) {
  print_body(rest.body);
  fmt::print("It stands on {}, with the centre of mass {} inside them.\n\n",
             counted(rest.planted_legs.size(), "leg"), format_millimetres(rest.margin));
  std::vector<Row> rows = {{"leg", "planted", "foot x", "y", "z"}};
  for (std::size_t i = 0; i < robot.legs().size(); ++i) {
    const Vec3d foot = rest.points[i].back();
    rows.push_back(
        {robot.legs()[i].name, std::ranges::count(rest.planted_legs, i) > 0 ? "yes" : "no",
         format_millimetres(foot.x), format_millimetres(foot.y), format_millimetres(foot.z)});
  }
  print_table(rows);
}

Result<void> run_robot_fk(const RobotFkRequest& request) {
  if (auto usage = require_robot_or_batch(request.source, request.batch); !usage) return usage;
  if (!request.batch.empty()) return run_fk_batch(request.batch);
  const Result<OpenedRobot> opened = open_with_notes(request.source);
  if (!opened) return failure(opened.error());
  const Robot& robot = opened->robot;
  if (robot.legs().empty()) return failure(robot.stance().error().at(request.source.name));
  if (!robot.stance()) print_note(robot.stance().error().at(request.source.name).message());
  const Result<std::vector<double>> angles = angles_from_words(robot, request.angles);
  if (!angles) return failure(angles.error());
  std::optional<Rest> before;
  if (!request.from.empty()) {
    const Result<Rest> settled =
        angles_from_words(robot, request.from).and_then([&](const auto& earlier) {
          return settle(robot, earlier);
        });
    if (!settled) return failure(settled.error().at("--from"));
    before = *settled;
  }
  const Result<Rest> rest = settle(robot, *angles, before ? &*before : nullptr);
  if (request.json) fmt::print("{}\n", rest_json(robot, rest));
  if (!rest) return failure(rest.error());
  if (!request.json) print_rest(robot, *rest);
  return {};
}

}  // namespace

void add_solve_commands(Command& robot) {
  robot.add("ik", "Find the joint angles of a pose, or say why there are none", kRobotIkExamples,
            describe_robot_ik, run_robot_ik);
  robot.add("fk", "Find how joint angles leave the robot standing", kRobotFkExamples,
            describe_robot_fk, run_robot_fk);
}

}  // namespace tarsus::cli
