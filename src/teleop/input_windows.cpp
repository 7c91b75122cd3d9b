// Standard input on Windows, where a console, a pipe and a file are each asked in their own way.

#ifdef _WIN32

#include <algorithm>
#include <string>

#include "tarsus/teleop/input.hpp"

// Last, since their macros take common words.
#include <conio.h>
#include <windows.h>

namespace tarsus {
namespace {

/// The next key as a Unix terminal would send it. An arrow comes as a prefix and a scan code.
std::string next_key(bool echoes) {
  const int key = echoes ? _getche() : _getch();
  if (key != 0 && key != 0xE0) return {key == '\r' ? '\n' : static_cast<char>(key)};
  const std::size_t arrow = std::string_view("HPMK").find(static_cast<char>(_getch()));
  if (arrow == std::string_view::npos) return {};
  return {'\x1b', '[', static_cast<char>('A' + arrow)};
}

class ConsoleInput final : public ControlInput {
 public:
  explicit ConsoleInput(bool echoes) : echoes_(echoes) { drop_keys(); }
  ConsoleInput(const ConsoleInput&) = delete;
  ConsoleInput& operator=(const ConsoleInput&) = delete;
  ~ConsoleInput() override { drop_keys(); }

  std::optional<std::size_t> read(std::span<std::byte> bytes) override {
    while (_kbhit() != 0) typed_ += next_key(echoes_);
    const std::size_t count = typed_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
    typed_.erase(0, count);
    return count;
  }

 private:
  /// Keys that were meant for the shell do not reach the robot, nor the other way round.
  static void drop_keys() { FlushConsoleInputBuffer(GetStdHandle(STD_INPUT_HANDLE)); }

  bool echoes_;
  std::string typed_;
};

class RedirectedInput final : public ControlInput {
 public:
  std::optional<std::size_t> read(std::span<std::byte> bytes) override {
    const HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    auto wanted = static_cast<DWORD>(bytes.size());
    if (GetFileType(input) == FILE_TYPE_PIPE) {
      DWORD ready = 0;
      if (PeekNamedPipe(input, nullptr, 0, nullptr, &ready, nullptr) == 0) return std::nullopt;
      if (ready == 0) return 0;
      wanted = std::min(wanted, ready);
    }
    DWORD count = 0;
    if (ReadFile(input, bytes.data(), wanted, &count, nullptr) == 0 || count == 0)
      return std::nullopt;
    return count;
  }
};

}  // namespace

bool standard_input_is_terminal() noexcept {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

Result<std::unique_ptr<ControlInput>> open_standard_input(bool single_keys) {
  if (standard_input_is_terminal()) return std::make_unique<ConsoleInput>(!single_keys);
  return std::make_unique<RedirectedInput>();
}

}  // namespace tarsus

#endif
