#include "cli/commands.hpp"

namespace tarsus::cli {

void add_track_command(Command& /*program*/) {}

}  // namespace tarsus::cli
