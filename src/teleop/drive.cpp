#include "tarsus/teleop/drive.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "tarsus/legs/readings.hpp"
#include "teleop/pilot.hpp"

namespace tarsus {
namespace {

/// For the feet to land and the body to sink, however slow the servos.
constexpr double kLongestHalt = 60;
/// In one frame. A sender that floods must not hold up the servos.
constexpr int kMostReads = 16;

std::unique_ptr<detail::Pilot> pilot_for(Controls controls, const detail::PilotSetup& setup) {
  if (controls == Controls::kKeys) return detail::make_key_pilot(setup);
  if (controls == Controls::kGamepad) return detail::make_gamepad_pilot(setup);
  return detail::make_line_pilot(setup);
}

/// The standing orders, whose speeds lapse when input stops.
class Helm {
 public:
  Helm(std::unique_ptr<detail::Pilot> pilot, std::optional<double> timeout, ControlInput& input,
       ServoClock& clock)
      : pilot_(std::move(pilot)),
        timeout_(timeout.value_or(pilot_->usual_timeout())),
        input_(&input),
        clock_(&clock) {}

  void listen() {
    // Before reading, so that a late word does not revive speeds that it does not name.
    const WalkCommand& command = orders.command;
    const bool moving = command.forward != 0 || command.sideways != 0 || command.turn != 0;
    if (moving && clock_->now() - last_heard_ > timeout_) {
      orders.halt();
      timed_out = true;
      ++timeouts;
    }
    std::array<std::byte, 4096> bytes;
    for (int i = 0; i < kMostReads && !orders.quit; ++i) {
      const std::optional<std::size_t> count = input_->read(bytes);
      if (count == 0U) break;
      orders.quit = !count;
      take(std::span(bytes).first(count.value_or(0)));
    }
    const double now = clock_->now();
    readings.take(std::exchange(orders.sensors, {}), now - std::exchange(last_listened_, now));
    if (orders.quit) orders.halt();
  }

  [[nodiscard]] WalkCommand command() const {
    detail::DriveOrders safe = orders;
    if (readings.has_lost_one()) safe.halt();
    return safe.command;
  }

  void give_up(Error cause) {
    fault = std::move(cause);
    orders.quit = true;
    orders.halt();
  }

  /// To the one that is ordered, if that is not `current`.
  void change_gait(Walker& walker, std::span<const Gait> gaits, std::size_t& current) {
    if (orders.gait == current || orders.quit) return;
    const Result<void> changed = walker.set_gait(gaits[orders.gait]);
    if (changed) current = orders.gait;
    if (!changed) give_up(changed.error());
  }

  [[nodiscard]] bool is_armed() const { return pilot_->is_armed(); }

  detail::DriveOrders orders;
  HeldReadings readings;
  std::optional<Error> fault;
  bool timed_out = false;
  std::size_t timeouts = 0;

 private:
  void take(Bytes bytes) {
    for (const std::byte byte : bytes) {
      const Result<bool> heard = pilot_->take(std::to_integer<unsigned char>(byte), orders);
      if (!heard) {
        give_up(heard.error());
      } else if (*heard) {
        last_heard_ = clock_->now();
        timed_out = false;
      }
      if (orders.quit) return;
    }
  }

  std::unique_ptr<detail::Pilot> pilot_;
  double timeout_;
  ControlInput* input_;
  ServoClock* clock_;
  double last_heard_ = 0;
  double last_listened_ = 0;
};

Result<Walker> seated_walker(const Robot& robot, std::span<const Gait> gaits, const ServoRig& rig,
                             const DriveOptions& options) {
  if (gaits.empty()) return failure(ErrorCode::kInvalidArgument, "driving needs a gait");
  if (options.timeout && !(*options.timeout > 0 && std::isfinite(*options.timeout))) {
    return failure(ErrorCode::kInvalidArgument, "the timeout must be more than 0");
  }
  const Result<Robot> limited = limited_by(robot, rig.calibration());
  if (!limited) return failure(limited.error());
  WalkerOptions walker = options.walker;
  walker.start_seated = true;
  return Walker::create(*limited, gaits.front(), std::move(walker));
}

tl::unexpected<Error> cut_short(const Error& cause, bool sat_down) {
  return failure(cause.code(), cause.message() + (sat_down ? ". The robot sat down" : ""));
}

}  // namespace

Result<Driven> drive(const Robot& robot, std::span<const Gait> gaits, ServoRig& rig,
                     ControlInput& input, ServoClock& clock, const DriveOptions& options,
                     StopRequest stop) {
  if (!robot.stance()) return failure(robot.stance().error());
  Result<Walker> walker = seated_walker(robot, gaits, rig, options);
  if (!walker) return failure(walker.error());
  const detail::PilotSetup setup{&robot, gaits, options.speed, options.turn,
                                 robot.stance()->height};
  Helm helm(pilot_for(options.controls, setup), options.timeout, input, clock);

  // Listening from the start keeps old input from being taken for new.
  const auto stopped = [&] {
    helm.listen();
    return stop && stop();
  };
  const Result<bool> ramped =
      rig.ramp_to(walker->state().angles, [&] { return stopped() || helm.fault.has_value(); });
  if (!ramped) return failure(ramped.error());

  Driven driven;
  std::size_t gait = 0;
  for (double halting = 0; *ramped && !driven.finished && !stopped();) {
    detail::DriveOrders& orders = helm.orders;
    helm.change_gait(*walker, gaits, gait);
    if (orders.quit) {
      orders.command.sit = orders.command.sit || options.sit_at_end || walker->state().seated;
      halting += rig.period();
    }
    const WalkState& state = walker->tick(helm.command(), helm.readings.held(), rig.period());
    if (const auto sent = rig.send(state.angles); !sent) {
      if (!rig.alarmed()) return failure(sent.error());
      helm.give_up(sent.error());
      orders.command = {.sit = true};
    }
    const bool is_blinded = helm.readings.has_lost_one();
    if (options.show)
      options.show({orders.command, state, gaits[gait].name, helm.timed_out || is_blinded,
                    helm.is_armed(), is_blinded});
    driven.finished =
        orders.quit && state.at_rest && state.seated == orders.command.sit && rig.arrived();
    if (halting > kLongestHalt) break;
  }
  if (helm.fault) return cut_short(*helm.fault, rig.alarmed() && walker->state().seated);
  driven.distance = walker->state().distance;
  driven.timeouts = helm.timeouts;
  return driven;
}

}  // namespace tarsus
