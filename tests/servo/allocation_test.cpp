#include "golden/allocations.hpp"
#include "servo/bench.hpp"

namespace tarsus::test {
namespace {

/// Leaves what the stand-in allocates out of the count.
class UncountedBus final : public ServoBus {
 public:
  explicit UncountedBus(ServoBus& inner) : inner_(&inner) {}

  Result<void> write(int address, Bytes bytes) override {
    const std::size_t before = allocations;
    Result<void> written = inner_->write(address, bytes);
    allocations = before;
    return written;
  }
  Result<std::size_t> read(int address, std::span<std::byte> bytes) override {
    return inner_->read(address, bytes);
  }
  Result<std::size_t> read_arrived(std::span<std::byte> bytes) override {
    return inner_->read_arrived(bytes);
  }

 private:
  ServoBus* inner_;
};

TEST(Rig, SendsWatchesAndChecksForCollisionWithoutAllocating) {
  const Robot& robot = hexapod_robot();
  for (const ServoProtocol protocol : kProtocols) {
    SCOPED_TRACE(name_of(protocol));
    Bench bench(nominal_calibration(robot, default_controller(protocol)));
    UncountedBus bus(bench.hardware);
    ServoRig rig = *ServoRig::create(bench.rig.calibration(), bus, bench.clock);
    Walker walker = *Walker::create(robot, *make_gait(robot, "tripod"));
    ASSERT_TRUE(rig.ramp_to(walker.state().angles));

    const int replies = bench.hardware.replies;
    const std::size_t before = allocations;
    int sent = 0;
    for (int frame = 0; frame < 200; ++frame) {
      sent += int{rig.send(walker.tick({.forward = 0.1}, rig.period()).angles).has_value()};
    }
    EXPECT_EQ(allocations - before, 0U);
    EXPECT_GT(before, 0U);
    EXPECT_EQ(sent, 200);
    EXPECT_EQ(bench.hardware.replies > replies, protocol != ServoProtocol::kPca9685);
  }
}

}  // namespace
}  // namespace tarsus::test
