// A small computer's program: the robot commands, and no format of scenes.

#include "commands.hpp"

int main(int argc, char** argv) {
  using namespace tarsus::cli;
  const Command robot = robot_command();
  const Command program{.name = "tarsus",
                        .help = "Tarsus poses, walks and drives robots with legs.",
                        .examples = robot.examples,
                        .commands = {robot}};
  return run_program(program, {&tarsus::disk()}, argc, argv);
}
