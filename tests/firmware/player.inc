#include <cstring>

#include "Tarsus.h"
#include "board.h"

// Gives the robot the orders in the file "orders", and writes what came of each to "results". The
// bytes for the servos go to "wire", and messages to "messages". test_firmware.py has the layouts.

namespace {

using namespace tarsus::firmware;

/// Time passes only while it is waited for. It starts just before the count wraps round.
class MockPort : public Port {
 public:
  uint32_t microseconds() override { return now_; }
  void idle() override { now_ += 1000; }
  bool set_baud(uint32_t) override { return true; }

  bool write(int, const uint8_t* bytes, size_t count) override {
    board::write(file, bytes, count);
    // As an SSC-32U whose servos are off answers "QP".
    has_reply_ = !is_silent && std::memchr(bytes, 'Q', count) != nullptr;
    return !is_cut;
  }

  size_t read(int, uint8_t* bytes, size_t) override {
    if (!has_reply_) return 0;
    has_reply_ = false;
    bytes[0] = 0;
    return 1;
  }

  bool can_read() const override { return reads; }

  int file = 0;
  bool reads = false;
  bool is_silent = false;
  bool is_cut = false;

 private:
  uint32_t now_ = UINT32_MAX - 3000000;
  bool has_reply_ = false;
};

enum Kind : uint32_t { kBegin, kWalk, kPose, kGait, kSilence, kCut, kMessage, kRelease };

struct Order {
  Kind kind;
  uint32_t repeats;
  char name[32];
  uint32_t flag, has_tilt, has_contacts, contacts;
  float forward, sideways, turn, roll, pitch, yaw;
  Vector shift;
  float sensed_roll, sensed_pitch;
  Vector foot;
};

MockPort port;
Robot robot;

bool carry_out(const Order& order, int messages) {
  switch (order.kind) {
    case kBegin: {
      Settings settings;
      settings.uncalibrated = order.flag != 0;
      port.reads = order.has_contacts != 0;
      return robot.begin(port, settings);
    }
    case kWalk:
      return robot.tick(Command{order.forward, order.sideways, order.turn, order.roll, order.pitch,
                                order.yaw, order.shift, order.flag != 0},
                        Sensors{order.has_tilt != 0, order.sensed_roll, order.sensed_pitch,
                                order.has_contacts != 0, order.contacts});
    case kPose:
      return robot.tick(Pose{order.roll, order.pitch, order.yaw, order.shift, {order.foot}});
    case kGait:
      return robot.set_gait(order.name);
    case kSilence:
      return port.is_silent = true;
    case kCut:
      return port.is_cut = true;
    case kRelease:
      return robot.release();
    case kMessage:
      break;
  }
  const char* message = robot.message();
  board::write(messages, message, std::strlen(message));
  board::write(messages, "\n", 1);
  return true;
}

}  // namespace

int board::run() {
  const int orders = open("orders", false);
  const int results = open("results", true);
  const int messages = open("messages", true);
  port.file = open("wire", true);
  bool has_begun = false;
  for (Order order; read(orders, &order, sizeof order);) {
    const uint32_t calls = heap_calls();
    uint32_t most = 0;
    for (uint32_t i = 0; i < order.repeats; ++i) {
      const uint32_t start = instructions();
      const bool is_done = carry_out(order, messages);
      const uint32_t spent = instructions() - start;
      most = spent > most ? spent : most;
      if (order.kind == kBegin) has_begun = is_done;
    }
    const uint32_t joints = has_begun ? robot.joint_count() : 0;
    const uint32_t counts[] = {most, heap_calls() - calls, static_cast<uint32_t>(robot.fault()),
                               has_begun && robot.at_rest(), joints};
    write(results, counts, sizeof counts);
    const Odometry odometry = has_begun ? robot.odometry() : Odometry{};
    const float place[] = {odometry.x, odometry.y, odometry.heading, odometry.distance};
    write(results, place, sizeof place);
    for (uint32_t i = 0; i < joints; ++i) {
      const float angles[] = {robot.goal(i), robot.angle(i)};
      write(results, angles, sizeof angles);
    }
  }
  const uint32_t memory[] = {static_bytes(), heap_bytes(), stack_bytes()};
  write(open("memory", true), memory, sizeof memory);
  return 0;
}
