#include "cli/studio/site.hpp"

#include "cli/terminal.hpp"
#include "tarsus/config/walker.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/core/paths.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/jobs/open.hpp"
#include "tarsus/legs/design.hpp"
#include "tarsus/text/json.hpp"

namespace tarsus::cli {
namespace {

/// The named file, as something that the page's WebAssembly reads.
struct OpenedFile {
  /// How the page is to read it: "clips", "design" or "links".
  const char* kind;
  std::string bytes;
  std::vector<std::string> notes;
  std::optional<double> unit;
};

/// A RobotDescription of tarsus-motion/robots. A limit that is infinite becomes null.
std::string page_robot(const Robot& robot) {
  RobotDescription described{.name = std::string(robot.name()),
                             .links = {robot.links().begin(), robot.links().end()},
                             .forward = robot.forward()};
  for (const Leg& leg : robot.legs())
    described.feet.push_back(
        {.link = robot.links()[leg.tip].name, .radius = leg.foot_radius, .leg = leg.name});
  if (robot.stance()) described.stance_angles = robot.stance()->angles;
  return json_text(to_value(described, Spelling::kCamel));
}

Result<OpenedFile> as_it_is(const std::string& path, OpenedFile file) {
  return read_file(path).map([&](const std::vector<std::byte>& bytes) {
    file.bytes.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return std::move(file);
  });
}

Result<OpenedFile> open_for_page(const RobotSource& source, const ReadOptions& options,
                                 const JobContext& context) {
  const std::string& path = source.name;
  if (format_by_ending(path, context.formats) == &kRobotFormat || robot_preset(path)) {
    return open_robot(source).and_then([&](const OpenedRobot& opened) -> Result<OpenedFile> {
      if (has_ending(path, ".toml")) return as_it_is(path, {"design"});
      return OpenedFile{"links", page_robot(opened.robot), opened.notes};
    });
  }
  const Result<Asset> asset = open_asset(path, options, context);
  if (!asset) return failure(asset.error());
  if (asset->format->name == "bvh" || asset->format == &kArchiveFormat)
    return as_it_is(path, {.kind = "clips", .unit = options.unit});
  // Other formats need libraries, or files beside them, that the page lacks.
  return write_gltf(std::get<Scene>(asset->content), GltfContainer::kGlb).map([&](Written glb) {
    return OpenedFile{"clips", std::move(glb.bytes), asset->notes};
  });
}

}  // namespace

Result<Site> read_site(const std::filesystem::path& folder) {
  if (!std::filesystem::is_regular_file(folder / "index.html")) {
    return failure(ErrorCode::kIo,
                   to_utf8(folder) +
                       ": the studio's pages are not there. Build them with 'scripts/web studio'.");
  }
  Site site;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    const Result<std::vector<std::byte>> bytes = read_file(to_utf8(entry.path()));
    if (!bytes) return failure(bytes.error());
    site["/" + entry.path().lexically_relative(folder).generic_string()].assign(
        reinterpret_cast<const char*>(bytes->data()), bytes->size());
  }
  return site;
}

Result<void> add_opened_file(Site& site, const RobotSource& source, const ReadOptions& options,
                             const JobContext& context) {
  return open_for_page(source, options, context).map([&](OpenedFile file) {
    for (const std::string& note : file.notes) print_note(note);
    Value about = Value::table({{"name", to_utf8(to_path(source.name).filename())},
                                {"kind", file.kind},
                                {"notes", notes_value(file.notes)}});
    if (file.unit) about.add("unit", *file.unit);
    site["/opened.json"] = json_text(about);
    site["/opened"] = std::move(file.bytes);
  });
}

}  // namespace tarsus::cli
