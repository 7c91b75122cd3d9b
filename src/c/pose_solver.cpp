#include <array>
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
  /// Copied, since explaining solves other goals.
  std::vector<double> angles;
  std::array<bool, tarsus::kMaxLegs> planted{};
  tarsus_pose_solution solution{};
  std::string explanation;
};

namespace {

// A struct that was only zeroed is the likely mistake.
bool check_body(const tarsus_frame& body, tarsus_error* error) {
  const auto& q = body.rotation;
  if (!c::check_finite("the body's position", body.position, error)) return false;
  return std::abs(length(tarsus::Quatd{q[0], q[1], q[2], q[3]}) - 1) < 0.01 ||
         c::refuse("the body's rotation must be a unit quaternion, such as 0, 0, 0, 1", error);
}

}  // namespace

tarsus_pose_solver* tarsus_pose_solver_create(const tarsus_robot* robot) {
  const tarsus::Robot& model = robot->robot;
  return new tarsus_pose_solver{model,
                                tarsus::PoseSolver(model),
                                {.feet = std::vector<tarsus::Vec3d>(model.legs().size())},
                                std::vector<tarsus::Transformd>(model.links().size()),
                                std::vector<double>(model.joints().size())};
}

void tarsus_pose_solver_destroy(tarsus_pose_solver* solver) { delete solver; }

const tarsus_pose_solution* tarsus_pose_solver_solve(tarsus_pose_solver* solver,
                                                     const tarsus_frame* body, const double* feet,
                                                     int32_t leg_count, tarsus_error* error) {
  const std::size_t legs = solver->goal.feet.size();
  if (!check_body(*body, error) || !c::check_count("leg_count", leg_count, legs, error) ||
      !c::check_finite("the feet", {feet, 3 * legs}, error))
    return nullptr;
  solver->goal.body = c::to_transform(*body);
  for (std::size_t leg = 0; leg < legs; ++leg)
    solver->goal.feet[leg] = {feet[3 * leg], feet[3 * leg + 1], feet[3 * leg + 2]};

  const tarsus::PoseSolution& found = solver->solver.solve(solver->goal);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): each name is a whole literal.
  solver->solution = {.outcome = outcome_name(solver->robot, found).data(), .margin = found.margin};
  if (!found.failure) {
    solver->angles = found.angles;
    for (std::size_t leg = 0; leg < legs; ++leg) solver->planted[leg] = found.legs[leg].planted;
    solver->solution.angles = solver->angles.data();
    solver->solution.planted = solver->planted.data();
  }
  return &solver->solution;
}

const char* tarsus_pose_solver_explain(tarsus_pose_solver* solver) {
  if (solver->solution.outcome != nullptr)
    solver->explanation = solver->solver.explain(solver->goal);
  return solver->explanation.c_str();
}

bool tarsus_pose_solver_place_links(tarsus_pose_solver* solver, const tarsus_frame* body,
                                    const double* angles, int32_t joint_count, tarsus_frame* links,
                                    int32_t link_count, tarsus_error* error) {
  const std::size_t joints = solver->robot.joints().size();
  if (!check_body(*body, error) || !c::check_count("joint_count", joint_count, joints, error) ||
      !c::check_count("link_count", link_count, solver->links.size(), error) ||
      !c::check_finite("the angles", {angles, joints}, error))
    return false;
  solver->robot.place_links({angles, joints}, solver->links);
  const tarsus::Transformd world_from_body = c::to_transform(*body);
  for (const tarsus::Transformd& body_from_link : solver->links)
    *links++ = c::to_frame(world_from_body * body_from_link);
  return true;
}
