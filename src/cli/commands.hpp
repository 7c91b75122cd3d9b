#pragma once

#include "program.hpp"

// The commands that a product may list.

namespace tarsus {
struct PlayJob;
struct WalkJob;
}  // namespace tarsus

namespace tarsus::cli {

[[nodiscard]] Command inspect_command();
[[nodiscard]] Command compress_command();
[[nodiscard]] Command pose_command();
[[nodiscard]] Command convert_command();
[[nodiscard]] Command pack_command();
[[nodiscard]] Command build_command();
[[nodiscard]] Command retarget_command();
[[nodiscard]] Command bench_command();
[[nodiscard]] Command play_command();
[[nodiscard]] Command robot_command();
[[nodiscard]] Command learn_command();
[[nodiscard]] Command track_command();
[[nodiscard]] Command studio_command();

// Those under `robot`.
[[nodiscard]] Command ik_command();
[[nodiscard]] Command fk_command();
[[nodiscard]] Command calibrate_command();
[[nodiscard]] Command servo_command();
[[nodiscard]] Command drive_command();

// These serve a recipe too.
[[nodiscard]] Result<void> run_job(const PlayJob& job, const Console& console);
[[nodiscard]] Result<void> run_job(const WalkJob& job, const Console& console);

}  // namespace tarsus::cli
