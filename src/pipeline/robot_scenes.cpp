#include "robot_scenes.hpp"

#include <utility>

#include "formats/simulators/solids.hpp"
#include "tarsus/pipeline/robot.hpp"
#include "tarsus/pipeline/robot_clip.hpp"
#include "tarsus/scene/geometry.hpp"

namespace tarsus::detail {

Scene shaped_scene_of(const Robot& robot, std::span<const RobotFrame> frames,
                      const std::string& clip_name) {
  Scene scene = scene_of(robot, frames, clip_name);
  const RobotSolids solids = solids_of(robot);
  for (int link = 0; link < std::ssize(solids.links); ++link) {
    SourceMesh mesh{
        .name = scene.joints[link].name, .material = link == 0 ? "body" : "limb", .joint = link};
    for (const SimpleShape& shape : solids.links[link].shapes) {
      if (shape.kind == SimpleShape::Kind::kBox) {
        add_box(shape.from, shape.to, mesh);
      } else {
        add_capsule(shape.from, shape.to, shape.radius, mesh);
      }
    }
    if (!mesh.positions.empty()) scene.meshes.push_back(std::move(mesh));
  }
  return scene;
}

Result<Source> read_robot_rig(const std::string& path) {
  Result<OpenedRobot> opened = open_robot({.name = path});
  if (!opened) return failure(opened.error());
  const std::span<const double> angles = opened->robot.rest_angles();
  const RobotFrame standing{.angles = {angles.begin(), angles.end()}};
  Source source{.scene = shaped_scene_of(opened->robot, {&standing, 1}, ""),
                .notes = std::move(opened->notes)};
  source.scene.clips.clear();
  if (const auto valid = validate(source.scene); !valid) return failure(valid.error().at(path));
  return source;
}

}  // namespace tarsus::detail
