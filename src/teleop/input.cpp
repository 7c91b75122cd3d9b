#include "tarsus/teleop/input.hpp"

#if (defined(__unix__) || defined(__APPLE__)) && !defined(__wasm__)

#include <sys/select.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>

namespace tarsus {
namespace {

// Asks first, since making standard input non-blocking would change it for the shell too. On macOS,
// poll does not support devices.
std::optional<std::size_t> read_if_ready(int descriptor, std::span<std::byte> bytes) {
  fd_set watched{};
  FD_SET(descriptor, &watched);
  timeval at_once{};
  const int ready = select(descriptor + 1, &watched, nullptr, nullptr, &at_once);
  if (ready == 0 || (ready < 0 && errno != EBADF)) return 0;
  const ssize_t count = read(descriptor, bytes.data(), bytes.size());
  if (count > 0) return static_cast<std::size_t>(count);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return std::nullopt;
}

class StandardInput final : public ControlInput {
 public:
  explicit StandardInput(bool single_keys) {
    termios settings{};
    if (!single_keys || tcgetattr(STDIN_FILENO, &settings) != 0) return;
    original_ = settings;
    // Ctrl-C still signals. Ctrl-S would block the display, and the robot with it.
    settings.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    settings.c_iflag &= ~static_cast<tcflag_t>(IXON);
    settings.c_cc[VMIN] = 1;
    settings.c_cc[VTIME] = 0;
    set(settings);
  }
  StandardInput(const StandardInput&) = delete;
  StandardInput& operator=(const StandardInput&) = delete;
  ~StandardInput() override {
    if (original_) set(*original_);
  }

  std::optional<std::size_t> read(std::span<std::byte> bytes) override {
    return read_if_ready(STDIN_FILENO, bytes);
  }

 private:
  /// Keys that were meant for the shell do not reach the robot, nor the other way round.
  static void set(const termios& settings) {
    tcflush(STDIN_FILENO, TCIFLUSH);
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
  }

  std::optional<termios> original_;
};

}  // namespace

bool standard_input_is_terminal() noexcept { return isatty(STDIN_FILENO) != 0; }

Result<std::unique_ptr<ControlInput>> open_standard_input(bool single_keys) {
  return std::make_unique<StandardInput>(single_keys);
}

}  // namespace tarsus

#elif !defined(_WIN32)

namespace tarsus {

bool standard_input_is_terminal() noexcept { return false; }

Result<std::unique_ptr<ControlInput>> open_standard_input(bool /*single_keys*/) {
  return failure(ErrorCode::kUnsupported, "this system has no live input");
}

}  // namespace tarsus

#endif
