#pragma once

#include <string>

#include "tarsus/core/files.hpp"
#include "tarsus/play/script.hpp"

// The file in which `play` leaves a run: a word for its version, the script's progress, and the
// character's saved state.

namespace tarsus::detail {

[[nodiscard]] Result<void> restore_run(const Files& files, const std::string& path,
                                       Character& character, ScriptProgress& progress);

/// Refuses to replace a file that is not a saved run.
[[nodiscard]] Result<void> save_run(Files& files, const std::string& path,
                                    const Character& character, const ScriptProgress& progress);

}  // namespace tarsus::detail
