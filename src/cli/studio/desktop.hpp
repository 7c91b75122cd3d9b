#pragma once

#include <filesystem>
#include <string>

// The system calls of `tarsus studio`.

namespace tarsus::cli {

/// The running program's own file.
[[nodiscard]] std::filesystem::path program_path();

/// Asks the desktop, if there is one, to show the page. Does not wait.
void open_in_browser(const std::string& url);

}  // namespace tarsus::cli
