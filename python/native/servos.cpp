// A robot's servos on a port.

#include <memory>

#include "binding.hpp"
#include "tarsus/jobs/robot.hpp"
#include "tarsus/jobs/servos.hpp"
#include "tarsus/servo/rig.hpp"

namespace tarsus::python {
namespace {

class Servos {
 public:
  Servos(const OpenedRobot& opened, const std::string& robot_name, const std::string& port,
         const std::optional<std::string>& calibration, const std::optional<std::string>& protocol,
         bool uncalibrated)
      : robot_(opened.robot) {
    CalibrationSource source{.path = calibration};
    if (protocol) source.protocol = checked(parse_protocol(*protocol));
    const OpenedCalibration found = checked(open_calibration(robot_, robot_name, source, disk()));
    if (!uncalibrated) checked(require_measured(found));
    bus_ = checked(open_bus(port, found.calibration.controller));
    rig_ = std::make_unique<ServoRig>(checked(ServoRig::create(found.calibration, *bus_, clock_)));
  }

  [[nodiscard]] ServoRig& rig() const { return *rig_; }

  void ramp_to(const Doubles& angles) const {
    interruptibly(
        [&](StopRequest stop) { return rig_->ramp_to(items_of<const double>(angles), stop); });
  }

  void play(const Archive& archive, std::size_t clip, double tempo) const {
    const auto frames = checked(frames_of(robot_, archive, archive.clips()[clip]));
    interruptibly([&](StopRequest stop) { return play_frames(*rig_, frames, tempo, stop); });
  }

 private:
  /// Ctrl-C ends the move at its next frame, with the servos holding.
  template <class Move>
  static void interruptibly(Move move) {
    const auto is_interrupted = [] {
      const nb::gil_scoped_acquire held;
      return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
    };
    auto result = without_gil([&] { return move(is_interrupted); });
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    checked(std::move(result));
  }

  Robot robot_;
  SteadyClock clock_;
  std::unique_ptr<ServoBus> bus_;
  std::unique_ptr<ServoRig> rig_;
};

}  // namespace

void bind_servos(nb::module_& module) {
  using Text = const std::string&;
  using MaybeText = const std::optional<std::string>&;
  nb::class_<Servos>(module, "Servos")
      .def(nb::init<const OpenedRobot&, Text, Text, MaybeText, MaybeText, bool>())
      .def("period", [](const Servos& servos) { return servos.rig().period(); })
      .def("ramp_to", &Servos::ramp_to)
      .def("play", &Servos::play)
      .def(
          "send",
          [](const Servos& servos, const Doubles& angles) {
            checked(servos.rig().send(items_of<const double>(angles)));
          },
          WithoutGil())
      .def("release", [](const Servos& servos) { checked(servos.rig().release()); }, WithoutGil());
}

}  // namespace tarsus::python
