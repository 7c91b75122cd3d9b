#pragma once

#include <cstddef>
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

// These fail with kUnsupported on Windows and the web.

/// With `single_keys`, a terminal hands over each key at once and unseen, until this is destroyed.
[[nodiscard]] Result<std::unique_ptr<ControlInput>> open_standard_input(bool single_keys);
/// A joystick such as /dev/input/js0, or a pipe.
[[nodiscard]] Result<std::unique_ptr<ControlInput>> open_input_device(const std::string& path);

}  // namespace tarsus
