// Expands a xacro file with the user's own xacro program.

#ifdef _WIN32
#include <process.h>
#else
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#endif

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <span>
#include <string_view>
#include <system_error>

#include "tarsus/core/file.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/urdf.hpp"

#ifndef _WIN32
extern "C" char** environ;  // NOLINT(readability-redundant-declaration): not every unistd.h has it.
#endif

namespace tarsus {
namespace {

// xacro asks ROS for the folder that $(find NAME) means. Without ROS, or for a package that is not
// installed, this answers in its place with a folder of that name above the file or beside one.
constexpr std::string_view kPackageFinder = R"(import os
from pathlib import Path


def get_package_share_directory(name: str) -> str:
    for folder in Path(os.environ["TARSUS_XACRO_FILE"]).parents:
        manifest = folder / "package.xml"
        if manifest.is_file() and f"<name>{name}</name>" in manifest.read_text():
            return str(folder)
        if (folder / name).is_dir():
            return str(folder / name)
    raise LookupError(f"there is no folder '{name}' above the file")
)";

#ifdef _WIN32
constexpr const char* kPathSeparator = ";";
#else
constexpr const char* kPathSeparator = ":";
#endif

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// The exit code of a program on the PATH, or -1 if it cannot be started. No shell sees its
/// arguments. `variables`, as NAME=VALUE, take the place of this process's own.
int run_program(std::vector<std::string> arguments, std::vector<std::string> variables,
                const std::string& output_file, [[maybe_unused]] const std::string& error_file) {
  const std::size_t given = variables.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view own = *entry;
    const auto replaces = [&](const std::string& variable) {
      return variable.starts_with(own.substr(0, own.find('=') + 1));
    };
    if (std::ranges::none_of(std::span(variables).first(given), replaces))
      variables.emplace_back(own);
  }
#ifdef _WIN32
  arguments.insert(arguments.end(), {"-o", output_file});
  // Windows joins the arguments with spaces. No path there can hold a quote.
  const std::string program = arguments.front();
  for (std::string& argument : arguments) argument = '"' + argument + '"';
  return static_cast<int>(_spawnvpe(_P_WAIT, program.c_str(), pointers_to(arguments).data(),
                                    pointers_to(variables).data()));
#else
  posix_spawn_file_actions_t streams{};
  posix_spawn_file_actions_init(&streams);
  constexpr int kAnew = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&streams, 1, output_file.c_str(), kAnew, 0600);
  posix_spawn_file_actions_addopen(&streams, 2, error_file.c_str(), kAnew, 0600);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, arguments.front().c_str(), &streams, nullptr,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&streams);
  if (fault != 0) return -1;
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0 ? 0 : 1;
#endif
}

/// A private folder, removed with all that it holds.
class XacroFolder {
 public:
  XacroFolder() {
    std::error_code error;
    const std::filesystem::path wanted = std::filesystem::temp_directory_path(error) /
                                         ("tarsus-xacro-" + std::to_string(std::random_device()()));
    if (!std::filesystem::create_directory(wanted, error)) return;
    std::filesystem::permissions(wanted, std::filesystem::perms::owner_all, error);
    path_ = wanted;
  }
  XacroFolder(const XacroFolder&) = delete;
  XacroFolder& operator=(const XacroFolder&) = delete;
  ~XacroFolder() {
    std::error_code error;
    if (exists()) std::filesystem::remove_all(path_, error);
  }

  [[nodiscard]] bool exists() const { return !path_.empty(); }
  [[nodiscard]] std::string path(const char* name = "") const { return to_utf8(path_ / name); }

  [[nodiscard]] bool add_package_finder() const {
    std::error_code error;
    return std::filesystem::create_directory(path_ / "ament_index_python", error) &&
           write_file(path("ament_index_python/__init__.py"), {}) &&
           write_file(path("ament_index_python/packages.py"),
                      std::as_bytes(std::span(kPackageFinder)));
  }

  [[nodiscard]] std::string errors() const {
    const std::vector<std::byte> bytes =
        read_file(path("errors")).value_or(std::vector<std::byte>());
    std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return text.erase(text.find_last_not_of("\r\n") + 1);
  }

 private:
  std::filesystem::path path_;
};

}  // namespace

Result<std::vector<std::byte>> expand_xacro(const std::string& path) {
  const XacroFolder folder;
  if (!folder.exists()) {
    return failure(ErrorCode::kIo, path + ": there is no temporary folder to expand it in");
  }
  std::error_code error;
  const std::string file = to_utf8(std::filesystem::absolute(to_path(path), error));
  const std::vector<std::string> command{"xacro", file};
  int code = run_program(command, {}, folder.path("out"), folder.path("errors"));
  if (code < 0) {
    return failure(
        ErrorCode::kUnsupported,
        path + ": this is a xacro file, and the xacro program is not on the PATH. Install " +
            "it with 'pip install xacro', or run 'xacro FILE > robot.urdf' where ROS is.");
  }
  if (code != 0 && folder.add_package_finder()) {
    // ROS's own xacro is found through the path that is there.
    std::string python_path = "PYTHONPATH=" + folder.path();
    if (const char* own = std::getenv("PYTHONPATH")) python_path.append(kPathSeparator).append(own);
    code = run_program(command, {python_path, "TARSUS_XACRO_FILE=" + file}, folder.path("out"),
                       folder.path("errors"));
  }
  if (code == 0) return read_file(folder.path("out"));
  return failure(ErrorCode::kBadInput, path + ": xacro could not expand it: " + folder.errors());
}

}  // namespace tarsus
