#include "cli/commands.hpp"

namespace tarsus::cli {

void add_convert_command(Command& /*program*/) {}

}  // namespace tarsus::cli
