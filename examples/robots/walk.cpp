// A control loop: the preset hexapod walks up a ramp.

#include <cstdio>

#include "tarsus/legs/design.hpp"
#include "tarsus/legs/walker.hpp"

namespace {

int fail(const tarsus::Error& error) {
  std::puts(error.message().c_str());
  return 1;
}

}  // namespace

int main() {
  const auto robot = tarsus::build_robot(*tarsus::robot_preset("hexapod"));
  if (!robot) return fail(robot.error());
  const auto gait = tarsus::make_gait(*robot, "tripod");
  if (!gait) return fail(gait.error());
  const auto ramp = [](double x, double /*y*/) { return x / 10; };
  auto walker = tarsus::Walker::create(*robot, *gait, {.ground = ramp});
  if (!walker) return fail(walker.error());

  // On a robot, each tick's angles would go to the servos.
  for (int tick = 0; tick < 500; ++tick) walker->tick({.forward = 0.1}, 0.02);

  const tarsus::Vec3d body = walker->state().body.translation;
  std::printf("The body is %.2f m along and %.2f m up.\n", body.x, body.z);
}
