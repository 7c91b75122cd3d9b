// Robots, their kinematics and their gait controllers.

#include "tarsus/config/robot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "c/arguments.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/legs/posing.hpp"
#include "tarsus/legs/walker.hpp"

namespace c = tarsus::c;

struct tarsus_robot {
  tarsus::Robot robot;
  /// Those that its TOML defines.
  std::vector<tarsus::Gait> gaits;
};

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

struct tarsus_walker {
  tarsus_robot robot;
  tarsus::Walker walker;
  std::array<bool, tarsus::kMaxLegs> planted{};
  std::array<double, 3 * tarsus::kMaxLegs> feet{};
  tarsus_walk_state state{};
  tarsus::WalkSensors sensors;
  double yaw = 0;
  tarsus::Vec3d shift;
};

namespace {

tarsus_frame to_frame(const tarsus::Transformd& transform) {
  const auto& [t, q, scale] = transform;
  return {{t.x, t.y, t.z}, {q.x, q.y, q.z, q.w}};
}

tarsus::Transformd to_transform(const tarsus_frame& frame) {
  const auto& [t, q] = frame;
  return {{t[0], t[1], t[2]}, normalized(tarsus::Quatd{q[0], q[1], q[2], q[3]})};
}

tarsus_robot* hold_robot(const tarsus::RobotConfig& config, tarsus_error* error) {
  const tarsus::Result<tarsus::Robot> robot = build_robot(config.design);
  return c::check(robot, error) ? new tarsus_robot{*robot, config.gaits} : nullptr;
}

// A struct that was only zeroed is the likely mistake.
bool check_body(const tarsus_frame& body, tarsus_error* error) {
  const auto& q = body.rotation;
  if (!c::check_finite("the body's position", body.position, error)) return false;
  return std::abs(length(tarsus::Quatd{q[0], q[1], q[2], q[3]}) - 1) < 0.01 ||
         c::refuse("the body's rotation must be a unit quaternion, such as 0, 0, 0, 1", error);
}

tarsus::Result<tarsus::Gait> gait_named(const tarsus_robot& robot, const char* name) {
  return choose_gait(robot.robot, robot.gaits, name != nullptr ? name : "");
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

bool tarsus_robot_joint_range(const tarsus_robot* robot, int32_t joint, double* lower,
                              double* upper, tarsus_error* error) {
  const auto* const found = c::checked_item_at("joint", robot->robot.joints(), joint, error);
  if (found == nullptr) return false;
  *lower = found->range.lower;
  *upper = found->range.upper;
  return true;
}

bool tarsus_robot_stance(const tarsus_robot* robot, tarsus_frame* body, double* feet,
                         int32_t leg_count, tarsus_error* error) {
  const tarsus::Result<tarsus::Stance>& stance = robot->robot.stance();
  if (!c::check(stance, error) ||
      !c::check_count("leg_count", leg_count, stance->feet.size(), error))
    return false;
  *body = to_frame({.translation = {0, 0, stance->height}});
  for (const tarsus::Vec3d foot : stance->feet)
    feet = std::ranges::copy(std::array{foot.x, foot.y, foot.z + stance->height}, feet).out;
  return true;
}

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
  solver->goal.body = to_transform(*body);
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
  const tarsus::Transformd world_from_body = to_transform(*body);
  for (const tarsus::Transformd& body_from_link : solver->links)
    *links++ = to_frame(world_from_body * body_from_link);
  return true;
}

tarsus_walker* tarsus_walker_create(const tarsus_robot* robot, const tarsus_walker_options* options,
                                    tarsus_error* error) {
  const tarsus_walker_options given = options != nullptr ? *options : tarsus_walker_options{};
  tarsus::WalkerOptions chosen{.start_seated = given.start_seated};
  if (given.step_height != 0) chosen.step_height = given.step_height;
  if (given.ground != nullptr)
    chosen.ground = [given](double x, double y) { return given.ground(given.user, x, y); };
  auto walker = gait_named(*robot, given.gait).and_then([&](const tarsus::Gait& gait) {
    return tarsus::Walker::create(robot->robot, gait, chosen);
  });
  return c::check(walker, error) ? new tarsus_walker{*robot, std::move(*walker)} : nullptr;
}

void tarsus_walker_destroy(tarsus_walker* walker) { delete walker; }

const tarsus_walk_state* tarsus_walker_tick(tarsus_walker* walker,
                                            const tarsus_walk_command* command, double seconds) {
  const tarsus::WalkState& state = walker->walker.tick(
      {.forward = command->forward,
       .sideways = command->sideways,
       .turn = command->turn,
       .height = command->has_height ? std::optional(command->height) : std::nullopt,
       .roll = command->roll,
       .pitch = command->pitch,
       .sit = command->sit,
       .yaw = walker->yaw,
       .shift = walker->shift},
      std::exchange(walker->sensors, {}), seconds);
  for (std::size_t leg = 0; leg < state.feet.size(); ++leg)
    walker->planted[leg] = state.feet[leg].planted;
  for (std::size_t i = 0; i < 3 * state.feet.size(); ++i)
    walker->feet[i] = state.feet[i / 3].position[i % 3];
  walker->state = {
      .angles = state.angles.data(),
      .planted = walker->planted.data(),
      .body = to_frame(state.body),
      .margin = state.margin,
      .distance = state.distance,
      .speed_share = state.speed_share,
      .at_rest = state.at_rest,
      .seated = state.seated,
      .held_back = state.held_back,
      .slowest_joint = state.slowest_joint ? static_cast<std::int32_t>(*state.slowest_joint) : -1,
      .posture_share = state.posture_share,
      .feet = walker->feet.data(),
      .heading_known = state.heading_known};
  return &walker->state;
}

void tarsus_walker_sense(tarsus_walker* walker, const tarsus_walk_sensors* sensors) {
  walker->sensors = {};
  if (sensors->has_tilt) walker->sensors.tilt = {sensors->roll, sensors->pitch};
  if (sensors->contacts == nullptr) return;
  auto& contacts = walker->sensors.contacts.emplace();
  for (std::size_t leg = 0; leg < walker->robot.robot.legs().size(); ++leg)
    contacts[leg] = sensors->contacts[leg];
}

void tarsus_walker_offset_body(tarsus_walker* walker, double yaw, double forward, double sideways,
                               double up) {
  walker->yaw = yaw;
  walker->shift = {forward, sideways, up};
}

bool tarsus_walker_set_gait(tarsus_walker* walker, const char* gait, tarsus_error* error) {
  const auto chosen = gait_named(walker->robot, gait);
  return c::check(chosen, error) && c::check(walker->walker.set_gait(*chosen), error);
}
