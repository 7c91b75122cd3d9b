#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "pipeline/servo/servos.hpp"
#include "tarsus/servo/rig.hpp"

// Where `robot servo` and `robot drive` send their frames, and what both report.

namespace tarsus::cli {

struct OutletRequest {
  CalibrationSource calibration;
  std::optional<std::string> port;
  std::optional<std::string> output;
  bool uncalibrated = false;
  bool release = false;
};

void add_calibration_options(Command& command, CalibrationSource& source);
void add_outlet_options(Command& command, OutletRequest& request);

/// Fails unless there is a port or a file, and for a port unless the servos are measured.
[[nodiscard]] Result<OpenedCalibration> calibration_for(const Robot& robot,
                                                        const std::string& robot_name,
                                                        const OutletRequest& request);

class Outlet {
 public:
  /// `inputs` are the files that a dry run must not replace. The clock must outlive the result.
  [[nodiscard]] static Result<Outlet> open(const OutletRequest& request,
                                           const OpenedCalibration& opened, ServoClock& clock,
                                           std::vector<std::string> inputs);

  [[nodiscard]] ServoRig& rig() { return rig_; }

  /// Releases the servos if that was asked for and they `came_to_rest`, and saves a dry run.
  [[nodiscard]] Result<void> finish(bool came_to_rest);

  /// Prints `sentence` and what was sent; or JSON, with `members` among its own.
  void report(bool json, const std::string& sentence, const std::string& members) const;

 private:
  Outlet(OutletRequest request, std::unique_ptr<ServoBus> bus, ServoRig rig)
      : request_(std::move(request)), bus_(std::move(bus)), rig_(std::move(rig)) {}

  OutletRequest request_;
  std::unique_ptr<ServoBus> bus_;
  ServoRig rig_;
  const RecordingBus* recording_ = nullptr;
  std::vector<std::string> inputs_;
  std::size_t bytes_saved_ = 0;
  bool released_ = false;
};

}  // namespace tarsus::cli
