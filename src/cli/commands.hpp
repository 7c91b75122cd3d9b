#pragma once

#include "options.hpp"

// Each adds one command to the program.

namespace tarsus::cli {

void add_inspect_command(Command& program);
void add_compress_command(Command& program);
void add_pose_command(Command& program);
void add_convert_command(Command& program);
void add_retarget_command(Command& program);
void add_bench_command(Command& program);
void add_play_command(Command& program);
void add_robot_commands(Command& program);
void add_track_command(Command& program);
void add_studio_command(Command& program);

}  // namespace tarsus::cli
