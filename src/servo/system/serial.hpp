#pragma once

#include <memory>
#include <string>

#include "tarsus/servo/bus.hpp"

// What the serial ports of all systems share.

namespace tarsus::detail {

/// Well over the 16 ms for which a USB adapter may hold bytes back.
constexpr int kAnswerMilliseconds = 100;
constexpr double kStallSeconds = 0.25;

[[nodiscard]] inline std::string refused_baud(int baud) {
  return "it cannot run at " + std::to_string(baud) + " baud; try 57600, 115200 or 1000000";
}

/// With eight bits, no parity, one stop bit and no flow control.
[[nodiscard]] Result<std::unique_ptr<ServoBus>> open_serial_port(const std::string& device,
                                                                 int baud);

}  // namespace tarsus::detail
