#include "tarsus/config/robot.hpp"

#include <algorithm>
#include <array>

#include "c/arguments.hpp"
#include "c/frames.hpp"
#include "c/handles.hpp"

namespace c = tarsus::c;

namespace {

tarsus_robot* hold_robot(const tarsus::RobotConfig& config, tarsus_error* error) {
  const tarsus::Result<tarsus::Robot> robot = build_robot(config.design);
  return c::check(robot, error) ? new tarsus_robot{*robot, config.gaits} : nullptr;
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
  *body = c::to_frame({.translation = {0, 0, stance->height}});
  for (const tarsus::Vec3d foot : stance->feet)
    feet = std::ranges::copy(std::array{foot.x, foot.y, foot.z + stance->height}, feet).out;
  return true;
}
