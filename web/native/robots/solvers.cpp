// Poses from a goal or from joint angles.

#include "geometry.hpp"
#include "model.hpp"
#include "shown_pose.hpp"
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

PoseGoal read_goal() {
  Request request;
  PoseGoal goal{read_frame(request)};
  goal.feet.resize(request.count());
  for (Vec3d& foot : goal.feet) foot = read_vector(request);
  return goal;
}

void reply_with_goal(const PoseGoal& goal) {
  const Reply reply;
  write_frame(reply, goal.body);
  reply.count(goal.feet.size());
  for (const Vec3d foot : goal.feet) write_vector(reply, foot);
}

std::vector<double> read_angles(Request& request) {
  std::vector<double> angles(request.count());
  for (double& angle : angles) angle = request.number();
  return angles;
}

}  // namespace

TARSUS_EXPORT(poser_create)(const Held<RobotModel>* model)->Held<RobotPoser>* {
  const Robot& robot = model->value.robot;
  return new Held<RobotPoser>({robot, PoseSolver(robot), ShownPose(robot)});
}

TARSUS_EXPORT(poser_values)(const Held<RobotPoser>* poser)->const double* {
  return poser->value.shown.values();
}

TARSUS_EXPORT(poser_goal)(const Held<RobotPoser>* poser)->bool {
  Request request;
  const Posture posture{request.number(), request.number(), read_rotation(request),
                        read_vector(request)};
  const Result<PoseGoal> goal = pose_goal(poser->value.robot, posture);
  goal ? reply_with_goal(*goal) : reply_with(goal.error());
  return goal.has_value();
}

TARSUS_EXPORT(poser_solve)(Held<RobotPoser>* poser)->void {
  auto& [robot, solver, shown] = poser->value;
  const PoseGoal goal = read_goal();
  const std::string explanation = solver.explain(goal);
  const PoseSolution& solution = solver.solve(goal);
  if (!solution.failure) {
    shown.place(goal.body, solution.angles);
    for (std::size_t leg = 0; leg < solution.legs.size(); ++leg) {
      if (solution.legs[leg].planted) shown.put_down(leg);
    }
    shown.finish();
  }
  const Reply reply;
  reply.count(solution.failure ? 0 : 1);
  reply.text(outcome_name(robot, solution));
  const bool blames_a_leg = solution.failure && solution.failure->leg;
  reply.number(blames_a_leg ? static_cast<double>(*solution.failure->leg) : -1);
  reply.text(explanation);
}

TARSUS_EXPORT(poser_nearest)(Held<RobotPoser>* poser)->bool {
  const std::optional<PoseGoal> goal = poser->value.solver.nearest(read_goal());
  if (goal) reply_with_goal(*goal);
  return goal.has_value();
}

TARSUS_EXPORT(poser_place)(Held<RobotPoser>* poser)->void {
  Request request;
  const std::vector<double> angles = read_angles(request);
  poser->value.shown.place(read_frame(request), angles);
  poser->value.shown.finish();
}

TARSUS_EXPORT(poser_settle)(Held<RobotPoser>* poser)->bool {
  Request request;
  const std::vector<double> angles = read_angles(request);
  const Result<Rest> rest = settle(poser->value.robot, angles);
  if (!rest) {
    reply_with(rest.error());
    return false;
  }
  ShownPose& shown = poser->value.shown;
  shown.place(rest->body, angles);
  for (const std::size_t leg : rest->planted_legs) shown.put_down(leg, kRestingSlack);
  shown.finish();
  return true;
}

}  // namespace tarsus::web
