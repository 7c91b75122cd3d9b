#include "cli/studio/desktop.hpp"

#include <array>

#ifdef _WIN32
#include <windows.h>
// After windows.h, which it needs.
#include <shellapi.h>
#else
#include <spawn.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
extern char** environ;
#endif

namespace tarsus::cli {

std::filesystem::path program_path() {
#if defined(_WIN32)
  std::array<wchar_t, 32768> path{};
  GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size()));
  return path.data();
#elif defined(__APPLE__)
  std::array<char, 4096> path{};
  auto size = static_cast<std::uint32_t>(path.size());
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::weakly_canonical(path.data());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

void open_in_browser(const std::string& url) {
#ifdef _WIN32
  ShellExecuteA(nullptr, "open", url.c_str(), nullptr, nullptr, SW_SHOWNORMAL);
#else
#ifdef __APPLE__
  std::string opener = "open";
#else
  std::string opener = "xdg-open";
#endif
  std::string address = url;
  std::array<char*, 3> arguments{opener.data(), address.data(), nullptr};
  pid_t child = 0;
  // The address has been printed, so a failure here loses nothing.
  posix_spawnp(&child, opener.c_str(), nullptr, nullptr, arguments.data(), environ);
#endif
}

}  // namespace tarsus::cli
