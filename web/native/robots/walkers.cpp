// The gait controller.

#include <cmath>
#include <utility>

#include "bridge.hpp"
#include "model.hpp"
#include "shown_pose.hpp"
#include "tarsus/config/walker.hpp"

namespace tarsus::web {

TARSUS_IMPORT(double, height_at, (double x, double y));

namespace {

struct ShownWalker {
  Robot robot;
  Walker walker;
  ShownPose shown{robot};
  FlatWalkState flat{walker.state()};
  WalkSensors sensors;

  void show() {
    const WalkState& state = walker.state();
    flat.refill(state);
    shown.place(robot, state.body, state.angles);
    for (std::size_t leg = 0; leg < state.feet.size(); ++leg) {
      if (state.feet[leg].planted) shown.put_down(robot, leg);
    }
    shown.finish();
  }
};

}  // namespace

TARSUS_EXPORT(Held<ShownWalker>*, walker_create,
              (const Held<RobotModel>* model, Sent<Gait>* gait, Sent<WalkerOptions>* options,
               bool has_ground)) {
  const Robot& robot = model->value.robot;
  const Result<Gait> chosen = receive(gait);
  Result<Walker> walker = receive(options).and_then([&](WalkerOptions given) {
    if (has_ground) given.ground = [](double x, double y) { return height_at(x, y); };
    return chosen.and_then([&](const Gait& first) { return Walker::create(robot, first, given); });
  });
  return hold(std::move(walker).map([&](Walker made) {
    ShownWalker shown{robot, std::move(made)};
    shown.show();
    return shown;
  }));
}

TARSUS_EXPORT(Reply<Live<ShownPose>>*, walker_pose, (Held<ShownWalker> * walker)) {
  return reply_live(walker->value.shown);
}

TARSUS_EXPORT(Reply<Live<FlatWalkState>>*, walker_state, (Held<ShownWalker> * walker)) {
  return reply_live(walker->value.flat);
}

TARSUS_EXPORT(bool, walker_is_static, (const Held<ShownWalker>* walker)) {
  return walker->value.walker.is_static();
}

TARSUS_EXPORT(bool, walker_gait, (Held<ShownWalker> * walker, Sent<Gait>* gait)) {
  ShownWalker& own = walker->value;
  return succeeded(receive(gait)
                       .and_then([&](const Gait& given) { return own.walker.set_gait(given); })
                       .map([&] { own.show(); }));
}

/// A height of NaN is the default. Gives the height that steps get, or 0 after a failure.
TARSUS_EXPORT(double, walker_step_height, (Held<ShownWalker> * walker, double height)) {
  const std::optional<double> wanted = std::isnan(height) ? std::nullopt : std::optional(height);
  const Result<double> taken = walker->value.walker.set_step_height(wanted);
  return succeeded(taken.map([](double /*height*/) {})) ? *taken : 0;
}

/// For the next tick alone.
TARSUS_EXPORT(void, walker_touch, (Held<ShownWalker> * walker, std::size_t leg, bool touches)) {
  auto& contacts = walker->value.sensors.contacts;
  (contacts ? *contacts : contacts.emplace())[leg % kMaxLegs] = touches;
}

/// A height of NaN is the stance's, and a sensed tilt of NaN is none.
TARSUS_EXPORT(void, walker_tick,
              (Held<ShownWalker> * walker, double seconds, double forward, double sideways,
               double turn, double height, double roll, double pitch, bool sit, double yaw,
               double ahead, double left, double up, double sensed_roll, double sensed_pitch)) {
  ShownWalker& own = walker->value;
  const std::optional<double> wanted = std::isnan(height) ? std::nullopt : std::optional(height);
  own.sensors.tilt = {sensed_roll, sensed_pitch};
  own.walker.tick({forward, sideways, turn, wanted, roll, pitch, sit, yaw, {ahead, left, up}},
                  std::exchange(own.sensors, {}), seconds);
  own.show();
}

}  // namespace tarsus::web
