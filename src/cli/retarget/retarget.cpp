#include "cli/commands.hpp"

namespace tarsus::cli {

void add_retarget_command(Command& /*program*/) {}

}  // namespace tarsus::cli
