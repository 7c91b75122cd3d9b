#include "tarsus/legs/walker.hpp"

#include <array>
#include <utility>

#include "c/arguments.hpp"
#include "c/frames.hpp"
#include "c/handles.hpp"
#include "legs/walk/choose_gait.hpp"

namespace c = tarsus::c;

struct tarsus_walker {
  tarsus_robot robot;
  tarsus::Walker walker;
  std::array<bool, tarsus::kMaxLegs> planted{};
  tarsus_walk_state state{};
};

tarsus_walker* tarsus_walker_create(const tarsus_robot* robot, const char* gait,
                                    double (*ground)(void* user, double x, double y), void* user,
                                    tarsus_error* error) {
  tarsus::WalkerOptions options;
  if (ground != nullptr) options.ground = [=](double x, double y) { return ground(user, x, y); };
  auto walker = choose_gait(robot->robot, robot->gaits, gait != nullptr ? gait : "")
                    .and_then([&](const tarsus::Gait& chosen) {
                      return tarsus::Walker::create(robot->robot, chosen, options);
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
       .height = command->height == 0 ? std::nullopt : std::optional(command->height),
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
                   .at_rest = state.at_rest};
  return &walker->state;
}

bool tarsus_walker_set_gait(tarsus_walker* walker, const char* gait, tarsus_error* error) {
  const auto chosen = choose_gait(walker->robot.robot, walker->robot.gaits, gait);
  return c::check(chosen, error) && c::check(walker->walker.set_gait(*chosen), error);
}
