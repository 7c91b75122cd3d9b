#pragma once

#include <span>
#include <string>
#include <vector>

#include "tarsus/core/files.hpp"
#include "tarsus/legs/gait.hpp"
#include "tarsus/servo/calibration.hpp"

namespace tarsus {

struct FirmwareLibrary {
  /// Of the folder, and of the header that a sketch includes.
  std::string name;
  /// Those that the robot can walk in.
  std::vector<std::string> gaits;
  /// About what was kept from an earlier export, and no longer fits.
  std::vector<std::string> notes;
};

/// Writes a robot and its calibration, with the source of all that walks, poses and drives it, as a
/// folder that is a library for Arduino and PlatformIO. It begins in the first of `gaits`. The
/// folder must be new, empty or such a library; an example that is there already is kept.
[[nodiscard]] Result<FirmwareLibrary> export_firmware(const Robot& robot,
                                                      const Calibration& calibration,
                                                      std::span<const Gait> gaits,
                                                      const std::string& folder, Files& files);

}  // namespace tarsus
