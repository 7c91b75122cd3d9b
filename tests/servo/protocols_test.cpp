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

// The manual's read of the present position checks the stand-in, which checks every other read.
TEST(MakersExample, DynamixelReadsThePresentPosition) {
  Bench bench(plain_servos(kDynamixel, {1}));
  bench.hardware.servos[1].value = 166;
  std::vector<std::byte> bytes;
  for (const int byte : from_hex("FF FF FD 00 01 07 00 02 84 00 04 00 1D 15")) {
    bytes.push_back(static_cast<std::byte>(byte));
  }
  ASSERT_TRUE(bench.hardware.write(0, bytes));
  Packet reply;
  for (std::byte byte{}; bench.hardware.read(0, {&byte, 1}) == 1U;) {
    reply.push_back(std::to_integer<int>(byte));
  }
  EXPECT_EQ(reply, from_hex("FF FF FD 00 01 08 00 55 00 A6 00 00 00 8C C0"));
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
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].celsius = 90; }), HasSubstr("is 90 C"));
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].volts = 3.5; }),
                HasSubstr("low a voltage: 3.5 V"));
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].volts = 16; }),
                HasSubstr("high a voltage: 16 V"));
    if (protocol == kLx16a) continue;
    EXPECT_THAT(refusal([](Hardware& h) { h.servos[2].fault = 0x20; }), HasSubstr("overload"));
  }
}

TEST(BusServos, ADynamixelIsFreedOfTheWatchdogAndTheProfileThatAnotherProgramLeft) {
  for (const int watchdog : {0xFF, 5}) {
    Bench bench(plain_servos(kDynamixel, {1}));
    StandInServo& servo = bench.hardware.servos[1];
    servo.table[98] = watchdog;
    servo.table[108] = 10;
    servo.table[113] = 1;
    ASSERT_EQ(error_of(bench.rig.ramp_to(std::array{22.5 * kDegree})), "");
    EXPECT_EQ(servo.value, 2048 + 256);
    EXPECT_EQ(servo.table[98] + servo.table[108] + servo.table[113], 0);
  }
}

TEST(BusServos, AFeetechsAccelerationCapIsLiftedUntilItIsSwitchedOffOrElseItIsRefused) {
  Bench bench(plain_servos(kFeetech, {1, 2}));
  bench.hardware.servos[1].table[55] = 0;
  bench.hardware.servos[2].table[85] = 0;
  ASSERT_EQ(error_of(bench.rig.start()), "");
  EXPECT_EQ(bench.hardware.servos[1].table[85], 254);
  EXPECT_EQ(bench.hardware.servos[1].stored_cap, 50);
  EXPECT_EQ(bench.hardware.servos[2].table[85], 0);

  Bench stubborn(plain_servos(kFeetech, {1}));
  stubborn.hardware.servos[1].fixed_cap = true;
  EXPECT_THAT(error_of(stubborn.rig.start()), HasSubstr("register 85"));
  EXPECT_FALSE(stubborn.hardware.servos[1].torque);
}

TEST(BusServos, OnlyFeetechsOfTheStsAndSmsSeriesAreMoved) {
  // An STS3250, an SM8512BL, an SCS0009 and one of the HLS series.
  for (const auto& [series, model, fits] :
       {std::tuple{9, 11, true}, {8, 44, true}, {5, 4, false}, {10, 1, false}}) {
    Bench bench(plain_servos(kFeetech, {1}));
    bench.hardware.servos[1].table[3] = series;
    bench.hardware.servos[1].table[4] = model;
    const std::string message = error_of(bench.rig.start());
    EXPECT_EQ(message.find("model number") == std::string::npos, fits) << message;
    EXPECT_EQ(bench.hardware.goals.empty(), !fits);
  }
}

TEST(Protocols, ASilentBoardIsRefusedAndIsSentNoPulse) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro}) {
    Bench bench(plain_servos(protocol, {0, 1}));
    bench.hardware.mute = true;
    EXPECT_THAT(error_of(bench.rig.start()), HasSubstr("does not answer"));
    EXPECT_TRUE(bench.hardware.goals.empty());
    EXPECT_LT(bench.clock.now(), 6);
  }
}

TEST(Protocols, ADeviceAtAnotherOfItsMakersRatesIsFoundAndNamed) {
  for (const auto& [protocol, baud] : {std::pair{kSsc32, 9600},
                                       {kSsc32, 38'400},
                                       {kMaestro, 9600},
                                       {kDynamixel, 4'500'000},
                                       {kFeetech, 128'000}}) {
    Bench bench(plain_servos(protocol, {1, 2}));
    const int expected = bench.hardware.port_baud = bench.rig.calibration().controller.baud;
    bench.hardware.device_baud = baud;
    EXPECT_THAT(error_of(bench.rig.start()),
                HasSubstr("answers at " + std::to_string(baud) + " baud"));
    EXPECT_TRUE(bench.hardware.goals.empty());
    EXPECT_EQ(bench.hardware.port_baud, expected);
  }
}

TEST(Protocols, NoLateOrLostReplyMovesAServoThatIsHolding) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro, kDynamixel, kLx16a, kFeetech}) {
    for (int trial = 0; trial < 2 * 14 * 20; ++trial) {
      const int late = trial / 2 % 14;
      const int step = trial / 28;
      const double seconds = step == 0 ? 1e9 : 0.075 * step;
      SCOPED_TRACE(testing::Message()
                   << name_of(protocol) << ": reply " << late << ", " << seconds << " s");
      Bench bench(plain_servos(protocol, {1, 2, 3}));
      bench.hardware.in_order = trial % 2 == 0 && step != 0;
      // Each takes a while, so that the late one comes amid the others.
      bench.hardware.delay = [&](int reply) { return reply == late ? seconds : 0.013; };
      const std::array offsets{-150, 0, 160};
      for (int i = 0; i < 3; ++i)
        bench.hardware.servos[i + 1].value = bench.scale.middle + offsets[i];
      const Result<bool> started = bench.rig.start();
      ASSERT_TRUE(started || (bench.hardware.in_order && seconds > 0.25)) << error_of(started);
      for (int i = 0; i < 3; ++i) {
        ASSERT_EQ(bench.hardware.servos[i + 1].value, bench.scale.middle + offsets[i]);
      }
    }
  }
}

TEST(Protocols, ABoardBehindASlowRadioIsWaitedFor) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro}) {
    Bench bench(plain_servos(protocol, {1, 2}));
    bench.hardware.delay = [](int) { return 0.3; };
    bench.hardware.servos[1].value = 1200;
    bench.hardware.servos[2].value = 1800;
    ASSERT_EQ(error_of(bench.rig.ramp_to(std::array{0.6, -0.6})), "");
    EXPECT_EQ(bench.hardware.goals[1].front().value, 1200);
    EXPECT_EQ(bench.hardware.goals[2].front().value, 1800);
    EXPECT_EQ(error_of(bench.rig.confirm()), "");
  }
}

TEST(HobbyServos, ThatCannotTellAreSwitchedOnOneByOneWhereTheyPark) {
  for (const ServoProtocol protocol : {kSsc32, kMaestro, kPca9685}) {
    Calibration calibration = plain_servos(protocol, {0, 1});
    calibration.servos[1].park = 18 * kDegree;
    Bench bench(calibration);
    ASSERT_TRUE(bench.rig.start());
    const Goal first = bench.hardware.goals[0].at(0);
    const Goal second = bench.hardware.goals[1].at(0);
    EXPECT_NEAR(second.value, 1700, 2.5);
    EXPECT_GE(second.time - first.time, 0.039);
  }
}

}  // namespace
}  // namespace tarsus::test
