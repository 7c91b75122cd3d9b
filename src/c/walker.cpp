#include "tarsus/legs/walker.hpp"

#include <array>
#include <utility>

#include "c/arguments.hpp"
#include "c/frames.hpp"
#include "c/handles.hpp"
#include "tarsus/legs/gait.hpp"

namespace c = tarsus::c;

struct tarsus_walker {
  tarsus_robot robot;
  tarsus::Walker walker;
  std::array<bool, tarsus::kMaxLegs> planted{};
  tarsus_walk_state state{};
};

namespace {

tarsus::Result<tarsus::Gait> gait_named(const tarsus_robot& robot, const char* name) {
  return choose_gait(robot.robot, robot.gaits, name != nullptr ? name : "");
}

}  // namespace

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
       .sit = command->sit},
      seconds);
  for (std::size_t leg = 0; leg < state.feet.size(); ++leg)
    walker->planted[leg] = state.feet[leg].planted;
  walker->state = {.angles = state.angles.data(),
                   .planted = walker->planted.data(),
                   .body = c::to_frame(state.body),
                   .margin = state.margin,
                   .distance = state.distance,
                   .speed_share = state.speed_share,
                   .at_rest = state.at_rest,
                   .seated = state.seated};
  return &walker->state;
}

bool tarsus_walker_set_gait(tarsus_walker* walker, const char* gait, tarsus_error* error) {
  const auto chosen = gait_named(walker->robot, gait);
  return c::check(chosen, error) && c::check(walker->walker.set_gait(*chosen), error);
}
