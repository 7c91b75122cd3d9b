#include "servo/bench.hpp"
#include "tarsus/teleop/drive.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;
using enum ServoProtocol;

/// The hexapod on a wire that takes its time, told to walk for 20 s.
struct WatchedWalk {
  explicit WatchedWalk(const ServoController& controller)
      : bench(nominal_calibration(hexapod_robot(), controller)) {
    bench.hardware.port_baud = bench.hardware.device_baud = controller.baud;
    bench.hardware.echoes = bench.scale.bus;
  }

  /// `meddle` is called after each frame, with the time. Returns the error.
  std::string walk(const std::function<void(double)>& meddle) {
    ScriptedInput input(bench.clock, 20);
    input.at(0, "speed=25cm/s\n");
    const std::array gaits{*make_gait(hexapod_robot(), "tripod")};
    const DriveOptions options{.timeout = 100, .show = [&](const DriveStatus& status) {
                                 if (!bench.rig.alarmed()) last_well = bench.clock.now();
                                 seated = status.state.seated;
                                 meddle(bench.clock.now());
                               }};
    return error_of(drive(hexapod_robot(), gaits, bench.rig, input, bench.clock, options));
  }

  Bench bench;
  double last_well = 0;
  bool seated = false;
};

TEST(Watch, ASoundRobotWalksOnWithNoFrameLateOrInTheWayOfAReply) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro, kDynamixel, kLx16a, kFeetech}) {
    SCOPED_TRACE(name_of(protocol));
    WatchedWalk run(default_controller(protocol));
    Hardware& hardware = run.bench.hardware;
    // An adapter that holds bytes back, and loses a reply now and then.
    hardware.in_order = false;
    hardware.delay = [](int reply) { return reply > 200 && reply % 50 == 0 ? 1e9 : 0.016; };
    // The servos trail by four frames. For one frame in ten they also misread everything.
    std::size_t frame = 0;
    EXPECT_EQ(run.walk([&](double) {
      const bool glitch = ++frame % 10 == 0;
      for (auto& [id, servo] : hardware.servos) {
        const std::vector<Goal>& goals = hardware.goals[id];
        servo.jammed = true;
        servo.value = goals[goals.size() - std::min<std::size_t>(goals.size(), 4)].value;
        servo.celsius = glitch ? 150 : 50;
        servo.load = glitch ? 1 : 0.6;
      }
    }),
              "");
    EXPECT_GT(hardware.replies, run.bench.scale.bus ? 300 : 80);
    EXPECT_EQ(hardware.collisions, 0);
    EXPECT_EQ(run.bench.rig.counts().late_frames, 0U);
  }
}

TEST(Watch, AtARateThatLeavesNoRoomAFrameWaitsForTheReply) {
  ServoController controller = default_controller(kDynamixel);
  controller.rate = 47;
  WatchedWalk run(controller);
  EXPECT_THAT(
      run.walk([&](double time) { run.bench.hardware.servos[4].celsius = time > 10 ? 70 : 30; }),
      HasSubstr("too hot"));
  EXPECT_EQ(run.bench.hardware.collisions, 0);
}

TEST(Watch, OnAFaultTheRobotSitsDownAndTheServoIsNamed) {
  using Spoil = void (*)(Hardware&);
  const std::vector<std::pair<Spoil, std::string>> faults{
      {[](Hardware& h) { h.servos[4].celsius = 81; }, "is too hot"},
      {[](Hardware& h) { h.servos[4].volts = 4.1; }, "has too low a voltage"},
      {[](Hardware& h) { h.servos.erase(4); }, "has stopped answering"},
      {[](Hardware& h) {
         h.servos[4].jammed = true;
         h.servos[4].value = h.servos[4].highest / 10.0;
       },
       "is at"},
      {[](Hardware& h) { h.servos[4].load = 0.95; }, "is overloaded"},
      {[](Hardware& h) { h.servos[4].fault = 0x20; }, "reports"}};
  for (const ServoProtocol protocol : kBusServos) {
    // An LX-16A tells neither its load nor its faults.
    for (const auto& [spoil, words] : std::span(faults).first(protocol == kLx16a ? 4 : 6)) {
      SCOPED_TRACE(std::string(name_of(protocol)) + " " + words);
      WatchedWalk run(default_controller(protocol));
      const std::string message = run.walk([&, harm = spoil](double time) {
        if (time > 10) harm(run.bench.hardware);
      });
      EXPECT_THAT(message, HasSubstr("left_middle_beta: id 4 " + words));
      EXPECT_THAT(message, HasSubstr("The robot sat down"));
      EXPECT_TRUE(run.seated);
      EXPECT_THAT(run.last_well, testing::AllOf(testing::Gt(10), testing::Lt(12)));
    }
  }
}

TEST(Watch, ABoardThatFallsSilentGetsNoMoreFrames) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro}) {
    WatchedWalk run(default_controller(protocol));
    EXPECT_THAT(run.walk([&](double time) { run.bench.hardware.mute = time > 10; }),
                HasSubstr("the board has stopped answering"));
    EXPECT_LT(run.bench.clock.now(), 12);
    EXPECT_FALSE(run.bench.rig.send(hexapod_robot().rest_angles()));
  }
}

TEST(Watch, WhatFellSilentInTheLastFrameIsNotSaidToHold) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro, kDynamixel, kLx16a, kFeetech}) {
    Bench bench(plain_servos(protocol, {1, 2}));
    ASSERT_TRUE(bench.rig.ramp_to(std::array{0.1, 0.1}));
    EXPECT_EQ(error_of(bench.rig.confirm()), "");
    bench.hardware.mute = true;
    EXPECT_THAT(error_of(bench.rig.confirm()), HasSubstr("stopped answering"));
  }
}

}  // namespace
}  // namespace tarsus::test
