#include <fmt/format.h>

#include <cstdio>

#include "cli/commands.hpp"
#include "cli/robot.hpp"
#include "cli/studio/desktop.hpp"
#include "cli/studio/server.hpp"
#include "tarsus/fields/types.hpp"
#include "tarsus/jobs/open.hpp"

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
};

Fields fields_of(StudioRequest& request) {
  using namespace types;
  const auto check = [](int port) -> Result<int> {
    if (port >= 0 && port <= 0xFFFF) return port;
    return failure(ErrorCode::kInvalidArgument, "must be a whole number from 0 to 65535");
  };
  return Fields{.list =
                    {
                        field("file", file(), request.file.name, "Clips or a robot, in any format")
                            .as_argument("FILE"),
                        field("port", converted<int>(integer(), check, std::identity()),
                              request.port, "The port on 127.0.0.1; 0 is any free one")
                            .by_default("8277, or any if that is taken"),
                        field("open", boolean(), request.opens, "Show it in the browser"),
                    }}
      .with(fields_of(request.read))
      .with(fields_of(request.file));
}

Result<void> run_studio(const StudioRequest& request, const Console& console) {
  Result<Site> site = read_site(program_path().parent_path().parent_path() / "share/tarsus/studio");
  if (!site) return failure(site.error());
  if (!request.file.name.empty()) {
    if (auto added = add_opened_file(*site, request.file, request.read, console.context); !added)
      return added;
  }
  return serve(*site, console.context, request.port, [&](const std::string& url) {
    if (console.json) {
      print_json(Value::table({{"url", url}}));
    } else {
      fmt::print("The studio is at {}  (Ctrl-C stops it)\n", url);
    }
    static_cast<void>(std::fflush(stdout));
    if (request.opens) open_in_browser(url);
  });
}

}  // namespace

Command studio_command() {
  return command("studio", "Serve the studio's pages to this computer", kStudioExamples,
                 run_studio);
}

}  // namespace tarsus::cli
