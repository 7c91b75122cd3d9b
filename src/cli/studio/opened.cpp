// The named file, turned into something that the page's WebAssembly reads.

#include <nlohmann/json.hpp>

#include "cli/studio/site.hpp"
#include "cli/terminal.hpp"
#include "pipeline/extensions.hpp"
#include "tarsus/core/file.hpp"
#include "tarsus/formats/gltf.hpp"
#include "tarsus/legs/design.hpp"

namespace tarsus::cli {
namespace {

using PageJson = nlohmann::json;

struct OpenedFile {
  /// How the page is to read it: "clips", "design" or "links".
  const char* kind;
  std::string bytes;
  std::vector<std::string> notes;
  std::optional<double> unit;
};

std::string page_text(const PageJson& value) {
  return value.dump(-1, ' ', true, PageJson::error_handler_t::replace);
}

PageJson page_vector(Vec3d v) { return {v.x, v.y, v.z}; }

/// A LinkDescription of tarsus-motion/robots. A limit that is infinite becomes null.
PageJson page_link(const Link& link) {
  const auto [position, q, scale] = link.origin;
  PageJson described{{"name", link.name},
                     {"parent", link.parent},
                     {"position", page_vector(position)},
                     {"rotation", {q.x, q.y, q.z, q.w}},
                     {"mass", link.mass},
                     {"centreOfMass", page_vector(link.centre_of_mass)}};
  const RobotJoint& joint = link.joint;
  if (joint.kind == JointKind::kFixed) return described;
  described["joint"] = {{"name", joint.name},
                        {"kind", joint.kind == JointKind::kRevolute ? "revolute" : "prismatic"},
                        {"axis", page_vector(joint.axis)},
                        {"lower", joint.range.lower},
                        {"upper", joint.range.upper},
                        {"maxSpeed", joint.max_speed}};
  if (const auto& mimic = joint.mimic) {
    described["joint"]["mimic"] = {
        {"joint", mimic->joint}, {"multiplier", mimic->multiplier}, {"offset", mimic->offset}};
  }
  return described;
}

std::string page_robot(const Robot& robot) {
  PageJson described{{"name", robot.name()}, {"forward", page_vector(robot.forward())}};
  for (const Link& link : robot.links()) described["links"].push_back(page_link(link));
  for (const Leg& leg : robot.legs()) {
    described["feet"].push_back(
        {{"link", robot.links()[leg.tip].name}, {"radius", leg.foot_radius}, {"leg", leg.name}});
  }
  if (robot.stance()) described["stanceAngles"] = robot.stance()->angles;
  return page_text(described);
}

Result<OpenedFile> as_it_is(const std::string& path, OpenedFile file) {
  return read_file(path).map([&](const std::vector<std::byte>& bytes) {
    file.bytes.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return std::move(file);
  });
}

Result<OpenedFile> open_for_page(const RobotSource& source, const ReadOptions& options) {
  const std::string& path = source.name;
  const auto ends_in = [&](const char* ending) {
    return detail::has_extension(detail::to_path(path), ending);
  };
  if (ends_in(".toml") || ends_in(".urdf") || ends_in(".xacro") || robot_preset(path)) {
    return open_robot(source).and_then([&](const OpenedRobot& opened) -> Result<OpenedFile> {
      if (ends_in(".toml")) return as_it_is(path, {"design"});
      return OpenedFile{"links", page_robot(opened.robot), opened.notes};
    });
  }
  const Result<Asset> asset = open_asset(path, options);
  if (!asset) return failure(asset.error());
  if (asset->format == Format::kBvh || asset->format == Format::kArchive)
    return as_it_is(path, {.kind = "clips", .unit = options.unit});
  // Other formats need libraries, or files beside them, that the page lacks.
  return write_gltf(std::get<Scene>(asset->content), GltfContainer::kGlb).map([&](Written glb) {
    return OpenedFile{"clips", std::move(glb.bytes), asset->notes};
  });
}

}  // namespace

Result<void> add_opened_file(Site& site, const RobotSource& source, const ReadOptions& options) {
  return open_for_page(source, options).map([&](OpenedFile file) {
    for (const std::string& note : file.notes) print_note(note);
    PageJson about{{"name", detail::to_utf8(detail::to_path(source.name).filename())},
                   {"kind", file.kind},
                   {"notes", file.notes}};
    if (file.unit) about["unit"] = *file.unit;
    site["/opened.json"] = page_text(about);
    site["/opened"] = std::move(file.bytes);
  });
}

}  // namespace tarsus::cli
