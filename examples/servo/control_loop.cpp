// A control loop of your own: the preset hexapod walks for five seconds, as a dry run.

#include <cstdio>

#include "tarsus/legs/design.hpp"
#include "tarsus/servo/rig.hpp"

namespace {

int fail(const tarsus::Error& error) {
  std::puts(error.message().c_str());
  return 1;
}

}  // namespace

int main() {
  const auto robot = tarsus::build_robot(*tarsus::robot_preset("hexapod"));
  if (!robot) return fail(robot.error());
  auto walker = tarsus::Walker::create(*robot, *tarsus::make_gait(*robot, "tripod"));
  if (!walker) return fail(walker.error());

  // On a robot: read_calibration, SteadyClock and open_bus.
  const tarsus::Calibration calibration = tarsus::nominal_calibration(
      *robot, tarsus::default_controller(tarsus::ServoProtocol::kLx16a));
  tarsus::SimulatedClock clock;
  tarsus::RecordingBus bus(clock);

  auto rig = tarsus::ServoRig::create(calibration, bus, clock);
  if (!rig) return fail(rig.error());
  if (const auto ready = rig->ramp_to(walker->state().angles); !ready) return fail(ready.error());

  const double start = clock.now();
  for (int frame = 0; frame < 250; ++frame) {
    const tarsus::WalkState& state = walker->tick({.forward = 0.1}, rig->period());
    if (const auto sent = rig->send(state.angles); !sent) return fail(sent.error());
  }
  std::printf("250 frames took %.2f s.\n", clock.now() - start);
}
