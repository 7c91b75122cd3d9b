#include "cli/commands.hpp"

namespace tarsus::cli {

void add_studio_command(Command& /*program*/) {}

}  // namespace tarsus::cli
