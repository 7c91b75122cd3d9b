#include <array>
#include <charconv>
#include <cmath>
#include <string_view>

#include "servo/protocols/pulse_board.hpp"

namespace tarsus::detail {
namespace {

class Ssc32 final : public PulseBoard {
 public:
  Ssc32(const Calibration& calibration, ServoBus& bus)
      : PulseBoard(calibration, bus,
                   {.name = "SSC-32U",
                    .reply_size = 1,
                    .ticks_per_reply = 10,
                    .advice = "Check the port, the board's power and its TX wire"}) {}

  // Without a time: the board cannot time a move from a pulse that it is not yet sending.
  Result<void> switch_on(ServoTarget target) override {
    put_target(target);
    return end_command();
  }

  Result<void> put_move(std::span<const ServoTarget> targets, double seconds) override {
    for (const ServoTarget target : targets) put_target(target);
    put_field("T", static_cast<int>(std::lround(seconds * 1000)));
    wire().put({'\r'});
    return {};
  }

  Result<void> switch_off(std::span<const ServoTarget> targets) override {
    for (const ServoTarget target : targets) put_target({target.channel, 0});
    return end_command();
  }

 private:
  void put_query(HealthQuery query) override {
    put_field("QP", query.channel);
    wire().put({'\r'});
  }

  void put_field(std::string_view letters, int number) {
    std::array<char, 12> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    for (const char letter : letters) wire().put({letter});
    for (const char digit : std::string_view(digits.data(), end)) wire().put({digit});
  }

  void put_target(ServoTarget target) {
    put_field("#", target.channel);
    put_field("P", target.tick);
  }

  Result<void> end_command() {
    wire().put({'\r'});
    return wire().send();
  }
};

}  // namespace

std::unique_ptr<ServoDriver> make_ssc32(const Calibration& calibration, ServoBus& bus,
                                        ServoClock&) {
  return std::make_unique<Ssc32>(calibration, bus);
}

}  // namespace tarsus::detail
