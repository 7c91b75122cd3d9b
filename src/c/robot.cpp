#include "tarsus/config/robot.hpp"

#include <algorithm>
#include <cmath>

#include "c/arguments.hpp"
#include "c/frames.hpp"
#include "c/handles.hpp"
#include "tarsus/legs/posing.hpp"

namespace c = tarsus::c;

struct tarsus_pose_solver {
  tarsus::Robot robot;
  tarsus::PoseSolver solver;
  tarsus::PoseGoal goal;
  std::vector<tarsus::Transformd> links;
};

namespace {

tarsus_robot* hold_robot(const tarsus::RobotConfig& config, tarsus_error* error) {
  const tarsus::Result<tarsus::Robot> robot = build_robot(config.design);
  return c::check(robot, error) ? new tarsus_robot{*robot, config.gaits} : nullptr;
}

// A struct that was only zeroed is the likely mistake.
bool check_body(const tarsus_frame& body, tarsus_error* error) {
  const auto& q = body.rotation;
  return std::abs(length(tarsus::Quatd{q[0], q[1], q[2], q[3]}) - 1) < 0.01 ||
         c::refuse("the body's rotation must be a unit quaternion, such as 0, 0, 0, 1", error);
}

}  // namespace

tarsus_robot* tarsus_robot_from_preset(const char* name, tarsus_error* error) {
  if (const auto design = tarsus::robot_preset(name)) return hold_robot({*design}, error);
  std::string message = std::string("no preset is named '") + name + "'; there are:";
  for (const std::string_view known : tarsus::robot_preset_names()) (message += ' ') += known;
  c::refuse(message, error);
  return nullptr;
}

tarsus_robot* tarsus_robot_from_toml(const char* toml, tarsus_error* error) {
  const auto config = tarsus::read_robot_config(c::bytes_in(toml), "robot");
  return c::check(config, error) ? hold_robot(*config, error) : nullptr;
}

void tarsus_robot_destroy(tarsus_robot* robot) { delete robot; }

int32_t tarsus_robot_joint_count(const tarsus_robot* robot) {
  return static_cast<int32_t>(robot->robot.joints().size());
}

int32_t tarsus_robot_leg_count(const tarsus_robot* robot) {
  return static_cast<int32_t>(robot->robot.legs().size());
}

int32_t tarsus_robot_link_count(const tarsus_robot* robot) {
  return static_cast<int32_t>(robot->robot.links().size());
}

const char* tarsus_robot_joint_name(const tarsus_robot* robot, int32_t joint) {
  return c::name_at(robot->robot.joints(), joint);
}

const char* tarsus_robot_leg_name(const tarsus_robot* robot, int32_t leg) {
  return c::name_at(robot->robot.legs(), leg);
}

const char* tarsus_robot_link_name(const tarsus_robot* robot, int32_t link) {
  return c::name_at(robot->robot.links(), link);
}

bool tarsus_robot_stance(const tarsus_robot* robot, tarsus_frame* body, double* feet,
                         int32_t leg_count, tarsus_error* error) {
  const tarsus::Result<tarsus::Stance>& stance = robot->robot.stance();
  if (!c::check(stance, error) ||
      !c::check_count("leg_count", leg_count, stance->feet.size(), error))
    return false;
  *body = c::to_frame({.translation = {0, 0, stance->height}});
  for (const tarsus::Vec3d foot : stance->feet)
    feet = std::ranges::copy(std::array{foot.x, foot.y, foot.z + stance->height}, feet).out;
  return true;
}

tarsus_pose_solver* tarsus_pose_solver_create(const tarsus_robot* robot) {
  const tarsus::Robot& model = robot->robot;
  return new tarsus_pose_solver{model,
                                tarsus::PoseSolver(model),
                                {.feet = std::vector<tarsus::Vec3d>(model.legs().size())},
                                std::vector<tarsus::Transformd>(model.links().size())};
}

void tarsus_pose_solver_destroy(tarsus_pose_solver* solver) { delete solver; }

bool tarsus_pose_solver_solve(tarsus_pose_solver* solver, const tarsus_frame* body,
                              const double* feet, int32_t leg_count, double* angles,
                              int32_t joint_count, tarsus_error* error) {
  if (!check_body(*body, error) ||
      !c::check_count("leg_count", leg_count, solver->goal.feet.size(), error) ||
      !c::check_count("joint_count", joint_count, solver->robot.joints().size(), error))
    return false;
  solver->goal.body = c::to_transform(*body);
  for (int32_t leg = 0; leg < leg_count; ++leg)
    solver->goal.feet[leg] = {feet[3 * leg], feet[3 * leg + 1], feet[3 * leg + 2]};

  const tarsus::PoseSolution& solution = solver->solver.solve(solver->goal);
  if (!solution.failure) {
    std::ranges::copy(solution.angles, angles);
    return true;
  }
  if (error == nullptr) return false;
  const tarsus::ErrorCode code = solution.failure->fault == tarsus::PoseFault::kBadRequest
                                     ? tarsus::ErrorCode::kInvalidArgument
                                     : tarsus::ErrorCode::kNoSolution;
  return c::report({code, solver->solver.explain(solver->goal)}, error);
}

bool tarsus_pose_solver_place_links(tarsus_pose_solver* solver, const tarsus_frame* body,
                                    const double* angles, int32_t joint_count, tarsus_frame* links,
                                    int32_t link_count, tarsus_error* error) {
  const std::size_t joints = solver->robot.joints().size();
  if (!check_body(*body, error) || !c::check_count("joint_count", joint_count, joints, error) ||
      !c::check_count("link_count", link_count, solver->links.size(), error))
    return false;
  solver->robot.place_links({angles, joints}, solver->links);
  const tarsus::Transformd world_from_body = c::to_transform(*body);
  for (const tarsus::Transformd& body_from_link : solver->links)
    *links++ = c::to_frame(world_from_body * body_from_link);
  return true;
}
