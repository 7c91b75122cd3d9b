#pragma once

#include <cstdint>
#include <optional>

namespace tarsus::detail {

/// Makes keys of a terminal's bytes. Letters come in lower case, arrows as w, a, s and d, and Enter
/// as a line feed. Other escape sequences are dropped whole, lest their letters move a robot.
class KeyReader {
 public:
  [[nodiscard]] std::optional<char> take(unsigned char byte) noexcept {
    const State before = state_;
    state_ = State::kPlain;
    if (byte == kEscape) {
      state_ = State::kEscaped;
    } else if (before == State::kEscaped && (byte == '[' || byte == 'O')) {
      state_ = State::kSequence;
    } else if (before == State::kSequence) {
      if (byte >= 'A' && byte <= 'D') return "wsda"[byte - 'A'];
      if (byte < '@' || byte == '[') state_ = State::kSequence;
    } else if (byte == '\r') {
      state_ = State::kReturned;
      return '\n';
    } else if (byte != '\n' || before != State::kReturned) {
      return static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
    }
    return std::nullopt;
  }

  static constexpr char kEndOfFile = 0x04;

 private:
  enum class State : std::uint8_t { kPlain, kEscaped, kSequence, kReturned };
  static constexpr unsigned char kEscape = 0x1B;

  State state_ = State::kPlain;
};

}  // namespace tarsus::detail
