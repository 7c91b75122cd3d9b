#include "servo/protocols/pulse_board.hpp"

#include <utility>

namespace tarsus::detail {
namespace {

/// Half a second on a serial port: enough for a radio link.
constexpr int kBoardPatience = 5;
constexpr int kMostSilentRounds = 3;
constexpr int kMostRounds = 10;

}  // namespace

Result<std::optional<PulseBoard::Pulses>> PulseBoard::read_round() {
  Pulses pulses{};
  for (const Servo& servo : servos_) {
    put_query({servo.channel});
    const auto reply = wire().ask_number(facts_.reply_size, kNoAddress, kBoardPatience);
    if (!reply) return failure(reply.error());
    if (!*reply) return std::nullopt;
    pulses[servo.channel] = **reply * facts_.ticks_per_reply;
  }
  return pulses;
}

Result<void> PulseBoard::open() {
  if (!wire().can_read()) return {};
  std::optional<Pulses> before;
  int silent_rounds = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    if (auto greeted = before ? Result<void>{} : greet(kBoardPatience); !greeted) return greeted;
    const Result<std::optional<Pulses>> pulses = read_round();
    if (!pulses) return failure(pulses.error());
    if (!*pulses && ++silent_rounds == kMostSilentRounds) {
      return failure(ErrorCode::kBadInput,
                     std::string("the ") + facts_.name + " does not answer. " + facts_.advice);
    }
    if (std::exchange(before, *pulses) != *pulses || !before) continue;

    // However slow its replies are, one that is left over comes within the time allowed for one.
    const Result<bool> silent = wire().stays_silent(kBoardPatience);
    if (!silent) return failure(silent.error());
    pulses_ = *before;
    if (*silent) return {};
    before.reset();
  }
  return failure(ErrorCode::kBadInput,
                 std::string("the ") + facts_.name +
                     " gives other positions each time that it is asked. Check the baud rate, and "
                     "that no script or other program is moving its servos");
}

Result<ServoReading> PulseBoard::probe(int channel) {
  if (pulses_[channel] == 0) return ServoReading{};
  return ServoReading{{pulses_[channel]}};
}

// Twice the same, since noise at a wrong baud rate looks like a reply.
Result<bool> PulseBoard::answers(int channel) {
  if (const auto greeted = greet(1); !greeted) return failure(greeted.error());
  std::optional<int> before;
  int patience = 1;
  for (int attempt = 0; attempt < 4; ++attempt) {
    put_query({channel});
    const auto reply = wire().ask_number(facts_.reply_size, kNoAddress, patience);
    if (!reply) return failure(reply.error());
    if (*reply && *reply == before) return true;
    before = *reply;
    if (before) patience = kBoardPatience;
  }
  return false;
}

}  // namespace tarsus::detail
