#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "tarsus/core/result.hpp"

namespace tarsus {

/// Bytes from whoever is in control.
class ControlInput {
 public:
  virtual ~ControlInput() = default;
  /// Never waits. Returns how many bytes there were, or nothing once the input has ended or failed.
  [[nodiscard]] virtual std::optional<std::size_t> read(std::span<std::byte> bytes) = 0;
};

[[nodiscard]] bool standard_input_is_terminal() noexcept;

/// With `single_keys`, a terminal hands over each key at once and unseen, until this is destroyed.
/// Fails with kUnsupported on the web.
[[nodiscard]] Result<std::unique_ptr<ControlInput>> open_standard_input(bool single_keys);

/// What driving needs of a pad of any make. Buttons are named by where they lie on an Xbox pad.
struct GamepadState {
  enum Button : std::uint8_t { kA = 1, kB = 2, kY = 4, kLeftShoulder = 8, kUp = 16, kDown = 32 };

  /// 0 in the middle, and 32767 to the right or down.
  std::int16_t left_x = 0;
  std::int16_t left_y = 0;
  std::int16_t right_x = 0;
  /// Those that are held.
  std::uint16_t buttons = 0;

  friend bool operator==(GamepadState a, GamepadState b) = default;
};

/// Gives the bytes of a GamepadState at first and whenever it changes, and ends when the pad is
/// unplugged. The path is such as /dev/input/js0, or empty for the first pad. Fails with
/// kUnsupported outside Linux, without SDL2's shared library, and for a pad whose layout SDL does
/// not know.
[[nodiscard]] Result<std::unique_ptr<ControlInput>> open_gamepad(const std::string& path);

}  // namespace tarsus
