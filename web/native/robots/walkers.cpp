// The gait controller.

#include <array>
#include <cmath>

#include "bridge.hpp"
#include "model.hpp"
#include "shown_pose.hpp"
#include "tarsus/legs/walker.hpp"

namespace tarsus::web {

TARSUS_IMPORT(height_at)(double x, double y)->double;

namespace {

struct ShownWalker {
  Walker walker;
  ShownPose shown;
  /// In the order of src/robots/walker.ts.
  std::array<double, 6> status{};

  void show() {
    const WalkState& state = walker.state();
    shown.place(state.body, state.angles);
    for (std::size_t leg = 0; leg < state.feet.size(); ++leg) {
      if (state.feet[leg].planted) shown.put_down(leg);
    }
    shown.finish();
    const auto flag = [](bool value) { return value ? 1.0 : 0.0; };
    status = {state.distance,      state.speed_share,  flag(state.held_back),
              flag(state.at_rest), flag(state.seated), flag(walker.is_static())};
  }
};

Gait read_gait() {
  Request request;
  Gait gait{.name = request.text(), .duty = request.number()};
  gait.phases.resize(request.count());
  for (double& phase : gait.phases) phase = request.number();
  return gait;
}

std::optional<double> unless_nan(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

}  // namespace

TARSUS_EXPORT(walker_create)(const Held<RobotModel>* model, bool has_ground, double step_height,
                             bool seated)
    ->Held<ShownWalker>* {
  const Robot& robot = model->value.robot;
  WalkerOptions options{.step_height = unless_nan(step_height), .start_seated = seated};
  if (has_ground) options.ground = [](double x, double y) { return height_at(x, y); };
  return hold(Walker::create(robot, read_gait(), options).map([&](Walker walker) {
    ShownWalker made{std::move(walker), ShownPose(robot)};
    made.show();
    return made;
  }));
}

TARSUS_EXPORT(walker_values)(const Held<ShownWalker>* walker)->const double* {
  return walker->value.shown.values();
}

TARSUS_EXPORT(walker_status)(const Held<ShownWalker>* walker)->const double* {
  return walker->value.status.data();
}

TARSUS_EXPORT(walker_gait)(Held<ShownWalker>* walker)->bool {
  const Result<void> set = walker->value.walker.set_gait(read_gait());
  set ? walker->value.show() : reply_with(set.error());
  return set.has_value();
}

TARSUS_EXPORT(walker_tick)(Held<ShownWalker>* walker, double seconds, double forward,
                           double sideways, double turn, double height, double roll, double pitch,
                           bool sit)
    ->void {
  walker->value.walker.tick({forward, sideways, turn, unless_nan(height), roll, pitch, sit},
                            seconds);
  walker->value.show();
}

}  // namespace tarsus::web
