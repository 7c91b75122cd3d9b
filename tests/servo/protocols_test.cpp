#include "servo/bench.hpp"
#include "servo/devices.hpp"

namespace tarsus::test {
namespace {

using testing::HasSubstr;
using enum ServoProtocol;

/// What a driver writes for one move.
Packet bytes_of_move(const Calibration& calibration,
                     const std::vector<detail::ServoTarget>& targets, double seconds) {
  SimulatedClock clock;
  RecordingBus bus(clock);
  const auto driver = detail::make_driver(calibration, bus, clock);
  EXPECT_TRUE(driver->move(targets, seconds));
  Packet packet;
  for (const std::byte byte : bus.bytes()) packet.push_back(std::to_integer<int>(byte));
  return packet;
}

TEST(MakersExample, Ssc32GroupMove) {
  EXPECT_EQ(bytes_of_move(plain_servos(kSsc32, {5, 10}), {{5, 1600}, {10, 750}}, 2.5),
            from_hex("23 35 50 31 36 30 30 23 31 30 50 37 35 30 54 32 35 30 30 0D"));
}

TEST(MakersExample, MaestroSetsSeveralTargetsButTheMicroOneAtATime) {
  EXPECT_EQ(bytes_of_move(plain_servos(kMaestro, {3, 4, 11}), {{3, 0}, {4, 6000}}, 0),
            from_hex("9F 02 03 00 00 70 2E"));
  EXPECT_EQ(bytes_of_move(plain_servos(kMaestro, {2, 3}), {{2, 6000}, {3, 0}}, 0),
            from_hex("84 02 70 2E 84 03 00 00"));
}

TEST(MakersExample, DynamixelSyncWritePlainAndStuffed) {
  const Calibration servos = plain_servos(kDynamixel, {1, 2});
  EXPECT_EQ(bytes_of_move(servos, {{1, 150}, {2, 170}}, 0),
            from_hex("FF FF FD 00 FE 11 00 83 74 00 04 00 01 96 00 00 00 02 AA 00 00 00 82 87"));
  EXPECT_EQ(bytes_of_move(servos, {{1, -131073}}, 0),
            from_hex("FF FF FD 00 FE 0D 00 83 74 00 04 00 01 FF FF FD FD FF 60 84"));
}

TEST(MakersExample, DynamixelReadsThePresentPosition) {
  Bench bench(plain_servos(kDynamixel, {1}));
  ASSERT_TRUE(bench.rig.start());
  EXPECT_TRUE(bench.hardware.got("FF FF FD 00 01 07 00 02 84 00 04 00 1D 15"));
}

TEST(MakersExample, Lx16aPreloadsAndThenStarts) {
  EXPECT_EQ(bytes_of_move(plain_servos(kLx16a, {1}), {{1, 500}}, 1),
            from_hex("55 55 01 07 07 F4 01 E8 03 10 55 55 FE 03 0B F3"));
}

// The SDK's SyncWritePosEx(1, 2048, 60, 0) and (2, 1024, 60, 0).
TEST(MakersExample, FeetechSyncWrite) {
  Calibration calibration = plain_servos(kFeetech, {1, 2});
  for (Servo& servo : calibration.servos) servo.max_speed = 60 * 2 * kPi / 4096;
  EXPECT_EQ(bytes_of_move(calibration, {{1, 2048}, {2, 1024}}, 0),
            from_hex("FF FF FE 14 83 29 07 01 00 00 08 00 00 3C 00 02 00 00 04 00 00 3C 00 B3"));
}

TEST(MakersExample, Pca9685At50Hertz) {
  Bench bench(plain_servos(kPca9685, {0}));
  ASSERT_TRUE(bench.rig.start());
  EXPECT_TRUE(bench.hardware.got("FE 79"));
  EXPECT_TRUE(bench.hardware.got("06 00 00 33 01"));
}

TEST(Protocols, EachServoGetsItsOwnAngleAndIsReleased) {
  for (const ServoProtocol protocol : kProtocols) {
    SCOPED_TRACE(name_of(protocol));
    const std::vector channels{17, 2, 15, 16, 3};
    const std::vector angles{0.5, -0.4, 0.3, -0.2, 0.1};
    Bench bench(plain_servos(protocol, {17, 2, 15, 16, 3}));
    ASSERT_EQ(error_of(bench.rig.ramp_to(angles)), "");
    for (std::size_t i = 0; i < channels.size(); ++i) {
      const StandInServo& servo = bench.hardware.servos[channels[i]];
      EXPECT_NEAR(bench.degrees(servo.value), angles[i] / kDegree, 0.22);
      EXPECT_EQ(servo.torque, bench.scale.bus);
    }
    ASSERT_TRUE(bench.rig.release());
    for (const auto& [channel, servo] : bench.hardware.servos) {
      EXPECT_TRUE(bench.scale.bus ? !servo.torque : servo.value == 0) << channel;
    }
  }
}

TEST(Protocols, FortyFeetechServosTakeSeveralPackets) {
  Calibration calibration = plain_servos(kFeetech, {0});
  calibration.servos.resize(40, calibration.servos.front());
  for (int id = 0; id < 40; ++id) calibration.servos[id].channel = id;
  Bench bench(calibration);
  ASSERT_TRUE(bench.rig.ramp_to(std::vector(40, 22.5 * kDegree)));
  for (int id = 0; id < 40; ++id) EXPECT_EQ(bench.hardware.servos[id].value, 2048 + 256);
}

TEST(Protocols, APca9685WithAFastClockStillGivesTheRightPulse) {
  Calibration calibration = plain_servos(kPca9685, {0, 16});
  calibration.controller.boards[1].clock = 26.7e6;
  Bench bench(calibration);
  bench.hardware.boards.at(0x41).clock = 26.7e6;
  ASSERT_TRUE(bench.rig.ramp_to(std::vector(2, 36 * kDegree)));
  EXPECT_NEAR(bench.hardware.servos[0].value, 1900, 2.5);
  EXPECT_NEAR(bench.hardware.servos[16].value, 1900, 2.5);
}

TEST(Protocols, ASecondRunTakesOverWhereTheFirstLeftOff) {
  for (const ServoProtocol protocol : kProtocols) {
    SCOPED_TRACE(name_of(protocol));
    Bench bench(plain_servos(protocol, {1, 17}));
    ASSERT_TRUE(bench.rig.ramp_to(std::vector{0.5, -0.5}));
    bench.hardware.writes.clear();
    auto second = ServoRig::create(bench.rig.calibration(), bench.hardware, bench.clock);
    ASSERT_TRUE(second->start());
    // An SSC-32U tells its pulses to 10 microseconds.
    EXPECT_THAT(second->angles()[0], testing::DoubleNear(0.5, 0.9 * kDegree));
    EXPECT_THAT(second->angles()[1], testing::DoubleNear(-0.5, 0.9 * kDegree));
    EXPECT_FALSE(bench.hardware.got("00 10")) << "a PCA9685 was put to sleep";
  }
}

TEST(BusServos, AreFoundThroughEchoAndNoise) {
  for (const ServoProtocol protocol : kBusServos) {
    Bench bench(plain_servos(protocol, {1}));
    bench.hardware.echoes = true;
    bench.hardware.noise = {0x00, 0xFF, 0x55, 0xFF};
    bench.hardware.servos[1].value += 100;
    ASSERT_EQ(error_of(bench.rig.start()), "");
    EXPECT_EQ(bench.hardware.goals[1].front().value, bench.scale.middle + 100);
  }
}

TEST(BusServos, ADynamixelThatWasTurnedRoundByHandIsHeldWhereItIs) {
  Bench bench(plain_servos(kDynamixel, {1}));
  bench.hardware.servos[1].value = 2000 - 4096;
  ASSERT_TRUE(bench.rig.start());
  EXPECT_EQ(bench.hardware.goals[1].front().value, 2000);
}

TEST(BusServos, NoneMovesIfOneIsUnfit) {
  for (const ServoProtocol protocol : kBusServos) {
    const auto refusal = [&](void (*spoil)(Hardware&)) {
      Bench bench(plain_servos(protocol, {1, 2}));
      bench.hardware.echoes = true;
      spoil(bench.hardware);
      const std::string message = error_of(bench.rig.start());
      EXPECT_TRUE(bench.hardware.goals.empty());
      EXPECT_FALSE(bench.hardware.servos[1].torque);
      return message;
    };
    EXPECT_THAT(refusal([](Hardware& h) { h.servos.erase(2); }),
                HasSubstr("joint2: id 2 does not answer"));
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].wheel_mode = true; }), HasSubstr("mode"));
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].value = 10; }),
                HasSubstr("outside its limits"));
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].highest = 600; }), HasSubstr("0 to 600"));
    if (protocol == kLx16a) continue;
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].fault = 0xA0; }), HasSubstr("overload"));
  }
}

TEST(HobbyServos, ThatCannotTellAreSwitchedOnOneByOneWhereTheyPark) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro, kPca9685}) {
    Calibration calibration = plain_servos(protocol, {0, 1});
    calibration.servos[1].park = 18 * kDegree;
    Bench bench(calibration);
    bench.hardware.mute = true;
    ASSERT_TRUE(bench.rig.start());
    const Goal first = bench.hardware.goals[0].at(0);
    const Goal second = bench.hardware.goals[1].at(0);
    EXPECT_NEAR(second.value, 1700, 2.5);
    EXPECT_GE(second.time - first.time, 0.039);
  }
}

}  // namespace
}  // namespace tarsus::test
