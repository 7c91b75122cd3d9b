// Poses from a goal or from joint angles.

#include <algorithm>
#include <cmath>

#include "bridge.hpp"
#include "model.hpp"
#include "shown_pose.hpp"
#include "tarsus/legs/collision.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/settle.hpp"

namespace tarsus::web {
namespace {

constexpr double kRestingSlack = 1e-3;

struct RobotPoser {
  Robot robot;
  PoseSolver solver;
  ShownPose shown;
};

struct Goal : PoseGoal {};

Fields fields_of(Goal& goal) {
  using namespace types;
  return {
      "PoseGoal",
      "Where the body and each foot should be, in the world. A foot above the ground bears no "
      "weight",
      {
          field("position", triple(real("metres")), goal.body.translation, "Of the body")
              .required(),
          field("rotation", quaternion(), goal.body.rotation, "Of the body: x, y, z, w").required(),
          field("feet", list(triple(real("metres"))), goal.feet, "One for each leg").required(),
      }};
}

struct PostureChange : Posture {};

Fields fields_of(PostureChange& posture) {
  using namespace types;
  return {"Posture",
          "A pose as a change from the robot's stance",
          {
              field("hip_stance", real("radians"), posture.hip_stance,
                    "By how much the front and back feet swing away from the robot's ends"),
              field("leg_stance", real("radians"), posture.leg_stance,
                    "By how much each femur rises, its tibia staying parallel"),
              field("rotation", quaternion(), posture.rotation,
                    "Then the body rotates about its origin"),
              field("shift", triple(real("metres")), posture.shift,
                    "And it moves, along the world's axes"),
          }};
}

struct Answer {
  bool solved = false;
  std::string outcome;
  std::optional<std::size_t> leg;
  std::string explanation;
};

Fields fields_of(Answer& answer) {
  using namespace types;
  return {"PoseSolution",
          "Whether a goal has angles, or why it has none",
          {
              field("solved", boolean(), answer.solved, "Whether it has"),
              field("outcome", text(), answer.outcome,
                    "For programs: ok, ok-air, blocked, femur-too-long and others"),
              field("leg", size(), answer.leg, "The index of the leg at fault, if any one is"),
              field("explanation", text(), answer.explanation,
                    "The leg, the amount and a move that would help, if the pose fails or a leg "
                    "falls short"),
          }};
}

struct Nearest {
  std::optional<Goal> goal;
};

Fields fields_of(Nearest& nearest) {
  return {"Nearest",
          "The closest goal that has a solution",
          {field("goal", types::record<Goal>(), nearest.goal, "If any has")}};
}

struct Touching {
  std::optional<std::string> links;
};

Fields fields_of(Touching& touching) {
  return {"Touching",
          "A self-collision",
          {field("links", types::text(), touching.links, "The names of the two, if any collide")}};
}

struct Angles {
  std::vector<double> angles;
  Transformd body;
};

Fields fields_of(Angles& pose) {
  using namespace types;
  return {"Angles",
          "A pose by its angles",
          {
              field("angles", list(real()), pose.angles, "One for each joint").required(),
              field("position", triple(real("metres")), pose.body.translation, "Of the body"),
              field("rotation", quaternion(), pose.body.rotation, "Of the body"),
          }};
}

Result<Angles> receive_angles(Sent<Angles>* sent, const Robot& robot) {
  return receive(sent).and_then([&](Angles pose) -> Result<Angles> {
    const auto is_finite = [](double angle) { return std::isfinite(angle); };
    if (pose.angles.size() == robot.joints().size() && std::ranges::all_of(pose.angles, is_finite))
      return pose;
    return failure(ErrorCode::kInvalidArgument, std::string(robot.name()) + " needs " +
                                                    std::to_string(robot.joints().size()) +
                                                    " finite angles");
  });
}

Answer solve_and_show(const PoseGoal& goal, RobotPoser& poser) {
  auto& [robot, solver, shown] = poser;
  const std::string explanation = solver.explain(goal);
  const PoseSolution& solution = solver.solve(goal);
  if (!solution.failure) {
    shown.place(robot, goal.body, solution.angles);
    for (std::size_t leg = 0; leg < solution.legs.size(); ++leg) {
      if (solution.legs[leg].planted) shown.put_down(robot, leg);
    }
    shown.finish();
  }
  return {!solution.failure, std::string(outcome_name(robot, solution)),
          solution.failure ? solution.failure->leg : std::nullopt, explanation};
}

}  // namespace

TARSUS_EXPORT(Held<RobotPoser>*, poser_create, (const Held<RobotModel>* model)) {
  const Robot& robot = model->value.robot;
  return new Held<RobotPoser>({robot, PoseSolver(robot), ShownPose(robot)});
}

TARSUS_EXPORT(Reply<Live<ShownPose>>*, poser_pose, (Held<RobotPoser> * poser)) {
  return reply_live(poser->value.shown);
}

TARSUS_EXPORT(Reply<Goal>*, poser_goal,
              (const Held<RobotPoser>* poser, Sent<PostureChange>* posture)) {
  return reply(
      receive(posture)
          .and_then([&](const Posture& given) { return pose_goal(poser->value.robot, given); })
          .map([](PoseGoal goal) { return Goal{std::move(goal)}; }));
}

TARSUS_EXPORT(Reply<Answer>*, poser_solve, (Held<RobotPoser> * poser, Sent<Goal>* goal)) {
  return reply(
      receive(goal).map([&](const Goal& given) { return solve_and_show(given, poser->value); }));
}

TARSUS_EXPORT(Reply<Nearest>*, poser_nearest, (Held<RobotPoser> * poser, Sent<Goal>* goal)) {
  return reply(receive(goal).map([&](const Goal& given) {
    const std::optional<PoseGoal> found = poser->value.solver.nearest(given);
    return found ? Nearest{Goal{*found}} : Nearest{};
  }));
}

TARSUS_EXPORT(bool, poser_place, (Held<RobotPoser> * poser, Sent<Angles>* pose)) {
  RobotPoser& own = poser->value;
  return succeeded(receive_angles(pose, own.robot).map([&](const Angles& given) {
    own.shown.place(own.robot, given.body, given.angles);
    own.shown.finish();
  }));
}

TARSUS_EXPORT(Reply<Touching>*, poser_collision,
              (const Held<RobotPoser>* poser, Sent<Angles>* pose)) {
  const Robot& robot = poser->value.robot;
  return reply(receive_angles(pose, robot).map([&](const Angles& given) {
    const std::optional<Collision> found = CollisionChecker(robot).find(given.angles);
    return found ? Touching{link_names(robot, *found)} : Touching{};
  }));
}

TARSUS_EXPORT(bool, poser_settle, (Held<RobotPoser> * poser, Sent<Angles>* pose)) {
  RobotPoser& own = poser->value;
  return succeeded(receive_angles(pose, own.robot).and_then([&](const Angles& given) {
    return settle(own.robot, given.angles).map([&](const Rest& rest) {
      own.shown.place(own.robot, rest.body, given.angles);
      for (const std::size_t leg : rest.planted_legs)
        own.shown.put_down(own.robot, leg, kRestingSlack);
      own.shown.finish();
    });
  }));
}

}  // namespace tarsus::web
