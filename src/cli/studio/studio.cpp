#include <fmt/core.h>

#include <charconv>
#include <cstdio>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/robot/robot_options.hpp"
#include "cli/source_options.hpp"
#include "cli/studio/desktop.hpp"
#include "cli/studio/server.hpp"

namespace tarsus::cli {
namespace {

constexpr const char* kStudioExamples = R"(Examples:
  tarsus studio --open
  tarsus studio hero.fbx
  tarsus studio go2.urdf --port 9000)";

struct StudioRequest {
  RobotSource file;
  ReadOptions read;
  std::optional<int> port;
  bool opens = false;
  bool json = false;
};

Result<int> port_number(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (error == std::errc() && end == text.data() + text.size()) return port;
  return failure(ErrorCode::kInvalidArgument, "must be a whole number from 0 to 65535");
}

void describe_studio(Command& command, StudioRequest& request) {
  add_robot_options(command, request.file, /*required=*/false);
  command.options.front().name = "FILE";
  command.options.front().help = "Clips or a robot, in any format";
  add_read_options(command, request.read);
  command.option(
      "--port", "N", request.port, port_number,
      "The port on 127.0.0.1; 0 is any free one (default: 8277, or any if that is taken)");
  command.flag("--open", request.opens, "Show it in the browser");
}

Result<void> run_studio(const StudioRequest& request) {
  Result<Site> site = read_site(program_path().parent_path().parent_path() / "share/tarsus/studio");
  if (!site) return failure(site.error());
  if (!request.file.name.empty()) {
    if (auto added = add_opened_file(*site, request.file, request.read); !added) return added;
  }
  return serve(*site, request.port, [&](const std::string& url) {
    if (request.json) {
      fmt::print("{{\"url\":{}}}\n", to_json(url));
    } else {
      fmt::print("The studio is at {}  (Ctrl-C stops it)\n", url);
    }
    static_cast<void>(std::fflush(stdout));
    if (request.opens) open_in_browser(url);
  });
}

}  // namespace

void add_studio_command(Command& program) {
  program.add("studio", "Serve the studio's pages to this computer", kStudioExamples,
              describe_studio, run_studio);
}

}  // namespace tarsus::cli
